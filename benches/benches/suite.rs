//! Scenario suites: a table of 100,000 rows, and scoring it beside `kill` on the same requests.

use std::path::Path;
use std::process::Stdio;

use criterion::{BenchmarkId, Criterion};
use crsr_benches::shape::Shape;
use crsr_benches::workload::reaching_requests;
use crsr_xacml::response::{Case, Expectation};
use crsr_xacml::suite::{Vocabulary, write_table};
use crsr_xacml::{Pdp, Policy};

const ROWS: usize = 100_000;

/// Writes `policy.xml`, `table.csv`, and `table.suite.yaml`, which runs one request for each row.
fn write_workload(xml: &str, folder: &Path) -> std::io::Result<()> {
    let policy = Policy::from_xml(xml).expect("the policy loads");
    let pdp = Pdp::new(&policy);
    let case = |(row, request)| {
        let expected = Some(Expectation::decision(pdp.decide(&request).decision));
        Case { id: format!("r{row}"), request, expected, place: None }
    };
    let cases: Vec<Case> = reaching_requests(&policy, 0).take(ROWS).enumerate().map(case).collect();
    let table = write_table(&Vocabulary::new(&policy), &cases).expect("the requests fit a table");
    let columns =
        table.lines().next().unwrap_or_default().split(',').filter(|name| !["id", "expect"].contains(name));
    let request: String = columns.map(|name| format!("      {name}: ${name}\n")).collect();
    let suite = format!(
        "policy: policy.xml\nscenarios:\n  - table: table.csv\n    expect: $expect\n    request:\n{request}"
    );
    std::fs::write(folder.join("policy.xml"), xml)?;
    std::fs::write(folder.join("table.suite.yaml"), suite)?;
    std::fs::write(folder.join("table.csv"), table)
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for rules in [25, 2_500] {
        let folder = tempfile::tempdir().expect("a scratch folder");
        write_workload(&Shape::Targets.xml(rules), folder.path()).expect("the files are written");
        let mut group = criterion.benchmark_group("suite");
        for arguments in
            ["test table.suite.yaml", "kill --suite table.suite.yaml", "kill policy.xml --requests table.csv"]
        {
            group.bench_function(BenchmarkId::new(arguments, format!("{rules} rules")), |bencher| {
                bencher.iter(|| {
                    let mut command = crsr_benches::crsr();
                    let status = command
                        .args(arguments.split(' '))
                        .current_dir(&folder)
                        .stdout(Stdio::null())
                        .status();
                    assert!(status.is_ok_and(|status| status.success()));
                })
            });
        }
    }
    criterion.final_summary();
}
