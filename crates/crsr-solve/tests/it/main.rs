//! The solver against enumeration, sampling and the PDP.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod domain;
mod expressions;
mod policies;
mod theories;
mod witnesses;

/// The seeds of a property test: `usual` of them, or as many as `CRSR_SEEDS` says.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CRSR_SEEDS").map_or(usual, |count| count.parse().unwrap())
}
