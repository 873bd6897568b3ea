//! What the tests and benchmarks of every crate share.

pub mod naive;
pub mod notation;
pub mod random;
pub mod sketch;

use std::path::PathBuf;

use crsr_xacml::{Loader, Policy, Source, SourceId};

/// The seeds of a property test: `usual` of them, or as many as `CRSR_SEEDS` says.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CRSR_SEEDS").map_or(usual, |count| count.parse().expect("CRSR_SEEDS is a number"))
}

/// The folder of public XACML data that `CRSR_CORPUS` names.
pub fn corpus() -> PathBuf {
    std::env::var_os("CRSR_CORPUS").expect("CRSR_CORPUS names the corpus").into()
}

/// `policy` read again, with other texts for some of its files.
pub fn reloaded(policy: &Policy, changed: Vec<(SourceId, String)>) -> Policy {
    let mut sources: Vec<_> =
        policy.sources().iter().map(|old| Source::new(old.path(), old.text())).collect();
    for (SourceId(at), text) in changed {
        sources[at as usize] = Source::new(sources[at as usize].path(), text);
    }
    Loader::new().reload(policy, sources).unwrap_or_else(|error| panic!("{error}"))
}
