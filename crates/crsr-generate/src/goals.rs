//! The goals of the strategies that have them, and how each is put in words.

use crsr_circuit::{Circuit, Faults, Lit, Wiring};
use crsr_mutate::Mutant;
use crsr_xacml::edit::{Change, Edit};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Effect, NodeId, Target};
use crsr_xacml::response::Compare;
use crsr_xacml::{Policy, Result};

use crate::coverage::{self, mcdc};
use crate::search::Search;

/// Something that a request of the suite should do.
pub(crate) struct Goal<'a> {
    /// Where a request with its whole response does it.
    pub wire: Lit,
    /// Where an existing test does it, which may expect only a decision.
    pub noticed: Lit,
    pub node: NodeId,
    pub aim: Aim<'a>,
}

pub(crate) enum Aim<'a> {
    Kill(&'a Mutant),
    Apply,
    /// The rule applies, and so does this later one.
    ApplyWith(NodeId),
    Target(bool),
    Condition(bool),
    /// The test has this value, and settles its target or condition.
    Settle(mcdc::Shown<'a>, bool),
}

impl<'a> Goal<'a> {
    pub fn new(wire: Lit, node: NodeId, aim: Aim<'a>) -> Self {
        Self { wire, noticed: wire, node, aim }
    }

    /// What a request that meets it does: `makes Rule r apply`.
    pub fn in_words(&self, policy: &Policy) -> String {
        let node = policy.node(self.node);
        match self.aim {
            Aim::Kill(mutant) => format!("kills {} ({})", mutant.id(), mutant.change(policy)),
            Aim::Apply => format!("makes {node} apply"),
            Aim::ApplyWith(other) => format!("makes both {node} and {} apply", policy.node(other)),
            Aim::Target(value) => format!("makes the target of {node} {value}"),
            Aim::Condition(value) => format!("makes the condition of {node} {value}"),
            Aim::Settle(test, value) => format!("makes {test} {value} where that settles {node}"),
        }
    }
}

/// A goal for each mutant, in their order.
pub(crate) fn kills<'a>(
    circuit: &mut Circuit,
    wiring: &Wiring,
    mutants: &'a [Mutant],
    compare: Compare,
) -> Result<Vec<Goal<'a>>> {
    let differences = Faults::new(wiring, compare).differences(circuit, mutants.iter().map(Mutant::edits))?;
    let goals = mutants.iter().zip(differences).map(|(mutant, difference)| Goal {
        wire: difference.any(circuit),
        noticed: difference.noticed(circuit),
        node: mutant.node,
        aim: Aim::Kill(mutant),
    });
    Ok(goals.collect())
}

/// A goal for each rule.
pub(crate) fn rules<'a>(circuit: &mut Circuit, wiring: &Wiring) -> Vec<Goal<'a>> {
    wiring
        .policy()
        .rules()
        .map(|(id, ..)| Goal::new(coverage::applies(circuit, wiring, id), id, Aim::Apply))
        .collect()
}

fn both<'a>(wires: [Lit; 2], node: NodeId, aim: impl Fn(bool) -> Aim<'a>) -> [Goal<'a>; 2] {
    [Goal::new(wires[0], node, aim(true)), Goal::new(wires[1], node, aim(false))]
}

/// The goals of each rule, and two for each target and each condition.
pub(crate) fn decisions<'a>(circuit: &mut Circuit, wiring: &Wiring) -> Vec<Goal<'a>> {
    let mut goals = rules(circuit, wiring);
    for (id, node) in wiring.policy().nodes() {
        if !node.target.any_ofs.is_empty() {
            goals.extend(both(
                coverage::outcomes(circuit, wiring.reached(id), wiring.target(id)),
                id,
                Aim::Target,
            ));
        }
        if node.condition().is_some() {
            goals.extend(both(coverage::condition_outcomes(circuit, wiring, id), id, Aim::Condition));
        }
    }
    goals
}

/// The goals of each decision, and two for each leaf.
///
/// A leaf is best tested where its node then shows in the response, and another rule does not hide
/// it. So a new request is asked for that too, if a plain one can do it.
pub(crate) fn leaves<'a>(
    search: &mut Search<'_>,
    wiring: &'a Wiring,
    compare: Compare,
) -> Result<Vec<Goal<'a>>> {
    let (plain, mut faults) = (search.plain(), Faults::new(wiring, compare));
    let circuit = &mut search.circuit;
    let leaves = mcdc::leaves(circuit, wiring, |circuit, id| coverage::evaluated(circuit, wiring, id));
    let shown = mcdc::leaves(circuit, wiring, |circuit, id| {
        let (evaluated, shows) =
            (coverage::evaluated(circuit, wiring, id), shows(circuit, wiring, &mut faults, id));
        [0, 1].map(|part| circuit.all(&[evaluated[part], shows[part], plain]))
    });
    let shown: Vec<Lit> = shown.iter().flat_map(|leaf| leaf.settles).collect();
    let mut goals: Vec<Goal<'_>> = leaves
        .iter()
        .flat_map(|leaf| both(leaf.settles, leaf.node, |value| Aim::Settle(leaf.test, value)))
        .collect();
    let answers = search.find(shown.iter().zip(&goals).map(|(&wire, goal)| (wire, goal.node)))?;
    for ((goal, &wire), answer) in goals.iter_mut().zip(&shown).zip(answers) {
        goal.wire = if answer.witness().is_some() { wire } else { goal.wire };
    }
    Ok(decisions(&mut search.circuit, wiring).into_iter().chain(goals).collect())
}

/// For a node's target and its condition: where the node decides, or would if that part were true.
fn shows(circuit: &mut Circuit, wiring: &Wiring, faults: &mut Faults<'_>, id: NodeId) -> [Lit; 2] {
    let decides = circuit.or(wiring.decides(id, Effect::Permit), wiring.decides(id, Effect::Deny));
    let mut or_with = |change| {
        let would_decide = faults.difference(circuit, &[Edit::Node(id, change)]).any(circuit);
        circuit.or(decides, would_decide)
    };
    let target = or_with(Change::SetTarget(Box::new(Target::ANY)));
    [target, wiring.policy().node(id).rule().map_or(Lit::FALSE, |_| or_with(Change::SetCondition(None)))]
}
