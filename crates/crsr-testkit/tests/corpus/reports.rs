//! Reports against the published schemas of their formats.

use std::io;

use crsr_analyse::check::Checked;
use crsr_analyse::score::{Fate, Scorer};
use crsr_mutate::{Mutants, Options, requests};
use crsr_report::{mutation_json, sarif};
use crsr_solve::Settings;
use crsr_testkit::corpus;
use crsr_xacml::combine::Algorithm;
use crsr_xacml::response::{Case, Compare};
use crsr_xacml::{Diagnostic, Loader, Pdp};
use serde_json::Value;

const SARIF: &str = "sarif-schema-2.1.0.json";

#[track_caller]
fn valid(schema: &str, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Value {
    let (mut schemas, mut compiler, mut written) = (boon::Schemas::new(), boon::Compiler::new(), Vec::new());
    compiler.enable_format_assertions();
    let schema =
        compiler.compile(corpus().join("schemas").join(schema).to_str().unwrap(), &mut schemas).unwrap();
    write(&mut written).unwrap();
    let document = serde_json::from_slice(&written).unwrap();
    assert_eq!(schemas.validate(&document, schema).map_err(|error| format!("{error:#}")), Ok(()));
    document
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn reports_of_a_file_and_of_a_folder_are_valid() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["kmarket-blue.xml", "kmarket-gold.xml"] {
        std::fs::copy(corpus().join("benchmarks").join(name), folder.path().join(format!("é {name}")))
            .unwrap();
    }
    for path in [corpus().join("benchmarks/demo-11.xml"), folder.path().to_owned()] {
        let policy = Loader::new().combine_with(Algorithm::FirstApplicable).load(&path).unwrap();
        let (pdp, mutants) = (Pdp::new(&policy), Mutants::generate(&policy, &Options::default()).unwrap());
        let case = |request| Case { id: "first".to_owned(), request, expected: None, place: None };
        let cases: Vec<Case> = requests::made_with(&policy).into_iter().take(1).map(case).collect();
        let scorer = Scorer::new(&pdp, &mutants, Compare::Response).unwrap();
        let tally = scorer.run_cases(&cases, &mut ()).unwrap();
        let mut score = scorer.finish(tally, Some(&Settings::default()));
        score.fates[0] = Fate::Undecided { reason: "no budget".to_owned() };

        let report =
            valid("mutation-testing-report-schema.json", |out| mutation_json::write(out, &score, Some(92.5)));
        let files = report["files"].as_object().unwrap().values();
        assert_eq!(files.map(|file| file["mutants"].as_array().unwrap().len()).sum::<usize>(), mutants.len());
        let log = valid(SARIF, |out| sarif::write_score(out, &score));
        let kinds = log["runs"][0]["results"].as_array().unwrap().iter().map(|result| &result["kind"]);
        assert_eq!(kinds.filter(|kind| *kind == "fail").count(), score.survivors().len());
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn findings_with_a_line_a_file_or_no_place_are_valid_sarif() {
    let paths = ["benchmarks/continue-a.xml", "no such file.xml"].map(|name| corpus().join(name));
    let mut findings = Checked::new(&Loader::new(), &paths).findings;
    findings.push(Diagnostic::error("nowhere", "it has no place"));
    assert!(findings.len() > 2);
    for findings in [&findings[..], &[]] {
        let log = valid(SARIF, |out| sarif::write_diagnostics(out, findings));
        assert_eq!(log["runs"][0]["results"].as_array().unwrap().len(), findings.len());
    }
}
