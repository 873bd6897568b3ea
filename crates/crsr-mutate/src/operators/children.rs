//! Operators that remove, add or move one child of a group.

use crsr_xacml::Span;
use crsr_xacml::combine::Algorithm;
use crsr_xacml::edit::{Change, Piece};
use crsr_xacml::model::{Body, Effect, Node, NodeId};

use super::{Seeder, Site, Sites};
use crate::Operator;
use crate::id::Occurrences;

/// The change to these children, without the empty ranges.
pub(super) fn keeping<const N: usize>(pieces: [Piece; N]) -> Change {
    let is_empty = |piece: &Piece| matches!(piece, Piece::Keep(range) if range.is_empty());
    Change::SetChildren(pieces.into_iter().filter(|piece| !is_empty(piece)).collect())
}

impl Sites<'_> {
    /// Whether `span` holds a nested policy that is also referred to, which would dangle without it.
    fn is_needed_text(&self, span: Span) -> bool {
        let shared = self.shared.get_or_init(|| {
            let shared = self.policy.nodes().filter(|(id, _)| self.policy.uses()[id.index()].len() > 1);
            shared.map(|(_, node)| node.span).collect()
        });
        shared.range(Span { end: span.start, ..span }..Span { start: span.end, ..span }).next().is_some()
    }

    /// The site of each child of `parent`. A policy may be the child of several sets, or twice of one.
    pub(super) fn child_sites(&self, parent: NodeId) -> impl Iterator<Item = Site> {
        let mut seen = Occurrences::default();
        self.policy.node(parent).children().iter().map(move |child| {
            let key = match self.policy.node(child.node).body {
                Body::Rule(_) => self.names.key(child.node),
                _ => seen.next(self.names.scope(parent).number(self.names.scope(child.node).0)),
            };
            Site { node: child.node, span: child.span, key }
        })
    }
}

impl Seeder<'_, '_> {
    pub(super) fn remove_children(&mut self) {
        let end = self.node.children().len() as u32;
        for (at, site) in (0..).zip(self.sites.child_sites(self.whole.node)) {
            if !self.sites.is_needed_text(site.span) {
                self.push(site, keeping([0..at, at + 1..end].map(Piece::Keep)));
            }
        }
    }

    pub(super) fn add_rules(&mut self) {
        let end = self.node.children().len() as u32;
        for (at, site) in (0..).zip(self.sites.child_sites(self.whole.node)) {
            let added = Piece::New(Box::new(self.altered_copy(self.sites.policy.node(site.node))));
            self.push(site, keeping([Piece::Keep(0..at), added, Piece::Keep(at..end)]));
        }
    }

    /// A rule as if pasted: for a sibling of one of its values, or failing that with the other effect.
    fn altered_copy(&self, rule: &Node) -> Node {
        let mut copy = Node {
            id: [&rule.id, "-copy"].concat().into(),
            target: rule.target.clone(),
            directives: Vec::new(),
            body: rule.body.clone(),
            ..*rule
        };
        let changed = rule.target.matches().find_map(|(at, _)| Some((at, self.sibling(&rule.target, at)?)));
        match (changed, &mut copy.body) {
            (Some((at, value)), _) => {
                let all_of = &mut copy.target.any_ofs[at.any_of as usize].all_ofs[at.all_of as usize];
                all_of.matches[at.index as usize].value = value;
            }
            (None, Body::Rule(rule)) => rule.effect = !rule.effect,
            (None, _) => {}
        }
        copy
    }

    /// Under first-applicable, lets the first rule of one effect that follows the other overtake it.
    pub(super) fn move_rule_forward(&mut self) {
        let moved = if self.operator == Operator::Fpr { Effect::Permit } else { Effect::Deny };
        let children = self.node.children();
        let first_from = |from: usize, effect| {
            let effect_at =
                |at: usize| self.sites.policy.node(children[at].node).rule().map(|rule| rule.effect);
            (from..children.len()).find(|&at| effect_at(at) == Some(effect))
        };
        if self.node.group().is_some_and(|group| group.algorithm == Algorithm::FirstApplicable)
            && let Some(to) = first_from(0, !moved)
            && let Some(from) = first_from(to, moved)
        {
            let site = self.sites.site(children[from].node);
            let (to, from, end) = (to as u32, from as u32, children.len() as u32);
            self.push(site, keeping([0..to, from..from + 1, to..from, from + 1..end].map(Piece::Keep)));
        }
    }
}
