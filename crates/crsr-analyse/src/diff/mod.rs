//! What changed between two policies, in terms of the requests that they answer differently.
//!
//! Both go into one circuit. For each pair of decisions the solver finds a request that goes from the
//! one to the other, an altered element is blamed for it, and the requests that involve that element
//! are ruled out, until none is left. So "equal" and "no new access" are proofs, and each example has
//! been run through both PDPs.

mod alteration;
mod departure;
mod pairing;
mod witness;

use std::fmt;

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_kill::{Program, Simulator};
use crsr_solve::{Answer, Settings};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::NodeId;
use crsr_xacml::response::Compare;
use crsr_xacml::{Decision, Outcome, Pdp, Policy, Request, Result};
use itertools::Itertools;
use serde::Serialize;

pub use alteration::Alteration;
use alteration::Cause;
use witness::{Question, Witnesses};

use crate::Element;
use crate::element::decide_with_path;

/// What counts as a change, and how much to say of it.
#[derive(Clone, Debug)]
pub struct Options {
    /// What counts as a different response.
    pub compare: Compare,
    /// The most elements to name for one pair of decisions; at least one is.
    pub limit: usize,
    /// What the solver may assume, and how hard it tries.
    pub settings: Settings,
}

impl Default for Options {
    fn default() -> Self {
        Self { compare: Compare::default(), limit: 10, settings: Settings::default() }
    }
}

/// How two policies differ.
#[derive(Clone, Debug)]
pub struct Diff {
    /// What counted as a different response.
    pub compare: Compare,
    /// Whether its proofs cover only the requests of a domain.
    pub assumes_domain: bool,
    /// Each pair of decisions that was not proved impossible, new access first.
    pub transitions: Vec<Transition>,
}

/// The answer to a question about all requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Found {
    /// There is an example.
    Yes,
    /// Proved: there is none.
    No,
    /// There is neither an example nor a proof.
    Undecided,
}

/// The requests that go from one decision to another. If the two are the same, their obligations or
/// advice change.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The old policy's decision.
    pub from: Decision,
    /// The new policy's decision.
    pub to: Decision,
    /// One for each element that is blamed, in document order.
    pub changes: Vec<Change>,
    /// Whether other elements cause it too.
    pub rest: Rest,
}

/// What is known of the requests of a [`Transition`] that involve none of the elements listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rest {
    /// Proved: there are none.
    None,
    /// There are some, past the limit.
    More,
    /// Nothing, for this reason.
    Undecided(String),
}

/// An altered element, with a request on which it matters.
#[derive(Clone, Debug)]
pub struct Change {
    /// The element: in the new policy, unless it was removed.
    pub element: Element,
    /// What happened to it.
    pub alteration: Alteration,
    /// The example.
    pub request: Request,
    /// What the old policy says to it.
    pub old: Reply,
    /// What the new policy says to it.
    pub new: Reply,
}

/// One policy's answer to an example.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The PDP's result.
    pub outcome: Outcome,
    /// Where the decision arose; none for NotApplicable.
    pub decided_by: Option<Element>,
}

impl Diff {
    /// Whether any request gets a different response.
    pub fn differs(&self) -> Found {
        found(self.transitions.iter())
    }

    /// Whether the new policy permits any request that the old one did not.
    pub fn new_access(&self) -> Found {
        found(self.transitions.iter().filter(|transition| transition.is_new_access()))
    }
}

fn found<'a>(mut transitions: impl Iterator<Item = &'a Transition> + Clone) -> Found {
    match transitions.clone().next() {
        None => Found::No,
        Some(_) if transitions.any(|transition| !transition.changes.is_empty()) => Found::Yes,
        Some(_) => Found::Undecided,
    }
}

impl Transition {
    /// Whether it ends in a Permit that was not one.
    pub fn is_new_access(&self) -> bool {
        self.to == Decision::Permit && self.from != Decision::Permit
    }
}

/// `Deny → Permit`.
impl fmt::Display for Transition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detail = if self.from == self.to { " with other obligations or advice" } else { "" };
        write!(f, "{} → {}{detail}", self.from, self.to)
    }
}

/// Every pair of decisions: new access, then lost access, then the others.
fn transitions() -> impl Iterator<Item = (Decision, Decision)> {
    let pairs = itertools::iproduct!(Decision::ALL, Decision::ALL);
    pairs.sorted_by_key(|&(from, to)| (to != Decision::Permit, from == to, from, to))
}

/// Compares two policies, which may be of different XACML versions. Refuses one with a broken reference.
pub fn diff(old: &Policy, new: &Policy, options: &Options) -> Result<Diff> {
    old.require_whole()?;
    new.require_whole()?;
    let mut circuit = Circuit::default();
    let wirings = [old, new].map(|policy| Wiring::new(&mut circuit, policy));
    let difference = wirings[0].difference(&mut circuit, &wirings[1], options.compare);
    let pairs = pairing::pairs(&wirings);
    let departures = departure::departures(&mut circuit, &wirings, &pairs);
    let differs = [difference.any(&mut circuit), circuit.any(&departures)];
    let differs = circuit.all(&differs);
    let mut diff = Diff {
        compare: options.compare,
        assumes_domain: !options.settings.domain.is_empty(),
        transitions: Vec::new(),
    };
    if differs == Lit::FALSE {
        return Ok(diff);
    }
    let mut witnesses = Witnesses::new(circuit, &wirings, differs, &options.settings)?;
    let question = |decisions, directives| Question { decisions, directives, departures: departures.clone() };
    // One proof can rule out every change of decision.
    let decides_alike = witnesses.hints.is_empty()
        && witnesses.find(&mut question(difference.decision, None)) == Answer::Impossible;
    if decides_alike && difference.directives == Lit::FALSE {
        return Ok(diff);
    }
    let causes = alteration::causes(&mut witnesses.circuit, &wirings, &pairs);
    let program = Program::new(&witnesses.circuit, &causes.iter().map(|cause| cause.involved).collect_vec());
    let pdps = [old, new].map(Pdp::new);
    let mut search = Search { witnesses, wirings: &wirings, causes, program, pdps, options };
    for (from, to) in transitions().filter(|(from, to)| from == to || !decides_alike) {
        let question = question(search.goal(from, to), (from == to).then_some(difference.directives));
        let transition = search.transition(from, to, question)?;
        if !transition.changes.is_empty() || transition.rest != Rest::None {
            diff.transitions.push(transition);
        }
    }
    Ok(diff)
}

/// Two policies that are not plainly equal. Each pair holds the old, then the new.
struct Search<'a> {
    witnesses: Witnesses<'a>,
    wirings: &'a [Wiring; 2],
    causes: Vec<Cause>,
    /// Says which of `causes` a request involves.
    program: Program,
    pdps: [Pdp; 2],
    options: &'a Options,
}

impl Search<'_> {
    fn transition(&mut self, from: Decision, to: Decision, mut question: Question) -> Result<Transition> {
        let mut changes = Vec::new();
        let rest = loop {
            let request = match self.witnesses.find(&mut question) {
                Answer::Impossible => break Rest::None,
                Answer::Undecided(reason) => break Rest::Undecided(reason.to_string()),
                Answer::Witness(_) if changes.len() >= self.options.limit.max(1) => break Rest::More,
                Answer::Witness(request) => request,
            };
            let [old, new] = self.pdps.each_ref().map(|pdp| reply(pdp, &request));
            let is_confirmed = (old.outcome.decision, new.outcome.decision) == (from, to)
                && self.options.compare.differ(&old.outcome, &new.outcome);
            let Some(Cause { side, node, alteration, involved }) =
                self.cause(&request)?.filter(|_| is_confirmed)
            else {
                break Rest::Undecided("the PDP did not confirm the solver's example".to_owned());
            };
            question.decisions = self.witnesses.circuit.and(question.decisions, !involved);
            let element = Element::of(self.wirings[side].policy(), node);
            changes.push(Change { element, alteration, request, old, new });
        };
        changes.sort_by_key(|change| (change.alteration == Alteration::Removed, change.element.node));
        Ok(Transition { from, to, changes, rest })
    }

    /// Where the decision goes from one to the other, if that can be a difference that counts.
    fn goal(&mut self, from: Decision, to: Decision) -> Lit {
        let [old, new] = self.wirings.each_ref().map(|wiring| wiring.verdict(NodeId::ROOT));
        let counts = match (from, to) {
            (Decision::Permit, _) | (_, Decision::Permit) | (Decision::Deny, Decision::Deny) => true,
            _ => from != to && self.options.compare != Compare::Permit,
        };
        let circuit = &mut self.witnesses.circuit;
        // That a verdict is only one decision is true anyway, but takes a proof over every rule.
        let [was, is] = [(old, from), (new, to)].map(|(verdict, decision)| {
            let wires =
                Decision::ALL.map(|other| circuit.is_decision(verdict, other).negated_if(other != decision));
            circuit.all(&wires)
        });
        circuit.all(&[was, is, counts.into()])
    }

    /// The likeliest of the causes that `request` involves.
    fn cause(&self, request: &Request) -> Result<Option<Cause>> {
        let planes = Simulator::new(&self.program, self.pdps[0].environment()).planes(&[request])?;
        Ok(planes.iter().position(|plane| plane.contains(0)).map(|index| self.causes[index]))
    }
}

fn reply(pdp: &Pdp, request: &Request) -> Reply {
    let (outcome, path) = decide_with_path(pdp, &[], request);
    Reply { outcome, decided_by: path.last().map(|&node| Element::of(pdp.policy(), node)) }
}
