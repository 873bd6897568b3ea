//! Which functions an author could take for one another, and which constants a function is fussy about.

use crsr_xacml::function::{Function, Operation, Relation};
use crsr_xacml::model::{Dialect, Expr};
use crsr_xacml::{DataType, Value};

use crate::values;
use crate::walk::is_equality;

/// The standard function called `name`, if `dialect` has it.
pub(super) fn named(name: &str, dialect: Dialect) -> Option<Function> {
    Function::by_name(name, dialect).filter(|function| function.since() <= dialect)
}

/// The function for one type: `typed(String, "equal")` is `string-equal`.
pub(super) fn typed(data_type: &DataType, name: &str, dialect: Dialect) -> Option<Function> {
    named(&[data_type.name(), "-", name].concat(), dialect)
}

pub(super) fn negated(expr: Expr, dialect: Dialect) -> Option<Expr> {
    Some(Expr::apply(named("not", dialect)?, [expr]))
}

fn last_parameter_type(function: &Function) -> Option<&DataType> {
    function.signature().parameters.last()?.data_type()
}

/// Comparisons near `function`: for an order, with the boundary on the other side and the other way round.
pub(super) fn comparisons(function: &Function, dialect: Dialect) -> impl Iterator<Item = Function> {
    let data_type = last_parameter_type(function);
    let names: &[&str] = match function.operation() {
        Operation::Order(Relation::Less) => &["less-than-or-equal", "greater-than"],
        Operation::Order(Relation::LessOrEqual) => &["less-than", "greater-than-or-equal"],
        Operation::Order(Relation::Greater) => &["greater-than-or-equal", "less-than"],
        Operation::Order(Relation::GreaterOrEqual) => &["greater-than", "less-than-or-equal"],
        // Nobody orders names by mistake.
        Operation::Equal if data_type != Some(&DataType::String) => {
            &["less-than-or-equal", "greater-than-or-equal"]
        }
        Operation::EqualIgnoreCase | Operation::RegexpMatch | Operation::X500NameMatch => &["equal"],
        Operation::StartsWith | Operation::EndsWith => &["equal", "contains"],
        Operation::Contains => &["starts-with"],
        _ => &[],
    };
    names.iter().filter_map(move |name| typed(data_type?, name, dialect))
}

/// Set functions and quantifiers near `function`.
pub(super) fn set_functions(function: &Function, dialect: Dialect) -> impl Iterator<Item = Function> {
    let names: &[&str] = match (function.operation(), function.name()) {
        (Operation::AtLeastOneMemberOf | Operation::SetEquals, _) => &["subset"],
        (Operation::Subset, _) => &["at-least-one-member-of", "set-equals"],
        (Operation::Union, _) => &["intersection"],
        (Operation::Intersection, _) => &["union"],
        (Operation::Quantified(..), "any-of") => &["all-of"],
        (Operation::Quantified(..), "all-of") => &["any-of"],
        (Operation::Quantified(..), "any-of-any" | "all-of-all") => &["all-of-any", "any-of-all"],
        (Operation::Quantified(..), _) => &["any-of-any", "all-of-all"],
        _ => &[],
    };
    names.iter().filter_map(move |name| match last_parameter_type(function) {
        Some(data_type) => typed(data_type, name, dialect),
        None => named(name, dialect),
    })
}

/// Whether `value`, as an argument of `operation`, is a limit or an amount.
pub(super) fn takes_bound(operation: Operation, value: &Value) -> bool {
    use Operation::{Add, Equal, Order, Subtract, TimeInRange};
    matches!((operation, value), (Order(_) | TimeInRange | Add | Subtract, _) | (Equal, Value::Integer(_)))
}

/// The values just below and above, each with a name for its id.
pub(super) fn off_by_one(value: &Value) -> impl Iterator<Item = (&'static str, Value)> {
    [("below", -1), ("above", 1)]
        .into_iter()
        .filter_map(|(name, units)| Some((name, values::step(value, units)?)))
}

/// Whether another letter case is another constant to it, and still a valid one.
pub(super) fn minds_case(operation: Operation) -> bool {
    is_equality(operation)
        || matches!(operation, Operation::StartsWith | Operation::EndsWith | Operation::Contains)
}
