//! Why a request gets its decision: what decided, what failed to match, and what nearly matched.
//!
//! Every decision shown is the PDP's own; only the reasons are worked out here.

mod cause;

use std::fmt;

use foldhash::{HashMap, HashSet};

pub use cause::Cause;
use cause::Causes;

use crate::combine::{Algorithm, Verdict};
use crate::eval::Context;
use crate::logic::{Scalar, Truth};
use crate::model::{Body, Group, NodeId};
use crate::pdp::Pdp;
use crate::request::Request;
use crate::response::Decision;
use crate::source::Place;

/// Of one policy's children that do not apply, this many of the closest are shown.
const CLOSEST: usize = 3;

/// Of those that apply, this many are shown.
const MAX_APPLYING: usize = 20;

/// A decision with its reasons.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Explanation {
    /// The decision.
    pub decision: Decision,
    /// Why it is Indeterminate.
    pub status: Option<String>,
    /// The obligations and advice returned.
    pub directives: Vec<String>,
    /// The root policy's part.
    pub root: Step,
}

/// The part that one policy set, policy or rule had in a decision.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Step {
    /// `PolicySet`, `Policy`, `Rule`, or `Reference` for one that is broken.
    pub element: &'static str,
    /// Its id.
    pub id: String,
    /// Where it is written.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// What it came to.
    pub decision: Decision,
    /// Whether the final decision came from it.
    pub decides: bool,
    /// How its children were combined, if its target let them be.
    pub algorithm: Option<&'static str>,
    /// What kept its own target or condition from holding.
    pub causes: Vec<Cause>,
    /// The children that applied and those that came closest, in document order.
    pub children: Vec<Step>,
    /// How many more children were evaluated than are shown.
    pub not_shown: usize,
    /// How many children came after the result was settled.
    pub not_reached: usize,
}

/// Decides `request` and says why.
pub fn explain(pdp: &Pdp, request: &Request) -> Explanation {
    let mut decisions = HashMap::default();
    let outcome = pdp.observe(&[], request, &mut |node, decision| decisions.extend([(node, decision)]));
    let causes = Causes { policy: pdp.policy(), context: Context::new(request, pdp.environment()) };
    let mut explainer =
        Explainer { causes, decisions, distances: HashMap::default(), shown: HashSet::default() };
    Explanation {
        decision: outcome.decision,
        status: outcome.status.map(|status| status.to_string()),
        directives: outcome.directives.iter().map(ToString::to_string).collect(),
        root: explainer.step(NodeId::ROOT, outcome.decision != Decision::NotApplicable),
    }
}

struct Explainer<'a> {
    causes: Causes<'a>,
    /// Of the nodes that the PDP evaluated; its index ruled out any other that was reached.
    decisions: HashMap<NodeId, Decision>,
    distances: HashMap<NodeId, usize>,
    /// A shared policy's children are shown once.
    shown: HashSet<NodeId>,
}

impl Explainer<'_> {
    fn decision(&self, id: NodeId) -> Decision {
        self.decisions.get(&id).copied().unwrap_or_default()
    }

    fn step(&mut self, id: NodeId, decides: bool) -> Step {
        let (policy, decision) = (self.causes.policy, self.decision(id));
        let node = policy.node(id);
        let mut step = Step {
            element: node.element(),
            id: node.id.to_string(),
            place: policy.place(node.span),
            decision,
            decides,
            algorithm: None,
            causes: self.causes.of(node, decision),
            children: Vec::new(),
            not_shown: 0,
            not_reached: 0,
        };
        if let (Body::Group(group), Ok(true)) =
            (&node.body, self.causes.context.target(&node.target, node.dialect))
        {
            step.algorithm = Some(group.algorithm.name());
            if self.shown.insert(id) {
                self.add_children(&mut step, group);
            }
        }
        step
    }

    fn add_children(&mut self, step: &mut Step, group: &Group) {
        let reached = self.reached(group);
        let (mut shown, mut idle): (Vec<_>, Vec<_>) =
            (0..reached.len()).partition(|&at| self.decision(reached[at]) != Decision::NotApplicable);
        // An error decides where an algorithm turns it into the result.
        let agrees = |decision| {
            decision == step.decision
                || (decision == Decision::Indeterminate
                    && group.algorithm == Algorithm::LegacyPolicyOverrides(crate::model::Effect::Deny))
        };
        let decides: Vec<_> =
            reached.iter().map(|&child| step.decides && agrees(self.decision(child))).collect();
        shown.sort_by_key(|&at| !decides[at]);
        shown.truncate(MAX_APPLYING);
        idle.sort_by_cached_key(|&at| self.distance(reached[at]));
        shown.extend(idle.into_iter().take(CLOSEST));
        shown.sort_unstable();
        (step.not_shown, step.not_reached) =
            (reached.len() - shown.len(), group.children.len() - reached.len());
        step.children = shown.into_iter().map(|at| self.step(reached[at], decides[at])).collect();
    }

    /// The children up to the one that settles the result.
    fn reached(&self, group: &Group) -> Vec<NodeId> {
        let (algorithm, mut state, mut reached) = (group.algorithm, Verdict::not_applicable(), Vec::new());
        for child in group.children.iter().map(|child| child.node) {
            reached.push(child);
            let (node, decision) = (self.causes.policy.node(child), self.decision(child));
            let target = self
                .causes
                .context
                .target(&node.target, node.dialect)
                .map_or(Truth::error(), Truth::constant);
            let (permit, deny) = (decision == Decision::Permit, decision == Decision::Deny);
            let verdict =
                Verdict { permit, deny, ..Verdict::indeterminate(decision == Decision::Indeterminate) };
            let lifted = algorithm.lift(&mut Scalar, verdict, target);
            state = algorithm.merge(&mut Scalar, state, lifted);
            if algorithm.is_final(&mut Scalar, state) {
                break;
            }
        }
        reached
    }

    /// How far the request is from making the closest rule at or under a node apply.
    fn distance(&mut self, id: NodeId) -> usize {
        if let Some(&known) = self.distances.get(&id) {
            return known;
        }
        let node = self.causes.policy.node(id);
        let below = node.children().iter().map(|child| self.distance(child.node)).min().unwrap_or(0);
        let distance = self.causes.distance(node) + below;
        self.distances.insert(id, distance);
        distance
    }
}

impl Step {
    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        let (margin, mark) = ("  ".repeat(depth), if self.decides { '*' } else { '-' });
        write!(f, "{margin}{mark} {} {}: {}", self.element, self.id, self.decision)?;
        self.algorithm.iter().try_for_each(|algorithm| write!(f, " by {algorithm}"))?;
        self.place.iter().try_for_each(|place| write!(f, "  ({place})"))?;
        writeln!(f)?;
        for Cause { test, found, near_miss, place } in &self.causes {
            let line = place.as_ref().map(|place| format!("line {}: ", place.line));
            writeln!(f, "{margin}    {}{test}: {found}", line.unwrap_or_default())?;
            near_miss.iter().try_for_each(|near| writeln!(f, "{margin}    near miss: {near}"))?;
        }
        self.children.iter().try_for_each(|child| child.write(f, depth + 1))?;
        let mut counts = [(self.not_shown, "not shown"), (self.not_reached, "not reached")]
            .into_iter()
            .filter(|(count, _)| *count > 0);
        counts.try_for_each(|(count, fate)| writeln!(f, "{margin}  ({count} more {fate})"))
    }
}

/// An indented tree, each line ended. A `*` marks what decided.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.write(f, 0)?;
        self.status.iter().try_for_each(|status| writeln!(f, "status: {status}"))?;
        self.directives.iter().try_for_each(|directive| writeln!(f, "returns {directive}"))
    }
}
