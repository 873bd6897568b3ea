//! Answers one question: is there a request on which this wire of a circuit is true?
//!
//! A witness has always been evaluated for real, and a proof rests only on what is true of every
//! request. When neither is found the answer is undecided, never a guess.
//!
//! From the top down: `batch` runs many searches in step over a `cone` of gates; each `search` turns
//! the gates near its goal into `clauses` for a SAT solver; `theory` makes a request of the atoms in a
//! model, or says why it cannot; and `value` finds the single values in it. A goal that proves hard may be
//! `split` into many easy ones.

mod absence;
mod answer;
mod batch;
mod cases;
mod clauses;
mod cone;
mod domain;
mod interval;
mod pinned;
mod profile;
mod search;
mod solver;
mod split;
mod theory;
mod value;
mod words;

pub use answer::{Answer, Reason, Settled};
pub use domain::Domain;
pub use solver::{Settings, Solver};
pub use words::in_words;
