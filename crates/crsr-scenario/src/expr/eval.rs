//! Evaluates terms, borrowing from the state wherever the result is part of it.
//!
//! As in CEL, `&&`, `||`, `all` and `exists` ignore an error when another operand decides.

use std::borrow::Cow;
use std::cell::Cell;

use itertools::Either;
use smallvec::SmallVec;

use super::{Env, Loop, Term};
use crate::value::Value;

/// A result whose error says why there is no value.
pub(super) type Evaluated<T> = Result<T, String>;

/// Loop turns and uses of definitions in one evaluation.
const MAX_STEPS: u32 = 10_000_000;

struct Local<'a> {
    value: &'a Value,
    outer: Option<&'a Local<'a>>,
}

#[derive(Clone, Copy)]
struct Frame<'a> {
    env: Env<'a>,
    locals: Option<&'a Local<'a>>,
}

struct Evaluator {
    steps: Cell<u32>,
}

#[inline]
pub(super) fn evaluate<'a>(term: &'a Term, env: Env<'a>) -> Evaluated<Cow<'a, Value>> {
    Evaluator { steps: Cell::new(0) }.value(term, &Frame { env, locals: None })
}

#[inline]
pub(super) fn holds(term: &Term, env: Env<'_>) -> Evaluated<bool> {
    Evaluator { steps: Cell::new(0) }.truth(term, &Frame { env, locals: None })
}

/// The item or entry of `container` at `key`.
#[inline]
pub(super) fn index<'a>(container: &'a Value, key: &Value) -> Option<&'a Value> {
    match (container, key) {
        (Value::Map(map), _) => map.get(key),
        (Value::List(items), Value::Int(at)) => items.get(usize::try_from(*at).ok()?),
        _ => None,
    }
}

/// The items of a list, or the keys of a map.
pub(super) fn members(range: &Value) -> Evaluated<impl Iterator<Item = &Value>> {
    match range {
        Value::List(items) => Ok(Either::Left(items.iter())),
        Value::Map(map) => Ok(Either::Right(map.entries().iter().map(|(key, _)| key))),
        _ => Err(format!("{range} is not a list or a map")),
    }
}

/// `deciding` if any operand is that, else the first error, else its opposite.
#[inline]
fn junction(deciding: bool, operands: impl Iterator<Item = Evaluated<bool>>) -> Evaluated<bool> {
    let mut result = Ok(!deciding);
    for operand in operands {
        match operand {
            Ok(value) if value == deciding => return Ok(deciding),
            Err(_) if result.is_ok() => result = operand,
            _ => {}
        }
    }
    result
}

impl Evaluator {
    #[inline]
    fn step(&self) -> Evaluated<()> {
        self.steps.set(self.steps.get().saturating_add(1));
        if self.steps.get() > MAX_STEPS {
            Err(format!("it takes more than {MAX_STEPS} steps"))
        } else {
            Ok(())
        }
    }

    fn truth(&self, term: &Term, frame: &Frame<'_>) -> Evaluated<bool> {
        match term {
            Term::Not(operand) => self.truth(operand, frame).map(|value| !value),
            Term::Junction(deciding, operands) => {
                junction(*deciding, operands.iter().map(|operand| self.truth(operand, frame)))
            }
            _ => match self.value(term, frame)?.plain() {
                Value::Bool(value) => Ok(*value),
                other => Err(format!("{other} is neither true nor false")),
            },
        }
    }

    #[inline]
    fn value<'a>(&self, term: &'a Term, frame: &Frame<'a>) -> Evaluated<Cow<'a, Value>> {
        let found = match term {
            Term::Constant(value) => Some(value),
            Term::State(variable) => frame.env.state.get(*variable),
            Term::Var(slot) => frame.env.vars.get(*slot),
            Term::Local(depth) => {
                std::iter::successors(frame.locals, |local| local.outer).nth(*depth).map(|local| local.value)
            }
            _ => return self.compound(term, frame),
        };
        found.map(Cow::Borrowed).ok_or_else(|| "a variable has no value yet".to_owned())
    }

    fn compound<'a>(&self, term: &'a Term, frame: &Frame<'a>) -> Evaluated<Cow<'a, Value>> {
        let owned = |term| self.value(term, frame).map(Cow::into_owned);
        Ok(Cow::Owned(match term {
            Term::Constant(_) | Term::State(_) | Term::Var(_) | Term::Local(_) => {
                return self.value(term, frame);
            }
            Term::Before(term) => {
                return self.value(
                    term,
                    &Frame { env: Env { state: frame.env.before, observer: None, ..frame.env }, ..*frame },
                );
            }
            Term::If(terms) => {
                return self.value(&terms[if self.truth(&terms[0], frame)? { 1 } else { 2 }], frame);
            }
            Term::Index(terms) => {
                let (container, key) = (self.value(&terms[0], frame)?, self.value(&terms[1], frame)?);
                let found = match &container {
                    Cow::Borrowed(container) => index(container, &key).map(Cow::Borrowed),
                    Cow::Owned(container) => index(container, &key).cloned().map(Cow::Owned),
                };
                return found.ok_or_else(|| format!("there is no {key} in {container}"));
            }
            Term::Has(terms) => match &*self.value(&terms[0], frame)? {
                Value::Map(map) => Value::Bool(map.get(&*self.value(&terms[1], frame)?).is_some()),
                other => return Err(format!("{other} is not a map")),
            },
            Term::Not(_) | Term::Junction(..) => Value::Bool(self.truth(term, frame)?),
            Term::List(items) => {
                items.iter().map(owned).collect::<Evaluated<SmallVec<_, 4>>>()?.into_iter().collect()
            }
            Term::Map(entries) => Value::Map(
                entries
                    .iter()
                    .map(|(key, value)| Ok((owned(key)?, owned(value)?)))
                    .collect::<Evaluated<_>>()?,
            ),
            Term::Unary(operator, operand) => operator.apply(&*self.value(operand, frame)?)?,
            Term::Binary(operator, terms) => {
                operator.apply(&*self.value(&terms[0], frame)?, &*self.value(&terms[1], frame)?)?
            }
            Term::Loop(kind, terms) => self.over(*kind, &*self.value(&terms[0], frame)?, &terms[1], frame)?,
            Term::Apply(body, arguments) => self.apply(body, arguments, frame, None)?,
            Term::Question(question, arguments) => {
                let observer = frame
                    .env
                    .observer
                    .ok_or("nothing can be asked here; keep an earlier answer with `let`")?;
                observer.observe(*question, &arguments.iter().map(owned).collect::<Evaluated<Vec<_>>>()?)?
            }
            Term::Library(function, arguments) => {
                function.apply(&arguments.iter().map(owned).collect::<Evaluated<Vec<_>>>()?)?
            }
        }))
    }

    /// Binds each argument in turn on top of `locals`, which is all that the body sees.
    fn apply(
        &self,
        body: &Term,
        arguments: &[Term],
        caller: &Frame<'_>,
        locals: Option<&Local<'_>>,
    ) -> Evaluated<Value> {
        let Some((first, rest)) = arguments.split_first() else {
            self.step()?;
            return self.value(body, &Frame { env: caller.env, locals }).map(Cow::into_owned);
        };
        self.apply(body, rest, caller, Some(&Local { value: &*self.value(first, caller)?, outer: locals }))
    }

    fn over(&self, kind: Loop, range: &Value, body: &Term, frame: &Frame<'_>) -> Evaluated<Value> {
        let test = |value| {
            self.truth(body, &Frame { env: frame.env, locals: Some(&Local { value, outer: frame.locals }) })
        };
        // Running out of steps ends the loop, since no later member can make up for it.
        let members = members(range)?.take_while(|_| self.step().is_ok());
        let result = match kind {
            Loop::All | Loop::Exists => junction(kind == Loop::Exists, members.map(test)).map(Value::Bool),
            Loop::ExistsOne => {
                let count: Evaluated<usize> = members.map(|member| test(member).map(usize::from)).sum();
                count.map(|count| Value::Bool(count == 1))
            }
            Loop::Filter => members
                .filter_map(|member| test(member).map(|keep| keep.then(|| member.clone())).transpose())
                .collect(),
            Loop::Map => members
                .map(|value| {
                    let local = Local { value, outer: frame.locals };
                    self.value(body, &Frame { env: frame.env, locals: Some(&local) }).map(Cow::into_owned)
                })
                .collect(),
        };
        self.step().and(result)
    }
}
