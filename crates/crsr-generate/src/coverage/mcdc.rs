//! Masking MC/DC: where each Match, and each test in a condition, alone settles the whole.
//!
//! An operand of a conjunction does where the others are true, and one of a disjunction where they
//! are false. A variable is one element, which counts wherever any of its uses does.

use std::fmt::Display;
use std::sync::Arc;

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_xacml::function::Operation;
use crsr_xacml::logic::{Logic, OnError, Truth};
use crsr_xacml::model::{AllOf, AnyOf, Expr, ExprKind, NodeId, Variable};
use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::outcomes;

/// A Match or an expression, for messages.
pub(crate) type Shown<'p> = &'p (dyn Display + Sync);

/// A Match, or a test in a condition.
pub(crate) struct Leaf<'p> {
    /// The node that has it; for one in a variable, the first rule that uses that.
    pub node: NodeId,
    pub test: Shown<'p>,
    /// Where it settles the whole by being true, and where by being false.
    pub settles: [Lit; 2],
}

/// Every leaf that is not constant. A node's target and its condition count only where `within` says.
pub(crate) fn leaves<'p>(
    circuit: &mut Circuit,
    wiring: &'p Wiring,
    mut within: impl FnMut(&mut Circuit, NodeId) -> [Lit; 2],
) -> Vec<Leaf<'p>> {
    let mut walk = Walk { circuit, node: NodeId::ROOT, variables: IndexMap::default(), leaves: Vec::new() };
    for (id, node) in wiring.policy().nodes() {
        walk.node = id;
        let [target_counts, condition_counts] = within(walk.circuit, id);
        let target = node.target.any_ofs.iter().map(|any_of| walk.any_of(any_of)).collect();
        let target = walk.conjunction(target, node.dialect.target_errors());
        walk.descend(&target, target_counts);
        if let Some(condition) = node.condition() {
            let condition = walk.expr(condition);
            walk.descend(&condition, condition_counts);
        }
    }
    // A variable was added after those that it uses, so the last has had all its own uses.
    while let Some((_, (definition, settles))) = walk.variables.pop() {
        walk.descend(&definition, settles);
    }
    walk.leaves
}

struct Tree<'p> {
    truth: Truth<Lit>,
    shape: Shape<'p>,
}

enum Shape<'p> {
    /// With its own value, which no negation above it changes.
    Leaf(NodeId, Shown<'p>, Truth<Lit>),
    /// By its index in [`Walk::variables`].
    Variable(usize),
    /// A disjunction is a negated conjunction of negations, which have the shape of what they negate.
    Conjunction(Vec<Tree<'p>>),
}

impl<'p> Tree<'p> {
    fn leaf(node: NodeId, test: Shown<'p>, truth: Truth<Lit>) -> Self {
        Self { truth, shape: Shape::Leaf(node, test, truth) }
    }

    fn negated(self) -> Self {
        Self { truth: !self.truth, ..self }
    }
}

struct Walk<'a, 'p> {
    circuit: &'a mut Circuit,
    node: NodeId,
    /// Each variable's definition, and where a use of it settles a condition.
    variables: IndexMap<*const Variable, (Tree<'p>, Lit), FixedState>,
    leaves: Vec<Leaf<'p>>,
}

impl<'p> Walk<'_, 'p> {
    fn conjunction(&mut self, operands: Vec<Tree<'p>>, on_error: OnError) -> Tree<'p> {
        let and = |all: Truth<Lit>, next: &Tree<'p>| all.and(self.circuit, next.truth, on_error);
        Tree { truth: operands.iter().fold(Truth::constant(true), and), shape: Shape::Conjunction(operands) }
    }

    fn disjunction(&mut self, operands: Vec<Tree<'p>>, on_error: OnError) -> Tree<'p> {
        self.conjunction(operands.into_iter().map(Tree::negated).collect(), on_error).negated()
    }

    fn any_of(&mut self, any_of: &'p AnyOf) -> Tree<'p> {
        let alternatives = any_of.all_ofs.iter().map(|all_of| self.all_of(all_of)).collect();
        self.disjunction(alternatives, OnError::Masked)
    }

    fn all_of(&mut self, all_of: &'p AllOf) -> Tree<'p> {
        let matches = all_of
            .matches
            .iter()
            .map(|test| Tree::leaf(self.node, test, self.circuit.match_truth(test)))
            .collect();
        self.conjunction(matches, OnError::Masked)
    }

    fn expr(&mut self, expr: &'p Expr) -> Tree<'p> {
        let (operation, arguments) = match &expr.kind {
            ExprKind::Variable(variable) => return self.variable(variable),
            ExprKind::Apply(function, arguments) => (function.operation(), &**arguments),
            _ => return Tree::leaf(self.node, expr, self.circuit.truth(expr)),
        };
        let mut operands = || arguments.iter().map(|argument| self.expr(argument)).collect();
        match (operation, arguments) {
            (Operation::Not, [operand]) => self.expr(operand).negated(),
            (Operation::And(on_error), _) => {
                let operands = operands();
                self.conjunction(operands, on_error)
            }
            (Operation::Or(on_error), _) => {
                let operands = operands();
                self.disjunction(operands, on_error)
            }
            _ => Tree::leaf(self.node, expr, self.circuit.truth(expr)),
        }
    }

    fn variable(&mut self, variable: &'p Arc<Variable>) -> Tree<'p> {
        let index = self.variables.get_index_of(&Arc::as_ptr(variable)).unwrap_or_else(|| {
            let definition = self.expr(variable.expr());
            self.variables.insert_full(Arc::as_ptr(variable), (definition, Lit::FALSE)).0
        });
        Tree { truth: self.variables[index].0.truth, shape: Shape::Variable(index) }
    }

    /// Adds the leaves of `tree`, which settles the whole where `settles`.
    fn descend(&mut self, tree: &Tree<'p>, settles: Lit) {
        match &tree.shape {
            Shape::Leaf(..) if tree.truth.surely.gate() == 0 && tree.truth.maybe.gate() == 0 => {}
            &Shape::Leaf(node, test, truth) => {
                self.leaves.push(Leaf { node, test, settles: outcomes(self.circuit, settles, truth) })
            }
            Shape::Variable(index) => {
                let so_far = &mut self.variables[*index].1;
                *so_far = self.circuit.or(*so_far, settles);
            }
            Shape::Conjunction(operands) => {
                let mut later_hold = vec![Lit::TRUE; operands.len()];
                for at in (1..operands.len()).rev() {
                    later_hold[at - 1] = self.circuit.and(later_hold[at], operands[at].truth.surely);
                }
                let mut earlier_hold = settles;
                for (operand, later_hold) in operands.iter().zip(later_hold) {
                    let others_hold = self.circuit.and(earlier_hold, later_hold);
                    self.descend(operand, others_hold);
                    earlier_hold = self.circuit.and(earlier_hold, operand.truth.surely);
                }
            }
        }
    }
}
