//! Evaluates matches, targets and expressions on one request.

mod environment;

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Deref;
use std::sync::Arc;

pub use environment::{AttributeProvider, Environment};
use smallvec::SmallVec;

use crate::function::{Function, Operation, Quantifier, Type, apply_to_bags};
use crate::logic::{OnError, Scalar, Truth};
use crate::model::{
    AllOf, Attribute, AttributeUse, Dialect, Directive, Expr, ExprKind, Match, Target, Variable,
};
use crate::request::Request;
use crate::response::{Assigned, Returned, Status};
use crate::value::{DateTime, Value};

/// A result whose error is the status of an Indeterminate.
pub type Evaluated<T> = Result<T, Status>;

/// The value of an expression. A single value is a bag of one.
#[derive(Clone, Debug)]
pub enum Values<'a> {
    /// A value that was computed.
    One(Value),
    /// Any number of values.
    Many(Cow<'a, [Value]>),
}

impl Deref for Values<'_> {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }
}

fn truth(result: &Evaluated<bool>) -> Truth<bool> {
    result.as_ref().map_or(Truth::error(), |&value| Truth::constant(value))
}

/// The conjunction of `operands`, evaluated only as far as needed; the status is the first error's.
#[inline]
pub(crate) fn all(on_error: OnError, operands: impl Iterator<Item = Evaluated<bool>>) -> Evaluated<bool> {
    let (mut so_far, mut status) = (Truth::constant(true), None);
    for operand in operands {
        so_far = so_far.and(&mut Scalar, truth(&operand), on_error);
        if let Err(error) = operand {
            status.get_or_insert(error);
        }
        let unmoved_by = |next| so_far.and(&mut Scalar, next, on_error) == so_far;
        if !so_far.surely && unmoved_by(Truth::constant(false)) && unmoved_by(Truth::error()) {
            break;
        }
    }
    status.filter(|_| so_far.fails(&mut Scalar)).map_or(Ok(so_far.surely), Err)
}

#[inline]
fn any(on_error: OnError, operands: impl Iterator<Item = Evaluated<bool>>) -> Evaluated<bool> {
    all(on_error, operands.map(|operand| operand.map(|value| !value))).map(|value| !value)
}

/// One request in its environment.
pub struct Context<'a> {
    request: &'a Request,
    environment: &'a Environment,
    clock: std::cell::OnceCell<DateTime>,
    /// The variables evaluated so far, by address. Each is held so that its address is not reused.
    variables: RefCell<Option<Box<VariableValues>>>,
    documents: crate::xpath::Documents,
}

type VariableValues = foldhash::HashMap<*const Variable, (Arc<Variable>, Evaluated<Vec<Value>>)>;

impl<'a> Context<'a> {
    /// Prepares to evaluate on `request`.
    #[inline]
    pub fn new(request: &'a Request, environment: &'a Environment) -> Self {
        Self {
            request,
            environment,
            clock: std::cell::OnceCell::new(),
            variables: RefCell::new(None),
            documents: Default::default(),
        }
    }

    /// The request.
    pub fn request(&self) -> &'a Request {
        self.request
    }

    /// The values of an attribute: from the request, else from the clock or the provider.
    #[inline]
    pub fn bag(&self, attribute: &Attribute) -> Evaluated<Cow<'a, [Value]>> {
        if let Some(path) = &attribute.selector {
            return self.documents.select(self.request, attribute, path).map(Cow::Owned);
        }
        match self.request.bag(attribute) {
            bag if bag.is_empty() => self.supply(attribute).map(Cow::Owned),
            bag => Ok(bag),
        }
    }

    #[inline]
    fn required_bag(&self, used: &AttributeUse) -> Evaluated<Cow<'a, [Value]>> {
        match self.bag(&used.attribute)? {
            bag if bag.is_empty() && used.must_be_present => {
                Err(Status::MissingAttribute(Some(used.attribute.clone())))
            }
            bag => Ok(bag),
        }
    }

    /// Evaluates a Match (7.6).
    #[inline]
    pub fn matches(&self, test: &Match) -> Evaluated<bool> {
        self.plain_match(test).map_or_else(|| self.any_match(test), Ok)
    }

    /// The usual Match, which cannot fail: equality with an attribute that the request carries.
    #[inline]
    fn plain_match(&self, test: &Match) -> Option<bool> {
        let attribute = &*test.attribute.attribute;
        if test.function.operation() != Operation::Equal || attribute.selector.is_some() {
            return None;
        }
        let mut matches = None;
        for held in self.request.attributes.iter().filter(|held| held.answers(attribute)) {
            for value in &held.values {
                if value.key() == test.value.key() {
                    return Some(true);
                }
                matches = Some(false);
            }
        }
        matches
    }

    fn any_match(&self, test: &Match) -> Evaluated<bool> {
        let bag = self.required_bag(&test.attribute)?;
        if test.function.operation() == Operation::Equal {
            return Ok(bag.iter().any(|value| value.key() == test.value.key()));
        }
        any(OnError::Masked, bag.iter().map(|value| self.test(&test.function, &[&test.value, value])))
    }

    /// Evaluates a target (7.7).
    #[inline]
    pub fn target(&self, target: &Target, dialect: Dialect) -> Evaluated<bool> {
        self.plain_target(target, dialect).map_or_else(|| self.any_target(target, dialect), Ok)
    }

    /// A target in two-valued logic, unless a Match that counts is not [plain](Self::plain_match).
    #[inline]
    fn plain_target(&self, target: &Target, dialect: Dialect) -> Option<bool> {
        let mut matches = true;
        'any_ofs: for any_of in &target.any_ofs {
            'all_ofs: for all_of in &any_of.all_ofs {
                for test in &all_of.matches {
                    if !self.plain_match(test)? {
                        continue 'all_ofs;
                    }
                }
                continue 'any_ofs;
            }
            matches = false;
            if dialect.target_errors() != OnError::Wins {
                break;
            }
        }
        Some(matches)
    }

    fn any_target(&self, target: &Target, dialect: Dialect) -> Evaluated<bool> {
        all(dialect.target_errors(), target.any_ofs.iter().map(|any_of| self.any_of(any_of.all_ofs.iter())))
    }

    /// Evaluates an AnyOf with these alternatives.
    pub(crate) fn any_of<'t>(&self, all_ofs: impl Iterator<Item = &'t AllOf>) -> Evaluated<bool> {
        let all_of = |one: &AllOf| all(OnError::Masked, one.matches.iter().map(|test| self.matches(test)));
        any(OnError::Masked, all_ofs.map(all_of))
    }

    /// Evaluates a Boolean expression.
    pub fn holds(&self, expr: &Expr) -> Evaluated<bool> {
        Ok(matches!(*self.evaluate(expr)?, [Value::Boolean(true)]))
    }

    /// Evaluates an obligation or advice expression (5.39 to 5.41).
    pub fn directive(&self, directive: &Directive) -> Evaluated<Returned> {
        let mut assignments = Vec::with_capacity(directive.assignments.len());
        for assignment in directive.assignments.iter() {
            assignments.extend(self.evaluate(&assignment.expr)?.iter().map(|value| Assigned {
                id: assignment.id.clone(),
                category: assignment.category.clone(),
                issuer: assignment.issuer.clone(),
                value: value.clone(),
            }));
        }
        Ok(Returned { kind: directive.kind, id: directive.id.clone(), assignments })
    }

    /// Evaluates any expression.
    pub fn evaluate<'e>(&self, expr: &'e Expr) -> Evaluated<Values<'e>>
    where
        'a: 'e,
    {
        match &expr.kind {
            ExprKind::Value(value) => Ok(Values::Many(Cow::Borrowed(std::slice::from_ref(value)))),
            ExprKind::Attribute(used) => self.required_bag(used).map(Values::Many),
            ExprKind::Variable(variable) => {
                self.variable(variable).map(|values| Values::Many(Cow::Owned(values)))
            }
            ExprKind::Function(function) => Err(function.misapplied()),
            ExprKind::Apply(function, arguments) => self.apply(function, arguments),
        }
    }

    fn variable(&self, variable: &Arc<Variable>) -> Evaluated<Vec<Value>> {
        let address = Arc::as_ptr(variable);
        if let Some((_, known)) = self.variables.borrow().as_ref().and_then(|known| known.get(&address)) {
            return known.clone();
        }
        let values = self.evaluate(variable.expr()).map(|values| values.to_vec());
        self.variables
            .borrow_mut()
            .get_or_insert_default()
            .insert(address, (variable.clone(), values.clone()));
        values
    }

    fn apply<'e>(&self, function: &Function, arguments: &'e [Expr]) -> Evaluated<Values<'e>>
    where
        'a: 'e,
    {
        let boolean = |value| Values::One(Value::Boolean(value));
        let evaluate_all = |arguments: &'e [Expr]| -> Evaluated<SmallVec<Values<'e>, 3>> {
            arguments.iter().map(|argument| self.evaluate(argument)).collect()
        };
        let applied = || match arguments.first().map(|first| &first.resolved().kind) {
            Some(ExprKind::Function(applied)) => Ok(applied),
            _ => Err(function.misapplied()),
        };
        let is_bag = |argument: &Expr| matches!(argument.result_type(), Type::Bag(_));
        match function.operation() {
            Operation::And(on_error) => {
                all(on_error, arguments.iter().map(|operand| self.holds(operand))).map(boolean)
            }
            Operation::Or(on_error) => {
                any(on_error, arguments.iter().map(|operand| self.holds(operand))).map(boolean)
            }
            Operation::NOf(on_error) => self.n_of(function, arguments, on_error).map(boolean),
            Operation::Quantified(first, other) => {
                let (applied, bags) = (applied()?, evaluate_all(&arguments[1..])?);
                match (first, other, &bags[..]) {
                    (Quantifier::Any, Quantifier::All, [these, those]) => {
                        let is_met =
                            |b| any(OnError::Masked, these.iter().map(|a| self.test(applied, &[a, b])));
                        all(OnError::Masked, those.iter().map(is_met))
                    }
                    _ => self.quantify(applied, (first, other), &bags, &mut SmallVec::new()),
                }
                .map(boolean)
            }
            Operation::Map => {
                let (applied, bags) = (applied()?, evaluate_all(&arguments[1..])?);
                let mapped = arguments[1..].iter().position(is_bag).ok_or_else(|| function.misapplied())?;
                let results = bags[mapped].iter().map(|value| {
                    let pick = |(index, bag): (usize, &'_ Values<'e>)| {
                        if index == mapped { value.clone() } else { bag[0].clone() }
                    };
                    let picked: SmallVec<Value, 3> = bags.iter().enumerate().map(pick).collect();
                    self.call(applied, &picked.iter().collect::<SmallVec<_, 3>>())
                });
                Ok(Values::Many(Cow::Owned(results.collect::<Evaluated<_>>()?)))
            }
            Operation::XPathNodeCount | Operation::XPathNodeEqual | Operation::XPathNodeMatch => {
                let paths = evaluate_all(arguments)?;
                self.call(function, &paths.iter().flat_map(|path| path.first()).collect::<Vec<_>>())
                    .map(Values::One)
            }
            // Collecting the usual one or two arguments would cost more than the function does.
            _ => match arguments {
                [only] => apply_to_bags(function, &mut [self.evaluate(only)?]),
                [a, b] => apply_to_bags(function, &mut [self.evaluate(a)?, self.evaluate(b)?]),
                _ => apply_to_bags(function, &mut evaluate_all(arguments)?),
            },
        }
    }

    /// Applies a function of single values, which may read the request's content.
    fn call(&self, function: &Function, arguments: &[&Value]) -> Evaluated<Value> {
        match function.reads_content() {
            true => self.documents.call(self.request, function, arguments),
            false => function.call(arguments),
        }
    }

    fn test(&self, function: &Function, arguments: &[&Value]) -> Evaluated<bool> {
        Ok(matches!(self.call(function, arguments)?, Value::Boolean(true)))
    }

    fn n_of(&self, function: &Function, arguments: &[Expr], on_error: OnError) -> Evaluated<bool> {
        let (count, operands) = arguments.split_first().ok_or_else(|| function.misapplied())?;
        let impossible =
            || Status::processing(format!("{function} cannot find that many among {}", operands.len()));
        let [Value::Integer(needed)] = *self.evaluate(count)? else { return Err(function.misapplied()) };
        let needed =
            usize::try_from(needed).ok().filter(|&needed| needed <= operands.len()).ok_or_else(impossible)?;
        let results: Vec<_> = operands.iter().map(|operand| self.holds(operand)).collect();
        let result =
            Truth::at_least(&mut Scalar, needed, &results.iter().map(truth).collect::<Vec<_>>(), on_error);
        results
            .into_iter()
            .find(|operand| operand.is_err() && result == Truth::error())
            .unwrap_or(Ok(result.surely))
    }

    /// Quantifies over each of `bags` in turn; over a single value, either quantifier just picks it.
    fn quantify<'v>(
        &self,
        predicate: &Function,
        (quantifier, other): (Quantifier, Quantifier),
        bags: &'v [Values<'_>],
        picked: &mut SmallVec<&'v Value, 4>,
    ) -> Evaluated<bool> {
        let Some((bag, rest)) = bags.split_first() else { return self.test(predicate, picked) };
        let results = bag.iter().map(|value| {
            picked.push(value);
            let result = self.quantify(predicate, (other, other), rest, picked);
            picked.pop();
            result
        });
        if quantifier == Quantifier::Any {
            any(OnError::Masked, results)
        } else {
            all(OnError::Masked, results)
        }
    }
}
