//! The suites of `crsr kill --suite`.

use crsr_mutate::Options;
use crsr_scenario::Suite;
use crsr_xacml::{Diagnostic, Place, Policy, Result};

use crate::manifest::Manifest;
use crate::options::PolicyArgs;

/// The one policy that `suites` test, and how it is mutated.
pub fn subject(suites: &[Suite], reading: PolicyArgs, options: Options) -> Result<(Policy, Manifest)> {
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
    let policy = first.pdp.policy().clone();
    policy.require_whole()?;
    let manifest = Manifest::new(&first.path, reading, &policy, options);
    Ok((policy, manifest))
}
