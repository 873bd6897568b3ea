//! What follows from attributes having exactly one given value, or none.
//!
//! That a request which reaches one rule reaches none of a thousand others takes a SAT solver all of
//! them. But such values alone settle most gates, and one pass shows which, for every search at once.

use crsr_circuit::{Atom, Lit, Test, equal_means_identical};
use crsr_xacml::Request;

use crate::cone::Values;
use crate::theory::{Fact, Scope, Subject};

/// Facts that leave some attributes no choice of bag.
#[derive(Default)]
pub(crate) struct Pins {
    pub facts: Vec<Fact>,
    attributes: Vec<usize>,
}

impl Pins {
    /// Those among `facts`, if they are true of `request`.
    pub fn among(scope: &Scope<'_>, facts: &[Fact], request: &Request) -> Self {
        let mut pins = Self::default();
        for &fact in facts {
            let &[at] = scope.reads(&fact.0) else { continue };
            let (attribute, single) = (scope.attribute(at), (Subject::Several(at), false));
            let is_equality = |gate| matches!(scope.cone.atom(gate), Atom::Any(_, Test::Equal(_)));
            match fact {
                // A selector that finds nothing may or may not have failed.
                (Subject::Present(_), false) if attribute.selector.is_none() => pins.facts.push(fact),
                (Subject::Atom(gate), true)
                    if is_equality(gate)
                        && equal_means_identical(&attribute.data_type)
                        && facts.contains(&single) =>
                {
                    pins.facts.extend([fact, single])
                }
                _ => continue,
            }
            pins.attributes.push(at);
        }
        if scope.broken(&pins.facts, request).is_empty() { pins } else { Self::default() }
    }
}

/// For each gate, the lanes in which it has the same value on every request with that lane's pins.
#[derive(Default)]
pub(crate) struct Settling(Vec<u64>);

impl Settling {
    /// `values` are those of a request for each lane, of which its pins are true.
    pub fn run(&mut self, scope: &Scope<'_>, pins: &[Pins], values: &Values) {
        let mut pinned = foldhash::HashMap::<usize, u64>::default();
        for (lane, pins) in pins.iter().enumerate() {
            pins.attributes.iter().for_each(|&at| *pinned.entry(at).or_default() |= 1 << lane);
        }
        let settled = &mut self.0;
        settled.resize(scope.cone.gate_count(), u64::MAX);
        for gate in 1..settled.len() {
            settled[gate] = match scope.cone.operands(gate) {
                Some([a, b, c]) => {
                    let (condition, then, otherwise) = (values.lanes(a), values.lanes(b), values.lanes(c));
                    let (by_condition, by_then, by_otherwise) =
                        (settled[a.gate()], settled[b.gate()], settled[c.gate()]);
                    by_condition & (condition & by_then | !condition & by_otherwise)
                        | by_then & by_otherwise & !(then ^ otherwise)
                }
                None if !scope.cone.atom(gate).expressions().is_empty() => 0,
                None => {
                    let lanes = |at| pinned.get(at).copied().unwrap_or_default();
                    scope.reads(&Subject::Atom(gate)).iter().map(lanes).fold(u64::MAX, |all, one| all & one)
                }
            };
        }
    }

    pub fn settles(&self, wire: Lit, lane: usize) -> bool {
        self.0[wire.gate()] >> lane & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use crsr_circuit::{Circuit, Wiring};
    use crsr_kill::Simulator;
    use crsr_testkit::random::{self, Shape};
    use crsr_xacml::Environment;

    use super::*;
    use crate::cone::{Cone, LANES};
    use crate::profile::Profile;

    #[test]
    fn a_gate_that_pins_settle_is_the_same_whatever_else_a_request_has() {
        let (mut large_settled, environment) = (0, Environment::default());
        for seed in crsr_testkit::seeds(30) {
            let (policy, mut circuit) = (random::policy(seed, Shape::varied(seed)), Circuit::default());
            Wiring::new(&mut circuit, &policy);
            let wires = Vec::from_fn(circuit.gate_count(), Lit::of_gate);
            let cone = Cone::new(&circuit, wires.chunks(1), (&Circuit::default(), Lit::TRUE), None);
            let (profile, program) = (Profile::new(&[&policy]), cone.atom_program());
            let scope = Scope::new(&cone, &profile, 0);
            let claims = |gate: usize| {
                let sizes = scope.reads(&Subject::Atom(gate)).to_vec().into_iter();
                let sizes =
                    sizes.flat_map(|at| [(Subject::Present(at), false), (Subject::Several(at), false)]);
                sizes.chain([(Subject::Atom(gate), true)])
            };
            let claims: Vec<Fact> = (1..=cone.circuit.atoms().len()).flat_map(claims).collect();
            let (requests, mut others) = (random::requests(seed, LANES), random::requests(!seed, LANES));
            let mut pins = Vec::new();
            for (request, other) in requests.iter().zip(&mut others) {
                let broken = scope.broken(&claims, request);
                let facts: Vec<_> = claims.iter().copied().filter(|claim| !broken.contains(claim)).collect();
                let own = Pins::among(&scope, &facts, request);
                let is_pinned = |name: &_| own.attributes.iter().any(|&at| scope.attribute(at).name == *name);
                other.attributes.retain(|held| !is_pinned(&held.name));
                other
                    .attributes
                    .extend(request.attributes.iter().filter(|held| is_pinned(&held.name)).cloned());
                pins.push(own);
            }
            let [these, those] = [requests, others].map(|requests| {
                let mut values = Values::default();
                cone.run(
                    &mut Simulator::new(&program, &environment),
                    &Vec::from_iter(&requests),
                    &mut values,
                );
                values
            });
            let mut settling = Settling::default();
            settling.run(&scope, &pins, &these);
            for wire in (0..cone.gate_count()).map(Lit::of_gate) {
                let settled = settling.0[wire.gate()];
                assert_eq!((these.lanes(wire) ^ those.lanes(wire)) & settled, 0, "seed {seed}");
                large_settled += u32::from(cone.size(wire.gate()) == u8::MAX) * settled.count_ones();
            }
        }
        assert!(large_settled > 1000);
    }
}
