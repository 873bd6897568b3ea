//! Checks that edits, written as XML and read back, give the policy that the PDP evaluates for them.

use crsr_mutate::xml;
use crsr_xacml::Policy;
use crsr_xacml::edit::{self, Edit, Piece};
use crsr_xacml::fragment::Writer;
use crsr_xacml::model::{Dialect, Node, NodeId};

/// Everything that `policy` says after `edits`, a line for each part of each use of a node.
pub fn outline(policy: &Policy, edits: &[Edit]) -> Vec<String> {
    let edited = edit::edited_nodes(policy, edits);
    let writer = Writer::new(Dialect::V3, "");
    let existing = |id: NodeId| {
        (Some(id), edited.iter().find(|(known, _)| *known == id).map_or(policy.node(id), |(_, node)| node))
    };
    let mut lines = Vec::new();
    let mut pending: Vec<(usize, (Option<NodeId>, &Node))> = vec![(0, existing(NodeId::ROOT))];
    while let Some((depth, (id, node))) = pending.pop() {
        lines.extend([format!("{depth} {node}"), writer.target(&node.target)]);
        lines.extend(node.directives.iter().map(|one| {
            let assigned: Vec<_> = one.assignments.iter().map(|a| (&a.id, writer.expr(&a.expr))).collect();
            format!("{} {} {} {assigned:?}", one.kind, one.id, one.effect)
        }));
        if let Some(rule) = node.rule() {
            lines.push(
                (if id.is_some() && edit::flips_all(edits) { !rule.effect } else { rule.effect }).to_string(),
            );
            lines.extend(rule.condition.iter().map(|condition| writer.expr(condition)));
        }
        let (Some(id), Some(group)) = (id, node.group()) else { continue };
        lines.push(format!("{:?}", group.algorithm));
        for (index, variable) in (0..).zip(&group.variables) {
            lines.push(writer.expr(&edit::edited_expr(
                variable.expr(),
                Some(index),
                edit::changes_to(edits, id),
            )));
        }
        let old = |at: u32| existing(group.children[at as usize].node);
        let children: Vec<_> = match edit::children_of(edits, id) {
            None => (0..group.children.len() as u32).map(old).collect(),
            Some(pieces) => pieces
                .iter()
                .flat_map(|piece| match piece {
                    Piece::Keep(range) => range.clone().map(old).collect(),
                    Piece::New(rule) => vec![(None, &**rule)],
                })
                .collect(),
        };
        pending.extend(children.into_iter().rev().map(|child| (depth + 1, child)));
    }
    lines
}

/// Writes `edits`, reads the result, checks that it is what they mean, and gives it.
pub fn written_and_read(policy: &Policy, edits: &[Edit], name: &str) -> Policy {
    let read = crsr_testkit::reloaded(policy, xml::apply(policy, edits));
    let (found, meant) = (outline(&read, &[]), outline(policy, edits));
    assert_eq!(found.iter().zip(&meant).find(|(a, b)| a != b), None, "{name}");
    assert_eq!(found.len(), meant.len(), "{name}");
    read
}
