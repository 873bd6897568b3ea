//! Which element of the new policy is which of the old.
//!
//! It only decides whom a difference is blamed on, and how quick a proof is, so a poor guess never makes a result wrong.

use std::collections::VecDeque;
use std::hash::Hash;

use crsr_circuit::Wiring;
use crsr_xacml::model::{Child, NodeId};
use foldhash::HashMap;

/// An old node and the new one that it became.
pub(super) struct Pair {
    pub old: NodeId,
    pub new: NodeId,
    /// Whether it changed places among its siblings.
    pub moved: bool,
}

/// Pairs the roots, then the children of each pair. A shared node is in one pair at most.
pub(super) fn pairs(wirings: &[Wiring; 2]) -> Vec<Pair> {
    let [old, new] = wirings.each_ref().map(Wiring::policy);
    let mut is_paired = [old, new].map(|policy| vec![false; policy.nodes().len()]);
    let (mut pairs, mut done) = (vec![Pair { old: NodeId::ROOT, new: NodeId::ROOT, moved: false }], 0);
    while let Some(parent) = pairs.get(done) {
        let children = [old.node(parent.old).children(), new.node(parent.new).children()];
        let positions = partners(wirings, children);
        let stays = in_order(&positions.iter().map(|&(was, _)| was).collect::<Vec<_>>());
        for ((was, is), stays) in positions.into_iter().zip(stays) {
            let (old, new) = (children[0][was].node, children[1][is].node);
            if !is_paired[0][old.index()] && !is_paired[1][new.index()] {
                (is_paired[0][old.index()], is_paired[1][new.index()]) = (true, true);
                pairs.push(Pair { old, new, moved: !stays });
            }
        }
        done += 1;
    }
    pairs
}

/// The old and new position of each child that is in both lists, in the new order.
///
/// Ids need not be unique and may have changed, so meaning counts as well, and first.
fn partners(wirings: &[Wiring; 2], children: [&[Child]; 2]) -> Vec<(usize, usize)> {
    let node = |side: usize, at: usize| wirings[side].policy().node(children[side][at].node);
    let name = |side, at| (node(side, at).element(), &node(side, at).id);
    let meaning =
        |side: usize, at: usize| (node(side, at).element(), wirings[side].verdict(children[side][at].node));
    let mut partners =
        Partners { of_new: vec![None; children[1].len()], is_taken: vec![false; children[0].len()] };
    partners.pair_by(|side, at| Some((name(side, at), meaning(side, at))));
    partners.pair_by(|side, at| Some(meaning(side, at)));
    partners.pair_by(|side, at| Some(name(side, at)));
    partners.pair_by(|side, at| node(side, at).group().map(|group| group.level));
    partners.of_new.into_iter().enumerate().filter_map(|(is, was)| Some((was?, is))).collect()
}

struct Partners {
    of_new: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Partners {
    /// Pairs, in order, the children still alone that have the same key. `key` takes a side and a position.
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(usize, usize) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::default();
        for was in (0..self.is_taken.len()).filter(|&was| !self.is_taken[was]) {
            key(0, was).into_iter().for_each(|key| waiting.entry(key).or_default().push_back(was));
        }
        for (is, partner) in self.of_new.iter_mut().enumerate().filter(|(_, partner)| partner.is_none()) {
            *partner = key(1, is).and_then(|key| waiting.get_mut(&key)?.pop_front());
            partner.iter().for_each(|&was| self.is_taken[was] = true);
        }
    }
}

/// For each number, whether it is in a longest increasing subsequence: the others have moved.
fn in_order(numbers: &[usize]) -> Vec<bool> {
    let (mut ends, mut before): (Vec<usize>, Vec<Option<usize>>) = Default::default();
    for (at, number) in numbers.iter().enumerate() {
        let length = ends.partition_point(|&end| numbers[end] < *number);
        before.push(ends[..length].last().copied());
        if length == ends.len() { ends.push(at) } else { ends[length] = at }
    }
    let mut stays = vec![false; numbers.len()];
    std::iter::successors(ends.last().copied(), |&at| before[at]).for_each(|at| stays[at] = true);
    stays
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_child_that_jumps_to_the_front_is_the_only_one_that_moved() {
        assert_eq!(super::in_order(&[3, 0, 1, 2, 4]), [false, true, true, true, true]);
    }
}
