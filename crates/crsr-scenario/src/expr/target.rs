//! Parts of the state that can be written, such as `assigned[user]`.

use std::sync::Arc;

use crsr_xacml::Result;
use smallvec::SmallVec;

use super::eval::{evaluate, index};
use super::{Env, Expr, Scope, Term};
use crate::value::Value;
use crate::yaml::{At, Node};

/// A state variable, or a part of one whose keys are expressions.
#[derive(Clone, Debug)]
pub struct Target {
    variable: usize,
    keys: Vec<Expr>,
    at: At,
}

/// A variable or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The variable's index.
    pub variable: usize,
    /// The keys that lead from it to the part.
    pub keys: SmallVec<Value, 2>,
}

/// The term that a chain of indexes starts from, and the indexes.
fn split(term: &Term) -> (&Term, Vec<&Term>) {
    let Term::Index(terms) = term else { return (term, Vec::new()) };
    let (root, mut keys) = split(&terms[0]);
    keys.push(&terms[1]);
    (root, keys)
}

impl Target {
    /// Compiles a scalar such as `count`, `assigned[user]` or `accounts[id].balance`.
    pub fn compile(node: &Node, scope: &Scope) -> Result<Self> {
        let whole = Expr::condition(node, scope)?;
        let (&Term::State(variable), keys) = split(&whole.term) else {
            let error = node.at.error("not-state", format!("`{}` is no part of the state", whole.text));
            return Err(
                error.with_help("name a variable under `state`, or an entry of one such as `roles[user]`")
            );
        };
        let keys =
            keys.into_iter().map(|key| Expr { term: Arc::new(key.clone()), ..whole.clone() }).collect();
        Ok(Self { variable, keys, at: node.at.clone() })
    }

    /// The index of the state variable.
    pub fn variable(&self) -> usize {
        self.variable
    }

    /// The expressions of its keys.
    pub(crate) fn keys(&self) -> &[Expr] {
        &self.keys
    }

    /// Where it is written.
    pub fn at(&self) -> &At {
        &self.at
    }

    /// The part that it names in `env`.
    pub fn locate(&self, env: Env<'_>) -> Result<Location> {
        Ok(Location {
            variable: self.variable,
            keys: self.keys.iter().map(|key| key.value(env)).collect::<Result<_>>()?,
        })
    }
}

impl Location {
    /// Whether `other` is this part or lies within it.
    pub fn contains(&self, other: &Self) -> bool {
        self.variable == other.variable && other.keys.starts_with(&self.keys)
    }

    /// Its value among `variables`.
    pub fn read<'a>(&self, variables: &'a [Value]) -> Option<&'a Value> {
        self.keys.iter().try_fold(variables.get(self.variable)?, index)
    }

    /// Its value among `variables`, to change. A map gains the keys that it lacks; a list does not.
    pub fn write<'a>(&self, variables: &'a mut [Value]) -> Option<&'a mut Value> {
        self.keys.iter().try_fold(variables.get_mut(self.variable)?, |container, key| {
            if matches!(container, Value::Null) {
                *container = Value::Map(Default::default());
            }
            match (container, key) {
                (Value::Map(map), _) => Some(map.entry(key)),
                (Value::List(items), Value::Int(at)) => {
                    Arc::make_mut(items).get_mut(usize::try_from(*at).ok()?)
                }
                _ => None,
            }
        })
    }

    /// As an expression would write it, given the names of the variables.
    pub fn describe(&self, names: &[impl AsRef<str>]) -> String {
        let is_field = |text: &str| {
            text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        self.keys.iter().fold(names[self.variable].as_ref().to_owned(), |path, key| match key {
            Value::Text(text) if is_field(text) => format!("{path}.{text}"),
            _ => format!("{path}[{key}]"),
        })
    }
}

/// `term` with a definition's parameter, or a part of one, replaced by its argument.
fn meant(term: &Term, arguments: &[Term]) -> Term {
    match term {
        Term::Local(depth) => arguments.iter().nth_back(*depth).unwrap_or(term).clone(),
        Term::Index(terms) => Term::Index(terms.each_ref().map(|term| meant(term, arguments)).into()),
        _ => term.clone(),
    }
}

/// `arguments` are those of the definition that `term` is in.
pub(super) fn collect_bounds(
    term: &Term,
    arguments: &[Term],
    state: &[Value],
    bounds: &mut Vec<(Location, Value)>,
) {
    let fixed = |term: &Term| evaluate(term, Env::new(state, &[])).ok().map(|value| value.into_owned());
    let located = |term: &Term| match split(term) {
        (&Term::Var(variable), keys) => {
            Some(Location { variable, keys: keys.into_iter().map(fixed).collect::<Option<_>>()? })
        }
        _ => None,
    };
    match term {
        Term::Not(operand) => collect_bounds(operand, arguments, state, bounds),
        Term::Junction(_, operands) => {
            operands.iter().for_each(|operand| collect_bounds(operand, arguments, state, bounds))
        }
        Term::Apply(body, given) => collect_bounds(
            body,
            &Vec::from_iter(given.iter().map(|one| meant(one, arguments))),
            state,
            bounds,
        ),
        Term::Binary(operator, operands) if operator.compares() => {
            let [a, b] = &operands.each_ref().map(|operand| meant(operand, arguments));
            bounds.extend([(a, b), (b, a)].into_iter().filter_map(|(a, b)| located(a).zip(fixed(b))));
        }
        _ => {}
    }
}
