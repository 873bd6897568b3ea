//! Expressions. Each is self-contained, so one can be evaluated without its policy.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;

use crate::function::{Function, Type};
use crate::name::AttributeName;
use crate::source::Span;
use crate::value::{DataType, Value, XPathValue};

/// Where a bag of values comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// Its category and AttributeId. For a selector, the id is the path.
    pub name: AttributeName,
    /// The type of its values; an attribute of another type is another attribute.
    pub data_type: DataType,
    /// The only issuer that counts; without one, any does.
    pub issuer: Option<Box<str>>,
    /// For an AttributeSelector, its path.
    pub selector: Option<XPathValue>,
    /// For an AttributeSelector, its ContextSelectorId.
    pub context_selector: Option<Box<str>>,
}

impl Attribute {
    /// The attribute that a designator without an Issuer names.
    pub fn designator(name: AttributeName, data_type: DataType) -> Self {
        Self { name, data_type, issuer: None, selector: None, context_selector: None }
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.selector {
            Some(selector) => f.write_str(&selector.path),
            None => self.name.fmt(f),
        }
    }
}

/// A designator or selector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AttributeUse {
    /// What it reads.
    pub attribute: Arc<Attribute>,
    /// Whether an empty bag is an error.
    pub must_be_present: bool,
}

/// A variable definition.
#[derive(Debug)]
pub struct Variable {
    /// Its VariableId.
    pub id: Arc<str>,
    /// The `<VariableDefinition>` element.
    pub span: Span,
    expr: Expr,
    /// Kept so that hashing a chain of variables does not expand it.
    hash: u64,
}

impl Variable {
    /// Defines a variable.
    pub fn new(id: Arc<str>, expr: Expr, span: Span) -> Arc<Self> {
        let hash = foldhash::fast::FixedState::default().hash_one(&expr);
        Arc::new(Self { id, span, expr, hash })
    }

    /// What it stands for.
    pub fn expr(&self) -> &Expr {
        &self.expr
    }
}

impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.expr == other.expr
    }
}

impl Eq for Variable {}

impl Hash for Variable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// A well-typed expression. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Its element, or [`Span::NONE`] if no file holds it just so.
    pub span: Span,
}

/// The kinds of expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// A constant.
    Value(Value),
    /// A bag from the request.
    Attribute(AttributeUse),
    /// A reference to a variable.
    Variable(Arc<Variable>),
    /// A function applied to arguments.
    Apply(Function, Arc<[Expr]>),
    /// A function named as the argument of a higher-order one.
    Function(Function),
}

impl Expr {
    /// `function` applied to `arguments`, which the caller has made sure fit it.
    pub fn apply(function: Function, arguments: impl IntoIterator<Item = Self>) -> Self {
        ExprKind::Apply(function, arguments.into_iter().collect()).into()
    }

    /// The arguments, if it is an application.
    pub fn arguments(&self) -> &[Self] {
        if let ExprKind::Apply(_, arguments) = &self.kind { arguments } else { &[] }
    }

    /// The function that it applies, or names for a higher-order one.
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            ExprKind::Apply(function, _) | ExprKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The expression that it stands for, through any variable references.
    pub fn resolved(&self) -> &Self {
        if let ExprKind::Variable(variable) = &self.kind { variable.expr().resolved() } else { self }
    }

    /// The constant that it is or stands for.
    pub fn constant(&self) -> Option<&Value> {
        if let ExprKind::Value(value) = &self.resolved().kind { Some(value) } else { None }
    }

    /// The designator or selector that it is.
    pub fn attribute(&self) -> Option<&AttributeUse> {
        if let ExprKind::Attribute(used) = &self.kind { Some(used) } else { None }
    }

    /// Itself and every expression written inside it, in document order, not entering variables.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|part| pending.extend(part.arguments().iter().rev()))
        })
    }

    /// Whether it has more than this many parts with its variables written out, each of which may double it.
    pub fn is_larger_than(&self, parts: usize) -> bool {
        let (mut pending, mut count) = (vec![self], 1);
        while let Some(part) = pending.pop().filter(|_| count <= parts) {
            count += part.resolved().arguments().len();
            pending.extend(part.resolved().arguments().iter().take(parts));
        }
        count > parts
    }

    /// Every attribute that its value depends on, once, through variables too.
    pub fn attributes(&self) -> Vec<Arc<Attribute>> {
        let (mut found, mut entered, mut pending) = (Vec::new(), foldhash::HashSet::default(), vec![self]);
        while let Some(expr) = pending.pop() {
            for part in expr.parts() {
                match &part.kind {
                    ExprKind::Attribute(used) if !found.contains(&used.attribute) => {
                        found.push(used.attribute.clone())
                    }
                    ExprKind::Variable(variable) if entered.insert(Arc::as_ptr(variable)) => {
                        pending.push(variable.expr());
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// The type of its value.
    pub fn result_type(&self) -> Type {
        match &self.kind {
            ExprKind::Value(value) => Type::One(value.data_type()),
            ExprKind::Attribute(used) => Type::Bag(used.attribute.data_type.clone()),
            ExprKind::Variable(variable) => variable.expr().result_type(),
            ExprKind::Apply(function, arguments) => function.result_type(arguments),
            ExprKind::Function(function) => Type::Function(function.clone()),
        }
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        Self { kind, span: Span::NONE }
    }
}

impl From<Value> for Expr {
    fn from(value: Value) -> Self {
        ExprKind::Value(value).into()
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

/// For people: `integer-less-than(integer-one-and-only(subject.age), 18)`.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ExprKind::Value(value) => value.quoted().fmt(f),
            ExprKind::Attribute(used) => used.attribute.fmt(f),
            ExprKind::Variable(variable) => write!(f, "${}", variable.id),
            ExprKind::Function(function) => function.fmt(f),
            ExprKind::Apply(function, arguments) => {
                write!(f, "{function}({})", arguments.iter().format(", "))
            }
        }
    }
}
