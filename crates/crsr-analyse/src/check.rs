//! Validates and lints policies, and gathers every finding.

use std::path::PathBuf;

use crsr_xacml::{Diagnostic, Loader, Policy, Severity};
use rayon::prelude::*;

/// What checking some policies found.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Checked {
    /// The findings, in order of place, each once.
    pub findings: Vec<Diagnostic>,
    /// The policies that can be used as a whole, on which deeper lints can run.
    #[serde(skip)]
    pub whole: Vec<Policy>,
}

impl Checked {
    /// Reads each file or folder of `paths`, and runs the lints that need no solver.
    pub fn new(loader: &Loader, paths: &[PathBuf]) -> Self {
        let loader = loader.clone().searching_once();
        let (policies, findings): (Vec<_>, Vec<_>) =
            paths.par_iter().map(|path| loader.check_each(path)).unzip();
        let whole = policies.into_iter().flatten().filter(|policy| policy.require_whole().is_ok()).collect();
        let mut checked = Self { findings: Vec::new(), whole };
        checked.add(findings.into_iter().flatten());
        checked
    }

    /// Adds the findings of further lints.
    pub fn add(&mut self, findings: impl IntoIterator<Item = Diagnostic>) {
        self.findings.extend(findings);
        Diagnostic::sort_by_place(&mut self.findings);
    }

    /// Drops the warnings with these codes. An error cannot be allowed.
    pub fn allow(&mut self, codes: &[String]) {
        self.findings.retain(|finding| {
            finding.severity() == Severity::Error || !codes.iter().any(|code| code == finding.code())
        });
    }

    /// The findings of one severity.
    pub fn with(&self, severity: Severity) -> impl Iterator<Item = &Diagnostic> {
        self.findings.iter().filter(move |finding| finding.severity() == severity)
    }
}
