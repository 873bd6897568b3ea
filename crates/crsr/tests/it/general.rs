//! What holds for every command.

use crate::sandbox::Sandbox;

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.crsr("--help").exits(0).stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .map(String::from)
        .collect()
}

#[test]
fn completions_and_manual_pages_cover_every_command() {
    let sandbox = Sandbox::with(&[]);
    let script = sandbox.crsr("completions bash").exits(0).stdout;
    for command in commands(&sandbox) {
        assert!(script.contains(&format!("crsr,{command})")), "{command}");
        sandbox.crsr(&format!("man {command}")).exits(0).prints(&format!(".TH crsr-{command} 1"));
    }
    sandbox.crsr("man nothing").exits(2).complains("no command");
}

#[test]
fn a_misspelt_setting_is_an_error_with_its_line() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("crsr.toml", "seed = 1\nfail-undr = 80\n");
    sandbox.crsr("man").exits(2).complains("crsr.toml:2:1").complains("fail-undr").complains("help:");
    assert_eq!(sandbox.crsr("man --format json").exits(2).json()["error"]["line"], 2);
}

#[test]
fn every_help_has_an_example_and_the_json_format() {
    let sandbox = Sandbox::with(&[]);
    for command in commands(&sandbox) {
        sandbox
            .crsr(&format!("{command} --help"))
            .exits(0)
            .prints("Example")
            .prints(&format!("\n  crsr {command}"))
            .prints("--format");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_name_that_is_not_utf8_can_be_told_in_json() {
    let sandbox = Sandbox::with(&[]);
    let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"caf\xe9.xml");
    let ran = |command| crate::sandbox::run(sandbox.command(command).arg(name)).exits(2).json();
    assert_eq!(ran("check --format json")["findings"][0]["file"], "caf\u{fffd}.xml");
    assert_eq!(ran("encode --format json")["error"]["file"], "caf\u{fffd}.xml");
}
