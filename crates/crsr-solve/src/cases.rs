//! What follows from a request lacking an attribute that targets require, having them all, or not having
//! exactly one value where many expressions need that.
//!
//! Such an attribute is in nearly every rule, so to learn "without it no rule applies" from clauses
//! takes all of them. Here that is worked out once, in one pass, and serves every search.

use std::cmp::Reverse;

use crsr_circuit::{Atom, Circuit, Lit, Possible};

use crate::absence::needed_by;
use crate::cone::Cone;
use crate::theory::Scope;

/// A bit for each case. Case `i` lacks attribute `i` and the next, if there are any, has them all, so every request
/// is in one of those. In each later case one of the `singles` is false.
pub(crate) type CaseSet = u32;

/// The most cases of each of the two kinds.
const MAX_CASES: usize = CaseSet::BITS as usize / 2;
/// An atom that so many gates read is worth a case.
const MANY_READERS: u32 = 16;

pub(crate) struct Cases<'a> {
    scope: &'a Scope<'a>,
    /// The attributes that the cases are about.
    pub attributes: Vec<usize>,
    /// The gates of atoms which say that an attribute has exactly one value.
    pub singles: Vec<usize>,
    possible: Possible<CaseSet>,
}

/// The gates of the [`Atom::Single`]s that are read most.
fn common_singles(cone: &Cone) -> Vec<usize> {
    let atoms = 1..=cone.circuit.atoms().len();
    let mut singles: Vec<_> =
        atoms.clone().filter(|&gate| matches!(cone.atom(gate), Atom::Single(_))).collect();
    let (mut readers, gates) =
        (vec![0; atoms.end() + 1], if singles.is_empty() { 0 } else { cone.gate_count() });
    for operand in (0..gates).filter_map(|gate| cone.operands(gate)).flatten() {
        readers.get_mut(operand.gate()).into_iter().for_each(|count| *count += 1);
    }
    singles.sort_by_key(|&gate| Reverse(readers[gate]));
    singles.into_iter().take(MAX_CASES).take_while(|&gate| readers[gate] >= MANY_READERS).collect()
}

impl<'a> Cases<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        let attributes: Vec<_> = scope.required_by_targets().take(MAX_CASES - 1).collect();
        let (complete, singles) = (attributes.len(), common_singles(scope.cone));
        let gates = |are_needed: bool| 0..if are_needed { scope.cone.gate_count() } else { 0 };
        let of_atom = |atom: usize| {
            let single = singles.iter().position(|&gate| gate == atom + 1);
            let never_true = single.map_or(0, |at| 1 << (complete + usize::from(complete > 0) + at));
            let atom = scope.cone.atom(atom + 1);
            match (atom, attributes.iter().position(|&at| Some(scope.attribute(at)) == needed_by(atom))) {
                (Atom::Present(_), Some(case)) => [!(1 << complete), !(1 << case)],
                (_, Some(case)) => [CaseSet::MAX, !(1 << case | never_true)],
                _ => [CaseSet::MAX, !never_true],
            }
        };
        let possible = Possible::new(&scope.cone.circuit, gates(complete + singles.len() > 0), of_atom);
        let mut cases = Self { scope, attributes, singles, possible };
        // With every attribute there, "may match" and "matches" are one wire, which only sharing gates shows.
        let wires: Vec<_> = gates(complete > 0).map(Lit::of_gate).collect();
        for (wire, copy) in
            wires.iter().zip(cases.folded(&wires, complete)).filter(|(_, copy)| copy.gate() == 0)
        {
            cases.possible.rule_out(wire.negated_if(copy == Lit::TRUE), 1 << complete);
        }
        cases
    }

    /// Every case.
    pub fn all(&self) -> impl Iterator<Item = usize> + use<> {
        0..self.attributes.len() + usize::from(!self.attributes.is_empty()) + self.singles.len()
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
