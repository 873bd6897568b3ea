//! AttributeSelector, and requests built to give attributes their values.

use crsr_xacml::eval::Context;
use crsr_xacml::model::Attribute;
use crsr_xacml::request::Content;
use crsr_xacml::{Environment, Policy, Request, Value, message, names};

use crate::sketch::*;

/// The selector with these XML attributes, where `m` is bound to `urn:m` and `c` to the 2.0 context.
fn selector(attributes: &str) -> Attribute {
    let bindings = r#"xmlns:m="urn:m" xmlns:c="urn:oasis:names:tc:xacml:2.0:context:schema:os""#;
    let xml =
        format!(r#"<AttributeSelector {bindings} {attributes} DataType="{STRING}" MustBePresent="false"/>"#);
    (*Policy::from_xml(&permit(&obligation("o", "Permit", &xml))).unwrap().attributes()[0]).clone()
}

fn at(path: &str) -> Attribute {
    selector(&format!(r#"Category="{}" Path="{path}""#, names::RESOURCE))
}

/// The values found, or the last part of the status code.
fn found(attribute: &Attribute, request: &Request) -> String {
    match Context::new(request, &Environment::default()).bag(attribute) {
        Ok(values) => values.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
        Err(status) => names::last_part(status.code()).to_owned(),
    }
}

fn record() -> Request {
    let xml = "<r:record xmlns:r='urn:m'><r:name kind='given'>Ann</r:name><r:name>Lee</r:name><name>other</name></r:record>";
    Request {
        contents: vec![Content { category: names::RESOURCE.into(), xml: xml.into() }],
        ..Request::default()
    }
}

#[test]
fn names_match_by_namespace_and_an_unbound_prefix_is_the_requests() {
    for (path, values) in [
        ("m:record/m:name/text()", "Ann Lee"),
        ("//name", "other"),
        ("//r:name/@kind", "given"),
        ("/m:name", ""),
    ] {
        assert_eq!(found(&at(path), &record()), values, "{path}");
        assert_eq!(found(&at(path), &Request::default()), "");
    }
    let from_request =
        selector(r#"RequestContextPath="c:Resource/c:ResourceContent/m:record/m:name/text()""#);
    assert_eq!(found(&from_request, &record()), "Ann Lee");
}

#[test]
#[cfg(feature = "xpath")]
fn any_xpath_is_evaluated_and_its_errors_have_the_standards_codes() {
    for (path, values) in
        [("//r:name[not(@kind)]", "Lee"), ("count(//*)", "syntax-error"), ("//m:name[", "processing-error")]
    {
        assert_eq!(found(&at(path), &record()), values, "{path}");
    }
}

#[test]
fn a_request_built_from_bags_gives_each_attribute_its_values_once_written_and_read() {
    let designator = Attribute::designator(
        crsr_xacml::AttributeName::new(names::SUBJECT, "role"),
        crsr_xacml::DataType::String,
    );
    let bags = [
        (designator.clone(), "a b b"),
        (Attribute { issuer: Some("hr".into()), ..designator }, "b"),
        (at("//m:name/text()"), "<Ann> Lee Kim"),
        (at("/m:record/m:patient/m:name/text()"), "Lee"),
        (at("//m:room/text()"), "5 6"),
        (at("/m:record/m:room/text()"), "6"),
        (at("//m:bed/text()"), "3"),
        (at("/m:record/m:bed/text()"), ""),
        (at("//u:item/@code"), "1 2"),
        (at("//m:absent"), ""),
        (
            selector(&format!(r#"Category="{}" ContextSelectorId="start" Path="m:ward""#, names::RESOURCE)),
            "east",
        ),
        (selector(r#"RequestContextPath="//c:ResourceContent/m:record/@id""#), "7"),
    ];
    let values: Vec<Vec<Value>> =
        bags.iter().map(|(_, texts)| texts.split_whitespace().map(Value::from).collect()).collect();
    let built =
        Request::from_bags(bags.iter().zip(&values).map(|((attribute, _), values)| (attribute, &values[..])))
            .unwrap();
    let read = Request::from_xml(&message::write_request(
        &built,
        message::Format::Xml(crsr_xacml::model::Dialect::V3),
    ))
    .unwrap();
    let sorted = |texts: &str| {
        let mut texts: Vec<_> = texts.split(' ').map(String::from).collect();
        texts.sort();
        texts
    };
    for (attribute, texts) in &bags {
        assert!(attribute.can_be_written());
        assert_eq!(sorted(&found(attribute, &read)), sorted(texts), "{attribute}");
    }
}

#[test]
fn there_is_no_request_for_what_cannot_be_written() {
    let built = |paths: &[&str], text: &str| {
        let (attributes, values): (Vec<_>, _) =
            (paths.iter().map(|path| at(path)).collect(), [Value::from(text)]);
        Request::from_bags(attributes.iter().map(|attribute| (attribute, &values[..]))).is_some()
    };
    assert!(built(&["/a/text()"], "x") && !at("//a[1]").can_be_written());
    assert!(
        !built(&["//a[1]"], "x")
            && !built(&["/a/x", "/b/x"], "x")
            && !built(&["/a/text()"], "")
            && !built(&["/a"], "\u{1}")
    );
}

#[test]
#[cfg(feature = "xpath")]
fn a_long_path_is_evaluated_or_refused_before_it_can_overflow_the_stack() {
    let after = |piece: &str, repeats| found(&at(&format!("{}*[1]", piece.repeat(repeats))), &record());
    assert_eq!([after("*/", 97), after("*|", 97)], ["", "AnnLeeother"]);
    assert_eq!([after("*/", 600), after("(", 600)], ["processing-error"; 2]);
}

#[test]
fn ordering_two_texts_needs_xpath_2_since_1_takes_them_for_numbers() {
    let loads = |version: &str, test: &str| {
        let path = format!("Category='c' Path=\"/d[{}]/@a\"", test.replace('<', "&lt;"));
        let selector = format!("<AttributeSelector {path} DataType='{STRING}' MustBePresent='false'/>");
        let defaults = format!(
            "<PolicyDefaults><XPathVersion>http://www.w3.org/TR/{version}</XPathVersion></PolicyDefaults>"
        );
        let body = defaults + &rule("r", "Permit", &obligation("o", "Permit", &selector));
        Policy::from_xml(&policy("p", "first-applicable", &body))
            .map(drop)
            .map_err(|error| error.code().to_owned())
    };
    for test in [
        "@a <= @b",
        "@n = 1 and text() > '9'",
        "@a > 1 or @a < @b",
        "v[1] < max",
        "not(substring(@a, 1) < @b)",
    ] {
        assert_eq!(loads("1999/REC-xpath-19991116", test), Err("xpath-version".to_owned()), "{test}");
        assert_eq!(loads("2007/REC-xpath20-20070123", test), Ok(()));
    }
    for test in [
        "@a <= 10",
        "-1 < @a",
        "@b and number(@a) >= @b",
        "@a = '<'",
        "position() < last()",
        "not(number(@a) > @b)",
        "not(5 > @a)",
        "@a > .5",
        "count(v[.='9']) < max",
        "(@a + 0) < @b",
    ] {
        assert_eq!(loads("1999/REC-xpath-19991116", test), Ok(()), "{test}");
    }
}
