//! A target or condition as a tree of wires, in which one leaf can be changed at a cost that does
//! not grow with the width.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use crsr_xacml::function::Operation;
use crsr_xacml::logic::{OnError, Truth};
use crsr_xacml::model::{Dialect, Expr, ExprKind, Target};

use crate::chain::{Chain, Runs};
use crate::gates::{Circuit, Lit};
use crate::listed::Listed;

/// This many operands are joined as a shallow tree, so that the solver soon reaches any of them.
/// Fewer are joined from the left, so that targets which start alike share gates.
const WIDE: usize = 8;

fn weight(truths: &[Truth<Lit>], at: usize) -> u64 {
    if truths.len() < WIDE { 0 } else { foldhash::quality::FixedState::default().hash_one(truths[at]) }
}

pub(crate) struct Formula {
    truth: Truth<Lit>,
    connective: Connective,
    operands: Vec<Formula>,
    /// Built when an operand first changes.
    chain: OnceCell<Box<Chain<Truth<Lit>>>>,
}

#[derive(Clone, Copy)]
enum Connective {
    Leaf,
    Not,
    And(OnError),
    Or(OnError),
    /// A leaf of the expression, whose operands are its test against each member of a [list](Listed).
    Listed,
}

impl Connective {
    fn identity(self) -> Truth<Lit> {
        Truth::constant(!matches!(self, Self::Or(_) | Self::Listed))
    }

    /// Folds in the next operand. `not` is the fold of its only one.
    fn merge(self, circuit: &mut Circuit, a: Truth<Lit>, b: Truth<Lit>) -> Truth<Lit> {
        match self {
            Self::And(on_error) => a.and(circuit, b, on_error),
            Self::Or(on_error) => a.or(circuit, b, on_error),
            Self::Listed => a.or(circuit, b, OnError::Masked),
            Self::Not | Self::Leaf => !b,
        }
    }
}

impl Formula {
    fn leaf(truth: Truth<Lit>) -> Self {
        Self { truth, connective: Connective::Leaf, operands: Vec::new(), chain: OnceCell::new() }
    }

    fn join<T>(
        circuit: &mut Circuit,
        connective: Connective,
        parts: &[T],
        lower: impl Fn(&mut Circuit, &T) -> Self,
    ) -> Self {
        let operands: Vec<Self> = parts.iter().map(|part| lower(circuit, part)).collect();
        let mut merge = |a: &Truth<Lit>, b: &Truth<Lit>| connective.merge(circuit, *a, *b);
        let truth = if operands.len() < WIDE {
            operands.iter().fold(connective.identity(), |all, next| merge(&all, &next.truth))
        } else {
            let truths: Vec<_> = operands.iter().map(Self::truth).collect();
            *Runs::new(&truths, connective.identity(), |at| weight(&truths, at), &mut merge).whole()
        };
        Self { truth, connective, operands, chain: OnceCell::new() }
    }

    pub fn of_target(circuit: &mut Circuit, target: &Target, dialect: Dialect) -> Self {
        Self::join(circuit, Connective::And(dialect.target_errors()), &target.any_ofs, |circuit, any_of| {
            Self::join(circuit, Connective::Or(OnError::Masked), &any_of.all_ofs, |circuit, all_of| {
                Self::join(circuit, Connective::And(OnError::Masked), &all_of.matches, |circuit, test| {
                    Self::leaf(circuit.match_truth(test))
                })
            })
        })
    }

    pub fn of_expr(circuit: &mut Circuit, expr: &Expr) -> Self {
        let operation =
            if let ExprKind::Apply(function, _) = &expr.kind { Some(function.operation()) } else { None };
        let connective = match operation {
            Some(Operation::And(on_error)) => Connective::And(on_error),
            Some(Operation::Or(on_error)) => Connective::Or(on_error),
            Some(Operation::Not) => Connective::Not,
            _ if let Some(listed) = Listed::of(expr)
                && listed.comes_apart(circuit) =>
            {
                let lower =
                    |circuit: &mut Circuit, one: &_| Self::leaf(circuit.leaf_truth(&listed.against(one)));
                return Self::join(circuit, Connective::Listed, listed.members(), lower);
            }
            _ => return Self::leaf(circuit.leaf_truth(expr)),
        };
        Self::join(circuit, connective, expr.arguments(), Self::of_expr)
    }

    pub fn truth(&self) -> Truth<Lit> {
        self.truth
    }

    /// How many steps of `path` pass through connectives, and whether those lead to a test against a list.
    pub fn reach(&self, path: &[u32]) -> (usize, bool) {
        match (self.connective, path) {
            (Connective::Listed, _) => (0, true),
            (_, [index, rest @ ..]) if let Some(operand) = self.operands.get(*index as usize) => {
                let (steps, is_listed) = operand.reach(rest);
                (steps + 1, is_listed)
            }
            _ => (0, false),
        }
    }

    /// How many steps of `path` lead to what goes when its end does: whatever it leaves empty goes too.
    pub fn emptied(&self, path: &[u32]) -> usize {
        let Some((&index, rest)) = path.split_first() else { return 0 };
        match self.operands[index as usize].emptied(rest) {
            0 if self.operands.len() == 1 => 0,
            steps => 1 + steps,
        }
    }

    /// The value with the operand at `path` replaced, or dropped. Dropping the whole leaves true.
    pub fn with(&self, circuit: &mut Circuit, path: &[u32], new: Option<Truth<Lit>>) -> Truth<Lit> {
        let Some((&index, rest)) = path.split_first() else { return new.unwrap_or(Truth::constant(true)) };
        let (index, connective) = (index as usize, self.connective);
        let operand = match (rest, new) {
            ([], None) => connective.identity(),
            _ => self.operands[index].with(circuit, rest, new),
        };
        if self.operands.len() == 1 {
            return connective.merge(circuit, connective.identity(), operand);
        }
        let chain = self.chain.get_or_init(|| {
            let truths: Vec<_> = self.operands.iter().map(Self::truth).collect();
            Box::new(Chain::new(
                &truths,
                connective.identity(),
                |at| weight(&truths, at),
                |a, b| connective.merge(circuit, *a, *b),
            ))
        });
        let (before, after) = (chain.prefixes[index], chain.suffixes[index + 1]);
        // Where order does not matter, the other operands are joined once for all changes to this one.
        let (first, second, last) = match connective {
            Connective::And(OnError::InOrder) | Connective::Or(OnError::InOrder) => (before, operand, after),
            _ => (before, after, operand),
        };
        let head = connective.merge(circuit, first, second);
        connective.merge(circuit, head, last)
    }
}
