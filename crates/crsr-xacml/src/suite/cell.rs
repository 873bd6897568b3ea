//! Cells as values, and values as cells that a spreadsheet leaves alone.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::spelling::read_value;
use crate::diagnostic::{Diagnostic, Result};
use crate::message::{value_from_json, value_to_json};
use crate::model::Attribute;
use crate::request::{Request, RequestAttribute};
use crate::value::{DataType, Value};

/// The attributes that one name gives values to.
#[derive(Clone, Debug)]
pub struct Column {
    pub(super) attributes: Vec<Arc<Attribute>>,
    pub(super) boolean_strings: Arc<[String]>,
}

/// Attributes with their values: a request in the making.
#[derive(Clone, Debug, Default)]
pub struct Bags<'a>(Vec<(&'a Attribute, SmallVec<Value, 1>)>);

/// One value as it was given.
#[derive(Clone, Copy)]
enum Item<'a> {
    Text(&'a str),
    Json(&'a RawValue),
}

impl Column {
    /// Its attributes: one, unless the policy reads the name under several types or issuers.
    pub fn attributes(&self) -> &[Arc<Attribute>] {
        &self.attributes
    }

    /// Adds a cell's values to `bags`: none if it is empty, several if it is `["a","b"]`.
    pub fn read<'a>(&'a self, cell: &str, bags: &mut Bags<'a>) -> Result<()> {
        let cell = cell.trim();
        if !cell.starts_with('[') {
            self.refuse_changed_boolean(cell)?;
            return self.add(&[Item::Text(cell)][..usize::from(!cell.is_empty())], bags);
        }
        let items: Vec<&RawValue> = serde_json::from_str(cell).map_err(|_| {
            Diagnostic::error("invalid-value", format!("{cell:?} starts like a bag, but is not one"))
                .with_help("write a bag as [\"a\",\"b\"], with straight quotes; text that starts with `[` goes in one too")
        })?;
        self.add(&items.into_iter().map(Item::Json).collect::<Vec<_>>(), bags)
    }

    /// Adds one value for each text to `bags`. A string is taken exactly as it is.
    pub fn read_each<'a, 't>(
        &'a self,
        texts: impl IntoIterator<Item = &'t str>,
        bags: &mut Bags<'a>,
    ) -> Result<()> {
        self.add(&texts.into_iter().map(Item::Text).collect::<Vec<_>>(), bags)
    }

    /// Each item goes to every attribute in whose type it is valid, and must be valid in one.
    fn add<'a>(&'a self, items: &[Item<'_>], bags: &mut Bags<'a>) -> Result<()> {
        let first = bags.0.len();
        bags.0.extend(self.attributes.iter().map(|attribute| (&**attribute, SmallVec::new())));
        for item in items {
            let (mut is_taken, mut refusal) = (false, None);
            for (attribute, values) in &mut bags.0[first..] {
                let value = match *item {
                    Item::Text(text) => read_value(&attribute.data_type, text),
                    Item::Json(json) => value_from_json(&attribute.data_type, json, read_value),
                };
                is_taken |= value.is_ok();
                value.map_or_else(|error| refusal = Some(error), |value| values.push(value));
            }
            refusal.filter(|_| !is_taken).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// A spreadsheet saves the string `true` as `TRUE`, which would quietly match nothing.
    fn refuse_changed_boolean(&self, cell: &str) -> Result<()> {
        let meant = self.boolean_strings.iter().find(|known| known.eq_ignore_ascii_case(cell));
        let is_string = || self.attributes.iter().any(|attribute| attribute.data_type == DataType::String);
        match meant {
            Some(meant) if is_string() && self.boolean_strings.iter().all(|known| known != cell) => {
                let message = format!("{cell} is a string here, and the policy has the string {meant:?}");
                Err(Diagnostic::error("ambiguous-value", message).with_help(format!(
                    "a spreadsheet may have changed it: write [{meant:?}], or [{cell:?}] if you mean that"
                )))
            }
            _ => Ok(()),
        }
    }
}

/// A cell that reads back as `values`, and that a spreadsheet neither runs nor rounds.
pub fn write_cell(values: &[Value]) -> String {
    let bare = match values {
        [] => return String::new(),
        [Value::XPath(_)] => None,
        [only @ (Value::Integer(_) | Value::Double(_))] => {
            Some(only.to_string()).filter(|text| is_plain_number(text))
        }
        [only] => Some(only.to_string())
            .filter(|text| is_inert(text) && !(only.as_text().is_some() && looks_typed(text))),
        _ => None,
    };
    let bag = || values.iter().map(value_to_json).collect::<serde_json::Value>().to_string();
    bare.unwrap_or_else(bag)
}

/// A spreadsheet keeps 15 digits.
fn is_plain_number(text: &str) -> bool {
    text.bytes().filter(u8::is_ascii_digit).count() <= 15 && !text.contains("INF")
}

/// Whether text survives as a bare cell, and is never run as a formula.
fn is_inert(text: &str) -> bool {
    !text.is_empty()
        && text.trim() == text
        && !text.starts_with(['=', '+', '-', '@', '[', '#', '\'', '"', '\u{feff}'])
        && !text.contains(char::is_control)
}

/// Whether a spreadsheet would take this string for a Boolean or a number, and save it otherwise.
fn looks_typed(text: &str) -> bool {
    let is_kept = || text.len() <= 11 && text.parse::<u64>().is_ok_and(|number| number.to_string() == text);
    let is_numeric =
        text.starts_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok();
    text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") || (is_numeric && !is_kept())
}

/// Whether a spreadsheet's row of sums is called so.
pub(super) fn is_total(id: &str) -> bool {
    ["Total", "Totals", "Subtotal", "Grand Total", "Sum"].iter().any(|word| word.eq_ignore_ascii_case(id))
}

/// An id or a header as a cell.
pub(super) fn write_label(text: &str) -> String {
    if is_inert(text) && !is_total(text) { text.to_owned() } else { serde_json::json!([text]).to_string() }
}

/// The id or header that [`write_label`] wrote.
pub(super) fn read_label(cell: &str) -> Cow<'_, str> {
    let bag = cell.starts_with("[\"").then(|| serde_json::from_str::<[String; 1]>(cell).ok()).flatten();
    bag.map_or(cell.into(), |[only]| only.into())
}

impl Bags<'_> {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    /// Each attribute with its values.
    pub fn iter(&self) -> impl Iterator<Item = (&Attribute, &[Value])> {
        self.0.iter().map(|(attribute, values)| (*attribute, &values[..]))
    }

    /// The request in which each attribute has its values.
    pub fn into_request(mut self) -> Result<Request> {
        self.0.retain(|(_, values)| !values.is_empty());
        if let Some((selector, _)) = self.iter().find(|(attribute, _)| attribute.selector.is_some()) {
            return Request::from_bags(self.iter()).ok_or_else(|| {
                Diagnostic::error(
                    "needs-content",
                    format!("no Content can be made for the selector {selector}"),
                )
                .with_help("write this request as XML")
            });
        }
        let held = |(attribute, values)| RequestAttribute::answering(attribute, values);
        Ok(Request { attributes: self.0.into_iter().map(held).collect(), ..Request::default() })
    }
}
