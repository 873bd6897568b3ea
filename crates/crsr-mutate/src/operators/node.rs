//! Operators that change a whole target, condition, algorithm, obligation or advice.

use std::sync::Arc;

use crsr_xacml::combine::Algorithm;
use crsr_xacml::edit::Change;
use crsr_xacml::function::Function;
use crsr_xacml::model::{Attribute, AttributeUse, Dialect, Expr, Match, Rule, Target};
use crsr_xacml::{AttributeName, DataType, Policy, Value, names};

use super::{Seeder, functions};
use crate::Operator;

const SUBJECT_ID: &str = "urn:oasis:names:tc:xacml:1.0:subject:subject-id";

/// A Match that nothing satisfies and that cannot fail: no string sorts before the empty one.
///
/// It reads an attribute that the policy already does, if one fits a target of any version.
fn never(policy: &Policy, dialect: Dialect) -> Option<Match> {
    let fits = |attribute: &&Arc<Attribute>| {
        attribute.data_type == DataType::String
            && attribute.selector.is_none()
            && [names::SUBJECT, names::RESOURCE, names::ACTION].contains(&attribute.name.category())
    };
    let tests = policy.nodes().flat_map(|(_, node)| node.target.matches());
    let attribute =
        tests.map(|(_, test)| &test.attribute.attribute).find(fits).cloned().unwrap_or_else(|| {
            Arc::new(Attribute::designator(AttributeName::new(names::SUBJECT, SUBJECT_ID), DataType::String))
        });
    let greater_than = Function::by_name("string-greater-than", dialect)?;
    Some(Match::new(greater_than, "".into(), AttributeUse { attribute, must_be_present: false }))
}

impl<'p> Seeder<'_, 'p> {
    pub(super) fn make_target_true(&mut self) {
        if !self.node.target.any_ofs.is_empty() {
            self.set_target(Target::ANY);
        }
    }

    pub(super) fn make_target_false(&mut self) {
        let never = self.sites.never.get_or_init(|| never(self.sites.policy, self.node.dialect));
        let tests = || self.node.target.matches().map(|(_, test)| test);
        if let Some(never) = never.as_ref().filter(|&never| !tests().eq([never])) {
            self.set_target(Target::new([vec![vec![never.clone()]]]));
        }
    }

    fn set_target(&mut self, target: Target) {
        self.push(self.whole.within(self.node.target.span, &[]), Change::SetTarget(Box::new(target)));
    }

    fn conditional_rule(&self) -> Option<&'p Rule> {
        self.node.rule().filter(|rule| rule.condition.is_some())
    }

    pub(super) fn make_condition_true(&mut self) {
        if let Some(rule) = self.conditional_rule() {
            self.push(self.whole.within(rule.condition_span, &[]), Change::SetCondition(None));
        }
    }

    pub(super) fn make_condition_false(&mut self) {
        let Some(rule) = self.conditional_rule() else { return };
        // In XACML 1.x a condition is itself the application of a function.
        let never = match self.node.dialect {
            Dialect::V1 => functions::negated(Value::Boolean(true).into(), Dialect::V1),
            _ => Some(Expr::from(Value::Boolean(false))),
        };
        if never != rule.condition {
            self.push(self.whole.within(rule.condition_span, &[]), Change::SetCondition(never.map(Box::new)));
        }
    }

    pub(super) fn change_algorithm(&mut self) {
        let Some(group) = self.node.group() else { return };
        for other in Algorithm::choices(group.level, self.node.dialect) {
            if other.name() != group.algorithm.name() {
                self.push(self.whole.variant(other.name()), Change::SetAlgorithm(other));
            }
        }
    }

    pub(super) fn change_directives(&mut self) {
        let change =
            if self.operator == Operator::Roa { Change::RemoveDirective } else { Change::FlipDirective };
        for (index, directive) in (0..).zip(&self.node.directives) {
            self.push(self.whole.within(directive.span, &[index]), change(index));
        }
    }
}
