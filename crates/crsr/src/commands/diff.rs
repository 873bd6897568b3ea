//! `crsr diff`: proves two policies equal, or shows requests on which they differ.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crsr_analyse::diff::{Diff, Found, Options, diff};
use crsr_report::diff as report;
use crsr_xacml::model::NodeId;
use crsr_xacml::{Diagnostic, Policy, Result};

use super::Exit;
use crate::app::{App, load_whole};
use crate::console::Progress;
use crate::options::{CompareArg, PolicyArgs, ProofArgs};
use crate::output::Output;
use crate::paths::resolved;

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
    let (old, new) = load_sides(args, app)?;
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

/// Reads both policies, each with its own references.
///
/// The settings describe one copy of a project. Were its folders to serve the other copy too, a change
/// in them would be proved to be none.
fn load_sides(args: &Args, app: &App) -> Result<(Policy, Policy)> {
    let (old_tree, new_tree) = trees(&args.old, &args.new);
    let are_namesakes = args.old.is_file() && args.old.file_name() == args.new.file_name();
    let load = |path: &Path, own: &[PathBuf], tree: &Path, other_tree: &Path| {
        let refs = match (own, &args.reading.refs[..]) {
            ([], []) => app.config.refs.iter().map(|place| counterpart(place, other_tree, tree)).collect(),
            ([], refs) | (refs, _) => refs.to_vec(),
        };
        let loader = app.loader(&PolicyArgs { refs, ..args.reading.clone() })?;
        // A copy of the project may lie within it, and its files claim the same ids.
        let holds_copy = are_namesakes && other_tree != tree && other_tree.starts_with(tree);
        load_whole(&if holds_copy { loader.exclude(other_tree) } else { loader }, path)
    };
    let (old, new) = rayon::join(
        || load(&args.old, &args.old_refs, &old_tree, &new_tree),
        || load(&args.new, &args.new_refs, &new_tree, &old_tree),
    );
    let (old, new) = (old?, new?);
    let may_share = old_tree != new_tree || !args.reading.refs.is_empty();
    if may_share && args.old_refs.is_empty() && args.new_refs.is_empty() {
        let of_old: HashSet<_> = old.sources().iter().map(|source| resolved(source.path())).collect();
        if let Some(shared) = new.sources().iter().find(|source| of_old.contains(&resolved(source.path()))) {
            let message = format!("both sides read {}, so no change to it can show", shared.path().display());
            let help = "say where each side's referenced policies are, with --old-refs and --new-refs";
            app.warn(&Diagnostic::warning("shared-reference", message).with_help(help));
        }
    }
    Ok((old, new))
}

/// The folders under which two policies have the same place: `a` and `b` for `a/p/x.xml` and `b/p/y.xml`.
fn trees(old: &Path, new: &Path) -> (PathBuf, PathBuf) {
    let [mut old, mut new] = [old, new].map(resolved);
    for path in [&mut old, &mut new] {
        if !path.is_dir() {
            path.pop();
        }
    }
    while old.file_name() == new.file_name() && old.pop() {
        new.pop();
    }
    (old, new)
}

/// For a place in the tree `from`, the same place in `to` if it is there; otherwise the place itself.
fn counterpart(place: &Path, from: &Path, to: &Path) -> PathBuf {
    let whole = resolved(place);
    // One tree may hold the other, and a place belongs to the inner.
    let is_home = whole.starts_with(to) && to.starts_with(from);
    let moved = whole.strip_prefix(from).ok().map(|rest| to.join(rest));
    moved.filter(|moved| !is_home && moved.exists()).unwrap_or_else(|| place.to_owned())
}

/// Replaces the examples of any earlier run, and gives the line that says where they are.
fn write_examples(app: &App, folder: &Path, new: &Policy, diff: &Diff) -> Result<String> {
    let (output, dialect) = (Output::open(folder, "diff")?, new.node(NodeId::ROOT).dialect);
    for transition in &diff.transitions {
        for (position, change) in transition.changes.iter().enumerate() {
            let name = report::example_name(transition, position);
            output.write_request(&name, &change.request, Some(&change.old.outcome), dialect)?;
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
