//! A scenario of a contract: what starts it, what must follow, what must not, and how soon.

use std::sync::Arc;

use crsr_xacml::Result;
use itertools::Itertools;

use super::form::GRAMMAR;
use super::grammar::{Builder, Fragment};
use super::{Contract, Pattern, Positions, each_position};
use crate::yaml::{At, Entry, Node};

pub(crate) struct Scenario {
    pub name: Arc<str>,
    pub at: At,
    pub tally: usize,
    pub variables: Vec<Arc<str>>,
    pub patterns: Vec<Pattern>,
    pub triggers: Positions,
    pub forbidden: Positions,
    /// What may come first after the trigger, and what ends it.
    pub first: Positions,
    pub last: Positions,
    /// In microseconds, and as it was written.
    pub within: Option<(i64, String)>,
    pub may_stay_open: bool,
}

/// Reads `90s`, `1h30m` or `2 days` as microseconds.
fn duration(node: &Node) -> Result<(i64, String)> {
    const UNITS: [(&[&str], f64); 6] = [
        (&["ms", "millisecond", "milliseconds"], 0.001),
        (&["s", "sec", "second", "seconds"], 1.0),
        (&["m", "min", "minute", "minutes"], 60.0),
        (&["h", "hour", "hours"], 3600.0),
        (&["d", "day", "days"], 86_400.0),
        (&["w", "week", "weeks"], 604_800.0),
    ];
    let text = node.text()?;
    let runs = text.chars().chunk_by(char::is_ascii_alphabetic);
    let runs = runs.into_iter().map(|(_, run)| run.collect::<String>().to_lowercase()).collect_vec();
    let seconds = runs.chunks(2).map(|pair| {
        let unit =
            UNITS.iter().find(|(names, _)| pair.get(1).is_some_and(|name| names.contains(&&**name)))?;
        Some(pair[0].trim().parse::<f64>().ok().filter(|number| *number >= 0.0)? * unit.1)
    });
    let seconds = seconds.sum::<Option<f64>>().filter(|_| !runs.is_empty());
    let seconds = seconds.ok_or_else(|| node.expected("a time such as 90s, 15m, 24h or 7d"))?;
    Ok(((seconds * 1e6).round() as i64, text.to_owned()))
}

/// Parses a grammar that must be one event, or a choice of them.
fn single_events(builder: &mut Builder<'_>, node: &Node) -> Result<Positions> {
    let (before, fragment) = (builder.patterns.len(), builder.parse(node)?);
    if fragment.may_be_empty || builder.patterns[before..].iter().any(|pattern| pattern.next != 0) {
        return Err(node.expected("one event, or several with `|` between"));
    }
    Ok(fragment.first)
}

impl Scenario {
    pub(super) fn read(
        entry: &Entry,
        contract: &Contract,
        shorthands: &[(Arc<str>, Node)],
        tally: usize,
    ) -> Result<Self> {
        let (fields, at) = (GRAMMAR.read(&entry.value)?, &entry.key.at);
        let mut builder = Builder { contract, shorthands, patterns: Vec::new(), variables: Vec::new() };
        let trigger = fields.require("trigger")?;
        let triggers = single_events(&mut builder, trigger)?;
        let named =
            |position: usize| builder.patterns[position].fields.iter().map(|field| field.0).dedup().count();
        if each_position(triggers).any(|position| named(position) < builder.variables.len()) {
            let error = trigger.at.error("unbound-variable", "these alternatives name different variables");
            return Err(error.with_help(format!("name {} in each", builder.variables.join(" and "))));
        }
        let forbidden = fields.read("never", |node| single_events(&mut builder, node))?.unwrap_or(0);
        let mut body = Fragment::EMPTY;
        for node in fields.items("follow").iter().chain(fields.get("terminate")) {
            let part = builder.parse(node)?;
            body = builder.join(body, part, false);
        }
        if body.may_be_empty && (body.first != 0 || forbidden == 0) {
            let error = at.error("empty-scenario", format!("`{}` is over as soon as it starts", entry.name));
            return Err(error.with_help("say what ends it with `terminate`"));
        }
        Ok(Self {
            name: entry.name.clone(),
            at: at.clone(),
            tally,
            variables: builder.variables,
            patterns: builder.patterns,
            triggers,
            forbidden,
            first: body.first,
            last: body.last,
            within: fields.read("within", duration)?,
            may_stay_open: fields.flag("may_stay_open")? || body.may_be_empty,
        })
    }
}
