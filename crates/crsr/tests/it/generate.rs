//! `crsr generate`.

use crate::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    Sandbox::with(&["policies/univ.xml", "policies/hospital.xml", "requests"])
}

#[test]
fn a_suite_in_each_form_kills_every_mutant_that_it_can() {
    let sandbox = sandbox();
    for (form, compare) in [("xml", "response"), ("json", "response"), ("csv", "decision")] {
        let made = sandbox
            .crsr(&format!("generate policies/hospital.xml --out {form} --as {form} --format json"))
            .exits(0);
        assert_eq!(made.stderr.contains("does not test obligations"), form == "csv");
        assert_eq!(made.json()["compare"], compare);
        sandbox
            .crsr(&format!(
                "kill policies/hospital.xml --requests {form} --compare {compare} --fail-under 100"
            ))
            .exits(0);
        let review = sandbox.read(&format!("{form}/README.md"));
        assert!(review.contains("record what the policy does today"));
        for test in made.json()["tests"].as_array().unwrap() {
            let name = test["name"].as_str().unwrap();
            assert!(review.contains(&format!("\n| {name} | ")));
            assert_eq!(sandbox.path(&format!("{form}/{name}.response.{form}")).exists(), form != "csv");
        }
    }
}

#[test]
fn the_files_depend_on_neither_threads_nor_the_clock_nor_comments() {
    let sandbox = sandbox();
    sandbox.crsr("generate policies/hospital.xml --out a --jobs 1 --now 2020-01-01T03:00:00Z").exits(0);
    sandbox.edit("policies/hospital.xml", "<Policy ", "<!-- a\nremark -->\n<Policy ");
    sandbox.crsr("generate policies/hospital.xml --out b --jobs 3 --now 2031-06-01T15:00:00Z").exits(0);
    assert!(sandbox.files("a") == sandbox.files("b"));
}

#[test]
fn an_extension_changes_no_existing_file() {
    let sandbox = sandbox();
    sandbox.write("requests/hospital/README.md", "Ours.");
    let before = sandbox.files("requests/hospital");
    let extend = || sandbox.crsr("generate policies/hospital.xml --extend requests/hospital").exits(0);
    extend().prints("killed already").prints("README-2.md");
    let after = sandbox.files("requests/hospital");
    assert!(before.iter().all(|(name, bytes)| after[name] == *bytes));
    sandbox.crsr("kill policies/hospital.xml --requests requests/hospital --fail-under 100").exits(0);
    extend().prints("Nothing to add");
    assert!(after == sandbox.files("requests/hospital"));
}

#[test]
fn a_failing_test_stops_an_extension() {
    let sandbox = sandbox();
    sandbox.edit("requests/univ/student-writes.response.xml", "Deny", "Permit");
    let ran = sandbox.crsr("generate policies/univ.xml --extend requests/univ --out more");
    ran.exits(1).complains("student-writes expects Permit but the policy gives Deny");
    assert!(!sandbox.path("more").exists());
}

#[test]
fn a_new_suite_replaces_the_old_but_never_a_file_that_was_edited() {
    let sandbox = sandbox();
    sandbox.crsr("generate policies/univ.xml --out t --strategy random").exits(0);
    sandbox.crsr("generate policies/univ.xml --out t --strategy rule").exits(0).prints("Wrote 2 requests");
    assert_eq!(sandbox.files("t").keys().filter(|name| name.ends_with(".xml")).count(), 4);
    sandbox.edit("t/README.md", "# Generated", "# Confirmed");
    let before = sandbox.files("t");
    sandbox.crsr("generate policies/univ.xml --out t").exits(2).complains("was edited");
    assert!(before == sandbox.files("t"));
}

#[test]
fn markup_in_a_policy_stays_text_in_the_table() {
    let sandbox = sandbox();
    sandbox.edit("policies/univ.xml", ">Faculty<", ">&lt;img src=x>|[a](../b)&#10;<");
    sandbox.edit("policies/univ.xml", r#"RuleId="1""#, r#"RuleId="&lt;b>|&#10;# 1""#);
    sandbox.crsr("generate policies/univ.xml --out t --strategy mcdc").exits(0);
    let review = sandbox.read("t/README.md");
    assert!(review.contains("&lt;img") && !review.contains('<') && !review.contains("]("));
    assert!(
        review.lines().skip_while(|line| !line.starts_with('|')).all(|row| row.matches('|').count() == 5)
    );
}

#[test]
fn bad_arguments_are_refused_and_a_shortfall_is_told() {
    let sandbox = sandbox();
    sandbox.crsr("generate policies/univ.xml").exits(2).complains("--out DIR");
    sandbox.crsr("generate policies/univ.xml --out t --strategy best").exits(2).complains("rule-pair");
    sandbox.crsr("generate policies/univ.xml --out t --count 2000000").exits(2).complains("lower --count");
    assert!(!sandbox.path("t").exists());
    let many = sandbox.crsr("generate policies/univ.xml --out t --strategy random --count 5000 --as csv");
    many.exits(0).complains("gave only");
}

#[test]
fn a_suite_written_beside_a_policy_does_not_hide_that_policy() {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    sandbox.write("all/first.xml", sandbox.read("policies/univ.xml"));
    sandbox.write("all/team/second.xml", sandbox.read("policies/univ.xml").replace("\"univ\"", "\"team\""));
    let bits = || sandbox.crsr("encode all --combine deny-overrides").exits(0).stdout;
    let before = bits();
    assert!(before.contains("second.xml"), "{before}");
    sandbox.crsr("generate all/team/second.xml --out all/team").exits(0);
    assert_eq!(bits(), before);
}

#[test]
fn a_policy_with_nothing_to_kill_still_gets_a_suite_that_runs() {
    let sandbox = sandbox();
    sandbox.write("domain.toml", "required = [\"role\"]\n[values]\nrole = [\"Guest\"]\n");
    for form in ["xml", "json", "csv"] {
        let options = "policies/univ.xml --operators CRE --domain domain.toml";
        let made = sandbox.crsr(&format!("generate {options} --out {form} --as {form} --format json"));
        assert_eq!(made.exits(0).json()["tests"].as_array().unwrap().len(), 1);
        assert!(sandbox.read(&format!("{form}/README.md")).contains("Guest"));
        sandbox.crsr(&format!("kill {options} --requests {form} --fail-under 100")).exits(0);
        sandbox.crsr(&format!("generate {options} --extend {form}")).exits(0).prints("Nothing to add");
    }
}

#[test]
fn a_scope_is_an_ordinary_attribute_only_to_a_policy_that_reads_it() {
    let sandbox = sandbox();
    let univ = sandbox.read("policies/univ.xml").replace(">Faculty<", ">Children<");
    let role = "urn:oasis:names:tc:xacml:2.0:subject:role";
    sandbox.write("scoped.xml", univ.replace(role, "urn:oasis:names:tc:xacml:2.0:resource:scope"));
    for form in ["xml", "json"] {
        sandbox.crsr(&format!("generate scoped.xml --out {form} --as {form}")).exits(0);
        sandbox.crsr(&format!("kill scoped.xml --requests {form} --fail-under 100")).exits(0);
        sandbox.crsr(&format!("eval policies/univ.xml {form}")).exits(2).complains("the scope Children");
    }
}

#[test]
fn a_generated_table_or_suite_notices_an_attribute_moved_to_another_category() {
    let sandbox = Sandbox::with(&["policies"]);
    sandbox.crsr("generate policies/univ.xml --extend none").exits(2).complains("--out");
    sandbox.crsr("generate policies/univ.xml --as csv --out table").exits(0);
    sandbox.crsr("generate policies/univ.xml --as suite --out suite").exits(0);
    let moved =
        sandbox.read("policies/univ.xml").replace(crsr_xacml::names::SUBJECT, crsr_xacml::names::RESOURCE);
    sandbox.write("policies/univ.xml", moved);
    sandbox.crsr("test policies/univ.xml --requests table").exits(2).complains("subject.role");
    sandbox.crsr("test suite").exits(2).complains("subject.role");
}

#[test]
fn an_edited_request_or_response_keeps_the_other() {
    for (ending, end_tag) in [(".xml", "</Request>"), (".response.xml", "</Response>")] {
        let sandbox = sandbox();
        sandbox.crsr("generate policies/univ.xml --out t --strategy rule").exits(0);
        let names = sandbox.files("t").into_keys();
        let stem = names
            .filter_map(|name| Some(name.strip_suffix(".response.xml")?.to_owned()))
            .find(|stem| stem.contains("student"));
        sandbox.edit(&format!("t/{}{ending}", stem.unwrap()), end_tag, &format!("<!-- checked -->{end_tag}"));
        sandbox.edit("policies/univ.xml", ">Student<", ">Pupil<");
        sandbox.crsr("generate policies/univ.xml --out t --strategy rule").exits(0).complains("stays");
        sandbox.crsr("test policies/univ.xml --requests t").exits(1).prints("2 passed, 1 failed");
    }
}

#[test]
fn a_checkout_with_crlf_is_no_edit() {
    let sandbox = sandbox();
    sandbox.crsr("generate policies/univ.xml --out t --strategy random").exits(0);
    for name in sandbox.files("t").into_keys().map(|name| format!("t/{name}")) {
        sandbox.write(&name, sandbox.read(&name).replace('\n', "\r\n"));
    }
    assert_eq!(sandbox.crsr("generate policies/univ.xml --out t --strategy rule").exits(0).stderr, "");
    sandbox.crsr("test policies/univ.xml --requests t").exits(0).prints(": 2 passed");
}

#[test]
fn a_generated_suite_notices_another_obligation_whose_id_ends_the_same() {
    let sandbox = Sandbox::with(&["examples/news"]);
    sandbox.crsr("generate examples/news/news.xml --as suite --out t").exits(0);
    sandbox.crsr("test t").exits(0);
    let policy = sandbox.read("examples/news/news.xml");
    sandbox.write("other.xml", policy.replace("ObligationId=\"", "ObligationId=\"other:"));
    sandbox.crsr("test t --policy other.xml").exits(1);
}
