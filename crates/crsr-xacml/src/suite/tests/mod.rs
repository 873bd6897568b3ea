//! Tests of suites, on files in a temporary folder.

mod folders;
mod tables;

use std::path::Path;

use tempfile::TempDir;

use super::Suite;
use crate::message::tests::brief;
use crate::response::Case;
use crate::{Policy, Result, names};

/// A policy that reads these: each a category, an AttributeId, a type's name and an issuer.
fn policy_xml(attributes: &[(&str, &str, &str, &str)]) -> String {
    let rules = attributes.iter().map(|(category, id, data_type, issuer)| {
        let function =
            |name| format!("FunctionId='urn:oasis:names:tc:xacml:1.0:function:{data_type}-{name}'");
        let issuer = if issuer.is_empty() { String::new() } else { format!("Issuer='{issuer}'") };
        let typed = format!("DataType='http://www.w3.org/2001/XMLSchema#{data_type}'");
        let element = match id.starts_with('/') {
            true => format!("AttributeSelector Path='{id}'"),
            false => format!("AttributeDesignator AttributeId='{id}' {issuer}"),
        };
        let bag = format!("<{element} Category='{category}' {typed} MustBePresent='false'/>");
        let constant = if *data_type == "string" {
            format!("<AttributeValue {typed}>true</AttributeValue>")
        } else {
            String::new()
        };
        let test = format!(
            "<Apply {}>{bag}<Apply {}>{constant}</Apply></Apply>",
            function("subset"),
            function("bag")
        );
        format!("<Rule RuleId='r' Effect='Permit'><Condition>{test}</Condition></Rule>")
    });
    let algorithm = "urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable";
    let start = format!(
        "<Policy xmlns='urn:oasis:names:tc:xacml:3.0:core:schema:wd-17' PolicyId='p' RuleCombiningAlgId='{algorithm}'>"
    );
    format!("{start}<Target/>{}</Policy>", rules.collect::<String>())
}

fn policy() -> Policy {
    let attributes = [
        (names::SUBJECT, "urn:x:role", "string", ""),
        (names::SUBJECT, "urn:x:id", "string", ""),
        (names::RESOURCE, "urn:x:id", "string", ""),
        (names::ACTION, "urn:x:action-id", "string", ""),
        (names::SUBJECT, "urn:x:senior", "boolean", ""),
        (names::RESOURCE, "urn:x:price", "double", ""),
        (names::RESOURCE, "urn:x:due", "date", ""),
        (names::RESOURCE, "/record/owner/text()", "string", ""),
        (names::SUBJECT, "urn:x:level", "integer", ""),
        (names::SUBJECT, "urn:x:level", "string", ""),
        (names::SUBJECT, "urn:x:unit", "string", ""),
        (names::SUBJECT, "urn:x:unit", "string", "HR"),
        (names::SUBJECT, "urn:x:site", "string", ""),
        (names::SUBJECT, "urn:x:site", "string", "A"),
        (names::SUBJECT, "urn:x:site", "string", "B"),
        (names::RESOURCE, "urn:x:description", "string", ""),
    ];
    Policy::from_xml(&policy_xml(&attributes)).unwrap()
}

fn folder<T: AsRef<[u8]>>(files: &[(&str, T)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

fn open(folder: &Path, names: &[&str]) -> Result<Suite> {
    Suite::open(&names.iter().map(|name| folder.join(name)).collect::<Vec<_>>(), &policy())
}

/// A case in short: `id subject.role='a' -> Permit`.
fn line(case: &Case) -> String {
    let expected = case.expected.as_ref().map_or_default(|expected| format!(" -> {}", expected.outcome));
    format!("{} {}{expected}", case.id, brief(&case.request))
}

/// The cases at `names`, which must be the same in batches of any size.
fn lines(folder: &Path, names: &[&str]) -> Vec<String> {
    let suite = open(folder, names).unwrap();
    let cases = suite.read_all().unwrap();
    for size in 1..4 {
        assert_eq!(
            suite.batches(size).flat_map(|batch| batch.unwrap().read().unwrap()).collect::<Vec<_>>(),
            cases
        );
    }
    cases.iter().map(|case| line(case).replace(&format!("{}/", folder.display()), "")).collect()
}

/// The code, file name and line of the error that the suite gives.
fn refusal(folder: &Path, names: &[&str]) -> String {
    let error = open(folder, names).and_then(|suite| suite.read_all()).unwrap_err();
    assert!(error.help().is_some_and(|help| !help.is_empty()), "{error}");
    let place = error.place().unwrap();
    format!("{} {}:{}", error.code(), place.path.strip_prefix(folder).unwrap().display(), place.line)
}
