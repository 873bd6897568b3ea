//! The fast path for the XML requests that nearly every tool writes.
//!
//! It takes a UTF-8 request for one decision, and gives none for anything else, errors included. Where it gives a request,
//! [`request::read`](super::request::read) gives the same.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use memchr::{memchr, memchr2, memchr3};
use smallvec::SmallVec;

use super::LEGACY_SECTIONS;
use crate::message::draft::{Heading, may_multiply};
use crate::name::names;
use crate::request::{Content, Request, RequestAttribute};
use crate::source::Source;
use crate::value::{DataType, Value};
use crate::xml::Cursor;

pub(crate) fn request(text: &str) -> Option<Request> {
    let mut scanner = Scanner { text, at: 0 };
    scanner.eat("\u{feff}");
    if scanner.eat("<?xml") {
        let [_, encoding, _] = scanner.fields(["version=", "encoding=", "standalone="])?;
        (encoding.is_none_or(|label| label.eq_ignore_ascii_case("UTF-8")) && scanner.eat("?>"))
            .then_some(())?;
    }
    scanner.skip_space_and_comments();
    let root_start = scanner.at;
    let root_prefix = scanner.child().filter(|_| scanner.eat("Request"))?;
    let [policy_ids, combined, _] =
        scanner.fields(["ReturnPolicyIdList=", "CombinedDecision=", "xsi:schemaLocation="])?;
    flag(combined)?;
    scanner.eat(">").then_some(())?;
    let (root_tag, mut categories) = (scanner.since(root_start), SmallVec::<&str, 8>::new());
    let (attributes, return_policy_ids) = (Vec::with_capacity(4), flag(policy_ids)?);
    let mut request = Request { attributes, contents: Vec::new(), return_policy_ids };
    while let Some(prefix) = scanner.child() {
        let start = scanner.at - "<".len() - prefix.len();
        let (category, name) = scanner.section()?;
        (categories.len() < categories.capacity() && !categories.contains(&category)).then_some(())?;
        categories.push(category);
        if !scanner.eat("/>") {
            scanner.eat(">").then_some(())?;
            scanner.members(category, [root_tag, scanner.since(start)], &mut request)?;
            scanner.close(prefix, name)?;
        }
    }
    scanner.close(root_prefix, "Request")?;
    scanner.skip_space_and_comments();
    scanner.rest().is_empty().then_some(request)
}

fn flag(text: Option<&str>) -> Option<bool> {
    match text {
        None | Some("false") => Some(false),
        Some("true") => Some(true),
        _ => None,
    }
}

/// Whether an attribute's value reads as it is written. Whole blocks let the test be vectorised.
#[inline]
fn is_literal(bytes: &[u8]) -> bool {
    let is_literal =
        |block: &[u8]| block.iter().fold(true, |all, &b| all & (b >= b' ') & (b != b'&') & (b != b'<'));
    match bytes.last_chunk::<16>() {
        Some(last) => is_literal(last) && bytes.as_chunks::<16>().0.iter().all(|block| is_literal(block)),
        None => is_literal(bytes),
    }
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Says whether there was any.
    #[inline]
    fn skip_space(&mut self) -> bool {
        let length =
            self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\t' | b'\r')).count();
        self.at += length;
        length > 0
    }

    #[inline]
    fn skip_space_and_comments(&mut self) {
        self.skip_space();
        while let Some(comment) = self.rest().strip_prefix(b"<!--")
            && let Some(length) = memmem::find(comment, b"-->")
        {
            self.at += "<!---->".len() + length;
            self.skip_space();
        }
    }

    /// Always inlined, so that the comparison is with a constant.
    #[inline(always)]
    fn eat(&mut self, markup: &str) -> bool {
        let found = self.rest().starts_with(markup.as_bytes());
        self.at += if found { markup.len() } else { 0 };
        found
    }

    fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    /// Reads a start tag up to its name, and gives its prefix with the colon; none at an end tag.
    #[inline(always)]
    fn child(&mut self) -> Option<&'a str> {
        self.skip_space_and_comments();
        (!self.rest().starts_with(b"</") && self.eat("<")).then_some(())?;
        let start = self.at;
        if self.rest().starts_with(b"Attribute") || self.name()?.is_empty() || !self.eat(":") {
            self.at = start;
        }
        Some(self.since(start))
    }

    #[inline(always)]
    fn close(&mut self, prefix: &str, name: &str) -> Option<()> {
        (self.eat("</") && (prefix.is_empty() || self.eat(prefix)) && self.eat(name) && self.eat(">"))
            .then_some(())
    }

    /// Reads what may be a prefix, up to its colon.
    fn name(&mut self) -> Option<&'a str> {
        let is_of_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.');
        self.take(self.rest().iter().take_while(is_of_name).count())
    }

    /// Reads the rest of a namespace declaration. SAML's `Request` is no XACML request.
    fn declaration(&mut self) -> Option<()> {
        static SAML: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(":SAML:"));
        if self.eat(":") {
            self.name()?;
        }
        (self.eat("=") && SAML.find(self.quoted()?.as_bytes()).is_none()).then_some(())
    }

    #[inline]
    fn take(&mut self, length: usize) -> Option<&'a str> {
        self.at += length;
        self.text.get(self.at - length..self.at)
    }

    /// Reads the XML attributes that start as one of `names`, each at most once, up to anything else.
    #[inline(always)]
    fn fields<const N: usize>(&mut self, names: [&str; N]) -> Option<[Option<&'a str>; N]> {
        let mut values = [None; N];
        while self.skip_space() {
            match (0..N).find(|&index| self.eat(names[index])) {
                Some(index) => values[index].replace(self.quoted()?).is_none().then_some(())?,
                None if self.eat("xmlns") => self.declaration()?,
                None => break,
            }
        }
        Some(values)
    }

    fn quoted(&mut self) -> Option<&'a str> {
        let (&quote @ (b'"' | b'\''), rest) = self.rest().split_first()? else { return None };
        self.at += 1;
        let value = self.take(memchr(quote, rest)?)?;
        self.at += 1;
        is_literal(value.as_bytes()).then_some(value)
    }

    /// Reads a category's start tag from its name to its end, and gives the category and the element's name.
    fn section(&mut self) -> Option<(&'a str, &'static str)> {
        if self.eat("Attributes") {
            return Some((self.fields(["Category="])?[0]?.trim_ascii(), "Attributes"));
        }
        if self.eat("Subject") {
            let [category] = self.fields(["SubjectCategory="])?;
            return Some((category.map_or(names::SUBJECT, str::trim_ascii), "Subject"));
        }
        let section = LEGACY_SECTIONS.into_iter().find(|(_, name)| self.eat(name));
        self.skip_space();
        section
    }

    /// Reads what a category holds. `open` has the start tags of the request and the category.
    fn members(&mut self, category: &str, open: [&str; 2], request: &mut Request) -> Option<()> {
        while let Some(prefix) = self.child() {
            if self.eat("Attribute") {
                self.attribute(category, &mut request.attributes)?;
                self.close(prefix, "Attribute")?;
            } else {
                request.contents.last().is_none_or(|last| last.category != category).then_some(())?;
                request
                    .contents
                    .push(Content { category: category.into(), xml: self.content(prefix, open)? });
            }
        }
        Some(())
    }

    /// Leaves Content to the full reader, under the `open` tags, whose namespaces it may use.
    fn content(&mut self, prefix: &str, open: [&str; 2]) -> Option<String> {
        let start = self.at - "<".len() - prefix.len();
        let name = ["Content", "ResourceContent"].into_iter().find(|name| self.eat(name))?;
        (self.fields([]).is_some() && self.eat(">")).then_some(())?;
        let end_tag = ["</", prefix, name, ">"].concat();
        self.at += memmem::find(self.rest(), end_tag.as_bytes())? + end_tag.len();
        let source = Source::new("", [open[0], open[1], self.since(start)].concat());
        let (mut cursor, _) = Cursor::open(&source).ok()?;
        cursor.child().and_then(|_category| cursor.child()).ok()?;
        cursor.inner_xml().ok().filter(|_| cursor.position() == source.text().len())
    }

    fn attribute(&mut self, category: &str, attributes: &mut Vec<RequestAttribute>) -> Option<()> {
        let [id, include, shared_type, issuer] =
            self.fields(["AttributeId=", "IncludeInResult=", "DataType=", "Issuer="])?;
        let heading = Heading {
            category,
            id: id?.trim_ascii(),
            issuer,
            include_in_result: flag(include)?,
            position: attributes.len(),
        };
        (!may_multiply(heading.id) && self.eat(">")).then_some(())?;
        while let Some(prefix) = self.child() {
            self.eat("AttributeValue").then_some(())?;
            heading.add(attributes, self.value(shared_type)?);
            self.close(prefix, "AttributeValue")?;
        }
        Some(())
    }

    #[inline]
    fn value(&mut self, shared_type: Option<&str>) -> Option<Value> {
        let data_type = match self.eat(r#" DataType="http://www.w3.org/2001/XMLSchema#string""#) {
            true => DataType::String,
            false => DataType::from_uri(self.fields(["DataType="])?[0].or(shared_type)?),
        };
        let needs_xml = matches!(data_type, DataType::Other(_) | DataType::XPathExpression);
        (!needs_xml && self.eat(">")).then_some(())?;
        let (start, mut text) =
            (self.at, Cow::Borrowed(self.take(memchr3(b'<', b'&', b'\r', self.rest())?)?));
        if self.eat("&") {
            self.at += memchr2(b'<', b'\r', self.rest())?;
            text = quick_xml::escape::unescape(&self.text[start..self.at]).ok()?;
        }
        Value::parse(&data_type, &text).ok()
    }
}
