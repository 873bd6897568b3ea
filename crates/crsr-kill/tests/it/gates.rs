//! Gates against truth tables.

use crsr_circuit::{Atom, Circuit, Cofactors, Gate, Lit};
use crsr_testkit::notation::attribute;
use crsr_xacml::logic::Logic;
use crsr_xacml::{Request, names};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::simulate;

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Request `row` has the attributes whose bits it sets, so a wire's plane is its truth table.
fn tables(circuit: &Circuit, wires: &[Lit]) -> Vec<u64> {
    let request = |row: usize| {
        let held = NAMES.iter().enumerate().filter(|(bit, _)| row >> bit & 1 == 1);
        held.fold(Request::default(), |request, (_, name)| request.with(names::RESOURCE, name, "x"))
    };
    simulate(circuit, wires, &(0..64).map(request).collect::<Vec<_>>())
        .iter()
        .map(|plane| plane.0[0])
        .collect()
}

fn with_inputs() -> (Circuit, [Lit; 6]) {
    let mut circuit = Circuit::default();
    let inputs = NAMES.map(|name| circuit.input(Atom::Present(attribute(name))));
    (circuit, inputs)
}

/// Random wires, each with the truth table that it should have. The inputs come first.
fn random(seed: u64, count: usize) -> (Circuit, Vec<Lit>, Vec<u64>) {
    let ((mut circuit, inputs), mut rng) = (with_inputs(), ChaCha8Rng::seed_from_u64(seed));
    let mut wires = [&inputs[..], &[Lit::FALSE]].concat();
    let mut expected = tables(&circuit, &wires);
    for _ in 0..count {
        let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| {
            let (limit, negate) = (if rng.random() { wires.len() } else { 7 }, rng.random::<bool>());
            let at = rng.random_range(0..limit);
            (wires[at].negated_if(negate), if negate { !expected[at] } else { expected[at] })
        });
        wires.push(circuit.select(a, b, c));
        expected.push(x & y | !x & z);
    }
    (circuit, wires, expected)
}

#[test]
fn folding_sharing_and_scheduling_keep_each_wires_truth_table() {
    for seed in crsr_testkit::seeds(4) {
        let (circuit, wires, expected) = random(seed, 1500);
        assert_eq!(tables(&circuit, &wires), expected);
        let few = |all: &[u64]| all.iter().step_by(37).copied().collect::<Vec<_>>();
        assert_eq!(tables(&circuit, &wires.iter().step_by(37).copied().collect::<Vec<_>>()), few(&expected));
    }
}

#[test]
fn a_gate_that_says_nothing_new_is_not_made() {
    let (mut circuit, [a, b, c, ..]) = with_inputs();
    let (choice, both) = (circuit.select(a, b, c), circuit.and(a, b));
    let count = circuit.gate_count();
    for (operands, expected) in [
        ([!a, c, b], choice),
        ([a, !b, !c], !choice),
        ([b, a, Lit::FALSE], both),
        ([a, b, a], both),
        ([a, !b, Lit::TRUE], !both),
        ([!a, Lit::FALSE, b], both),
        ([!a, Lit::TRUE, !b], !both),
        ([c, a, a], a),
        ([Lit::TRUE, a, b], a),
        ([Lit::FALSE, a, b], b),
    ] {
        assert_eq!(circuit.select(operands[0], operands[1], operands[2]), expected, "{operands:?}");
    }
    assert_eq!([circuit.and(a, a), circuit.and(a, !a), circuit.and(Lit::TRUE, a)], [a, Lit::FALSE, a]);
    assert_eq!(
        (circuit.gate_count(), circuit.gate(0), circuit.gate(b.gate())),
        (count, Gate::False, Gate::Input(1))
    );
}

#[test]
fn a_circuit_built_twice_is_no_larger() {
    let (mut circuit, ..) = random(0, 1500);
    for index in 0..circuit.gate_count() {
        if let Gate::Select(a, b, c) = circuit.gate(index) {
            assert_eq!(circuit.select(a, b, c), Lit::of_gate(index));
        }
    }
}

#[test]
fn fixing_atoms_gives_the_wire_as_it_is_where_they_are_so() {
    let (mut circuit, wires, expected) = random(1, 200);
    for (&wire, table) in wires.iter().zip(&expected) {
        let (cofactors, cone) = (Cofactors::new(&circuit, wire), circuit.cone([wire]));
        assert_eq!(cofactors.size(), (cone.size() - 1).max(1));
        let atoms: Vec<_> =
            (0..6).zip(wires.iter().copied()).filter(|(_, atom)| cone.contains(atom.gate())).collect();
        assert_eq!((cofactors.atoms(), cofactors.wire()), (&atoms[..], wire));
        let given = cofactors.given(&mut circuit, [wires[0], !wires[2]]);
        let as_fixed = (0..64).fold(0, |all, row| all | (table >> (row & !4 | 1) & 1) << row);
        assert_eq!(tables(&circuit, &[given]), [as_fixed]);
    }
}
