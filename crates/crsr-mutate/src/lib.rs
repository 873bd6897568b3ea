//! Mutation operators for XACML policies.
//!
//! A mutant is a short list of [`Edit`](crsr_xacml::edit::Edit)s, never a copy of the policy, so the
//! mutants of a policy take time and memory in proportion to it. Each is well-typed, differs from
//! the original, and can be written in the XACML version of its source.

mod constants;
mod describe;
mod fingerprint;
mod id;
mod mutant;
mod operator;
mod operators;
pub mod requests;
mod space;
mod values;
mod walk;
pub mod xml;

pub use mutant::{MAX_SPELT_BITS, Mutant, Mutants, Options};
pub use operator::{Family, Operator};
pub use space::{MAX_EDITS, MAX_MUTANTS};
