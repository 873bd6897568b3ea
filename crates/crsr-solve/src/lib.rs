//! Answers one question: is there a request on which this wire of a circuit is true?

mod answer;
mod domain;
mod solver;
mod words;

pub use answer::{Answer, Reason, Settled};
pub use domain::Domain;
pub use solver::{Settings, Solver};
pub use words::in_words;
