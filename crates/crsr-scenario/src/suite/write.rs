//! Writes requests with their expected results as a suite for people to edit.

use std::fmt::Write;

use crsr_xacml::model::DirectiveKind;
use crsr_xacml::response::{Case, Compare, Expectation, Returned};
use crsr_xacml::suite::{Vocabulary, write_table};
use crsr_xacml::{Diagnostic, Policy, Result};
use itertools::Itertools;
use serde_json::value::RawValue;

use super::expect::DIRECTIVE_KEYS;
use crate::value::Value;
use crate::yaml::{quote, quote_text};

/// A suite with a scenario for each case. `policy_path` is relative to where the suite will be.
///
/// Where the policy has obligations or advice, each scenario expects exactly those of its case.
pub fn write_suite(name: &str, policy_path: &str, policy: &Policy, cases: &[Case]) -> Result<String> {
    // A table names each attribute and checks that its rows mean what the requests do.
    let table = write_table(&Vocabulary::new(policy), cases)?;
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(table.as_bytes()).into_records();
    let rows: Vec<_> = rows.try_collect().map_err(|error| Diagnostic::error("io", error.to_string()))?;
    let mut text = format!("suite: {}\npolicy: {}\nscenarios:\n", quote_text(name), quote_text(policy_path));
    let width = rows[0].len() - 1 - usize::from(cases.iter().any(|case| case.expected.is_some()));
    let kinds = policy.directives().map(|directive| directive.kind).unique().collect_vec();
    for (case, row) in cases.iter().zip(&rows[1..]) {
        let cells = rows[0].iter().zip(row).skip(1).take(width).filter(|(_, cell)| !cell.is_empty());
        let attributes = cells
            .map(|(name, cell)| format!("{}: {}", quote_text(&bag(name).label()), quote(&bag(cell))))
            .join(", ");
        let _ = writeln!(text, "  - scenario: {}\n    request: {{{}}}", quote_text(&case.id), attributes);
        text.extend(case.expected.as_ref().map(|expected| expectation(expected, &kinds)));
    }
    Ok(text)
}

/// One value alone, and any other number of them in a list.
fn compact(values: impl IntoIterator<Item = Value>) -> Value {
    values.into_iter().exactly_one().unwrap_or_else(Iterator::collect)
}

/// The values of a cell, each as it is written there.
fn bag(cell: &str) -> Value {
    let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(cell) else { return Value::infer(cell) };
    let values = items.iter().map(|item| match serde_json::from_str(item.get()) {
        Ok(serde_json::Value::Number(_)) | Err(_) => Value::infer(item.get()),
        Ok(json) => Value::from(&json),
    });
    // Alone, a value with parts would be read as a key such as `includes`.
    if cell.starts_with("[{") { values.collect() } else { compact(values) }
}

fn expectation(expected: &Expectation, kinds: &[DirectiveKind]) -> String {
    let mut text = format!("    expect: {}\n", expected.outcome.decision);
    for (key, kind) in DIRECTIVE_KEYS {
        if expected.checks == Compare::Response && kinds.contains(&kind) {
            let returned = expected.outcome.directives.iter().filter(|returned| returned.kind == kind);
            let returned = returned.map(directive).unique().collect();
            let _ = writeln!(text, "    {key}: {}", quote(&returned));
        }
    }
    text
}

/// Ids are written whole, since a last part would fit another obligation that ends the same.
fn directive(returned: &Returned) -> Value {
    let name = Value::from(&*returned.id);
    if returned.assignments.is_empty() {
        return name;
    }
    let by_id = returned.assignments.iter().into_group_map_by(|assigned| &*assigned.id);
    let assignments = by_id.into_iter().map(|(id, assigned)| {
        (id.into(), compact(assigned.iter().map(|assigned| Value::infer(&assigned.value.to_string()))))
    });
    Value::Map([(name, Value::Map(assignments.collect()))].into_iter().collect())
}
