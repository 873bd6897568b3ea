//! The wires of the nodes that a list of edits changes.

use crsr_xacml::edit::{self, Change, Edit, ExprAt, Piece};
use crsr_xacml::logic::Truth;
use crsr_xacml::model::{Expr, MatchAt, Node, NodeId};
use smallvec::SmallVec;

use crate::gates::{Circuit, Lit};
use crate::listed::Listed;
use crate::wiring::Wiring;

/// A node as a mutant has it.
pub(crate) struct Parts<'a> {
    /// Gives the effect, algorithm and directives.
    pub node: &'a Node,
    pub target: Truth<Lit>,
    pub condition: Truth<Lit>,
    /// Whether a rule has the other effect than `node` says.
    pub flipped: bool,
    pub children: Option<&'a [Piece]>,
}

impl<'a> Parts<'a> {
    pub fn unedited(wiring: &'a Wiring, id: NodeId, flipped: bool) -> Self {
        let node = wiring.policy().node(id);
        Self { node, target: wiring.target(id), condition: wiring.condition(id), flipped, children: None }
    }

    pub fn lowered(circuit: &mut Circuit, node: &'a Node, flipped: bool) -> Self {
        let condition = node.condition().map_or(Truth::constant(true), |expr| circuit.truth(expr));
        Self {
            node,
            target: circuit.target_truth(&node.target, node.dialect),
            condition,
            flipped,
            children: None,
        }
    }
}

pub(crate) fn changed_nodes(edits: &[Edit]) -> impl Iterator<Item = NodeId> {
    edits.iter().filter_map(|edit| if let Edit::Node(id, _) = edit { Some(*id) } else { None })
}

/// Calls `then` with the parts of each node that `edits` change.
pub(crate) fn with_changed<T>(
    circuit: &mut Circuit,
    wiring: &Wiring,
    edits: &[Edit],
    then: impl FnOnce(&mut Circuit, &[(NodeId, Parts<'_>)]) -> T,
) -> T {
    /// Past this, finding each node's changes by a scan costs more than copying the nodes.
    const FEW_EDITS: usize = 8;
    let mut ids: SmallVec<NodeId, 4> = changed_nodes(edits).collect();
    ids.sort();
    ids.dedup();
    let local = |id| Some((id, local_parts(circuit, wiring, id, edits)?));
    if edits.len() <= FEW_EDITS
        && let Some(changed) = ids.into_iter().map(local).collect::<Option<SmallVec<_, 2>>>()
    {
        return then(circuit, &changed);
    }
    let (nodes, flipped) = (edit::edited_nodes(wiring.policy(), edits), edit::flips_all(edits));
    let lowered = nodes.iter().map(|(id, node)| {
        let children = node.group().and_then(|_| edit::children_of(edits, *id));
        (*id, Parts { children, ..Parts::lowered(circuit, node, flipped) })
    });
    let changed: Vec<_> = lowered.collect();
    then(circuit, &changed)
}

/// A node's parts without copying it, if the edits change its target and its condition once at most
/// and leave its algorithm, variables and directives alone.
pub(crate) fn local_parts<'a>(
    circuit: &mut Circuit,
    wiring: &'a Wiring,
    id: NodeId,
    edits: &'a [Edit],
) -> Option<Parts<'a>> {
    let mut parts = Parts::unedited(wiring, id, edit::flips_all(edits));
    let (mut target, mut condition) = (None, None);
    let formula = &wiring.node(id).target;
    let path = |at: &MatchAt| [at.any_of, at.all_of, at.index];
    for change in edit::changes_to(edits, id) {
        let (part, truth) = match change {
            Change::FlipEffect => {
                parts.flipped = !parts.flipped;
                continue;
            }
            Change::SetChildren(pieces) => {
                parts.children = Some(pieces);
                continue;
            }
            Change::SetTarget(new) => (&mut target, circuit.target_truth(new, parts.node.dialect)),
            Change::RemoveMatch(at) => {
                (&mut target, formula.with(circuit, &path(at)[..formula.emptied(&path(at))], None))
            }
            Change::ReplaceMatch(at, new) => {
                let new = circuit.match_truth(new);
                (&mut target, formula.with(circuit, &path(at), Some(new)))
            }
            Change::SetCondition(new) => {
                (&mut condition, new.as_ref().map_or(Truth::constant(true), |new| circuit.truth(new)))
            }
            Change::ReplaceExpr(at, new) => {
                (&mut condition, condition_with(circuit, wiring, id, at, Some(new))?)
            }
            Change::RemoveOperand(at) => (&mut condition, condition_with(circuit, wiring, id, at, None)?),
            Change::SetAlgorithm(_)
            | Change::RemoveDirective(_)
            | Change::FlipDirective(_)
            | Change::AddDirective(_) => return None,
        };
        if part.replace(truth).is_some() {
            return None;
        }
    }
    Some(Parts {
        target: target.unwrap_or(parts.target),
        condition: condition.unwrap_or(parts.condition),
        ..parts
    })
}

/// A rule's condition with one part replaced or dropped; none if the part is in a variable.
fn condition_with(
    circuit: &mut Circuit,
    wiring: &Wiring,
    id: NodeId,
    at: &ExprAt,
    new: Option<&Expr>,
) -> Option<Truth<Lit>> {
    let formula = wiring.node(id).condition.as_ref().filter(|_| at.variable.is_none())?;
    let (steps, is_listed) = formula.reach(&at.path);
    let (to_leaf, within_leaf) = at.path.split_at(steps);
    let leaf = ExprAt { variable: None, path: to_leaf.into() }.find(wiring.policy().node(id))?;
    if let (Some(listed), &[position, member]) = (Listed::of(leaf).filter(|_| is_listed), within_leaf)
        && position as usize == listed.position
        && new.is_none_or(|new| new.constant().is_some())
    {
        let new = new.map(|new| circuit.truth(&listed.against(new)));
        return Some(formula.with(circuit, &[to_leaf, &[member]].concat(), new));
    }
    let new = edit::replaced(leaf, &[(within_leaf, new)]).map(|new| circuit.truth(&new));
    Some(formula.with(circuit, to_leaf, new))
}
