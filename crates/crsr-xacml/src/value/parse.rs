//! Values from their text.

use std::fmt;
use std::sync::Arc;

use base64::Engine;

use super::{DataType, Normalised, OtherValue, Value, XPathValue, composed, network, x500};

/// Text that is no value of its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidValue {
    /// The type that was asked for.
    pub data_type: DataType,
    /// The text.
    pub text: String,
}

impl InvalidValue {
    /// A value of the type, to show how one is written.
    pub fn example(&self) -> &'static str {
        match self.data_type {
            DataType::Boolean => "true",
            DataType::Integer => "42",
            DataType::Double => "4.5",
            DataType::Time => "09:30:00",
            DataType::Date => "2024-03-31",
            DataType::DateTime => "2024-03-31T09:30:00Z",
            DataType::DayTimeDuration => "P1DT2H",
            DataType::YearMonthDuration => "P1Y2M",
            DataType::HexBinary => "0BF7",
            DataType::Base64Binary => "c3VyZS4=",
            DataType::Rfc822Name => "name@example.com",
            DataType::X500Name => "cn=Name, o=Example, c=US",
            DataType::IpAddress => "192.0.2.1",
            DataType::DnsName => "www.example.com",
            _ => "text",
        }
    }
}

impl fmt::Display for InvalidValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not a valid {}", self.text, self.data_type)
    }
}

impl std::error::Error for InvalidValue {}

impl From<InvalidValue> for crate::Diagnostic {
    fn from(invalid: InvalidValue) -> Self {
        Self::error("invalid-value", invalid.to_string())
            .with_help(format!("write it like `{}`", invalid.example()))
    }
}

impl Value {
    /// Reads a value as XML Schema writes it. White space around anything but a string is ignored.
    pub fn parse(data_type: &DataType, text: &str) -> Result<Self, InvalidValue> {
        match data_type {
            DataType::String => Ok(text.into()),
            _ => parse_trimmed(data_type, &composed(text.trim_ascii()))
                .ok_or_else(|| InvalidValue { data_type: data_type.clone(), text: text.to_owned() }),
        }
    }
}

fn parse_trimmed(data_type: &DataType, text: &str) -> Option<Value> {
    let normalised = |normal| Normalised { text: text.to_owned(), normal };
    Some(match data_type {
        DataType::String => text.into(),
        DataType::Boolean => Value::Boolean(text.parse::<oxsdatatypes::Boolean>().ok()?.into()),
        DataType::Integer => Value::Integer(text.parse().ok()?),
        DataType::Double => Value::Double(parse_double(text)?),
        DataType::Time => Value::Time(text.parse().ok()?),
        DataType::Date => Value::Date(text.parse().ok()?),
        DataType::DateTime => Value::DateTime(text.parse().ok()?),
        DataType::DayTimeDuration => Value::DayTimeDuration(text.parse().ok()?),
        DataType::YearMonthDuration => Value::YearMonthDuration(text.parse().ok()?),
        DataType::AnyUri => Value::AnyUri(text.into()),
        DataType::HexBinary => Value::HexBinary(hex::decode(text).ok()?.into()),
        DataType::Base64Binary => {
            let packed: String = text.split_ascii_whitespace().collect();
            Value::Base64Binary(base64::prelude::BASE64_STANDARD.decode(packed).ok()?.into())
        }
        DataType::Rfc822Name => Value::Rfc822Name(Arc::new(normalised(network::normalise_mailbox(text)?))),
        DataType::X500Name => Value::X500Name(Arc::new(normalised(x500::normalise(text)?))),
        DataType::IpAddress => network::is_ip_address(text).then(|| Value::IpAddress(text.into()))?,
        DataType::DnsName => network::is_dns_name(text).then(|| Value::DnsName(text.into()))?,
        DataType::XPathExpression => Value::XPath(Arc::new(XPathValue::new(text, ""))),
        DataType::Other(uri) if text.starts_with('<') => crate::xml::structured_value(uri, text).ok()?,
        DataType::Other(uri) => Value::Other(Arc::new(OtherValue {
            data_type: uri.clone(),
            content: normalised(text.to_owned()),
            is_xml: false,
        })),
    })
}

/// Rust also reads `inf` and `nan`, which XML Schema does not.
fn parse_double(text: &str) -> Option<f64> {
    let is_numeral = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    (is_numeral || matches!(text, "INF" | "+INF" | "-INF" | "NaN")).then(|| text.parse().ok())?
}
