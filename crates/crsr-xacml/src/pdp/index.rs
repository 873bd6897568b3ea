//! Finds the few children of a group that could apply to a request, or the few alternatives of a
//! wide target that could match it.
//!
//! A child is left out only if it certainly changes no fold: its target is "No match", it is a rule
//! whose condition is false, or it has no target and one of those is so of all that it holds.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::keys::Tests;
use super::needs::{KeyTest, Test};
use crate::eval::Context;
use crate::function::Sieve;
use crate::model::Attribute;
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
    detours: Vec<Detour>,
}

/// For requests on which many keys fail by one attribute, an index that avoids it.
#[derive(Debug)]
struct Detour {
    attribute: Arc<Attribute>,
    /// Whether they fail with several values too, and not only with none.
    is_single: bool,
    /// Made when first needed.
    index: OnceLock<Index>,
}

/// The children that hang on one attribute.
#[derive(Debug)]
struct Column {
    attribute: Arc<Attribute>,
    /// By the hash of a value: a collision only adds a candidate.
    by_value: HashMap<u64, Vec<u32>>,
    by_clue: Sieve<u32>,
    /// Those that may be Indeterminate if the attribute is absent.
    if_absent: Vec<u32>,
    /// Those that may be so if it has several values.
    if_several: Vec<u32>,
    /// Those that may be so if it cannot be fetched.
    if_failing: Vec<u32>,
}

#[inline]
fn hash(key: Key<'_>) -> u64 {
    match key {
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
    fn new(attribute: &Arc<Attribute>, tests: &[(u32, &Test<'_>)]) -> Self {
        let (mut by_value, mut clued) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        let [mut if_absent, mut if_several, mut if_failing] = [(); 3].map(|()| Vec::new());
        for &(position, test) in tests {
            push_once(&mut if_failing, position);
            if test.used.must_be_present || test.is_single {
                push_once(&mut if_absent, position);
            }
            if test.is_single {
                push_once(&mut if_several, position);
            }
            match &test.key {
                Some(KeyTest::Equal(key)) => push_once(by_value.entry(hash(*key)).or_default(), position),
                Some(KeyTest::Holds(clue)) => clued.push((clue, position)),
                None => {}
            }
        }
        let mut seen = foldhash::HashSet::default();
        let by_clue =
            Sieve::new(clued.into_iter().filter(|(clue, position)| seen.insert((&clue.longest, *position))));
        Self { attribute: attribute.clone(), by_value, by_clue, if_absent, if_several, if_failing }
    }

    #[inline(always)]
    fn of_value<'a>(&'a self, value: &Value, add: &mut impl FnMut(&'a [u32])) {
        self.by_value.get(&hash(value.key())).into_iter().for_each(|list| add(list));
        self.by_clue.sift(value, add);
    }

    /// Gives `add` the lists of children that the request lets through.
    #[inline(always)]
    fn lists<'a>(&'a self, context: &Context<'_>, add: &mut impl FnMut(&'a [u32])) {
        let mut count = 0;
        for held in context.request().attributes.iter().filter(|held| held.answers(&self.attribute)) {
            count += held.values.len();
            held.values.iter().for_each(|value| self.of_value(value, add));
        }
        if count == 0 {
            match context.bag(&self.attribute).as_deref() {
                Ok([]) => add(&self.if_absent),
                Ok(supplied) => {
                    count = supplied.len();
                    supplied.iter().for_each(|value| self.of_value(value, add))
                }
                Err(_) => add(&self.if_failing),
            }
        }
        if count > 1 {
            add(&self.if_several);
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
            for test in tests.iter().flatten() {
                columns.entry(&test.used.attribute).or_default().push((position, test));
            }
        }
        let tries_each = has_provider || columns.len() <= MAX_TRIED;
        for column in columns.iter().map(|(attribute, tests)| Column::new(attribute, tests)) {
            let is_many = |list: &[u32]| list.len() > MAX_IF_ABSENT.max(children.len() / 8);
            if is_many(&column.if_absent) {
                let (attribute, is_single) = (column.attribute.clone(), is_many(&column.if_several));
                index.detours.push(Detour { attribute, is_single, index: OnceLock::new() });
            }
            if tries_each || column.attribute.is_clock() || !column.if_absent.is_empty() {
                index.columns.push(column);
            } else {
                index.by_name.entry(column.attribute.name.clone()).or_default().push(column);
            }
        }
        index
    }

    /// Itself or, for a request on which many of its keys fail, one that `avoiding` makes without those.
    #[inline]
    pub(super) fn for_request(
        &self,
        request: &Request,
        avoiding: impl Fn(&[Arc<Attribute>]) -> Self,
    ) -> &Self {
        let (mut index, mut avoided) = (self, SmallVec::<_, MAX_AVOIDED>::new());
        let fails_many = |Detour { attribute, is_single, .. }: &Detour| {
            let held = request.attributes.iter().filter(|held| held.answers(attribute));
            let count: usize = held.map(|held| held.values.len()).sum();
            count == 0 || *is_single && count > 1
        };
        while avoided.len() < MAX_AVOIDED
            && let Some(detour) =
                index.detours.iter().find(|one| fails_many(one) && !avoided.contains(&one.attribute))
        {
            avoided.push(detour.attribute.clone());
            index = detour.index.get_or_init(|| avoiding(&avoided));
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
