//! YAML as a tree whose every node knows its place.
//!
//! Scalars keep their text, so `NO`, `007` and `1.10` mean what their reader needs them to mean.
//! A [`Form`] lists the keys of a mapping once, both to refuse others and to write the JSON Schema.

mod form;
mod inheritance;
mod parse;
mod write;

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crsr_xacml::{Diagnostic, Place, Result, Source};
pub use form::{Fields, Form, Key, Kind};
pub(crate) use inheritance::check_replacements;
pub use write::{quote, quote_text};

/// Some bytes of a file. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct At {
    source: Arc<Source>,
    bytes: Range<usize>,
}

impl PartialEq for At {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.bytes == other.bytes
    }
}

impl At {
    /// An error about these bytes.
    pub fn error(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error(code, message))
    }

    /// Gives `diagnostic` this place and excerpt.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(&self.source, self.bytes.clone())
    }

    /// The file, line and column.
    pub fn place(&self) -> Place {
        self.source.place(self.bytes.start)
    }

    /// The error for `typed`, which is no `what` among `known`; it suggests the nearest.
    pub fn unknown<'a>(
        &self,
        code: &'static str,
        what: &str,
        typed: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        const LISTED: usize = 30;
        let known: Vec<&str> = known.into_iter().collect();
        let help = match crsr_xacml::nearest(typed, known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => format!("no {what} is defined here"),
            None => format!("use one of: {}", known[..known.len().min(LISTED)].join(", ")),
        };
        self.error(code, format!("unknown {what} `{typed}`")).with_help(help)
    }

    /// The index of `typed` among `known`, or else the error that it is [unknown](Self::unknown).
    pub(crate) fn look_up<'a>(
        &self,
        code: &'static str,
        what: impl Display,
        typed: &str,
        known: impl IntoIterator<Item = &'a str> + Clone,
    ) -> Result<usize> {
        let found = known.clone().into_iter().position(|name| name == typed);
        found.ok_or_else(|| self.unknown(code, &what.to_string(), typed, known))
    }
}

/// A scalar, list or mapping. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Node {
    /// Where it starts.
    pub at: At,
    /// What it holds.
    pub content: Content,
}

/// What a [`Node`] holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// Nothing, `~` or `null`.
    Null,
    /// A scalar.
    Scalar {
        /// Its text.
        text: Arc<str>,
        /// Whether it is unquoted, and so may be a number or a Boolean.
        plain: bool,
    },
    /// A sequence.
    List(Arc<[Node]>),
    /// A mapping, in the order written, with distinct keys.
    Map(Arc<[Entry]>),
}

/// One key of a mapping with its value.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The key's text.
    pub name: Arc<str>,
    /// The key.
    pub key: Node,
    /// The value.
    pub value: Node,
}

impl Node {
    /// Reads the one document of a file.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Source::read(path)?)
    }

    /// Reads the one document of a text.
    pub fn parse(source: Source) -> Result<Self> {
        parse::document(&Arc::new(source))
    }

    /// The error for a node that is not `wanted`.
    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match &self.content {
            Content::Null => "nothing".to_owned(),
            Content::Scalar { text, .. } => format!("`{text}`"),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a mapping".to_owned(),
        };
        self.at.error("wrong-shape", format!("expected {wanted}, found {found}"))
    }

    /// The text of a scalar.
    pub fn text(&self) -> Result<&str> {
        match &self.content {
            Content::Scalar { text, .. } => Ok(text),
            Content::Null => Err(self.expected("text")),
            _ => Err(self
                .expected("text")
                .with_help("put it in quotes if it holds `: ` or starts with a bracket")),
        }
    }

    /// The index among `known` of the `what` that a scalar names.
    pub(crate) fn look_up<'a>(
        &self,
        code: &'static str,
        what: impl Display,
        known: impl IntoIterator<Item = &'a str> + Clone,
    ) -> Result<usize> {
        self.at.look_up(code, what, self.text()?, known)
    }

    /// `true` or `false`, also spelt `yes` and `no`.
    pub fn flag(&self) -> Result<bool> {
        match self.text().unwrap_or_default().to_lowercase().as_str() {
            "true" | "yes" => Ok(true),
            "false" | "no" => Ok(false),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// The file that a scalar names, relative to the file that names it.
    pub fn path(&self) -> Result<PathBuf> {
        let path = self.at.source.path().parent().unwrap_or(Path::new("")).join(self.text()?);
        if path.exists() {
            return Ok(path);
        }
        let error = self.at.error("missing-file", format!("there is no file `{}`", path.display()));
        Err(error.with_help("a path is relative to the file that names it"))
    }

    /// The items of a list. Anything else is a list of one, and nothing a list of none.
    pub fn items(&self) -> &[Node] {
        match &self.content {
            Content::Null => &[],
            Content::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The entries of a mapping. Nothing is a mapping of none.
    pub fn entries(&self) -> Result<&[Entry]> {
        match &self.content {
            Content::Null => Ok(&[]),
            Content::Map(entries) => Ok(entries),
            _ => Err(self.expected("a mapping of `name: value`")),
        }
    }

    /// The value of `key`, if this is a mapping that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Content::Map(entries) = &self.content else { return None };
        entries.iter().find(|entry| *entry.name == *key).map(|entry| &entry.value)
    }

    /// Shows `visit` the text of each scalar and key at or under it.
    pub(crate) fn each_text(&self, visit: &mut impl FnMut(&str)) {
        match &self.content {
            Content::Null => {}
            Content::Scalar { text, .. } => visit(text),
            Content::List(items) => items.iter().for_each(|item| item.each_text(visit)),
            Content::Map(entries) => entries.iter().for_each(|entry| {
                visit(&entry.name);
                entry.value.each_text(visit);
            }),
        }
    }

    /// Whether it is a mapping.
    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }
}

/// The words of a text that could be names.
pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
