//! A request's content as a flat list of nodes in document order, the document node first.

use std::borrow::Cow;
use std::ops::Range;

use compact_str::CompactString;

use crate::diagnostic::Result;
use crate::source::Source;
use crate::xml::{Cursor, Token, without_declaration};

const WRAPPER: [&str; 2] = ["<d>", "</d>"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Element,
    Attribute,
    Text,
}

pub(super) struct Node {
    pub kind: Kind,
    pub name: CompactString,
    /// Index of its prefix and namespace in the tree's list.
    binding: usize,
    text: CompactString,
    pub parent: usize,
    /// The index after its last attribute or descendant.
    end: usize,
}

pub(super) struct Tree {
    source: Source,
    pub nodes: Vec<Node>,
    bindings: Vec<(String, String)>,
}

impl Tree {
    pub fn parse(xml: &str) -> Result<Self> {
        let source =
            Source::new("", [WRAPPER[0], without_declaration(xml).trim_ascii(), WRAPPER[1]].concat());
        let mut builder = Builder { nodes: Vec::new(), bindings: vec![Default::default()], open: 0 };
        builder.read(&source)?;
        Ok(Self { source, nodes: builder.nodes, bindings: builder.bindings })
    }

    /// The text that it was parsed from.
    #[cfg_attr(not(feature = "xpath"), expect(dead_code, reason = "only the engine parses it again"))]
    pub fn xml(&self) -> &str {
        &self.source.text()[WRAPPER[0].len()..self.source.text().len() - WRAPPER[1].len()]
    }

    /// The attributes and descendants of a node.
    pub fn below(&self, node: usize) -> Range<usize> {
        node + 1..self.nodes[node].end
    }

    pub fn namespace(&self, node: &Node) -> &str {
        &self.bindings[node.binding].1
    }

    /// The namespace of the first name that has `prefix`.
    pub fn namespace_of(&self, prefix: &str) -> Option<&str> {
        self.bindings.iter().find(|(known, _)| known == prefix).map(|(_, uri)| &**uri)
    }

    /// A node's text; an element's is that of all its descendants.
    pub fn string_value(&self, node: usize) -> Cow<'_, str> {
        match &self.nodes[node] {
            Node { kind: Kind::Element, .. } => self.nodes[self.below(node)]
                .iter()
                .filter(|below| below.kind == Kind::Text)
                .map(|below| &*below.text)
                .collect(),
            other => Cow::Borrowed(&other.text),
        }
    }
}

struct Builder {
    nodes: Vec<Node>,
    bindings: Vec<(String, String)>,
    /// The element being read.
    open: usize,
}

impl Builder {
    fn push(&mut self, kind: Kind, name: &str, binding: usize, text: &str) {
        let end = self.nodes.len() + 1;
        self.nodes.push(Node { kind, name: name.into(), binding, text: text.into(), parent: self.open, end });
    }

    fn binding(&mut self, prefix: &str, uri: &str) -> usize {
        // Only the latest few are searched, so that time stays linear; a repeat does no harm.
        let mut recent = self.bindings.iter().rev().take(16);
        let age = recent.position(|known| known.0 == prefix && known.1 == uri).unwrap_or_else(|| {
            self.bindings.push((prefix.to_owned(), uri.to_owned()));
            0
        });
        self.bindings.len() - 1 - age
    }

    fn read(&mut self, source: &Source) -> Result<()> {
        let (mut cursor, _) = Cursor::open(source)?;
        self.push(Kind::Element, "", 0, "");
        while cursor.depth() > 0 {
            let ahead = &source.text()[cursor.position()..];
            let is_parted = ahead.starts_with("<!--") || ahead.starts_with("<?");
            match (cursor.exact_token()?, self.nodes.last_mut()) {
                (Token::Text(text), Some(last))
                    if last.kind == Kind::Text && last.parent == self.open && !is_parted =>
                {
                    last.text.push_str(&text);
                }
                (Token::Text(text), _) if text.is_empty() => {}
                (Token::Text(text), _) => self.push(Kind::Text, "", 0, &text),
                (Token::Start(element), _) => {
                    let binding = self.binding(element.prefix, cursor.namespace(element.prefix));
                    self.push(Kind::Element, element.name, binding, "");
                    self.open = self.nodes.len() - 1;
                    for attribute in cursor.all_attributes(&element) {
                        let (name, value) = attribute?;
                        match name.split_once(':').unwrap_or(("", name)) {
                            ("xmlns", _) | ("", "xmlns") => {}
                            ("", name) => self.push(Kind::Attribute, name, 0, &value),
                            (prefix, name) => {
                                let binding = self.binding(prefix, cursor.namespace(prefix));
                                self.push(Kind::Attribute, name, binding, &value);
                            }
                        }
                    }
                }
                (Token::End, _) => {
                    self.nodes[self.open].end = self.nodes.len();
                    self.open = self.nodes[self.open].parent;
                }
            }
        }
        cursor.finish()
    }
}
