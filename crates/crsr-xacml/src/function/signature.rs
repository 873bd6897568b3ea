//! Types, and the check that arguments fit a function.

use std::fmt;

use super::{Function, Operation, pattern};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Expr, ExprKind};
use crate::value::{DataType, Value};

/// The type of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A single value.
    One(DataType),
    /// Any number of values.
    Bag(DataType),
    /// A function, as an argument of a higher-order one.
    Function(Function),
}

impl Type {
    /// One Boolean.
    pub const BOOLEAN: Self = Self::One(DataType::Boolean);

    /// The type of its values.
    pub fn data_type(&self) -> Option<&DataType> {
        match self {
            Self::One(data_type) | Self::Bag(data_type) => Some(data_type),
            Self::Function(_) => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(data_type) => write!(f, "one {data_type}"),
            Self::Bag(data_type) => write!(f, "a bag of {data_type}"),
            Self::Function(function) => write!(f, "the function {function}"),
        }
    }
}

/// What a function takes and gives. Higher-order functions list no parameters: theirs follow from
/// the function that they are given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The arguments that it must have.
    pub parameters: Vec<Type>,
    /// The type of any further arguments.
    pub rest: Option<Type>,
    /// The type of the result.
    pub result: Type,
}

impl Signature {
    /// A test of two single values.
    pub fn predicate(first: DataType, second: DataType) -> Self {
        Self { parameters: vec![Type::One(first), Type::One(second)], rest: None, result: Type::BOOLEAN }
    }
}

fn type_error(message: String, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("type-error", message).with_help(help)
}

impl Function {
    /// The type of the result for arguments that fit.
    pub fn result_type(&self, arguments: &[Expr]) -> Type {
        match (self.operation(), arguments.first().map(|first| &first.resolved().kind)) {
            (Operation::Map, Some(ExprKind::Function(mapped))) => match &mapped.signature().result {
                Type::One(data_type) => Type::Bag(data_type.clone()),
                other => other.clone(),
            },
            _ => self.signature().result.clone(),
        }
    }

    /// Checks that `arguments` fit, and that a constant regular expression among them is valid.
    pub fn check(&self, arguments: &[Expr]) -> Result<()> {
        let types: Vec<Type> = arguments.iter().map(Expr::result_type).collect();
        let (applied, operands) = match (self.operation(), types.first()) {
            (Operation::Quantified(..) | Operation::Map, Some(Type::Function(inner))) => {
                self.check_higher_order(inner, &types[1..])?;
                (inner, &arguments[1..])
            }
            (Operation::Quantified(..) | Operation::Map, _) => {
                let message = format!("{self} needs a <Function> as its first argument");
                return Err(type_error(message, "put <Function FunctionId=\"…\"/> before the others"));
            }
            _ => self.check_types(&types).map(|()| (self, arguments))?,
        };
        operands.first().and_then(Expr::constant).map_or(Ok(()), |first| applied.check_pattern(first))
    }

    /// Checks that it can be the MatchId for `value` and an attribute of `data_type`.
    pub fn check_match(&self, value: &Value, data_type: &DataType) -> Result<()> {
        if self.signature().result != Type::BOOLEAN || matches!(self.operation(), Operation::Quantified(..)) {
            let message = format!("{self} cannot be a MatchId, which must test two single values");
            return Err(type_error(
                message,
                "use a test such as string-equal, or move it into a <Condition>",
            ));
        }
        self.check_types(&[Type::One(value.data_type()), Type::One(data_type.clone())])?;
        self.check_pattern(value)
    }

    fn check_pattern(&self, first: &Value) -> Result<()> {
        match (self.operation(), first) {
            (Operation::RegexpMatch, Value::String(text)) => pattern::check(text),
            _ => Ok(()),
        }
    }

    fn check_types(&self, given: &[Type]) -> Result<()> {
        let Signature { parameters, rest, .. } = self.signature();
        if given.len() < parameters.len() || (given.len() > parameters.len() && rest.is_none()) {
            let (at_least, needed) = (if rest.is_some() { "at least " } else { "" }, parameters.len());
            let plural = if needed == 1 { "" } else { "s" };
            let message = format!("{self} takes {at_least}{needed} argument{plural}, not {}", given.len());
            return Err(type_error(message, "add or remove arguments, or use another function"));
        }
        let wanted = parameters.iter().chain(rest.iter().cycle());
        let Some((position, (given, wanted))) =
            (1..).zip(given.iter().zip(wanted)).find(|(_, (a, b))| a != b)
        else {
            return Ok(());
        };
        let help = match (given, wanted) {
            (Type::Bag(a), Type::One(b)) if a == b => {
                format!("wrap it in {a}-one-and-only, or test the bag with any-of")
            }
            (Type::One(a), Type::Bag(b)) if a == b => format!("wrap it in {a}-bag"),
            _ => "change the DataType or the function so that they agree".to_owned(),
        };
        Err(type_error(format!("argument {position} of {self} must be {wanted}, but is {given}"), help))
    }

    fn check_higher_order(&self, inner: &Self, given: &[Type]) -> Result<()> {
        let bags = given.iter().filter(|given| matches!(given, Type::Bag(_))).count();
        let (fits, shape) = match self.name() {
            "any-of-any" => (!given.is_empty(), "at least one more argument"),
            "any-of" | "all-of" | "map" => (bags == 1, "exactly one bag among its arguments"),
            _ => (bags == 2 && given.len() == 2, "two bags"),
        };
        if !fits {
            let help = "a designator gives a bag, and an <AttributeValue> one value; change the arguments or the function";
            return Err(type_error(format!("{self} takes a function and {shape}"), help));
        }
        if bags > 3 || given.len() > 32 {
            let message =
                format!("{self} tries every combination, so it may take at most 3 bags and 32 arguments");
            return Err(Diagnostic::error("limit", message).with_help("split it into several tests"));
        }
        let result = &inner.signature().result;
        let gives = if self.operation() == Operation::Map {
            matches!(result, Type::One(_))
        } else {
            *result == Type::BOOLEAN
        };
        if !gives || matches!(inner.operation(), Operation::Quantified(..) | Operation::Map) {
            let help = "name a function of single values: a test, or for map one that gives a value";
            return Err(type_error(format!("{self} cannot apply {inner}, which gives {result}"), help));
        }
        let single =
            |given: &Type| given.data_type().map_or_else(|| given.clone(), |data| Type::One(data.clone()));
        inner.check_types(&given.iter().map(single).collect::<Vec<_>>())
    }
}
