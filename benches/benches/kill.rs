//! The kill engine: its kernel, and a whole run beside the bare reading of its input.

use std::hint::black_box;
use std::path::Path;
use std::process::Stdio;

use criterion::{BenchmarkId, Criterion, Throughput};
use crsr_analyse::score::Scorer;
use crsr_benches::workload::{reaching_requests, write_request_files};
use crsr_kill::BLOCK;
use crsr_mutate::{Mutants, Options};
use crsr_xacml::response::{Case, Compare};
use crsr_xacml::{Pdp, Policy};
use rayon::prelude::*;

const REQUESTS: usize = 30_000;

fn benchmark_policy(name: &str) -> std::path::PathBuf {
    crsr_testkit::corpus().join("benchmarks").join(name).with_extension("xml")
}

/// Cells a second on one core, from parsed requests to counts.
fn kernel(criterion: &mut Criterion) {
    let policy = Policy::from_file(benchmark_policy("itrust3-40")).expect("the policy loads");
    let (pdp, mutants) =
        (Pdp::new(&policy), Mutants::generate(&policy, &Options::default()).expect("it mutates"));
    let scorer = Scorer::new(&pdp, &mutants, Compare::Response).expect("it compiles");
    let case = |request| Case { id: String::new(), request, expected: None, place: None };
    let cases: Vec<Case> = reaching_requests(&policy, 0).take(32 * BLOCK).map(case).collect();
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread starts");
    let mut group = criterion.benchmark_group("kernel");
    group.throughput(Throughput::Elements((mutants.len() * cases.len()) as u64));
    group.bench_function("itrust3-40", |bencher| {
        bencher.iter(|| one_core.install(|| scorer.run_cases(&cases, &mut ())))
    });
}

/// The least that any tool must do with a folder of requests.
fn read_and_tokenise(folder: &Path) -> usize {
    let paths: Vec<_> =
        folder.read_dir().expect("the folder lists").flatten().map(|entry| entry.path()).collect();
    let events = |path| {
        let bytes = std::fs::read(path).expect("the file reads");
        let mut reader = quick_xml::Reader::from_reader(&bytes[..]);
        let events = std::iter::from_fn(|| {
            reader.read_event().ok().filter(|event| *event != quick_xml::events::Event::Eof)
        });
        events.map(black_box).count()
    };
    paths.par_iter().map(events).sum()
}

fn kill(policy: &Path, requests: &Path, operators: &str) {
    let mut command = crsr_benches::crsr();
    command
        .arg("kill")
        .arg(policy)
        .arg("--requests")
        .arg(requests)
        .arg("--out")
        .arg(requests.with_extension("out"));
    let status = command
        .args(["--no-prove", "--report", "none", "--operators", operators])
        .stdout(Stdio::null())
        .status();
    assert!(status.is_ok_and(|status| status.success()));
}

/// The whole process, on XML files.
fn whole_run(criterion: &mut Criterion) {
    let (scratch, mut group) =
        (tempfile::tempdir().expect("a scratch folder"), criterion.benchmark_group("kill"));
    for (name, operators) in [("itrust3", "xpa"), ("itrust3-40", "all")] {
        let (path, folder) = (benchmark_policy(name), scratch.path().join(name));
        write_request_files(&Policy::from_file(&path).expect("the policy loads"), REQUESTS, &folder)
            .expect("requests are written");
        let label = format!("{name}, {operators} operators");
        group.bench_function(BenchmarkId::new("read and tokenise", &label), |bencher| {
            bencher.iter(|| read_and_tokenise(&folder))
        });
        group.bench_function(BenchmarkId::new("crsr kill", &label), |bencher| {
            bencher.iter(|| kill(&path, &folder, operators))
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    kernel(&mut criterion);
    whole_run(&mut criterion);
    criterion.final_summary();
}
