use crsr_generate::{EXPECTATION_FAILED, Generated, Options, Strategy, generate};
use crsr_mutate::Mutant;
use crsr_testkit::naive;
use crsr_testkit::random::{self, Shape};
use crsr_xacml::response::{Case, Compare, Expectation};
use crsr_xacml::{Decision, Pdp, Policy, Request, Value, names};
use itertools::{Itertools, iproduct};

use crate::support::*;

/// Every request with up to two values for each attribute of the random policies.
fn space() -> Vec<Case> {
    let bags = |values: Vec<Value>| values.into_iter().powerset().filter(|bag| bag.len() <= 2).collect_vec();
    let texts = |texts: &[&str]| bags(texts.iter().map(|&text| text.into()).collect());
    let all = iproduct!(
        texts(&["a", "b", "ab", "B"]),
        texts(&["a", "b", "z"]),
        texts(&["read", "write", "z"]),
        bags((0..4).map(Value::Integer).collect())
    );
    let fields = [
        (names::SUBJECT, "role"),
        (names::RESOURCE, "owner"),
        (names::ACTION, "verb"),
        (names::ENVIRONMENT, "level"),
    ];
    let request = |bags: (_, _, _, _)| {
        let values = <[Vec<Value>; 4]>::from(bags)
            .into_iter()
            .zip(fields)
            .flat_map(|(bag, field)| iproduct!(bag, [field]));
        values.fold(Request::default(), |request, (value, (category, id))| request.with(category, id, value))
    };
    all.map(request).chain(random::requests(0, 1000)).map(case).collect()
}

/// For each mutant, the tests that kill it according to the PDP.
fn killers(policy: &Policy, mutants: &[Mutant], suite: &Generated, compare: Compare) -> Vec<Vec<usize>> {
    let pdp = Pdp::new(policy);
    let of = |mutant: &Mutant| {
        let kills = |test: &crsr_generate::Test| {
            compare.differ(&test.expected, &pdp.decide_edited(mutant.edits(), &test.request))
        };
        suite.tests.iter().positions(kills).collect()
    };
    mutants.iter().map(of).collect()
}

#[test]
fn it_kills_all_that_enumeration_does_and_needs_every_request() {
    let space = space();
    for seed in 0..12 {
        let (policy, compare) =
            (random::policy(seed, Shape::varied(seed)), Compare::ALL[seed as usize / 2 % 3]);
        let (mutants, pdp) = (mutants(&policy), Pdp::new(&policy));
        let suite = suite(&policy, &Options { compare, ..Options::default() });
        let (killers, goals) = (killers(&policy, &mutants, &suite, compare), suite.goals.as_ref().unwrap());
        assert_eq!(killers.iter().filter(|tests| !tests.is_empty()).count(), goals.met, "seed {seed}");
        assert_eq!(goals.met + goals.impossible + goals.undecided.len(), mutants.len());
        for at in run(&policy, &mutants, &space, compare).0.into_iter().positions(|is_killable| is_killable) {
            assert!(!killers[at].is_empty(), "seed {seed}: {} lives", mutants[at].id());
        }
        if goals.met == 0 {
            assert_eq!(suite.tests.len(), 1, "seed {seed}: a suite is never empty");
            continue;
        }
        let sound = space.iter().filter(|case| pdp.decide(&case.request).decision != Decision::Indeterminate);
        let needs_no_error = run(&policy, &mutants, &sound.cloned().collect_vec(), compare).0;
        for (at, test) in suite.tests.iter().enumerate() {
            assert!(!Compare::Response.differ(&test.expected, &naive::decide(&policy, &test.request)));
            let alone = killers.iter().positions(|tests| *tests == [at]).collect_vec();
            assert!(
                alone.iter().any(|&mutant| test.reason.contains(mutants[mutant].id())),
                "seed {seed}: {}",
                test.reason
            );
            let is_error = test.expected.decision == Decision::Indeterminate;
            assert!(
                !is_error || alone.iter().any(|&mutant| !needs_no_error[mutant]),
                "seed {seed}: {}",
                test.name
            );
        }
    }
}

fn many_rules(count: usize) -> Vec<String> {
    let target = |at: usize| format!("role=r{} page=p{at} verb=v{}", at % 7, at % 3);
    (0..count).map(|at| rule(&format!("rule-{at}"), "Permit", &target(at), None)).collect()
}

#[test]
fn a_suite_of_several_blocks_is_complete_and_the_same_on_any_number_of_threads() {
    let policy = policy(&many_rules(300));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| suite(&policy, &Options::default()))
    };
    let (suite, mutants) = (on(1), mutants(&policy));
    assert_eq!(suite, on(3));
    let (killed, goals) = (run(&policy, &mutants, &cases(&suite), Compare::Response).0, suite.goals.unwrap());
    assert_eq!(killed.iter().filter(|&&is_killed| is_killed).count(), mutants.len() - goals.impossible);
}

/// The percentage of one policy's tests that the other's suite does not have under the same name.
fn churn(before: &Policy, after: &Policy) -> usize {
    let [before, after] = [before, after].map(|policy| suite(policy, &Options::default()).tests);
    let lost = before
        .iter()
        .filter(|old| after.iter().all(|new| (&new.name, &new.request) != (&old.name, &old.request)));
    100 * lost.count() / before.len()
}

#[test]
fn an_edit_to_one_rule_leaves_most_tests_as_they_were() {
    let mut rules = many_rules(40);
    let before = policy(&rules);
    rules.insert(20, rule("new", "Permit", "role=guest page=lobby verb=enter", None));
    assert!(churn(&before, &policy(&rules)) <= 10);

    let before = hospital();
    let renamed = before.sources()[0].text().replace(">pharmacist<", ">chemist<");
    assert!(churn(&before, &Policy::from_xml(&renamed).unwrap()) <= 30);
}

#[test]
fn an_extension_adds_only_what_is_lacking() {
    let policy = hospital();
    let (mutants, mut existing) = (mutants(&policy), cases(&suite(&policy, &options(Strategy::Rule))));
    // These notice no obligation, so the extension must test those again.
    existing.iter_mut().for_each(|case| case.expected.as_mut().unwrap().checks = Compare::Decision);
    let extension = generate(&policy, &mutants, &existing, &Options::default()).unwrap();
    let killed = |cases: &[Case]| {
        run(&policy, &mutants, cases, Compare::Response).0.into_iter().filter(|&is| is).count()
    };
    let goals = extension.goals.as_ref().unwrap();
    assert_eq!((goals.met_before, goals.undecided.len()), (killed(&existing), 0));
    existing.extend(cases(&extension));
    assert_eq!(killed(&existing), mutants.len() - goals.impossible);
    assert_eq!(generate(&policy, &mutants, &existing, &Options::default()).unwrap().tests, []);
}

#[test]
fn a_failing_test_is_not_extended() {
    let policy = policy(&many_rules(1));
    let wrong = Case { expected: Some(Expectation::decision(Decision::Deny)), ..case(request("role=r0")) };
    for strategy in Strategy::ALL {
        let error = generate(&policy, &mutants(&policy), std::slice::from_ref(&wrong), &options(strategy))
            .unwrap_err();
        assert_eq!(error.code(), EXPECTATION_FAILED);
    }
}

#[test]
fn a_count_keeps_the_strongest_requests_and_owns_up_to_the_rest() {
    let policy = hospital();
    let (mutants, all) = (mutants(&policy), cases(&suite(&policy, &Options::default())));
    let killed = |cases: &[Case]| {
        run(&policy, &mutants, cases, Compare::Response).0.into_iter().filter(|&is| is).count()
    };
    let few = suite(&policy, &Options { count: Some(5), ..Options::default() });
    let goals = few.goals.as_ref().unwrap();
    assert_eq!(
        (few.tests.len(), goals.met, goals.met + goals.left_out),
        (5, killed(&cases(&few)), killed(&all))
    );
    assert!(all.chunks(5).all(|others| killed(others) <= goals.met));
}
