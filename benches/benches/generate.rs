//! `crsr generate` as a whole process, and how the search grows with the policy.

use std::path::Path;
use std::process::Stdio;

use criterion::{
    BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use crsr_benches::shape::Shape;
use crsr_mutate::Mutants;
use crsr_xacml::Policy;

fn generate(policy: &Path, out: &Path, options: &str) {
    let mut command = crsr_benches::crsr();
    command.arg("generate").arg(policy).arg("--out").arg(out).args(options.split_whitespace());
    assert!(command.stdout(Stdio::null()).status().is_ok_and(|status| status.success()));
}

/// From the policy's file to the suite's files, proofs included.
fn whole_process(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("generate");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, options) in [
        ("itrust3", "--operators xpa"),
        ("itrust3", "--operators all"),
        ("itrust3", "--strategy mcdc"),
        ("pluto3", "--operators all"),
        ("itrust3-40", "--operators all"),
    ] {
        let policy = crsr_testkit::corpus().join(format!("benchmarks/{name}.xml"));
        group.bench_function(BenchmarkId::new(name, options), |bencher| {
            let folder = || tempfile::tempdir().expect("a folder is made");
            bencher.iter_batched_ref(
                folder,
                |out| generate(&policy, out.path(), options),
                BatchSize::PerIteration,
            )
        });
    }
}

/// An adequate suite for every operator, in memory.
fn growth(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("adequate");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for rules in [256, 2_560] {
        let policy = Policy::from_xml(&Shape::Targets.xml(rules)).expect("the policy loads");
        let mutants = Mutants::generate(&policy, &Default::default()).expect("it mutates");
        group.throughput(Throughput::Elements(rules as u64));
        group.bench_function(BenchmarkId::new("rules", rules), |bencher| {
            bencher.iter(|| {
                crsr_generate::generate(&policy, &mutants, &[], &Default::default()).expect("a suite is made")
            })
        });
    }
}

criterion_group!(benches, whole_process, growth);
criterion_main!(benches);
