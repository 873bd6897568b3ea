//! A JSON document that borrows from its source, so that every member knows its place.
//!
//! Keys match in any letter case, `null` stands for an absent member, and one item for a list of
//! one: serialisers differ in all three. A member named `Value` is kept as written, since the
//! spelling of a number decides its type.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::diagnostic::{Diagnostic, Result};
use crate::message::unexpected;
use crate::source::{Place, Source};

/// Keys that people and converters add, and that say nothing about the message.
const REMARKS: [&str; 8] =
    ["remarks", "xmlns", "schemaLocation", "$schema", "note", "comment", "_comment", "description"];

/// A tree takes several times the memory of its text.
const MAX_BYTES: usize = 64 << 20;

pub(super) enum Json<'a> {
    Null,
    Boolean(bool),
    Number,
    Text(Cow<'a, str>),
    Array(Vec<Self>),
    Object(Vec<(Cow<'a, str>, Self)>),
    Raw(&'a RawValue),
}

/// The documents of `source`, one after another.
pub(super) fn parse(source: &Source) -> Result<Vec<Json<'_>>> {
    let text = source.text().trim_start_matches('\u{feff}');
    if text.len() > MAX_BYTES {
        return Err(Diagnostic::error("limit", format!("the JSON is over {} MB", MAX_BYTES >> 20))
            .with_help("write one request a line in a .jsonl file, which may be of any size")
            .at_place(Place { path: source.path().into(), line: 1, column: 1 }));
    }
    let documents = serde_json::Deserializer::from_str(text).into_iter().collect::<serde_json::Result<_>>();
    documents.map_err(|error| {
        let line_start: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = source.text().len() - text.len() + line_start + error.column().saturating_sub(1);
        let at = at.min(source.text().trim_ascii_end().len());
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        match error.is_eof() {
            true => Diagnostic::error("malformed-json", "the JSON ends before it is complete")
                .with_help("it may have been cut short; copy it again, or add the closing brackets"),
            false => Diagnostic::error("malformed-json", format!("this is not valid JSON: {cause}"))
                .with_help("JSON has straight double quotes, no comments and no comma after a last item"),
        }
        .at(source, at..at + 1)
    })
}

/// A value with the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    source: &'a Source,
    pub key: &'a str,
    /// The part of the source that an error points at.
    anchor: &'a str,
    pub json: &'a Json<'a>,
}

impl<'a> Field<'a> {
    pub fn root(source: &'a Source, json: &'a Json<'a>) -> Self {
        let start = source.text().trim_ascii_start();
        Self { source, key: "the document", anchor: &start[..start.ceil_char_boundary(1)], json }
    }

    fn offset_of(&self, part: &str) -> Option<usize> {
        self.source.text().substr_range(part).map(|range| range.start)
    }

    /// Itself, pointing at `part`, unless that was copied to resolve its escapes.
    pub fn at(self, part: &'a str) -> Self {
        Self { anchor: if self.offset_of(part).is_some() { part } else { self.anchor }, ..self }
    }

    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let start = self.offset_of(self.anchor).unwrap_or(0);
        diagnostic.at(self.source, start..start + self.anchor.len())
    }

    pub fn must_be(&self, wanted: &str) -> Diagnostic {
        let error = Diagnostic::error("unexpected-json", format!("{} must be {wanted}", self.key));
        self.locate(error.with_help("see the JSON Profile of XACML 3.0"))
    }

    /// The items of an array, or else itself.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let items = if let Json::Array(items) = self.json { items } else { std::slice::from_ref(self.json) };
        items.iter().map(move |json| match json {
            Json::Object(members) if !members.is_empty() => Self { json, ..self.at(&members[0].0) },
            _ => Self { json, ..self },
        })
    }

    /// The members of an object.
    pub fn entries(self) -> Result<impl Iterator<Item = Self>> {
        let Json::Object(members) = self.json else { return Err(self.must_be("an object")) };
        Ok(members.iter().map(move |(key, json)| Self { key, json, ..self.at(key) }))
    }

    /// The members with these keys. Any other is refused.
    pub fn members<const N: usize>(self, keys: [&str; N]) -> Result<[Option<Self>; N]> {
        let mut found = [None; N];
        for member in self.entries()?.filter(|member| !matches!(member.json, Json::Null)) {
            let key = member.key;
            let error = match keys.iter().position(|known| known.eq_ignore_ascii_case(key)) {
                Some(index) if found[index].replace(member).is_none() => continue,
                Some(_) => Diagnostic::error("unexpected-key", format!("{key} is given twice"))
                    .with_help("give it once, with an array if there are several"),
                None if REMARKS.iter().any(|remark| remark.eq_ignore_ascii_case(key)) => continue,
                None => unexpected("unexpected-key", format!("{} cannot hold {key:?}", self.key), key, &keys),
            };
            return Err(member.locate(error));
        }
        Ok(found)
    }

    /// The member that [`members`](Self::members) found for `key`, or an error that it is missing.
    pub fn required(&self, key: &str, member: Option<Self>) -> Result<Self> {
        member.ok_or_else(|| {
            let error = Diagnostic::error("missing-key", format!("{} has no {key}", self.key));
            self.locate(error.with_help(format!("add \"{key}\"")))
        })
    }

    pub fn text(self) -> Result<&'a str> {
        if let Json::Text(text) = self.json { Ok(text) } else { Err(self.must_be("a string")) }
    }

    /// An identifier, without the white space around it.
    pub fn uri(self) -> Result<&'a str> {
        self.text().map(str::trim_ascii)
    }

    pub fn flag(self) -> Result<bool> {
        match self.json {
            Json::Boolean(flag) => Ok(*flag),
            Json::Text(text) if text == "true" || text == "false" => Ok(text == "true"),
            _ => Err(self.must_be("true or false")),
        }
    }
}

impl<'de> Deserialize<'de> for Json<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Builder)
    }
}

struct Builder;

type Built<'de, E> = std::result::Result<Json<'de>, E>;

impl<'de> Visitor<'de> for Builder {
    type Value = Json<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Built<'de, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Built<'de, E> {
        Ok(Json::Boolean(value))
    }

    fn visit_i64<E>(self, _: i64) -> Built<'de, E> {
        Ok(Json::Number)
    }

    fn visit_u64<E>(self, _: u64) -> Built<'de, E> {
        Ok(Json::Number)
    }

    fn visit_f64<E>(self, _: f64) -> Built<'de, E> {
        Ok(Json::Number)
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Built<'de, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Built<'de, E> {
        Ok(Json::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Built<'de, A::Error> {
        let items = std::iter::from_fn(|| access.next_element().transpose());
        items.collect::<std::result::Result<_, _>>().map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Built<'de, A::Error> {
        let mut members = Vec::new();
        while let Some(Json::Text(key)) = access.next_key()? {
            let is_value = key.eq_ignore_ascii_case("Value");
            members
                .push((key, if is_value { Json::Raw(access.next_value()?) } else { access.next_value()? }));
        }
        Ok(Json::Object(members))
    }
}
