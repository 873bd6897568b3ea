//! The solver: a witness or a proof for every mutant, how that scales, and the comparison of two policies.

use criterion::{BenchmarkId, Criterion, Throughput};
use crsr_benches::shape::Shape;
use crsr_circuit::{Circuit, Faults, Wiring};
use crsr_mutate::{Mutants, Operator, Options};
use crsr_solve::{Answer, Settings, Solver};
use crsr_xacml::Policy;
use crsr_xacml::response::Compare;

fn benchmark_text(name: &str) -> String {
    let path = crsr_testkit::corpus().join("benchmarks").join(name).with_extension("xml");
    std::fs::read_to_string(path).expect("the policy reads")
}

fn load(xml: &str) -> Policy {
    Policy::from_xml(xml).expect("the policy loads")
}

/// From the mutants' wires to an answer for each, without hints.
fn settle(criterion: &mut Criterion) {
    let xpa = Options { operators: Operator::parse_list("xpa").expect("a known set"), ..Options::default() };
    let public = ["kmarket-blue", "itrust3", "gpms", "continue-a", "itrust3-40"];
    let public = public.map(|name| (name.to_owned(), benchmark_text(name), Options::default()));
    let generated = [2_500, 25_000]
        .map(|rules| (format!("{rules}-rules"), Shape::Targets.xml(rules), Options::default()));
    let mut group = criterion.benchmark_group("settle");
    for (name, xml, options) in public
        .into_iter()
        .chain([("itrust3-xpa".to_owned(), benchmark_text("itrust3"), xpa)])
        .chain(generated)
    {
        let (policy, mut circuit) = (load(&xml), Circuit::default());
        let (mutants, wiring) =
            (Mutants::generate(&policy, &options).expect("it mutates"), Wiring::new(&mut circuit, &policy));
        let differences = Faults::new(&wiring, Compare::Response)
            .differences(&mut circuit, mutants.iter().map(|mutant| mutant.edits()));
        let goals: Vec<_> = differences
            .expect("it fits")
            .into_iter()
            .map(|difference| difference.any(&mut circuit))
            .collect();
        group.throughput(Throughput::Elements(goals.len() as u64));
        group.bench_function(BenchmarkId::from_parameter(name), |bencher| {
            bencher.iter(|| Solver::new(&[&policy], &Settings::default()).settle(&mut circuit, &goals, &[]))
        });
    }
}

/// From two loaded policies of 2,560 rules, one rule apart, to a witness or a proof.
fn compare(criterion: &mut Criterion) {
    let xml = benchmark_text("itrust3-40");
    let (start, _) = xml.match_indices("<Rule ").nth(700).expect("it has that many rules");
    let rule = xml[start..].split_inclusive("</Rule>").next().expect("the rule ends");
    let (old, mut group) = (load(&xml), criterion.benchmark_group("compare"));
    for (name, edited, is_equal) in
        [("different", rule.replace("Permit", "Deny"), false), ("equal", rule.repeat(2), true)]
    {
        let new = load(&xml.replacen(rule, &edited, 1));
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let mut circuit = Circuit::default();
                let (before, after) = (Wiring::new(&mut circuit, &old), Wiring::new(&mut circuit, &new));
                let goal = before.difference(&mut circuit, &after, Compare::Response).any(&mut circuit);
                let answer = Solver::new(&[&old, &new], &Settings::default()).solve(&circuit, goal);
                assert_eq!(answer == Answer::Impossible, is_equal);
            })
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    settle(&mut criterion);
    compare(&mut criterion);
    criterion.final_summary();
}
