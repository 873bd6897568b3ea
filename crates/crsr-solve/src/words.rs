//! A request as one line for people.

use crsr_xacml::{Request, names};

/// What a request says: `subject.role = "Nurse", action.id = ["read", "write"]`.
pub fn in_words(request: &Request) -> String {
    let attributes = request.attributes.iter().map(|held| {
        let values: Vec<String> = held.values.iter().map(|value| value.quoted().to_string()).collect();
        let issuer = held.issuer.as_ref().map_or(String::new(), |issuer| format!(" (issued by {issuer})"));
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
