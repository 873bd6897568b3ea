//! CEL expressions, compiled once.
//!
//! The `cel` crate parses them and supplies the standard functions. Names are resolved to slots
//! here, and the operators that walk a state run directly on [`Value`], without copying it and with
//! maps in key order. An unknown name or function is an error at compile time, reached or not.

mod compile;
mod equality;
mod eval;
mod library;
mod operators;
mod scope;
mod target;

use std::borrow::Cow;
use std::sync::Arc;

use crsr_xacml::{Diagnostic, Result};
use itertools::Itertools;
pub use scope::{Scope, VarSet};
pub use target::{Location, Target};

use crate::value::Value;
use crate::yaml::{At, Content, Node};

/// Answers the functions that [`Scope::add_question`] declares.
pub trait Observer {
    /// The value of the question with this index, or why it has none.
    fn observe(&self, question: usize, arguments: &[Value]) -> std::result::Result<Value, String>;
}

/// The values that an expression's names stand for.
#[derive(Clone, Copy, Default)]
pub struct Env<'a> {
    /// The state variables.
    pub state: &'a [Value],
    /// The state variables as `before` sees them.
    pub before: &'a [Value],
    /// The other variables, by the slots that [`Scope::bind`] gave.
    pub vars: &'a [Value],
    /// Who answers questions.
    pub observer: Option<&'a dyn Observer>,
}

impl<'a> Env<'a> {
    /// An environment in which nothing has changed yet.
    pub fn new(state: &'a [Value], vars: &'a [Value]) -> Self {
        Self { state, before: state, vars, observer: None }
    }
}

/// A compiled expression, or a YAML value with expressions inside.
#[derive(Clone, Debug)]
pub struct Expr {
    term: Arc<Term>,
    reads: VarSet,
    slots: VarSet,
    /// The slots that it compares with null.
    null_tests: VarSet,
    text: Arc<str>,
    at: At,
}

#[derive(Clone, Debug)]
enum Term {
    Constant(Value),
    State(usize),
    Var(usize),
    /// A loop variable or a definition's parameter, counted from the innermost.
    Local(usize),
    Before(Box<Term>),
    List(Vec<Term>),
    Map(Vec<(Term, Term)>),
    Index(Box<[Term; 2]>),
    Has(Box<[Term; 2]>),
    Not(Box<Term>),
    /// `||` if the deciding value is true, and `&&` if it is false.
    Junction(bool, Box<[Term; 2]>),
    If(Box<[Term; 3]>),
    Unary(operators::Unary, Box<Term>),
    Binary(operators::Binary, Box<[Term; 2]>),
    /// The range, and the body with one more local.
    Loop(Loop, Box<[Term; 2]>),
    /// A definition's body, and its arguments.
    Apply(Arc<Term>, Vec<Term>),
    Library(library::Function, Vec<Term>),
    /// A question to the observer, and its arguments.
    Question(usize, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Loop {
    All,
    Exists,
    ExistsOne,
    Filter,
    Map,
}

impl Expr {
    /// Compiles a scalar that is always an expression, with or without a leading `$`.
    pub fn condition(node: &Node, scope: &Scope) -> Result<Self> {
        let text = node.text()?.trim();
        Self::compile(text.trim_prefix('$'), &node.at, scope)
    }

    /// Compiles `text`, which stands at `at`.
    pub fn compile(text: &str, at: &At, scope: &Scope) -> Result<Self> {
        let mut compiler = compile::Compiler::new(scope, at);
        Ok(Self::new(compiler.source(text)?, &compiler, text.split_whitespace().join(" ").into(), at))
    }

    /// Compiles a YAML value in which each scalar that starts with `$` is an expression.
    pub fn template(node: &Node, scope: &Scope) -> Result<Self> {
        let mut compiler = compile::Compiler::new(scope, &node.at);
        let text =
            if let Content::Scalar { text, .. } = &node.content { text.clone() } else { Arc::default() };
        Ok(Self::new(compiler.template(node)?, &compiler, text, &node.at))
    }

    fn new(term: Term, compiler: &compile::Compiler<'_>, text: Arc<str>, at: &At) -> Self {
        let compile::Compiler { reads, slots, null_tests, .. } = *compiler;
        Self { term: term.into(), reads, slots, null_tests, text, at: at.clone() }
    }

    /// Its value.
    #[inline]
    pub fn evaluate<'a>(&'a self, env: Env<'a>) -> Result<Cow<'a, Value>> {
        eval::evaluate(&self.term, env).map_err(|cause| self.error(&cause))
    }

    /// Its value, to keep.
    pub fn value(&self, env: Env<'_>) -> Result<Value> {
        self.evaluate(env).map(Cow::into_owned)
    }

    /// Whether it is true. A value that is neither true nor false is an error.
    #[inline]
    pub fn holds(&self, env: Env<'_>) -> Result<bool> {
        eval::holds(&self.term, env).map_err(|cause| self.error(&cause))
    }

    /// If it is a comparison, the same with the values of its two sides.
    pub fn as_evaluated(&self, env: Env<'_>) -> Option<String> {
        let Term::Binary(operator, sides) = &*self.term else { return None };
        let [left, right] = sides.each_ref().map(|side| eval::evaluate(side, env).ok());
        Some(format!("{} {} {}", left?, operator.symbol(), right?))
    }

    #[cold]
    fn error(&self, cause: &str) -> Diagnostic {
        self.at.error("expression", format!("cannot evaluate this: {cause}"))
    }

    /// Its value, if it was written as a plain value.
    pub fn constant(&self) -> Option<&Value> {
        compile::constant(&self.term)
    }

    /// The state variables that it may read.
    pub fn reads(&self) -> VarSet {
        self.reads
    }

    /// Whether it may read the variable in `slot`.
    pub fn reads_slot(&self, slot: usize) -> bool {
        self.slots.meets(VarSet::of(slot))
    }

    /// Whether it reads the caller, who is first in every frame, without asking whether there is one.
    pub(crate) fn needs_actor(&self) -> bool {
        self.reads_slot(0) && !self.null_tests.meets(VarSet::of(0))
    }

    /// A warning, if it is text that is also the name of a variable: its `$` may have been forgotten.
    pub(crate) fn doubt(&self, is_variable: impl Fn(&str) -> bool) -> Option<Diagnostic> {
        let name = &*self.text;
        (self.constant().is_some() && !name.is_empty() && is_variable(name)).then(|| {
            let warning =
                Diagnostic::warning("missing-dollar", format!("this is the text `{name}`, not the variable"));
            self.at.locate(
                warning.with_help(format!("write ${name} for the variable, or $'{name}' for the text")),
            )
        })
    }

    /// Its text, if it is a scalar.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it is.
    pub fn at(&self) -> &At {
        &self.at
    }

    /// Each comparison of a variable, or a field of one, with something that reads no variable:
    /// the variable's slot with the field's path, and the value of the other side.
    pub fn bounds(&self, state: &[Value]) -> Vec<(Location, Value)> {
        let mut bounds = Vec::new();
        target::collect_bounds(&self.term, &[], state, &mut bounds);
        bounds
    }
}
