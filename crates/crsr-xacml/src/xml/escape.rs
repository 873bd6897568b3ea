//! Text and values as XML that reads back the same.

use std::borrow::Cow;
use std::fmt::Write;

use crate::value::Value;

/// Whether XML 1.0 has a way to write every character of `text`.
pub fn can_hold(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..))
}

/// `text` for an element's content or an attribute in double quotes.
///
/// Tabs and line endings become references, since a parser would otherwise normalise them.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| matches!(byte, b'<' | b'>' | b'&' | b'"' | ..b' ')) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 16);
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '"' => escaped.push_str("&quot;"),
            ..' ' => drop(write!(escaped, "&#{};", u32::from(character))),
            _ => escaped.push(character),
        }
    }
    Cow::Owned(escaped)
}

/// Declarations of these prefixes, each after a space.
pub(crate) fn declarations(namespaces: &[(String, String)]) -> String {
    namespaces.iter().map(|(prefix, uri)| format!(" xmlns:{prefix}=\"{}\"", escape(uri))).collect()
}

/// What a value's start tag needs besides DataType, each after a space: an XPath's category and prefixes.
pub fn value_attributes(value: &Value) -> String {
    match value {
        Value::XPath(xpath) => {
            format!(" XPathCategory=\"{}\"{}", escape(&xpath.category), declarations(&xpath.namespaces))
        }
        _ => String::new(),
    }
}

/// What stands between the tags of a value's element.
pub fn value_content(value: &Value) -> Cow<'_, str> {
    match (value, value.as_text()) {
        (Value::Other(other), _) if other.is_xml => Cow::Borrowed(&other.content.text),
        (_, Some(text)) => escape(text),
        _ => Cow::Owned(escape(&value.to_string()).into_owned()),
    }
}
