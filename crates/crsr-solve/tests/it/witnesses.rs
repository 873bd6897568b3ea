//! Witnesses are requests that a person would have written.

use crsr_circuit::{Circuit, Wiring};
use crsr_solve::{Answer, Settings, Solver, in_words};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::NodeId;
use crsr_xacml::{Decision, Policy, names};

use crsr_testkit::notation::expr;

use crate::expressions::solve;

const FUNCTION: &str = "urn:oasis:names:tc:xacml:1.0:function";
const TYPE: &str = "http://www.w3.org/2001/XMLSchema#";

fn operands(category: &str, id: &str, data_type: &str, value: &str, required: bool) -> [String; 2] {
    [
        format!(r#"<AttributeValue DataType="{TYPE}{data_type}">{value}</AttributeValue>"#),
        format!(
            r#"<AttributeDesignator Category="{category}" AttributeId="{id}" DataType="{TYPE}{data_type}" MustBePresent="{required}"/>"#
        ),
    ]
}

fn rule(effect: &str, matches: &[[String; 2]], above: Option<(&str, [String; 2])>) -> String {
    let any_of = |operands: &[String; 2]| {
        format!(
            r#"<AnyOf><AllOf><Match MatchId="{FUNCTION}:string-equal">{}</Match></AllOf></AnyOf>"#,
            operands.concat()
        )
    };
    let condition = above.map_or_default(|(data_type, [bound, bag])| {
        format!(
            r#"<Condition><Apply FunctionId="{FUNCTION}:{data_type}-less-than">{bound}<Apply FunctionId="{FUNCTION}:{data_type}-one-and-only">{bag}</Apply></Apply></Condition>"#
        )
    });
    let target: String = matches.iter().map(any_of).collect();
    format!(r#"<Rule RuleId="rule" Effect="{effect}"><Target>{target}</Target>{condition}</Rule>"#)
}

/// Clerks may not pay over 100, nurses may read, and anyone may sign after 2030. Only the role must be present.
pub fn clinic() -> Policy {
    let role = |name| operands(names::SUBJECT, "role", "string", name, true);
    let verb = |name| operands(names::ACTION, "verb", "string", name, false);
    let rules = [
        rule(
            "Deny",
            &[role("Clerk"), verb("pay")],
            Some(("integer", operands(names::RESOURCE, "amount", "integer", "100", false))),
        ),
        rule("Permit", &[role("Nurse"), verb("read")], None),
        rule(
            "Permit",
            &[verb("sign")],
            Some(("date", operands(names::ENVIRONMENT, names::CURRENT_DATE, "date", "2030-12-31", false))),
        ),
    ];
    let head = r#"<Policy xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" PolicyId="clinic" Version="1.0"
        RuleCombiningAlgId="urn:oasis:names:tc:xacml:3.0:rule-combining-algorithm:deny-overrides"><Target/>"#;
    Policy::from_xml(&format!("{head}{}</Policy>", rules.concat())).unwrap()
}

/// The request on which each of these rules, counted from 1, comes to its decision.
fn witness(wanted: &[(u32, Decision)]) -> String {
    let (policy, mut circuit) = (clinic(), Circuit::default());
    let wiring = Wiring::new(&mut circuit, &policy);
    let goals: Vec<_> = wanted
        .iter()
        .map(|&(rule, decision)| circuit.is_decision(wiring.verdict(NodeId(rule)), decision))
        .collect();
    in_words(&Solver::new(&[&policy], &Settings::default()).solve_all(&circuit, &goals).witness().unwrap())
}

const TODAY: &str = "environment.current-date = 2025-01-15";

#[test]
fn a_witness_has_the_policy_s_constants_and_the_clock_but_nothing_that_only_other_rules_read() {
    assert_eq!(
        witness(&[(2, Decision::Permit)]),
        format!(r#"subject.role = "Nurse", action.verb = "read", {TODAY}"#)
    );
}

#[test]
fn a_bound_is_passed_by_one_step() {
    assert!(witness(&[(1, Decision::Deny)]).contains("resource.amount = 101"));
    assert!(witness(&[(3, Decision::Permit)]).ends_with("current-date = 2031-01-01"));
}

#[test]
fn a_required_attribute_that_the_goal_leaves_open_gets_an_invented_value() {
    assert!(
        witness(&[(3, Decision::Permit)]).starts_with(r#"subject.role = "other-role", action.verb = "sign""#)
    );
}

#[test]
fn only_the_attribute_that_must_be_a_bag_is_one() {
    let words = witness(&[(2, Decision::Permit), (3, Decision::Permit)]);
    assert!(
        words.starts_with(r#"subject.role = "Nurse", action.verb = ["read", "sign"], environment"#),
        "{words}"
    );
}

#[test]
fn a_goal_is_said_to_need_a_bag_only_if_no_request_of_single_values_meets_it() {
    let (policy, mut circuit) = (clinic(), Circuit::default());
    let wiring = Wiring::new(&mut circuit, &policy);
    let [reads, signs] = [2, 3].map(|rule| wiring.verdict(NodeId(rule)).permit);
    let lacks_role = wiring.verdict(NodeId(2)).fails(&mut circuit);
    let goals = [reads, circuit.and(reads, signs), lacks_role, circuit.and(lacks_role, signs)];
    let mut solver = Solver::new(&[&policy], &Settings::default());
    let settled = solver.settle(&mut circuit, &goals, &[]);
    assert!(settled.answers.into_iter().all(|answer| answer.witness().is_some()));
    assert_eq!(goals.map(|goal| solver.proved_to_need_bag(goal)), [false, true, false, true]);
}

#[test]
fn a_goal_that_needs_an_attribute_missing_gets_a_request_that_is_otherwise_plain() {
    let (policy, mut circuit) = (clinic(), Circuit::default());
    let wiring = Wiring::new(&mut circuit, &policy);
    let role = policy.attributes().into_iter().find(|one| one.name.id() == "role").unwrap();
    let (present, reads) = (circuit.present(&role), wiring.target(NodeId(2)));
    // Either of two wires needs the role missing only if both do.
    let [fails, matches] = [reads.maybe, reads.surely].map(|wire| circuit.and(wire, !present));
    let goals = [fails, matches, circuit.or(matches, reads.surely)];
    let settled = Solver::new(&[&policy], &Settings::default()).settle(&mut circuit, &goals, &[]);
    let words = settled.answers.iter().map(|answer| answer.clone().map(|at| in_words(&settled.requests[at])));
    let witness = |text: &str| Answer::Witness(format!(r#"{text}action.verb = "read", {TODAY}"#));
    assert_eq!(
        Vec::from_iter(words),
        [witness(""), Answer::Impossible, witness(r#"subject.role = "Nurse", "#)]
    );
}

#[test]
fn invented_text_is_short_and_plain() {
    for (condition, words) in [
        (r"(string-regexp-match ^/api/v\d/.+$ !path)", r#"resource.path = "/api/v1/a""#),
        ("(time-in-range !at:time 22:00:00:time 02:00:00:time)", "resource.at = 22:00:00"),
        ("(double-greater-than !price:double 99.5:double)", "resource.price = 99.6"),
        ("(string-equal !owner !user)", r#"resource.owner = "other-owner", resource.user = "other-owner""#),
    ] {
        assert_eq!(in_words(&solve(&expr(condition)).witness().unwrap()), words);
    }
}
