//! The open instances of one scenario, indexed so that an event visits only those that it may concern.

use std::collections::{BTreeMap, BTreeSet};

use crsr_xacml::Result;
use indexmap::IndexSet;
use itertools::Itertools;
use smallvec::SmallVec;

use super::Mark;
use super::instance::{Cause, Context, Happening, Monitor, matches};
use super::lapsed::Lapsed;
use crate::contract::{Contract, Positions, Scenario, each_position};
use crate::run::Verdict;
use crate::value::Value;

/// A group's index, the contract's instance, and the values of the group's variables.
type Key = (usize, Value, SmallVec<Value, 2>);

#[derive(Default)]
pub(super) struct Watch {
    /// By the order in which they started.
    open: BTreeMap<u64, Monitor>,
    started: u64,
    /// Each list of variables that monitors are looked up by.
    groups: IndexSet<Vec<usize>>,
    /// For each pattern that is no trigger, its index and its group.
    lookups: Vec<(usize, usize)>,
    /// The group without variables, if instances can end.
    whole: Option<usize>,
    /// For each instance, the monitors that its last events took into an atomic block.
    in_block: foldhash::HashMap<Value, Vec<u64>>,
    /// For each variable, the first value that an event had for it.
    examples: Vec<Value>,
    index: foldhash::HashMap<Key, BTreeSet<u64>>,
    deadlines: BTreeSet<(i64, u64)>,
    lapsed: Lapsed,
}

fn keys<'a>(groups: &'a IndexSet<Vec<usize>>, monitor: &'a Monitor) -> impl Iterator<Item = Key> {
    groups.iter().enumerate().map(|(group, variables)| {
        (
            group,
            monitor.instance.clone(),
            variables.iter().map(|&at| monitor.variables[at].identity()).collect(),
        )
    })
}

impl Watch {
    pub fn new(contract: &Contract, scenario: &Scenario) -> Self {
        let mut watch = Self { examples: vec![Value::Null; scenario.variables.len()], ..Self::default() };
        for (position, pattern) in scenario.patterns.iter().enumerate() {
            if scenario.triggers >> position & 1 == 0 {
                let (group, _) =
                    watch.groups.insert_full(pattern.fields.iter().map(|field| field.0).collect());
                watch.lookups.push((position, group));
            }
        }
        let ends = contract.new.or(contract.finalize).is_some();
        watch.whole = ends.then(|| watch.groups.insert_full(Vec::new()).0);
        watch
    }

    pub fn open(&self) -> usize {
        self.open.len()
    }

    fn of_instance(&self, instance: &Value) -> impl Iterator<Item = u64> {
        let monitors =
            self.whole.and_then(|whole| self.index.get(&(whole, instance.clone(), SmallVec::new())));
        monitors.into_iter().flatten().copied()
    }

    /// Moves each monitor that the event concerns, and then starts one if the event is a trigger.
    pub fn observe(&mut self, happening: Happening<'_>, context: &mut Context<'_>) -> Result<()> {
        self.check_shapes(happening, context.scenario)?;
        self.lapsed.check(happening, context)?;
        let mut concerned = SmallVec::<u64, 8>::new();
        for &(position, group) in &self.lookups {
            let pattern = &context.scenario.patterns[position];
            if pattern.event == happening.event {
                let values = pattern.fields.iter().map(|&(_, slot)| happening.env.vars[slot].identity());
                let key = (group, happening.instance.clone(), values.collect());
                concerned.extend(self.index.get(&key).into_iter().flatten().copied());
            }
        }
        let interrupts = happening.event < context.contract.responsibilities.len();
        if interrupts && !self.in_block.is_empty() {
            concerned.extend(self.in_block.remove(happening.instance).into_iter().flatten());
        }
        concerned.sort_unstable();
        concerned.dedup();
        concerned.into_iter().try_for_each(|id| self.advance(id, happening, interrupts, context))?;
        self.trigger(happening, context)
    }

    /// A list or object matches no plain value, so with both in one variable a forbidden event would pass.
    fn check_shapes(&mut self, happening: Happening<'_>, scenario: &Scenario) -> Result<()> {
        let patterns = scenario.patterns.iter().filter(|pattern| pattern.event == happening.event);
        for &(variable, slot) in patterns.flat_map(|pattern| &pattern.fields) {
            match (&mut self.examples[variable], &happening.env.vars[slot]) {
                (example @ Value::Null, value) => *example = value.clone(),
                (example, value) if *value != Value::Null && example.has_parts() != value.has_parts() => {
                    let name = &scenario.variables[variable];
                    let message = format!(
                        "`{name}` was {example}, which {value} can never match; \
                         name the part that you mean, as in `trace: {{ actor: user.name }}`"
                    );
                    return Err(scenario.at.error("expression", message));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn advance(
        &mut self,
        id: u64,
        happening: Happening<'_>,
        interrupts: bool,
        context: &mut Context<'_>,
    ) -> Result<()> {
        let (scenario, Some(monitor)) = (context.scenario, self.open.get_mut(&id)) else { return Ok(()) };
        let mut matched: Positions = 0;
        for &(position, _) in &self.lookups {
            matched |= Positions::from(matches(&scenario.patterns[position], &monitor.variables, happening)?)
                << position;
        }
        let (taken, name) = (matched & monitor.next, context.contract.event_name(happening.event));
        let cause: Option<Cause<'_>> = if matched & scenario.forbidden != 0 {
            Some(&|_| format!("{name} must not happen while it is open"))
        } else if taken & scenario.last != 0 {
            None
        } else if taken != 0 {
            let patterns = || each_position(taken).map(|position| &scenario.patterns[position]);
            monitor.next = patterns().fold(0, |next, pattern| next | pattern.next);
            monitor.next_if_interrupted =
                patterns().fold(0, |next, pattern| next | pattern.next_if_interrupted);
            if monitor.next != monitor.next_if_interrupted {
                self.in_block.entry(monitor.instance.clone()).or_default().push(id);
            }
            return Ok(());
        } else if matched != 0 {
            Some(&|awaited| format!("expected {awaited}, got {name}"))
        } else if interrupts && monitor.next_if_interrupted == 0 && monitor.next != 0 {
            Some(&|awaited| format!("{name} came into an atomic block, before {awaited}"))
        } else {
            monitor.next = if interrupts { monitor.next_if_interrupted } else { monitor.next };
            return Ok(());
        };
        match (self.close(id, context), cause) {
            (Some(monitor), Some(cause)) => {
                context.report(&monitor, Verdict::Fail, Some(happening.mark), cause)
            }
            (Some(monitor), None) if happening.mark.time < monitor.started.time => {
                let cause = |_: &str| format!("{name} ends it, but is dated before what started it");
                context.report(&monitor, Verdict::Inconclusive, Some(happening.mark), &cause)
            }
            _ => context.ledger.hold(scenario.tally),
        }
        Ok(())
    }

    fn trigger(&mut self, happening: Happening<'_>, context: &Context<'_>) -> Result<()> {
        let scenario = context.scenario;
        let triggers = each_position(scenario.triggers).map(|position| &scenario.patterns[position]);
        for pattern in triggers.filter(|pattern| pattern.event == happening.event) {
            let fields = pattern.fields.iter().dedup_by(|a, b| a.0 == b.0);
            let variables: Box<[Value]> =
                fields.map(|&(_, slot)| happening.env.vars[slot].plain().clone()).collect();
            if matches(pattern, &variables, happening)? {
                let (instance, started, next) =
                    (happening.instance.clone(), happening.mark.clone(), scenario.first);
                let monitor = Monitor { instance, variables, started, next, next_if_interrupted: next };
                self.started += 1;
                keys(&self.groups, &monitor)
                    .for_each(|key| _ = self.index.entry(key).or_default().insert(self.started));
                self.deadlines.extend(context.deadline(&monitor).map(|deadline| (deadline, self.started)));
                self.open.insert(self.started, monitor);
                break;
            }
        }
        Ok(())
    }

    fn close(&mut self, id: u64, context: &Context<'_>) -> Option<Monitor> {
        let monitor = self.open.remove(&id)?;
        for key in keys(&self.groups, &monitor) {
            if let std::collections::hash_map::Entry::Occupied(mut entry) = self.index.entry(key) {
                entry.get_mut().remove(&id);
                if entry.get().is_empty() {
                    entry.remove();
                }
            }
        }
        context.deadline(&monitor).map(|deadline| self.deadlines.remove(&(deadline, id)));
        Some(monitor)
    }

    /// Closes the monitors whose time ran out before `now`.
    pub fn expire(&mut self, now: i64, context: &mut Context<'_>) {
        let Some((_, within)) = &context.scenario.within else { return };
        while let Some(&(_, id)) = self.deadlines.first().filter(|(deadline, _)| *deadline < now)
            && let Some(monitor) = self.close(id, context)
        {
            context.abandon(&monitor, Verdict::Fail, None, &|awaited| {
                format!("no {awaited} followed within {within}")
            });
            self.lapsed.add(monitor, context);
        }
    }

    /// Closes the monitors of an instance that ends at `mark`.
    pub fn end_instance(&mut self, instance: &Value, mark: &Mark, context: &mut Context<'_>) {
        for id in self.of_instance(instance).collect_vec() {
            if let Some(monitor) = self.close(id, context) {
                let cause = |awaited: &str| format!("the instance ended before {awaited}");
                context.abandon(&monitor, Verdict::Fail, Some(mark), &cause);
            }
        }
    }

    /// Judges the monitors that are open when nothing more will come.
    pub fn end(&self, context: &mut Context<'_>) {
        let (verdict, note) = match context.scenario.within {
            Some(_) => (Verdict::Inconclusive, " yet, but its time has not run out"),
            None => (Verdict::Fail, ""),
        };
        for monitor in self.open.values() {
            context.abandon(monitor, verdict, None, &|awaited| format!("no {awaited} followed{note}"));
        }
    }
}
