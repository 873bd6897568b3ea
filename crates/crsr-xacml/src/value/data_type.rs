//! Data types and their identifiers.

use std::fmt;
use std::sync::Arc;

use crate::model::Dialect;

/// The type of a [`Value`](super::Value).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum DataType {
    String,
    Boolean,
    Integer,
    Double,
    Time,
    Date,
    DateTime,
    DayTimeDuration,
    YearMonthDuration,
    AnyUri,
    HexBinary,
    Base64Binary,
    Rfc822Name,
    X500Name,
    IpAddress,
    DnsName,
    XPathExpression,
    /// A type outside the standard, by its identifier. Its values are compared by structure.
    Other(Arc<str>),
}

const STANDARD: [(DataType, &str); 17] = [
    (DataType::String, "http://www.w3.org/2001/XMLSchema#string"),
    (DataType::Boolean, "http://www.w3.org/2001/XMLSchema#boolean"),
    (DataType::Integer, "http://www.w3.org/2001/XMLSchema#integer"),
    (DataType::Double, "http://www.w3.org/2001/XMLSchema#double"),
    (DataType::Time, "http://www.w3.org/2001/XMLSchema#time"),
    (DataType::Date, "http://www.w3.org/2001/XMLSchema#date"),
    (DataType::DateTime, "http://www.w3.org/2001/XMLSchema#dateTime"),
    (DataType::DayTimeDuration, "http://www.w3.org/2001/XMLSchema#dayTimeDuration"),
    (DataType::YearMonthDuration, "http://www.w3.org/2001/XMLSchema#yearMonthDuration"),
    (DataType::AnyUri, "http://www.w3.org/2001/XMLSchema#anyURI"),
    (DataType::HexBinary, "http://www.w3.org/2001/XMLSchema#hexBinary"),
    (DataType::Base64Binary, "http://www.w3.org/2001/XMLSchema#base64Binary"),
    (DataType::Rfc822Name, "urn:oasis:names:tc:xacml:1.0:data-type:rfc822Name"),
    (DataType::X500Name, "urn:oasis:names:tc:xacml:1.0:data-type:x500Name"),
    (DataType::IpAddress, "urn:oasis:names:tc:xacml:2.0:data-type:ipAddress"),
    (DataType::DnsName, "urn:oasis:names:tc:xacml:2.0:data-type:dnsName"),
    (DataType::XPathExpression, "urn:oasis:names:tc:xacml:3.0:data-type:xpathExpression"),
];

/// What XACML 1.0 and 2.0 called the durations.
const DEPRECATED: [(DataType, &str); 4] = [
    (DataType::DayTimeDuration, "http://www.w3.org/TR/2002/WD-xquery-operators-20020816#dayTimeDuration"),
    (DataType::YearMonthDuration, "http://www.w3.org/TR/2002/WD-xquery-operators-20020816#yearMonthDuration"),
    (DataType::DayTimeDuration, "urn:oasis:names:tc:xacml:2.0:data-type:dayTimeDuration"),
    (DataType::YearMonthDuration, "urn:oasis:names:tc:xacml:2.0:data-type:yearMonthDuration"),
];

static SPELLINGS: [&[(DataType, &str)]; 2] = [&STANDARD, &DEPRECATED];

impl DataType {
    /// The types that the standard defines.
    pub fn standard() -> impl Iterator<Item = Self> {
        STANDARD.into_iter().map(|(data_type, _)| data_type)
    }

    /// The type with this identifier, current or deprecated; [`Other`](Self::Other) if there is none.
    pub fn from_uri(uri: &str) -> Self {
        let known = SPELLINGS.into_iter().flatten().find(|(_, known)| *known == uri);
        known.map_or_else(|| Self::Other(uri.into()), |(data_type, _)| data_type.clone())
    }

    /// The XACML 3.0 identifier.
    pub fn uri(&self) -> &str {
        match self {
            Self::Other(uri) => uri,
            _ => SPELLINGS[0].iter().find(|(known, _)| known == self).map_or("", |(_, uri)| uri),
        }
    }

    /// The identifier before XACML 3.0.
    pub fn legacy_uri(&self) -> &str {
        SPELLINGS[1].iter().find(|(known, _)| known == self).map_or(self.uri(), |(_, uri)| uri)
    }

    pub(crate) fn uri_in(&self, dialect: Dialect) -> &str {
        if dialect == Dialect::V3 { self.uri() } else { self.legacy_uri() }
    }

    /// The name that function identifiers use: `string`, `anyURI`.
    pub fn name(&self) -> &str {
        crate::names::last_part(self.uri())
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
