//! What a request must have for a target or a condition not to be false.

use itertools::Itertools;

use crate::function::{Clue, Function, Operation, Quantifier};
use crate::logic::OnError;
use crate::model::{AllOf, AttributeUse, Expr, ExprKind, Match, Target};
use crate::value::{Key, Value};

/// A variable with more parts than this, written out, is not looked into: each of its users would repeat it.
const MAX_VARIABLE: usize = 64;

/// What a value must be like for a test not to be false of it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum KeyTest<'a> {
    Equal(Key<'a>),
    Holds(Clue),
}

/// A test of one attribute.
#[derive(Clone)]
pub(super) struct Test<'a> {
    pub used: &'a AttributeUse,
    /// Whether it fails unless the attribute has exactly one value.
    pub is_single: bool,
    /// None if it counts only where it fails.
    pub key: Option<KeyTest<'a>>,
}

/// A Boolean in terms of tests. `All` is false if any one part is, even if another fails; `Any` if every part is.
pub(super) enum Need<'a> {
    Unknown,
    Test(Test<'a>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

/// The designator that `expr` reads, and whether it takes its one and only value.
fn designator(expr: &Expr) -> Option<(&AttributeUse, bool)> {
    match (expr.resolved().function().map(Function::operation), expr.resolved().arguments()) {
        (Some(Operation::OneAndOnly), [bag]) => Some((bag.resolved().attribute()?, true)),
        _ => Some((expr.resolved().attribute()?, false)),
    }
}

fn constants(expr: &Expr) -> Option<Vec<&Value>> {
    match expr.resolved().function().map(Function::operation) {
        Some(Operation::Bag) => expr.resolved().arguments().iter().map(Expr::constant).collect(),
        _ => Some(vec![expr.constant()?]),
    }
}

fn is_equality(function: &Function) -> bool {
    matches!(function.operation(), Operation::Equal | Operation::IsIn | Operation::AtLeastOneMemberOf)
}

impl<'a> Need<'a> {
    fn joined(join: fn(Vec<Self>) -> Self, parts: impl Iterator<Item = Self>) -> Self {
        parts.exactly_one().unwrap_or_else(|parts| join(parts.collect()))
    }

    /// Of `function` on `constant` and a value of an attribute.
    fn of_test(
        function: &Function,
        constant: &'a Value,
        (used, is_single): (&'a AttributeUse, bool),
    ) -> Self {
        let key = match is_equality(function) {
            _ if used.attribute.selector.is_some() => None,
            true => Some(KeyTest::Equal(constant.key())),
            false => function.clue(constant).map(KeyTest::Holds),
        };
        if key.is_some() { Self::Test(Test { used, is_single, key }) } else { Self::Unknown }
    }

    pub fn of_alternative(all_of: &'a AllOf) -> Self {
        let each = |test: &'a Match| Self::of_test(&test.function, &test.value, (&test.attribute, false));
        Self::joined(Self::All, all_of.matches.iter().map(each))
    }

    /// It leaves out that before 3.0 an error anywhere in a target beats a mismatch.
    pub fn of_target(target: &'a Target) -> Self {
        let any_ofs = target
            .any_ofs
            .iter()
            .map(|one| Self::joined(Self::Any, one.all_ofs.iter().map(Self::of_alternative)));
        Self::joined(Self::All, any_ofs)
    }

    pub fn of_condition(expr: &'a Expr) -> Self {
        let ExprKind::Apply(function, arguments) = &expr.resolved().kind else { return Self::Unknown };
        let is_large =
            |part: &Expr| matches!(part.kind, ExprKind::Variable(_)) && part.is_larger_than(MAX_VARIABLE);
        let operands = arguments.iter().map(Self::of_condition);
        let (function, a, b) = match (function.operation(), &**arguments) {
            _ if is_large(expr) => return Self::Unknown,
            (Operation::And(OnError::Masked), _) => return Self::joined(Self::All, operands),
            (Operation::And(_), _) => return Self::joined(Self::All, operands.take(1)),
            (Operation::Or(_), _) => return Self::joined(Self::Any, operands),
            (Operation::Quantified(Quantifier::Any, Quantifier::Any), [applied, a, b])
                if let ExprKind::Function(function) = &applied.resolved().kind =>
            {
                (function, a, b)
            }
            (_, [a, b]) => (function, a, b),
            _ => return Self::Unknown,
        };
        let (a, b) = if is_equality(function) && designator(a).is_some() { (b, a) } else { (a, b) };
        match (designator(b), (!is_large(a)).then(|| constants(a)).flatten()) {
            // Without a constant there would be no test to say where it fails.
            (Some(read), Some(values)) if !values.is_empty() => {
                Self::joined(Self::Any, values.into_iter().map(|value| Self::of_test(function, value, read)))
            }
            _ => Self::Unknown,
        }
    }

    pub fn for_each_test(&self, visit: &mut impl FnMut(&Test<'a>)) {
        match self {
            Self::Unknown => {}
            Self::Test(test) => visit(test),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.for_each_test(visit)),
        }
    }

    /// Adds to `chosen` the tests that cost least among those that make it false together, and gives their cost.
    pub fn cheapest(&self, cost: &impl Fn(&Test<'a>) -> u64, chosen: &mut Vec<Test<'a>>) -> Option<u64> {
        match self {
            Self::Unknown => None,
            Self::Test(test) => Some(cost(chosen.push_mut(test.clone()))),
            Self::Any(parts) => parts.iter().map(|part| part.cheapest(cost, chosen)).sum(),
            Self::All(parts) => {
                let (start, mut least) = (chosen.len(), None);
                for part in parts {
                    let end = chosen.len();
                    match part.cheapest(cost, chosen).filter(|&own| least.is_none_or(|least| own < least)) {
                        Some(own) => (least, _) = (Some(own), chosen.drain(start..end)),
                        None => chosen.truncate(end),
                    }
                }
                least
            }
        }
    }
}
