//! `crsr kill`: scores requests against a policy's mutants.

mod requests;
mod subject;

use std::path::{Path, PathBuf};

use crsr_analyse::score::{Score, Scorer, set_aside};
use crsr_mutate::Mutants;
use crsr_report::{summary, tables};
use crsr_scenario::score::Questions;
use crsr_xacml::model::NodeId;
use crsr_xacml::response::Compare;
use crsr_xacml::{Diagnostic, Result};
use rayon::prelude::*;
use requests::Requests;

use super::{Exit, test};
use crate::app::App;
use crate::console::Progress;
use crate::manifest;
use crate::options::{CompareArg, MutantArgs, PolicyArgs, ProofArgs, percent};
use crate::output::Output;
use crate::reports::{self, ReportArg, Reports};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr kill policy.xml --requests tests/ --fail-under 90
  crsr kill --suite grades.suite.yaml
  crsr mutate policy.xml && crsr kill")]
pub struct Args {
    /// A policy file or folder [default: that of the last `crsr mutate` in the output folder]
    policy: Option<PathBuf>,
    /// Request files, folders or tables, or - for standard input [default: those made with the mutants]
    #[arg(long, short, value_name = "PATH", num_args = 1..)]
    requests: Vec<PathBuf>,
    /// Scenario suites, or folders of them, in place of requests; POLICY is then by default theirs
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "requests")]
    suite: Vec<PathBuf>,
    /// Where to write the results [default: crsr.out]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    compare: CompareArg,
    /// Exit with 1 if any family's score is under this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
    /// Also write matrix.csv, with a row for each request and a column for each mutant
    #[arg(long)]
    matrix: bool,
    /// Skip the solver, and call every unkilled mutant a survivor
    #[arg(long)]
    no_prove: bool,
    #[command(flatten)]
    report: ReportArg,
    #[command(flatten)]
    mutants: MutantArgs,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    reading: PolicyArgs,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let folder = app.out_folder(args.out.as_deref());
    let reports = args.report.resolve(&app.config)?;
    let suites = test::read_suites(&args.suite, args.policy.as_deref(), &args.reading, app)?;
    let (policy, manifest) = subject::find(args, app, &folder, &suites)?;
    let settings = args.proofs.resolve(&app.config, &policy)?;
    let questions = match Questions::record(&suites, &settings) {
        Ok(questions) => (!suites.is_empty()).then_some(questions),
        Err(failures) => return reports::withdraw(&folder).and_then(|()| test::print(app, &failures)),
    };
    // A suite's own expectations say what it notices, and they can always see a decision.
    let least = if suites.is_empty() { Compare::Permit } else { Compare::Decision };
    let compare = args.compare.resolve(&app.config).max(least);

    let progress = Progress::new(app.quiet);
    progress.stage("Making mutants", None);
    let pdp = app.pdp(&policy);
    let find = || match questions {
        Some(asked) => Ok(Requests::Asked(asked)),
        None => Requests::find(args, app, &folder, &pdp),
    };
    let (mutants, requests) = rayon::join(|| Mutants::generate(&policy, &manifest.options), find);
    let (mut mutants, requests) = (mutants?, requests?);
    let aside = set_aside(&policy, &mut mutants, &app.config.set_aside)?;

    let headers: Vec<_> = match &requests {
        Requests::Read(suite) => suite.tables().map(|(_, names)| names).collect(),
        _ => suites.iter().flat_map(|suite| suite.model.policies.headers()).collect(),
    };

    let output = Output::open(&folder, "kill")?;
    let draws = reports.page().is_some();
    let prepare = || Ok(Scorer::for_headers(&pdp, &mutants, compare, &headers)?.with_picture(draws));
    let (scorer, tally) = match args.matrix {
        true => output.stream("matrix.csv", |out| {
            tables::write_matrix_header(&mut *out, &mutants)
                .map(|()| requests.run(prepare, &progress, Some(out)))
        })??,
        false => requests.run(prepare, &progress, None)?,
    };
    if tally.failed > 0 {
        drop((progress, output));
        reports::withdraw(&folder)?;
        let next = "Correct the expectations, or see where the policy is wrong with `crsr repair`.";
        app.print(
            || summary::failures_json(&tally),
            || format!("{}{next}\n", summary::failures_text(&tally)),
        )?;
        return Ok(Exit::Finding);
    }

    progress.stage("Proving survivors", None);
    let proves = !(args.no_prove || app.config.no_prove);
    if proves {
        // Huge pages would make resident all that the SAT solver merely reserves.
        crate::memory::use_huge_pages(false);
    }
    let score = Score { set_aside: aside, ..scorer.finish(tally, proves.then_some(&settings)) };
    progress.stage("Writing results", None);
    let threshold = args.fail_under.or(app.config.fail_under);
    let (results, written) =
        rayon::join(|| write_results(&output, &score), || reports.write(&output, &score, threshold));
    results.and(written)?;
    output.write(manifest::OF_KILL, manifest.to_json(&folder)?)?;
    let warnings = output.commit(&["kill"])?;
    drop(progress);
    warnings.iter().for_each(|warning| app.warn(warning));
    let exit = report(app, &score, threshold, &folder, &reports);
    // The process is about to end, so these need not be freed piece by piece.
    std::mem::forget(score);
    std::mem::forget(mutants);
    exit
}

fn write_results(output: &Output, score: &Score<'_>) -> Result<()> {
    output.stream("results.csv", |out| tables::write_results(out, score))?;
    output.stream("summary.csv", |out| tables::write_summary(out, score))?;
    let dialect = score.policy().node(NodeId::ROOT).dialect;
    score.witnesses.par_iter().try_for_each(|witness| {
        let Some(file) = &witness.file else { return Ok(()) };
        output.write_request(file.trim_end_matches(".xml"), &witness.request, Some(&witness.outcome), dialect)
    })
}

/// Prints the summary, and judges the weakest family against `--fail-under`.
fn report(
    app: &App,
    score: &Score<'_>,
    threshold: Option<f64>,
    folder: &Path,
    reports: &Reports,
) -> Result<Exit> {
    let shortfall =
        score.weakest().zip(threshold).filter(|((_, counts), threshold)| counts.score() < Some(*threshold));
    let next = match score.fates.iter().any(|fate| fate.status() == "survived") {
        true => {
            " Next: `crsr show ID` for one mutant, `crsr generate POLICY --extend PATH` for the missing requests."
        }
        false => "",
    };
    let json = || {
        let mut json = summary::json(score);
        json["passed"] = shortfall.is_none().into();
        json
    };
    app.summarise(json, || {
        let page = reports.page().map(|page| format!("; open {}", folder.join(page).display()));
        let (text, page) = (summary::text(score), page.unwrap_or_default());
        format!("{text}\nResults are in {}{page}.{next}\n", folder.display())
    })?;
    let Some(((family, counts), threshold)) = shortfall else { return Ok(Exit::Done) };
    let percent = counts.score_text(2).unwrap_or_default();
    crate::console::diagnose(&Diagnostic::error(
        "low-score",
        format!("the {family} score is {percent}%, under {threshold}%"),
    ));
    Ok(Exit::Finding)
}
