//! Tests that drive the real binary.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod bench;
mod check;
mod diff;
mod encode;
mod eval;
mod explore;
mod general;
mod generate;
mod implementations;
mod kill;
mod manual;
mod monitor;
mod mutate;
mod names;
mod output;
mod repair;
mod report;
mod sandbox;
mod show;
mod test;
