//! Example values: ones that may satisfy a test, and ones that mean nothing.

use crsr_xacml::function::{Operation, pattern};
use crsr_xacml::model::Attribute;
use crsr_xacml::{DataType, Value, names};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::values::step;

/// Values of `data_type` that are likely to pass `test` against `constant`, the plainest first.
pub(super) fn satisfying(test: Operation, constant: &Value, data_type: &DataType) -> Vec<Value> {
    let texts = match (test, constant.as_text()) {
        // Longer than the constant, so that the test is told from equality.
        (Operation::StartsWith, Some(text)) => vec![format!("{text}x"), text.to_owned()],
        (Operation::EndsWith, Some(text)) => vec![format!("x{text}"), text.to_owned()],
        (Operation::Contains, Some(text)) => vec![format!("x{text}x"), text.to_owned()],
        (Operation::RegexpMatch, Some(text)) => matching(text),
        (Operation::Rfc822NameMatch, Some(text)) => {
            vec![text.to_owned(), format!("name@{text}"), format!("name@mail{text}")]
        }
        (Operation::Order(_), Some(text)) => vec![text.to_owned(), format!("{text}x"), String::new()],
        _ if constant.data_type() == *data_type => {
            return [constant.clone()]
                .into_iter()
                .chain(step(constant, 1))
                .chain(step(constant, -1))
                .collect();
        }
        _ => vec![constant.to_string()],
    };
    texts.iter().filter_map(|text| Value::parse(data_type, text).ok()).collect()
}

/// Texts that a regular expression matches: with each optional part once, and with none.
fn matching(expression: &str) -> Vec<String> {
    let syntax = pattern::translate(expression).ok().and_then(|text| regex_syntax::parse(&text).ok());
    let texts = syntax.iter().flat_map(|syntax| [1, 0].map(|repeats| spelt(syntax, repeats)));
    texts.filter(|text| crsr_xacml::xml::can_hold(text)).collect()
}

fn spelt(syntax: &Hir, repeats: u32) -> String {
    match syntax.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let holds =
                |wanted: &char| class.iter().any(|range| (range.start()..=range.end()).contains(wanted));
            let plain = "a1A".chars().chain('!'..='~').chain([' ']).find(holds);
            plain.or(class.iter().next().map(|range| range.start())).into_iter().collect()
        }
        HirKind::Repetition(repetition) => {
            let times = repeats.clamp(repetition.min, repetition.max.unwrap_or(u32::MAX));
            spelt(&repetition.sub, repeats).repeat(times as usize)
        }
        HirKind::Capture(capture) => spelt(&capture.sub, repeats),
        HirKind::Concat(parts) => parts.iter().map(|part| spelt(part, repeats)).collect(),
        HirKind::Alternation(parts) => spelt(&parts[0], repeats),
        _ => String::new(),
    }
}

/// Different values of `attribute` that mean nothing. Text bears its name, so that two attributes differ.
pub(super) fn arbitrary(attribute: &Attribute) -> impl Iterator<Item = Value> {
    let name: String = names::last_part(attribute.name.id())
        .matches(|c: char| c.is_ascii_alphanumeric() || c == '-')
        .collect();
    (1..=28).filter_map(move |n| {
        let other = if n == 1 { format!("other-{name}") } else { format!("other-{name}-{n}") };
        let text = match attribute.data_type {
            DataType::Boolean => (n > 1).to_string(),
            DataType::Integer | DataType::Double => n.to_string(),
            DataType::Time => format!("12:{:02}:00Z", n - 1),
            DataType::Date => format!("2025-01-{n:02}"),
            DataType::DateTime => format!("2025-01-{n:02}T12:00:00Z"),
            DataType::DayTimeDuration => format!("P{n}D"),
            DataType::YearMonthDuration => format!("P{n}M"),
            DataType::HexBinary | DataType::Base64Binary => format!("{n:04}"),
            DataType::AnyUri => format!("urn:example:{other}"),
            DataType::Rfc822Name => format!("{other}@example.org"),
            DataType::X500Name => format!("cn={other}"),
            DataType::IpAddress => format!("192.0.2.{n}"),
            DataType::DnsName => format!("other{n}.example.org"),
            DataType::XPathExpression => return None,
            DataType::String | DataType::Other(_) => other,
        };
        Value::parse(&attribute.data_type, &text).ok()
    })
}
