//! Findings about policies that load, but probably do not say what their authors meant.

use crate::diagnostic::Diagnostic;
use crate::model::Policy;

/// Every finding that needs no solver.
pub fn lint(policy: &Policy) -> Vec<Diagnostic> {
    policy.warnings().to_vec()
}
