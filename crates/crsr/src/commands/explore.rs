//! `crsr explore`: searches a model's reachable states.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use crsr_report::exploration;
use crsr_scenario::Inputs;
use crsr_scenario::explore::{Bounds, Exploration, Paths, Status};
use crsr_scenario::model::Model;
use crsr_xacml::Result;

use super::Exit;
use crate::app::App;
use crate::console::Progress;
use crate::options::PolicyArgs;
use crate::output::Output;
use crate::paths::seen_from;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr explore bank.model.yaml --out traces
  crsr explore bank.model.yaml --policy bank.fixed.xml --depth 6")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Search under this policy in place of the model's own
    #[arg(long, value_name = "PATH")]
    policy: Option<PathBuf>,
    /// Write each trace that breaks something to this folder, as a suite
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write a suite that takes every kind of transition
    #[arg(long, requires = "out")]
    cover: bool,
    /// The most steps from the first state [default: no bound]
    #[arg(long, visible_alias = "max-depth", value_name = "N")]
    depth: Option<u32>,
    /// The most states [default: 2000000]
    #[arg(long, value_name = "N")]
    max_states: Option<NonZeroU32>,
    /// The most megabytes of packed states [default: 512]
    #[arg(long, value_name = "MB")]
    max_memory: Option<NonZeroU32>,
    /// Stop once something is broken
    #[arg(long)]
    first: bool,
    #[command(flatten)]
    reading: PolicyArgs,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let model = read_model(&args.model, args.policy.as_deref(), &args.reading, app)?;
    let usual = Bounds::default();
    let in_bytes = |megabytes: NonZeroU32| (megabytes.get() as usize).saturating_mul(1 << 20);
    let bounds = Bounds {
        depth: args.depth,
        states: args.max_states.map_or(usual.states, NonZeroU32::get),
        bytes: args.max_memory.map_or(usual.bytes, in_bytes),
        stops_at_first: args.first,
    };
    let progress = Progress::new(app.quiet);
    progress.stage("Searching, up to the bound on states", Some(bounds.states.into()));
    let found = model.explore(bounds, move |states| progress.advance(states as u64))?;
    let (json, text) = (|| &found, || exploration::text(&found));
    let exit = match found.status {
        Status::Safe => app.summarise(json, text).map(|()| Exit::Done),
        Status::Broken | Status::Unknown => app.print(json, text).map(|()| Exit::Finding),
    };
    args.out.iter().try_for_each(|folder| write_suites(folder, &found, &model, args, app))?;
    exit
}

/// Reads a model, whose policy must be whole, and prints its warnings.
pub(super) fn read_model(
    path: &Path,
    policy: Option<&Path>,
    reading: &PolicyArgs,
    app: &App,
) -> Result<Model> {
    let inputs = Inputs { load: &|path| app.load_whole(path, reading), now: app.stated_now };
    let model = Model::read_for(path, policy, inputs)?;
    model.warnings.iter().for_each(|warning| app.warn(warning));
    Ok(model)
}

fn write_suites(folder: &Path, found: &Exploration, model: &Model, args: &Args, app: &App) -> Result<()> {
    let output = Output::open(folder, "explore")?;
    let policy = args.policy.as_deref().map(|policy| seen_from(folder, policy)).transpose()?;
    let paths = Paths { model: &seen_from(folder, &args.model)?, policy: policy.as_deref() };
    let mut files = found.suites(model, paths);
    let covering = args.cover.then(|| found.covering_suite(model, paths)).flatten();
    files.extend(covering.map(|text| ("all.transitions.suite.yaml".to_owned(), text)));
    files.iter().try_for_each(|(name, text)| output.write(name, text))?;
    output.commit(&["explore"])?.iter().for_each(|warning| app.warn(warning));
    if files.is_empty() {
        Ok(())
    } else {
        app.remark(&format!("Replay the traces with `crsr test {}`.\n", folder.display()))
    }
}
