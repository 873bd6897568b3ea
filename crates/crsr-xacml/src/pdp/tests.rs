use super::*;
use crate::{Value, names};

const STRING: &str = "DataType='http://www.w3.org/2001/XMLSchema#string'";

/// A rule for each role from 0, after a Deny for everyone at position `catch_all`.
fn roles(count: usize, catch_all: usize) -> Pdp {
    let rule = |role| {
        let designator = format!(
            "<AttributeDesignator Category='{}' AttributeId='role' {STRING} MustBePresent='true'/>",
            names::SUBJECT
        );
        let value = format!("<AttributeValue {STRING}>{role}</AttributeValue>");
        let test = format!(
            "<Match MatchId='urn:oasis:names:tc:xacml:1.0:function:string-equal'>{value}{designator}</Match>"
        );
        format!(
            "<Rule RuleId='{role}' Effect='Permit'><Target><AnyOf><AllOf>{test}</AllOf></AnyOf></Target></Rule>"
        )
    };
    let mut rules: Vec<_> = (0..count).map(rule).collect();
    rules.insert(catch_all, "<Rule RuleId='rest' Effect='Deny'/>".to_owned());
    let algorithm =
        "RuleCombiningAlgId='urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable'";
    let start =
        format!("<Policy xmlns='urn:oasis:names:tc:xacml:3.0:core:schema:wd-17' PolicyId='p' {algorithm}>");
    Pdp::new(&Policy::from_xml(&format!("{start}<Target/>{}</Policy>", rules.concat())).unwrap())
}

#[test]
fn a_decision_visits_only_the_first_rule_that_could_match() {
    let pdp = roles(1000, 600);
    for (held, expected) in
        [(&["500"][..], "500"), (&["700", "9", "40"], "9"), (&["700"], "rest"), (&[], "0")]
    {
        let request =
            held.iter().fold(Request::default(), |request, &role| request.with(names::SUBJECT, "role", role));
        let mut visited = Vec::new();
        pdp.observe(&[], &request, &mut |id, _| visited.push(&*pdp.policy().node(id).id));
        assert_eq!(visited, [expected, "p"]);
    }
}

#[test]
fn a_misspelt_type_is_reported_before_the_attribute_that_it_hides() {
    let status = |name: &str| {
        let data_type = DataType::from_uri(&format!("http://www.w3.org/2001/XMLSchema#{name}"));
        let request = Request::default().with(names::SUBJECT, "role", Value::parse(&data_type, "0").unwrap());
        roles(1, 1).decide(&request).status.unwrap()
    };
    std::assert_matches!(status("strin"), Status::SyntaxError(message) if message.contains("\"strin\""));
    std::assert_matches!(status("token"), Status::MissingAttribute(Some(_)));
}

/// A set of forty policies without targets. Policy `n` permits the paths under `/n/`, or else the label `n`.
fn labelled(is_keyed_by_path: bool) -> Policy {
    let test = |function: &str, value: String, id: String| {
        format!(
            "<AnyOf><AllOf><Match MatchId='urn:oasis:names:tc:xacml:1.0:function:string-{function}'>\
             <AttributeValue {STRING}>{value}</AttributeValue>\
             <AttributeDesignator Category='{}' AttributeId='{id}' {STRING} MustBePresent='false'/></Match></AllOf></AnyOf>",
            names::RESOURCE
        )
    };
    let algorithm =
        |level| format!("urn:oasis:names:tc:xacml:3.0:{level}-combining-algorithm:deny-overrides");
    let policy = |n: usize| {
        let target = match is_keyed_by_path {
            true => test("regexp-match", format!("^/{n}/.+"), "path".into()),
            false => test("equal", "yes".into(), format!("label-{n}")),
        };
        let rule = format!("<Rule RuleId='r{n}' Effect='Permit'><Target>{target}</Target></Rule>");
        format!("<Policy PolicyId='p{n}' RuleCombiningAlgId='{}'><Target/>{rule}</Policy>", algorithm("rule"))
    };
    let start = "<PolicySet xmlns='urn:oasis:names:tc:xacml:3.0:core:schema:wd-17' PolicySetId='s'";
    let policies: String = (0..40).map(policy).collect();
    Policy::from_xml(&format!(
        "{start} PolicyCombiningAlgId='{}'><Target/>{policies}</PolicySet>",
        algorithm("policy")
    ))
    .unwrap()
}

fn visited(pdp: &Pdp, request: &Request) -> String {
    let mut visited = Vec::new();
    pdp.observe(&[], request, &mut |id, _| visited.push(&*pdp.policy().node(id).id));
    visited.join(" ")
}

#[test]
fn policies_without_targets_are_ruled_out_by_their_rules_patterns_and_attributes() {
    let request =
        Request::default().with(names::RESOURCE, "path", "/31/a").with(names::RESOURCE, "label-7", "yes");
    assert_eq!(visited(&Pdp::new(&labelled(true)), &request), "r31 p31 s");
    assert_eq!(visited(&Pdp::new(&labelled(false)), &request), "r7 p7 s");
}

#[test]
fn among_many_attributes_the_provider_is_still_asked() {
    struct Labels;
    impl crate::eval::AttributeProvider for Labels {
        fn provide(&self, attribute: &crate::model::Attribute, _: &Request) -> Evaluated<Vec<Value>> {
            Ok(Vec::from_iter((attribute.name.id() == "label-12").then(|| "yes".into())))
        }
    }
    let environment = Environment { now: None, provider: Some(std::sync::Arc::new(Labels)) };
    assert_eq!(
        visited(&Pdp::with_environment(&labelled(false), environment), &Request::default()),
        "r12 p12 s"
    );
}

#[test]
fn a_request_without_a_required_attribute_is_looked_up_by_another() {
    let test = |id: &str, value: usize| {
        format!(
            "<Match MatchId='urn:oasis:names:tc:xacml:1.0:function:string-equal'><AttributeValue {STRING}>{value}</AttributeValue>\
             <AttributeDesignator Category='{}' AttributeId='{id}' {STRING} MustBePresent='true'/></Match>",
            names::RESOURCE
        )
    };
    let rule = |n: usize| {
        let tests = [test("a", n), test("b", n / 2), test("c", n / 3)].concat();
        format!(
            "<Rule RuleId='r{n}' Effect='Permit'><Target><AnyOf><AllOf>{tests}</AllOf></AnyOf></Target></Rule>"
        )
    };
    let algorithm = "urn:oasis:names:tc:xacml:3.0:rule-combining-algorithm:deny-overrides";
    let start = "<Policy xmlns='urn:oasis:names:tc:xacml:3.0:core:schema:wd-17' PolicyId='p'";
    let rules: String = (0..300).map(rule).collect();
    let text = format!("{start} RuleCombiningAlgId='{algorithm}'><Target/>{rules}</Policy>");
    let pdp = Pdp::new(&Policy::from_xml(&text).unwrap());
    for (held, expected, decision) in [
        (&[("a", "60"), ("b", "30"), ("c", "20")][..], "r60 p", Decision::Permit),
        (&[("b", "30"), ("c", "20")], "r60 r61 p", Decision::Indeterminate),
        (&[("b", "30"), ("c", "21")], "r60 r61 p", Decision::NotApplicable),
        (&[("c", "20")], "r60 r61 r62 p", Decision::Indeterminate),
    ] {
        let request =
            held.iter().fold(Request::default(), |all, &(id, value)| all.with(names::RESOURCE, id, value));
        assert_eq!((&*visited(&pdp, &request), pdp.decide(&request).decision), (expected, decision));
    }
}
