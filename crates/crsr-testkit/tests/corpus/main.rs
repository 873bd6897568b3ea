//! Tests that read the public corpus. Without `CRSR_CORPUS` they are ignored.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]
mod conformance;
mod generate;
mod messages;
mod mutants;
mod policies;
mod proofs;
mod reports;
