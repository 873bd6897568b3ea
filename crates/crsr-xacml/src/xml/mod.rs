//! XML plumbing for policies, requests and responses.
//!
//! Nothing is ever fetched or expanded: a DOCTYPE that declares anything is refused.

mod attributes;
mod content;
mod cursor;
mod decode;
mod escape;

pub(crate) use attributes::{prefixes_used, trimmed};
pub(crate) use content::{HL7_KEYS, structured_value};
pub(crate) use cursor::Token;
pub use cursor::{Cursor, Element, MAX_NESTING};
pub use decode::MAX_FILE_BYTES;
pub(crate) use decode::{Saved, without_declaration};
pub(crate) use escape::declarations;
pub use escape::{can_hold, escape, value_attributes, value_content};
