//! Reads a JSON request.

use std::borrow::Cow;

use base64::Engine;

use super::tree::{Field, parse};
use super::value::bag;
use crate::diagnostic::{Diagnostic, Result};
use crate::message::draft::{Draft, Heading, Individuals, IsRead, Section};
use crate::message::{empty_file, response_as_request};
use crate::name::names;
use crate::request::Request;
use crate::source::Source;
use crate::xml::{Cursor, without_declaration};

/// The profile's shorthand for categories, and `Subject` from its drafts.
const SHORTHAND: [(&str, &str); 9] = [
    ("AccessSubject", names::SUBJECT),
    ("Subject", names::SUBJECT),
    ("Resource", names::RESOURCE),
    ("Action", names::ACTION),
    ("Environment", names::ENVIRONMENT),
    ("RecipientSubject", "urn:oasis:names:tc:xacml:1.0:subject-category:recipient-subject"),
    ("IntermediarySubject", "urn:oasis:names:tc:xacml:1.0:subject-category:intermediary-subject"),
    ("Codebase", "urn:oasis:names:tc:xacml:1.0:subject-category:codebase"),
    ("RequestingMachine", "urn:oasis:names:tc:xacml:1.0:subject-category:requesting-machine"),
];

const OPTIONS: [&str; 6] = [
    "ReturnPolicyIdList",
    "CombinedDecision",
    "MultiRequests",
    "Category",
    "XPathVersion",
    "RequestDefaults",
];

/// Reads one request, or several in an array or one after another.
pub(in crate::message) fn read(source: &Source, is_read: IsRead<'_>) -> Result<Vec<Request>> {
    let mut individuals = Individuals::new(is_read);
    let documents = parse(source)?;
    for document in documents.iter().flat_map(|json| Field::root(source, json).items()) {
        let request = enclosed(document)?;
        draft(request)?.expand(&mut individuals).map_err(|error| request.locate(error))?;
    }
    if individuals.requests.is_empty() { Err(empty_file(source.path())) } else { Ok(individuals.requests) }
}

fn enclosed(document: Field<'_>) -> Result<Field<'_>> {
    let has =
        |key: &str| document.entries().is_ok_and(|mut all| all.any(|one| one.key.eq_ignore_ascii_case(key)));
    if has("Request") {
        let [request] = document.members(["Request"])?;
        return document.required("Request", request);
    }
    Err(document.locate(match has("Response") {
        true => response_as_request(),
        false => Diagnostic::error("not-a-request", "this JSON is not an XACML request")
            .with_help("a request is written {\"Request\": {…}}"),
    }))
}

fn draft(request: Field<'_>) -> Result<Draft<'_>> {
    let keys: [&str; OPTIONS.len() + SHORTHAND.len()] =
        std::array::from_fn(|at| OPTIONS.get(at).copied().unwrap_or_else(|| SHORTHAND[at - OPTIONS.len()].0));
    let [policy_ids, combined, multi, categories, _, _, shorthand @ ..] = request.members(keys)?;
    let mut draft = Draft {
        return_policy_ids: policy_ids.map_or(Ok(false), Field::flag)?,
        combined_decision: combined.map_or(Ok(false), Field::flag)?,
        ..Draft::default()
    };
    let implied = shorthand.into_iter().zip(SHORTHAND.map(|(_, category)| Some(category)));
    for (list, category) in implied.chain([(categories, None)]) {
        for item in list.into_iter().flat_map(Field::items) {
            draft.sections.push(section(item, category)?);
        }
    }
    if let Some(multi) = multi {
        let [references] = multi.members(["RequestReference"])?;
        for reference in multi.required("RequestReference", references)?.items() {
            let [ids] = reference.members(["ReferenceId"])?;
            let ids = reference.required("ReferenceId", ids)?.items().map(|id| id.uri().map(Cow::Borrowed));
            draft.references.push(ids.collect::<Result<_>>()?);
        }
    }
    Ok(draft)
}

/// A category's identifier, which may be written in shorthand.
pub(super) fn spelt_out(field: Field<'_>) -> Result<&str> {
    let name = field.uri()?;
    Ok(SHORTHAND.iter().find(|(short, _)| *short == name).map_or(name, |(_, category)| category))
}

/// Reads a Category object, whose key may have `implied` its category.
pub(super) fn section<'a>(object: Field<'a>, implied: Option<&'a str>) -> Result<Section<'a>> {
    let [attributes, category_id, draft_category_id, id, content] =
        object.members(["Attribute", "CategoryId", "Category", "Id", "Content"])?;
    let stated = category_id.or(draft_category_id);
    let category = match (implied, stated) {
        (Some(implied), Some(stated))
            if names::last_part(spelt_out(stated)?) != names::last_part(implied) =>
        {
            return Err(stated.must_be(&format!("{implied} under {}", object.key)));
        }
        (Some(implied), _) => implied,
        (None, _) => spelt_out(object.required("CategoryId", stated)?)?,
    };
    let mut section = Section {
        category: category.into(),
        id: id.map(Field::uri).transpose()?.map(Cow::Borrowed),
        content: content.map(xml_content).transpose()?,
        ..Section::default()
    };
    for attribute in attributes.into_iter().flat_map(Field::items) {
        let [id, value, data_type, include, issuer] =
            attribute.members(["AttributeId", "Value", "DataType", "IncludeInResult", "Issuer"])?;
        let heading = Heading {
            category,
            id: attribute.required("AttributeId", id)?.uri()?,
            issuer: issuer.map(Field::text).transpose()?,
            include_in_result: include.map_or(Ok(false), Field::flag)?,
            position: section.attributes.len(),
        };
        for value in bag(attribute.required("Value", value)?, data_type)? {
            heading.add(&mut section.attributes, value);
        }
    }
    Ok(section)
}

/// Content is XML in a string, as it is or in Base64.
fn xml_content(field: Field<'_>) -> Result<String> {
    let text = field.text()?;
    let packed = (!text.contains('<')).then(|| text.split_ascii_whitespace().collect::<String>());
    let well_formed = || {
        let document = match packed.and_then(|packed| base64::prelude::BASE64_STANDARD.decode(packed).ok()) {
            Some(bytes) => Source::decode("", &bytes)?,
            None => Source::new("", text),
        };
        let xml = without_declaration(document.text().trim_ascii());
        let wrapped = Source::new("", ["<Content>", xml, "</Content>"].concat());
        let (mut cursor, _) = Cursor::open(&wrapped)?;
        let xml = cursor.inner_xml()?;
        cursor.finish().map(|()| xml)
    };
    well_formed().map_err(|cause: Diagnostic| {
        let error = Diagnostic::error("invalid-content", format!("Content is not XML: {}", cause.message()));
        field.locate(error.with_help("give well-formed XML, as a string or in Base64"))
    })
}
