//! From CEL's syntax tree, or from YAML, to terms whose names are slots.

use std::sync::atomic::Ordering::Relaxed;

use cel::common::ast::{CallExpr, EntryExpr, Expr as Ast, IdedExpr, LiteralValue, operators as op};
use crsr_xacml::suite::fold_name;
use crsr_xacml::{Diagnostic, Result};

use super::operators::{Binary, Unary};
use super::{Loop, Scope, Term, VarSet, library};
use crate::value::Value;
use crate::yaml::{At, Content, Node, identifiers};

pub(super) struct Compiler<'a> {
    scope: &'a Scope,
    at: &'a At,
    pub locals: Vec<String>,
    pub reads: VarSet,
    /// The slots of the other variables that it reads.
    pub slots: VarSet,
    pub null_tests: VarSet,
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !matches!(text, "true" | "false" | "null")
}

pub(super) fn constant(term: &Term) -> Option<&Value> {
    if let Term::Constant(value) = term { Some(value) } else { None }
}

fn list(items: Vec<Term>) -> Term {
    items
        .iter()
        .map(|item| constant(item).cloned())
        .collect::<Option<Value>>()
        .map_or(Term::List(items), Term::Constant)
}

fn map(entries: Vec<(Term, Term)>) -> Term {
    let constants: Option<_> =
        entries.iter().map(|(key, value)| constant(key).cloned().zip(constant(value).cloned())).collect();
    constants.map_or(Term::Map(entries), |map| Term::Constant(Value::Map(map)))
}

fn scalar(text: &str, plain: bool) -> Term {
    Term::Constant(if plain { Value::infer(text) } else { text.into() })
}

impl<'a> Compiler<'a> {
    pub fn new(scope: &'a Scope, at: &'a At) -> Self {
        let (locals, reads, slots, null_tests) = Default::default();
        Self { scope, at, locals, reads, slots, null_tests }
    }

    pub fn template(&mut self, node: &'a Node) -> Result<Term> {
        self.at = &node.at;
        Ok(match &node.content {
            Content::Null => Term::Constant(Value::Null),
            Content::Scalar { text, plain } => match text.strip_prefix('$') {
                Some(rest) if rest.starts_with('$') => scalar(rest, false),
                Some(rest) => self.source(rest)?,
                None if self.is_unmarked(text) => {
                    let error = node
                        .at
                        .error("missing-dollar", format!("`{text}` is text, but reads as an expression"));
                    return Err(error
                        .with_help("start it with `$` to evaluate it; if it is meant as text, write $'…'"));
                }
                None => scalar(text, *plain),
            },
            Content::List(items) => {
                list(items.iter().map(|item| self.template(item)).collect::<Result<_>>()?)
            }
            Content::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|entry| Ok((self.template(&entry.key)?, self.template(&entry.value)?)));
                map(entries.collect::<Result<_>>()?)
            }
        })
    }

    /// Whether `text` computes with the names here. Taken as text, a forgotten `$` could pass every check.
    ///
    /// One name alone, and what could be a path or an address, such as `user/home` or `user.name`, is text.
    fn is_unmarked(&self, text: &str) -> bool {
        let mut trial = Self::new(self.scope, self.at);
        text.contains([' ', '[', '(', '!', '+'])
            && identifiers(text).any(|word| self.scope.names().any(|name| name == word))
            && trial.source(text).is_ok()
            && !(trial.reads | trial.slots).is_empty()
    }

    pub fn source(&mut self, text: &str) -> Result<Term> {
        // The commonest expression needs no parser, and may name a column such as `action-id`.
        if is_identifier(text) || self.scope.slot(text).is_some() {
            return self.name(text);
        }
        let ast = library::parse(text).map_err(|cause| {
            let error = self
                .at
                .error("expression-syntax", format!("`{}` is not an expression: {cause}", text.trim()));
            error.with_help("expressions are CEL; write `$$` for a dollar sign that starts text")
        })?;
        self.term(&ast)
    }

    fn name(&mut self, name: &str) -> Result<Term> {
        if let Some(depth) = self.locals.iter().rev().position(|local| local == name) {
            return Ok(Term::Local(depth));
        }
        let column = || {
            self.scope
                .columns
                .iter()
                .find(|(folded, ..)| *folded == fold_name(name))
                .map(|(_, slot, _)| *slot)
        };
        let exact = self.scope.slot(name);
        // A column spelt otherwise hides a variable from further out, but never the state or a definition.
        let is_modelled = || self.scope.names().any(|held| held == name) && exact.is_none();
        if let Some(slot) = exact.max(column().filter(|_| !is_modelled())) {
            self.slots |= VarSet::of(slot);
            let columns = self.scope.columns.iter().filter(|(_, held, _)| *held == slot);
            columns.for_each(|(.., is_read)| is_read.store(true, Relaxed));
            return Ok(Term::Var(slot));
        }
        if let Some(variable) = self.scope.state.iter().position(|held| **held == *name) {
            self.reads |= VarSet::of(variable);
            return Ok(Term::State(variable));
        }
        self.definition(name, &[])?.ok_or_else(|| self.unknown_variable(name))
    }

    fn unknown_variable(&self, name: &str) -> Diagnostic {
        if self.scope.is_unbound(name) {
            let error = self.at.error("unbound-variable", format!("`{name}` may have no value here"));
            return error.with_help("give it one on every way to this step");
        }
        let (code, what) = if self.scope.columns.is_empty() {
            ("unknown-variable", "variable")
        } else {
            ("missing-column", "column or variable")
        };
        let error = self.at.unknown(code, what, name, self.scope.names());
        match name {
            "before" => error.with_help("`before.NAME` is for postconditions"),
            _ => error,
        }
    }

    fn definition(&mut self, name: &str, arguments: &[IdedExpr]) -> Result<Option<Term>> {
        let Some(definition) = self.scope.definitions.iter().find(|definition| definition.name == name)
        else {
            return Ok(None);
        };
        if definition.parameters != arguments.len() {
            let message =
                format!("`{name}` takes {} arguments, not {}", definition.parameters, arguments.len());
            return Err(self.at.error("wrong-arity", message));
        }
        self.reads |= definition.reads;
        let arguments = self.terms(arguments)?;
        let body = &definition.body;
        Ok(Some(if constant(body).is_some() {
            (**body).clone()
        } else {
            Term::Apply(body.clone(), arguments)
        }))
    }

    fn terms<'t>(&mut self, asts: impl IntoIterator<Item = &'t IdedExpr>) -> Result<Vec<Term>> {
        asts.into_iter().map(|ast| self.term(ast)).collect()
    }

    fn pair(&mut self, a: &IdedExpr, b: &IdedExpr) -> Result<Box<[Term; 2]>> {
        let pair = [self.term(a)?, self.term(b)?];
        if let [Term::Var(slot), Term::Constant(Value::Null)]
        | [Term::Constant(Value::Null), Term::Var(slot)] = pair
        {
            self.null_tests |= VarSet::of(slot);
        }
        Ok(Box::new(pair))
    }

    fn is_before(&self, ast: &IdedExpr) -> bool {
        self.scope.sees_before && matches!(&ast.expr, Ast::Ident(name) if name == "before")
    }

    fn unsupported(&self, what: &str) -> Diagnostic {
        self.at.error("expression-syntax", format!("{what} cannot be used here"))
    }

    fn term(&mut self, ast: &IdedExpr) -> Result<Term> {
        Ok(match &ast.expr {
            Ast::Ident(name) => self.name(name)?,
            Ast::Literal(literal) => Term::Constant(match literal {
                LiteralValue::Null => Value::Null,
                LiteralValue::Boolean(boolean) => Value::Bool(**boolean),
                LiteralValue::Int(int) => Value::Int(**int),
                LiteralValue::Double(double) => (**double).into(),
                LiteralValue::String(text) => text.inner().into(),
                LiteralValue::UInt(_) | LiteralValue::Bytes(_) => {
                    return Err(self.unsupported("a uint or bytes"));
                }
            }),
            Ast::List(items) => list(self.terms(&items.elements)?),
            Ast::Map(entries) => {
                let entries = entries.entries.iter().map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => Ok((self.term(&entry.key)?, self.term(&entry.value)?)),
                    EntryExpr::StructField(_) => Err(self.unsupported("a message")),
                });
                map(entries.collect::<Result<_>>()?)
            }
            Ast::Select(select) if self.is_before(&select.operand) => {
                Term::Before(Box::new(self.name(&select.field)?))
            }
            Ast::Select(select) => {
                Term::Index(Box::new([self.term(&select.operand)?, scalar(&select.field, false)]))
            }
            Ast::Call(call) => self.call(call)?,
            _ => return Err(self.unsupported("a message")),
        })
    }

    fn call(&mut self, call: &CallExpr) -> Result<Term> {
        let (name, target) = (call.func_name.as_str(), call.target.as_deref());
        let is_before = target.is_some_and(|target| self.is_before(target));
        if (target.is_none() || is_before)
            && let Some(applied) = self.definition(name, &call.args)?
        {
            return Ok(if is_before { Term::Before(Box::new(applied)) } else { applied });
        }
        let operands: Vec<&IdedExpr> = target.into_iter().chain(&call.args).collect();
        Ok(match (name, &operands[..]) {
            (op::LOGICAL_NOT, [a]) => Term::Not(Box::new(self.term(a)?)),
            (op::LOGICAL_AND, [a, b]) => Term::Junction(false, self.pair(a, b)?),
            (op::LOGICAL_OR, [a, b]) => Term::Junction(true, self.pair(a, b)?),
            (op::CONDITIONAL, [a, b, c]) => Term::If(Box::new([self.term(a)?, self.term(b)?, self.term(c)?])),
            (op::INDEX, [a, b]) => Term::Index(self.pair(a, b)?),
            (op::HAS, [a]) => match self.term(a)? {
                Term::Index(operands) => Term::Has(operands),
                _ => return Err(self.unsupported("`has` without a field")),
            },
            (op::ALL, [range, var, body]) => self.over(Loop::All, range, var, body)?,
            (op::EXISTS, [range, var, body]) => self.over(Loop::Exists, range, var, body)?,
            (op::EXISTS_ONE | "existsOne", [range, var, body]) => {
                self.over(Loop::ExistsOne, range, var, body)?
            }
            (op::FILTER, [range, var, body]) => self.over(Loop::Filter, range, var, body)?,
            (op::MAP, [range, var, body]) => self.over(Loop::Map, range, var, body)?,
            (op::MAP, [range, var, keep, body]) => Term::Loop(
                Loop::Map,
                Box::new([self.over(Loop::Filter, range, var, keep)?, self.body(var, body)?]),
            ),
            (_, [a]) if let Some(unary) = Unary::named(name) => Term::Unary(unary, Box::new(self.term(a)?)),
            (_, [a, b]) if let Some(binary) = Binary::named(name) => Term::Binary(binary, self.pair(a, b)?),
            _ => self.library_call(call)?,
        })
    }

    fn library_call(&mut self, call: &CallExpr) -> Result<Term> {
        let (name, target) = (call.func_name.as_str(), call.target.as_deref());
        if let Some(Ast::Ident(namespace)) = target.map(|target| &target.expr)
            && let Some(function) =
                library::Function::find(&format!("{namespace}.{name}"), false, call.args.len())
        {
            return Ok(Term::Library(function, self.terms(&call.args)?));
        }
        let Some(function) = library::Function::find(name, target.is_some(), call.args.len()) else {
            let message = format!("there is no function `{name}` of {} arguments", call.args.len());
            let defined = self.scope.definitions.iter().map(|definition| &*definition.name);
            let common = ["size", "all", "exists", "filter", "map", "reachable", "without", "set", "sum"];
            let help = match crsr_xacml::nearest(name, defined.chain(common)) {
                Some(nearest) if nearest != name => format!("did you mean `{nearest}`?"),
                _ => "check its name, its arguments, and whether it is written `x.f()` or `f(x)`".to_owned(),
            };
            return Err(self.at.error("unknown-function", message).with_help(help));
        };
        Ok(Term::Library(function, self.terms(target.into_iter().chain(&call.args))?))
    }

    fn over(&mut self, kind: Loop, range: &IdedExpr, var: &IdedExpr, body: &IdedExpr) -> Result<Term> {
        Ok(Term::Loop(kind, Box::new([self.term(range)?, self.body(var, body)?])))
    }

    fn body(&mut self, var: &IdedExpr, body: &IdedExpr) -> Result<Term> {
        let Ast::Ident(var) = &var.expr else {
            return Err(self.unsupported("a loop without a variable's name"));
        };
        self.locals.push(var.clone());
        let body = self.term(body);
        self.locals.pop();
        body
    }
}
