//! What follows from a request lacking an attribute that targets require, or having them all.
//!
//! Such an attribute is in nearly every rule, so to learn "without it no rule applies" from clauses
//! takes all of them. Here that is worked out once, in one pass, and serves every search.

use crsr_circuit::{Atom, Circuit, Lit, Possible};

use crate::absence::needed_by;
use crate::theory::Scope;

/// A bit for each case: case `i` lacks attribute `i`, and the last has them all. Every request is in some case.
pub(crate) type CaseSet = u16;

pub(crate) struct Cases<'a> {
    scope: &'a Scope<'a>,
    /// The attributes that the cases are about.
    pub attributes: Vec<usize>,
    possible: Possible<CaseSet>,
}

impl<'a> Cases<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        let attributes: Vec<_> = scope.required_by_targets().take(CaseSet::BITS as usize - 1).collect();
        let (complete, gates) =
            (attributes.len(), 0..if attributes.is_empty() { 0 } else { scope.cone.gate_count() });
        let of_atom = |atom: usize| {
            let atom = scope.cone.atom(atom + 1);
            match (atom, attributes.iter().position(|&at| Some(scope.attribute(at)) == needed_by(atom))) {
                (Atom::Present(_), Some(case)) => [!(1 << complete), !(1 << case)],
                (_, Some(case)) => [CaseSet::MAX, !(1 << case)],
                _ => [CaseSet::MAX; 2],
            }
        };
        let possible = Possible::new(&scope.cone.circuit, gates.clone(), of_atom);
        let mut cases = Self { scope, attributes, possible };
        // With every attribute there, "may match" and "matches" are one wire, which only sharing gates shows.
        let wires: Vec<_> = gates.map(Lit::of_gate).collect();
        for (wire, copy) in
            wires.iter().zip(cases.folded(&wires, complete)).filter(|(_, copy)| copy.gate() == 0)
        {
            cases.possible.rule_out(wire.negated_if(copy == Lit::TRUE), 1 << complete);
        }
        cases
    }

    /// Every case; none if targets require nothing.
    pub fn all(&self) -> impl Iterator<Item = usize> + use<> {
        0..self.attributes.len() + usize::from(!self.attributes.is_empty())
    }

    /// Whether a wire is false throughout a case.
    pub fn rule_out(&self, wire: Lit, case: usize) -> bool {
        self.possible.cases(wire) >> case & 1 == 0
    }

    /// Whether `goal` comes to nothing once a case's constants are folded and equal gates shared.
    ///
    /// That shows two combining algorithms alike where they differ only about errors.
    pub fn fold_away(&self, goal: Lit, case: usize) -> bool {
        self.folded(&[goal], case) == [Lit::FALSE]
    }

    /// Copies of `wires`, in a circuit of their own, as they are in a case.
    fn folded(&self, wires: &[Lit], case: usize) -> Vec<Lit> {
        let (circuit, fixed) = (&self.scope.cone.circuit, |wire| self.possible.fixed(wire, 1 << case));
        let cone = circuit.cone_up_to(wires.iter().copied(), |wire| fixed(wire).is_some());
        Circuit::default().import(circuit, &cone, wires, fixed)
    }
}
