//! Conditions and expressions, type-checked as they are read.
//!
//! An expression that is `None` has an error in it that is already reported.

use super::Reader;
use super::dialect::is_applying_condition;
use crate::diagnostic::Result;
use crate::function::Type;
use crate::model::{Dialect, Expr, ExprKind};
use crate::names;
use crate::xml::Element;

/// The deepest that an expression may nest, counting through variables.
pub const MAX_EXPRESSION_DEPTH: usize = 200;

/// The most parts that an expression may have with every variable written out.
pub const MAX_EXPRESSION_SIZE: usize = 1_000_000;

const EXPRESSIONS: [&str; 6] =
    ["Apply", "AttributeValue", "AttributeDesignator", "AttributeSelector", "VariableReference", "Function"];

/// How far the expression being read reaches, with its variables written out.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// Of the part being read.
    pub depth: usize,
    pub deepest: usize,
    pub size: usize,
}

impl<'a> Reader<'a> {
    /// Also `None` if the condition is empty.
    pub(super) fn condition(&mut self, element: &Element<'a>) -> Result<Option<Expr>> {
        self.extent = Extent::default();
        let condition = if is_applying_condition(element) {
            if self.dialect != Dialect::V1 {
                let message = "only in XACML 1.x does a <Condition> name a function itself".to_owned();
                self.warn(element, "wrong-version", message, "put an <Apply FunctionId=\"…\"> inside it");
            }
            self.expression(element)?
        } else {
            self.operand(element)?.unwrap_or_else(|| {
                let message = "this <Condition> is empty, so it always holds".to_owned();
                self.warn(element, "empty-condition", message, "add the test, or remove the element");
                None
            })
        };
        match condition.as_ref().map(Expr::result_type) {
            None | Some(Type::BOOLEAN) => Ok(condition),
            Some(other) => {
                let help = "compare it with a value, using a function such as string-equal or any-of";
                let message = format!("a condition must be one boolean, but this is {other}");
                Err(self.error(element, "type-error", message, help))
            }
        }
    }

    /// Reads the one expression that `parent` holds.
    pub(super) fn sole_expression(&mut self, parent: &Element<'a>) -> Result<Option<Expr>> {
        let empty = format!("this <{}> is empty", parent.name);
        self.operand(parent)?.ok_or_else(|| {
            let help = "put an expression, such as an <AttributeValue>, in it";
            self.error(parent, "missing-element", empty, help)
        })
    }

    /// Reads the expression that `parent` holds, if it holds one.
    fn operand(&mut self, parent: &Element<'a>) -> Result<Option<Option<Expr>>> {
        let mut operand = None;
        while let Some(child) = self.cursor.child()? {
            match child.name {
                "Description" => self.cursor.skip()?,
                _ if operand.is_some() => {
                    let message = format!("<{}> takes one expression, and this is a second", parent.name);
                    let help = "join them in an <Apply>, such as `and` or `or`";
                    return Err(self.error(&child, "unexpected-element", message, help));
                }
                _ => operand = Some(self.argument(&child, parent)?),
            }
        }
        Ok(operand)
    }

    fn argument(&mut self, element: &Element<'a>, parent: &Element<'a>) -> Result<Option<Expr>> {
        let is_expression =
            EXPRESSIONS.contains(&element.name) || element.name.ends_with("AttributeDesignator");
        let read = |reader: &mut Self| match is_expression {
            true => reader.expression(element),
            false => Err(reader.unexpected(element, parent.name, &EXPRESSIONS)),
        };
        Ok(self.attempt(read)?.flatten())
    }

    fn expression(&mut self, element: &Element<'a>) -> Result<Option<Expr>> {
        self.grow(element, 1, 1)?;
        self.extent.depth += 1;
        let kind = match element.name {
            "Apply" | "Condition" => self.application(element),
            "VariableReference" => self.variable_reference(element),
            _ => self.leaf(element).map(Some),
        };
        self.extent.depth -= 1;
        Ok(kind?.map(|kind| Expr { kind, span: self.span(element) }))
    }

    /// Counts `size` more parts that reach `height` further down, and holds the limits.
    pub(super) fn grow(&mut self, element: &Element<'_>, height: usize, size: usize) -> Result<()> {
        self.extent.deepest = self.extent.deepest.max(self.extent.depth + height);
        self.extent.size += size;
        let excess = match self.extent {
            Extent { deepest, .. } if deepest > MAX_EXPRESSION_DEPTH => {
                format!("nests more than {MAX_EXPRESSION_DEPTH} deep")
            }
            Extent { size, .. } if size > MAX_EXPRESSION_SIZE => {
                format!("has more than {MAX_EXPRESSION_SIZE} parts")
            }
            _ => return Ok(()),
        };
        let message = format!("with its variables written out, this expression {excess}");
        let help = "flatten it (`and` and `or` take any number of arguments), or split the rule";
        Err(self.error(element, "limit", message, help))
    }

    fn leaf(&mut self, element: &Element<'a>) -> Result<ExprKind> {
        match element.name {
            "AttributeValue" => self.value(element).map(ExprKind::Value),
            "Function" => {
                let function = self.function(element, "FunctionId")?;
                self.close(element).map(|()| ExprKind::Function(function))
            }
            _ => match self.attribute(element, names::RESOURCE)? {
                Some(used) => Ok(ExprKind::Attribute(used)),
                None => Err(self.unexpected(element, "Apply", &EXPRESSIONS)),
            },
        }
    }

    fn application(&mut self, element: &Element<'a>) -> Result<Option<ExprKind>> {
        let function = match self.function(element, "FunctionId") {
            Err(error) if error.code() == "unknown-function" => {
                self.findings.add(error, |located| located);
                None
            }
            function => Some(function?),
        };
        let mut arguments = Vec::new();
        while let Some(child) = self.cursor.child()? {
            match child.name {
                "Description" => self.cursor.skip()?,
                _ => arguments.push(self.argument(&child, element)?),
            }
        }
        let Some((function, mut arguments)) = function.zip(arguments.into_iter().collect::<Option<Vec<_>>>())
        else {
            return Ok(None);
        };
        if let Some(Expr { kind: ExprKind::Value(first), .. }) = arguments.first_mut() {
            self.retype_pattern(element, &function, first);
        }
        function.check(&arguments).map_err(|error| self.cursor.locate(error, element))?;
        Ok(Some(ExprKind::Apply(function, arguments.into())))
    }
}
