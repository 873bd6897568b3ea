//! `crsr monitor`: checks a recorded trace against a model's contracts.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crsr_scenario::Value;
use crsr_scenario::binding::Implementation;
use crsr_scenario::monitor::{Reading, Supplied};
use crsr_xacml::{Diagnostic, Result};

use super::test::{ReportArgs, deployed, present};
use super::{Exit, explore};
use crate::app::App;
use crate::options::PolicyArgs;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr monitor emergency.model.yaml audit.jsonl
  zcat audit.jsonl.gz | crsr monitor emergency.model.yaml - --open-ended --report junit")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The trace, one JSON object a line, or - for standard input
    trace: PathBuf,
    /// More events may come later, so a scenario that is still open at the end is no finding
    #[arg(long)]
    open_ended: bool,
    /// Refuse an event that the model does not know, rather than count it
    #[arg(long)]
    strict: bool,
    /// The most findings shown for one clause; all are counted [default: 10]
    #[arg(long, value_name = "N")]
    max_findings: Option<NonZeroU64>,
    /// List every clause
    #[arg(long, short)]
    verbose: bool,
    /// Check the recorded calls against this policy in place of the model's own
    #[arg(long, value_name = "PATH")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    contracts: ContractArgs,
    /// The time for one answer of --checks
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = deployed::seconds, requires = "checks")]
    timeout: Duration,
    #[command(flatten)]
    reading: PolicyArgs,
}

/// What contracts need from outside their file.
#[derive(clap::Args)]
pub(super) struct ContractArgs {
    /// A value for a parameter of the contracts; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parameter)]
    pub parameter: Vec<(String, Value)>,
    /// A shell command that speaks JSON-RPC and answers the functions under `checks`
    #[arg(long, value_name = "CMD")]
    checks: Option<String>,
}

/// A value is JSON if it can be, and otherwise text.
fn parameter(text: &str) -> std::result::Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    let json = serde_json::from_str::<serde_json::Value>(value);
    Ok((name.trim().to_owned(), json.map_or_else(|_| Value::infer(value), |json| Value::from(&json))))
}

impl ContractArgs {
    /// Starts the program that supplies checks, if one is named.
    pub fn checks(&self, timeout: Duration) -> Result<Option<Arc<Implementation>>> {
        self.checks
            .as_ref()
            .map(|command| Implementation::process("--checks", command, timeout).map(Arc::new))
            .transpose()
    }
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let model = explore::read_model(&args.model, args.policy.as_deref(), &args.reading, app)?;
    let (input, path): (Box<dyn Read>, _) = match args.trace.as_path() {
        path if path == Path::new("-") => (Box::new(io::stdin().lock()), Path::new("<stdin>")),
        path => (Box::new(File::open(path).map_err(|error| Diagnostic::io(path, &error))?), path),
    };
    let checks = args.contracts.checks(args.timeout)?;
    let reading = Reading {
        supplied: Supplied { parameters: &args.contracts.parameter, checks: checks.as_ref() },
        is_open_ended: args.open_ended,
        is_strict: args.strict,
        findings: args.max_findings.map_or(Reading::default().findings, NonZeroU64::get),
    };
    let mut reports = [model.monitor(input, path, reading)?];
    reports[0].is_detailed = args.verbose;
    present(&args.reports, "monitor", app, &reports)
}
