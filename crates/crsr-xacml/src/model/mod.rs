//! One model for XACML 1.0, 1.1, 2.0 and 3.0 policies, with source spans.
//!
//! A policy is a graph: a referenced policy or a variable is one element however often it is used.
//! Equality and hashing of expressions and matches ignore spans.

mod expr;
mod node;
mod target;

pub use expr::{Attribute, AttributeUse, Expr, ExprKind, Variable};
pub use node::{
    Assignment, Body, Child, Dialect, Directive, DirectiveKind, Effect, Group, Level, Node, NodeId, Rule,
};
pub use target::{AllOf, AnyOf, Match, MatchAt, Target};

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::request::Request;
use crate::source::{Place, Source, Span};
use crate::value::{DataType, Value};

/// The places where a node is used: each parent, with the node's position among its children.
pub type Uses = smallvec::SmallVec<(NodeId, u32), 1>;

/// A root policy or policy set with everything that it refers to. Cloning is cheap.
///
/// Nodes are in document order, a referenced one where it is first used, so the root is the first.
#[derive(Clone, Debug)]
pub struct Policy {
    sources: Arc<[Source]>,
    nodes: Arc<[Node]>,
    uses: Arc<[Uses]>,
    warnings: Arc<[Diagnostic]>,
    /// Each vendor's type that is read as a standard one, with that type.
    type_aliases: Arc<[(DataType, DataType)]>,
}

impl Policy {
    /// Assembles what a reader made: well-typed nodes without a cycle, in document order.
    pub fn from_parts(sources: Vec<Source>, nodes: Vec<Node>, warnings: Vec<Diagnostic>) -> Self {
        let mut uses = vec![Uses::new(); nodes.len()];
        for (parent, node) in (0..).zip(&nodes) {
            for (position, child) in (0..).zip(node.children()) {
                uses[child.node.index()].push((NodeId(parent), position));
            }
        }
        Self {
            sources: sources.into(),
            nodes: nodes.into(),
            uses: uses.into(),
            warnings: warnings.into(),
            type_aliases: Arc::default(),
        }
    }

    /// The part of this policy that has `root` at its top, with the same sources and warnings.
    pub(crate) fn rooted_at(&self, root: NodeId) -> Self {
        let nodes = in_order_of_use(root, |id| Some(self.node(id).clone()));
        let Self { nodes, uses, .. } = Self::from_parts(Vec::new(), nodes, Vec::new());
        Self { nodes, uses, ..self.clone() }
    }

    pub(crate) fn with_type_aliases(self, aliases: Vec<(DataType, DataType)>) -> Self {
        Self { type_aliases: aliases.into(), ..self }
    }

    /// Gives values of a vendor's type the standard type that the policy's [`Extensions`](crate::Extensions) map it to.
    pub fn adapt(&self, request: &mut Request) -> Result<()> {
        for (vendors, standard) in self.type_aliases.iter() {
            for held in request.attributes.iter_mut().filter(|held| held.data_type == *vendors) {
                held.data_type = standard.clone();
                for value in &mut held.values {
                    *value = Value::parse(standard, &value.to_string())?;
                }
            }
        }
        Ok(())
    }

    /// The node with this id.
    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// Every policy set, policy and rule, in document order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + ExactSizeIterator + Clone {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    /// Every rule, in document order.
    pub fn rules(&self) -> impl Iterator<Item = (NodeId, &Node, &Rule)> {
        self.nodes().filter_map(|(id, node)| Some((id, node, node.rule()?)))
    }

    /// For each node, by its index, every parent that uses it and its position there.
    pub fn uses(&self) -> &[Uses] {
        &self.uses
    }

    /// The parent of a node; of a shared one, the first.
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.uses[id.index()].first().map(|&(parent, _)| parent)
    }

    /// Every obligation and advice, in document order.
    pub fn directives(&self) -> impl Iterator<Item = &Directive> {
        self.nodes.iter().flat_map(|node| &node.directives)
    }

    /// Every attribute that the policy reads, once, in document order.
    pub fn attributes(&self) -> Vec<Arc<Attribute>> {
        let mut found = indexmap::IndexSet::<_, foldhash::fast::RandomState>::default();
        self.nodes
            .iter()
            .for_each(|node| node.visit_attributes(&mut |used| _ = found.insert(&used.attribute)));
        found.into_iter().cloned().collect()
    }

    /// The files that the policy was read from.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The file that holds `span`, unless it is [`Span::NONE`].
    pub fn source(&self, span: Span) -> Option<&Source> {
        self.sources.get(span.source.0 as usize)
    }

    /// Where `span` starts.
    pub fn place(&self, span: Span) -> Option<Place> {
        Some(self.source(span)?.place(span.start as usize))
    }

    /// Gives `diagnostic` the place and excerpt of `span`.
    pub fn locate(&self, diagnostic: Diagnostic, span: Span) -> Diagnostic {
        diagnostic.at_span(&self.sources, span)
    }

    /// What the reader accepted although the schema or the standard does not.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Why each reference that could not be used is broken.
    pub fn broken(&self) -> impl Iterator<Item = &Diagnostic> {
        self.nodes.iter().filter_map(|node| match &node.body {
            Body::Broken(cause) => Some(cause),
            _ => None,
        })
    }

    /// Refuses a policy with a broken reference: a score or a proof about part of it would be wrong.
    pub fn require_whole(&self) -> Result<()> {
        self.broken().next().map_or(Ok(()), |cause| Err(cause.clone()))
    }
}

/// The nodes that `root` leads to, renumbered in document order, each where it is first used.
///
/// `fetch` is asked for each node once.
pub(crate) fn in_order_of_use(root: NodeId, mut fetch: impl FnMut(NodeId) -> Option<Node>) -> Vec<Node> {
    let (mut renumbered, mut ordered, mut pending) = (foldhash::HashMap::default(), Vec::new(), vec![root]);
    while let Some(id) = pending.pop() {
        if !renumbered.contains_key(&id)
            && let Some(node) = fetch(id)
        {
            renumbered.insert(id, NodeId(ordered.len() as u32));
            pending.extend(node.children().iter().rev().map(|child| child.node));
            ordered.push(node);
        }
    }
    for node in &mut ordered {
        if let Body::Group(group) = &mut node.body {
            Arc::make_mut(&mut group.children)
                .iter_mut()
                .for_each(|child| child.node = renumbered[&child.node]);
        }
    }
    ordered
}
