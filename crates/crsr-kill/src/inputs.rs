//! The atoms' planes for a block of requests.
//!
//! Equality is one look-up a value, order one sweep over the sorted values, and anything else is
//! evaluated once for each distinct value, or for each distinct tuple of bags in the block.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use crsr_circuit::{Atom, Test};
use crsr_xacml::eval::Context;
use crsr_xacml::function::{Relation, Sieve};
use crsr_xacml::model::Attribute;
use crsr_xacml::{AttributeName, Diagnostic, Environment, Request, Result, Value};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use smallvec::SmallVec;

use crate::plane::{BLOCK, Plane};

/// Each value of one attribute in a block, with its request, in order of request.
type Cells<'a> = Vec<(usize, Cow<'a, Value>)>;

/// For values of one attribute that earlier blocks had, the slots of the tests that each passes.
pub(crate) type Passed = HashMap<Value, SmallVec<u32, 4>>;

/// About how many results a [`Passed`] may stand for before it starts afresh.
const REMEMBERED: usize = 1 << 19;

/// The atoms of a program, each with its slot, sorted by how they are evaluated.
#[derive(Default)]
pub(crate) struct Inputs {
    columns: IndexMap<Arc<Attribute>, Column, FixedState>,
    /// The columns that a request's own attributes fill.
    by_name: HashMap<AttributeName, SmallVec<usize, 1>>,
    /// Atoms that evaluate whole expressions, by the columns that they read; none for the content.
    whole: IndexMap<Option<Vec<usize>>, Vec<(Atom, usize)>, FixedState>,
    checks_directives: Option<usize>,
    count: usize,
}

/// The atoms about one attribute.
#[derive(Default)]
struct Column {
    present: Option<usize>,
    single: Option<usize>,
    unreadable: Option<usize>,
    /// By the hash of the constant's key.
    equal: HashMap<u64, SmallVec<(Value, usize), 1>>,
    /// For each relation, the constants in the order in which they let more values pass.
    bounds: IndexMap<Relation, Vec<(Value, usize)>, FixedState>,
    other: Vec<(Test, usize)>,
    /// The places in `other` of the tests that have a clue, and of those that have none.
    clued: Sieve<usize>,
    unclued: Vec<usize>,
}

fn key_hash(value: &Value) -> u64 {
    FixedState::default().hash_one(value.key())
}

fn is_upper_bound(relation: Relation) -> bool {
    matches!(relation, Relation::Less | Relation::LessOrEqual)
}

impl Inputs {
    pub fn new<'a>(atoms: impl Iterator<Item = (usize, &'a Atom)>) -> Self {
        let mut inputs = Self::default();
        for (slot, atom) in atoms {
            inputs.count += 1;
            match atom {
                Atom::Present(attribute) => inputs.column(attribute).1.present = Some(slot),
                Atom::Single(attribute) => inputs.column(attribute).1.single = Some(slot),
                Atom::Unreadable(attribute) => inputs.column(attribute).1.unreadable = Some(slot),
                Atom::Any(attribute, test) => inputs.column(attribute).1.add(test, slot),
                Atom::ChecksDirectives => inputs.checks_directives = Some(slot),
                Atom::AtLeast(..)
                | Atom::Joint(_)
                | Atom::Holds(_)
                | Atom::Fails(_)
                | Atom::SameDirective(..) => {
                    let attributes = atom.attributes().into_iter();
                    let mut read: Vec<usize> =
                        attributes.map(|attribute| inputs.column(&attribute).0).collect();
                    read.sort();
                    read.dedup();
                    inputs
                        .whole
                        .entry((!atom.reads_content()).then_some(read))
                        .or_default()
                        .push((atom.clone(), slot));
                }
            }
        }
        for (index, (attribute, column)) in inputs.columns.iter_mut().enumerate() {
            if !needs_context(attribute) {
                inputs.by_name.entry(attribute.name.clone()).or_default().push(index);
            }
            column.arrange();
        }
        inputs
    }

    fn column(&mut self, attribute: &Arc<Attribute>) -> (usize, &mut Column) {
        let entry = self.columns.entry(attribute.clone());
        (entry.index(), entry.or_default())
    }

    pub fn evaluate(
        &self,
        requests: &[&Request],
        environment: &Environment,
        checks_directives: Plane,
        passed: &mut Vec<Passed>,
        slots: &mut [Plane],
    ) -> Result<()> {
        slots[1..=self.count].fill(Plane::EMPTY);
        if let Some(slot) = self.checks_directives {
            slots[slot] = checks_directives;
        }
        let contexts: Vec<_> = requests.iter().map(|request| Context::new(request, environment)).collect();
        let (cells, unreadable) = self.gather(&contexts, environment.provider.is_some())?;
        passed.resize_with(self.columns.len(), Passed::default);
        let evaluate = |(at, column): (usize, &Column)| {
            column.evaluate(&cells[at], unreadable[at], &mut passed[at], slots) | unreadable[at]
        };
        let stated: Vec<Plane> = self.columns.values().enumerate().map(evaluate).collect();
        let (all, mut bag_ids) = (Plane::first(requests.len()), vec![None; cells.len()]);
        for (read, atoms) in &self.whole {
            let mut alike: HashMap<SmallVec<u32, 4>, Plane> = HashMap::default();
            // Among many attributes, most requests have none of those that an atom reads.
            let stating = |read: &Vec<usize>| read.iter().fold(Plane::EMPTY, |any, &at| any | stated[at]);
            let stating = read.as_ref().map_or(all, stating);
            for row in stating.rows() {
                let mut bag_id = |&at: &usize| {
                    bag_ids[at].get_or_insert_with(|| number_bags(&cells[at], unreadable[at], requests.len()))
                        [row]
                };
                let tuple = read.as_ref().map_or_else(
                    || [row as u32].into_iter().collect(),
                    |read| read.iter().map(&mut bag_id).collect(),
                );
                alike.entry(tuple).or_default().insert(row);
            }
            for rows in alike.into_values().chain([all & !stating]) {
                let Some(context) = rows.first_row().map(|row| &contexts[row]) else { continue };
                atoms
                    .iter()
                    .filter(|(atom, _)| atom.holds(context))
                    .for_each(|&(_, slot)| slots[slot] |= rows);
            }
        }
        Ok(())
    }

    /// Each column's values, and the requests on which it cannot be read.
    fn gather<'a>(
        &self,
        contexts: &[Context<'a>],
        has_provider: bool,
    ) -> Result<(Vec<Cells<'a>>, Vec<Plane>)> {
        let (mut cells, mut unreadable) =
            (vec![Cells::new(); self.columns.len()], vec![Plane::EMPTY; self.columns.len()]);
        let asked: Vec<_> = self
            .columns
            .keys()
            .enumerate()
            .filter(|(_, attribute)| has_provider || needs_context(attribute))
            .collect();
        for (row, context) in contexts.iter().enumerate() {
            for held in context.request().attributes.iter().filter(|_| !has_provider) {
                for &at in self.by_name.get(&held.name).into_iter().flatten() {
                    if self.columns.get_index(at).is_some_and(|(attribute, _)| held.answers(attribute)) {
                        cells[at].extend(held.values.iter().map(|value| (row, Cow::Borrowed(value))));
                    }
                }
            }
            for &(at, attribute) in &asked {
                match context.bag(attribute) {
                    Ok(bag) => cells[at].extend(bag.iter().map(|value| (row, Cow::Owned(value.clone())))),
                    Err(_) if attribute.selector.is_some() => unreadable[at].insert(row),
                    Err(status) => {
                        return Err(Diagnostic::error(
                            "provider",
                            format!("cannot get {attribute}: {status}"),
                        ));
                    }
                }
            }
        }
        Ok((cells, unreadable))
    }
}

/// For each of `attributes`, which all differ, the values that it has in `requests`, in their order.
///
/// It takes time in proportion to what the requests hold, however many attributes they lack.
pub fn values_in(
    attributes: &[Arc<Attribute>],
    requests: &[&Request],
    environment: &Environment,
) -> Result<Vec<Vec<Value>>> {
    let atoms: Vec<_> = attributes.iter().cloned().map(Atom::Present).collect();
    let (inputs, mut values) = (Inputs::new(atoms.iter().enumerate()), vec![Vec::new(); attributes.len()]);
    for block in requests.chunks(BLOCK) {
        let contexts: Vec<_> = block.iter().map(|request| Context::new(request, environment)).collect();
        for (values, cells) in
            values.iter_mut().zip(inputs.gather(&contexts, environment.provider.is_some())?.0)
        {
            values.extend(cells.into_iter().map(|(_, value)| value.into_owned()));
        }
    }
    Ok(values)
}

fn needs_context(attribute: &Attribute) -> bool {
    attribute.selector.is_some() || attribute.is_clock()
}

/// For each request, a number that only those with the same bag share.
fn number_bags(cells: &Cells<'_>, unreadable: Plane, requests: usize) -> Vec<u32> {
    const EMPTY: u32 = 0;
    const UNREADABLE: u32 = 1;
    let mut numbers: Vec<u32> =
        Vec::from_fn(requests, |row| if unreadable.contains(row) { UNREADABLE } else { EMPTY });
    let mut known: HashMap<SmallVec<&Value, 2>, u32> = HashMap::default();
    for bag in cells.chunk_by(|(a, _), (b, _)| a == b) {
        let next = UNREADABLE + 1 + known.len() as u32;
        numbers[bag[0].0] = *known.entry(bag.iter().map(|(_, value)| &**value).collect()).or_insert(next);
    }
    numbers
}

impl Column {
    fn add(&mut self, test: &Test, slot: usize) {
        match test {
            Test::Equal(constant) => {
                self.equal.entry(key_hash(constant)).or_default().push((constant.clone(), slot))
            }
            Test::Order(relation, constant) if !constant.is_nan() => {
                self.bounds.entry(*relation).or_default().push((constant.clone(), slot));
            }
            _ => self.other.push((test.clone(), slot)),
        }
    }

    /// Makes it ready to be evaluated, once every test has been added.
    fn arrange(&mut self) {
        for (relation, bounds) in &mut self.bounds {
            bounds.sort_by(|(a, _), (b, _)| {
                if is_upper_bound(*relation) { a.key().cmp(&b.key()) } else { b.key().cmp(&a.key()) }
            });
        }
        let clues: Vec<_> = self.other.iter().map(|(test, _)| test.clue()).collect();
        self.unclued = (0..clues.len()).filter(|&at| clues[at].is_none()).collect();
        self.clued = Sieve::new(clues.iter().zip(0..).filter_map(|(clue, at)| Some((clue.as_ref()?, at))));
    }

    /// Fills its slots, and gives the requests that have a value.
    fn evaluate(
        &self,
        cells: &Cells<'_>,
        unreadable: Plane,
        passed: &mut Passed,
        slots: &mut [Plane],
    ) -> Plane {
        let (mut present, mut several) = (Plane::EMPTY, Plane::EMPTY);
        for (row, value) in cells {
            if present.contains(*row) { &mut several } else { &mut present }.insert(*row);
            for (constant, slot) in self.equal.get(&key_hash(value)).into_iter().flatten() {
                if constant.key() == value.key() {
                    slots[*slot].insert(*row);
                }
            }
        }
        for (slot, plane) in
            [(self.present, present), (self.single, present & !several), (self.unreadable, unreadable)]
        {
            if let Some(slot) = slot {
                slots[slot] = plane;
            }
        }
        if !self.bounds.is_empty() {
            self.sweep_bounds(cells, slots);
        }
        if !self.other.is_empty() {
            self.test_each_value(cells, passed, slots);
        }
        present
    }

    fn test_each_value(&self, cells: &Cells<'_>, passed: &mut Passed, slots: &mut [Plane]) {
        if passed.len() > REMEMBERED / self.unclued.len().max(64) {
            passed.clear();
        }
        let mut rows_of: HashMap<&Value, Plane> = HashMap::default();
        cells.iter().for_each(|(row, value)| rows_of.entry(value).or_default().insert(*row));
        for (value, rows) in rows_of {
            if !passed.contains_key(value) {
                let mut passing = SmallVec::new();
                let mut try_each = |places: &[usize]| {
                    let tests = places.iter().map(|&at| &self.other[at]);
                    passing
                        .extend(tests.filter(|(test, _)| test.passes(value)).map(|&(_, slot)| slot as u32));
                };
                try_each(&self.unclued);
                self.clued.sift(value, try_each);
                passed.insert(value.clone(), passing);
            }
            passed[value].iter().for_each(|&slot| slots[slot as usize] |= rows);
        }
    }

    fn sweep_bounds(&self, cells: &Cells<'_>, slots: &mut [Plane]) {
        let mut sorted: Vec<_> = cells
            .iter()
            .filter(|(_, value)| !value.is_nan())
            .map(|(row, value)| (value.key(), *row))
            .collect();
        sorted.sort_unstable();
        for (&relation, bounds) in &self.bounds {
            let (mut passing, mut rest) = (Plane::EMPTY, &sorted[..]);
            for (bound, slot) in bounds {
                while let Some(((key, row), after)) =
                    if is_upper_bound(relation) { rest.split_first() } else { rest.split_last() }
                    && relation.holds(key.cmp(&bound.key()))
                {
                    passing.insert(*row);
                    rest = after;
                }
                slots[*slot] = passing;
            }
        }
    }
}
