//! `crsr show`: one mutant as a diff, or as a whole policy.

use std::path::PathBuf;

use crsr_mutate::{Mutant, Mutants, Options, xml};
use crsr_report::repair::unified_diff;
use crsr_xacml::{Diagnostic, Policy, Result, Source, nearest};
use serde_json::{Value, json};

use super::Exit;
use crate::app::App;
use crate::manifest::{self, Manifest};
use crate::options::{MutantArgs, PolicyArgs};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr show CRE-1-encmzw51
  crsr show CRE-1-encmzw51 --policy policy.xml --xml > mutant.xml")]
pub struct Args {
    /// The mutant's id, as in mutants.csv or results.csv
    id: String,
    /// Print the whole mutated policy instead of a diff
    #[arg(long)]
    xml: bool,
    /// A policy file or folder [default: that of the last `crsr kill` or `crsr mutate` in the output folder]
    #[arg(long, value_name = "POLICY")]
    policy: Option<PathBuf>,
    /// The output folder of that run [default: crsr.out]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    mutants: MutantArgs,
    #[command(flatten)]
    reading: PolicyArgs,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let (policy, mutant) = match &args.policy {
        Some(path) => find(args, app.load_whole(path, &args.reading)?, args.mutants.resolve(&app.config)?)?,
        // The last `kill` may have been on another policy than the last `mutate`, whose ids still serve.
        None => find_in_run(args, app, &[manifest::OF_KILL, manifest::OF_MUTATE])
            .or_else(|error| find_in_run(args, app, &[manifest::OF_MUTATE]).map_err(|_| error))?,
    };
    let changed = xml::apply(&policy, mutant.edits());
    let files: Vec<_> =
        changed.iter().map(|(source, text)| (&policy.sources()[source.0 as usize], &**text)).collect();
    let (place, change) = (policy.place(mutant.span), mutant.change(&policy));
    let json = || {
        let file = |&(source, text): &(&Source, &str)| match args.xml {
            true => json!({ "file": source.path().to_string_lossy(), "xml": text }),
            false => json!({ "file": source.path().to_string_lossy(), "diff": unified_diff(source, text) }),
        };
        json!({
            "id": mutant.id(),
            "family": mutant.family(),
            "operator": mutant.operator,
            "place": place,
            "element": policy.node(mutant.node).to_string(),
            "change": change,
            "files": files.iter().map(file).collect::<Value>(),
        })
    };
    app.print(json, || match (args.xml, &files[..]) {
        (true, [(_, text)]) => (*text).to_owned(),
        (true, _) => files
            .iter()
            .map(|(source, text)| format!("==> {} <==\n{text}\n", source.path().display()))
            .collect(),
        (false, _) => {
            let place = place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            let (id, fault, node) = (mutant.id(), mutant.operator.description(), policy.node(mutant.node));
            let diffs: String = files.iter().map(|(source, text)| unified_diff(source, text)).collect();
            format!("{id} ({fault})\n{place}{node}: {change}\n\n{diffs}")
        }
    })?;
    Ok(Exit::Done)
}

fn find_in_run(args: &Args, app: &App, manifests: &[&str]) -> Result<(Policy, Mutant)> {
    let help = "name it with --policy, or run `crsr mutate POLICY` or `crsr kill POLICY` first";
    let run = Manifest::read(&app.out_folder(args.out.as_deref()), manifests)
        .map_err(|error| if error.code() == "no-manifest" { error.with_help(help) } else { error })?;
    let reading = args.reading.over(run.reading);
    find(args, app.load_whole(&run.policy, &reading)?, args.mutants.over(run.options)?)
}

fn find(args: &Args, policy: Policy, options: Options) -> Result<(Policy, Mutant)> {
    let (mutants, id) = (Mutants::generate(&policy, &options)?, args.id.trim());
    let Some(mutant) = mutants.find(id) else {
        let guess = nearest(id, mutants.iter().map(Mutant::id)).map(|near| format!("did you mean {near}? "));
        let remedy =
            "Ids are in mutants.csv and results.csv; an edit to an element changes those of its mutants";
        return Err(Diagnostic::error("unknown-mutant", format!("there is no mutant {id:?}"))
            .with_help(guess.unwrap_or_default() + remedy));
    };
    Ok((policy, mutant.clone()))
}
