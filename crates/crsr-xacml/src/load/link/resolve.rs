//! Finds what a reference means: a policy in its own file, or else the root of another file.

use std::fmt::Display;

use itertools::Itertools;

use super::Linker;
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::load::catalog::{Entry, State};
use crate::load::reference::{self, Reference};
use crate::model::{Body, NodeId};
use crate::read::MAX_SUGGESTIONS;
use crate::source::{Source, Span};

/// The latest of the accepted `candidates`, and any other that has the same version.
fn latest<'a, T>(
    reference: &Reference,
    candidates: impl Iterator<Item = (&'a str, T)>,
) -> Option<(T, Option<T>)> {
    let accepted = candidates.filter(|(version, _)| reference.accepts(version));
    let mut accepted = accepted.sorted_by(|a, b| reference::order(b.0, a.0));
    let (version, best) = accepted.next()?;
    let rival = accepted.next().filter(|(other, _)| reference::order(version, other).is_eq());
    Some((best, rival.map(|(_, rival)| rival)))
}

impl Linker {
    /// The node that `id` stands for. A reference that cannot be used stays, and is given its cause.
    pub(super) fn target_of(&mut self, id: NodeId) -> Result<NodeId> {
        let Some(reference) = self.arena.references.get(&id).cloned() else { return Ok(id) };
        let span = self.arena.nodes[id.index()].span;
        if let Some(nested) = self.in_own_file(&reference, span)? {
            return Ok(nested);
        }
        Ok(self.in_catalog(&reference, span)?.unwrap_or_else(|cause| {
            self.arena.nodes[id.index()].body = Body::Broken(cause);
            self.broken += 1;
            id
        }))
    }

    fn in_own_file(&mut self, reference: &Reference, span: Span) -> Result<Option<NodeId>> {
        let nodes = &self.arena.nodes;
        for (index, node) in
            nodes.iter().enumerate().skip(self.indexed).filter(|(_, node)| node.group().is_some())
        {
            self.groups.entry((node.span.source, node.id.clone())).or_default().push(NodeId(index as u32));
        }
        self.indexed = nodes.len();
        // The file's root is left to the catalog, where another version of it may be.
        let root = self.documents[span.source.0 as usize].root;
        let named = self.groups.get(&(span.source, reference.id.clone())).into_iter().flatten();
        let candidates = named.filter(|id| Some(**id) != root).filter_map(|&id| {
            let group = nodes[id.index()].group().filter(|group| group.level == reference.level)?;
            Some((&*group.version, id))
        });
        match latest(reference, candidates) {
            Some((first, Some(second))) => {
                let place = |id: NodeId| {
                    self.sources[span.source.0 as usize].place(nodes[id.index()].span.start as usize)
                };
                Err(self.locate(ambiguous(reference, place(first), place(second)), span))
            }
            found => Ok(found.map(|(id, _)| id)),
        }
    }

    /// The outer error refuses the whole policy; the inner one breaks only this reference.
    fn in_catalog(&mut self, reference: &Reference, span: Span) -> Result<Result<NodeId>> {
        self.catalog.search(&reference.id);
        let entries = self.catalog.entries.get(&reference.id).map_or_default(Vec::as_slice);
        let candidates = entries.iter().enumerate().filter(|(_, entry)| entry.level == reference.level);
        let index = match latest(reference, candidates.map(|(index, entry)| (&*entry.version, index))) {
            None => return Ok(Err(self.locate(self.unresolved(reference), span))),
            Some((index, None)) => index,
            Some((first, Some(second))) => {
                let [first, second] = [first, second].map(|index| entries[index].path.display());
                return Err(self.locate(ambiguous(reference, first, second), span));
            }
        };
        Ok(self.document_of(reference, index).and_then(|document| {
            let read = &self.documents[document];
            match (read.root, read.first_error()) {
                (Some(root), error) if error.is_none_or(|error| self.refusals.contains(error)) => Ok(root),
                (_, error) => Err(error.cloned().unwrap_or_else(|| self.unresolved(reference))),
            }
        }))
    }

    /// Reads a catalog entry's file, unless that has been done.
    fn document_of(&mut self, reference: &Reference, index: usize) -> Result<usize> {
        let next = self.sources.len();
        let Some(entries) = self.catalog.entries.get_mut(&reference.id) else {
            return Err(self.unresolved(reference));
        };
        let entry = &mut entries[index];
        match &entry.state {
            State::Document(document) => return Ok(*document),
            State::OnDisk => entry.state = State::InMemory(Source::read(&entry.path)?),
            State::InMemory(_) => {}
        }
        if let State::InMemory(source) = std::mem::replace(&mut entry.state, State::Document(next)) {
            self.read(source);
        }
        Ok(next)
    }

    fn unresolved(&self, reference: &Reference) -> Diagnostic {
        let catalog = &self.catalog;
        let candidates = catalog.ids().take_while(|_| self.broken < MAX_SUGGESTIONS);
        let ids = candidates.map(|id| &**id).sorted();
        let help = match catalog.entries.get(&reference.id).and_then(|entries| entries.first()) {
            Some(Entry { path, level, .. }) if *level != reference.level => {
                format!("{} holds a {level:?} with that id; use <{level:?}IdReference>", path.display())
            }
            Some(other) => format!("{} holds version {}", other.path.display(), other.version),
            None => {
                let is_slip = |near: &&str| {
                    strsim::damerau_levenshtein(&near.to_lowercase(), &reference.id.to_lowercase()) <= 2
                };
                let near = nearest(&reference.id, ids).filter(is_slip);
                let hint = match (near, catalog.unreadable()) {
                    (Some(near), _) => format!(", or did you mean {near:?}?"),
                    (_, Some(place)) => format!("; or mend {place}, which could not be read"),
                    _ => String::new(),
                };
                format!("give the folder that holds it with `--refs PATH`{hint}")
            }
        };
        Diagnostic::error("unresolved-reference", format!("the {reference} was not found")).with_help(help)
    }
}

fn ambiguous(reference: &Reference, first: impl Display, second: impl Display) -> Diagnostic {
    Diagnostic::error(
        "ambiguous-reference",
        format!("{first} and {second} both claim to be the {reference}, with one version"),
    )
    .with_help("remove one, change its id or Version, or narrow the search with `--refs PATH`")
}
