//! The search for the smallest patch of one or two edits.
//!
//! A second edit is looked for in the policy as written and read back after the first, so two edits
//! may change the same part. First edits are taken in order of the tests that they leave failing.

use std::cmp::Reverse;

use crsr_circuit::{Circuit, Wiring};
use crsr_xacml::model::NodeId;
use crsr_xacml::response::Case;
use crsr_xacml::{Loader, Pdp, Policy, Request, Result, Source, SourceId};
use itertools::Itertools;

use super::access::Sample;
use super::candidate::{Candidate, Finder};
use super::pool::Pool;
use super::rank::{Suspect, rank};
use super::trial::{Tests, Trial};
use super::{Patch, Step};
use crate::Element;

/// The most candidates whose effect on access is estimated.
const MAX_WEIGHED: usize = 512;

/// The most candidates that are written out in search of one that holds when read back.
const MAX_WRITTEN: usize = 8;

/// How many first edits are followed up: this many bytes of policy, but within these bounds.
const PAIR_BUDGET: usize = 10_000_000;
const FIRST_EDITS: std::ops::RangeInclusive<usize> = 4..=64;

/// What an edit costs besides its size, so that one edit wins over two that are nearly as small.
const EDIT_COST: usize = 1;

pub(super) struct Search<'a> {
    loader: &'a Loader,
    pdp: &'a Pdp,
    tests: Tests<'a>,
    pool: Pool,
    sample: Sample,
}

/// Edits that pass every test, and the policy after them.
struct Found {
    steps: Vec<Step>,
    patched: Pdp,
    /// Its cost, then the access that it gives: the least is the best.
    key: (usize, usize),
}

impl<'a> Search<'a> {
    pub fn new(loader: &'a Loader, pdp: &'a Pdp, cases: Vec<&'a Case>) -> Result<Self> {
        let tests = Tests::new(cases);
        let rows = (0..tests.requests.len()).filter(|&row| tests.fails(row, pdp, &[]));
        let failing: Vec<&Request> = rows.map(|row| tests.requests[row]).collect();
        let pool = Pool::new(pdp, &[&failing[..], &tests.requests].concat(), &tests.requests)?;
        let sample = Sample::new(pdp, &pool.values, &tests.requests, &failing);
        Ok(Self { loader, pdp, tests, pool, sample })
    }

    pub fn run(&self) -> Result<(Vec<Suspect>, Option<Patch>)> {
        let (candidates, mut suspects) = self.with_trial(self.pdp, |trial| {
            let candidates = self.candidates(trial, false, usize::MAX)?;
            let suspects = rank(trial, &candidates)?;
            Ok((candidates, suspects))
        })?;
        let best = self.with_pairs(self.confirmed(self.pdp, &candidates), &candidates)?;
        let is_patched = |suspect: &Suspect| {
            best.iter().flat_map(|best| &best.steps).any(|step| step.element == suspect.element)
        };
        suspects.sort_by_key(|suspect| !is_patched(suspect));
        Ok((suspects, best.map(|best| self.patch(best))))
    }

    fn with_trial<T>(&self, pdp: &Pdp, work: impl FnOnce(&mut Trial<'_>) -> Result<T>) -> Result<T> {
        let mut circuit = Circuit::default();
        let wiring = Wiring::new(&mut circuit, pdp.policy());
        work(&mut Trial::new(&self.tests, pdp, &wiring, circuit))
    }

    /// The candidates, the best first: by failing tests, size, access given, and then a rule before a policy.
    fn candidates(
        &self,
        trial: &mut Trial<'_>,
        must_fix_all: bool,
        max_size: usize,
    ) -> Result<Vec<Candidate>> {
        let mut candidates = Finder { trial, pool: &self.pool, must_fix_all, max_size }.candidates()?;
        let merit = |candidate: &Candidate| (candidate.failing.count_ones(..), candidate.size);
        candidates.sort_by_cached_key(merit);
        let best = candidates.len().min(MAX_WEIGHED);
        let lists = candidates[..best].iter().map(|candidate| &candidate.edits[..]).collect_vec();
        let permitted = trial.permitted_after(&lists, &self.sample.requests.iter().collect_vec())?;
        candidates
            .iter_mut()
            .zip(&permitted)
            .for_each(|(candidate, rows)| candidate.gained = self.sample.gained(rows));
        let is_rule = |candidate: &Candidate| trial.policy().node(candidate.node).rule().is_some();
        candidates[..best].sort_by_cached_key(|candidate| {
            (merit(candidate), candidate.gained, Reverse(is_rule(candidate)))
        });
        Ok(candidates)
    }

    /// The policy of `pdp` after `candidate`, written into its text and read back.
    fn rewritten(&self, pdp: &Pdp, candidate: &Candidate) -> Option<Pdp> {
        let mut changed = crsr_mutate::xml::apply(pdp.policy(), &candidate.edits);
        let source = |(index, old): (u32, &Source)| {
            let new = changed.extract_if(.., |(id, _)| *id == SourceId(index)).next();
            Source::new(old.path(), new.map_or_else(|| old.text().to_owned(), |(_, text)| text))
        };
        let policy =
            self.loader.reload(pdp.policy(), (0..).zip(pdp.policy().sources()).map(source).collect()).ok()?;
        policy.require_whole().ok()?;
        Some(Pdp::with_environment(&policy, pdp.environment().clone()))
    }

    /// The first of `candidates` for the policy of `pdp` after which the PDP passes every test.
    fn confirmed(&self, pdp: &Pdp, candidates: &[Candidate]) -> Option<Found> {
        let passes =
            |patched: &Pdp| !(0..self.tests.cases.len()).any(|row| self.tests.fails(row, patched, &[]));
        candidates.iter().take_while(|candidate| candidate.failing.is_clear()).take(MAX_WRITTEN).find_map(
            |candidate| {
                let patched = self.rewritten(pdp, candidate).filter(passes)?;
                let key = (EDIT_COST + candidate.size, candidate.gained);
                Some(Found { steps: vec![self.step(pdp.policy(), candidate)], patched, key })
            },
        )
    }

    /// `best`, or a patch of two edits that costs less.
    fn with_pairs(&self, mut best: Option<Found>, candidates: &[Candidate]) -> Result<Option<Found>> {
        let bytes: usize = self.pdp.policy().sources().iter().map(|source| source.text().len()).sum();
        let mut tries = (PAIR_BUDGET / bytes.max(1)).clamp(*FIRST_EDITS.start(), *FIRST_EDITS.end());
        let partial = candidates.iter().filter(|candidate| !candidate.failing.is_clear());
        // Edits that leave the same tests failing mostly need the same second edit.
        for first in partial.unique_by(|candidate| &candidate.failing) {
            let spent = 2 * EDIT_COST + first.size;
            // Of equal cost, one edit wins over two, and of two pairs the one that gives less access.
            let most = |best: &Found| best.key.0 - usize::from(best.steps.len() == 1);
            let max_size = best.as_ref().map_or(usize::MAX, |best| most(best).saturating_sub(spent));
            let Some(halfway) = (max_size > 0).then(|| self.rewritten(self.pdp, first)).flatten() else {
                continue;
            };
            let seconds = self.with_trial(&halfway, |trial| match trial.failing.is_clear() {
                true => Ok(Vec::new()),
                false => self.candidates(trial, true, max_size),
            })?;
            if let Some(mut found) = self.confirmed(&halfway, &seconds) {
                found.steps.insert(0, self.step(self.pdp.policy(), first));
                found.key.0 += EDIT_COST + first.size;
                best = best.into_iter().chain([found]).min_by_key(|found| found.key);
            }
            // Once there is a patch, a smaller one is worth less of a search.
            tries = if best.is_some() { (tries - 1).min(tries * 2 / 3) } else { tries - 1 };
            if tries == 0 {
                break;
            }
        }
        Ok(best)
    }

    /// `candidate` is for `policy`, which may be halfway patched; its element is named as the original has it.
    fn step(&self, policy: &Policy, candidate: &Candidate) -> Step {
        let (original, own) = (self.pdp.policy(), policy.node(candidate.node));
        let namesakes =
            original.nodes().filter(|(_, node)| node.id == own.id && node.element() == own.element());
        let nearest = namesakes.map(|(id, _)| id).min_by_key(|id: &NodeId| id.0.abs_diff(candidate.node.0));
        let element =
            nearest.map_or_else(|| Element::of(policy, candidate.node), |id| Element::of(original, id));
        Step { element, change: candidate.change.clone() }
    }

    fn patch(&self, Found { steps, patched, .. }: Found) -> Patch {
        let policy = patched.policy().clone();
        let changed = |(index, old): (u32, &Source)| {
            let new = policy.sources().iter().find(|new| new.path() == old.path())?;
            (new.text() != old.text()).then(|| (SourceId(index), new.text().to_owned()))
        };
        let files = (0..).zip(self.pdp.policy().sources()).filter_map(changed).collect();
        Patch { steps, files, policy }
    }
}
