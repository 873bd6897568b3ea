//! Runs a circuit on blocks of requests, a bit for each request.
//!
//! Other tools write each mutant out, load it and run each request. Here each [`Atom`](crsr_circuit::Atom)
//! becomes a [`Plane`] of bits over a block of requests, and each gate is one vector instruction on
//! planes, so a mutant costs a few instructions for a thousand requests.
//!
//! - [`Program`] and [`Simulator`] evaluate any wires on one block.
//! - [`Run`] streams a whole suite through them on every thread, and counts.
//! - [`meeting`] lists the requests, of many in memory, on which each wire is true.

mod inputs;
mod meeting;
mod picture;
mod plane;
mod program;
mod run;
mod simulator;

pub use inputs::values_in;
pub use meeting::{Positions, meeting};
pub use picture::Picture;
pub use plane::{BLOCK, Plane};
pub use program::Program;
pub use run::{Failure, Killer, Run, Tally, Watcher};
pub use simulator::Simulator;
