//! A system as actors, state and operations, some of which the policy guards.
//!
//! An operation's expressions see the state and a frame of variables: the actor, then the inputs,
//! then the outputs. Every right-hand side of an effect sees the state as it was before that effect.

mod decider;
pub mod form;
mod perform;
mod read;
mod state;
mod types;

use std::sync::Arc;

use crsr_xacml::{Diagnostic, Result};
pub use decider::{Decider, Remembered};
pub use perform::{Breach, BreachKind, Call, Performed, Transition};
pub(crate) use perform::{assignments, call_in_words, with_actor};
pub(crate) use read::with_bases;
pub use state::{Change, Effect, State};
pub use types::{Type, Types};

use crate::contract::Contracts;
use crate::expr::{Env, Expr, Scope, Target};
use crate::policies::Policies;
use crate::request::RequestForm;
use crate::value::Value;
use crate::yaml::{At, Node};

/// A model, checked and compiled. It is `Send + Sync`.
pub struct Model {
    /// Its name.
    pub name: String,
    /// Its YAML, with what it extends merged in.
    pub document: Node,
    /// The policy that guards it, first, and any that a suite puts in its place.
    pub policies: Policies,
    /// Who may call.
    pub actors: Vec<Value>,
    /// Its named types.
    pub types: Types,
    /// Its state variables and definitions.
    pub scope: Scope,
    /// The state that it starts in.
    pub initial: State,
    /// What can be called.
    pub operations: Vec<Operation>,
    /// What discharging each obligation does.
    pub handlers: Vec<Handler>,
    /// What holds in every state. Each has a name.
    pub invariants: Vec<Clause>,
    /// What a running system must do.
    pub contracts: Arc<Contracts>,
    /// What is allowed but probably not meant.
    pub warnings: Vec<Diagnostic>,
}

/// Something that an actor can call.
#[derive(Debug)]
pub struct Operation {
    /// Its name.
    pub name: Arc<str>,
    /// Where it is declared.
    pub at: At,
    /// Who may call it; one null if the model has no actors.
    pub actors: Vec<Value>,
    /// Its inputs.
    pub inputs: Vec<Parameter>,
    /// Its outputs.
    pub outputs: Vec<Parameter>,
    /// The value of each output; none if the model leaves them to the implementation.
    pub returns: Vec<Expr>,
    /// What must hold for it to be called.
    pub pre: Vec<Clause>,
    /// What the policy is asked, if it is guarded.
    pub authorize: Option<RequestForm>,
    /// What it does; none if the model only constrains that.
    pub effect: Option<Effect>,
    /// What it may change, if that is stated apart from the effect.
    pub modifies: Option<Vec<Target>>,
    /// What must hold once it is done.
    pub post: Vec<Clause>,
    /// Whether it is only a responsibility of a contract. Such operations come last.
    pub needs_implementation: bool,
}

/// An input or output.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: Arc<str>,
    /// Its type.
    pub kind: Type,
    /// For an input whose values depend on the state or on earlier inputs: that list or map, and the
    /// precondition that the input is in it.
    pub among: Option<(Expr, Clause)>,
    /// Where it is declared.
    pub at: At,
}

impl Parameter {
    pub(crate) fn new(name: &str, kind: Type, at: &At) -> Self {
        Self { name: name.into(), kind, among: None, at: at.clone() }
    }

    /// Every value that it can take in `env`; none if they cannot be listed.
    pub fn values(&self, env: Env<'_>) -> Result<Option<Vec<Value>>> {
        let Some((among, _)) = &self.among else { return Ok(self.kind.values()) };
        Ok(Some(match &*among.evaluate(env)? {
            Value::Map(map) => map.entries().iter().map(|(key, _)| key.clone()).collect(),
            list => list.items().to_vec(),
        }))
    }
}

/// A condition, perhaps with a name.
#[derive(Clone, Debug)]
pub struct Clause {
    /// Its name.
    pub name: Option<Arc<str>>,
    /// The condition.
    pub test: Expr,
}

impl Clause {
    /// Reads one condition, a list of them, or a mapping from names to them.
    pub fn read_all(node: Option<&Node>, scope: &Scope) -> Result<Vec<Self>> {
        let mut clauses = Vec::new();
        for item in node.map_or_default(Node::items) {
            if !item.is_map() {
                clauses.push(Self { name: None, test: Expr::condition(item, scope)? });
                continue;
            }
            for entry in item.entries()? {
                // Unquoted, `a ? b : c` is a mapping, and must not be read as the condition `c`.
                if entry.name.contains(['?', '\'', '"', '{']) {
                    let error = entry.key.at.error("wrong-shape", "YAML splits this condition at its `: `");
                    return Err(error.with_help("put the whole condition in quotes"));
                }
                clauses.push(Self {
                    name: Some(entry.name.clone()),
                    test: Expr::condition(&entry.value, scope)?,
                });
            }
        }
        Ok(clauses)
    }

    /// Itself if it is false in `env`, or the error that it has no value.
    #[inline]
    pub(crate) fn if_false(&self, env: Env<'_>) -> Option<Result<&Self>> {
        self.test.holds(env).map(|holds| (!holds).then_some(self)).transpose()
    }
}

/// What discharging an obligation, or following advice, does to the state.
#[derive(Debug)]
pub struct Handler {
    /// The obligation's identifier, or the last part of that.
    pub name: Arc<str>,
    /// It sees `assignments`, `decision` and `actor`, in that order.
    pub effect: Effect,
    /// The assignments that the policy declares for it, each an empty list.
    declared: crate::value::Map,
}

impl Model {
    /// The operations whose behaviour the model states.
    pub fn modelled(&self) -> &[Operation] {
        &self.operations[..self.operations.partition_point(|operation| !operation.needs_implementation)]
    }

    /// The index of the operation that `node` names.
    pub fn operation(&self, node: &Node) -> Result<usize> {
        node.look_up(
            "unknown-operation",
            "operation",
            self.operations.iter().map(|operation| &*operation.name),
        )
    }
}
