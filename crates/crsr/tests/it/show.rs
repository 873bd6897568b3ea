//! `crsr show`.

use crate::sandbox::Sandbox;

const FLIPPED: &str = "CRE-1-encmzw51";

#[test]
fn a_mutant_of_the_last_run_is_shown_as_a_diff_or_as_its_file() {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    sandbox.crsr("mutate policies/univ.xml").exits(0);
    let diff = "-  <Rule RuleId=\"1\" Effect=\"Permit\">\n+  <Rule RuleId=\"1\" Effect=\"Deny\">\n";
    let heading = "policies/univ.xml:5:3: Rule 1: the effect Permit becomes Deny";
    sandbox.crsr(&format!("show {}", FLIPPED.to_lowercase())).exits(0).prints(heading).prints(diff);
    let whole = sandbox.crsr(&format!("show {FLIPPED} --xml")).exits(0).stdout;
    assert_eq!(whole, sandbox.read(&format!("crsr.out/mutants/{FLIPPED}.xml")));
}

#[test]
fn a_named_policy_needs_no_earlier_run() {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    sandbox.crsr(&format!("show {FLIPPED}")).exits(2).complains("--policy");
    let shown =
        sandbox.crsr(&format!("show {FLIPPED} --policy policies/univ.xml --format json")).exits(0).json();
    assert!(shown["operator"] == "CRE" && shown["place"]["line"] == 5);
}

#[test]
fn ids_of_the_last_mutate_still_serve_after_a_kill_of_another_policy() {
    let sandbox = Sandbox::with(&["policies", "requests/hospital"]);
    sandbox.crsr("mutate policies/univ.xml").exits(0);
    sandbox.crsr("kill policies/hospital.xml --requests requests/hospital --no-prove").exits(0);
    sandbox.crsr(&format!("show {FLIPPED}")).exits(0);
    sandbox.crsr(&format!("show {}", sandbox.table("crsr.out/results.csv")[0]["id"])).exits(0);
}

#[test]
fn an_unknown_id_gets_the_nearest() {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    sandbox.crsr("show CRE-1-encmzw5 --policy policies/univ.xml").exits(2).complains(FLIPPED);
}
