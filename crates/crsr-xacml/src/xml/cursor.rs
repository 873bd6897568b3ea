//! A pull reader that borrows from its source and refuses what is not one well-formed document.
//!
//! The cursor is always inside some element. [`Cursor::child`] steps into the next child, and the
//! caller must then read that child to its end: by `child` until it gives none, or by `text`,
//! `value`, `inner_xml` or `skip`.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use quick_xml::errors::{Error, IllFormedError};

use quick_xml::Reader;
use quick_xml::events::{BytesRef, Event};
use smallvec::SmallVec;

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Place, Source};

/// The deepest that elements may nest.
pub const MAX_NESTING: usize = 256;

static XMLNS: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("xmlns"));

/// A start tag.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    /// Its name without a prefix.
    pub name: &'a str,
    /// Its prefix, or nothing.
    pub prefix: &'a str,
    /// Its attributes as written. Within one document, equal text says the same.
    pub raw_attributes: &'a str,
    /// Offset of its `<`.
    pub start: usize,
    /// Offset after its `>`.
    pub tag_end: usize,
}

impl Element<'_> {
    /// The offsets of the start tag.
    pub fn tag(&self) -> Range<usize> {
        self.start..self.tag_end
    }
}

pub(crate) enum Token<'a> {
    Start(Element<'a>),
    Text(Cow<'a, str>),
    End,
}

#[derive(Clone)]
pub(super) struct Binding<'a> {
    /// Of the element that declares it; the root's is 1.
    pub depth: usize,
    pub prefix: &'a str,
    pub uri: Cow<'a, str>,
}

/// A position in an XML document.
#[derive(Clone)]
pub struct Cursor<'a> {
    source: &'a Source,
    text: &'a str,
    reader: Reader<&'a [u8]>,
    /// The length of a byte order mark, which the reader does not count.
    base: usize,
    pub(super) depth: usize,
    /// Whether the element last opened was written `<a/>`, and its end is still to be reported.
    in_empty: bool,
    /// What was in scope at the element last opened, outermost first.
    pub(super) bindings: SmallVec<Binding<'a>, 4>,
    /// Where `xmlns` next occurs, so that most tags need not be searched for declarations.
    next_xmlns: usize,
}

impl<'a> Cursor<'a> {
    /// Opens the document and steps into its root.
    pub fn open(source: &'a Source) -> Result<(Self, Element<'a>)> {
        let text = source.text();
        let body = text.trim_start_matches('\u{feff}');
        let (reader, base) = (Reader::from_str(body), text.len() - body.len());
        let bindings = SmallVec::new();
        let mut cursor =
            Self { source, text, reader, base, depth: 0, in_empty: false, bindings, next_xmlns: 0 };
        let root = cursor.child()?.ok_or_else(|| {
            Diagnostic::error("not-xml", "the file is empty: it holds no XML element")
                .with_help("check that the file was saved, and that it is the one you meant")
                .at_place(Place { line: 1, column: 1, ..Place::file(source.path()) })
        })?;
        Ok((cursor, root))
    }

    /// Checks, once the root has been read, that nothing follows it.
    pub fn finish(&mut self) -> Result<()> {
        let Some(second) = self.child()? else { return Ok(()) };
        Err(self
            .malformed(format!("<{}> follows the end of the document", second.name), second.tag())
            .with_help("an XML file has one root element; put each in a file of its own"))
    }

    /// The document.
    pub fn source(&self) -> &'a Source {
        self.source
    }

    /// The offset after what was last read: after an element's last `>`, once it is read to its end.
    #[inline]
    pub fn position(&self) -> usize {
        self.base + self.reader.buffer_position() as usize
    }

    /// Gives `diagnostic` the place of `element`'s start tag.
    pub fn locate(&self, diagnostic: Diagnostic, element: &Element<'_>) -> Diagnostic {
        diagnostic.at(self.source, element.tag())
    }

    /// Steps into the next child, or out of the present element if it has no more. Text is refused.
    #[inline]
    pub fn child(&mut self) -> Result<Option<Element<'a>>> {
        self.reader.config_mut().trim_text_start = true;
        loop {
            match self.token()? {
                Token::Start(element) => return Ok(Some(element)),
                Token::End => return Ok(None),
                Token::Text(text) if text.trim_ascii().is_empty() => {}
                Token::Text(text) => return Err(self.stray(&text)),
            }
        }
    }

    /// Reads the present element to its end as text, with references resolved. Elements are refused.
    #[inline]
    pub fn text(&mut self) -> Result<Cow<'a, str>> {
        self.reader.config_mut().trim_text_start = false;
        let mut text = Cow::Borrowed("");
        loop {
            match self.token()? {
                Token::Text(more) if text.is_empty() => text = more,
                Token::Text(more) => text.to_mut().push_str(&more),
                Token::End => return Ok(text),
                Token::Start(inner) => {
                    let message = format!("<{}> stands where only text may", inner.name);
                    let error = Diagnostic::error("unexpected-element", message);
                    return Err(self.locate(error.with_help("write a `<` in text as `&lt;`"), &inner));
                }
            }
        }
    }

    /// Reads the present element to its end, whatever it holds.
    #[inline]
    pub fn skip(&mut self) -> Result<()> {
        self.leave(self.depth)
    }

    /// Steps into the next element of the document at any depth, passing over text.
    pub fn next_element(&mut self) -> Result<Option<Element<'a>>> {
        while self.depth > 0 {
            if let Token::Start(element) = self.token()? {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// How many elements are open; 1 inside the root.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Reads to the end of the open element at `depth`, if it has not ended.
    #[inline]
    pub fn leave(&mut self, depth: usize) -> Result<()> {
        while self.depth >= depth.max(1) {
            self.token()?;
        }
        Ok(())
    }

    /// The next token, with white space kept.
    pub(crate) fn exact_token(&mut self) -> Result<Token<'a>> {
        self.reader.config_mut().trim_text_start = false;
        self.token()
    }

    /// The end of the document is an [`End`](Token::End) too.
    #[inline]
    fn token(&mut self) -> Result<Token<'a>> {
        if std::mem::take(&mut self.in_empty) {
            self.depth -= 1;
            return Ok(Token::End);
        }
        loop {
            return Ok(match self.reader.read_event().map_err(|error| self.refusal(error))? {
                Event::Start(tag) => Token::Start(self.enter(tag.len(), tag.name().0.len(), false)?),
                Event::Empty(tag) => Token::Start(self.enter(tag.len(), tag.name().0.len(), true)?),
                Event::End(_) => {
                    self.depth -= 1;
                    Token::End
                }
                Event::Text(text) => Token::Text(text.xml10_content()),
                Event::CData(data) => Token::Text(data.xml10_content()),
                Event::GeneralRef(reference) => Token::Text(self.resolve(&reference)?),
                Event::DocType(declaration) if declaration.contains("<!") => {
                    let at = self.text[..self.position()].rfind("<!DOCTYPE").unwrap_or(0);
                    return Err(Diagnostic::error("doctype", "a DOCTYPE that declares entities is not read")
                        .with_help("write the entities out, as `xmllint --noent --dropdtd` does")
                        .at(self.source, at..self.position()));
                }
                Event::Eof if self.depth == 0 => Token::End,
                Event::Eof => return Err(self.truncated()),
                _ => continue,
            });
        }
    }

    #[inline]
    fn enter(&mut self, length: usize, name_length: usize, empty: bool) -> Result<Element<'a>> {
        let tag_end = self.position();
        let from = tag_end - 1 - usize::from(empty) - length;
        let (qualified, raw_attributes) = self.text[from..from + length].split_at(name_length);
        let colon = qualified.bytes().position(|byte| byte == b':');
        let (prefix, name) = colon.map_or(("", qualified), |at| (&qualified[..at], &qualified[at + 1..]));
        let element = Element { name, prefix, raw_attributes, start: from - 1, tag_end };
        while self.bindings.last().is_some_and(|binding| binding.depth > self.depth) {
            self.bindings.pop();
        }
        (self.depth, self.in_empty) = (self.depth + 1, empty);
        if self.depth > MAX_NESTING {
            let error = Diagnostic::error("limit", format!("elements nest more than {MAX_NESTING} deep"));
            return Err(self.locate(error.with_help("flatten the document"), &element));
        }
        if self.next_xmlns < tag_end {
            self.declare(&element)?;
        }
        Ok(element)
    }

    fn declare(&mut self, element: &Element<'a>) -> Result<()> {
        for attribute in self.all_attributes(element) {
            let (name, uri) = attribute?;
            if let Some(prefix) = name.strip_prefix("xmlns:").or((name == "xmlns").then_some("")) {
                self.bindings.push(Binding { depth: self.depth, prefix, uri });
            }
        }
        let rest = &self.text.as_bytes()[element.tag_end..];
        self.next_xmlns = XMLNS.find(rest).map_or(usize::MAX, |at| element.tag_end + at);
        Ok(())
    }

    fn resolve(&self, reference: &BytesRef<'_>) -> Result<Cow<'a, str>> {
        let character = reference.resolve_char_ref().ok().flatten().map(|c| Cow::Owned(c.to_string()));
        let entity = || quick_xml::escape::resolve_xml_entity(reference).map(Cow::Borrowed);
        character.or_else(entity).ok_or_else(|| {
            let bytes = self.position().saturating_sub(reference.len() + 2)..self.position();
            self.malformed(format!("XML does not define &{};", &**reference), bytes)
                .with_help("write the character itself, and `&` as `&amp;`")
        })
    }

    #[cold]
    pub(super) fn malformed(&self, message: String, bytes: Range<usize>) -> Diagnostic {
        Diagnostic::error("malformed-xml", message).with_help("correct the XML here").at(self.source, bytes)
    }

    #[cold]
    fn truncated(&self) -> Diagnostic {
        let end = self.text.trim_end().len();
        self.malformed("the file ends before its elements are closed".to_owned(), end..end)
            .with_help("it may have been cut short; copy it again, or add the end tags")
    }

    #[cold]
    fn stray(&self, text: &str) -> Diagnostic {
        let line = text.trim_ascii().lines().next().unwrap_or_default();
        let after_markup = self.text[..self.position()].rfind(text.trim_ascii());
        let at = after_markup.or_else(|| self.text[..self.position()].rfind(line)).unwrap_or(self.position());
        let (code, message, help) = match (self.depth, self.next_xmlns) {
            (0, 0) => ("not-xml", "this is not XML", "an XML document starts with `<`"),
            (0, _) => ("malformed-xml", "text follows the end of the document", "remove it"),
            _ => {
                ("unexpected-text", "text stands where only elements may", "remove it, or make it a comment")
            }
        };
        Diagnostic::error(code, message).with_help(help).at(self.source, at..at + line.len())
    }

    #[cold]
    fn refusal(&self, error: Error) -> Diagnostic {
        let at = self.base + self.reader.error_position() as usize;
        let malformed = |message| self.malformed(message, at..self.position());
        match error {
            Error::IllFormed(IllFormedError::MismatchedEndTag { expected, found }) => {
                malformed(format!("</{found}> stands where <{expected}> must be closed"))
                    .with_help(format!("add </{expected}>, or correct the name"))
            }
            Error::IllFormed(IllFormedError::UnclosedReference) => {
                malformed("this `&` starts no entity".to_owned()).with_help("write `&` as `&amp;`")
            }
            Error::Syntax(cause) => malformed(cause.to_string())
                .with_help("the file may have been cut short, or a quote or `>` may be missing"),
            other => malformed(other.to_string()),
        }
    }
}
