//! The steps that put a question to the policy: requests, guarded calls and `always`.

use std::sync::Arc;

use crsr_xacml::response::Status;
use crsr_xacml::suite::Bags;
use crsr_xacml::{Decision, Outcome, Request, Result};

use super::prove::{Proof, Property};
use super::record::Question;
use super::steps::{Ran, Run};
use super::{Problem, Purpose};
use crate::model::{Breach, BreachKind, Call, Performed, Transition, assignments};
use crate::policies::{Loaded, names};
use crate::request::{RequestForm, state_time};
use crate::suite::{CallStep, DECISION, Expect, Expected, Returns, Unassignable};
use crate::value::Value;
use crate::yaml::At;

impl<'a> Run<'a> {
    /// The policy that decides now.
    fn policy(&self) -> &'a Loaded {
        &self.model().policies.all()[self.world.policy]
    }

    /// The request of `bags`. It states the time, so that every PDP decides at the same one.
    fn complete(&self, bags: Bags<'_>, at: &At) -> Result<Request> {
        let mut request = bags.into_request().map_err(|error| at.locate(error))?;
        state_time(&mut request, &self.policy().clocks, self.world.now);
        Ok(request)
    }

    fn decide(&self, request: &Request, at: &At) -> Result<Outcome> {
        let pdp = &self.policy().pdp;
        match (self.runner.options.adapter, self.runner.purpose) {
            (Some(adapter), _) => adapter.decide(request).map_err(|error| at.locate(error)),
            (None, Purpose::Replay(edits, _)) if self.world.policy == 0 => {
                Ok(pdp.decide_edited(edits, request))
            }
            (None, _) => Ok(pdp.decide(request)),
        }
    }

    /// A deployed PDP's syntax error for a request that the policy decides. It would meet every `not Permit`.
    fn misread<'o>(&self, request: Option<&Request>, outcome: &'o Outcome) -> Option<&'o Status> {
        self.runner.options.adapter?;
        let status = outcome.status.as_ref().filter(|status| matches!(status, Status::SyntaxError(_)))?;
        let own = self.policy().pdp.decide(request?);
        (outcome.decision == Decision::Indeterminate && own.decision != outcome.decision).then_some(status)
    }

    fn records(&self) -> bool {
        matches!(self.runner.purpose, Purpose::Record) && self.world.policy == 0
    }

    /// Tells the mocks and `decision` of an answer, and checks it.
    fn answered(
        &mut self,
        request: Option<Request>,
        outcome: &Outcome,
        expected: Expected,
        expect: &Expect,
        at: &At,
    ) -> Ran {
        let returns = expect.returns(self.world.env())?;
        self.world.has_asked = true;
        self.world.set(DECISION, outcome.decision.name().into());
        for mock in &self.runner.suite.mocks {
            let discharged =
                outcome.directives.iter().filter(|returned| names(&mock.obligation, &returned.id));
            let earlier = self.world.vars[mock.slot].items().iter().cloned();
            self.world.vars[mock.slot] =
                earlier.chain(discharged.map(|returned| assignments(returned, &mock.declared))).collect();
        }
        let problem = match returns.iter().find(|returns| !returns.is_met_by(outcome)) {
            _ if !expected.allows(outcome.decision) => Problem::mismatch(expected, outcome, Some(at.place())),
            Some(returns) => {
                Problem::mismatch(format!("{} with {returns}", outcome.decision), outcome, Some(at.place()))
            }
            None if let Some(status) = self.misread(request.as_ref(), outcome) => {
                let message = format!("the PDP could not read the request, so this shows nothing: {status}");
                let mut problem = Problem::inconclusive(message, at);
                problem.got = Some(outcome.to_string());
                problem
            }
            None => {
                self.asked.extend(request.filter(|_| self.records()).map(Question::Step));
                return returns.iter().try_for_each(|returns| self.check_spelling(returns, outcome, at));
            }
        };
        Err(match request {
            Some(request) => problem.about(self.world.policy, request),
            None => problem,
        })
    }

    /// A misspelt assignment is always empty. One that is like no other may guard against a later change.
    fn check_spelling(&mut self, returns: &Returns, outcome: &Outcome, at: &At) -> Ran {
        for Unassignable { message, meant } in returns.unassignable(outcome, &self.model().policies) {
            if let Some(meant) = meant {
                let help = format!("did you mean `{meant}`? If not, expect something of that too");
                return Err(Problem::fail(format!("{message}, so this checks nothing; {help}"), at));
            }
            self.notes.remarks.push(message);
        }
        Ok(())
    }

    pub fn request(&mut self, form: &RequestForm, expect: &Expect, at: &At) -> Ran {
        let (env, mut bags) = (self.world.env(), Bags::default());
        let expected = expect.decisions(env)?;
        form.add(self.world.policy, &form.values(env)?, &mut bags)?;
        let request = self.complete(bags, at)?;
        let outcome = self.decide(&request, at)?;
        if expected.is_none() && !expect.checks_directives() {
            self.notes
                .remarks
                .push(format!("nothing is expected of the request at {}, which gets {outcome}", at.place()));
        }
        let (after, written) = self.model().discharge(&self.world.state, &outcome, &Value::Null)?;
        let before = self.move_to(after, Some(outcome.decision), at, || crsr_solve::in_words(&request));
        self.answered(Some(request), &outcome, expected.unwrap_or(Expected::ANY), expect, at)?;
        self.check_invariants(&before, Some(written), Vec::new(), at)
    }

    pub fn call(&mut self, step: &CallStep, at: &At) -> Ran {
        let (operation, env) = (&self.model().operations[step.operation], self.world.env());
        let actor = match &step.actor {
            Some(actor) => operation.admit_actor(&actor.value(env)?, actor.at())?,
            None => operation.actors[0].clone(),
        };
        let call = Call { operation: step.operation, frame: operation.frame(actor, &step.inputs, env)? };
        self.perform(&call, step, at).map_err(|mut problem| {
            problem.call = Some(self.model().describe(&call));
            problem
        })
    }

    fn perform(&mut self, call: &Call, step: &CallStep, at: &At) -> Ran {
        let model = self.model();
        let expected = step.expect.decisions(self.world.env())?.unwrap_or(Expected::only(Decision::Permit));
        let account = step.account.as_ref().map(|account| (account, &self.world.vars[..]));
        let mut request = None;
        let mut guard = |form: &RequestForm, values: &[Value]| {
            let (world, mut bags) = (&self.world, Bags::default());
            form.add(world.policy, values, &mut bags)?;
            step.given.add(world.policy, &step.given.values(world.env())?, &mut bags)?;
            self.decide(request.insert(self.complete(bags, at)?), at).map(Arc::new)
        };
        let performed = model.perform_as_told(&self.world.state, call, account, &mut guard)?;
        step.outputs.iter().for_each(|&slot| self.world.set(slot, Value::Null));
        let Transition { outcome, after, written, outputs, breaches } = match performed {
            Performed::Made(transition) => transition,
            Performed::Rejected(clause) => {
                self.world.set(DECISION, "Rejected".into());
                let before = self.move_to(self.world.state.clone(), None, at, || {
                    format!("{}, rejected", model.describe(call))
                });
                let breach = (!expected.allows_rejection()).then(|| Breach::of(BreachKind::Pre, clause));
                return self.check_invariants(&before, Some(Default::default()), Vec::from_iter(breach), at);
            }
        };
        self.runner.calls.note(model, call);
        let before = self
            .move_to(after, outcome.as_ref().map(|outcome| outcome.decision), at, || model.describe(call));
        let permitted = Outcome { decision: Decision::Permit, ..Outcome::default() };
        step.outputs.iter().zip(&outputs).for_each(|(&slot, output)| self.world.set(slot, output.clone()));
        self.answered(request, outcome.as_deref().unwrap_or(&permitted), expected, &step.expect, at)?;
        let modelled = self.check_invariants(&before, Some(written), breaches, at);
        let is_permitted = outcome.is_none_or(|outcome| outcome.decision == Decision::Permit);
        if is_permitted { self.implement(call, step, &outputs, at).and(modelled) } else { modelled }
    }

    /// Has the implementation make a call, for which the model computes `modelled`.
    fn implement(&mut self, call: &Call, step: &CallStep, modelled: &[Value], at: &At) -> Ran {
        let operation = &self.model().operations[call.operation];
        let Some(live) = self.runner.options.implementation else {
            if !operation.needs_implementation {
                return Ok(());
            }
            let message = format!("only an implementation can perform {}", operation.name);
            return Err(at
                .error("no-implementation", message)
                .with_help("name one with --implementation")
                .into());
        };
        let (outputs, problem) = live.call(operation, call, at, self.is_excused);
        let outputs = outputs.unwrap_or_default();
        step.outputs.iter().zip(&outputs).for_each(|(&slot, output)| self.world.set(slot, output.clone()));
        let differing = modelled.iter().zip(&outputs).find(|(modelled, output)| !modelled.equals(output));
        let problem = problem
            .or(differing.map(|(modelled, output)| Problem::mismatch(modelled, output, Some(at.place()))));
        self.has_breached |= problem.is_some();
        problem.map_or(Ok(()), Err)
    }

    pub fn always(&mut self, form: &RequestForm, expect: &Expect, at: &At) -> Ran {
        if matches!(self.runner.purpose, Purpose::Replay(..)) {
            return Ok(());
        }
        let (policy, options) = (self.world.policy, self.runner.options);
        let expected = expect.decisions(self.world.env())?.unwrap_or(Expected::ANY);
        let property = Property::new(form, policy, self.world.env(), expected)?;
        match property.prove(&self.policy().pdp, &options.settings)? {
            Proof::Proved => {}
            Proof::Undecided(reason) => {
                return Err(Problem::inconclusive(format!("not proved: {reason}"), at));
            }
            Proof::Refuted(request, outcome) => {
                let mut problem = Problem::mismatch(format!("always {expected}"), outcome, Some(at.place()))
                    .about(policy, request);
                problem.message += " for this counterexample";
                return Err(problem);
            }
        }
        if !options.settings.domain.is_empty() {
            self.notes.remarks.push("proved only for the requests that the domain allows".to_owned());
        }
        if options.adapter.is_some() {
            self.notes.remarks.push("proved of the policy file; the deployed PDP was not asked".to_owned());
        }
        self.asked.extend(self.records().then(|| Question::Always(Box::new(property))));
        Ok(())
    }
}
