//! One unedited policy as wires.

use std::hash::BuildHasher;

use crsr_xacml::combine::{Algorithm, Verdict};
use crsr_xacml::logic::{Logic, Truth};
use crsr_xacml::model::{Assignment, Body, Child, Dialect, Directive, Effect, NodeId, Target};
use crsr_xacml::response::Compare;
use crsr_xacml::{Decision, Policy};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::chain::Runs;
use crate::classes::{Classes, Focus, Members, any_of, gather, wire_of};
use crate::faults::Difference;
use crate::formula::Formula;
use crate::gates::{Circuit, Lit};
use crate::mismatch::Mismatches;

pub(crate) const EFFECTS: [Effect; 2] = [Effect::Permit, Effect::Deny];

/// A directive that this many elements have is asked about once. A question for each would repeat one long proof.
const COMMON: usize = 16;

/// The wires of one policy in a [`Circuit`], which may hold others too.
pub struct Wiring {
    policy: Policy,
    nodes: Vec<NodeWires>,
    /// Children before their parents.
    pub(crate) bottom_up: Vec<NodeId>,
}

pub(crate) struct NodeWires {
    pub target: Formula,
    pub condition: Option<Formula>,
    verdict: Verdict<Lit>,
    /// For each child, where the algorithm has not stopped before it.
    open: Vec<Lit>,
    reached: Lit,
    /// Where it is reached or, under a target that fails, evaluated to tell the kind of Indeterminate.
    /// Elsewhere no edit to it changes the response.
    pub exposed: Lit,
    /// By effect: where the node gives it, and so does each level above.
    decides: [Lit; 2],
}

/// Whether a group that gives `effect` has been through all its children, as it has for the one that loses.
pub(crate) fn is_exhaustive(algorithm: Algorithm, effect: Effect) -> bool {
    algorithm.winner() == Some(!effect)
}

fn bottom_up(policy: &Policy) -> Vec<NodeId> {
    let mut seen = vec![false; policy.nodes().len()];
    let (mut order, mut path) =
        (Vec::new(), vec![(NodeId::ROOT, policy.node(NodeId::ROOT).children().iter())]);
    while let Some((id, children)) = path.last_mut() {
        match children.find(|child| !std::mem::replace(&mut seen[child.node.index()], true)) {
            Some(child) => path.push((child.node, policy.node(child.node).children().iter())),
            None => {
                order.push(*id);
                path.pop();
            }
        }
    }
    order
}

impl Circuit {
    /// The value of a target.
    pub fn target_truth(&mut self, target: &Target, dialect: Dialect) -> Truth<Lit> {
        Formula::of_target(self, target, dialect).truth()
    }

    /// Where a verdict is this decision.
    pub fn is_decision(&mut self, verdict: Verdict<Lit>, decision: Decision) -> Lit {
        match decision {
            Decision::Permit => verdict.permit,
            Decision::Deny => verdict.deny,
            Decision::NotApplicable => !verdict.applies(self),
            Decision::Indeterminate => verdict.fails(self),
        }
    }

    /// Where two verdicts differ in the part of the decision that `compare` looks at.
    pub(crate) fn decisions_differ(&mut self, a: Verdict<Lit>, b: Verdict<Lit>, compare: Compare) -> Lit {
        if compare == Compare::Permit {
            return self.xor(a.permit, b.permit);
        }
        let (a_fails, b_fails, b_applies) = (a.fails(self), b.fails(self), b.applies(self));
        let undecided = self.select(a_fails, !b_fails, b_applies);
        let unless_permit = self.select(a.deny, !b.deny, undecided);
        self.select(a.permit, !b.permit, unless_permit)
    }

    /// Where an obligation or advice with these assignments fails.
    pub(crate) fn any_fails(&mut self, assignments: &[Assignment]) -> Lit {
        let fails: Vec<Lit> = assignments.iter().map(|assignment| self.fails(&assignment.expr)).collect();
        self.any(&fails)
    }

    /// A node's verdict once its obligations and advice have been evaluated.
    pub(crate) fn after_directives(
        &mut self,
        verdict: Verdict<Lit>,
        directives: &[Directive],
    ) -> Verdict<Lit> {
        directives.iter().fold(verdict, |verdict, directive| {
            let fails = self.any_fails(&directive.assignments);
            verdict.with_failed_directive(self, directive.effect, fails)
        })
    }
}

impl Wiring {
    /// Adds `policy` to `circuit`.
    pub fn new(circuit: &mut Circuit, policy: &Policy) -> Self {
        let lower = |(_, node): (_, &crsr_xacml::model::Node)| NodeWires {
            target: Formula::of_target(circuit, &node.target, node.dialect),
            condition: node.condition().map(|expr| Formula::of_expr(circuit, expr)),
            verdict: Verdict::not_applicable(),
            open: Vec::new(),
            reached: Lit::FALSE,
            exposed: Lit::FALSE,
            decides: [Lit::FALSE; 2],
        };
        let mut wiring = Self {
            policy: policy.clone(),
            nodes: policy.nodes().map(lower).collect(),
            bottom_up: bottom_up(policy),
        };
        let order = wiring.bottom_up.clone();
        order.iter().for_each(|&id| wiring.wire_verdict(circuit, id));
        order.iter().rev().for_each(|&id| wiring.wire_context(circuit, id));
        wiring
    }

    fn wire_verdict(&mut self, circuit: &mut Circuit, id: NodeId) {
        let (node, mut open) = (self.policy.node(id), Vec::new());
        let verdict = match &node.body {
            Body::Rule(rule) => Verdict::of_rule(circuit, rule.effect, self.target(id), self.condition(id)),
            Body::Broken(_) => Verdict::indeterminate(Lit::TRUE),
            Body::Group(group) => {
                let (algorithm, children) = (group.algorithm, &group.children);
                let lift = |child: &Child| {
                    algorithm.lift(circuit, self.verdict(child.node), self.target(child.node))
                };
                let lifted: Vec<_> = children.iter().map(lift).collect();
                let merge = &mut |a: &_, b: &_| algorithm.merge(circuit, *a, *b);
                let runs =
                    Runs::new(&lifted, Verdict::not_applicable(), |at| self.weight(children[at].node), merge);
                let (state, before) = (*runs.whole(), runs.prefixes(merge));
                open.extend(
                    before[..children.len()].iter().map(|&state| !algorithm.is_final(circuit, state)),
                );
                group.algorithm.finish(circuit, state).under_target(circuit, self.target(id), node.dialect)
            }
        };
        self.nodes[id.index()].verdict = circuit.after_directives(verdict, &node.directives);
        self.nodes[id.index()].open = open;
    }

    fn wire_context(&mut self, circuit: &mut Circuit, id: NodeId) {
        let is_root = Lit::from(id == NodeId::ROOT);
        let ([mut reached, mut exposed], mut passed) = ([is_root; 2], [is_root; 2]);
        for &(parent, position) in &self.policy.uses()[id.index()] {
            let above = &self.nodes[parent.index()];
            let (target, open) = (above.target.truth(), above.open[position as usize]);
            for (any, above, admits) in
                [(&mut reached, above.reached, target.surely), (&mut exposed, above.exposed, target.maybe)]
            {
                let here = circuit.all(&[above, admits, open]);
                *any = circuit.or(*any, here);
            }
            let algorithm = self.policy.node(parent).group().map(|group| group.algorithm);
            for (effect, passed) in EFFECTS.into_iter().zip(&mut passed) {
                let open =
                    if algorithm.is_some_and(|one| is_exhaustive(one, effect)) { Lit::TRUE } else { open };
                let here = circuit.and(above.decides[effect as usize], open);
                *passed = circuit.or(*passed, here);
            }
        }
        let wires = &mut self.nodes[id.index()];
        (wires.reached, wires.exposed) = (reached, exposed);
        wires.decides =
            EFFECTS.map(|effect| circuit.and(passed[effect as usize], wires.verdict.gives(effect)));
    }

    pub(crate) fn node(&self, id: NodeId) -> &NodeWires {
        &self.nodes[id.index()]
    }

    /// A node's weight in the fold of its siblings: the same for like nodes of any policy in the circuit.
    ///
    /// A rule's effect is left out, so that policies which differ only in effects fold alike.
    pub(crate) fn weight(&self, id: NodeId) -> u64 {
        let of_group = self.policy.node(id).group().map(|_| self.verdict(id));
        foldhash::quality::FixedState::default().hash_one((self.target(id), self.condition(id), of_group))
    }

    /// Whether a parent looks at a node's target, and not only at its value.
    pub(crate) fn is_chosen_by_target(&self, id: NodeId) -> bool {
        let mut parents =
            self.policy.uses()[id.index()].iter().filter_map(|(one, _)| self.policy.node(*one).group());
        parents.any(|parent| parent.algorithm == Algorithm::OnlyOneApplicable)
    }

    /// Where `holds` is true of two or more of a group's children.
    pub fn several(
        &self,
        circuit: &mut Circuit,
        id: NodeId,
        holds: impl Fn(&mut Circuit, NodeId) -> Lit,
    ) -> Lit {
        let children = self.policy.node(id).children();
        let each = children.iter().map(|child| (holds(circuit, child.node), Lit::FALSE)).collect_vec();
        let merge = &mut |&(any, several): &_, &(any_next, several_next): &_| {
            let both = circuit.and(any, any_next);
            (circuit.or(any, any_next), circuit.any(&[several, several_next, both]))
        };
        Runs::new(&each, (Lit::FALSE, Lit::FALSE), |at| self.weight(children[at].node), merge).whole().1
    }

    /// The policy.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The value of a node's target.
    pub fn target(&self, id: NodeId) -> Truth<Lit> {
        match self.policy.node(id).body {
            Body::Broken(_) => Truth::error(),
            _ => self.node(id).target.truth(),
        }
    }

    /// The value of a rule's condition; true if there is none.
    pub fn condition(&self, id: NodeId) -> Truth<Lit> {
        self.node(id).condition.as_ref().map_or(Truth::constant(true), Formula::truth)
    }

    /// A node's own value, whether or not it is reached. The root's is the policy's decision.
    pub fn verdict(&self, id: NodeId) -> Verdict<Lit> {
        self.node(id).verdict
    }

    /// Where a node is evaluated: the targets above it match, and no algorithm stopped before it.
    pub fn reached(&self, id: NodeId) -> Lit {
        self.node(id).reached
    }

    /// Where a node is evaluated and gives `effect`, as does each level above it. That is where its
    /// obligations and advice for `effect` are returned.
    pub fn decides(&self, id: NodeId, effect: Effect) -> Lit {
        self.node(id).decides[effect as usize]
    }

    /// Where a node's parent may act on it. Elsewhere it might as well not be there.
    pub fn takes_part(&self, circuit: &mut Circuit, id: NodeId) -> Lit {
        let shows = if self.is_chosen_by_target(id) {
            self.target(id).maybe
        } else {
            self.verdict(id).applies(circuit)
        };
        circuit.and(self.node(id).exposed, shows)
    }

    /// Every obligation and advice, with its node.
    pub(crate) fn directives(&self) -> impl Iterator<Item = (NodeId, &Directive)> + Clone {
        self.policy
            .nodes()
            .flat_map(|(id, node)| node.directives.iter().map(move |directive| (id, directive)))
    }

    /// Where each class of directive is returned.
    pub(crate) fn members(&self, circuit: &mut Circuit, classes: &mut Classes<'_>) -> Members {
        let members =
            self.directives().filter_map(|(id, own)| Some((classes.id(own)?, self.decides(id, own.effect))));
        gather(circuit, members.collect())
    }

    /// The classes of both policies, and for each where only one of them returns it.
    fn unmatched(&self, circuit: &mut Circuit, other: &Self) -> (Classes<'static>, Members) {
        let directives = self.directives().chain(other.directives()).map(|(_, directive)| directive);
        let mut classes = Classes::new(directives, Focus::ALL);
        let (these, those) = (self.members(circuit, &mut classes), other.members(circuit, &mut classes));
        let unmatched = classes.unmatched(circuit, &these, &those);
        (classes, unmatched)
    }

    /// Wires of which one is true just where this policy and `other` return different obligations or advice.
    ///
    /// Each is about one element or one common directive, so ruling them out one by one is far easier
    /// than ruling out the difference.
    pub fn directive_changes(&self, circuit: &mut Circuit, other: &Self) -> Vec<Lit> {
        let (mut classes, unmatched) = self.unmatched(circuit, other);
        let mut namesakes = IndexMap::<_, [Vec<Lit>; 2]>::new();
        for (side, wiring) in [self, other].into_iter().enumerate() {
            // Those of one effect have like proofs, which neighbours share.
            let of_effect = |effect| wiring.directives().filter(move |(_, own)| own.effect == effect);
            for (id, own) in EFFECTS.into_iter().flat_map(of_effect) {
                let Some(class) = classes.id(own) else { continue };
                namesakes.entry((&wiring.policy.node(id).id, class)).or_default()[side]
                    .push(wiring.decides(id, own.effect));
            }
        }
        let (mut mismatches, mut changes) = (Mismatches::default(), Vec::new());
        let carriers = namesakes.keys().map(|&(_, class)| class).counts();
        let is_common = |class: &_| carriers.get(class).is_some_and(|&count| count >= COMMON);
        changes.extend(unmatched.iter().filter(|(class, _)| is_common(class)).map(|&(_, wire)| wire));
        namesakes.retain(|(_, class), _| !is_common(class));
        for ((_, class), [these, those]) in namesakes {
            for pair in these.into_iter().zip_longest(those) {
                let differ = mismatches.differ(circuit, pair.or(Lit::FALSE, Lit::FALSE).into());
                changes.push(circuit.and(differ, wire_of(&unmatched, class)));
            }
        }
        changes
    }

    /// Where this policy's response and that of `other`, in the same circuit, differ.
    pub fn difference(&self, circuit: &mut Circuit, other: &Self, compare: Compare) -> Difference {
        let decision =
            circuit.decisions_differ(self.verdict(NodeId::ROOT), other.verdict(NodeId::ROOT), compare);
        if compare != Compare::Response {
            return Difference { decision, directives: Lit::FALSE };
        }
        let (_, unmatched) = self.unmatched(circuit, other);
        Difference { decision, directives: any_of(circuit, &unmatched) }
    }
}
