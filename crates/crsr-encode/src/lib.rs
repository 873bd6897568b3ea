//! An XACML policy as a bit vector, and what each bit stands for.
//!
//! Bits follow document order, and a referenced policy has its bits where it is first used. The set
//! that joins a folder of policies has no text, and so no bit.

mod bit;
mod stats;

pub use bit::{Bit, Part};
pub use stats::Stats;

use bitvec::prelude::{BitSlice, BitVec};
use crsr_xacml::Policy;
use crsr_xacml::edit::{Change, Edit};
use crsr_xacml::model::{Body, Effect, NodeId};

/// A policy's bit vector.
#[derive(Clone, Debug, Default)]
pub struct Encoding {
    bits: Vec<Bit>,
    /// The first spelling, in which the bits of `either` are 0.
    vector: BitVec,
    /// The combining bits of algorithms under which neither effect wins.
    either: BitVec,
    /// Where the bits of each node start, and lastly where they all end.
    starts: Vec<usize>,
}

impl Encoding {
    /// Encodes `policy`.
    pub fn new(policy: &Policy) -> Self {
        let mut encoding = Self::default();
        for (id, node) in policy.nodes() {
            encoding.starts.push(encoding.bits.len());
            let (part, effect) = match &node.body {
                Body::Rule(rule) => (Part::Effect, Some(rule.effect)),
                Body::Group(group) if !node.span.is_none() => (Part::Combining, group.algorithm.winner()),
                _ => continue,
            };
            encoding.push(id, part, effect.map(|effect| effect == Effect::Permit));
            node.target.matches().for_each(|(at, _)| encoding.push(id, Part::Match(at), Some(true)));
            if node.condition().is_some() {
                encoding.push(id, Part::Condition, Some(true));
            }
        }
        encoding.starts.push(encoding.bits.len());
        encoding
    }

    fn push(&mut self, node: NodeId, part: Part, value: Option<bool>) {
        self.bits.push(Bit { node, part });
        self.vector.push(value == Some(true));
        self.either.push(value.is_none());
    }

    /// What each bit stands for.
    pub fn bits(&self) -> &[Bit] {
        &self.bits
    }

    /// The bits of one node, without its children's: first its effect or combining bit.
    pub fn bits_of(&self, node: NodeId) -> &[Bit] {
        &self.bits[self.starts[node.index()]..self.starts[node.index() + 1]]
    }

    /// The vector, in its first spelling.
    pub fn vector(&self) -> &BitSlice {
        &self.vector
    }

    /// The value of the bit at `index`; none if it may be spelt either way.
    pub fn value(&self, index: usize) -> Option<bool> {
        (!self.either[index]).then(|| self.vector[index])
    }

    /// The vector as digits: once, or twice if some bits may be either, first with those 0 and then 1.
    pub fn spellings(&self) -> Vec<String> {
        self.spellings_after(&[])
    }

    /// The spellings once `edits` have flipped effects and removed Matches or conditions.
    pub fn spellings_after(&self, edits: &[Edit]) -> Vec<String> {
        let mut vector = self.vector.clone();
        for index in edits.iter().flat_map(|edit| self.flipped_by(edit)) {
            let flipped = !vector[index];
            vector.set(index, flipped);
        }
        let digits = |vector: &BitSlice| vector.iter().map(|bit| if *bit { '1' } else { '0' }).collect();
        let mut spellings = vec![digits(&vector)];
        if self.either.any() {
            spellings.push(digits(&(vector | &self.either)));
        }
        spellings
    }

    fn flipped_by(&self, edit: &Edit) -> Vec<usize> {
        let (node, part) = match edit {
            Edit::FlipAllEffects => {
                return (0..self.bits.len()).filter(|&index| self.bits[index].part == Part::Effect).collect();
            }
            Edit::Node(node, Change::FlipEffect) => (*node, Part::Effect),
            Edit::Node(node, Change::RemoveMatch(at)) => (*node, Part::Match(*at)),
            Edit::Node(node, Change::SetCondition(None)) => (*node, Part::Condition),
            Edit::Node(..) => return Vec::new(),
        };
        self.bits.binary_search(&Bit { node, part }).into_iter().collect()
    }

    /// The edits that turn `policy` into the one that `vector` spells; none if the lengths differ.
    pub fn decode(&self, policy: &Policy, vector: &BitSlice) -> Option<Vec<Edit>> {
        (vector.len() == self.bits.len()).then(|| {
            let flipped = self.vector.clone() ^ vector;
            flipped.iter_ones().filter_map(|index| self.bits[index].flip(policy)).collect()
        })
    }
}
