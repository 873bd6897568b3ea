use super::{briefs, refusal};
use crate::message::read_response;
use crate::{DataType, Request, Source, names};

fn with_members(members: &str) -> String {
    format!("{{\"Request\": {{\n\"Action\": {{\"Attribute\":\n{{\"AttributeId\": \"a\",\n{members}}}}}}}}}")
}

#[test]
fn every_form_of_a_category_gives_the_same_request() {
    let attribute = r#"{"AttributeId": "a", "Value": "x"}"#;
    for body in [
        format!(r#""Action": {{"Attribute": {attribute}}}"#),
        format!(r#""Action": [{{"Attribute": [{attribute}]}}], "Resource": [], "MultiRequests": null"#),
        format!(r#""action": {{"attribute": {}}}"#, attribute.to_lowercase()),
        format!(r#""Category": {{"CategoryId": "Action", "Attribute": {attribute}}}"#),
        format!(r#""Category": [{{"CategoryId": "{}", "Attribute": [{attribute}]}}]"#, names::ACTION),
    ] {
        assert_eq!(briefs(&format!(r#"{{"Request": {{{body}}}}}"#)), ["action.a='x'"], "{body}");
    }
}

#[test]
fn types_are_inferred_from_all_the_values() {
    for (members, data_type, values) in [
        (
            r#""Value": [1, 170141183460469231731687303715884105727]"#,
            DataType::Integer,
            "1|170141183460469231731687303715884105727",
        ),
        (r#""Value": 1.0"#, DataType::Double, "1.0"),
        (r#""Value": [1, 2e1]"#, DataType::Double, "1.0|20.0"),
        (r#""Value": [true]"#, DataType::Boolean, "true"),
        (r#""Value": [1, "\u00e9", true]"#, DataType::String, "'1'|'é'|'true'"),
        (r#""Value": "5", "DataType": "integer""#, DataType::Integer, "5"),
        (r#""Value": "urn:x", "DataType": "anyURI""#, DataType::AnyUri, "'urn:x'"),
    ] {
        let text = with_members(members);
        assert_eq!(Request::from_json(&text).unwrap().attributes[0].data_type, data_type);
        assert_eq!(briefs(&text), [format!("action.a={values}")]);
    }
}

#[test]
fn content_is_xml_or_base64() {
    for content in ["<?xml version='1.0'?><a xmlns='u'/>", "PGEgeG1sbnM9J3UnLz4="] {
        let request =
            Request::from_json(&format!(r#"{{"Request": {{"Resource": {{"Content": "{content}"}}}}}}"#));
        assert_eq!(request.unwrap().contents[0].xml, "<a xmlns='u'/>");
    }
    assert_eq!(refusal(r#"{"Request": {"Resource": {"Content": "<a>"}}}"#).0, "invalid-content");
}

#[test]
fn several_requests_come_from_repeats_references_and_arrays() {
    let action = |id| format!(r#"{{"Id": "{id}", "Attribute": {{"AttributeId": "a", "Value": "{id}"}}}}"#);
    let request = |rest| format!(r#"{{"Request": {{"Action": [{}, {}]{rest}}}}}"#, action("x"), action("y"));
    assert_eq!(briefs(&request("")), ["action.a='x'", "action.a='y'"]);
    let second = request(r#", "MultiRequests": {"RequestReference": [{"ReferenceId": ["y"]}]}"#);
    assert_eq!(briefs(&format!("[{second}, {second}]")), ["action.a='y'"; 2]);
}

#[test]
fn what_is_wrong_is_refused_with_its_line() {
    let good = with_members(r#""Value": 1"#);
    for (text, expected) in [
        (good[..good.len() - 1].to_owned(), ("malformed-json", 4)),
        (good.clone() + " x", ("malformed-json", 4)),
        (good.clone() + &" ".repeat(64 << 20), ("limit", 1)),
        ("[".repeat(100_000), ("malformed-json", 1)),
        (with_members("\"Value\": [1,\n1.5], \"DataType\": \"integer\""), ("invalid-value", 5)),
        (with_members(r#""Value": null"#), ("invalid-value", 4)),
        (with_members(r#""Value": 1, "Value": 2"#), ("unexpected-key", 4)),
        (with_members(r#""Value": 1, "DataTyp": "double""#), ("unexpected-key", 4)),
        (with_members(r#""Issuer": "i""#), ("missing-key", 3)),
        (good.replace("Action", "Category"), ("missing-key", 2)),
        (r#"{"Response": []}"#.to_owned(), ("response-as-request", 1)),
        (r#"{"name": "x"}"#.to_owned(), ("not-a-request", 1)),
    ] {
        assert_eq!(refusal(&text), expected, "{text:.200}");
    }
}

#[test]
fn a_response_may_be_an_object_with_camel_case_keys() {
    let assignment = r#"{"attributeId": "level", "value": "2", "dataType": "integer", "issuer": null}"#;
    let text = format!(
        r#"{{"Response": {{"Decision": "Permit", "Obligations": [{{"id": "o", "attributeAssignment": [{assignment}]}}]}}}}"#
    );
    assert_eq!(
        read_response(&Source::new("r", text)).unwrap()[0].to_string(),
        "Permit with obligation o(level = 2)"
    );
}
