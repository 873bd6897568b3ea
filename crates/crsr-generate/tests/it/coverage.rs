use crsr_generate::Strategy;
use crsr_generate::coverage::Share;
use crsr_testkit::random::{self, Shape};
use crsr_xacml::Policy;

use crate::support::*;

/// Policy, rule, condition and MC/DC coverage as text.
fn covered(policy: &Policy, requests: &[&str]) -> [String; 4] {
    let found = coverage(policy, &requests.iter().map(|values| case(request(values))).collect::<Vec<_>>());
    [found.policy, found.rule, found.condition, found.mcdc].map(|share| share.to_string())
}

#[test]
fn an_element_counts_only_where_it_is_evaluated() {
    let policy =
        policy(&[rule("first", "Permit", "a=x", None), rule("second", "Deny", "b=x", Some(&is("c=x")))]);
    assert_eq!(covered(&policy, &["a=x b=x c=x"]), ["1 of 1", "1 of 2", "0 of 2", "0 of 3"]);
    assert_eq!(covered(&policy, &["a=x", "b=x c=x"]), ["1 of 1", "2 of 2", "1 of 2", "1 of 3"]);
    assert_eq!(covered(&policy, &["a=x", "b=x c=x", "b=x", "c=x"]), ["1 of 1", "2 of 2", "2 of 2", "3 of 3"]);
}

#[test]
fn a_test_counts_only_where_it_settles_its_condition_even_in_a_variable() {
    let either = apply("or", &[is("b=x"), apply("not", &[is("c=x")])]);
    let definition = format!(r#"<VariableDefinition VariableId="v">{either}</VariableDefinition>"#);
    let reference = r#"<VariableReference VariableId="v"/>"#.to_owned();
    let condition =
        |second: &String| rule("r", "Permit", "", Some(&apply("and", &[is("a=x"), second.clone()])));
    for policy in [policy(&[condition(&either)]), policy(&[definition, condition(&reference)])] {
        assert_eq!(covered(&policy, &["a=x b=x", "c=x"])[2..], ["2 of 2", "0 of 3"]);
        assert_eq!(covered(&policy, &["a=x b=x c=x", "a=x c=x"])[3], "1 of 3");
        assert_eq!(covered(&policy, &["a=x b=x c=x", "a=x c=x", "a=x", ""])[3], "3 of 3");
    }
}

#[test]
fn each_strategy_covers_whatever_random_requests_do() {
    let many: Vec<_> = random::requests(1, 2000).into_iter().map(case).collect();
    for seed in 0..12 {
        let policy = random::policy(seed, Shape::varied(seed));
        let possible = coverage(&policy, &many);
        let reaches = |own: Share, other: Share| {
            assert!(own.covered >= other.covered, "seed {seed}: {own} against {other}")
        };
        for strategy in [Strategy::Rule, Strategy::RulePair, Strategy::Decision, Strategy::Mcdc] {
            let found = coverage(&policy, &cases(&suite(&policy, &options(strategy))));
            reaches(found.rule, possible.rule);
            if matches!(strategy, Strategy::Decision | Strategy::Mcdc) {
                reaches(found.condition, possible.condition);
            }
            if strategy == Strategy::Mcdc {
                reaches(found.mcdc, possible.mcdc);
            }
        }
    }
}

#[test]
fn rule_pair_makes_overlapping_rules_apply_together() {
    let rules = [("Permit", "a=x"), ("Deny", "b=x"), ("Deny", "a=y")]
        .map(|(effect, target)| rule(target, effect, target, None));
    let suite = suite(&policy(&rules), &options(Strategy::RulePair));
    for pair in ["a=x b=x", "a=y b=x"] {
        assert!(suite.tests.iter().any(|test| test.request == request(pair)), "{pair}");
    }
    assert_eq!(suite.goals.map(|goals| (goals.total, goals.met)), Some((5, 5)));
}
