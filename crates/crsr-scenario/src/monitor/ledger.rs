//! Counts how each clause fares, and keeps its first findings.

use crate::contract::Tally;
use crate::run::{Problem, Verdict};

pub(super) struct Ledger {
    pub tallies: Vec<Tally>,
    /// Each with the index of its tally.
    pub findings: Vec<(usize, Problem)>,
    /// The most findings kept for a clause: of those that fail, and of those that are undecided.
    pub limit: u64,
    /// While it is set, nothing is checked or counted.
    pub is_muted: bool,
}

impl Ledger {
    pub fn hold(&mut self, tally: usize) {
        self.tallies[tally].held += u64::from(!self.is_muted);
    }

    /// `finding` is called only if it is to be kept.
    pub fn miss(&mut self, tally: usize, verdict: Verdict, finding: impl FnOnce() -> Box<Problem>) {
        if self.is_muted {
            return;
        }
        let Tally { failed, undecided, place, .. } = &mut self.tallies[tally];
        let count = if verdict == Verdict::Fail { failed } else { undecided };
        *count += 1;
        if *count <= self.limit {
            let mut problem = Problem { verdict, ..*finding() };
            problem.clauses.extend(problem.clauses.is_empty().then(|| place.clone()));
            self.findings.push((tally, problem));
        }
    }
}
