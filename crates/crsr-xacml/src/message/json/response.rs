//! Reads a JSON response.

use std::sync::Arc;

use super::request::section;
use super::tree::{Field, Json, parse};
use super::value::{bag, data_type, scalar_text};
use crate::diagnostic::{Diagnostic, Result};
use crate::message::{decision, status};
use crate::model::{Attribute, DirectiveKind, Level};
use crate::name::AttributeName;
use crate::response::{Assigned, Outcome, PolicyIdentifier, Returned, Status};
use crate::source::Source;

pub(in crate::message) fn read(source: &Source) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    let documents = parse(source)?;
    for document in documents.iter().flat_map(|json| Field::root(source, json).items()) {
        let [response] = document.members(["Response"])?;
        for item in document.required("Response", response)?.items() {
            // Drafts of the profile put the results one level down.
            match item.members(["Result"]) {
                Ok([Some(results)]) => results.items().try_for_each(|one| add_result(one, &mut outcomes))?,
                _ => add_result(item, &mut outcomes)?,
            }
        }
    }
    if outcomes.is_empty() {
        return Err(Diagnostic::error("not-a-response", "the response holds no result")
            .with_help("a response is written {\"Response\": [{\"Decision\": \"Permit\"}]}")
            .at(source, 0..1));
    }
    Ok(outcomes)
}

fn add_result(result: Field<'_>, outcomes: &mut Vec<Outcome>) -> Result<()> {
    let [stated, status, obligations, advice, categories, ids] = result.members([
        "Decision",
        "Status",
        "Obligations",
        "AssociatedAdvice",
        "Category",
        "PolicyIdentifierList",
    ])?;
    let stated = result.required("Decision", stated)?;
    let mut outcome = Outcome {
        decision: decision(stated.text()?).map_err(|error| stated.locate(error))?,
        status: status.map_or(Ok(None), stated_status)?,
        policy_ids: ids.map(policy_ids).transpose()?,
        ..Outcome::default()
    };
    for (kind, list) in [(DirectiveKind::Obligation, obligations), (DirectiveKind::Advice, advice)] {
        for item in list.into_iter().flat_map(Field::items) {
            outcome.directives.push(directive(kind, item)?);
        }
    }
    for item in categories.into_iter().flat_map(Field::items) {
        outcome.attributes.extend(section(item, None)?.attributes);
    }
    outcome.attributes.iter_mut().for_each(|returned| returned.include_in_result = true);
    outcomes.push(outcome);
    Ok(())
}

fn stated_status(object: Field<'_>) -> Result<Option<Status>> {
    let [code, message, detail] = object.members(["StatusCode", "StatusMessage", "StatusDetail"])?;
    let Some(code) = code else { return Ok(None) };
    let [Some(Field { json: Json::Raw(value), .. }), _] = code.members(["Value", "StatusCode"])? else {
        return Ok(None);
    };
    let value = scalar_text(value).ok_or_else(|| code.must_be("an object whose Value is a string"))?;
    let missing = detail.and_then(|detail| detail.items().find_map(missing_attribute));
    Ok(status(&value, message.map(Field::text).transpose()?, missing))
}

/// The attribute that a detail names in full. PDPs put anything there.
fn missing_attribute(detail: Field<'_>) -> Option<Attribute> {
    let [category, id, stated_type, issuer, _] =
        detail.members(["Category", "AttributeId", "DataType", "Issuer", "Value"]).ok()?;
    let name = AttributeName::new(category?.uri().ok()?, id?.uri().ok()?);
    Some(Attribute {
        issuer: issuer.and_then(|issuer| issuer.text().ok()).map(Box::from),
        ..Attribute::designator(name, data_type(stated_type.map_or(Ok("string"), Field::uri).ok()?))
    })
}

fn directive(kind: DirectiveKind, object: Field<'_>) -> Result<Returned> {
    let [id, list] = object.members(["Id", "AttributeAssignment"])?;
    let mut assignments = Vec::new();
    for item in list.into_iter().flat_map(Field::items) {
        let [id, value, data_type, category, issuer] =
            item.members(["AttributeId", "Value", "DataType", "Category", "Issuer"])?;
        let id: Arc<str> = item.required("AttributeId", id)?.uri()?.into();
        let category = category.map(super::request::spelt_out).transpose()?.map(Arc::<str>::from);
        let issuer = issuer.map(Field::text).transpose()?.map(Arc::<str>::from);
        let assign =
            |value| Assigned { id: id.clone(), category: category.clone(), issuer: issuer.clone(), value };
        assignments.extend(bag(item.required("Value", value)?, data_type)?.into_iter().map(assign));
    }
    Ok(Returned { kind, id: object.required("Id", id)?.uri()?.into(), assignments })
}

fn policy_ids(object: Field<'_>) -> Result<Vec<PolicyIdentifier>> {
    let lists = object.members(["PolicyIdReference", "PolicySetIdReference"])?;
    let mut ids = Vec::new();
    for (list, level) in lists.into_iter().zip([Level::Policy, Level::PolicySet]) {
        for item in list.into_iter().flat_map(Field::items) {
            let [id, version] = item.members(["Id", "Version"])?;
            let version = version.map_or(Ok("1.0"), Field::text)?.into();
            ids.push(PolicyIdentifier { level, id: item.required("Id", id)?.uri()?.into(), version });
        }
    }
    Ok(ids)
}
