//! Takes the model's own state through a trace, and checks each recorded call against the policy.
//!
//! The state follows what the trace says was decided, so one wrong decision is one finding.

use std::sync::Arc;

use crsr_xacml::{Decision, Outcome, Result};

use super::Mark;
use super::event::Event;
use super::ledger::Ledger;
use crate::contract::Tally;
use crate::expr::Expr;
use crate::model::{
    Breach, BreachKind, Call, Decider, Effect, Model, Operation, Performed, Remembered, State,
};
use crate::policies::Loaded;
use crate::request::{RequestForm, instant, state_time};
use crate::run::{Problem, Verdict};
use crate::value::Value;

/// The tallies that each operation has, in order.
const PARTS: [&str; 3] = ["pre", "authorize", "post"];

pub(super) struct Replay<'m> {
    model: &'m Model,
    policy: Remembered<'m>,
    state: State,
    /// The tally of the first invariant. Those of the operations follow the last.
    first_tally: usize,
    has_started: bool,
}

fn breached(breach: &Breach) -> Box<Problem> {
    Problem::breaching(vec![breach.clone()], None)
}

/// None if the call cannot be judged without the actor that it lacks.
fn actor(operation: &Operation, event: Event<'_>, recorded: Decision) -> Result<Option<Value>> {
    let needs_actor = || {
        let clauses = operation.pre.iter().chain(&operation.post).map(|clause| &clause.test);
        let effects = operation.effect.iter().flat_map(Effect::expressions);
        recorded == Decision::Permit && clauses.chain(effects).any(Expr::needs_actor)
    };
    Ok(match (event.actor()?, &operation.actors[..]) {
        // A model that lists no actors takes anyone.
        (None | Some(Value::Null), [Value::Null]) => (!needs_actor()).then_some(Value::Null),
        (actor, [Value::Null]) => actor,
        (Some(Value::Null), _) => None,
        (None, [only]) => Some(only.clone()),
        _ => Some(operation.admit_actor(&event.require_actor()?, &operation.at)?),
    })
}

/// The first output that the event records otherwise than the model computes it.
fn wrong_output(operation: &Operation, computed: &[Value], event: Event<'_>) -> Result<Option<Box<Problem>>> {
    for (output, computed) in operation.outputs.iter().zip(computed) {
        if let Some(recorded) =
            event.output(output, operation.outputs.len() == 1)?.filter(|got| !got.equals(computed))
        {
            return Ok(Some(Problem::mismatch(format!("{} = {computed}", output.name), recorded, None)));
        }
    }
    Ok(None)
}

impl<'m> Replay<'m> {
    pub fn new(model: &'m Model, ledger: &mut Ledger) -> Self {
        let (first_tally, name) = (ledger.tallies.len(), Arc::from(&*model.name));
        for clause in &model.invariants {
            let invariant = clause.name.as_deref().unwrap_or_default();
            ledger.tallies.push(Tally::new(&name, invariant.into(), clause.test.at()));
        }
        for operation in model.modelled() {
            ledger.tallies.extend(
                PARTS.map(|part| Tally::new(&name, format!("{}.{part}", operation.name), &operation.at)),
            );
        }
        Self {
            model,
            policy: Remembered::new(model),
            state: model.initial.clone(),
            first_tally,
            has_started: false,
        }
    }

    /// What the policy answers at the time of `event`.
    fn decide(&mut self, form: &RequestForm, values: &[Value], event: Event<'_>) -> Result<Arc<Outcome>> {
        let policies = &self.model.policies;
        let Some(Loaded { pdp, clocks, .. }) = policies.all().first().filter(|one| !one.clocks.is_empty())
        else {
            return self.policy.decide(form, values);
        };
        let mut request = form.request(0, values)?;
        if clocks.iter().any(|clock| request.bag(clock).is_empty()) {
            let may_be_undated = policies.is_now_stated && !event.layout.places("time");
            let time =
                if may_be_undated { event.time()? } else { Some(event.require_time("the policy reads")?) };
            if let Some(time) = time {
                state_time(&mut request, clocks, instant(&time.to_rfc3339())?);
            }
        }
        Ok(pdp.decide(&request).into())
    }

    /// Performs `call` as the trace decided it. The policy's answer comes too if only one of the two permits.
    fn perform(
        &mut self,
        state: &State,
        call: &Call,
        event: Event<'_>,
        recorded: Decision,
    ) -> Result<(Performed<'m>, Option<Arc<Outcome>>)> {
        let (model, mut disagreement) = (self.model, None);
        let mut as_recorded = |form: &RequestForm, values: &[Value]| {
            let outcome = self.decide(form, values, event)?;
            if (outcome.decision == Decision::Permit) == (recorded == Decision::Permit) {
                return Ok(outcome);
            }
            disagreement = Some(outcome);
            Ok(Arc::new(Outcome { decision: recorded, ..Outcome::default() }))
        };
        Ok((model.perform(state, call, &mut as_recorded)?, disagreement))
    }

    pub fn step(
        &mut self,
        index: usize,
        event: Event<'_>,
        recorded: Decision,
        mark: &Mark,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let (model, operation) = (self.model, &self.model.operations[index]);
        if recorded != Decision::Permit && operation.authorize.is_none() {
            return Ok(());
        }
        let Some(actor) = actor(operation, event, recorded)? else {
            let tally = ledger.tally_of(&model.name, format!("{}.actor", operation.name), &operation.at);
            let message = "this call has no actor, which the operation needs, so it does not count";
            ledger.miss(tally, Verdict::Fail, || Problem::new(Verdict::Fail, message, Some(mark.place())));
            return Ok(());
        };
        let call = Call { operation: index, frame: event.frame(actor, &operation.inputs)? };
        let before = self.state.clone();
        let (performed, disagreement) = self.perform(&before, &call, event, recorded)?;
        let pre = self.first_tally + model.invariants.len() + index * PARTS.len();
        let mut judge = |tally: usize, after: &State, problem: Option<Box<Problem>>| match problem {
            None => ledger.hold(tally),
            Some(mut problem) => ledger.miss(tally, Verdict::Fail, || {
                (problem.place, problem.call) = (Some(mark.place()), Some(model.describe(&call)));
                problem.changes = before.changes(after, &model.scope);
                problem
            }),
        };
        let made = match performed {
            Performed::Made(made) => made,
            Performed::Rejected(clause) => {
                let breach = (recorded == Decision::Permit).then(|| Breach::of(BreachKind::Pre, clause));
                judge(pre, &before, breach.as_ref().map(breached));
                return Ok(());
            }
        };
        judge(pre, &before, None);
        if operation.authorize.is_some() {
            let message = |outcome| format!("the trace has {recorded}, but the policy gives {outcome}");
            let problem = disagreement.map(|outcome| Problem::new(Verdict::Fail, message(outcome), None));
            judge(pre + 1, &before, problem);
        }
        if recorded == Decision::Permit {
            let breach = made.breaches.first().map(breached);
            judge(pre + 2, &made.after, breach.or(wrong_output(operation, &made.outputs, event)?));
        }
        let written = std::mem::replace(&mut self.has_started, true).then_some(made.written);
        let broken = model.newly_broken(&before, &made.after, written)?;
        for (offset, clause) in model.invariants.iter().enumerate() {
            let breach = broken.iter().find(|breach| breach.name == clause.name);
            judge(self.first_tally + offset, &made.after, breach.map(breached));
        }
        self.state = made.after;
        Ok(())
    }
}
