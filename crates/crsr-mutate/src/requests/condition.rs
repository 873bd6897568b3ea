//! Chooses values that meet a condition, by trying those near its constants.
//!
//! This is a search within a small budget, not a solver. A condition that it cannot meet still gets
//! a value for each attribute, so that it is evaluated and does not fail.

use std::sync::Arc;

use crsr_xacml::eval::Context;
use crsr_xacml::function::Operation;
use crsr_xacml::model::{Attribute, Expr, ExprKind};
use crsr_xacml::{Environment, Value};
use itertools::Itertools;

use super::draft::Draft;
use super::examples;
use crate::walk::{application, is_equality, test_of};

/// The most parts of a condition that are looked at, since variables can make a short one vast.
const MAX_PARTS: usize = 256;
const MAX_WAYS: usize = 64;
/// The most candidates for one attribute, and the most combinations of them for one test.
const MAX_CANDIDATES: usize = 16;
const MAX_TRIES: usize = 256;

/// A test without connectives, and the result that it should have.
type Goal<'p> = (&'p Expr, bool);

/// The goals that make `condition` true in one way, and the most alternatives that it had anywhere.
fn goals(condition: &Expr, way: usize) -> (Vec<Goal<'_>>, usize) {
    let (mut goals, mut ways, mut pending) = (Vec::new(), 1, vec![(condition, true)]);
    for _ in 0..MAX_PARTS {
        let Some((expr, wanted)) = pending.pop() else { break };
        let expr = expr.resolved();
        let (operands, true_if) = match application(expr).map(|(function, all)| (function.operation(), all)) {
            Some((Operation::Not, [operand])) => {
                pending.push((operand, !wanted));
                continue;
            }
            Some((Operation::And(_), operands)) => (operands, operands.len()),
            Some((Operation::Or(_), operands)) => (operands, 1),
            Some((
                Operation::NOf(_),
                [Expr { kind: ExprKind::Value(Value::Integer(count)), .. }, operands @ ..],
            )) => (operands, usize::try_from(*count).unwrap_or_default()),
            _ => {
                // Each value of a list is an alternative too.
                if wanted && test_of(expr).is_some_and(|(test, _)| is_equality(test.operation())) {
                    ways = ways.max(constants_in(expr).len());
                }
                goals.push((expr, wanted));
                continue;
            }
        };
        let needed = if wanted { true_if } else { (operands.len() + 1).saturating_sub(true_if) };
        if needed < operands.len() {
            ways = ways.max(operands.len());
        }
        let chosen =
            operands.iter().cycle().skip(way % operands.len().max(1)).take(needed.min(operands.len()));
        pending.extend(chosen.map(|operand| (operand, wanted)));
    }
    (goals, ways)
}

/// How many requests it takes to meet `condition` through each of its alternatives.
pub(super) fn ways(condition: &Expr) -> usize {
    let (mut way, mut ways) = (0, 1);
    // An alternative may hold a longer list of its own.
    while way < ways {
        (way, ways) = (way + 1, ways.max(goals(condition, way).1).min(MAX_WAYS));
    }
    ways
}

/// Fills the attributes of `condition` so that it is met, through its alternative number `way`, if they can be.
pub(super) fn meet(draft: &mut Draft<'_>, condition: &Expr, way: usize) {
    for attribute in &condition.attributes() {
        draft.fill(attribute);
    }
    let mut met: Vec<(Goal<'_>, Vec<Arc<Attribute>>)> = Vec::new();
    let goals = goals(condition, way).0.into_iter().map(|goal| (goal, goal.0.attributes()));
    // A test of one attribute leaves little choice; one that relates several can then follow it.
    for (goal, attributes) in goals.sorted_by_key(|(_, attributes)| attributes.len()) {
        let related = met.iter().filter(|(_, read)| read.iter().any(|other| attributes.contains(other)));
        let wanted: Vec<_> = [goal].into_iter().chain(related.map(|(goal, _)| *goal)).collect();
        let choices =
            attributes.iter().map(|attribute| candidates(draft, goal.0, &attributes, attribute, way));
        let mut tries = choices.multi_cartesian_product().take(MAX_TRIES).map(|bags| {
            let mut tried = draft.clone();
            attributes.iter().zip(bags).for_each(|(attribute, values)| tried.set(attribute, values));
            tried
        });
        if let Some(found) = tries.find(|tried| achieves(tried, &wanted)) {
            *draft = found;
            met.push((goal, attributes));
        }
    }
}

fn achieves(draft: &Draft<'_>, goals: &[Goal<'_>]) -> bool {
    draft.request().is_some_and(|request| {
        let environment = Environment::default();
        let context = Context::new(&request, &environment);
        goals.iter().all(|&(test, wanted)| context.holds(test) == Ok(wanted))
    })
}

/// Bags that `attribute`, one of the `read` by `test`, might be given: its own first, and single values before several.
fn candidates(
    draft: &Draft<'_>,
    test: &Expr,
    read: &[Arc<Attribute>],
    attribute: &Attribute,
    way: usize,
) -> Vec<Vec<Value>> {
    let (held, data_type) = (draft.values(attribute), &attribute.data_type);
    let operation = test_of(test).map_or(Operation::Equal, |(function, _)| function.operation());
    let mut constants = constants_in(test);
    let turn = way % constants.len().max(1);
    constants.rotate_left(turn);
    let others = read.iter().filter(|other| ***other != *attribute).flat_map(|other| draft.values(other));
    let near = constants
        .iter()
        .copied()
        .chain(others)
        .flat_map(|value| examples::satisfying(operation, value, data_type));
    let singles: Vec<_> = near.take(MAX_CANDIDATES).chain(draft.unused(attribute)).collect();
    let all_constants =
        constants.into_iter().filter(|value| value.data_type() == *data_type).cloned().collect();
    let with_held = singles
        .iter()
        .filter(|value| !held.contains(value))
        .map(|value| [held, std::slice::from_ref(value)].concat());
    let bags = [held.to_vec()].into_iter().chain(singles.iter().map(|value| vec![value.clone()]));
    // The clock has exactly one value.
    let unusual = with_held.take(2).chain([all_constants, Vec::new()]).filter(|_| !attribute.is_clock());
    bags.chain(unusual).filter(|values| draft.allows(attribute, values)).unique().collect()
}

/// The first constants in `expr`, through variables too.
fn constants_in(expr: &Expr) -> Vec<&Value> {
    let mut pending = vec![expr];
    let parts = std::iter::from_fn(|| {
        pending
            .pop()
            .map(Expr::resolved)
            .inspect(|part| pending.extend(part.arguments().iter().take(MAX_PARTS).rev()))
    });
    parts.take(MAX_PARTS).filter_map(Expr::constant).collect()
}
