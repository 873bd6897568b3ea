//! The fast path for the XML requests that nearly every tool writes.
//!
//! It takes a UTF-8 request for one decision, without Content and with one prefix at most, and gives none
//! for anything else, errors included. Where it gives a request,
//! [`request::read`](super::request::read) gives the same.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use memchr::{memchr, memchr2, memchr3};
use smallvec::SmallVec;

use super::LEGACY_SECTIONS;
use crate::message::draft::{Heading, may_multiply};
use crate::name::names;
use crate::request::{Request, RequestAttribute};
use crate::value::{DataType, Value};

pub(crate) fn request(text: &str) -> Option<Request> {
    let mut scanner = Scanner { text, at: 0, prefix: "" };
    scanner.eat("\u{feff}");
    if scanner.eat("<?xml") {
        let [_, encoding, _] = scanner.fields(["version=", "encoding=", "standalone="])?;
        (encoding.is_none_or(|label| label.eq_ignore_ascii_case("UTF-8")) && scanner.eat("?>"))
            .then_some(())?;
    }
    scanner.root()?;
    let [policy_ids, combined, _] =
        scanner.fields(["ReturnPolicyIdList=", "CombinedDecision=", "xsi:schemaLocation="])?;
    flag(combined)?;
    scanner.eat(">").then_some(())?;
    let (mut attributes, mut categories) = (Vec::with_capacity(4), SmallVec::<[&str; 8]>::new());
    while !scanner.next_tag("</", "Request>") {
        let (category, name) = scanner.section()?;
        (categories.len() < categories.inline_size() && !categories.contains(&category)).then_some(())?;
        categories.push(category);
        if !scanner.eat("/>") {
            scanner.eat(">").then_some(())?;
            while scanner.next_tag("<", "Attribute") {
                scanner.attribute(category, &mut attributes)?;
            }
            (scanner.tag("</", name) && scanner.eat(">")).then_some(())?;
        }
    }
    scanner.skip_space_and_comments();
    let request = Request { attributes, contents: Vec::new(), return_policy_ids: flag(policy_ids)? };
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
    /// That of every element, with its colon.
    prefix: &'a str,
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

    /// Eats `opener`, the prefix and `name`, or nothing.
    #[inline(always)]
    fn tag(&mut self, opener: &str, name: &str) -> bool {
        let start = self.at;
        let found = self.eat(opener) && (self.prefix.is_empty() || self.eat(self.prefix)) && self.eat(name);
        self.at = if found { self.at } else { start };
        found
    }

    #[inline(always)]
    fn next_tag(&mut self, opener: &str, name: &str) -> bool {
        self.skip_space_and_comments();
        self.tag(opener, name)
    }

    /// Reads what may be a prefix, up to its colon.
    fn name(&mut self) -> Option<&'a str> {
        self.take(
            self.rest()
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
                .count(),
        )
    }

    /// Reads the root's name, and takes its prefix for that of every element.
    fn root(&mut self) -> Option<()> {
        self.next_tag("<", "").then_some(())?;
        let (start, mut name) = (self.at, self.name()?);
        if !name.is_empty() && self.eat(":") {
            (self.prefix, name) = (&self.text[start..self.at], self.name()?);
        }
        (name == "Request").then_some(())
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

    /// Reads a category's start tag up to its end, and gives the category and the element's name.
    fn section(&mut self) -> Option<(&'a str, &'static str)> {
        if self.tag("<", "Attributes") {
            return Some((self.fields(["Category="])?[0]?.trim_ascii(), "Attributes"));
        }
        if self.tag("<", "Subject") {
            return Some((
                self.fields(["SubjectCategory="])?[0].map_or(names::SUBJECT, str::trim_ascii),
                "Subject",
            ));
        }
        let section = LEGACY_SECTIONS.into_iter().find(|(_, name)| self.tag("<", name));
        self.skip_space();
        section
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
        while self.next_tag("<", "AttributeValue") {
            heading.add(attributes, self.value(shared_type)?);
        }
        self.tag("</", "Attribute>").then_some(())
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
        self.tag("</", "AttributeValue>").then_some(())?;
        Value::parse(&data_type, &text).ok()
    }
}
