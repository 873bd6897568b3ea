//! Which mutants a suite kills: those under which some scenario does not pass.
//!
//! The suite runs once on the policy, and what it asked is then put to the mutants, cheapest first:
//!
//! 1. A request that is the whole of its scenario goes through the kill engine.
//! 2. For any other, the kill engine says which living mutants change its response, and only those
//!    are run again, on only the tests that saw it.
//! 3. Each `always` goes to the solver for each mutant that is left.

use std::collections::BTreeMap;
use std::sync::Arc;

use crsr_analyse::score::Scorer;
use crsr_circuit::{Circuit, Faults, Lit, Wiring};
use crsr_kill::{BLOCK, Killer, Plane, Run, Tally, Watcher};
use crsr_mutate::Mutant;
use crsr_solve::{Settings, Solver};
use crsr_xacml::response::{Case, Compare, Expectation};
use crsr_xacml::{Pdp, Request, Result};
use itertools::Itertools;
use rayon::prelude::*;

use crate::run::deferred::Deferred;
use crate::run::prove::{Property, unexpected};
use crate::run::record::Question;
use crate::run::{Options, Purpose, Report, Tested};
use crate::suite::{Expected, Member, Suite};

/// Tests that are run again together, since each may depend on what the others were told.
struct Unit {
    name: Arc<str>,
    positions: Vec<usize>,
}

/// Requests that each expect one decision.
enum Exact<'s> {
    Cases(Vec<Case>),
    Rows(&'s Suite, String, Box<Deferred>),
}

type Batch<'a> = Box<dyn FnOnce() -> Result<Vec<Case>> + Send + 'a>;

impl Exact<'_> {
    fn batches(&mut self) -> Vec<Batch<'_>> {
        match self {
            Self::Cases(cases) => vec![Box::new(|| Ok(std::mem::take(cases)))],
            Self::Rows(suite, name, rows) => {
                let (suite, name, rows) = (&**suite, &**name, &**rows);
                let batch = |start| {
                    Box::new(move || rows.cases(suite, name, start..rows.count().min(start + BLOCK)))
                        as Batch<'_>
                };
                (0..rows.count()).step_by(BLOCK).map(batch).collect()
            }
        }
    }
}

/// What suites asked of the policy, sorted by how it is put to mutants.
#[derive(Default)]
pub struct Questions<'s> {
    /// Requests whose test passes on one decision.
    exact: Vec<Exact<'s>>,
    /// Requests whose test passes on any of several.
    loose: BTreeMap<Expected, Vec<Case>>,
    /// Other requests, each with the index of its unit.
    replayed: (Vec<Case>, Vec<usize>),
    /// Of those, how many are also among the others.
    repeated: u64,
    units: Vec<(&'s Suite, Unit)>,
    properties: Vec<(Arc<str>, Property)>,
    settings: Settings,
}

fn case(id: &str, request: Request, expected: Option<Expectation>) -> Case {
    Case { id: id.to_owned(), request, expected, place: None }
}

impl<'s> Questions<'s> {
    /// Runs `suites` on their policy, and keeps what they ask. The error is the report of each that does not pass.
    pub fn record(suites: &'s [Suite], settings: &Settings) -> std::result::Result<Self, Vec<Report>> {
        let (mut questions, mut failures) =
            (Self { settings: settings.clone(), ..Self::default() }, Vec::new());
        let options = Options { settings: settings.clone(), ..Options::default() };
        for suite in suites {
            match suite.run_for(Purpose::Record, &options) {
                Some((root, _)) if root.passed() => questions.gather(suite, root, "", &mut Vec::new(), None),
                ran => failures.extend(ran.map(|(root, coverage)| suite.report(root, coverage, &options))),
            }
        }
        if failures.is_empty() { Ok(questions) } else { Err(failures) }
    }

    fn add_exact(&mut self, case: Case) {
        match self.exact.last_mut() {
            Some(Exact::Cases(cases)) if cases.len() < BLOCK => cases.push(case),
            _ => self.exact.push(Exact::Cases(vec![case])),
        }
    }

    fn open_unit(&mut self, suite: &'s Suite, name: &str, positions: &[usize]) -> usize {
        self.units.push((suite, Unit { name: name.into(), positions: positions.to_vec() }));
        self.units.len() - 1
    }

    /// `unit` is that of a test above, if all under it depend on its requests or on each other.
    fn gather(
        &mut self,
        suite: &'s Suite,
        tested: Tested,
        above: &str,
        positions: &mut Vec<usize>,
        mut unit: Option<usize>,
    ) {
        let name = match (above, positions.len()) {
            (_, 0) => String::new(),
            ("", _) => tested.name.to_string(),
            _ => [above, &tested.name].join(" / "),
        };
        let shown = if name.is_empty() { &tested.name } else { name.as_str() };
        if unit.is_none() && is_sequence(suite, positions) {
            unit = Some(self.open_unit(suite, shown, positions));
        }
        for question in tested.record.asked {
            let request = match question {
                Question::Rows(rows) => {
                    self.exact.push(Exact::Rows(suite, shown.to_owned(), rows));
                    continue;
                }
                Question::Always(property) => {
                    self.properties.push((shown.into(), *property));
                    continue;
                }
                Question::Alone { request, expected, checks_directives } if unit.is_none() => {
                    let again = checks_directives.then(|| request.clone());
                    match expected.single() {
                        Some(decision) => {
                            self.add_exact(case(shown, request, Some(Expectation::decision(decision))))
                        }
                        None => self.loose.entry(expected).or_default().push(case(shown, request, None)),
                    }
                    let Some(request) = again else { continue };
                    self.repeated += 1;
                    request
                }
                Question::Alone { request, .. } | Question::Step(request) => request,
            };
            let unit = *unit.get_or_insert_with(|| self.open_unit(suite, shown, positions));
            self.replayed.0.push(case("", request, None));
            self.replayed.1.push(unit);
        }
        for child in tested.children {
            positions.push(child.record.position);
            self.gather(suite, child, &name, positions, unit);
            positions.pop();
        }
    }

    /// The tally for [`Scorer::finish`]. `scorer` is of the suites' policy, and compares at least decisions.
    ///
    /// A table's rows are checked only now, so a row that does not pass is among its failures.
    /// A mutant's count is of the requests that expect one decision; only if none kills it is more tried.
    pub fn tally(mut self, scorer: &Scorer<'_>) -> Result<Tally> {
        let (pdp, mutants) = scorer.subject();
        let mut tally = scorer.run_batches(self.exact.iter_mut().flat_map(Exact::batches))?;
        if tally.failed > 0 || (self.loose.is_empty() && self.units.is_empty() && self.properties.is_empty())
        {
            return Ok(tally);
        }
        for cases in self.loose.values().chain([&self.replayed.0]) {
            let others = scorer.run_cases(cases, &mut ())?;
            tally.requests += others.requests;
            let coverage = tally.counts.iter_mut().zip(others.counts).skip(mutants.len());
            coverage.for_each(|(sum, count)| *sum += count);
        }
        // These describe only the first step's requests, and would mislead about the whole.
        tally = Tally {
            requests: tally.requests - self.repeated,
            picture: None,
            redundant: 0,
            redundant_ids: Vec::new(),
            ..tally
        };
        tally.decision_only = tally.decision_only.saturating_sub(self.repeated);
        let mut circuit = Circuit::default();
        let wiring = Wiring::new(&mut circuit, pdp.policy());
        let faults = Faults::new(&wiring, Compare::Response);
        let mut hunt = Hunt { circuit, wiring: &wiring, faults, pdp, mutants, tally };
        self.loose.iter().try_for_each(|(expected, cases)| hunt.by_decisions(*expected, cases))?;
        hunt.by_replay(&self)?;
        self.properties.iter().for_each(|(name, property)| hunt.by_proof(name, property, &self.settings));
        Ok(hunt.tally)
    }
}

/// Whether the group at `positions` runs its members in sequence.
fn is_sequence(suite: &Suite, positions: &[usize]) -> bool {
    let group = positions.iter().try_fold(&suite.root, |group, &position| match &group.members[position] {
        Member::Case(case) => Some(case),
        Member::Scenario(_) => None,
    });
    group.is_some_and(|group| group.in_sequence)
}

/// The search for killers of the mutants that the first step left alive.
struct Hunt<'a> {
    circuit: Circuit,
    wiring: &'a Wiring,
    faults: Faults<'a>,
    pdp: &'a Pdp,
    mutants: &'a [Mutant],
    tally: Tally,
}

impl Hunt<'_> {
    fn living(&self) -> Vec<usize> {
        self.tally.killers.iter().positions(Option::is_none).collect()
    }

    fn kill(&mut self, mutant: usize, id: Arc<str>, count: u64) {
        self.tally.killers[mutant] = Some(Killer { index: self.tally.requests, id });
        self.tally.counts[mutant] = count;
    }

    /// For each of `living`, where its decision is not expected.
    fn unexpected(&mut self, living: &[usize], expected: Expected) -> Vec<Lit> {
        let wire = |&mutant: &usize| {
            let verdict = self.faults.verdict(&mut self.circuit, self.mutants[mutant].edits());
            unexpected(&mut self.circuit, verdict, expected)
        };
        living.iter().map(wire).collect()
    }

    fn by_decisions(&mut self, expected: Expected, cases: &[Case]) -> Result<()> {
        let living = self.living();
        let wires = self.unexpected(&living, expected);
        let found = Run::new(&mut self.circuit, self.wiring, self.pdp, &wires, &[]).tally_cases(cases)?;
        for ((mutant, killer), count) in living.into_iter().zip(found.killers).zip(found.counts) {
            killer.into_iter().for_each(|killer| self.kill(mutant, killer.id, count));
        }
        Ok(())
    }

    fn by_replay(&mut self, questions: &Questions<'_>) -> Result<()> {
        let ((cases, units), living) = (&questions.replayed, self.living());
        if cases.is_empty() {
            return Ok(());
        }
        let edits = living.iter().map(|&mutant| self.mutants[mutant].edits()).collect_vec();
        let differences = self.faults.differences(&mut self.circuit, edits.iter().copied())?;
        let wires = differences.into_iter().map(|difference| difference.any(&mut self.circuit)).collect_vec();
        let mut replays =
            Replays { questions, edits: &edits, units, progress: vec![Progress::default(); living.len()] };
        let run = Run::new(&mut self.circuit, self.wiring, self.pdp, &wires, &[]);
        run.tally(cases.chunks(BLOCK).map(|block| move || Ok(block.to_vec())), &mut replays)?;
        for (mutant, progress) in living.into_iter().zip(replays.progress) {
            if let Progress { last: Some(unit), is_killed: true } = progress {
                self.kill(mutant, questions.units[unit].1.name.clone(), 1);
            }
        }
        Ok(())
    }

    /// A request that breaks the property counts only once the PDP has confirmed it.
    fn by_proof(&mut self, name: &Arc<str>, property: &Property, settings: &Settings) {
        let living = self.living();
        let unexpected = self.unexpected(&living, property.expected);
        let covered = property.covers(&mut self.circuit);
        let goals = unexpected.into_iter().map(|wire| self.circuit.all(&[covered, wire])).collect_vec();
        let settled = Solver::new(&[self.pdp.policy()], settings).settle(&mut self.circuit, &goals, &[]);
        for (mutant, answer) in living.into_iter().zip(settled.answers) {
            let decide =
                |found: usize| self.pdp.decide_edited(self.mutants[mutant].edits(), &settled.requests[found]);
            if answer.witness().is_some_and(|found| !property.expected.allows(decide(found).decision)) {
                self.kill(mutant, name.clone(), 1);
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// The unit that the mutant was last run on.
    last: Option<usize>,
    is_killed: bool,
}

/// Runs each mutant on the units whose responses it changes, as the matrix goes by.
struct Replays<'a> {
    questions: &'a Questions<'a>,
    edits: &'a [&'a [crsr_xacml::edit::Edit]],
    /// The unit of each request that is still to come.
    units: &'a [usize],
    progress: Vec<Progress>,
}

impl Watcher for Replays<'_> {
    fn wants_matrix(&self) -> bool {
        true
    }

    fn block(&mut self, ids: &[String], matrix: &[Plane]) -> Result<()> {
        let (units, options) = (self.units.split_off(..ids.len()).unwrap_or_default(), Options::default());
        self.progress.par_iter_mut().zip(matrix).zip(self.edits).for_each(|((progress, changed), edits)| {
            for unit in changed.rows().filter_map(|row| units.get(row).copied()) {
                if !progress.is_killed && progress.last.replace(unit) != Some(unit) {
                    let (suite, Unit { positions, .. }) = &self.questions.units[unit];
                    let replayed = suite.run_for(Purpose::Replay(edits, positions), &options);
                    progress.is_killed = replayed.is_some_and(|(root, _)| !root.passed());
                }
            }
        });
        Ok(())
    }
}
