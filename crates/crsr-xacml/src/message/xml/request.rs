//! Reads an XML request of any version. This is the reference for [`plain`](super::plain).

use std::borrow::Cow;

use super::{LEGACY_SECTIONS, child, fields, unwrap};
use crate::diagnostic::{Diagnostic, Result};
use crate::message::draft::{Draft, Heading, Individuals, IsRead, Section};
use crate::message::{POLICY_AS_REQUEST, response_as_request};
use crate::name::names;
use crate::request::Request;
use crate::source::Source;
use crate::value::DataType;
use crate::xml::{Cursor, Element};

pub(in crate::message) fn read(source: &Source, is_read: IsRead<'_>) -> Result<Vec<Request>> {
    let (mut cursor, root) = Cursor::open(source)?;
    let mut individuals = Individuals::new(is_read);
    unwrap(&mut cursor, &root, "Request", &mut |cursor, element| {
        draft(cursor, element)?.expand(&mut individuals).map_err(|error| cursor.locate(error, element))
    })?;
    cursor.finish()?;
    if !individuals.requests.is_empty() {
        return Ok(individuals.requests);
    }
    let error = match root.name {
        "Policy" | "PolicySet" => Diagnostic::error(POLICY_AS_REQUEST, "this is a policy, not a request")
            .with_help("give the policy first, and then the requests"),
        "Response" => response_as_request(),
        name => {
            Diagnostic::error("not-a-request", format!("<{name}> is not an XACML request and holds none"))
                .with_help("a request is a <Request>, alone or in a SOAP or SAML message")
        }
    };
    Err(cursor.locate(error, &root))
}

fn draft<'a>(cursor: &mut Cursor<'a>, request: &Element<'a>) -> Result<Draft<'a>> {
    let [policy_ids, combined] = fields(cursor, request, ["ReturnPolicyIdList", "CombinedDecision"])?;
    let mut draft = Draft {
        return_policy_ids: policy_ids.flag(cursor, request)?,
        combined_decision: combined.flag(cursor, request)?,
        ..Draft::default()
    };
    let known =
        ["Attributes", "Subject", "Resource", "Action", "Environment", "MultiRequests", "RequestDefaults"];
    let mut has_legacy_resource = false;
    while let Some((name, element)) = child(cursor, request, &known)? {
        has_legacy_resource |= name == "Resource";
        match name {
            "RequestDefaults" => cursor.skip()?,
            "MultiRequests" => references(cursor, &element, &mut draft.references)?,
            _ => draft.sections.push(section(cursor, name, &element)?),
        }
    }
    if has_legacy_resource {
        draft.return_resource_ids();
    }
    Ok(draft)
}

fn references<'a>(
    cursor: &mut Cursor<'a>,
    multi: &Element<'a>,
    all: &mut Vec<Vec<Cow<'a, str>>>,
) -> Result<()> {
    while let Some((_, request)) = child(cursor, multi, &["RequestReference"])? {
        let mut ids = Vec::new();
        while let Some((_, reference)) = child(cursor, &request, &["AttributesReference"])? {
            let [id] = fields(cursor, &reference, ["ReferenceId"])?;
            ids.push(id.required_uri(cursor, &reference)?);
            cursor.skip()?;
        }
        all.push(ids);
    }
    Ok(())
}

/// Reads `<Attributes>`, or one of the four elements that stood for it before 3.0.
pub(super) fn section<'a>(cursor: &mut Cursor<'a>, name: &str, element: &Element<'a>) -> Result<Section<'a>> {
    let mut section = Section::default();
    section.category = match name {
        _ if let Some(&(category, _)) = LEGACY_SECTIONS.iter().find(|(_, own)| *own == name) => {
            category.into()
        }
        "Subject" => {
            let [category] = fields(cursor, element, ["SubjectCategory"])?;
            section.adds = true;
            category.uri().unwrap_or(names::SUBJECT.into())
        }
        _ => {
            let [category, id, bare_id] = fields(cursor, element, ["Category", "xml:id", "id"])?;
            section.id = id.uri().or(bare_id.uri());
            category.required_uri(cursor, element)?
        }
    };
    while let Some((name, inner)) = child(cursor, element, &["Attribute", "Content", "ResourceContent"])? {
        if name == "Attribute" {
            attribute(cursor, &inner, &mut section)?;
        } else if section.content.replace(cursor.inner_xml()?).is_some() {
            let error = Diagnostic::error("unexpected-element", format!("a category has a second <{name}>"));
            return Err(cursor.locate(error.with_help("join the two"), &inner));
        }
    }
    Ok(section)
}

fn attribute<'a>(cursor: &mut Cursor<'a>, element: &Element<'a>, section: &mut Section<'a>) -> Result<()> {
    let [id, include, data_type, issuer, _] =
        fields(cursor, element, ["AttributeId", "IncludeInResult", "DataType", "Issuer", "IssueInstant"])?;
    let heading = Heading {
        category: &section.category,
        id: &id.required_uri(cursor, element)?,
        issuer: issuer.text.as_deref(),
        include_in_result: include.flag(cursor, element)?,
        position: section.attributes.len(),
    };
    // Before 3.0 the type stands on the attribute, and since then on each value.
    let shared_type = data_type.uri();
    while let Some((_, value)) = child(cursor, element, &["AttributeValue"])? {
        let mut uri = shared_type.clone();
        for attribute in cursor.all_attributes(&value) {
            let (name, text) = attribute?;
            if name.eq_ignore_ascii_case("DataType") {
                uri = Some(text);
            }
        }
        let data_type = DataType::from_uri(cursor.required(&value, "DataType", uri)?.trim_ascii());
        heading.add(&mut section.attributes, cursor.value(&value, &data_type)?);
    }
    Ok(())
}
