//! XML plumbing for policies, requests and responses.
//!
//! Nothing is ever fetched or expanded: a DOCTYPE that declares anything is refused.

mod content;
mod cursor;
mod decode;
mod escape;

pub(crate) use content::structured_value;
pub use cursor::{Cursor, Element, MAX_NESTING};
pub(crate) use cursor::{Token, prefixes_used};
pub use decode::MAX_FILE_BYTES;
pub(crate) use escape::declarations;
pub use escape::{can_hold, escape, value_attributes, value_content};
