//! `crsr repair`.

use crate::sandbox::Sandbox;

const POLICY: &str = "policies/univ.xml";

/// The sample in which students may write grades, and its correct text.
fn faulty() -> (Sandbox, String) {
    let sandbox = Sandbox::with(&[POLICY, "requests/univ"]);
    let correct = sandbox.read(POLICY);
    sandbox.edit(POLICY, "Effect=\"Deny\"", "Effect=\"Permit\"");
    (sandbox, correct)
}

#[test]
fn the_patch_is_a_diff_of_the_users_text_and_the_original_stays_until_asked() {
    let (sandbox, correct) = faulty();
    let before = sandbox.read(POLICY);
    let ran = sandbox.crsr("repair policies/univ.xml --requests requests/univ --out patched.xml").exits(0);
    ran.prints("student-writes: expected Deny, got Permit")
        .prints("+  <Rule RuleId=\"2\" Effect=\"Deny\">")
        .prints("Permit → Deny");
    assert_eq!((sandbox.read(POLICY), &sandbox.read("patched.xml")), (before, &correct));
    sandbox.crsr("repair policies/univ.xml --requests requests/univ --in-place").exits(0);
    assert_eq!(sandbox.read(POLICY), correct);
    sandbox.crsr("repair policies/univ.xml --requests requests/univ").exits(0).prints("Nothing to repair");
}

#[test]
fn a_patch_that_gives_access_says_so_before_its_text() {
    let sandbox = Sandbox::with(&[POLICY, "requests/univ"]);
    sandbox.edit(POLICY, "Effect=\"Permit\"", "Effect=\"Deny\"");
    let text = sandbox.crsr("repair policies/univ.xml -r requests/univ").exits(0).stdout;
    assert!(text.find("NEW ACCESS").unwrap() < text.find("--- policies/univ.xml").unwrap(), "{text}");
    let json = sandbox.crsr("repair policies/univ.xml -r requests/univ --format json").json();
    assert_eq!(
        (&json["suspects"][0]["element"]["id"], &json["patch"]["effects"]["new_access"]),
        (&"1".into(), &"yes".into())
    );
}

#[test]
fn without_a_patch_there_is_a_ranking_and_no_file() {
    let sandbox = Sandbox::with(&[POLICY]);
    sandbox.write(
        "tests.csv",
        "role,resource-id,action-id,expect\nFaculty,Grades,View,Permit\nFaculty,Grades,View,Deny\n",
    );
    sandbox
        .crsr("repair policies/univ.xml -r tests.csv --out patched.xml")
        .exits(1)
        .prints("No patch")
        .prints("Rule 1 (");
    assert!(!sandbox.path("patched.xml").exists());
}

#[test]
fn a_folder_gets_every_file_of_a_policy_and_no_other_input_is_overwritten() {
    let (sandbox, correct) = faulty();
    sandbox.write("policies/root.xml", crate::diff::ROOT);
    sandbox.crsr("repair policies/root.xml -r requests/univ --out patched/").exits(0);
    assert_eq!(
        (sandbox.read("patched/univ.xml"), &*sandbox.read("patched/root.xml")),
        (correct, crate::diff::ROOT)
    );
    sandbox
        .crsr("repair policies/root.xml -r requests/univ --out policies/root.xml")
        .exits(2)
        .complains("is in the way");
    assert_eq!(sandbox.read("policies/root.xml"), crate::diff::ROOT);
}

#[test]
fn a_repair_without_requests_or_expectations_is_refused() {
    let (sandbox, _) = faulty();
    sandbox.write("tests.csv", "role\nFaculty\n");
    sandbox.crsr("repair policies/univ.xml").exits(2).complains("--requests");
    sandbox.crsr("repair policies/univ.xml -r tests.csv").exits(2).complains("expect");
}

#[test]
fn out_replaces_no_file_that_holds_other_text() {
    let (sandbox, correct) = faulty();
    sandbox.write("notes.txt", "Ours.");
    sandbox.write("other.xml", sandbox.read(POLICY) + "<!-- Edited by hand. -->");
    let repair = |out: &str| sandbox.crsr(&format!("repair {POLICY} -r requests/univ --out {out}"));
    for name in ["notes.txt", "other.xml", "requests/univ/student-writes.xml"] {
        let before = sandbox.read(name);
        repair(name).exits(2).complains("is in the way");
        assert_eq!(sandbox.read(name), before);
    }
    for earlier in [String::new(), correct.clone()] {
        sandbox.write("patched.xml", earlier);
        repair("patched.xml").exits(0);
        assert_eq!(sandbox.read("patched.xml"), correct);
    }
}

#[test]
fn patches_and_mutants_are_saved_as_the_policy_is() {
    type Encode = fn(&str) -> Vec<u8>;
    let forms: [(&str, &str, Encode); 5] = [
        ("\u{feff}", "UTF-8", |text| text.into()),
        ("\u{feff}", "UTF-16", |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("\u{feff}", "utf-16", |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("", "ISO-8859-1", |text| text.chars().map(|character| character as u8).collect()),
        ("", "utf8", |text| text.into()),
    ];
    for (mark, label, encode) in forms {
        let (sandbox, correct) = faulty();
        // On one line, so that the diff shows the start of the file.
        let body = |text: String| text[text.find("<Policy").unwrap()..].replace('\n', "");
        let [wrong, correct] = [sandbox.read(POLICY), correct].map(|text| {
            format!("{mark}<?xml version='1.0' encoding='{label}'?><!-- é -->{}\r\n", body(text))
        });
        sandbox.write(POLICY, encode(&wrong));
        sandbox.crsr("mutate policies/univ.xml --operators CRE").exits(0);
        assert!(
            sandbox.files("crsr.out/mutants").values().any(|bytes| *bytes == encode(&correct)),
            "{label}"
        );
        for (option, file) in [("--out a.xml", "a.xml"), ("--out b/", "b/univ.xml"), ("--in-place", POLICY)] {
            let ran = sandbox.crsr(&format!("repair policies/univ.xml -r requests/univ {option}")).exits(0);
            ran.prints(&format!("\n-{wrong}+{correct}"));
            assert!(std::fs::read(sandbox.path(file)).unwrap() == encode(&correct), "{label} {option}");
        }
    }
}
