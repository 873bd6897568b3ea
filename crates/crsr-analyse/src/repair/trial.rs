//! Runs the tests on many edited policies at once.

use crsr_circuit::{Circuit, Faults, Lit, Wiring};
use crsr_xacml::edit::Edit;
use crsr_xacml::response::{Case, Compare};
use crsr_xacml::{Decision, Outcome, Pdp, Policy, Request, Result};

use crate::rows::{Rows, complement, rows_where, simulate};

/// How many edited policies are run together, which bounds the memory for their wires.
const BATCH: usize = 4096;

/// The tests, each of which expects a result.
pub(super) struct Tests<'a> {
    pub cases: Vec<&'a Case>,
    pub requests: Vec<&'a Request>,
    /// By decision, the tests that accept it.
    accepting: [Rows; 4],
    /// The tests that look at obligations and advice, and those of them that expect some.
    checking_directives: Rows,
    expecting_directives: Rows,
}

impl<'a> Tests<'a> {
    pub fn new(cases: Vec<&'a Case>) -> Self {
        let expecting = |test: &dyn Fn(Compare, &Outcome) -> bool| {
            let expected = |row: usize| cases[row].expected.as_ref();
            rows_where(cases.len(), |row| {
                expected(row).is_some_and(|wanted| test(wanted.checks, &wanted.outcome))
            })
        };
        let accepting = |decision| {
            let given = Outcome { decision, ..Outcome::default() };
            expecting(&|checks, outcome| !checks.min(Compare::Decision).differ(outcome, &given))
        };
        Self {
            requests: cases.iter().map(|case| &case.request).collect(),
            accepting: Decision::ALL.map(accepting),
            checking_directives: expecting(&|checks, _| checks == Compare::Response),
            expecting_directives: expecting(&|checks, outcome| {
                checks == Compare::Response && !outcome.directives.is_empty()
            }),
            cases,
        }
    }

    /// Whether the PDP fails one test after `edits`.
    pub fn fails(&self, row: usize, pdp: &Pdp, edits: &[Edit]) -> bool {
        let Case { request, expected, .. } = self.cases[row];
        expected.as_ref().is_some_and(|expected| !expected.is_met_by(&pdp.decide_edited(edits, request)))
    }
}

/// One policy under test.
pub(super) struct Trial<'a> {
    pub tests: &'a Tests<'a>,
    pub pdp: &'a Pdp,
    pub wiring: &'a Wiring,
    pub circuit: Circuit,
    /// The tests that it fails as it is.
    pub failing: Rows,
    faults: Faults<'a>,
    has_directives: bool,
}

impl<'a> Trial<'a> {
    /// `wiring` is of the policy of `pdp`, in `circuit`.
    pub fn new(tests: &'a Tests<'a>, pdp: &'a Pdp, wiring: &'a Wiring, circuit: Circuit) -> Self {
        let compare =
            if tests.checking_directives.is_clear() { Compare::Decision } else { Compare::Response };
        Self {
            tests,
            pdp,
            wiring,
            circuit,
            failing: rows_where(tests.cases.len(), |row| tests.fails(row, pdp, &[])),
            faults: Faults::new(wiring, compare),
            has_directives: pdp.policy().directives().next().is_some(),
        }
    }

    pub fn policy(&self) -> &'a Policy {
        self.pdp.policy()
    }

    /// For each wire, the tests on which it is true.
    pub fn on_tests(&self, wires: &[Lit]) -> Result<Vec<Rows>> {
        simulate(&self.circuit, wires, &self.tests.requests, self.pdp.environment())
    }

    /// The items that change the response to some failing test, or to all if `must_fix_all`, when one
    /// or another of their lists of edits is made. Only those can help, and they are few.
    pub fn promising<T, E: AsRef<[Edit]>>(
        &mut self,
        mut items: Vec<T>,
        must_fix_all: bool,
        lists: impl Fn(&T) -> Vec<E>,
    ) -> Result<Vec<T>> {
        let mut wires = Vec::with_capacity(items.len());
        for item in &items {
            let change =
                |edits: &E| self.faults.difference(&mut self.circuit, edits.as_ref()).any(&mut self.circuit);
            let changes: Vec<Lit> = lists(item).iter().map(change).collect();
            wires.push(self.circuit.any(&changes));
        }
        let rows: Vec<usize> = self.failing.ones().collect();
        let failing: Vec<_> =
            super::spread(rows.into_iter(), crsr_kill::BLOCK).map(|row| self.tests.requests[row]).collect();
        let mut changed = simulate(&self.circuit, &wires, &failing, self.pdp.environment())?.into_iter();
        items.retain(|_| {
            changed.next().is_some_and(|rows| if must_fix_all { rows.is_full() } else { !rows.is_clear() })
        });
        Ok(items)
    }

    /// For each list of edits, the tests that fail after it.
    pub fn failing_after(&mut self, lists: &[&[Edit]]) -> Result<Vec<Rows>> {
        let mut failing = Vec::with_capacity(lists.len());
        for batch in lists.chunks(BATCH) {
            let mut wires = Vec::new();
            for edits in batch {
                let verdict = self.faults.verdict(&mut self.circuit, edits);
                wires.extend(Decision::ALL.map(|decision| self.circuit.is_decision(verdict, decision)));
                wires.push(self.faults.difference(&mut self.circuit, edits).any(&mut self.circuit));
            }
            let rows = self.on_tests(&wires)?;
            failing.extend(
                batch.iter().zip(rows.chunks(5)).map(|(edits, rows)| self.judge(edits, &rows[..4], &rows[4])),
            );
        }
        Ok(failing)
    }

    /// The circuit has the decision, and whether the response `changed`. Only where a failing test's
    /// response changes must the PDP say whether the new obligations and advice are the right ones.
    fn judge(&self, edits: &[Edit], decisions: &[Rows], changed: &Rows) -> Rows {
        let Tests { accepting, checking_directives, expecting_directives, .. } = self.tests;
        let mut passing = Rows::with_capacity(changed.len());
        decisions.iter().zip(accepting).for_each(|(given, accepted)| passing |= given & accepted);
        let mut in_doubt = &(&passing & &self.failing) & changed;
        in_doubt &= if self.has_directives { checking_directives } else { expecting_directives };
        in_doubt.difference_with(
            &(&decisions[Decision::NotApplicable as usize] | &decisions[Decision::Indeterminate as usize]),
        );
        let mut failing = complement(&passing);
        failing |= &(&self.failing ^ changed) & checking_directives;
        failing.extend(in_doubt.ones().filter(|&row| self.tests.fails(row, self.pdp, edits)));
        failing
    }

    /// For each list of edits, which of `requests` are permitted after it.
    pub fn permitted_after(&mut self, lists: &[&[Edit]], requests: &[&Request]) -> Result<Vec<Rows>> {
        let wires: Vec<Lit> =
            lists.iter().map(|edits| self.faults.verdict(&mut self.circuit, edits).permit).collect();
        simulate(&self.circuit, &wires, requests, self.pdp.environment())
    }
}
