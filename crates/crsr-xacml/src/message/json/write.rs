//! Writes JSON in the form that most PDPs take: full identifiers, stated types, one value as a scalar.

use serde_json::{Value as Json, json};

use super::value::to_json;
use crate::message::{Category, STATUS_OK, categories};
use crate::model::{DirectiveKind, Level};
use crate::name::names;
use crate::request::{Request, RequestAttribute};
use crate::response::{Assigned, Outcome, Returned, Status};

/// An object of the members that are not null.
fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    members.into_iter().filter(|(_, json)| !json.is_null()).collect()
}

/// An array, or null if there are no items.
fn list(items: impl Iterator<Item = Json>) -> Json {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty()).into()
}

pub(in crate::message) fn request(request: &Request) -> Json {
    let mut categories = categories(&request.attributes, &request.contents);
    if categories.is_empty() {
        categories.push(Category { id: names::ENVIRONMENT, attributes: Vec::new(), content: None });
    }
    let policy_ids = ("ReturnPolicyIdList", request.return_policy_ids.then_some(true).into());
    object([("Request", object([policy_ids, ("Category", list(categories.iter().map(category)))]))])
}

pub(in crate::message) fn response(outcomes: &[Outcome]) -> Json {
    object([("Response", outcomes.iter().map(result).collect())])
}

fn category(category: &Category<'_>) -> Json {
    object([
        ("CategoryId", category.id.into()),
        ("Content", category.content.into()),
        ("Attribute", list(category.attributes.iter().copied().map(attribute))),
    ])
}

fn attribute(attribute: &RequestAttribute) -> Json {
    let values = &attribute.values;
    object([
        ("AttributeId", attribute.name.id().into()),
        ("DataType", attribute.data_type.uri().into()),
        ("Issuer", attribute.issuer.as_deref().into()),
        ("IncludeInResult", attribute.include_in_result.then_some(true).into()),
        (
            "Value",
            if let [only] = &values[..] { to_json(only) } else { values.iter().map(to_json).collect() },
        ),
    ])
}

fn result(outcome: &Outcome) -> Json {
    let directives = |kind| list(outcome.directives.iter().filter(|one| one.kind == kind).map(directive));
    let policy_ids = outcome.policy_ids.as_ref().map(|ids| {
        let at = |level| {
            let applied = ids.iter().filter(|applied| applied.level == level);
            list(applied.map(|applied| json!({"Id": applied.id, "Version": applied.version})))
        };
        object([("PolicyIdReference", at(Level::Policy)), ("PolicySetIdReference", at(Level::PolicySet))])
    });
    object([
        ("Decision", outcome.decision.name().into()),
        ("Status", status(outcome.status.as_ref())),
        ("Obligations", directives(DirectiveKind::Obligation)),
        ("AssociatedAdvice", directives(DirectiveKind::Advice)),
        ("Category", list(categories(&outcome.attributes, &[]).iter().map(category))),
        ("PolicyIdentifierList", policy_ids.into()),
    ])
}

fn status(status: Option<&Status>) -> Json {
    let detail = match status {
        Some(Status::MissingAttribute(Some(missing))) if missing.selector.is_none() => json!([object([
            ("Category", missing.name.category().into()),
            ("AttributeId", missing.name.id().into()),
            ("DataType", missing.data_type.uri().into()),
            ("Issuer", missing.issuer.as_deref().into()),
        ])]),
        _ => Json::Null,
    };
    object([
        ("StatusCode", json!({"Value": status.map_or(STATUS_OK, Status::code)})),
        ("StatusMessage", status.map(Status::to_string).into()),
        ("StatusDetail", detail),
    ])
}

fn directive(returned: &Returned) -> Json {
    let assignment = |assigned: &Assigned| {
        object([
            ("AttributeId", (*assigned.id).into()),
            ("Category", assigned.category.as_deref().into()),
            ("Issuer", assigned.issuer.as_deref().into()),
            ("DataType", assigned.value.data_type().uri().into()),
            ("Value", to_json(&assigned.value)),
        ])
    };
    object([
        ("Id", (*returned.id).into()),
        ("AttributeAssignment", list(returned.assignments.iter().map(assignment))),
    ])
}
