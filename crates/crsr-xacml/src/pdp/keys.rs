//! Chooses the Matches by which each child of a group is indexed.
//!
//! A target's keys are one Match from each AllOf of one AnyOf: if all are false, it is "No match".

use std::sync::Arc;

use foldhash::HashMap;

use crate::combine::Algorithm;
use crate::function::{Clue, Operation};
use crate::model::{AllOf, Attribute, Dialect, Group, Match, Node, NodeId, Policy, Target};
use crate::value::Key;

/// Below this many targets, testing each is as quick as a look-up.
const MIN_TARGETS: usize = 4;

/// For how many sharers a Match on an attribute that is avoided counts.
const AVOIDED: u64 = 1 << 20;

/// What a value must be like for a Match not to be false of it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum KeyTest<'a> {
    Equal(Key<'a>),
    Holds(Clue),
}

/// A child changes no fold unless one of these fails, or one with a key holds.
pub(super) type Tests<'a> = Vec<(&'a Match, Option<KeyTest<'a>>)>;

/// How many Matches of the targets at hand have each key.
type Sharers<'a> = HashMap<(&'a Attribute, KeyTest<'a>), u64>;

fn key(test: &Match) -> Option<KeyTest<'_>> {
    match test.function.operation() {
        _ if test.attribute.attribute.selector.is_some() => None,
        Operation::Equal => Some(KeyTest::Equal(test.value.key())),
        _ => test.function.clue(&test.value).map(KeyTest::Holds),
    }
}

/// Whether a Match fails only when its attribute cannot be had.
fn is_total(test: &Match) -> bool {
    !test.function.reads_content()
        && test.function.operation() != Operation::Custom
        && test.attribute.attribute.selector.is_none()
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

/// The key of each Match of a target, which is counted in `sharers`.
fn counted<'a>(
    target: &'a Target,
    sharers: &mut Sharers<'a>,
    avoided: &[Arc<Attribute>],
) -> Vec<Option<KeyTest<'a>>> {
    let count = |(_, test): (_, &'a Match)| {
        let attribute = &test.attribute.attribute;
        let weight = if avoided.contains(attribute) { AVOIDED } else { 1 };
        key(test).inspect(|key| *sharers.entry((attribute, key.clone())).or_default() += weight)
    };
    target.matches().map(count).collect()
}

/// For each AnyOf and each of its alternatives, the key that is least shared, with how many have it.
/// `keys` are those of each Match in turn.
fn rarest_keys<'a, 'k>(
    target: &'a Target,
    keys: &'k [Option<KeyTest<'a>>],
    sharers: &Sharers<'a>,
) -> impl Iterator<Item = Vec<Option<(u64, &'a Match, &'k KeyTest<'a>)>>> {
    let mut keys = keys.iter();
    let mut rarest_of = move |all_of: &'a AllOf| {
        let keyed =
            all_of.matches.iter().zip(&mut keys).filter_map(|(test, key)| Some((test, key.as_ref()?)));
        let counted =
            keyed.map(|(test, key)| (sharers[&(&*test.attribute.attribute, key.clone())], test, key));
        counted.min_by_key(|(count, ..)| *count)
    };
    target.any_ofs.iter().map(move |any_of| any_of.all_ofs.iter().map(&mut rarest_of).collect())
}

/// For each AnyOf, the tests of each alternative: it is false unless one fails or holds.
pub(super) fn of_alternatives(target: &Target) -> Vec<Vec<Option<Tests<'_>>>> {
    let mut sharers = Sharers::default();
    let keys = counted(target, &mut sharers, &[]);
    let any_ofs = rarest_keys(target, &keys, &sharers).map(|each| {
        each.into_iter().map(|rarest| rarest.map(|(_, test, key)| vec![(test, Some(key.clone()))])).collect()
    });
    any_ofs.collect()
}

/// The keys of the AnyOf that the fewest other targets share.
fn rarest<'a>(node: &'a Node, keys: &[Option<KeyTest<'a>>], sharers: &Sharers<'a>) -> Option<Tests<'a>> {
    let choices = rarest_keys(&node.target, keys, sharers)
        .filter_map(|each| each.into_iter().collect::<Option<Vec<_>>>());
    let rarest = choices.min_by_key(|each| each.iter().map(|(count, ..)| count).sum::<u64>())?;
    // Before 3.0 an error anywhere in the target beats a mismatch, so every Match is watched.
    let watched = node.target.matches().filter(|_| node.dialect < Dialect::V3);
    let watched = watched.map(|(_, test)| is_total(test).then_some((test, None)));
    rarest.into_iter().map(|(_, test, key)| Some((test, Some(key.clone())))).chain(watched).collect()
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
    let mut sharers = Sharers::default();
    let keys: Vec<_> = guards.iter().map(|node| counted(&node.target, &mut sharers, avoided)).collect();
    let of_child = |ends: &[usize]| {
        let each = (ends[0]..ends[1]).map(|at| rarest(guards[at], &keys[at], &sharers));
        each.collect::<Option<Vec<_>>>().map(|tests| tests.concat())
    };
    ends.windows(2).map(of_child).collect()
}
