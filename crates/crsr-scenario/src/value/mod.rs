//! The values of variables and states: immutable, shared, and ordered so that every run repeats.
//!
//! `==`, `Ord` and `Hash` are identity, for use as keys. [`Value::equals`] is the `==` of
//! expressions, under which `1` equals `1.0`.

mod map;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use chrono::{DateTime, FixedOffset, TimeDelta};
use compact_str::{CompactString, ToCompactString};
use itertools::Itertools;
pub use map::Map;

/// A value. Cloning copies 24 bytes and at most one reference count.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "CEL's own types")]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Double(Double),
    Text(CompactString),
    List(Arc<[Value]>),
    Map(Map),
    Timestamp(DateTime<FixedOffset>),
    Duration(TimeDelta),
    /// A number or Boolean with the text that it was written as, such as `1.10`: where text is
    /// wanted, that is the text.
    Spelt(Arc<(Value, CompactString)>),
}

/// A floating-point number that can be a key.
#[derive(Clone, Copy, Debug)]
pub struct Double(pub f64);

impl PartialEq for Double {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Double {}

impl PartialOrd for Double {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Double {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl Hash for Double {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl Value {
    /// The value of unquoted text: a Boolean or number if it looks like one, and otherwise the text.
    ///
    /// Digits with a leading zero are an identifier, and so text.
    pub fn infer(text: &str) -> Self {
        let digits = text.trim_prefix('-').as_bytes();
        let meant = match digits {
            [b'0', b'0'..=b'9', ..] => None,
            [b'0'..=b'9', ..] if digits.iter().all(u8::is_ascii_digit) => text.parse().ok().map(Self::Int),
            [b'0'..=b'9', ..] if text.contains(['.', '+']) => text.parse::<f64>().ok().map(Self::from),
            _ if text.eq_ignore_ascii_case("true") => Some(Self::Bool(true)),
            _ if text.eq_ignore_ascii_case("false") => Some(Self::Bool(false)),
            _ => None,
        };
        meant.map_or_else(|| text.into(), |meant| meant.spelt(text))
    }

    /// This number or Boolean, as written in `text`.
    #[must_use]
    pub fn spelt(self, text: &str) -> Self {
        if self.to_compact_string() == text { self } else { Self::Spelt(Arc::new((self, text.into()))) }
    }

    /// The value without its spelling.
    #[inline]
    pub fn plain(&self) -> &Self {
        match self {
            Self::Spelt(spelt) => &spelt.0,
            _ => self,
        }
    }

    #[inline]
    fn as_key(&self) -> Cow<'_, Self> {
        match self {
            Self::Spelt(spelt) => Cow::Owned(Self::Text(spelt.1.clone())),
            _ => Cow::Borrowed(self),
        }
    }

    /// What identifies it among a trace's ids, where `7`, `7.0` and `"7"` are one.
    pub(crate) fn identity(&self) -> Self {
        let whole = match self.plain() {
            Self::Double(Double(double)) => Some(*double as i64).filter(|int| *int as f64 == *double),
            Self::Text(text) => text.parse().ok().filter(|int: &i64| int.to_compact_string() == *text),
            _ => None,
        };
        whole.map_or_else(|| self.plain().clone(), Self::Int)
    }

    /// The text of anything but null, a list or a map, as it was written.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Null | Self::List(_) | Self::Map(_) => None,
            Self::Text(text) => Some(text.as_str().into()),
            Self::Spelt(spelt) => Some(spelt.1.as_str().into()),
            Self::Timestamp(moment) => {
                Some(moment.to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true).into())
            }
            _ => Some(self.to_string().into()),
        }
    }

    /// The value for a name or a table: text without its quotes.
    pub fn label(&self) -> Cow<'_, str> {
        self.text().unwrap_or_else(|| self.to_string().into())
    }

    /// The items of a list. Anything else is a list of one, and null a list of none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Null => &[],
            Self::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether it is a list or a map.
    pub(crate) fn has_parts(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    /// A number of either type.
    pub fn number(&self) -> Option<f64> {
        match self.plain() {
            Self::Int(int) => Some(*int as f64),
            Self::Double(double) => Some(double.0),
            _ => None,
        }
    }

    /// The `==` of expressions.
    #[inline]
    pub fn equals(&self, other: &Self) -> bool {
        match (self.plain(), other.plain()) {
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| a.equals(b))
            }
            (Self::Map(a), Self::Map(b)) => {
                a.size() == b.size()
                    && a.entries().iter().zip(b.entries()).all(|(a, b)| a.0 == b.0 && a.1.equals(&b.1))
            }
            (a @ Self::Double(_), b) | (b, a @ Self::Double(_)) => a.number() == b.number(),
            (a, b) => a == b,
        }
    }

    /// The order of expressions; none for values that have none between them.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self.plain(), other.plain()) {
            (a @ Self::Double(_), b) | (a, b @ Self::Double(_)) => a.number()?.partial_cmp(&b.number()?),
            (Self::Null | Self::List(_) | Self::Map(_), _) => None,
            (a, b) => (std::mem::discriminant(a) == std::mem::discriminant(b)).then(|| a.cmp(b)),
        }
    }
}

/// Accents are composed, as in a policy's strings, so equal text is equal however it was typed.
impl From<&str> for Value {
    fn from(text: &str) -> Self {
        if text.is_ascii() { Self::Text(text.into()) } else { (&crsr_xacml::Value::from(text)).into() }
    }
}

impl From<f64> for Value {
    fn from(double: f64) -> Self {
        Self::Double(Double(double))
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

impl From<&crsr_xacml::Value> for Value {
    fn from(value: &crsr_xacml::Value) -> Self {
        match value {
            crsr_xacml::Value::Boolean(boolean) => Self::Bool(*boolean),
            crsr_xacml::Value::Integer(integer) if let Ok(int) = i64::try_from(*integer) => Self::Int(int),
            crsr_xacml::Value::Double(double) => (*double).into(),
            _ => Self::Text(value.to_compact_string()),
        }
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(boolean) => Self::Bool(*boolean),
            // As a double it would equal its neighbours. A table or a suite has it as text too.
            Json::Number(number) if number.is_u64() && !number.is_i64() => {
                Self::Text(number.to_compact_string())
            }
            Json::Number(number) => {
                number.as_i64().map_or_else(|| number.as_f64().unwrap_or(f64::NAN).into(), Self::Int)
            }
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(Self::from).collect(),
            Json::Object(entries) => {
                Self::Map(entries.iter().map(|(key, value)| (key.as_str().into(), value.into())).collect())
            }
        }
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.plain() {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(boolean) => serializer.serialize_bool(*boolean),
            Self::Int(int) => serializer.serialize_i64(*int),
            Self::Double(double) => serializer.serialize_f64(double.0),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Map(map) => {
                serializer.collect_map(map.entries().iter().map(|(key, value)| (key.label(), value)))
            }
            other => serializer.serialize_str(&other.label()),
        }
    }
}

/// As an expression would write it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(boolean) => boolean.fmt(f),
            Self::Int(int) => int.fmt(f),
            Self::Double(double) => write!(f, "{:?}", double.0),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(items) => write!(f, "[{}]", items.iter().format(", ")),
            Self::Map(map) => {
                let entries = map
                    .entries()
                    .iter()
                    .format_with(", ", |(key, value), f| f(&format_args!("{key}: {value}")));
                write!(f, "{{{entries}}}")
            }
            Self::Timestamp(moment) => write!(f, "timestamp({:?})", moment.to_rfc3339()),
            Self::Duration(span) => span.fmt(f),
            Self::Spelt(spelt) => spelt.0.fmt(f),
        }
    }
}
