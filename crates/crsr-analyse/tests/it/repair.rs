//! `repair`, on seeded faults and on small policies.

use crsr_analyse::diff::{Found, Options, diff};
use crsr_analyse::repair::{Repair, repair};
use crsr_mutate::Operator;
use crsr_testkit::random::{self, Shape};
use crsr_xacml::response::{Case, Compare, Expectation};
use crsr_xacml::{Decision, Loader, Pdp, Policy};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::seeded::{Subject, edited, percent, single_faults};
use crsr_testkit::sketch::{obligation, policy, request, rule_with, rules};

/// Tests that expect a decision, from lines such as `Permit role=a verb=read`.
fn cases(lines: &[&str]) -> Vec<Case> {
    let case = |line: &&str| {
        let (decision, attributes) = line.split_once(' ').unwrap();
        let expected = Decision::from_name(decision).map(Expectation::decision);
        Case { id: (*line).to_owned(), request: request(attributes), expected, place: None }
    };
    lines.iter().map(case).collect()
}

fn repaired(policy: &Policy, cases: &[Case]) -> Repair {
    repair(&Loader::new(), &Pdp::new(policy), cases).unwrap()
}

/// Repairs `faulty` with what `correct` answers to each role and verb, and asserts that it then decides alike.
#[track_caller]
fn restores(correct: &Policy, faulty: &Policy) -> Repair {
    let lines = ["a", "b", "c", "z"]
        .map(|role| ["read", "write", "z"].map(|verb| format!("? role={role} verb={verb}")));
    let mut cases = cases(&lines.as_flattened().iter().map(String::as_str).collect::<Vec<_>>());
    cases.iter_mut().for_each(|case| {
        case.expected = Some(Expectation::response(Pdp::new(correct).decide(&case.request)))
    });
    let repair = repaired(faulty, &cases);
    let patch = repair.patch.as_ref().unwrap();
    let options = Options { compare: Compare::Decision, ..Options::default() };
    assert_eq!(diff(correct, &patch.policy, &options).unwrap().differs(), Found::No, "{:?}", patch.steps);
    repair
}

#[test]
fn seeded_faults_in_random_policies_are_repaired_and_located() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let subjects = (0..9).map(|seed| Subject::new(random::policy(seed, Shape::varied(seed))));
    let attempts: Vec<_> = subjects
        .flat_map(|subject| [1, 1, 2].map(|count| subject.attempt(count, &mut rng)))
        .flatten()
        .collect();
    let repaired =
        |count| percent(attempts.iter().filter(|it| it.operators.len() == count).map(|it| it.is_repaired));
    let first = percent(attempts.iter().filter_map(|attempt| attempt.is_first));
    let equivalent = percent(attempts.iter().map(|attempt| attempt.is_equivalent));
    assert!(repaired(1) >= 90.0 && repaired(2) >= 70.0, "{} and {}", repaired(1), repaired(2));
    assert!(first >= 90.0 && equivalent >= 50.0, "{first} and {equivalent}");
}

#[test]
fn what_each_operator_takes_away_is_put_back() {
    let first = rule_with("one Permit role=a,b verb=read", &obligation("log", "Permit"));
    let correct =
        policy("first-applicable", &(first + &rules(&["two Permit role=c verb=write", "rest Deny"])));
    use Operator::{Cb, Cre, Moa, Rer, Roa, Rpt, Rtf, Rtt};
    for mutant in single_faults(&correct)
        .iter()
        .filter(|mutant| [Cb, Cre, Moa, Rer, Roa, Rpt, Rtf, Rtt].contains(&mutant.operator))
    {
        if &*correct.node(mutant.node).id != "rest" {
            let repair = restores(&correct, &edited(&correct, mutant.edits()));
            assert!(
                mutant.operator == Rer || repair.suspects[0].element.node == mutant.node,
                "{}",
                mutant.change(&correct)
            );
        }
    }
}

#[test]
fn two_faults_get_two_small_edits_and_not_one_rule_that_lists_the_failures() {
    let [correct, faulty] = ["Permit", "Deny"].map(|effect| {
        let lines = [
            &*format!("one {effect} role=a verb=read"),
            &format!("two {effect} role=b verb=write"),
            "rest Deny",
        ]
        .map(str::to_owned);
        policy("first-applicable", &rules(&lines.each_ref().map(String::as_str)))
    });
    let patch = restores(&correct, &faulty).patch.unwrap();
    assert!(
        patch.steps.len() == 2 && patch.steps.iter().all(|step| step.change.contains("effect")),
        "{:?}",
        patch.steps
    );
}

#[test]
fn of_equally_small_patches_the_one_that_permits_least_is_chosen() {
    // Dropping the test of the role would pass as well.
    let faulty = policy(
        "deny-unless-permit",
        &rules(&["readers Permit role=a verb=read", "writers Permit role=c verb=write"]),
    );
    let patch = repaired(
        &faulty,
        &cases(&["Permit role=a verb=read", "Permit role=b verb=read", "Permit role=c verb=write"]),
    )
    .patch
    .unwrap();
    let decide = |line| Pdp::new(&patch.policy).decide(&request(line)).decision;
    assert_eq!(
        ["role=c verb=read", "role=z verb=read", "role=b verb=write"].map(decide),
        [Decision::Deny; 3],
        "{:?}",
        patch.steps
    );
}

#[test]
fn tests_that_contradict_each_other_get_no_patch_but_a_ranking() {
    let faulty = policy("first-applicable", &rules(&["a Permit role=a", "b Permit role=b"]));
    let repair = repaired(&faulty, &cases(&["Permit role=a", "Permit role=b", "Deny role=b"]));
    assert_eq!((repair.patch.is_none(), &*repair.suspects[0].element.id), (true, "b"));
    assert_eq!((repair.suspects[0].ochiai, repair.suspects[0].naish2), (1.0 / 2f64.sqrt(), 1.0 - 1.0 / 3.0));
}

#[test]
fn a_test_that_the_search_did_not_start_with_still_binds_the_patch() {
    let faulty = policy("first-applicable", &rules(&["a Deny role=a"]));
    let mut lines = vec!["NotApplicable role=z"; 17_000];
    lines[..2].copy_from_slice(&["Permit role=a verb=read", "Deny role=a verb=write"]);
    let patch = repaired(&faulty, &cases(&lines)).patch.unwrap();
    assert_eq!(Pdp::new(&patch.policy).decide(&request("role=a verb=write")).decision, Decision::Deny);
}

#[test]
fn requests_that_expect_nothing_are_refused() {
    let error =
        repair(&Loader::new(), &Pdp::new(&policy("deny-overrides", "")), &cases(&["? role=a"])).unwrap_err();
    assert_eq!(error.code(), "no-expectations");
}
