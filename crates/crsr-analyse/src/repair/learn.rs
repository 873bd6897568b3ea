//! Finds tests, or a few joined by `and` and `or`, that give a hole the values that the requests need.

use std::cell::Cell;

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::pool::Known;
use crate::rows::{Rows, complement};

/// The most clauses in a formula, and the most tests in a clause.
const MAX_WIDTH: usize = 6;

/// Which requests fail their test if a hole is false, Indeterminate or true.
pub(super) struct Demand {
    if_false: Rows,
    if_error: Rows,
    if_true: Rows,
    /// The word of those at which the last count ran over. It is likely to rule out the next test too.
    telling: Cell<usize>,
}

/// Tests of which one must hold.
#[derive(Clone)]
pub(super) struct Clause<'p> {
    pub tests: Vec<&'p Known>,
    surely: Rows,
    maybe: Rows,
}

impl<'p> Clause<'p> {
    pub fn of(known: &'p Known) -> Self {
        Self { tests: vec![known], surely: known.surely.clone(), maybe: known.maybe.clone() }
    }
}

impl Demand {
    pub fn new((if_false, if_error, if_true): (Rows, Rows, Rows)) -> Self {
        Self { if_false, if_error, if_true, telling: Cell::new(0) }
    }

    /// The requests that fail whatever the hole is.
    pub fn hopeless(&self) -> Rows {
        &(&self.if_false & &self.if_error) & &self.if_true
    }

    /// How many fail if the hole is the conjunction of these bounds, unless that is more than `most`.
    fn failures(&self, bounds: &[(&Rows, &Rows)], most: usize) -> Option<usize> {
        let mut count = 0;
        for word in (self.telling.get()..self.if_true.as_slice().len()).chain(0..self.telling.get()) {
            let at = |rows: &Rows| rows.as_slice()[word];
            let (surely, maybe) =
                bounds.iter().fold((!0, !0), |(s, m), (surely, maybe)| (s & at(surely), m & at(maybe)));
            let failing = surely & at(&self.if_true)
                | maybe & !surely & at(&self.if_error)
                | !maybe & at(&self.if_false);
            count += failing.count_ones() as usize;
            if count > most {
                self.telling.set(word);
                return None;
            }
        }
        Some(count)
    }

    /// The tests with which the fewest requests fail, if that is no more than `most`.
    pub fn best_tests<'p>(&self, tests: impl Iterator<Item = &'p Known>, mut most: usize) -> Vec<&'p Known> {
        let mut best = Vec::new();
        for known in tests {
            let Some(count) = self.failures(&[(&known.surely, &known.maybe)], most) else { continue };
            if std::mem::replace(&mut most, count) > count {
                best.clear();
            }
            best.push(known);
        }
        best
    }
}

/// Builds a conjunction clause by clause, never giving up a request in `kept` that some value would pass.
pub(super) struct Learner<'a, 'p> {
    demand: &'a Demand,
    tests: &'a [&'p Known],
    /// Where every clause must be true, and where else it must not be false.
    must_hold: Rows,
    must_not_be_false: Rows,
    /// One request where every clause must be true, which rules out most tests at a glance.
    first_to_hold: Option<usize>,
}

impl<'a, 'p> Learner<'a, 'p> {
    pub fn new(demand: &'a Demand, tests: &'a [&'p Known], kept: &Rows) -> Self {
        let mut must_not_be_false = kept & &demand.if_false;
        must_not_be_false.difference_with(&demand.hopeless());
        let must_hold = &must_not_be_false & &demand.if_error;
        must_not_be_false.difference_with(&must_hold);
        Self { demand, tests, first_to_hold: must_hold.minimum(), must_hold, must_not_be_false }
    }

    fn admits(&self, known: &Known) -> bool {
        self.first_to_hold.is_none_or(|row| known.surely.contains(row))
            && self.must_hold.is_subset(&known.surely)
            && self.must_not_be_false.is_subset(&known.maybe)
    }

    fn failures(&self, clauses: &[&Clause<'_>]) -> usize {
        let bounds: Vec<_> = clauses.iter().map(|clause| (&clause.surely, &clause.maybe)).collect();
        self.demand.failures(&bounds, usize::MAX).unwrap_or(usize::MAX)
    }

    /// A short conjunction with which few requests fail. Alternatives come in only when single tests run out.
    pub fn formula(&self) -> Vec<Clause<'p>> {
        let admitted: Vec<&Known> = self.tests.iter().copied().filter(|known| self.admits(known)).collect();
        let (mut formula, least) = (Vec::<Clause<'p>>::new(), self.demand.hopeless().count_ones(..));
        let (mut surely, mut maybe) = (complement(&Rows::with_capacity(self.must_hold.len())), Rows::new());
        maybe.clone_from(&surely);
        let mut failures = self.failures(&[]);
        while failures > least && formula.len() < MAX_WIDTH {
            let with = |more: (&Rows, &Rows)| self.demand.failures(&[(&surely, &maybe), more], failures - 1);
            let singles =
                admitted.iter().filter_map(|known| Some((with((&known.surely, &known.maybe))?, known)));
            let single =
                singles.min_by_key(|(count, _)| *count).map(|(count, known)| (count, Clause::of(known)));
            let alternatives = || {
                let clauses = self.alternatives(&(&maybe & &self.demand.if_true)).into_iter();
                let counted =
                    clauses.filter_map(|clause| Some((with((&clause.surely, &clause.maybe))?, clause)));
                counted.min_by_key(|(count, clause)| (*count, clause.tests.len()))
            };
            let Some((count, clause)) = single.or_else(alternatives) else { break };
            surely &= &clause.surely;
            maybe &= &clause.maybe;
            failures = count;
            formula.push(clause);
        }
        for at in (0..formula.len()).rev() {
            let others: Vec<_> = formula
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != at)
                .map(|(_, clause)| clause)
                .collect();
            if self.failures(&others) <= failures {
                formula.remove(at);
            }
        }
        formula
    }

    /// Clauses that let through what must pass and little of `unwanted`: one on each attribute, one on any.
    fn alternatives(&self, unwanted: &Rows) -> Vec<Clause<'p>> {
        let helps = |known: &&Known| {
            !known.surely.is_disjoint(&self.must_hold) || !known.maybe.is_disjoint(&self.must_not_be_false)
        };
        let helpful =
            self.tests.iter().copied().filter(|known| helps(known) && !unwanted.is_subset(&known.surely));
        let mut groups: IndexMap<_, Vec<&Known>, FixedState> = IndexMap::default();
        for known in helpful {
            let attribute = known.test.as_match.as_ref().map(|test| &test.attribute.attribute);
            attribute
                .map(Some)
                .into_iter()
                .chain([None])
                .for_each(|group| groups.entry(group).or_default().push(known));
        }
        groups.values().filter_map(|tests| self.cover(tests, unwanted.clone())).collect()
    }

    fn cover(&self, tests: &[&'p Known], mut unwanted: Rows) -> Option<Clause<'p>> {
        let none = Rows::with_capacity(unwanted.len());
        let mut clause = Clause { tests: Vec::new(), surely: none.clone(), maybe: none };
        let (mut to_hold, mut to_allow) = (self.must_hold.clone(), self.must_not_be_false.clone());
        while !to_hold.is_clear() || !to_allow.is_clear() {
            let worth = |known: &Known| {
                let gain =
                    to_hold.intersection_count(&known.surely) + to_allow.intersection_count(&known.maybe);
                let harm =
                    unwanted.intersection_count(&known.surely) + unwanted.intersection_count(&known.maybe);
                gain as f64 / (0.01 + harm as f64)
            };
            let best = tests.iter().map(|&known| (worth(known), known)).min_by(|a, b| b.0.total_cmp(&a.0));
            let (_, known) = best.filter(|(worth, _)| *worth > 0.0 && clause.tests.len() < MAX_WIDTH)?;
            clause.tests.push(known);
            clause.surely |= &known.surely;
            clause.maybe |= &known.maybe;
            to_hold.difference_with(&known.surely);
            to_allow.difference_with(&known.maybe);
            unwanted.difference_with(&known.surely);
        }
        (!clause.tests.is_empty()).then_some(clause)
    }

    /// `formula` with one more Match on each attribute that it leaves free, that targets test, and on
    /// which the requests that must pass agree. Few tests should not lead to a rule that permits much.
    pub fn narrowed(&self, mut formula: Vec<Clause<'p>>) -> Vec<Clause<'p>> {
        let attribute = |known: &'p Known| known.test.as_match.as_ref().map(|test| &test.attribute.attribute);
        let tested: foldhash::HashSet<_> =
            self.tests.iter().filter(|known| known.is_written).filter_map(|known| attribute(known)).collect();
        for &known in self.tests.iter().filter(|known| !self.must_hold.is_clear() && self.admits(known)) {
            let mut used = formula.iter().flat_map(|clause| &clause.tests).map(|known| attribute(known));
            if attribute(known)
                .is_some_and(|own| tested.contains(own) && used.all(|other| other != Some(own)))
            {
                formula.push(Clause::of(known));
            }
        }
        formula
    }
}
