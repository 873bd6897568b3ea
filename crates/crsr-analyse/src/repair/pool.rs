//! What a patch can be built from: the values and tests that the policy and the requests suggest.
//!
//! Each test is run on the requests once, so choosing among them afterwards takes only set operations.

use std::sync::Arc;

use crsr_circuit::Circuit;

use crsr_xacml::function::{Function, Operation, Relation, Type};
use crsr_xacml::model::{Attribute, AttributeUse, Dialect, Expr, ExprKind, Match, Node, NodeId};
use crsr_xacml::{DataType, Pdp, Policy, Request, Result, Value};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::rows::{Rows, complement, simulate};

/// The most values of one attribute that are taken from requests.
const MAX_VALUES: usize = 1024;

/// The most values of one attribute that are tried with anything but equality.
const MAX_BOUNDS: usize = 64;

/// The most attributes that requests can add to the policy's, and that are compared with one another.
const MAX_ATTRIBUTES: usize = 32;

const ORDERS: [&str; 4] = ["less-than", "less-than-or-equal", "greater-than", "greater-than-or-equal"];

/// The known values of each attribute: the policy's, then those of the requests in their order.
pub(super) type Values = IndexMap<Arc<Attribute>, IndexSet<Value, FixedState>, FixedState>;

/// Something that is true or false of a request.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Test {
    /// As a condition says it.
    pub expr: Expr,
    /// As a target says it, if one can.
    pub as_match: Option<Match>,
}

/// A test, with what it comes to on the requests.
pub(super) struct Known {
    pub test: Test,
    pub surely: Rows,
    pub maybe: Rows,
    /// Whether the policy has it somewhere.
    pub is_written: bool,
    /// The first version of XACML that can say it.
    since: Dialect,
    /// The id of the policy whose variables it uses.
    owner: Option<Arc<str>>,
    /// The ids of those variables, and of the ones that they use.
    variables: Vec<Arc<str>>,
}

pub(super) struct Pool {
    pub values: Values,
    /// Those that the policy has come first.
    pub tests: Vec<Known>,
}

/// The standard function `name` applied to `arguments`, if there is one and they fit.
pub(super) fn call(name: &str, arguments: Vec<Expr>, dialect: Dialect) -> Option<Expr> {
    let function = Function::by_name(name, dialect)?;
    function.check(&arguments).is_ok().then(|| Expr::apply(function, arguments))
}

/// Whether values of this type are compared by size. Nobody orders names.
pub(super) fn is_quantity(data_type: &DataType) -> bool {
    use DataType::{Date, DateTime, Double, Integer, Time};
    matches!(data_type, Integer | Double | Time | Date | DateTime)
}

/// Whether it is the Match with which a target is made false: no string sorts before the empty one.
pub(super) fn is_never(test: &Match) -> bool {
    test.function.operation() == Operation::Order(Relation::Greater) && test.value.as_text() == Some("")
}

impl Test {
    pub fn of_match(test: Match, dialect: Dialect) -> Option<Self> {
        let (value, bag) =
            (Expr::from(test.value.clone()), Expr::from(ExprKind::Attribute(test.attribute.clone())));
        let is_in = (test.function.operation() == Operation::Equal).then(|| {
            call(&format!("{}-is-in", test.value.data_type()), vec![value.clone(), bag.clone()], dialect)
        });
        let any_of =
            || call("any-of", vec![ExprKind::Function(test.function.clone()).into(), value, bag], dialect);
        Some(Self { expr: is_in.flatten().or_else(any_of)?, as_match: Some(test) })
    }

    fn of_expr(expr: Expr) -> Self {
        Self { expr, as_match: None }
    }
}

impl std::fmt::Display for Test {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.as_match {
            Some(test) => test.fmt(f),
            None => self.expr.fmt(f),
        }
    }
}

impl Known {
    /// Whether it can be written in `policy`, and in the definition of the variable called `defined`.
    pub fn fits(&self, policy: &Node, defined: Option<&Arc<str>>) -> bool {
        self.since <= policy.dialect
            && self.owner.as_ref().is_none_or(|owner| *owner == policy.id)
            && defined.is_none_or(|id| !self.variables.contains(id))
    }
}

/// The values that `policy` compares attributes with, and those that `requests` hold.
fn values(pdp: &Pdp, requests: &[&Request]) -> Result<Values> {
    let policy = pdp.policy();
    let mut values: Values =
        policy.attributes().into_iter().map(|attribute| (attribute, <_>::default())).collect();
    for (_, node) in policy.nodes() {
        for (_, test) in
            node.target.matches().filter(|(_, test)| test.function.operation() != Operation::RegexpMatch)
        {
            add_constant(&mut values, &test.attribute.attribute, &test.value);
        }
        for leaf in node.expressions().flat_map(Expr::parts).filter(|part| is_leaf(part)) {
            for attribute in leaf.attributes() {
                leaf.parts()
                    .filter_map(Expr::constant)
                    .for_each(|value| add_constant(&mut values, &attribute, value));
            }
        }
    }
    let most = values.len() + MAX_ATTRIBUTES;
    for held in requests.iter().flat_map(|request| &request.attributes) {
        let attribute = Attribute::designator(held.name.clone(), held.data_type.clone());
        if values.len() < most && !values.contains_key(&attribute) {
            values.insert(Arc::new(attribute), <_>::default());
        }
    }
    let held = crsr_kill::values_in(&values.keys().cloned().collect_vec(), requests, pdp.environment())?;
    for (known, held) in values.values_mut().zip(held) {
        let new =
            held.into_iter().filter(|value| !known.contains(value)).unique().take(MAX_VALUES).collect_vec();
        known.extend(new);
    }
    Ok(values)
}

fn add_constant(values: &mut Values, attribute: &Attribute, value: &Value) {
    if let Some(known) = values.get_mut(attribute).filter(|_| value.data_type() == attribute.data_type) {
        known.insert(value.clone());
    }
}

/// Whether `expr` joins Boolean expressions.
pub(super) fn is_connective(expr: &Expr) -> bool {
    use Operation::{And, NOf, Not, Or};
    matches!(&expr.kind, ExprKind::Apply(function, _) if matches!(function.operation(), And(_) | Or(_) | Not | NOf(_)))
}

/// Whether `expr` is a test that is not made of others.
pub(super) fn is_leaf(expr: &Expr) -> bool {
    !is_connective(expr) && expr.result_type() == Type::BOOLEAN
}

/// Each test that `policy` has, with the policy that it stands in.
fn written(policy: &Policy) -> Vec<(Test, &Node)> {
    let mut tests = Vec::new();
    for (id, node) in policy.nodes() {
        let owner = policy.uses()[id.index()]
            .first()
            .filter(|_| node.rule().is_some())
            .map_or(id, |(parent, _)| *parent);
        let matches =
            node.target.matches().filter_map(|(_, test)| Test::of_match(test.clone(), node.dialect));
        let variables = node.group().into_iter().flat_map(|group| &group.variables);
        let references: Vec<Expr> =
            variables.map(|variable| ExprKind::Variable(variable.clone()).into()).collect();
        let parts = node.expressions().flat_map(Expr::parts).chain(&references);
        let exprs = parts.filter(|part| part.result_type() == Type::BOOLEAN).cloned().map(Test::of_expr);
        tests.extend(matches.chain(exprs).map(|test| (test, policy.node(owner))));
    }
    tests
}

/// Tests of the kinds that authors write, on the known values. Of very many attributes, only the first
/// and those in `telling` requests are compared with one another.
fn plausible(policy: &Policy, values: &Values, telling: &[&Request]) -> Vec<Test> {
    let told = telling.iter().take(MAX_ATTRIBUTES).flat_map(|request| &request.attributes);
    let told: foldhash::HashSet<_> = told.map(|held| &held.name).collect();
    let dialect = policy.node(NodeId::ROOT).dialect;
    let uses = |attribute: &Arc<Attribute>| {
        [false, true].map(|must_be_present| AttributeUse { attribute: attribute.clone(), must_be_present })
    };
    let typed = |attribute: &Attribute, name: &str| {
        Function::by_name(&format!("{}-{name}", attribute.data_type), dialect)
    };
    let comparisons = |attribute: &Attribute| {
        let orders = ORDERS.into_iter().filter(|_| is_quantity(&attribute.data_type));
        ["equal"].into_iter().chain(orders).filter_map(|name| typed(attribute, name)).collect::<Vec<_>>()
    };
    let bag = |attribute: &Arc<Attribute>| Expr::from(ExprKind::Attribute(uses(attribute)[0].clone()));
    let only =
        |attribute: &Arc<Attribute>| Some(Expr::apply(typed(attribute, "one-and-only")?, [bag(attribute)]));
    let tried = |function: &Function, attribute: &Attribute| {
        let most = if function.operation() == Operation::Equal { usize::MAX } else { MAX_BOUNDS };
        values.get(attribute).into_iter().flatten().take(most)
    };

    let matches =
        policy.nodes().flat_map(|(_, node)| node.target.matches()).filter(|(_, test)| !is_never(test));
    let mut shapes: IndexSet<_, FixedState> =
        matches.map(|(_, test)| (test.function.clone(), test.attribute.clone())).collect();
    let mut exprs = Vec::new();
    for (index, attribute) in values.keys().enumerate() {
        let is_compared = index < 4 * MAX_ATTRIBUTES || told.contains(&attribute.name);
        let peers = || {
            values
                .keys()
                .take(if is_compared { index.min(MAX_ATTRIBUTES) } else { 0 })
                .filter(|peer| peer.data_type == attribute.data_type)
        };
        for function in comparisons(attribute) {
            shapes.extend(uses(attribute).map(|used| (function.clone(), used)));
            let constants = tried(&function, attribute).take(MAX_BOUNDS).cloned().map(Expr::from);
            let others = constants.chain(peers().filter_map(only));
            exprs.extend(
                others.filter_map(|other| Some(Expr::apply(function.clone(), [only(attribute)?, other]))),
            );
        }
        let overlap = typed(attribute, "at-least-one-member-of");
        exprs.extend(
            peers().filter_map(|peer| Some(Expr::apply(overlap.clone()?, [bag(attribute), bag(peer)]))),
        );
    }
    let matches = shapes.iter().flat_map(|(function, used)| {
        let fitting = tried(function, &used.attribute)
            .filter(|value| function.check_match(value, &used.attribute.data_type).is_ok());
        fitting.filter_map(|value| {
            Test::of_match(Match::new(function.clone(), value.clone(), used.clone()), dialect)
        })
    });
    matches.chain(exprs.into_iter().map(Test::of_expr)).collect()
}

fn variables(expr: &Expr) -> Vec<Arc<str>> {
    let (mut ids, mut pending) = (Vec::new(), vec![expr]);
    while let Some(expr) = pending.pop() {
        for part in expr.parts() {
            if let ExprKind::Variable(variable) = &part.kind
                && !ids.contains(&variable.id)
            {
                ids.push(variable.id.clone());
                pending.push(variable.expr());
            }
        }
    }
    ids
}

fn since(expr: &Expr) -> Dialect {
    let of_part = |part: &Expr| match &part.kind {
        ExprKind::Apply(function, _) | ExprKind::Function(function) => function.since(),
        _ => Dialect::V1,
    };
    expr.parts().map(of_part).max().unwrap_or(Dialect::V1)
}

impl Pool {
    /// Values are taken from `telling` in its order; tests are run on `requests`.
    pub fn new(pdp: &Pdp, telling: &[&Request], requests: &[&Request]) -> Result<Self> {
        let (policy, values) = (pdp.policy(), values(pdp, telling)?);
        let mut found: IndexMap<Test, Option<&Node>, FixedState> = IndexMap::default();
        let plausible = plausible(policy, &values, telling).into_iter().map(|test| (test, None));
        for (test, within) in
            written(policy).into_iter().map(|(test, node)| (test, Some(node))).chain(plausible)
        {
            found.entry(test).or_insert(within);
        }
        let mut circuit = Circuit::default();
        let truths = found.keys().map(|test| match &test.as_match {
            Some(test) => circuit.match_truth(test),
            None => circuit.truth(&test.expr),
        });
        let wires: Vec<_> = truths.flat_map(|truth| [truth.surely, truth.maybe]).collect();
        let mut rows = simulate(&circuit, &wires, requests, pdp.environment())?.into_iter();
        let known = |(test, within): (Test, Option<&Node>)| {
            let variables = variables(&test.expr);
            let owner = within.filter(|_| !variables.is_empty()).map(|policy| policy.id.clone());
            Some(Known {
                surely: rows.next()?,
                maybe: rows.next()?,
                is_written: within.is_some(),
                since: since(&test.expr),
                owner,
                variables,
                test,
            })
        };
        let mut tests: Vec<Known> = found.into_iter().filter_map(known).collect();
        // One that never holds or always does cannot tell requests apart, and only hides what it replaces.
        tests.retain(|known| !known.maybe.is_clear() && !known.surely.is_full());
        let negations: Vec<_> =
            tests.iter().filter_map(|known| known.negated(policy.node(NodeId::ROOT).dialect)).collect();
        tests.extend(negations);
        Ok(Self { values, tests })
    }
}

impl Known {
    fn negated(&self, dialect: Dialect) -> Option<Self> {
        Some(Self {
            test: Test::of_expr(call("not", vec![self.test.expr.clone()], dialect)?),
            surely: complement(&self.maybe),
            maybe: complement(&self.surely),
            is_written: false,
            since: self.since,
            owner: self.owner.clone(),
            variables: self.variables.clone(),
        })
    }
}
