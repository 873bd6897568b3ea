//! The corpus's requests and responses: each is read, and written again in every format.

use std::path::{Path, PathBuf};
use std::process::Command;

use crsr_testkit::corpus;
use crsr_xacml::message::{Format, read_requests, read_response, write_request, write_response};
use crsr_xacml::model::Dialect;
use crsr_xacml::response::Compare;
use crsr_xacml::{Request, Source};

const SCHEMAS: [(&str, &str); 3] = [
    ("1.0:context\"", "cs-xacml-schema-context-01.xsd"),
    ("2.0:context:schema:os\"", "access_control-xacml-2.0-context-schema-os.xsd"),
    ("3.0:core:schema:wd-17\"", "xacml-core-v3-schema-wd-17.xsd"),
];

const FORMATS: [Format; 4] =
    [Format::Xml(Dialect::V1), Format::Xml(Dialect::V2), Format::Xml(Dialect::V3), Format::Json];

/// The files under `folder` whose path there has `word` in it, in any letter case.
fn files(folder: &str, word: &str) -> Vec<Source> {
    let root = corpus().join(folder);
    let paths =
        walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let has_word =
        |path: &PathBuf| path.strip_prefix(&root).unwrap().to_str().unwrap().to_lowercase().contains(word);
    let files: Vec<_> = paths
        .filter(|path| path.is_file() && has_word(path))
        .map(|path| Source::read(&path).unwrap())
        .collect();
    assert!(!files.is_empty(), "{folder} has no {word}");
    files
}

fn names<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Vec<&'a str> {
    sources.into_iter().map(|source| source.path().file_stem().unwrap().to_str().unwrap()).collect()
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn valid_json_samples_are_read() {
    let syntax = "conformance/json/syntax";
    for source in files(syntax, "requests/valid").iter().chain(&files(syntax, "att/request")) {
        read_requests(source).unwrap();
    }
    let responses = [files(syntax, "responses/valid"), files(syntax, "att/response")];
    let refused = responses.iter().flatten().filter(|source| read_response(source).is_err());
    // That one gives "yes" as a boolean.
    assert_eq!(names(refused), ["Response-All"]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn invalid_json_samples_are_refused_unless_only_one_vendors_schema_objects() {
    let requests = files("conformance/json/syntax", "requests/invalid");
    assert_eq!(
        names(requests.iter().filter(|source| read_requests(source).is_ok())),
        [
            "Attribute-Value-array-mixed-string-boolean",
            "Category-value-array-empty",
            "Request-value-object-empty"
        ]
    );
    let responses = files("conformance/json/syntax", "responses/invalid");
    assert_eq!(
        names(responses.iter().filter(|source| read_response(source).is_ok())),
        ["Obligations-value-array-empty"]
    );
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn deployed_requests_and_responses_are_read() {
    let (requests, responses) = (files("real", "request"), files("real", "response"));
    let is_refused = |source: &&Source| {
        read_requests(source)
            .is_err_and(|error| !["policy-as-request", "response-as-request"].contains(&error.code()))
    };
    // One asks about a hierarchy of resources; the other has its status outside its result.
    assert_eq!(names(requests.iter().filter(is_refused)), ["health_center_multi_request"]);
    assert_eq!(names(responses.iter().filter(|source| read_response(source).is_err())), ["response-curtiss"]);
}

fn values(request: &Request) -> Vec<String> {
    let each = request.attributes.iter().flat_map(|held| held.values.iter().map(move |value| (held, value)));
    let mut values: Vec<_> =
        each.map(|(held, value)| format!("{:?} {:?} {value:?}", held.name, held.issuer)).collect();
    values.sort();
    values
}

/// Validates each XML document against the schema of its namespace.
fn validate(documents: &std::collections::BTreeSet<String>, scratch: &Path) {
    for (namespace, schema) in SCHEMAS {
        let mut xmllint = Command::new("xmllint");
        xmllint.args(["--noout", "--nonet", "--schema"]).arg(corpus().join("schemas").join(schema));
        let is_of_schema =
            |text: &&String| text.starts_with('<') && text.lines().nth(1).unwrap().contains(namespace);
        for (number, text) in documents.iter().filter(is_of_schema).enumerate() {
            std::fs::write(scratch.join(number.to_string()), text).unwrap();
            xmllint.arg(number.to_string());
        }
        let output = xmllint.current_dir(scratch).output().expect("xmllint is installed");
        let report = String::from_utf8_lossy(&output.stderr);
        let faults: Vec<_> = report.lines().filter(|line| !line.ends_with(" validates")).take(10).collect();
        assert!(output.status.success(), "{faults:#?}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn messages_written_again_read_back_and_are_valid() {
    let mut documents = std::collections::BTreeSet::new();
    let sources = |word| [files("conformance", word), files("real", word)].into_iter().flatten();
    for request in sources("request").flat_map(|source| read_requests(&source)).flatten() {
        for text in FORMATS.map(|format| write_request(&request, format)) {
            let read = read_requests(&Source::new("written", &text)).unwrap().remove(0);
            assert_eq!((values(&read), &read.contents), (values(&request), &request.contents), "{text}");
            documents.insert(text);
        }
    }
    for outcomes in sources("response").flat_map(|source| read_response(&source)) {
        for text in FORMATS.map(|format| write_response(&outcomes, format)) {
            let read = read_response(&Source::new("written", &text)).unwrap();
            assert_eq!(read.len(), outcomes.len());
            assert!(read.iter().zip(&outcomes).all(|(a, b)| !Compare::Response.differ(a, b)), "{text}");
            documents.insert(text);
        }
    }
    validate(&documents, tempfile::tempdir().unwrap().path());
}
