//! Invented values, which a person should see at once are nothing special.

use crsr_xacml::model::Attribute;
use crsr_xacml::{DataType, Value, names};

/// `other-role` for an attribute called `role`.
fn word(attribute: &Attribute) -> String {
    let name = names::last_part(attribute.name.id().trim_end_matches("/text()"));
    let parts = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    std::iter::once("other").chain(parts).collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// Values of the attribute's type, the plainest first. For a type that is not on a
/// [`Line`](super::Line) or Boolean, they never end and no two are equal.
pub(crate) fn fresh(attribute: &Attribute) -> impl Iterator<Item = Value> + Clone {
    (1_u32..).map_while(move |count| {
        let word = || if count == 1 { word(attribute) } else { format!("{}-{count}", word(attribute)) };
        let text = match &attribute.data_type {
            DataType::Boolean => (*["false", "true"].get(count as usize - 1)?).to_owned(),
            DataType::Integer | DataType::Double => count.to_string(),
            DataType::Time => format!("{}:00:00", 11 + count),
            DataType::Date => format!("{}-01-15", 2024 + count),
            DataType::DateTime => format!("{}-01-15T12:00:00Z", 2024 + count),
            DataType::DayTimeDuration => format!("P{count}D"),
            DataType::YearMonthDuration => format!("P{count}M"),
            DataType::AnyUri => format!("urn:example:{}", word()),
            DataType::HexBinary | DataType::Base64Binary => format!("{count:08X}"),
            DataType::Rfc822Name => format!("{}@example.com", word()),
            DataType::X500Name => format!("cn={}", word()),
            DataType::IpAddress => std::net::Ipv4Addr::from_bits(0xC000_0200 + count).to_string(),
            DataType::DnsName => format!("{}.example.com", word()),
            DataType::Other(uri) if &**uri == "urn:hl7-org:v3#CV" => {
                format!(r#"<CodedValue xmlns="urn:hl7-org:v3" code="{}" codeSystem="2.999"/>"#, word())
            }
            DataType::Other(uri) if &**uri == "urn:hl7-org:v3#II" => {
                format!(r#"<InstanceIdentifier xmlns="urn:hl7-org:v3" root="2.999" extension="{}"/>"#, word())
            }
            DataType::String | DataType::XPathExpression | DataType::Other(_) => word(),
        };
        Value::parse(&attribute.data_type, &text).ok()
    })
}

/// Values of `data_type` written like constants of other types and their neighbours, for tests that convert.
pub(super) fn spellings(data_type: &DataType, constants: &[&Value]) -> impl Iterator<Item = Value> {
    let texts = constants.iter().filter(|constant| constant.data_type() != *data_type).flat_map(|constant| {
        let near = super::Line::of(&constant.data_type()).into_iter().flat_map(|line| line.around(constant));
        let text = constant.to_string();
        let mailboxes = [format!("other@{text}"), format!("other@mail{text}")];
        near.map(|value| value.to_string()).chain([text]).chain(mailboxes).collect::<Vec<_>>()
    });
    texts.filter_map(|text| Value::parse(data_type, &text).ok())
}
