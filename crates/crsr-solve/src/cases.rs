//! What follows from a request lacking an attribute that targets require, or having them all.
//!
//! Such an attribute is in nearly every rule, so to learn "without it no rule applies" from clauses
//! takes all of them. Here that is worked out once, in one pass, and serves every search.

use crsr_circuit::{Atom, Circuit, Lit};

use crate::theory::{Scope, Subject};

/// A bit for each case: case `i` lacks attribute `i`, and the last has them all. Every request is in some case.
pub(crate) type CaseSet = u16;

pub(crate) struct Cases<'a> {
    scope: &'a Scope<'a>,
    /// The attributes that the cases are about.
    pub attributes: Vec<usize>,
    /// For each gate, the cases in which it can be false, and those in which it can be true.
    possible: Vec<[CaseSet; 2]>,
}

impl<'a> Cases<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        let attributes = scope.required_by_targets().take(CaseSet::BITS as usize - 1).collect();
        let mut cases = Self { scope, attributes, possible: vec![[CaseSet::MAX, 0]] };
        if cases.attributes.is_empty() {
            return cases;
        }
        for gate in 1..scope.cone.gate_count() {
            let possible = match scope.cone.operands(gate) {
                None => cases.of_atom(gate),
                Some([condition, then, otherwise]) => {
                    let (no, yes) = (cases.possible(!condition), cases.possible(condition));
                    let either =
                        |then, otherwise| yes & cases.possible(then) | no & cases.possible(otherwise);
                    [either(!then, !otherwise), either(then, otherwise)]
                }
            };
            cases.possible.push(possible);
        }
        // With every attribute there, "may match" and "matches" are one wire, which only sharing gates shows.
        let complete = cases.attributes.len();
        let wires: Vec<_> = (0..scope.cone.gate_count()).map(Lit::of_gate).collect();
        for (gate, copy) in cases.folded(&wires, complete).into_iter().enumerate() {
            if copy.gate() == 0 {
                cases.possible[gate][usize::from(copy == Lit::FALSE)] &= !(1 << complete);
            }
        }
        cases
    }

    fn of_atom(&self, gate: usize) -> [CaseSet; 2] {
        let (subject, atom) = (Subject::Atom(gate), self.scope.cone.atom(gate));
        let first = self.scope.reads(&subject).first();
        let Some(case) = self.attributes.iter().position(|attribute| Some(attribute) == first) else {
            return [CaseSet::MAX; 2];
        };
        match atom {
            Atom::Present(_) => [!(1 << self.attributes.len()), !(1 << case)],
            Atom::Single(_) | Atom::AtLeast(..) | Atom::Any(..) | Atom::Joint(_) => {
                [CaseSet::MAX, !(1 << case)]
            }
            _ => [CaseSet::MAX; 2],
        }
    }

    #[inline]
    fn possible(&self, wire: Lit) -> CaseSet {
        self.possible[wire.gate()][usize::from(!wire.is_negated())]
    }

    /// Every case; none if targets require nothing.
    pub fn all(&self) -> impl Iterator<Item = usize> + use<> {
        0..self.attributes.len() + usize::from(!self.attributes.is_empty())
    }

    /// Whether a wire is false throughout a case.
    pub fn rule_out(&self, wire: Lit, case: usize) -> bool {
        self.possible(wire) >> case & 1 == 0
    }

    /// Whether `goal` comes to nothing once a case's constants are folded and equal gates shared.
    ///
    /// That shows two combining algorithms alike where they differ only about errors.
    pub fn fold_away(&self, goal: Lit, case: usize) -> bool {
        self.folded(&[goal], case) == [Lit::FALSE]
    }

    /// Copies of `wires`, in a circuit of their own, as they are in a case.
    fn folded(&self, wires: &[Lit], case: usize) -> Vec<Lit> {
        let fixed =
            |wire: Lit| [false, true].into_iter().find(|&value| self.rule_out(wire.negated_if(value), case));
        let circuit = &self.scope.cone.circuit;
        Circuit::default().import(circuit, &circuit.cone(wires.iter().copied()), wires, fixed)
    }
}
