//! A test against a long list of constants, which is the `or` of that test against each.

use crsr_xacml::function::{Function, Operation, Quantifier};
use crsr_xacml::model::{Expr, ExprKind};

use crate::gates::Circuit;

/// A shorter list is as quickly lowered again for each of its mutants.
const LONG: usize = 32;

/// The most parts of the test against one member, which are lowered again for each.
const MAX_PARTS: usize = 32;

pub(crate) struct Listed<'a> {
    test: &'a Function,
    arguments: &'a [Expr],
    bag: &'a Function,
    /// Which argument the list is.
    pub position: usize,
}

impl<'a> Listed<'a> {
    /// `expr`, if it is a test against a long list, whatever the members are.
    pub fn of(expr: &'a Expr) -> Option<Self> {
        use Operation::{AtLeastOneMemberOf, IsIn, Quantified};
        let ExprKind::Apply(test, arguments) = &expr.kind else { return None };
        let position = arguments.iter().position(|list| list.arguments().len() >= LONG)?;
        let bag = arguments[position].function().filter(|bag| bag.operation() == Operation::Bag)?;
        matches!(test.operation(), IsIn | AtLeastOneMemberOf | Quantified(Quantifier::Any, Quantifier::Any))
            .then_some(Self { test, arguments, bag, position })
    }

    pub fn members(&self) -> &'a [Expr] {
        self.arguments[self.position].arguments()
    }

    /// Whether its members are constants, and the tests against each have the atoms that the whole would.
    pub fn comes_apart(&self, circuit: &mut Circuit) -> bool {
        let first = self.against(&self.members()[0]);
        self.members().iter().all(|member| member.constant().is_some())
            && !first.is_larger_than(MAX_PARTS)
            && circuit.without_joints(&first).is_some()
    }

    /// The test with only `member` in its list.
    pub fn against(&self, member: &Expr) -> Expr {
        let mut arguments = self.arguments.to_vec();
        arguments[self.position] = Expr::apply(self.bag.clone(), [member.clone()]);
        Expr::apply(self.test.clone(), arguments)
    }
}
