//! Every conformance case, on everything that a response holds.

use std::collections::HashMap;
use std::path::Path;

use crsr_xacml::message::{read_requests, read_response};
use crsr_xacml::response::Compare;
use crsr_xacml::{Loader, Outcome, Pdp, Policy, Result, Source};

type Row = HashMap<String, String>;

fn load(folder: &Path, row: &Row) -> Result<Policy> {
    let references = row["references"].split(';').filter(|path| !path.is_empty());
    references
        .fold(Loader::new(), |loader, path| loader.references(folder.join(path)))
        .load(folder.join(&row["policy"]))
}

fn sorted(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}

/// What differs between two results, if anything does.
fn difference(actual: &Outcome, expected: &Outcome) -> Option<String> {
    let parts = |outcome: &Outcome| {
        let attributes = outcome.attributes.iter().flat_map(|held| {
            held.values
                .iter()
                .map(move |value| format!("{:?} {:?} {} {value}", held.name, held.issuer, held.data_type))
        });
        let ids = outcome.policy_ids.iter().flatten().map(|id| format!("{id:?}"));
        (
            outcome.status.as_ref().map(|status| status.code()),
            outcome.directives.len(),
            sorted(attributes),
            sorted(ids),
        )
    };
    (Compare::Response.differ(actual, expected) || parts(actual) != parts(expected)).then(|| {
        format!("got {actual} {:?} {:?}, not {expected} {:?}", actual.status, parts(actual), parts(expected))
    })
}

/// Why the case fails, if it does.
fn failure(folder: &Path, row: &Row) -> Result<Option<String>> {
    let read = |column: &str| Source::read(&folder.join(&row[column]));
    let policy = match (load(folder, row), &*row["expect"]) {
        (Ok(policy), "invalid-policy") if row["note"].contains("duplicate id") => {
            let is_reported =
                crsr_xacml::lint::lint(&policy).iter().any(|finding| finding.code() == "duplicate-id");
            return Ok((!is_reported).then(|| "the duplicate is not reported".to_owned()));
        }
        (policy, "invalid-policy") => {
            return Ok(policy
                .and_then(|policy| policy.require_whole())
                .is_ok()
                .then(|| "the policy was accepted".to_owned()));
        }
        (policy, _) => policy?,
    };
    if row["request"].is_empty() {
        return policy.require_whole().map(|()| None);
    }
    let requests = read_requests(&read("request")?);
    if row["expect"] == "invalid-request" {
        return Ok(requests.is_ok().then(|| "the request was accepted".to_owned()));
    }
    let pdp = Pdp::new(&policy);
    let actual: Vec<_> = requests?.iter().map(|request| pdp.decide(request)).collect();
    let decisions = actual.iter().map(|outcome| outcome.decision.name()).collect::<Vec<_>>().join(";");
    if decisions != row["expect"] {
        return Ok(Some(format!("got {decisions} {:?}, not {}", actual[0].status, row["expect"])));
    }
    let expected = if row["response"].is_empty() { Vec::new() } else { read_response(&read("response")?)? };
    Ok(actual.iter().zip(&expected).find_map(|(actual, expected)| difference(actual, expected)))
}

/// How many cases a folder of the corpus has, and why each that fails does.
fn run(folder: &str) -> (usize, Vec<String>) {
    let folder = crsr_testkit::corpus().join(folder);
    let rows: Vec<Row> = csv::Reader::from_path(folder.join("cases.csv"))
        .unwrap()
        .deserialize()
        .map(|row| row.unwrap())
        .collect();
    let failures = rows.iter().filter_map(|row| {
        let why = failure(&folder, row).unwrap_or_else(|error| Some(error.to_string()))?;
        Some(format!("{}: {why}", row["case"]))
    });
    (rows.len(), failures.collect())
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn every_case_passes() {
    for (version, cases) in [("1.1", 369), ("2.0", 369), ("3.0", 455), ("3.0-optional", 50), ("json", 113)] {
        assert_eq!(run(&format!("conformance/{version}")), (cases, vec![]));
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn deployed_policies_decide_as_their_own_tests_expect() {
    assert_eq!(run("real/altinn-authorization"), (3, vec![]));
    assert_eq!(run("real/openconext"), (5, vec![]));
}
