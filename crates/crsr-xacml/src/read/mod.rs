//! Reads one policy document, of any XACML version, into nodes with exact spans.
//!
//! What bends the schema but has one plain meaning is read, with a warning. After an error in a
//! Match, an expression or a rule, reading goes on, so that every finding is known at once. Only
//! XML that is not well formed, or a limit, stops it.

mod algorithm;
mod attribute;
mod dialect;
mod directive;
mod expr;
mod group;
mod hoisted;
mod target;
mod variables;
mod vocabulary;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub(crate) use dialect::policy_level;
pub(crate) use directive::Form;
pub use expr::{MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_SIZE};
pub(crate) use target::{SECTIONS, Section};
pub use vocabulary::Extensions;
pub(crate) use vocabulary::Vocabulary;

use crate::diagnostic::{Diagnostic, Result, Severity, did_you_mean, nearest};
use crate::function::Function;
use crate::load::Reference;
use crate::model::{Attribute, AttributeUse, Body, Dialect, Effect, Node, NodeId, Target};
use crate::source::{Source, SourceId, Span};
use crate::value::DataType;
use crate::xml::{Cursor, Element, trimmed};

/// The most findings of one kind that are reported for one file.
const MAX_ALIKE: usize = 1000;

/// A suggestion is a search of the user's own names, so only this many errors get one.
pub(crate) const MAX_SUGGESTIONS: usize = 20;

/// What the documents of one policy are read into.
#[derive(Default)]
pub(crate) struct Arena {
    /// Each document's nodes in document order. A reference is a broken node until it is linked.
    pub nodes: Vec<Node>,
    pub references: HashMap<NodeId, Reference>,
    attributes: HashSet<Arc<Attribute>>,
}

impl Arena {
    /// Adds a node that has no target, obligations or advice yet.
    pub fn add(&mut self, id: Arc<str>, dialect: Dialect, span: Span, body: Body) -> NodeId {
        self.nodes.push(Node { id, dialect, span, target: Target::ANY, directives: Vec::new(), body });
        NodeId(self.nodes.len() as u32 - 1)
    }
}

/// What reading a document gave.
pub(crate) struct Read {
    /// Its top node, unless reading had to stop.
    pub root: Option<NodeId>,
    pub findings: Vec<Diagnostic>,
}

impl Read {
    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.findings.iter().find(|finding| finding.severity() == Severity::Error)
    }
}

/// Adds the nodes of `source` to `arena`, and gives the source that their spans refer to.
pub(crate) fn read(
    source: Source,
    id: SourceId,
    vocabulary: &Vocabulary,
    arena: &mut Arena,
) -> (Source, Read) {
    let held = arena.nodes.len();
    let first = read_as_written(&source, id, vocabulary, arena);
    let is_hoisted = first.findings.iter().any(|finding| finding.code() == "policy-condition");
    let Some(lowered) = is_hoisted.then(|| hoisted::lowered(&source, &arena.nodes[held..])).flatten() else {
        return (source, first);
    };
    arena.nodes.truncate(held);
    arena.references.retain(|node, _| node.index() < held);
    let second = read_as_written(&lowered, id, vocabulary, arena);
    (lowered, second)
}

fn read_as_written(source: &Source, id: SourceId, vocabulary: &Vocabulary, arena: &mut Arena) -> Read {
    let (cursor, top) = match Cursor::open(source) {
        Ok(opened) => opened,
        Err(error) => return Read { root: None, findings: vec![error] },
    };
    let mut reader = Reader {
        cursor,
        source: id,
        vocabulary,
        arena,
        dialect: Dialect::V3,
        findings: Findings::default(),
        known: Known::default(),
        scope: variables::Scope::default(),
        extent: expr::Extent::default(),
        in_assignment: false,
        declares_xpath_2: false,
    };
    let root = reader.document(&top).map_err(|error| reader.findings.list.push(error)).ok();
    Read { root, findings: reader.findings.list }
}

#[derive(Default)]
struct Findings {
    list: Vec<Diagnostic>,
    alike: HashMap<&'static str, usize>,
    errors: usize,
}

impl Findings {
    /// `locate` is called only for a finding that is kept.
    fn add(&mut self, finding: Diagnostic, locate: impl FnOnce(Diagnostic) -> Diagnostic) {
        self.errors += usize::from(finding.severity() == Severity::Error);
        let alike = self.alike.entry(finding.code()).or_default();
        *alike += 1;
        if *alike <= MAX_ALIKE {
            self.list.push(locate(finding));
        } else if *alike == MAX_ALIKE + 1 {
            let message = format!("there are over {MAX_ALIKE} findings like this; no more are shown");
            self.list
                .push(locate(Diagnostic::warning(finding.code(), message).with_severity(finding.severity())));
        }
    }
}

/// What start tags met before have meant, by their text: policies repeat a few tags many times.
#[derive(Default)]
struct Known<'a> {
    functions: HashMap<(&'a str, Dialect), Function>,
    data_types: HashMap<&'a str, DataType>,
    designators: HashMap<(&'a str, &'a str), AttributeUse>,
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    source: SourceId,
    vocabulary: &'a Vocabulary,
    arena: &'a mut Arena,
    /// Of the policy or policy set being read.
    dialect: Dialect,
    findings: Findings,
    known: Known<'a>,
    scope: variables::Scope<'a>,
    extent: expr::Extent,
    /// An assignment only passes its values on, so they may be of any type.
    in_assignment: bool,
    /// Whether the nearest `<XPathVersion>` is 2.0.
    declares_xpath_2: bool,
}

impl<'a> Reader<'a> {
    /// The span of `element`, which has just been read to its end.
    fn span(&self, element: &Element<'_>) -> Span {
        Span { source: self.source, start: element.start as u32, end: self.cursor.position() as u32 }
    }

    fn report(&mut self, finding: Diagnostic, element: &Element<'_>) {
        self.findings.add(finding, |finding| self.cursor.locate(finding, element));
    }

    fn warn(&mut self, element: &Element<'_>, code: &'static str, message: String, help: impl Into<String>) {
        self.report(Diagnostic::warning(code, message).with_help(help), element);
    }

    fn error(
        &self,
        element: &Element<'_>,
        code: &'static str,
        message: String,
        help: impl Into<String>,
    ) -> Diagnostic {
        self.cursor.locate(Diagnostic::error(code, message).with_help(help), element)
    }

    /// Reads the element just opened with `read`; if that fails, notes why and passes over the rest of it.
    #[inline]
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let depth = self.cursor.depth();
        read(self).map(Some).or_else(|error| self.recover(error, depth).map(|()| None))
    }

    #[cold]
    fn recover(&mut self, error: Diagnostic, depth: usize) -> Result<()> {
        if matches!(error.code(), "malformed-xml" | "doctype" | "limit")
            || self.findings.errors > 10 * MAX_ALIKE
        {
            return Err(error);
        }
        self.findings.add(error, |located| located);
        self.cursor.leave(depth)
    }

    /// The attributes with these names, trimmed as identifiers are. Any other gets a warning.
    fn attributes<const N: usize>(
        &mut self,
        element: &Element<'a>,
        names: [&str; N],
    ) -> Result<[Option<Cow<'a, str>>; N]> {
        let mut others = Vec::new();
        let values = self.cursor.attributes_or(element, names, |name| {
            others.extend((name != "xmlns" && !name.contains(':')).then_some(name));
        })?;
        for name in others {
            let help = did_you_mean(name, names).unwrap_or("remove it".to_owned());
            let message = format!("{name} means nothing on <{}>, and is ignored", element.name);
            self.warn(element, "unknown-xml-attribute", message, help);
        }
        Ok(values.map(|value| value.map(trimmed)))
    }

    /// The id of a policy, rule or the like, which no decision depends on.
    fn id(&mut self, element: &Element<'_>, name: &str, id: Option<Cow<'_, str>>) -> Arc<str> {
        let id = id.unwrap_or_default();
        if id.is_empty() {
            let message = format!("this <{}> has no {name}", element.name);
            self.warn(element, "missing-id", message, format!("give it a {name}"));
        }
        id.into()
    }

    fn effect(&mut self, element: &Element<'_>, name: &str, text: Option<Cow<'_, str>>) -> Result<Effect> {
        let text = self.cursor.required(element, name, text)?;
        let spellings = [("Permit", Effect::Permit), ("Deny", Effect::Deny)];
        let Some((spelling, effect)) =
            spellings.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&text))
        else {
            let message = format!("{name} cannot be {text:?}");
            return Err(self.error(element, "invalid-effect", message, "write Permit or Deny"));
        };
        if spelling != text {
            let message = format!("{text:?} is read as {spelling}");
            self.warn(element, "letter-case", message, format!("write {name}=\"{spelling}\""));
        }
        Ok(effect)
    }

    #[cold]
    fn unexpected(&self, element: &Element<'_>, parent: &str, allowed: &[&str]) -> Diagnostic {
        let help = match nearest(element.name, allowed.iter().copied()) {
            _ if allowed.is_empty() => "remove it".to_owned(),
            Some(meant) if meant == element.name => format!("<{parent}> takes only one; join them"),
            Some(meant) => format!("did you mean <{meant}>?"),
            None => format!("<{parent}> takes {}", allowed.join(", ")),
        };
        let message = format!("<{}> cannot stand here in <{parent}>", element.name);
        self.error(element, "unexpected-element", message, help)
    }

    /// Reads to the end of an element that holds nothing.
    fn close(&mut self, element: &Element<'_>) -> Result<()> {
        self.cursor.child()?.map_or(Ok(()), |child| Err(self.unexpected(&child, element.name, &[])))
    }

    /// Warns if `element`, which is of XACML 3.0 or else of earlier versions only, is in the other kind of policy.
    #[inline]
    fn expect_version(&mut self, element: &Element<'_>, is_v3: bool, instead: &str) {
        if is_v3 != (self.dialect == Dialect::V3) {
            let (its, ours) = if is_v3 { ("3.0", "an earlier") } else { ("1.0 and 2.0", "a 3.0") };
            let message = format!("<{}> belongs to XACML {its}, but stands in {ours} policy", element.name);
            self.warn(element, "wrong-version", message, format!("other engines refuse it; use {instead}"));
        }
    }
}
