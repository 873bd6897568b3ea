//! The search for one goal after another, each as a series of requests to try.
//!
//! Only the gates near a goal become clauses. The others are guessed, where possible, to be as on the
//! blank request, on which no rule applies. If a request turns out not to meet the goal, the gates that
//! were guessed wrongly are opened. Neighbouring goals share their clauses.

mod learn;

use std::sync::{Arc, OnceLock};

use crsr_circuit::{Circuit, Lit};
use crsr_xacml::Request;
use rayon::prelude::*;

use crate::clauses::{Aim, Clauses, Ground, Justification, Literal};
use crate::cone::Cone;
use crate::theory::{Obstacle, Theory};
use crate::{Answer, Reason, Settings, batch, split};

/// The gates opened for a new goal, the latest first: those are the mutant's own.
const FIRST_OPENED: usize = 32;
/// The fewest and the most open gates that a goal may take over. Neighbours need much of what the first opened.
const CARRIED: (usize, usize) = (300, 1500);
/// After this many proofs in a row, the next goal is likely to be impossible too.
const LIKELY_PROOF: usize = 2;
/// The gates and the conflicts spent on finding a plain request before any request will do.
const PLAIN_EFFORT: (usize, u64) = (4000, 1000);
/// A goal that has opened this many gates is worth splitting. Each try that fails doubles the number.
const SPLIT_AFTER: usize = 1500;
/// But not before this many requests: a few can open as many gates, and be all that a proof needs.
const SPLITTING_ROUND: u32 = 4;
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
            proofs: 0,
        }
    }

    /// Turns to a new goal.
    pub fn begin(&mut self, goal: Lit) {
        self.proofs = if self.attempt.is_proved { self.proofs + 1 } else { 0 };
        if self.attempt.opened_before == 0 {
            self.carried = (2 * self.clauses.opened).clamp(CARRIED.0, CARRIED.1);
        }
        if self.clauses.opened > self.carried {
            self.clauses = Clauses::new(self.ground);
        }
        self.attempt = Attempt::new(goal, self.ground.settings.budget, self.clauses.opened);
        self.clauses.wire(goal);
        // A part is small, and all of it is about the same few rules.
        let first = if self.ground.aim == Aim::SettlePart { 8 * split::SMALL } else { FIRST_OPENED };
        self.open_latest([goal.gate()], first);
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
                && self.attempt.rounds >= SPLITTING_ROUND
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
        self.ground.aim == Aim::Settle && self.clauses.opened - self.attempt.opened_before > gates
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
}
