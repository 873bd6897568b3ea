//! The solver's interface, and the sharing out of goals.
//!
//! Goals are cut into batches by their number alone, and batches share nothing, so no answer depends on
//! the number of threads.

use std::borrow::Cow;
use std::sync::Arc;

use crsr_circuit::{Circuit, Gate, Lit};
use crsr_xacml::model::Attribute;
use crsr_xacml::{Environment, Policy, Request};
use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rayon::prelude::*;

use crate::absence::{Absent, by_absence};
use crate::clauses::Aim;
use crate::cone::Cone;
use crate::profile::Profile;
use crate::value::fresh;
use crate::{Answer, Domain, Reason, Settled, batch};

/// The most goals in a batch: more share a pass over the cone, fewer keep threads busy.
const MAX_BATCH: usize = 8192;

/// What the solver may assume, and how hard it tries.
#[derive(Clone, Debug)]
pub struct Settings {
    /// What may be assumed of every request.
    pub domain: Domain,
    /// The conflicts allowed for one goal. With none, only constants and hints settle anything.
    pub budget: u64,
    /// Varies which witness is found.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { domain: Domain::default(), budget: 200_000, seed: 0 }
    }
}

/// Finds witnesses and proofs for the wires of a circuit, which may grow between calls.
///
/// [`ChecksDirectives`](crsr_circuit::Atom::ChecksDirectives) is taken to be true.
pub struct Solver {
    profile: Profile,
    settings: Settings,
    need_bags: HashSet<Lit>,
}

impl Solver {
    /// Prepares for questions about these policies and their mutants. Witnesses have what they require.
    pub fn new(policies: &[&Policy], settings: &Settings) -> Self {
        Self { profile: Profile::new(policies), settings: settings.clone(), need_bags: HashSet::default() }
    }

    /// Is there a request on which `goal` is true?
    ///
    /// It takes time in proportion to the gates that the goal depends on, which [`settle`](Self::settle) shares.
    pub fn solve(&mut self, circuit: &Circuit, goal: Lit) -> Answer {
        self.solve_all(circuit, &[goal])
    }

    /// Is there one request on which all of `goals` are true?
    pub fn solve_all(&mut self, circuit: &Circuit, goals: &[Lit]) -> Answer {
        if goals.contains(&Lit::FALSE) {
            return Answer::Impossible;
        }
        self.search(circuit, std::iter::once(goals), None).0.any()
    }

    /// Answers many goals at once, one request serving many.
    ///
    /// A goal that `hints` meet gets the earliest of them that the domain admits, with the time added
    /// if the policy reads the clock and the hint does not state it.
    pub fn settle(&mut self, circuit: &mut Circuit, goals: &[Lit], hints: &[Request]) -> Settled {
        let (settled, need_bags) = self.answer(circuit, goals, hints, true);
        self.need_bags = need_bags;
        settled
    }

    /// Whether the last [`settle`](Self::settle), in seeking a plain witness, happened to prove that every
    /// witness of `goal` has an attribute with several values.
    pub fn proved_to_need_bag(&self, goal: Lit) -> bool {
        self.need_bags.contains(&goal)
    }

    /// The same without a search: a goal that no hint meets is undecided, unless it is plainly false.
    pub fn among(&self, circuit: &Circuit, goals: &[Lit], hints: &[Request]) -> Settled {
        self.answer(circuit, goals, hints, false).0
    }

    fn answer(
        &self,
        circuit: &Circuit,
        goals: &[Lit],
        hints: &[Request],
        searches: bool,
    ) -> (Settled, HashSet<Lit>) {
        let mut distinct = goals.to_vec();
        distinct.par_sort_unstable();
        distinct.dedup();
        let clocks: Vec<_> = self.profile.needs.keys().filter(|attribute| attribute.is_clock()).collect();
        let mut found: Vec<Cow<'_, Request>> = hints
            .iter()
            .map(|hint| timed(hint, &clocks))
            .filter(|hint| self.settings.domain.admits(hint))
            .collect();
        let unknown = |&goal: &Lit| {
            if goal == Lit::FALSE { Answer::Impossible } else { Answer::Undecided(Reason::Budget) }
        };
        let mut answers: Vec<_> = distinct.iter().map(unknown).collect();
        try_requests(circuit, &distinct, &mut answers, &found);
        let need_bags = searches.then(|| self.search_open(circuit, &distinct, &mut answers, &mut found));
        let answer = |goal: &Lit| answers[distinct.partition_point(|other| other < goal)].clone();
        (keep_used(found, goals.iter().map(answer)), need_bags.unwrap_or_default())
    }

    /// Searches for each goal that has no answer yet, and gives those that proved to need a bag.
    fn search_open(
        &self,
        circuit: &Circuit,
        goals: &[Lit],
        answers: &mut [Answer<usize>],
        found: &mut Vec<Cow<'_, Request>>,
    ) -> HashSet<Lit> {
        let mut places: Vec<_> = open(answers).collect();
        // The gates of one element's mutants are made together, and such neighbours share their clauses.
        if self.profile.has_directives {
            places.sort_by_cached_key(|&at| first_alternative(circuit, goals[at]));
        }
        let size = places.len().div_ceil(8).clamp(1, MAX_BATCH);
        let groups = by_absence(circuit, goals, places);
        let batches =
            groups.iter().flat_map(|(absent, places)| places.chunks(size).map(|some| (*absent, some)));
        let batches: Vec<_> = batches.collect();
        let search = |&(absent, batch): &(_, &[usize])| {
            self.search(circuit, batch.iter().map(|&at| &goals[at..=at]), absent)
        };
        let (mut places, mut need_bags) = (groups.values().flatten(), HashSet::default());
        for (batch, bags) in batches.par_iter().with_max_len(1).map(search).collect::<Vec<_>>() {
            for ((answer, needs_bag), &at) in batch.answers.into_iter().zip(bags).zip(&mut places) {
                need_bags.extend(needs_bag.then_some(goals[at]));
                answers[at] = answer.map(|request| found.len() + request);
            }
            found.extend(batch.requests.into_iter().map(Cow::Owned));
        }
        need_bags
    }

    fn search<'g>(
        &self,
        circuit: &Circuit,
        goals: impl Iterator<Item = &'g [Lit]> + Clone,
        absent: Absent<'_>,
    ) -> (Settled, Vec<bool>) {
        let cone = Cone::new(circuit, goals, self.settings.domain.wire(), absent);
        batch::settle(&cone, &self.profile, &self.settings, Aim::Settle)
    }
}

/// A request whose result does not depend on when it is run, if `clocks` are all that the policy reads.
fn timed<'r>(hint: &'r Request, clocks: &[&Arc<Attribute>]) -> Cow<'r, Request> {
    let mut request = Cow::Borrowed(hint);
    for clock in clocks.iter().filter(|clock| hint.bag(clock).is_empty()) {
        fresh(clock).take(1).for_each(|now| request.to_mut().add(clock, now));
    }
    request
}

/// The places of the goals that have no answer yet.
fn open(answers: &[Answer<usize>]) -> impl Iterator<Item = usize> {
    (0..answers.len()).filter(|&at| matches!(answers[at], Answer::Undecided(_)))
}

/// If `goal` is one wire or another, the one made first; else itself.
fn first_alternative(circuit: &Circuit, goal: Lit) -> Lit {
    match circuit.gate(goal.gate()) {
        Gate::Select(first, _, Lit::FALSE) if goal.is_negated() => !first,
        _ => goal,
    }
}

/// Gives each open goal the earliest request that meets it.
fn try_requests(circuit: &Circuit, goals: &[Lit], answers: &mut [Answer<usize>], hints: &[Cow<'_, Request>]) {
    let (open, wires): (Vec<_>, Vec<_>) = open(answers).map(|at| (at, goals[at])).unzip();
    let hints: Vec<_> = hints.iter().map(|hint| &**hint).collect();
    // Only an attribute provider can make it fail, and there is none.
    let lists = crsr_kill::meeting(circuit, &wires, &hints, 1, &Environment::default()).unwrap_or_default();
    for (at, list) in open.into_iter().zip(lists) {
        list.into_iter().for_each(|hint| answers[at] = Answer::Witness(hint as usize));
    }
}

/// The answers with only the requests that they name, each once, in the order first named.
fn keep_used(found: Vec<Cow<'_, Request>>, answers: impl Iterator<Item = Answer<usize>>) -> Settled {
    let mut kept = IndexSet::<Request, FixedState>::default();
    let mut found: Vec<Result<usize, Cow<'_, Request>>> = found.into_iter().map(Err).collect();
    let mut renumber = |old: usize| {
        let new = std::mem::replace(&mut found[old], Ok(0))
            .unwrap_or_else(|request| kept.insert_full(request.into_owned()).0);
        found[old] = Ok(new);
        new
    };
    let answers = answers.map(|answer| answer.map(&mut renumber)).collect();
    Settled { requests: kept.into_iter().collect(), answers }
}
