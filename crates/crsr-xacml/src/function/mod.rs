//! The functions of the standard, each written once, in a table keyed by identifier.

mod bags;
mod clue;
pub mod pattern;
mod scalar;
mod signature;
mod table;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub(crate) use bags::apply as apply_to_bags;
pub use clue::{Clue, Sieve};
pub use scalar::MAX_JOINED_BYTES;
pub use signature::{Signature, Type};

use crate::logic::OnError;
use crate::model::Dialect;
use crate::response::Status;
use crate::value::{DataType, Value};

/// A function. Cloning is cheap, and two are equal if they are the same entry of a table.
#[derive(Clone)]
pub struct Function(Arc<Definition>);

struct Definition {
    id: String,
    /// Its identifier before XACML 3.0, where that differs.
    legacy_id: Option<String>,
    since: Dialect,
    operation: Operation,
    signature: Signature,
    custom: Option<Box<CustomBody>>,
    /// For an XPath function that takes its paths as strings: the prefixes in scope where it is named.
    namespaces: Vec<(String, String)>,
}

impl Definition {
    fn new(id: String, operation: Operation, signature: Signature) -> Self {
        let since = Dialect::V1;
        Self { id, legacy_id: None, since, operation, signature, custom: None, namespaces: Vec::new() }
    }
}

type CustomBody = dyn Fn(&[&[Value]]) -> Result<Vec<Value>, Status> + Send + Sync;

/// What a function does, whatever the types that it does it to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum Operation {
    Equal,
    EqualIgnoreCase,
    Order(Relation),
    TimeInRange,
    And(OnError),
    Or(OnError),
    NOf(OnError),
    Not,
    /// Of numbers, or of a date and a duration.
    Add,
    /// Of numbers, or of a date and a duration.
    Subtract,
    Multiply,
    Divide,
    Mod,
    Abs,
    Round,
    Floor,
    /// To the result type: between numbers, from a string or to one.
    Convert,
    NormalizeSpace,
    ToLowerCase,
    Concatenate,
    Substring,
    /// The second argument starts with the first.
    StartsWith,
    /// The second argument ends with the first.
    EndsWith,
    /// The second argument contains the first.
    Contains,
    RegexpMatch,
    X500NameMatch,
    Rfc822NameMatch,
    OneAndOnly,
    BagSize,
    IsIn,
    Bag,
    Intersection,
    Union,
    AtLeastOneMemberOf,
    Subset,
    SetEquals,
    /// `any-of`, `all-of` and their kin: a quantifier for the first bag, and one for any other.
    /// Of two that differ `All` is the outer, so `any-of-all` needs some value of the first bag for each of the second.
    Quantified(Quantifier, Quantifier),
    Map,
    XPathNodeCount,
    XPathNodeEqual,
    XPathNodeMatch,
    /// One that the application supplied.
    Custom,
}

/// How the first argument of a comparison must stand to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum Relation {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Relation {
    /// Whether it holds for arguments in this order.
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }

    /// The relation that says the same of the arguments exchanged.
    pub fn mirrored(self) -> Self {
        [Self::Greater, Self::GreaterOrEqual, Self::Less, Self::LessOrEqual][self as usize]
    }
}

/// For how many values of a bag a predicate must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum Quantifier {
    Any,
    All,
}

impl Function {
    /// Whether this function of single values always has a result. `first` is its first argument, if constant.
    pub fn is_total(&self, first: Option<&Value>) -> bool {
        use Operation as Op;
        let result = self.signature().result.data_type();
        match (self.operation(), first) {
            (Op::RegexpMatch, Some(Value::String(pattern))) => pattern::check(pattern).is_ok(),
            (Op::Equal | Op::EqualIgnoreCase | Op::Order(_) | Op::TimeInRange, _)
            | (Op::And(_) | Op::Or(_) | Op::Not | Op::Round | Op::Floor, _)
            | (Op::NormalizeSpace | Op::ToLowerCase | Op::Concatenate, _)
            | (Op::StartsWith | Op::EndsWith | Op::Contains | Op::X500NameMatch | Op::Rfc822NameMatch, _) => {
                true
            }
            (Op::Add | Op::Subtract | Op::Multiply | Op::Abs, _) => result == Some(&DataType::Double),
            (Op::Convert, _) => result == Some(&DataType::String) || self.name() == "integer-to-double",
            _ => false,
        }
    }

    /// A function that the application supplies. It must give the same result for the same arguments.
    ///
    /// `body` gets each argument, and gives its result, as a bag: a single value is a bag of one.
    pub fn custom(
        id: &str,
        signature: Signature,
        body: impl Fn(&[&[Value]]) -> Result<Vec<Value>, Status> + Send + Sync + 'static,
    ) -> Self {
        let definition = Definition::new(id.to_owned(), Operation::Custom, signature);
        Self(Arc::new(Definition { custom: Some(Box::new(body)), ..definition }))
    }

    /// This XPath function, with the prefixes that its paths may use.
    pub(crate) fn with_namespaces(&self, namespaces: Vec<(String, String)>) -> Self {
        let definition = Definition::new(self.0.id.clone(), self.operation(), self.signature().clone());
        Self(Arc::new(Definition { since: self.since(), namespaces, ..definition }))
    }

    pub(crate) fn namespaces(&self) -> &[(String, String)] {
        &self.0.namespaces
    }

    /// Whether it reads the request's content, and so cannot be applied by [`call`](Self::call).
    #[inline]
    pub fn reads_content(&self) -> bool {
        matches!(
            self.operation(),
            Operation::XPathNodeCount | Operation::XPathNodeEqual | Operation::XPathNodeMatch
        )
    }

    /// Its identifier in a policy of `dialect`.
    pub fn id(&self, dialect: Dialect) -> &str {
        self.0.legacy_id.as_deref().filter(|_| dialect < Dialect::V3).unwrap_or(&self.0.id)
    }

    /// The last part of its identifier.
    pub fn name(&self) -> &str {
        crate::names::last_part(&self.0.id)
    }

    /// The first version of the standard that has it.
    pub fn since(&self) -> Dialect {
        self.0.since
    }

    /// What it does.
    #[inline]
    pub fn operation(&self) -> Operation {
        self.0.operation
    }

    /// What it takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.0.signature
    }

    /// Applies a function from single values to a single value.
    pub fn call(&self, arguments: &[&Value]) -> Result<Value, Status> {
        if self.operation() != Operation::Custom {
            return scalar::apply(self, arguments);
        }
        let bags: Vec<_> = arguments.iter().map(|&value| std::slice::from_ref(value)).collect();
        self.call_custom(&bags)?.pop().ok_or_else(|| self.misapplied())
    }

    /// Applies a predicate of two values, as a Match does.
    #[inline]
    pub fn test(&self, first: &Value, second: &Value) -> Result<bool, Status> {
        match self.operation() {
            Operation::Equal => Ok(first.key() == second.key()),
            _ => Ok(matches!(self.call(&[first, second])?, Value::Boolean(true))),
        }
    }

    /// Runs the application's code, and holds its result to the declared type.
    fn call_custom(&self, arguments: &[&[Value]]) -> Result<Vec<Value>, Status> {
        let values = self.0.custom.as_ref().ok_or_else(|| self.misapplied())?(arguments)?;
        let declared = &self.signature().result;
        let fits = values.iter().all(|value| Some(&value.data_type()) == declared.data_type())
            && (values.len() == 1 || matches!(declared, Type::Bag(_)));
        if fits { Ok(values) } else { Err(Status::processing(format!("{self} did not give {declared}"))) }
    }

    /// The status for arguments that the type check would have refused.
    pub(crate) fn misapplied(&self) -> Status {
        Status::processing(format!("{self} cannot take these arguments"))
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.id == other.0.id
                && self.operation() == other.operation()
                && self.signature() == other.signature()
                && self.namespaces() == other.namespaces())
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.operation(), self.0.id.len()).hash(state);
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.id)
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
