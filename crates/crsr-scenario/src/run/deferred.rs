//! Rows that scoring leaves to the kill engine, which checks their expectations as it streams them.
//!
//! Each row is one request with one expected decision, and nothing else in the suite bears on it.

use std::ops::Range;

use crsr_xacml::response::{Case, Expectation};
use crsr_xacml::{Decision, Result};

use super::steps::World;
use crate::request::{RequestForm, state_time};
use crate::suite::{Action, Rows, Scenario, Step, Suite};

#[derive(Clone, Debug)]
pub(crate) struct Deferred {
    form: RequestForm,
    rows: Rows,
    start: World,
    expected: Vec<Decision>,
}

impl Deferred {
    /// None if these rows must be run one by one.
    pub(super) fn new(suite: &Suite, scenario: &Scenario, rows: &Rows, start: &World) -> Option<Self> {
        let [Step { action: Action::Request(form, expect), .. }] = &scenario.steps[..] else { return None };
        let fixture = &scenario.fixture;
        let is_bare =
            fixture.setup.len() + fixture.pre.len() + fixture.post.len() + fixture.cleanup.len() == 0;
        let is_free =
            start.policy == 0 && !start.has_asked && !start.may_be_broken && suite.model.handlers.is_empty();
        if !is_bare || !is_free || !scenario.violates.is_empty() || expect.checks_directives() {
            return None;
        }
        let mut world = start.clone();
        let expected = (0..rows.count()).map(|row| {
            world.take_row(rows, row);
            expect.decisions(world.env()).ok()??.single()
        });
        let expected = expected.collect::<Option<_>>()?;
        Some(Self { form: form.clone(), rows: rows.clone(), start: start.clone(), expected })
    }

    pub fn count(&self) -> usize {
        self.expected.len()
    }

    /// The requests of some rows, named under the scenario `name`.
    pub fn cases(&self, suite: &Suite, name: &str, rows: Range<usize>) -> Result<Vec<Case>> {
        let (mut world, mut cases) = (self.start.clone(), Vec::with_capacity(rows.len()));
        for row in rows {
            world.take_row(&self.rows, row);
            let request = self.form.values(world.env()).and_then(|values| self.form.request(0, &values));
            let mut request = request.map_err(|error| match self.rows.place(row) {
                Some(place) => crsr_xacml::Diagnostic::error(error.code(), error.to_string()).at_place(place),
                None => error,
            })?;
            state_time(&mut request, &suite.model.policies.all()[0].clocks, world.now);
            let (id, expected) =
                ([name, &self.rows.label(row)].join(" / "), Expectation::decision(self.expected[row]));
            cases.push(Case { id, request, expected: Some(expected), place: None });
        }
        Ok(cases)
    }
}
