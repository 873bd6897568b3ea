//! The results of `bench`: tidy CSV, a table for the terminal, and plots.

mod plot;

use std::fmt::{self, Display};
use std::io::{self, Write};

use crsr_analyse::experiment::{Group, Observation, Spread};
use crsr_encode::Stats;
use crsr_mutate::Family;
pub use plot::plot;

use crate::mutants::stats_rows;
use crate::tables::inert;

/// The figure that a table or plot shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Killed, of the mutants that are not proved equivalent.
    Score,
    /// Killed, of all mutants.
    KillRate,
}

impl Measure {
    fn title(self) -> &'static str {
        match self {
            Self::Score => "Score: % killed of the mutants that are not proved equivalent",
            Self::KillRate => "Kill rate: % killed of all mutants, equivalent ones included",
        }
    }
}

/// The groups of one policy and strategy, with what names them.
struct Row<'a> {
    label: String,
    requests: f64,
    groups: Vec<&'a Group>,
}

impl Row<'_> {
    /// The figure for the family's suites, and for the random ones.
    fn spreads(&self, family: Family, measure: Measure) -> Option<(Spread, Spread)> {
        let group = self.groups.iter().find(|group| group.family == family)?;
        match measure {
            Measure::Score => group.score.zip(group.random_score),
            Measure::KillRate => group.kill_rate.zip(group.random_kill_rate),
        }
    }
}

/// The rows, and the families that they have.
fn rows(groups: &[Group]) -> (Vec<Row<'_>>, Vec<Family>) {
    let has_one_strategy = groups.windows(2).all(|pair| pair[0].strategy == pair[1].strategy);
    let mut rows = indexmap::IndexMap::new();
    for group in groups {
        let label = match &group.policy {
            Some(policy) if has_one_strategy => policy.clone(),
            Some(policy) => format!("{policy}: {}", group.strategy),
            None => group.strategy.clone(),
        };
        let label = label.replace(char::is_control, " ");
        let row = Row { label, requests: group.requests, groups: Vec::new() };
        rows.entry((&group.policy, &group.strategy)).or_insert(row).groups.push(group);
    }
    let families =
        Family::ALL.into_iter().filter(|&family| groups.iter().any(|group| group.family == family));
    (rows.into_values().collect(), families.collect())
}

/// A percentage to `decimals` places, which is 100 only if it is all.
fn percent(value: f64, decimals: usize) -> String {
    let nearly_all = 100.0 - 0.1_f64.powi(decimals as i32);
    format!("{:.decimals$}", if value < 100.0 { value.min(nearly_all) } else { value })
}

fn cell(value: Option<f64>) -> String {
    value.map(|value| percent(value, 2)).unwrap_or_default()
}

/// Writes a table whose rows give each cell with its column's name. There must be a row.
fn write_table(
    out: impl Write,
    rows: impl Iterator<Item: AsRef<[(&'static str, String)]>>,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    for (at, row) in rows.enumerate() {
        if at == 0 {
            table.write_record(row.as_ref().iter().map(|(name, _)| name))?;
        }
        table.write_record(row.as_ref().iter().map(|(_, cell)| inert(cell).into_owned()))?;
    }
    table.flush()
}

/// Writes `bench.csv`: a row for each policy, strategy, seed and family.
pub fn write_observations(out: impl Write, observations: &[Observation]) -> io::Result<()> {
    let row = |seen: &Observation| {
        [
            ("policy", seen.policy.clone()),
            ("strategy", seen.strategy.clone()),
            ("family", seen.family.to_string()),
            ("seed", seen.seed.to_string()),
            ("mutants", seen.counts.mutants.to_string()),
            ("equivalent", seen.counts.equivalent.to_string()),
            ("undecided", seen.counts.undecided.to_string()),
            ("requests", seen.requests.to_string()),
            ("killed", seen.counts.killed.to_string()),
            ("score", cell(seen.counts.score())),
            ("kill_rate", cell(seen.counts.kill_rate())),
            ("random_requests", seen.random_requests.to_string()),
            ("random_killed", seen.random_counts.killed.to_string()),
            ("random_score", cell(seen.random_counts.score())),
            ("policy_coverage", cell(seen.coverage.policy.percent())),
            ("rule_coverage", cell(seen.coverage.rule.percent())),
            ("condition_coverage", cell(seen.coverage.condition.percent())),
            ("mcdc_coverage", cell(seen.coverage.mcdc.percent())),
            ("generate_seconds", format!("{:.4}", seen.generating.as_secs_f64())),
            ("kill_seconds", format!("{:.4}", seen.killing.as_secs_f64())),
        ]
    };
    write_table(out, observations.iter().map(row))
}

/// Writes `summary.csv`, or without policies `overall.csv`: means and spreads.
pub fn write_groups(out: impl Write, groups: &[Group]) -> io::Result<()> {
    let row = |group: &Group| {
        let of = |spread: Option<Spread>, part: fn(Spread) -> Option<f64>| cell(spread.and_then(part));
        [
            ("policy", group.policy.clone().unwrap_or_else(|| "all".to_owned())),
            ("strategy", group.strategy.clone()),
            ("family", group.family.to_string()),
            ("runs", group.runs.to_string()),
            ("complete_runs", group.complete_runs.to_string()),
            ("mutants", format!("{:.1}", group.mutants)),
            ("equivalent", format!("{:.1}", group.equivalent)),
            ("requests", format!("{:.1}", group.requests)),
            ("score_mean", of(group.score, |spread| Some(spread.mean))),
            ("score_sd", of(group.score, |spread| spread.sd)),
            ("score_min", of(group.score, |spread| Some(spread.min))),
            ("score_max", of(group.score, |spread| Some(spread.max))),
            ("kill_rate_mean", of(group.kill_rate, |spread| Some(spread.mean))),
            ("kill_rate_sd", of(group.kill_rate, |spread| spread.sd)),
            ("random_score_mean", of(group.random_score, |spread| Some(spread.mean))),
            ("random_score_sd", of(group.random_score, |spread| spread.sd)),
        ]
    };
    write_table(out, groups.iter().map(row))
}

/// Writes `policies.csv`: each policy's size, as Tables 4 and 5 of the CRSR paper give it.
pub fn write_policies(out: impl Write, policies: &[(&str, Stats)]) -> io::Result<()> {
    let row = |(name, stats): &(&str, Stats)| {
        let counts = stats_rows(stats).map(|(column, count, _)| (column, count.to_string()));
        [&[("policy", name.to_string())], &counts[..]].concat()
    };
    write_table(out, policies.iter().map(row))
}

/// The groups as a table for the terminal, with a column for each family.
pub fn text(groups: &[Group], measure: Measure) -> impl Display {
    const CELL: usize = "  100.0 ±10.0 (100.0)".len() - 1;
    fmt::from_fn(move |f| {
        let (rows, families) = rows(groups);
        let width = rows.iter().map(|row| row.label.chars().count()).max().unwrap_or_default();
        writeln!(
            f,
            "{}\nMean ±standard deviation (mean of random suites of the same size)\n",
            measure.title()
        )?;
        write!(f, "{:width$}  requests", "")?;
        families.iter().try_for_each(|family| write!(f, "{:>CELL$}", family.name()))?;
        for row in &rows {
            write!(f, "\n{:width$}  {:8.1}", row.label, row.requests)?;
            for &family in &families {
                let figures = row.spreads(family, measure).map_or("-".to_owned(), |(own, random)| {
                    let sd = own.sd.map(|sd| format!(" ±{sd:<4.1}")).unwrap_or_default();
                    format!("{}{sd} {:>7}", percent(own.mean, 1), format!("({})", percent(random.mean, 1)))
                });
                write!(f, "{figures:>CELL$}")?;
            }
        }
        writeln!(f)
    })
}
