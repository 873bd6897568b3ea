//! `crsr bench`: compares mutant families and request strategies.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crsr_analyse::experiment::{Observation, Plan, summarise};
use crsr_encode::Stats;
use crsr_generate::{Options, Strategy};
use crsr_report::bench::{self, Measure};
use crsr_report::summary::counted;
use crsr_xacml::response::Compare;
use crsr_xacml::{Diagnostic, Policy, Result};
use itertools::Itertools;

use super::Exit;
use super::generate::{SizeArgs, strategy_parser};
use crate::app::App;
use crate::config::Config;
use crate::console::Progress;
use crate::options::{CompareArg, MutantArgs, PolicyArgs, ProofArgs};
use crate::output::Output;

/// The mutants of each family, and the requests, in the paper's experiment.
const PAPER_SIZE: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr bench policies/*.xml --out bench/
  crsr bench policy.xml --out bench/ --protocol paper --seeds 30")]
pub struct Args {
    /// Policy files or folders, each one policy
    #[arg(required = true, value_name = "POLICY")]
    policies: Vec<PathBuf>,
    /// Where to write the tables and plots
    #[arg(long, short, value_name = "DIR", default_value = "crsr.out/bench")]
    out: PathBuf,
    /// The defaults of the other options
    #[arg(long, value_name = "NAME", value_enum, default_value_t, ignore_case = true)]
    protocol: Protocol,
    /// Strategies, with commas between [default: all]
    #[arg(long, alias = "strategies", value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = strategy_parser())]
    strategy: Vec<Strategy>,
    /// How many seeds to run, counting up from --seed
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    #[command(flatten)]
    size: SizeArgs,
    #[command(flatten)]
    compare: CompareArg,
    #[command(flatten)]
    mutants: MutantArgs,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    reading: PolicyArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Protocol {
    /// Every strategy against every mutant
    #[default]
    Full,
    /// The CRSR paper's: up to 100 crsr and 100 classic mutants, 100 requests made with them, Permit or not
    Paper,
}

fn plan(args: &Args, app: &App) -> Result<Plan> {
    let paper = Config {
        operators: vec!["crsr,classic".to_owned()],
        exhaustive: true,
        sample: NonZeroUsize::new(PAPER_SIZE),
        compare: Some(Compare::Permit),
        seed: app.config.seed,
        ..Config::default()
    };
    let (defaults, strategies, count) = match args.protocol {
        Protocol::Full => (&app.config, &Strategy::ALL[..], None),
        Protocol::Paper => (&paper, &[Strategy::Crsr][..], Some(PAPER_SIZE)),
    };
    let chosen = if args.strategy.is_empty() { strategies } else { &args.strategy };
    let size = args.size.options();
    Ok(Plan {
        strategies: Strategy::ALL.into_iter().filter(|strategy| chosen.contains(strategy)).collect(),
        mutants: args.mutants.resolve(defaults)?,
        suites: Options {
            count: size.count.or(count),
            compare: args.compare.resolve(defaults),
            environment: app.environment.clone(),
            ..size
        },
    })
}

/// Each policy's name: its file's, or its path where two would have the same.
fn names(paths: &[&PathBuf]) -> Vec<String> {
    let stem = |path: &Path| path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    let is_shared = |path: &Path| paths.iter().filter(|other| stem(other) == stem(path)).count() > 1;
    paths.iter().map(|path| if is_shared(path) { path.display().to_string() } else { stem(path) }).collect()
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let mut plan = plan(args, app)?;
    let paths = args.policies.iter().unique().collect_vec();
    let policies: Vec<Policy> = paths.iter().map(|path| app.load_whole(path, &args.reading)).try_collect()?;
    let settings: Vec<_> =
        policies.iter().map(|policy| args.proofs.resolve(&app.config, policy)).try_collect()?;
    let (names, output, progress) =
        (names(&paths), Output::open(&args.out, "bench")?, Progress::new(app.quiet));

    progress.stage("Running trials", Some(policies.len() as u64 * args.seeds));
    let (mut observations, mut warnings) = (Vec::new(), Vec::new());
    for ((name, policy), settings) in names.iter().zip(&policies).zip(settings) {
        plan.suites.settings = settings;
        for step in 0..args.seeds {
            let trial = plan.trial(name, policy, plan.mutants.seed.wrapping_add(step))?;
            observations.extend(trial.observations);
            warnings.extend(trial.skipped.into_iter().filter(|_| step == 0));
            progress.advance(1);
        }
    }
    drop(progress);
    warnings.iter().for_each(|warning| app.warn(warning));
    let sizes: Vec<_> = names.iter().map(String::as_str).zip(policies.iter().map(Stats::new)).collect();
    report(args, app, output, &sizes, &observations)
}

fn report(
    args: &Args,
    app: &App,
    output: Output,
    sizes: &[(&str, Stats)],
    observations: &[Observation],
) -> Result<Exit> {
    if observations.is_empty() {
        return Err(Diagnostic::error("no-results", "there is no mutant or no suite to measure")
            .with_help("choose other --operators or another --strategy"));
    }
    let (by_policy, overall) = (summarise(observations, true), summarise(observations, false));
    let (measure, shown) = match args.protocol {
        Protocol::Full => (Measure::Score, &overall),
        Protocol::Paper => (Measure::KillRate, &by_policy),
    };
    output.stream("bench.csv", |out| bench::write_observations(out, observations))?;
    output.stream("summary.csv", |out| bench::write_groups(out, &by_policy))?;
    output.stream("overall.csv", |out| bench::write_groups(out, &overall))?;
    output.stream("policies.csv", |out| bench::write_policies(out, sizes))?;
    output.write("by-policy.svg", bench::plot(&by_policy, measure).to_string())?;
    output.write("by-strategy.svg", bench::plot(&overall, measure).to_string())?;
    output.commit(&["bench"])?.iter().for_each(|warning| app.warn(warning));

    let json = || serde_json::json!({ "out": args.out.to_string_lossy(), "seeds": args.seeds, "by_policy": by_policy, "overall": overall });
    app.summarise(json, || {
        let (table, trials) =
            (bench::text(shown, measure), counted(sizes.len() as u64 * args.seeds, "trial"));
        format!("{table}\nThe tables and plots of {trials} are in {}.\n", args.out.display())
    })?;
    Ok(Exit::Done)
}
