//! What each report adds to a whole kill run. Without proofs the run is shortest, and that share largest.

use std::process::Stdio;

use criterion::Criterion;
use crsr_benches::workload::write_request_files;
use crsr_xacml::Policy;

const REQUESTS: usize = 30_000;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let (scratch, path) = (
        tempfile::tempdir().expect("a scratch folder"),
        crsr_testkit::corpus().join("benchmarks/itrust3-40.xml"),
    );
    let requests = scratch.path().join("requests");
    write_request_files(&Policy::from_file(&path).expect("the policy loads"), REQUESTS, &requests)
        .expect("requests are written");
    for report in ["none", "html", "json", "junit", "sarif", "html,json,junit,sarif"] {
        let mut kill = crsr_benches::crsr();
        kill.arg("kill").arg(&path).arg("--requests").arg(&requests).arg("--no-prove");
        kill.args(["--report", report, "--out"]).arg(scratch.path().join(report)).stdout(Stdio::null());
        criterion.bench_function(&format!("report/{report}"), |bencher| {
            bencher.iter(|| assert!(kill.status().is_ok_and(|status| status.success())))
        });
    }
    criterion.final_summary();
}
