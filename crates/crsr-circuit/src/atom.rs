//! The facts about a request that a circuit reads.
//!
//! Atoms are not independent: a bag with exactly one value is present, and that value passes only
//! one of two equality tests. Whoever treats them as variables must add such constraints.

use std::borrow::Cow;
use std::sync::Arc;

use crsr_xacml::eval::{Context, Evaluated};
use crsr_xacml::function::{Clue, Function, Operation, Quantifier, Relation};
use crsr_xacml::model::{Attribute, Expr};
use crsr_xacml::{DataType, Value};
use smallvec::SmallVec;

use crate::classes::DirectiveClass;

/// A fact about a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// The attribute has at least one value. The clock's attributes always do, and get no such atom.
    Present(Arc<Attribute>),
    /// The attribute has exactly one value.
    Single(Arc<Attribute>),
    /// The attribute has at least this many values, which is three or more.
    AtLeast(Arc<Attribute>, usize),
    /// Reading the selector fails. For the other atoms its bag is then empty.
    Unreadable(Arc<Attribute>),
    /// At least one of the attribute's values passes the test.
    Any(Arc<Attribute>, Test),
    /// Values of several attributes pass a test together.
    Joint(Joint),
    /// A Boolean expression that no other atoms can express is true.
    Holds(Expr),
    /// An expression, of any type, that no other atoms can express is Indeterminate.
    Fails(Expr),
    /// Both evaluate, and to the same obligation or advice.
    SameDirective(DirectiveClass, DirectiveClass),
    /// The test that holds the request would notice obligations and advice, not only the decision.
    ChecksDirectives,
}

impl Atom {
    /// The attributes that it reads; some may be listed twice.
    pub fn attributes(&self) -> Vec<Arc<Attribute>> {
        match self {
            Self::Present(one) | Self::Single(one) | Self::Unreadable(one) => vec![one.clone()],
            Self::AtLeast(one, _) | Self::Any(one, _) => vec![one.clone()],
            Self::Joint(joint) => joint.attributes.to_vec(),
            _ => self.expressions().into_iter().flat_map(Expr::attributes).collect(),
        }
    }

    /// Whether it is true of a request, whose test checks everything.
    pub fn holds(&self, context: &Context<'_>) -> bool {
        let bag = |attribute: &Attribute| context.bag(attribute).unwrap_or_default();
        match self {
            Self::Present(attribute) => !bag(attribute).is_empty(),
            Self::Single(attribute) => bag(attribute).len() == 1,
            Self::AtLeast(attribute, size) => bag(attribute).len() >= *size,
            Self::Unreadable(attribute) => context.bag(attribute).is_err(),
            Self::Any(attribute, test) => bag(attribute).iter().any(|value| test.passes(value)),
            Self::Joint(joint) => {
                let bags: SmallVec<_, 2> = joint.attributes.iter().map(|attribute| bag(attribute)).collect();
                joint.holds(&bags, &mut SmallVec::new())
            }
            Self::Holds(expr) => context.holds(expr) == Ok(true),
            Self::Fails(expr) => context.evaluate(expr).is_err(),
            Self::SameDirective(a, b) => a.evaluate(context).is_ok_and(|a| b.evaluate(context) == Ok(a)),
            Self::ChecksDirectives => true,
        }
    }
}

/// There are values, one of each attribute, that pass a test together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Joint {
    /// For each hole of the test, where its values come from. There are at least two.
    pub attributes: Arc<[Arc<Attribute>]>,
    /// Whether they must pass with any of the last attribute's values or with all of them.
    pub last: Quantifier,
    /// The test, of a term.
    pub test: Test,
}

impl Joint {
    fn holds<'a>(&self, bags: &'a [Cow<'_, [Value]>], picked: &mut SmallVec<&'a Value, 4>) -> bool {
        let Some((bag, rest)) = bags.split_first() else { return self.test.passes_with(picked) };
        let passes = |value| {
            picked.push(value);
            let passes = self.holds(rest, picked);
            picked.pop();
            passes
        };
        if rest.is_empty() && self.last == Quantifier::All {
            bag.iter().all(passes)
        } else {
            bag.iter().any(passes)
        }
    }
}

/// Whether two values of this type that are equal are also written alike, so that nothing tells them apart.
pub fn equal_means_identical(data_type: &DataType) -> bool {
    use DataType as T;
    !matches!(
        data_type,
        T::Double
            | T::Time
            | T::Date
            | T::DateTime
            | T::Rfc822Name
            | T::X500Name
            | T::XPathExpression
            | T::Other(_)
    )
}

/// A test of one value or, in a [`Joint`], of one for each hole of its term.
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
        self.passes_with(&[value])
    }

    /// Whether these values, one for each hole, pass.
    pub fn passes_with(&self, values: &[&Value]) -> bool {
        let value = values[0];
        match self {
            Self::Equal(constant) => value.key() == constant.key(),
            Self::NoneOf(constants) => constants.iter().all(|constant| value.key() != constant.key()),
            Self::Order(relation, constant) => {
                value.compare(constant).is_some_and(|order| relation.holds(order))
            }
            Self::Gives(term, wanted) => {
                term.evaluate(values).is_ok_and(|result| *result == Value::Boolean(*wanted))
            }
            Self::Fails(term) => term.evaluate(values).is_err(),
        }
    }

    /// What every value that passes holds, if it is a test of text and that is known.
    pub fn clue(&self) -> Option<Clue> {
        let Self::Gives(Term::Call(function, arguments), true) = self else { return None };
        let [Term::Constant(constant), Term::Hole(_)] = &**arguments else { return None };
        function.clue(constant)
    }

    /// The test that a Boolean term comes to `wanted`, in its plainest form.
    pub fn of(term: &Term, wanted: bool) -> Self {
        let comparison = match term {
            Term::Hole(_) => return Self::Equal(Value::Boolean(wanted)),
            Term::Call(function, arguments) => match &**arguments {
                [Term::Hole(_), Term::Constant(constant)] => Some((function.operation(), constant, false)),
                [Term::Constant(constant), Term::Hole(_)] => Some((function.operation(), constant, true)),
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

/// A function of some values, made of functions of single values and constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// The value with this index.
    Hole(usize),
    /// A constant.
    Constant(Value),
    /// A function applied to terms.
    Call(Function, Arc<[Term]>),
}

impl Term {
    /// The term's result with `values` in its holes.
    pub fn evaluate<'a>(&'a self, values: &[&'a Value]) -> Evaluated<Cow<'a, Value>> {
        match self {
            Self::Hole(index) => Ok(Cow::Borrowed(values[*index])),
            Self::Constant(constant) => Ok(Cow::Borrowed(constant)),
            Self::Call(function, arguments) => {
                // A test against a constant is most of what is evaluated, and needs no list.
                if let [first, second] = &**arguments {
                    return function
                        .call(&[&*first.evaluate(values)?, &*second.evaluate(values)?])
                        .map(Cow::Owned);
                }
                let values = arguments.iter().map(|argument| argument.evaluate(values));
                let values: SmallVec<_, 3> = values.collect::<Evaluated<_>>()?;
                function
                    .call(&values.iter().map(|value| &**value).collect::<SmallVec<_, 3>>())
                    .map(Cow::Owned)
            }
        }
    }

    /// Whether some value might make it Indeterminate.
    pub fn can_fail(&self) -> bool {
        let Self::Call(function, arguments) = self else { return false };
        let first = if let Some(Self::Constant(first)) = arguments.first() { Some(first) } else { None };
        !function.is_total(first) || arguments.iter().any(Self::can_fail)
    }
}
