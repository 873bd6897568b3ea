//! The facts about a request that a circuit reads.
//!
//! Atoms are not independent: a bag with exactly one value is present, and that value passes only
//! one of two equality tests. Whoever treats them as variables must add such constraints.

use std::borrow::Cow;
use std::sync::Arc;

use crsr_xacml::Value;
use crsr_xacml::eval::Evaluated;
use crsr_xacml::function::{Function, Operation, Relation};
use crsr_xacml::model::{Attribute, Expr};

use crate::directives::DirectiveClass;

/// A fact about a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// The attribute has at least one value. The clock's attributes always do, and get no such atom.
    Present(Arc<Attribute>),
    /// The attribute has exactly one value.
    Single(Arc<Attribute>),
    /// Reading the selector fails. For the other atoms its bag is then empty.
    Unreadable(Arc<Attribute>),
    /// At least one of the attribute's values passes the test.
    Any(Arc<Attribute>, Test),
    /// A Boolean expression that no other atoms can express is true.
    Holds(Expr),
    /// An expression, of any type, that no other atoms can express is Indeterminate.
    Fails(Expr),
    /// Both evaluate, and to the same obligation or advice.
    SameDirective(DirectiveClass, DirectiveClass),
    /// The test that holds the request would notice obligations and advice, not only the decision.
    ChecksDirectives,
}

/// A test of one value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// It equals the constant.
    Equal(Value),
    /// It equals none of the constants.
    NoneOf(Arc<[Value]>),
    /// It stands in this relation to the constant: `Less` is "value < constant".
    Order(Relation, Value),
    /// The Boolean term comes to this, without an error.
    Gives(Term, bool),
    /// The term is Indeterminate.
    Fails(Term),
}

impl Test {
    /// Whether `value` passes.
    pub fn passes(&self, value: &Value) -> bool {
        match self {
            Self::Equal(constant) => value.key() == constant.key(),
            Self::NoneOf(constants) => constants.iter().all(|constant| value.key() != constant.key()),
            Self::Order(relation, constant) => {
                value.compare(constant).is_some_and(|order| relation.holds(order))
            }
            Self::Gives(term, wanted) => {
                term.evaluate(value).is_ok_and(|result| *result == Value::Boolean(*wanted))
            }
            Self::Fails(term) => term.evaluate(value).is_err(),
        }
    }

    /// The test that a Boolean term comes to `wanted`, in its plainest form.
    pub(crate) fn of(term: &Term, wanted: bool) -> Self {
        let comparison = match term {
            Term::Hole => return Self::Equal(Value::Boolean(wanted)),
            Term::Call(function, arguments) => match &**arguments {
                [Term::Hole, Term::Constant(constant)] => Some((function.operation(), constant, false)),
                [Term::Constant(constant), Term::Hole] => Some((function.operation(), constant, true)),
                _ => None,
            },
            Term::Constant(_) => None,
        };
        match (comparison, wanted) {
            (Some((Operation::Equal, constant, _)), true) => Self::Equal(constant.clone()),
            (Some((Operation::Equal, constant, _)), false) => Self::NoneOf([constant.clone()].into()),
            (Some((Operation::Order(relation), constant, mirror)), true) => {
                Self::Order(if mirror { relation.mirrored() } else { relation }, constant.clone())
            }
            _ => Self::Gives(term.clone(), wanted),
        }
    }
}

/// A function of one value, made of functions of single values and constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// The value.
    Hole,
    /// A constant.
    Constant(Value),
    /// A function applied to terms.
    Call(Function, Arc<[Term]>),
}

impl Term {
    /// The term's result with `value` in its hole.
    pub fn evaluate<'a>(&'a self, value: &'a Value) -> Evaluated<Cow<'a, Value>> {
        match self {
            Self::Hole => Ok(Cow::Borrowed(value)),
            Self::Constant(constant) => Ok(Cow::Borrowed(constant)),
            Self::Call(function, arguments) => {
                let values = arguments.iter().map(|argument| argument.evaluate(value));
                let values: smallvec::SmallVec<[_; 3]> = values.collect::<Evaluated<_>>()?;
                function
                    .call(&values.iter().map(|value| &**value).collect::<smallvec::SmallVec<[_; 3]>>())
                    .map(Cow::Owned)
            }
        }
    }

    /// Whether some value might make it Indeterminate.
    pub fn can_fail(&self) -> bool {
        use Operation as Op;
        let Self::Call(function, arguments) = self else { return false };
        let is_total = match (function.operation(), arguments.first()) {
            (Op::RegexpMatch, Some(Self::Constant(Value::String(pattern)))) => {
                crsr_xacml::function::pattern::check(pattern).is_ok()
            }
            (
                Op::Equal
                | Op::EqualIgnoreCase
                | Op::Order(_)
                | Op::TimeInRange
                | Op::Not
                | Op::Round
                | Op::Floor,
                _,
            )
            | (
                Op::NormalizeSpace
                | Op::ToLowerCase
                | Op::Concatenate
                | Op::X500NameMatch
                | Op::Rfc822NameMatch,
                _,
            )
            | (Op::StartsWith | Op::EndsWith | Op::Contains, _) => true,
            _ => false,
        };
        !is_total || arguments.iter().any(Self::can_fail)
    }
}
