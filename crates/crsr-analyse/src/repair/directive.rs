//! Obligations and advice that tests expect and do not get, as expressions to put back.

use std::sync::Arc;

use crsr_xacml::eval::Context;
use crsr_xacml::model::{
    Assignment, AttributeUse, Dialect, Directive, DirectiveKind, Effect, Expr, ExprKind, Node,
};
use crsr_xacml::response::{Assigned, Case, Returned};
use crsr_xacml::{Decision, Outcome, Span};
use itertools::Itertools;

use super::pool::Values;
use super::trial::Trial;

/// The effect that `case` expects, and the obligations and advice that `actual` lacks.
pub(super) fn missing<'c>(case: &'c Case, actual: &Outcome) -> Option<(Effect, Vec<&'c Returned>)> {
    let expected = &case.expected.as_ref()?.outcome;
    let effect = [Effect::Permit, Effect::Deny]
        .into_iter()
        .find(|&effect| Decision::from(effect) == expected.decision)?;
    Some((effect, expected.directives.iter().filter(|wanted| !actual.directives.contains(wanted)).collect()))
}

/// Before XACML 3.0 only policies and sets have obligations, of constants, and there is no advice.
pub(super) fn can_hold(node: &Node, directive: &Directive) -> bool {
    let is_plain =
        directive.assignments.iter().all(|assignment| matches!(assignment.expr.kind, ExprKind::Value(_)));
    !node.span.is_none()
        && (node.dialect == Dialect::V3
            || node.group().is_some() && directive.kind == DirectiveKind::Obligation && is_plain)
}

/// Expressions that give `wanted` for `case`: with its values as constants, with those that the request
/// holds read from there, and as the policy has it elsewhere.
pub(super) fn forms(
    trial: &Trial<'_>,
    values: &Values,
    case: &Case,
    wanted: &Returned,
    effect: Effect,
) -> Vec<Directive> {
    let context = Context::new(&case.request, trial.pdp.environment());
    let assignment = |like: &Assigned, expr: Expr| Assignment {
        id: like.id.clone(),
        category: like.category.clone(),
        issuer: like.issuer.clone(),
        expr,
    };
    let constants =
        |bag: &[Assigned]| bag.iter().map(|one| assignment(one, one.value.clone().into())).collect_vec();
    let bags = || wanted.assignments.chunk_by(|a, b| a.id == b.id);
    let mut forms: Vec<Arc<[Assignment]>> = vec![constants(&wanted.assignments).into()];
    for (attribute, must_be_present) in values.keys().cartesian_product([false, true]) {
        let held = context.bag(attribute).unwrap_or_default();
        let read =
            Expr::from(ExprKind::Attribute(AttributeUse { attribute: attribute.clone(), must_be_present }));
        let is_held = |bag: &[Assigned]| bag.iter().map(|one| &one.value).eq(held.iter());
        forms.push(
            bags()
                .flat_map(
                    |bag| if is_held(bag) { vec![assignment(&bag[0], read.clone())] } else { constants(bag) },
                )
                .collect(),
        );
    }
    let written = trial.policy().nodes().flat_map(|(_, node)| &node.directives);
    let has_variable =
        |one: &Assignment| one.expr.parts().any(|part| matches!(part.kind, ExprKind::Variable(_)));
    let alike = written.filter(|own| {
        context.directive(own).as_ref() == Ok(wanted) && !own.assignments.iter().any(has_variable)
    });
    let forms = alike.map(|own| own.assignments.clone()).chain(forms).unique();
    forms
        .map(|assignments| Directive {
            kind: wanted.kind,
            id: wanted.id.clone(),
            effect,
            assignments,
            span: Span::NONE,
        })
        .collect()
}
