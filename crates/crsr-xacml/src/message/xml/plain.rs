//! The fast path for the XML request that nearly every tool writes.
//!
//! It takes XACML 3.0 in UTF-8 for one decision, without prefixes, entities, comments or Content,
//! and gives none for anything else, errors included. Where it gives a request,
//! [`request::read`](super::request::read) gives the same.

use memchr::{memchr, memchr3};
use smallvec::SmallVec;

use crate::message::draft::{Heading, may_multiply};
use crate::request::{Request, RequestAttribute};
use crate::value::{DataType, Value};

pub(crate) fn request(text: &str) -> Option<Request> {
    let mut scanner = Scanner { text, at: 0 };
    if scanner.eat("<?xml") {
        let [_, encoding, _] = scanner.fields(["version=", "encoding=", "standalone="])?;
        (encoding.is_none_or(|label| label.eq_ignore_ascii_case("UTF-8")) && scanner.eat("?>"))
            .then_some(())?;
    }
    scanner.expect("<Request")?;
    let [policy_ids, combined, ..] = scanner.fields([
        "ReturnPolicyIdList=",
        "CombinedDecision=",
        "xmlns=",
        "xmlns:xsi=",
        "xsi:schemaLocation=",
    ])?;
    flag(combined)?;
    scanner.expect(">")?;
    let (mut attributes, mut categories) = (Vec::with_capacity(4), SmallVec::<[&str; 8]>::new());
    while scanner.eat_tag("<Attributes") {
        let [category] = scanner.fields(["Category="])?;
        let category = category?.trim_ascii();
        (categories.len() < categories.inline_size() && !categories.contains(&category)).then_some(())?;
        categories.push(category);
        if !scanner.eat("/>") {
            scanner.expect(">")?;
            let first = attributes.len();
            while scanner.eat_tag("<Attribute") {
                scanner.attribute(category, &mut attributes, first)?;
            }
            scanner.expect("</Attributes>")?;
        }
    }
    scanner.expect("</Request>")?;
    scanner.skip_space();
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

    /// Always inlined, so that the comparison is with a constant.
    #[inline(always)]
    fn eat(&mut self, markup: &str) -> bool {
        let found = self.rest().starts_with(markup.as_bytes());
        self.at += if found { markup.len() } else { 0 };
        found
    }

    #[inline(always)]
    fn eat_tag(&mut self, markup: &str) -> bool {
        self.skip_space();
        self.eat(markup)
    }

    #[inline(always)]
    fn expect(&mut self, markup: &str) -> Option<()> {
        self.eat_tag(markup).then_some(())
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
            let Some(index) = (0..N).find(|&index| self.eat(names[index])) else { break };
            values[index].replace(self.quoted()?).is_none().then_some(())?;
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

    fn attribute(
        &mut self,
        category: &str,
        attributes: &mut Vec<RequestAttribute>,
        first: usize,
    ) -> Option<()> {
        let [id, include, issuer] = self.fields(["AttributeId=", "IncludeInResult=", "Issuer="])?;
        let heading = Heading { category, id: id?.trim_ascii(), issuer, include_in_result: flag(include)? };
        (!may_multiply(heading.id) && self.eat(">")).then_some(())?;
        while self.eat_tag("<AttributeValue") {
            heading.add(attributes, first, self.value()?);
        }
        self.expect("</Attribute>")
    }

    #[inline]
    fn value(&mut self) -> Option<Value> {
        let data_type = match self.eat(r#" DataType="http://www.w3.org/2001/XMLSchema#string""#) {
            true => DataType::String,
            false => DataType::from_uri(self.fields(["DataType="])?[0]?),
        };
        let needs_xml = matches!(data_type, DataType::Other(_) | DataType::XPathExpression);
        (!needs_xml && self.eat(">")).then_some(())?;
        let text = self.take(memchr3(b'<', b'&', b'\r', self.rest())?)?;
        self.eat("</AttributeValue>").then_some(())?;
        Value::parse(&data_type, text).ok()
    }
}
