//! `--pdp` and `--pdp-command`.

use super::server::Server;
use crate::sandbox::{Sandbox, run};

const SUITE: &str = "test examples/bank/bank.suite.yaml";
const REQUESTS: &str = "test examples/bank/bank.xml --requests r.csv";

/// With a table of `rows` requests that the policy denies with an obligation.
fn bank(rows: usize) -> Sandbox {
    let sandbox = Sandbox::with(&["examples/bank"]);
    sandbox.write("r.csv", "held-role,new-role\n".to_owned() + &"Accountant,Cashier\n".repeat(rows));
    sandbox
}

#[test]
fn a_pdp_that_agrees_passes_in_xml_and_in_json() {
    let (sandbox, server) = (bank(1), Server::start());
    for (command, format) in [(SUITE, "xml"), (SUITE, "json"), (REQUESTS, "xml")] {
        sandbox.crsr(&format!("{command} --pdp {} --pdp-format {format}", server.url("right"))).exits(0);
    }
    let plain = format!(
        "{REQUESTS} --pdp {} --pdp-format json --content-type application/json --basic-env LOGIN",
        server.url("plain")
    );
    run(sandbox.command(&plain).env("LOGIN", "me:hunter2")).exits(0);
}

#[test]
fn a_wrong_answer_fails_and_is_explained() {
    let (sandbox, server) = (bank(1), Server::start());
    sandbox
        .crsr(&format!("{SUITE} --pdp {}", server.url("wrong")))
        .exits(1)
        .prints("expected Deny, got Permit");
    let ran = sandbox.crsr(&format!("{REQUESTS} --pdp {}", server.url("wrong"))).exits(1);
    ran.prints("but the PDP answered Permit").prints("Rule accountant-is-no-cashier: Deny");
    let forgetful = format!("{REQUESTS} --pdp {}", server.url("forgetful"));
    sandbox.crsr(&forgetful).exits(1).prints("the policy gives Deny with obligation");
    sandbox.crsr(&format!("{forgetful} --compare decision")).exits(0);
}

#[test]
fn no_usable_answer_is_an_error_and_never_a_pass() {
    let (sandbox, server) = (bank(1), Server::start());
    for (behaviour, cause) in [
        ("slow --timeout 0.2", "it took more than 200ms"),
        ("hangs-up", "did not answer"),
        ("garbage", "<html>Permit</html>"),
        ("empty", "not one XACML result"),
        ("twice", "it has 2"),
        ("broken", "HTTP status 500"),
        ("moved", "HTTP status 307"),
    ] {
        for command in [SUITE, REQUESTS] {
            sandbox
                .crsr(&format!("{command} --pdp {}", server.url(behaviour)))
                .exits(2)
                .prints(cause)
                .prints("0 passed, 1 could not run");
        }
    }
}

#[test]
fn a_silent_pdp_is_given_up_on() {
    let (sandbox, server) = (bank(50), Server::start());
    sandbox
        .crsr(&format!("{REQUESTS} --pdp {} --concurrency 1 --log log", server.url("hangs-up")))
        .exits(2)
        .prints("50 could not run");
    assert_eq!(sandbox.read("log").lines().count(), 20);
}

#[test]
fn concurrency_stays_within_its_bound() {
    let (sandbox, server) = (bank(16), Server::start());
    sandbox
        .crsr(&format!("{REQUESTS} --pdp {} --concurrency 2 --jobs 8", server.url("narrow")))
        .exits(0)
        .prints("16 passed");
}

#[test]
fn secrets_reach_neither_the_log_nor_the_output_even_if_the_pdp_repeats_them() {
    let (sandbox, server) = (bank(1), Server::start());
    let command = format!(
        "{REQUESTS} --pdp {} --bearer-env TOKEN --header-env X-Key:KEY --log log",
        server.url("echo?key=s3cret-query")
    );
    let ran = run(sandbox.command(&command).env("TOKEN", "s3cret-token").env("KEY", "s3cret-key")).exits(2);
    let log = sandbox.read("log");
    assert!(
        log.contains("Bearer [secret]") && log.contains("x-key: [secret]") && log.contains("Cashier"),
        "{log}"
    );
    let refused = sandbox
        .crsr(&format!("{REQUESTS} --pdp {}", server.url("right").replace("//", "//me:s3cret@")))
        .exits(2);
    assert!(![log, ran.stdout, ran.stderr, refused.stderr].concat().contains("s3cret"));
}

#[cfg(unix)]
#[test]
fn a_command_is_judged_by_its_output_its_status_and_its_time() {
    let sandbox = bank(1);
    let with = |pdp: &str, options: &str| {
        run(sandbox.command(&format!("{REQUESTS} {options}")).args(["--pdp-command", pdp]))
    };
    let eval = format!("'{}' eval examples/bank/bank.xml - --response xml", env!("CARGO_BIN_EXE_crsr"));
    with(&eval, "").exits(0);
    with(&format!("{eval} | sed s/Deny/Permit/"), "").exits(1).prints("the PDP answered Permit");
    with(&format!("{eval}; echo broken >&2; exit 3"), "").exits(2).prints("exit status: 3: \"broken\"");
    with("echo Deny", "").exits(2).prints("not one XACML result");
    with("sleep 60; true", "--timeout 0.2").exits(2).prints("it took more than 200ms");
}

#[cfg(unix)]
#[test]
fn a_pdp_that_cannot_read_requests_does_not_pass_for_refusing_them() {
    let sandbox = bank(0);
    sandbox.write("s.yaml", "policy: examples/bank/bank.xml\nscenarios: {request: {}, expect: not Permit}");
    let status = r#"{"StatusCode": {"Value": "urn:oasis:names:tc:xacml:1.0:status:syntax-error"}}"#;
    sandbox
        .write("answer", format!(r#"{{"Response": [{{"Decision": "Indeterminate", "Status": {status}}}]}}"#));
    run(sandbox.command("test s.yaml").args(["--pdp-command", "cat answer"]))
        .exits(1)
        .prints("1 inconclusive");
}

#[test]
fn a_secret_is_hidden_however_it_is_escaped_or_cut_up() {
    let (sandbox, server) = (bank(1), Server::start());
    let url = server.url("echo?sig=query%2Fvalue&v=2");
    let mut command = sandbox.command(&format!("{REQUESTS} --pdp {url} --bearer-env TOKEN --log log"));
    // The server repeats every header, so these come back as its own spellings would.
    let spellings = r"X-Said: 2 <ab\/c+d\u0026=> <ab/c+d&amp;&#61;> <ab%2Fc%2Bd%26%3D> <query/value> <first-cookie> <k3y>";
    for header in [spellings, "X-Api-Key: k3y", "Cookie: a=first-cookie; b=second-cookie"] {
        command.args(["--header", header]);
    }
    run(command.env("TOKEN", "ab/c+d&=")).exits(2);
    let log = sandbox.read("log");
    assert!(log.contains(&format!("x-said: 2{}", " <[secret]>".repeat(6))), "{log}");
}
