//! Finds the few children of a group that could apply to a request, or the few alternatives of a
//! wide target that could match it.
//!
//! A child is left out only if it certainly changes no fold: its target is "No match", or it has no
//! target and that is so of all that it holds.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::keys::{KeyTest, Tests};
use crate::eval::Context;
use crate::function::Sieve;
use crate::model::{Attribute, Match};
use crate::name::AttributeName;
use crate::request::Request;
use crate::value::{Key, Value};

/// With more columns, it is quicker to look up those that a request names than to try each.
const MAX_TRIED: usize = 8;

/// A missing attribute that lets more children through than this, and an eighth of all, is worth another index.
const MAX_IF_ABSENT: usize = 64;

/// The most attributes that an index avoids.
const MAX_AVOIDED: usize = 2;

pub(super) type Positions = SmallVec<u32, 16>;

#[derive(Debug, Default)]
pub(super) struct Index {
    /// The children that have no keys.
    always: Vec<u32>,
    columns: Vec<Column>,
    /// Further columns, which add nothing unless a request or the provider has their attribute.
    by_name: HashMap<AttributeName, Vec<Column>>,
    /// For requests that lack an attribute which many keys require, an index that avoids it. Made when first needed.
    detours: Vec<(Arc<Attribute>, OnceLock<Index>)>,
}

/// The children that hang on one attribute.
#[derive(Debug)]
struct Column {
    attribute: Arc<Attribute>,
    /// By the hash of a value: a collision only adds a candidate.
    by_value: HashMap<u64, Vec<u32>>,
    by_clue: Sieve<u32>,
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

fn push_once(positions: &mut Vec<u32>, position: u32) {
    if positions.last() != Some(&position) {
        positions.push(position);
    }
}

impl Column {
    /// `tests` are of `attribute` and in order of position. Those without a key only fail with it.
    fn new(attribute: &Arc<Attribute>, tests: &[(u32, &Match, Option<&KeyTest<'_>>)]) -> Self {
        let (mut by_value, mut clued) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        let (mut if_absent, mut if_failing) = (Vec::new(), Vec::new());
        for &(position, test, key) in tests {
            push_once(&mut if_failing, position);
            if test.attribute.must_be_present {
                push_once(&mut if_absent, position);
            }
            match key {
                Some(KeyTest::Equal(_)) => {
                    push_once(by_value.entry(hash(&test.value)).or_default(), position)
                }
                Some(KeyTest::Holds(clue)) => clued.push((clue, position)),
                None => {}
            }
        }
        let mut seen = foldhash::HashSet::default();
        let by_clue =
            Sieve::new(clued.into_iter().filter(|(clue, position)| seen.insert((&clue.longest, *position))));
        Self { attribute: attribute.clone(), by_value, by_clue, if_absent, if_failing }
    }

    #[inline(always)]
    fn of_value<'a>(&'a self, value: &Value, add: &mut impl FnMut(&'a [u32])) {
        self.by_value.get(&hash(value)).into_iter().for_each(|list| add(list));
        self.by_clue.sift(value, add);
    }

    /// Gives `add` the lists of children that the request lets through.
    #[inline(always)]
    fn lists<'a>(&'a self, context: &Context<'_>, add: &mut impl FnMut(&'a [u32])) {
        let mut is_carried = false;
        for held in context.request().attributes.iter().filter(|held| held.answers(&self.attribute)) {
            is_carried |= !held.values.is_empty();
            held.values.iter().for_each(|value| self.of_value(value, add));
        }
        if !is_carried {
            match context.bag(&self.attribute).as_deref() {
                Ok([]) => add(&self.if_absent),
                Ok(supplied) => supplied.iter().for_each(|value| self.of_value(value, add)),
                Err(_) => add(&self.if_failing),
            }
        }
    }
}

impl Index {
    /// `has_provider` says whether an attribute that a request lacks may yet have values.
    pub(super) fn new(children: &[Option<Tests<'_>>], has_provider: bool) -> Self {
        let mut index = Self::default();
        let mut columns = IndexMap::<_, Vec<_>, RandomState>::default();
        for (position, tests) in (0..).zip(children) {
            index.always.extend(tests.is_none().then_some(position));
            for (test, key) in tests.iter().flatten() {
                columns.entry(&test.attribute.attribute).or_default().push((position, *test, key.as_ref()));
            }
        }
        let tries_each = has_provider || columns.len() <= MAX_TRIED;
        for column in columns.iter().map(|(attribute, tests)| Column::new(attribute, tests)) {
            if column.if_absent.len() > MAX_IF_ABSENT.max(children.len() / 8) {
                index.detours.push((column.attribute.clone(), OnceLock::new()));
            }
            if tries_each || column.attribute.is_clock() || !column.if_absent.is_empty() {
                index.columns.push(column);
            } else {
                index.by_name.entry(column.attribute.name.clone()).or_default().push(column);
            }
        }
        index
    }

    /// Itself or, for a request that lacks what its keys require, one that `avoiding` makes without those.
    #[inline]
    pub(super) fn for_request(
        &self,
        request: &Request,
        avoiding: impl Fn(&[Arc<Attribute>]) -> Self,
    ) -> &Self {
        let (mut index, mut avoided) = (self, SmallVec::<_, MAX_AVOIDED>::new());
        let is_lacking =
            |attribute: &Attribute| !request.attributes.iter().any(|held| held.answers(attribute));
        while avoided.len() < MAX_AVOIDED
            && let Some((lacking, detour)) =
                index.detours.iter().find(|(one, _)| is_lacking(one) && !avoided.contains(one))
        {
            avoided.push(lacking.clone());
            index = detour.get_or_init(|| avoiding(&avoided));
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
            _ => found.extend_from_slice_copy(list),
        };
        self.columns.iter().for_each(|column| column.lists(context, &mut add));
        if !self.by_name.is_empty() {
            let named = context.request().attributes.iter().filter_map(|held| self.by_name.get(&held.name));
            named.flatten().for_each(|column| column.lists(context, &mut add));
        }
        if !found.is_empty() {
            found.extend_from_slice_copy(only);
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
