//! Takes each contract through the calls that concern it.
//!
//! A call is checked in two halves, so that an implementation can perform it in between. The first,
//! invariants and preconditions, changes nothing. The second is the effect, the postconditions, the
//! invariants, the meters, the fired events and then the call's own event.

use std::sync::Arc;

use crsr_xacml::{Diagnostic, Result};
use itertools::Itertools;

use super::asking::{Asking, Peers};
use super::instance::{Context, Happening};
use super::ledger::Ledger;
use super::watch::Watch;
use super::{Evaluation, Mark, Metric, Supplied};
use crate::binding::Bound;
use crate::contract::{Contract, Contracts, Meter, Responsibility, Signature};
use crate::expr::Env;
use crate::model::{State, call_in_words};
use crate::run::{Problem, Verdict};
use crate::value::{Map, Value};

pub(super) struct Checker {
    contracts: Arc<Contracts>,
    running: Vec<Running>,
    pub peers: Peers,
    pub ledger: Ledger,
}

/// All that is kept for one contract.
struct Running {
    /// What an instance starts as.
    blank: Instance,
    instances: foldhash::HashMap<Value, Instance>,
    watches: Vec<Watch>,
    metrics: Vec<Metric>,
}

#[derive(Clone, Default, PartialEq)]
struct Instance {
    state: State,
    /// When each running timer started, by its metric and key.
    timers: foldhash::HashMap<(usize, Value), i64>,
    /// What the trace recorded after its last event.
    observed: Map,
}

/// A call whose first half has been checked.
pub(super) struct Pending {
    /// The indexes of the contract and of its responsibility.
    pub duty: (usize, usize),
    frame: Vec<Value>,
}

/// The instance that a frame names; none for one that `new` is still to return.
fn instance_in<'f>(duty: &Responsibility, frame: &'f [Value]) -> Option<&'f Value> {
    match &duty.signature.instance {
        Some(name) => frame.get(duty.scope.slot(name)?).map(Value::plain),
        None => Some(&Value::Null),
    }
}

fn describe(duty: &Responsibility, frame: &[Value], mark: &Mark, problem: &mut Problem) {
    problem.place = Some(mark.place());
    problem.call = Some(call_in_words(&duty.signature.name, &duty.signature.inputs, frame));
}

/// The finding that a call cannot be taken as it is.
fn unfit(message: String, duty: &Responsibility, frame: &[Value], mark: &Mark) -> Box<Problem> {
    let mut problem = Problem::new(Verdict::Fail, message, None);
    describe(duty, frame, mark, &mut problem);
    problem
}

fn watches(contract: &Contract) -> Vec<Watch> {
    contract.scenarios.iter().map(|scenario| Watch::new(contract, scenario)).collect()
}

impl Running {
    fn new(contract: &Contract, parameters: &[(String, Value)]) -> Result<Self> {
        let mut values = Vec::new();
        for (name, first) in contract.scope.state_names().iter().zip(&contract.initial) {
            let given =
                parameters.iter().rfind(|(given, _)| **given == **name && values.len() < contract.parameters);
            values.push(
                given.map_or_else(|| first.value(Env::new(&values, &[])), |(_, value)| Ok(value.clone()))?,
            );
        }
        let metric = |name: &Arc<str>| Metric {
            contract: contract.name.clone(),
            name: name.clone(),
            ..Metric::default()
        };
        Ok(Self {
            blank: Instance { state: values.into_iter().collect(), ..Instance::default() },
            instances: Default::default(),
            watches: watches(contract),
            metrics: contract.metrics.iter().map(metric).collect(),
        })
    }

    fn each_watch(
        &mut self,
        contract: &Contract,
        ledger: &mut Ledger,
        mut visit: impl FnMut(&mut Watch, &mut Context<'_>),
    ) {
        for (watch, scenario) in self.watches.iter_mut().zip(&contract.scenarios) {
            visit(watch, &mut Context { contract, scenario, ledger });
        }
    }

    fn meter(
        &mut self,
        duty: &Responsibility,
        instance: &mut Instance,
        env: Env<'_>,
        now: i64,
    ) -> Result<()> {
        for (meter, metric, expression) in &duty.meters {
            let value = expression.value(env)?.plain().clone();
            let sample = match meter {
                Meter::Start => instance.timers.insert((*metric, value.identity()), now).and(None),
                Meter::Stop => instance
                    .timers
                    .remove(&(*metric, value.identity()))
                    .map(|start| now.saturating_sub(start) as f64 / 1e6),
                Meter::Measure => Some(value.number().ok_or_else(|| {
                    expression.at().error("wrong-type", format!("a metric takes numbers, not {value}"))
                })?),
            };
            sample.into_iter().for_each(|sample| self.metrics[*metric].add(sample));
        }
        Ok(())
    }
}

fn check_parameters(contracts: &Contracts, given: &[(String, Value)]) -> Result<()> {
    let known =
        || contracts.all.iter().flat_map(|contract| &contract.scope.state_names()[..contract.parameters]);
    match given.iter().find(|(name, _)| known().all(|known| **known != **name)) {
        Some((name, _)) => {
            Err(Diagnostic::error("unknown-parameter", format!("no contract has a parameter `{name}`"))
                .with_help(format!("the parameters are: [{}]", known().format(", "))))
        }
        None => Ok(()),
    }
}

impl Checker {
    pub fn new(contracts: &Arc<Contracts>, supplied: Supplied<'_>, limit: u64) -> Result<Self> {
        check_parameters(contracts, supplied.parameters)?;
        let running = contracts.all.iter().map(|contract| Running::new(contract, supplied.parameters));
        Ok(Self {
            contracts: contracts.clone(),
            running: running.try_collect()?,
            peers: Peers { implementation: None, checks: Bound::to_checks(contracts, supplied.checks)? },
            ledger: Ledger { tallies: contracts.tallies.clone(), findings: vec![], limit, is_muted: false },
        })
    }

    /// Runs the static checks. `description` is the values of `operations` and `bindings`.
    pub fn check_structure(&mut self, description: &[Value]) -> Result<()> {
        for (contract, running) in self.contracts.all.iter().zip(&self.running) {
            let asking = Asking::new(contract, &self.peers, None);
            let env = asking.env(&running.blank.state, description);
            asking.check(&contract.structure, env, &mut self.ledger, &|_| ())?;
        }
        Ok(())
    }

    /// Lets the time pass up to `now`.
    pub fn expire(&mut self, now: i64) {
        for (contract, running) in self.contracts.all.iter().zip(&mut self.running) {
            running.each_watch(contract, &mut self.ledger, |watch, context| watch.expire(now, context));
        }
    }

    /// Drops every instance, as an implementation does when it is started again.
    pub fn forget(&mut self) {
        for (contract, running) in self.contracts.all.iter().zip(&mut self.running) {
            (running.instances, running.watches) = (Default::default(), watches(contract));
        }
    }

    /// Checks what comes before a call, given its actor and inputs. None if it does not count.
    pub fn begin(
        &mut self,
        duty: (usize, usize),
        mut frame: Vec<Value>,
        mark: &Mark,
    ) -> Result<Option<Pending>> {
        let (contract, running) = (&self.contracts.all[duty.0], &self.running[duty.0]);
        let (responsibility, ledger) = (&contract.responsibilities[duty.1], &mut self.ledger);
        let key = instance_in(responsibility, &frame).filter(|_| contract.new != Some(duty.1)).cloned();
        let Signature { name, at, instance: handle, .. } = &responsibility.signature;
        let lacks_actor = responsibility.needs_actor && frame[0] == Value::Null;
        let no_instance = handle.as_deref().filter(|_| key == Some(Value::Null));
        if let Some(field) = lacks_actor.then_some("actor").or(no_instance) {
            let tally = ledger.tally_of(&contract.name, format!("{name}.{field}"), at);
            let message = format!("this call has no {field}, which the contract needs, so it does not count");
            ledger.miss(tally, Verdict::Fail, || unfit(message, responsibility, &frame, mark));
            return Ok(None);
        }
        let instance = key.as_ref().and_then(|key| running.instances.get(&key.identity()));
        let described = |problem: &mut Problem| describe(responsibility, &frame, mark, problem);
        if let (Some(_), None, Some(new)) = (&key, instance, contract.new) {
            let maker = contract.event_name(new);
            let message = format!("there is no such instance: no {maker} made it, or it has ended");
            ledger.miss(contract.lifetime, Verdict::Fail, || unfit(message, responsibility, &frame, mark));
            return Ok(None);
        }
        let Instance { state, observed, .. } = instance.unwrap_or(&running.blank);
        let asking = Asking::new(contract, &self.peers, key.as_ref().map(|key| (key, observed)));
        // In a trace, nothing can have changed since they were checked after the last event.
        if key.is_some() && self.peers.implementation.is_some() {
            asking.check(&contract.invariants, asking.env(state, &[]), ledger, &described)?;
        }
        asking.check(&responsibility.pre, asking.env(state, &frame), ledger, &described)?;
        for kept in &responsibility.lets {
            frame.push(asking.sound(kept.value(asking.env(state, &frame)))?);
        }
        Ok(Some(Pending { duty, frame }))
    }

    /// Checks what comes after a call. `observed` is what a trace records with it.
    pub fn end(&mut self, call: Pending, outputs: Vec<Value>, observed: &Map, mark: &Mark) -> Result<()> {
        let Pending { duty: (index, event), mut frame } = call;
        let (contract, running, ledger) =
            (&self.contracts.all[index], &mut self.running[index], &mut self.ledger);
        let (duty, is_last) = (&contract.responsibilities[event], contract.finalize == Some(event));
        frame.extend(outputs);
        let handle = instance_in(duty, &frame).cloned().unwrap_or_default();
        let key = handle.identity();
        let mut held = running.instances.remove(&key);
        if contract.new == Some(event) {
            if held.take().is_some() && contract.finalize.is_some() {
                let message = format!("the instance {handle} exists already");
                ledger.miss(contract.lifetime, Verdict::Fail, || unfit(message, duty, &frame, mark));
            } else {
                ledger.hold(contract.lifetime);
            }
            running.each_watch(contract, ledger, |watch, context| watch.end_instance(&key, mark, context));
        }
        let mut instance = held.unwrap_or_else(|| running.blank.clone());
        let (before, asking) =
            (instance.state.clone(), Asking::new(contract, &self.peers, Some((&handle, observed))));
        let checked = (|| {
            for effect in &duty.effects {
                instance.state = effect.apply_in(&instance.state, asking.env(&instance.state, &frame))?;
            }
            let state = instance.state.clone();
            let env = Env { before: &before, ..asking.env(&state, &frame) };
            let described = |problem: &mut Problem| {
                describe(duty, &frame, mark, problem);
                problem.changes = before.changes(&state, &contract.scope);
            };
            asking.check(&duty.post, env, ledger, &described)?;
            asking.check(if is_last { &[] } else { &contract.invariants }, env, ledger, &described)?;
            running.meter(duty, &mut instance, env, mark.time)?;
            for &event in duty.fires.iter().chain([&event]) {
                for (watch, scenario) in running.watches.iter_mut().zip(&contract.scenarios) {
                    let happening = Happening { event, instance: &key, env, mark };
                    watch.observe(happening, &mut Context { contract, scenario, ledger })?;
                }
            }
            Ok(())
        })();
        let checked = asking.sound(checked);
        instance.observed = observed.clone();
        if is_last {
            running.each_watch(contract, ledger, |watch, context| watch.end_instance(&key, mark, context));
        } else if contract.new.is_some() || instance != running.blank {
            running.instances.insert(key, instance);
        }
        checked
    }

    /// For each metric, the timers that are still running at `now`, in words.
    pub fn running_timers(&self, now: i64) -> Vec<String> {
        let mut remarks = Vec::new();
        for Running { instances, metrics, .. } in &self.running {
            let timers = instances.values().flat_map(|instance| &instance.timers);
            let starts = timers.map(|((metric, _), start)| (*metric, *start)).into_group_map();
            for (metric, starts) in starts.into_iter().sorted() {
                let (Metric { contract, name, .. }, count) = (&metrics[metric], starts.len());
                let longest = now.saturating_sub(starts.into_iter().min().unwrap_or(now)) as f64 / 1e6;
                remarks.push(format!(
                    "{contract} / {name} leaves out the timers that are still running: {count}, \
                     for up to {longest} s"
                ));
            }
        }
        remarks
    }

    /// Judges what is still open, unless more may come, and then the goals. Findings stay in the ledger.
    pub fn finish(&mut self, is_open_ended: bool) -> Result<Evaluation> {
        let mut evaluation = Evaluation::default();
        for (contract, running) in self.contracts.all.iter().zip(&mut self.running) {
            evaluation.open += running.watches.iter().map(Watch::open).sum::<usize>();
            if !is_open_ended {
                running.each_watch(contract, &mut self.ledger, |watch, context| watch.end(context));
            }
            let (asking, figures) =
                (Asking::new(contract, &self.peers, None), running.metrics.iter().map(Metric::value));
            let figures = figures.collect_vec();
            let env = asking.env(&running.blank.state, &figures);
            asking.check(&contract.goals, env, &mut self.ledger, &|_| ())?;
            for (name, report) in &contract.reports {
                evaluation.reports.push((name.clone(), asking.sound(report.value(env))?));
            }
            evaluation.metrics.extend_from_slice(&running.metrics);
        }
        Ok(Evaluation { clauses: self.ledger.tallies.clone(), ..evaluation })
    }
}
