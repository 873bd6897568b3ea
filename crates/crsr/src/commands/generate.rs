//! `crsr generate`: writes a suite, or what an existing one lacks.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, TypedValueParser};
use crsr_analyse::score::{blind_spots, sees, set_aside};
use crsr_generate::{Destination, EXPECTATION_FAILED, Existing, Form, Generated, Options, Strategy, Test};
use crsr_mutate::Mutants;
use crsr_report::generated::Summary;
use crsr_scenario::suite::write_suite;
use crsr_solve::Settings;
use crsr_xacml::{Diagnostic, Place, Policy, Result};

use super::Exit;
use crate::app::App;
use crate::console::{self, Progress};
use crate::options::{CompareArg, MutantArgs, PolicyArgs, ProofArgs, one_of};
use crate::output::Output;
use crate::paths::{real, seen_from};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr generate policy.xml --out tests/
  crsr generate policy.xml --extend tests/
  crsr generate policy.xml --out pairs/ --strategy combinatorial --as csv")]
pub struct Args {
    /// A policy file or folder
    policy: PathBuf,
    /// Where to write the suite [default: the folder given to --extend]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write only what these requests lack, and change no existing file
    #[arg(long, value_name = "PATH", num_args = 1..)]
    extend: Vec<PathBuf>,
    /// How requests are chosen
    #[arg(long, value_name = "NAME", default_value_t, ignore_case = true, value_parser = strategy_parser())]
    strategy: Strategy,
    #[command(flatten)]
    size: SizeArgs,
    /// How the suite is written
    #[arg(long = "as", value_name = "FORM", value_enum, default_value_t, ignore_case = true)]
    form: FormArg,
    #[command(flatten)]
    compare: CompareArg,
    #[command(flatten)]
    mutants: MutantArgs,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    reading: PolicyArgs,
}

/// How large a suite is.
#[derive(clap::Args)]
pub struct SizeArgs {
    /// The number of requests for random and crsr, and the most for other strategies [default for random: 100]
    #[arg(long, value_name = "N")]
    count: Option<std::num::NonZeroUsize>,
    /// How many attributes combinatorial combines
    #[arg(long, value_name = "T", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=6))]
    strength: u8,
}

impl SizeArgs {
    /// The default options, with this size.
    pub fn options(&self) -> Options {
        Options { count: self.count.map(Into::into), strength: self.strength.into(), ..Options::default() }
    }
}

pub fn strategy_parser() -> impl TypedValueParser<Value = Strategy> {
    one_of(Strategy::ALL, |strategy| PossibleValue::new(strategy.name()).help(strategy.description()))
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FormArg {
    /// NAME.xml and NAME.response.xml
    #[default]
    Xml,
    /// NAME.json and NAME.response.json
    Json,
    /// One table, which expects only decisions
    Csv,
    /// One NAME.suite.yaml, for `crsr test` and `crsr kill --suite`
    Suite,
}

impl FormArg {
    /// The form of the request files; none for a scenario suite.
    fn files(self) -> Option<Form> {
        match self {
            Self::Xml => Some(Form::Xml),
            Self::Json => Some(Form::Json),
            Self::Csv => Some(Form::Csv),
            Self::Suite => None,
        }
    }
}

struct Folder<'a> {
    path: &'a Path,
    output: Output,
    /// Whether every file that is there stays as it is.
    only_adds: bool,
}

impl Destination for Folder<'_> {
    fn accepts(&self, name: &str) -> bool {
        !self.only_adds || self.path.join(name).symlink_metadata().is_err()
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        self.output.write(name, text)
    }
}

fn out_folder(args: &Args) -> Result<&Path> {
    match (&args.out, &args.extend[..]) {
        (Some(folder), _) => Ok(folder),
        (None, [only]) if only.is_dir() => Ok(only),
        _ => Err(Diagnostic::error("no-output", "there is no folder to write the suite in")
            .with_help("give one with --out DIR")),
    }
}

/// Writes one suite file and then the review, whose name it gives.
fn write_scenarios(
    generated: &Generated,
    path: &Path,
    policy: &Policy,
    folder: &Folder<'_>,
) -> Result<String> {
    let (real, relative) = (real(path)?, seen_from(folder.path, path)?);
    let name = real.file_stem().unwrap_or_default().to_string_lossy();
    let cases: Vec<_> = generated.tests.iter().map(Test::case).collect();
    crsr_generate::place(folder, &name, &[("suite.yaml", write_suite(&name, &relative, policy, &cases)?)])?;
    generated.write_review(folder)
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let policy = app.load_whole(&args.policy, &args.reading)?;
    let (form, only_adds) = (args.form.files(), !args.extend.is_empty());
    if let Some(missing) = args.extend.iter().find(|path| !path.exists() && path.as_os_str() != "-") {
        let error =
            Diagnostic::error("io", "there are no requests here to extend").at_place(Place::file(missing));
        return Err(error.with_help("correct the path, or start a suite with --out DIR"));
    }
    let suite = app.open_suite(&args.extend, &policy)?;
    let existing = if only_adds { suite.read_all()? } else { Vec::new() };
    let (path, mutation) = (out_folder(args)?, args.mutants.resolve(&app.config)?);
    let asked = args.compare.resolve(&app.config);
    let options = Options {
        strategy: args.strategy,
        compare: form.map_or(asked, |form| asked.min(form.notices())),
        settings: Settings { seed: mutation.seed, ..args.proofs.resolve(&app.config, &policy)? },
        environment: app.environment.clone(),
        ..args.size.options()
    };
    if options.compare != asked && policy.directives().next().is_some() {
        let warning = Diagnostic::warning(
            "decisions-only",
            "a table expects only decisions, so this suite does not test obligations or advice",
        );
        app.warn(&warning.with_help("use --as xml or --as json, or say --compare decision"));
    }

    let folder = Folder { path, output: Output::open(path, "generate")?, only_adds };
    let progress = Progress::new(app.quiet);
    progress.stage("Choosing requests", None);
    let (mut mutants, mut aside) = (Mutants::default(), Vec::new());
    if options.strategy == Strategy::Adequate {
        mutants = Mutants::generate(&policy, &mutation)?;
        aside = set_aside(&policy, &mut mutants, &app.config.set_aside)?;
    }
    let spots = blind_spots(&policy, &mutants, &suite.tables().map(|(_, names)| names).collect::<Vec<_>>());
    let (hidden, is_sighted): (Vec<_>, _) = (spots.keys().copied().collect(), sees(&suite, &spots));
    let sighted: Vec<_> = existing.iter().filter(|case| is_sighted(case)).cloned().collect();
    let there = Existing { cases: &existing, hidden: &hidden, sighted: &sighted };
    let mut generated = match crsr_generate::extend(&policy, &mutants, there, &options) {
        Err(error) if error.code() == EXPECTATION_FAILED => {
            drop(progress);
            console::fail(&error, app.format);
            return Ok(Exit::Finding);
        }
        result => result?,
    };

    progress.stage("Writing the suite", None);
    let adds_nothing = only_adds && generated.tests.is_empty();
    let write = || match form {
        Some(form) => generated.write(&policy, form, &folder),
        None => write_scenarios(&generated, &args.policy, &policy, &folder),
    };
    let review = (!adds_nothing).then(write).transpose()?;
    let replaces: &[_] = if only_adds { &[] } else { &["generate"] };
    let warnings = if adds_nothing { Vec::new() } else { folder.output.commit(replaces)? };
    drop(progress);
    let summary = Summary {
        generated: &generated,
        options: &options,
        existing: existing.len(),
        set_aside: aside.iter().map(|(_, count)| count).sum(),
        folder: path,
        review: review.map(|name| path.join(name)),
    };
    warnings.iter().chain(&summary.warning()).for_each(|warning| app.warn(warning));
    app.summarise(|| summary.json(), || summary.to_string())?;
    Ok(Exit::Done)
}
