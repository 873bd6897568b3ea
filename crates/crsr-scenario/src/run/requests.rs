//! Checks request files: against their expected results, and a deployed PDP against the policy.

use std::sync::Arc;

use crsr_xacml::response::{Case, Compare};
use crsr_xacml::suite::Suite;
use crsr_xacml::{Diagnostic, Pdp, Result};
use rayon::prelude::*;

use super::steps::Ran;
use super::{Level, Notes, Problem, Report, Tested};
use crate::adapter::Adapter;

const BATCH: usize = 4096;

/// What to check requests on, and how.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    /// The built-in PDP.
    pub pdp: &'a Pdp,
    /// The deployed PDP, which must agree with it.
    pub adapter: Option<&'a Adapter>,
    /// How much of two responses must agree.
    pub compare: Compare,
    /// Checks only the requests whose id holds one of these, in any letter case.
    pub filters: &'a [String],
    /// Whether to stop at the first request that does not pass.
    pub halts: bool,
}

impl Check<'_> {
    /// Checks every request of `suite`. It is an error if there is nothing to check.
    pub fn run(self, name: &str, suite: &Suite) -> Result<Report> {
        let clocks = crate::policies::clocks(self.pdp.policy());
        let (mut children, mut checks_any, mut is_halted) = (Vec::new(), false, false);
        for batch in suite.batches(BATCH) {
            let mut cases = batch?.read()?;
            let is_chosen =
                |id: String| self.filters.iter().any(|filter| id.contains(&filter.to_lowercase()));
            cases.retain(|case| self.filters.is_empty() || is_chosen(case.id.to_lowercase()));
            checks_any |= cases.iter().any(|case| case.expected.is_some() || self.adapter.is_some());
            if let Some(now) = self.pdp.environment().now {
                cases.iter_mut().for_each(|case| crate::request::state_time(&mut case.request, &clocks, now));
            }
            if !self.halts {
                Adapter::bound(self.adapter, || {
                    children.par_extend(cases.into_par_iter().map(|case| self.case(case)))
                });
                continue;
            }
            for case in cases {
                let tested = if is_halted {
                    Tested::not_run(Level::Request, case.id.into(), Vec::new())
                } else {
                    self.case(case)
                };
                is_halted = !tested.passed();
                children.push(tested);
            }
        }
        if !checks_any {
            let error =
                Diagnostic::error("nothing-to-run", "no request was found that has an expected result");
            return Err(error.with_help(
                "add NAME.response.xml files or an `expect` column, or compare with a PDP through --pdp",
            ));
        }
        let root = Tested::new(Level::Suite, name.into(), Notes::default(), children);
        Ok(Report::new(root, &[self.pdp], self.adapter))
    }

    fn case(self, case: Case) -> Tested {
        let mut notes = Notes::default();
        if let Err(mut problem) = self.check(&case) {
            problem.place.clone_from(&case.place);
            notes.problems.push(*problem);
        } else if case.expected.is_none() && self.adapter.is_none() {
            notes.remarks.push("nothing is expected of it".to_owned());
        }
        Tested {
            place: case.place.map(Arc::new),
            ..Tested::new(Level::Request, case.id.into(), notes, Vec::new())
        }
    }

    fn check(self, case: &Case) -> Ran {
        let own = self.pdp.decide(&case.request);
        let deployed = self.adapter.map(|adapter| adapter.decide(&case.request)).transpose()?;
        if let Some(deployed) = deployed.as_ref().filter(|deployed| self.compare.differ(&own, deployed)) {
            let mut problem = Problem::mismatch(&own, deployed, None);
            let cause = deployed.status.as_ref().map(|status| format!(" ({status})")).unwrap_or_default();
            problem.message = format!("the policy gives {own}, but the PDP answered {deployed}{cause}");
            return Err(problem.about(0, case.request.clone()));
        }
        let got = deployed.unwrap_or(own);
        match &case.expected {
            Some(expected) if expected.checks.min(self.compare).differ(&expected.outcome, &got) => {
                Err(Problem::mismatch(&expected.outcome, got, None).about(0, case.request.clone()))
            }
            _ => Ok(()),
        }
    }
}
