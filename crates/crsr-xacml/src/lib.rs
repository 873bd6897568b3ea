//! The XACML language: a model with source spans, readers, writers and a policy decision point.

pub mod combine;
mod diagnostic;
pub mod edit;
pub mod eval;
pub mod function;
pub mod logic;
pub mod message;
pub mod model;
mod name;
mod pdp;
pub mod request;
pub mod response;
mod source;
pub mod suite;
pub mod value;
pub mod xml;

pub use diagnostic::{Diagnostic, Excerpt, Result, Severity, nearest};
pub use eval::{AttributeProvider, Environment};
pub use model::Policy;
pub use name::{AttributeName, names};
pub use pdp::{Observer, Pdp};
pub use request::Request;
pub use response::{Decision, Outcome};
pub use source::{Place, Source, SourceId, Span};
pub use value::{DataType, Value};
