//! Reads an XML response of any version.

use std::sync::Arc;

use super::request::section;
use super::{child, fields, unwrap};
use crate::diagnostic::{Diagnostic, Result};
use crate::message::draft::RESOURCE_ID;
use crate::message::{decision, status};
use crate::model::{Attribute, DirectiveKind, Level};
use crate::name::{AttributeName, names};
use crate::request::Request;
use crate::response::{Assigned, Outcome, PolicyIdentifier, Returned, Status};
use crate::source::Source;
use crate::value::DataType;
use crate::xml::{Cursor, Element};

pub(in crate::message) fn read(source: &Source) -> Result<Vec<Outcome>> {
    let (mut cursor, root) = Cursor::open(source)?;
    let (mut outcomes, mut resource_ids) = (Vec::new(), Vec::new());
    unwrap(&mut cursor, &root, "Response", &mut |cursor, response| {
        while let Some((_, element)) = child(cursor, response, &["Result"])? {
            resource_ids.extend(cursor.attributes(&element, ["ResourceId"])?);
            outcomes.push(result(cursor, &element)?);
        }
        Ok(())
    })?;
    cursor.finish()?;
    if outcomes.is_empty() {
        let error = Diagnostic::error("not-a-response", format!("<{}> holds no XACML result", root.name));
        return Err(cursor.locate(error.with_help("a response is a <Response> with a <Result>"), &root));
    }
    // Before 3.0 this is how a result says which of several resources it is about.
    for (outcome, id) in outcomes.iter_mut().zip(&resource_ids).filter(|_| resource_ids.len() > 1) {
        let about = id.as_deref().map(|id| Request::default().with(names::RESOURCE, RESOURCE_ID, id));
        outcome.attributes.extend(about.into_iter().flat_map(|request| request.attributes));
    }
    outcomes
        .iter_mut()
        .flat_map(|outcome| &mut outcome.attributes)
        .for_each(|one| one.include_in_result = true);
    Ok(outcomes)
}

fn result<'a>(cursor: &mut Cursor<'a>, result: &Element<'a>) -> Result<Outcome> {
    let known =
        ["Decision", "Status", "Obligations", "AssociatedAdvice", "Attributes", "PolicyIdentifierList"];
    let (mut outcome, mut decisions) = (Outcome::default(), 0);
    while let Some((name, element)) = child(cursor, result, &known)? {
        match name {
            "Decision" => {
                outcome.decision =
                    decision(&cursor.text()?).map_err(|error| cursor.locate(error, &element))?;
                decisions += 1;
            }
            "Status" => outcome.status = stated_status(cursor, &element)?,
            "Obligations" => {
                directives(cursor, &element, DirectiveKind::Obligation, &mut outcome.directives)?
            }
            "AssociatedAdvice" => {
                directives(cursor, &element, DirectiveKind::Advice, &mut outcome.directives)?
            }
            "Attributes" => outcome.attributes.extend(section(cursor, name, &element)?.attributes),
            _ => outcome.policy_ids = Some(policy_ids(cursor, &element)?),
        }
    }
    if decisions != 1 {
        let error = Diagnostic::error("invalid-decision", format!("<Result> has {decisions} decisions"));
        return Err(cursor.locate(error.with_help("give it one <Decision>"), result));
    }
    Ok(outcome)
}

fn stated_status<'a>(cursor: &mut Cursor<'a>, parent: &Element<'a>) -> Result<Option<Status>> {
    let (mut code, mut message, mut missing) = (None, None, None);
    while let Some((name, element)) = child(cursor, parent, &["StatusCode", "StatusMessage", "StatusDetail"])?
    {
        match name {
            "StatusCode" => {
                let [value] = fields(cursor, &element, ["Value"])?;
                code = Some(value.required_uri(cursor, &element)?);
                cursor.skip()?;
            }
            "StatusMessage" => message = Some(cursor.text()?),
            _ => missing = missing_attribute(cursor)?,
        }
    }
    Ok(code.and_then(|code| status(&code, message.as_deref(), missing)))
}

/// The first attribute that a `<StatusDetail>` names in full. PDPs put anything there, text too.
fn missing_attribute(cursor: &mut Cursor<'_>) -> Result<Option<Attribute>> {
    let detail = Source::new("", cursor.inner_xml()?);
    let Ok((cursor, first)) = Cursor::open(&detail) else { return Ok(None) };
    Ok(match cursor.attributes(&first, ["Category", "AttributeId", "DataType", "Issuer"]) {
        Ok([Some(category), Some(id), Some(data_type), issuer]) => Some(Attribute {
            issuer: issuer.map(Box::from),
            ..Attribute::designator(AttributeName::new(&category, &id), DataType::from_uri(&data_type))
        }),
        _ => None,
    })
}

fn directives<'a>(
    cursor: &mut Cursor<'a>,
    list: &Element<'a>,
    kind: DirectiveKind,
    all: &mut Vec<Returned>,
) -> Result<()> {
    let [name, id_name] = super::write::directive_names(kind);
    while let Some((_, directive)) = child(cursor, list, &[name])? {
        let [id, _] = fields(cursor, &directive, [id_name, "FulfillOn"])?;
        let (id, mut assignments) = (id.required_uri(cursor, &directive)?.into(), Vec::new());
        while let Some((_, element)) = child(cursor, &directive, &["AttributeAssignment"])? {
            let [id, data_type, category, issuer] =
                cursor.attributes(&element, ["AttributeId", "DataType", "Category", "Issuer"])?;
            let data_type =
                DataType::from_uri(cursor.required(&element, "DataType", data_type)?.trim_ascii());
            assignments.push(Assigned {
                id: cursor.required(&element, "AttributeId", id)?.trim_ascii().into(),
                category: category.map(|category| category.trim_ascii().into()),
                issuer: issuer.map(Arc::from),
                value: cursor.value(&element, &data_type)?,
            });
        }
        all.push(Returned { kind, id, assignments });
    }
    Ok(())
}

fn policy_ids<'a>(cursor: &mut Cursor<'a>, list: &Element<'a>) -> Result<Vec<PolicyIdentifier>> {
    let mut ids = Vec::new();
    while let Some((name, element)) = child(cursor, list, &["PolicyIdReference", "PolicySetIdReference"])? {
        let [version] = cursor.attributes(&element, ["Version"])?;
        ids.push(PolicyIdentifier {
            level: if name == "PolicyIdReference" { Level::Policy } else { Level::PolicySet },
            id: cursor.text()?.trim_ascii().into(),
            version: version.as_deref().unwrap_or("1.0").into(),
        });
    }
    Ok(ids)
}
