//! Turns a finished search into its result. Only parents are stored, so a trace's calls are found again.

use crsr_xacml::{Decision, Diagnostic, Result};
use itertools::Itertools;

use super::search::{Search, Witness};
use super::{Covered, Exploration, Property, Status, Step, Transitions};
use crate::model::{Call, Performed, Remembered, State, Transition};
use crate::value::Value;

/// The last steps of a trace that an error quotes.
const QUOTED: usize = 10;

impl Search<'_> {
    pub fn conclude(self) -> Result<Exploration> {
        let complete = self.cuts.is_empty();
        let unbroken = if complete { Status::Safe } else { Status::Unknown };
        let properties = self.goals.properties.iter().zip(&self.witnesses).map(|(property, witness)| {
            let trace = witness.as_ref().map(|witness| self.trace(witness)).transpose()?;
            let status = if trace.is_some() { Status::Broken } else { unbroken };
            Ok(Property { status, trace, ..property.clone() })
        });
        let properties: Vec<Property> = properties.collect::<Result<_>>()?;
        let is_broken = properties.iter().any(|property| property.trace.is_some());
        Ok(Exploration {
            model: self.model.name.clone(),
            status: if is_broken { Status::Broken } else { unbroken },
            complete,
            stopped_by: self.cuts.iter().copied().collect(),
            states: self.checked,
            transitions: self.counts[properties.len()..].iter().sum(),
            depth: self.store.origin(self.checked - 1).depth,
            properties,
            coverage: (0..self.model.modelled().len()).map(|index| self.covered(index)).try_collect()?,
        })
    }

    fn covered(&self, index: usize) -> Result<Covered> {
        let (operation, mut transitions) = (&self.model.operations[index], Vec::new());
        for ((position, actor), decision) in
            operation.actors.iter().enumerate().cartesian_product(Decision::ALL)
        {
            let goal = self.goals.transition(index, position, decision);
            if let Some(witness) = &self.witnesses[goal] {
                let (count, trace) = (self.counts[goal], self.trace(witness)?);
                transitions.push(Transitions { actor: actor.clone(), decision, count, trace });
            }
        }
        let permitted = transitions.iter().any(|kind| kind.decision == Decision::Permit);
        Ok(Covered { operation: operation.name.clone(), permitted, transitions })
    }

    /// Adds to an error the steps that lead to it.
    pub fn with_way(&self, error: Diagnostic, state: usize, call: Option<&Call>) -> Diagnostic {
        let steps = self.trace(&(state, None)).unwrap_or_default().into_iter().map(|step| step.text);
        let steps = steps.chain(call.map(|call| self.model.describe(call))).collect_vec();
        let way = match steps.len() {
            0 => "this happens in the first state".to_owned(),
            1..=QUOTED => format!("these steps lead to it: {}", steps.join("; ")),
            count => format!("{count} steps lead to it, ending: {}", steps[count - QUOTED..].join("; ")),
        };
        let help = error.help().map_or(way.clone(), |help| format!("{help}\n{way}"));
        error.with_help(help)
    }

    fn trace(&self, (last, call): &Witness) -> Result<Vec<Step>> {
        let parent = |&state: &usize| (state > 0).then(|| self.store.origin(state).parent as usize);
        let line = std::iter::successors(Some(*last), parent).collect_vec();
        let (mut decider, mut steps) = (Remembered::new(self.model), Vec::new());
        let mut before = self.model.initial.clone();
        for &state in line.iter().rev().skip(1) {
            let after = self.codec.unpack(self.store.get(state)).state;
            steps.extend(self.first_step(&before, &mut decider, |_, made| made.after == after)?);
            before = after;
        }
        if let Some(wanted) = call {
            steps.extend(self.first_step(&before, &mut decider, |call, _| call == wanted)?);
        }
        Ok(steps)
    }

    fn first_step(
        &self,
        before: &State,
        decider: &mut Remembered<'_>,
        is_wanted: impl Fn(&Call, &Transition) -> bool,
    ) -> Result<Option<Step>> {
        let mut step = None;
        self.calls.each(before, &mut |_, call| {
            if step.is_none()
                && let Performed::Made(made) = self.model.perform(before, call, decider)?
                && is_wanted(call, &made)
            {
                step = Some(self.step(before, call, &made));
            }
            Ok(())
        })?;
        Ok(step)
    }

    fn step(&self, before: &State, call: &Call, made: &Transition) -> Step {
        let (model, operation) = (self.model, &self.model.operations[call.operation]);
        // An invariant that cannot be evaluated is reported where its state is checked.
        let breaches = model.newly_broken(before, &made.after, Some(made.written)).unwrap_or_default();
        let breaks = made.breaches.iter().chain(&breaches);
        let inputs = operation.inputs.iter().map(|input| (*input.name).into()).zip(call.frame[1..].to_vec());
        Step {
            operation: operation.name.clone(),
            actor: call.frame[0].clone(),
            inputs: Value::Map(inputs.collect()),
            text: model.describe(call),
            decision: made.decision(),
            changes: before.changes(&made.after, &model.scope),
            breaks: breaks.map(|breach| breach.name.clone().unwrap_or(breach.kind.name().into())).collect(),
            call: call.clone(),
        }
    }
}
