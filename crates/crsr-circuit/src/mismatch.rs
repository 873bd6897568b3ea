//! Where two wires differ, in terms of only what they do not share.
//!
//! Two folds of nearly the same list are different trees over mostly the same runs. Taking both apart,
//! the latest gate first, stops at those runs, so it takes time only for what differs.

use std::collections::BTreeMap;

use crsr_xacml::logic::Logic;
use foldhash::HashMap;

use crate::gates::{Circuit, Gate, Lit};

/// How many gates of one conjunction are taken apart.
const MAX_STEPS: usize = 4096;
/// How often conjunctions and disjunctions may alternate on the way down.
const MAX_LEVELS: usize = 6;

/// Remembers where unshared parts may differ, since many pairs of wires have the same such parts.
#[derive(Default)]
pub(crate) struct Mismatches(HashMap<[Lit; 2], Lit>);

impl Mismatches {
    /// The exclusive or of two wires. It spells out that their unshared parts differ too, which one proof
    /// rules out for many pairs.
    pub fn differ(&mut self, circuit: &mut Circuit, pair: [Lit; 2]) -> Lit {
        let parts = unshared(circuit, pair);
        let parts_differ = *self.0.entry(parts).or_insert_with(|| {
            let [a, b] = (0..MAX_LEVELS).fold(parts, |[a, b], _| unshared(circuit, [!a, !b]));
            circuit.xor(a, b)
        });
        let differ = circuit.xor(pair[0], pair[1]);
        circuit.and(differ, parts_differ)
    }
}

/// Two conjunctions without the terms that both have. Where the two differ, so do these.
fn unshared(circuit: &mut Circuit, [a, b]: [Lit; 2]) -> [Lit; 2] {
    let (mut pending, mut own) = (BTreeMap::<Lit, [bool; 2]>::new(), [Vec::new(), Vec::new()]);
    pending.entry(a).or_default()[0] = true;
    pending.entry(b).or_default()[1] = true;
    let mut steps = 0..MAX_STEPS;
    while let Some((term, sides)) = pending.pop_last() {
        let side = usize::from(sides[1]);
        match circuit.gate(term.gate()) {
            _ if sides == [true; 2] => {}
            Gate::Select(a, b, Lit::FALSE) if !term.is_negated() && steps.next().is_some() => {
                [a, b].into_iter().for_each(|operand| pending.entry(operand).or_default()[side] = true)
            }
            _ => own[side].push(term),
        }
    }
    own.map(|terms| circuit.all(&terms))
}

#[cfg(test)]
mod tests {
    use crsr_testkit::notation::attribute;
    use rand::prelude::*;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::Atom;

    /// The value of `wire` for each of the 64 ways to set six atoms.
    fn table(circuit: &Circuit, wire: Lit) -> u64 {
        let mut values: Vec<u64> = Vec::new();
        let of =
            |values: &[u64], wire: Lit| values[wire.gate()] ^ u64::from(wire.is_negated()).wrapping_neg();
        for gate in 0..=wire.gate() {
            values.push(match circuit.gate(gate) {
                Gate::False => 0,
                Gate::Input(atom) => (0..64).map(|way: u64| (way >> atom & 1) << way).sum(),
                Gate::Select(a, b, c) => of(&values, a) & of(&values, b) | !of(&values, a) & of(&values, c),
            });
        }
        of(&values, wire)
    }

    fn atoms(circuit: &mut Circuit) -> Vec<Lit> {
        ["a", "b", "c", "d", "e", "f"].map(|name| circuit.input(Atom::Present(attribute(name)))).into()
    }

    #[test]
    fn it_is_true_exactly_where_the_wires_differ() {
        for seed in crsr_testkit::seeds(20) {
            let (mut circuit, mut rng) = (Circuit::default(), ChaCha8Rng::seed_from_u64(seed));
            let (mut wires, mut mismatches) = (atoms(&mut circuit), Mismatches::default());
            for _ in 0..60 {
                let [a, b, c] =
                    [(); 3].map(|()| wires[rng.random_range(0..wires.len())].negated_if(rng.random()));
                let differ = mismatches.differ(&mut circuit, [a, b]);
                assert_eq!(table(&circuit, differ), table(&circuit, a) ^ table(&circuit, b), "seed {seed}");
                wires.push(if rng.random_bool(0.9) { circuit.and(a, b) } else { circuit.select(a, b, c) });
            }
        }
    }

    #[test]
    fn two_folds_of_the_same_wires_plainly_never_differ() {
        let mut circuit = Circuit::default();
        let mut wires = atoms(&mut circuit);
        let forwards = circuit.any(&wires[1..]);
        wires[1..].reverse();
        let pair = [forwards, circuit.any(&wires[1..])].map(|any| circuit.and(any, wires[0]));
        assert_ne!(pair[0], pair[1]);
        assert_eq!(Mismatches::default().differ(&mut circuit, pair), Lit::FALSE);
    }
}
