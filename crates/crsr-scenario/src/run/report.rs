//! What running a suite found: a tree of verdicts, with the reason for each that is not a pass.

use std::sync::Arc;

use compact_str::CompactString;
use crsr_xacml::{Decision, Diagnostic, Place, Request};
use itertools::Itertools;
use serde::Serialize;

use super::Coverage;
use super::record::Record;
use crate::adapter::Adapter;
use crate::model::{Breach, Change};
use crate::monitor::Evaluation;
use crate::value::Value;
use crate::yaml::At;

/// How a test ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// What should happen did.
    Pass,
    /// It ran, but showed neither that nor the opposite.
    Inconclusive,
    /// What should happen did not.
    Fail,
    /// The test itself could not run.
    Error,
}

impl Verdict {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Pass, Self::Inconclusive, Self::Fail, Self::Error];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["pass", "inconclusive", "fail", "error"][self as usize]
    }
}

/// What a [`Tested`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the words of a suite file")]
pub enum Level {
    Suite,
    Case,
    Scenario,
    Row,
    Request,
}

/// Why something did not pass.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// The verdict that it leads to.
    pub verdict: Verdict,
    /// What went wrong.
    pub message: String,
    /// The step or condition.
    pub place: Option<Place>,
    /// Which part was running: `setup`, `step 2`, `post`.
    pub during: Option<String>,
    /// The row of the table.
    pub row: Option<Place>,
    /// The call that was made, with its inputs.
    pub call: Option<String>,
    /// The request in words; for `always`, the counterexample.
    pub request: Option<String>,
    /// What was expected.
    pub expected: Option<String>,
    /// What came instead.
    pub got: Option<String>,
    /// Where each clause of the model that is broken stands.
    pub clauses: Vec<Place>,
    /// How the state changed.
    pub changes: Vec<Change>,
    /// What to do about an error.
    pub help: Option<String>,
    /// How the policy comes to its decision. Only the first problems of a suite have it.
    pub why: Option<String>,
    #[serde(skip)]
    pub(crate) breaches: Vec<Breach>,
    /// The request to explain, and the index of the policy that decided it.
    #[serde(skip)]
    pub(crate) asked: Option<(usize, Request)>,
}

impl Problem {
    pub(crate) fn new(verdict: Verdict, message: impl Into<String>, place: Option<Place>) -> Box<Self> {
        Box::new(Self {
            verdict,
            message: message.into(),
            place,
            during: None,
            row: None,
            call: None,
            request: None,
            expected: None,
            got: None,
            clauses: Vec::new(),
            changes: Vec::new(),
            help: None,
            why: None,
            breaches: Vec::new(),
            asked: None,
        })
    }

    pub(crate) fn fail(message: impl Into<String>, at: &At) -> Box<Self> {
        Self::new(Verdict::Fail, message, Some(at.place()))
    }

    pub(crate) fn inconclusive(message: impl Into<String>, at: &At) -> Box<Self> {
        Self::new(Verdict::Inconclusive, message, Some(at.place()))
    }

    /// The failure of clauses that do not hold.
    pub(crate) fn breaching(breaches: Vec<Breach>, place: Option<Place>) -> Box<Self> {
        let mut problem = Self::new(Verdict::Fail, breaches.iter().join("; "), place);
        problem.clauses = breaches.iter().map(|breach| breach.at.place()).dedup().collect();
        problem.breaches = breaches;
        problem
    }

    pub(crate) fn mismatch(expected: impl ToString, got: impl ToString, place: Option<Place>) -> Box<Self> {
        let (expected, got) = (expected.to_string(), got.to_string());
        let unseen = if expected == got {
            "; they differ in a type, or in a whole id, category or issuer"
        } else {
            ""
        };
        let mut problem = Self::new(Verdict::Fail, format!("expected {expected}, got {got}{unseen}"), place);
        (problem.expected, problem.got) = (Some(expected), Some(got));
        problem
    }

    /// Adds the request that the policy with this index decided.
    pub(crate) fn about(mut self: Box<Self>, policy: usize, request: Request) -> Box<Self> {
        (self.request, self.asked) = (Some(crsr_solve::in_words(&request)), Some((policy, request)));
        self
    }
}

impl From<Diagnostic> for Box<Problem> {
    fn from(error: Diagnostic) -> Self {
        let mut problem = Problem::new(Verdict::Error, error.message(), error.place().cloned());
        problem.help = error.help().map(str::to_owned);
        problem
    }
}

/// The state after a step.
#[derive(Clone, Debug, Serialize)]
pub struct Snapshot {
    /// The step in words, or `start`.
    pub step: String,
    /// Where it is.
    pub place: Place,
    /// What the policy decided, if it was asked.
    pub decision: Option<Decision>,
    /// How the state differs from that of the snapshot before.
    pub changes: Vec<Change>,
    /// Each state variable's value.
    pub state: Value,
}

/// What a test has to say besides its verdict.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Notes {
    /// What went wrong in its own steps and conditions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    /// What a reader should know, such as a result that nothing checks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// The states that its own steps went through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub snapshots: Vec<Snapshot>,
}

/// A suite, case, scenario, row or request, with its verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Tested {
    /// What it is.
    pub level: Level,
    /// Its name.
    pub name: CompactString,
    /// Where it is; a row is where its scenario is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Arc<Place>>,
    /// The worst verdict at or under it; none if it did not run.
    pub verdict: Option<Verdict>,
    /// Whether it and everything under it ran to the end.
    pub complete: bool,
    /// Boxed, since most rows have none.
    #[serde(flatten)]
    pub(crate) notes: Option<Box<Notes>>,
    /// Its cases, scenarios or rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Tested>,
    /// What it asked, if that was recorded for scoring.
    #[serde(skip)]
    pub(crate) record: Record,
}

static NO_NOTES: Notes = Notes { problems: Vec::new(), remarks: Vec::new(), snapshots: Vec::new() };

impl Tested {
    /// One that ran, with its verdict rolled up from its own problems and its children.
    pub(crate) fn new(level: Level, name: CompactString, notes: Notes, children: Vec<Self>) -> Self {
        let own = notes.problems.iter().map(|problem| problem.verdict);
        let verdicts = own.chain(children.iter().filter_map(|child| child.verdict));
        let is_empty = notes.problems.is_empty() && notes.remarks.is_empty() && notes.snapshots.is_empty();
        Self {
            verdict: Some(verdicts.max().unwrap_or(Verdict::Pass)),
            complete: notes.problems.is_empty() && children.iter().all(|child| child.complete),
            notes: (!is_empty).then(|| Box::new(notes)),
            ..Self::not_run(level, name, children)
        }
    }

    /// A scenario that has problems to tell, or none, and nothing else.
    pub(crate) fn of_problems(name: CompactString, problems: Vec<Problem>) -> Self {
        Self::new(Level::Scenario, name, Notes { problems, ..Notes::default() }, Vec::new())
    }

    pub(crate) fn not_run(level: Level, name: CompactString, children: Vec<Self>) -> Self {
        Self {
            level,
            name,
            place: None,
            verdict: None,
            complete: false,
            notes: None,
            children,
            record: Record::default(),
        }
    }

    pub(crate) fn at(self, at: &At) -> Self {
        Self { place: Some(Arc::new(at.place())), ..self }
    }

    /// Its problems, remarks and snapshots.
    pub fn notes(&self) -> &Notes {
        self.notes.as_deref().unwrap_or(&NO_NOTES)
    }

    /// Whether it passed.
    pub fn passed(&self) -> bool {
        self.verdict == Some(Verdict::Pass)
    }

    /// The verdict of its own steps, if it counts as a test: it has no children, or a problem of its own.
    /// The inner none is a test that did not run.
    pub fn own_verdict(&self) -> Option<Option<Verdict>> {
        let worst = self.notes().problems.iter().map(|problem| problem.verdict).max();
        if self.children.is_empty() { Some(self.verdict) } else { worst.map(Some) }
    }

    /// Shows `visit` itself and everything under it, each as the last of its line of ancestors.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&[&'a Self])) {
        fn descend<'a>(
            line: &mut Vec<&'a Tested>,
            tested: &'a Tested,
            visit: &mut impl FnMut(&[&'a Tested]),
        ) {
            line.push(tested);
            visit(line);
            tested.children.iter().for_each(|child| descend(line, child, visit));
            line.pop();
        }
        descend(&mut Vec::new(), self, visit);
    }

    /// Shows `visit` each problem at or under it, in order.
    pub(crate) fn each_problem(&mut self, visit: &mut impl FnMut(&mut Problem)) {
        self.notes.iter_mut().flat_map(|notes| &mut notes.problems).for_each(&mut *visit);
        self.children.iter_mut().for_each(|child| child.each_problem(visit));
    }
}

/// How many tests had each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "the names of the verdicts")]
pub struct Counts {
    pub pass: usize,
    pub fail: usize,
    pub inconclusive: usize,
    pub error: usize,
    /// After a halt, or under a setup or precondition that failed.
    pub not_run: usize,
}

impl Counts {
    /// Counts the tests at and under each of `tested`.
    pub fn of<'a>(tested: impl IntoIterator<Item = &'a Tested>) -> Self {
        let mut counts = Self::default();
        let mut count = |line: &[&Tested]| match line.last().and_then(|tested| tested.own_verdict()) {
            Some(Some(Verdict::Pass)) => counts.pass += 1,
            Some(Some(Verdict::Fail)) => counts.fail += 1,
            Some(Some(Verdict::Inconclusive)) => counts.inconclusive += 1,
            Some(Some(Verdict::Error)) => counts.error += 1,
            Some(None) => counts.not_run += 1,
            None => {}
        };
        tested.into_iter().for_each(|tested| tested.walk(&mut count));
        counts
    }
}

/// The result of one suite, or of one set of requests.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The verdicts.
    #[serde(flatten)]
    pub root: Tested,
    /// Their numbers.
    pub counts: Counts,
    /// How much of the model was called; empty if it has no operations.
    pub coverage: Vec<Coverage>,
    /// The implementation that performed its calls, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implementation: Option<String>,
    /// How the contracts fared, if they were checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<Evaluation>,
    /// Whether the suite asks for every scenario to be listed.
    #[serde(skip)]
    pub is_detailed: bool,
}

/// Problems in one report that get an explanation.
const EXPLAINED: usize = 100;

impl Report {
    pub(crate) fn new(mut root: Tested, pdps: &[&crsr_xacml::Pdp], adapter: Option<&Adapter>) -> Self {
        let mut left = EXPLAINED;
        root.each_problem(&mut |problem| {
            if let Some((adapter, got)) = adapter.zip(problem.got.as_mut()) {
                (*got, problem.message) = (adapter.redact(got), adapter.redact(&problem.message));
            }
            if let Some((policy, request)) = problem.asked.take().filter(|_| left > 0) {
                problem.why = Some(crsr_xacml::explain::explain(pdps[policy], &request).to_string());
                left -= 1;
            }
        });
        Self {
            counts: Counts::of([&root]),
            root,
            coverage: Vec::new(),
            implementation: None,
            evaluation: None,
            is_detailed: false,
        }
    }
}
