//! The solver against enumeration, sampling and the PDP.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod domain;
mod expressions;
mod policies;
mod scale;
mod theories;
mod witnesses;
