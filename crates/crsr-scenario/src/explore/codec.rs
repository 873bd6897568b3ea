//! States as a few bytes each. Two states are equal exactly if their bytes are.
//!
//! A value is written against the one that stands in its place in the first state, so what has not
//! changed takes one byte, and a map with the same keys does not repeat them.

use std::sync::Mutex;

use compact_str::CompactString;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::expr::VarSet;
use crate::lock;
use crate::model::State;
use crate::value::{Map, Value};
use crate::yaml::Node;

/// The most bytes, and the deepest nesting, of one state.
const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 128;

const AS_BASE: u8 = 0;
const NULL: u8 = 1;
const FALSE: u8 = 2;
const TRUE: u8 = 3;
const INT: u8 = 4;
const WORD: u8 = 5;
const TEXT: u8 = 6;
const LIST: u8 = 7;
const MAP: u8 = 8;
const KEYS_AS_BASE: u8 = 9;
const RARE: u8 = 10;

pub(super) struct Codec {
    first: State,
    /// The texts in the model's file, which are nearly all that its states hold.
    words: IndexSet<CompactString, RandomState>,
    /// Doubles, times and spelt numbers. Their order depends on the threads, and shows nowhere.
    rare: Mutex<IndexSet<Value, RandomState>>,
}

/// A state, with the bytes of each of its variables.
pub(super) struct Unpacked<'a> {
    pub state: State,
    parts: Vec<&'a [u8]>,
}

#[inline]
fn put(tag: u8, mut number: u64, out: &mut Vec<u8>) {
    out.push(tag);
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
fn take_byte(bytes: &mut &[u8]) -> u8 {
    *bytes.split_off_first().expect("the codec wrote these bytes")
}

fn take_number(bytes: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = take_byte(bytes);
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}

fn has_same_keys(a: &Map, b: &Map) -> bool {
    a.size() == b.size() && a.entries().iter().zip(b.entries()).all(|(a, b)| a.0 == b.0)
}

impl Codec {
    pub fn new(first: &State, document: &Node) -> Self {
        let mut words = IndexSet::default();
        document.each_text(&mut |text| _ = words.insert(text.into()));
        Self { first: first.clone(), words, rare: Mutex::default() }
    }

    /// The bytes of the first state.
    pub fn first(&self) -> Vec<u8> {
        vec![AS_BASE; self.first.len()]
    }

    /// Makes `out` the bytes of `after`, which differs from `before` only in `written`. None if it is too large.
    pub fn pack(
        &self,
        before: &Unpacked<'_>,
        after: &State,
        written: VarSet,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        out.clear();
        for (variable, value) in after.iter().enumerate() {
            if written.meets(VarSet::of(variable)) {
                self.write(value, &self.first[variable], MAX_DEPTH, out)?;
            } else {
                out.extend_from_slice(before.parts[variable]);
            }
        }
        (out.len() <= MAX_BYTES).then_some(())
    }

    fn write(&self, value: &Value, base: &Value, levels: usize, out: &mut Vec<u8>) -> Option<()> {
        let levels = levels.checked_sub(1).filter(|_| out.len() <= MAX_BYTES)?;
        match (value, base) {
            _ if value == base => out.push(AS_BASE),
            (Value::Null, _) => out.push(NULL),
            (Value::Bool(boolean), _) => out.push(if *boolean { TRUE } else { FALSE }),
            (Value::Int(int), _) => put(INT, ((int << 1) ^ (int >> 63)).cast_unsigned(), out),
            (Value::Text(text), _) => match self.words.get_index_of(text) {
                Some(word) => put(WORD, word as u64, out),
                None => {
                    put(TEXT, text.len() as u64, out);
                    out.extend_from_slice(text.as_bytes());
                }
            },
            (Value::List(items), _) => {
                put(LIST, items.len() as u64, out);
                items.iter().try_for_each(|item| self.write(item, &Value::Null, levels, out))?;
            }
            (Value::Map(map), Value::Map(base)) if has_same_keys(map, base) => {
                out.push(KEYS_AS_BASE);
                let mut pairs = map.entries().iter().zip(base.entries());
                pairs.try_for_each(|(entry, base)| self.write(&entry.1, &base.1, levels, out))?;
            }
            (Value::Map(map), _) => {
                put(MAP, map.entries().len() as u64, out);
                let mut parts = map.entries().iter().flat_map(|(key, value)| [key, value]);
                parts.try_for_each(|part| self.write(part, &Value::Null, levels, out))?;
            }
            _ => put(RARE, lock(&self.rare).insert_full(value.clone()).0 as u64, out),
        }
        Some(())
    }

    pub fn unpack<'a>(&self, mut bytes: &'a [u8]) -> Unpacked<'a> {
        let mut parts = Vec::with_capacity(self.first.len());
        let values = self.first.iter().map(|base| {
            let start = bytes;
            let value = self.read(base, &mut bytes);
            parts.push(&start[..start.len() - bytes.len()]);
            value
        });
        Unpacked { state: values.collect(), parts }
    }

    fn read(&self, base: &Value, bytes: &mut &[u8]) -> Value {
        match (take_byte(bytes), base) {
            (AS_BASE, _) => base.clone(),
            (NULL, _) => Value::Null,
            (tag @ (FALSE | TRUE), _) => Value::Bool(tag == TRUE),
            (INT, _) => {
                let folded = take_number(bytes);
                Value::Int((folded >> 1).cast_signed() ^ -(folded & 1).cast_signed())
            }
            (WORD, _) => Value::Text(self.words[take_number(bytes) as usize].clone()),
            (TEXT, _) => {
                let length = take_number(bytes) as usize;
                Value::Text(CompactString::from_utf8_lossy(bytes.split_off(..length).unwrap_or_default()))
            }
            (LIST, _) => (0..take_number(bytes) as usize).map(|_| self.read(&Value::Null, bytes)).collect(),
            (KEYS_AS_BASE, Value::Map(base)) => Value::Map(base.with_values(|base| self.read(base, bytes))),
            (MAP, _) => {
                let count = take_number(bytes);
                let mut part = || self.read(&Value::Null, bytes);
                Value::Map((0..count).map(|_| (part(), part())).collect())
            }
            _ => lock(&self.rare)[take_number(bytes) as usize].clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crsr_xacml::Source;
    use proptest::prelude::*;

    use super::*;

    fn value() -> impl Strategy<Value = Value> {
        let text = || prop::sample::select(vec!["known", "a", "é"]).prop_map(Value::from);
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::Bool),
            prop::sample::select(vec![0, -1, 200, i64::MIN, i64::MAX]).prop_map(Value::Int),
            prop::sample::select(vec!["1.5", "1.50"]).prop_map(Value::infer),
            text(),
        ];
        leaf.prop_recursive(3, 12, 3, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from_iter),
                prop::collection::vec((text(), inner), 0..3).prop_map(|map| Value::Map(Map::from_iter(map))),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_packed_state_unpacks_to_itself(first in value(), kept in value(), later in value()) {
            let document = Node::parse(Source::new("m", "known")).unwrap();
            let codec = Codec::new(&State::from_iter([first, kept.clone()]), &document);
            let (start, after, mut bytes) = (codec.first(), State::from_iter([later, kept]), Vec::new());
            codec.pack(&codec.unpack(&start), &after, VarSet::of(0), &mut bytes).unwrap();
            prop_assert_eq!(bytes == start, after == codec.first);
            prop_assert_eq!(codec.unpack(&bytes).state, after);
        }
    }
}
