//! The monitors whose time has lately run out without a finding. A forbidden event that is logged late still counts.

use std::collections::VecDeque;

use crsr_xacml::Result;

use super::instance::{Context, Happening, Monitor, matches};
use crate::contract::each_position;
use crate::run::{Problem, Verdict};

const MAX_KEPT: usize = 1024;

#[derive(Default)]
pub(super) struct Lapsed {
    /// In the order in which they ran out.
    kept: VecDeque<Monitor>,
    /// The latest deadline of all, and of those that are no longer kept.
    latest: Option<i64>,
    forgotten: Option<i64>,
}

impl Lapsed {
    pub fn add(&mut self, monitor: Monitor, context: &Context<'_>) {
        if context.scenario.may_stay_open && context.scenario.forbidden != 0 {
            self.latest = self.latest.max(context.deadline(&monitor));
            self.kept.push_back(monitor);
        }
        if self.kept.len() > MAX_KEPT {
            self.forgotten =
                self.forgotten.max(self.kept.pop_front().and_then(|oldest| context.deadline(&oldest)));
        }
    }

    /// Fails each monitor that forbids the event and was open at its time.
    pub fn check(&mut self, happening: Happening<'_>, context: &mut Context<'_>) -> Result<()> {
        let (scenario, Happening { event, mark, .. }) = (context.scenario, happening);
        // In a trace that is in order, every deadline so far has passed.
        if self.latest < Some(mark.time) {
            return Ok(());
        }
        let name = context.contract.event_name(event);
        let forbidden = each_position(scenario.forbidden).map(|position| &scenario.patterns[position]);
        for pattern in forbidden.filter(|one| one.event == event) {
            for at in (0..self.kept.len()).rev() {
                let monitor = &self.kept[at];
                if (Some(monitor.started.time)..=context.deadline(monitor)).contains(&Some(mark.time))
                    && monitor.instance == *happening.instance
                    && matches(pattern, &monitor.variables, happening)?
                {
                    context.report(monitor, Verdict::Fail, Some(mark), &|_| {
                        format!("{name} must not happen while it is open")
                    });
                    context.ledger.tallies[scenario.tally].held -= 1;
                    self.kept.remove(at);
                }
            }
            if self.forgotten >= Some(mark.time) {
                let message = format!("this {name} is logged too late to be checked; sort the trace by time");
                let problem = || Problem::new(Verdict::Inconclusive, message, Some(mark.place()));
                context.ledger.miss(scenario.tally, Verdict::Inconclusive, problem);
            }
        }
        Ok(())
    }
}
