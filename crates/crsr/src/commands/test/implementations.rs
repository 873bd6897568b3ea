//! The options that name running implementations. They come only from the command line, never from a file.

use std::path::PathBuf;

use crsr_scenario::Suite;
use crsr_scenario::binding::{Bound, Implementation};
use crsr_scenario::monitor::{Live, Supplied};
use crsr_scenario::run::{Options, Report};
use crsr_xacml::{Diagnostic, Result};

use super::deployed;
use crate::commands::monitor::ContractArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "Contract options")]
#[command(mut_arg("parameter", |arg| arg.requires("implementation")))]
#[command(mut_arg("checks", |arg| arg.requires("implementation")))]
#[group(skip)]
pub struct Args {
    /// Perform the calls on a shell command that speaks JSON-RPC, or a service with OpenAPI; may be repeated
    #[arg(long, short, value_name = "NAME=CMD|URL", value_parser = named, group = "endpoint")]
    #[arg(conflicts_with_all = ["requests", "log", "concurrency", "pdp_format"])]
    implementation: Vec<(String, String)>,
    /// Keep each implementation's bindings in this folder, as NAME.bindings.yaml
    #[arg(long, value_name = "DIR", requires = "implementation")]
    bindings: Option<PathBuf>,
    #[command(flatten)]
    contracts: ContractArgs,
}

fn named(text: &str) -> std::result::Result<(String, String), &'static str> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let parts = text.split_once('=').filter(|(name, target)| is_name(name) && !target.trim().is_empty());
    parts
        .map(|(name, target)| (name.to_owned(), target.trim().to_owned()))
        .ok_or("give it a name first, as in list=./server")
}

impl Args {
    /// Runs `suite` on each implementation, or once if none is named. All are bound before any runs.
    pub fn run(&self, suite: &Suite, options: &Options<'_>, remote: &deployed::Args) -> Result<Vec<Report>> {
        if self.implementation.is_empty() {
            return Ok(Vec::from_iter(suite.run(options)));
        }
        let (checks, mut lives) = (self.contracts.checks(remote.timeout)?, Vec::<Live>::new());
        let supplied = Supplied { parameters: &self.contracts.parameter, checks: checks.as_ref() };
        for (name, target) in &self.implementation {
            if lives.iter().any(|live| live.name().eq_ignore_ascii_case(name)) {
                let error =
                    Diagnostic::error("arguments", format!("two implementations are called `{name}`"));
                return Err(error.with_help("give each a name of its own"));
            }
            let implementation = match ["http://", "https://"].iter().any(|scheme| target.starts_with(scheme))
            {
                true => Implementation::service(name, remote.http(target)?, remote.timeout)?,
                false => Implementation::process(name, target, remote.timeout)?,
            };
            let file = self.bindings.as_ref().map(|folder| folder.join(format!("{name}.bindings.yaml")));
            let bound = Bound::new(&suite.model, implementation.into(), file.as_deref())?;
            lives.push(Live::new(&suite.model, bound, supplied)?);
        }
        Ok(lives
            .iter()
            .filter_map(|live| suite.run(&Options { implementation: Some(live), ..options.clone() }))
            .collect())
    }
}
