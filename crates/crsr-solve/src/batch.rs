//! Settles the goals of one cone with many searches in step.
//!
//! Each search proposes a request, one pass over the cone runs them all, and every open goal is
//! checked against every request. So evaluation costs a request a small share of one pass.

use std::cell::Cell;
use std::ops::Range;

use crsr_kill::Simulator;
use crsr_xacml::{Environment, Request};

use crate::cases::Cases;
use crate::clauses::{Aim, Ground};
use crate::cone::{Cone, LANES, Values};
use crate::pinned::{Pins, Settling};
use crate::profile::Profile;
use crate::search::Searcher;
use crate::theory::{Scope, Theory};
use crate::{Answer, Settings, Settled};

/// The fewest and the most neighbouring goals that one search takes on at a time.
const RUN: (usize, usize) = (4, 48);
/// Runs are shorter where that lets this many searches share a pass.
const BUSY_LANES: usize = 8;

struct Lane<'a> {
    searcher: Searcher<'a>,
    /// The goals that it has yet to begin.
    waiting: Range<usize>,
    current: Option<usize>,
}

/// What is known of the goals. Requests that end up serving no goal are dropped by the caller.
struct Ledger {
    requests: Vec<Request>,
    answers: Vec<Option<Answer<usize>>>,
    /// For each goal, a request that meets it but is not plain, for if no plain one does.
    spares: Vec<Option<usize>>,
    /// For each goal, whether it is proved to need an attribute with several values.
    need_bags: Vec<bool>,
    /// The first goal that no lane has taken on.
    untaken: usize,
    /// How many goals a lane takes on.
    run: usize,
}

impl Lane<'_> {
    /// Works through goals until there is a request to try; none if no goal is left.
    fn propose(&mut self, cone: &Cone, theory: &mut Theory<'_>, ledger: &mut Ledger) -> Option<Request> {
        loop {
            let goal = match self.current.filter(|&goal| ledger.answers[goal].is_none()) {
                Some(goal) => goal,
                None => {
                    let goal = self.next_goal(ledger)?;
                    self.searcher.begin(cone.goals[goal]);
                    *self.current.insert(goal)
                }
            };
            let proposal = self.searcher.propose(theory);
            ledger.need_bags[goal] = self.searcher.needs_bag();
            ledger.answers[goal] = match (proposal, ledger.spares[goal]) {
                (Ok(request), spare) if spare.is_none() || self.searcher.is_plain() => return Some(request),
                (Err(ending), None) => Some(ending),
                (_, spare) => spare.map(Answer::Witness),
            };
        }
    }

    fn next_goal(&mut self, ledger: &mut Ledger) -> Option<usize> {
        loop {
            if let Some(goal) = self.waiting.find(|&goal| ledger.answers[goal].is_none()) {
                return Some(goal);
            }
            self.waiting = ledger.untaken..ledger.answers.len().min(ledger.untaken + ledger.run);
            ledger.untaken = (!self.waiting.is_empty()).then_some(self.waiting.end)?;
        }
    }
}

/// An answer for each goal of `cone`, and whether each is proved to need an attribute with several values.
pub(crate) fn settle(cone: &Cone, profile: &Profile, settings: &Settings, aim: Aim) -> (Settled, Vec<bool>) {
    let (scope, program, environment) =
        (Scope::new(cone, profile, settings.seed), cone.atom_program(), Environment::default());
    let (mut theory, mut atoms) = (Theory::new(&scope), Simulator::new(&program, &environment));
    let (mut blank, mut values) = (Values::default(), Values::default());
    cone.run(&mut atoms, &[&theory.blank()], &mut blank);
    let count = cone.goals.len();
    let run = count.div_ceil(BUSY_LANES).clamp(RUN.0, RUN.1);
    let (cases, failed_splits) = (Cases::new(&scope), &Cell::new(0));
    let ground = Ground { scope: &scope, blank: &blank, cases: &cases, settings, aim, failed_splits };
    let lane = |_| Lane { searcher: Searcher::new(ground), waiting: 0..0, current: None };
    let mut lanes: Vec<Lane<'_>> = (0..count.div_ceil(run).min(LANES)).map(lane).collect();
    let mut ledger = Ledger {
        requests: Vec::new(),
        answers: vec![None; count],
        spares: vec![None; count],
        need_bags: vec![false; count],
        untaken: 0,
        run,
    };
    let (mut open, mut settling): (Vec<usize>, _) = ((0..count).collect(), Settling::default());
    loop {
        let mut requests = Vec::with_capacity(lanes.len());
        lanes.retain_mut(|lane| {
            lane.propose(cone, &mut theory, &mut ledger).map(|request| requests.push(request)).is_some()
        });
        if lanes.is_empty() {
            let answers = ledger.answers.into_iter().flatten().collect();
            return (Settled { requests: ledger.requests, answers }, ledger.need_bags);
        }
        cone.run(&mut atoms, &requests.iter().collect::<Vec<_>>(), &mut values);
        open.retain(|&goal| ledger.answers[goal].is_none());
        ledger.record(cone, &values, &lanes, &requests, &open);
        let has_missed = |at: usize, lane: &Lane<'_>| {
            lane.current
                .is_some_and(|goal| ledger.answers[goal].is_none() && !values.holds(cone.goals[goal], at))
        };
        let pins = lanes.iter().enumerate().map(|(at, lane)| match has_missed(at, lane) {
            true => lane.searcher.pins(&requests[at]),
            false => Pins::default(),
        });
        let pins: Vec<_> = pins.collect();
        // A second pass pays only if it serves a good share of the lanes.
        let settles = 4 * pins.iter().filter(|pins| !pins.facts.is_empty()).count() >= lanes.len();
        if settles {
            settling.run(&scope, &pins, &values);
        }
        for (at, lane) in lanes.iter_mut().enumerate().filter(|(at, lane)| has_missed(*at, lane)) {
            if settles && !pins[at].facts.is_empty() {
                lane.searcher
                    .learn_from(&pins[at], |guess| !values.holds(guess, at) && settling.settles(guess, at));
            }
            lane.searcher.learn(&requests[at], &values, at);
        }
    }
}

impl Ledger {
    /// Notes the open goals that the requests of one pass meet.
    fn record(
        &mut self,
        cone: &Cone,
        values: &Values,
        lanes: &[Lane<'_>],
        requests: &[Request],
        open: &[usize],
    ) {
        let used = u64::MAX >> (LANES - lanes.len());
        let plain = lanes.iter().rev().fold(0, |mask, lane| mask << 1 | u64::from(lane.searcher.is_plain()));
        let mut kept = [None; LANES];
        let mut keep = |lanes: u64| {
            let lane = lanes.trailing_zeros() as usize;
            *kept[lane].get_or_insert_with(|| {
                self.requests.push(requests[lane].clone());
                self.requests.len() - 1
            })
        };
        for &goal in open {
            let meeting = values.lanes(cone.goals[goal]) & used;
            if meeting & plain != 0 {
                self.answers[goal] = Some(Answer::Witness(keep(meeting & plain)));
            } else if meeting != 0 && self.spares[goal].is_none() {
                self.spares[goal] = Some(keep(meeting));
            }
        }
        for goal in lanes.iter().filter(|lane| !lane.searcher.is_plain()).filter_map(|lane| lane.current) {
            if self.answers[goal].is_none() {
                self.answers[goal] = self.spares[goal].map(Answer::Witness);
            }
        }
    }
}
