//! The strategies, on random policies and on ones written for the purpose.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod adequate;
mod coverage;
mod domain;
mod listed;
mod support;
