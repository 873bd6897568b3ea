//! `crsr diff`.

use crate::sandbox::Sandbox;

/// `old.xml` is the sample, and `new.xml` the same after one replacement.
fn versions(old: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    ["old.xml", "new.xml"]
        .into_iter()
        .for_each(|name| sandbox.write(name, sandbox.read("policies/univ.xml")));
    sandbox.edit("new.xml", old, new);
    sandbox
}

#[test]
fn a_renamed_rule_is_proved_to_change_nothing() {
    versions("RuleId=\"1\"", "RuleId=\"faculty\"")
        .crsr("diff old.xml new.xml")
        .exits(0)
        .prints("The policies are equal");
}

#[test]
fn new_access_fails_the_gate_and_its_example_is_a_test_that_only_the_old_policy_passes() {
    let sandbox = versions("Effect=\"Deny\"", "Effect=\"Permit\"");
    let ran = sandbox.crsr("diff old.xml new.xml --no-new-access --out changes").exits(1);
    ran.prints("Deny → Permit (new access)\n  Rule 2 (new.xml:")
        .prints("has the other effect")
        .prints("\"Student\"");
    sandbox.crsr("eval old.xml changes").prints("deny-to-permit-1\tDeny");
    sandbox.crsr("eval new.xml changes").prints("deny-to-permit-1\tPermit");
    sandbox.crsr("diff old.xml old.xml --out changes").exits(0);
    assert!(!sandbox.path("changes/deny-to-permit-1.xml").exists());
}

#[test]
fn lost_access_is_a_difference_that_passes_the_gate() {
    let sandbox = versions("Effect=\"Permit\"", "Effect=\"Deny\"");
    sandbox
        .crsr("diff old.xml new.xml --no-new-access")
        .exits(0)
        .prints("Proved that no request is newly permitted");
    let json = sandbox.crsr("diff old.xml new.xml --format json").exits(1).json();
    assert_eq!((&json["result"], &json["new_access"]), (&"different".into(), &"no".into()));
    assert_eq!(json["transitions"][0]["changes"][0]["element"]["id"], "1");
}

#[test]
fn compare_permit_passes_over_a_deny_that_becomes_not_applicable() {
    let sandbox = versions(">Student<", ">Pupil<");
    sandbox.crsr("diff old.xml new.xml").exits(1).prints("Deny → NotApplicable");
    sandbox.crsr("diff old.xml new.xml --compare permit").exits(0);
}

pub const ROOT: &str = "<PolicySet xmlns='urn:oasis:names:tc:xacml:3.0:core:schema:wd-17' PolicySetId='root' Version='1' \
    PolicyCombiningAlgId='urn:oasis:names:tc:xacml:1.0:policy-combining-algorithm:first-applicable'>\
    <Target/><PolicyIdReference>univ</PolicyIdReference></PolicySet>";

#[test]
fn each_side_resolves_its_own_references() {
    let sandbox = versions("Effect=\"Deny\"", "Effect=\"Permit\"");
    sandbox.write("top/root.xml", ROOT);
    sandbox
        .crsr("diff top/root.xml top/root.xml --old-refs old.xml --new-refs new.xml")
        .exits(1)
        .prints("Rule 2 (new.xml:");
    sandbox.crsr("diff top/root.xml top/root.xml --old-refs old.xml").exits(2).complains("univ");
}

#[test]
fn the_settings_refs_mean_each_copys_own_folder_and_a_file_that_serves_both_gets_a_warning() {
    let sandbox = versions("Effect=\"Deny\"", "Effect=\"Permit\"");
    for (tree, version) in [("main/", "old.xml"), ("", "new.xml")] {
        sandbox.write(&format!("{tree}top/root.xml"), ROOT);
        sandbox.write(&format!("{tree}shared/univ.xml"), sandbox.read(version));
    }
    let gate = "diff main/top/root.xml top/root.xml --no-new-access";
    sandbox.crsr(&format!("{gate} --refs shared")).exits(0).complains("both sides read shared/univ.xml");
    sandbox.write("crsr.toml", "refs = \"shared\"");
    assert_eq!(sandbox.crsr(gate).exits(1).prints("Deny → Permit").stderr, "");
    sandbox.crsr("diff top/root.xml main/top/root.xml --no-new-access").exits(0).prints("Permit → Deny");
    std::fs::remove_dir_all(sandbox.path("main/shared")).unwrap();
    sandbox.crsr(gate).exits(0).complains("both sides read shared/univ.xml");
}

#[test]
fn a_domain_hides_the_changes_outside_it_and_may_name_what_only_one_side_reads() {
    let sandbox = versions("Effect=\"Deny\"", "Effect=\"Permit\"");
    sandbox.write("staff.toml", "[values]\nrole = [\"Faculty\"]");
    let json = sandbox.crsr("diff old.xml new.xml --domain staff.toml --format json").exits(0).json();
    assert_eq!((&json["result"], &json["assumes_domain"]), (&"equal".into(), &true.into()));
    sandbox.crsr("diff old.xml new.xml --domain staff.toml").prints("domain");
    sandbox.write("students.toml", "[values]\nrole = [\"Student\"]");
    sandbox.crsr("diff old.xml new.xml --domain students.toml").exits(1).prints("Deny → Permit");

    sandbox.write("renamed.xml", sandbox.read("old.xml").replace(":role\"", ":rank\""));
    sandbox.write("ranks.toml", "[values]\nrank = [\"Guest\"]");
    sandbox.crsr("diff old.xml renamed.xml --no-new-access").exits(1);
    sandbox.crsr("diff old.xml renamed.xml --no-new-access --domain ranks.toml").exits(0);
}

#[test]
fn a_copy_within_the_project_serves_only_its_own_side() {
    let sandbox = versions("Effect=\"Deny\"", "Effect=\"Permit\"");
    sandbox.write("p/main/univ.xml", sandbox.read("old.xml").replace("Version=\"1.0\"", "Version=\"2.0\""));
    sandbox.write("p/univ.xml", sandbox.read("new.xml"));
    ["p/main/root.xml", "p/root.xml", "p/main/next.xml"].iter().for_each(|name| sandbox.write(name, ROOT));
    let gate = "diff p/main/root.xml p/root.xml --no-new-access";
    assert_eq!(sandbox.crsr(gate).exits(1).prints("Deny → Permit").stderr, "");
    std::fs::remove_file(sandbox.path("p/univ.xml")).unwrap();
    sandbox.crsr(gate).exits(2).complains("was not found");
    sandbox.crsr("diff p/main/root.xml p/main/next.xml --refs p/main").exits(0).complains("both sides read");
}
