//! The jobs, held against the naive reference evaluator.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod diff;
mod lint;
mod repair;
mod seeded;
