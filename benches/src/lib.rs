//! What the benchmarks share. They read the corpus that `CRSR_CORPUS` names.

pub mod shape;
pub mod workload;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The release build of the `crsr` binary, built on first use, ready to be given arguments.
pub fn crsr() -> Command {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut build = Command::new(env!("CARGO"));
        let status = build.args(["build", "--quiet", "--release", "--package", "crsr"]).status();
        assert!(status.is_ok_and(|status| status.success()), "crsr did not build");
        let benchmark = std::env::current_exe().expect("the benchmark has a path");
        benchmark.parent().and_then(Path::parent).expect("benchmarks are in target/release/deps").join("crsr")
    });
    Command::new(&*BINARY)
}
