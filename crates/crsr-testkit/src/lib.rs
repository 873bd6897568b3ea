//! What the tests and benchmarks of every crate share.

pub mod naive;
pub mod random;

use std::path::PathBuf;

/// The folder of public XACML data that `CRSR_CORPUS` names.
pub fn corpus() -> PathBuf {
    std::env::var_os("CRSR_CORPUS").expect("CRSR_CORPUS names the corpus").into()
}
