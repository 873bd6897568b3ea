#![doc = include_str!("../README.md")]

pub mod combine;
mod diagnostic;
pub mod edit;
pub mod eval;
pub mod explain;
pub mod fragment;
pub mod function;
pub mod lint;
mod load;
pub mod logic;
pub mod message;
pub mod model;
mod name;
mod pdp;
mod read;
pub mod request;
pub mod response;
mod source;
pub mod suite;
pub mod value;
pub mod xml;
mod xpath;

pub use diagnostic::{Diagnostic, Excerpt, Result, Severity, nearest};
pub use eval::{AttributeProvider, Environment};
pub use load::Loader;
pub use model::Policy;
pub use name::{AttributeName, names};
pub use pdp::{Observer, Pdp};
pub use read::Extensions;
pub use request::Request;
pub use response::{Decision, Outcome};
pub use source::{Place, Source, SourceId, Span};
pub use value::{DataType, Value};

/// The limits past which input is refused.
pub mod limits {
    pub use crate::function::{MAX_JOINED_BYTES, pattern::MAX_COMPILED_BYTES};
    pub use crate::load::{MAX_EXPANDED_NODES, MAX_POLICY_DEPTH};
    pub use crate::read::{MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_SIZE};
    pub use crate::xml::{MAX_FILE_BYTES, MAX_NESTING};
}
