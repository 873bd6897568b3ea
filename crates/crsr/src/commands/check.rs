//! `crsr check`.

use std::path::PathBuf;
use std::sync::LazyLock;

use crsr_analyse::check::Checked;
use crsr_report::summary::counted;
use crsr_xacml::{Diagnostic, Result, Severity};
use rayon::prelude::*;

use super::Exit;
use crate::app::App;
use crate::console;
use crate::options::{PolicyArgs, ProofArgs};
use crate::reports;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crsr check policy.xml
  crsr check policies/ --deny warnings --allow permit-without-subject

Exit status: 0 no error, 1 a warning under --deny warnings, 2 an error.")]
pub struct Args {
    /// Policy files, or folders of them
    #[arg(required = true, value_name = "POLICY")]
    policies: Vec<PathBuf>,
    /// Exit with status 1 if there is a warning
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = ["warnings"])]
    deny: Option<String>,
    /// Leave out the warnings with these codes, with commas between
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    allow: Vec<String>,
    /// Also write the findings to check.sarif in the output folder
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = ["sarif"])]
    report: Option<String>,
    /// Where to write the report [default: crsr.out]
    #[arg(long, short, value_name = "DIR", requires = "report")]
    out: Option<PathBuf>,
    /// Skip the lints that need the solver
    #[arg(long)]
    no_prove: bool,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    reading: PolicyArgs,
}

pub fn run(args: &Args, app: &App) -> Result<Exit> {
    let mut checked = Checked::new(&app.loader(&args.reading)?, &args.policies);
    if !(args.no_prove || app.config.no_prove) {
        // One domain may describe the attributes of several policies.
        let joint = LazyLock::new(|| args.proofs.resolve_for(&app.config, &Vec::from_iter(&checked.whole)));
        let lint = |policy| {
            let settings = args.proofs.resolve(&app.config, policy).or_else(|_| joint.clone())?;
            crsr_analyse::lint::lint(policy, &settings)
        };
        let findings: Vec<_> = checked.whole.par_iter().map(lint).collect();
        drop(joint);
        checked.add(findings.into_iter().flat_map(|found| found.unwrap_or_else(|error| vec![error])));
    }
    checked.allow(&args.allow);
    if args.report.is_some() {
        reports::write_findings(&app.out_folder(args.out.as_deref()), &checked.findings)?;
    }
    let [errors, warnings] =
        [Severity::Error, Severity::Warning].map(|severity| checked.with(severity).count());
    app.print(
        || serde_json::json!({ "errors": errors, "warnings": warnings, "findings": checked.findings }),
        || {
            let render = |finding: &Diagnostic| console::render(finding, Some(finding.code())) + "\n";
            let findings: String = checked.findings.iter().map(render).collect();
            match errors + warnings {
                _ if app.quiet => findings,
                0 => "No problems found.\n".to_owned(),
                _ => format!("{findings}{}, {}.\n", counted(errors, "error"), counted(warnings, "warning")),
            }
        },
    )?;
    if let Some(first) = checked.with(Severity::Error).next() {
        // The findings are the result, and may have gone to a file; the reason for the status goes where errors do.
        let place = first.place().map(|place| format!("{place}: ")).unwrap_or_default();
        console::diagnose(&Diagnostic::error(
            "unusable",
            format!("the check failed, first at {place}{}", first.message()),
        ));
        return Ok(Exit::Unusable);
    }
    Ok(if warnings > 0 && args.deny.is_some() { Exit::Finding } else { Exit::Done })
}
