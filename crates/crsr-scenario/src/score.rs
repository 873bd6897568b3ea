//! Which mutants a suite kills: those under which some scenario does not pass.
//!
//! The suite runs once on the policy, and each question that it asked is then put to every mutant:
//!
//! 1. A request that is the whole of its scenario, and of which only the decision and the names of
//!    obligations and advice are checked, goes through the kill engine.
//! 2. For any other, the kill engine says which mutants change what is checked of its response, and only
//!    those are run again, on only the tests that saw it. It kills those under which these do not pass.
//! 3. Each `always` goes to the solver for each mutant.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use crsr_analyse::score::Scorer;
use crsr_circuit::{Circuit, Difference, Faults, Lit, Wiring};
use crsr_generate::coverage::Criteria;
use crsr_kill::{BLOCK, Killer, Plane, Run, Tally, Watcher};
use crsr_mutate::Mutant;
use crsr_solve::{Settings, Solver};
use crsr_xacml::edit::{Change, Edit, Piece};
use crsr_xacml::model::DirectiveKind;
use crsr_xacml::response::{Case, Compare, Expectation};
use crsr_xacml::{Pdp, Policy, Request, Result};
use itertools::Itertools;
use rayon::prelude::*;

use crate::run::deferred::Deferred;
use crate::run::prove::{Property, unexpected};
use crate::run::record::{Check, Question};
use crate::run::{Options, Purpose, Report, Tested};
use crate::suite::{Expected, Member, Suite};

/// Tests that are run again together, since each may depend on what the others were told.
struct Unit<'s> {
    suite: &'s Suite,
    name: Arc<str>,
    positions: Vec<usize>,
}

/// Requests whose tests make the same check.
#[derive(Default)]
struct Asked {
    cases: Vec<Case>,
    /// For each, the index of its unit, if any other change to the response may matter too.
    units: Vec<Option<usize>>,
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
    /// The others, by what their tests check.
    loose: BTreeMap<Check, Asked>,
    units: Vec<Unit<'s>>,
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

    fn add_loose(&mut self, name: &str, request: Request, check: Check, unit: Option<usize>) {
        let (asked, name) =
            (self.loose.entry(check).or_default(), unit.map_or(name, |unit| &self.units[unit].name));
        asked.cases.push(case(name, request, None));
        asked.units.push(unit);
    }

    fn open_unit(&mut self, suite: &'s Suite, name: &str, positions: &[usize]) -> usize {
        self.units.push(Unit { suite, name: name.into(), positions: positions.to_vec() });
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
            match question {
                Question::Rows(rows) => self.exact.push(Exact::Rows(suite, shown.to_owned(), rows)),
                Question::Always(property) => self.properties.push((shown.into(), *property)),
                Question::Exact(request, decision) if unit.is_none() => {
                    self.add_exact(case(shown, request, Some(Expectation::decision(decision))))
                }
                Question::Alone { request, check, checks_more } if unit.is_none() => {
                    unit = checks_more.then(|| self.open_unit(suite, shown, positions));
                    self.add_loose(shown, request, check, unit);
                }
                Question::Exact(request, _) | Question::Alone { request, .. } | Question::Step(request) => {
                    unit.get_or_insert_with(|| self.open_unit(suite, shown, positions));
                    self.add_loose(shown, request, Check::NOTHING, unit);
                }
            }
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
    /// `watcher` hears of a row for each request and each `always`.
    pub fn tally(mut self, scorer: &Scorer<'_>, watcher: &mut dyn Watcher) -> Result<Tally> {
        let (pdp, mutants) = scorer.subject();
        let tally = scorer.run_batches(self.exact.iter_mut().flat_map(Exact::batches), watcher)?;
        if tally.failed > 0 || (self.loose.is_empty() && self.properties.is_empty()) {
            return Ok(tally);
        }
        // These describe only the first step's requests, and would mislead about the whole.
        let tally = Tally { picture: None, redundant: 0, redundant_ids: Vec::new(), ..tally };
        let mut circuit = Circuit::default();
        let wiring = Wiring::new(&mut circuit, pdp.policy());
        let (faults, criteria) =
            (Faults::new(&wiring, Compare::Decision), Criteria::new(&mut circuit, &wiring));
        let mut hunt = Hunt {
            circuit,
            wiring: &wiring,
            faults,
            criteria,
            known: BTreeMap::new(),
            pdp,
            mutants,
            kills: Kills { tally, watcher, hidden: scorer.blind_spots().keys().copied().collect() },
        };
        self.loose.iter().try_for_each(|(check, asked)| hunt.by_requests(check, asked, &self.units))?;
        self.properties
            .iter()
            .try_for_each(|(name, property)| hunt.by_proof(name, property, &self.settings))?;
        Ok(hunt.kills.tally)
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

/// Adds rows of the matrix to a tally, and passes them on.
struct Kills<'w> {
    tally: Tally,
    watcher: &'w mut dyn Watcher,
    /// The mutants under which a name of the suites means another attribute.
    hidden: Vec<usize>,
}

impl Kills<'_> {
    fn add(&mut self, ids: &[String], mut matrix: Vec<Plane>) -> Result<()> {
        self.hidden.iter().for_each(|&index| matrix[index] = Plane::EMPTY);
        let Tally { killers, counts, requests, .. } = &mut self.tally;
        for ((killer, count), kills) in killers.iter_mut().zip(counts).zip(&matrix) {
            *count += kills.count();
            if killer.is_none() {
                *killer =
                    kills.first_row().map(|row| Killer { index: *requests, id: ids[row].as_str().into() });
            }
        }
        self.watcher.block(ids, &matrix)
    }
}

/// Puts to the mutants what the first step could not.
struct Hunt<'a, 'w> {
    circuit: Circuit,
    wiring: &'a Wiring,
    faults: Faults<'a>,
    criteria: Criteria,
    /// What [`Self::differences`] has built.
    known: BTreeMap<(Vec<DirectiveKind>, bool), Vec<Difference>>,
    pdp: &'a Pdp,
    mutants: &'a [Mutant],
    kills: Kills<'w>,
}

fn ids_fix_assignments(policy: &Policy) -> bool {
    let classes = policy.directives().unique_by(|directive| (&directive.id, &directive.assignments));
    classes.map(|directive| &directive.id).all_unique()
}

fn may_change_assignments(edit: &Edit) -> bool {
    match edit {
        Edit::Node(_, Change::AddDirective(_)) => true,
        Edit::Node(_, Change::ReplaceExpr(at, _) | Change::RemoveOperand(at)) => at.variable.is_some(),
        Edit::Node(_, Change::SetChildren(pieces)) => {
            pieces.iter().any(|piece| matches!(piece, Piece::New(rule) if !rule.directives.is_empty()))
        }
        _ => false,
    }
}

impl Hunt<'_, '_> {
    /// For each mutant, where its decision is not expected.
    fn unexpected(&mut self, expected: Expected) -> Vec<Lit> {
        if expected == Expected::ANY {
            return vec![Lit::FALSE; self.mutants.len()];
        }
        let wire = |mutant: &Mutant| {
            let verdict = self.faults.verdict(&mut self.circuit, mutant.edits());
            unexpected(&mut self.circuit, verdict, expected)
        };
        self.mutants.iter().map(wire).collect()
    }

    fn by_requests(&mut self, check: &Check, asked: &Asked, units: &[Unit<'_>]) -> Result<()> {
        let (mut wires, mutants) = (self.failing(check)?, self.mutants);
        if asked.units.iter().any(Option::is_some) {
            wires.extend(self.worth_replaying(&check.kinds)?);
        }
        let (kills, last) = (&mut self.kills, vec![None; mutants.len()]);
        let mut replays = Replays { mutants, units, coming: &asked.units, last, kills };
        let run = Run::new(&mut self.circuit, self.wiring, self.pdp, &wires, self.criteria.goals());
        let ran = run.watch_cases(&asked.cases, &mut replays)?;
        let tally = &mut self.kills.tally;
        tally.requests += ran.requests;
        let coverage = tally.counts[mutants.len()..].iter_mut().zip(&ran.counts[wires.len()..]);
        coverage.for_each(|(sum, count)| *sum += count);
        Ok(())
    }

    /// For each mutant, where it changes the decision, and the names of directives of `kinds` or their values too.
    fn differences(&mut self, kinds: &[DirectiveKind], with_values: bool) -> Result<Vec<Difference>> {
        let Entry::Vacant(entry) = self.known.entry((kinds.to_vec(), with_values)) else {
            return Ok(self.known[&(kinds.to_vec(), with_values)].clone());
        };
        let mut faults = match (kinds, with_values) {
            ([], false) => Faults::new(self.wiring, Compare::Decision),
            ([], true) => Faults::new(self.wiring, Compare::Response),
            (_, false) => Faults::by_id(self.wiring, kinds),
            (_, true) => Faults::of_kinds(self.wiring, kinds),
        };
        // If each id always has the same expressions, names tell all of a mutant that leaves those alone.
        let is_told_by_names = with_values && !kinds.is_empty() && ids_fix_assignments(self.pdp.policy());
        let edits = self.mutants.iter().map(Mutant::edits);
        let edits = edits.map(|edits| {
            if is_told_by_names && !edits.iter().any(may_change_assignments) { &[] } else { edits }
        });
        Ok(entry.insert(faults.differences(&mut self.circuit, edits)?).clone())
    }

    /// For each mutant, where it changes what is left to check: the values in directives of `kinds`, or
    /// with no kinds, anything.
    fn worth_replaying(&mut self, kinds: &[DirectiveKind]) -> Result<Vec<Lit>> {
        let differences = self.differences(kinds, true)?.into_iter();
        Ok(differences
            .map(|found| if kinds.is_empty() { found.any(&mut self.circuit) } else { found.directives })
            .collect())
    }

    /// For each mutant, where it fails a check that the policy passes.
    fn failing(&mut self, Check { kinds, allowed }: &Check) -> Result<Vec<Lit>> {
        let mut differences = match allowed {
            Some(expected) if kinds.is_empty() => return Ok(self.unexpected(*expected)),
            _ => self.differences(kinds, false)?,
        };
        for (difference, wire) in
            differences.iter_mut().zip(allowed.map(|any| self.unexpected(any)).unwrap_or_default())
        {
            difference.decision = wire;
        }
        Ok(differences.into_iter().map(|difference| difference.any(&mut self.circuit)).collect())
    }

    /// A request that breaks the property counts only once the PDP has confirmed it.
    fn by_proof(&mut self, name: &str, property: &Property, settings: &Settings) -> Result<()> {
        let unexpected = self.unexpected(property.expected);
        let covered = property.covers(&mut self.circuit);
        let goals = unexpected.into_iter().map(|wire| self.circuit.all(&[covered, wire])).collect_vec();
        let settled = Solver::new(&[self.pdp.policy()], settings).settle(&mut self.circuit, &goals, &[]);
        let row = self.mutants.iter().zip(settled.answers).map(|(mutant, answer)| {
            let decide = |found: usize| self.pdp.decide_edited(mutant.edits(), &settled.requests[found]);
            let is_killed =
                answer.witness().is_some_and(|found| !property.expected.allows(decide(found).decision));
            Plane::first(is_killed.into())
        });
        let row = row.collect_vec();
        self.kills.add(&[name.to_owned()], row)
    }
}

impl Unit<'_> {
    fn notices(&self, mutant: &Mutant, options: &Options<'_>) -> bool {
        let replayed = self.suite.run_for(Purpose::Replay(mutant.edits(), &self.positions), options);
        replayed.is_some_and(|(root, _)| !root.passed())
    }
}

/// Runs each mutant on the units whose responses it changes, as the matrix goes by.
struct Replays<'a, 'w> {
    mutants: &'a [Mutant],
    units: &'a [Unit<'a>],
    /// The unit of each request that is still to come.
    coming: &'a [Option<usize>],
    /// For each mutant, the unit that it was last run on, and whether that noticed.
    last: Vec<Option<(usize, bool)>>,
    kills: &'a mut Kills<'w>,
}

impl Watcher for Replays<'_, '_> {
    fn wants_matrix(&self) -> bool {
        true
    }

    /// `matrix` has each mutant's unexpected decisions, and then, if any request has a unit, its changed responses.
    fn block(&mut self, ids: &[String], matrix: &[Plane]) -> Result<()> {
        let (coming, options) = (self.coming.split_off(..ids.len()).unwrap_or_default(), Options::default());
        let (unexpected, changed) = matrix.split_at(self.mutants.len());
        let (mut kills, units) = (unexpected.to_vec(), self.units);
        let each = kills.par_iter_mut().zip(changed).zip(&mut self.last).zip(self.mutants);
        each.for_each(|(((kills, changed), last), mutant)| {
            for (row, unit) in (*changed & !*kills).rows().filter_map(|row| Some((row, (*coming.get(row)?)?)))
            {
                let known = last.filter(|&(last, _)| last == unit);
                *last = known.or_else(|| Some((unit, units[unit].notices(mutant, &options))));
                if *last == Some((unit, true)) {
                    kills.insert(row);
                }
            }
        });
        self.kills.add(ids, kills)
    }
}
