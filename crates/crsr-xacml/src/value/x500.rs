//! The normal form of an x500Name (RFC 2253, compared as RFC 3280 says).

use itertools::Itertools;

/// Separates relative names in the normal form, where a value's own commas are escaped.
const SEPARATOR: &str = ",";

/// Other names of attribute types, each with the one in the normal form.
const KEYWORDS: [(&str, &str); 16] = [
    ("1.2.840.113549.1.9.1", "emailaddress"),
    ("2.5.4.3", "cn"),
    ("2.5.4.4", "sn"),
    ("surname", "sn"),
    ("2.5.4.5", "serialnumber"),
    ("2.5.4.12", "title"),
    ("t", "title"),
    ("2.5.4.42", "givenname"),
    ("2.5.4.6", "c"),
    ("2.5.4.7", "l"),
    ("2.5.4.8", "st"),
    ("2.5.4.9", "street"),
    ("2.5.4.10", "o"),
    ("2.5.4.11", "ou"),
    ("0.9.2342.19200300.100.1.25", "dc"),
    ("0.9.2342.19200300.100.1.1", "uid"),
];

/// Lower case, single spaces, no quoting, and the pairs of each relative name sorted.
pub(super) fn normalise(text: &str) -> Option<String> {
    if text.is_empty() {
        return Some(String::new());
    }
    let normalise_name = |name| {
        let pairs: Option<Vec<_>> = split_unescaped(name, b"+")?.into_iter().map(normalise_pair).collect();
        Some(pairs?.iter().sorted().join("+"))
    };
    let names: Option<Vec<_>> = split_unescaped(text, b",;")?.into_iter().map(normalise_name).collect();
    Some(names?.join(SEPARATOR))
}

/// Whether the normal form `name` ends with the relative names of `suffix`.
pub(crate) fn ends_with(name: &str, suffix: &str) -> bool {
    name.strip_suffix(suffix)
        .is_some_and(|rest| rest.is_empty() || suffix.is_empty() || rest.ends_with(SEPARATOR))
}

fn split_unescaped<'a>(text: &'a str, separators: &[u8]) -> Option<Vec<&'a str>> {
    let (mut parts, mut start, mut quoted, mut escaped) = (Vec::new(), 0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            _ if !quoted && separators.contains(&byte) => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    (!quoted && !escaped).then_some(parts)
}

fn normalise_pair(pair: &str) -> Option<String> {
    let (keyword, value) = pair.split_once('=')?;
    let keyword = keyword.trim().to_ascii_lowercase();
    let keyword = keyword.trim_prefix("oid.");
    if keyword.is_empty()
        || !keyword.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
    {
        return None;
    }
    let keyword = KEYWORDS.iter().find(|(other, _)| *other == keyword).map_or(keyword, |(_, known)| known);
    let value = decoded(value).or_else(|| unescape(value))?.to_lowercase().split_whitespace().join(" ");
    Some(format!("{keyword}={}", value.replace('\\', "\\5c").replace(',', "\\2c").replace('+', "\\2b")))
}

/// A value written as `#` and the BER of a UTF8String, PrintableString or IA5String, as Java writes an email address.
fn decoded(value: &str) -> Option<String> {
    match &hex::decode(value.trim().strip_prefix('#')?).ok()?[..] {
        [0x0c | 0x13 | 0x16, length @ ..=0x7f, text @ ..] | [0x0c | 0x13 | 0x16, 0x81, length, text @ ..]
            if usize::from(*length) == text.len() =>
        {
            String::from_utf8(text.to_vec()).ok()
        }
        _ => None,
    }
}

fn unescape(value: &str) -> Option<String> {
    let (mut plain, mut rest) = (Vec::new(), value.as_bytes());
    while let [first, tail @ ..] = rest {
        rest = match (first, tail) {
            (b'"', _) => tail,
            (b'\\', [high, low, after @ ..]) if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                plain.extend(hex::decode([*high, *low]).ok()?);
                after
            }
            (b'\\', [literal, after @ ..]) | (literal, after) => {
                plain.push(*literal);
                after
            }
        };
    }
    String::from_utf8(plain).ok()
}
