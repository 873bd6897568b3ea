//! Attribute values.
//!
//! There are two kinds of sameness. `==` and `Hash` are *identity*: no function can tell the two
//! values apart. [`Value::key`] is the standard's *equality*, which is coarser: noon in Paris equals
//! eleven in London, but they print differently.

mod data_type;
mod network;
mod parse;
mod x500;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use base64::Engine;
use compact_str::CompactString;
pub use data_type::DataType;
pub use oxsdatatypes::{Date, DateTime, DayTimeDuration, Time, YearMonthDuration};
pub use parse::InvalidValue;
pub(crate) use x500::ends_with as x500_ends_with;

/// One value of an attribute.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum Value {
    String(CompactString),
    Boolean(bool),
    Integer(i128),
    Double(f64),
    Time(Time),
    Date(Date),
    DateTime(DateTime),
    DayTimeDuration(DayTimeDuration),
    YearMonthDuration(YearMonthDuration),
    AnyUri(CompactString),
    HexBinary(Arc<[u8]>),
    Base64Binary(Arc<[u8]>),
    Rfc822Name(Arc<Normalised>),
    X500Name(Arc<Normalised>),
    IpAddress(CompactString),
    DnsName(CompactString),
    XPath(Arc<XPathValue>),
    Other(Arc<OtherValue>),
}

/// A value whose equality looks at a normal form of its text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Normalised {
    /// As written.
    pub text: String,
    /// As compared.
    pub normal: String,
}

/// An XPath expression with what it needs to be evaluated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct XPathValue {
    /// The expression.
    pub path: String,
    /// The category whose `<Content>` it reads; empty for the whole request, as before XACML 3.0.
    pub category: String,
    /// The prefixes in scope, each with its namespace.
    pub namespaces: Vec<(String, String)>,
}

impl XPathValue {
    /// A path that uses no prefix.
    pub(crate) fn new(path: &str, category: &str) -> Self {
        Self { path: path.to_owned(), category: category.to_owned(), namespaces: Vec::new() }
    }
}

/// A value of a type outside the standard.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OtherValue {
    /// The type's identifier.
    pub data_type: Arc<str>,
    /// The value as text, or as self-contained XML if `is_xml`.
    pub content: Normalised,
    /// Whether the content is elements.
    pub is_xml: bool,
}

/// What equality and order look at. Keys are comparable only within one data type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key<'a> {
    /// A position on the type's line: the integer, a double's rank, or attoseconds in UTC.
    Number(i128),
    /// Text or octets. UTF-8 bytes sort as code points do.
    Bytes(&'a [u8]),
}

/// The first 16 bytes of a stored date or time are its instant, an unzoned one taken as UTC.
fn instant(stored: [u8; 18]) -> i128 {
    stored.first_chunk().map_or(0, |bytes| i128::from_be_bytes(*bytes))
}

/// Consecutive doubles get consecutive ranks; both zeros get 0, and NaN one beyond all others.
fn rank(double: f64) -> i128 {
    match i128::from(double.abs().to_bits()) {
        _ if double.is_nan() => i128::MAX,
        magnitude if double < 0.0 => -magnitude,
        magnitude => magnitude,
    }
}

impl Value {
    /// The value's type.
    pub fn data_type(&self) -> DataType {
        match self {
            Self::String(_) => DataType::String,
            Self::Boolean(_) => DataType::Boolean,
            Self::Integer(_) => DataType::Integer,
            Self::Double(_) => DataType::Double,
            Self::Time(_) => DataType::Time,
            Self::Date(_) => DataType::Date,
            Self::DateTime(_) => DataType::DateTime,
            Self::DayTimeDuration(_) => DataType::DayTimeDuration,
            Self::YearMonthDuration(_) => DataType::YearMonthDuration,
            Self::AnyUri(_) => DataType::AnyUri,
            Self::HexBinary(_) => DataType::HexBinary,
            Self::Base64Binary(_) => DataType::Base64Binary,
            Self::Rfc822Name(_) => DataType::Rfc822Name,
            Self::X500Name(_) => DataType::X500Name,
            Self::IpAddress(_) => DataType::IpAddress,
            Self::DnsName(_) => DataType::DnsName,
            Self::XPath(_) => DataType::XPathExpression,
            Self::Other(other) => DataType::Other(other.data_type.clone()),
        }
    }

    /// Two values of one type are equal, as the standard has it, when their keys are.
    #[inline]
    pub fn key(&self) -> Key<'_> {
        match self {
            Self::String(text) | Self::AnyUri(text) | Self::IpAddress(text) | Self::DnsName(text) => {
                Key::Bytes(text.as_bytes())
            }
            Self::Boolean(boolean) => Key::Number(i128::from(*boolean)),
            Self::Integer(integer) => Key::Number(*integer),
            Self::Double(double) => Key::Number(rank(*double)),
            Self::Time(time) => Key::Number(instant(time.to_be_bytes())),
            Self::Date(date) => Key::Number(instant(date.to_be_bytes())),
            Self::DateTime(moment) => Key::Number(instant(moment.to_be_bytes())),
            Self::DayTimeDuration(span) => Key::Number(i128::from_be_bytes(span.to_be_bytes())),
            Self::YearMonthDuration(span) => Key::Number(i64::from_be_bytes(span.to_be_bytes()).into()),
            Self::HexBinary(octets) | Self::Base64Binary(octets) => Key::Bytes(octets),
            Self::Rfc822Name(name) | Self::X500Name(name) => Key::Bytes(name.normal.as_bytes()),
            Self::XPath(xpath) => Key::Bytes(xpath.path.as_bytes()),
            Self::Other(other) => Key::Bytes(other.content.normal.as_bytes()),
        }
    }

    /// Whether this is the double that has no place in the order.
    pub fn is_nan(&self) -> bool {
        matches!(self, Self::Double(double) if double.is_nan())
    }

    /// The order of two values of one type; none if either is NaN.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        (!self.is_nan() && !other.is_nan()).then(|| self.key().cmp(&other.key()))
    }

    /// The text of a value that is text, as regular expressions and substring functions see it.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::AnyUri(text) | Self::IpAddress(text) | Self::DnsName(text) => {
                Some(text)
            }
            Self::Rfc822Name(name) | Self::X500Name(name) => Some(&name.text),
            _ => None,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Double(a), Self::Double(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            (Self::Time(a), Self::Time(b)) => a.is_identical_with(*b),
            (Self::Date(a), Self::Date(b)) => a.is_identical_with(*b),
            (Self::DateTime(a), Self::DateTime(b)) => a.is_identical_with(*b),
            (Self::Rfc822Name(a), Self::Rfc822Name(b)) | (Self::X500Name(a), Self::X500Name(b)) => a == b,
            (Self::XPath(a), Self::XPath(b)) => a == b,
            (Self::Other(a), Self::Other(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && self.key() == other.key(),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// `text` in Unicode Normalization Form C, in which the standard has strings compared (7.1.1).
#[inline]
pub(crate) fn composed(text: &str) -> CompactString {
    if text.is_ascii() {
        text.into()
    } else {
        unicode_normalization::UnicodeNormalization::nfc(text).collect()
    }
}

/// A string, with its accents composed so that equal text is equal however it was typed.
impl From<&str> for Value {
    #[inline]
    fn from(text: &str) -> Self {
        Self::String(composed(text))
    }
}

/// Text that [`Value::parse`] reads back as the same value.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::String(text) | Self::AnyUri(text) | Self::IpAddress(text) | Self::DnsName(text) => {
                f.write_str(text)
            }
            Self::Boolean(boolean) => boolean.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Double(f64::INFINITY) => f.write_str("INF"),
            Self::Double(f64::NEG_INFINITY) => f.write_str("-INF"),
            Self::Double(double) => write!(f, "{double:?}"),
            Self::Time(time) => time.fmt(f),
            Self::Date(date) => date.fmt(f),
            Self::DateTime(moment) => moment.fmt(f),
            Self::DayTimeDuration(span) => span.fmt(f),
            Self::YearMonthDuration(span) => span.fmt(f),
            Self::HexBinary(octets) => f.write_str(&hex::encode_upper(octets)),
            Self::Base64Binary(octets) => f.write_str(&base64::prelude::BASE64_STANDARD.encode(octets)),
            Self::Rfc822Name(name) | Self::X500Name(name) => f.write_str(&name.text),
            Self::XPath(xpath) => f.write_str(&xpath.path),
            Self::Other(other) => f.write_str(&other.content.text),
        }
    }
}

impl Value {
    /// The value for a message: text in quotes, so that its ends and its spaces show.
    pub fn quoted(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.as_text() {
            Some(text) => write!(f, "{text:?}"),
            None => write!(f, "{self}"),
        })
    }
}
