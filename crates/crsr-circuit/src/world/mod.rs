//! The base that mutants depart from: the policy as it is, or with every effect flipped.
//!
//! It keeps prefix and suffix folds in each group, so a changed node costs a few gates however many
//! siblings it has.

mod climb;

use std::ops::Range;

use crsr_xacml::combine::{Algorithm, Verdict};
use crsr_xacml::edit::Piece;
use crsr_xacml::logic::{Logic, Truth};
use crsr_xacml::model::{Body, Effect, NodeId};
use foldhash::HashMap;

use crate::chain::{Chain, Runs};
use crate::gates::{Circuit, Lit};
use crate::ledger::{Ledger, Returns, Surroundings};
use crate::parts::Parts;
use crate::signal::{Outcome, Signal, planes};
use crate::wiring::{EFFECTS, Wiring};

/// A node's signal, with the value of its target.
type Emitted = (Signal, Truth<Lit>);

pub(crate) struct World<'a> {
    pub wiring: &'a Wiring,
    flipped: bool,
    ledger: Ledger<'a>,
    emitted: Vec<Emitted>,
    /// For each node, its place in `wiring.bottom_up`.
    ranks: Vec<u32>,
    chains: Vec<Option<Chain<Signal>>>,
    /// The folds of runs of children that touch neither end.
    middles: HashMap<(NodeId, Algorithm, Range<u32>), Signal>,
    /// The response when a group has a constant verdict, and returns nothing.
    consequences: HashMap<(NodeId, Verdict<Lit>), Outcome>,
    /// How a group stands to the response when it gives each effect.
    surroundings: HashMap<NodeId, [Surroundings; 2]>,
}

impl<'a> World<'a> {
    pub fn new(circuit: &mut Circuit, wiring: &'a Wiring, flipped: bool, ledger: Ledger<'a>) -> Self {
        let count = wiring.policy().nodes().len();
        let mut world = Self {
            wiring,
            flipped,
            ledger,
            emitted: vec![(Signal::empty(), Truth::error()); count],
            ranks: vec![0; count],
            chains: Vec::from_fn(count, |_| None),
            middles: HashMap::default(),
            consequences: HashMap::default(),
            surroundings: HashMap::default(),
        };
        for (rank, &id) in (0..).zip(&wiring.bottom_up) {
            if let Some(group) = wiring.policy().node(id).group() {
                let algorithm = group.algorithm;
                let lifted =
                    group.children.iter().map(|child| world.lift_shared(circuit, algorithm, child.node));
                let lifted: Vec<Signal> = lifted.collect();
                let weight = |at: usize| wiring.weight(group.children[at].node);
                let merge = |a: &_, b: &_| world.merge_shared(circuit, algorithm, a, b);
                world.chains[id.index()] = Some(Chain::new(&lifted, Signal::empty(), weight, merge));
            }
            let emitted = world.emit(circuit, Some(id), &Parts::unedited(wiring, id, flipped), &[]);
            world.emitted[id.index()] = world.for_parents(circuit, id, emitted);
            world.ranks[id.index()] = rank;
        }
        world
    }

    /// Where a group's verdict changes with the algorithm of `parts`, and where anything that it passes up may.
    pub fn changes(&mut self, circuit: &mut Circuit, id: NodeId, parts: &Parts<'_>) -> [Lit; 2] {
        let now = self.emit(circuit, Some(id), parts, &[]).0.verdict;
        let differing = now.zip(self.emitted[id.index()].0.verdict, |now, before| circuit.xor(now, before));
        let verdict = circuit.any(&planes(differing));
        // Any algorithm passes up what a child does that alone applies.
        let applies = |circuit: &mut _, child| self.wiring.verdict(child).applies(circuit);
        let several =
            if self.ledger.is_empty() { Lit::FALSE } else { self.wiring.several(circuit, id, applies) };
        [verdict, circuit.or(several, verdict)]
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
        let ledger = &mut self.ledger;
        for directive in &node.directives {
            let (own, all) = (ledger.own(circuit, directive), &mut returns[directive.effect as usize]);
            *all = ledger.union(circuit, own, *all);
        }
        let kept = |effect: Effect| {
            ledger.select(circuit, verdict.gives(effect), returns[effect as usize], Returns::NONE)
        };
        (Signal { verdict, returns: EFFECTS.map(kept) }, target)
    }

    /// What a node emits, spelt out if it has several parents: a question would go down each path to it.
    fn for_parents(&mut self, circuit: &mut Circuit, id: NodeId, mut emitted: Emitted) -> Emitted {
        if self.wiring.policy().uses()[id.index()].len() > 1 {
            emitted.0.returns = emitted.0.returns.map(|returns| self.ledger.spelt(circuit, returns));
        }
        emitted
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
        let merge = |later: Signal, run: Signal| run.merge(circuit, &mut self.ledger, algorithm, &later);
        runs.into_iter().rev().reduce(merge).unwrap_or_else(Signal::empty)
    }

    fn lift_shared(&mut self, circuit: &mut Circuit, algorithm: Algorithm, child: NodeId) -> Signal {
        lift(circuit, algorithm, &self.emitted[child.index()]).shared(circuit, &mut self.ledger, algorithm)
    }

    fn merge_shared(
        &mut self,
        circuit: &mut Circuit,
        algorithm: Algorithm,
        a: &Signal,
        b: &Signal,
    ) -> Signal {
        a.merge(circuit, &mut self.ledger, algorithm, b).shared(circuit, &mut self.ledger, algorithm)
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
        let child = |position: u32| group.children[position as usize].node;
        match self.chains[id.index()].as_ref().filter(|_| algorithm == group.algorithm) {
            Some(chain) if start == 0 => return Some(chain.prefixes[end as usize]),
            Some(chain) if end as usize == group.children.len() => {
                return Some(chain.suffixes[start as usize]);
            }
            _ if end - start == 1 => return Some(self.lift_shared(circuit, algorithm, child(start))),
            _ => {}
        }
        let known = |end| self.middles.get(&(id, algorithm, start..end)).copied();
        let state = match (known(end), known(end - 1)) {
            (Some(state), _) => return Some(state),
            (_, Some(shorter)) => {
                let last = self.lift_shared(circuit, algorithm, child(end - 1));
                self.merge_shared(circuit, algorithm, &shorter, &last)
            }
            _ => {
                let items: Vec<Signal> =
                    range.clone().map(|at| self.lift_shared(circuit, algorithm, child(at))).collect();
                let wiring = self.wiring;
                let weight = |at: usize| wiring.weight(child(start + at as u32));
                let merge = &mut |a: &_, b: &_| self.merge_shared(circuit, algorithm, a, b);
                *Runs::new(&items, Signal::empty(), weight, merge).whole()
            }
        };
        self.middles.insert((id, algorithm, range), state);
        Some(state)
    }
}

fn lift(circuit: &mut Circuit, algorithm: Algorithm, (signal, target): &Emitted) -> Signal {
    Signal { verdict: algorithm.lift(circuit, signal.verdict, *target), ..*signal }
}
