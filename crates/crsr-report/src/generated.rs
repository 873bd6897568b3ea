//! What `generate` prints.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use crsr_generate::{Account, Generated, Options, Strategy};
use crsr_xacml::{Decision, Diagnostic};
use serde_json::{Map, Value, json};

use crate::summary::{counted, grouped};

/// How many undecided goals the text shows.
const SHOWN: usize = 10;

/// A suite that has been written.
pub struct Summary<'a> {
    /// The suite.
    pub generated: &'a Generated,
    /// How it was made.
    pub options: &'a Options,
    /// The number of tests that it extends.
    pub existing: usize,
    /// The number of mutants that the settings set aside.
    pub set_aside: usize,
    /// Where it is.
    pub folder: &'a Path,
    /// Its table; none if nothing was written.
    pub review: Option<PathBuf>,
}

impl Summary<'_> {
    fn decisions(&self) -> impl Iterator<Item = (Decision, usize)> {
        let count =
            |decision| self.generated.tests.iter().filter(|test| test.expected.decision == decision).count();
        Decision::ALL.map(|decision| (decision, count(decision))).into_iter()
    }

    /// The way in which the suite falls short of what was asked for, if it does.
    pub fn warning(&self) -> Option<Diagnostic> {
        let (made, is_counted) =
            (self.generated.tests.len(), matches!(self.options.strategy, Strategy::Random | Strategy::Crsr));
        if self.options.count.is_some_and(|count| is_counted && made < count) {
            let message = format!("the policy's values gave only {}", counted(made, "new request"));
            return Some(Diagnostic::warning("few-requests", message));
        }
        let undecided =
            self.generated.goals.as_ref().map(|goals| goals.undecided.len()).filter(|&count| count > 0)?;
        let message =
            format!("the suite may be incomplete: {} stayed undecided", counted(undecided, self.noun()));
        Some(
            Diagnostic::warning("undecided", message)
                .with_help("write those requests yourself, or raise --budget if it ran out"),
        )
    }

    fn noun(&self) -> &'static str {
        if self.options.strategy == Strategy::Adequate { "mutant" } else { "goal" }
    }

    /// The summary for scripts.
    pub fn json(&self) -> Value {
        let tests = self.generated.tests.iter().map(
            |test| json!({ "name": test.name, "expect": test.expected.decision, "reason": test.reason }),
        );
        json!({
            "strategy": self.options.strategy,
            "compare": self.options.compare,
            "within_domain": !self.options.settings.domain.is_empty(),
            "out": self.folder.to_string_lossy(),
            "review": self.review.as_deref().map(Path::to_string_lossy),
            "existing": self.existing,
            "requests": self.generated.tests.len(),
            "decisions": Map::from_iter(self.decisions().map(|(decision, count)| (decision.to_string(), count.into()))),
            "goals": self.generated.goals,
            "set_aside": self.set_aside,
            "tests": Value::from_iter(tests),
        })
    }

    fn write_goals(&self, f: &mut Formatter<'_>, goals: &Account) -> fmt::Result {
        let is_adequate = self.options.strategy == Strategy::Adequate;
        let (met, impossible) =
            if is_adequate { ("killed", "proved equivalent") } else { ("met", "proved impossible") };
        let within = if self.options.settings.domain.is_empty() { "" } else { " within the domain" };
        let parts = [
            (goals.met_before, format!("{met} already")),
            (goals.met, format!("{met} by the new requests")),
            (goals.impossible, format!("{impossible}{within}")),
            (goals.left_out, "left out by --count".to_owned()),
            (goals.undecided.len(), "undecided".to_owned()),
        ];
        write!(f, "{}", counted(goals.total, self.noun()))?;
        if is_adequate {
            write!(f, " (--compare {})", self.options.compare.name())?;
        }
        write_counts(f, parts)?;
        if self.set_aside > 0 {
            writeln!(f, "The settings set {} aside.", counted(self.set_aside, "other"))?;
        }
        let mut shown = goals.undecided.iter().take(SHOWN);
        shown.try_for_each(|open| writeln!(f, "  No request found that {}: {}", open.goal, open.reason))
    }
}

/// Ends a line with `: 3 this, 2 that.`, leaving out what there is none of.
fn write_counts(
    f: &mut Formatter<'_>,
    counts: impl IntoIterator<Item = (usize, impl Display)>,
) -> fmt::Result {
    for (at, (count, what)) in counts.into_iter().filter(|(count, _)| *count > 0).enumerate() {
        write!(f, "{} {} {what}", if at == 0 { ":" } else { "," }, grouped(count as u64))?;
    }
    writeln!(f, ".")
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.review.is_some() {
            let made = counted(self.generated.tests.len(), "request");
            write!(f, "Wrote {made} to {}", self.folder.display())?;
            write_counts(f, self.decisions().map(|(decision, count)| (count, decision)))?;
        } else {
            writeln!(f, "Nothing to add to the existing {}.", counted(self.existing, "request"))?;
        }
        self.generated.goals.iter().try_for_each(|goals| self.write_goals(f, goals))?;
        let Some(review) = self.review.as_deref().map(Path::display) else { return Ok(()) };
        writeln!(f, "The expected results record what the policy does now. Confirm each in {review}.")
    }
}
