use proptest::prelude::*;

use super::{folder, lines, open, policy_xml, refusal};
use crate::message::tests::random::{damage, seeded};
use crate::message::{Format, write_request, write_request_line, write_response, write_response_line};
use crate::model::Dialect;
use crate::suite::stream::{Form, Stream};
use crate::{Decision, Outcome, Request, names};

const XML: Format = Format::Xml(Dialect::V3);

fn asking(role: &str) -> Request {
    Request::default().with(names::SUBJECT, "role", role)
}

fn xml(role: &str) -> String {
    write_request(&asking(role), XML)
}

fn json(role: &str) -> String {
    write_request_line(&asking(role))
}

fn answer(decision: Decision) -> [Outcome; 1] {
    [Outcome { decision, ..Outcome::default() }]
}

#[test]
fn a_folder_is_walked_in_name_order_with_its_responses() {
    let folder = folder(&[
        ("z.XML", xml("z")),
        ("b/Request.xml", xml("b")),
        ("b/Response.xml", write_response(&answer(Decision::Deny), XML)),
        ("a.v2.json", json("a")),
        ("a.v2.response.json", write_response_line(&answer(Decision::Permit))),
        ("c/rows.csv", "role\nc\n".to_owned()),
        ("d.jsonl", json("d") + "\n" + &json("e")),
        (
            "d.response.jsonl",
            [Decision::Deny, Decision::Permit].map(|one| write_response_line(&answer(one))).concat(),
        ),
        ("emergencyResponse.xml", xml("f")),
        ("request1.txt", xml(&"g".repeat(40_000))),
    ]);
    let found = lines(folder.path(), &[""]).into_iter().map(|line| line.replace(&"g".repeat(40_000), "long"));
    let expected = [
        "a.v2 subject.role='a' -> Permit",
        "b/Request subject.role='b' -> Deny",
        "c/rows:2 subject.role='c'",
        "d:1 subject.role='d' -> Deny",
        "d:3 subject.role='e' -> Permit",
        "emergencyResponse subject.role='f'",
        "request1 subject.role='long'",
        "z subject.role='z'",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_named_file_finds_its_response_even_if_that_is_named_too() {
    let folder =
        folder(&[("a.xml", xml("a")), ("a.response.xml", write_response(&answer(Decision::Deny), XML))]);
    for names in [&["a.xml"][..], &["a.response.xml", "a.xml", "a.xml"]] {
        assert_eq!(lines(folder.path(), names), ["a subject.role='a' -> Deny"]);
    }
}

#[test]
fn only_what_is_plainly_no_request_is_skipped_in_silence() {
    let quiet =
        [("README.md", "<p>".to_owned()), (".git/x.xml", String::new()), ("Policy.xml", policy_xml(&[]))];
    let told =
        [("b.xml.bak", xml("b")), ("cases.xlsx", "PK".to_owned()), ("crsr.out/requests/c.xml", xml("c"))];
    let folder = folder(&[&quiet[..], &told, &[("a.xml", xml("a"))]].concat());
    assert_eq!(lines(folder.path(), &[""]), ["a subject.role='a'"]);
    let suite = open(folder.path(), &[""]).unwrap();
    let names = suite.warnings().iter().map(|warning| warning.place().unwrap().path.file_name().unwrap());
    assert_eq!(names.collect::<Vec<_>>(), ["b.xml.bak", "cases.xlsx", "crsr.out"]);
    assert_eq!(refusal(folder.path(), &["Policy.xml"]), "policy-as-request Policy.xml:1");
}

#[test]
fn what_cannot_be_used_is_refused_with_its_file_and_line() {
    let (response, line) =
        (write_response(&answer(Decision::Deny), XML), write_response_line(&answer(Decision::Deny)));
    let twice = write_response(&[Outcome::default(), Outcome::default()], XML);
    for (files, expected) in [
        (vec![("README.md", String::new())], "no-requests :0"),
        (vec![("a.xml", String::new())], "empty-file a.xml:1"),
        (
            vec![("a.xml", xml("a")), ("b.response.xml", response.clone())],
            "response-as-request b.response.xml:2",
        ),
        (vec![("a.xml", xml("a")), ("a.response.xml", xml("a"))], "not-a-response a.response.xml:2"),
        (vec![("a.xml", xml("a")), ("a.response.xml", twice)], "unpaired-response a.xml:1"),
        (
            vec![
                ("aRequest.xml", xml("a")),
                ("aRequest.response.xml", response.clone()),
                ("aResponse.xml", response),
            ],
            "two-responses aResponse.xml:0",
        ),
        (vec![("a.jsonl", "\n".to_owned())], "no-requests a.jsonl:1"),
        (vec![("a.jsonl", json("a") + "\n{\"Request\"")], "malformed-json a.jsonl:3"),
        (vec![("a.jsonl", json("a").repeat(2)), ("a.response.jsonl", line)], "unpaired-response a.jsonl:2"),
    ] {
        assert_eq!(refusal(folder(&files).path(), &[""]), expected);
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_a_circle() {
    let folder = folder(&[("real/a.xml", xml("a"))]);
    std::os::unix::fs::symlink("real", folder.path().join("link")).unwrap();
    assert_eq!(lines(folder.path(), &[""]), ["link/a subject.role='a'", "real/a subject.role='a'"]);
    std::os::unix::fs::symlink("..", folder.path().join("real/up")).unwrap();
    assert_eq!(refusal(folder.path(), &[""]), "link-cycle link/up:0");
}

#[test]
fn an_id_that_is_taken_gets_its_place_added() {
    let table = "id,role\na,3\nt,4\nt,5\n,6".to_owned();
    let folder = folder(&[
        ("x/a.json", json("1")),
        ("x/a.xml", xml("2")),
        ("x/t.csv", table),
        ("y/t.jsonl", json("7")),
    ]);
    let ids: Vec<_> = lines(folder.path(), &["x", "y"])
        .iter()
        .map(|line| line.split(' ').next().unwrap().to_owned())
        .collect();
    assert_eq!(ids, ["a", "a@x/a.xml", "a@x/t.csv:2", "t", "t@x/t.csv:4", "t:5", "t:1@y/t.jsonl"]);
}

#[test]
fn several_results_are_numbered_and_paired_by_what_they_return() {
    let subject = |role| {
        format!(r#""Attribute": {{"AttributeId": "role", "Value": "{role}", "IncludeInResult": true}}"#)
    };
    let result = |role, decision| {
        format!(
            r#"{{"Decision": "{decision}", "Category": {{"CategoryId": "AccessSubject", {}}}}}"#,
            subject(role)
        )
    };
    let folder = folder(&[
        (
            "m.json",
            format!(r#"{{"Request": {{"AccessSubject": [{{{}}}, {{{}}}]}}}}"#, subject("a"), subject("b")),
        ),
        (
            "m.response.json",
            format!(r#"{{"Response": [{}, {}]}}"#, result("b", "Deny"), result("a", "Permit")),
        ),
    ]);
    assert_eq!(
        lines(folder.path(), &[""]),
        ["m#1 subject.role='a' -> Permit", "m#2 subject.role='b' -> Deny"]
    );
}

#[test]
fn a_pipe_is_known_by_its_content_and_can_be_read_again() {
    for (text, form) in [
        (xml("a"), Form::Document),
        (write_request(&asking("a"), Format::Json), Form::Document),
        (json("a"), Form::Document),
        (json("a").repeat(2), Form::Lines),
        ("role\na\n".to_owned(), Form::Table),
    ] {
        let stream = Stream::piped("stdin".as_ref(), text.as_bytes()).unwrap();
        assert_eq!(stream.sniff(), Ok(form));
        assert_eq!(stream.source().unwrap().text(), text);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_damaged_table_or_list_is_read_or_refused_with_a_line(damage in damage()) {
        let table = "Title\nid;role;price;due;expect\n1;\"[\"\"a\"\"]\";1.234,5;31 Mar 2024 0:00;Permit\n2;b;;;\n";
        let folder = folder(&[("a.csv", damage.apply(table)), ("a.jsonl", damage.apply(&json("a").repeat(2)))]);
        for name in ["a.csv", "a.jsonl"] {
            if let Err(error) = open(folder.path(), &[name]).and_then(|suite| suite.read_all()) {
                prop_assert!(error.place().is_some_and(|place| place.line > 0), "{}", error);
            }
        }
    }
}

#[test]
fn results_of_xacml_2_are_paired_by_their_resource_ids() {
    let xmlns = "xmlns='urn:oasis:names:tc:xacml:2.0:context:schema:os'";
    let resource = |id| {
        format!(
            "<Resource><Attribute AttributeId='urn:oasis:names:tc:xacml:1.0:resource:resource-id' \
             DataType='http://www.w3.org/2001/XMLSchema#anyURI'><AttributeValue>{id}</AttributeValue></Attribute></Resource>"
        )
    };
    let expected = |ids: [&str; 2]| {
        let result =
            |(id, decision)| format!("<Result ResourceId='{id}'><Decision>{decision}</Decision></Result>");
        let results: String = ids.into_iter().zip(["Permit", "Deny"]).map(result).collect();
        let folder = folder(&[
            (
                "m.xml",
                format!("<Request {xmlns}><Subject/>{}{}<Action/></Request>", resource("a"), resource("b")),
            ),
            ("m.response.xml", format!("<Response {xmlns}>{results}</Response>")),
        ]);
        let cases = open(folder.path(), &[""]).and_then(|suite| suite.read_all());
        let expected = cases.map(|cases| cases.into_iter().flat_map(|case| case.expected));
        expected.map_or_else(
            |error| error.code().to_owned(),
            |each| each.map(|one| one.outcome.decision.name()).collect(),
        )
    };
    assert_eq!(
        [["a", "b"], ["b", "a"], ["x", "y"]].map(expected),
        ["PermitDeny", "DenyPermit", "PermitDeny"]
    );
    assert!(expected(["b", "b"]).contains("unpaired-response"));
}
