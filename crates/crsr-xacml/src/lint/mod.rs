//! Findings about policies that load, but probably do not say what their authors meant.
//!
//! None needs a solver, and each takes time linear in the policy.

mod spelling;
mod structure;
mod targets;

use crate::diagnostic::Diagnostic;
use crate::model::Policy;
use crate::source::Span;

/// Every finding that needs no solver, in order of place. The reader's own are [`Policy::warnings`].
pub fn lint(policy: &Policy) -> Vec<Diagnostic> {
    let mut lints = Lints { policy, found: Vec::new() };
    lints.duplicate_ids();
    lints.empty_groups();
    lints.unused_variables();
    lints.permits_without_subject();
    lints.alternatives();
    lints.attribute_spellings();
    lints.value_spellings();
    lints.found.sort_by_key(|(span, _)| *span);
    lints.found.into_iter().map(|(span, finding)| policy.locate(finding, span)).collect()
}

struct Lints<'a> {
    policy: &'a Policy,
    found: Vec<(Span, Diagnostic)>,
}

impl Lints<'_> {
    fn warn(&mut self, span: Span, code: &'static str, message: String, help: impl Into<String>) {
        self.found.push((span, Diagnostic::warning(code, message).with_help(help)));
    }

    /// Where `other` is, for a finding at `here`: `on line 7`, or with its file if that is another.
    fn whereabouts(&self, other: Span, here: Span) -> String {
        let Some(source) = self.policy.source(other) else { return "elsewhere".to_owned() };
        match source.line(other.start as usize) {
            line if other.source == here.source => format!("on line {line}"),
            line => format!("at {}:{line}", source.path().display()),
        }
    }
}
