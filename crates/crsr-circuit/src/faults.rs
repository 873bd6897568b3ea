//! For a list of edits, the wires that say where the response changes.

use std::sync::Arc;

use crsr_xacml::combine::{Algorithm, Verdict};
use crsr_xacml::edit::{self, Change, Edit};
use crsr_xacml::logic::{Logic, OnError, Truth};
use crsr_xacml::model::{Attribute, Directive, DirectiveKind, Group, NodeId};
use crsr_xacml::response::Compare;
use crsr_xacml::{Diagnostic, Policy, Result};
use itertools::Itertools;
use smallvec::SmallVec;

use crate::atom::Atom;
use crate::classes::Focus;
use crate::gates::{Circuit, Lit};
use crate::ledger::Ledger;
use crate::parts::{Parts, changed_nodes, local_parts, with_changed};
use crate::pieces::{added, gaps, kept};
use crate::wiring::Wiring;
use crate::world::World;

/// The most gates that a circuit may have, which take about 4 GB.
pub const MAX_GATES: usize = 100_000_000;

/// Where two responses differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    /// In the decision, or in whether it is Permit if only that is compared.
    pub decision: Lit,
    /// In obligations and advice, if they are compared.
    pub directives: Lit,
}

impl Difference {
    /// Where they differ at all.
    pub fn any(self, circuit: &mut Circuit) -> Lit {
        circuit.or(self.decision, self.directives)
    }

    /// Where a test would notice: one that expects only a decision sees no obligation.
    pub fn noticed(self, circuit: &mut Circuit) -> Lit {
        if self.directives == Lit::FALSE {
            return self.decision;
        }
        let checks = circuit.input(Atom::ChecksDirectives);
        let directives = circuit.and(self.directives, checks);
        circuit.or(self.decision, directives)
    }

    /// Itself, with a condition that it implies spelt out, which spares the solver from deriving it.
    fn only_where(self, circuit: &mut Circuit, condition: Lit) -> Self {
        Self::select(circuit, condition, self, Self { decision: Lit::FALSE, directives: Lit::FALSE })
    }

    fn select(circuit: &mut Circuit, condition: Lit, then: Self, otherwise: Self) -> Self {
        Self {
            decision: circuit.select(condition, then.decision, otherwise.decision),
            directives: circuit.select(condition, then.directives, otherwise.directives),
        }
    }
}

/// Adds mutants of one policy to its circuit.
pub struct Faults<'a> {
    wiring: &'a Wiring,
    compare: Compare,
    focus: Focus<'a>,
    /// As it is, and with every effect flipped; each built when first needed.
    worlds: [Option<World<'a>>; 2],
    /// For each rule: the difference when it surely, perhaps or never applies, by world and effect.
    forced: Vec<[Option<Difference>; 12]>,
}

impl<'a> Faults<'a> {
    /// Prepares to compare mutants with the policy of `wiring`.
    pub fn new(wiring: &'a Wiring, compare: Compare) -> Self {
        Self {
            wiring,
            compare,
            focus: if compare == Compare::Response { Focus::ALL } else { Focus::NONE },
            worlds: [None, None],
            forced: vec![[None; 12]; wiring.policy().nodes().len()],
        }
    }

    /// Prepares to compare decisions, and the ids of the directives of these kinds, but not their values.
    pub fn by_id(wiring: &'a Wiring, kinds: &'a [DirectiveKind]) -> Self {
        Self { focus: Focus { kinds, has_values: false }, ..Self::new(wiring, Compare::Response) }
    }

    /// Prepares to compare decisions, and the directives of these kinds with their values.
    pub fn of_kinds(wiring: &'a Wiring, kinds: &'a [DirectiveKind]) -> Self {
        Self { focus: Focus { kinds, has_values: true }, ..Self::new(wiring, Compare::Response) }
    }

    /// The difference that each list of edits makes, in the order given.
    pub fn differences<'e>(
        &mut self,
        circuit: &mut Circuit,
        mutants: impl IntoIterator<Item = &'e [Edit]>,
    ) -> Result<Vec<Difference>> {
        let last_node = |edits: &[Edit]| if let Some(Edit::Node(id, _)) = edits.last() { id.0 } else { 0 };
        let mutants: Vec<&[Edit]> = mutants.into_iter().collect();
        // The mutants of one node share gates, which are then used close together.
        let mut order: Vec<(u32, u32)> =
            (0..).zip(&mutants).map(|(index, edits)| (last_node(edits), index)).collect();
        order.sort();
        let mut differences =
            vec![Difference { decision: Lit::FALSE, directives: Lit::FALSE }; mutants.len()];
        for (_, index) in order {
            differences[index as usize] = self.difference(circuit, mutants[index as usize]);
            if circuit.gate_count() > MAX_GATES {
                let message = format!("comparing these mutants takes more than {MAX_GATES} gates");
                return Err(Diagnostic::error("too-large", message)
                    .with_help("use --sample, --operators or --compare decision"));
            }
        }
        Ok(differences)
    }

    /// Where the policy's response changes under `edits`.
    pub fn difference(&mut self, circuit: &mut Circuit, edits: &[Edit]) -> Difference {
        let difference = self.root_difference(circuit, edits);
        let present = presence_changed(self.wiring.policy(), edits).map(|one| circuit.present(one));
        difference.only_where(circuit, !present.unwrap_or(Lit::FALSE))
    }

    fn root_difference(&mut self, circuit: &mut Circuit, edits: &[Edit]) -> Difference {
        let flipped = edit::flips_all(edits);
        let added = added_directives(edits);
        if self.compare == Compare::Response && !added.is_empty() {
            let ledger = Ledger::new(circuit, self.wiring, &added, self.focus);
            let mut world = World::new(circuit, self.wiring, flipped, ledger);
            return with_changed(circuit, self.wiring, edits, |circuit, changed| {
                compare_roots(circuit, &mut world, changed, self.compare)
            });
        }
        if let Some(id) = self.only_rule(edits)
            && let Some(parts) = local_parts(circuit, self.wiring, id, edits)
        {
            return self.rule_difference(circuit, id, flipped, &parts);
        }
        let (wiring, compare) = (self.wiring, self.compare);
        let world = self.world(circuit, flipped);
        let difference = with_changed(circuit, wiring, edits, |circuit, changed| {
            let mut difference = compare_roots(circuit, world, changed, compare);
            // Two algorithms are alike or not whatever is around them, so a proof can stay in the group.
            if let ([Edit::Node(_, Change::SetAlgorithm(_))], [(id, parts)]) = (edits, changed) {
                let [verdict, anything] = world.changes(circuit, *id, parts);
                difference.decision = circuit.and(verdict, difference.decision);
                difference.directives = circuit.and(anything, difference.directives);
            }
            if flipped {
                return difference;
            }
            let concerned = concerned(circuit, wiring, edits, changed);
            difference.only_where(circuit, concerned)
        });
        moved_children(wiring, edits).into_iter().fold(difference, |difference, (algorithm, child)| {
            let lifted = algorithm.lift(circuit, wiring.verdict(child), wiring.target(child));
            let place_matters = if algorithm == Algorithm::OnlyOneApplicable {
                lifted.claimed
            } else {
                algorithm.is_final(circuit, lifted)
            };
            difference.only_where(circuit, place_matters)
        })
    }

    /// The policy's decision under `edits`.
    pub fn verdict(&mut self, circuit: &mut Circuit, edits: &[Edit]) -> Verdict<Lit> {
        let wiring = self.wiring;
        let world = self.world(circuit, edit::flips_all(edits));
        with_changed(circuit, wiring, edits, |circuit, changed| world.root_with(circuit, changed).verdict)
    }

    /// The unedited policy's decision, folded around one node as those of its mutants are. A proof about
    /// both can then stay near that node.
    pub fn verdict_around(&mut self, circuit: &mut Circuit, id: NodeId) -> Verdict<Lit> {
        let unedited = Parts::unedited(self.wiring, id, false);
        self.world(circuit, false).root_with(circuit, &[(id, unedited)]).verdict
    }

    fn world(&mut self, circuit: &mut Circuit, flipped: bool) -> &mut World<'a> {
        self.worlds[usize::from(flipped)].get_or_insert_with(|| {
            let ledger = Ledger::new(circuit, self.wiring, &[], self.focus);
            World::new(circuit, self.wiring, flipped, ledger)
        })
    }

    /// The one rule that `edits` change, if its parent looks only at its value, not at its target.
    fn only_rule(&self, edits: &[Edit]) -> Option<NodeId> {
        let mut changed = changed_nodes(edits);
        let is_rule = |id| self.wiring.policy().node(id).rule().is_some();
        changed.next().filter(|&id| {
            changed.all(|other| other == id) && is_rule(id) && !self.wiring.is_chosen_by_target(id)
        })
    }

    /// A rule applies, fails or does not apply. What each does to the response is worked out once,
    /// and all the rule's mutants choose among the three.
    fn rule_difference(
        &mut self,
        circuit: &mut Circuit,
        id: NodeId,
        world_flipped: bool,
        parts: &Parts<'_>,
    ) -> Difference {
        let applies = parts.target.and(circuit, parts.condition, OnError::InOrder);
        let parts_flipped = parts.flipped;
        let mut forced = |circuit: &mut Circuit, case: usize, target: Truth<Lit>| {
            let slot = case * 4 + usize::from(world_flipped) * 2 + usize::from(parts.flipped);
            self.forced[id.index()][slot].unwrap_or_else(|| {
                let (compare, parts) =
                    (self.compare, Parts { target, condition: Truth::constant(true), ..*parts });
                let world = self.world(circuit, world_flipped);
                let mut difference = compare_roots(circuit, world, &[(id, parts)], compare);
                if !world_flipped && (!parts_flipped || case == 0) {
                    let before =
                        self.wiring.target(id).and(circuit, self.wiring.condition(id), OnError::InOrder);
                    let as_before = [!before.maybe, before.fails(circuit), before.surely][case];
                    difference = difference.only_where(circuit, !as_before);
                }
                *self.forced[id.index()][slot].insert(difference)
            })
        };
        let mut difference = forced(circuit, 0, Truth::constant(false));
        if applies.maybe != applies.surely {
            let failing = forced(circuit, 1, Truth::error());
            difference = Difference::select(circuit, applies.maybe, failing, difference);
        }
        let applying = forced(circuit, 2, Truth::constant(true));
        Difference::select(circuit, applies.surely, applying, difference)
    }
}

/// Where some node that is changed, added or dropped has a target that may match. Elsewhere the edits do nothing.
fn concerned(circuit: &mut Circuit, wiring: &Wiring, edits: &[Edit], changed: &[(NodeId, Parts<'_>)]) -> Lit {
    let mut targets = Vec::new();
    if let [Edit::Node(id, Change::SetChildren(pieces))] = edits
        && kept(pieces).is_sorted_by(|earlier, later| earlier.end <= later.start)
    {
        let children = wiring.policy().node(*id).children();
        let dropped = gaps(pieces, children.len() as u32).into_iter().flatten();
        targets.extend(dropped.map(|at| wiring.target(children[at as usize].node).maybe));
        targets.extend(added(pieces).map(|rule| circuit.target_truth(&rule.target, rule.dialect).maybe));
    } else {
        targets.extend(changed.iter().flat_map(|(id, parts)| [wiring.target(*id).maybe, parts.target.maybe]));
    }
    circuit.any(&targets)
}

/// The one attribute, if all that `edits` change is whether Matches need it to be present.
fn presence_changed<'e>(policy: &Policy, edits: &'e [Edit]) -> Option<&'e Arc<Attribute>> {
    let attribute = |edit: &'e Edit| {
        let Edit::Node(id, Change::ReplaceMatch(at, new)) = edit else { return None };
        let (old, attribute) = (policy.node(*id).target.at(*at), &new.attribute.attribute);
        (old.function == new.function && old.value == new.value && old.attribute.attribute == *attribute)
            .then_some(attribute)
    };
    edits.iter().map(attribute).all_equal_value().ok().flatten()
}

/// Each child that `edits` amount to moving, and nothing else, with the algorithm that combines it.
fn moved_children(wiring: &Wiring, edits: &[Edit]) -> SmallVec<(Algorithm, NodeId), 2> {
    let [Edit::Node(id, Change::SetChildren(pieces))] = edits else { return SmallVec::new() };
    let runs: SmallVec<_, 5> = kept(pieces).filter(|_| added(pieces).next().is_none()).collect();
    let Some(Group { algorithm, children, .. }) = wiring.policy().node(*id).group() else {
        return SmallVec::new();
    };
    let is_moved = |&moved: &usize| {
        let child = runs[moved].start;
        let skip = |next: u32| next + u32::from(next == child);
        let mut others = runs.iter().enumerate().filter(|(at, run)| *at != moved && !run.is_empty());
        let end = others.try_fold(skip(0), |next, (_, run)| {
            (run.start == next && !run.contains(&child)).then(|| skip(run.end))
        });
        runs[moved].len() == 1 && end == Some(children.len() as u32)
    };
    (0..runs.len())
        .filter(is_moved)
        .map(|moved| (*algorithm, children[runs[moved].start as usize].node))
        .collect()
}

fn added_directives(edits: &[Edit]) -> Vec<&Directive> {
    let mut directives = Vec::new();
    for edit in edits {
        match edit {
            Edit::Node(_, Change::AddDirective(directive)) => directives.push(&**directive),
            Edit::Node(_, Change::SetChildren(pieces)) => {
                directives.extend(added(pieces).flat_map(|rule| &rule.directives))
            }
            _ => {}
        }
    }
    directives
}

fn compare_roots(
    circuit: &mut Circuit,
    world: &mut World<'_>,
    changed: &[(NodeId, Parts<'_>)],
    compare: Compare,
) -> Difference {
    let (unedited, root) = (world.unedited_root(circuit, changed), world.root_with(circuit, changed));
    let before = unedited.map_or(world.wiring.verdict(NodeId::ROOT), |outcome| outcome.verdict);
    let difference = Difference {
        decision: circuit.decisions_differ(root.verdict, before, compare),
        directives: root.directives_differ(circuit, unedited),
    };
    let exposed = changed.iter().map(|(id, _)| world.wiring.node(*id).exposed).collect_vec();
    let exposed = if unedited.is_some() { circuit.any(&exposed) } else { Lit::TRUE };
    difference.only_where(circuit, exposed)
}
