//! The jobs that users ask for, each built from the kill engine and the solver.

pub mod check;
pub mod experiment;
pub mod score;
