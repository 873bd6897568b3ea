//! Maps, which share with their earlier selves what a change leaves alone once they have grown large.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rpds::RedBlackTreeMapSync;

use super::Value;

/// A map that grows past this many entries is no longer copied at each change.
const MAX_COPIED: usize = 128;

/// A map, sorted by key.
#[derive(Clone, Debug)]
pub struct Map(Held);

#[derive(Clone, Debug)]
enum Held {
    Flat(Arc<[(Value, Value)]>),
    Grown(Arc<Grown>),
}

#[derive(Debug)]
struct Grown {
    tree: RedBlackTreeMapSync<Value, Value>,
    /// Made when first asked for.
    flat: OnceLock<Vec<(Value, Value)>>,
}

impl Map {
    fn grown(tree: RedBlackTreeMapSync<Value, Value>) -> Self {
        Self(Held::Grown(Arc::new(Grown { tree, flat: OnceLock::new() })))
    }

    /// Itself, in the form that is not copied at each change if it is large.
    pub(crate) fn ready_to_change(self) -> Self {
        if self.size() > MAX_COPIED { Self::grown(self.entries().iter().cloned().collect()) } else { self }
    }

    /// Its keys and values, in the order of the keys.
    #[inline]
    pub fn entries(&self) -> &[(Value, Value)] {
        match &self.0 {
            Held::Flat(entries) => entries,
            Held::Grown(own) => {
                own.flat.get_or_init(|| own.tree.iter().map(|(a, b)| (a.clone(), b.clone())).collect())
            }
        }
    }

    pub(crate) fn size(&self) -> usize {
        if let Held::Grown(own) = &self.0 { own.tree.size() } else { self.entries().len() }
    }

    /// Whether every key has the type of `key`. Keys are sorted by type first, so the ends tell.
    pub(crate) fn has_only_keys_like(&self, key: &Value) -> bool {
        let ends = match &self.0 {
            Held::Flat(entries) => [entries.first(), entries.last()].map(|end| Some(&end?.0)),
            Held::Grown(own) => [own.tree.first(), own.tree.last()].map(|end| Some(end?.0)),
        };
        ends.into_iter().flatten().all(|end| std::mem::discriminant(end) == std::mem::discriminant(key))
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        let key = &*key.as_key();
        match &self.0 {
            Held::Flat(entries) => {
                Some(&entries[entries.binary_search_by(|(held, _)| held.cmp(key)).ok()?].1)
            }
            Held::Grown(own) => own.tree.get(key),
        }
    }

    /// The same keys, each with what `replace` makes of its value.
    pub(crate) fn with_values(&self, mut replace: impl FnMut(&Value) -> Value) -> Self {
        Self(Held::Flat(self.entries().iter().map(|(key, value)| (key.clone(), replace(value))).collect()))
    }

    /// Itself without exactly this key.
    pub(crate) fn without(&self, key: &Value) -> Self {
        match &self.0 {
            Held::Flat(entries) => {
                Self(Held::Flat(entries.iter().filter(|(held, _)| held != key).cloned().collect()))
            }
            Held::Grown(own) => Self::grown(own.tree.remove(key)),
        }
    }

    /// The value of `key` to change, added as null if it is absent. What is shared is copied first.
    pub fn entry(&mut self, key: &Value) -> &mut Value {
        let (is_new, key) = (self.get(key).is_none(), key.as_key());
        let added = is_new.then(|| ((*key).clone(), Value::Null));
        match &self.0 {
            Held::Grown(own) => {
                *self = Self::grown(added.map_or_else(|| own.tree.clone(), |(a, b)| own.tree.insert(a, b)))
            }
            Held::Flat(_) if !is_new => {}
            Held::Flat(entries) if entries.len() < MAX_COPIED => {
                let (before, after) = entries.split_at(entries.partition_point(|(held, _)| *held < *key));
                self.0 =
                    Held::Flat(before.iter().cloned().chain(added).chain(after.iter().cloned()).collect());
            }
            Held::Flat(entries) => *self = Self::grown(entries.iter().cloned().chain(added).collect()),
        }
        match &mut self.0 {
            Held::Flat(entries) => {
                let at = entries.partition_point(|(held, _)| *held < *key);
                &mut Arc::make_mut(entries)[at].1
            }
            Held::Grown(own) => {
                Arc::get_mut(own).and_then(|own| own.tree.get_mut(&*key)).expect("it was just made")
            }
        }
    }
}

impl Default for Map {
    fn default() -> Self {
        Self(Held::Flat(Arc::default()))
    }
}

/// Of several values for one key, the first is kept.
impl FromIterator<(Value, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Value, Value)>>(entries: I) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.as_key().into_owned(), value));
        Self(Held::Flat(entries.sorted_by(|a, b| a.0.cmp(&b.0)).dedup_by(|a, b| a.0 == b.0).collect()))
    }
}

impl PartialEq for Map {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.size() == other.size()
            && (std::ptr::eq(self.entries(), other.entries()) || self.entries() == other.entries())
    }
}

impl Eq for Map {}

impl PartialOrd for Map {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Map {
    fn cmp(&self, other: &Self) -> Ordering {
        self.entries().cmp(other.entries())
    }
}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_map_that_grows_holds_what_a_plain_one_does_and_leaves_its_earlier_selves_alone() {
        let (mut map, mut plain, mut earlier) = (Map::default(), BTreeMap::new(), Vec::new());
        for step in 0..900_i64 {
            let key = Value::Int(step * step % 499);
            if step % 5 == 4 {
                map = map.without(&key);
                plain.remove(&key);
            } else {
                *map.entry(&key) = Value::Int(step);
                plain.insert(key.clone(), Value::Int(step));
            }
            assert_eq!((map.get(&key), map.size()), (plain.get(&key), plain.len()));
            assert!(map.has_only_keys_like(&key) && !map.has_only_keys_like(&Value::Null));
            earlier.push((map.clone(), Map::from_iter(plain.clone())));
            assert_eq!(map.entries(), Vec::from_iter(plain.clone()));
        }
        std::assert_matches!(map.0, Held::Grown(_));
        assert!(earlier.iter().all(|(map, plain)| map == plain));
    }
}
