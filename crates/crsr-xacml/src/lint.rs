//! Findings about policies that load, but probably do not say what their authors meant.

use crate::diagnostic::Diagnostic;
use crate::model::Policy;

/// Every finding that needs no solver.
pub fn lint(policy: &Policy) -> Vec<Diagnostic> {
    let attributes = policy.attributes();
    let faults = attributes.iter().filter_map(|attribute| crate::xpath::fault(attribute.selector.as_ref()?));
    faults.map(|fault| Diagnostic::warning("invalid-xpath", fault)).collect()
}
