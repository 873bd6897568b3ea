//! A policy's mutants and its bit vector, as tables and text.

use std::fmt::{self, Display};
use std::io::{self, Write};

use crsr_encode::{Encoding, Stats};
use crsr_mutate::Mutant;
use crsr_xacml::Policy;
use serde_json::{Value, json};

use crate::summary::grouped;
use crate::tables::{Places, inert};

/// Writes `mutants.csv`: a row for each mutant.
pub fn write_mutants(out: impl Write, policy: &Policy, mutants: &[Mutant]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["id", "family", "operator", "file", "line", "element", "change", "bits"])?;
    let (mut places, encoding) = (Places::new(policy), Encoding::new(policy));
    for mutant in mutants {
        let [file, line] = places.cells(mutant.span);
        let (element, change) = (policy.node(mutant.node).to_string(), mutant.change(policy));
        let (family, operator) = (mutant.family().name(), mutant.operator.name());
        let bits = mutant.bits(&encoding).unwrap_or_default();
        table.write_record([mutant.id(), family, operator, file, line, &element, &inert(&change), &bits])?;
    }
    table.flush()
}

fn by_family(mutants: &[Mutant]) -> impl Iterator<Item = &[Mutant]> {
    mutants.chunk_by(|a, b| a.family() == b.family())
}

fn by_operator(mutants: &[Mutant]) -> impl Iterator<Item = (&'static str, usize)> {
    mutants.chunk_by(|a, b| a.operator == b.operator).map(|same| (same[0].operator.name(), same.len()))
}

/// How many mutants each family and operator has: a family's total, then its operators a few to a line.
pub fn counts_text(mutants: &[Mutant]) -> impl Display {
    const ON_A_LINE: usize = 9;
    fmt::from_fn(move |f| {
        for family in by_family(mutants) {
            let counts: Vec<_> = by_operator(family)
                .map(|(name, count)| format!("{name} {}", grouped(count as u64)))
                .collect();
            let lines: Vec<_> = counts.chunks(ON_A_LINE).map(|line| line.join("  ")).collect();
            let total = grouped(family.len() as u64);
            writeln!(f, "{:8}{total:>9}   {}", family[0].family(), lines.join(&format!("\n{:20}", "")))?;
        }
        Ok(())
    })
}

/// The same counts, by family and by operator.
pub fn counts_json(mutants: &[Mutant]) -> Value {
    let families = by_family(mutants).map(|family| (family[0].family().name(), family.len()));
    json!({
        "mutants": mutants.len(),
        "families": families.collect::<Value>(),
        "operators": by_operator(mutants).collect::<Value>(),
    })
}

/// What each bit stands for, a line each. A bit that is spelt either way shows as `*`.
pub fn bits_text(policy: &Policy, encoding: &Encoding) -> impl Display {
    fmt::from_fn(move |f| {
        writeln!(f, "  bit  value  kind       meaning")?;
        for (index, bit) in encoding.bits().iter().enumerate() {
            let value = encoding.value(index).map_or('*', |set| if set { '1' } else { '0' });
            let place = policy.place(bit.span(policy)).map(|place| place.to_string()).unwrap_or_default();
            let (kind, node, text) = (bit.part.name(), policy.node(bit.node), bit.text(policy));
            writeln!(f, "{:5}  {value:^5}  {kind:9}  {node}: {text}  ({place})", index + 1)?;
        }
        Ok(())
    })
}

/// The spellings, and what each bit stands for. A bit that is spelt either way has no value.
pub fn bits_json(policy: &Policy, encoding: &Encoding) -> Value {
    let bits = encoding.bits().iter().enumerate().map(|(index, bit)| {
        json!({
            "bit": index + 1,
            "value": encoding.value(index).map(u8::from),
            "kind": bit.part.name(),
            "element": policy.node(bit.node).to_string(),
            "text": bit.text(policy),
            "place": policy.place(bit.span(policy)),
        })
    });
    json!({ "spellings": encoding.spellings(), "bits": bits.collect::<Value>() })
}

/// Each count with its name, and what the text says after it.
pub(crate) fn stats_rows(stats: &Stats) -> [(&'static str, usize, &'static str); 8] {
    [
        ("rules", stats.rules, ""),
        ("conditions", stats.conditions, ""),
        ("subjects", stats.subjects, ""),
        ("resources", stats.resources, ""),
        ("actions", stats.actions, ""),
        ("functions", stats.functions, ""),
        ("sum", stats.sum, "   of the above, as the CRSR paper's Table 5 counts bits"),
        ("bits", stats.bits, "   in the vector"),
    ]
}

/// The columns of the CRSR paper's Table 4, and both counts of bits.
pub fn stats_text(stats: &Stats) -> String {
    stats_rows(stats).map(|(name, count, remark)| format!("{name:11}{count:>7}{remark}\n")).concat()
}
