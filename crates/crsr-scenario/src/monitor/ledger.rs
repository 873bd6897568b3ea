//! Counts how each clause fares, and keeps its first findings.

use crsr_xacml::Result;

use super::Mark;
use crate::contract::Tally;
use crate::run::{Problem, Verdict};
use crate::yaml::At;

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

    /// The tally of something that is counted only once it has gone wrong.
    pub fn tally_of(&mut self, contract: &str, clause: String, at: &At) -> usize {
        let known =
            self.tallies.iter().rposition(|tally| *tally.contract == *contract && tally.clause == clause);
        known.unwrap_or_else(|| {
            self.tallies.push(Tally::new(&contract.into(), clause, at));
            self.tallies.len() - 1
        })
    }

    /// Makes a finding of an expression that has no value, so that the rest of a trace is still checked.
    pub fn absorb(&mut self, checked: Result<()>, contract: &str, at: &At, mark: &Mark) -> Result<()> {
        match checked {
            Err(error) if error.code() == "expression" => {
                let tally = self.tally_of(contract, "expressions".to_owned(), at);
                let mut problem = Problem::new(Verdict::Error, error.message(), Some(mark.place()));
                problem.clauses.extend(error.place().cloned());
                self.miss(tally, Verdict::Error, || problem);
                Ok(())
            }
            other => other,
        }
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
