//! Which policy `kill` scores, and how it is mutated.

use std::path::Path;

use crsr_scenario::Suite;
use crsr_xacml::{Diagnostic, Place, Policy, Result};

use super::Args;
use crate::app::App;
use crate::commands::mutate;
use crate::config::Config;
use crate::manifest::{self, Manifest};
use crate::options::{MutantArgs, PolicyArgs};
use crate::paths::resolved;

/// The policy of the suites, or the one that is named, or else that of the last `mutate`.
pub fn find(args: &Args, app: &App, folder: &Path, suites: &[Suite]) -> Result<(Policy, Manifest)> {
    let (path, policy) = match (&args.policy, suites) {
        (None, []) => return of_last_mutate(args, app, folder),
        (Some(path), []) => (path.as_path(), app.load_whole(path, &args.reading)?),
        _ => of_suites(suites)?,
    };
    let manifest =
        Manifest::new(path, args.reading.or(&app.config), &policy, args.mutants.resolve(&app.config)?);
    Ok((policy, manifest))
}

fn of_last_mutate(args: &Args, app: &App, folder: &Path) -> Result<(Policy, Manifest)> {
    let earlier = Manifest::read(folder, &[manifest::OF_MUTATE])?;
    let reading = args.reading.over(earlier.reading.clone());
    let (policy, options) =
        (app.load_whole(&earlier.policy, &reading)?, args.mutants.over(earlier.options.clone())?);
    if contradicts(&app.config, &earlier)? {
        let message = "this run follows the last `crsr mutate`, whose options are not those of crsr.toml";
        app.warn(
            &Diagnostic::warning("settings-differ", message).with_help("name the policy, or mutate it again"),
        );
    }
    if !earlier.describes(&policy) {
        let message = format!("{} has changed, so it is mutated again", earlier.policy.display());
        app.warn(&Diagnostic::warning("policy-changed", message));
        mutate::redo(app, folder, &policy, &earlier)?;
    }
    let manifest = Manifest::new(&earlier.policy, reading, &policy, options);
    Ok((policy, manifest))
}

/// Whether the settings state something that is otherwise in `earlier`.
fn contradicts(config: &Config, earlier: &Manifest) -> Result<bool> {
    let meant =
        |PolicyArgs { refs, combine }| (Vec::from_iter(refs.iter().map(|path| resolved(path))), combine);
    let reading = PolicyArgs::default().or(config).over(earlier.reading.clone());
    Ok(meant(reading) != meant(earlier.reading.clone())
        || MutantArgs::of(config).over(earlier.options.clone())? != earlier.options)
}

fn of_suites(suites: &[Suite]) -> Result<(&Path, Policy)> {
    let first = suites.first().and_then(|suite| suite.model.policies.all().first());
    let first = first.ok_or_else(|| {
        Diagnostic::error("no-policy", "the suite has no policy to mutate")
            .with_help("add `policy: FILE` to it")
    })?;
    if let Some(other) = suites.iter().find(|suite| suite.model.policies.find(&first.path) != Some(0)) {
        let error = Diagnostic::error(
            "several-policies",
            format!("this suite does not test {}", first.path.display()),
        );
        return Err(error.with_help("score each policy's suites apart").at_place(Place::file(&other.path)));
    }
    Ok((&first.path, first.pdp.policy().clone()))
}
