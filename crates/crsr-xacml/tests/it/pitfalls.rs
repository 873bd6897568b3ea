//! Points on which engines have gone wrong. Section numbers are those of XACML 3.0.

use crsr_xacml::Decision::{Deny, Indeterminate, NotApplicable, Permit};
use crsr_xacml::{Request, Value, names};

use crate::sketch::*;

fn returned(xml: &str) -> Vec<String> {
    outcome(xml, &Request::default()).directives.iter().map(|returned| returned.id.to_string()).collect()
}

fn obliging(id: &str, effect: &str) -> String {
    rule(id, effect, &obligation(id, effect, &value("string", "x")))
}

fn failing_rule(effect: &str) -> String {
    rule("failing", effect, &condition(&failing()))
}

#[test]
fn obligations_come_from_every_evaluated_element_that_agrees_up_to_where_the_algorithm_stops() {
    let rules = [obliging("p1", "Permit"), obliging("p2", "Permit")].concat();
    assert_eq!(returned(&policy("p", "deny-overrides", &rules)), ["p1", "p2"]);
    assert_eq!(returned(&policy("p", "permit-overrides", &rules)), ["p1"]);
    let overridden =
        policy("p", "deny-overrides", &[rules, obliging("d1", "Deny"), obliging("d2", "Deny")].concat());
    assert_eq!(returned(&overridden), ["d1"]);
    let last = policy("q", "deny-overrides", &obliging("p3", "Permit"));
    assert_eq!(returned(&set("s", "permit-overrides", &(overridden + &last))), ["p3"]);
}

#[test]
fn a_failing_obligation_counts_only_if_its_effect_applies() {
    assert_eq!(decision(&permit(&obligation("o", "Permit", &failing()))), Indeterminate);
    assert_eq!(decision(&permit(&obligation("o", "Deny", &failing()))), Permit);
}

#[test]
fn obligations_may_use_variables() {
    let body = [
        variable("v", &value("string", "x")),
        rule("r", "Permit", ""),
        obligation("o", "Permit", &use_of("v")),
    ];
    let outcome = outcome(&policy("p", "deny-overrides", &body.concat()), &Request::default());
    assert_eq!(outcome.directives[0].assignments[0].value, Value::from("x"));
}

#[test]
fn the_unless_algorithms_decide_without_an_applicable_child_but_not_against_their_target() {
    assert_eq!(decision(&policy("p", "deny-unless-permit", "")), Deny);
    assert_eq!(decision(&policy("p", "permit-unless-deny", &failing_rule("Deny"))), Permit);
    assert_eq!(decision(&policy("p", "deny-unless-permit", &target(&is("role", "x")))), NotApplicable);
}

#[test]
fn an_indeterminate_target_over_children_that_do_not_apply_is_not_applicable() {
    let under_error = |rule: String| {
        decision(&policy("p", "deny-overrides", &(target(&required(&is("absent", "x"))) + &rule)))
    };
    assert_eq!(under_error(rule("r", "Permit", &target(&is("role", "x")))), NotApplicable);
    assert_eq!(under_error(rule("r", "Permit", "")), Indeterminate);
}

#[test]
fn only_the_current_overrides_algorithms_pass_on_which_kind_of_indeterminate() {
    let beside_permit =
        |child: String| decision(&set("s", "deny-overrides", &(child + &always("q", "Permit"))));
    let could_permit = |algorithm| policy("p", algorithm, &failing_rule("Permit"));
    assert_eq!(beside_permit(could_permit("deny-overrides")), Permit);
    assert_eq!(beside_permit(could_permit("permit-overrides")), Permit);
    assert_eq!(beside_permit(could_permit("first-applicable")), Indeterminate);
    assert_eq!(beside_permit(could_permit("1.0:deny-overrides")), Indeterminate);
    assert_eq!(
        beside_permit(set("t", "only-one-applicable", &could_permit("deny-overrides"))),
        Indeterminate
    );
}

#[test]
fn the_legacy_policy_deny_overrides_turns_an_error_into_deny() {
    assert_eq!(decision(&set("s", "1.0:deny-overrides", &permit(&condition(&failing())))), Deny);
}

#[test]
fn a_settled_connective_masks_an_earlier_error_only_in_xacml_3() {
    for (function, settling, masked) in [("or", "true", Permit), ("and", "false", NotApplicable)] {
        let xml = permit(&condition(&apply(function, &[&failing(), &value("boolean", settling)])));
        assert_eq!(decision(&xml), masked);
        assert_eq!(
            decision(&xml.replace(V3, "urn:oasis:names:tc:xacml:2.0:policy:schema:os")),
            Indeterminate
        );
    }
}

#[test]
fn a_designator_without_an_issuer_matches_any_and_one_with_it_only_that() {
    let any = permit(&target(&is("role", "nurse")));
    let only_hr = any.replace("MustBePresent", r#"Issuer="hr" MustBePresent"#);
    for (issuer, under_only_hr) in
        [(None, NotApplicable), (Some("self"), NotApplicable), (Some("hr"), Permit)]
    {
        let mut request = subject("role", "nurse");
        request.attributes[0].issuer = issuer.map(Box::from);
        assert_eq!(
            (outcome(&any, &request).decision, outcome(&only_hr, &request).decision),
            (Permit, under_only_hr)
        );
    }
}

#[test]
fn the_data_type_is_part_of_an_attributes_name() {
    let request = Request::default().with(names::SUBJECT, "role", Value::AnyUri("nurse".into()));
    assert_eq!(outcome(&permit(&target(&is("role", "nurse"))), &request).decision, NotApplicable);
}

#[test]
fn a_regular_expression_matches_anywhere_unless_anchored() {
    for (pattern, expected) in
        [("read|write", Permit), ("^read|write$", Permit), ("^(read|write)$", NotApplicable)]
    {
        let xml = permit(&target(&is("verb", pattern))).replace("string-equal", "string-regexp-match");
        assert_eq!(outcome(&xml, &subject("verb", "overwrite")).decision, expected, "{pattern}");
    }
}

#[test]
fn a_json_array_is_a_bag() {
    let json =
        r#"{"Request": {"AccessSubject": {"Attribute": [{"AttributeId": "role", "Value": ["a", "b"]}]}}}"#;
    let both = permit(&target(&(is("role", "a") + &is("role", "b"))));
    assert_eq!(outcome(&both, &Request::from_json(json).unwrap()).decision, Permit);
}

#[test]
fn a_missing_policy_is_indeterminate_only_if_it_is_reached() {
    let (present, missing) = (always("p", "Permit"), to_policy("missing"));
    assert_eq!(decision(&set("s", "first-applicable", &[&*present, &missing].concat())), Permit);
    assert_eq!(decision(&set("s", "first-applicable", &[missing, present].concat())), Indeterminate);
}
