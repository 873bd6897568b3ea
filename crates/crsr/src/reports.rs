//! `--report`: which reports `kill` and `check` write, and to which files.

use std::collections::BTreeSet;
use std::path::Path;

use clap::ValueEnum;
use crsr_analyse::score::Score;
use crsr_report::{html, mutation_json, mutation_junit, sarif};
use crsr_xacml::{Diagnostic, Result};
use rayon::prelude::*;

use crate::config::Config;
use crate::output::Output;

#[derive(clap::Args)]
pub struct ReportArg {
    /// The reports to write, comma-separated: html, json, junit, sarif, or none [default: html]
    #[arg(long, value_name = "FORMATS")]
    report: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Report {
    // The longest to write starts first.
    Json,
    Html,
    Junit,
    Sarif,
}

/// The chosen reports, each once.
pub struct Reports(BTreeSet<Report>);

impl ReportArg {
    /// The flag's choice, or else that of the settings.
    pub fn resolve(&self, config: &Config) -> Result<Reports> {
        Reports::named(if self.report.is_empty() { &config.report } else { &self.report })
    }
}

fn report_named(name: &str) -> Result<Report> {
    Report::from_str(name, true).map_err(|_| {
        Diagnostic::error("unknown-report", format!("{name:?} is not a report"))
            .with_help("give --report any of html, json, junit and sarif, or `none` by itself")
    })
}

impl Report {
    fn file(self) -> &'static str {
        match self {
            Self::Html => "report.html",
            Self::Json => "report.json",
            Self::Junit => "junit.xml",
            Self::Sarif => "report.sarif",
        }
    }
}

impl Reports {
    /// Those in `lists`, each with commas between.
    pub fn named(lists: &[String]) -> Result<Self> {
        let names: Vec<&str> = lists.iter().flat_map(|list| list.split(',')).map(str::trim).collect();
        Ok(Self(match names[..] {
            [] => [Report::Html].into(),
            [only] if only.eq_ignore_ascii_case("none") => BTreeSet::new(),
            _ => names.into_iter().map(report_named).collect::<Result<_>>()?,
        }))
    }

    /// The file for people to read, if it is among them. Only it draws the kill matrix.
    pub fn page(&self) -> Option<&'static str> {
        self.0.contains(&Report::Html).then_some(Report::Html.file())
    }

    /// Adds each report to `output`. `threshold` is that of `--fail-under`.
    pub fn write(&self, output: &Output, score: &Score<'_>, threshold: Option<f64>) -> Result<()> {
        self.0.par_iter().try_for_each(|report| {
            output.stream(report.file(), |out| match report {
                Report::Html => html::write(out, score),
                Report::Json => mutation_json::write(out, score, threshold),
                Report::Junit => mutation_junit::write(out, score),
                Report::Sarif => sarif::write_score(out, score),
            })
        })
    }
}

/// Deletes the reports of an earlier `kill`, which would say that all is well beside a run that has no score.
pub fn withdraw(folder: &Path) -> Result<()> {
    let files: Vec<_> = Report::value_variants().iter().map(|report| report.file()).collect();
    if files.iter().any(|file| folder.join(file).exists()) {
        Output::open(folder, "kill")?.withdraw(&files)?;
    }
    Ok(())
}

/// Writes what `check` found to `check.sarif` in `folder`.
pub fn write_findings(folder: &Path, findings: &[Diagnostic]) -> Result<()> {
    let output = Output::open(folder, "check")?;
    output.stream("check.sarif", |out| sarif::write_diagnostics(out, findings))?;
    output.commit(&[]).map(drop)
}
