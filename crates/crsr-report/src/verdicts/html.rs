//! Verdicts as one page, with each scenario's sequence of snapshots.

use std::io::{self, Write};

use askama::Template;
use crsr_scenario::Value;
use crsr_scenario::run::{Counts, Level, Notes, Report, Snapshot, Tested, Verdict};

use super::contracts::summary;
use super::{details, full_name, tally, total, worst};

/// The most tests of a suite that are listed: of those that passed, and of those that did not.
const LISTED: usize = 1000;

#[derive(Template)]
#[template(path = "verdicts.html")]
struct Page<'a> {
    verdict: Verdict,
    counts: Counts,
    suites: Vec<Section<'a>>,
}

struct Section<'a> {
    report: &'a Report,
    entries: Vec<Entry<'a>>,
    unlisted: usize,
}

struct Entry<'a> {
    name: String,
    tested: &'a Tested,
    notes: &'a Notes,
    depth: usize,
}

fn tone(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Pass) => "good",
        Some(Verdict::Fail | Verdict::Error) => "bad",
        Some(Verdict::Inconclusive) => "unsure",
        None => "neutral",
    }
}

impl Entry<'_> {
    fn tone(&self) -> &'static str {
        tone(self.tested.verdict)
    }

    fn verdict(&self) -> &'static str {
        self.tested.verdict.map_or("not run", Verdict::name)
    }

    fn has_notes(&self) -> bool {
        self.notes.problems.len() + self.notes.remarks.len() + self.notes.snapshots.len() > 0
    }
}

fn variables(snapshot: &Snapshot) -> &[(Value, Value)] {
    if let Value::Map(state) = &snapshot.state { state.entries() } else { &[] }
}

fn section(report: &Report) -> Section<'_> {
    let (mut entries, mut counts) = (Vec::new(), [0; 2]);
    report.root.walk(&mut |line| {
        let Some(&tested) = line.last() else { return };
        let count = &mut counts[usize::from(tested.passed() || tested.verdict.is_none())];
        *count += 1;
        if *count <= LISTED {
            let name = if tested.level == Level::Suite { "The suite".to_owned() } else { full_name(line) };
            entries.push(Entry { name, tested, notes: tested.notes(), depth: line.len().saturating_sub(2) });
        }
    });
    entries.retain(|entry| entry.tested.level != Level::Suite || entry.has_notes());
    Section { report, entries, unlisted: counts.iter().map(|count| count.saturating_sub(LISTED)).sum() }
}

/// Writes the HTML report.
pub fn write_html(mut out: impl Write, reports: &[Report]) -> io::Result<()> {
    Page { verdict: worst(reports), counts: total(reports), suites: reports.iter().map(section).collect() }
        .write_into(&mut out)
}
