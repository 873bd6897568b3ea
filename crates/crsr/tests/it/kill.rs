//! `crsr kill`.

use std::collections::BTreeMap;

use crate::sandbox::Sandbox;

const KILL: &str = "kill policies/univ.xml --requests tests.csv";

/// Two tests, which leave the faculty's right to view untested.
fn univ() -> Sandbox {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    sandbox.write(
        "tests.csv",
        "id,role,resource-id,action-id,expect\nf,Faculty,Grades,Write,Permit\ns,Student,Grades,Write,Deny\n",
    );
    sandbox
}

fn hospital() -> Sandbox {
    Sandbox::with(&["policies/hospital.xml", "requests/hospital"])
}

fn column(rows: &[BTreeMap<String, String>], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn results_name_the_first_killer_and_count_them_all() {
    let sandbox = univ();
    sandbox
        .crsr(&format!("{KILL} --operators cre,RTF,ptf --matrix"))
        .exits(0)
        .prints("5 mutants against 2 requests");
    let results = sandbox.table("crsr.out/results.csv");
    assert_eq!(column(&results, "operator"), ["PTF", "RTF", "RTF", "CRE", "CRE"]);
    assert_eq!(column(&results, "kills"), ["2", "1", "1", "1", "1"]);
    assert_eq!(column(&results, "killed_by"), ["f", "f", "s", "f", "s"]);
    assert_eq!(results[3]["line"], "5");
    let header = format!("request,{}", column(&results, "id").join(","));
    assert_eq!(sandbox.read("crsr.out/matrix.csv"), format!("{header}\nf,1,1,0,1,0\ns,1,0,1,0,1\n"));
    assert!(sandbox.read("crsr.out/summary.csv").contains("\nclassic,all,5,5,0,0,0,100.00,false\n"));
}

#[test]
fn comparing_only_permit_misses_a_lost_deny() {
    let sandbox = univ();
    sandbox.crsr(&format!("{KILL} --operators RTF --compare permit")).exits(0).prints("--compare permit");
    assert_eq!(column(&sandbox.table("crsr.out/results.csv"), "status"), ["killed", "equivalent"]);
}

#[test]
fn the_witnesses_kill_every_survivor_and_no_equivalent_mutant() {
    let sandbox = hospital();
    let kill = "kill policies/hospital.xml --requests requests/hospital";
    sandbox.crsr(kill).exits(0).prints("policies/hospital.xml:").prints("try:");
    let before = sandbox.table("crsr.out/results.csv");
    assert!(
        before
            .iter()
            .all(|row| (row["status"] == "survived")
                == sandbox.path("crsr.out").join(&row["witness"]).is_file())
    );
    sandbox.crsr(&format!("{kill} --requests crsr.out/witnesses --out again --fail-under 100")).exits(0);
    let after = column(&sandbox.table("again/results.csv"), "status");
    assert_eq!(
        after,
        column(&before, "status")
            .iter()
            .map(|status| status.replace("survived", "killed"))
            .collect::<Vec<_>>()
    );
    assert!(
        after.contains(&"equivalent".to_owned())
            && column(&before, "status").contains(&"survived".to_owned())
    );
}

#[test]
fn the_threshold_is_held_against_the_weakest_family() {
    let sandbox = univ();
    let kill = format!("{KILL} --operators CR,RTT,RTF --no-prove");
    sandbox.crsr(&format!("{kill} --fail-under 75")).exits(0).prints("75.0% (lower bound)");
    sandbox.crsr(&format!("{kill} --fail-under 75.1%")).exits(1).complains("the classic score is 75.00%");
    sandbox.crsr(&format!("{kill} --fail-under 101")).exits(2);
    sandbox.crsr(&format!("{KILL} --operators RCT --fail-under 100")).exits(0).prints("0 mutants");
}

#[test]
fn a_failing_expectation_gives_no_score() {
    let sandbox = univ();
    sandbox.edit("tests.csv", "Write,Deny", "Write,Permit");
    sandbox.crsr(KILL).exits(1).prints("tests.csv:3:1: s: expected Permit, but the policy gives Deny");
    assert!(!sandbox.path("crsr.out").exists());
}

#[test]
fn unusable_input_leaves_earlier_output_as_it_was() {
    let sandbox = univ();
    sandbox.crsr(KILL).exits(0);
    let (earlier, policy) = (sandbox.files("crsr.out"), sandbox.read("policies/univ.xml"));
    let ill_typed = policy.replacen("string-equal", "integer-equal", 1);
    for (text, place) in [("", ":1:1"), (&policy[..900], ":17:"), ("<html/>", ":1:1"), (&ill_typed, ":9:")] {
        sandbox.write("bad.xml", text);
        sandbox.crsr("kill bad.xml --requests tests.csv").exits(2).complains(&format!("bad.xml{place}"));
        sandbox
            .crsr("kill policies/univ.xml --matrix --requests tests.csv bad.xml")
            .exits(2)
            .complains("bad.xml:");
    }
    sandbox.write("none.csv", "role,expect\n");
    sandbox.crsr("kill policies/univ.xml --requests none.csv").exits(2).complains("no requests");
    assert_eq!(sandbox.files("crsr.out"), earlier);
}

#[test]
fn without_a_policy_it_takes_up_the_last_mutate_and_redoes_it_after_an_edit() {
    let sandbox = univ();
    sandbox.crsr("kill").exits(2).complains("crsr mutate POLICY");
    sandbox.crsr("mutate policies/univ.xml --operators CRE").exits(0);
    sandbox.crsr("kill").exits(0).prints("2 mutants");
    let results = sandbox.read("crsr.out/results.csv");
    sandbox.crsr("kill policies/univ.xml --operators CRE --out direct").exits(0);
    assert_eq!(sandbox.read("direct/results.csv"), results);

    sandbox.edit("policies/univ.xml", r#"Effect="Deny""#, r#"Effect="Permit""#);
    sandbox.crsr("kill").exits(0).complains("mutated again");
    assert_eq!(
        column(&sandbox.table("crsr.out/results.csv"), "id"),
        column(&sandbox.table("crsr.out/mutants.csv"), "id")
    );
    crate::sandbox::run(sandbox.command("kill --out ../crsr.out").current_dir(sandbox.path("policies")))
        .exits(0);
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let sandbox = hospital();
    for jobs in [1, 3] {
        sandbox
            .crsr(&format!(
                "kill policies/hospital.xml -r requests/hospital --matrix --jobs {jobs} --out out{jobs}"
            ))
            .exits(0);
    }
    assert!(sandbox.files("out1") == sandbox.files("out3"));
}

#[test]
fn the_settings_file_gives_defaults_and_sets_mutants_aside() {
    let sandbox = univ();
    let settings = "requests = 'tests.csv'\noperators = ['RTT', 'CRE']\nfail-under = 100\n";
    sandbox.write("crsr.toml", settings);
    sandbox.crsr("kill policies/univ.xml").exits(1);
    sandbox.write(
        "crsr.toml",
        format!("{settings}[[set-aside]]\noperator = 'RTT'\nreason = 'the gateway filters'\n"),
    );
    sandbox.crsr("kill policies/univ.xml").exits(0).prints("2 mutants set aside: the gateway filters");
    assert_eq!(
        sandbox.crsr("kill policies/univ.xml --operators RTF --format json").exits(0).json()["operators"][0]
            ["operator"],
        "RTF"
    );
}

#[test]
fn an_id_that_looks_like_a_formula_stays_text() {
    let sandbox = univ();
    sandbox.write(
        "=1+1.json",
        r#"{"Request": {"AccessSubject": {"Attribute": [{"AttributeId": "x", "Value": "y"}]}}}"#,
    );
    sandbox
        .crsr("kill policies/univ.xml --requests =1+1.json --operators RTT --matrix")
        .exits(0)
        .prints("no expected result");
    assert_eq!(sandbox.table("crsr.out/results.csv")[0]["killed_by"], "'=1+1");
    assert_eq!(sandbox.table("crsr.out/matrix.csv")[0]["request"], "'=1+1");
}

#[test]
fn a_threshold_in_the_settings_is_read_as_the_option_is() {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    for (threshold, status) in [("50", 0), ("99.5", 1), ("'99%'", 1), ("900", 2), ("nan", 2), ("-1", 2)] {
        sandbox.write("crsr.toml", format!("fail-under = {threshold}"));
        let ran = sandbox.crsr("kill policies/univ.xml --report none").exits(status);
        assert_eq!(ran.stderr.contains("crsr.toml:1:"), status == 2);
    }
}

#[test]
fn a_run_says_when_it_replaces_the_witnesses_that_it_reads() {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    sandbox.crsr("kill policies/univ.xml").exits(0);
    let again = "kill policies/univ.xml --requests crsr.out/witnesses";
    assert_eq!(sandbox.crsr(&format!("{again} --out elsewhere")).exits(0).stderr, "");
    sandbox.crsr(again).exits(0).complains("this run replaces");
}

#[test]
fn a_flag_given_after_mutate_leaves_its_other_flags_in_force() {
    let sandbox = Sandbox::with(&["policies"]);
    ["univ", "hospital"].iter().for_each(|name| {
        sandbox.write(&format!("two/{name}.xml"), sandbox.read(&format!("policies/{name}.xml")))
    });
    sandbox.crsr("mutate two --combine deny-overrides --operators CRE").exits(0);
    sandbox.crsr("kill --refs two --no-prove").exits(0);
    assert!(sandbox.read("crsr.out/results.manifest.json").contains("deny-overrides"));
}

#[test]
fn a_run_without_a_score_leaves_no_report_of_an_earlier_one() {
    let sandbox = univ();
    sandbox.crsr(&format!("{KILL} --report junit,html")).exits(0);
    let mut expected = sandbox.files("crsr.out");
    assert!(expected.remove("junit.xml").and(expected.remove("report.html")).is_some());
    sandbox.edit("tests.csv", "Deny", "Permit");
    sandbox.crsr(&format!("{KILL} --report junit --matrix")).exits(1);
    assert!(sandbox.files("crsr.out").keys().eq(expected.keys()));
}

#[test]
fn following_the_last_mutate_against_the_settings_gets_a_warning() {
    let sandbox = univ();
    sandbox.write("crsr.toml", "operators = 'CRE'\nrefs = 'policies'");
    sandbox.crsr("mutate policies/univ.xml").exits(0);
    assert_eq!(sandbox.crsr("kill").exits(0).stderr, "");
    for settings in ["operators = 'all'", "refs = '.'"] {
        sandbox.write("crsr.toml", settings);
        sandbox.crsr("kill").exits(0).complains("not those of crsr.toml");
    }
}

#[test]
fn a_wrong_setting_has_its_line_and_a_suite_is_not_read_as_a_table() {
    let sandbox = univ();
    for setting in ["operators = 'XYZ'", "report = ['pdf']", "now = 'noon'", "combine = 'best'"] {
        sandbox.write("bad.toml", format!("seed = 1\n{setting}"));
        sandbox.crsr(&format!("{KILL} --config bad.toml")).exits(2).complains("bad.toml:2:");
    }
    sandbox.write("s.suite.yaml", "policy: policies/univ.xml");
    sandbox.crsr("kill policies/univ.xml --requests s.suite.yaml").exits(2).complains("--suite");
}
