//! How many mutants of the benchmark and deployed policies the solver decides.

use crsr_circuit::{Circuit, Faults, Wiring};
use crsr_mutate::{Mutants, Options};
use crsr_solve::{Answer, Settings, Solver};
use crsr_testkit::corpus;
use crsr_xacml::response::Compare;
use crsr_xacml::{Pdp, Policy};

/// The largest benchmarks only repeat the rules of smaller ones.
const REPEATS: [&str; 3] = ["itrust3-10.xml", "itrust3-20.xml", "itrust3-40.xml"];

/// The numbers of mutants and of undecided ones in a folder. Every witness is put to the PDP.
fn settle_all(folder: &str) -> (usize, usize) {
    let (mut total, mut undecided) = (0, 0);
    for file in walkdir::WalkDir::new(corpus().join(folder)).into_iter().map(Result::unwrap) {
        let is_wanted = file.file_type().is_file() && !REPEATS.iter().any(|name| file.file_name() == *name);
        let policy = is_wanted.then(|| Policy::from_file(file.path()).ok()).flatten();
        let Some(policy) = policy.filter(|policy| policy.require_whole().is_ok()) else { continue };
        let (mutants, mut circuit) =
            (Mutants::generate(&policy, &Options::default()).unwrap(), Circuit::default());
        let (wiring, pdp) = (Wiring::new(&mut circuit, &policy), Pdp::new(&policy));
        let edits = mutants.iter().map(|mutant| mutant.edits());
        let differences = Faults::new(&wiring, Compare::Response).differences(&mut circuit, edits).unwrap();
        let goals: Vec<_> = differences.into_iter().map(|difference| difference.any(&mut circuit)).collect();
        let settled = Solver::new(&[&policy], &Settings::default()).settle(&mut circuit, &goals, &[]);
        let outcomes: Vec<_> = settled.requests.iter().map(|request| pdp.decide(request)).collect();
        for (mutant, answer) in mutants.iter().zip(&settled.answers) {
            if let Answer::Witness(found) = *answer {
                let mutated = pdp.decide_edited(mutant.edits(), &settled.requests[found]);
                assert!(
                    Compare::Response.differ(&outcomes[found], &mutated),
                    "{} of {}",
                    mutant.id(),
                    file.path().display()
                );
            }
            undecided += usize::from(matches!(answer, Answer::Undecided(_)));
        }
        total += mutants.len();
    }
    println!("{folder}: {undecided} of {total} mutants are undecided");
    (total, undecided)
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn no_mutant_of_a_benchmark_is_undecided() {
    let (total, undecided) = settle_all("benchmarks");
    assert!(total > 40_000 && undecided == 0, "{undecided} of {total}");
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn at_most_one_in_a_hundred_mutants_of_deployed_policies_is_undecided() {
    let (total, undecided) = settle_all("real");
    assert!(total > 10_000 && undecided * 100 <= total, "{undecided} of {total}");
}
