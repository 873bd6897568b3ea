//! Values as YAML that reads back as the same values.

use itertools::Itertools;

use crate::value::Value;

/// `value` on one line, in flow style. Text is bare only where nothing could take it for anything else.
pub fn quote(value: &Value) -> String {
    match value {
        Value::List(items) => format!("[{}]", items.iter().map(quote).format(", ")),
        Value::Map(map) => {
            let entries =
                map.entries().iter().map(|(key, value)| format!("{}: {}", quote(key), quote(value)));
            format!("{{{}}}", entries.format(", "))
        }
        Value::Text(text) if text.starts_with('$') => quote_text(&format!("${text}")),
        Value::Text(text) => quote_text(text),
        Value::Spelt(spelt) if Value::infer(&spelt.1) == *value => spelt.1.to_string(),
        Value::Null | Value::Bool(_) | Value::Int(_) => value.to_string(),
        Value::Double(_) | Value::Spelt(_) if Value::infer(&value.to_string()) == *value.plain() => {
            value.to_string()
        }
        Value::Double(_) | Value::Spelt(_) => quote_text(&format!("$double('{value}')")),
        Value::Timestamp(_) => quote_text(&format!("${value}")),
        Value::Duration(span) => quote_text(&format!("$duration('{}s')", span.as_seconds_f64())),
    }
}

/// `text` as a name or a key, where `$` means nothing.
pub fn quote_text(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.ends_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " -_./".contains(c));
    let is_special = ["true", "false", "null", "yes", "no", "on", "off"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text));
    if is_word && !is_special {
        return text.to_owned();
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c) => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.format(""))
}
