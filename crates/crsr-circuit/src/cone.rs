//! The gates that some wires depend on, and copies of them in another circuit.

use crsr_xacml::logic::Logic;
use fixedbitset::FixedBitSet;

use crate::gates::{Circuit, Gate, Lit};

const BITS: usize = usize::BITS as usize;

/// Some gates of a circuit, with all that they read and gate 0. It costs a bit for each other gate.
pub struct Cone {
    gates: FixedBitSet,
    /// For each word that has a gate, the place of its first bit.
    starts: Vec<u32>,
    size: usize,
    places: usize,
}

impl Cone {
    /// The number of its gates.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether it has the gate with this index.
    #[inline]
    pub fn contains(&self, gate: usize) -> bool {
        self.gates.contains(gate)
    }

    /// The index of each of its gates, in order.
    pub fn gates(&self) -> impl Iterator<Item = usize> {
        self.gates.ones()
    }

    /// A list with `value` at the [`place`](Self::place) of each gate.
    pub fn table<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.places]
    }

    /// Where a [`table`](Self::table) has one of its gates.
    #[inline]
    pub fn place(&self, gate: usize) -> usize {
        self.starts[gate / BITS] as usize + gate % BITS
    }
}

impl Circuit {
    /// The gates that `outputs` depend on.
    pub fn cone(&self, outputs: impl IntoIterator<Item = Lit>) -> Cone {
        self.cone_up_to(outputs, |_| false)
    }

    /// Whether `wire` depends on more than `count` gates, which takes no longer than counting that far.
    pub fn depends_on_more(&self, wire: Lit, count: usize) -> bool {
        self.cone_cut_at([wire], |_| false, count).size > count
    }

    /// The gates that `outputs` depend on, but for what only the fixed gates read.
    pub fn cone_up_to(&self, outputs: impl IntoIterator<Item = Lit>, is_fixed: impl Fn(Lit) -> bool) -> Cone {
        self.cone_cut_at(outputs, is_fixed, usize::MAX)
    }

    fn cone_cut_at(
        &self,
        outputs: impl IntoIterator<Item = Lit>,
        is_fixed: impl Fn(Lit) -> bool,
        limit: usize,
    ) -> Cone {
        let mut gates = FixedBitSet::with_capacity(self.gate_count());
        let words = gates.as_mut_slice();
        let add = |words: &mut [usize], wire: Lit| words[wire.gate() / BITS] |= 1 << (wire.gate() % BITS);
        outputs.into_iter().chain([Lit::FALSE]).for_each(|output| add(words, output));
        let (mut starts, mut size, mut places) = (vec![0; words.len()], 0, 0);
        for word in (0..words.len()).rev() {
            let mut left = if size > limit { 0 } else { usize::MAX };
            while let Some(bit) = (words[word] & left).checked_ilog2() {
                (left, size) = ((1 << bit) - 1, size + 1);
                let gate = word * BITS + bit as usize;
                if let (Gate::Select(a, b, c), false) = (self.gate(gate), is_fixed(Lit::of_gate(gate))) {
                    [a, b, c].into_iter().for_each(|operand| add(words, operand));
                }
            }
        }
        for (start, _) in starts.iter_mut().zip(&*words).filter(|(_, word)| **word != 0) {
            (*start, places) = (places as u32, places + BITS);
        }
        Cone { gates, starts, size, places }
    }

    /// Copies a cone of `other` into this circuit, and gives the copies of `wires`, which are in that cone.
    ///
    /// A gate for whose wire `fixed` gives a value becomes that constant, and what it settles folds away.
    pub fn import(
        &mut self,
        other: &Self,
        cone: &Cone,
        wires: &[Lit],
        mut fixed: impl FnMut(Lit) -> Option<bool>,
    ) -> Vec<Lit> {
        let mut copies = cone.table(Lit::FALSE);
        let copy = |copies: &[Lit], wire: Lit| copies[cone.place(wire.gate())].negated_if(wire.is_negated());
        cone.gates().for_each(|gate| {
            copies[cone.place(gate)] = match (fixed(Lit::of_gate(gate)), other.gate(gate)) {
                (_, Gate::False) => Lit::FALSE,
                (Some(value), _) => value.into(),
                (None, Gate::Input(atom)) => self.input(other.atom(atom).clone()),
                (None, Gate::Select(a, b, c)) => {
                    self.select(copy(&copies, a), copy(&copies, b), copy(&copies, c))
                }
            };
        });
        wires.iter().map(|&wire| copy(&copies, wire)).collect()
    }
}
