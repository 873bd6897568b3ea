//! One instance of a scenario: which events match it, and how its end is reported.

use crsr_xacml::Result;
use itertools::Itertools;

use super::Mark;
use super::ledger::Ledger;
use crate::contract::{Contract, Pattern, Positions, Scenario, each_position};
use crate::expr::Env;
use crate::model::{Breach, BreachKind};
use crate::run::{Problem, Verdict};
use crate::value::Value;

/// Says why a monitor closed badly, given the events that it awaited.
pub(super) type Cause<'a> = &'a dyn Fn(&str) -> String;

/// One instance of a scenario.
pub(super) struct Monitor {
    pub instance: Value,
    pub variables: Box<[Value]>,
    pub started: Mark,
    pub next: Positions,
    pub next_if_interrupted: Positions,
}

/// Something that happened to an instance of the contract.
#[derive(Clone, Copy)]
pub(super) struct Happening<'a> {
    pub event: usize,
    pub instance: &'a Value,
    /// Its variables are the event's frame.
    pub env: Env<'a>,
    pub mark: &'a Mark,
}

/// The scenario that a [`Watch`](super::watch::Watch) is of, and where its verdicts go.
pub(super) struct Context<'a> {
    pub contract: &'a Contract,
    pub scenario: &'a Scenario,
    pub ledger: &'a mut Ledger,
}

pub(super) fn matches(pattern: &Pattern, variables: &[Value], happening: Happening<'_>) -> Result<bool> {
    let frame = happening.env.vars;
    if pattern.event != happening.event
        || pattern
            .fields
            .iter()
            .any(|&(variable, slot)| variables[variable].identity() != frame[slot].identity())
    {
        return Ok(false);
    }
    let holds =
        |guard: &crate::expr::Expr| guard.holds(Env { vars: &[frame, variables].concat(), ..happening.env });
    pattern.guard.as_ref().map_or(Ok(true), holds)
}

impl Context<'_> {
    pub fn deadline(&self, monitor: &Monitor) -> Option<i64> {
        self.scenario.within.as_ref().map(|(span, _)| monitor.started.time.saturating_add(*span))
    }

    fn awaited(&self, positions: Positions) -> String {
        let events = each_position(positions).map(|position| self.scenario.patterns[position].event);
        events.unique().map(|event| self.contract.event_name(event)).join(" or ")
    }

    /// Reports a monitor that has closed badly, at `mark` or else where it started.
    pub fn report(&mut self, monitor: &Monitor, verdict: Verdict, mark: Option<&Mark>, cause: Cause<'_>) {
        let (scenario, awaited) = (self.scenario, self.awaited(monitor.next));
        self.ledger.miss(scenario.tally, verdict, || {
            let variables = scenario.variables.iter().zip(&monitor.variables);
            let mut about = variables.map(|(name, value)| format!("{name} = {value}")).collect_vec();
            about.extend(self.contract.has_instances.then(|| format!("instance {}", monitor.instance)));
            about.extend(mark.map(|_| format!("started at line {}", monitor.started.line)));
            let about = if about.is_empty() { String::new() } else { format!(" ({})", about.join(", ")) };
            let (name, text) = (Some(scenario.name.clone()), cause(&awaited) + &about);
            let breach = Breach { kind: BreachKind::Scenario, name, text, at: scenario.at.clone() };
            Problem::breaching(vec![breach], Some(mark.unwrap_or(&monitor.started).place()))
        });
    }

    /// Judges a monitor that got no further.
    pub fn abandon(&mut self, monitor: &Monitor, verdict: Verdict, mark: Option<&Mark>, cause: Cause<'_>) {
        if self.scenario.may_stay_open {
            self.ledger.hold(self.scenario.tally);
        } else {
            self.report(monitor, verdict, mark, cause);
        }
    }
}
