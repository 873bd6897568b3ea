use crsr_generate::{Options, Strategy, generate};
use crsr_solve::Settings;
use crsr_xacml::{Policy, Request};
use itertools::Itertools;

use crate::support::*;

/// Four attributes with two values each.
fn square() -> Policy {
    policy(&[rule("x", "Permit", "a=x b=x c=x d=x", None), rule("y", "Deny", "a=y b=y c=y d=y", None)])
}

fn requests(policy: &Policy, options: &Options) -> Vec<Request> {
    suite(policy, options).tests.into_iter().map(|test| test.request).collect()
}

#[test]
fn a_count_gives_that_many_distinct_requests_which_follow_the_seed() {
    for (strategy, count) in [(Strategy::Random, 50), (Strategy::Crsr, 5), (Strategy::Crsr, 100)] {
        let with = |seed| {
            let settings = Settings { seed, ..Settings::default() };
            requests(&square(), &Options { count: Some(count), settings, ..options(strategy) })
        };
        assert_eq!(with(1).iter().unique().count(), count);
        assert_eq!(with(1), with(1));
        assert_ne!(with(1), with(2));
    }
}

#[test]
fn a_space_smaller_than_the_count_is_given_whole() {
    // Absent, the policy's value, another, and both.
    let policy = policy(&[rule("r", "Permit", "a=x", None)]);
    assert_eq!(requests(&policy, &options(Strategy::Random)).len(), 4);
}

#[test]
fn combinatorial_holds_every_combination_with_an_unused_value_too() {
    for (strength, most) in [(1, 3), (2, 13), (3, 40), (4, 81)] {
        let requests = requests(&square(), &Options { strength, ..options(Strategy::Combinatorial) });
        assert!(requests.len() <= most, "{strength}-way: {}", requests.len());
        for columns in (0..4).combinations(strength) {
            let values = |request: &Request| {
                columns.iter().map(|&at| request.attributes[at].values.clone()).collect_vec()
            };
            assert_eq!(requests.iter().map(values).unique().count(), 3_usize.pow(strength as u32));
        }
    }
}

#[test]
fn no_strategy_repeats_an_existing_request() {
    let policy = hospital();
    for strategy in Strategy::ALL {
        let existing = cases(&suite(&policy, &options(strategy)));
        let more = generate(&policy, &mutants(&policy), &existing, &options(strategy)).unwrap().tests;
        assert_eq!(more.len(), if strategy == Strategy::Random { 100 } else { 0 }, "{strategy}");
        assert!(more.iter().all(|test| existing.iter().all(|case| case.request != test.request)));
    }
}

#[test]
fn every_request_states_the_time_if_the_policy_reads_it() {
    let policy = hospital();
    let clock = policy.attributes().into_iter().find(|attribute| attribute.is_clock()).unwrap();
    for strategy in Strategy::ALL {
        assert!(
            requests(&policy, &options(strategy)).iter().all(|request| !request.bag(&clock).is_empty()),
            "{strategy}"
        );
    }
}
