//! Runs suites.
//!
//! Scenarios and rows run on the current `rayon` pool, each on its own copy of the state, and are
//! reported in the suite's order. So the report does not depend on the threads.

mod ask;
mod coverage;
pub(crate) mod deferred;
mod fixture;
pub(crate) mod prove;
pub(crate) mod record;
mod report;
pub mod requests;
mod schedule;
mod steps;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use coverage::Calls;
pub use coverage::{Coverage, Criterion};
use crsr_solve::Settings;
use crsr_xacml::edit::Edit;
use deferred::Deferred;
use itertools::Itertools;
use rayon::prelude::*;
use record::{Question, Record};
pub use report::{Counts, Level, Notes, Problem, Report, Snapshot, Tested, Verdict};
use schedule::Schedule;
use steps::{Run, World};

use crate::adapter::Adapter;
use crate::monitor::Live;
use crate::suite::{Group, Member, Rows, Scenario, Suite};

/// The most interleavings of one scenario that are run.
const MAX_INTERLEAVINGS: usize = 10_000;
/// Rows after this many keep their snapshots only if they do not pass.
const ROWS_WITH_SNAPSHOTS: usize = 100;

/// How to run a suite.
#[derive(Clone, Default)]
pub struct Options<'a> {
    /// The deployed PDP to ask in place of the built-in one.
    pub adapter: Option<&'a Adapter>,
    /// What performs the responsibilities of the model's contracts. Tests then run one at a time.
    pub implementation: Option<&'a Live>,
    /// Runs only the scenarios whose full name, `case / scenario`, holds one of these in any letter case.
    pub filters: &'a [String],
    /// Stops at the first test that does not pass, whatever the suite says.
    pub halts: bool,
    /// Records every step, whatever the suite says.
    pub is_detailed: bool,
    /// Keeps snapshots only for the tests that do not pass, unless every step is recorded.
    pub is_brief: bool,
    /// What proofs of `always` may assume and spend.
    pub settings: Settings,
}

/// Why a suite is being run.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Test,
    /// To keep what each test asks.
    Record,
    /// To see whether the tests under a line of positions notice a mutant. Proofs are passed over.
    Replay(&'a [Edit], &'a [usize]),
}

/// What all the tests of one run share.
struct Runner<'a> {
    suite: &'a Suite,
    options: &'a Options<'a>,
    purpose: Purpose<'a>,
    calls: Calls,
    halts: bool,
    is_halted: AtomicBool,
}

/// Where a case or scenario is in its suite.
#[derive(Clone, Copy)]
struct Position<'a> {
    depth: usize,
    /// The names above it, in lower case, each followed by ` / `.
    prefix: &'a str,
    /// Whether it runs whatever the filters say, since a later test builds on it.
    is_needed: bool,
}

impl Suite {
    /// Runs it. There is no report if the filters leave nothing to run.
    pub fn run(&self, options: &Options<'_>) -> Option<Report> {
        let (mut root, coverage) = Adapter::bound(options.adapter, || self.run_for(Purpose::Test, options))?;
        let Some(live) = options.implementation else { return Some(self.report(root, coverage, options)) };
        let (last, evaluation) = live.finish();
        (root.verdict, root.name) =
            (root.verdict.max(last.verdict), format!("{} on {}", root.name, live.name()).into());
        root.children.push(last);
        let (implementation, evaluation) = (Some(live.name().to_owned()), Some(evaluation));
        Some(Report { implementation, evaluation, ..self.report(root, coverage, options) })
    }

    pub(crate) fn report(&self, root: Tested, coverage: Vec<Coverage>, options: &Options<'_>) -> Report {
        let pdps = self.model.policies.all().iter().map(|loaded| &loaded.pdp).collect_vec();
        Report {
            coverage,
            is_detailed: self.is_detailed || options.is_detailed,
            ..Report::new(root, &pdps, options.adapter)
        }
    }

    pub(crate) fn run_for(
        &self,
        purpose: Purpose<'_>,
        options: &Options<'_>,
    ) -> Option<(Tested, Vec<Coverage>)> {
        let runner = Runner {
            suite: self,
            options,
            purpose,
            calls: Calls::new(&self.model),
            halts: self.halts || options.halts || matches!(purpose, Purpose::Replay(..)),
            is_halted: false.into(),
        };
        let top = Position { depth: 0, prefix: "", is_needed: options.filters.is_empty() };
        runner.selected(&self.root, top).first()?;
        let root = runner.group(&self.root, &mut World::new(self), top);
        Some((root, runner.calls.coverage(&self.model)))
    }
}

impl Runner<'_> {
    /// In a replay, the one member or row at this depth that runs.
    fn only(&self, depth: usize) -> Option<usize> {
        if let Purpose::Replay(_, positions) = self.purpose { positions.get(depth).copied() } else { None }
    }

    fn matches(&self, member: &Member, prefix: &str) -> bool {
        let name = format!("{prefix}{}", member.fixture().name.to_lowercase());
        match member {
            Member::Case(case) => {
                case.members.iter().any(|member| self.matches(member, &format!("{name} / ")))
            }
            Member::Scenario(_) => {
                self.options.filters.iter().any(|filter| name.contains(&filter.to_lowercase()))
            }
        }
    }

    /// The index of each member that runs.
    fn selected(&self, group: &Group, position: Position<'_>) -> Vec<usize> {
        if let Some(only) = self.only(position.depth) {
            return vec![only];
        }
        let selected = group
            .members
            .iter()
            .positions(|member| position.is_needed || self.matches(member, position.prefix));
        let selected = selected.collect_vec();
        match selected.last() {
            Some(&last) if group.in_sequence => (0..=last).collect(),
            _ => selected,
        }
    }

    /// Runs `count` tests: in parallel, unless the first that does not pass must be the last,
    /// or they share an implementation.
    fn each(&self, count: usize, run: impl Fn(usize) -> Tested + Sync + Send) -> Vec<Tested> {
        if self.halts || self.options.implementation.is_some() {
            (0..count).map(run).collect()
        } else {
            (0..count).into_par_iter().map(run).collect()
        }
    }

    fn finished(&self, tested: Tested) -> Tested {
        if self.halts && !tested.passed() {
            self.is_halted.store(true, Relaxed);
        }
        tested
    }

    fn group(&self, group: &Group, world: &mut World, position: Position<'_>) -> Tested {
        let (selected, mut schedule) = (self.selected(group, position), Schedule::default());
        let mut run = Run::new(self, world, &mut schedule, &group.fixture);
        let mut children = None;
        run.within(|run| {
            children = Some(self.members(group, &selected, run.world, position));
            let ran = children.iter().flatten().all(|child| child.verdict.is_some());
            if ran
                && position.depth == 0
                && position.is_needed
                && !matches!(self.purpose, Purpose::Replay(..))
            {
                self.check_coverage()?;
            }
            Ok(ran)
        });
        let children = children
            .unwrap_or_else(|| selected.iter().map(|&index| not_run(&group.members[index])).collect());
        let level = if position.depth == 0 { Level::Suite } else { Level::Case };
        self.finished(run.into_tested(level, (*group.fixture.name).into(), children).at(&group.fixture.at))
    }

    fn members(
        &self,
        group: &Group,
        selected: &[usize],
        world: &mut World,
        position: Position<'_>,
    ) -> Vec<Tested> {
        let run = |index: usize, world: &mut World| {
            let member = &group.members[index];
            let prefix = format!("{}{} / ", position.prefix, member.fixture().name.to_lowercase());
            let is_needed = position.is_needed || (group.in_sequence && Some(&index) != selected.last());
            let inner = Position { depth: position.depth + 1, prefix: &prefix, is_needed };
            let mut tested = match member {
                _ if self.is_halted.load(Relaxed) => not_run(member),
                Member::Case(case) => self.group(case, world, inner),
                Member::Scenario(scenario) => self.scenario(scenario, world, inner.depth),
            };
            tested.record.position = index;
            tested
        };
        if group.in_sequence {
            return selected.iter().map(|&index| run(index, world)).collect();
        }
        self.each(selected.len(), |at| run(selected[at], &mut world.clone()))
    }

    fn check_coverage(&self) -> Result<(), Box<Problem>> {
        let coverage = self.calls.coverage(&self.suite.model);
        for (criterion, at) in &self.suite.coverage {
            let cause = match coverage.iter().find(|found| found.criterion == *criterion) {
                Some(found) if found.missing.is_empty() => continue,
                Some(found) => format!("missing: {}", found.missing.join(", ")),
                None if *criterion == Criterion::AllActors => "no model gives it `actors` to cover".into(),
                None => "no model gives it `operations` to cover".into(),
            };
            return Err(Problem::fail(format!("{} is not met; {cause}", criterion.name()), at));
        }
        Ok(())
    }

    /// Rows all start from `world`, and leave it as it is.
    fn scenario(&self, scenario: &Scenario, world: &mut World, depth: usize) -> Tested {
        let (name, at) = ((*scenario.fixture.name).into(), &scenario.fixture.at);
        let tested = match scenario.data.rows(&self.suite.model, world.env(), at) {
            Ok(None) => self.interleavings(scenario, world, Level::Scenario, name),
            Ok(Some(rows))
                if matches!(self.purpose, Purpose::Record)
                    && let Some(rows) = Deferred::new(self.suite, scenario, &rows, world) =>
            {
                let record = Record { position: 0, asked: vec![Question::Rows(Box::new(rows))] };
                Tested { record, ..Tested::of_problems(name, Vec::new()) }
            }
            Ok(Some(rows)) => {
                let (first, count) = self
                    .only(depth)
                    .map_or((0, rows.count()), |only| (only, usize::from(only < rows.count())));
                let rows = self.each(count, |index| self.row(scenario, &rows, first + index, world));
                Tested::new(Level::Scenario, name, Notes::default(), rows)
            }
            Err(error) => Tested::of_problems(name, vec![*Box::from(error)]),
        };
        self.finished(tested.at(at))
    }

    fn row(&self, scenario: &Scenario, rows: &Rows, index: usize, start: &World) -> Tested {
        if self.is_halted.load(Relaxed) {
            return Tested::not_run(Level::Row, rows.label(index), Vec::new());
        }
        let mut world = start.clone();
        world.take_row(rows, index);
        let mut tested = self.interleavings(scenario, &mut world, Level::Row, rows.label(index));
        tested.record.position = index;
        tested.each_problem(&mut |problem| problem.row = rows.place(index));
        if let (true, Some(notes)) = (index >= ROWS_WITH_SNAPSHOTS && tested.passed(), &mut tested.notes) {
            notes.snapshots = Vec::new();
        }
        self.finished(tested)
    }

    /// Runs a scenario once for each order of its parallel steps.
    ///
    /// A good scenario must pass in every order. One that `violates` something must do so in at least one.
    fn interleavings(
        &self,
        scenario: &Scenario,
        world: &mut World,
        level: Level,
        name: compact_str::CompactString,
    ) -> Tested {
        let (mut schedule, mut asked) = (Schedule::default(), Vec::new());
        let start = scenario.has_branches().then(|| world.clone());
        let mut count = 0;
        loop {
            count += 1;
            let mut run = Run::new(self, world, &mut schedule, &scenario.fixture);
            let has_violated = run.scenario(scenario);
            let is_settled = has_violated || !run.notes.problems.is_empty();
            asked.append(&mut run.asked);
            let Some(start) = start.as_ref().filter(|_| !is_settled && run.schedule.advance()) else {
                run.conclude(scenario, has_violated, count);
                run.asked = asked;
                return run.into_tested(level, name, Vec::new());
            };
            if count == MAX_INTERLEAVINGS {
                let message =
                    format!("only the first {MAX_INTERLEAVINGS} orders of its parallel steps were run");
                run.notes.problems.push(*Problem::inconclusive(message, &scenario.fixture.at));
                return run.into_tested(level, name, Vec::new());
            }
            world.clone_from(start);
        }
    }
}

fn not_run(member: &Member) -> Tested {
    let (level, children) = match member {
        Member::Case(case) => (Level::Case, case.members.iter().map(not_run).collect()),
        Member::Scenario(_) => (Level::Scenario, Vec::new()),
    };
    Tested::not_run(level, (*member.fixture().name).into(), children).at(&member.fixture().at)
}
