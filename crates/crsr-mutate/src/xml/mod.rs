//! Writes edits into the policy's own text, so that a mutant or a patch differs only where it must.
//!
//! Each edited node is compared with its original, part by part, and only the parts that differ are
//! written. The edited nodes are those that the PDP evaluates, so the two cannot disagree on what a
//! list of edits means. The spans of new parts are hints at most: they may come from another file.

mod children;
mod expr;
mod list;
mod patch;
mod tag;
mod target;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crsr_xacml::edit::{self, Edit};
use crsr_xacml::model::{Body, Dialect, Directive, DirectiveKind, Effect, Group, Level, Node, NodeId};
use crsr_xacml::{Policy, SourceId, Span};

use patch::Patch;

/// What comes before a target, a condition or the first rule that is added.
const HEADING: [&str; 5] = ["Description", "PolicyIssuer", "PolicyDefaults", "PolicySetDefaults", "Target"];

/// The whole text of each file that `edits` change, in order of source.
///
/// Edits to the set that joins a folder of policies are left out, since no file holds it.
pub fn apply(policy: &Policy, edits: &[Edit]) -> Vec<(SourceId, String)> {
    let edited = edit::edited_nodes(policy, edits);
    let flip_all = edit::flips_all(edits);
    let mut changed: BTreeMap<_, _> =
        policy.rules().filter(|_| flip_all).map(|(id, node, _)| (id, node)).collect();
    changed.extend(edited.iter().map(|(id, node)| (*id, node)));
    let mut changed: Vec<_> = changed.into_iter().filter(|(_, node)| !node.span.is_none()).collect();
    // Inner nodes first, so that a child that moves takes its own changes with it.
    changed.sort_by_key(|(_, node)| (node.span.source, Reverse(node.span.start)));
    let files = changed.chunk_by(|(_, a), (_, b)| a.span.source == b.span.source).filter_map(|nodes| {
        let span = nodes[0].1.span;
        let mut patch = Patch::new(policy.source(span)?.text());
        for &(id, new) in nodes {
            patch.node(id, policy.node(id), new, edits, flip_all);
        }
        Some((span.source, patch.finish()?))
    });
    files.collect()
}

fn holds(outer: &Span, inner: Span) -> bool {
    outer.range().contains(&(inner.start as usize))
}

impl Patch<'_> {
    fn node(&mut self, id: NodeId, old: &Node, new: &Node, edits: &[Edit], flip_all: bool) {
        self.dialect = old.dialect;
        let mut added = Vec::from_iter(self.target(old, &new.target));
        match (&old.body, &new.body) {
            (Body::Rule(was), Body::Rule(now)) => {
                self.effect(old.span, "Effect", was.effect, if flip_all { !now.effect } else { now.effect });
                added.extend(self.condition(old.span, was, now.condition.as_ref()));
            }
            (Body::Group(was), Body::Group(now)) => {
                self.algorithm(old, was, now);
                for (index, variable) in (0..).zip(&was.variables) {
                    let now = edit::edited_expr(variable.expr(), Some(index), edit::changes_to(edits, id));
                    self.expr(variable.span, variable.expr(), &now);
                }
                if let Some(pieces) = edit::children_of(edits, id) {
                    added.extend(self.children(old, pieces));
                }
            }
            _ => {}
        }
        self.add_children(old.span, &HEADING, &added);
        self.directives(old, new);
    }

    fn effect(&mut self, element: Span, attribute: &str, old: Effect, new: Effect) {
        if old != new {
            self.set_attribute(element, attribute, &new.to_string());
        }
    }

    fn algorithm(&mut self, node: &Node, old: &Group, new: &Group) {
        if old.algorithm != new.algorithm {
            let [own, other] = match old.level {
                Level::Policy => ["RuleCombiningAlgId", "PolicyCombiningAlgId"],
                Level::PolicySet => ["PolicyCombiningAlgId", "RuleCombiningAlgId"],
            };
            let name = if self.tag(node.span).value_of(own).is_some() { own } else { other };
            self.set_attribute(node.span, name, &new.algorithm.uri(old.level));
        }
    }

    /// Adds `directive` after the last of its kind, or else in a list of its own, obligations before advice.
    fn add_directive(&mut self, node: &Node, directive: &Directive) {
        let children = tag::children(self.text, node.span);
        if let Some(last) = node.directives.iter().rfind(|other| other.kind == directive.kind)
            && let Some(&list) = children.iter().find(|list| holds(list, last.span))
        {
            return self.insert_after(last.span, &self.layout(list, last.span).writer().directive(directive));
        }
        let list = self.tag(node.span).qualify(match (directive.kind, node.dialect) {
            (DirectiveKind::Advice, _) => "AdviceExpressions",
            (_, Dialect::V3) => "ObligationExpressions",
            _ => "Obligations",
        });
        let (outer, inner) = (self.layout_within(node.span), self.layout_within(node.span).inner());
        let xml = [&inner.line_start, &inner.writer().directive(directive), &outer.line_start]
            .map(String::as_str)
            .concat();
        let names = children.iter().map(|&child| self.tag(child).name());
        let earlier: Vec<_> = names.filter(|&name| name != "AdviceExpressions").collect();
        self.add_children(node.span, &earlier, &[format!("<{list}>{xml}</{list}>")]);
    }

    /// A list that loses its last obligation or advice goes too, since it may not be empty.
    fn directives(&mut self, old: &Node, new: &Node) {
        let (added, kept): (Vec<_>, Vec<_>) = new.directives.iter().partition(|now| now.span.is_none());
        added.into_iter().for_each(|directive| self.add_directive(old, directive));
        let mut remaining = kept.into_iter().peekable();
        let mut removed = Vec::new();
        for was in &old.directives {
            let attribute = if was.kind == DirectiveKind::Obligation { "FulfillOn" } else { "AppliesTo" };
            match remaining.next_if(|now| now.span == was.span) {
                Some(now) => self.effect(was.span, attribute, was.effect, now.effect),
                None => removed.push(was.span),
            }
        }
        for span in removed {
            let list = tag::children(self.text, old.span).into_iter().find(|list| holds(list, span));
            self.delete(
                list.filter(|list| !new.directives.iter().any(|kept| holds(list, kept.span))).unwrap_or(span),
            );
        }
    }
}
