//! Why a target or condition does not hold, and what in the request comes close.

use itertools::Itertools;

use crate::eval::Context;
use crate::function::Operation;
use crate::model::{AllOf, AnyOf, Attribute, Body, Directive, Expr, ExprKind, Match, Node, Policy};
use crate::names::last_part;
use crate::request::RequestAttribute;
use crate::response::Decision;
use crate::source::{Place, Span};
use crate::value::Value;

/// The most values of one attribute that are shown.
const MAX_VALUES: usize = 8;

/// A test that is false or in error.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Cause {
    /// The test and how it came out.
    pub test: String,
    /// What the request has instead, or the error.
    pub found: String,
    /// Something in the request that differs only in category, type, issuer, letter case or spacing.
    pub near_miss: Option<String>,
    /// Where the test is written.
    #[serde(flatten)]
    pub place: Option<Place>,
}

pub(super) struct Causes<'a> {
    pub policy: &'a Policy,
    pub context: Context<'a>,
}

impl Causes<'_> {
    pub fn of(&self, node: &Node, decision: Decision) -> Vec<Cause> {
        let cause =
            |test, found, span| Cause { test, found, near_miss: None, place: self.policy.place(span) };
        if let Body::Broken(error) = &node.body {
            return vec![cause("it cannot be used".to_owned(), error.to_string(), Span::NONE)];
        }
        let mut causes: Vec<_> =
            node.target.any_ofs.iter().flat_map(|any_of| self.in_target(any_of)).collect();
        if causes.is_empty() {
            causes.extend(self.failed_condition(node).map(|condition| self.in_condition(condition)));
        }
        if causes.is_empty() && decision == Decision::Indeterminate {
            let is_own =
                |directive: &&Directive| node.rule().is_none_or(|rule| rule.effect == directive.effect);
            causes.extend(node.directives.iter().filter(is_own).filter_map(|directive| {
                let error = self.context.directive(directive).err()?;
                let test = format!("{} {} is in error", directive.kind, directive.id);
                Some(cause(test, error.to_string(), directive.span))
            }));
        }
        causes
    }

    /// Counts what fails in the node itself; a near miss counts for less than any other failure.
    pub fn distance(&self, node: &Node) -> usize {
        let closest = |any_of: &AnyOf| any_of.all_ofs.iter().map(|all_of| self.gap(all_of)).min();
        let target = node.target.any_ofs.iter().filter_map(closest);
        target.sum::<usize>() + 2 * usize::from(self.failed_condition(node).is_some())
    }

    fn gap(&self, all_of: &AllOf) -> usize {
        let is_near = |test: &Match| self.near_miss(&test.attribute.attribute, &[&test.value]).is_some();
        self.failing(all_of).map(|test| if is_near(test) { 1 } else { 3 }).sum()
    }

    fn failing<'m>(&self, all_of: &'m AllOf) -> impl Iterator<Item = &'m Match> {
        all_of.matches.iter().filter(|test| self.context.matches(test) != Ok(true))
    }

    /// What fails in the alternative that is in error, or else comes closest; nothing if one holds.
    fn in_target(&self, any_of: &AnyOf) -> Vec<Cause> {
        let rank = |all_of: &&AllOf| {
            let gap = self.gap(all_of);
            (gap > 0, self.failing(all_of).any(|test| self.context.matches(test).is_ok()), gap)
        };
        let others = match any_of.all_ofs.len() {
            ..2 => String::new(),
            all => format!(" (the closest of {all} alternatives)"),
        };
        let tests =
            any_of.all_ofs.iter().min_by_key(rank).into_iter().flat_map(|all_of| self.failing(all_of));
        let cause = |test: &Match| {
            let (attribute, error) = (&*test.attribute.attribute, self.context.matches(test).err());
            Cause {
                test: format!("{test} is {}{others}", if error.is_some() { "in error" } else { "false" }),
                found: error.map_or_else(|| self.holding(attribute), |error| error.to_string()),
                near_miss: self.near_miss(attribute, &[&test.value]),
                place: self.policy.place(test.span),
            }
        };
        tests.map(cause).collect()
    }

    fn failed_condition<'n>(&self, node: &'n Node) -> Option<&'n Expr> {
        node.condition().filter(|condition| self.context.holds(condition) != Ok(true))
    }

    /// Names the innermost operand of `and` that accounts for the result.
    fn in_condition(&self, condition: &Expr) -> Cause {
        let (result, mut culprit) = (self.context.holds(condition), condition.resolved());
        while let ExprKind::Apply(function, operands) = &culprit.kind
            && matches!(function.operation(), Operation::And(_))
            && let Some(operand) = operands.iter().find(|operand| self.context.holds(operand) == result)
        {
            culprit = operand.resolved();
        }
        let (attributes, constants) =
            (culprit.attributes(), culprit.parts().filter_map(Expr::constant).collect::<Vec<_>>());
        let error = result.err().map(|error| error.to_string());
        let test = format!("{culprit} is {}", if error.is_some() { "in error" } else { "false" });
        let found = error.into_iter().chain(attributes.iter().map(|one| self.holding(one))).join("; ");
        Cause {
            test,
            found: if found.is_empty() { "it reads nothing from the request".to_owned() } else { found },
            near_miss: attributes.iter().find_map(|attribute| self.near_miss(attribute, &constants)),
            place: self.policy.place(culprit.span),
        }
    }

    fn holding(&self, attribute: &Attribute) -> String {
        match self.context.bag(attribute) {
            Err(error) => error.to_string(),
            Ok(bag) if bag.is_empty() => format!("the request has no {attribute}"),
            Ok(bag) => {
                let values = bag.iter().take(MAX_VALUES).map(Value::quoted).format(", ");
                format!("{attribute} is {values}{}", if bag.len() > MAX_VALUES { ", …" } else { "" })
            }
        }
    }

    fn near_miss(&self, wanted: &Attribute, constants: &[&Value]) -> Option<String> {
        let bag = self.context.bag(wanted).ok()?;
        if bag.is_empty() {
            let held = self.context.request().attributes.iter().filter(|held| !held.values.is_empty());
            return held.filter(|_| wanted.selector.is_none()).find_map(|held| misfiled(held, wanted));
        }
        let texts = constants.iter().filter_map(|constant| constant.as_text());
        let mut pairs =
            texts.flat_map(|text| bag.iter().filter_map(move |value| Some((value.as_text()?, text))));
        let (given, text) = pairs.find(|(given, text)| {
            given != text && given.trim().to_lowercase() == text.trim().to_lowercase()
        })?;
        let difference = if given.trim() == text.trim() { "white space" } else { "letter case" };
        Some(format!("{given:?} differs from {text:?} only in {difference}"))
    }
}

/// How `held` differs from `wanted`, if it is plainly meant as that attribute.
fn misfiled(held: &RequestAttribute, wanted: &Attribute) -> Option<String> {
    let (id, wanted_id, category, wanted_category) =
        (held.name.id(), wanted.name.id(), held.name.category(), wanted.name.category());
    let is_alike = id.eq_ignore_ascii_case(wanted_id)
        || (category == wanted_category && last_part(id).eq_ignore_ascii_case(last_part(wanted_id)));
    Some(match &wanted.issuer {
        _ if !is_alike => return None,
        _ if category != wanted_category => {
            format!("the request has {id} in the category {category}, not {wanted_category}")
        }
        _ if id != wanted_id => format!("the request has the id {id}, not {wanted_id}"),
        _ if held.data_type != wanted.data_type => {
            format!("the request has {wanted} with the type {}, not {}", held.data_type, wanted.data_type)
        }
        issuer => format!("the request has {wanted}, but not from the issuer {}", issuer.as_deref()?),
    })
}
