//! Output is replaced all together or not at all, and other people's files are left alone.

use std::process::Stdio;

use crate::sandbox::Sandbox;

const KILL: &str = "kill policies/univ.xml --requests requests/univ";

fn univ() -> Sandbox {
    Sandbox::with(&["policies/univ.xml", "requests/univ"])
}

#[test]
fn stale_files_go_and_other_peoples_stay() {
    let sandbox = univ();
    sandbox.write("crsr.out/notes.txt", "mine");
    sandbox.crsr(&format!("{KILL} --matrix")).exits(0);
    sandbox.crsr(&format!("{KILL} --no-prove")).exits(0);
    assert!(!sandbox.path("crsr.out/matrix.csv").exists() && !sandbox.path("crsr.out/witnesses").exists());
    sandbox.crsr("mutate policies/univ.xml").exits(0);
    assert!(!sandbox.path("crsr.out/results.csv").exists());
    assert_eq!(sandbox.read("crsr.out/notes.txt"), "mine");
}

#[test]
fn an_edited_file_is_neither_overwritten_nor_deleted() {
    let sandbox = univ();
    sandbox.crsr(KILL).exits(0);
    sandbox.edit("crsr.out/summary.csv", "family", "my family");
    let earlier = sandbox.files("crsr.out");
    sandbox.crsr(&format!("{KILL} --operators CR")).exits(2).complains("summary.csv: this file was edited");
    assert!(sandbox.files("crsr.out") == earlier);
    sandbox.crsr("mutate policies/univ.xml").exits(0).complains("summary.csv: this file was edited");
    assert!(sandbox.read("crsr.out/summary.csv").starts_with("my family"));
}

#[test]
fn a_ledger_cannot_lead_outside_its_folder() {
    let sandbox = univ();
    sandbox.write("precious", "");
    sandbox.write(
        "crsr.out/.crsr-files",
        format!("{:016x} kill ../precious\n", xxhash_rust::xxh3::xxh3_64(b"")),
    );
    sandbox.crsr(KILL).exits(0);
    assert!(sandbox.path("precious").exists());
}

#[test]
fn runs_at_the_same_time_leave_the_output_of_one_of_them() {
    let sandbox = univ();
    let commands = ["CR", "classic", "element", "all"]
        .map(|operators| format!("{KILL} --matrix --operators {operators}"));
    let running =
        commands.each_ref().map(|command| sandbox.command(command).stdout(Stdio::null()).spawn().unwrap());
    assert!(running.into_iter().all(|mut child| child.wait().unwrap().success()));
    let alone = |command: &String| {
        sandbox.crsr(&format!("{command} --out alone")).exits(0);
        sandbox.files("alone")
    };
    assert!(commands.iter().map(alone).any(|files| files == sandbox.files("crsr.out")));
}

#[test]
fn a_closed_pipe_changes_neither_the_files_nor_the_status() {
    let sandbox = univ();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran =
        crate::sandbox::run(sandbox.command(&format!("{KILL} --fail-under 100")).stdout(writer)).exits(1);
    assert!(!ran.stderr.contains("pipe") && sandbox.path("crsr.out/results.csv").exists());
}

/// Runs the binary under `sh`, after `setup`.
#[cfg(unix)]
fn after(setup: &str, sandbox: &Sandbox, arguments: &str) -> std::process::Command {
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", &format!("{setup}; exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_crsr")])
        .current_dir(sandbox.path(""));
    shell
}

#[test]
#[cfg(unix)]
fn running_out_of_room_leaves_earlier_output_as_it_was() {
    let sandbox = univ();
    sandbox.crsr(&format!("{KILL} --operators CRE")).exits(0);
    let earlier = sandbox.files("crsr.out");
    crate::sandbox::run(&mut after("trap '' XFSZ; ulimit -f 2", &sandbox, KILL))
        .exits(2)
        .complains("crsr.out/");
    assert!(sandbox.files("crsr.out") == earlier);
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_leaves_earlier_output_as_it_was() {
    let sandbox = univ();
    sandbox.crsr(KILL).exits(0);
    let earlier = sandbox.files("crsr.out");
    sandbox.write("long.csv", format!("role\n{}", "Faculty\n".repeat(3_000_000)));
    let mut child = sandbox.command("kill policies/univ.xml --requests long.csv --matrix").spawn().unwrap();
    while !sandbox.path("crsr.out/.crsr-staging/new/matrix.csv").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(sandbox.files("crsr.out") == earlier);
}
