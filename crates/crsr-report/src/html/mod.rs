//! `report.html` of a kill run: one file that loads nothing.
//!
//! The scores are HTML. What grows with the policy is compact `data`, from which the page's script
//! makes only the rows that are in sight.

mod data;
mod listing;
mod texts;

use std::borrow::Cow;
use std::io::{self, Write};

use askama::Template;
use crsr_analyse::score::{Counts, Proofs, Score};
use crsr_generate::coverage::{Coverage, Share};
use crsr_mutate::{Family, Operator};
use crsr_xacml::model::NodeId;

use crate::summary::{self, counted, grouped};

/// The files share one scope, in this order.
const SCRIPT: &str = concat!(
    include_str!("../../templates/kill/data.js"),
    include_str!("../../templates/kill/dom.js"),
    include_str!("../../templates/kill/source.js"),
    include_str!("../../templates/kill/detail.js"),
    include_str!("../../templates/kill/mutants.js"),
    include_str!("../../templates/kill/matrix.js"),
    include_str!("../../templates/kill/bits.js"),
    include_str!("../../templates/kill/views.js"),
);

#[derive(Template)]
#[template(path = "kill/report.html")]
struct Page<'a> {
    score: &'a Score<'a>,
    title: Cow<'a, str>,
    families: Vec<(Family, Counts)>,
    operators: Vec<(Operator, Counts)>,
    /// JSON without a `<`, which therefore cannot end the element that holds it.
    data: String,
}

/// Writes the page. It has the kill matrix and the redundant requests if the score's tally has a picture.
pub fn write(mut out: impl Write, score: &Score<'_>) -> io::Result<()> {
    let policy = score.policy();
    // The set that joins a folder of policies is in no file, and has the folder's name.
    let root = policy.node(NodeId::ROOT);
    let title =
        policy.source(root.span).map_or(Cow::from(&*root.id), |source| source.path().to_string_lossy());
    let page = Page {
        score,
        title,
        families: score.by_family().into_iter().collect(),
        operators: score.by_operator().into_iter().collect(),
        data: serde_json::to_string(&data::Data::new(score))?.replace('<', r"\u003c"),
    };
    page.write_into(&mut out)
}

impl Page<'_> {
    fn percent(&self, counts: &Counts) -> String {
        let bound = if self.score.is_lower_bound(counts) { "≥\u{202f}" } else { "" };
        counts.score_text(1).map_or_else(|| "–".to_owned(), |percent| format!("{bound}{percent}%"))
    }

    fn coverage(&self) -> [(&'static str, Share); 4] {
        let Coverage { policy, rule, condition, mcdc } = self.score.coverage;
        [("Policies", policy), ("Rules", rule), ("Conditions", condition), ("MC/DC", mcdc)]
    }

    fn is_weakest(&self, family: &Family) -> bool {
        let falls_short = |counts: Counts| counts.survived + counts.undecided > 0;
        self.families.len() > 1
            && self.score.weakest().is_some_and(|(weakest, counts)| weakest == *family && falls_short(counts))
    }
}

fn by_status(counts: &Counts) -> [(&'static str, u64); 4] {
    let Counts { killed, survived, equivalent, undecided, .. } = *counts;
    [("killed", killed), ("survived", survived), ("equivalent", equivalent), ("undecided", undecided)]
}

/// A template passes its arguments by reference.
fn figure(number: &u64) -> String {
    grouped(*number)
}

fn about(family: &Family) -> &'static str {
    match family {
        Family::Crsr => "Effects flipped or swapped",
        Family::Classic => "Whole targets, conditions, algorithms",
        Family::Element => "One small slip of an author’s",
    }
}
