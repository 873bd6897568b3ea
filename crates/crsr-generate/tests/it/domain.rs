use crsr_generate::{Options, Strategy};
use crsr_solve::{Domain, Settings};
use crsr_xacml::{Policy, Source};

use crate::support::*;

fn overlapping() -> Policy {
    policy(&[
        rule("one", "Permit", "a=x b=x", None),
        rule("two", "Deny", "a=y b=y", None),
        rule("three", "Deny", "c=x", None),
    ])
}

fn within(policy: &Policy, domain: &str, strategy: Strategy) -> Options {
    let domain = Domain::from_source(&Source::new("domain.toml", domain), &[policy]).unwrap();
    Options { settings: Settings { domain, ..Settings::default() }, ..options(strategy) }
}

#[test]
fn every_strategy_keeps_to_the_domain_and_still_reaches_every_rule() {
    let (policy, domain) =
        (overlapping(), "required = ['*']\nsingle = ['*']\nexclude = [{ a = 'x', c = 'x' }]");
    for strategy in Strategy::ALL {
        let options = within(&policy, domain, strategy);
        let suite = suite(&policy, &options);
        assert!(suite.tests.iter().all(|test| options.settings.domain.admits(&test.request)), "{strategy}");
        if strategy == Strategy::Combinatorial {
            let has = |pair: &str| {
                let wanted = request(pair).attributes;
                suite
                    .tests
                    .iter()
                    .any(|test| wanted.iter().all(|held| test.request.attributes.contains(held)))
            };
            assert!(["a=x b=x", "a=x b=y", "a=y c=x", "b=x c=x"].into_iter().all(has));
        } else {
            assert_eq!(coverage(&policy, &cases(&suite)).rule.covered, 3, "{strategy}");
        }
    }
}

#[test]
fn only_a_mutant_that_needs_a_bag_gets_one() {
    let policy = overlapping();
    let free = suite(&policy, &Options::default());
    let single = suite(&policy, &within(&policy, "single = ['*']", Strategy::Adequate));
    let mutants = mutants(&policy);
    let needs_no_bag = run(&policy, &mutants, &cases(&single), Default::default()).0;
    let mut with_bags = free
        .tests
        .iter()
        .filter(|test| test.request.attributes.iter().any(|held| held.values.len() > 1))
        .peekable();
    assert!(with_bags.peek().is_some());
    for test in with_bags {
        assert!(!needs_no_bag[mutants.iter().position(|mutant| test.reason.contains(mutant.id())).unwrap()]);
    }
}

#[test]
fn a_spent_budget_leaves_mutants_undecided_and_named() {
    let policy = overlapping();
    let suite = suite(
        &policy,
        &Options { settings: Settings { budget: 0, ..Settings::default() }, ..Options::default() },
    );
    let (goals, mutants) = (suite.goals.as_ref().unwrap(), mutants(&policy));
    let killed = run(&policy, &mutants, &cases(&suite), Default::default()).0;
    assert_eq!(killed.iter().filter(|&&is_killed| is_killed).count(), goals.met);
    assert!(
        !goals.undecided.is_empty() && goals.met + goals.impossible + goals.undecided.len() == mutants.len()
    );
    assert_eq!(suite.review().matches("budget ran out").count(), goals.undecided.len());
}
