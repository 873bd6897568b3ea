//! The reference evaluator: the standard's tables and pseudo-code, line by line, with no index and no
//! shared logic. It borrows only the functions of single values, and reads no selector or clock.

use crsr_xacml::combine::Algorithm;
use crsr_xacml::function::{Function, Operation, Quantifier};
use crsr_xacml::model::{AttributeUse, Body, Dialect, Effect, Expr, ExprKind, Match, Node, NodeId};
use crsr_xacml::response::{Assigned, Returned};
use crsr_xacml::{Decision, Outcome, Policy, Request, Value};

/// None is Indeterminate.
type Truth = Option<bool>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Extended {
    Gives(Effect),
    NotApplicable,
    /// Indeterminate{P} or {D}.
    MightGive(Effect),
    /// Indeterminate{DP}.
    Indeterminate,
}
use Extended::{Gives, Indeterminate, MightGive, NotApplicable};

/// The decision, obligations and advice of `policy` for `request`.
pub fn decide(policy: &Policy, request: &Request) -> Outcome {
    let (value, directives) = Evaluator { policy, request }.node(policy.node(NodeId::ROOT));
    let decision = match value {
        Gives(effect) => effect.into(),
        NotApplicable => Decision::NotApplicable,
        MightGive(_) | Indeterminate => Decision::Indeterminate,
    };
    Outcome { decision, directives, ..Outcome::default() }
}

fn conjunction(values: Vec<Truth>) -> Truth {
    if values.contains(&Some(false)) { Some(false) } else { (!values.contains(&None)).then_some(true) }
}

fn disjunction(values: Vec<Truth>) -> Truth {
    if values.contains(&Some(true)) { Some(true) } else { (!values.contains(&None)).then_some(false) }
}

/// `and` and `or` are the cases in which all, or one, are needed.
fn at_least(needed: usize, values: Vec<Truth>, dialect: Dialect) -> Truth {
    let count = |wanted: &[Truth]| values.iter().filter(|value| wanted.contains(value)).count();
    if dialect == Dialect::V3 {
        return (count(&[Some(true)]) >= needed || count(&[Some(true), None]) < needed)
            .then(|| count(&[Some(true)]) >= needed);
    }
    let mut found = 0;
    for (index, value) in values.iter().enumerate() {
        if found >= needed || found + values.len() - index < needed {
            break;
        }
        found += usize::from((*value)?);
    }
    Some(found >= needed)
}

fn test(function: &Function, a: &Value, b: &Value) -> Truth {
    Some(function.call(&[a, b]).ok()? == Value::Boolean(true))
}

struct Evaluator<'a> {
    policy: &'a Policy,
    request: &'a Request,
}

impl Evaluator<'_> {
    fn node(&self, node: &Node) -> (Extended, Vec<Returned>) {
        let mut evaluated = Vec::new();
        let value = match (&node.body, self.target(node)) {
            (_, Some(false)) => NotApplicable,
            (Body::Broken(_), _) => Indeterminate,
            (Body::Rule(rule), None) => MightGive(rule.effect),
            (Body::Rule(rule), _) => {
                match rule.condition.as_ref().map_or(Some(true), |c| self.holds(c, node.dialect)) {
                    Some(true) => Gives(rule.effect),
                    Some(false) => NotApplicable,
                    None => MightGive(rule.effect),
                }
            }
            (Body::Group(_), None) if node.dialect < Dialect::V3 => Indeterminate,
            (Body::Group(group), target) => {
                let children: Vec<&Node> =
                    group.children.iter().map(|child| self.policy.node(child.node)).collect();
                match (self.combine(group.algorithm, &children, &mut evaluated), target) {
                    (Gives(effect), None) => MightGive(effect),
                    (combined, _) => combined,
                }
            }
        };
        let Gives(effect) = value else { return (value, Vec::new()) };
        let agreeing = evaluated.into_iter().filter(|(child, _)| *child == value);
        let mut returned: Vec<Returned> = agreeing.flat_map(|(_, returned)| returned).collect();
        for directive in node.directives.iter().filter(|directive| directive.effect == effect) {
            let mut assignments = Vec::new();
            for a in directive.assignments.iter() {
                let Some(values) = self.values(&a.expr, node.dialect) else {
                    return (MightGive(effect), Vec::new());
                };
                let assigned = |value| Assigned {
                    id: a.id.clone(),
                    category: a.category.clone(),
                    issuer: a.issuer.clone(),
                    value,
                };
                assignments.extend(values.into_iter().map(assigned));
            }
            returned.push(Returned { kind: directive.kind, id: directive.id.clone(), assignments });
        }
        (value, returned)
    }

    /// Appendix C. `evaluated` gets each child that the pseudo-code evaluates.
    fn combine(
        &self,
        algorithm: Algorithm,
        children: &[&Node],
        evaluated: &mut Vec<(Extended, Vec<Returned>)>,
    ) -> Extended {
        let mut until = |children: &[&Node], stop: &dyn Fn(Extended) -> bool| {
            let mut seen = Vec::new();
            for child in children {
                evaluated.push(self.node(child));
                seen.extend(evaluated.last().map(|(value, _)| *value));
                if seen.last().copied().is_some_and(stop) {
                    break;
                }
            }
            seen
        };
        let is_error = |value: Extended| matches!(value, MightGive(_) | Indeterminate);
        let untracked = |value: Extended| if is_error(value) { Indeterminate } else { value };
        let first_of = |seen: Vec<Extended>, order: &[Extended]| {
            order.iter().copied().find(|v| seen.contains(v)).unwrap_or(NotApplicable)
        };
        match algorithm {
            Algorithm::Overrides(wins) => {
                let seen = until(children, &|value| value == Gives(wins));
                let opposed = seen.contains(&Gives(!wins)) || seen.contains(&MightGive(!wins));
                match first_of(
                    seen,
                    &[Gives(wins), Indeterminate, MightGive(wins), Gives(!wins), MightGive(!wins)],
                ) {
                    MightGive(effect) if effect == wins && opposed => Indeterminate,
                    value => value,
                }
            }
            Algorithm::LegacyRuleOverrides(wins) => {
                let seen = until(children, &|value| value == Gives(wins));
                untracked(first_of(seen, &[Gives(wins), MightGive(wins), Gives(!wins), MightGive(!wins)]))
            }
            Algorithm::LegacyPolicyOverrides(Effect::Deny) => {
                let denies = |value| value == Gives(Effect::Deny) || is_error(value);
                let seen = until(children, &denies);
                if seen.iter().copied().any(denies) {
                    Gives(Effect::Deny)
                } else {
                    first_of(seen, &[Gives(Effect::Permit)])
                }
            }
            Algorithm::LegacyPolicyOverrides(Effect::Permit) => {
                let seen = until(children, &|value| value == Gives(Effect::Permit))
                    .into_iter()
                    .map(untracked)
                    .collect();
                first_of(seen, &[Gives(Effect::Permit), Gives(Effect::Deny), Indeterminate])
            }
            Algorithm::Unless(wins) => {
                if until(children, &|value| value == Gives(wins)).contains(&Gives(wins)) {
                    Gives(wins)
                } else {
                    Gives(!wins)
                }
            }
            Algorithm::FirstApplicable => {
                until(children, &|value| value != NotApplicable).pop().map_or(NotApplicable, untracked)
            }
            Algorithm::OnlyOneApplicable => {
                let applicable: Vec<&Node> =
                    children.iter().copied().filter(|child| self.target(child) != Some(false)).collect();
                match applicable[..] {
                    [] => NotApplicable,
                    [only] if self.target(only).is_some() => untracked(until(&[only], &|_| true)[0]),
                    _ => Indeterminate,
                }
            }
        }
    }

    fn target(&self, node: &Node) -> Truth {
        let all_of = |tests: &[Match]| conjunction(tests.iter().map(|test| self.matches(test)).collect());
        let any_ofs = node
            .target
            .any_ofs
            .iter()
            .map(|any| disjunction(any.all_ofs.iter().map(|all| all_of(&all.matches)).collect()));
        let any_ofs: Vec<Truth> = any_ofs.collect();
        let fails =
            matches!(node.body, Body::Broken(_)) || (node.dialect < Dialect::V3 && any_ofs.contains(&None));
        conjunction(any_ofs).filter(|_| !fails)
    }

    fn matches(&self, m: &Match) -> Truth {
        disjunction(self.bag(&m.attribute)?.iter().map(|value| test(&m.function, &m.value, value)).collect())
    }

    fn bag(&self, used: &AttributeUse) -> Option<Vec<Value>> {
        let wanted = &used.attribute;
        let found = self.request.attributes.iter().filter(|held| {
            held.name == wanted.name
                && held.data_type == wanted.data_type
                && wanted.issuer.iter().all(|i| held.issuer.as_ref() == Some(i))
        });
        let values: Vec<Value> = found.flat_map(|held| held.values.iter().cloned()).collect();
        (!values.is_empty() || !used.must_be_present).then_some(values)
    }

    fn holds(&self, expr: &Expr, dialect: Dialect) -> Truth {
        Some(self.values(expr, dialect)? == [Value::Boolean(true)])
    }

    fn values(&self, expr: &Expr, dialect: Dialect) -> Option<Vec<Value>> {
        let (function, arguments) = match &expr.kind {
            ExprKind::Value(value) => return Some(vec![value.clone()]),
            ExprKind::Attribute(used) => return self.bag(used),
            ExprKind::Variable(variable) => return self.values(variable.expr(), dialect),
            ExprKind::Function(_) => return Some(Vec::new()),
            ExprKind::Apply(function, arguments) => (function, arguments),
        };
        let truths = |operands: &[Expr]| {
            operands.iter().map(|operand| self.holds(operand, dialect)).collect::<Vec<_>>()
        };
        let truth = match function.operation() {
            Operation::And(_) => at_least(arguments.len(), truths(arguments), dialect),
            Operation::Or(_) => at_least(1, truths(arguments), dialect),
            Operation::NOf(_) => {
                let [Value::Integer(needed)] = self.values(&arguments[0], dialect)?[..] else { return None };
                at_least(
                    usize::try_from(needed).ok().filter(|&n| n < arguments.len())?,
                    truths(&arguments[1..]),
                    dialect,
                )
            }
            _ => {
                let bags = arguments
                    .iter()
                    .map(|argument| self.values(argument, dialect))
                    .collect::<Option<Vec<_>>>()?;
                return apply(function, arguments.first(), &bags);
            }
        };
        Some(vec![Value::Boolean(truth?)])
    }
}

/// A function whose arguments have all been evaluated.
fn apply(function: &Function, first: Option<&Expr>, bags: &[Vec<Value>]) -> Option<Vec<Value>> {
    let has = |bag: &[Value], value: &Value| bag.iter().any(|member| member.key() == value.key());
    let subset = |a: &[Value], b: &[Value]| a.iter().all(|value| has(b, value));
    let distinct = |values: Vec<Value>| {
        let firsts = values.iter().enumerate().filter(|(index, value)| !has(&values[..*index], value));
        firsts.map(|(_, value)| value.clone()).collect()
    };
    let over = |quantifier, values| {
        if quantifier == Quantifier::Any { disjunction(values) } else { conjunction(values) }
    };
    let boolean = |truth| vec![Value::Boolean(truth)];
    Some(match (function.operation(), first.map(|first| &first.kind), bags) {
        (Operation::OneAndOnly, _, [bag]) => Some(bag.clone()).filter(|bag| bag.len() == 1)?,
        (Operation::BagSize, _, [bag]) => vec![Value::Integer(bag.len() as i128)],
        (Operation::Bag, ..) => bags.concat(),
        (Operation::Union, ..) => distinct(bags.concat()),
        (Operation::Intersection, _, [a, b]) => {
            distinct(a.iter().filter(|value| has(b, value)).cloned().collect())
        }
        (Operation::IsIn | Operation::AtLeastOneMemberOf, _, [a, b]) => {
            boolean(a.iter().any(|value| has(b, value)))
        }
        (Operation::Subset, _, [a, b]) => boolean(subset(a, b)),
        (Operation::SetEquals, _, [a, b]) => boolean(subset(a, b) && subset(b, a)),
        (Operation::Map, Some(ExprKind::Function(f)), [_, bag]) => {
            bag.iter().map(|value| f.call(&[value]).ok()).collect::<Option<_>>()?
        }
        // A.3.12: `any-of` is applied to each value of the second bag and the whole of the first.
        (_, Some(ExprKind::Function(f)), [_, a, b]) if function.name() == "any-of-all" => boolean(over(
            Quantifier::All,
            b.iter().map(|y| over(Quantifier::Any, a.iter().map(|x| test(f, x, y)).collect())).collect(),
        )?),
        (Operation::Quantified(outer, inner), Some(ExprKind::Function(f)), [_, a, b]) => boolean(over(
            outer,
            a.iter().map(|x| over(inner, b.iter().map(|y| test(f, x, y)).collect())).collect(),
        )?),
        _ => vec![function.call(&bags.iter().map(|single| &single[0]).collect::<Vec<_>>()).ok()?],
    })
}
