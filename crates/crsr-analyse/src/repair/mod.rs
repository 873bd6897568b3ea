//! From failing tests to the elements most likely at fault, and to the smallest patch that passes them all.
//!
//! Candidates are edits, tried on all tests at once in the circuit. They come from the mutation
//! operators, from their inverses (`tweak`, `directive`), and from filling a `hole` with the tests
//! of a `pool`. A patch is given only once it has been written, read back and run through the PDP.

mod access;
mod candidate;
mod directive;
mod hole;
mod learn;
mod pool;
mod rank;
mod search;
mod trial;
mod tweak;

use crsr_xacml::response::Case;
use crsr_xacml::{Diagnostic, Loader, Outcome, Pdp, Policy, Result, SourceId};
use rayon::prelude::*;
use serde::Serialize;

pub use rank::Suspect;
use search::Search;

use crate::Element;

/// The most tests that the search starts with. A patch is checked on all, and those that refute it join in.
const MAX_SEARCHED: usize = 16_384;

/// How often the search starts again with more tests.
const MAX_ROUNDS: usize = 8;

/// What the tests say about a policy, and what to do about it.
#[derive(Clone, Debug)]
pub struct Repair {
    /// The number of requests that expect a result.
    pub tests: usize,
    /// Those that do not get it, each by its position among all the requests, with what it gets.
    pub failures: Vec<(usize, Outcome)>,
    /// The elements that have to do with the failures, the likeliest first.
    pub suspects: Vec<Suspect>,
    /// None if nothing fails, or no patch was found.
    pub patch: Option<Patch>,
}

/// One or two edits after which every test passes.
#[derive(Clone, Debug)]
pub struct Patch {
    /// The edits, in the order in which they apply.
    pub steps: Vec<Step>,
    /// The new text of each of the original's files that changes.
    pub files: Vec<(SourceId, String)>,
    /// The patched policy, as read back from that text.
    pub policy: Policy,
}

/// One edit of a patch.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The element, as the original has it.
    pub element: Element,
    /// What happens to it, in one line.
    pub change: String,
}

/// The cases at `among` whose expectation `pdp` does not meet, with what it gives.
fn failures(pdp: &Pdp, cases: &[Case], among: &[usize]) -> Vec<(usize, Outcome)> {
    let failure = |&at: &usize| {
        let actual = pdp.decide(&cases[at].request);
        (!cases[at].expected.as_ref()?.is_met_by(&actual)).then_some((at, actual))
    };
    among.par_iter().filter_map(failure).collect()
}

/// At most `count` of `items`, evenly spread.
fn spread<T>(items: impl ExactSizeIterator<Item = T>, count: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(count).max(1);
    items.step_by(step)
}

/// Looks for the fault in the policy of `pdp`. `loader` reads patched text back, so it must have the
/// options that the policy was read with. Cases that expect nothing are passed over.
pub fn repair(loader: &Loader, pdp: &Pdp, cases: &[Case]) -> Result<Repair> {
    pdp.policy().require_whole()?;
    let tests: Vec<usize> = (0..cases.len()).filter(|&at| cases[at].expected.is_some()).collect();
    if tests.is_empty() {
        return Err(Diagnostic::error("no-expectations", "no request says which result it expects")
            .with_help("add an `expect` column, or NAME.response.xml beside each NAME.xml"));
    }
    let mut repair = Repair {
        tests: tests.len(),
        failures: failures(pdp, cases, &tests),
        suspects: Vec::new(),
        patch: None,
    };
    let failing = |failures: &[(usize, Outcome)]| -> Vec<usize> {
        spread(failures.iter().map(|(at, _)| *at), MAX_SEARCHED / 4).collect()
    };
    let (mut searched, mut joining) =
        (spread(tests.iter().copied(), MAX_SEARCHED).collect::<Vec<_>>(), failing(&repair.failures));
    for _ in 0..MAX_ROUNDS {
        if joining.is_empty() {
            break;
        }
        searched.append(&mut joining);
        searched.sort();
        searched.dedup();
        let (suspects, patch) =
            Search::new(loader, pdp, searched.iter().map(|&at| &cases[at]).collect())?.run()?;
        repair.suspects = suspects;
        let Some(patch) = patch else { break };
        joining = failing(&failures(
            &Pdp::with_environment(&patch.policy, pdp.environment().clone()),
            cases,
            &tests,
        ));
        repair.patch = joining.is_empty().then_some(patch);
    }
    Ok(repair)
}
