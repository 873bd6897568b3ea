//! How the contracts fared, and how several implementations compare.

use std::fmt::Write;

use crsr_scenario::binding::{Basis, Binding};
use crsr_scenario::contract::Tally;
use crsr_scenario::monitor::{Evaluation, Metric};
use crsr_scenario::run::{Report, Verdict};
use indexmap::IndexMap;
use itertools::Itertools;

use super::full_name;

fn metric(Metric { contract, name, count, min, mean, max, .. }: &Metric) -> String {
    let figures =
        if *count == 0 { String::new() } else { format!(", min {min:.3}, mean {mean:.3}, max {max:.3}") };
    format!("metric {contract} / {name}: count {count}{figures}")
}

/// All but the table of clauses, a line each.
pub(super) fn summary(found: &Evaluation) -> Vec<String> {
    let mut lines = vec![format!("events checked: {}; scenarios still open: {}", found.events, found.open)];
    if !found.ignored.is_empty() {
        let names = found.ignored.iter().map(|(name, count)| format!("{count} {}", name.escape_debug()));
        lines.push(format!("events that the model does not know: {}", names.format(", ")));
    }
    if !found.bindings.is_empty() {
        let bases =
            [(Basis::Name, "by name"), (Basis::Signature, "by signature"), (Basis::File, "from the file")];
        let bound = |basis| found.bindings.iter().filter(move |binding| binding.by == basis);
        let counts = bases.into_iter().map(|(by, words)| format!("{} {words}", bound(by).count()));
        lines.push(format!("bindings: {}", counts.format(", ")));
        for Binding { name, operation, .. } in bound(Basis::Signature) {
            lines.push(format!("bound by signature alone: {name} to {operation}"));
        }
    }
    let unchecked = found.clauses.iter().filter(|tally| tally.held + tally.failed + tally.undecided == 0);
    let unchecked = unchecked.map(|tally| format!("{} / {}", tally.contract, tally.clause)).join(", ");
    lines.extend((!unchecked.is_empty()).then(|| format!("never checked: {unchecked}")));
    lines.extend(found.metrics.iter().map(metric));
    lines.extend(found.reports.iter().map(|(name, value)| format!("{name}: {}", value.label())));
    lines
}

/// Only a detailed report lists the clauses that always held.
pub(super) fn text(found: &Evaluation, is_detailed: bool) -> String {
    let listed = found.clauses.iter().filter(|tally| is_detailed || tally.failed + tally.undecided > 0);
    let clauses = listed.map(|Tally { contract, clause, place, held, failed, undecided }| {
        format!("{contract} / {clause}: {held} held, {failed} failed, {undecided} undecided ({place})")
    });
    clauses.chain(summary(found)).map(|line| format!("  {line}\n")).collect()
}

/// A column for each implementation, if there are several, and a row for each test.
pub(super) fn side_by_side(reports: &[Report]) -> String {
    let mut columns = IndexMap::<&str, IndexMap<String, &str>>::new();
    for report in reports {
        let Some(implementation) = &report.implementation else { continue };
        let (column, suite) = (columns.entry(implementation).or_default(), &report.root.name);
        let suite = suite.trim_suffix(&format!(" on {implementation}"));
        report.root.walk(&mut |line| {
            if let Some(verdict) = line.last().and_then(|tested| tested.own_verdict()) {
                let test =
                    if line.len() > 1 { format!("{suite} / {}", full_name(line)) } else { suite.to_owned() };
                column.insert(test, verdict.map_or("not run", Verdict::name));
            }
        });
    }
    if columns.len() < 2 {
        return String::new();
    }
    let width = |(name, column): (&&str, &IndexMap<String, &str>)| {
        column.values().chain([name]).map(|cell| cell.len()).max()
    };
    let widths: Vec<usize> = columns.iter().filter_map(width).collect();
    let row = |cells: Vec<&str>| {
        cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>()
    };
    let mut text = format!("\n{}\n", row(columns.keys().copied().collect()).trim_end());
    for test in columns.values().flat_map(IndexMap::keys).unique() {
        let cells = columns.values().map(|column| *column.get(test).unwrap_or(&"-"));
        let _ = writeln!(text, "{}{test}", row(cells.collect()));
    }
    text + "\n"
}
