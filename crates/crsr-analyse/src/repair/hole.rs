//! The places where a test can be put back or replaced: in a target, in a condition, or as a new rule.
//!
//! A hole is filled with a conjunction of clauses. Filling it with true, false and an error shows what
//! each request needs of it, and from then on no edited policy has to be run to judge a filling.

use std::sync::{Arc, LazyLock};

use crsr_xacml::edit::{Change, Edit, ExprAt, Piece};
use crsr_xacml::fragment::Writer;
use crsr_xacml::function::{Function, Operation, Type};
use crsr_xacml::model::{
    AllOf, Attribute, AttributeUse, Body, Dialect, Directive, Effect, Expr, ExprKind, Match, MatchAt, Node,
    NodeId, Rule, Target,
};
use crsr_xacml::{AttributeName, DataType, Policy, Span, Value, names};
use itertools::Itertools;

use super::pool::{Test, call, is_connective, is_leaf, is_never};

/// All of the clauses must hold, and one test of each. With no clause it is true.
pub(super) type Filling<'t> = [Vec<&'t Test>];

#[derive(Clone)]
pub(super) struct Hole {
    pub node: NodeId,
    pub place: Place,
}

#[derive(Clone)]
pub(super) enum Place {
    /// In the place of a Match.
    Match(MatchAt),
    /// Beside this Match, in its AllOf.
    Requirement(MatchAt),
    /// As another AllOf of this AnyOf.
    Alternative(usize),
    /// After the target's AnyOfs.
    Narrowing,
    /// In the place of the whole target.
    Target,
    /// As the condition of a rule that has none.
    Condition,
    /// In the place of a Boolean expression.
    Expr(ExprAt),
    /// Joined to a Boolean expression by this function, or as its last operand if it applies that.
    Operand(ExprAt, Function),
    /// As the target and condition of a rule that is added at this position of a policy.
    Rule(u32, Effect, Vec<Directive>),
}

/// A test that is never true: it reads an attribute that no request has. With `fails`, that is an error.
fn absent(fails: bool) -> Option<Test> {
    let attribute = Attribute::designator(AttributeName::new(names::SUBJECT, "\0"), DataType::String);
    let used = AttributeUse { attribute: Arc::new(attribute), must_be_present: fails };
    Test::of_match(Match::new(Function::by_name("string-equal", Dialect::V3)?, "".into(), used), Dialect::V3)
}

fn joined(name: &str, mut operands: Vec<Expr>, dialect: Dialect) -> Option<Expr> {
    match operands.len() {
        0 => Some(Value::Boolean(name == "and").into()),
        1 => operands.pop(),
        _ => call(name, operands, dialect),
    }
}

fn as_expr(filling: &Filling<'_>, dialect: Dialect) -> Option<Expr> {
    let clause =
        |tests: &Vec<&Test>| joined("or", tests.iter().map(|test| test.expr.clone()).collect(), dialect);
    joined("and", filling.iter().map(clause).collect::<Option<_>>()?, dialect)
}

/// Single tests of one category share an AllOf, as they must before XACML 3.0.
fn as_target(filling: &Filling<'_>) -> Option<Target> {
    let mut any_ofs: Vec<Vec<Vec<Match>>> = Vec::new();
    for clause in filling.iter().sorted_by_key(|clause| clause.len() == 1) {
        let tests: Vec<Match> = clause.iter().map(|test| test.as_match.clone()).collect::<Option<_>>()?;
        let category = |test: &Match| test.attribute.attribute.name.category().to_owned();
        match (&tests[..], any_ofs.iter_mut().find(|any_of| category(&any_of[0][0]) == category(&tests[0]))) {
            ([only], Some(any_of)) => any_of.iter_mut().for_each(|all_of| all_of.push(only.clone())),
            _ => any_ofs.push(tests.into_iter().map(|test| vec![test]).collect()),
        }
    }
    Some(Target::new(any_ofs))
}

/// Adds the places in `expr`, which is at `at`, and in the Boolean expressions that it joins.
fn places_in(expr: &Expr, at: &ExprAt, dialect: Dialect, places: &mut Vec<Place>) {
    if expr.result_type() != Type::BOOLEAN {
        return;
    }
    places.push(Place::Expr(at.clone()));
    let own = match &expr.kind {
        ExprKind::Apply(function, _) if is_connective(expr) && function.operation() != Operation::Not => {
            Some(function)
        }
        _ => None,
    };
    let others = ["and", "or"]
        .into_iter()
        .filter(|_| at.path.is_empty())
        .filter_map(|name| Function::by_name(name, dialect));
    places.extend(
        own.cloned().into_iter().chain(others).unique().map(|function| Place::Operand(at.clone(), function)),
    );
    for (index, operand) in (0..).zip(expr.arguments()).filter(|_| is_connective(expr)) {
        let path = at.path.iter().copied().chain([index]).collect();
        places_in(operand, &ExprAt { variable: at.variable, path }, dialect, places);
    }
}

impl Hole {
    /// The holes in a node's own target, condition and variables.
    pub fn all_in(id: NodeId, node: &Node) -> impl Iterator<Item = Self> {
        let mut places = vec![Place::Narrowing];
        places.extend((!node.target.any_ofs.is_empty()).then_some(Place::Target));
        places.extend((0..node.target.any_ofs.len()).map(Place::Alternative));
        match node.rule().map(|rule| &rule.condition) {
            Some(Some(condition)) => places_in(
                condition,
                &ExprAt { variable: None, path: <_>::default() },
                node.dialect,
                &mut places,
            ),
            Some(None) => places.push(Place::Condition),
            None => {}
        }
        for (index, variable) in (0..).zip(node.group().into_iter().flat_map(|group| &group.variables)) {
            places_in(
                variable.expr(),
                &ExprAt { variable: Some(index), path: <_>::default() },
                node.dialect,
                &mut places,
            );
        }
        for (at, _) in node.target.matches() {
            places.push(Place::Match(at));
            places.extend((at.index == 0).then_some(Place::Requirement(at)));
        }
        places.into_iter().map(move |place| Self { node: id, place })
    }

    /// Whether only Matches can stand in it.
    pub fn is_in_target(&self) -> bool {
        !matches!(self.place, Place::Condition | Place::Expr(_) | Place::Operand(..) | Place::Rule(..))
    }

    /// Whether more than one test can stand in it.
    pub fn is_wide(&self) -> bool {
        !matches!(self.place, Place::Match(_) | Place::Requirement(_))
    }

    /// The edits that make it false, Indeterminate and true.
    pub fn probes(&self, policy: &Policy) -> Vec<[Edit; 1]> {
        static ABSENT: LazyLock<[Option<Test>; 2]> = LazyLock::new(|| [false, true].map(absent));
        let fillings = ABSENT.iter().flatten().map(|test| vec![vec![test]]).chain([Vec::new()]);
        fillings
            .filter_map(|filling| {
                Some([Edit::Node(self.node, self.change(policy.node(self.node), &filling)?)])
            })
            .collect()
    }

    /// The edit that puts `filling` there, if the node's version of XACML can say it.
    pub fn fill(&self, policy: &Policy, filling: &Filling<'_>) -> Option<Edit> {
        let node = policy.node(self.node);
        let change = self.change(node, filling)?;
        let can_write = |target: &Target| Writer::new(node.dialect, "").can_write(target);
        let is_valid = match &change {
            Change::SetTarget(target) => can_write(target) || !can_write(&node.target),
            Change::SetChildren(pieces) => {
                pieces.iter().all(|piece| !matches!(piece, Piece::New(rule) if !can_write(&rule.target)))
            }
            _ => true,
        };
        is_valid.then_some(Edit::Node(self.node, change))
    }

    fn change(&self, node: &Node, filling: &Filling<'_>) -> Option<Change> {
        let dialect = node.dialect;
        Some(match &self.place {
            Place::Condition => Change::SetCondition(Some(Box::new(as_expr(filling, dialect)?))),
            Place::Expr(at) => Change::ReplaceExpr(at.clone(), Box::new(as_expr(filling, dialect)?)),
            Place::Operand(at, function) => {
                let old = at.find(node)?;
                let applies_it = matches!(&old.kind, ExprKind::Apply(own, _) if own == function);
                let operands = if applies_it { old.arguments() } else { std::slice::from_ref(old) };
                let operands = operands.iter().cloned().chain([as_expr(filling, dialect)?]);
                Change::ReplaceExpr(at.clone(), Box::new(Expr::apply(function.clone(), operands)))
            }
            Place::Rule(position, effect, directives) => {
                let (matches, others): (Vec<_>, Vec<_>) = filling
                    .iter()
                    .cloned()
                    .partition(|clause| clause.iter().all(|test| test.as_match.is_some()));
                let condition = if others.is_empty() { None } else { Some(as_expr(&others, dialect)?) };
                let body = Body::Rule(Rule { effect: *effect, condition, condition_span: Span::NONE });
                let (id, target) =
                    (format!("added-{}", node.children().len() + 1).into(), as_target(&matches)?);
                let rule =
                    Node { id, dialect, span: Span::NONE, target, directives: directives.clone(), body };
                let end = node.children().len() as u32;
                Change::SetChildren(
                    [Piece::Keep(0..*position), Piece::New(Box::new(rule)), Piece::Keep(*position..end)]
                        .into(),
                )
            }
            _ => Change::SetTarget(Box::new(self.target(&node.target, filling)?)),
        })
    }

    fn target(&self, old: &Target, filling: &Filling<'_>) -> Option<Target> {
        let mut target = old.clone();
        let conjunction = || {
            filling
                .iter()
                .map(|clause| clause.iter().exactly_one().ok()?.as_match.clone())
                .collect::<Option<Vec<_>>>()
        };
        match self.place {
            Place::Match(at) | Place::Requirement(at) => {
                let matches = &mut target.any_ofs[at.any_of as usize].all_ofs[at.all_of as usize].matches;
                let (index, end) = (at.index as usize, matches.len());
                matches.splice(
                    if matches!(self.place, Place::Match(_)) { index..index + 1 } else { end..end },
                    conjunction()?,
                );
            }
            Place::Alternative(at) => {
                target.any_ofs[at].all_ofs.push(AllOf { matches: conjunction()?, span: Span::NONE })
            }
            Place::Narrowing => target.any_ofs.extend(as_target(filling)?.any_ofs),
            _ => target.any_ofs = as_target(filling)?.any_ofs,
        }
        // An empty AllOf is true, and so then is its AnyOf.
        target.any_ofs.retain(|any_of| any_of.all_ofs.iter().all(|all_of| !all_of.matches.is_empty()));
        Some(target)
    }

    /// The size of the edit that puts `filling` there. Each alternative and negation counts, so that a
    /// formula which only lists the failing requests loses to a patch that explains them.
    pub fn size(&self, node: &Node, filling: &Filling<'_>) -> usize {
        let tests = filling.iter().map(Vec::len).sum::<usize>();
        let is_negation = |test: &&&Test| matches!(&test.expr.kind, ExprKind::Apply(f, _) if f.operation() == Operation::Not);
        let negations = filling.iter().flatten().filter(is_negation).count();
        let extras = tests - filling.len() + negations + filling.len().saturating_sub(3);
        let written = tests.clamp(1, 2) + extras;
        match &self.place {
            Place::Match(at) => {
                let (old, new) =
                    (node.target.at(*at), filling.iter().flatten().find_map(|test| test.as_match.as_ref()));
                let is_tweak = |new: &Match| new.function == old.function && new.attribute == old.attribute;
                if new.is_some_and(is_tweak) { 1 } else { 2 }
            }
            // Among several alternatives, one more that is like another is small.
            Place::Alternative(at) if node.target.any_ofs[*at].all_ofs.len() > 1 => {
                let matches = || filling.iter().flatten().filter_map(|test| test.as_match.as_ref());
                let unlike = |other: &AllOf| matches().filter(|test| !other.matches.contains(test)).count();
                node.target.any_ofs[*at].all_ofs.iter().map(unlike).min().unwrap_or(tests).max(1)
            }
            Place::Alternative(_) if tests > 1 => tests + 1,
            // What no request can change is a fault in itself, and nothing is lost by rewriting it.
            Place::Target if node.target.matches().all(|(_, test)| is_never(test)) => extras,
            Place::Expr(at) if at.find(node).is_some_and(|old| old.attributes().is_empty()) => extras,
            Place::Target => written.max(2) + node.target.matches().count() - 1,
            Place::Expr(at) => {
                written + at.find(node).map_or(0, |old| old.parts().filter(|part| is_leaf(part)).count())
            }
            Place::Rule(..) => 3 + extras,
            _ => written,
        }
    }

    /// The edit that puts `filling` there, in one line.
    pub fn describe(&self, node: &Node, filling: &Filling<'_>) -> String {
        let clause = |tests: &Vec<&Test>| match tests.iter().join(" or ") {
            either if tests.len() > 1 && filling.len() > 1 => format!("({either})"),
            only => only,
        };
        let new = if filling.is_empty() {
            "every request".to_owned()
        } else {
            filling.iter().map(clause).join(" and ")
        };
        let old = |at: &ExprAt| at.find(node).map(ToString::to_string).unwrap_or_default();
        match &self.place {
            Place::Match(at) => format!("{} becomes {new}", node.target.at(*at)),
            Place::Requirement(_) | Place::Narrowing => format!("the target also requires {new}"),
            Place::Alternative(_) => format!("the target also accepts {new}"),
            Place::Target => format!("the target becomes {new}"),
            Place::Condition => format!("the condition {new} is added"),
            Place::Expr(at) => format!("{} becomes {new}", old(at)),
            Place::Operand(_, function) => format!("{new} is added with `{function}`"),
            Place::Rule(_, effect, _) => format!("a {effect} rule is added for {new}"),
        }
    }
}
