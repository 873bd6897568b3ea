//! The commands of the README and the tutorial run as written, and the manual's links lead somewhere.

use std::path::Path;

use crate::sandbox::{Sandbox, repository, run};

/// Runs the lines of each `sh` block in order. One exits 0 unless its comment says `exits 1`.
#[cfg(unix)]
fn run_page(page: &str) -> usize {
    let sandbox = Sandbox::with(&["policies", "requests", "examples"]);
    let binary = Path::new(env!("CARGO_BIN_EXE_crsr")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    let text = std::fs::read_to_string(repository(page)).unwrap().replace("cargo run --release --", "crsr");
    let lines =
        text.split("```sh\n").skip(1).flat_map(|block| block.lines().take_while(|line| *line != "```"));
    let run_line = |line: &&str| {
        let ran = run(std::process::Command::new("sh")
            .args(["-c", line])
            .env("PATH", &path)
            .current_dir(sandbox.path("")));
        assert_eq!(ran.status, i32::from(line.ends_with("exits 1")), "{line}\n{}{}", ran.stdout, ran.stderr);
    };
    lines.filter(|line| !line.starts_with("cargo ")).inspect(run_line).count()
}

#[test]
#[cfg(unix)]
fn the_readme_runs_as_written() {
    assert!(run_page("README.md") > 5);
}

#[test]
#[cfg(unix)]
fn the_tutorial_runs_as_written() {
    assert!(run_page("docs/tutorial.md") > 5);
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    let pages = repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for page in
        pages.chain([repository("README.md")]).filter(|page| page.extension().is_some_and(|end| end == "md"))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        for target in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                target.contains("://") || page.with_file_name(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}
