//! The leaves of matches and expressions: values, designators, selectors and function names.

use std::borrow::Cow;
use std::sync::Arc;

use super::vocabulary::unknown_type;
use super::{Reader, SECTIONS, Section};
use crate::diagnostic::Result;
use crate::function::{Function, Operation};
use crate::model::{Attribute, AttributeUse, Dialect};
use crate::name::AttributeName;
use crate::value::{DataType, Value};
use crate::xml::{Element, Token};

impl<'a> Reader<'a> {
    /// The function that the attribute `name` of `element` names.
    pub(super) fn function(&mut self, element: &Element<'a>, name: &str) -> Result<Function> {
        let key = (element.raw_attributes, self.dialect);
        if let Some(known) = self.known.functions.get(&key) {
            return Ok(known.clone());
        }
        let [id] = self.attributes(element, [name])?;
        let id = self.cursor.required(element, name, id)?;
        let found =
            self.vocabulary.function(&id, self.dialect).or_else(|| Function::by_id(&id, self.dialect));
        let function = found.map_or_else(|| self.misnumbered_function(element, &id), Ok)?;
        if function.reads_content() && function.since() < Dialect::V3 {
            return Ok(function.with_namespaces(self.cursor.prefixes()));
        }
        self.known.functions.insert(key, function.clone());
        Ok(function)
    }

    /// A standard function whose identifier has the wrong version number in it.
    fn misnumbered_function(&mut self, element: &Element<'a>, id: &str) -> Result<Function> {
        let parts =
            id.strip_prefix("urn:oasis:names:tc:xacml:").and_then(|rest| rest.split_once(":function:"));
        let Some(function) = parts.and_then(|(_, name)| Function::by_name(name, self.dialect)) else {
            return Err(self.cursor.locate(self.vocabulary.unknown_function(id, self.dialect), element));
        };
        let help = format!("other engines refuse it; write {}", function.id(self.dialect));
        let message = format!("{id} has the wrong version number, and is read as {function}");
        self.warn(element, "function-id", message, help);
        Ok(function)
    }

    pub(super) fn data_type(&self, element: &Element<'_>, id: Option<Cow<'_, str>>) -> Result<DataType> {
        let id = self.cursor.required(element, "DataType", id)?;
        let passed_on = || self.in_assignment.then(|| DataType::from_uri(&id));
        let known = self.vocabulary.data_type(id.trim_ascii()).or_else(passed_on);
        known.ok_or_else(|| self.cursor.locate(unknown_type(&id), element))
    }

    /// Reads an `<AttributeValue>`, which may carry any attributes.
    pub(super) fn value(&mut self, element: &Element<'a>) -> Result<Value> {
        let data_type = match self.known.data_types.get(element.raw_attributes) {
            Some(known) => known.clone(),
            None => {
                let [id] = self.cursor.attributes(element, ["DataType"])?;
                let data_type = self.data_type(element, id)?;
                self.known.data_types.insert(element.raw_attributes, data_type.clone());
                data_type
            }
        };
        if self.in_assignment && data_type == DataType::String {
            return self.message();
        }
        let value = self.cursor.value(element, &data_type).map_err(|error| {
            let written = &self.cursor.source().text()[element.tag_end..self.cursor.position()];
            match written.contains("${") || written.contains("{{") {
                true => error.with_help("this is a template: fill in its placeholders first"),
                false => error,
            }
        })?;
        if let (Value::XPath(xpath), false) = (&value, self.in_assignment) {
            self.check_path(element, &xpath.path)?;
        }
        Ok(value)
    }

    /// Refuses a path that XPath 1.0 answers otherwise than the engine, unless the policy declares 2.0.
    fn check_path(&self, element: &Element<'_>, path: &str) -> Result<()> {
        if self.declares_xpath_2 || !crate::xpath::orders_text(path) {
            return Ok(());
        }
        let message =
            format!("{path:?} orders two texts, which XPath 1.0 does as numbers and 2.0 as strings");
        let help = "write number(…) round each side, or declare XPath 2.0 in <XPathVersion>";
        Err(self.error(element, "xpath-version", message, help))
    }

    /// A string that is only passed on, and may hold markup, such as a link in a message for people.
    fn message(&mut self) -> Result<Value> {
        let (mut text, depth) = (String::new(), self.cursor.depth());
        while self.cursor.depth() >= depth {
            match self.cursor.exact_token()? {
                Token::Text(more) => text.push_str(&more),
                Token::Start(inner) => {
                    let message = format!("<{}> stands in a string; only its text is kept", inner.name);
                    let help = "to keep the markup, wrap the value in <![CDATA[ and ]]>";
                    self.warn(&inner, "markup-in-string", message, help);
                }
                Token::End => {}
            }
        }
        Ok(text.as_str().into())
    }

    /// Reads a pattern that is typed as the URIs that it is to match as the string that it must be.
    pub(super) fn retype_pattern(&mut self, element: &Element<'_>, function: &Function, first: &mut Value) {
        if let (Operation::RegexpMatch, Value::AnyUri(pattern)) = (function.operation(), &*first) {
            *first = Value::String(pattern.clone());
            let message = format!("the pattern of {function} is typed anyURI, and is read as a string");
            let help = "other engines refuse it; give it the DataType string";
            self.warn(element, "pattern-type", message, help);
        }
    }

    /// Reads `element` if it is a designator or selector. An earlier version's selector is filed under `category`.
    pub(super) fn attribute(
        &mut self,
        element: &Element<'a>,
        category: &str,
    ) -> Result<Option<AttributeUse>> {
        let key = (element.name, element.raw_attributes);
        let used = if let Some(known) = self.known.designators.get(&key) {
            known.clone()
        } else if element.name == "AttributeSelector" {
            self.selector(element, category)?
        } else if let Some(section) =
            SECTIONS.iter().chain([Section::CURRENT]).find(|known| known.designator == element.name)
        {
            let used = self.designator(element, section)?;
            self.known.designators.insert(key, used.clone());
            used
        } else {
            return Ok(None);
        };
        self.close(element).map(|()| Some(used))
    }

    fn designator(&mut self, element: &Element<'a>, section: &Section) -> Result<AttributeUse> {
        let is_v3 = section == Section::CURRENT;
        let instead = if is_v3 {
            "<SubjectAttributeDesignator> or its kin"
        } else {
            "<AttributeDesignator Category=\"…\">"
        };
        self.expect_version(element, is_v3, instead);
        let category_name = if is_v3 { "Category" } else { "SubjectCategory" };
        let [id, category, data_type, issuer, must_be_present] =
            self.attributes(element, ["AttributeId", category_name, "DataType", "Issuer", "MustBePresent"])?;
        let category = match category {
            Some(category) if is_v3 || *section == SECTIONS[0] => category,
            _ => self.cursor.required(element, "Category", (!is_v3).then_some(section.category.into()))?,
        };
        let name = AttributeName::new(&category, &self.cursor.required(element, "AttributeId", id)?);
        let attribute = Attribute::designator(name, self.data_type(element, data_type)?);
        // An issuer is a string, so white space counts.
        let [issuer] = if issuer.is_some() { self.cursor.attributes(element, ["Issuer"])? } else { [None] };
        self.attribute_use(element, Attribute { issuer: issuer.map(Box::from), ..attribute }, must_be_present)
    }

    fn selector(&mut self, element: &Element<'a>, filed_under: &str) -> Result<AttributeUse> {
        let [path, category, context, from_request, data_type, must_be_present] = self.attributes(
            element,
            ["Path", "Category", "ContextSelectorId", "RequestContextPath", "DataType", "MustBePresent"],
        )?;
        let (xpath, category) = match (path, from_request) {
            (None, Some(path)) => (self.cursor.xpath(&path, ""), filed_under.into()),
            (path, _) => {
                let name = if self.dialect == Dialect::V3 { "Path" } else { "RequestContextPath" };
                let path = self.cursor.required(element, name, path)?;
                let category = self.cursor.required(element, "Category", category)?;
                (self.cursor.xpath(&path, &category), category)
            }
        };
        self.check_path(element, &xpath.path)?;
        let is_v3 = !xpath.category.is_empty();
        self.expect_version(element, is_v3, if is_v3 { "RequestContextPath" } else { "Category and Path" });
        let name = AttributeName::new(&category, &xpath.path);
        let attribute = Attribute::designator(name, self.data_type(element, data_type)?);
        let attribute =
            Attribute { selector: Some(xpath), context_selector: context.map(Box::from), ..attribute };
        self.attribute_use(element, attribute, must_be_present)
    }

    fn attribute_use(
        &mut self,
        element: &Element<'_>,
        attribute: Attribute,
        must_be_present: Option<Cow<'_, str>>,
    ) -> Result<AttributeUse> {
        if must_be_present.is_none() && self.dialect == Dialect::V3 {
            let message = format!("{attribute} has no MustBePresent, which is read as false");
            self.warn(element, "missing-must-be-present", message, "add MustBePresent=\"false\" or \"true\"");
        }
        let must_be_present = match must_be_present.map(|text| text.to_ascii_lowercase()).as_deref() {
            Some("true" | "1") => true,
            Some("false" | "0") | None => false,
            Some(other) => {
                let message = format!("MustBePresent cannot be {other:?}");
                return Err(self.error(element, "invalid-value", message, "write true or false"));
            }
        };
        let attribute = self.arena.attributes.get(&attribute).cloned().unwrap_or_else(|| Arc::new(attribute));
        self.arena.attributes.insert(attribute.clone());
        Ok(AttributeUse { attribute, must_be_present })
    }
}
