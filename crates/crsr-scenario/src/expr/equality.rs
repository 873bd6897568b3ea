//! Equality and membership, which refuse to call two values unequal for a mistake of types.
//!
//! Otherwise `!=` and `!(… in …)` would hold whatever the values are.

use std::mem::discriminant;

use itertools::Itertools;

use super::eval::Evaluated;
use crate::value::{Map, Value};

#[inline]
pub(super) fn equal(a: &Value, b: &Value) -> Evaluated<bool> {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => Ok(a == b),
        _ if a.equals(b) => Ok(true),
        _ => check_types(a, b).map(|()| false),
    }
}

/// What `value` is, if `text` looks like one of those.
fn mimicked(value: &Value, text: &str) -> Option<&'static str> {
    let is_figure = text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic);
    match value {
        Value::Int(_) | Value::Double(_) if is_figure => Some("a number"),
        Value::Bool(_) if matches!(Value::infer(text).plain(), Value::Bool(_)) => Some("a Boolean"),
        Value::Timestamp(_) | Value::Duration(_) if text.starts_with(char::is_numeric) => Some("a time"),
        _ => None,
    }
}

fn check_types(a: &Value, b: &Value) -> Evaluated<()> {
    match (a.plain(), b.plain()) {
        (Value::List(a), Value::List(b)) if a.len() == b.len() => {
            a.iter().zip(&**b).try_for_each(|(a, b)| check_types(a, b))
        }
        (Value::Map(a), Value::Map(b)) if a.size() == b.size() => {
            let mut entries = a.entries().iter();
            entries.try_for_each(|(key, a)| entry(b, key)?.map_or(Ok(()), |b| check_types(a, b)))
        }
        (value, Value::Text(text)) | (Value::Text(text), value) if let Some(kind) = mimicked(value, text) => {
            Err(format!(
                "{value} is {kind} but {text:?} is text; give both one type, for a table under `columns`"
            ))
        }
        (whole, part) | (part, whole) if holds(whole, part) => Err(format!(
            "{whole} holds {part} but is not equal to it; use `in`, or pick out the item or field that you mean"
        )),
        _ => Ok(()),
    }
}

/// Whether `whole` is a list or map with a value like `part`, which is neither, nor null.
fn holds(whole: &Value, part: &Value) -> bool {
    let is_like = |item: &Value| equal(item, part) != Ok(false);
    match (whole, part) {
        (_, Value::Null | Value::List(_) | Value::Map(_)) => false,
        (Value::List(items), _) => items.iter().any(is_like),
        (Value::Map(map), _) => map.entries().iter().any(|(_, value)| is_like(value)),
        _ => false,
    }
}

/// Refuses items of `a` and `b` that could not be compared. One of each type in `b` stands for the rest,
/// but for lists and maps that could hold an item of `a`.
pub(super) fn check_items(a: &[Value], b: &[Value]) -> Evaluated<()> {
    let has_plain = !a.iter().all(Value::has_parts);
    let mut kinds = b
        .iter()
        .unique_by(|item| (discriminant(item.plain()), (has_plain && item.has_parts()).then_some(*item)));
    kinds.try_for_each(|kind| a.iter().try_for_each(|item| check_types(item, kind)))
}

/// The index of `wanted` among `items`. As in `exists`, a mistake counts only if no item is equal.
pub(super) fn position<'a>(
    items: impl Iterator<Item = &'a Value>,
    wanted: &Value,
) -> Evaluated<Option<usize>> {
    let mut missing = Ok(None);
    for (index, item) in items.enumerate() {
        match equal(wanted, item) {
            Ok(true) => return Ok(Some(index)),
            Ok(false) => {}
            Err(mistake) => missing = missing.and(Err(mistake)),
        }
    }
    missing
}

/// The value of `key` in `map`.
pub(super) fn entry<'a>(map: &'a Map, key: &Value) -> Evaluated<Option<&'a Value>> {
    let found = map.get(key);
    if found.is_some() || map.has_only_keys_like(key) {
        return Ok(found);
    }
    Ok(position(map.entries().iter().map(|(key, _)| key), key)?.map(|index| &map.entries()[index].1))
}
