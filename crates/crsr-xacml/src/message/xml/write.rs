//! Writes requests and responses as XML that is valid in its version.

use super::LEGACY_SECTIONS;
use crate::message::draft::RESOURCE_ID;
use crate::message::{Category, STATUS_OK, categories};
use crate::model::{Dialect, DirectiveKind};
use crate::name::names;
use crate::request::{Request, RequestAttribute};
use crate::response::{Outcome, Returned, Status};
use crate::value::Value;
use crate::xml::{escape, value_attributes, value_content};

type Fields<'a> = [(&'a str, Option<&'a str>)];

/// The element of a directive, and the XML attribute with its id.
pub(super) fn directive_names(kind: DirectiveKind) -> [&'static str; 2] {
    if kind == DirectiveKind::Obligation { ["Obligation", "ObligationId"] } else { ["Advice", "AdviceId"] }
}

pub(in crate::message) fn request(request: &Request, dialect: Dialect) -> String {
    let needs_v3 = request.return_policy_ids
        || request.attributes.iter().any(|attribute| attribute.include_in_result)
        || request.contents.iter().any(|content| content.category != names::RESOURCE);
    let mut writer = Writer::new(if needs_v3 { Dialect::V3 } else { dialect });
    let categories = categories(&request.attributes, &request.contents);
    let namespace = ("xmlns", Some(writer.namespace()));
    if writer.dialect < Dialect::V3 {
        writer.element("Request", &[namespace], |writer| writer.legacy_sections(&categories));
        return writer.xml;
    }
    let policy_ids = ("ReturnPolicyIdList", Some(boolean(request.return_policy_ids)));
    writer.element("Request", &[namespace, policy_ids, ("CombinedDecision", Some("false"))], |writer| {
        writer.sections(&categories);
        if categories.is_empty() {
            writer.section("Attributes", &[("Category", Some(names::ENVIRONMENT))], None);
        }
    });
    writer.xml
}

pub(in crate::message) fn response(outcomes: &[Outcome], dialect: Dialect) -> String {
    let is_legacy = |returned: &Returned| {
        returned.kind == DirectiveKind::Obligation
            && (dialect > Dialect::V1 || !returned.assignments.is_empty())
            && returned.assignments.iter().all(|one| one.category.is_none() && one.issuer.is_none())
    };
    let fits_legacy = |outcome: &Outcome| {
        outcome.policy_ids.is_none()
            && (outcome.attributes.is_empty() || resource_id(outcome).is_some())
            && outcome.directives.iter().all(is_legacy)
    };
    let mut writer = Writer::new(if outcomes.iter().all(fits_legacy) { dialect } else { Dialect::V3 });
    writer.element("Response", &[("xmlns", Some(writer.namespace()))], |writer| {
        outcomes.iter().for_each(|outcome| writer.result(outcome));
    });
    writer.xml
}

/// The resource's id, if that is all that the result returns.
fn resource_id(outcome: &Outcome) -> Option<&str> {
    match &outcome.attributes[..] {
        [only] if only.name.id() == RESOURCE_ID && only.values.len() == 1 => only.values[0].as_text(),
        _ => None,
    }
}

fn boolean(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

struct Writer {
    xml: String,
    depth: usize,
    dialect: Dialect,
}

impl Writer {
    fn new(dialect: Dialect) -> Self {
        let mut xml = String::with_capacity(2048);
        xml.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        Self { xml, depth: 0, dialect }
    }

    fn namespace(&self) -> &'static str {
        match self.dialect {
            Dialect::V1 => "urn:oasis:names:tc:xacml:1.0:context",
            Dialect::V2 => "urn:oasis:names:tc:xacml:2.0:context:schema:os",
            Dialect::V3 => self.dialect.policy_namespace(),
        }
    }

    fn indent(&mut self) {
        self.xml.extend(std::iter::repeat_n("  ", self.depth));
    }

    /// A start tag without its `>`.
    fn start(&mut self, name: &str, fields: &Fields<'_>) {
        self.indent();
        self.xml.extend(["<", name]);
        for (name, text) in fields.iter().filter_map(|(name, text)| Some((name, (*text)?))) {
            self.xml.extend([" ", name, "=\"", &escape(text), "\""]);
        }
    }

    fn element(&mut self, name: &str, fields: &Fields<'_>, children: impl FnOnce(&mut Self)) {
        self.start(name, fields);
        let tag_end = self.xml.len();
        self.xml.push_str(">\n");
        self.depth += 1;
        children(self);
        self.depth -= 1;
        if self.xml.len() == tag_end + ">\n".len() {
            self.xml.insert(tag_end, '/');
        } else {
            self.indent();
            self.xml.extend(["</", name, ">\n"]);
        }
    }

    /// An element on one line, whose content is XML already.
    fn leaf(&mut self, name: &str, fields: &Fields<'_>, xml: &str) {
        self.start(name, fields);
        self.xml.extend([">", xml, "</", name, ">\n"]);
    }

    fn value(&mut self, name: &str, fields: &Fields<'_>, value: &Value) {
        self.start(name, fields);
        self.xml.extend([&value_attributes(value), ">", &value_content(value), "</", name, ">\n"]);
    }

    fn sections(&mut self, categories: &[Category<'_>]) {
        for category in categories {
            self.section("Attributes", &[("Category", Some(category.id))], Some(category));
        }
    }

    fn legacy_sections(&mut self, categories: &[Category<'_>]) {
        let is_subject = |category: &&Category<'_>| LEGACY_SECTIONS.iter().all(|(id, _)| *id != category.id);
        for subject in categories.iter().filter(is_subject) {
            let category = Some(subject.id).filter(|&id| id != names::SUBJECT);
            self.section("Subject", &[("SubjectCategory", category)], Some(subject));
        }
        if !categories.iter().any(|category| is_subject(&category)) {
            self.section("Subject", &[], None);
        }
        for (id, name) in LEGACY_SECTIONS {
            self.section(name, &[], categories.iter().find(|category| category.id == id));
        }
    }

    fn section(&mut self, name: &str, fields: &Fields<'_>, category: Option<&Category<'_>>) {
        self.element(name, fields, |writer| {
            let Some(category) = category else { return };
            if let Some(xml) = category.content {
                let name = if writer.dialect < Dialect::V3 { "ResourceContent" } else { "Content" };
                writer.leaf(name, &[], xml);
            }
            category.attributes.iter().for_each(|attribute| writer.attribute(attribute));
        });
    }

    fn attribute(&mut self, attribute: &RequestAttribute) {
        let is_v3 = self.dialect == Dialect::V3;
        let data_type = attribute.data_type.uri_in(self.dialect);
        let fields = [
            ("AttributeId", Some(attribute.name.id())),
            ("DataType", (!is_v3).then_some(data_type)),
            ("Issuer", attribute.issuer.as_deref()),
            ("IncludeInResult", is_v3.then_some(boolean(attribute.include_in_result))),
        ];
        // In XACML 1.x an attribute has one value, and is repeated to make a bag.
        for values in attribute.values.chunks(if self.dialect == Dialect::V1 { 1 } else { usize::MAX }) {
            self.element("Attribute", &fields, |writer| {
                for value in values {
                    writer.value("AttributeValue", &[("DataType", is_v3.then_some(data_type))], value);
                }
            });
        }
    }

    fn result(&mut self, outcome: &Outcome) {
        let is_v3 = self.dialect == Dialect::V3;
        self.element("Result", &[("ResourceId", resource_id(outcome).filter(|_| !is_v3))], |writer| {
            writer.leaf("Decision", &[], outcome.decision.name());
            writer.element("Status", &[], |writer| writer.status(outcome.status.as_ref()));
            writer.directives("Obligations", DirectiveKind::Obligation, outcome);
            writer.directives("AssociatedAdvice", DirectiveKind::Advice, outcome);
            if is_v3 {
                writer.sections(&categories(&outcome.attributes, &[]));
            }
            let Some(ids) = &outcome.policy_ids else { return };
            writer.element("PolicyIdentifierList", &[], |writer| {
                for applied in ids {
                    let name = format!("{:?}IdReference", applied.level);
                    writer.leaf(&name, &[("Version", Some(&applied.version))], &escape(&applied.id));
                }
            });
        });
    }

    fn status(&mut self, status: Option<&Status>) {
        self.element("StatusCode", &[("Value", Some(status.map_or(STATUS_OK, Status::code)))], |_| {});
        let Some(status) = status else { return };
        self.leaf("StatusMessage", &[], &escape(&status.to_string()));
        if let Status::MissingAttribute(Some(missing)) = status
            && missing.selector.is_none()
            && self.dialect > Dialect::V1
        {
            let fields = [
                ("Category", (self.dialect == Dialect::V3).then_some(missing.name.category())),
                ("AttributeId", Some(missing.name.id())),
                ("DataType", Some(missing.data_type.uri_in(self.dialect))),
                ("Issuer", missing.issuer.as_deref()),
            ];
            self.element("StatusDetail", &[], |writer| {
                writer.element("MissingAttributeDetail", &fields, |_| {})
            });
        }
    }

    fn directives(&mut self, list: &str, kind: DirectiveKind, outcome: &Outcome) {
        let mut directives = outcome.directives.iter().filter(|returned| returned.kind == kind).peekable();
        if directives.peek().is_none() {
            return;
        }
        // Before 3.0 a response borrowed its obligations from the policy schema.
        let namespace = (self.dialect < Dialect::V3).then(|| self.dialect.policy_namespace());
        let ([name, id_name], effect) = (directive_names(kind), namespace.map(|_| outcome.decision.name()));
        self.element(list, &[("xmlns", namespace)], |writer| {
            for returned in directives {
                let fields = [(id_name, Some(&*returned.id)), ("FulfillOn", effect)];
                writer.element(name, &fields, |writer| writer.assignments(returned));
            }
        });
    }

    fn assignments(&mut self, returned: &Returned) {
        for assigned in &returned.assignments {
            let data_type = assigned.value.data_type();
            let fields = [
                ("AttributeId", Some(&*assigned.id)),
                ("Category", assigned.category.as_deref()),
                ("Issuer", assigned.issuer.as_deref()),
                ("DataType", Some(data_type.uri_in(self.dialect))),
            ];
            self.value("AttributeAssignment", &fields, &assigned.value);
        }
    }
}
