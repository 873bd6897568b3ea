//! Requests and responses as XML, and what their readers share.
//!
//! Names are matched in any letter case and any namespace, since deployed files have both habits.

pub(super) mod plain;
pub(super) mod request;
pub(super) mod response;
pub(super) mod write;

use std::borrow::Cow;

use super::unexpected;
use crate::diagnostic::{Diagnostic, Result};
use crate::name::names;
use crate::value::{DataType, Value};
use crate::xml::{Cursor, Element, trimmed};

/// Elements of SOAP and SAML, and a plain list, that a request or response is looked for in.
const WRAPPERS: [&str; 7] = [
    "Envelope",
    "Body",
    "Requests",
    "XACMLAuthzDecisionQuery",
    "Assertion",
    "Statement",
    "XACMLAuthzDecisionStatement",
];

/// The categories that had an element of their own before 3.0, where any other is a `<Subject>`.
const LEGACY_SECTIONS: [(&str, &str); 3] =
    [(names::RESOURCE, "Resource"), (names::ACTION, "Action"), (names::ENVIRONMENT, "Environment")];

/// Calls `read` for each element named `wanted` at or inside wrappers at `element`.
fn unwrap<'a>(
    cursor: &mut Cursor<'a>,
    element: &Element<'a>,
    wanted: &str,
    read: &mut impl FnMut(&mut Cursor<'a>, &Element<'a>) -> Result<()>,
) -> Result<()> {
    let is_saml = |cursor: &Cursor<'a>| cursor.namespace(element.prefix).contains(":SAML:");
    let is_wanted = element.name.eq_ignore_ascii_case(wanted);
    if is_wanted && !is_saml(cursor) {
        return read(cursor, element);
    }
    if !is_wanted && !WRAPPERS.contains(&element.name) {
        return cursor.skip();
    }
    while let Some(inner) = cursor.child()? {
        unwrap(cursor, &inner, wanted, read)?;
        let is_passed_over = !inner.name.eq_ignore_ascii_case(wanted) && !WRAPPERS.contains(&inner.name);
        if is_passed_over
            && element.name == "Requests"
            && cursor.source().text()[inner.tag_end..cursor.position()].contains("AttributeId")
        {
            let message = format!("<{}> holds attributes, but is not a <{wanted}>", inner.name);
            return Err(
                cursor.locate(unexpected("unexpected-element", message, inner.name, &[wanted]), &inner)
            );
        }
    }
    Ok(())
}

/// Steps into the next child of `parent`, which must be one of `known`, and gives its proper name.
fn child<'a>(
    cursor: &mut Cursor<'a>,
    parent: &Element<'a>,
    known: &[&'static str],
) -> Result<Option<(&'static str, Element<'a>)>> {
    let Some(element) = cursor.child()? else { return Ok(None) };
    match known.iter().find(|name| name.eq_ignore_ascii_case(element.name)) {
        Some(name) => Ok(Some((name, element))),
        None => {
            let message = format!("<{}> cannot hold <{}>", parent.name, element.name);
            Err(cursor.locate(unexpected("unexpected-element", message, element.name, known), &element))
        }
    }
}

/// An XML attribute that may be absent.
struct Field<'a> {
    name: &'static str,
    text: Option<Cow<'a, str>>,
}

/// The attributes of `element` with these names. Any other without a prefix is refused.
fn fields<'a, const N: usize>(
    cursor: &Cursor<'a>,
    element: &Element<'a>,
    names: [&'static str; N],
) -> Result<[Field<'a>; N]> {
    let mut fields = names.map(|name| Field { name, text: None });
    for attribute in cursor.all_attributes(element) {
        let (name, text) = attribute?;
        let error = match fields.iter_mut().find(|field| field.name.eq_ignore_ascii_case(name)) {
            Some(field) if field.text.is_none() => {
                field.text = Some(text);
                continue;
            }
            Some(_) => {
                Diagnostic::error("malformed-xml", format!("{name} is given twice")).with_help("remove one")
            }
            None if name == "xmlns" || name.contains(':') => continue,
            None => {
                let message = format!("<{}> cannot have {name}", element.name);
                unexpected("unexpected-xml-attribute", message, name, &names)
            }
        };
        return Err(cursor.locate(error, element));
    }
    Ok(fields)
}

impl<'a> Field<'a> {
    /// An identifier, without the white space around it.
    fn uri(self) -> Option<Cow<'a, str>> {
        self.text.map(trimmed)
    }

    fn required_uri(self, cursor: &Cursor<'_>, element: &Element<'_>) -> Result<Cow<'a, str>> {
        cursor.required(element, self.name, self.uri())
    }

    /// A Boolean, false if absent.
    fn flag(self, cursor: &Cursor<'_>, element: &Element<'_>) -> Result<bool> {
        let value = self.text.map(|text| Value::parse(&DataType::Boolean, &text)).transpose();
        Ok(value.map_err(|invalid| cursor.locate(invalid.into(), element))? == Some(Value::Boolean(true)))
    }
}
