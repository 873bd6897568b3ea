//! SARIF 2.1.0, for the mutants that a suite misses and for diagnostics.
//!
//! A fingerprint holds no line number, so a finding keeps its identity when the text above it changes.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::{Component, Path};

use crsr_analyse::score::{Fate, Score};
use crsr_xacml::{Diagnostic, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::account::Accounts;
use crate::streamed::{Streamed, write_json};
use crate::summary;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// All but the unreserved characters of RFC 3986.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<R>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<R> {
    tool: Value,
    column_kind: &'static str,
    properties: Value,
    results: R,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding<'a> {
    rule_id: &'a str,
    kind: &'static str,
    level: &'static str,
    message: Message,
    #[serde(skip_serializing_if = "Option::is_none")]
    locations: Option<[Location<'a>; 1]>,
    partial_fingerprints: Fingerprints<'a>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
struct Fingerprints<'a> {
    #[serde(rename = "crsr/v1")]
    identity: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    physical_location: PhysicalLocation<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation<'a> {
    artifact_location: Artifact<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<Region>,
}

#[derive(Serialize)]
struct Artifact<'a> {
    uri: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
}

impl Message {
    /// Viewers read `[text](target)` in a message as a link, unless the brackets are escaped.
    fn new(text: String) -> Self {
        if !text.contains("](") {
            return Self { text };
        }
        Self { text: text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") }
    }
}

impl<'a> Location<'a> {
    fn new(uri: &'a str, (line, column): (usize, usize)) -> Self {
        let region = (line > 0).then_some(Region { start_line: line, start_column: column });
        Self { physical_location: PhysicalLocation { artifact_location: Artifact { uri }, region } }
    }
}

/// Writes a failure for each survivor, and then an open question for each undecided mutant.
pub fn write_score(out: impl Write, score: &Score<'_>) -> io::Result<()> {
    let (policy, accounts) = (score.policy(), Accounts::new(score));
    let uris: Vec<String> = policy.sources().iter().map(|source| uri(source.path())).collect();
    let finding = |index: usize, kind, level| {
        let mutant = &score.mutants[index];
        let (file, start) = (mutant.span.source.0 as usize, mutant.span.start as usize);
        Finding {
            rule_id: mutant.operator.name(),
            kind,
            level,
            message: Message::new(accounts.in_full(index)),
            locations: policy
                .source(mutant.span)
                .map(|source| [Location::new(&uris[file], source.position(start))]),
            partial_fingerprints: Fingerprints { identity: mutant.id() },
        }
    };
    let survivors = score.survivors().into_iter().map(|index| finding(index, "fail", "warning"));
    let undecided = (0..score.fates.len())
        .filter(|&index| matches!(score.fates[index], Fate::Undecided { .. }))
        .map(|index| finding(index, "open", "none"));
    let rules = score.by_operator().into_keys().map(|operator| {
        json!({
            "id": operator,
            "shortDescription": { "text": format!("The tests miss a fault: {}", operator.description()) },
            "help": { "text": "Add a request that notices the change: `crsr generate POLICY --extend PATH` writes one." },
            "properties": { "tags": [operator.family()] },
        })
    });
    let properties =
        json!({ "compare": score.compare, "proofs": score.proofs, "notes": summary::notes(score) });
    write_log(out, rules.collect(), properties, Streamed(survivors.chain(undecided)))
}

/// Writes a result for each diagnostic.
pub fn write_diagnostics(out: impl Write, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let uris: Vec<String> = diagnostics
        .iter()
        .map(|found| found.place().map(|place| uri(&place.path)).unwrap_or_default())
        .collect();
    let identities = identities(diagnostics, &uris);
    let findings = diagnostics.iter().zip(&uris).zip(&identities).map(|((found, uri), identity)| {
        let help = found.help().map(|help| format!("\n{help}")).unwrap_or_default();
        Finding {
            rule_id: found.code(),
            kind: "fail",
            level: if found.severity() == Severity::Error { "error" } else { "warning" },
            message: Message::new(format!("{}{help}", found.message())),
            locations: found.place().map(|place| [Location::new(uri, (place.line, place.column))]),
            partial_fingerprints: Fingerprints { identity },
        }
    });
    let codes: BTreeSet<&str> = diagnostics.iter().map(Diagnostic::code).collect();
    let rule = |code: &str| json!({ "id": code, "shortDescription": { "text": code.replace('-', " ") } });
    write_log(out, codes.into_iter().map(rule).collect(), json!({}), Streamed(findings))
}

/// A hash of each diagnostic's kind, file, marked text and message, and how many like it came before.
fn identities(diagnostics: &[Diagnostic], uris: &[String]) -> Vec<String> {
    let mut seen = HashMap::new();
    let identity = |(found, uri): (&Diagnostic, &String)| {
        let marked = found.excerpt().map_or("", |excerpt| &excerpt.text[excerpt.mark.clone()]);
        // A message may name another line, which moves too.
        let message = found.message().replace(|character: char| character.is_ascii_digit(), "");
        let hash = xxh3_64([found.code(), uri, marked, &message].join("\0").as_bytes());
        format!("{hash:016x}:{}", seen.entry(hash).and_modify(|count| *count += 1).or_insert(1_u64))
    };
    diagnostics.iter().zip(uris).map(identity).collect()
}

fn write_log(out: impl Write, rules: Value, properties: Value, results: impl Serialize) -> io::Result<()> {
    let tool = json!({ "driver": { "name": "crsr", "version": env!("CARGO_PKG_VERSION"), "rules": rules } });
    let run = Run { tool, column_kind: "unicodeCodePoints", properties, results };
    write_json(out, &Log { schema: SCHEMA, version: "2.1.0", runs: [run] })
}

/// A relative path stays relative, which is how a code host finds the file in its repository.
fn uri(path: &Path) -> String {
    let segments = path.components().filter_map(|component| match component {
        Component::RootDir | Component::CurDir => None,
        other => Some(percent_encode(other.as_os_str().as_encoded_bytes(), ENCODED).to_string()),
    });
    let scheme = if path.has_root() { "file:///" } else { "" };
    format!("{scheme}{}", segments.collect::<Vec<_>>().join("/"))
}

#[cfg(test)]
mod tests {
    use crsr_xacml::Source;

    use super::*;

    fn results(text: &str, message: &str) -> Value {
        let source = Source::new("./my policies/é#1.xml", text);
        let found = |(start, _)| Diagnostic::warning("unused", message).at(&source, start..start + 4);
        let mut written = Vec::new();
        write_diagnostics(&mut written, &text.match_indices("<a/>").map(found).collect::<Vec<_>>()).unwrap();
        serde_json::from_slice::<Value>(&written).unwrap()["runs"][0]["results"].take()
    }

    #[test]
    fn fingerprints_tell_twins_apart_and_survive_a_move() {
        let (before, after) = (results("<a/><a/>", "see line 9"), results("\n\n  <a/>\n<a/>", "see line 11"));
        assert_ne!(before[0]["partialFingerprints"], before[1]["partialFingerprints"]);
        for index in 0..2 {
            assert_eq!(before[index]["partialFingerprints"], after[index]["partialFingerprints"]);
        }
        assert_eq!(
            after[0]["locations"][0]["physicalLocation"],
            json!({
                "artifactLocation": { "uri": "my%20policies/%C3%A9%231.xml" },
                "region": { "startLine": 3, "startColumn": 3 },
            })
        );
    }

    #[test]
    fn an_absolute_path_is_a_file_uri() {
        assert_eq!(uri(Path::new("/srv/a:b.xml")), "file:///srv/a%3Ab.xml");
    }

    #[test]
    fn a_link_in_a_message_stays_text() {
        assert_eq!(results("<a/>", r"\[x](y)")[0]["message"]["text"], r"\\\[x\](y)");
        assert_eq!(results("<a/>", r#"a = ["b"]"#)[0]["message"]["text"], r#"a = ["b"]"#);
    }
}
