//! The pairs of rules in one policy that a request with single values can make apply together.
//!
//! With bags nearly every two rules overlap, and one request that holds every value would meet all
//! the goals and test nothing. Pairs whose targets want different values are never asked about.

use crsr_circuit::Wiring;
use crsr_xacml::Result;
use crsr_xacml::function::Operation;
use crsr_xacml::model::{AllOf, Attribute, Match, NodeId, Target};
use crsr_xacml::value::Key;
use foldhash::HashMap;
use itertools::Itertools;

use crate::goals::{Aim, Goal};
use crate::options::{MAX_REQUESTS, too_large};
use crate::search::Search;

/// Attributes by their number, each with the values of which a target needs it to have one.
type Needs<'p> = Vec<(usize, Vec<Key<'p>>)>;

fn equalities(all_of: &AllOf) -> impl Iterator<Item = &Match> {
    all_of.matches.iter().filter(|test| test.function.operation() == Operation::Equal)
}

fn needs<'p>(target: &'p Target, numbers: &mut HashMap<&'p Attribute, usize>) -> Needs<'p> {
    let mut needs = Vec::new();
    for any_of in &target.any_ofs {
        for attribute in
            any_of.all_ofs.iter().take(1).flat_map(equalities).map(|test| &test.attribute.attribute)
        {
            let value = |all_of| {
                Some(equalities(all_of).find(|test| test.attribute.attribute == *attribute)?.value.key())
            };
            if let Some(values) = any_of.all_ofs.iter().map(value).collect::<Option<Vec<_>>>() {
                let next = numbers.len();
                needs.push((
                    *numbers.entry(attribute).or_insert(next),
                    values.into_iter().sorted().dedup().collect(),
                ));
            }
        }
    }
    needs
}

fn may_overlap(these: &Needs<'_>, those: &Needs<'_>) -> bool {
    these.iter().all(|(attribute, values)| {
        let mut same = those.iter().filter(|(other, _)| other == attribute);
        same.all(|(_, others)| values.iter().any(|value| others.binary_search(value).is_ok()))
    })
}

/// A goal for each two rules of a policy whose targets may overlap.
pub(crate) fn goals<'a>(search: &mut Search<'_>, wiring: &Wiring) -> Result<Vec<Goal<'a>>> {
    let (policy, single_valued) = (wiring.policy(), search.single_valued());
    let (mut pairs, mut numbers) = (Vec::new(), HashMap::default());
    for (parent, node) in policy.nodes() {
        let rules =
            node.children().iter().map(|child| child.node).filter(|&id| policy.node(id).rule().is_some());
        let rules = rules.map(|id| (id, needs(&policy.node(id).target, &mut numbers))).collect_vec();
        for (at, (first, these)) in rules.iter().enumerate() {
            let later = rules[at + 1..].iter().filter(|(_, those)| may_overlap(these, those));
            pairs.extend(later.map(|(second, _)| (parent, *first, *second)));
            if pairs.len() > MAX_REQUESTS {
                return Err(too_large("pairs of rules", "choose another strategy"));
            }
        }
    }
    let goal = |(parent, first, second): (NodeId, NodeId, NodeId)| {
        let [entered, first_applies, second_applies] = [parent, first, second].map(|id| {
            let context = if id == parent { wiring.reached(id) } else { wiring.condition(id).surely };
            search.circuit.all(&[context, wiring.target(id).surely])
        });
        let wire = search.circuit.all(&[entered, single_valued, first_applies, second_applies]);
        Goal::new(wire, first, Aim::ApplyWith(second))
    };
    Ok(pairs.into_iter().map(goal).collect())
}
