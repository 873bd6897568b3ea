//! Obligations and advice.

use std::sync::Arc;

use super::Reader;
use super::expr::Extent;
use crate::diagnostic::Result;
use crate::function::Type;
use crate::model::{Assignment, Directive, DirectiveKind, Expr, ExprKind};
use crate::xml::Element;

/// What the elements and attributes of one kind of directive are called.
pub(crate) struct Form {
    pub kind: DirectiveKind,
    pub list: &'static str,
    pub item: &'static str,
    pub id: &'static str,
    pub effect: &'static str,
    pub assignment: &'static str,
}

impl Form {
    pub const OBLIGATION: Self = Self {
        kind: DirectiveKind::Obligation,
        list: "ObligationExpressions",
        item: "ObligationExpression",
        id: "ObligationId",
        effect: "FulfillOn",
        assignment: "AttributeAssignmentExpression",
    };
    pub const ADVICE: Self = Self {
        kind: DirectiveKind::Advice,
        list: "AdviceExpressions",
        item: "AdviceExpression",
        id: "AdviceId",
        effect: "AppliesTo",
        ..Self::OBLIGATION
    };
    /// Before XACML 3.0, an obligation carried only constants.
    pub const CONSTANT: Self = Self {
        list: "Obligations",
        item: "Obligation",
        assignment: "AttributeAssignment",
        ..Self::OBLIGATION
    };
}

impl<'a> Reader<'a> {
    pub(super) fn directives(&mut self, list: &Element<'a>) -> Result<Vec<Directive>> {
        let form = [&Form::CONSTANT, &Form::ADVICE]
            .into_iter()
            .find(|form| form.list == list.name)
            .unwrap_or(&Form::OBLIGATION);
        let is_v3 = form.item != Form::CONSTANT.item;
        self.expect_version(list, is_v3, if is_v3 { "<Obligations>" } else { "<ObligationExpressions>" });
        let mut directives = Vec::new();
        while let Some(child) = self.cursor.child()? {
            directives.extend(self.attempt(|reader| match child.name == form.item {
                true => reader.directive(&child, form),
                false => Err(reader.unexpected(&child, list.name, &[form.item])),
            })?);
        }
        Ok(directives)
    }

    fn directive(&mut self, element: &Element<'a>, form: &Form) -> Result<Directive> {
        let [id, effect] = self.attributes(element, [form.id, form.effect])?;
        let (id, effect) =
            (self.cursor.required(element, form.id, id)?.into(), self.effect(element, form.effect, effect)?);
        let mut assignments = Vec::new();
        while let Some(child) = self.cursor.child()? {
            self.in_assignment = true;
            let assignment = self.attempt(|reader| reader.assignment(&child, form));
            self.in_assignment = false;
            assignments.extend(assignment?.flatten());
        }
        Ok(Directive {
            kind: form.kind,
            id,
            effect,
            assignments: assignments.into(),
            span: self.span(element),
        })
    }

    fn assignment(&mut self, element: &Element<'a>, form: &Form) -> Result<Option<Assignment>> {
        if element.name != form.assignment {
            return Err(self.unexpected(element, form.item, &[form.assignment]));
        }
        let [id, category, issuer, _] =
            self.attributes(element, ["AttributeId", "Category", "Issuer", "DataType"])?;
        let id = self.cursor.required(element, "AttributeId", id)?.into();
        self.extent = Extent::default();
        let expr = match form.assignment == Form::CONSTANT.assignment {
            true => Some(Expr { kind: ExprKind::Value(self.value(element)?), span: self.span(element) }),
            false => self.sole_expression(element)?,
        };
        if let Some(Type::Function(function)) = expr.as_ref().map(Expr::result_type) {
            let message = format!("the function {function} is not a value to assign");
            return Err(self.error(element, "type-error", message, "use it in an <Apply>"));
        }
        Ok(expr.map(|expr| Assignment {
            id,
            category: category.map(Arc::from),
            issuer: issuer.map(Arc::from),
            expr,
        }))
    }
}
