//! What the benchmarks share. They read the corpus that `CRSR_CORPUS` names.

pub mod shape;
pub mod workload;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// The release build of the `crsr` binary, built on first use, ready to be given arguments.
pub fn crsr() -> Command {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut build = Command::new(env!("CARGO"));
        let status = build.args(["build", "--quiet", "--release", "--package", "crsr"]).status();
        assert!(status.is_ok_and(|status| status.success()), "crsr did not build");
        let benchmark = std::env::current_exe().expect("the benchmark has a path");
        let profile = benchmark.ancestors().find(|folder| folder.ends_with("release"));
        profile.expect("benchmarks are built under target/release").join("crsr")
    });
    Command::new(&*BINARY)
}
