//! Matches and expressions as gates over atoms.
//!
//! A test of one attribute against constants is broken into [`Atom::Any`] and its kin, which the
//! kill engine evaluates by look-up and the solver can reason about. Tests across attributes are in
//! `joint`; anything else stays whole.

use std::sync::Arc;

use crsr_xacml::eval::{Context, Evaluated};
use crsr_xacml::function::{Function, Operation, Quantifier, Type};
use crsr_xacml::logic::{Logic, OnError, Truth};
use crsr_xacml::model::{Attribute, AttributeUse, Dialect, Expr, ExprKind, Match};
use crsr_xacml::{Environment, Request, Value};

use crate::atom::{Atom, Term, Test};
use crate::formula::Formula;
use crate::gates::{Circuit, Lit};

/// The bag of `term(v)` for each value `v` of an attribute.
struct Image<'a> {
    used: &'a AttributeUse,
    term: Term,
    /// Whether the attribute must have exactly one value.
    single: bool,
}

/// A function's arguments, when all but one are constant.
struct Arguments<'a> {
    image: Image<'a>,
    position: usize,
    /// By position; the image's is empty.
    constants: Vec<Vec<Value>>,
}

/// Whether `Function::call` is all there is to it: single values in and out, every one evaluated.
pub(crate) fn is_plain(function: &Function) -> bool {
    let signature = function.signature();
    let mut types = signature.parameters.iter().chain(&signature.rest).chain([&signature.result]);
    let is_lazy = matches!(function.operation(), Operation::And(_) | Operation::Or(_) | Operation::NOf(_));
    let is_higher_order = matches!(function.operation(), Operation::Quantified(..) | Operation::Map);
    !is_lazy
        && !is_higher_order
        && !function.reads_content()
        && types.all(|part| matches!(part, Type::One(_)))
}

/// Whether `expr`, through variables too, has a part of this kind.
fn has_part(expr: &Expr, wanted: &impl Fn(&ExprKind) -> bool) -> bool {
    let expr = expr.resolved();
    wanted(&expr.kind) || expr.arguments().iter().any(|argument| has_part(argument, wanted))
}

fn is_content_function(kind: &ExprKind) -> bool {
    matches!(kind, ExprKind::Apply(function, _) | ExprKind::Function(function) if function.reads_content())
}

impl Atom {
    /// The expressions that the atom evaluates whole.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Holds(expr) | Self::Fails(expr) => vec![expr],
            Self::SameDirective(a, b) => [a, b].iter().flat_map(|class| class.expressions()).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it reads more of a request than attributes, by way of an XPath function.
    pub fn reads_content(&self) -> bool {
        self.expressions().into_iter().any(|expr| has_part(expr, &is_content_function))
    }
}

/// The value of an expression that does not depend on the request.
pub(crate) fn constant(expr: &Expr) -> Option<Evaluated<Vec<Value>>> {
    let varies = has_part(expr, &|kind| matches!(kind, ExprKind::Attribute(_)) || is_content_function(kind));
    (!varies).then(|| Ok(Context::new(&Request::default(), &Environment::default()).evaluate(expr)?.to_vec()))
}

pub(crate) fn applied(arguments: &[Expr]) -> Option<(&Function, &[Expr])> {
    let (first, rest) = arguments.split_first()?;
    if let ExprKind::Function(function) = &first.resolved().kind {
        is_plain(function).then_some((function, rest))
    } else {
        None
    }
}

impl<'a> Image<'a> {
    fn of(expr: &'a Expr) -> Option<Self> {
        let (function, arguments) = match &expr.resolved().kind {
            ExprKind::Attribute(used) => return Some(Self { used, term: Term::Hole(0), single: false }),
            ExprKind::Apply(function, arguments) => (function, &**arguments),
            _ => return None,
        };
        let (function, arguments) = match (function.operation(), arguments) {
            (Operation::OneAndOnly, [bag]) => return Some(Self { single: true, ..Self::of(bag)? }),
            (Operation::Bag, [only]) => return Self::of(only),
            (Operation::Map, _) => applied(arguments)?,
            _ => is_plain(function).then_some((function, arguments))?,
        };
        let arguments = Arguments::of(arguments)?;
        let term =
            arguments.call(function, |_, constants| constants.first().filter(|_| constants.len() == 1))?;
        Some(Self { term, ..arguments.image })
    }
}

impl<'a> Arguments<'a> {
    fn of(arguments: &'a [Expr]) -> Option<Self> {
        let (mut varying, mut constants) = (None, Vec::with_capacity(arguments.len()));
        for (position, argument) in arguments.iter().enumerate() {
            constants.push(match (constant(argument), &varying) {
                (Some(values), _) => values.ok()?,
                (None, None) => {
                    varying = Some((Image::of(argument)?, position));
                    Vec::new()
                }
                (None, Some(_)) => return None,
            });
        }
        varying.map(|(image, position)| Self { image, position, constants })
    }

    /// `function` applied to the image and to the value that `pick` takes from each other argument.
    fn call<'c>(
        &'c self,
        function: &Function,
        pick: impl Fn(usize, &'c [Value]) -> Option<&'c Value>,
    ) -> Option<Term> {
        let terms =
            self.constants.iter().enumerate().map(|(position, constants)| match position == self.position {
                true => Some(self.image.term.clone()),
                false => pick(position, constants).cloned().map(Term::Constant),
            });
        Some(Term::Call(function.clone(), terms.collect::<Option<_>>()?))
    }
}

impl Circuit {
    /// The value of a Match.
    pub fn match_truth(&mut self, test: &Match) -> Truth<Lit> {
        let Match { function, value, attribute: used, .. } = test;
        let found = match function.operation() {
            Operation::Equal => Truth::certain(self.any_value(&used.attribute, Test::Equal(value.clone()))),
            _ if is_plain(function) => {
                let term =
                    Term::Call(function.clone(), [Term::Constant(value.clone()), Term::Hole(0)].into());
                self.quantify(&used.attribute, Quantifier::Any, &term)
            }
            _ => {
                let parts = [
                    ExprKind::Function(function.clone()),
                    ExprKind::Value(value.clone()),
                    ExprKind::Attribute(used.clone()),
                ];
                let any_of = Function::by_name("any-of", Dialect::V3);
                return any_of.map_or(Truth::error(), |any_of| {
                    self.whole(&Expr::apply(any_of, parts.map(Expr::from)))
                });
            }
        };
        // No value passes a test in a bag that could not be read, so `surely` needs no mask.
        let fails = self.unavailable(used);
        Truth { surely: found.surely, maybe: self.or(found.maybe, fails) }
    }

    /// The value of a Boolean expression.
    pub fn truth(&mut self, expr: &Expr) -> Truth<Lit> {
        Formula::of_expr(self, expr).truth()
    }

    /// Where an expression of any type is Indeterminate.
    pub fn fails(&mut self, expr: &Expr) -> Lit {
        if let Some(value) = constant(expr) {
            value.is_err().into()
        } else if let Some(image) = Image::of(expr) {
            self.image_fails(&image)
        } else if expr.result_type() == Type::BOOLEAN {
            self.truth(expr).fails(self)
        } else {
            self.fails_by_parts(expr).unwrap_or_else(|| self.input(Atom::Fails(expr.resolved().clone())))
        }
    }

    /// The value of a Boolean expression that is not `and`, `or` or `not`.
    pub(crate) fn leaf_truth(&mut self, expr: &Expr) -> Truth<Lit> {
        if let ExprKind::Variable(variable) = &expr.kind {
            let truth = self.variables.get(variable).copied().unwrap_or_else(|| self.truth(variable.expr()));
            self.variables.insert(variable.clone(), truth);
            return truth;
        }
        self.without_joints(expr).or_else(|| self.related(expr)).unwrap_or_else(|| self.whole(expr))
    }

    /// The value of a Boolean application that tests at most one attribute.
    pub(crate) fn without_joints(&mut self, expr: &Expr) -> Option<Truth<Lit>> {
        match constant(expr) {
            Some(Ok(value)) => Some(Truth::constant(value == [Value::Boolean(true)])),
            Some(Err(_)) => Some(Truth::error()),
            None => self.broken_down(expr),
        }
    }

    fn whole(&mut self, expr: &Expr) -> Truth<Lit> {
        let (holds, fails) = (self.input(Atom::Holds(expr.clone())), self.input(Atom::Fails(expr.clone())));
        Truth::certain(holds).unless(self, fails)
    }

    fn broken_down(&mut self, expr: &Expr) -> Option<Truth<Lit>> {
        let ExprKind::Apply(function, arguments) = &expr.kind else { return None };
        let (found, image) = match function.operation() {
            Operation::NOf(on_error) => return self.n_of(arguments, on_error),
            Operation::IsIn | Operation::AtLeastOneMemberOf | Operation::Subset | Operation::SetEquals => {
                let arguments = Arguments::of(arguments)?;
                (Truth::certain(self.set_relation(function, &arguments)?), arguments.image)
            }
            Operation::Quantified(first, other) => {
                let (predicate, arguments) = applied(arguments)?;
                let arguments = Arguments::of(arguments)?;
                (self.quantified(predicate, [first, other], &arguments)?, arguments.image)
            }
            _ => {
                let image = Image::of(expr)?;
                (Truth::certain(self.any_value(&image.used.attribute, Test::of(&image.term, true))), image)
            }
        };
        let fails = self.image_fails(&image);
        Some(found.unless(self, fails))
    }

    fn n_of(&mut self, arguments: &[Expr], on_error: OnError) -> Option<Truth<Lit>> {
        let (needed, operands) = arguments.split_first()?;
        let [Value::Integer(needed)] = constant(needed)?.ok()?[..] else { return None };
        let operands: Vec<_> = operands.iter().map(|operand| self.truth(operand)).collect();
        Some(
            usize::try_from(needed)
                .map_or(Truth::error(), |needed| Truth::at_least(self, needed, &operands, on_error)),
        )
    }

    fn set_relation(&mut self, function: &Function, arguments: &Arguments<'_>) -> Option<Lit> {
        let Arguments { image, position, constants } = arguments;
        let (attribute, constants) = (&image.used.attribute, &constants[1 - position]);
        let test = |constant: &Value| match &image.term {
            Term::Hole(_) => Some(Test::Equal(constant.clone())),
            term => {
                let equal = Function::by_name(&format!("{}-equal", constant.data_type()), Dialect::V3)?;
                Some(Test::Gives(
                    Term::Call(equal, [term.clone(), Term::Constant(constant.clone())].into()),
                    true,
                ))
            }
        };
        let members: Vec<Lit> = constants
            .iter()
            .map(|constant| Some(self.any_value(attribute, test(constant)?)))
            .collect::<Option<_>>()?;
        let (any, all) = (self.any(&members), self.all(&members));
        let mut within = || match image.term {
            _ if image.single => Some(any),
            Term::Hole(_) => Some(!self.any_value(attribute, Test::NoneOf(constants.as_slice().into()))),
            _ => None,
        };
        match (function.operation(), position) {
            (Operation::Subset, 0) => within(),
            (Operation::Subset, _) => Some(all),
            (Operation::SetEquals, _) => within().map(|within| self.and(within, all)),
            _ => Some(any),
        }
    }

    /// A higher-order test over the image and at most one constant bag of several values.
    fn quantified(
        &mut self,
        predicate: &Function,
        quantifiers: [Quantifier; 2],
        arguments: &Arguments<'_>,
    ) -> Option<Truth<Lit>> {
        let Arguments { image, position, constants } = arguments;
        let quantifier_at = |position: usize| quantifiers[position.min(1)];
        let mut bags =
            constants.iter().enumerate().filter(|(at, values)| at != position && values.len() != 1);
        let (bag_position, choices) = bags.next().map_or((*position, 1), |(at, values)| (at, values.len()));
        let (inner, outer) = (
            if image.single { Quantifier::Any } else { quantifier_at(*position) },
            quantifier_at(bag_position),
        );
        // Gates can only put the constants' quantifier outermost, where `All` must be.
        if bags.next().is_some() || (inner, outer) == (Quantifier::All, Quantifier::Any) {
            return None;
        }
        let mut result = Truth::constant(outer == Quantifier::All);
        for choice in 0..choices {
            let term = arguments
                .call(predicate, |at, values| values.get(if at == bag_position { choice } else { 0 }))?;
            let next = self.quantify(&image.used.attribute, inner, &term);
            result = match outer {
                Quantifier::Any => result.or(self, next, OnError::Masked),
                Quantifier::All => result.and(self, next, OnError::Masked),
            };
        }
        Some(result)
    }

    /// Whether a Boolean term holds for any or for all of an attribute's values; an error may be masked.
    fn quantify(&mut self, attribute: &Arc<Attribute>, quantifier: Quantifier, term: &Term) -> Truth<Lit> {
        let surely = self.any_value(attribute, Test::of(term, quantifier == Quantifier::Any));
        let fails = self.term_fails(attribute, term);
        let found = Truth { surely, maybe: self.or(surely, fails) };
        if quantifier == Quantifier::Any { found } else { !found }
    }

    fn any_value(&mut self, attribute: &Arc<Attribute>, test: Test) -> Lit {
        self.input(Atom::Any(attribute.clone(), test))
    }

    fn term_fails(&mut self, attribute: &Arc<Attribute>, term: &Term) -> Lit {
        if term.can_fail() { self.any_value(attribute, Test::Fails(term.clone())) } else { Lit::FALSE }
    }

    /// Whether the attribute has a value.
    pub fn present(&mut self, attribute: &Arc<Attribute>) -> Lit {
        if attribute.is_clock() { Lit::TRUE } else { self.input(Atom::Present(attribute.clone())) }
    }

    /// Where a designator or selector is Indeterminate.
    fn unavailable(&mut self, used: &AttributeUse) -> Lit {
        match &used.attribute {
            attribute if used.must_be_present => !self.present(attribute),
            attribute if attribute.selector.is_some() => self.input(Atom::Unreadable(attribute.clone())),
            _ => Lit::FALSE,
        }
    }

    fn image_fails(&mut self, image: &Image<'_>) -> Lit {
        let attribute = &image.used.attribute;
        let unavailable = if image.single {
            !self.input(Atom::Single(attribute.clone()))
        } else {
            self.unavailable(image.used)
        };
        let term_fails = self.term_fails(attribute, &image.term);
        self.or(unavailable, term_fails)
    }
}
