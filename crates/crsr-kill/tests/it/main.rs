//! The circuit and the kernel that runs it, against the PDP and the naive reference evaluator.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod conditions;
mod cost;
mod directives;
mod edits;
mod gates;
mod lookups;
mod matrix;
mod planes;

use crsr_circuit::{Circuit, Lit};
use crsr_kill::{Plane, Program, Simulator};
use crsr_xacml::{Environment, Request};

/// For each wire, the requests on which it is true.
fn simulate(circuit: &Circuit, wires: &[Lit], requests: &[Request]) -> Vec<Plane> {
    let (program, environment) = (Program::new(circuit, wires), Environment::default());
    Simulator::new(&program, &environment).planes(&requests.iter().collect::<Vec<_>>()).unwrap()
}
