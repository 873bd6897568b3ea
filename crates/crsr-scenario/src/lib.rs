//! Scenario suites and stateful models for XACML policies.
//!
//! A [`model::Model`] says what a system is: its actors, state and operations. The policy decides
//! each guarded operation. [`model::Model::perform`] is the one function that takes a state through
//! a call, for suites and for searches alike.

pub mod expr;
pub mod model;
pub mod policies;
pub mod request;
pub mod value;
pub mod yaml;

pub use policies::Inputs;
pub use value::Value;
