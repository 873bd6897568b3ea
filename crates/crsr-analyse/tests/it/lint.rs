//! The solver's lints, on small policies and against the PDP.

use crsr_analyse::lint::lint;
use crsr_testkit::random::{self, Shape};
use crsr_xacml::edit::{Change, Edit, Piece};
use crsr_xacml::model::NodeId;
use crsr_xacml::response::Compare;
use crsr_xacml::{Decision, Diagnostic, Pdp, Policy};

use crate::diff::enumerated;
use crsr_testkit::sketch::{group, obligation, policy, rule_with, rules};

fn findings(policy: &Policy) -> Vec<Diagnostic> {
    lint(policy, &Default::default()).unwrap()
}

/// Asserts that there is one finding, with this code, whose message and help hold each of `parts`.
#[track_caller]
fn finds_only(policy: &Policy, code: &str, parts: &[&str]) {
    let found = findings(policy);
    std::assert_matches!(&found[..], [only] if only.code() == code && only.place().is_some());
    parts.iter().for_each(|part| assert!(found[0].to_string().contains(part), "no {part:?} in {}", found[0]));
}

const FALSE: &str = "<Condition><AttributeValue DataType='http://www.w3.org/2001/XMLSchema#boolean'>false</AttributeValue></Condition>";

#[test]
fn the_usual_ways_to_write_a_policy_give_no_finding() {
    for (algorithm, lines) in [
        ("first-applicable", &["a Permit role=a", "b Permit role=b", "rest Deny"][..]),
        ("first-applicable", &["no Deny verb!=write", "a Permit role=a"]),
        ("first-applicable", &["exception Permit role=a verb=write", "no Deny verb=write"]),
        ("deny-overrides", &["a Permit role=a", "no Deny verb!=write"]),
        ("deny-unless-permit", &["a Permit role=a", "rest Deny"]),
    ] {
        assert_eq!(findings(&policy(algorithm, &rules(lines))), [], "{lines:?}");
    }
}

#[test]
fn a_rule_with_a_false_condition_never_applies() {
    finds_only(
        &policy("deny-overrides", &rule_with("a Permit role=a", FALSE)),
        "never-applies",
        &["Rule a", "condition is never true"],
    );
}

#[test]
fn a_rule_that_contradicts_the_target_around_it_is_unreachable() {
    let no_role = "<Condition><Apply FunctionId='urn:oasis:names:tc:xacml:1.0:function:not'>\
        <Apply FunctionId='urn:oasis:names:tc:xacml:1.0:function:string-is-in'>\
        <AttributeValue DataType='http://www.w3.org/2001/XMLSchema#string'>a</AttributeValue>\
        <AttributeDesignator Category='urn:oasis:names:tc:xacml:1.0:subject-category:access-subject' AttributeId='role' \
        DataType='http://www.w3.org/2001/XMLSchema#string' MustBePresent='false'/></Apply></Apply></Condition>";
    finds_only(
        &policy("deny-overrides role=a", &rule_with("others Permit", no_role)),
        "unreachable",
        &["Rule others"],
    );
}

#[test]
fn a_shadowed_rule_names_all_that_shadows_it_and_nothing_else() {
    let lines = ["c Permit role=c", "a Permit role=a", "b Permit role=b", "no Deny role=a,b verb=write"];
    let policy = policy("first-applicable", &rules(&lines));
    finds_only(&policy, "shadowed-rule", &["Rule no is shadowed", "Rule a (", "Rule b (", "example: "]);
    assert!(!findings(&policy)[0].message().contains("Rule c"));
}

#[test]
fn a_rule_that_another_repeats_is_redundant_unless_it_adds_an_obligation() {
    let with = |more: &str| {
        policy(
            "first-applicable",
            &(rule_with("narrow Permit role=a verb=read", more) + &rules(&["wide Permit role=a"])),
        )
    };
    finds_only(&with(""), "redundant-rule", &["Rule narrow is redundant", "Rule wide"]);
    assert_eq!(findings(&with(&obligation("log", "Permit"))), []);
}

#[test]
fn of_two_equal_rules_only_the_later_is_reported() {
    let policy = policy("first-applicable", &rules(&["one Permit role=a", "two Permit role=a"]));
    finds_only(&policy, "redundant-rule", &["Rule two is redundant", "Rule one"]);
}

#[test]
fn a_permit_that_beats_part_of_a_deny_only_by_its_place_is_a_conflict() {
    let policy = policy("first-applicable", &rules(&["a Permit role=a", "no Deny verb=write"]));
    finds_only(
        &policy,
        "conflict",
        &["Rule no conflicts with Rule a", "subject.role = \"a\"", "action.verb = \"write\""],
    );
}

#[test]
fn overlapping_targets_under_only_one_applicable_are_a_conflict() {
    let with = |second: &str| {
        let children =
            ["Policy one deny-overrides role=a", second].map(|line| group(line, &rules(&["r Permit"])));
        Policy::from_xml(&group("PolicySet s only-one-applicable", &children.concat())).unwrap()
    };
    finds_only(
        &with("Policy two deny-overrides verb=read"),
        "conflict",
        &["Policy two conflicts with Policy one"],
    );
    assert_eq!(findings(&with("Policy two deny-overrides role=b")), []);
}

#[test]
fn an_obligation_for_a_decision_that_its_policy_never_gives_is_never_returned() {
    let policy = policy("deny-overrides", &(rules(&["a Permit role=a"]) + &obligation("alert", "Deny")));
    finds_only(&policy, "never-returned", &["obligation alert"]);
}

#[test]
fn a_deny_that_goes_with_its_attribute_is_found_whether_or_not_that_is_an_error() {
    let optional = policy("deny-overrides", &rules(&["a Permit role=a", "no Deny verb=write"]));
    finds_only(&optional, "vanishing-deny", &["Rule no", "action.verb is left out", "MustBePresent"]);
    finds_only(
        &policy("permit-unless-deny", &rules(&["no Deny verb!=write"])),
        "vanishing-deny",
        &["passes over"],
    );
}

#[test]
fn no_request_refutes_a_finding_about_a_random_policy() {
    let (requests, mut checked) = (enumerated(), 0);
    for seed in 0..24 {
        let policy = random::policy(seed, Shape::varied(seed));
        let pdp = Pdp::new(&policy);
        for finding in findings(&policy) {
            let Some((id, _, rule)) =
                policy.rules().find(|(_, node, _)| policy.place(node.span).as_ref() == finding.place())
            else {
                continue;
            };
            let (parent, at) = policy.uses()[id.index()][0];
            let others = [0..at, at + 1..policy.node(parent).children().len() as u32].map(Piece::Keep);
            let removal = [Edit::Node(parent, Change::SetChildren(others.into()))];
            for request in &requests {
                let mut gives_effect = false;
                let mut observer = |node: NodeId, decision: Decision| {
                    gives_effect |= node == id && decision == rule.effect.into()
                };
                let outcome = pdp.observe(&[], request, &mut observer);
                match finding.code() {
                    "redundant-rule" => assert!(
                        !Compare::Response.differ(&outcome, &pdp.decide_edited(&removal, request)),
                        "{finding}"
                    ),
                    _ if finding.help().is_some_and(|help| help.contains("else remove it"))
                        && Compare::Response.differ(&outcome, &pdp.decide_edited(&removal, request)) =>
                    {
                        panic!("{finding}")
                    }
                    "never-applies" => assert!(!gives_effect, "{finding}"),
                    "unreachable" | "shadowed-rule" if gives_effect && parent == NodeId::ROOT => {
                        assert_ne!(outcome.decision, rule.effect.into(), "{finding}");
                    }
                    _ => {}
                }
            }
            checked += 1;
        }
    }
    assert!(checked > 30, "only {checked} findings");
}

#[test]
fn idle_rules_past_those_that_are_explained_are_still_each_reported() {
    let lines: Vec<String> = (0..400).map(|number| format!("r{number} Permit role=r{number}")).collect();
    let lines: Vec<&str> = lines.iter().map(String::as_str).chain(["rest Permit"]).collect();
    let found = findings(&policy("first-applicable", &rules(&lines)));
    let count = |code| found.iter().filter(|finding| finding.code() == code).count();
    assert_eq!((count("redundant-rule"), count("idle-rule"), found.len()), (249, 151, 400));
    assert!(found.iter().all(|finding| !finding.message().starts_with("Rule rest ")));
}
