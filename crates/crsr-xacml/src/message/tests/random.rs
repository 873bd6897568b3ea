//! Seeded random values, messages and damage.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use proptest::{collection, option};

use crate::model::{Attribute, DirectiveKind, Level};
use crate::name::{AttributeName, names};
use crate::request::{Content, Request, RequestAttribute};
use crate::response::{Assigned, Decision, Outcome, PolicyIdentifier, Returned, Status};
use crate::value::{DataType, Value, XPathValue};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn text() -> impl Strategy<Value = String> {
    let pieces = [
        "a", "B", " ", "\t", "\n", "\r", "<", ">", "&", "&amp;", "\"", "'", "]]>", "\\", "é", "😀", "\u{a0}",
        "=", "+", "@", "[", "#", ",", ";", "-", "0", "7", ".", "true", "TRUE", "\u{feff}",
    ];
    collection::vec(select(pieces.to_vec()), 0..4).prop_map(|pieces| pieces.concat())
}

pub fn value() -> impl Strategy<Value = Value> {
    let other = DataType::Other("urn:example:type".into());
    let written = [
        (DataType::Boolean, "false"),
        (DataType::Double, "NaN"),
        (DataType::Double, "-INF"),
        (DataType::Double, "-0"),
        (DataType::Time, "09:30:00.5-05:00"),
        (DataType::Date, "-0044-03-15"),
        (DataType::DateTime, "2024-03-31T09:30:00"),
        (DataType::DayTimeDuration, "-P1DT2H"),
        (DataType::YearMonthDuration, "P1Y2M"),
        (DataType::AnyUri, "https://example.com/?a=1&b=2"),
        (DataType::HexBinary, ""),
        (DataType::Base64Binary, "+/8="),
        (DataType::Rfc822Name, "Name@EXAMPLE.com"),
        (DataType::X500Name, "cn=A\\, B, o=Example"),
        (DataType::IpAddress, "[::1]:80"),
        (DataType::DnsName, "*.example.com"),
        (other, "a < b"),
    ];
    let mut fixed: Vec<_> =
        written.iter().map(|(data_type, text)| Value::parse(data_type, text).unwrap()).collect();
    let elements = r#"<p:a xmlns:p="urn:p" b="&lt;">c</p:a>"#;
    fixed.push(crate::xml::structured_value(&"urn:example:type".into(), elements).unwrap());
    let namespaces = vec![("p".to_owned(), "urn:p".to_owned())];
    fixed.push(Value::XPath(Arc::new(XPathValue {
        path: "//p:a".into(),
        category: names::RESOURCE.into(),
        namespaces,
    })));
    prop_oneof![
        4 => text().prop_map(|text| Value::from(&*text)),
        1 => prop_oneof![any::<i128>(), -9..9_i128].prop_map(Value::Integer),
        1 => any::<f64>().prop_map(Value::Double),
        4 => select(fixed),
    ]
}

fn name() -> impl Strategy<Value = AttributeName> {
    let categories =
        vec![names::SUBJECT, names::RESOURCE, names::ACTION, names::ENVIRONMENT, "urn:example:other"];
    (select(categories), select(vec!["id", "urn:example:id", "urn:example:a&b", "expect"]))
        .prop_map(|(category, id)| AttributeName::new(category, id))
}

fn attribute() -> impl Strategy<Value = RequestAttribute> {
    let issuer = option::weighted(0.2, select(vec!["CA", "a@b \"c\""]));
    (name(), issuer, prop::bool::weighted(0.1), collection::vec(value(), 1..4)).prop_map(
        |(name, issuer, include_in_result, values)| {
            let data_type = values[0].data_type();
            let values = values.into_iter().filter(|value| value.data_type() == data_type).collect();
            RequestAttribute { name, data_type, issuer: issuer.map(Box::from), include_in_result, values }
        },
    )
}

pub fn request() -> impl Strategy<Value = Request> {
    let content = select(vec![names::RESOURCE, names::SUBJECT]).prop_map(|category| Content {
        category: category.into(),
        xml: r#"<a xmlns="urn:a">&amp;<b/></a>"#.into(),
    });
    (collection::vec(attribute(), 0..5), option::weighted(0.2, content), prop::bool::weighted(0.1)).prop_map(
        |(attributes, content, return_policy_ids)| Request {
            attributes,
            contents: content.into_iter().collect(),
            return_policy_ids,
        },
    )
}

pub fn outcome() -> impl Strategy<Value = Outcome> {
    let label = || option::weighted(0.2, Just(Arc::<str>::from("urn:example:label")));
    let assigned = (label(), label(), value()).prop_map(|(category, issuer, value)| Assigned {
        id: "to".into(),
        category,
        issuer,
        value,
    });
    let returned =
        (select(vec![DirectiveKind::Obligation, DirectiveKind::Advice]), collection::vec(assigned, 0..3))
            .prop_map(|(kind, assignments)| Returned { kind, id: "log".into(), assignments });
    let status = prop_oneof![
        text().prop_map(Status::processing),
        text().prop_map(|text| Status::SyntaxError(text.into())),
        option::of(name()).prop_map(|name| {
            Status::MissingAttribute(name.map(|name| Attribute::designator(name, DataType::Date).into()))
        }),
    ];
    let applied = |level| PolicyIdentifier { level, id: "urn:p".into(), version: "1.2".into() };
    let policy_ids =
        select(vec![None, None, Some(vec![]), Some(vec![applied(Level::Policy), applied(Level::PolicySet)])]);
    let directives = collection::vec(returned, 0..3);
    (select(Decision::ALL.to_vec()), status, directives, option::weighted(0.3, attribute()), policy_ids)
        .prop_map(|(decision, status, mut directives, attribute, policy_ids)| {
            directives.retain(|_| decision <= Decision::Deny);
            directives.sort_by_key(|returned| returned.kind);
            let attributes = attribute.map(|held| RequestAttribute { include_in_result: true, ..held });
            let status = (decision == Decision::Indeterminate).then_some(status);
            Outcome { decision, status, directives, attributes: attributes.into_iter().collect(), policy_ids }
        })
}

/// A few cuts, repeats and insertions.
#[derive(Clone, Debug)]
pub struct Damage(Vec<(u8, Index, usize, &'static [u8])>);

pub fn damage() -> impl Strategy<Value = Damage> {
    let pieces: [&[u8]; 30] = [
        b"<",
        b">",
        b"/",
        b"&",
        b"\"",
        b"'",
        b"=",
        b" ",
        b"\t",
        b"\r",
        b"\n",
        b"\0",
        b"\xff",
        b"\xc3\xa9",
        b"[",
        b"]",
        b"{",
        b"}",
        b",",
        b":",
        b";",
        b"\\",
        b"null",
        b"1e999",
        b"<!-- -->",
        b"<![CDATA[",
        b"&#x41;",
        b"<a/>",
        b" Issuer='i'",
        b"\xef\xbb\xbf",
    ];
    collection::vec((0..8_u8, any::<Index>(), 1..120_usize, select(pieces.to_vec())), 0..3).prop_map(Damage)
}

impl Damage {
    pub fn apply(&self, text: &str) -> Vec<u8> {
        let mut bytes = text.as_bytes().to_vec();
        for &(kind, at, length, piece) in &self.0 {
            let at = at.index(bytes.len() + 1);
            let (one, many) = (at..bytes.len().min(at + 1), at..bytes.len().min(at + length));
            match kind {
                0 => bytes.truncate(at),
                1 => drop(bytes.drain(many)),
                2 => drop(bytes.drain(one)),
                3 => drop(bytes.splice(at..at, bytes[many].to_vec())),
                4 => drop(bytes.splice(one, piece.iter().copied())),
                _ => drop(bytes.splice(at..at, piece.iter().copied())),
            }
        }
        bytes
    }
}

/// What a request means: its values in order within each bag, whatever the order of the bags.
pub fn meaning(request: &Request) -> impl PartialEq + std::fmt::Debug + use<> {
    let mut bags = std::collections::BTreeMap::<_, Vec<_>>::new();
    for held in &request.attributes {
        let key = (held.name.clone(), held.data_type.clone(), held.issuer.clone(), held.include_in_result);
        bags.entry(key).or_default().extend(held.values.iter().cloned());
    }
    (bags, request.contents.clone(), request.return_policy_ids)
}
