//! `report.json`, in the mutation-testing report schema that Stryker's viewer and dashboard read.
//!
//! The schema has no "equivalent" or "undecided". They become `Ignored` and `Survived`, each with a
//! reason, so that a viewer counts them as crsr does.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use crsr_analyse::score::{Fate, Score};
use crsr_xacml::{Source, Span};
use serde::Serialize;
use serde_json::{Value, json};

use crate::account::Accounts;
use crate::streamed::{Streamed, write_json};

/// The scores from which a viewer shows green and yellow, when there is no threshold.
const USUAL_THRESHOLDS: (u8, u8) = (80, 60);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a, M> {
    schema_version: &'static str,
    framework: Value,
    thresholds: Value,
    config: Value,
    files: BTreeMap<Cow<'a, str>, File<'a, M>>,
    test_files: Value,
}

#[derive(Serialize)]
struct File<'a, M> {
    language: &'static str,
    source: &'a str,
    mutants: M,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    id: &'a str,
    mutator_name: &'static str,
    description: String,
    location: Location,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    killed_by: Option<[&'a str; 1]>,
}

#[derive(Serialize)]
struct Location {
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

/// Writes every mutant, and the policy's source. `threshold` is the percentage that a run must reach.
pub fn write(out: impl Write, score: &Score<'_>, threshold: Option<f64>) -> io::Result<()> {
    let (accounts, sources) = (&Accounts::new(score), score.policy().sources());
    let mut held = vec![Vec::new(); sources.len()];
    for (index, mutant) in score.mutants.iter().enumerate() {
        held[mutant.span.source.0 as usize].push(index);
    }
    let files = sources.iter().zip(&held).map(|(source, held)| {
        let mutants = Streamed(held.iter().map(move |&index| entry(score, accounts, source, index)));
        (source.path().to_string_lossy(), File { language: "xml", source: source.text(), mutants })
    });
    let (high, low) = threshold.map_or(USUAL_THRESHOLDS, |percent| {
        let low = percent.min(100.0) as u8;
        (low.max(USUAL_THRESHOLDS.0), low)
    });
    let set_aside = score.set_aside.iter().map(|(entry, count)| json!({ "entry": entry, "mutants": count }));
    let report = Report {
        schema_version: "2",
        framework: json!({ "name": "crsr", "version": env!("CARGO_PKG_VERSION") }),
        thresholds: json!({ "high": high, "low": low }),
        config: json!({ "compare": score.compare, "proofs": score.proofs, "setAside": set_aside.collect::<Value>() }),
        files: files.collect(),
        test_files: json!({ "requests": { "tests": killers(score) } }),
    };
    write_json(out, &report)
}

fn entry<'a>(score: &'a Score<'_>, accounts: &Accounts<'_>, source: &Source, index: usize) -> Entry<'a> {
    let mutant = &score.mutants[index];
    let (status, killed_by) = match &score.fates[index] {
        Fate::Killed { first, .. } => ("Killed", Some([&*first.id])),
        Fate::Survived { .. } | Fate::Undecided { .. } => ("Survived", None),
        Fate::Equivalent => ("Ignored", None),
    };
    Entry {
        id: mutant.id(),
        mutator_name: mutant.operator.name(),
        description: mutant.change(score.policy()),
        location: location(source, mutant.span),
        status,
        status_reason: accounts.reason(index),
        killed_by,
    }
}

fn location(source: &Source, span: Span) -> Location {
    let [start, end] = [span.start, span.end].map(|offset| {
        let (line, column) = source.position(offset as usize);
        Position { line, column }
    });
    Location { start, end }
}

/// The requests that `killedBy` names, each once.
fn killers(score: &Score<'_>) -> Value {
    let ids: BTreeSet<&str> = score.tally.killers.iter().flatten().map(|killer| &*killer.id).collect();
    ids.into_iter().map(|id| json!({ "id": id, "name": id })).collect()
}
