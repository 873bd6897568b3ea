//! Lists of edits that no operator makes, and many small policies, against the PDP.

use crsr_circuit::{Circuit, Faults, Lit, Wiring};
use crsr_mutate::{Mutants, Options};
use crsr_testkit::random::{self, Shape};
use crsr_testkit::sketch::{group, policy, request, rules};
use crsr_xacml::combine::Algorithm;
use crsr_xacml::edit::{Change, Edit, Piece};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Dialect, NodeId, Target};
use crsr_xacml::response::Compare;
use crsr_xacml::{Decision, Loader, Pdp, Policy, Request, Source};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::simulate;

/// Checks, for each list, where the response changes and what the decision becomes.
pub fn check(policy: &Policy, lists: &[Vec<Edit>], requests: &[Request]) -> Circuit {
    let (pdp, mut circuit) = (Pdp::new(policy), Circuit::default());
    let wiring = Wiring::new(&mut circuit, policy);
    let mut faults = Faults::new(&wiring, Compare::Response);
    let wires = lists.iter().flat_map(|edits| {
        let verdict = faults.verdict(&mut circuit, edits);
        let decisions = Decision::ALL.map(|decision| circuit.is_decision(verdict, decision));
        [faults.difference(&mut circuit, edits).any(&mut circuit)].into_iter().chain(decisions)
    });
    let wires: Vec<_> = wires.collect();
    let planes = simulate(&circuit, &wires, requests);
    for (row, request) in requests.iter().enumerate() {
        let original = pdp.decide(request);
        for (edits, planes) in lists.iter().zip(planes.chunks(5)) {
            let edited = pdp.decide_edited(edits, request);
            let given: Vec<_> = planes.iter().map(|plane| plane.contains(row)).collect();
            assert_eq!(given[0], Compare::Response.differ(&original, &edited), "{edits:?} on {request:?}");
            assert_eq!(
                given[1..],
                Decision::ALL.map(|one| one == edited.decision),
                "{edits:?} on {request:?}"
            );
        }
    }
    circuit
}

pub fn every_mutant(policy: &Policy) -> Vec<Vec<Edit>> {
    Mutants::generate(policy, &Options::default())
        .unwrap()
        .iter()
        .map(|mutant| mutant.edits().to_vec())
        .collect()
}

/// Some changes to one node: its children cut up, shuffled and added to, its algorithm, a further directive.
fn changes(policy: &Policy, id: NodeId, rng: &mut ChaCha8Rng) -> Vec<Change> {
    let (node, mut changes) = (policy.node(id), Vec::new());
    let directive = policy.nodes().flat_map(|(_, node)| &node.directives).choose(rng);
    changes.extend(
        directive.filter(|_| rng.random_bool(0.3)).map(|one| Change::AddDirective(one.clone().into())),
    );
    let Some(group) = node.group() else {
        return changes.into_iter().chain(rng.random::<bool>().then_some(Change::FlipEffect)).collect();
    };
    let count = group.children.len() as u32;
    let mut cuts: Vec<u32> = (0..3).map(|_| rng.random_range(0..=count)).chain([0, count]).collect();
    cuts.sort();
    let mut pieces: Vec<_> = cuts.windows(2).map(|pair| Piece::Keep(pair[0]..pair[1])).collect();
    pieces.retain(|_| rng.random_bool(0.9));
    let sibling = group.children.choose(rng).map(|child| policy.node(child.node));
    let new = sibling.filter(|one| one.rule().is_some() && rng.random_bool(0.3));
    pieces.extend(new.map(|rule| Piece::New(rule.clone().into())));
    pieces.shuffle(rng);
    let algorithm = Algorithm::choices(group.level, node.dialect).choose(rng).copied();
    changes.extend(algorithm.filter(|_| rng.random_bool(0.3)).map(Change::SetAlgorithm));
    changes.into_iter().chain([Change::SetChildren(pieces.into())]).collect()
}

#[test]
fn any_list_of_edits_changes_the_responses_that_the_pdp_says() {
    crsr_testkit::seeds(24).into_par_iter().for_each(|seed| {
        let (policy, mut rng) = (random::policy(seed, Shape::varied(seed)), ChaCha8Rng::seed_from_u64(seed));
        let list = |number: usize| {
            let ids = policy.nodes().map(|(id, _)| id).sample(&mut rng, [1, 1, 1, 2, 12][number % 5]);
            let edits = ids.into_iter().flat_map(|id| {
                changes(&policy, id, &mut rng).into_iter().map(move |change| Edit::Node(id, change))
            });
            edits.chain(number.is_multiple_of(7).then_some(Edit::FlipAllEffects)).collect()
        };
        check(&policy, &(0..70).map(list).collect::<Vec<_>>(), &random::requests(seed, 24));
    });
}

#[test]
fn errors_in_older_conditions_count_in_the_order_of_their_operands() {
    crsr_testkit::seeds(40).into_par_iter().for_each(|seed| {
        let shape = Shape { dialect: Dialect::V2, depth: 0, width: 2, directives: false, ..Shape::default() };
        let policy = random::policy(seed, shape);
        check(&policy, &every_mutant(&policy), &random::requests(seed, 24));
    });
}

#[test]
fn moving_a_rule_that_cannot_end_the_evaluation_plainly_changes_nothing() {
    let policy = policy(
        "deny-overrides",
        &rules(&["p Permit a!=1", "d Deny b!=1", "q Permit c!=1", "e Deny d!=1", "f Deny e!=1"]),
    );
    let mut circuit = Circuit::default();
    let wiring = Wiring::new(&mut circuit, &policy);
    let mut is_plainly_same = |runs: &[std::ops::Range<u32>]| {
        let edit =
            Edit::Node(NodeId::ROOT, Change::SetChildren(runs.iter().cloned().map(Piece::Keep).collect()));
        Faults::new(&wiring, Compare::Decision).difference(&mut circuit, &[edit]).decision == Lit::FALSE
    };
    assert!(is_plainly_same(&[1..5, 0..1]) && is_plainly_same(&[0..0, 2..3, 0..2, 3..5]));
    assert!(!is_plainly_same(&[2..3, 0..2, 3..4]) && !is_plainly_same(&[2..4, 0..2, 4..5]));
}

#[test]
fn two_policies_differ_where_the_pdp_says_and_then_in_some_elements_directive() {
    crsr_testkit::seeds(16).into_par_iter().for_each(|seed| {
        let (old, requests) = (random::policy(seed, Shape::varied(seed)), random::requests(seed, 24));
        let mutants =
            Mutants::generate(&old, &Options { sample: Some(8), seed, ..Options::default() }).unwrap();
        for new in mutants.iter().map(|mutant| crate::matrix::written_and_read_back(&old, mutant)) {
            let mut circuit = Circuit::default();
            let [before, after] = [&old, &new].map(|policy| Wiring::new(&mut circuit, policy));
            let differs = Compare::ALL
                .map(|compare| before.difference(&mut circuit, &after, compare).any(&mut circuit));
            let changes = before.directive_changes(&mut circuit, &after);
            let (changed, directives) = (
                circuit.any(&changes),
                before.difference(&mut circuit, &after, Compare::Response).directives,
            );
            let unexplained = circuit.xor(directives, changed);
            let planes = simulate(&circuit, &[&differs[..], &[unexplained]].concat(), &requests);
            let pdps = [&old, &new].map(Pdp::new);
            for (row, request) in requests.iter().enumerate() {
                let [was, is] = pdps.each_ref().map(|pdp| pdp.decide(request));
                assert_eq!(
                    [0, 1, 2].map(|at| planes[at].contains(row)),
                    Compare::ALL.map(|compare| compare.differ(&was, &is))
                );
            }
            assert!(planes[3].is_empty(), "seed {seed}");
            assert!(after.directive_changes(&mut circuit, &after).iter().all(|&wire| wire == Lit::FALSE));
        }
    });
}

#[test]
fn a_reference_that_is_broken_fails_as_the_pdp_has_it() {
    let content = group("Policy p deny-overrides a=1", &rules(&["r Permit"]))
        + "<PolicyIdReference>gone</PolicyIdReference>";
    let source = Source::new("set.xml", group("PolicySet s only-one-applicable", &content));
    let policy = Loader::new().load_sources(vec![source]).unwrap();
    let for_all = Edit::Node(NodeId(1), Change::SetTarget(Target::ANY.into()));
    assert_eq!(Pdp::new(&policy).decide(&request("a=1")).decision, Decision::Indeterminate);
    check(&policy, &[vec![], vec![for_all]], &[request("a=1"), request("a=2")]);
}

#[test]
fn each_alternative_of_a_wide_target_can_be_changed() {
    let words = |range: std::ops::Range<usize>| range.map(|at| format!("v{at}")).collect::<Vec<_>>();
    let lines = [
        format!("d Deny a!={} b=v1,v2", words(0..20).join(",")),
        format!("p Permit a={}", words(15..27).join(",")),
    ];
    let policy = policy("first-applicable", &rules(&lines.each_ref().map(String::as_str)));
    let with_each_b = |a: &String| ["", "b=v1", "b=v3 a=v16"].map(|more| request(&format!("a={a} {more}")));
    let requests: Vec<_> = words(0..28).iter().flat_map(with_each_b).chain([request("b=v1")]).collect();
    check(&policy, &every_mutant(&policy), &requests);
}

#[test]
fn looking_up_the_alternatives_of_wide_targets_changes_no_decision() {
    crsr_testkit::seeds(12).into_par_iter().for_each(|seed| {
        let policy = random::policy(seed, Shape { wide: true, depth: 1, width: 2, ..Shape::varied(seed) });
        let (mutants, requests) = (every_mutant(&policy), random::requests(seed, 40));
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        check(&policy, &mutants.into_iter().sample(&mut rng, 200), &requests);
        let pdp = Pdp::new(&policy);
        for request in &requests {
            let expected = crsr_testkit::naive::decide(&policy, request);
            assert!(!Compare::Response.differ(&pdp.decide(request), &expected), "seed {seed}: {request:?}");
        }
    });
}
