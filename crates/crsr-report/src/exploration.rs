//! The result of a search, for the terminal.

use std::fmt::Write;

use crsr_scenario::explore::{Covered, Cut, Exploration, Property, Status, Step};

use crate::summary::counted;

/// A longer trace shows only this many of its last steps.
const SHOWN: usize = 50;

fn trace(trace: &[Step]) -> String {
    let hidden = trace.len().saturating_sub(SHOWN);
    let mut text = if hidden > 0 { format!("  … {}\n", counted(hidden, "step")) } else { String::new() };
    for (index, step) in trace.iter().enumerate().skip(hidden) {
        let _ = writeln!(text, "  {}. {}: {}", index + 1, step.text, step.decision);
        text.extend(step.changes.iter().map(|change| format!("       {change}\n")));
    }
    text
}

fn property(Property { name, place, status, trace: found, .. }: &Property) -> String {
    match found.as_deref() {
        Some([]) => format!("BROKEN   {name} in the first state ({place})\n"),
        Some(found) => {
            format!("BROKEN   {name} in {} ({place})\n{}", counted(found.len(), "step"), trace(found))
        }
        None if *status == Status::Safe => format!("safe     {name}\n"),
        None => format!("unknown  {name}\n"),
    }
}

fn covered(covered: &Covered, width: usize) -> String {
    let kinds = covered.transitions.iter().map(|kind| {
        let actor = kind.actor.text().map(|actor| format!(" as {actor}")).unwrap_or_default();
        format!("{} {}{actor}", kind.count, kind.decision)
    });
    let kinds = kinds.collect::<Vec<_>>().join(", ");
    let kinds = if kinds.is_empty() { "its preconditions never held" } else { &kinds };
    format!("  {:width$}  {kinds}\n", covered.operation)
}

fn cut(cut: Cut) -> &'static str {
    match cut {
        Cut::Depth => "it reached its bound on depth (--depth)",
        Cut::States => "it reached its bound on states (--max-states)",
        Cut::Memory => "it reached its bound on memory (--max-memory)",
        Cut::StateSize => "a state grew past the bound on the size of one",
        Cut::FirstFinding => "it stopped at its first finding (--first)",
    }
}

/// What `crsr explore` prints.
pub fn text(found: &Exploration) -> String {
    let mut text: String = found.properties.iter().map(property).collect();
    if found.properties.is_empty() {
        text.push_str("The model has no invariants or postconditions to check.\n");
    }
    let permitted = found.coverage.iter().filter(|covered| covered.permitted).count();
    let _ = writeln!(text, "\nOperations permitted: {permitted} of {}. Transitions:", found.coverage.len());
    let width = found.coverage.iter().map(|covered| covered.operation.chars().count()).max().unwrap_or(0);
    text.extend(found.coverage.iter().map(|operation| covered(operation, width)));
    let Exploration { model, states, transitions, depth, .. } = found;
    let _ = writeln!(text, "\n{model}: {states} states, {transitions} transitions, depth {depth}.");
    let cuts: Vec<&str> = found.stopped_by.iter().copied().map(cut).collect();
    if found.complete {
        text + "The search is complete.\n"
    } else {
        text + &format!("The search is incomplete, and proves nothing: {}.\n", cuts.join("; "))
    }
}
