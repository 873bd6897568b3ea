//! `crsr eval`.

use std::fmt::Write;
use std::path::PathBuf;

use crsr_xacml::explain::explain;
use crsr_xacml::message::{self, write_response, write_response_line};
use crsr_xacml::model::NodeId;
use crsr_xacml::response::Case;
use crsr_xacml::suite::{Batch, Suite, no_requests};
use crsr_xacml::{Outcome, Pdp, Result, Severity};
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use super::Exit;
use crate::app::App;
use crate::console;
use crate::options::{Format, PolicyArgs};

const BATCH_SIZE: usize = 512;

/// This many batches for each thread are decided, then printed, before more are read.
const BATCHES_AT_ONCE: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr eval policy.xml requests/               one line for each: ID, a tab, the decision
  crsr eval policy.xml request.xml --explain   which rule decided, and why the others did not
  crsr eval policy.xml - --response json       the XACML response to a request on standard input")]
pub struct Args {
    /// A policy file, or a folder of them
    policy: PathBuf,
    /// Requests: XML, JSON, JSON Lines or CSV files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    requests: Vec<PathBuf>,
    /// Say what decided, which tests failed, and what nearly matched
    #[arg(long, conflicts_with = "response")]
    explain: bool,
    /// Print each XACML response instead: XML in the policy's version, or the JSON Profile
    #[arg(long, value_name = "FORM", ignore_case = true)]
    response: Option<ResponseForm>,
    #[command(flatten)]
    reading: PolicyArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ResponseForm {
    Xml,
    Json,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let policy = app.loader(&args.reading)?.load(&args.policy)?;
    for broken in policy.broken() {
        app.warn(&broken.clone().with_severity(Severity::Warning));
    }
    let suite = app.open_suite(&args.requests, &policy)?;
    let pdp = app.pdp(&policy);
    match (args.response, app.format) {
        (Some(form), _) => {
            let write = |outcomes: &[Outcome]| match form {
                ResponseForm::Xml => {
                    write_response(outcomes, message::Format::Xml(policy.node(NodeId::ROOT).dialect))
                }
                ResponseForm::Json if suite.size_hint() == Some(1) => {
                    write_response(outcomes, message::Format::Json)
                }
                ResponseForm::Json => write_response_line(outcomes),
            };
            stream(&suite, |cases| responses(&pdp, cases, write), console::print)?;
        }
        (None, Format::Text) => stream(&suite, |cases| lines(&pdp, cases, args.explain), console::print)?,
        (None, Format::Json) => return print_json(&suite, &pdp, args.explain),
    }
    Ok(Exit::Done)
}

/// Renders batches on all threads and emits them in order, until `emit` says that nobody reads.
fn stream(
    suite: &Suite,
    render: impl Fn(&[Case]) -> String + Sync,
    mut emit: impl FnMut(&str) -> Result<bool>,
) -> Result<()> {
    let (mut batches, mut is_empty) = (suite.batches(BATCH_SIZE).peekable(), true);
    while batches.peek().is_some() {
        let wave: Vec<_> = batches.by_ref().take(BATCHES_AT_ONCE * rayon::current_num_threads()).collect();
        let texts: Vec<_> = wave
            .into_par_iter()
            .map(|batch| batch.and_then(Batch::read).map(|cases| render(&cases)))
            .collect();
        for text in texts {
            let text = text?;
            is_empty &= text.is_empty();
            if !text.is_empty() && !emit(&text)? {
                return Ok(());
            }
        }
    }
    if is_empty { Err(no_requests(suite.warnings().last())) } else { Ok(()) }
}

fn lines(pdp: &Pdp, cases: &[Case], explained: bool) -> String {
    let mut text = String::new();
    for Case { id, request, .. } in cases {
        // A cell or a file name may hold a tab or a line break, which would pass for another result.
        text.extend(id.chars().map(|letter| if letter.is_control() { ' ' } else { letter }));
        text.extend(["\t", pdp.decide(request).decision.name(), "\n"]);
        if explained {
            for line in explain(pdp, request).to_string().lines() {
                let _infallible = writeln!(text, "  {line}");
            }
        }
    }
    text
}

/// The decisions of one Multiple Decision request, which share their place, make one response.
fn responses(pdp: &Pdp, cases: &[Case], write: impl Fn(&[Outcome]) -> String) -> String {
    let decide = |cases: &[Case]| cases.iter().map(|case| pdp.decide(&case.request)).collect_vec();
    cases
        .chunk_by(|a, b| a.place.is_some() && a.place == b.place)
        .map(|cases| write(&decide(cases)))
        .collect()
}

/// One document, which stays whole if an unreadable request ends it early.
fn print_json(suite: &Suite, pdp: &Pdp, explained: bool) -> Result<Exit> {
    let render = |cases: &[Case]| cases.iter().map(|case| result_json(pdp, case, explained)).join(",\n  ");
    let mut separator = "\n  ";
    console::print("{\"results\": [")?;
    let ended = stream(suite, render, |text| {
        console::print(&[std::mem::replace(&mut separator, ",\n  "), text].concat())
    });
    let Err(error) = ended else { return console::print("\n]}\n").map(|_| Exit::Done) };
    console::diagnose(&error);
    console::print(&format!("\n], \"error\": {}}}\n", json!(error))).map(|_| Exit::Unusable)
}

fn result_json(pdp: &Pdp, case: &Case, explained: bool) -> serde_json::Value {
    let outcome = pdp.decide(&case.request);
    let mut result = json!({ "id": case.id, "decision": outcome.decision });
    if let Some(status) = &outcome.status {
        result["status"] = json!({ "code": status.code(), "message": status.to_string() });
    }
    if !outcome.directives.is_empty() {
        let directives = outcome.directives.iter().map(|returned| {
            let values = returned.assignments.iter();
            let values = values.map(|one| json!({ "id": one.id, "value": one.value.to_string() }));
            json!({ "kind": returned.kind, "id": returned.id, "assignments": values.collect::<Vec<_>>() })
        });
        result["directives"] = directives.collect();
    }
    if explained {
        result["explanation"] = json!(explain(pdp, &case.request).root);
    }
    result
}
