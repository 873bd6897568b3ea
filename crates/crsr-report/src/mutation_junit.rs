//! `junit.xml` of a kill run: a suite for each operator and a test for each mutant.

use std::borrow::Cow;
use std::io::{self, Write};

use crsr_analyse::score::{Fate, Score};
use rayon::prelude::*;

use crate::account::Accounts;
use crate::junit::{self, TestCase, TestSuite, Verdict};

/// Writes every mutant: a survivor fails, and an equivalent or undecided one is skipped.
pub fn write(out: impl Write, score: &Score<'_>) -> io::Result<()> {
    let (policy, accounts) = (score.policy(), Accounts::new(score));
    let files: Vec<_> = policy.sources().iter().map(|source| source.path().to_string_lossy()).collect();
    let case = |index: usize| {
        let mutant = &score.mutants[index];
        let place = policy.source(mutant.span).map(|source| {
            (Cow::from(&*files[mutant.span.source.0 as usize]), source.line(mutant.span.start as usize))
        });
        let verdict = match score.fates[index] {
            Fate::Killed { .. } => Verdict::Passed,
            Fate::Survived { .. } => Verdict::Failed(accounts.in_full(index)),
            Fate::Equivalent | Fate::Undecided { .. } => {
                Verdict::Skipped(accounts.reason(index).unwrap_or_default())
            }
        };
        TestCase { name: mutant.id().into(), place, time: None, verdict }
    };
    let (mut suites, mut start) = (Vec::new(), 0);
    for alike in score.mutants.chunk_by(|a, b| a.operator == b.operator) {
        let name = format!("{}.{}", alike[0].family(), alike[0].operator).into();
        suites.push(TestSuite {
            name,
            cases: (start..start + alike.len()).into_par_iter().map(case).collect(),
        });
        start += alike.len();
    }
    junit::write(out, "crsr kill", &suites)
}
