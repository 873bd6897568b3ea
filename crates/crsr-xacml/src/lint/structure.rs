//! Lints about policies, rules and variables as wholes.

use foldhash::{HashMap, HashSet};

use super::Lints;
use crate::model::{Attribute, Effect, Expr, ExprKind, Level, Node, NodeId};
use crate::names::{ACTION, ENVIRONMENT, RESOURCE, last_part};

/// A category of the author's own may well be a subject.
fn is_of_subject(attribute: &Attribute) -> bool {
    ![RESOURCE, ACTION, ENVIRONMENT].contains(&attribute.name.category())
        || last_part(attribute.name.id()).starts_with("subject")
}

/// Whether the node's own target or condition reads something about a subject.
fn tests_subject(node: &Node) -> bool {
    let reads_subject = |condition: &Expr| condition.attributes().iter().any(|read| is_of_subject(read));
    node.target.matches().any(|(_, test)| is_of_subject(&test.attribute.attribute))
        || node.condition().is_some_and(reads_subject)
}

impl Lints<'_> {
    /// A rule's id is its own within its policy. Versions of one policy may share an id, in separate files.
    pub(super) fn duplicate_ids(&mut self) {
        let policy = self.policy;
        let mut first_with = HashMap::default();
        for (id, node) in policy.nodes().filter(|(_, node)| !node.id.is_empty() && !node.span.is_none()) {
            let version = match (node.group(), node.rule()) {
                (Some(group), _) => &*group.version,
                (_, Some(_)) => "",
                _ => continue,
            };
            let scope = node.rule().and(policy.parent(id));
            let keys = [(Some(node.span.source), ""), (None, version)]
                .map(|within| (node.element(), &node.id, scope, within));
            let first = keys
                .map(|key| *first_with.entry(key).or_insert(node.span))
                .into_iter()
                .find(|first| *first != node.span);
            if let Some(first) = first {
                let message =
                    format!("{node} has the same id as the one {}", self.whereabouts(first, node.span));
                let help = "give it an id of its own; some engines refuse duplicates";
                self.warn(node.span, "duplicate-id", message, help);
            }
        }
    }

    pub(super) fn empty_groups(&mut self) {
        for (_, node) in self.policy.nodes() {
            if let Some(group) = node.group().filter(|group| group.children.is_empty()) {
                let members = if group.level == Level::Policy { "rules" } else { "policies" };
                let help = format!("add its {members}, or remove it");
                self.warn(node.span, "empty-policy", format!("{node} has no {members}"), help);
            }
        }
    }

    pub(super) fn unused_variables(&mut self) {
        let policy = self.policy;
        for (_, node) in policy.nodes() {
            let Some(group) = node.group().filter(|group| !group.variables.is_empty()) else { continue };
            let rules = group.children.iter().map(|child| policy.node(child.node));
            // A rule with an error in it may have been the one to use the variable.
            if rules.clone().any(|rule| rule.rule().is_none()) {
                continue;
            }
            let used = rules.chain([node]).flat_map(Node::parts).filter_map(|part| match &part.kind {
                ExprKind::Variable(variable) => Some(&variable.id),
                _ => None,
            });
            let used: HashSet<_> = used.collect();
            for variable in group.variables.iter().filter(|variable| !used.contains(&variable.id)) {
                let message = format!("the variable {} is never used", variable.id);
                let help = "refer to it in a <Condition>, or remove it";
                self.warn(variable.span, "unused-variable", message, help);
            }
        }
    }

    /// Follows every way down from the root on which nothing has yet tested a subject.
    pub(super) fn permits_without_subject(&mut self) {
        let policy = self.policy;
        let (mut pending, mut seen) = (vec![NodeId::ROOT], HashSet::default());
        while let Some(id) = pending.pop() {
            let node = policy.node(id);
            if !seen.insert(id) || tests_subject(node) {
                continue;
            }
            pending.extend(node.children().iter().map(|child| child.node));
            let children = node.children().iter().map(|child| policy.node(child.node));
            let rules = children.filter_map(|child| Some((child, child.rule()?)));
            let is_deny_list =
                rules.clone().any(|(node, rule)| rule.effect == Effect::Deny && tests_subject(node));
            for (node, rule) in
                rules.filter(|(node, rule)| rule.effect == Effect::Permit && !tests_subject(node))
            {
                let permits_the_rest =
                    is_deny_list && node.target.any_ofs.is_empty() && rule.condition.is_none();
                if !permits_the_rest {
                    let message =
                        format!("{node} permits anyone: neither it nor a target above it tests the subject");
                    let help = "unless that is meant, add a match on the subject's role or id";
                    self.warn(node.span, "permit-without-subject", message, help);
                }
            }
        }
    }
}
