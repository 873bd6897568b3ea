//! `crsr diff`: proves two policies equal, or shows requests on which they differ.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crsr_analyse::diff::{Diff, Found, Options, diff};
use crsr_report::diff as report;
use crsr_xacml::message::{self, Format};
use crsr_xacml::model::NodeId;
use crsr_xacml::{Policy, Result};

use super::Exit;
use crate::app::App;
use crate::console::Progress;
use crate::options::{CompareArg, PolicyArgs, ProofArgs};
use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr diff main/policy.xml policy.xml
  crsr diff main/policy.xml policy.xml --no-new-access --out changes/

Exit status: 0 proved equal, 1 different or undecided. With --no-new-access, 0 if it is proved that
nothing is newly permitted.")]
pub struct Args {
    /// The policy file or folder as it was
    old: PathBuf,
    /// The policy file or folder as it is
    new: PathBuf,
    /// Write each example request here, with the old policy's response
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Fail only if a request is permitted that was not, or if that cannot be ruled out
    #[arg(long)]
    no_new_access: bool,
    /// The most elements to show for each change of decision [default: 10]
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    #[command(flatten)]
    compare: CompareArg,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    reading: PolicyArgs,
    /// Where the policies that OLD refers to are, instead of --refs; may be repeated
    #[arg(long, value_name = "PATH")]
    old_refs: Vec<PathBuf>,
    /// Where the policies that NEW refers to are, instead of --refs; may be repeated
    #[arg(long, value_name = "PATH")]
    new_refs: Vec<PathBuf>,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let load = |path: &Path, refs: &Vec<PathBuf>| {
        let refs = if refs.is_empty() { &args.reading.refs } else { refs };
        app.load_whole(path, &PolicyArgs { refs: refs.clone(), ..args.reading.clone() })
    };
    let (old, new) = rayon::join(|| load(&args.old, &args.old_refs), || load(&args.new, &args.new_refs));
    let (old, new) = (old?, new?);
    let settings = args.proofs.resolve_for(&app.config, &[&old, &new])?;
    let limit = args.limit.map_or(Options::default().limit, NonZeroUsize::get);
    let progress = Progress::new(app.quiet);
    progress.stage("Comparing", None);
    let diff = diff(&old, &new, &Options { compare: args.compare.resolve(&app.config), limit, settings })?;
    drop(progress);

    let written = args.out.as_deref().map(|folder| write_examples(app, folder, &new, &diff)).transpose()?;
    app.print(|| report::json(&diff), || format!("{}{}", report::text(&diff), written.unwrap_or_default()))?;
    let found = if args.no_new_access { diff.new_access() } else { diff.differs() };
    Ok(if found == Found::No { Exit::Done } else { Exit::Finding })
}

/// Replaces the examples of any earlier run, and gives the line that says where they are.
fn write_examples(app: &App, folder: &Path, new: &Policy, diff: &Diff) -> Result<String> {
    let (output, format) = (Output::open(folder, "diff")?, Format::Xml(new.node(NodeId::ROOT).dialect));
    for transition in &diff.transitions {
        for (position, change) in transition.changes.iter().enumerate() {
            let (name, response) =
                (report::example_name(transition, position), std::slice::from_ref(&change.old.outcome));
            output.write(&format!("{name}.xml"), message::write_request(&change.request, format))?;
            output.write(&format!("{name}.response.xml"), message::write_response(response, format))?;
        }
    }
    output.commit(&["diff"])?.iter().for_each(|warning| app.warn(warning));
    Ok(match diff.differs() {
        Found::Yes => {
            format!("\nThe requests are in {}, each with the old policy's response.\n", folder.display())
        }
        _ => String::new(),
    })
}
