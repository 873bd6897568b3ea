//! Builds the tree from the parser's events, within limits that aliases cannot get round.

use std::sync::Arc;

use crsr_xacml::{Diagnostic, Result, Source};
use granit_parser::{Event, Parser, ScalarStyle, StrInput};

use super::{At, Content, Entry, Node};

const MAX_DEPTH: usize = 64;
/// Nodes in a document, counting an alias as all that it stands for.
const MAX_NODES: usize = 20_000_000;

struct Builder<'a> {
    source: &'a Arc<Source>,
    parser: Parser<'a, StrInput<'a>>,
    anchors: foldhash::HashMap<usize, Anchored>,
    nodes: usize,
    deepest: usize,
}

struct Anchored {
    node: Node,
    nodes: usize,
    height: usize,
}

pub(super) fn document(source: &Arc<Source>) -> Result<Node> {
    let parser = Parser::new_from_str(source.text());
    let mut builder = Builder { source, parser, anchors: Default::default(), nodes: 0, deepest: 0 };
    let mut root = None;
    loop {
        match builder.event()? {
            (Event::StreamEnd { .. }, at) => {
                return root.ok_or_else(|| at.error("empty-file", "the file is empty"));
            }
            (event, at) if event.is_node() => {
                let node = builder.node(event, at.clone(), 0)?;
                if !matches!(node.content, Content::Null) && root.replace(node).is_some() {
                    let error = at.error("yaml", "a second document starts here");
                    return Err(error.with_help("put each document in its own file"));
                }
            }
            _ => {}
        }
    }
}

impl<'a> Builder<'a> {
    fn at(&self, bytes: std::ops::Range<usize>) -> At {
        At { source: self.source.clone(), bytes }
    }

    fn event(&mut self) -> Result<(Event<'a>, At)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, self.at(span.byte_range().unwrap_or_default()))),
            Some(Err(error)) => {
                let start = error.marker().byte_offset().unwrap_or_default();
                let error = self.at(start..start).error("yaml", error.info());
                Err(error.with_help(remedy(self.source.text())))
            }
            None => Err(self.at(0..0).error("yaml", "the document ends too soon")),
        }
    }

    fn grow(&mut self, nodes: usize, depth: usize, at: &At) -> Result<()> {
        self.nodes += nodes;
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH || self.nodes > MAX_NODES {
            let message = format!("the document has more than {MAX_DEPTH} levels or {MAX_NODES} values");
            return Err(at.error("too-large", message).with_help("split it, or move its data to a table"));
        }
        Ok(())
    }

    fn node(&mut self, event: Event<'a>, at: At, depth: usize) -> Result<Node> {
        let (anchor, nodes_before) = (event.anchor_id(), self.nodes);
        let deepest_before = std::mem::take(&mut self.deepest);
        self.grow(1, depth, &at)?;
        let is_text = event.tag().is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
        if event.tag().is_some() && !is_text {
            return Err(tagged(&at));
        }
        let content = match event {
            Event::Scalar { value, style, .. } => {
                match (matches!(style, ScalarStyle::Plain { .. }) && !is_text, &*value) {
                    (true, "" | "~" | "null" | "Null" | "NULL") => Content::Null,
                    (plain, text) => Content::Scalar { text: text.into(), plain },
                }
            }
            Event::SequenceStart { .. } => Content::List(self.children(depth)?.into()),
            Event::MappingStart { .. } => mapping(self.children(depth)?)?,
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id);
                let anchored =
                    anchored.ok_or_else(|| at.error("yaml", "this alias is inside its own anchor"))?;
                let (content, nodes, height) =
                    (anchored.node.content.clone(), anchored.nodes, anchored.height);
                self.grow(nodes, depth + height, &at)?;
                content
            }
            _ => return Err(at.error("yaml", "expected a value")),
        };
        let node = Node { at, content };
        if let Some(anchor) = anchor {
            let (nodes, height) = (self.nodes - nodes_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { node: node.clone(), nodes, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>> {
        let mut children = Vec::new();
        loop {
            match self.event()? {
                (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _) => return Ok(children),
                (event, at) if event.is_node() => children.push(self.node(event, at, depth + 1)?),
                _ => {}
            }
        }
    }
}

/// The likeliest cure for a syntax error in `text`.
fn remedy(text: &str) -> String {
    let line_with = |is_odd: fn(&str) -> bool| text.lines().position(is_odd).map(|index| index + 1);
    if let Some(line) = line_with(|line| line.starts_with("```")) {
        return format!("remove the Markdown fence on line {line}");
    }
    if let Some(line) =
        line_with(|line| line.contains(":\u{a0}") || line.trim_start_matches(' ').starts_with('\u{a0}'))
    {
        return format!("line {line} has a no-break space; type an ordinary one");
    }
    "indent with spaces, and quote text that holds `: `, `#`, commas or brackets".to_owned()
}

/// YAML would drop the `!x` of `!x in y` as a tag, and so change the expression.
fn tagged(at: &At) -> Diagnostic {
    at.error("yaml", "YAML reads a leading `!` as a tag").with_help("put the whole value in quotes")
}

fn mapping(children: Vec<Node>) -> Result<Content> {
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    let mut seen = foldhash::HashSet::default();
    for (key, value) in itertools::Itertools::tuples(children.into_iter()) {
        let Content::Scalar { text: name, plain } = key.content.clone() else {
            return Err(key.expected("a name as the key"));
        };
        if plain && &*name == "<<" {
            for base in value.items() {
                merged.extend_from_slice(base.entries()?);
            }
        } else if seen.insert(name.clone()) {
            entries.push(Entry { name, key, value });
        } else {
            let error = key.at.error("duplicate-key", format!("`{name}` is given twice"));
            return Err(error.with_help("keep one, or start a new list item with `-`"));
        }
    }
    entries.extend(merged.into_iter().filter(|entry| seen.insert(entry.name.clone())));
    Ok(Content::Map(entries.into()))
}
