//! `crsr check`.

use crate::sandbox::Sandbox;

const UNIV: &str = "policies/univ.xml";

#[test]
fn sound_policies_pass_as_files_or_as_a_folder() {
    let sandbox = Sandbox::with(&[UNIV, "policies/hospital.xml"]);
    sandbox
        .crsr("check policies/univ.xml policies/hospital.xml --deny warnings --allow vanishing-deny")
        .exits(0)
        .prints("No problems found.");
    sandbox.crsr("check policies --deny warnings --allow vanishing-deny").exits(0);
}

#[test]
fn a_warning_fails_only_when_denied_and_not_allowed() {
    let sandbox = Sandbox::with(&[UNIV]);
    sandbox.edit(UNIV, r#" Version="1.0""#, "");
    sandbox
        .crsr("check policies/univ.xml")
        .exits(0)
        .prints("warning[missing-version]: policies/univ.xml:3:1")
        .prints("0 errors, 1 warning.");
    sandbox.crsr("check policies/univ.xml --deny warnings").exits(1);
    sandbox.crsr("check policies/univ.xml --deny warnings --allow missing-version").exits(0);
}

#[test]
fn every_error_is_shown_with_its_line_and_fix() {
    let sandbox = Sandbox::with(&[UNIV]);
    sandbox.edit(UNIV, "string-equal", "string-eqal");
    sandbox.edit(UNIV, r#"Effect="Deny""#, r#"Effect="Refuse""#);
    let ran = sandbox
        .crsr("check policies/univ.xml --allow invalid-effect")
        .exits(2)
        .complains("policies/univ.xml:9:11");
    ran.prints("<Match MatchId=")
        .prints("did you mean urn:oasis:names:tc:xacml:1.0:function:string-equal?")
        .prints("2 errors");
    let json = sandbox.crsr("check policies/univ.xml --format json").exits(2).json();
    assert_eq!((&json["errors"], &json["findings"][0]["line"]), (&2.into(), &9.into()));
    assert_eq!(json["findings"][1]["code"], "invalid-effect");
}

#[test]
fn an_unresolved_reference_or_a_missing_file_is_an_error() {
    let sandbox = Sandbox::with(&[UNIV]);
    sandbox.write("top/root.xml", crate::eval::REFERS_TO_UNIV);
    sandbox.crsr("check top/root.xml").exits(2).prints("unresolved-reference");
    sandbox.crsr("check top/root.xml --refs policies").exits(0);
    sandbox
        .crsr("check absent.xml policies/univ.xml")
        .exits(2)
        .complains("absent.xml")
        .prints("check the path");
}

#[test]
fn extensions_come_from_the_settings_file() {
    let sandbox = Sandbox::with(&[UNIV]);
    sandbox.edit(UNIV, "urn:oasis:names:tc:xacml:1.0:function:string-equal", "urn:vendor:string-equal");
    let line = r#""urn:vendor:string-equal" = "string-equal""#;
    sandbox.crsr("check policies/univ.xml").exits(2).prints(line);
    sandbox.write("crsr.toml", format!("[extensions.functions]\n{line}\n"));
    sandbox.crsr("check policies/univ.xml").exits(0);
}

#[test]
fn one_domain_serves_several_policies() {
    let sandbox = Sandbox::with(&[UNIV]);
    sandbox.write(
        "policies/ranks.xml",
        sandbox.read(UNIV).replace(":role\"", ":rank\"").replace("\"univ\"", "\"ranks\""),
    );
    sandbox.write("domain.toml", "[values]\nrank = ['Faculty']");
    let checked =
        sandbox.crsr("check policies --domain domain.toml --deny warnings").exits(1).prints("ranks.xml");
    assert!(!checked.stdout.contains("univ.xml"));
    sandbox.crsr("check policies/univ.xml --domain domain.toml").exits(2).prints("rank");
}
