//! Searches the states that a model can reach under its policy, breadth first.
//!
//! A step is any call whose preconditions hold. A refused call is one too, since its obligations may
//! change the state. The search goes on past a broken invariant, so each gets a verdict of its own.
//!
//! States are compared whole, never by a hash, and are numbered as a search on one thread would number
//! them. So a complete search is a proof, every trace is a shortest one, and threads change nothing.

mod calls;
mod codec;
mod goals;
mod search;
mod store;
mod suites;
mod trace;

use std::sync::Arc;

use crsr_xacml::{Decision, Place, Result};
use serde::Serialize;
pub use suites::Paths;

use crate::model::{Call, Change, Model};
use crate::value::Value;

/// Where a search gives up.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The most steps from the first state.
    pub depth: Option<u32>,
    /// The most states.
    pub states: u32,
    /// The most bytes of packed states.
    pub bytes: usize,
    /// Whether it stops once something is broken.
    pub stops_at_first: bool,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { depth: None, states: 2_000_000, bytes: 512 << 20, stops_at_first: false }
    }
}

/// Why some reachable state was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cut {
    /// [`Bounds::depth`].
    Depth,
    /// [`Bounds::states`].
    States,
    /// [`Bounds::bytes`].
    Memory,
    /// One state is too large or too deeply nested.
    StateSize,
    /// [`Bounds::stops_at_first`].
    FirstFinding,
}

/// What a search showed of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing that can be reached breaks it.
    Safe,
    /// A trace breaks it.
    Broken,
    /// Nothing broke it, but the search was incomplete.
    Unknown,
}

/// An invariant, a postcondition or a frame.
#[derive(Clone, Debug, Serialize)]
pub struct Property {
    /// An invariant's name, or `Operation.clause`.
    pub name: String,
    /// `invariant`, `post` or `frame`.
    pub kind: &'static str,
    /// Where it is stated.
    pub place: Place,
    /// What was shown.
    pub status: Status,
    /// A shortest trace that breaks it; an empty one if the first state does.
    pub trace: Option<Vec<Step>>,
}

/// One step of a trace.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The operation.
    #[serde(rename = "call")]
    pub operation: Arc<str>,
    /// Who calls it.
    #[serde(rename = "as")]
    pub actor: Value,
    /// Its inputs, by name.
    #[serde(rename = "with")]
    pub inputs: Value,
    /// The call for people.
    pub text: String,
    /// What the policy decides; Permit if it is not asked.
    pub decision: Decision,
    /// How the state changes.
    pub changes: Vec<Change>,
    /// What this step breaks, as `violates` names it.
    pub breaks: Vec<Arc<str>>,
    #[serde(skip)]
    call: Call,
}

/// The transitions of one operation by one actor with one decision.
#[derive(Clone, Debug, Serialize)]
pub struct Transitions {
    /// Who calls; null if the model has no actors.
    pub actor: Value,
    /// What the policy decides.
    pub decision: Decision,
    /// How many the search took.
    pub count: u64,
    /// A shortest trace that ends in one.
    #[serde(skip)]
    pub trace: Vec<Step>,
}

/// What the search did with one operation.
#[derive(Clone, Debug, Serialize)]
pub struct Covered {
    /// Its name.
    pub operation: Arc<str>,
    /// Whether some call of it was permitted.
    pub permitted: bool,
    /// The kinds of transition that occur; none if its preconditions never held.
    pub transitions: Vec<Transitions>,
}

/// The result of a search.
#[derive(Clone, Debug, Serialize)]
pub struct Exploration {
    /// The model's name.
    pub model: String,
    /// The worst status of a property; never safe if the search was incomplete.
    pub status: Status,
    /// Whether every reachable state was checked.
    pub complete: bool,
    /// If not, why.
    pub stopped_by: Vec<Cut>,
    /// The distinct states checked.
    pub states: usize,
    /// The steps taken.
    pub transitions: u64,
    /// The most steps that any of those states is from the first.
    pub depth: u32,
    /// The invariants, then each operation's postconditions and frame.
    pub properties: Vec<Property>,
    /// One for each operation.
    pub coverage: Vec<Covered>,
}

impl Model {
    /// Searches on the current `rayon` pool, and tells `progress` of each batch of states checked.
    pub fn explore(&self, bounds: Bounds, progress: impl FnMut(usize)) -> Result<Exploration> {
        let mut search = search::Search::new(self, bounds)?;
        search.run(progress)?;
        search.conclude()
    }
}
