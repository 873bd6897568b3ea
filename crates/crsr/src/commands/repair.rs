//! `crsr repair`: ranks the elements behind failing requests, and proposes a patch.

use std::borrow::Cow;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crsr_analyse::diff::{Options, diff};
use crsr_analyse::repair::{Patch, repair};
use crsr_report::repair::Report;
use crsr_xacml::{Diagnostic, Place, Policy, Result, Source};

use super::Exit;
use crate::app::App;
use crate::console::Progress;
use crate::options::{PolicyArgs, ProofArgs};
use crate::output::Output;
use crate::paths::{names_in_folder, resolved};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr repair policy.xml --requests tests/
  crsr repair policy.xml --requests tests.csv --out patched.xml

Exit status: 0 if there is a patch or nothing fails, 1 if no patch was found.")]
pub struct Args {
    /// A policy file or folder
    policy: PathBuf,
    /// Request files, folders or tables with expected results, or - for standard input
    #[arg(long, short, value_name = "PATH", num_args = 1..)]
    requests: Vec<PathBuf>,
    /// Write the patched policy to this file; to get all the files of a policy, name a folder, as in patched/
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Apply the patch to the policy's own files
    #[arg(long, conflicts_with = "out")]
    in_place: bool,
    /// How many suspects to list
    #[arg(long, value_name = "N", default_value = "10")]
    top: NonZeroUsize,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    reading: PolicyArgs,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let requests = if args.requests.is_empty() { &app.config.requests } else { &args.requests };
    if requests.is_empty() {
        return Err(Diagnostic::error("no-requests", "a repair needs requests with expected results")
            .with_help("give them with --requests PATH"));
    }
    let policy = app.load_whole(&args.policy, &args.reading)?;
    let settings = args.proofs.resolve(&app.config, &policy)?;
    let cases = app.open_suite(requests, &policy)?.read_all()?;
    let progress = Progress::new(app.quiet);
    progress.stage("Searching for a patch", None);
    let repair = repair(&app.loader(&args.reading)?, &app.pdp(&policy), &cases)?;
    let options = Options { settings, ..Options::default() };
    let effects = repair.patch.as_ref().map(|patch| diff(&policy, &patch.policy, &options)).transpose()?;
    drop(progress);

    let written = repair.patch.as_ref().map(|patch| write(args, app, &policy, patch)).transpose()?;
    let report = Report {
        policy: &policy,
        cases: &cases,
        repair: &repair,
        effects: effects.as_ref(),
        top: args.top.get(),
    };
    app.print(
        || report.json(),
        || format!("{report}{}", written.map(|line| format!("\n{line}\n")).unwrap_or_default()),
    )?;
    Ok(if repair.failures.is_empty() || repair.patch.is_some() { Exit::Done } else { Exit::Finding })
}

/// Writes the patch wherever the arguments ask, and says what was done.
fn write(args: &Args, app: &App, policy: &Policy, patch: &Patch) -> Result<String> {
    let files = patch.files.iter().map(|(id, text)| (&policy.sources()[id.0 as usize], text));
    let changed: Vec<_> = files.map(|(source, text)| (source.path(), source.encode(text))).collect();
    let names_folder = |out: &Path| out.is_dir() || out.to_string_lossy().ends_with(std::path::is_separator);
    match (args.out.as_deref(), &changed[..]) {
        (None, _) if args.in_place => replace(&changed).map(|()| "The policy has been patched.".to_owned()),
        (None, _) => {
            Ok("Nothing was written. Review the patch, then add --out FILE or --in-place.".to_owned())
        }
        (Some(out), _) if names_folder(out) => {
            write_folder(app, out, policy.sources(), patch.policy.sources())?;
            Ok(format!("All the files of the patched policy are in {}.", out.display()))
        }
        (Some(out), [(original, bytes)]) => {
            let holds_other_text =
                out.is_file() && !fs::read(out).is_ok_and(|old| old.is_empty() || old == **bytes);
            if holds_other_text && resolved(out) != resolved(original) {
                let message = format!("this file is in the way of the patched {}", original.display());
                return Err(Diagnostic::error("wrong-output", message)
                    .with_help("move or delete it, or choose another --out")
                    .at_place(Place::file(out)));
            }
            replace(&[(out, bytes.clone())])
                .map(|()| format!("{} is {} with the patch.", out.display(), original.display()))
        }
        (Some(out), _) => {
            let folder = out.with_extension("");
            Err(Diagnostic::error("wrong-output", "the patch changes several files, and --out names one")
                .with_help(format!("name a folder, as in --out {}/, or use --in-place", folder.display())))
        }
    }
}

/// Writes every file beside its place before it moves any there, so that none is left half written.
fn replace(files: &[(&Path, Cow<'_, [u8]>)]) -> Result<()> {
    let stage = |(path, bytes): &(&Path, Cow<'_, [u8]>)| {
        let write = || {
            // Through a link, and with the permissions of the file that is replaced.
            let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let mut open = |path: &Path| fs::File::options().write(true).create_new(true).open(path);
            let mut staged = tempfile::Builder::new()
                .prefix(".crsr")
                .make_in(path.parent().unwrap_or(&path), &mut open)?;
            std::io::Write::write_all(&mut staged, bytes)?;
            match fs::metadata(&path) {
                Ok(old) if old.is_file() => staged.as_file().set_permissions(old.permissions())?,
                Ok(_) => return Err(std::io::Error::other("this is not an ordinary file")),
                Err(_) => {}
            }
            Ok((staged, path))
        };
        write().map_err(|error| Diagnostic::io(path, &error))
    };
    let staged: Vec<_> = files.iter().map(stage).collect::<Result<_>>()?;
    staged.into_iter().try_for_each(|(file, path)| {
        file.persist(&path).map(drop).map_err(|failed| Diagnostic::io(&path, &failed.error))
    })
}

/// Writes `patched` under `folder`, saved and laid out as `originals` are under the nearest folder that holds them all.
fn write_folder(app: &App, folder: &Path, originals: &[Source], patched: &[Source]) -> Result<()> {
    let output = Output::open(folder, "repair")?;
    for ((name, original), patched) in names_in_folder(originals).iter().zip(originals).zip(patched) {
        output.write(name, original.encode(patched.text()))?;
    }
    output.commit(&["repair"])?.iter().for_each(|warning| app.warn(warning));
    Ok(())
}
