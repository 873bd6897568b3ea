//! What `kill` prints: each family's score and the first survivors, as text or as JSON.

use std::fmt::{self, Display, Formatter};

use crsr_analyse::score::{Counts, Fate, Proofs, Score};
use crsr_generate::coverage::Coverage;
use crsr_kill::Tally;
use crsr_solve::in_words;
use crsr_xacml::response::{Case, Compare};
use serde_json::{Value, json};

/// How many survivors, or failing requests, the text shows.
const SHOWN: usize = 10;

/// A count with its noun: `1 request`, `30,000 requests`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A number with commas between the thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// The scores, what they assume, and the first survivors.
pub fn text(score: &Score<'_>) -> impl Display {
    fmt::from_fn(move |f| {
        let (mutants, requests) =
            (counted(score.mutants.len(), "mutant"), counted(score.tally.requests, "request"));
        let compared = match score.compare {
            Compare::Response => "decisions, obligations and advice",
            Compare::Decision => "decisions",
            Compare::Permit => "Permit or not",
        };
        let option = score.compare.name();
        writeln!(f, "{mutants} against {requests}, comparing {compared} (--compare {option})\n")?;
        write_families(f, score)?;
        let Coverage { policy, rule, condition, mcdc } = score.coverage;
        writeln!(f, "\nCoverage: policies {policy}, rules {rule}, conditions {condition}, MC/DC {mcdc}")?;
        write_survivors(f, score)?;
        let notes = notes(score);
        f.write_str(if notes.is_empty() { "" } else { "\n" })?;
        notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    })
}

fn write_families(f: &mut Formatter<'_>, score: &Score<'_>) -> fmt::Result {
    let mut row = |name: &str, cells: [String; 6], remark: &str| {
        write!(f, "{name:8}")?;
        cells.iter().try_for_each(|cell| write!(f, "{cell:>12}"))?;
        writeln!(f, "{remark}")
    };
    let headings = ["mutants", "killed", "survived", "equivalent", "undecided", "score"];
    row("family", headings.map(String::from), "")?;
    for (family, counts) in score.by_family() {
        let Counts { mutants, killed, survived, equivalent, undecided } = counts;
        let [a, b, c, d, e] = [mutants, killed, survived, equivalent, undecided].map(grouped);
        let percent = counts.score_text(1).map_or_else(|| "-".to_owned(), |percent| percent + "%");
        let remark = if score.is_lower_bound(&counts) { " (lower bound)" } else { "" };
        row(family.name(), [a, b, c, d, e, percent], remark)?;
    }
    Ok(())
}

fn write_survivors(f: &mut Formatter<'_>, score: &Score<'_>) -> fmt::Result {
    let survivors = score.survivors();
    match survivors.len() {
        0 => {}
        1..=SHOWN => writeln!(f, "\n{}:", counted(survivors.len(), "survivor"))?,
        count => writeln!(f, "\nThe first {SHOWN} of {}:", counted(count, "survivor"))?,
    }
    for &index in survivors.iter().take(SHOWN) {
        let mutant = &score.mutants[index];
        let place = score.policy().place(mutant.span).map_or_default(|place| format!("{place}: "));
        writeln!(f, "\n{place}{}\n    {}", mutant.id(), mutant.change(score.policy()))?;
        score.advice(index).iter().try_for_each(|advice| writeln!(f, "    {advice}"))?;
        if let Some((witness, mutated)) = score.witness(index).zip(score.mutant_outcome(index)) {
            writeln!(f, "    try:     {}", in_words(&witness.request))?;
            writeln!(f, "    policy:  {}\n    mutant:  {mutated}", witness.outcome)?;
        }
    }
    Ok(())
}

/// What the scores assume or leave out, a sentence each.
pub fn notes(score: &Score<'_>) -> Vec<String> {
    let Tally { unchecked, decision_only, .. } = score.tally;
    let mut notes = Vec::new();
    let mut note = |count: u64, noun, rest: &str| {
        notes.extend((count > 0).then(|| format!("{} {rest}", counted(count, noun))))
    };
    note(unchecked, "request", "with no expected result: the score assumes that someone checks the answers.");
    let has_directives = score.policy().directives().next().is_some();
    if has_directives && score.compare == Compare::Response {
        let rest = "with only a decision expected, which cannot catch a fault in an obligation or advice.";
        note(decision_only, "request", rest);
    }
    let mut hidden = score.blind_spots.keys().filter_map(|&index| Some((index, score.advice(index)?)));
    if let Some((index, advice)) = hidden.next() {
        let (count, id) = (counted(hidden.count() + 1, "survivor"), score.mutants[index].id());
        notes.push(format!("{count} hidden by the name of an attribute. The first is {id}. {advice}"));
    }
    let proofs = match score.proofs {
        Proofs::Skipped => {
            Some("Nothing was proved (--no-prove), so some survivors may be impossible to kill.")
        }
        Proofs::WithinDomain => Some("Proofs cover only the requests that the domain file allows."),
        Proofs::AllRequests => None,
    };
    notes.extend(proofs.map(str::to_owned));
    let mut undecided = score.fates.iter().filter(|fate| matches!(fate, Fate::Undecided { .. }));
    if let Some(Fate::Undecided { reason }) = undecided.next() {
        let count = counted(undecided.count() + 1, "mutant");
        notes.push(format!("{count} undecided, and counted as not killed. The first: {reason}."));
    }
    for (entry, count) in &score.set_aside {
        notes.push(format!("{} set aside: {}", counted(*count, "mutant"), entry.reason));
    }
    notes
}

/// The scores, and every survivor.
pub fn json(score: &Score<'_>) -> Value {
    let scored = |mut row: Value, counts: Counts| {
        if let (Value::Object(row), Value::Object(cells)) = (&mut row, json!(counts)) {
            row.extend(cells);
        }
        (row["score"], row["lower_bound"]) = (json!(counts.score()), json!(score.is_lower_bound(&counts)));
        row
    };
    let survivor = |index: usize| {
        let (mutant, witness) = (&score.mutants[index], score.witness(index));
        let place = score.policy().place(mutant.span);
        json!({
            "id": mutant.id(),
            "family": mutant.family(),
            "operator": mutant.operator,
            "file": place.as_ref().map(|place| place.path.to_string_lossy()),
            "line": place.as_ref().map(|place| place.line),
            "change": mutant.change(score.policy()),
            "advice": score.advice(index),
            "request": witness.map(|witness| in_words(&witness.request)),
            "witness": witness.and_then(|witness| witness.file.as_ref()),
        })
    };
    let operator = |(operator, counts): (crsr_mutate::Operator, _)| {
        scored(json!({ "family": operator.family(), "operator": operator }), counts)
    };
    json!({
        "compare": score.compare,
        "proofs": score.proofs,
        "mutants": score.mutants.len(),
        "requests": score.tally.requests,
        "requests_without_expectation": score.tally.unchecked,
        "redundant_requests": score.tally.redundant,
        "coverage": score.coverage,
        "families": score.by_family().into_iter().map(|(family, counts)| scored(json!({ "family": family }), counts)).collect::<Value>(),
        "operators": score.by_operator().into_iter().map(operator).collect::<Value>(),
        "set_aside": score.set_aside.iter().map(|(entry, count)| json!({ "entry": entry, "mutants": count })).collect::<Value>(),
        "survivors": score.survivors().into_iter().map(survivor).collect::<Value>(),
    })
}

fn expected(case: &Case) -> Option<String> {
    case.expected.as_ref().map(|expected| expected.outcome.to_string())
}

/// The requests on which the unmutated policy does not do what they expect.
pub fn failures_text(tally: &Tally) -> impl Display {
    fmt::from_fn(move |f| {
        for failure in tally.failures.iter().take(SHOWN) {
            let place = failure.case.place.as_ref().map_or_default(|place| format!("{place}: "));
            let (id, expected) = (&failure.case.id, expected(&failure.case).unwrap_or_default());
            writeln!(f, "{place}{id}: expected {expected}, but the policy gives {}", failure.actual)?;
        }
        let (failed, all) = (grouped(tally.failed), counted(tally.requests, "request"));
        writeln!(f, "\n{failed} of {all} failed on the unmutated policy, so there is no score.")
    })
}

/// The same as JSON, with up to a thousand of them.
pub fn failures_json(tally: &Tally) -> Value {
    let failures = tally.failures.iter().map(|failure| {
        let expected = expected(&failure.case);
        json!({ "id": failure.case.id, "place": failure.case.place, "expected": expected, "actual": failure.actual.to_string() })
    });
    json!({ "requests": tally.requests, "failed": tally.failed, "failures": failures.collect::<Value>() })
}
