//! `crsr diff` and `crsr check` on the largest policy of the corpus, from files to the verdict.

use std::process::Stdio;

use criterion::Criterion;

/// A text of 2,560 Permit rules, after one edit in the middle or with every effect flipped.
fn versions(original: &str) -> [(&'static str, String); 5] {
    let start = original[..original.find("RuleId=\"rule_1280\"").expect("the rule is there")]
        .rfind('<')
        .expect("in a tag");
    let (before, rest) = original.split_at(start);
    let (rule, after) = rest.split_at(rest.find("</Rule>").expect("the rule ends") + "</Rule>".len());
    [
        ("one effect", [before, &rule.replace("Permit", "Deny"), after].concat()),
        ("one value", [before, &rule.replacen("</AttributeValue>", "x</AttributeValue>", 1), after].concat()),
        ("one rule removed", [before, after].concat()),
        ("one rule repeated", [before, rule, rule, after].concat()),
        ("every effect", original.replace("Permit", "Deny")),
    ]
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let old = crsr_testkit::corpus().join("benchmarks/itrust3-40.xml");
    let folder = tempfile::tempdir().expect("there is a scratch folder");
    let new = folder.path().join("new.xml");
    let run = |arguments: &[&std::ffi::OsStr]| {
        let status =
            crsr_benches::crsr().args(arguments).stdout(Stdio::null()).status().expect("crsr starts");
        assert!(matches!(status.code(), Some(0 | 1)), "crsr failed");
    };
    for (name, text) in versions(&std::fs::read_to_string(&old).expect("the policy reads")) {
        std::fs::write(&new, text).expect("the new version is written");
        let arguments = ["diff".as_ref(), old.as_ref(), new.as_ref()];
        criterion
            .bench_function(&format!("diff/itrust3-40/{name}"), |bencher| bencher.iter(|| run(&arguments)));
    }
    criterion.bench_function("check/itrust3-40", |bencher| {
        bencher.iter(|| run(&["check".as_ref(), old.as_ref()]))
    });
    criterion.final_summary();
}
