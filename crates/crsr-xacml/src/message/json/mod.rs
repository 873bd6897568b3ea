//! Requests and responses in the JSON Profile, versions 1.0 and 1.1.

pub(super) mod request;
pub(super) mod response;
mod tree;
pub(super) mod value;
pub(super) mod write;
