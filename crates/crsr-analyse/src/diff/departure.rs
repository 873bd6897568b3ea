//! Where two policies are evaluated differently at all.
//!
//! Follow both evaluations in step. Until one meets an element that is altered, or that the other lacks in that
//! place, and that takes part, they are alike. So a difference implies such a *departure*. That is hard to derive
//! from the gates, and once stated it keeps every proof near the edits.

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::NodeId;
use foldhash::HashMap;
use itertools::Itertools;

use super::alteration::alterations;
use super::pairing::Pair;

/// Wires of which one is true wherever the responses differ. `pairs` must have the roots, and no node twice.
pub(super) fn departures(circuit: &mut Circuit, wirings: &[Wiring; 2], pairs: &[Pair]) -> Vec<Lit> {
    let staying = pairs.iter().filter(|pair| !pair.moved);
    let pair_of: HashMap<(usize, NodeId), NodeId> =
        staying.clone().flat_map(|pair| [((0, pair.old), pair.old), ((1, pair.new), pair.old)]).collect();
    let mut departures = Vec::new();
    for pair in staying {
        let ids = [pair.old, pair.new];
        let nodes = [0, 1].map(|side| wirings[side].policy().node(ids[side]));
        let mut own = alterations(circuit, wirings, pair).map(|(_, matters)| matters).to_vec();
        // The versions treat a target that fails differently.
        own.extend(
            (nodes[0].dialect != nodes[1].dialect).then(|| wirings[0].target(pair.old).fails(circuit)),
        );
        let is_altered = circuit.any(&own);
        let children = |side: usize| nodes[side].children().iter().map(move |child| (side, child.node));
        let paired = |side| children(side).filter_map(|child| pair_of.get(&child));
        // A shared policy may have been paired elsewhere.
        let lines_up = paired(0).eq(paired(1));
        let strays = children(0).chain(children(1)).filter(|child| !lines_up || !pair_of.contains_key(child));
        let selves = ids.into_iter().enumerate().filter(|_| is_altered != Lit::FALSE);
        for ((side, id), differs) in
            selves.map(|one| (one, is_altered)).chain(strays.map(|one| (one, Lit::TRUE)))
        {
            let takes_part = wirings[side].takes_part(circuit, id);
            departures.push(circuit.and(differs, takes_part));
        }
    }
    departures.into_iter().filter(|&wire| wire != Lit::FALSE).unique().collect()
}

#[cfg(test)]
mod tests {
    use crsr_kill::meeting;
    use crsr_mutate::{Mutants, xml};
    use crsr_testkit::random::{self, Shape};
    use crsr_testkit::sketch::{group, request, rules};
    use crsr_xacml::response::Compare;
    use crsr_xacml::{Environment, Policy, Request};

    use super::*;
    use crate::diff::pairing::pairs;

    /// How many of `requests` get different responses, how many of those depart nowhere, and how many of all do.
    fn counts(policies: [&Policy; 2], requests: &[Request]) -> [usize; 3] {
        let mut circuit = Circuit::default();
        let wirings = policies.map(|policy| Wiring::new(&mut circuit, policy));
        let differs = wirings[0].difference(&mut circuit, &wirings[1], Compare::Response).any(&mut circuit);
        let departures = departures(&mut circuit, &wirings, &pairs(&wirings));
        let stays = !circuit.any(&departures);
        let wires = [differs, circuit.and(differs, stays), stays];
        let met =
            meeting(&circuit, &wires, &Vec::from_iter(requests), requests.len(), &Environment::default())
                .unwrap();
        [0, 1, 2].map(|at| met[at].len())
    }

    #[test]
    fn a_request_that_gets_different_responses_departs_and_most_others_do_not() {
        let (mut differing, mut staying, mut all) = (0, 0, 0);
        for seed in crsr_testkit::seeds(24) {
            let (old, requests) = (random::policy(seed, Shape::varied(seed)), random::requests(seed, 64));
            let mutants = Mutants::generate(&old, &Default::default()).unwrap();
            for mutant in mutants.iter().step_by(mutants.len().div_ceil(30)) {
                let new = crsr_testkit::reloaded(&old, xml::apply(&old, mutant.edits()));
                for policies in [[&old, &new], [&new, &old]] {
                    let [differ, missed, stay] = counts(policies, &requests);
                    assert_eq!(missed, 0, "seed {seed}, {}", mutant.id());
                    (differing, staying, all) = (differing + differ, staying + stay, all + requests.len());
                }
            }
        }
        assert!(differing > 1000 && staying > all / 2, "{differing} and {staying} of {all}");
    }

    #[test]
    fn a_shared_policy_departs_where_only_one_of_its_uses_has_moved() {
        let used = |id: &str| format!("<PolicyIdReference>{id}</PolicyIdReference>");
        let [old, new] = [["no", "yes"], ["yes", "no"]].map(|order| {
            let first = group("PolicySet first deny-overrides role=b", &(used("yes") + &used("no")));
            let second = group("PolicySet second first-applicable", &order.map(used).concat());
            let files = [
                ("root", group("PolicySet root first-applicable", &(first + &second))),
                ("yes", group("Policy yes deny-overrides", &rules(&["r Permit"]))),
                ("no", group("Policy no deny-overrides", &rules(&["r Deny"]))),
            ];
            random::load(files.map(|(name, text)| (format!("{name}.xml"), text)))
        });
        assert_eq!(counts([&old, &new], &[request("role=a")]), [1, 0, 0]);
    }
}
