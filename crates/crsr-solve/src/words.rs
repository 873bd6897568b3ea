//! A request as one line for people.

use crsr_xacml::{Request, Value, names};

/// A value on one line, even if it is XML.
fn spelt(value: &Value) -> String {
    match value {
        Value::Other(_) => value.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
        _ => value.quoted().to_string(),
    }
}

/// What a request says: `subject.role = "Nurse", action.id = ["read", "write"]`.
pub fn in_words(request: &Request) -> String {
    let attributes = request.attributes.iter().map(|held| {
        let values: Vec<String> = held.values.iter().map(spelt).collect();
        let issuer = held.issuer.as_ref().map_or_default(|issuer| format!(" (issued by {issuer})"));
        match &values[..] {
            [only] => format!("{} = {only}{issuer}", held.name),
            _ => format!("{} = [{}]{issuer}", held.name, values.join(", ")),
        }
    });
    let contents = request.contents.iter().map(|content| {
        let xml: Vec<&str> = content.xml.lines().map(str::trim).collect();
        format!("{} content {}", names::short_category(&content.category), xml.concat())
    });
    let parts: Vec<String> = attributes.chain(contents).collect();
    if parts.is_empty() { "a request with no attributes".to_owned() } else { parts.join(", ") }
}
