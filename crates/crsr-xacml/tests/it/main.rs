//! Tests of the public interface.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod combining;
mod findings;
mod functions;
mod limits;
mod pitfalls;
mod reading;
mod references;
mod selectors;
mod sketch;
