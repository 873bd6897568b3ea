//! `crsr test`: checks suites, or request files, on the built-in PDP or a deployed one.

pub(super) mod deployed;
mod implementations;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crsr_report::verdicts;
use crsr_scenario::adapter::Adapter;
use crsr_scenario::run::requests::Check;
use crsr_scenario::run::{Options, Report, Verdict};
use crsr_scenario::{Inputs, Suite};
use crsr_xacml::{Diagnostic, Place, Result, Severity};

use super::Exit;
use crate::app::App;
use crate::console;
use crate::options::{CompareArg, Format, PolicyArgs, ProofArgs};
use crate::output::Output;
use crate::paths::{is_suite, resolved};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr test grades.suite.yaml
  crsr test suites/ --filter students --report junit,html
  crsr test container.suite.yaml --implementation array=./array-server --bindings bindings
  crsr test policy.xml --requests tests/ --pdp https://pdp.example.com/pdp --bearer-env PDP_TOKEN")]
pub struct Args {
    /// Suite files, or folders of *.suite.yaml; with --requests, the policy
    #[arg(required = true, value_name = "SUITE|POLICY")]
    paths: Vec<PathBuf>,
    /// Request files, folders or tables, or - for standard input
    #[arg(long, short, value_name = "PATH", num_args = 1..)]
    requests: Vec<PathBuf>,
    /// Run the suites on this policy in place of their own
    #[arg(long, value_name = "PATH", conflicts_with = "requests")]
    policy: Option<PathBuf>,
    /// Run only the scenarios or requests whose name holds this; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Stop at the first test that does not pass
    #[arg(long, visible_alias = "fail-fast")]
    halt_on_first_error: bool,
    /// List every test and step
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    compare: CompareArg,
    #[command(flatten)]
    deployed: deployed::Args,
    #[command(flatten)]
    implementations: implementations::Args,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    reading: PolicyArgs,
}

#[derive(clap::Args)]
pub(super) struct ReportArgs {
    /// Reports to write, with commas between [default: html if --out is given]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    report: Vec<ReportKind>,
    /// Where to write reports [default: crsr.out/COMMAND]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ReportKind {
    Html,
    Json,
    Junit,
    None,
}

impl ReportArgs {
    /// The reports to write.
    fn kinds(&self) -> &[ReportKind] {
        match &self.report[..] {
            [] if self.out.is_some() => &[ReportKind::Html],
            kinds if kinds.iter().all(|kind| *kind == ReportKind::None) => &[],
            kinds => kinds,
        }
    }
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let adapter = args.deployed.adapter()?;
    let mut reports = match args.requests.is_empty() {
        true => run_suites(args, app, adapter.as_ref())?,
        false => vec![check_requests(args, app, adapter.as_ref())?],
    };
    reports.iter_mut().for_each(|report| report.is_detailed |= args.verbose);
    present(&args.reports, "test", app, &reports)
}

/// Prints verdicts, writes the reports that were asked for, and gives the exit status.
pub(super) fn present(
    args: &ReportArgs,
    command: &'static str,
    app: &App,
    reports: &[Report],
) -> Result<Exit> {
    let exit = print(app, reports)?;
    write_reports(args, command, app, reports).map(|()| exit)
}

/// Prints verdicts, and gives the exit status of the worst.
pub(super) fn print(app: &App, reports: &[Report]) -> Result<Exit> {
    let (json, text) = (|| verdicts::json(reports), || verdicts::text(reports));
    match verdicts::worst(reports) {
        Verdict::Pass => app.summarise(json, text).map(|()| Exit::Done),
        Verdict::Fail | Verdict::Inconclusive => app.print(json, text).map(|()| Exit::Finding),
        Verdict::Error => app.print(json, text).map(|()| Exit::Unusable),
    }
}

/// Reads every suite at `paths`, so that none runs if any is inconsistent. `policy` replaces their own.
pub(super) fn read_suites(
    paths: &[PathBuf],
    policy: Option<&Path>,
    reading: &PolicyArgs,
    app: &App,
) -> Result<Vec<Suite>> {
    let (loader, loaded) = (app.loader(reading)?.searching_once(), RefCell::new(HashMap::new()));
    // Suites mostly share their policy. Its references are sought beside its name, even if that is a link.
    let load = |path: &Path| {
        let place = (path.parent().map(resolved), path.file_name().map(ToOwned::to_owned));
        loaded.borrow_mut().entry(place).or_insert_with(|| loader.load(path)).clone()
    };
    let inputs = Inputs { load: &load, now: app.environment.now };
    let (mut suites, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        for file in suite_files(path)? {
            Suite::read_for(&file, policy, inputs)
                .map_or_else(|found| errors.extend(found), |suite| suites.push(suite));
        }
    }
    for model in suites.iter().map(|suite| &suite.model) {
        let broken = model.policies.all().iter().flat_map(|loaded| loaded.pdp.policy().broken());
        for warning in model.warnings.iter().chain(broken) {
            app.warn(&warning.clone().with_severity(Severity::Warning));
        }
    }
    let last = errors.pop();
    errors.iter().for_each(console::diagnose);
    last.map_or(Ok(suites), Err)
}

fn suite_files(path: &Path) -> Result<Vec<PathBuf>> {
    let nothing = |message| Diagnostic::error("not-a-suite", message).at_place(Place::file(path));
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml")) {
        return Err(nothing("this is XML, not a suite").with_help("to test a policy, add --requests PATH"));
    }
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| Diagnostic::io(path, &error.into()))?;
        files.extend(is_suite(entry.path()).then(|| entry.into_path()));
    }
    if files.is_empty() {
        Err(nothing("this folder has no suites").with_help("name them NAME.suite.yaml"))
    } else {
        Ok(files)
    }
}

fn run_suites(args: &Args, app: &App, adapter: Option<&Adapter>) -> Result<Vec<Report>> {
    let suites = read_suites(&args.paths, args.policy.as_deref(), &args.reading, app)?;
    let (filters, halts, is_detailed) = (&args.filter, args.halt_on_first_error, args.verbose);
    let is_brief = app.format == Format::Text && args.reports.kinds().is_empty();
    let usual = Options { adapter, filters, halts, is_detailed, is_brief, ..Options::default() };
    let mut reports = Vec::<Report>::new();
    for suite in &suites {
        let first = suite.model.policies.all().first();
        let settings = first.map(|loaded| args.proofs.resolve(&app.config, loaded.pdp.policy()));
        let options = Options { settings: settings.transpose()?.unwrap_or_default(), ..usual.clone() };
        reports.extend(args.implementations.run(suite, &options, &args.deployed)?);
        if halts && reports.last().is_some_and(|report| !report.root.passed()) {
            break;
        }
    }
    let nothing = || Diagnostic::error("nothing-to-run", "no scenario matches the filter, so nothing ran");
    if reports.is_empty() {
        Err(nothing().with_help("--verbose without --filter lists their names"))
    } else {
        Ok(reports)
    }
}

fn check_requests(args: &Args, app: &App, adapter: Option<&Adapter>) -> Result<Report> {
    let [path] = &args.paths[..] else {
        return Err(Diagnostic::error("arguments", "--requests goes with one policy")
            .with_help("write `crsr test POLICY --requests PATH`"));
    };
    let policy = app.load_whole(path, &args.reading)?;
    let (suite, pdp) = (app.open_suite(&args.requests, &policy)?, app.pdp(&policy));
    let compare = args.compare.resolve(&app.config);
    Check { pdp: &pdp, adapter, compare, filters: &args.filter, halts: args.halt_on_first_error }
        .run(&path.to_string_lossy(), &suite)
}

fn write_reports(args: &ReportArgs, command: &'static str, app: &App, reports: &[Report]) -> Result<()> {
    let kinds = args.kinds();
    if kinds.is_empty() {
        return Ok(());
    }
    let folder = args.out.clone().unwrap_or_else(|| app.out_folder(None).join(command));
    let output = Output::open(&folder, command)?;
    if kinds.contains(&ReportKind::Html) {
        output.stream("report.html", |out| verdicts::write_html(out, reports))?;
    }
    if kinds.contains(&ReportKind::Json) {
        output.stream("report.json", |out| Ok(serde_json::to_writer(out, &verdicts::json(reports))?))?;
    }
    if kinds.contains(&ReportKind::Junit) {
        output.stream("junit.xml", |out| verdicts::write_junit(out, reports))?;
    }
    output.commit(&[command])?.iter().for_each(|warning| app.warn(warning));
    app.remark(&format!("Reports are in {}.\n", folder.display()))
}
