//! `--report`. What the HTML page does in a browser is tested in `crates/crsr-report/browser`.

use std::collections::BTreeMap;

use quick_xml::XmlVersion;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use serde_json::Value;

use crate::sandbox::Sandbox;

const FILES: [&str; 4] = ["junit.xml", "report.html", "report.json", "report.sarif"];
const HOSPITAL: &str = "kill policies/hospital.xml --requests requests/hospital";
const UNIV: &str = "kill policies/univ.xml --requests requests/univ";
const EVERY: &str = "--report html,json,junit,sarif";

fn samples() -> Sandbox {
    Sandbox::with(&["policies/hospital.xml", "requests/hospital", "policies/univ.xml", "requests/univ"])
}

fn reports(sandbox: &Sandbox) -> Vec<&'static str> {
    FILES.into_iter().filter(|name| sandbox.path("crsr.out").join(name).exists()).collect()
}

fn json(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("crsr.out/{name}"))).unwrap()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

/// Each SARIF result by its fingerprint.
fn findings(sandbox: &Sandbox, name: &str) -> BTreeMap<String, Value> {
    let fingerprint = |result: &Value| result["partialFingerprints"]["crsr/v1"].as_str().unwrap().to_owned();
    items(&json(sandbox, name)["runs"][0]["results"])
        .map(|result| (fingerprint(result), result.clone()))
        .collect()
}

fn start_line(finding: &Value) -> u64 {
    finding["locations"][0]["physicalLocation"]["region"]["startLine"].as_u64().unwrap()
}

#[derive(Default)]
struct TestCase {
    file: String,
    failure: Option<String>,
    skipped: Option<String>,
}

/// Each test of `junit.xml` by its name, as an XML parser reads it.
fn test_cases(sandbox: &Sandbox) -> BTreeMap<String, TestCase> {
    let (xml, mut cases) = (sandbox.read("crsr.out/junit.xml"), Vec::<(String, TestCase)>::new());
    let mut reader = quick_xml::Reader::from_str(&xml);
    loop {
        let tag = match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return cases.into_iter().collect(),
            _ => continue,
        };
        let attribute = |name: &str| {
            let attribute = tag.try_get_attribute(name).unwrap().unwrap();
            attribute.normalized_value(XmlVersion::Explicit1_0).unwrap().into_owned()
        };
        let mut text =
            || unescape(&reader.read_text(tag.name()).unwrap().xml10_content()).unwrap().into_owned();
        match tag.name().as_ref() {
            "testcase" => {
                cases.push((attribute("name"), TestCase { file: attribute("file"), ..TestCase::default() }))
            }
            "failure" => cases.last_mut().unwrap().1.failure = Some(text()),
            "skipped" => cases.last_mut().unwrap().1.skipped = Some(text()),
            other => assert!(other.starts_with("testsuite"), "{other} is no JUnit element"),
        }
    }
}

#[test]
fn the_flag_overrides_the_settings_and_each_run_clears_the_last_ones_reports() {
    let sandbox = samples();
    sandbox.crsr(UNIV).exits(0).prints("report.html");
    assert_eq!(reports(&sandbox), ["report.html"]);
    sandbox.write("crsr.toml", "report = ['junit', 'sarif']");
    sandbox.crsr(UNIV).exits(0);
    assert_eq!(reports(&sandbox), ["junit.xml", "report.sarif"]);
    sandbox.crsr(&format!("{UNIV} --report JSON,json --report html")).exits(0);
    assert_eq!(reports(&sandbox), ["report.html", "report.json"]);
    sandbox.crsr(&format!("{UNIV} --report none")).exits(0);
    assert!(reports(&sandbox).is_empty());
}

#[test]
fn an_unknown_report_is_refused_before_anything_is_written() {
    let sandbox = samples();
    for (list, wrong) in [("html,pdf", "pdf"), ("none,html", "none")] {
        sandbox
            .crsr(&format!("{UNIV} --report {list}"))
            .exits(2)
            .complains(&format!("{wrong:?} is not a report"));
    }
    assert!(!sandbox.path("crsr.out").exists());
}

#[test]
fn every_report_agrees_with_the_results_even_under_the_threshold() {
    let sandbox = samples();
    sandbox.crsr(&format!("{HOSPITAL} {EVERY} --fail-under 99")).exits(1);
    let (rows, report) = (sandbox.table("crsr.out/results.csv"), json(&sandbox, "report.json"));
    let (cases, findings) = (test_cases(&sandbox), findings(&sandbox, "report.sarif"));
    let mutants = &report["files"]["policies/hospital.xml"]["mutants"];
    assert_eq!([items(mutants).count(), cases.len()], [rows.len(); 2]);
    assert_eq!(report["thresholds"]["low"], 99);
    for status in ["killed", "survived", "equivalent"] {
        assert!(rows.iter().any(|row| row["status"] == status), "nothing is {status}");
    }
    for (row, mutant) in rows.iter().zip(items(mutants)) {
        let (case, finding) = (&cases[&row["id"]], findings.get(&row["id"]));
        let expected = match &*row["status"] {
            "killed" => ("Killed", false, false, None),
            "survived" => ("Survived", true, false, Some("fail")),
            "undecided" => ("Survived", false, true, Some("open")),
            _ => ("Ignored", false, true, None),
        };
        let (status, kind) =
            (mutant["status"].as_str().unwrap(), finding.and_then(|found| found["kind"].as_str()));
        assert_eq!((status, case.failure.is_some(), case.skipped.is_some(), kind), expected, "{row:?}");
        assert_eq!(mutant["statusReason"].is_string(), status != "Killed");
        assert_eq!(mutant["killedBy"][0].as_str().unwrap_or_default(), row["killed_by"]);
        assert_eq!(mutant["location"]["start"]["line"].to_string(), row["line"]);
        assert!(finding.is_none_or(|found| start_line(found).to_string() == row["line"]));
        assert!(case.failure.as_ref().is_none_or(|text| text.contains(&row["witness"])));
    }
}

#[test]
fn reports_are_the_same_bytes_on_any_number_of_threads() {
    let sandbox = samples();
    let [one, four] = [1, 4].map(|jobs| {
        sandbox.crsr(&format!("{HOSPITAL} {EVERY} --jobs {jobs} --out {jobs}")).exits(0);
        FILES.map(|name| sandbox.read(&format!("{jobs}/{name}")))
    });
    assert!(one == four);
}

#[test]
fn fingerprints_stay_when_the_lines_move() {
    let sandbox = samples();
    let lines = || {
        sandbox.crsr(&format!("{UNIV} --report sarif --no-prove")).exits(0);
        findings(&sandbox, "report.sarif").into_iter().map(|(print, found)| (print, start_line(&found)))
    };
    let moved: Vec<_> = lines().map(|(print, line)| (print, line + 2)).collect();
    sandbox.edit("policies/univ.xml", "<Policy", "\n\n<Policy");
    assert!(!moved.is_empty());
    assert_eq!(lines().collect::<Vec<_>>(), moved);
}

#[test]
fn markup_in_an_id_a_value_a_comment_or_a_file_name_stays_text() {
    let folder = "crates/crsr/tests/markup";
    let sandbox = Sandbox::with(&[folder]);
    let (name, policy) = ("a&b'.xml", sandbox.read(&format!("{folder}/policy.xml")));
    sandbox.write(name, &policy);
    sandbox
        .crsr(&format!("kill {name} -r {folder}/requests.csv --config {folder}/crsr.toml {EVERY}"))
        .exits(0);

    let says_all = |text: &str| {
        [r#"Rule "><img src=x>&amp;"#, "</script><img src=x>]]>", "obligation <img src=x>"]
            .iter()
            .all(|part| text.contains(part))
    };
    let (id, case) = test_cases(&sandbox).into_iter().find(|(id, _)| id.starts_with("ROA")).unwrap();
    assert!(says_all(&case.failure.unwrap()));
    assert_eq!(case.file, name);
    assert!(says_all(findings(&sandbox, "report.sarif")[&id]["message"]["text"].as_str().unwrap()));
    assert_eq!(json(&sandbox, "report.json")["files"][name]["source"], policy);
    let page = sandbox.read("crsr.out/report.html");
    assert!(!page.contains("<img") && !page.contains("<b>"));
    assert!(page.contains("<h1>a&#38;b&#39;.xml</h1>"));
    assert_eq!(page.matches("</script").count(), 3, "the theme, the data and the views");
}

#[test]
fn a_suites_page_claims_nothing_about_redundant_requests() {
    let sandbox = Sandbox::with(&["examples/univ"]);
    sandbox.crsr("kill --suite examples/univ/univ.suite.yaml").exits(0);
    let page = sandbox.read("crsr.out/report.html");
    assert!(page.contains("no list of redundant requests") && !page.contains("0 redundant requests"));
}

#[test]
fn check_writes_its_findings_as_sarif_whatever_its_status() {
    let sandbox = samples();
    sandbox.edit("policies/univ.xml", "function:string-equal", "function:string-equals");
    let found = sandbox.crsr("check policies/univ.xml --report sarif --format json").exits(2).json();
    let findings = findings(&sandbox, "check.sarif");
    assert_eq!(findings.len(), items(&found["findings"]).count());
    let error = findings.values().find(|finding| finding["level"] == "error").unwrap();
    assert_eq!(error["ruleId"], "unknown-function");
    assert!(items(&found["findings"]).any(|finding| finding["line"] == start_line(error)));
}
