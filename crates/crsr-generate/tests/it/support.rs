//! Small policies, and ways to run requests on them.

use crsr_circuit::{Circuit, Faults, Wiring};
use crsr_generate::coverage::{Coverage, Criteria};
use crsr_generate::{Generated, Options, Strategy, Test, generate};
use crsr_kill::Run;
use crsr_mutate::{Mutant, Mutants};
use crsr_xacml::response::{Case, Compare};
use crsr_xacml::{Pdp, Policy, Request, names};

const FUNCTION: &str = "urn:oasis:names:tc:xacml:1.0:function";
const STRING: &str = r#"DataType="http://www.w3.org/2001/XMLSchema#string""#;

/// The two operands of `attribute=value`.
fn operands(test: &str) -> String {
    let (id, value) = test.split_once('=').unwrap();
    format!(
        r#"<AttributeValue {STRING}>{value}</AttributeValue>
        <AttributeDesignator Category="{}" AttributeId="{id}" {STRING} MustBePresent="false"/>"#,
        names::SUBJECT
    )
}

pub fn apply(function: &str, arguments: &[String]) -> String {
    format!(r#"<Apply FunctionId="{FUNCTION}:{function}">{}</Apply>"#, arguments.concat())
}

/// The expression that `attribute=value`.
pub fn is(test: &str) -> String {
    apply("string-is-in", &[operands(test)])
}

/// A rule whose target is all of `a=x b=y`.
pub fn rule(id: &str, effect: &str, target: &str, condition: Option<&str>) -> String {
    let any_of = |test| {
        format!(
            r#"<AnyOf><AllOf><Match MatchId="{FUNCTION}:string-equal">{}</Match></AllOf></AnyOf>"#,
            operands(test)
        )
    };
    let target: String = target.split_whitespace().map(any_of).collect();
    let condition = condition.map(|expr| format!("<Condition>{expr}</Condition>")).unwrap_or_default();
    format!(r#"<Rule RuleId="{id}" Effect="{effect}"><Target>{target}</Target>{condition}</Rule>"#)
}

/// A first-applicable policy.
pub fn policy(parts: &[String]) -> Policy {
    let xml = format!(
        r#"<Policy xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" PolicyId="p" Version="1"
        RuleCombiningAlgId="urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable"><Target/>{}</Policy>"#,
        parts.concat()
    );
    Policy::from_xml(&xml).unwrap()
}

pub fn hospital() -> Policy {
    Policy::from_file(concat!(env!("CARGO_MANIFEST_DIR"), "/../../policies/hospital.xml")).unwrap()
}

/// The request that `a=x b=y`.
pub fn request(values: &str) -> Request {
    let values = values.split_whitespace().map(|test| test.split_once('=').unwrap());
    values.fold(Request::default(), |request, (id, value)| request.with(names::SUBJECT, id, value))
}

pub fn case(request: Request) -> Case {
    Case { id: String::new(), request, expected: None, place: None }
}

pub fn cases(suite: &Generated) -> Vec<Case> {
    suite.tests.iter().map(Test::case).collect()
}

pub fn mutants(policy: &Policy) -> Mutants {
    Mutants::generate(policy, &Default::default()).unwrap()
}

pub fn options(strategy: Strategy) -> Options {
    Options { strategy, ..Options::default() }
}

pub fn suite(policy: &Policy, options: &Options) -> Generated {
    generate(policy, &mutants(policy), &[], options).unwrap()
}

/// For each mutant whether `cases` kill it, and what they cover.
pub fn run(policy: &Policy, mutants: &[Mutant], cases: &[Case], compare: Compare) -> (Vec<bool>, Coverage) {
    let (mut circuit, pdp) = (Circuit::default(), Pdp::new(policy));
    let wiring = Wiring::new(&mut circuit, policy);
    let differences =
        Faults::new(&wiring, compare).differences(&mut circuit, mutants.iter().map(Mutant::edits)).unwrap();
    let wires: Vec<_> = differences.iter().map(|difference| difference.noticed(&mut circuit)).collect();
    let criteria = Criteria::new(&mut circuit, &wiring);
    let tally = Run::new(&mut circuit, &wiring, &pdp, &wires, criteria.goals()).tally_cases(cases).unwrap();
    assert_eq!(tally.failed, 0);
    (tally.killers.iter().map(Option::is_some).collect(), criteria.measure(&tally.counts[mutants.len()..]))
}

pub fn coverage(policy: &Policy, cases: &[Case]) -> Coverage {
    run(policy, &[], cases, Compare::Response).1
}
