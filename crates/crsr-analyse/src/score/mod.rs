//! Scores a suite: runs it against every mutant, then proves which survivors no request could kill.

mod blind;
mod hints;
mod result;
mod set_aside;
mod stream;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use blind::{BlindSpot, blind_spots, sees};
use crsr_circuit::{Atom, Circuit, Difference, Faults, Lit, Wiring};
use crsr_generate::coverage::Criteria;
use crsr_kill::{Run, Tally, Watcher};
use crsr_mutate::Mutant;

use crsr_solve::{Answer, Settings, Solver};
use crsr_xacml::model::Attribute;
use crsr_xacml::response::{Case, Compare};
use crsr_xacml::{AttributeName, DataType, Outcome, Pdp, Result, Value};
use rayon::prelude::*;
pub use result::{Counts, Fate, MAX_WITNESS_FILES, Proofs, Score, Witness};
pub use set_aside::{SetAside, set_aside};
pub use stream::Stream;

/// A policy's mutants as one circuit, ready to be run against requests and then proved.
pub struct Scorer<'a> {
    pdp: &'a Pdp,
    mutants: &'a [Mutant],
    compare: Compare,
    circuit: Circuit,
    differences: Vec<Difference>,
    criteria: Criteria,
    blind_spots: BTreeMap<usize, BlindSpot>,
    run: Run<'a>,
}

/// The attribute that marks a request whose kills count even for a mutant with a [`BlindSpot`].
fn sighted() -> Arc<Attribute> {
    Arc::new(Attribute::designator(AttributeName::new("urn:crsr", "sighted"), DataType::Boolean))
}

impl<'a> Scorer<'a> {
    /// Prepares to score `mutants` of the PDP's policy, for requests that name their attributes in full.
    pub fn new(pdp: &'a Pdp, mutants: &'a [Mutant], compare: Compare) -> Result<Self> {
        Self::for_headers(pdp, mutants, compare, &[])
    }

    /// The same for tables or scenario suites with these `headers`, which may have [`blind_spots`].
    ///
    /// A mutant with one is killed only in [`run_stream`](Self::run_stream), by a file that has no such name.
    pub fn for_headers(
        pdp: &'a Pdp,
        mutants: &'a [Mutant],
        compare: Compare,
        headers: &[Vec<String>],
    ) -> Result<Self> {
        let mut circuit = Circuit::default();
        let wiring = Wiring::new(&mut circuit, pdp.policy());
        let differences =
            Faults::new(&wiring, compare).differences(&mut circuit, mutants.iter().map(Mutant::edits))?;
        let mut noticed: Vec<Lit> =
            differences.iter().map(|difference| difference.noticed(&mut circuit)).collect();
        let blind_spots = blind_spots(pdp.policy(), mutants, headers);
        for &index in blind_spots.keys() {
            let is_sighted = circuit.input(Atom::Present(sighted()));
            noticed[index] = circuit.all(&[noticed[index], is_sighted]);
        }
        let criteria = Criteria::new(&mut circuit, &wiring);
        let run = Run::new(&mut circuit, &wiring, pdp, &noticed, criteria.goals());
        Ok(Self { pdp, mutants, compare, circuit, differences, criteria, blind_spots, run })
    }

    /// The PDP of the unmutated policy, and the mutants.
    pub fn subject(&self) -> (&'a Pdp, &'a [Mutant]) {
        (self.pdp, self.mutants)
    }

    /// By index, the mutants that the headers hide.
    pub fn blind_spots(&self) -> &BTreeMap<usize, BlindSpot> {
        &self.blind_spots
    }

    /// Whether tallies get a picture of the matrix, which the HTML report draws.
    #[must_use]
    pub fn with_picture(self, draws: bool) -> Self {
        Self { run: self.run.with_picture(draws), ..self }
    }

    /// Streams a suite past every mutant. A suite with no request is an error, not a score of zero.
    pub fn run_stream(&self, requests: Stream<'_>, watcher: &mut dyn Watcher) -> Result<Tally> {
        let is_sighted = sees(requests.suite, &self.blind_spots);
        let sighted = sighted();
        let mark = |mut cases: Vec<Case>| {
            cases
                .iter_mut()
                .filter(|case| is_sighted(case))
                .for_each(|case| case.request.add(&sighted, Value::Boolean(true)));
            cases
        };
        let tally = self.run.tally(requests.batches().map(|read| move || read().map(mark)), watcher)?;
        if tally.requests == 0 { Err(crsr_xacml::suite::no_requests(None)) } else { Ok(tally) }
    }

    /// Runs requests that are in memory past every mutant.
    pub fn run_cases(&self, cases: &[Case], watcher: &mut dyn Watcher) -> Result<Tally> {
        self.run.watch_cases(cases, watcher)
    }

    /// Streams requests that the caller makes: each batch, called on any thread, gives about [`BLOCK`](crsr_kill::BLOCK).
    pub fn run_batches<B>(
        &self,
        batches: impl Iterator<Item = B> + Send,
        watcher: &mut dyn Watcher,
    ) -> Result<Tally>
    where
        B: FnOnce() -> Result<Vec<Case>> + Send,
    {
        self.run.tally(batches, watcher)
    }

    /// Gives each mutant its fate. With `settings`, each unkilled one gets a witness or a proof.
    pub fn finish(mut self, tally: Tally, settings: Option<&Settings>) -> Score<'a> {
        let fate = |(killer, &kills): (&Option<_>, _)| match killer {
            Some(first) => Fate::Killed { kills, first: Clone::clone(first) },
            None => Fate::Survived { witness: None },
        };
        let fates = tally.killers.iter().zip(&tally.counts).map(fate).collect();
        let proofs = match settings {
            None => Proofs::Skipped,
            Some(settings) if settings.domain.is_empty() => Proofs::AllRequests,
            Some(_) => Proofs::WithinDomain,
        };
        let Self { pdp, mutants, compare, .. } = self;
        let mut score = Score {
            pdp,
            mutants,
            compare,
            fates,
            witnesses: Vec::new(),
            mutant_outcomes: Default::default(),
            coverage: self.criteria.measure(&tally.counts[mutants.len()..]),
            proofs,
            set_aside: Vec::new(),
            blind_spots: std::mem::take(&mut self.blind_spots),
            tally,
        };
        if let Some(settings) = settings {
            self.prove(&mut score, settings);
        }
        score
    }

    fn prove(&mut self, score: &mut Score<'_>, settings: &Settings) {
        let open: Vec<usize> =
            (0..self.mutants.len()).filter(|&at| !matches!(score.fates[at], Fate::Killed { .. })).collect();
        if open.is_empty() {
            return;
        }
        let goals: Vec<Lit> = open.iter().map(|&at| self.differences[at].any(&mut self.circuit)).collect();
        let hints = hints::hints(self.pdp, goals.iter().filter(|&&goal| goal != Lit::FALSE).count());
        let settled = Solver::new(&[self.pdp.policy()], settings).settle(&mut self.circuit, &goals, &hints);
        let outcomes: Vec<Outcome> =
            settled.requests.par_iter().map(|request| self.pdp.decide(request)).collect();
        let Self { pdp, mutants, compare, .. } = *self;
        let replay = |(&at, answer): (&usize, &Answer<usize>)| {
            let Answer::Witness(found) = *answer else { return None };
            let mutated = pdp.decide_edited(mutants[at].edits(), &settled.requests[found]);
            compare.differ(&outcomes[found], &mutated).then_some((at, mutated))
        };
        score.mutant_outcomes = open.par_iter().zip(&settled.answers).filter_map(replay).collect();
        for (at, answer) in open.into_iter().zip(&settled.answers) {
            score.fates[at] = match *answer {
                Answer::Impossible => Fate::Equivalent,
                Answer::Undecided(ref reason) => Fate::Undecided { reason: reason.to_string() },
                Answer::Witness(found) if score.mutant_outcomes.contains_key(&at) => {
                    Fate::Survived { witness: Some(found) }
                }
                Answer::Witness(_) => {
                    Fate::Undecided { reason: "the PDP did not confirm the solver's request".to_owned() }
                }
            };
        }

        // Numbered in the order in which survivors are shown, so that the first ones have files.
        let mut numbers = vec![None; settled.requests.len()];
        for at in score.survivors() {
            if let Fate::Survived { witness: Some(found) } = &mut score.fates[at] {
                *found = *numbers[*found].get_or_insert_with(|| {
                    let (request, outcome) = (settled.requests[*found].clone(), outcomes[*found].clone());
                    score.witnesses.push(Witness::new(score.witnesses.len(), request, outcome));
                    score.witnesses.len() - 1
                });
            }
        }
    }
}
