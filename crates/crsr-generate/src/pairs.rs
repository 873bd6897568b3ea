//! The pairs of rules in one policy that a request with single values can make apply together.
//!
//! With bags nearly every two rules overlap, and one request that holds every value would meet all
//! the goals and test nothing. Pairs whose targets want different values are never asked about.

use std::ops::Range;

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

/// Rules sorted by the attribute for which they name the most values, so that not every pair is looked at.
struct Sorted<'p> {
    attribute: Option<usize>,
    by_value: HashMap<Key<'p>, Vec<usize>>,
    /// Those that need no value of it.
    open: Vec<usize>,
}

impl<'p> Sorted<'p> {
    fn new(rules: &[(NodeId, Needs<'p>)]) -> Self {
        let named = rules
            .iter()
            .flat_map(|(_, needs)| needs)
            .flat_map(|(attribute, values)| values.iter().map(move |value| (*attribute, value)));
        let counts = named.unique().counts_by(|(attribute, _)| attribute);
        let attribute =
            counts.into_iter().max_by_key(|&(attribute, count)| (count, attribute)).map(|(most, _)| most);
        let mut sorted = Self { attribute, by_value: HashMap::default(), open: Vec::new() };
        for (at, (_, needs)) in rules.iter().enumerate() {
            match sorted.values(needs) {
                Some(values) => {
                    values.iter().for_each(|&value| sorted.by_value.entry(value).or_default().push(at))
                }
                None => sorted.open.push(at),
            }
        }
        sorted
    }

    fn values<'n>(&self, needs: &'n Needs<'p>) -> Option<&'n [Key<'p>]> {
        needs.iter().find(|(attribute, _)| Some(*attribute) == self.attribute).map(|(_, values)| &values[..])
    }

    /// The places in `later` of the rules that this attribute does not keep apart from one with `needs`.
    fn rivals(&self, needs: &Needs<'p>, later: Range<usize>) -> Vec<usize> {
        let Some(values) = self.values(needs) else { return later.collect() };
        let lists = values.iter().map(|value| &self.by_value[value]).chain([&self.open]);
        lists.flatten().copied().filter(|at| later.contains(at)).sorted().dedup().collect()
    }
}

/// A goal for each two rules of a policy whose targets may overlap.
pub(crate) fn goals<'a>(search: &mut Search<'_>, wiring: &Wiring) -> Result<Vec<Goal<'a>>> {
    let (policy, single_valued) = (wiring.policy(), search.single_valued());
    let (mut pairs, mut numbers) = (Vec::new(), HashMap::default());
    for (parent, node) in policy.nodes() {
        let rules =
            node.children().iter().map(|child| child.node).filter(|&id| policy.node(id).rule().is_some());
        let rules = rules.map(|id| (id, needs(&policy.node(id).target, &mut numbers))).collect_vec();
        let sorted = Sorted::new(&rules);
        for (at, (first, these)) in rules.iter().enumerate() {
            let rivals = sorted.rivals(these, at + 1..rules.len()).into_iter().map(|rival| &rules[rival]);
            let later = rivals.filter(|(_, those)| may_overlap(these, those));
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

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn sorting_loses_no_pair_that_may_overlap() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut need = |attribute: usize| {
            let values = (0..rng.random_range(0..3))
                .map(|_| Key::Number(rng.random_range(0..3 + 9 * attribute as i128)));
            Some((attribute, values.sorted().dedup().collect_vec())).filter(|(_, values)| !values.is_empty())
        };
        let rules = (0..80).map(|id| (NodeId(id), (0..3).filter_map(&mut need).collect())).collect_vec();
        let sorted = Sorted::new(&rules);
        assert_eq!(sorted.attribute, Some(2));
        for (at, (_, these)) in rules.iter().enumerate() {
            let overlaps = |other: &usize| may_overlap(these, &rules[*other].1);
            let found = sorted.rivals(these, at + 1..rules.len()).into_iter().filter(overlaps);
            assert_eq!(found.collect_vec(), (at + 1..rules.len()).filter(overlaps).collect_vec());
        }
    }
}
