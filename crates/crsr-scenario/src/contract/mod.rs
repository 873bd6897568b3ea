//! Contracts: what a running system must do, whoever drives it.
//!
//! A contract is read with all that it inherits, so nothing here knows of parents. Its state is its
//! parameters and then its variables. The expressions of a responsibility see a frame: the actor, the
//! inputs, what `let` keeps, and the outputs.

pub mod form;
mod grammar;
mod layers;
mod read;
mod scenario;

use std::sync::Arc;

use crsr_xacml::Place;
pub(crate) use grammar::{Pattern, Positions, each_position};
use indexmap::IndexSet;
pub(crate) use scenario::Scenario;

use crate::expr::{Expr, Scope};
use crate::model::{BreachKind, Clause, Effect, Operation, Parameter};
use crate::yaml::At;

/// The contracts of a model that are not abstract.
#[derive(Default)]
pub struct Contracts {
    pub(crate) all: Vec<Contract>,
    /// Every clause of theirs, by the number that it carries.
    pub(crate) tallies: Vec<Tally>,
}

/// A clause, and how it has fared.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Tally {
    /// Its contract, or the model.
    pub contract: Arc<str>,
    /// Its name, after its responsibility's if it has one.
    pub clause: String,
    /// Where it is stated.
    pub place: Place,
    /// How often it held.
    pub held: u64,
    /// How often it did not.
    pub failed: u64,
    /// How often that could not be told.
    pub undecided: u64,
}

impl Tally {
    pub(crate) fn new(contract: &Arc<str>, clause: String, at: &At) -> Self {
        Self { contract: contract.clone(), clause, place: at.place(), held: 0, failed: 0, undecided: 0 }
    }
}

#[derive(Default)]
pub(crate) struct Contract {
    pub name: Arc<str>,
    /// Whether each signature has the instance as its first input, or for `new` its first output.
    pub has_instances: bool,
    pub scope: Scope,
    /// The first value of each parameter, and then of each variable.
    pub initial: Vec<Expr>,
    pub parameters: usize,
    /// What its expressions ask of the implementation, or of the user's checks.
    pub questions: Vec<Question>,
    pub responsibilities: Vec<Responsibility>,
    /// The indexes of the responsibilities that make and end an instance.
    pub new: Option<usize>,
    pub finalize: Option<usize>,
    /// The tally of calls on instances that exist.
    pub lifetime: usize,
    /// The events that responsibilities fire. They are numbered after the responsibilities.
    pub fired: IndexSet<Arc<str>>,
    pub invariants: Vec<Rule>,
    pub scenarios: Vec<Scenario>,
    pub metrics: IndexSet<Arc<str>>,
    /// Conditions on `operations` and `bindings`.
    pub structure: Vec<Rule>,
    /// Conditions on the metrics, and values computed from them.
    pub goals: Vec<Rule>,
    pub reports: Vec<(Arc<str>, Expr)>,
}

/// Something that an implementation can be asked to do.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub name: Arc<str>,
    pub at: At,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    /// The input or output that names the instance.
    pub instance: Option<Arc<str>>,
}

/// An observability without a value of its own, or a check that the user supplies.
pub(crate) struct Question {
    pub signature: Signature,
    pub is_supplied: bool,
}

pub(crate) struct Rule {
    pub kind: BreachKind,
    pub clause: Clause,
    pub tally: usize,
}

pub(crate) struct Responsibility {
    pub signature: Signature,
    /// The names of its whole frame.
    pub scope: Scope,
    pub pre: Vec<Rule>,
    pub lets: Vec<Expr>,
    /// Those that it inherits come first.
    pub effects: Vec<Effect>,
    pub post: Vec<Rule>,
    pub fires: Vec<usize>,
    /// Each with the index of its metric.
    pub meters: Vec<(Meter, usize, Expr)>,
    /// Whether a call must say who made it: nobody would differ from every actor.
    pub needs_actor: bool,
}

/// What a responsibility does to a metric. The expression is the timer's key, or the sample.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meter {
    Stop,
    Start,
    Measure,
}

impl Contract {
    /// Whether any clause takes for granted that the responsibility with this index has a caller.
    fn needs_actor(&self, index: usize) -> bool {
        const ACTOR: usize = 0;
        let Responsibility { pre, lets, effects, post, meters, .. } = &self.responsibilities[index];
        let patterns = self.scenarios.iter().flat_map(|scenario| &scenario.patterns);
        let mut patterns = patterns.filter(|pattern| pattern.event == index);
        let mut expressions = (pre.iter().chain(post).map(|rule| &rule.clause.test))
            .chain(lets)
            .chain(effects.iter().flat_map(Effect::expressions))
            .chain(meters.iter().map(|(.., expression)| expression))
            .chain(patterns.clone().filter_map(|pattern| pattern.guard.as_ref()));
        expressions.any(Expr::needs_actor)
            || patterns.any(|pattern| pattern.fields.iter().any(|&(_, slot)| slot == ACTOR))
    }

    /// The name of a responsibility or fired event.
    pub fn event_name(&self, event: usize) -> &str {
        match event.checked_sub(self.responsibilities.len()) {
            Some(fired) => &self.fired[fired],
            None => &self.responsibilities[event].signature.name,
        }
    }
}

impl Contracts {
    /// Every responsibility, with the index of its contract and its own.
    pub(crate) fn responsibilities(&self) -> impl Iterator<Item = ((usize, usize), &Responsibility)> {
        self.all.iter().enumerate().flat_map(|(contract, Contract { responsibilities, .. })| {
            responsibilities.iter().enumerate().map(move |(index, duty)| ((contract, index), duty))
        })
    }

    /// The names that `violates` may give.
    pub(crate) fn clause_names(&self) -> impl Iterator<Item = &str> {
        let of_duties = self.responsibilities().flat_map(|(_, duty)| duty.pre.iter().chain(&duty.post));
        let rules = self.all.iter().flat_map(|contract| &contract.invariants).chain(of_duties);
        let scenarios = self.all.iter().flat_map(|contract| &contract.scenarios);
        rules.filter_map(|rule| rule.clause.name.as_deref()).chain(scenarios.map(|scenario| &*scenario.name))
    }
}

impl Signature {
    /// An operation that a suite can call, and that only an implementation can perform.
    pub fn operation(&self) -> Operation {
        Operation {
            name: self.name.clone(),
            at: self.at.clone(),
            actors: vec![crate::Value::Null],
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            returns: Vec::new(),
            pre: Vec::new(),
            authorize: None,
            effect: None,
            modifies: None,
            post: Vec::new(),
            needs_implementation: true,
        }
    }
}
