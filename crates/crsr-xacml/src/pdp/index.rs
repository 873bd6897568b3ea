//! Finds the few children of a group whose targets could match a request.
//!
//! A child is left out only if its target is certainly "No match": it has an AnyOf each of whose
//! AllOfs has an equality Match that is false. Such a child changes no fold.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::eval::Context;
use crate::function::Operation;
use crate::model::{Attribute, Child, Dialect, Match, Node, Policy};
use crate::value::{Key, Value};

/// Below this many children, testing each is as quick as a look-up.
const MIN_CHILDREN: usize = 4;

pub(super) type Positions = SmallVec<[u32; 16]>;

#[derive(Debug, Default)]
pub(super) struct Index {
    /// The children that have no such AnyOf.
    always: Vec<u32>,
    columns: Vec<Column>,
}

/// The children that hang on one attribute.
#[derive(Debug)]
struct Column {
    attribute: Arc<Attribute>,
    /// By the hash of a value: a collision only adds a candidate.
    by_value: HashMap<u64, Vec<u32>>,
    /// Those whose target may be Indeterminate if the attribute is absent.
    if_absent: Vec<u32>,
    /// Those whose target may be Indeterminate if it cannot be fetched.
    if_failing: Vec<u32>,
}

#[inline]
fn hash(value: &Value) -> u64 {
    match value.key() {
        Key::Bytes(bytes) => xxhash_rust::xxh3::xxh3_64(bytes),
        Key::Number(number) => number as u64,
    }
}

fn is_key(test: &Match) -> bool {
    test.function.operation() == Operation::Equal && test.attribute.attribute.selector.is_none()
}

/// Whether a Match fails only when its attribute cannot be had.
fn is_total(test: &Match) -> bool {
    !test.function.reads_content()
        && test.function.operation() != Operation::Custom
        && test.attribute.attribute.selector.is_none()
}

fn identity(test: &Match) -> (&Attribute, Key<'_>) {
    (&test.attribute.attribute, test.value.key())
}

/// One Match from each AllOf of the AnyOf that the fewest siblings share.
fn rarest_keys<'a>(
    node: &'a Node,
    shared_by: &HashMap<(&Attribute, Key<'_>), usize>,
) -> Option<Vec<&'a Match>> {
    let sharers = |test: &&Match| shared_by.get(&identity(test)).copied().unwrap_or_default();
    let choices = node.target.any_ofs.iter().filter_map(|any_of| {
        let rarest = |tests: &'a [Match]| tests.iter().filter(|test| is_key(test)).min_by_key(sharers);
        any_of.all_ofs.iter().map(|all_of| rarest(&all_of.matches)).collect::<Option<Vec<_>>>()
    });
    choices.min_by_key(|keys| keys.iter().map(sharers).sum::<usize>())
}

fn push_once(positions: &mut Vec<u32>, position: u32) {
    if positions.last() != Some(&position) {
        positions.push(position);
    }
}

impl Index {
    pub(super) fn new(policy: &Policy, children: &[Child]) -> Self {
        if children.len() < MIN_CHILDREN {
            return Self { always: (0..children.len() as u32).collect(), columns: Vec::new() };
        }
        let nodes = || children.iter().map(|child| policy.node(child.node));
        let mut shared_by = HashMap::default();
        for (_, test) in nodes().flat_map(|node| node.target.matches()).filter(|(_, test)| is_key(test)) {
            *shared_by.entry(identity(test)).or_default() += 1;
        }
        let (mut index, mut column_of) = (Self::default(), HashMap::default());
        for (position, node) in (0..).zip(nodes()) {
            // Before 3.0 an error anywhere in the target beats a mismatch, so every Match is watched.
            let legacy = node.target.matches().map(|(_, test)| test).filter(|_| node.dialect < Dialect::V3);
            let watched: Vec<&Match> = legacy.collect();
            let Some(keys) =
                rarest_keys(node, &shared_by).filter(|_| watched.iter().all(|test| is_total(test)))
            else {
                index.always.push(position);
                continue;
            };
            for (nth, test) in keys.iter().chain(&watched).enumerate() {
                let attribute = &test.attribute.attribute;
                let at = *column_of.entry(attribute).or_insert_with(|| {
                    let (attribute, by_value) = (attribute.clone(), HashMap::default());
                    index.columns.push(Column {
                        attribute,
                        by_value,
                        if_absent: Vec::new(),
                        if_failing: Vec::new(),
                    });
                    index.columns.len() - 1
                });
                let column = &mut index.columns[at];
                push_once(&mut column.if_failing, position);
                if test.attribute.must_be_present {
                    push_once(&mut column.if_absent, position);
                }
                if nth < keys.len() {
                    push_once(column.by_value.entry(hash(&test.value)).or_default(), position);
                }
            }
        }
        index
    }

    /// The positions of the children to evaluate, in order. `found` is scratch space.
    #[inline(always)]
    pub(super) fn candidates<'a>(
        &'a self,
        context: &Context<'_>,
        found: &'a mut Positions,
    ) -> Candidates<'a> {
        // Usually one list is all there is, and it need not be copied.
        let mut only: &[u32] = &[];
        let mut add = |list: &'a [u32]| match (only, list) {
            (_, []) => {}
            ([], _) => only = list,
            _ => found.extend_from_slice(list),
        };
        for column in &self.columns {
            let list_of = |value: &Value| column.by_value.get(&hash(value)).map_or(&[][..], Vec::as_slice);
            let mut is_carried = false;
            for held in context.request().attributes.iter().filter(|held| held.answers(&column.attribute)) {
                is_carried |= !held.values.is_empty();
                held.values.iter().for_each(|value| add(list_of(value)));
            }
            if is_carried {
                continue;
            }
            match context.bag(&column.attribute).as_deref() {
                Ok([]) => add(&column.if_absent),
                Ok(supplied) => supplied.iter().for_each(|value| add(list_of(value))),
                Err(_) => add(&column.if_failing),
            }
        }
        if !found.is_empty() {
            found.extend_from_slice(only);
            found.sort();
            found.dedup();
            only = found;
        }
        Candidates([only, &self.always])
    }
}

/// Two sorted lists with nothing in common, merged only as far as the fold goes.
#[derive(Default)]
pub(super) struct Candidates<'a>([&'a [u32]; 2]);

impl Iterator for Candidates<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let [first, second] = &mut self.0;
        let is_first = first.first().is_some_and(|a| second.first().is_none_or(|b| a < b));
        if is_first { first } else { second }.split_off_first().copied()
    }
}
