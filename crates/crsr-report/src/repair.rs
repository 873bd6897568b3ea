//! Failing tests, suspects and the patch, for people and as JSON.

use std::fmt::{self, Display};

use crsr_analyse::diff::Diff;
use crsr_analyse::repair::{Patch, Repair, Suspect};
use crsr_xacml::response::Case;
use crsr_xacml::{Outcome, Policy, Source};
use serde_json::{Value, json};

use crate::summary::counted;

/// How many failing tests the text names.
const FAILURES_SHOWN: usize = 5;

/// What turns `source` into `text`, in the form that `patch` reads.
pub fn unified_diff(source: &Source, text: &str) -> String {
    let name = source.path().to_string_lossy();
    let [old, new] = [source.text(), text].map(|text| source.as_saved(text));
    similar::TextDiff::from_lines(&*old, &*new).unified_diff().header(&name, &name).to_string()
}

/// A repair, with what is needed to tell of it.
pub struct Report<'a> {
    /// The unpatched policy.
    pub policy: &'a Policy,
    /// The requests that it was given.
    pub cases: &'a [Case],
    /// The result.
    pub repair: &'a Repair,
    /// How the patched policy differs, if there is a patch.
    pub effects: Option<&'a Diff>,
    /// How many suspects to list.
    pub top: usize,
}

impl Report<'_> {
    fn failures(&self) -> impl Iterator<Item = (&str, &Outcome, &Outcome)> {
        self.repair.failures.iter().filter_map(|(at, actual)| {
            let case = &self.cases[*at];
            Some((&*case.id, &case.expected.as_ref()?.outcome, actual))
        })
    }

    fn suspects(&self) -> &[Suspect] {
        &self.repair.suspects[..self.top.min(self.repair.suspects.len())]
    }

    fn text_diff(&self, patch: &Patch) -> String {
        let sources = self.policy.sources();
        patch.files.iter().map(|(id, text)| unified_diff(&sources[id.0 as usize], text)).collect()
    }

    /// All that the text says, with every failing test.
    pub fn json(&self) -> Value {
        let failure = |(id, expected, actual): (&str, &Outcome, &Outcome)| json!({ "id": id, "expected": expected.to_string(), "actual": actual.to_string() });
        let patch = |patch: &Patch| json!({ "edits": patch.steps, "diff": self.text_diff(patch), "effects": self.effects.map(crate::diff::json) });
        json!({
            "result": match (&self.repair.patch, self.repair.failures.len()) {
                (_, 0) => "passing",
                (Some(_), _) => "patched",
                (None, _) => "no-patch",
            },
            "tests": self.repair.tests,
            "failures": self.failures().map(failure).collect::<Value>(),
            "suspects": self.suspects(),
            "patch": self.repair.patch.as_ref().map(patch),
        })
    }

    fn write_suspects(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.suspects().is_empty() {
            return writeln!(
                f,
                "\nNo element applies to a failing test, and no edit to one changes its result."
            );
        }
        writeln!(f, "\nSuspects, the likeliest first:\n  rank  mutation  ochiai   naish2  element")?;
        for (rank, Suspect { element, mutation, ochiai, naish2, .. }) in (1..).zip(self.suspects()) {
            writeln!(f, "  {rank:>4}  {mutation:>8.2}  {ochiai:>6.2}  {naish2:>7.2}  {element}")?;
        }
        Ok(())
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tests, failed) = (counted(self.repair.tests, "test"), self.repair.failures.len());
        if failed == 0 {
            return writeln!(f, "Nothing to repair: the policy passes {tests}.");
        }
        writeln!(f, "The policy fails {failed} of {tests}:")?;
        for (id, expected, actual) in self.failures().take(FAILURES_SHOWN) {
            writeln!(f, "  {id}: expected {expected}, got {actual}")?;
        }
        if failed > FAILURES_SHOWN {
            writeln!(f, "  … and {} more", failed - FAILURES_SHOWN)?;
        }
        self.write_suspects(f)?;
        let Some((patch, effects)) = self.repair.patch.as_ref().zip(self.effects) else {
            return writeln!(
                f,
                "\nNo patch of up to two edits was found that passes every test.\n\
                 Start from the suspects, and check that the expected results agree with one another."
            );
        };
        let edits = counted(patch.steps.len(), "edit");
        writeln!(f, "\nA patch of {edits} passes every test. {}", crate::diff::access(effects))?;
        patch.steps.iter().try_for_each(|step| writeln!(f, "  {}: {}", step.element, step.change))?;
        write!(f, "\n{}\nWhat the patch changes:\n{}", self.text_diff(patch), crate::diff::changes(effects))
    }
}
