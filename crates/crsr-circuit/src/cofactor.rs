//! What a wire comes to when some atoms are fixed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crsr_xacml::logic::Logic;
use foldhash::HashMap;
use smallvec::SmallVec;

use crate::gates::{Circuit, Gate, Lit};

/// A wire with the gates that it depends on. Fixing atoms costs only the gates that then change.
pub struct Cofactors {
    wire: Lit,
    /// For each of those gates, the ones that read it.
    readers: HashMap<usize, SmallVec<u32, 4>>,
    atoms: Vec<(usize, Lit)>,
}

impl Cofactors {
    /// Takes time in proportion to the gates that `wire` depends on.
    pub fn new(circuit: &Circuit, wire: Lit) -> Self {
        let mut readers = HashMap::from_iter([(wire.gate(), SmallVec::new())]);
        let (mut atoms, mut pending) = (Vec::new(), vec![wire.gate()]);
        while let Some(gate) = pending.pop() {
            match circuit.gate(gate) {
                Gate::False => {}
                Gate::Input(atom) => atoms.push((atom, Lit::of_gate(gate))),
                Gate::Select(a, b, c) => {
                    for operand in [a, b, c].map(Lit::gate).into_iter().filter(|&operand| operand != 0) {
                        let known = readers.entry(operand).or_default();
                        pending.extend(known.is_empty().then_some(operand));
                        known.push(gate as u32);
                    }
                }
            }
        }
        atoms.sort_unstable();
        Self { wire, readers, atoms }
    }

    /// The wire itself.
    pub fn wire(&self) -> Lit {
        self.wire
    }

    /// The number of gates that it depends on.
    pub fn size(&self) -> usize {
        self.readers.len()
    }

    /// The index and the wire of each atom that it depends on, in order.
    pub fn atoms(&self) -> &[(usize, Lit)] {
        &self.atoms
    }

    /// The wire where each of `facts`, an atom's wire or its negation, is true.
    pub fn given(&self, circuit: &mut Circuit, facts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut copies: HashMap<usize, Lit> =
            facts.into_iter().map(|fact| (fact.gate(), Lit::from(!fact.is_negated()))).collect();
        let readers = |gate: usize| self.readers.get(&gate).into_iter().flatten().copied().map(Reverse);
        let copy = |copies: &HashMap<usize, Lit>, wire: Lit| {
            copies.get(&wire.gate()).map_or(wire, |copy| copy.negated_if(wire.is_negated()))
        };
        let mut stale: BinaryHeap<_> = copies.keys().copied().flat_map(readers).collect();
        while let Some(Reverse(gate)) = stale.pop() {
            let gate = gate as usize;
            if let (Gate::Select(a, b, c), false) = (circuit.gate(gate), copies.contains_key(&gate)) {
                let rebuilt = circuit.select(copy(&copies, a), copy(&copies, b), copy(&copies, c));
                copies.insert(gate, rebuilt);
                stale.extend(readers(gate));
            }
        }
        copy(&copies, self.wire)
    }
}
