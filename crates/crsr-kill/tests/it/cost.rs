//! What mutants cost, counted in gates: the count must not grow with the policy around them.

use crsr_circuit::{Circuit, Faults, Wiring};
use crsr_kill::Program;
use crsr_mutate::{Mutant, Mutants, Operator, Options};
use crsr_testkit::random;
use crsr_testkit::sketch::{group, obligation, policy, rule_with};
use crsr_xacml::Policy;
use crsr_xacml::response::Compare;

/// The steps that the kernel runs for each mutant that `operators` make.
fn steps_each(policy: &Policy, operators: &str) -> f64 {
    let options = Options { operators: Operator::parse_list(operators).unwrap(), ..Options::default() };
    let (mutants, mut circuit) = (Mutants::generate(policy, &options).unwrap(), Circuit::default());
    let wiring = Wiring::new(&mut circuit, policy);
    let differences =
        Faults::new(&wiring, Compare::Response).differences(&mut circuit, mutants.iter().map(Mutant::edits));
    let wires: Vec<_> = differences.unwrap().iter().map(|difference| difference.any(&mut circuit)).collect();
    Program::new(&circuit, &wires).step_count() as f64 / mutants.len() as f64
}

/// `duties` are taken in turn, with the rule's number for `#`, and for `%` one that five rules share.
fn rules(count: usize, duties: &[&str]) -> Vec<String> {
    let rule = |at: usize| {
        let effect = if at.is_multiple_of(4) { "Deny" } else { "Permit" };
        let numbered =
            |duty: &str| duty.replace('#', &at.to_string()).replace('%', &(at % (count / 5)).to_string());
        let more = duties.iter().cycle().nth(at).map(|duty| obligation(&numbered(duty), effect));
        rule_with(&format!("r{at} {effect} role=r{} verb!=v{at}", at % 7), &more.unwrap_or_default())
    };
    (0..count).map(rule).collect()
}

/// Two policies with `count` rules in all, each of which has this many `uses`.
fn nested(count: usize, uses: usize) -> Policy {
    let (rules, used) = (rules(count, &["o%"]), |id| format!("<PolicyIdReference>{id}</PolicyIdReference>"));
    let role = |at| group(&format!("PolicySet s{at} first-applicable role=r{at}"), &(used("a") + &used("b")));
    let within = if uses == 1 { used("a") + &used("b") } else { (0..uses).map(role).collect() };
    random::load([
        ("root.xml".to_owned(), group("PolicySet root permit-overrides", &within)),
        ("a.xml".to_owned(), group("Policy a first-applicable", &rules[..count / 2].concat())),
        ("b.xml".to_owned(), group("Policy b deny-overrides", &rules[count / 2..].concat())),
    ])
}

fn wide(alternatives: usize) -> Policy {
    let roles: Vec<_> = (0..alternatives).map(|at| format!("r{at}")).collect();
    policy("deny-overrides", &rule_with(&format!("r Permit role={}", roles.join(",")), ""))
}

#[test]
fn a_mutant_costs_a_few_steps_however_large_the_policy_is() {
    let under = |algorithm, duties, most| {
        (
            "crsr,classic,element",
            [20, 160].map(|count| policy(algorithm, &rules(count, duties).concat())),
            most,
        )
    };
    let listings = |duties, most| under("deny-overrides", duties, most);
    for (operators, [small, large], most) in [
        listings(&[], 16.0),
        listings(&["o#"], 20.0),
        listings(&["o%"], 20.0),
        under("first-applicable", &["o%"], 20.0),
        listings(&["log who=!user why=rule#:+!user"], 20.0),
        listings(&["log why=!user", "log why=rule#", "log why=for#"], 20.0),
        ("crsr,classic,element", [nested(20, 1), nested(160, 1)], 28.0),
        ("crsr,classic,element", [nested(20, 2), nested(160, 2)], 33.0),
        ("element", [wide(20), wide(160)], 4.0),
    ] {
        let [small, large] = [small, large].map(|policy| steps_each(&policy, operators));

        assert!(large < small * 1.2 && (1.0..most).contains(&large), "{small} and {large} steps");
    }
}
