//! One decision at a time on one thread: from a parsed request, from XML, and the load before either.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use crsr_benches::workload::reaching_requests;
use crsr_xacml::message::{Format, write_request};
use crsr_xacml::model::Dialect;
use crsr_xacml::{Pdp, Policy, Request, Value};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

const POLICIES: [&str; 6] = ["kmarket-blue", "conference3", "pluto3", "itrust3", "itrust3-5", "itrust3-40"];
const REQUESTS: usize = 1000;

/// For the attributes that only conditions read, which in these policies are amounts.
const AMOUNTS: [Value; 3] = [Value::Integer(1), Value::Integer(11), Value::Integer(200)];

/// Each of `drafts` with one of the policy's constants, drawn at random, for every attribute that it lacks.
fn completed(policy: &Policy, drafts: impl Iterator<Item = Request>) -> Vec<Request> {
    let mut requests: Vec<_> = drafts.take(REQUESTS).collect();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for attribute in policy.attributes() {
        let tests = policy.nodes().flat_map(|(_, node)| node.target.matches()).map(|(_, test)| test);
        let mut values: Vec<_> = tests
            .filter(|test| test.attribute.attribute == attribute)
            .map(|test| test.value.clone())
            .collect();
        values.sort_by(|a, b| a.key().cmp(&b.key()));
        values.dedup();
        let values = if values.is_empty() { AMOUNTS.to_vec() } else { values };
        for request in requests.iter_mut().filter(|request| request.bag(&attribute).is_empty()) {
            request.add(&attribute, values.choose(&mut rng).expect("there are values").clone());
        }
    }
    requests
}

fn pdp(criterion: &mut Criterion) {
    for name in POLICIES {
        let path = crsr_testkit::corpus().join(format!("benchmarks/{name}.xml"));
        let load = || Pdp::new(&Policy::from_file(&path).expect("the policy loads"));
        let mut group = criterion.benchmark_group(format!("pdp/{name}"));
        group.bench_function("load", |bencher| bencher.iter_with_large_drop(load));
        group.throughput(Throughput::Elements(REQUESTS as u64));
        let pdp = load();
        let decide = |request: &Request| drop(black_box(pdp.decide(request)));
        let random = completed(pdp.policy(), std::iter::repeat(Request::default()));
        let reaching = completed(pdp.policy(), reaching_requests(pdp.policy(), 1));
        for (kind, parsed) in [("random", random), ("reaching", reaching)] {
            let xml: Vec<_> =
                parsed.iter().map(|request| write_request(request, Format::Xml(Dialect::V3))).collect();
            group.bench_function(format!("{kind}/parsed"), |bencher| {
                bencher.iter(|| parsed.iter().for_each(decide))
            });
            group.bench_function(format!("{kind}/xml"), |bencher| {
                bencher.iter(|| {
                    xml.iter().for_each(|text| decide(&Request::from_xml(text).expect("it was written")))
                });
            });
        }
    }
}

criterion_group!(benches, pdp);
criterion_main!(benches);
