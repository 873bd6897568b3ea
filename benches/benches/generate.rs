//! The library's calls that make mutants, and a suite that kills them.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use crsr_benches::shape::Shape;
use crsr_mutate::Mutants;
use crsr_xacml::Policy;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("generate");
    group.sampling_mode(SamplingMode::Flat);
    for rules in [256, 2_560] {
        let policy = Policy::from_xml(&Shape::Targets.xml(rules)).expect("the policy loads");
        let mutate = || Mutants::generate(&policy, &Default::default()).expect("it mutates");
        let mutants = mutate();
        group.throughput(Throughput::Elements(rules as u64));
        group.bench_function(BenchmarkId::new("mutants", rules), |bencher| bencher.iter(mutate));
        group.bench_function(BenchmarkId::new("adequate suite", rules), |bencher| {
            bencher.iter(|| {
                crsr_generate::generate(&policy, &mutants, &[], &Default::default()).expect("a suite is made")
            })
        });
    }
    group.finish();
    criterion.final_summary();
}
