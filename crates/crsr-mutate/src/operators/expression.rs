//! Operators that change part of a condition or of a variable's definition.
//!
//! A new application shares its list of arguments with the old one, so a wide list is never copied.

use crsr_xacml::Value;
use crsr_xacml::edit::{Change, ExprAt};
use crsr_xacml::function::{Function, Operation, Type};
use crsr_xacml::model::{AttributeUse, Dialect, Expr, ExprKind};
use foldhash::HashSet;

use super::{Seeder, Site, functions};
use crate::walk::{Part, application, walk};
use crate::{Operator, values};

/// What could stand in a part's place, each with a name that tells it from the others.
type Replacements = Vec<(String, Expr)>;

fn only(replacement: Option<Expr>) -> Replacements {
    replacement.map(|expr| (String::new(), expr)).into_iter().collect()
}

impl<'p> Seeder<'_, 'p> {
    pub(super) fn change_expressions(&mut self) {
        if let Some(condition) = self.node.condition() {
            self.change_parts(self.whole.variant("condition"), None, condition);
        }
        for (index, variable) in (0..).zip(self.node.group().iter().flat_map(|group| &group.variables)) {
            let key = self.sites.names.variable_key(self.whole.node, variable);
            self.change_parts(Site { key, span: variable.span, ..self.whole }, Some(index), variable.expr());
        }
    }

    fn change_parts(&mut self, top_site: Site, variable: Option<u32>, top: &'p Expr) {
        let mut changed_attributes = HashSet::default();
        walk(top, &mut |part| {
            let at = || ExprAt { variable, path: part.path.into() };
            let site = || top_site.within(part.expr.span, part.path);
            if self.operator == Operator::Rop && can_be_dropped(part) {
                self.push(site(), Change::RemoveOperand(at()));
            }
            for (name, with) in self.replacements(part) {
                // One fault for each attribute is as telling as one for each time that it is read.
                let is_new = part.expr.attribute().is_none_or(|used| changed_attributes.insert(used));
                // In XACML 1.x a condition is itself the application of a function.
                let fits =
                    self.node.dialect > Dialect::V1 || !part.path.is_empty() || application(&with).is_some();
                if is_new && fits {
                    self.push(site().variant(&name), Change::ReplaceExpr(at(), Box::new(with)));
                }
            }
        });
    }

    fn replacements(&self, part: &Part<'_, 'p>) -> Replacements {
        let (expr, dialect) = (part.expr, self.node.dialect);
        match (self.operator, &expr.kind) {
            (Operator::Anf, _) if part.path.is_empty() && expr.result_type() == Type::BOOLEAN => {
                only(functions::negated(expr.clone(), dialect))
            }
            (Operator::Rnf, ExprKind::Apply(function, arguments))
                if function.operation() == Operation::Not =>
            {
                only(arguments.first().cloned())
            }
            (Operator::Clf, ExprKind::Apply(function, arguments)) if arguments.len() > 1 => {
                let other = match function.operation() {
                    Operation::And(_) => functions::named("or", dialect),
                    Operation::Or(_) => functions::named("and", dialect),
                    _ => None,
                };
                reapplied(expr, other.into_iter())
            }
            (Operator::Ccf, ExprKind::Apply(function, _)) => {
                reapplied(expr, functions::comparisons(function, dialect))
            }
            (Operator::Ccf, ExprKind::Function(function)) => {
                let same_types = functions::comparisons(function, dialect)
                    .filter(|f| f.signature() == function.signature());
                same_types.map(|other| (other.name().to_owned(), ExprKind::Function(other).into())).collect()
            }
            (Operator::Csf, ExprKind::Apply(function, _)) => {
                reapplied(expr, functions::set_functions(function, dialect))
            }
            (Operator::Ruf, ExprKind::Apply(function, arguments)) => {
                only(for_any_value(function, arguments, dialect))
            }
            (Operator::Auf, ExprKind::Apply(function, arguments)) => {
                only(for_only_value(function, arguments, dialect))
            }
            (Operator::Cnof | Operator::Obo, ExprKind::Value(value)) => self.off_by_one(part, value),
            (Operator::Rpt | Operator::Clc, ExprKind::Value(value)) => {
                only(self.mistaken(part, value).map(Expr::from))
            }
            (Operator::Cat | Operator::Mbp, ExprKind::Attribute(used)) => {
                only(self.misread(part, used).map(|used| ExprKind::Attribute(used).into()))
            }
            _ => Vec::new(),
        }
    }

    fn off_by_one(&self, part: &Part<'_, 'p>, value: &Value) -> Replacements {
        let operands = part.parent().map_or(0, |parent| parent.arguments().len() as i128 - 1);
        let fits = |new: &Value| match (self.operator, part.parent_operation(), new) {
            (Operator::Cnof, Some(Operation::NOf(_)), Value::Integer(count)) => {
                (0..=operands).contains(count)
            }
            (Operator::Obo, Some(operation), _) => functions::takes_bound(operation, value),
            _ => false,
        };
        functions::off_by_one(value)
            .filter(|(_, new)| fits(new))
            .map(|(name, new)| (name.to_owned(), new.into()))
            .collect()
    }

    fn mistaken(&self, part: &Part<'_, 'p>, value: &Value) -> Option<Value> {
        let (AttributeUse { attribute, .. }, test) = part.compared_with()?;
        let constants = self.sites.constants();
        match self.operator {
            Operator::Rpt => constants.siblings(attribute, test, value).next().cloned(),
            _ if !functions::minds_case(test) => None,
            _ => constants.other_case(attribute, value).cloned().or_else(|| values::other_case(value)),
        }
    }

    fn misread(&self, part: &Part<'_, 'p>, used: &AttributeUse) -> Option<AttributeUse> {
        if self.operator == Operator::Cat {
            let attribute = self.sites.misplaced(&used.attribute)?.anywhere.clone();
            return Some(AttributeUse { attribute, ..*used });
        }
        // The clock is never absent, and `one-and-only` fails on an empty bag either way.
        let matters = !used.attribute.is_clock() && part.parent_operation() != Some(Operation::OneAndOnly);
        matters.then(|| AttributeUse { must_be_present: !used.must_be_present, ..used.clone() })
    }
}

/// Whether the function above `part` still has enough to work on without it.
fn can_be_dropped(part: &Part<'_, '_>) -> bool {
    let Some((function, arguments)) = part.parent().and_then(application) else { return false };
    let signature = function.signature();
    let needed = match (function.operation(), arguments[0].constant()) {
        (Operation::NOf(_), Some(Value::Integer(count))) => 1 + (*count).clamp(1, u32::MAX.into()) as usize,
        _ => signature.parameters.len().max(1),
    };
    arguments.len() > needed && signature.rest == Some(part.expr.result_type())
}

/// The application `expr` with each of `functions` that takes its arguments.
fn reapplied(expr: &Expr, functions: impl Iterator<Item = Function>) -> Replacements {
    let ExprKind::Apply(_, arguments) = &expr.kind else { return Vec::new() };
    let fitting = functions.filter(|function| function.check(arguments).is_ok());
    fitting.map(|other| (other.name().to_owned(), ExprKind::Apply(other, arguments.clone()).into())).collect()
}

fn checked(function: Function, arguments: &[Expr]) -> Option<Expr> {
    function.check(arguments).is_ok().then(|| Expr::apply(function, arguments.iter().cloned()))
}

/// `test(a, one-and-only(bag))` as `any-of(test, a, bag)`. The bag goes last, as before XACML 3.0 it must.
fn for_any_value(test: &Function, arguments: &[Expr], dialect: Dialect) -> Option<Expr> {
    fn bag_of(expr: &Expr) -> Option<&Expr> {
        application(expr).filter(|(function, _)| function.operation() == Operation::OneAndOnly)?.1.first()
    }
    let [first, second] = arguments else { return None };
    let (test, single, bag) = match (bag_of(second), test.operation()) {
        (Some(bag), _) => (test.clone(), first, bag),
        (None, Operation::Equal | Operation::EqualIgnoreCase) => (test.clone(), second, bag_of(first)?),
        (None, Operation::Order(relation)) => {
            let mut standard = Function::standard(dialect);
            let mirrored = Operation::Order(relation.mirrored());
            let mirrored =
                standard.find(|f| f.operation() == mirrored && f.signature() == test.signature())?;
            (mirrored.clone(), second, bag_of(first)?)
        }
        _ => return None,
    };
    checked(
        functions::named("any-of", dialect)?,
        &[ExprKind::Function(test).into(), single.clone(), bag.clone()],
    )
}

/// `is-in(a, attribute)` or `any-of(test, a, attribute)` as a test of the attribute's one and only value.
fn for_only_value(function: &Function, arguments: &[Expr], dialect: Dialect) -> Option<Expr> {
    let [.., single, bag @ Expr { kind: ExprKind::Attribute(used), .. }] = arguments else { return None };
    let data_type = &used.attribute.data_type;
    let test = match (function.operation(), arguments) {
        (Operation::IsIn, _) => functions::typed(data_type, "equal", dialect)?,
        (Operation::Quantified(..), [Expr { kind: ExprKind::Function(test), .. }, _, _]) => test.clone(),
        _ => return None,
    };
    let only_value =
        checked(functions::typed(data_type, "one-and-only", dialect)?, std::slice::from_ref(bag))?;
    checked(test, &[single.clone(), only_value])
}
