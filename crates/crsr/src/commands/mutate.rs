//! `crsr mutate`: writes a policy's mutants, and the requests made with them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use crsr_mutate::{Mutant, Mutants, requests, xml};
use crsr_report::mutants::{counts_json, counts_text, write_mutants};
use crsr_report::summary::counted;
use crsr_xacml::model::Dialect;
use crsr_xacml::{Policy, Result, SourceId};
use rayon::prelude::*;

use super::Exit;
use crate::app::App;
use crate::console::Progress;
use crate::manifest::{self, Manifest};
use crate::options::{MutantArgs, PolicyArgs, WriteXml};
use crate::output::Output;
use crate::paths::names_in_folder;

/// What the mutants' files may total under `--xml auto`.
const MAX_AUTO_BYTES: usize = 50_000_000;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr mutate policy.xml --operators classic,CB
  crsr mutate policy.xml --operators crsr --exhaustive --sample 100 --seed 7")]
pub struct Args {
    /// A policy file or folder
    policy: PathBuf,
    /// Where to write the mutants and requests [default: crsr.out]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Whether to write each mutant as a policy; auto does while they total under 50 MB [default: auto]
    #[arg(long, value_name = "WHEN", ignore_case = true)]
    xml: Option<WriteXml>,
    #[command(flatten)]
    mutants: MutantArgs,
    #[command(flatten)]
    reading: PolicyArgs,
}

/// What was written.
struct Made {
    mutants: Mutants,
    requests: usize,
    has_xml: bool,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let (folder, options) = (app.out_folder(args.out.as_deref()), args.mutants.resolve(&app.config)?);
    let policy = app.load_whole(&args.policy, &args.reading)?;
    let mut manifest = Manifest::new(&args.policy, args.reading.or(&app.config), &policy, options);
    manifest.xml = args.xml.unwrap_or(app.config.xml);
    let Made { mutants, requests, has_xml } = write(app, &folder, &policy, &manifest)?;

    let json = || {
        let mut json = counts_json(&mutants);
        (json["requests"], json["xml"]) = (requests.into(), has_xml.into());
        json["out"] = folder.to_string_lossy().into();
        json
    };
    let too_large = match manifest.xml {
        WriteXml::Auto if !has_xml => {
            "As XML the mutants would total over 50 MB, so they are not written: see one with `crsr show ID --xml`, \
             or give --xml always.\n"
        }
        _ => "",
    };
    let out = args.out.as_ref().map(|out| format!(" --out {}", out.display())).unwrap_or_default();
    app.summarise(json, || {
        let (made, with, counts) =
            (counted(mutants.len(), "mutant"), counted(requests, "request"), counts_text(&mutants));
        let next = format!("Next: `crsr kill{out}`, with `--requests PATH` to score requests of your own.");
        format!("{made} and {with} are in {}\n\n{counts}\n{too_large}{next}\n", folder.display())
    })?;
    Ok(Exit::Done)
}

/// Does again, for `policy` as it is now, the `mutate` that `earlier` records.
pub fn redo(app: &App, folder: &Path, policy: &Policy, earlier: &Manifest) -> Result<()> {
    let mut manifest =
        Manifest::new(&earlier.policy, earlier.reading.clone(), policy, earlier.options.clone());
    manifest.xml = earlier.xml;
    write(app, folder, policy, &manifest).map(drop)
}

fn write(app: &App, folder: &Path, policy: &Policy, manifest: &Manifest) -> Result<Made> {
    let progress = Progress::new(app.quiet);
    progress.stage("Making mutants", None);
    let (mutants, cases) =
        rayon::join(|| Mutants::generate(policy, &manifest.options), || requests::cases(&app.pdp(policy)));
    let mutants = mutants?;

    let output = Output::open(folder, "mutate")?;
    output.write(manifest::OF_MUTATE, manifest.to_json(folder)?)?;
    output.stream("mutants.csv", |out| write_mutants(out, policy, &mutants))?;
    let has_xml = match manifest.xml {
        WriteXml::Auto => is_small(policy, &mutants),
        choice => choice == WriteXml::Always,
    };
    if has_xml {
        progress.stage("Writing mutants", Some(mutants.len() as u64));
        let names = names_in_folder(policy.sources());
        mutants.par_iter().try_for_each(|mutant| {
            write_mutant(&output, policy, mutant, &names).map(|()| progress.advance(1))
        })?;
    }
    progress.stage("Writing requests", Some(cases.len() as u64));
    // The root has no version of its own if it joins a folder.
    let dialect = policy.nodes().find(|(_, node)| !node.span.is_none()).map(|(_, node)| node.dialect);
    let dialect = dialect.unwrap_or(Dialect::V3);
    cases.par_iter().try_for_each(|case| {
        progress.advance(1);
        let expected = case.expected.as_ref().map(|expected| &expected.outcome);
        output.write_request(&format!("requests/{}", case.id), &case.request, expected, dialect)
    })?;
    let warnings = output.commit(&["mutate", "kill"])?;
    drop(progress);
    warnings.iter().for_each(|warning| app.warn(warning));
    Ok(Made { mutants, requests: cases.len(), has_xml })
}

/// Whether the mutants' files total under the limit. It stops making them once they do not.
fn is_small(policy: &Policy, mutants: &[Mutant]) -> bool {
    let total = AtomicUsize::new(0);
    mutants.par_iter().rev().all(|mutant| {
        let size = xml::apply(policy, mutant.edits()).iter().map(|(_, text)| text.len()).sum();
        total.fetch_add(size, Ordering::Relaxed) + size < MAX_AUTO_BYTES
    })
}

fn write_mutant(output: &Output, policy: &Policy, mutant: &Mutant, names: &[String]) -> Result<()> {
    xml::apply(policy, mutant.edits()).into_iter().try_for_each(|(SourceId(source), text)| {
        let name = match names {
            [_] => format!("mutants/{}.xml", mutant.id()),
            _ => format!("mutants/{}/{}", mutant.id(), names[source as usize]),
        };
        output.write(&name, policy.sources()[source as usize].encode(&text))
    })
}
