//! Joins documents into one graph without a cycle, in which a shared policy is one node.

mod resolve;

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::catalog::Catalog;
use crate::combine::Algorithm;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::model::{Body, Child, Dialect, Group, Level, NodeId, Policy, in_order_of_use};
use crate::read::{self, Arena, Read, Vocabulary};
use crate::source::{Place, Source, SourceId, Span};

/// The deepest that policy sets and policies may nest, counting through references.
pub const MAX_POLICY_DEPTH: usize = 100;

/// The most policy sets, policies and rules that there may be with every reference written out.
pub const MAX_EXPANDED_NODES: usize = 5_000_000;

pub(crate) fn too_deep() -> Diagnostic {
    Diagnostic::error(
        "limit",
        format!("policy sets nest more than {MAX_POLICY_DEPTH} deep, counting references"),
    )
    .with_help("merge some of the levels")
}

/// What linking gave.
pub(super) struct Linked {
    /// As much as could be read, even if there is a refusal.
    pub policy: Option<Policy>,
    /// The first reason not to use the policy.
    pub refusal: Option<Diagnostic>,
    pub findings: Vec<Diagnostic>,
}

impl Linked {
    pub fn into_policy(self) -> Result<Policy> {
        self.refusal.map_or_else(|| self.policy.ok_or_else(super::no_policy), Err)
    }
}

/// A group with its references written out.
#[derive(Clone, Copy)]
struct Expansion {
    height: usize,
    nodes: usize,
}

#[derive(Default)]
pub(super) struct Linker {
    vocabulary: Vocabulary,
    catalog: Catalog,
    arena: Arena,
    /// With `documents`, by [`SourceId`].
    sources: Vec<Source>,
    documents: Vec<Read>,
    /// The groups of each document by id, once a reference has needed them.
    groups: HashMap<(SourceId, Arc<str>), Vec<NodeId>>,
    /// How many of the arena's nodes `groups` covers.
    indexed: usize,
    expansions: HashMap<NodeId, Expansion>,
    /// The groups being linked, outermost first.
    path: Vec<NodeId>,
    refusals: Vec<Diagnostic>,
    /// How many references have turned out to be broken.
    broken: usize,
}

impl Linker {
    pub fn new(vocabulary: &Vocabulary, catalog: Catalog) -> Self {
        Self { vocabulary: vocabulary.clone(), catalog, ..Self::default() }
    }

    /// Links the policy whose root is `source`'s.
    pub fn file(mut self, source: Source) -> Linked {
        let root = self.read_given(source).and_then(|root| self.link_from(root));
        self.finish(root)
    }

    /// Links the policies of a folder. Its roots are those that no other refers to.
    pub fn folder(
        mut self,
        folder: &Path,
        files: impl Iterator<Item = Result<Source>>,
        algorithm: Option<Algorithm>,
    ) -> Linked {
        let mut tops = Vec::new();
        for file in files {
            match file {
                Ok(source) => tops.extend(self.read_given(source)),
                Err(error) => self.refusals.push(error),
            }
        }
        let referred: HashSet<_> =
            self.arena.references.values().map(|to| (to.level, to.id.clone())).collect();
        // Every file is linked, so that a cycle that no root leads to is found too.
        let mut roots: Vec<_> = tops.into_iter().filter_map(|top| self.link_from(top)).collect();
        roots.retain(|root| {
            let node = &self.arena.nodes[root.index()];
            let is_used =
                node.group().is_some_and(|group| referred.contains(&(group.level, node.id.clone())));
            !is_used || self.refers_to_own_id(*root)
        });
        let root = match (&roots[..], algorithm) {
            ([root], None) => Some(*root),
            ([_, ..], Some(algorithm)) => self.join(folder, &roots, algorithm),
            _ if !self.refusals.is_empty() => None,
            _ => {
                self.refusals.push(self.no_single_root(&roots).at_place(Place::file(folder)));
                None
            }
        };
        self.finish(root)
    }

    /// Links `sources`, which stand for those of `policy`, under the root or roots that it has.
    pub fn again(mut self, policy: &Policy, sources: Vec<Source>) -> Linked {
        let tops: Vec<_> = sources.into_iter().map(|source| self.read_given(source)).collect();
        let (root, top_of) = (policy.node(NodeId::ROOT), |span: Span| *tops.get(span.source.0 as usize)?);
        let root = match root.group().filter(|_| root.span.is_none()) {
            Some(folder) => {
                let roots: Option<Vec<_>> = folder.children.iter().map(|child| top_of(child.span)).collect();
                roots.and_then(|roots| self.join(Path::new(&*root.id), &roots, folder.algorithm))
            }
            None => top_of(root.span).and_then(|top| self.link_from(top)),
        };
        self.finish(root)
    }

    /// Whether the only references to a top node's id are in its own file, to a policy nested there.
    fn refers_to_own_id(&self, top: NodeId) -> bool {
        let (nodes, top) = (&self.arena.nodes, &self.arena.nodes[top.index()]);
        let mut to_it = self.arena.references.iter().filter(|(_, reference)| reference.id == top.id);
        to_it.all(|(node, _)| nodes[node.index()].span.source == top.span.source)
    }

    fn no_single_root(&self, roots: &[NodeId]) -> Diagnostic {
        let file = |root: &NodeId| {
            self.sources[self.arena.nodes[root.index()].span.source.0 as usize].path().display()
        };
        let [first, second, more @ ..] = roots else {
            return Diagnostic::error("no-policy", "the folder holds no XACML policy")
                .with_help("name a policy file, or a folder of them");
        };
        let (count, others) = (roots.len(), if more.is_empty() { "" } else { ", …" });
        let message = format!(
            "the folder holds {count} independent policies: {}, {}{others}",
            file(first),
            file(second)
        );
        Diagnostic::error("several-roots", message).with_help(
            "name one, or say how they are combined with `--combine ALGORITHM`, such as deny-overrides",
        )
    }

    /// Makes the policy set that stands for a folder.
    fn join(&mut self, folder: &Path, roots: &[NodeId], algorithm: Algorithm) -> Option<NodeId> {
        let children =
            roots.iter().map(|&node| Child { node, span: self.arena.nodes[node.index()].span }).collect();
        let group = Group {
            level: Level::PolicySet,
            version: "1.0".into(),
            algorithm,
            children,
            variables: Vec::new(),
        };
        let id = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into();
        let root = self.arena.add(id, Dialect::V3, Span::NONE, Body::Group(group));
        self.link_from(root)
    }

    fn read(&mut self, source: Source) -> usize {
        let document = self.sources.len();
        let (source, read) = read::read(source, SourceId(document as u32), &self.vocabulary, &mut self.arena);
        self.documents.push(read);
        self.sources.push(source);
        document
    }

    /// Reads a file that the user named, in which any error is a refusal.
    fn read_given(&mut self, source: Source) -> Option<NodeId> {
        self.catalog.add_document(&source, self.sources.len());
        let document = self.read(source);
        self.refusals.extend(self.documents[document].first_error().cloned());
        self.documents[document].root
    }

    fn locate(&self, diagnostic: Diagnostic, span: Span) -> Diagnostic {
        diagnostic.at_span(&self.sources, span)
    }

    fn link_from(&mut self, root: NodeId) -> Option<NodeId> {
        self.path.clear();
        let span = self.arena.nodes[root.index()].span;
        self.link(Child { node: root, span }).map(|_| root).map_err(|error| self.refusals.push(error)).ok()
    }

    /// Points the references under a node at their targets, and holds the limits.
    fn link(&mut self, Child { node: id, span }: Child) -> Result<Expansion> {
        let Some(group) = self.arena.nodes[id.index()].group() else {
            return Ok(Expansion { height: 0, nodes: 1 });
        };
        let known = self.expansions.get(&id).copied();
        if self.path.len() + known.map_or(1, |known| known.height) > MAX_POLICY_DEPTH {
            return Err(self.locate(too_deep(), span));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        if let Some(at) = self.path.iter().position(|&outer| outer == id) {
            return Err(self.locate(self.cycle(at), span));
        }
        let (mut children, mut whole) = (group.children.to_vec(), Expansion { height: 1, nodes: 1 });
        self.path.push(id);
        for child in &mut children {
            child.node = self.target_of(child.node)?;
            let Expansion { height, nodes } = self.link(*child)?;
            whole = Expansion { height: whole.height.max(height + 1), nodes: whole.nodes + nodes };
            if whole.nodes > MAX_EXPANDED_NODES {
                let message = format!(
                    "with its references written out, the policy has over {MAX_EXPANDED_NODES} elements"
                );
                let error = Diagnostic::error("limit", message)
                    .with_help("refer to shared policies from fewer places");
                return Err(self.locate(error, child.span));
            }
        }
        self.path.pop();
        if let Body::Group(group) = &mut self.arena.nodes[id.index()].body {
            group.children = children.into();
        }
        self.expansions.insert(id, whole);
        Ok(whole)
    }

    fn cycle(&self, from: usize) -> Diagnostic {
        let cycle = self.path[from..].iter().chain([&self.path[from]]);
        let mut ids = cycle.map(|id| &self.arena.nodes[id.index()].id);
        Diagnostic::error("reference-cycle", format!("the references form a cycle: {}", ids.join(" -> ")))
            .with_help("remove one of them")
    }

    fn finish(self, root: Option<NodeId>) -> Linked {
        let mut findings: Vec<_> =
            self.documents.into_iter().flat_map(|document| document.findings).collect();
        let warnings =
            findings.iter().filter(|finding| finding.severity() == Severity::Warning).cloned().collect();
        findings.extend_from_slice(&self.refusals);
        let is_in_order =
            self.sources.len() == 1 && self.arena.references.is_empty() && self.refusals.is_empty();
        let policy = root.map(|root| {
            let nodes = if is_in_order && root == NodeId::ROOT {
                self.arena.nodes
            } else {
                let mut unplaced: Vec<_> = self.arena.nodes.into_iter().map(Some).collect();
                in_order_of_use(root, |id| unplaced[id.index()].take())
            };
            Policy::from_parts(self.sources, nodes, warnings)
                .with_type_aliases(self.vocabulary.type_aliases())
        });
        Linked { policy, refusal: self.refusals.into_iter().next(), findings }
    }
}
