//! `diff`, against the naive evaluator and on small policies.

use std::collections::BTreeSet;

use crsr_analyse::diff::{Alteration, Diff, Found, Options, Rest, diff};
use crsr_solve::Settings;
use crsr_testkit::naive;
use crsr_testkit::random::{self, Shape};
use crsr_xacml::function::{Function, Signature};
use crsr_xacml::model::Attribute;
use crsr_xacml::response::Compare;
use crsr_xacml::{DataType, Loader, Policy, Request, Source, Value};
use itertools::Itertools;

use crate::seeded::{edited, single_faults};
use crsr_testkit::sketch::{group, obligation, policy, rule_with, rules};

/// Every request over the random policies' values with at most one value an attribute, and many with more.
pub fn enumerated() -> Vec<Request> {
    let mut requests = random::requests(0, 400);
    let held = requests.iter().flat_map(|request| &request.attributes).filter(|held| held.issuer.is_none());
    let values = held.flat_map(|held| held.values.iter().map(|value| (held.name.clone(), value.clone())));
    let by_name = values.unique().into_group_map().into_iter().sorted_by_key(|(name, _)| name.clone());
    let choices = by_name.map(|(name, values)| {
        values.into_iter().map(|value| Some((name.clone(), value))).chain([None]).collect_vec()
    });
    for choice in choices.multi_cartesian_product() {
        let mut request = Request::default();
        choice
            .into_iter()
            .flatten()
            .for_each(|(name, value)| request.add(&Attribute::designator(name, value.data_type()), value));
        requests.push(request);
    }
    requests
}

#[test]
fn every_transition_that_enumeration_finds_is_reported_and_every_example_is_real() {
    let (requests, mut verdicts) = (enumerated(), Vec::new());
    for seed in 0..24 {
        let old = random::policy(seed, Shape::varied(seed));
        let mutants = single_faults(&old);
        let near =
            mutants.iter().step_by(mutants.len().div_ceil(3)).map(|mutant| edited(&old, mutant.edits()));
        let before = requests.iter().map(|request| naive::decide(&old, request)).collect_vec();
        // The next seed's policy is another altogether, and often of another version.
        for (new, compare) in near
            .chain([random::policy(seed + 1, Shape::varied(seed + 1))])
            .zip(Compare::ALL.into_iter().cycle())
        {
            let found = diff(&old, &new, &Options { compare, limit: 2, ..Options::default() }).unwrap();
            let outcomes = before.iter().zip(requests.iter().map(|request| naive::decide(&new, request)));
            let seen: BTreeSet<_> = outcomes
                .filter(|(a, b)| compare.differ(a, b))
                .map(|(a, b)| (a.decision, b.decision))
                .collect();
            let reported =
                found.transitions.iter().map(|transition| (transition.from, transition.to)).collect();
            assert!(seen.is_subset(&reported), "seed {seed}: {seen:?} is not in {reported:?}");
            for transition in &found.transitions {
                for change in &transition.changes {
                    let [was, is] = [&old, &new].map(|policy| naive::decide(policy, &change.request));
                    assert!(
                        compare.differ(&was, &is)
                            && (was.decision, is.decision) == (transition.from, transition.to),
                        "seed {seed}"
                    );
                }
            }
            verdicts.push(found.differs());
        }
    }
    let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    assert!(count(Found::Yes) > 24 && count(Found::No) > 10 && count(Found::Undecided) <= 2, "{verdicts:?}");
}

fn compared(old: &Policy, new: &Policy) -> Diff {
    diff(old, new, &Options::default()).unwrap()
}

fn blamed(diff: &Diff) -> Vec<(String, &str, Alteration)> {
    let changes = diff.transitions.iter().flat_map(|t| t.changes.iter().map(move |change| (t, change)));
    changes
        .map(|(transition, change)| (transition.to_string(), &*change.element.id, change.alteration))
        .collect()
}

#[test]
fn policies_that_are_written_differently_can_be_proved_equal() {
    let old = policy("deny-overrides", &rules(&["both Permit role=a,b", "no Deny verb=write"]));
    let new =
        policy("first-applicable", &rules(&["x Deny verb=write", "y Permit role=b", "z Permit role=a"]));
    assert_eq!(compared(&old, &new).differs(), Found::No);
}

#[test]
fn each_change_is_blamed_on_its_own_rule_with_new_access_first() {
    let old = policy(
        "first-applicable",
        &rules(&["a Permit role=a", "b Deny role=b", "c Permit role=c", "rest Deny"]),
    );
    let new = policy(
        "first-applicable",
        &rules(&["a Permit role=a", "b Permit role=b", "d Permit role=d", "rest Deny"]),
    );
    let found = compared(&old, &new);
    let expected = [
        ("Deny → Permit".to_owned(), "b", Alteration::Effect),
        ("Deny → Permit".to_owned(), "d", Alteration::Added),
        ("Permit → Deny".to_owned(), "c", Alteration::Removed),
    ];
    assert_eq!((blamed(&found), found.new_access()), (expected.to_vec(), Found::Yes));
}

#[test]
fn a_moved_rule_and_another_algorithm_are_named() {
    let lines = ["a Permit role=a", "b Permit role=b", "no Deny verb=write"];
    let old = policy("first-applicable", &rules(&lines));
    let moved = compared(&old, &policy("first-applicable", &rules(&[lines[2], lines[0], lines[1]])));
    assert_eq!(blamed(&moved), [("Permit → Deny".to_owned(), "no", Alteration::Moved)]);
    let combined = compared(&old, &policy("deny-overrides", &rules(&lines)));
    assert_eq!(blamed(&combined), [("Permit → Deny".to_owned(), "p", Alteration::Algorithm)]);
    assert_eq!(combined.new_access(), Found::No);
}

#[test]
fn a_lost_obligation_is_a_difference_but_no_new_access() {
    let [old, new] = [&*obligation("log", "Permit"), ""]
        .map(|more| policy("deny-overrides", &rule_with("a Permit role=a", more)));
    let found = compared(&old, &new);
    assert_eq!(
        blamed(&found),
        [("Permit → Permit with other obligations or advice".to_owned(), "a", Alteration::Obligations)]
    );
    assert_eq!(found.new_access(), Found::No);
    let by_decision =
        diff(&old, &new, &Options { compare: Compare::Decision, ..Options::default() }).unwrap();
    assert_eq!(by_decision.differs(), Found::No);
}

#[test]
fn when_everything_changes_the_list_is_cut_and_says_so() {
    let [old, new] = ["Deny", "Permit"].map(|effect| {
        policy(
            "first-applicable",
            &(0..30).map(|n| rule_with(&format!("r{n} {effect} role={n}"), "")).join(""),
        )
    });
    let found = compared(&old, &new);
    assert_eq!(
        (found.transitions.len(), found.transitions[0].changes.len(), &found.transitions[0].rest),
        (1, 10, &Rest::More)
    );
}

#[test]
fn a_function_that_the_solver_cannot_see_through_is_never_taken_for_no_new_access() {
    let signature = Signature::predicate(DataType::String, DataType::String);
    let is_password = |bags: &[&[Value]]| Ok(vec![Value::Boolean(bags[1] == [Value::from("open sesame")])]);
    let text = group("Policy p deny-overrides", &rules(&["a Permit role=a"]));
    let text = text.replace("urn:oasis:names:tc:xacml:1.0:function:string-equal", "urn:example:is-password");
    let loader = Loader::new().function(Function::custom("urn:example:is-password", signature, is_password));
    let found = compared(
        &policy("deny-overrides", ""),
        &loader.load_sources(vec![Source::new("new.xml", text)]).unwrap(),
    );
    assert_eq!((found.differs(), found.new_access()), (Found::Undecided, Found::Undecided));
}

/// With a budget that a question about every rule at once would overrun.
#[test]
fn edits_to_a_long_list_of_rules_with_obligations_are_settled_near_each_edit() {
    let rule = |n: usize, verb: &str| {
        let effect = if n % 4 == 3 { "Deny" } else { "Permit" };
        rule_with(&format!("r{n} {effect} role={n} verb={verb}"), &obligation(&format!("log-{n}"), effect))
    };
    let listing = |each: &dyn Fn(usize) -> String| policy("first-applicable", &(0..200).map(each).join(""));
    let options = Options { settings: Settings { budget: 60, ..Settings::default() }, ..Options::default() };
    let old = listing(&|n| rule(n, "read"));
    let repeated = listing(&|n| rule(n, "read").repeat(1 + usize::from(n == 100)));
    assert_eq!(diff(&old, &repeated, &options).unwrap().differs(), Found::No);
    let found =
        diff(&old, &listing(&|n| rule(n, if n % 80 == 40 { "write" } else { "read" })), &options).unwrap();
    assert!(found.transitions.iter().all(|transition| transition.rest == Rest::None));
    let names: BTreeSet<_> = blamed(&found).into_iter().map(|(_, id, _)| id).collect();
    assert_eq!((found.transitions.len(), names), (4, BTreeSet::from(["r120", "r40"])));
}

#[test]
fn a_policy_that_decides_nothing_still_counts_where_its_target_does() {
    let names = |old: &str, new: &str| {
        let [old, new] = [old, new].map(|text| Policy::from_xml(text).unwrap());
        compared(&old, &new).transitions.iter().map(ToString::to_string).collect_vec()
    };
    let (permits, empty) = (
        group("Policy a deny-overrides", &rules(&["r Permit"])),
        group("Policy b deny-overrides role!=x", ""),
    );
    let [one, two] =
        [permits.clone(), permits + &empty].map(|all| group("PolicySet s only-one-applicable", &all));
    assert_eq!(names(&one, &two), ["Permit → Indeterminate"]);

    // Before XACML 3.0, a target that fails is an error whatever the rules say.
    let algorithm = "urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable";
    let string = "DataType='http://www.w3.org/2001/XMLSchema#string'";
    let earlier = format!(
        "<Policy xmlns='urn:oasis:names:tc:xacml:2.0:policy:schema:os' PolicyId='b' RuleCombiningAlgId='{algorithm}'>\
         <Target><Subjects><Subject><SubjectMatch MatchId='urn:oasis:names:tc:xacml:1.0:function:string-equal'>\
         <AttributeValue {string}>x</AttributeValue>\
         <SubjectAttributeDesignator AttributeId='role' {string} MustBePresent='true'/>\
         </SubjectMatch></Subject></Subjects></Target></Policy>"
    );
    assert_eq!(
        names(&earlier, &group("Policy b first-applicable role!=x", "")),
        ["Indeterminate → NotApplicable"]
    );
}

#[test]
fn an_obligation_that_many_rules_have_is_lost_only_where_none_of_them_is_left() {
    let listing = |last: &str| {
        let rule = |at| rule_with(&format!("r{at} Permit role=r{at}"), &obligation("audit", "Permit"));
        policy("deny-overrides", &((0..40).map(rule).collect::<String>() + last))
    };
    let audited = listing(&rule_with("last Permit verb=read", &obligation("audit", "Permit")));
    let pairs =
        |new: &Policy| compared(&audited, new).transitions.iter().map(ToString::to_string).collect_vec();
    assert_eq!(pairs(&listing("")), ["Permit → NotApplicable"]);
    assert_eq!(
        pairs(&listing(&rules(&["last Permit verb=read"]))),
        ["Permit → Permit with other obligations or advice"]
    );
}
