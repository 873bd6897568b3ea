//! The verdicts of suites and of request files, as text, JSON, JUnit and HTML.

mod contracts;
mod html;
mod text;

use std::io::{self, Write};

use crsr_scenario::run::{Counts, Problem, Report, Tested, Verdict};
pub use html::write_html;
use itertools::Itertools;
pub use text::text;

use crate::junit;

/// The worst verdict of `reports`.
pub fn worst(reports: &[Report]) -> Verdict {
    reports.iter().filter_map(|report| report.root.verdict).max().unwrap_or(Verdict::Error)
}

fn total(reports: &[Report]) -> Counts {
    Counts::of(reports.iter().map(|report| &report.root))
}

/// All that is known of `reports`, ready to be written as JSON.
#[derive(serde::Serialize)]
pub struct Json<'a> {
    verdict: Verdict,
    counts: Counts,
    suites: &'a [Report],
}

/// The JSON form of `reports`.
pub fn json(reports: &[Report]) -> Json<'_> {
    Json { verdict: worst(reports), counts: total(reports), suites: reports }
}

/// `case / scenario / row`, or the suite's own name.
fn full_name(line: &[&Tested]) -> String {
    line.iter().skip(usize::from(line.len() > 1)).map(|tested| &tested.name).join(" / ")
}

/// `3 passed, 1 failed`.
fn tally(counts: Counts) -> String {
    let Counts { pass, fail, inconclusive, error, not_run } = counts;
    let others =
        [(fail, "failed"), (inconclusive, "inconclusive"), (error, "could not run"), (not_run, "not run")];
    let others =
        others.into_iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!(", {count} {words}"));
    format!("{pass} passed{}", others.collect::<String>())
}

/// What is known of a problem besides its message, each part with its label.
fn details(problem: &Problem) -> Vec<(&'static str, String)> {
    let during = problem.during.as_ref().map(|part| format!(" ({part})")).unwrap_or_default();
    let unsaid = |part: &Option<String>| part.clone().filter(|part| !problem.message.contains(part));
    let parts = [
        ("at", problem.place.as_ref().map(|place| format!("{place}{during}"))),
        ("row", problem.row.as_ref().map(ToString::to_string)),
        ("expected", unsaid(&problem.expected)),
        ("got", unsaid(&problem.got)),
        ("call", problem.call.clone()),
        ("request", problem.request.clone()),
    ];
    let clauses = problem.clauses.iter().map(|place| ("clause", Some(place.to_string())));
    let changes = problem.changes.iter().map(|change| ("changed", Some(change.to_string())));
    let reasons = [("why", problem.why.clone()), ("help", problem.help.clone())];
    let all = itertools::chain!(parts, clauses, changes, reasons);
    all.filter_map(|(label, part)| Some((label, part?))).collect()
}

/// Writes JUnit XML. JUnit has no "inconclusive", and only a pass may look like one, so that is a failure.
pub fn write_junit(out: impl Write, reports: &[Report]) -> io::Result<()> {
    let suites = reports.iter().map(|report| {
        let mut cases = Vec::new();
        report.root.walk(&mut |line| cases.extend(junit_case(line)));
        junit::TestSuite { name: report.root.name.as_str().into(), cases }
    });
    junit::write(out, "crsr test", &suites.collect::<Vec<_>>())
}

fn junit_case<'a>(line: &[&'a Tested]) -> Option<junit::TestCase<'a>> {
    let tested = line.last()?;
    let problems = || tested.notes().problems.iter().map(text::problem).collect::<String>();
    let verdict = match tested.own_verdict()? {
        Some(Verdict::Pass) => junit::Verdict::Passed,
        Some(Verdict::Fail) => junit::Verdict::Failed(problems()),
        Some(Verdict::Inconclusive) => junit::Verdict::Failed(format!("inconclusive: {}", problems())),
        Some(Verdict::Error) => junit::Verdict::Error(problems()),
        None => junit::Verdict::Skipped("not run, because of an earlier failure".to_owned()),
    };
    let place = line.iter().rev().find_map(|tested| tested.place.as_deref());
    let place = place.map(|place| (place.path.to_string_lossy(), place.line));
    Some(junit::TestCase { name: full_name(line).into(), place, time: None, verdict })
}
