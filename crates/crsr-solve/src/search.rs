//! The search for one goal after another, each as a series of requests to try.
//!
//! Only the gates near a goal become clauses. The others are guessed, where possible, to be as on the
//! blank request, on which no rule applies. If a request turns out not to meet the goal, the gates that
//! were guessed wrongly are opened. Neighbouring goals share their clauses.

use std::collections::BinaryHeap;
use std::sync::{Arc, OnceLock};

use crsr_circuit::{Circuit, Lit};
use crsr_xacml::Request;
use rayon::prelude::*;

use crate::clauses::{Aim, Clauses, Ground, Justification, Literal};
use crate::cone::{Cone, Values};
use crate::pinned::Pins;
use crate::theory::{Obstacle, Subject, Theory};
use crate::{Answer, Reason, Settings, batch, split};

/// The gates opened for a new goal, the latest first: those are the mutant's own.
const FIRST_OPENED: usize = 32;
/// The fewest and the most open gates that a goal may take over. Neighbours need much of what the first opened.
const CARRIED: (usize, usize) = (300, 1500);
/// The most gates that a goal may open all at once, and the conflicts that it then gets before it is split.
const WHOLE: (usize, u64) = (6000, 200);
/// After this many proofs in a row, the next goal is likely to be impossible too.
const LIKELY_PROOF: usize = 2;
/// The gates and the conflicts spent on finding a plain request before any request will do.
const PLAIN_EFFORT: (usize, u64) = (4000, 1000);
/// A goal that has taken this many requests is worth learning what its pins settle.
const PINNING_ROUND: u32 = 1;
/// A goal that has taken this many requests is worth a pass over all its gates.
const FOLDING_ROUND: u32 = 12;
/// The gates of a cone whose folds are shallow.
const SHALLOW: usize = 4096;
/// A goal that has opened this many gates is worth splitting. Each try that fails doubles the number.
const SPLIT_AFTER: usize = 1500;
/// A goal that has opened this many is unlikely to find its witness before it has opened them all.
const SAMPLE_AFTER: usize = 6000;
/// How many parts of a goal share a cone.
const PARTS_AT_ONCE: usize = 128;
/// How many sets of facts may be given up on for one goal.
const MAX_DOUBTS: usize = 48;

/// What has been tried for one goal.
struct Attempt {
    goal: Lit,
    /// The conflicts left.
    budget: u64,
    /// The requests tried.
    rounds: u32,
    opened_before: usize,
    /// The assumptions of plainness given up; none if all are.
    waived: Option<Vec<Literal>>,
    /// The closed gates that may differ from the blank request.
    disturbed: Vec<Literal>,
    doubts: Option<Doubts>,
    /// Whether it is proved that the goal needs an attribute with several values.
    needs_bag: bool,
    is_proved: bool,
    may_split: bool,
    may_sample: bool,
    last: Justification,
}

/// Clauses that rule out facts for which no request was found, though there may be one.
struct Doubts {
    /// The clauses count only while this is assumed.
    switch: Literal,
    count: usize,
    cause: Arc<str>,
}

/// How a goal ends without a request.
type Ending = Answer<usize>;

pub(crate) struct Searcher<'a> {
    ground: Ground<'a>,
    clauses: Clauses<'a>,
    attempt: Attempt,
    /// With more gates open, the next goal starts afresh.
    carried: usize,
    /// The gates of the last goal that had to open them all, as its neighbours then do at once.
    whole: usize,
    /// How many goals in a row have proved impossible.
    proofs: usize,
}

impl Attempt {
    fn new(goal: Lit, budget: u64, opened_before: usize) -> Self {
        let (waived, last) = (Some(Vec::new()), Justification::default());
        Self {
            goal,
            budget,
            rounds: 0,
            opened_before,
            waived,
            disturbed: Vec::new(),
            doubts: None,
            needs_bag: false,
            is_proved: false,
            may_split: true,
            may_sample: true,
            last,
        }
    }
}

impl<'a> Searcher<'a> {
    pub fn new(ground: Ground<'a>) -> Self {
        Self {
            ground,
            clauses: Clauses::new(ground),
            attempt: Attempt::new(Lit::FALSE, 0, 0),
            carried: 0,
            whole: 0,
            proofs: 0,
        }
    }

    /// Turns to a new goal.
    pub fn begin(&mut self, goal: Lit) {
        self.proofs = if self.attempt.is_proved { self.proofs + 1 } else { 0 };
        if self.attempt.opened_before == 0 {
            self.carried = (2 * self.clauses.opened).clamp(CARRIED.0, CARRIED.1);
        }
        if self.clauses.opened > self.carried.max(self.whole * 3 / 2) {
            self.clauses = Clauses::new(self.ground);
        }
        self.attempt = Attempt::new(goal, self.ground.settings.budget, self.clauses.opened);
        self.clauses.wire(goal);
        // A part is small, and all of it is about the same few rules.
        let first = if self.ground.aim == Aim::SettlePart { 8 * split::SMALL } else { FIRST_OPENED };
        self.open_latest([goal.gate()], first.max(2 * self.whole));
    }

    /// Whether the search is still for a request with single values and all that is required.
    pub fn is_plain(&self) -> bool {
        self.attempt.waived.as_ref().is_some_and(Vec::is_empty)
    }

    /// Whether it is proved that the goal needs an attribute with several values.
    pub fn needs_bag(&self) -> bool {
        self.attempt.needs_bag
    }

    /// The next request to try, or the answer if there is none.
    pub fn propose(&mut self, theory: &mut Theory<'_>) -> Result<Request, Ending> {
        loop {
            if self.has_opened(SPLIT_AFTER << self.ground.failed_splits.get().min(16))
                && std::mem::take(&mut self.attempt.may_split)
            {
                let (circuit, goal) = (&self.ground.scope.cone.circuit, self.attempt.goal);
                let local = split::local_terms(circuit, goal, SPLIT_AFTER / 4);
                let answer = local.and_then(|terms| self.by_parts(split::parts, &terms));
                let proof = answer.filter(|answer| *answer == Answer::Impossible);
                match proof.or_else(|| self.by_parts(split::parts, &[goal])) {
                    Some(Answer::Witness(request)) => return Ok(request),
                    Some(Answer::Impossible) => return Err(Answer::Impossible),
                    Some(Answer::Undecided(_)) => {}
                    None => self.ground.failed_splits.update(|count| count + 1),
                }
            }
            if self.has_opened(SAMPLE_AFTER)
                && std::mem::take(&mut self.attempt.may_sample)
                && let Some(Answer::Witness(request)) = self.by_parts(split::samples, &[self.attempt.goal])
            {
                return Ok(request);
            }
            self.find_model()?;
            self.attempt.last = self.clauses.justify(self.attempt.goal);
            match theory.realise(&self.attempt.last.facts) {
                Ok(request) => return Ok(request),
                Err(obstacles) => obstacles.into_iter().for_each(|obstacle| self.rule_out(obstacle)),
            }
        }
    }

    /// Whether the goal is not itself a part, and has had to open more than this many gates.
    fn has_opened(&self, gates: usize) -> bool {
        let opened = match self.whole {
            0 => self.clauses.opened - self.attempt.opened_before,
            _ if self.ground.settings.budget - self.attempt.budget < WHOLE.1 => 0,
            whole => whole.max(self.clauses.opened - self.attempt.opened_before),
        };
        self.ground.aim == Aim::Settle && opened > gates
    }

    /// What the parts that `cut` makes of the conjunction of `terms` come to, if there are any.
    fn by_parts(&self, cut: fn(&Circuit, &[Lit]) -> Option<split::Parts>, terms: &[Lit]) -> Option<Answer> {
        let Ground { scope, settings, .. } = self.ground;
        let (split::Parts { circuit, wires: parts, .. }, profile) =
            (cut(&scope.cone.circuit, terms)?, scope.profile);
        let settings = Settings { budget: self.attempt.budget.min(PLAIN_EFFORT.1), ..settings.clone() };
        let settle = |goals: Vec<&[Lit]>| {
            // The goal has the domain in it already.
            let cone = Cone::new(&circuit, goals.into_iter(), (&Circuit::default(), Lit::TRUE), None);
            batch::settle(&cone, profile, &settings, Aim::SettlePart).0
        };
        let undecided = OnceLock::new();
        let witness = parts.par_chunks(PARTS_AT_ONCE).find_map_first(|parts| {
            // Where a part lies takes as many gates as the whole, and a proof does not need it.
            let answers = settle(parts.iter().map(|part| &part[1..]).collect()).answers;
            let open = parts.iter().zip(answers).filter(|(_, answer)| *answer != Answer::Impossible);
            match settle(open.map(|(part, _)| &part[..]).collect()).any() {
                Answer::Undecided(_) => _ = undecided.set(Answer::Undecided(Reason::Budget)),
                answer => return answer.witness(),
            }
            None
        });
        witness.map(Answer::Witness).or(undecided.into_inner()).or(Some(Answer::Impossible))
    }

    /// Finds a model, giving up as few preferences as it must: guesses first, then plainness.
    fn find_model(&mut self) -> Result<(), Ending> {
        let goal = self.clauses.wire(self.attempt.goal);
        if self.clauses.opened - self.attempt.opened_before > PLAIN_EFFORT.0 {
            self.attempt.waived = None;
        }
        let mut guesses = self.clauses.undisturbed();
        guesses.retain(|guess| !self.attempt.disturbed.contains(guess));
        if self.proofs >= LIKELY_PROOF && self.solve(&[goal])? == Some(false) {
            return Err(self.conclude(goal));
        }
        for failures in 0.. {
            let doubts = self.attempt.doubts.as_ref();
            let switch = doubts.filter(|doubts| doubts.count <= MAX_DOUBTS).map(|doubts| doubts.switch);
            if doubts.is_some() && switch.is_none() {
                break;
            }
            let is_kept =
                |wish: &&Literal| self.attempt.waived.as_ref().is_some_and(|waived| !waived.contains(wish));
            let wishes: Vec<Literal> = self.clauses.plain.iter().flatten().filter(is_kept).copied().collect();
            match self.solve(&[&[goal], switch.as_slice(), &wishes, &guesses].concat())? {
                Some(true) => return Ok(()),
                Some(false) => {}
                None => continue,
            }
            if let Some(latest) = guesses.iter().rposition(|guess| self.clauses.leant_on(*guess)) {
                // A guess near the goal is the likeliest to be wrong, but a proof needs none at all.
                self.attempt.disturbed.push(guesses.remove(latest));
                guesses.retain(|_| failures < 4);
            } else if let Some(wish) = self.clauses.to_waive(&wishes) {
                self.attempt.needs_bag |= switch.is_none() && self.clauses.leant_on_single_values(&wishes);
                self.attempt.waived.iter_mut().for_each(|waived| waived.push(wish));
                self.attempt.disturbed.clear();
                guesses = self.clauses.undisturbed();
            } else {
                break;
            }
        }
        Err(self.conclude(goal))
    }

    /// Whether there is a model; none if the search for a plain one was cut short.
    fn solve(&mut self, assumptions: &[Literal]) -> Result<Option<bool>, Ending> {
        let Attempt { budget, waived, .. } = &mut self.attempt;
        if *budget == 0 {
            return Err(Answer::Undecided(Reason::Budget));
        }
        let reserved = if waived.is_some() {
            self.ground.settings.budget.saturating_sub(PLAIN_EFFORT.1).min(*budget)
        } else {
            0
        };
        let mut allowed = *budget - reserved;
        let result = self.clauses.solve(assumptions, &mut allowed);
        *budget = allowed + reserved;
        if result.is_none() {
            *waived = None;
        }
        Ok(result)
    }

    /// The answer when nothing is left to try. Only a search that assumes nothing but the goal proves.
    fn conclude(&mut self, goal: Literal) -> Ending {
        if self.attempt.doubts.is_some() {
            let closed = self.clauses.closed_gates();
            self.open_latest(closed, usize::MAX);
        }
        self.attempt.is_proved = self.clauses.solve(&[goal], &mut self.attempt.budget) == Some(false);
        match &self.attempt.doubts {
            _ if self.attempt.is_proved => Answer::Impossible,
            Some(doubts) => Answer::Undecided(Reason::Unknown(doubts.cause.clone())),
            None => Answer::Undecided(Reason::Budget),
        }
    }

    fn rule_out(&mut self, Obstacle { facts, doubt }: Obstacle) {
        self.attempt.budget = self.attempt.budget.saturating_sub(1);
        let mut clause: Vec<Literal> = facts.into_iter().map(|fact| !self.clauses.fact(fact)).collect();
        if let Some(cause) = doubt {
            let first = || Doubts { switch: self.clauses.variable(false), count: 0, cause };
            let doubts = self.attempt.doubts.get_or_insert_with(first);
            doubts.count += 1;
            clause.push(!doubts.switch);
        }
        self.clauses.add(&clause);
    }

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
        if self.attempt.rounds > 1 && self.open_whole() {
            return;
        }
        // A proof may need a round for each level of a fold, so in a large cone the first do not count.
        let levels = self.ground.scope.cone.gate_count().ilog2().saturating_sub(SHALLOW.ilog2());
        let rounds = self.attempt.rounds.saturating_sub(3 * levels);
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
        self.clauses.open_overlapping();
        if rounds > 2 {
            let closed = if rounds > 8 {
                self.clauses.closed_gates()
            } else {
                guesses.iter().map(|guess| guess.gate()).collect()
            };
            self.open_latest(closed, allowance);
        }
    }

    /// Opens all the goal's gates, if the rounds so far have cost about as much as that does.
    fn open_whole(&mut self) -> bool {
        let (circuit, goal) = (&self.ground.scope.cone.circuit, self.attempt.goal);
        let spent = 2 * self.clauses.opened * self.attempt.rounds as usize;
        if circuit.depends_on_more(goal, spent.min(WHOLE.0)) {
            return false;
        }
        let cone = circuit.cone([goal]);
        self.whole = cone.size();
        self.open_latest(cone.gates(), usize::MAX);
        true
    }

    /// The operands to open next so that the solver sees why a gate has its value: those that this
    /// request disturbed, or else the smallest that could change it.
    fn causes(&self, gate: usize, values: &Values, lane: usize) -> smallvec::SmallVec<[usize; 2]> {
        let (cone, holds) = (self.ground.scope.cone, |wire| values.holds(wire, lane));
        let (mut causes, all_must_change) = match cone.operands(gate) {
            Some([a, b, Lit::FALSE]) if !holds(Lit::of_gate(gate)) => {
                ([a, b].into_iter().filter(|&one| !holds(one)).collect(), true)
            }
            Some([condition, then, otherwise]) => {
                (smallvec::smallvec![if holds(condition) { then } else { otherwise }, condition], false)
            }
            None => (smallvec::SmallVec::<[Lit; 2]>::new(), true),
        };
        let is_disturbed = |wire: Lit| holds(wire) != self.ground.blank.holds(wire, 0);
        if causes.iter().any(|&cause| is_disturbed(cause)) {
            causes.retain(|cause| is_disturbed(*cause));
        } else if !all_must_change || causes.iter().all(|cause| cone.size(cause.gate()) == u8::MAX) {
            let is_conjunction = cone.operands(gate).is_some_and(|[.., last]| last == Lit::FALSE);
            causes.sort_by_key(|cause| is_conjunction.then(|| cone.size(cause.gate())));
            causes.truncate(1);
        }
        causes.into_iter().map(Lit::gate).collect()
    }

    /// Opens up to `count` gates from `start` down, always the latest made.
    fn open_latest(&mut self, start: impl IntoIterator<Item = usize>, count: usize) {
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
