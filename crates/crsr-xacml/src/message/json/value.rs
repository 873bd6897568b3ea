//! Attribute values in JSON, and the types that are inferred for them.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::json;
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::tree::{Field, Json};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{DataType, Value, XPathValue};
use crate::xml::structured_value;

#[derive(serde::Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct JsonXPath {
    #[serde(default)]
    x_path_category: String,
    #[serde(default)]
    namespaces: Vec<JsonNamespace>,
    x_path: String,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
struct JsonNamespace {
    #[serde(default)]
    prefix: String,
    namespace: String,
}

/// The type with this identifier, or with this shorthand: the identifier's last part.
pub(super) fn data_type(name: &str) -> DataType {
    match DataType::from_uri(name) {
        other @ DataType::Other(_) if !name.contains(':') => {
            DataType::standard().find(|known| known.name().eq_ignore_ascii_case(name)).unwrap_or(other)
        }
        data_type => data_type,
    }
}

/// The bag that a `Value` member holds.
pub(super) fn bag(field: Field<'_>, stated_type: Option<Field<'_>>) -> Result<SmallVec<Value, 1>> {
    let Json::Raw(raw) = field.json else { return Err(field.must_be("a value")) };
    let items: SmallVec<&RawValue, 1> = match raw.get().starts_with('[') {
        true => serde_json::from_str::<Vec<_>>(raw.get()).map_err(|_| field.must_be("an array"))?.into(),
        false => [*raw].into(),
    };
    let data_type = match stated_type {
        Some(stated) => data_type(stated.uri()?),
        None => items.iter().map(|item| inferred(item)).reduce(widened).unwrap_or(DataType::String),
    };
    items
        .iter()
        .map(|item| {
            from_json(&data_type, item, from_text).map_err(|error| field.at(item.get()).locate(error))
        })
        .collect()
}

fn inferred(raw: &RawValue) -> DataType {
    match raw.get().bytes().next() {
        Some(b't' | b'f') => DataType::Boolean,
        Some(b'-' | b'0'..=b'9') if raw.get().contains(['.', 'e', 'E']) => DataType::Double,
        Some(b'-' | b'0'..=b'9') => DataType::Integer,
        _ => DataType::String,
    }
}

/// Integers among doubles are doubles, and any other mixture is strings.
fn widened(a: DataType, b: DataType) -> DataType {
    match (a, b) {
        (a, b) if a == b => a,
        (DataType::Integer, DataType::Double) | (DataType::Double, DataType::Integer) => DataType::Double,
        _ => DataType::String,
    }
}

/// A string's text, or a number or Boolean as written; none for anything else.
pub(super) fn scalar_text(raw: &RawValue) -> Option<Cow<'_, str>> {
    match raw.get() {
        json if json.starts_with(['n', '[', '{']) => None,
        json if json.contains('\\') => serde_json::from_str(json).ok().map(Cow::Owned),
        json => Some(json.trim_matches('"').into()),
    }
}

/// One value, whose text `from_text` reads.
pub(crate) fn from_json(
    data_type: &DataType,
    raw: &RawValue,
    from_text: fn(&DataType, &str) -> Result<Value>,
) -> Result<Value> {
    let invalid = |message: String, help| Diagnostic::error("invalid-value", message).with_help(help);
    if let Some(text) = scalar_text(raw) {
        return from_text(data_type, &text);
    }
    match (data_type, serde_json::from_str(raw.get())) {
        (DataType::XPathExpression, Ok(object @ serde_json::Value::Object(_))) => {
            xpath(object).map_err(|cause| {
                let help = "give it XPath, XPathCategory and any Namespaces";
                invalid(format!("this is not a valid xpathExpression: {cause}"), help)
            })
        }
        // Some PDPs take objects. Here one is its text, with its keys sorted.
        (_, Ok(mut object @ serde_json::Value::Object(_))) => {
            object.sort_all_objects();
            from_text(data_type, &object.to_string())
        }
        _ => Err(invalid(
            "a value cannot be null, an array in an array or broken text".to_owned(),
            "write a string, number or Boolean, or leave the attribute out",
        )),
    }
}

fn xpath(object: serde_json::Value) -> serde_json::Result<Value> {
    let JsonXPath { x_path_category: category, namespaces, x_path: path } = serde_json::from_value(object)?;
    let bound = namespaces.into_iter().map(|one| (one.prefix, one.namespace));
    // XPath 1.0 has no default namespace.
    let namespaces: std::collections::BTreeMap<_, _> =
        bound.filter(|(prefix, _)| !prefix.is_empty()).collect();
    Ok(Value::XPath(Arc::new(XPathValue { path, category, namespaces: namespaces.into_iter().collect() })))
}

/// A value from text outside XML, where a structured value is its elements written out.
pub(crate) fn from_text(data_type: &DataType, text: &str) -> Result<Value> {
    if let DataType::Other(uri) = data_type
        && text.contains('<')
        && let Ok(value) = structured_value(uri, text.trim_ascii())
    {
        return Ok(value);
    }
    Ok(Value::parse(data_type, text)?)
}

/// Numbers that JSON cannot carry exactly are strings.
pub(crate) fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Boolean(boolean) => json!(boolean),
        Value::Integer(integer) if integer.unsigned_abs() < 1 << 53 => json!(*integer as i64),
        Value::Double(double) if double.is_finite() => json!(double),
        Value::XPath(xpath) => {
            let namespace = |(prefix, uri): &(String, String)| json!({"Prefix": prefix, "Namespace": uri});
            let namespaces: Vec<_> = xpath.namespaces.iter().map(namespace).collect();
            json!({"XPathCategory": xpath.category, "Namespaces": namespaces, "XPath": xpath.path})
        }
        _ => value.to_string().into(),
    }
}
