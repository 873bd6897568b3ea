//! The base that mutants depart from: the policy as it is, or with every effect flipped.
//!
//! It keeps prefix and suffix folds in each group, so a changed node costs a few gates however many
//! siblings it has. What each verdict of a group does to the response is wired once, so the levels
//! above cost none.

use std::collections::BTreeMap;
use std::ops::Range;

use crsr_xacml::combine::{Algorithm, Verdict};
use crsr_xacml::edit::Piece;
use crsr_xacml::logic::{Logic, Truth};
use crsr_xacml::model::{Body, Effect, NodeId};
use foldhash::HashMap;

use crate::chain::{Chain, Runs};
use crate::gates::{Circuit, Lit};
use crate::ledger::{Followed, Ledger};
use crate::parts::Parts;
use crate::pieces::{gaps, in_order};
use crate::returns::Returns;
use crate::signal::{Signal, of_planes, planes};
use crate::wiring::{EFFECTS, Wiring};

/// A node's signal, with the value of its target.
type Emitted = (Signal, Truth<Lit>);

/// Each node that is left to redo, by rank, with its new parts and its children that changed.
type Pending<'p> = BTreeMap<u32, Box<(Option<&'p Parts<'p>>, smallvec::SmallVec<(u32, Emitted), 2>)>>;

pub(crate) struct World<'a> {
    pub wiring: &'a Wiring,
    flipped: bool,
    /// None if obligations and advice are not compared.
    ledger: Option<Ledger<'a>>,
    emitted: Vec<Emitted>,
    /// For each node, its place in `wiring.bottom_up`.
    ranks: Vec<u32>,
    chains: Vec<Option<Chain<Signal>>>,
    /// The folds of runs of children that touch neither end.
    middles: HashMap<(NodeId, Algorithm, Range<u32>), Signal>,
    /// What the root passes up when a group has a constant verdict, and returns only a probe.
    consequences: HashMap<(NodeId, Verdict<Lit>), Signal>,
}

impl<'a> World<'a> {
    /// Without `followed`, it leaves obligations and advice out of the comparison.
    pub fn new(
        circuit: &mut Circuit,
        wiring: &'a Wiring,
        flipped: bool,
        followed: Option<Followed<'a>>,
    ) -> Self {
        let count = wiring.policy().nodes().len();
        let mut world = Self {
            wiring,
            flipped,
            ledger: followed.map(|followed| Ledger::new(circuit, wiring, followed)),
            emitted: vec![(Signal::empty(), Truth::error()); count],
            ranks: vec![0; count],
            chains: Vec::from_fn(count, |_| None),
            middles: HashMap::default(),
            consequences: HashMap::default(),
        };
        for (rank, &id) in (0..).zip(&wiring.bottom_up) {
            if let Some(group) = wiring.policy().node(id).group() {
                let algorithm = group.algorithm;
                let lifted = group
                    .children
                    .iter()
                    .map(|child| lift(circuit, algorithm, &world.emitted[child.node.index()]));
                let lifted: Vec<Signal> = lifted.collect();
                let weight = |at: usize| wiring.weight(group.children[at].node);
                let merge = |a: &_, b: &_| world.merge_shared(circuit, algorithm, a, b);
                world.chains[id.index()] = Some(Chain::new(&lifted, Signal::empty(), weight, merge));
            }
            world.emitted[id.index()] =
                world.emit(circuit, Some(id), &Parts::unedited(wiring, id, flipped), &[]);
            world.ranks[id.index()] = rank;
        }
        world
    }

    /// What the root passes up when these nodes are as given.
    pub fn root_with(&mut self, circuit: &mut Circuit, changed: &[(NodeId, Parts<'_>)]) -> Signal {
        let mut pending = Pending::new();
        for (id, parts) in changed {
            pending.entry(self.ranks[id.index()]).or_default().0 = Some(parts);
        }
        self.climb(circuit, pending)
    }

    fn climb(&mut self, circuit: &mut Circuit, mut pending: Pending<'_>) -> Signal {
        while let Some((rank, mut redo)) = pending.pop_first() {
            let id = self.wiring.bottom_up[rank as usize];
            let unedited = Parts::unedited(self.wiring, id, self.flipped);
            redo.1.sort_by_key(|(position, _)| *position);
            let emitted = self.emit(circuit, Some(id), redo.0.unwrap_or(&unedited), &redo.1);
            if id == NodeId::ROOT {
                return emitted.0;
            }
            if pending.is_empty() && self.is_inner_group(id) {
                let mut root = self.consequence(circuit, id, emitted.0.verdict);
                root.returns
                    .iter_mut()
                    .zip(&emitted.0.returns)
                    .for_each(|(all, own)| all.replace_probe(circuit, own));
                return root;
            }
            self.pass_up(&mut pending, id, &emitted);
        }
        self.emitted[NodeId::ROOT.index()].0.clone()
    }

    fn pass_up(&self, pending: &mut Pending<'_>, id: NodeId, emitted: &Emitted) {
        for &(parent, position) in &self.wiring.policy().uses()[id.index()] {
            pending.entry(self.ranks[parent.index()]).or_default().1.push((position, emitted.clone()));
        }
    }

    /// Whether it is a group, some levels down, whose target matters only through its verdict.
    fn is_inner_group(&self, id: NodeId) -> bool {
        let policy = self.wiring.policy();
        let mut path = std::iter::successors(Some(id), |&id| policy.parent(id));
        // Choosing among consequences takes gates for each obligation, more than a few levels do.
        let levels = if self.ledger.is_some() { 4 } else { 2 };
        policy.node(id).group().is_some()
            && path.nth(levels).is_some()
            && !self.wiring.is_chosen_by_target(id)
    }

    /// What the root passes up when a group has `verdict`: a choice, plane by plane, among constant ones.
    fn consequence(&mut self, circuit: &mut Circuit, id: NodeId, verdict: Verdict<Lit>) -> Signal {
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
            return then.zip(&otherwise, |then, otherwise| circuit.select(chosen, then, otherwise));
        }
        if let Some(known) = self.consequences.get(&(id, verdict)) {
            return known.clone();
        }
        let probe = |effect| Returns::probe(self.ledger.is_some() && verdict.gives(effect) == Lit::TRUE);
        let mut pending = Pending::new();
        self.pass_up(
            &mut pending,
            id,
            &(Signal { verdict, returns: EFFECTS.map(probe) }, self.wiring.target(id)),
        );
        let root = self.climb(circuit, pending);
        self.consequences.insert((id, verdict), root.clone());
        root
    }

    /// Where the node's own verdict changes when it is as given, and where anything that it passes up does.
    pub fn changes(&mut self, circuit: &mut Circuit, id: NodeId, parts: &Parts<'_>) -> [Lit; 2] {
        let (now, mut all) = (self.emit(circuit, Some(id), parts, &[]).0, Vec::new());
        let differing =
            now.zip(&self.emitted[id.index()].0, |now, before| *all.push_mut(circuit.xor(now, before)));
        [circuit.any(&planes(differing.verdict)), circuit.any(&all)]
    }

    /// What the unedited root passes up, folded in the same runs as a mutant with these nodes is;
    /// none if this world's effects are flipped.
    ///
    /// The two then differ only in gates near the edit, which is all that a proof has to look at.
    pub fn unedited_root(
        &mut self,
        circuit: &mut Circuit,
        changed: &[(NodeId, Parts<'_>)],
    ) -> Option<Signal> {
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

    /// Where the root's obligations and advice are not the unedited policy's.
    pub fn directives_differ(&self, circuit: &mut Circuit, root: &Signal, unedited: Option<&Signal>) -> Lit {
        let unedited = unedited.map(|signal| &signal.returns);
        self.ledger.as_ref().map_or(Lit::FALSE, |ledger| ledger.differ(circuit, &root.returns, unedited))
    }

    /// `id` is none for a new rule. `changed` holds the children that changed, in order of position.
    fn emit(
        &mut self,
        circuit: &mut Circuit,
        id: Option<NodeId>,
        parts: &Parts<'_>,
        changed: &[(u32, Emitted)],
    ) -> Emitted {
        let Parts { node, target, .. } = *parts;
        let Signal { verdict, mut returns } = match (&node.body, id) {
            (Body::Rule(rule), _) => {
                let effect = if parts.flipped { !rule.effect } else { rule.effect };
                Signal::of(Verdict::of_rule(circuit, effect, target, parts.condition))
            }
            (Body::Group(group), Some(id)) => {
                let whole = [Piece::Keep(0..group.children.len() as u32)];
                let state =
                    self.fold(circuit, id, group.algorithm, parts.children.unwrap_or(&whole), changed);
                let verdict = group.algorithm.finish(circuit, state.verdict).under_target(
                    circuit,
                    target,
                    node.dialect,
                );
                Signal { verdict, ..state }
            }
            _ => Signal::of(Verdict::indeterminate(Lit::TRUE)),
        };
        let verdict = circuit.after_directives(verdict, &node.directives);
        if let Some(ledger) = &mut self.ledger {
            let before = id.map_or_default(|id| &self.wiring.policy().node(id).directives[..]);
            ledger.add(circuit, &mut returns, &node.directives, before);
            let kept = |effect: Effect| {
                Returns::NONE.with(circuit, &returns[effect as usize], verdict.gives(effect))
            };
            returns = EFFECTS.map(kept);
        }
        (Signal { verdict, returns }, target)
    }

    fn fold(
        &mut self,
        circuit: &mut Circuit,
        id: NodeId,
        algorithm: Algorithm,
        pieces: &[Piece],
        changed: &[(u32, Emitted)],
    ) -> Signal {
        let mut runs = smallvec::SmallVec::<Signal, 4>::new();
        for piece in pieces {
            match piece {
                Piece::New(rule) => {
                    let parts = Parts::lowered(circuit, rule, false);
                    let emitted = self.emit(circuit, None, &parts, &[]);
                    runs.push(lift(circuit, algorithm, &emitted));
                }
                Piece::Keep(range) => {
                    let mut from = range.start;
                    for (position, emitted) in changed.iter().filter(|(position, _)| range.contains(position))
                    {
                        runs.extend(self.run(circuit, id, algorithm, from..*position));
                        runs.push(lift(circuit, algorithm, emitted));
                        from = position + 1;
                    }
                    runs.extend(self.run(circuit, id, algorithm, from..range.end));
                }
            }
        }
        let mut state = runs
            .into_iter()
            .rev()
            .reduce(|later, run| run.merge(circuit, algorithm, &later))
            .unwrap_or_else(Signal::empty);
        if self.ledger.is_some() {
            for gap in gaps(pieces, self.wiring.policy().node(id).children().len() as u32) {
                let Some(dropped) = self.run(circuit, id, algorithm, gap) else { continue };
                state.returns =
                    [0, 1].map(|e| state.returns[e].with(circuit, &dropped.returns[e], Lit::FALSE));
            }
        }
        state
    }

    /// Two runs of unchanged children as one, which many mutants share.
    fn merge_shared(
        &mut self,
        circuit: &mut Circuit,
        algorithm: Algorithm,
        first: &Signal,
        next: &Signal,
    ) -> Signal {
        let mut both = first.merge(circuit, algorithm, next);
        if let Some(ledger) = &mut self.ledger {
            both.returns.iter_mut().for_each(|returns| ledger.unite(circuit, returns));
        }
        both
    }

    /// The fold of some unchanged children; none if there are none.
    fn run(
        &mut self,
        circuit: &mut Circuit,
        id: NodeId,
        algorithm: Algorithm,
        range: Range<u32>,
    ) -> Option<Signal> {
        let group = self.wiring.policy().node(id).group().filter(|_| !range.is_empty())?;
        let Range { start, end } = range;
        let lifted = |circuit: &mut Circuit, position: u32| {
            lift(circuit, algorithm, &self.emitted[group.children[position as usize].node.index()])
        };
        match self.chains[id.index()].as_ref().filter(|_| algorithm == group.algorithm) {
            Some(chain) if start == 0 => return Some(chain.prefixes[end as usize].clone()),
            Some(chain) if end as usize == group.children.len() => {
                return Some(chain.suffixes[start as usize].clone());
            }
            _ if end - start == 1 => return Some(lifted(circuit, start)),
            _ => {}
        }
        let known = |end| self.middles.get(&(id, algorithm, start..end)).cloned();
        let state = match (known(end), known(end - 1)) {
            (Some(state), _) => return Some(state),
            (_, Some(shorter)) => {
                let last = lifted(circuit, end - 1);
                self.merge_shared(circuit, algorithm, &shorter, &last)
            }
            _ => {
                let items: Vec<Signal> = range.clone().map(|position| lifted(circuit, position)).collect();
                let wiring = self.wiring;
                let weight = |at: usize| wiring.weight(group.children[start as usize + at].node);
                Runs::new(&items, Signal::empty(), weight, &mut |a, b| {
                    self.merge_shared(circuit, algorithm, a, b)
                })
                .whole()
                .clone()
            }
        };
        self.middles.insert((id, algorithm, range), state.clone());
        Some(state)
    }
}

fn lift(circuit: &mut Circuit, algorithm: Algorithm, (signal, target): &Emitted) -> Signal {
    Signal { verdict: algorithm.lift(circuit, signal.verdict, *target), returns: signal.returns.clone() }
}
