//! What may be assumed of every request.

use std::path::Path;

use crsr_xacml::{Diagnostic, Place, Policy, Request, Result};

/// What may be assumed of every request. The default assumes nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Domain {}

impl Domain {
    /// Reads a domain file.
    pub fn from_file(path: impl AsRef<Path>, _policy: &Policy) -> Result<Self> {
        Err(Diagnostic::error("invalid-domain", "domain files cannot be read yet")
            .at_place(Place::file(path.as_ref())))
    }

    /// Whether it assumes nothing.
    pub fn is_empty(&self) -> bool {
        true
    }

    /// Whether `request` keeps to it.
    pub fn admits(&self, _request: &Request) -> bool {
        true
    }
}
