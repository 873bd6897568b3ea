//! A set of packed states, numbered in the order in which they were added.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

/// How a state was first reached.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// The state before it; for the first state, itself.
    pub parent: u32,
    pub depth: u32,
}

#[derive(Default)]
pub(super) struct Store {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    origins: Vec<Origin>,
    numbers: HashTable<u32>,
}

fn slice<'a>(bytes: &'a [u8], ends: &[usize], state: usize) -> &'a [u8] {
    &bytes[state.checked_sub(1).map_or(0, |before| ends[before])..ends[state]]
}

impl Store {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The bytes of all its states together.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn get(&self, state: usize) -> &[u8] {
        slice(&self.bytes, &self.ends, state)
    }

    pub fn origin(&self, state: usize) -> Origin {
        self.origins[state]
    }

    pub fn contains(&self, packed: &[u8]) -> bool {
        self.numbers.find(xxh3_64(packed), |&held| self.get(held as usize) == packed).is_some()
    }

    /// Adds a state that it does not contain.
    pub fn push(&mut self, packed: &[u8], origin: Origin) {
        let number = self.len() as u32;
        self.bytes.extend_from_slice(packed);
        self.ends.push(self.bytes.len());
        self.origins.push(origin);
        let hash_of = |&held: &u32| xxh3_64(slice(&self.bytes, &self.ends, held as usize));
        self.numbers.insert_unique(xxh3_64(packed), number, hash_of);
    }
}
