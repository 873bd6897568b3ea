//! The operators, their ids and text, and the requests made with them.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod ids;
mod operators;
mod requests;
mod round_trip;
mod space;
mod support;
mod text;
