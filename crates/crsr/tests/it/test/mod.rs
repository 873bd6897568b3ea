//! `crsr test`, and suites in `generate` and `kill`.

mod deployed;
mod server;

use crate::sandbox::Sandbox;

fn examples() -> Sandbox {
    Sandbox::with(&["examples"])
}

#[test]
fn the_example_suites_pass() {
    let sandbox = examples();
    for (name, count) in [("univ", 5), ("bank", 3), ("roles", 8), ("news", 3), ("tickets", 17)] {
        sandbox
            .crsr(&format!("test examples/{name}/{name}.suite.yaml"))
            .exits(0)
            .prints(&format!(": {count} passed\n"));
    }
}

#[test]
fn each_faulty_variant_fails_for_its_own_reason() {
    let sandbox = examples();
    for (name, reason) in [
        ("univ", r#"subject.role = ["Faculty", "Student"]"#),
        ("roles", "the request has no subject.permissions"),
        ("news", "postcondition is false: size(observer) == 1"),
        ("tickets", "costs.csv:2:1\n  got      108.0 == 135.0"),
    ] {
        sandbox.crsr(&format!("test examples/{name}/{name}.failing.suite.yaml")).exits(1).prints(reason);
    }
    sandbox
        .crsr("test examples/news/news.suite.yaml --policy examples/news/news.faulty.xml")
        .exits(1)
        .prints("2 passed, 1 failed");
}

#[test]
fn a_failing_row_is_shown_with_its_places_and_the_deciding_rule() {
    let sandbox = examples();
    sandbox.edit("examples/univ/univ.table.csv", "Write,Deny", "Write,Permit");
    let ran = sandbox.crsr("test examples/univ/univ.suite.yaml").exits(1);
    ran.prints("FAIL Students / by the table / t1\n  expected Permit, got Deny\n  at       examples/univ/univ.suite.yaml:16:9")
        .prints("row      examples/univ/univ.table.csv:2:1")
        .prints("Rule 2: Deny");
}

#[test]
fn a_misspelling_or_nothing_to_run_exits_with_2() {
    let (sandbox, suite) = (examples(), "examples/univ/univ.suite.yaml");
    sandbox.crsr(&format!("test {suite} --filter nobody")).exits(2).complains("nothing ran");
    sandbox.crsr("test examples/univ/univ.xml").exits(2).complains("--requests");
    sandbox.edit(suite, "expect: Permit", "expcet: Permit");
    sandbox.edit(suite, "role: $who", "rol: $who");
    let ran = sandbox.crsr(&format!("test examples/bank {suite}")).exits(2);
    assert_eq!(
        ran.complains("univ.suite.yaml:11:9").complains("did you mean `expect`?").complains("\"rol\"").stdout,
        ""
    );
}

#[test]
fn reports_hold_every_verdict_and_the_snapshots_and_keep_text_as_text() {
    let sandbox = examples();
    sandbox.edit("examples/bank/bank.suite.yaml", "        violates: SSD_RH\n", "");
    sandbox.edit("examples/bank/bank.suite.yaml", "a clerk cannot assign", "<script>&");
    sandbox.crsr("test examples/bank --report html,json,junit --out out").exits(1);
    assert!(sandbox.read("out/junit.xml").contains(r#"tests="3" failures="1" errors="0""#));
    let html = sandbox.read("out/report.html");
    assert!(html.contains("assigned.Bob: [") && html.contains("SSD_RH") && !html.contains("<script>&"));
    let json: serde_json::Value = serde_json::from_str(&sandbox.read("out/report.json")).unwrap();
    let failed = &json["suites"][0]["children"][0]["children"][2];
    assert_eq!((&json["verdict"], &failed["complete"]), (&"fail".into(), &false.into()));
    assert_eq!(
        failed["snapshots"][1]["state"]["assigned"]["Bob"],
        serde_json::json!(["Accountant", "SeniorCashier"])
    );
    assert_eq!(sandbox.crsr("test examples/bank --format json --jobs 1").exits(1).json(), json);
}

#[test]
fn request_files_are_checked_against_their_expected_results() {
    let (sandbox, command) = (examples(), "test examples/univ/univ.xml --requests r.csv");
    let table = "id,role,resource-id,action-id,expect\na,Faculty,Grades,View,Permit\n";
    sandbox.write("r.csv", table);
    sandbox.crsr(command).exits(0).prints("1 passed");
    sandbox.write("r.csv", format!("{table}b,Student,Grades,Write,Permit\n"));
    sandbox.crsr(command).exits(1).prints("FAIL b\n  expected Permit, got Deny\n  at       r.csv:3:1");
    sandbox.write("r.csv", "role\nFaculty\n");
    sandbox.crsr(command).exits(2).complains("expected result");
}

#[test]
fn a_suite_s_score_names_the_scenarios_that_kill() {
    let sandbox = examples();
    sandbox.crsr("kill --suite examples/univ/univ.suite.yaml --report html,json,junit,sarif").exits(0);
    let killers: Vec<_> =
        sandbox.table("crsr.out/results.csv").into_iter().map(|row| row["killed_by"].clone()).collect();
    for killer in ["Faculty / may write and view / verb=Write", "Students / by the table / t1", ""] {
        assert!(killers.iter().any(|found| found == killer), "{killer}");
    }
    sandbox.crsr("kill --suite examples/univ/univ.failing.suite.yaml").exits(1).prints("counterexample");
    sandbox
        .crsr("kill --suite examples/bank examples/news/news.suite.yaml")
        .exits(2)
        .complains("does not test");
    sandbox.edit("examples/univ/univ.table.csv", "Write,Deny", "Write,Permit");
    sandbox.crsr("kill --suite examples/univ/univ.suite.yaml").exits(1).prints("by the table / t1");
}

#[test]
fn a_generated_suite_passes_and_notices_a_changed_obligation() {
    let sandbox = examples();
    sandbox.crsr("generate examples/bank/bank.xml --as suite --out made").exits(0);
    sandbox.crsr("test made").exits(0);
    sandbox.crsr("kill --suite made --fail-under 100").exits(0);
    sandbox.edit("examples/bank/bank.xml", "urn:example:alert", "urn:example:other");
    sandbox.crsr("test made").exits(1).prints("got Deny with obligation urn:example:other");
}

#[test]
fn a_suite_s_matrix_has_a_row_for_each_question_and_adds_up_to_its_kills() {
    let sandbox = examples();
    for (suite, rows) in [("univ/univ", 5), ("bank/bank", 4)] {
        sandbox.crsr(&format!("kill --suite examples/{suite}.suite.yaml --matrix")).exits(0);
        let matrix = sandbox.table("crsr.out/matrix.csv");
        assert_eq!(matrix.len(), rows);
        for result in sandbox.table("crsr.out/results.csv") {
            let ones = matrix.iter().filter(|row| row[&result["id"]] == "1").count();
            assert_eq!(ones.to_string(), result["kills"], "{}", result["id"]);
        }
    }
}
