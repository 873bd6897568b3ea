//! The differences between two policies, for people and as JSON.

use std::fmt::{self, Display};

use crsr_analyse::diff::{Change, Diff, Found, Reply, Rest, Transition};
use crsr_solve::in_words;
use crsr_xacml::response::Compare;
use serde_json::{Value, json};

/// The name, without an extension, under which the example at this position of `transition` is written.
pub fn example_name(transition: &Transition, position: usize) -> String {
    format!("{}-to-{}-{}", transition.from, transition.to, position + 1).to_lowercase()
}

/// Whether the policies are equal, then the `changes`.
pub fn text(diff: &Diff) -> impl Display {
    fmt::from_fn(move |f| {
        let same = match diff.compare {
            Compare::Response => "the same decision, obligations and advice from both",
            Compare::Decision => "the same decision from both",
            Compare::Permit => "a Permit from both or from neither",
        };
        match diff.differs() {
            Found::No => {
                let scope = scope(diff);
                return writeln!(f, "The policies are equal: proved that every request{scope} gets {same}.");
            }
            Found::Yes => writeln!(f, "The policies differ. {}", access(diff))?,
            Found::Undecided => {
                writeln!(f, "Undecided: no difference was found, but there may be one. {}", access(diff))?
            }
        }
        changes(diff).fmt(f)
    })
}

fn scope(diff: &Diff) -> &'static str {
    if diff.assumes_domain { " in the domain" } else { "" }
}

/// One sentence on whether anything is newly permitted.
pub(crate) fn access(diff: &Diff) -> String {
    match diff.new_access() {
        Found::Yes => "NEW ACCESS: some requests are permitted that were not.".to_owned(),
        Found::No => format!("Proved that no request{} is newly permitted.", scope(diff)),
        Found::Undecided => "Whether anything is newly permitted could not be decided.".to_owned(),
    }
}

/// Each transition with its elements and their examples, after a blank line.
pub(crate) fn changes(diff: &Diff) -> impl Display {
    fmt::from_fn(move |f| {
        for transition in &diff.transitions {
            let is_new_access = transition.is_new_access() && !transition.changes.is_empty();
            writeln!(f, "\n{transition}{}", if is_new_access { " (new access)" } else { "" })?;
            for Change { element, alteration, request, old, new } in &transition.changes {
                writeln!(f, "  {element} {alteration}\n    request: {}", in_words(request))?;
                for (label, Reply { outcome, decided_by }) in [("before: ", old), ("after:  ", new)] {
                    let by = decided_by.as_ref().map(|by| format!(", from {by}")).unwrap_or_default();
                    writeln!(f, "    {label} {outcome}{by}")?;
                }
            }
            match &transition.rest {
                Rest::None => {}
                Rest::More => writeln!(f, "  … and other elements, which `crsr diff --limit N` shows")?,
                Rest::Undecided(reason) if transition.changes.is_empty() => {
                    writeln!(f, "  undecided: {reason}")?
                }
                Rest::Undecided(reason) => {
                    writeln!(f, "  whether other elements cause it is undecided: {reason}")?
                }
            }
        }
        Ok(())
    })
}

/// All that [`text`] says.
pub fn json(diff: &Diff) -> Value {
    let reply = |Reply { outcome, decided_by }: &Reply| {
        let directives: Vec<_> = outcome.directives.iter().map(ToString::to_string).collect();
        json!({ "decision": outcome.decision, "directives": directives, "decided_by": decided_by })
    };
    let transition = |transition: &Transition| {
        let change = |(position, change): (usize, &Change)| {
            json!({
                "element": change.element,
                "alteration": change.alteration,
                "name": example_name(transition, position),
                "request": in_words(&change.request),
                "old": reply(&change.old),
                "new": reply(&change.new),
            })
        };
        json!({
            "from": transition.from,
            "to": transition.to,
            "changes": transition.changes.iter().enumerate().map(change).collect::<Value>(),
            "more": transition.rest == Rest::More,
            "undecided": if let Rest::Undecided(reason) = &transition.rest { Some(reason) } else { None },
        })
    };
    json!({
        "result": match diff.differs() {
            Found::No => "equal",
            Found::Yes => "different",
            Found::Undecided => "undecided",
        },
        "new_access": diff.new_access(),
        "compare": diff.compare,
        "assumes_domain": diff.assumes_domain,
        "transitions": diff.transitions.iter().map(transition).collect::<Value>(),
    })
}
