//! Questions about hundreds of rules at once, which only splitting settles within a small budget.

use crsr_circuit::{Circuit, Lit};
use crsr_solve::{Answer, Settings, Solver};
use crsr_testkit::notation::{attribute, expr};
use crsr_xacml::eval::Context;
use crsr_xacml::logic::Logic;
use crsr_xacml::{Environment, Request};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

const RULES: usize = 900;

/// Is there a request with single values to which a rule of each list applies? A rule is a condition.
fn overlap(lists: &[Vec<String>; 2], attributes: &[&str]) -> Answer {
    let mut circuit = Circuit::default();
    let mut wires: Vec<Lit> =
        attributes.iter().map(|name| !circuit.has_at_least(&attribute(name), 2)).collect();
    for list in lists {
        let rules: Vec<Lit> = list.iter().map(|rule| circuit.truth(&expr(rule)).surely).collect();
        wires.push(circuit.any(&rules));
    }
    let goal = wires.into_iter().fold(Lit::TRUE, |all, wire| circuit.and(all, wire));
    Solver::new(&[], &Settings { budget: 600, ..Settings::default() }).solve(&circuit, goal)
}

fn applies(list: &[String], request: &Request) -> bool {
    list.iter().any(|rule| Context::new(request, &Environment::default()).holds(&expr(rule)) == Ok(true))
}

/// No two of the rules overlap, and each of `planted`, added to the first list, overlaps one of the second.
fn check(test: impl Fn(usize) -> String, attribute: &str, planted: &[&str]) {
    let rule = |at: usize| format!("(and {} (string-is-in r{} ?role))", test(at), at % 3);
    let lists = [0, 1].map(|side| (0..RULES).filter(|at| at % 2 == side).map(rule).collect::<Vec<_>>());
    assert_eq!(overlap(&lists, &[attribute, "role"]), Answer::Impossible);
    for extra in planted {
        let mut lists = lists.clone();
        lists[0].insert(RULES / 5, (*extra).to_owned());
        let request = overlap(&lists, &[attribute, "role"]).witness().expect(extra);
        assert!(lists.iter().all(|list| applies(list, &request)), "{extra}: {request:?}");
    }
    assert_ne!(overlap(&lists, &["role"]), Answer::Impossible, "a bag has two values");
}

#[test]
fn rules_for_different_numbers_are_proved_not_to_overlap() {
    let test = |at| format!("(integer-is-in {at}:integer ?x:integer)");
    check(test, "x:integer", &[&test(451), &test(RULES - 1)]);
}

#[test]
fn rules_for_different_paths_are_proved_not_to_overlap() {
    let test = |at: usize| match at % 3 {
        0 => format!("(string-is-in /{at}/a ?x)"),
        1 => format!("(any-of #string-starts-with /{at}/ ?x)"),
        _ => format!("(any-of #string-regexp-match ^/{at}/[a-z]+$ ?x)"),
    };
    check(
        test,
        "x",
        &[
            "(string-is-in /505/z ?x)",
            "(any-of #string-regexp-match ^/50.?3/ ?x)",
            "(any-of #string-ends-with 777/a ?x)",
        ],
    );
}

#[test]
fn rules_that_take_the_only_value_are_proved_not_to_overlap_whatever_bags_a_request_has() {
    let rule = |at: usize| format!("(and (string-equal !x v{at}) (string-equal !role r{}))", at % 3);
    let mut lists = [0, 1].map(|side| (side..RULES).step_by(2).map(rule).collect::<Vec<_>>());
    assert_eq!(overlap(&lists, &[]), Answer::Impossible);
    lists[0].insert(RULES / 5, rule(451));
    let request = overlap(&lists, &[]).witness().unwrap();
    assert!(lists.iter().all(|list| applies(list, &request)));
}

#[test]
fn bands_are_proved_to_leave_no_gap_but_one_that_is_planted_or_nan() {
    let uncovered = |kind: &str, planted: usize| {
        let band = |at: usize| {
            let above = if at == planted { "greater-than" } else { "greater-than-or-equal" };
            format!(
                "(and ({kind}-{above} !x:{kind} {at}0:{kind}) ({kind}-less-than !x:{kind} {}0:{kind}))",
                at + 1
            )
        };
        let ends = format!(
            "({kind}-less-than !x:{kind} 0:{kind}) ({kind}-less-than-or-equal 3000:{kind} !x:{kind})"
        );
        let covered = expr(&format!("(or {ends} {})", (0..300).map(band).collect::<String>()));
        let mut circuit = Circuit::default();
        let goal = !circuit.truth(&covered).maybe;
        let answer = Solver::new(&[], &Settings { budget: 600, ..Settings::default() }).solve(&circuit, goal);
        answer.map(|request| request.attributes[0].values[0].to_string())
    };
    assert_eq!(uncovered("integer", 300), Answer::Impossible);
    assert_eq!(uncovered("integer", 171), Answer::Witness("1710".to_owned()));
    assert_eq!(uncovered("double", 300), Answer::Witness("NaN".to_owned()));
}

/// Alone, a goal has too few bounds for them to be tied to one another.
#[test]
fn goals_with_many_bounds_among_them_get_the_answers_that_each_gets_alone() {
    let tests = [
        "(integer-~ !x:integer %:integer)",
        "(any-of #integer-~ %:integer ?x:integer)",
        "(any-of #double-~ %:double ?x:double)",
        "(integer-~ %:integer (integer-add !x:integer !y:integer))",
        "(any-of #string-~ % ?x)",
        "(any-of #string-starts-with % ?x)",
    ];
    let relations = ["less-than", "less-than-or-equal", "greater-than", "greater-than-or-equal", "equal"];
    for (seed, kinds) in (0..).zip([0..2, 2..3, 3..4, 4..6]) {
        let (mut circuit, mut rng) = (Circuit::default(), ChaCha8Rng::seed_from_u64(seed));
        let mut test = || {
            let text =
                tests[rng.random_range(kinds.clone())].replace('~', relations.choose(&mut rng).unwrap());
            let truth = circuit.truth(&expr(&text.replace('%', &rng.random_range(0..14).to_string())));
            if rng.random() { truth.surely } else { !truth.maybe }
        };
        let conjunctions = Vec::from_fn(400, |_| [test(), test(), test()]);
        let goals: Vec<_> = conjunctions.iter().map(|wires| circuit.all(wires)).collect();
        let mut solver = Solver::new(&[], &Settings::default());
        let (together, mut proofs) = (solver.settle(&mut circuit, &goals, &[]).answers, 0);
        for (at, (goal, answer)) in goals.into_iter().zip(together).enumerate() {
            proofs += usize::from(answer == Answer::Impossible);
            assert_eq!(answer.map(drop), solver.solve(&circuit, goal).map(drop), "goal {at} of {kinds:?}");
        }
        assert!((40..360).contains(&proofs), "{proofs} proofs");
    }
}
