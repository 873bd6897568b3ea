//! Lints, and the explanation of a decision.

use crsr_xacml::explain::explain;
use crsr_xacml::lint::lint;
use crsr_xacml::{Pdp, Policy, Request, Value, names};

use crate::sketch::*;

fn lints(xml: &str) -> Vec<&'static str> {
    codes(&lint(&Policy::from_xml(xml).unwrap()))
}

fn of_action(xml: &str) -> String {
    xml.replace(names::SUBJECT, names::ACTION)
}

#[test]
fn each_slip_has_its_lint() {
    let (nurse, doctor, read) = (is("role", "nurse"), is("role", "doctor"), of_action(&is("verb", "read")));
    let with = |any_ofs: &[&[&str]]| {
        permit(&format!("<Target>{}</Target>", any_ofs.iter().map(|one| any_of(one)).collect::<String>()))
    };
    let rules = |first: &str, second: &str| {
        policy("p", "deny-overrides", &(rule("a", "Deny", &target(first)) + &rule("b", "Deny", second)))
    };
    for (xml, code) in [
        (with(&[&[&nurse], &[&doctor]]), "split-alternatives"),
        (with(&[&[&[&*nurse, &doctor].concat()]]), "joined-alternatives"),
        (with(&[&[&nurse, &read]]), "unlike-alternatives"),
        (with(&[&[&read]]), "permit-without-subject"),
        (with(&[&[&is("path", "/api/.*")]]), "pattern-under-equal"),
        (with(&[&[&is("role", "\n nurse\n")]]), "padded-value"),
        (with(&[&[&is("role", "${role}")]]), "placeholder"),
        (
            rules(&nurse, &condition(&apply("string-is-in", &[&value("string", "Nurse"), &bag("role")]))),
            "letter-case",
        ),
        (rules(&nurse, &target(&is("Role", "doctor"))), "letter-case"),
        (rules(&nurse, &target(&of_action(&doctor))), "mixed-categories"),
        (rules(&nurse, &target(&doctor.replace("string", "anyURI"))), "mixed-types"),
        (rules(&nurse, "").replace("RuleId=\"b\"", "RuleId=\"a\""), "duplicate-id"),
        (set("s", "deny-overrides", &always("p", "Deny").repeat(2)), "duplicate-id"),
        (policy("p", "deny-overrides", ""), "empty-policy"),
        (
            policy("p", "deny-overrides", &(variable("v", &failing()) + &rule("r", "Deny", ""))),
            "unused-variable",
        ),
    ] {
        assert_eq!(lints(&xml), [code], "{xml}");
    }
    assert!(lints(&with(&[&[&nurse, &doctor], &[&read]])).is_empty());
}

#[test]
fn a_subject_tested_above_or_in_a_deny_list_is_enough() {
    let (nurse, open) = (target(&is("role", "nurse")), always("p", "Permit"));
    assert!(lints(&set("s", "deny-overrides", &[&*nurse, &open].concat())).is_empty());
    assert!(
        lints(&policy(
            "p",
            "deny-overrides",
            &(rule("barred", "Deny", &nurse) + &rule("rest", "Permit", ""))
        ))
        .is_empty()
    );
    let also_unguarded =
        set("s", "deny-overrides", &(set("t", "deny-overrides", &(nurse + &open)) + &to_policy("p")));
    assert_eq!(lints(&also_unguarded), ["permit-without-subject"]);
}

fn explained(xml: &str, request: &Request) -> String {
    explain(&Pdp::new(&Policy::from_xml(xml).unwrap()), request).to_string()
}

#[test]
fn an_explanation_marks_what_decided_and_says_why_the_rest_did_not() {
    let on_duty = apply("string-is-in", &[&value("string", "day"), &bag("shift")]);
    let rules = [
        rule("clerks", "Permit", &target(&is("role", "clerk"))),
        rule("on-duty", "Permit", &condition(&apply("and", &[&value("boolean", "true"), &on_duty]))),
        rule("rest", "Deny", &obligation("log", "Deny", &bag("role"))),
        rule("never", "Permit", ""),
    ];
    let text = explained(&policy("p", "first-applicable", &rules.concat()), &subject("role", "nurse"));
    let expected = r#"* Policy p: Deny by first-applicable  (policy.xml:1:1)
  - Rule clerks: NotApplicable  (policy.xml:2:1)
      line 2: subject.role = "clerk" is false: subject.role is "nurse"
  - Rule on-duty: NotApplicable  (policy.xml:3:1)
      line 3: string-is-in("day", subject.shift) is false: the request has no subject.shift
  * Rule rest: Deny  (policy.xml:4:1)
  (1 more not reached)
returns obligation log(a = "nurse")
"#;
    assert_eq!(text, expected);
}

#[test]
fn a_near_miss_is_named_and_its_rule_shown_among_many() {
    let others: String =
        (0..50).map(|at| rule(&format!("r{at}"), "Permit", &target(&is("team", &at.to_string())))).collect();
    let xml =
        policy("p", "deny-overrides", &(others + &rule("nurses", "Permit", &target(&is("role", "nurse")))));
    for (request, near) in [
        (subject("role", "Nurse"), r#""Nurse" differs from "nurse" only in letter case"#),
        (subject("role", "nurse "), "only in white space"),
        (subject("Role", "nurse"), "the request has the id Role, not role"),
        (
            Request::default().with(names::RESOURCE, "role", "nurse"),
            "in the category urn:oasis:names:tc:xacml:3.0:attribute-category:resource",
        ),
        (
            Request::default().with(names::SUBJECT, "role", Value::AnyUri("nurse".into())),
            "with the type anyURI, not string",
        ),
    ] {
        let text = explained(&xml, &request);
        assert!(
            text.contains("Rule nurses") && text.contains(near) && text.contains("(48 more not shown)"),
            "{text}"
        );
    }
}

#[test]
fn an_error_is_traced_to_its_test() {
    let text = explained(&permit(&target(&required(&is("role", "nurse")))), &Request::default());
    assert!(
        text.contains("* Rule r: Indeterminate")
            && text.contains("is in error: subject.role must be present"),
        "{text}"
    );
}
