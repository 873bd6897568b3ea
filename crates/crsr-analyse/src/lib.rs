//! The jobs that users ask for, each built from the kill engine and the solver.

pub mod check;
pub mod diff;
mod element;
pub mod experiment;
pub mod lint;
pub mod repair;
mod rows;
pub mod score;

pub use element::Element;
