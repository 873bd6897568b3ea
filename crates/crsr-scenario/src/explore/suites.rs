//! Writes traces as suites, which pass for as long as the model and its policy behave as they did.

use std::fmt::Write;

use itertools::Itertools;

use super::{Exploration, Step};
use crate::model::{Model, with_actor};
use crate::value::Value;
use crate::yaml::{quote, quote_text};

/// What a suite refers to, relative to where it will be.
#[derive(Clone, Copy)]
pub struct Paths<'a> {
    /// The model.
    pub model: &'a str,
    /// The policy that stood in for the model's own.
    pub policy: Option<&'a str>,
}

fn head(model: &Model, name: &str, paths: Paths<'_>) -> String {
    let mut text = format!("suite: {}\nmodel: {}\n", quote_text(name), quote_text(paths.model));
    text.extend(paths.policy.map(|policy| format!("policy: {}\n", quote_text(policy))));
    if model.policies.all().iter().any(|loaded| !loaded.clocks.is_empty()) {
        let _ = writeln!(text, "now: {}", quote_text(&model.policies.now().to_string()));
    }
    text + "scenarios:\n"
}

fn step(model: &Model, step: &Step) -> String {
    let operation = &model.operations[step.call.operation];
    let mut parts = vec![format!("call: {}", quote_text(&operation.name))];
    parts.extend((step.actor != Value::Null).then(|| format!("as: {}", quote(&step.actor))));
    let inputs = operation.inputs.iter().zip(&step.call.frame[1..]);
    let inputs =
        inputs.map(|(input, value)| format!("{}: {}", quote_text(&input.name), quote(value))).join(", ");
    parts.extend((!inputs.is_empty()).then(|| format!("with: {{ {inputs} }}")));
    parts.extend(operation.authorize.is_some().then(|| format!("expect: {}", step.decision)));
    format!("      - {{ {} }}\n", parts.join(", "))
}

fn scenario(model: &Model, name: &str, trace: &[Step]) -> String {
    let mut text = format!("  - scenario: {}\n", quote_text(name));
    let broken =
        trace.iter().flat_map(|step| &step.breaks).unique().map(|name| quote_text(name)).collect_vec();
    text += &match &broken[..] {
        [] => String::new(),
        [only] => format!("    violates: {only}\n"),
        several => format!("    violates: [{}]\n", several.join(", ")),
    };
    text + "    steps:\n" + &trace.iter().map(|taken| step(model, taken)).join("")
}

/// A name that is safe as a file's, and that differs from those `taken` in more than letter case.
fn file_name(name: &str, taken: &[(String, String)]) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut stem: String = name.chars().take(100).map(|c| if is_safe(c) { c } else { '-' }).collect();
    while taken.iter().any(|(file, _)| file.eq_ignore_ascii_case(&format!("{stem}.suite.yaml"))) {
        stem.push('_');
    }
    stem + ".suite.yaml"
}

impl Exploration {
    /// For each property that some steps break, a file's name and the suite that reproduces that.
    pub fn suites(&self, model: &Model, paths: Paths<'_>) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for property in &self.properties {
            if let Some(trace @ [_, ..]) = property.trace.as_deref() {
                let name = format!("a shortest way to break {}", property.name);
                let text = head(model, &format!("{}: {}", self.model, property.name), paths);
                files.push((file_name(&property.name, &files), text + &scenario(model, &name, trace)));
            }
        }
        files
    }

    /// A suite with a shortest trace to each kind of transition that occurs; none if none does.
    pub fn covering_suite(&self, model: &Model, paths: Paths<'_>) -> Option<String> {
        let scenarios = self.coverage.iter().flat_map(|covered| {
            covered.transitions.iter().map(move |kind| {
                let name = format!("{}: {}", with_actor(&covered.operation, &kind.actor), kind.decision);
                scenario(model, &name, &kind.trace)
            })
        });
        let scenarios: String = scenarios.collect();
        (!scenarios.is_empty())
            .then(|| head(model, &format!("{}: transitions", self.model), paths) + &scenarios)
    }
}
