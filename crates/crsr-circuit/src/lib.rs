//! A policy and its mutants as Boolean logic over facts about a request.
//!
//! A [`Circuit`] is a list of gates whose inputs are [`Atom`]s. Equal gates are one gate, so a mutant
//! costs only the few that it does not share with the policy. The kill engine runs the gates on blocks
//! of requests and the solver turns the same gates into clauses: neither knows what XACML means.
//!
//! - [`Wiring`] is one unedited policy: a wire for each target, condition and decision.
//! - [`Faults`] gives, for a list of edits, the wire that is true where the response changes.

mod atom;
mod chain;
mod classes;
mod cofactor;
mod cone;
mod faults;
mod formula;
mod gates;
mod joint;
mod ledger;
mod listed;
mod lower;
mod mismatch;
mod opening;
mod parts;
mod pieces;
mod possible;
mod rows;
mod sets;
mod signal;
mod wiring;
mod world;

pub use atom::{Atom, Joint, Term, Test, equal_means_identical};
pub use classes::DirectiveClass;
pub use cofactor::Cofactors;
pub use cone::Cone;
pub use faults::{Difference, Faults, MAX_GATES};
pub use gates::{Circuit, Gate, Lit};
pub use possible::Possible;
pub use wiring::Wiring;
