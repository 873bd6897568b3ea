//! The elements that were altered, each with the requests for which it can be blamed.

use std::fmt;

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Effect, Node, NodeId};
use foldhash::HashSet;
use serde::Serialize;

use super::pairing::Pair;

/// What happened to an element. Of several things, the first listed here is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Alteration {
    /// Only the new policy has it.
    Added,
    /// Only the old policy has it.
    Removed,
    /// The rule has the other effect.
    Effect,
    /// Its target means something else.
    Target,
    /// The rule's condition, or a variable in it, means something else.
    Condition,
    /// It combines its children in another way.
    Algorithm,
    /// Its obligations or advice differ.
    Obligations,
    /// It has another place among its siblings.
    Moved,
    /// No one element within it accounts for the difference.
    Structure,
}

/// The end of a sentence about the element: `has another target`.
impl fmt::Display for Alteration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Added => "is new",
            Self::Removed => "is gone",
            Self::Effect => "has the other effect",
            Self::Target => "has another target",
            Self::Condition => "has another condition",
            Self::Algorithm => "has another combining algorithm",
            Self::Obligations => "has other obligations or advice",
            Self::Moved => "has moved",
            Self::Structure => "is put together differently",
        })
    }
}

/// An altered element, and where it may be why the responses differ.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    /// 0 for the old policy, 1 for the new.
    pub side: usize,
    pub node: NodeId,
    pub alteration: Alteration,
    pub involved: Lit,
}

/// How surely a cause is to blame for a request that involves it, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    /// A rule that gives the decision, or fails, in one of the policies.
    DecidingRule,
    /// A policy or set whose own part changed.
    Group,
    /// A rule that is evaluated.
    EvaluatedRule,
    /// A policy or set that only one side has, or the root.
    Enclosing,
}

/// Every cause, the likeliest first. Every request involves the last.
pub(super) fn causes(circuit: &mut Circuit, wirings: &[Wiring; 2], pairs: &[Pair]) -> Vec<Cause> {
    let mut finder = Finder { circuit, wirings, found: Vec::new() };
    pairs.iter().for_each(|pair| finder.paired(pair));
    finder.unpaired(1, Alteration::Added, &pairs.iter().map(|pair| pair.new).collect());
    finder.unpaired(0, Alteration::Removed, &pairs.iter().map(|pair| pair.old).collect());
    let mut found = finder.found;
    // Of two groups, the later may be inside the earlier, and is then the more precise.
    found.sort_by_key(|(likelihood, cause)| {
        let is_group = matches!(likelihood, Likelihood::Group | Likelihood::Enclosing);
        (*likelihood, cause.side == 0, if is_group { u32::MAX - cause.node.0 } else { cause.node.0 })
    });
    let root = Cause { side: 1, node: NodeId::ROOT, alteration: Alteration::Structure, involved: Lit::TRUE };
    found.into_iter().map(|(_, cause)| cause).chain([root]).collect()
}

struct Finder<'a> {
    circuit: &'a mut Circuit,
    wirings: &'a [Wiring; 2],
    found: Vec<(Likelihood, Cause)>,
}

fn same_directives(old: &Node, new: &Node) -> bool {
    let [old, new] =
        [old, new].map(|node| node.directives.iter().map(|d| (d.kind, &d.id, d.effect, &d.assignments)));
    old.eq(new)
}

/// What may have happened to an element itself, each with where it has.
pub(super) fn alterations(
    circuit: &mut Circuit,
    wirings: &[Wiring; 2],
    &Pair { old, new, moved }: &Pair,
) -> [(Alteration, Lit); 6] {
    let [before, after] = wirings;
    let (was, is) = (before.policy().node(old), after.policy().node(new));
    let effect = |node: &Node| node.rule().map(|rule| rule.effect);
    let algorithm = |node: &Node| node.group().map(|group| group.algorithm);
    let [target, condition] = [Wiring::target, Wiring::condition].map(|part| {
        let (was, is) = (part(before, old), part(after, new));
        let bounds = [circuit.xor(was.surely, is.surely), circuit.xor(was.maybe, is.maybe)];
        circuit.any(&bounds)
    });
    [
        (Alteration::Effect, Lit::from(effect(was) != effect(is))),
        (Alteration::Target, target),
        (Alteration::Condition, condition),
        (Alteration::Algorithm, Lit::from(algorithm(was) != algorithm(is))),
        (Alteration::Obligations, Lit::from(!same_directives(was, is))),
        (Alteration::Moved, Lit::from(moved)),
    ]
}

impl Finder<'_> {
    fn paired(&mut self, pair: &Pair) {
        let (&Pair { old, new, .. }, alterations) = (pair, alterations(self.circuit, self.wirings, pair));
        let Some(&(alteration, _)) = alterations.iter().find(|(_, matters)| *matters != Lit::FALSE) else {
            return;
        };
        let matters = self.circuit.any(&alterations.map(|(_, matters)| matters));
        let cause = Cause { side: 1, node: new, alteration, involved: matters };
        let likelihoods: &[_] = match self.wirings[1].policy().node(new).rule() {
            Some(_) => &[Likelihood::DecidingRule, Likelihood::EvaluatedRule],
            None => &[Likelihood::Group],
        };
        likelihoods.iter().for_each(|&likelihood| self.add(likelihood, cause, &[(0, old), (1, new)]));
    }

    /// A rule whose like the other side has somewhere else has only moved.
    fn unpaired(&mut self, side: usize, alteration: Alteration, paired: &HashSet<NodeId>) {
        let (own, other) = (&self.wirings[side], &self.wirings[1 - side]);
        let elsewhere: HashSet<_> =
            other.policy().rules().map(|(id, node, _)| (&node.id, other.verdict(id))).collect();
        for (id, node) in own.policy().nodes().filter(|(id, _)| !paired.contains(id)) {
            let (alteration, likelihoods): (_, &[_]) = match node.rule() {
                None => (alteration, &[Likelihood::Enclosing]),
                Some(_) if elsewhere.contains(&(&node.id, own.verdict(id))) => {
                    (if side == 1 { Alteration::Moved } else { alteration }, &[Likelihood::EvaluatedRule])
                }
                Some(_) => (alteration, &[Likelihood::DecidingRule, Likelihood::EvaluatedRule]),
            };
            let cause = Cause { side, node: id, alteration, involved: Lit::TRUE };
            likelihoods.iter().for_each(|&likelihood| self.add(likelihood, cause, &[(side, id)]));
        }
    }

    /// Adds `cause`, narrowed to where one of its `selves` takes part in the decision.
    fn add(&mut self, likelihood: Likelihood, cause: Cause, selves: &[(usize, NodeId)]) {
        let mut takes_part = Vec::new();
        for &(side, id) in selves {
            let wiring = &self.wirings[side];
            let shows = match likelihood {
                Likelihood::DecidingRule => wiring.verdict(id).fails(self.circuit),
                _ => wiring.verdict(id).applies(self.circuit),
            };
            takes_part.push(self.circuit.and(wiring.reached(id), shows));
            takes_part.extend([Effect::Permit, Effect::Deny].map(|effect| wiring.decides(id, effect)));
        }
        let takes_part = self.circuit.any(&takes_part);
        self.found
            .push((likelihood, Cause { involved: self.circuit.and(cause.involved, takes_part), ..cause }));
    }
}
