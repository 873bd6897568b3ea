//! Verdicts for the terminal: what did not pass and why, then a line for each suite.

use std::fmt::Write;

use crsr_scenario::run::{Problem, Report, Snapshot, Tested, Verdict};

use super::{contracts, details, full_name, tally, total};

/// Problems, and remarks, that a suite shows unless its report is detailed.
const SHOWN: usize = 20;

/// A problem's message, then its details.
pub(super) fn problem(problem: &Problem) -> String {
    let lines = details(problem).into_iter().map(|(label, part)| {
        format!("  {label:<9}{}\n", part.trim_end().replace('\n', &format!("\n{:11}", "")))
    });
    format!("{}\n{}", problem.message, lines.collect::<String>())
}

fn step(snapshot: &Snapshot) -> String {
    let decision = snapshot.decision.map(|decision| format!(": {decision}")).unwrap_or_default();
    let changes = snapshot.changes.iter().map(|change| format!("      {change}\n"));
    format!("    {}{decision}\n{}", snapshot.step, changes.collect::<String>())
}

/// What `crsr test` prints.
pub fn text(reports: &[Report]) -> String {
    let mut text: String = reports.iter().map(suite).collect();
    text += &contracts::side_by_side(reports);
    if reports.len() > 1 {
        let _ = writeln!(text, "{} suites: {}", reports.len(), tally(total(reports)));
    }
    text
}

fn suite(report: &Report) -> String {
    let (mut text, mut failures, mut remarks) = (String::new(), 0, 0);
    let limit = if report.is_detailed { usize::MAX } else { SHOWN };
    report.root.walk(&mut |line| {
        let Some(tested) = line.last() else { return };
        let notes = tested.notes();
        failures += usize::from(!notes.problems.is_empty());
        remarks += usize::from(notes.problems.is_empty() && !notes.remarks.is_empty());
        let is_shown = match (&notes.problems[..], &notes.remarks[..]) {
            ([], []) => report.is_detailed,
            ([], _) => remarks <= limit,
            _ => failures <= limit,
        };
        text.extend(is_shown.then(|| entry(line, tested, report.is_detailed)));
    });
    for (count, what) in [(failures, "that did not pass"), (remarks, "with remarks")] {
        text.extend(
            (count > limit).then(|| format!("… and {} more {what}; --verbose shows all\n", count - limit)),
        );
    }
    let incomplete = if report.root.complete { "" } else { " (incomplete)" };
    let _ = writeln!(text, "{}: {}{incomplete}", report.root.name, tally(report.counts));
    for coverage in &report.coverage {
        let missing = if coverage.missing.is_empty() { "" } else { "; missing " };
        let missing = missing.to_owned() + &coverage.missing.join(", ");
        let met = coverage.total - coverage.missing.len();
        let _ = writeln!(text, "  {}: {met} of {}{missing}", coverage.criterion.name(), coverage.total);
    }
    text.extend(report.evaluation.as_ref().map(|found| contracts::text(found, report.is_detailed)));
    text
}

fn entry(line: &[&Tested], tested: &Tested, is_detailed: bool) -> String {
    let notes = tested.notes();
    let verdict = tested.verdict.map_or("not run", Verdict::name).to_uppercase();
    let mut text = format!("{verdict} {}\n", full_name(line));
    text.extend(notes.problems.iter().map(|found| format!("  {}", problem(found))));
    text.extend(notes.remarks.iter().map(|remark| format!("  remark   {remark}\n")));
    // One step says no more than the problem does.
    if !notes.snapshots.is_empty()
        && (is_detailed || (!notes.problems.is_empty() && notes.snapshots.len() > 2))
    {
        text.push_str("  steps\n");
        text.extend(notes.snapshots.iter().map(step));
    }
    text + if notes.problems.is_empty() { "" } else { "\n" }
}
