//! What the tests and benchmarks of every crate share.

pub mod naive;
pub mod notation;
pub mod random;
pub mod sketch;

use std::path::PathBuf;

/// The seeds of a property test: `usual` of them, or as many as `CRSR_SEEDS` says.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CRSR_SEEDS").map_or(usual, |count| count.parse().expect("CRSR_SEEDS is a number"))
}

/// The folder of public XACML data that `CRSR_CORPUS` names.
pub fn corpus() -> PathBuf {
    std::env::var_os("CRSR_CORPUS").expect("CRSR_CORPUS names the corpus").into()
}
