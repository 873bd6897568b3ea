//! Obligations that come to the same on some requests, against the PDP.

use crsr_circuit::{Atom, Circuit, Wiring};
use crsr_testkit::random;
use crsr_testkit::sketch::{expression, group, obligation, policy, request, rule_with};
use crsr_xacml::edit::{Change, Edit, ExprAt, Piece};
use crsr_xacml::model::NodeId;
use crsr_xacml::response::Compare;
use crsr_xacml::{Pdp, Policy, Request, Value};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::edits::{check, every_mutant};
use crate::simulate;

#[test]
fn obligations_with_one_id_differ_by_the_values_that_they_carry() {
    let rule = |words: &str| {
        let assignments: String = words.split_whitespace().map(|word| format!(" who={word}")).collect();
        rule_with("r Permit", &obligation(&format!("log{assignments}"), "Permit"))
    };
    let bags = ["", "_=a", "_=b", "_=a _=b", "_=b _=a", "_=a _=a", "_=a _=a _=b", "_=a _=b _=b"];
    let requests = bags
        .iter()
        .flat_map(|x| bags.map(|y| request(&format!("{} {}", x.replace('_', "x"), y.replace('_', "y")))));
    let (requests, values): (Vec<_>, _) =
        (requests.collect(), ["", "a", "b", "a b", "b a", "?x", "?y", "?x a", "?x ?y", "?y ?x"]);
    for (first, second) in values.iter().flat_map(|first| values.map(|second| (first, second))) {
        let policy = policy("first-applicable", &[rule(first), rule(second)].concat());
        let without_first = Change::SetChildren([Piece::Keep(1..2)].into());
        let circuit = check(&policy, &[vec![Edit::Node(NodeId::ROOT, without_first)]], &requests);
        // The solver cannot see into a whole comparison, so there is none where one side is a single value.
        let whole: Vec<_> =
            circuit.atoms().filter(|(atom, _)| matches!(atom, Atom::SameDirective(..))).collect();
        let is_simple = (first.len() <= 1 || second.len() <= 1) && first.len().max(second.len()) <= 2;
        assert!(
            whole.is_empty() || !is_simple && format!("{first}{second}").contains('?'),
            "{first} and {second}"
        );
        assert!(whole.iter().all(|(atom, _)| !atom.attributes().is_empty()));
    }
}

/// Values that are often each other's start. After an `e`, the accent U+0301 makes one letter with it.
const VALUES: [&str; 14] =
    ["a", "a1", "a1b", "b", "\u{e9}", "!x", "?x", "a+!x", "a1+!x", "a+1+!x", "e+!x", "!x+b", "$v", "a1+$v"];

/// Three policies, of which the last is used twice, with an obligation in most rules.
fn logging(seed: u64) -> Policy {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let values: Vec<_> = VALUES.sample(rng, 5).collect();
    let algorithm = |rng: &mut ChaCha8Rng| {
        *["first-applicable", "permit-overrides", "deny-overrides"].choose(rng).unwrap()
    };
    let [first, second, shared] = [("first", 3), ("second", 2), ("shared", seed % 2)].map(|(id, rules)| {
        let rule = |at| {
            let effect = ["Permit", "Permit", "Permit", "Deny"].choose(rng).unwrap();
            let names =
                ["why", "why", "why", "why why", "why who", ""].choose(rng).unwrap().split_whitespace();
            let assignments: String =
                names.map(|name| format!(" {name}={}", values.choose(rng).unwrap())).collect();
            let role = ["role=a", "role=b", ""].choose(rng).unwrap();
            rule_with(&format!("r{at} {effect} {role}"), &obligation(&format!("log{assignments}"), effect))
        };
        let rules: String = (0..rules).map(rule).collect();
        let variable =
            format!("<VariableDefinition VariableId='v'>{}</VariableDefinition>", expression("!y"));
        group(&format!("Policy {id} {}", algorithm(rng)), &(variable + &rules))
    });
    let reference = "<PolicyIdReference>shared</PolicyIdReference>";
    let inner = group(&format!("PolicySet inner {} role=a,b", algorithm(rng)), &(second + reference));
    let root = group(&format!("PolicySet root {}", algorithm(rng)), &[&first, &inner, reference].concat());
    random::load([("root.xml".to_owned(), root), ("shared.xml".to_owned(), shared)])
}

fn logged() -> Vec<Request> {
    let texts = ["x=", "x=a", "x=b", "x=1", "x=1b", "x=a1", "x=a1b", "x=\u{301}", "x=a x=b", ""];
    let roles = ["", "role=a", "role=b", "role=a role=b"];
    let lines =
        texts.iter().flat_map(|x| roles.map(|role| ["", "y=a", "y=b"].map(|y| format!("{x} {role} {y}"))));
    lines.flatten().map(|line| request(&line)).collect()
}

#[test]
fn one_obligation_makes_up_for_another_just_where_they_come_to_the_same() {
    let requests = logged();
    crsr_testkit::seeds(60).into_par_iter().for_each(|seed| {
        let policy = logging(seed);
        let mut lists = every_mutant(&policy);
        let variable = ExprAt { variable: Some(0), path: Default::default() };
        let set = |text| Change::ReplaceExpr(variable.clone(), Box::new(Value::from(text).into()));
        for (id, _) in policy.nodes().filter(|(_, node)| ["first", "second", "shared"].contains(&&*node.id)) {
            lists.extend(["a", "a1", "b"].map(|text| vec![Edit::Node(id, set(text))]));
        }
        check(&policy, &lists, &requests);
    });
}

#[test]
fn an_obligation_that_an_edit_to_a_variable_makes_may_come_to_what_it_was() {
    let variable = format!("<VariableDefinition VariableId='v'>{}</VariableDefinition>", expression("!x"));
    let policy =
        policy("first-applicable", &(variable + &rule_with("r Permit", &obligation("log why=$v", "Permit"))));
    let at = ExprAt { variable: Some(0), path: Default::default() };
    let edit = Edit::Node(NodeId::ROOT, Change::ReplaceExpr(at, Box::new(Value::from("a").into())));
    check(&policy, &[vec![edit]], &[request("x=a"), request("x=b")]);
}

/// A tree of policy sets, `depth` levels deep, in which most elements have one of `duties` obligations.
/// Some children are references to the policy sets `shared`.
fn sharing(rng: &mut ChaCha8Rng, id: &str, depth: usize, duties: usize, shared: &[&str]) -> String {
    let algorithms = [
        "first-applicable",
        "permit-overrides",
        "deny-overrides",
        "deny-unless-permit",
        "only-one-applicable",
    ];
    let algorithm = algorithms[rng.random_range(0..if depth == 0 { 4 } else { 5 })];
    let duty =
        |rng: &mut ChaCha8Rng, effect| obligation(&format!("d{}", rng.random_range(0..duties)), effect);
    let effect = |rng: &mut ChaCha8Rng| *["Permit", "Permit", "Deny"].choose(rng).unwrap();
    let target = |rng: &mut ChaCha8Rng| {
        *["role=a", "role=b", "x=a", "x=b", "y=a", "y!=b", "", ""].choose(rng).unwrap()
    };
    let child = |at| match (depth, effect(rng)) {
        (0, effect) => rule_with(&format!("r{at} {effect} {}", target(rng)), &duty(rng, effect)),
        _ if rng.random_bool(0.4)
            && let Some(id) = shared.choose(rng) =>
        {
            format!("<PolicySetIdReference>{id}</PolicySetIdReference>")
        }
        _ => sharing(rng, &format!("{id}{at}"), depth - 1, duties, shared),
    };
    let children: String = (0..if depth == 0 { 3 } else { 2 }).map(child).collect();
    let (element, effect) = (if depth == 0 { "Policy" } else { "PolicySet" }, effect(rng));
    let own = if rng.random_bool(0.3) { duty(rng, effect) } else { String::new() };
    group(&format!("{element} {id} {algorithm} {}", target(rng)), &(children + &own))
}

#[test]
fn an_obligation_is_lost_just_where_no_element_at_any_level_makes_up_for_it() {
    let bags = |name| ["", "_=a", "_=b", "_=a _=b"].map(|bag| bag.replace('_', name));
    let requests = itertools::iproduct!(bags("role"), bags("x"), bags("y"));
    let requests: Vec<_> = requests.map(|(role, x, y)| request(&format!("{role} {x} {y}"))).collect();
    crsr_testkit::seeds(24).into_par_iter().for_each(|seed| {
        let (rng, duties) = (&mut ChaCha8Rng::seed_from_u64(seed), [2, 5, 19][seed as usize % 3]);
        let files = [("root", 3, &["b", "a"][..seed as usize % 2 * 2]), ("b", 2, &["a"]), ("a", 1, &[])];
        let policy = random::load(
            files.map(|(id, depth, shared)| (format!("{id}.xml"), sharing(rng, id, depth, duties, shared))),
        );
        check(&policy, &every_mutant(&policy), &requests);
    });
}

#[test]
fn so_it_is_among_thousands_of_rules_with_one_target() {
    let rule =
        |at| rule_with(&format!("r{at} Permit role=a"), &obligation(&format!("d{}", at / 2), "Permit"));
    let policy = policy("first-applicable", &(0..5000).map(rule).collect::<String>());
    let keep =
        |runs: &[_]| Change::SetChildren(runs.iter().map(|&(from, to)| Piece::Keep(from..to)).collect());
    let lists = [
        &[(1, 5000)][..],
        &[(2, 5000)],
        &[(4000, 5000), (0, 4000)],
        &[(0, 4000), (4001, 5000)],
        &[(1, 4999)],
    ];
    let lists = lists.map(|runs| vec![Edit::Node(NodeId::ROOT, keep(runs))]);
    check(&policy, &lists, &[request("role=a"), request("role=b")]);
}

#[test]
fn two_policies_return_the_same_just_where_the_pdp_says() {
    let requests = logged();
    crsr_testkit::seeds(200).into_par_iter().for_each(|seed| {
        let (policies, mut circuit) = ([logging(seed), logging(seed + 1)], Circuit::default());
        let [old, new] = policies.each_ref().map(|policy| Wiring::new(&mut circuit, policy));
        let differs = old.difference(&mut circuit, &new, Compare::Response).any(&mut circuit);
        let (plane, [old, new]) =
            (simulate(&circuit, &[differs], &requests)[0], policies.each_ref().map(Pdp::new));
        for (row, request) in requests.iter().enumerate() {
            let expected = Compare::Response.differ(&old.decide(request), &new.decide(request));
            assert_eq!(plane.contains(row), expected, "seed {seed}: {request:?}");
        }
    });
}
