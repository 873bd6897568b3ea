//! Streams a suite through a program on every thread, checking expected results on the way.
//!
//! Batches are read and run in any order, a wave at a time, and then accounted for in order. So the
//! result does not depend on the threads, and memory does not depend on the length of the suite.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_xacml::model::NodeId;
use crsr_xacml::response::{Case, Compare};
use crsr_xacml::{Decision, Outcome, Pdp, Result};
use rayon::prelude::*;

use crate::picture::{Picture, Strip};
use crate::plane::{BLOCK, Plane};
use crate::program::Program;
use crate::simulator::Simulator;

/// How many failed expectations, and how many ids of redundant requests, a [`Tally`] keeps.
const KEPT: usize = 1000;

/// A request that is the first to make some wire true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Killer {
    /// Its position in the suite, from 0.
    pub index: u64,
    /// Its id.
    pub id: Arc<str>,
}

/// A request on which the unmutated policy does not give the expected result.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The request and what it expects.
    pub case: Case,
    /// What the policy gives.
    pub actual: Outcome,
}

/// What a suite did to each wire.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The number of requests.
    pub requests: u64,
    /// How many of them expect nothing.
    pub unchecked: u64,
    /// How many of them expect only a decision.
    pub decision_only: u64,
    /// For each mutant and then each goal, on how many requests its wire is true.
    pub counts: Vec<u64>,
    /// For each mutant, the first of those requests.
    pub killers: Vec<Option<Killer>>,
    /// The number of requests whose expectation fails.
    pub failed: u64,
    /// The first thousand of them.
    pub failures: Vec<Failure>,
    /// The number of requests that kill no mutant which an earlier one has not killed.
    pub redundant: u64,
    /// The ids of the first thousand of them.
    pub redundant_ids: Vec<String>,
    /// The matrix in bins, if it was asked for.
    pub picture: Option<Picture>,
}

/// Hears of each block of requests, in the suite's order.
pub trait Watcher {
    /// Whether [`block`](Self::block) needs the matrix.
    fn wants_matrix(&self) -> bool {
        false
    }

    /// These requests are done. `matrix` has each mutant's killers among them, if it is wanted.
    fn block(&mut self, ids: &[String], matrix: &[Plane]) -> Result<()>;
}

impl Watcher for () {
    fn block(&mut self, _: &[String], _: &[Plane]) -> Result<()> {
        Ok(())
    }
}

/// A kill run, ready for its requests.
pub struct Run<'a> {
    pdp: &'a Pdp,
    program: Program,
    mutants: usize,
    /// The mutants and the goals; the outputs after them are the policy's decisions.
    counted: usize,
    has_directives: bool,
    draws: bool,
}

/// What one thread keeps from block to block.
struct Worker<'a> {
    simulator: Simulator<'a>,
    counts: Vec<u64>,
}

/// What is left of a block once it has run.
struct Done {
    ids: Vec<String>,
    unchecked: u64,
    decision_only: u64,
    /// The mutants that this thread had not seen killed before, each with its first killer.
    first_kills: Vec<(u32, u32)>,
    failures: Vec<Failure>,
    matrix: Vec<Plane>,
    strip: Option<Strip>,
}

impl<'a> Run<'a> {
    /// Compiles the wires of `mutants`, and of `goals`, which are only counted. `pdp` and `wiring`
    /// are of the same policy.
    pub fn new(circuit: &mut Circuit, wiring: &Wiring, pdp: &'a Pdp, mutants: &[Lit], goals: &[Lit]) -> Self {
        let decisions =
            Decision::ALL.map(|decision| circuit.is_decision(wiring.verdict(NodeId::ROOT), decision));
        let program = Program::new(circuit, &[mutants, goals, &decisions].concat());
        let has_directives = wiring.policy().directives().next().is_some();
        Self {
            pdp,
            program,
            mutants: mutants.len(),
            counted: mutants.len() + goals.len(),
            has_directives,
            draws: false,
        }
    }

    /// Whether the tally gets a [`Picture`].
    #[must_use]
    pub fn with_picture(self, draws: bool) -> Self {
        Self { draws, ..self }
    }

    /// Runs requests that are in memory.
    pub fn tally_cases(&self, cases: &[Case]) -> Result<Tally> {
        self.watch_cases(cases, &mut ())
    }

    /// The same, and `watcher` hears of each block.
    pub fn watch_cases(&self, cases: &[Case], watcher: &mut dyn Watcher) -> Result<Tally> {
        self.tally(cases.chunks(BLOCK).map(|block| move || Ok(block.to_vec())), watcher)
    }

    /// Runs every batch: a function, called on any thread, that reads about [`BLOCK`] requests.
    pub fn tally<B>(
        &self,
        batches: impl Iterator<Item = B> + Send,
        watcher: &mut dyn Watcher,
    ) -> Result<Tally>
    where
        B: FnOnce() -> Result<Vec<Case>> + Send,
    {
        let (threads, wants_matrix) = (rayon::current_num_threads(), watcher.wants_matrix());
        let wave = if wants_matrix { threads } else { threads * 16 };
        let workers: Vec<Mutex<Option<Worker<'_>>>> = Vec::from_fn(threads, |_| Mutex::new(None));
        let picture = self.draws.then(|| Picture::new(self.mutants));
        let mut tally = Tally {
            counts: vec![0; self.counted],
            killers: vec![None; self.mutants],
            picture,
            ..Tally::default()
        };
        let mut batches = batches.enumerate().fuse();
        loop {
            let run_batch = |(number, read): (usize, B)| {
                let cases = read();
                // A thread takes its batches in order, so its own first kill of a mutant is its earliest.
                let worker = &workers[rayon::current_thread_index().unwrap_or_default() % threads];
                let mut worker = worker.lock().unwrap_or_else(PoisonError::into_inner);
                let worker = worker.get_or_insert_with(|| self.worker());
                (number, cases.and_then(|cases| self.run_batch(worker, cases, number, wants_matrix)))
            };
            let done: BTreeMap<usize, Result<Vec<Done>>> =
                batches.by_ref().take(wave).par_bridge().map(run_batch).collect();
            if done.is_empty() {
                break;
            }
            for blocks in done.into_values() {
                for block in blocks? {
                    watcher.block(&block.ids, &block.matrix)?;
                    tally.account(block);
                }
            }
        }
        for worker in workers
            .into_iter()
            .filter_map(|worker| worker.into_inner().unwrap_or_else(PoisonError::into_inner))
        {
            tally.counts.iter_mut().zip(worker.counts).for_each(|(sum, count)| *sum += count);
        }
        Ok(tally)
    }

    fn worker(&self) -> Worker<'_> {
        Worker {
            simulator: Simulator::new(&self.program, self.pdp.environment()),
            counts: vec![0; self.counted],
        }
    }

    fn run_batch(
        &self,
        worker: &mut Worker<'_>,
        mut cases: Vec<Case>,
        number: usize,
        wants_matrix: bool,
    ) -> Result<Vec<Done>> {
        cases.chunks_mut(BLOCK).map(|block| self.run_block(worker, block, number, wants_matrix)).collect()
    }

    fn run_block(
        &self,
        worker: &mut Worker<'_>,
        cases: &mut [Case],
        number: usize,
        wants_matrix: bool,
    ) -> Result<Done> {
        let mut decision_only = Plane::EMPTY;
        for (row, case) in cases.iter().enumerate() {
            if case.expected.as_ref().is_some_and(|expected| expected.checks != Compare::Response) {
                decision_only.insert(row);
            }
        }
        worker.simulator.load(&cases.iter().map(|case| &case.request).collect::<Vec<_>>(), !decision_only)?;
        let (mut first_kills, mut decisions) = (Vec::new(), [Plane::EMPTY; 4]);
        let mut matrix = vec![Plane::EMPTY; if wants_matrix { self.mutants } else { 0 }];
        let mut strip = self.draws.then(|| Strip::new(self.mutants, number));
        worker.simulator.run_counting(
            #[inline(always)]
            |output, plane, found| {
                let Some(count) = worker.counts.get_mut(output) else {
                    return decisions[output - self.counted] = *plane;
                };
                if output < self.mutants && found > 0 {
                    if *count == 0 {
                        first_kills.extend(plane.first_row().map(|row| (output as u32, row as u32)));
                    }
                    if let Some(kept) = matrix.get_mut(output) {
                        *kept = *plane;
                    }
                    if let Some(strip) = &mut strip {
                        strip.add(output, *plane);
                    }
                }
                *count += found;
            },
        );
        Ok(Done {
            failures: cases
                .iter()
                .enumerate()
                .filter_map(|(row, case)| self.failure(case, row, &decisions))
                .collect(),
            unchecked: cases.iter().filter(|case| case.expected.is_none()).count() as u64,
            decision_only: decision_only.count(),
            ids: cases.iter_mut().map(|case| std::mem::take(&mut case.id)).collect(),
            first_kills,
            matrix,
            strip,
        })
    }

    /// The circuit has the decision; only the PDP has the values of obligations and advice.
    fn failure(&self, case: &Case, row: usize, decisions: &[Plane; 4]) -> Option<Failure> {
        let expected = case.expected.as_ref()?;
        let may_have_directives = self.has_directives || !expected.outcome.directives.is_empty();
        let decision_is_all = expected.checks != Compare::Response || !may_have_directives;
        if decision_is_all && decisions[expected.outcome.decision as usize].contains(row) {
            return None;
        }
        let actual = self.pdp.decide(&case.request);
        (!expected.is_met_by(&actual)).then(|| Failure { case: case.clone(), actual })
    }
}

impl Tally {
    fn account(&mut self, block: Done) {
        let mut killers: Vec<Option<Killer>> = vec![None; block.ids.len()];
        for (mutant, row) in block.first_kills {
            self.killers[mutant as usize].get_or_insert_with(|| {
                let killer = || Killer {
                    index: self.requests + u64::from(row),
                    id: block.ids[row as usize].as_str().into(),
                };
                killers[row as usize].get_or_insert_with(killer).clone()
            });
        }
        if let Some((strip, picture)) = block.strip.zip(self.picture.as_mut()) {
            strip.append_to(picture, block.ids.len());
        }
        self.requests += block.ids.len() as u64;
        self.unchecked += block.unchecked;
        self.decision_only += block.decision_only;
        self.failed += block.failures.len() as u64;
        self.failures.extend(block.failures.into_iter().take(KEPT - self.failures.len()));
        self.redundant += killers.iter().filter(|killer| killer.is_none()).count() as u64;
        let redundant = block.ids.into_iter().zip(killers).filter(|(_, killer)| killer.is_none());
        self.redundant_ids.extend(redundant.map(|(id, _)| id).take(KEPT - self.redundant_ids.len()));
    }
}
