//! Chooses the tests by which each child of a group is indexed: those that the fewest others share.

use std::sync::Arc;

use foldhash::HashMap;

use super::needs::{KeyTest, Need, Test};
use crate::combine::Algorithm;
use crate::model::{Attribute, Dialect, Group, Match, Node, NodeId, Policy, Target};

/// Below this many targets, testing each is as quick as a look-up.
const MIN_TARGETS: usize = 4;

/// For how many sharers a test of an attribute that is avoided counts.
const AVOIDED: u64 = 1 << 20;

/// A child changes no fold unless one of these fails, or one with a key holds.
pub(super) type Tests<'a> = Vec<Test<'a>>;

/// How many of the tests at hand have each key.
struct Sharers<'a>(HashMap<(&'a Attribute, Option<KeyTest<'a>>), u64>);

impl<'a> Sharers<'a> {
    fn new<'n>(needs: impl Iterator<Item = &'n Need<'a>>, avoided: &[Arc<Attribute>]) -> Self
    where
        'a: 'n,
    {
        let mut counts = HashMap::default();
        let mut count = |&Test { used, ref key, .. }: &Test<'a>| {
            let weight = if avoided.contains(&used.attribute) { AVOIDED } else { 1 };
            *counts.entry((&*used.attribute, key.clone())).or_default() += weight;
        };
        needs.for_each(|need| need.for_each_test(&mut count));
        Self(counts)
    }

    /// The least shared tests that make `need` false, with how many have them.
    fn rarest(&self, need: &Need<'a>) -> Option<(u64, Tests<'a>)> {
        let (cost, mut tests) =
            (|test: &Test<'a>| self.0[&(&*test.used.attribute, test.key.clone())], Vec::new());
        Some((need.cheapest(&cost, &mut tests)?, tests))
    }

    /// The tests of a node whose target and condition have these `needs`.
    fn of_node(&self, node: &'a Node, needs: &[Need<'a>; 2]) -> Option<Tests<'a>> {
        let (mut tests, is_watched) = match needs.each_ref().map(|need| self.rarest(need)) {
            [target, Some((count, tests))] if target.as_ref().is_none_or(|(other, _)| count < *other) => {
                (tests, true)
            }
            [target, _] => (target?.1, node.dialect < Dialect::V3),
        };
        // An error in the target beats a false condition, and before 3.0 a mismatch too.
        for (_, test) in node.target.matches().filter(|_| is_watched) {
            tests.push(is_total(test).then_some(Test {
                used: &test.attribute,
                is_single: false,
                key: None,
            })?);
        }
        Some(tests)
    }
}

/// Whether a Match fails only when its attribute cannot be had.
fn is_total(test: &Match) -> bool {
    test.function.is_total(Some(&test.value)) && test.attribute.attribute.selector.is_none()
}

/// Whether a child that does not apply is as good as absent, even if its target matches.
pub(super) fn ignores_targets(algorithm: Algorithm) -> bool {
    algorithm != Algorithm::OnlyOneApplicable
}

/// Adds the nodes whose targets stand for a child: itself, or if it only passes on what its own
/// children say, theirs. A shared group stands for itself, or each of its users would repeat it.
fn add_guards<'a>(policy: &'a Policy, parent: &Group, child: NodeId, guards: &mut Vec<&'a Node>) {
    let node = policy.node(child);
    match node.group() {
        Some(group)
            if node.target.any_ofs.is_empty()
                && policy.uses()[child.index()].len() == 1
                && ignores_targets(parent.algorithm)
                && !matches!(group.algorithm, Algorithm::Unless(_) | Algorithm::OnlyOneApplicable) =>
        {
            group.children.iter().for_each(|child| add_guards(policy, group, child.node, guards));
        }
        _ => guards.push(node),
    }
}

/// For each AnyOf, the tests of each alternative: it is false unless one fails or holds.
pub(super) fn of_alternatives(target: &Target) -> Vec<Vec<Option<Tests<'_>>>> {
    let needs = target.any_ofs.iter().map(|any_of| any_of.all_ofs.iter().map(Need::of_alternative).collect());
    let needs: Vec<Vec<_>> = needs.collect();
    let sharers = Sharers::new(needs.iter().flatten(), &[]);
    needs.iter().map(|each| each.iter().map(|need| Some(sharers.rarest(need)?.1)).collect()).collect()
}

/// For each child, its tests; none if it must always be evaluated. Keys are on `avoided` attributes only
/// where there is no choice.
pub(super) fn of_children<'a>(
    policy: &'a Policy,
    group: &Group,
    avoided: &[Arc<Attribute>],
) -> Vec<Option<Tests<'a>>> {
    let (mut guards, mut ends) = (Vec::new(), vec![0]);
    for child in &group.children[..] {
        add_guards(policy, group, child.node, &mut guards);
        ends.push(guards.len());
    }
    if guards.len() < MIN_TARGETS || group.children.len() == 1 {
        return vec![None; group.children.len()];
    }
    let needs = guards.iter().map(|node| {
        let is_sure = |(_, test): (_, &Match)| is_total(test) && !avoided.contains(&test.attribute.attribute);
        let condition = node
            .condition()
            .filter(|_| ignores_targets(group.algorithm) && node.target.matches().all(is_sure));
        [Need::of_target(&node.target), condition.map_or(Need::Unknown, Need::of_condition)]
    });
    let needs: Vec<_> = needs.collect();
    let sharers = Sharers::new(needs.iter().flatten(), avoided);
    let of_child = |ends: &[usize]| {
        let each = (ends[0]..ends[1]).map(|at| sharers.of_node(guards[at], &needs[at]));
        each.collect::<Option<Vec<_>>>().map(|tests| tests.concat())
    };
    ends.windows(2).map(of_child).collect()
}
