//! Walks an expression, knowing where each part is and what it is compared with.

use crsr_xacml::function::{Function, Operation};
use crsr_xacml::model::{AttributeUse, Expr, ExprKind};

/// A part of an expression, with the way to it.
pub(crate) struct Part<'w, 'p> {
    pub expr: &'p Expr,
    /// The argument taken at each application, from the top.
    pub path: &'w [u32],
    /// Those applications.
    above: &'w [&'p Expr],
}

/// Calls `visit` for `top` and each expression written inside it, in document order.
pub(crate) fn walk<'p>(top: &'p Expr, visit: &mut impl FnMut(&Part<'_, 'p>)) {
    fn descend<'p>(
        expr: &'p Expr,
        path: &mut Vec<u32>,
        above: &mut Vec<&'p Expr>,
        visit: &mut impl FnMut(&Part<'_, 'p>),
    ) {
        visit(&Part { expr, path, above });
        above.push(expr);
        for (index, argument) in (0..).zip(expr.arguments()) {
            path.push(index);
            descend(argument, path, above, visit);
            path.pop();
        }
        above.pop();
    }
    descend(top, &mut Vec::new(), &mut Vec::new(), visit);
}

/// The function that `expr` applies, and its arguments.
pub(crate) fn application(expr: &Expr) -> Option<(&Function, &[Expr])> {
    if let ExprKind::Apply(function, arguments) = &expr.kind { Some((function, arguments)) } else { None }
}

/// The test that `expr` makes, and its operands: for `any-of` and its kin, the function that it is given.
pub(crate) fn test_of(expr: &Expr) -> Option<(&Function, &[Expr])> {
    let (function, arguments) = application(expr)?;
    match (function.operation(), arguments.first().map(|first| &first.resolved().kind)) {
        (Operation::Quantified(..), Some(ExprKind::Function(test))) => Some((test, &arguments[1..])),
        _ => Some((function, arguments)),
    }
}

/// The attribute whose values `expr` gives, but for their letter case and padding.
pub(crate) fn attribute_read(expr: &Expr) -> Option<&AttributeUse> {
    use Operation::{NormalizeSpace, OneAndOnly, ToLowerCase};
    match &expr.resolved().kind {
        ExprKind::Attribute(used) => Some(used),
        ExprKind::Apply(function, arguments) => match (function.operation(), &**arguments) {
            (OneAndOnly | NormalizeSpace | ToLowerCase, [argument]) => attribute_read(argument),
            _ => None,
        },
        _ => None,
    }
}

impl<'p> Part<'_, 'p> {
    /// The application that it is an argument of.
    pub fn parent(&self) -> Option<&'p Expr> {
        self.above.last().copied()
    }

    /// The operation that it is an argument of.
    pub fn parent_operation(&self) -> Option<Operation> {
        Some(test_of(self.parent()?)?.0.operation())
    }

    /// For a constant that is compared with an attribute, alone or in a bag: the attribute and the test.
    pub fn compared_with(&self) -> Option<(&'p AttributeUse, Operation)> {
        let in_bag = self.parent_operation()? == Operation::Bag;
        let comparison = self.above.iter().rev().nth(in_bag.into())?;
        let (test, operands @ ([_, _] | [_, _, _])) = test_of(comparison)? else { return None };
        let at = operands.iter().position(|operand| attribute_read(operand).is_some())?;
        // Only the first argument of these is a pattern.
        if at == 0 && is_pattern_test(test.operation()) {
            return None;
        }
        Some((attribute_read(&operands[at])?, test.operation()))
    }
}

/// Whether the first argument is a pattern for the second, rather than a value like it.
pub(crate) fn is_pattern_test(operation: Operation) -> bool {
    use Operation::{Contains, EndsWith, RegexpMatch, Rfc822NameMatch, StartsWith, X500NameMatch};
    matches!(operation, StartsWith | EndsWith | Contains | RegexpMatch | X500NameMatch | Rfc822NameMatch)
}

/// Whether it asks if values are the same, alone or in bags.
pub(crate) fn is_equality(operation: Operation) -> bool {
    use Operation::{AtLeastOneMemberOf, Equal, IsIn, SetEquals, Subset};
    matches!(operation, Equal | IsIn | AtLeastOneMemberOf | Subset | SetEquals)
}
