//! How results name a rule, policy or policy set, and which of them decided a request.

use std::fmt;

use crsr_xacml::edit::Edit;
use crsr_xacml::model::NodeId;
use crsr_xacml::{Decision, Outcome, Pdp, Place, Policy, Request};

use serde::Serialize;

/// A rule, policy or policy set, as its author knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Element {
    /// Its position in its policy.
    #[serde(skip)]
    pub node: NodeId,
    /// `Rule`, `Policy` or `PolicySet`.
    pub kind: &'static str,
    /// Its id, which need not be unique.
    pub id: String,
    /// Where it starts; none for the set that joins a folder.
    #[serde(flatten)]
    pub place: Option<Place>,
}

impl Element {
    pub(crate) fn of(policy: &Policy, node: NodeId) -> Self {
        let own = policy.node(node);
        Self { node, kind: own.element(), id: own.id.to_string(), place: policy.place(own.span) }
    }
}

/// `Rule nurses-read (policy.xml:12:3)`.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.id)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(f, " ({place})"))
    }
}

/// The PDP's answer after `edits`, and the nodes that passed it up, from the root to where it arose.
pub(crate) fn decide_with_path(pdp: &Pdp, edits: &[Edit], request: &Request) -> (Outcome, Vec<NodeId>) {
    let mut decisions = Vec::new();
    let outcome = pdp.observe(edits, request, &mut |node, decision| decisions.push((node, decision)));
    decisions.retain(|(_, decision)| *decision == outcome.decision);
    let agreeing_child = |parent: &NodeId| {
        let uses = decisions
            .iter()
            .flat_map(|&(node, _)| pdp.policy().uses()[node.index()].iter().map(move |used| (used, node)));
        uses.filter(|((above, _), _)| above == parent).min().map(|(_, child)| child)
    };
    let root = (outcome.decision != Decision::NotApplicable).then_some(NodeId::ROOT);
    let path = std::iter::successors(root, agreeing_child).collect();
    (outcome, path)
}
