//! From the changed nodes up to the response.
//!
//! What each verdict of a group does to the response is wired once, so the levels above it cost a mutant nothing.

use std::collections::BTreeMap;

use crsr_xacml::combine::Verdict;
use crsr_xacml::model::NodeId;

use super::{Emitted, World};
use crate::gates::{Circuit, Lit};
use crate::ledger::{Returns, Surroundings};
use crate::parts::Parts;
use crate::pieces::in_order;
use crate::signal::{Outcome, Signal, of_planes, planes};
use crate::wiring::EFFECTS;

/// Each node that is left to redo, by rank, with its new parts and its children that changed.
type Pending<'p> = BTreeMap<u32, Box<(Option<&'p Parts<'p>>, smallvec::SmallVec<(u32, Emitted), 2>)>>;

impl World<'_> {
    /// The response when these nodes are as given.
    pub fn root_with(&mut self, circuit: &mut Circuit, changed: &[(NodeId, Parts<'_>)]) -> Outcome {
        let mut pending = Pending::new();
        for (id, parts) in changed {
            pending.entry(self.ranks[id.index()]).or_default().0 = Some(parts);
        }
        let (id, signal) = self.climb(circuit, pending);
        self.outcome(circuit, id, signal)
    }

    /// Redoes nodes up to the root, or to an inner group that has all the changes within it.
    fn climb(&mut self, circuit: &mut Circuit, mut pending: Pending<'_>) -> (NodeId, Signal) {
        while let Some((rank, mut redo)) = pending.pop_first() {
            let id = self.wiring.bottom_up[rank as usize];
            let unedited = Parts::unedited(self.wiring, id, self.flipped);
            redo.1.sort_by_key(|(position, _)| *position);
            let emitted = self.emit(circuit, Some(id), redo.0.unwrap_or(&unedited), &redo.1);
            if id == NodeId::ROOT || pending.is_empty() && self.is_inner_group(id) {
                return (id, emitted.0);
            }
            let emitted = self.for_parents(circuit, id, emitted);
            self.pass_up(&mut pending, id, emitted);
        }
        (NodeId::ROOT, self.emitted[NodeId::ROOT.index()].0)
    }

    /// [`climb`](Self::climb), from the parents of a group that passes up `signal`.
    fn climb_above(&mut self, circuit: &mut Circuit, id: NodeId, signal: Signal) -> (NodeId, Signal) {
        let mut pending = Pending::new();
        self.pass_up(&mut pending, id, (signal, self.wiring.target(id)));
        self.climb(circuit, pending)
    }

    fn pass_up(&self, pending: &mut Pending<'_>, id: NodeId, emitted: Emitted) {
        for &(parent, position) in &self.wiring.policy().uses()[id.index()] {
            pending.entry(self.ranks[parent.index()]).or_default().1.push((position, emitted));
        }
    }

    /// Whether it is a group, shared or some levels down, whose target matters only through its verdict.
    fn is_inner_group(&self, id: NodeId) -> bool {
        let policy = self.wiring.policy();
        let mut path = std::iter::successors(Some(id), |&id| policy.parent(id));
        let is_inner = path.nth(2).is_some() || policy.uses()[id.index()].len() > 1;
        is_inner && policy.node(id).group().is_some() && !self.wiring.is_chosen_by_target(id)
    }

    /// The response when the root, or an inner group, passes up `signal`.
    fn outcome(&mut self, circuit: &mut Circuit, id: NodeId, Signal { verdict, returns }: Signal) -> Outcome {
        let (mut outcome, mut around) =
            (Outcome { verdict, gains: Lit::FALSE, keeps: Lit::FALSE }, self.surroundings(circuit, id));
        if id != NodeId::ROOT {
            outcome = self.consequence(circuit, id, verdict);
            around = EFFECTS.map(|effect| around[effect as usize].only_where(circuit, verdict.gives(effect)));
        }
        outcome.with(circuit, &mut self.ledger, around, returns)
    }

    fn surroundings(&mut self, circuit: &mut Circuit, id: NodeId) -> [Surroundings; 2] {
        if id == NodeId::ROOT || self.ledger.is_empty() {
            return [self.ledger.top(); 2];
        }
        if let Some(&known) = self.surroundings.get(&id) {
            return known;
        }
        let own = [0, 1].map(|effect| {
            let mut signal = Signal::of(of_planes([0, 1, 2, 3].map(|plane| (plane == effect).into())));
            signal.returns[effect] = Returns::PROBE;
            let (above, signal) = self.climb_above(circuit, id, signal);
            let around = self.surroundings(circuit, above)[effect];
            self.ledger.around_probe(circuit, around, signal.returns[effect])
        });
        self.surroundings.insert(id, own);
        own
    }

    /// The response when a group has `verdict` and returns nothing: a choice, plane by plane, among constant ones.
    fn consequence(&mut self, circuit: &mut Circuit, id: NodeId, verdict: Verdict<Lit>) -> Outcome {
        let own = planes(verdict);
        if let Some(&chosen) = own.iter().find(|plane| plane.gate() != 0) {
            let [then, otherwise] = [true, false].map(|holds| {
                let mut narrowed = own.map(|plane| if plane == chosen { holds.into() } else { plane });
                // A decision leaves no room for the planes after it.
                if let Some(decision) = narrowed[..2].iter().position(|&plane| plane == Lit::TRUE) {
                    narrowed[decision + 1..].fill(Lit::FALSE);
                }
                self.consequence(circuit, id, of_planes(narrowed))
            });
            return Outcome::select(circuit, chosen, then, otherwise);
        }
        if let Some(&known) = self.consequences.get(&(id, verdict)) {
            return known;
        }
        let (above, signal) = self.climb_above(circuit, id, Signal::of(verdict));
        let root = self.outcome(circuit, above, signal);
        self.consequences.insert((id, verdict), root);
        root
    }

    /// The unedited response, folded in the same runs as a mutant with these nodes is;
    /// none if this world's effects are flipped.
    ///
    /// The two then differ only in gates near the edit, which is all that a proof has to look at.
    pub fn unedited_root(
        &mut self,
        circuit: &mut Circuit,
        changed: &[(NodeId, Parts<'_>)],
    ) -> Option<Outcome> {
        if self.flipped {
            return None;
        }
        let count = |id: NodeId| self.wiring.policy().node(id).children().len() as u32;
        let runs =
            changed.iter().map(|(id, parts)| parts.children.map(|pieces| in_order(pieces, count(*id))));
        let runs: Vec<_> = runs.collect();
        let unedited = changed.iter().zip(&runs).map(|((id, _), runs)| {
            (*id, Parts { children: runs.as_deref(), ..Parts::unedited(self.wiring, *id, false) })
        });
        let unedited: Vec<_> = unedited.collect();
        Some(self.root_with(circuit, &unedited))
    }
}
