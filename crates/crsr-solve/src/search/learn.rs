//! What a search takes from a request that missed its goal: the gates to open, and what pins settle.

use std::collections::BinaryHeap;

use crsr_circuit::Lit;
use crsr_xacml::Request;

use super::{FIRST_OPENED, Searcher};
use crate::clauses::{Justification, Literal};
use crate::cone::Values;
use crate::pinned::Pins;
use crate::theory::{Obstacle, Subject};

/// A goal that has taken this many requests is worth learning what its pins settle.
const PINNING_ROUND: u32 = 1;
/// For this many requests, only one of several equal causes is followed.
const SPARING_ROUNDS: u32 = 3;
/// A goal that has taken this many requests is worth a pass over all its gates.
const FOLDING_ROUND: u32 = 12;
/// The gates of a cone whose folds are shallow.
const SHALLOW: usize = 4096;

impl Searcher<'_> {
    /// The pins of `request`, the last proposal; none while the goal still seems easy.
    pub fn pins(&self, request: &Request) -> Pins {
        match self.attempt.rounds {
            ..PINNING_ROUND => Pins::default(),
            _ => Pins::among(self.ground.scope, &self.attempt.last.facts, request),
        }
    }

    /// Learns that the goal and the last proposal's guesses, as far as `pins` refute them, are false where those hold.
    pub fn learn_from(&mut self, pins: &Pins, is_refuted: impl Fn(Lit) -> bool) {
        let unless: Vec<Literal> = pins.facts.iter().map(|&fact| !self.clauses.fact(fact)).collect();
        for &guess in
            self.attempt.last.guesses.iter().chain([&self.attempt.goal]).filter(|&&guess| is_refuted(guess))
        {
            let refuted = !self.clauses.wire(guess);
            self.clauses.add(&[&unless[..], &[refuted]].concat());
        }
    }

    /// Learns why `request`, the last proposal, did not meet the goal. It ran in `lane` of `values`.
    pub fn learn(&mut self, request: &Request, values: &Values, lane: usize) {
        let Justification { mut facts, guesses } = std::mem::take(&mut self.attempt.last);
        let mut wrong: Vec<usize> =
            guesses.iter().filter(|guess| !values.holds(**guess, lane)).map(|guess| guess.gate()).collect();
        if wrong.is_empty() {
            // Writing one selector's values can change what another finds.
            let (scope, broken) = (self.ground.scope, self.ground.scope.broken(&facts, request));
            let is_selector = |subject: &Subject| {
                scope.reads(subject).iter().any(|&at| scope.attribute(at).selector.is_some())
            };
            facts.retain(|fact| broken.contains(fact) || is_selector(&fact.0));
            return self.rule_out(Obstacle { facts, doubt: Some(scope.blame(&broken)) });
        }
        self.attempt.rounds += 1;
        // A proof may need a round for each level of a fold, so in a large cone the first do not count.
        let levels = self.ground.scope.cone.gate_count().ilog2().saturating_sub(SHALLOW.ilog2());
        let rounds = self.attempt.rounds.saturating_sub(2 * levels);
        if rounds == FOLDING_ROUND {
            let (cases, goal) = (self.ground.cases, self.attempt.goal);
            cases
                .all()
                .filter(|&case| cases.fold_away(goal, case))
                .for_each(|case| self.clauses.rule_out(goal, case));
        }
        // Growing with each round keeps the rounds few even where every gate is needed.
        let allowance = FIRST_OPENED << (rounds / 2).min(24);
        let limit = self.clauses.opened + 16 * allowance;
        wrong.sort_unstable();
        let mut visited = foldhash::HashSet::default();
        while let Some(gate) = wrong.pop().filter(|_| self.clauses.opened < limit) {
            if self.ground.scope.cone.size(gate) == u8::MAX || self.clauses.is_closed(gate) {
                self.clauses.open(gate);
                wrong.extend(
                    self.causes(gate, values, lane).into_iter().filter(|cause| visited.insert(*cause)),
                );
            }
        }
        self.clauses.open_overlapping(FIRST_OPENED << (self.attempt.rounds - 1).min(24));
        if rounds > 2 {
            let closed = if rounds > 8 {
                self.clauses.closed_gates()
            } else {
                guesses.iter().map(|guess| guess.gate()).collect()
            };
            self.open_latest(closed, allowance);
        }
    }

    /// The operands to open next so that the solver sees why a gate has its value: those that this
    /// request disturbed, or else the smallest that could change it.
    fn causes(&self, gate: usize, values: &Values, lane: usize) -> smallvec::SmallVec<usize, 2> {
        let (cone, holds) = (self.ground.scope.cone, |wire| values.holds(wire, lane));
        let (mut causes, all_must_change) = match cone.operands(gate) {
            Some([a, b, Lit::FALSE]) if !holds(Lit::of_gate(gate)) => {
                ([a, b].into_iter().filter(|&one| !holds(one)).collect(), true)
            }
            Some([condition, then, otherwise]) => {
                ([if holds(condition) { then } else { otherwise }, condition].into(), false)
            }
            None => (smallvec::SmallVec::<Lit, 2>::new(), true),
        };
        let is_disturbed = |wire: Lit| holds(wire) != self.ground.blank.holds(wire, 0);
        if causes.iter().any(|&cause| is_disturbed(cause)) {
            causes.retain(|cause| is_disturbed(*cause));
            // One shows why the guess was wrong, which may be a whole proof, though a witness must change them all.
            if all_must_change && self.attempt.rounds <= SPARING_ROUNDS {
                causes.truncate(1);
            }
        } else if !all_must_change || causes.iter().all(|cause| cone.size(cause.gate()) == u8::MAX) {
            let is_conjunction = cone.operands(gate).is_some_and(|[.., last]| last == Lit::FALSE);
            causes.sort_by_key(|cause| is_conjunction.then(|| cone.size(cause.gate())));
            causes.truncate(1);
        }
        causes.into_iter().map(Lit::gate).collect()
    }

    /// Opens up to `count` gates from `start` down, always the latest made.
    pub(super) fn open_latest(&mut self, start: impl IntoIterator<Item = usize>, count: usize) {
        let limit = self.clauses.opened.saturating_add(count);
        let mut queue: BinaryHeap<usize> = start.into_iter().collect();
        while let Some(gate) = queue.pop().filter(|_| self.clauses.opened < limit) {
            if self.clauses.is_closed(gate) {
                self.clauses.open(gate);
                queue.extend(self.ground.scope.cone.operands(gate).into_iter().flatten().map(Lit::gate));
            }
        }
    }
}
