//! The few facts of a model that its goal rests on. A request need agree with no others.

use batsat::{SolverInterface, lbool};
use crsr_circuit::{Atom, Lit};

use super::{Clauses, Column, Literal};
use crate::theory::{Fact, Subject};

/// Why a model makes a goal true.
#[derive(Default)]
pub(crate) struct Justification {
    pub facts: Vec<Fact>,
    /// Gates that are not open, as the wires that the model makes true.
    pub guesses: Vec<Lit>,
}

impl Clauses<'_> {
    fn is_true(&self, literal: Literal) -> bool {
        self.sat.value_lit(literal) == lbool::TRUE
    }

    fn holds(&self, wire: Lit) -> bool {
        self.is_true(self.nodes[&wire.gate()].literal) != wire.is_negated()
    }

    /// The atoms and closed gates whose values, in the last model, are enough to make `goal` true.
    pub fn justify(&mut self, goal: Lit) -> Justification {
        self.visits += 1;
        let (mut reasons, mut pending) = (Justification::default(), vec![goal.gate()]);
        while let Some(gate) = pending.pop() {
            let Some(node) = self.nodes.get_mut(&gate).filter(|node| gate != 0 && node.visit != self.visits)
            else {
                continue;
            };
            node.visit = self.visits;
            let (is_open, value) = (node.is_open, self.holds(Lit::of_gate(gate)));
            match self.scope.cone.operands(gate) {
                None => self.add_facts(gate, value, &mut reasons.facts),
                Some(_) if !is_open => reasons.guesses.push(Lit::of_gate(gate).negated_if(!value)),
                Some([a, b, Lit::FALSE]) if !value => {
                    let false_ones = [a, b].into_iter().filter(|&operand| !self.holds(operand));
                    pending.extend(false_ones.min_by_key(|&operand| self.cost(!operand)).map(Lit::gate));
                }
                Some([condition, then, otherwise]) => {
                    pending.extend([
                        if self.holds(condition) { then } else { otherwise }.gate(),
                        condition.gate(),
                    ]);
                }
            }
        }
        self.add_plainness(&mut reasons.facts);
        reasons
    }

    /// What it takes to rely on a wire that is true in the model: nothing if it is relied on already.
    fn cost(&self, wire: Lit) -> impl Ord {
        let node = self.nodes[&wire.gate()];
        (node.visit != self.visits, !self.blank.holds(wire, 0), self.scope.cone.size(wire.gate()))
    }

    fn add_facts(&self, gate: usize, value: bool, facts: &mut Vec<Fact>) {
        let subject = Subject::Atom(gate);
        match (self.scope.cone.atom(gate), self.scope.reads(&subject)) {
            (Atom::Present(_), &[attribute]) => facts.push((Subject::Present(attribute), value)),
            (Atom::Single(_), &[attribute]) => {
                let is_present = self.is_true(self.columns[&attribute].present);
                facts.push((Subject::Present(attribute), is_present));
                facts.extend(is_present.then_some((Subject::Several(attribute), !value)));
            }
            _ => facts.push((subject, value)),
        }
    }

    /// Adds what the model says, if it is plain, of the sizes of the attributes in `facts`.
    fn add_plainness(&self, facts: &mut Vec<Fact>) {
        for attribute in self.scope.involved(facts) {
            let Column { present, several, .. } = self.columns[&attribute];
            if !self.is_true(several) {
                facts.push((Subject::Several(attribute), false));
            }
            if self.scope.is_required(attribute) && self.is_true(present) {
                facts.push((Subject::Present(attribute), true));
            }
        }
    }
}
