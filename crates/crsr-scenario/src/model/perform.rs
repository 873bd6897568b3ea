//! One call on one state: preconditions, the policy, obligations, the effect, postconditions and the frame.
//!
//! Invariants belong to states rather than to calls, so [`Model::broken`] checks them apart: a search
//! checks each state once, however many calls lead to it.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crsr_xacml::response::Returned;
use crsr_xacml::{Decision, Outcome, Result};
use itertools::Itertools;

use super::{Clause, Decider, Effect, Model, Operation, Parameter, State};
use crate::expr::{Env, Expr, Target, VarSet};
use crate::value::{Map, Value};
use crate::yaml::At;

/// An operation with its caller and inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// Its index in [`Model::operations`].
    pub operation: usize,
    /// The actor, then each input in the order declared, already of its type.
    pub frame: Vec<Value>,
}

/// What came of a call.
#[derive(Debug)]
pub enum Performed<'m> {
    /// This precondition is false, so nothing was asked or done.
    Rejected(&'m Clause),
    /// The call was made, whatever the policy said.
    Made(Transition),
}

/// A call that was made.
#[derive(Clone, Debug)]
pub struct Transition {
    /// What the policy answered, if the operation is guarded.
    pub outcome: Option<Arc<Outcome>>,
    /// The state afterwards. A refused call may have changed it through its obligations.
    pub after: State,
    /// The variables that were set; no other differs.
    pub written: VarSet,
    /// The outputs, if the call was permitted and the model computes them.
    pub outputs: Vec<Value>,
    /// The postconditions and frame conditions that do not hold.
    pub breaches: Vec<Breach>,
}

impl Transition {
    /// The policy's decision. An unguarded call is permitted.
    pub fn decision(&self) -> Decision {
        self.outcome.as_ref().map_or(Decision::Permit, |outcome| outcome.decision)
    }
}

/// The kind of clause that a [`Breach`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BreachKind {
    /// A precondition.
    Pre,
    /// A postcondition.
    Post,
    /// An invariant.
    Invariant,
    /// Something changed that the operation may not change.
    Frame,
    /// A scenario's account of an effect is not the model's.
    Effect,
    /// A scenario of a contract.
    Scenario,
    /// A static check of a contract, or a goal for its metrics.
    Check,
}

impl BreachKind {
    /// Those that a step can break.
    pub const ALL: [Self; 6] =
        [Self::Pre, Self::Post, Self::Invariant, Self::Frame, Self::Effect, Self::Scenario];

    /// Its name under `violates`.
    pub fn name(self) -> &'static str {
        ["pre", "post", "invariant", "frame", "effect", "scenario", "check"][self as usize]
    }
}

/// A clause of the model that does not hold.
#[derive(Clone, Debug)]
pub struct Breach {
    /// Its kind.
    pub kind: BreachKind,
    /// Its name, if it has one.
    pub name: Option<Arc<str>>,
    /// The condition, or what changed.
    pub text: String,
    /// Where the clause is.
    pub at: At,
}

impl Breach {
    /// Whether `name` is its own or its kind's.
    pub fn is_called(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name) || self.kind.name() == name
    }

    /// The breach of a condition.
    pub fn of(kind: BreachKind, clause: &Clause) -> Self {
        let Clause { name, test } = clause;
        Self { kind, name: name.clone(), text: test.text().to_owned(), at: test.at().clone() }
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, text) =
            (self.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default(), &self.text);
        match self.kind {
            BreachKind::Pre => write!(f, "precondition{name} is false: {text}"),
            BreachKind::Post => write!(f, "postcondition{name} is false: {text}"),
            BreachKind::Invariant => write!(f, "invariant{name} is false: {text}"),
            BreachKind::Scenario => write!(f, "scenario{name}: {text}"),
            BreachKind::Check => write!(f, "check{name} is false: {text}"),
            BreachKind::Frame => write!(f, "a change is outside the operation's frame: {text}"),
            BreachKind::Effect => write!(f, "the model's effect is not the scenario's: {text}"),
        }
    }
}

/// `declared` with the values of `returned`, each name's in a list.
pub(crate) fn assignments(returned: &Returned, declared: &Map) -> Value {
    let mut assignments = declared.clone();
    for assigned in &returned.assignments {
        let values = assignments.entry(&crsr_xacml::names::last_part(&assigned.id).into());
        *values = values.items().iter().cloned().chain([Value::from(&assigned.value)]).collect();
    }
    Value::Map(assignments)
}

impl Parameter {
    /// `value` as one of its type, or an error at `at`.
    pub fn admit(&self, value: &Value, at: &At) -> Result<Value> {
        self.kind.require(&self.name, value).map_err(|error| at.locate(error))
    }
}

impl Operation {
    /// `actor`, if it may call this, or an error at `at`.
    pub fn admit_actor(&self, actor: &Value, at: &At) -> Result<Value> {
        let error = || at.error("wrong-actor", format!("{} cannot call {}", actor.label(), self.name));
        let help = || format!("its actors are: {}", self.actors.iter().map(Value::label).format(", "));
        self.actors
            .iter()
            .find(|known| known.label() == actor.label())
            .cloned()
            .ok_or_else(|| error().with_help(help()))
    }

    /// The [`Call::frame`] of `actor` and the values of `inputs`.
    pub fn frame(&self, actor: Value, inputs: &[Expr], env: Env<'_>) -> Result<Vec<Value>> {
        let values = self
            .inputs
            .iter()
            .zip(inputs)
            .map(|(input, value)| input.admit(&*value.evaluate(env)?, value.at()));
        [Ok(actor)].into_iter().chain(values).collect()
    }

    /// How many of its outputs a call gives.
    pub fn results(&self) -> usize {
        if self.needs_implementation { self.outputs.len() } else { self.returns.len() }
    }

    /// The first precondition that is false.
    #[inline]
    pub fn unmet(&self, env: Env<'_>) -> Result<Option<&Clause>> {
        let memberships =
            self.inputs.iter().filter_map(|input| input.among.as_ref().map(|(_, clause)| clause));
        memberships.chain(&self.pre).find_map(|clause| clause.if_false(env)).transpose()
    }
}

impl Model {
    /// Performs `call` on `state`.
    #[inline]
    pub fn perform(&self, state: &State, call: &Call, decider: &mut impl Decider) -> Result<Performed<'_>> {
        self.perform_as_told(state, call, None, decider)
    }

    /// Performs `call`, given a scenario's own account of its effect with the variables that it uses.
    ///
    /// The account must agree with the model's effect. Where the model has none, it takes that place.
    pub fn perform_as_told(
        &self,
        state: &State,
        call: &Call,
        account: Option<(&Effect, &[Value])>,
        decider: &mut impl Decider,
    ) -> Result<Performed<'_>> {
        let (operation, env) = (&self.operations[call.operation], Env::new(state, &call.frame));
        if let Some(clause) = operation.unmet(env)? {
            return Ok(Performed::Rejected(clause));
        }
        let outcome =
            operation.authorize.as_ref().map(|form| decider.decide(form, &form.values(env)?)).transpose()?;
        let (after, written) = match &outcome {
            Some(outcome) => self.discharge(state, outcome, &call.frame[0])?,
            None => (state.clone(), VarSet::default()),
        };
        let mut transition =
            Transition { outcome, after, written, outputs: Vec::new(), breaches: Vec::new() };
        if transition.decision() == Decision::Permit {
            self.carry_out(state, call, account, &mut transition)?;
        }
        Ok(Performed::Made(transition))
    }

    /// The state after the handler of each obligation and advice in `outcome`, and the variables set.
    pub fn discharge(&self, state: &State, outcome: &Outcome, actor: &Value) -> Result<(State, VarSet)> {
        let (mut state, mut written) = (state.clone(), VarSet::default());
        for returned in &outcome.directives {
            for handler in
                self.handlers.iter().filter(|handler| crate::policies::names(&handler.name, &returned.id))
            {
                let vars =
                    [assignments(returned, &handler.declared), outcome.decision.name().into(), actor.clone()];
                state = handler.effect.apply(&state, &vars)?;
                written |= handler.effect.written();
            }
        }
        Ok((state, written))
    }

    fn carry_out(
        &self,
        before: &State,
        call: &Call,
        account: Option<(&Effect, &[Value])>,
        made: &mut Transition,
    ) -> Result<()> {
        let (operation, start) =
            (&self.operations[call.operation], std::mem::replace(&mut made.after, before.clone()));
        let mut frame = Cow::Borrowed(&call.frame[..]);
        for (output, value) in operation.outputs.iter().zip(&operation.returns) {
            let value = output.admit(&value.value(Env::new(&start, &frame))?, value.at())?;
            frame.to_mut().push(value);
        }
        made.outputs.extend_from_slice(&frame[call.frame.len()..]);
        let own = operation.effect.as_ref().map(|effect| (effect, &frame[..]));
        made.after = match own.or(account) {
            Some((effect, vars)) => {
                made.written |= effect.written();
                effect.apply(&start, vars)?
            }
            None => start.clone(),
        };
        if let (Some(_), Some((account, vars))) = (own, account) {
            let told = account.apply(&start, vars)?;
            made.breaches.extend(told.changes(&made.after, &self.scope).iter().map(|change| {
                let show =
                    |value: &Option<Value>| value.as_ref().map_or("absent".to_owned(), Value::to_string);
                let text =
                    format!("{} is {}, not {}", change.path, show(&change.after), show(&change.before));
                Breach { kind: BreachKind::Effect, name: None, text, at: operation.at.clone() }
            }));
        }
        made.breaches
            .extend(false_postconditions(operation, Env { before, ..Env::new(&made.after, &frame) })?);
        // An effect cannot leave the frame that it defines itself.
        if operation.modifies.is_some() || own.is_none() {
            made.breaches.extend(self.outside_frame(operation, &frame, &start, &made.after)?);
        }
        Ok(())
    }

    /// What a step that was observed elsewhere breaks of its postconditions and frame.
    ///
    /// `frame` is a [`Call::frame`] followed by the outputs.
    pub fn check_step(
        &self,
        operation: &Operation,
        frame: &[Value],
        before: &State,
        after: &State,
    ) -> Result<Vec<Breach>> {
        let mut breaches = false_postconditions(operation, Env { before, ..Env::new(after, frame) })?;
        breaches.extend(self.outside_frame(operation, frame, before, after)?);
        Ok(breaches)
    }

    fn outside_frame(
        &self,
        operation: &Operation,
        frame: &[Value],
        before: &State,
        after: &State,
    ) -> Result<Vec<Breach>> {
        let targets: Vec<&Target> = match &operation.modifies {
            Some(targets) => targets.iter().collect(),
            None => operation.effect.iter().flat_map(Effect::targets).collect(),
        };
        let allowed: Vec<_> =
            targets.iter().map(|target| target.locate(Env::new(before, frame))).try_collect()?;
        let changes = before.changes(after, &self.scope).into_iter();
        let outside = changes.filter(|change| !allowed.iter().any(|part| part.contains(&change.location)));
        let at = targets.first().map_or(&operation.at, |target| target.at());
        let breach = |text| Breach { kind: BreachKind::Frame, name: None, text, at: at.clone() };
        Ok(outside.map(|change| breach(change.to_string())).collect())
    }

    /// The indexes of the invariants that are false in `state`.
    ///
    /// Given `written`, only those that read one of its variables are checked.
    pub fn broken(&self, state: &State, written: Option<VarSet>) -> Result<Vec<usize>> {
        let is_affected = |clause: &Clause| written.is_none_or(|written| written.meets(clause.test.reads()));
        let affected = self.invariants.iter().enumerate().filter(|(_, clause)| is_affected(clause));
        affected
            .filter_map(|(index, clause)| Some(clause.if_false(Env::new(state, &[]))?.and(Ok(index))))
            .collect()
    }

    /// The invariants that are false in `after`. Given `written`, those false already in `before` are left
    /// out: they were reported when that came about.
    pub fn newly_broken(
        &self,
        before: &State,
        after: &State,
        written: Option<VarSet>,
    ) -> Result<Vec<Breach>> {
        let mut broken = self.broken(after, written)?;
        if written.is_some() && !broken.is_empty() {
            let already = self.broken(before, written)?;
            broken.retain(|invariant| !already.contains(invariant));
        }
        Ok(broken
            .into_iter()
            .map(|index| Breach::of(BreachKind::Invariant, &self.invariants[index]))
            .collect())
    }

    /// A call for people: `Assign(user: "Bob", role: "Teller") as Admin`.
    pub fn describe(&self, call: &Call) -> String {
        let operation = &self.operations[call.operation];
        with_actor(call_in_words(&operation.name, &operation.inputs, &call.frame), &call.frame[0])
    }
}

/// `call as Admin`, or `call` alone if the model has no actors.
pub(crate) fn with_actor(call: impl fmt::Display, actor: &Value) -> String {
    actor.text().map_or_else(|| call.to_string(), |actor| format!("{call} as {actor}"))
}

/// `Assign(user: "Bob")`, given a frame that starts with the actor.
pub(crate) fn call_in_words(name: &str, inputs: &[Parameter], frame: &[Value]) -> String {
    let inputs = inputs.iter().zip(&frame[1..]).map(|(input, value)| format!("{}: {value}", input.name));
    format!("{name}({})", inputs.format(", "))
}

fn false_postconditions(operation: &Operation, env: Env<'_>) -> Result<Vec<Breach>> {
    let broken = operation.post.iter().filter_map(|clause| clause.if_false(env));
    broken.map_ok(|clause| Breach::of(BreachKind::Post, clause)).collect()
}
