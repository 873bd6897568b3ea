//! The requests made with the mutants, and the sample suites.

use std::collections::HashSet;

use crsr_mutate::requests::made_with;
use crsr_xacml::response::Case;
use crsr_xacml::suite::Suite;
use crsr_xacml::{Decision, Loader, Pdp, Policy, Request, Source};

use crate::support::*;

fn permitted(policy: &Policy) -> Vec<Request> {
    let pdp = Pdp::new(policy);
    made_with(policy).into_iter().filter(|request| pdp.decide(request).decision == Decision::Permit).collect()
}

fn survivors(policy: &Policy, operators: &str, requests: &[Request]) -> Vec<String> {
    let pdp = Pdp::new(policy);
    let outcomes: Vec<_> = requests.iter().map(|request| pdp.decide(request)).collect();
    let mut all = mutants(policy, operators);
    all.retain(|mutant| {
        requests
            .iter()
            .zip(&outcomes)
            .all(|(request, outcome)| pdp.decide_edited(mutant.edits(), request) == *outcome)
    });
    all.iter().map(|mutant| mutant.change(policy)).collect()
}

#[test]
fn the_samples_requests_are_distinct_and_kill_its_single_faults() {
    let univ = read(UNIV);
    let requests = made_with(&univ);
    assert_eq!(requests.iter().collect::<HashSet<_>>().len(), requests.len());
    assert_eq!(survivors(&univ, "crsr,CB,CRE,RTT,RTF,RER,RPT,CLC,CAT", &requests), [""; 0]);
}

#[test]
fn every_rule_of_the_hospital_decides_a_request_and_none_fails() {
    let hospital = read(HOSPITAL);
    let (requests, pdp) = (made_with(&hospital), Pdp::new(&hospital));
    assert_eq!(survivors(&hospital, "CRE,ROP,ROA", &requests), [""; 0]);
    assert!(requests.iter().all(|request| pdp.decide(request).decision != Decision::Indeterminate));
    assert!(
        requests
            .iter()
            .all(|request| request.attributes.iter().any(|held| held.name.id().ends_with("current-time")))
    );
    assert_eq!(requests, made_with(&hospital));
}

#[test]
fn matches_other_than_equality_are_satisfied_by_one_value() {
    for tests in [
        test("string-regexp-match", "string", r"^/api/v\d+/(users|groups)/[^/]{3,}$", "path"),
        test("string-starts-with", "string", "/api/", "path"),
        test("string-ends-with", "string", ".pdf", "path"),
        test("date-greater-than", "date", "2024-03-01", "day"),
        test("integer-less-than", "integer", "5", "n") + &test("integer-less-than", "integer", "7", "n"),
    ] {
        let found =
            permitted(&read(&policy("p", &rule("r", "Permit", &target(std::slice::from_ref(&tests))))));
        assert_eq!(found.first().map(|request| request.attributes[0].values.len()), Some(1), "{tests}");
    }
}

#[test]
fn simple_conditions_are_met() {
    let (a, b, five) = (only("integer", "a"), only("integer", "b"), value("integer", "5"));
    let names = apply("string-bag", &[&value("string", "x"), &value("string", "y")]);
    for condition in [
        apply("and", &[&apply("integer-greater-than", &[&a, &five]), &apply("integer-less-than", &[&a, &b])]),
        apply("integer-greater-than", &[&apply("integer-subtract", &[&a, &b]), &value("integer", "-3")]),
        apply("string-equal", &[&only("string", "owner"), &only("string", "user")]),
        apply("string-subset", &[&names, &bag("string", "groups")]),
        apply(
            "integer-equal",
            &[&apply("string-bag-size", &[&bag("string", "flags")]), &value("integer", "0")],
        ),
        apply("not", &[&apply("or", &[&only("boolean", "locked"), &apply("integer-equal", &[&a, &five])])]),
    ] {
        assert!(!permitted(&permit_if(&condition)).is_empty(), "{condition}");
    }
}

#[test]
fn each_value_of_a_list_in_a_condition_is_used() {
    let [x, y, z] = ["x", "y", "z"].map(|text| value("string", text));
    let listed = apply("string-bag", &[&x, &y, &z]);
    let policy = permit_if(&apply("string-at-least-one-member-of", &[&bag("string", "role"), &listed]));
    assert_eq!(survivors(&policy, "ROP", &made_with(&policy)), [""; 0]);
}

#[test]
fn every_alternative_is_used_without_their_product() {
    let any_of = |id: &str| {
        let tests: Vec<_> = (0..20).map(|at| test("string-equal", "string", &format!("v{at}"), id)).collect();
        target(&tests).replace("<Target>", "").replace("</Target>", "")
    };
    let wide = read(&policy(
        "p",
        &rule("r", "Permit", &format!("<Target>{}</Target>", ["a", "b", "c"].map(any_of).concat())),
    ));
    let requests = made_with(&wide);
    assert_eq!(survivors(&wide, "CB", &requests), [""; 0]);
    assert!(requests.len() <= 20 * 7);
}

#[test]
fn thousands_of_paths_through_shared_sets_give_a_few_requests() {
    let level = |at: usize| {
        let reference = format!("<PolicySetIdReference>s{}</PolicySetIdReference>", at + 1);
        let through = |role| set(&format!("{role}{at}"), &reference).replace("<Target/>", &role_is(role));
        set(&format!("s{at}"), &(through("a") + &through("b")))
    };
    let texts = (0..12).map(level).chain([set("s12", &policy("p", &rule("r", "Permit", "")))]);
    let deep = Loader::new().load_sources(texts.map(|text| Source::new("file", text)).collect()).unwrap();
    assert!((2..20).contains(&made_with(&deep).len()));
}

fn sample_suite(policy: &Policy, name: &str) -> Vec<Request> {
    let cases = Suite::open(&[in_workspace(name)], policy).unwrap().read_all().unwrap();
    let pdp = Pdp::new(policy);
    let checked = |case: Case| {
        assert!(case.expected.as_ref().unwrap().is_met_by(&pdp.decide(&case.request)), "{}", case.id);
        case.request
    };
    cases.into_iter().map(checked).collect()
}

#[test]
fn the_sample_suites_pass_and_the_hospitals_misses_what_its_team_forgot() {
    assert_eq!(sample_suite(&read(UNIV), "requests/univ").len(), 4);
    let hospital = read(HOSPITAL);
    let missed = survivors(&hospital, "OBO,RER,CB", &sample_suite(&hospital, "requests/hospital")).join("\n");
    for fault in ["16 becomes 17", "the rule is removed", "no longer accepts subject.account = \"expired\""] {
        assert!(missed.contains(fault), "{fault} is not among {missed}");
    }
}
