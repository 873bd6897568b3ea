//! What an attribute is called.

use std::fmt;
use std::hash::{Hash, Hasher};

/// Identifiers that the standard defines.
#[allow(missing_docs, reason = "each value is its own description")]
pub mod names {
    pub const SUBJECT: &str = "urn:oasis:names:tc:xacml:1.0:subject-category:access-subject";
    pub const RESOURCE: &str = "urn:oasis:names:tc:xacml:3.0:attribute-category:resource";
    pub const ACTION: &str = "urn:oasis:names:tc:xacml:3.0:attribute-category:action";
    pub const ENVIRONMENT: &str = "urn:oasis:names:tc:xacml:3.0:attribute-category:environment";
    pub const CURRENT_TIME: &str = "urn:oasis:names:tc:xacml:1.0:environment:current-time";
    pub const CURRENT_DATE: &str = "urn:oasis:names:tc:xacml:1.0:environment:current-date";
    pub const CURRENT_DATE_TIME: &str = "urn:oasis:names:tc:xacml:1.0:environment:current-dateTime";

    /// The last part of an identifier: `role` for `urn:oasis:names:tc:xacml:2.0:subject:role`.
    pub fn last_part(identifier: &str) -> &str {
        let trimmed = identifier.trim_end_matches([':', '/', '#']);
        let start = memchr::memrchr3(b':', b'/', b'#', trimmed.as_bytes()).map_or(0, |at| at + 1);
        if trimmed.is_empty() { identifier } else { &trimmed[start..] }
    }

    /// A category as people say it: `subject`, `resource`, `recipient-subject`.
    pub fn short_category(category: &str) -> &str {
        if category == SUBJECT { "subject" } else { last_part(category) }
    }
}

/// A category and an AttributeId, in one allocation and hashed once, so that look-ups are cheap.
///
/// Every XACML version uses the 3.0 category identifiers here.
#[derive(Clone, PartialEq, Eq)]
pub struct AttributeName {
    hash: u64,
    category_len: usize,
    text: Box<str>,
}

impl AttributeName {
    /// Names an attribute.
    pub fn new(category: &str, id: &str) -> Self {
        let text = [category, id].concat().into_boxed_str();
        Self { hash: xxhash_rust::xxh3::xxh3_64(text.as_bytes()), category_len: category.len(), text }
    }

    /// The category's identifier.
    pub fn category(&self) -> &str {
        &self.text[..self.category_len]
    }

    /// The AttributeId.
    pub fn id(&self) -> &str {
        &self.text[self.category_len..]
    }
}

impl Hash for AttributeName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Ord for AttributeName {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.category(), self.id()).cmp(&(other.category(), other.id()))
    }
}

impl PartialOrd for AttributeName {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for AttributeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.category(), self.id())
    }
}

/// The short form for people: `subject.role`.
impl fmt::Display for AttributeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(names::short_category(self.category()))?;
        f.write_str(".")?;
        f.write_str(names::last_part(self.id()))
    }
}
