//! Generated suites for the published benchmark policies.

use crsr_generate::{Generated, Options, Strategy, Test, generate};
use crsr_mutate::{Mutant, Mutants, Operator};
use crsr_xacml::{Pdp, Policy};

/// The suite for XPA's operators, and how many of their mutants the PDP finds that it leaves alive.
fn suite(name: &str, strategy: Strategy) -> (Generated, usize) {
    let policy = Policy::from_file(crsr_testkit::corpus().join(format!("benchmarks/{name}.xml"))).unwrap();
    let operators = Operator::parse_list("xpa").unwrap();
    let mutants =
        Mutants::generate(&policy, &crsr_mutate::Options { operators, ..Default::default() }).unwrap();
    let (options, pdp) = (Options { strategy, ..Options::default() }, Pdp::new(&policy));
    let suite = generate(&policy, &mutants, &[], &options).unwrap();
    let kills = |test: &Test, mutant: &Mutant| {
        options.compare.differ(&test.expected, &pdp.decide_edited(mutant.edits(), &test.request))
    };
    let alive = mutants.iter().filter(|mutant| !suite.tests.iter().any(|test| kills(test, mutant))).count();
    (suite, alive)
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn adequate_suites_are_complete_and_no_larger_than_xpas() {
    for (name, xpa_size) in [("kmarket-blue", 8), ("conference3", 25), ("itrust3", 196)] {
        let (suite, alive) = suite(name, Strategy::Adequate);
        assert_eq!(alive, suite.goals.unwrap().impossible, "{name}");
        assert!(suite.tests.len() <= xpa_size, "{name}: {}", suite.tests.len());
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn coverage_suites_are_near_xpas() {
    for (name, rules, xpa_size) in [("conference3", 15, 25), ("itrust3", 64, 197)] {
        assert_eq!(suite(name, Strategy::Rule).0.tests.len(), rules);
        let (mcdc, alive) = suite(name, Strategy::Mcdc);
        assert!(mcdc.tests.len() <= xpa_size && alive <= 6, "{name}: {} leave {alive}", mcdc.tests.len());
    }
}
