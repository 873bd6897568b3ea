//! Text and values as XML that reads back the same.

use std::borrow::Cow;
use std::fmt::Write;

use crate::value::Value;

/// Whether XML 1.0 has a way to write every character of `text`.
pub fn can_hold(text: &str) -> bool {
    // Without a branch, so that it is vectorised.
    text.bytes().fold(true, |all, byte| all & (b' '..0xEF).contains(&byte))
        || text.chars().all(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..))
}

/// `text` for an element's content or an attribute in double quotes.
///
/// Tabs and line endings become references, since a parser would otherwise normalise them.
pub fn escape(text: &str) -> Cow<'_, str> {
    let is_special = |byte| (byte == b'<') | (byte == b'>') | (byte == b'&') | (byte == b'"') | (byte < b' ');
    if !text.bytes().fold(false, |any, byte| any | is_special(byte)) {
        return Cow::Borrowed(text);
    }
    let (mut escaped, mut copied) = (String::with_capacity(text.len() + 32), 0);
    for (at, byte) in text.bytes().enumerate().filter(|&(_, byte)| is_special(byte)) {
        escaped.push_str(&text[copied..at]);
        copied = at + 1;
        match byte {
            b'<' => escaped.push_str("&lt;"),
            b'>' => escaped.push_str("&gt;"),
            b'&' => escaped.push_str("&amp;"),
            b'"' => escaped.push_str("&quot;"),
            _ => drop(write!(escaped, "&#{byte};")),
        }
    }
    Cow::Owned(escaped + &text[copied..])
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
