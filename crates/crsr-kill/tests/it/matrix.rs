//! Every cell of the kill matrix equals writing that mutant as XML, reading it back, and evaluating
//! it with the naive reference.

use crsr_circuit::{Circuit, Faults, Lit, Wiring};
use crsr_kill::{BLOCK, Plane, Program, Run, Simulator, Tally, Watcher};
use crsr_mutate::{Mutant, Mutants, Options, xml};
use crsr_testkit::random::{self, Shape};
use crsr_testkit::{naive, sketch};
use crsr_xacml::response::{Case, Compare, Expectation};
use crsr_xacml::{Outcome, Pdp, Policy, Result};
use rayon::prelude::*;

fn seeds(default: u64) -> impl ParallelIterator<Item = u64> {
    crsr_testkit::seeds(default).into_par_iter()
}

/// A row for each request, a cell for each mutant.
#[derive(Default)]
struct Matrix(Vec<Vec<bool>>);

impl Watcher for Matrix {
    fn wants_matrix(&self) -> bool {
        true
    }

    fn block(&mut self, ids: &[String], matrix: &[Plane]) -> Result<()> {
        self.0.extend((0..ids.len()).map(|row| matrix.iter().map(|plane| plane.contains(row)).collect()));
        Ok(())
    }
}

fn run(pdp: &Pdp, mutants: &[Mutant], compare: Compare, cases: &[Case]) -> (Tally, Vec<Vec<bool>>) {
    let (mut matrix, mut circuit) = (Matrix::default(), Circuit::default());
    let wiring = Wiring::new(&mut circuit, pdp.policy());
    let differences =
        Faults::new(&wiring, compare).differences(&mut circuit, mutants.iter().map(Mutant::edits));
    let wires: Vec<_> =
        differences.unwrap().iter().map(|difference| difference.noticed(&mut circuit)).collect();
    let run = Run::new(&mut circuit, &wiring, pdp, &wires, &[]).with_picture(true);
    let tally = run.watch_cases(cases, &mut matrix).unwrap();
    (tally, matrix.0)
}

/// A third each expect nothing, the decision, and the whole response.
fn cases(policy: &Policy, seed: u64, count: usize) -> Vec<Case> {
    let case = |(index, request)| {
        let outcome = naive::decide(policy, &request);
        let expected =
            [None, Some(Expectation::decision(outcome.decision)), Some(Expectation::response(outcome))];
        Case {
            id: format!("r{index}"),
            request,
            expected: expected.into_iter().nth(index % 3).flatten(),
            place: None,
        }
    };
    random::requests(seed, count).into_iter().enumerate().map(case).collect()
}

pub fn written_and_read_back(policy: &Policy, mutant: &Mutant) -> Policy {
    crsr_testkit::reloaded(policy, xml::apply(policy, mutant.edits()))
}

fn sample(seed: u64) -> Options {
    Options { sample: Some(150), seed, ..Options::default() }
}

fn check_every_cell(seed: u64, shape: Shape, options: &Options) {
    let policy = random::policy(seed, shape);
    let (pdp, mutants, cases) =
        (Pdp::new(&policy), Mutants::generate(&policy, options).unwrap(), cases(&policy, seed, 48));
    let outcomes = |policy: &Policy| {
        cases.iter().map(|case| naive::decide(policy, &case.request)).collect::<Vec<Outcome>>()
    };
    let original = outcomes(&policy);
    let runs = Compare::ALL.map(|compare| run(&pdp, &mutants, compare, &cases));
    assert!(runs.iter().all(|(tally, _)| tally.failed == 0), "seed {seed}: {:?}", runs[0].0.failures);
    for (column, mutant) in mutants.iter().enumerate() {
        let mutated = outcomes(&written_and_read_back(&policy, mutant));
        for (row, case) in cases.iter().enumerate() {
            let context = || format!("seed {seed}, {} on {:?}", mutant.id(), case.request);
            let by_pdp = pdp.decide_edited(mutant.edits(), &case.request);
            assert_eq!(
                (by_pdp.decision, &by_pdp.directives),
                (mutated[row].decision, &mutated[row].directives),
                "{}",
                context()
            );
            for (compare, (_, matrix)) in Compare::ALL.into_iter().zip(&runs) {
                let noticed = case.expected.as_ref().map_or(compare, |expected| compare.min(expected.checks));
                assert_eq!(
                    matrix[row][column],
                    noticed.differ(&original[row], &mutated[row]),
                    "{compare:?}, {}",
                    context()
                );
            }
        }
    }
}

#[test]
fn every_cell_equals_the_mutant_read_back_from_xml() {
    seeds(30).for_each(|seed| check_every_cell(seed, Shape::varied(seed), &sample(seed)));
}

#[test]
fn so_does_every_cell_of_a_policy_many_levels_deep() {
    seeds(12).for_each(|seed| {
        let shape = Shape { depth: 6, width: 2, references: seed % 4 == 0, ..Shape::varied(seed) };
        check_every_cell(seed, shape, &sample(seed));
    });
}

#[test]
fn so_does_every_cell_of_mutants_with_many_edits() {
    let operators = crsr_mutate::Operator::parse_list("CR,SR,CPO,CRO").unwrap();
    seeds(15).for_each(|seed| {
        for operator in &operators {
            check_every_cell(
                seed + 1000,
                Shape::varied(seed + 1000),
                &Options { operators: vec![*operator], exhaustive: true, sample: Some(12), seed },
            );
        }
    });
}

#[test]
fn a_tally_over_many_blocks_sums_up_the_matrix_on_any_number_of_threads() {
    let policy = random::policy(6, Shape::varied(6));
    let (pdp, mutants) = (Pdp::new(&policy), Mutants::generate(&policy, &Options::default()).unwrap());
    // Enough for each column of the picture to sum several.
    let mutants: Vec<_> = mutants.iter().cycle().take(700).cloned().collect();
    let cases = cases(&policy, 1, 3 * BLOCK + 77);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (tally, matrix) = pool.install(|| run(&pdp, &mutants, Compare::Response, &cases));
        assert_eq!((tally.requests, tally.unchecked, tally.decision_only), (3149, 1050, 1050));
        let mut first_killers = std::collections::BTreeSet::new();
        for (column, mutant) in mutants.iter().enumerate() {
            let killers: Vec<usize> = (0..cases.len()).filter(|&row| matrix[row][column]).collect();
            assert_eq!(tally.counts[column], killers.len() as u64);
            let first =
                tally.killers[column].as_ref().map(|first| (first.index as usize, first.id.to_string()));
            assert_eq!(first, killers.first().map(|&row| (row, format!("r{row}"))));
            first_killers.extend(killers.first().copied());
            let last = cases.last().unwrap();
            let differs = Compare::Decision
                .differ(&pdp.decide(&last.request), &pdp.decide_edited(mutant.edits(), &last.request));
            assert_eq!(matrix[cases.len() - 1][column], differs);
        }
        assert_eq!(tally.redundant as usize, cases.len() - first_killers.len());

        assert_eq!(heights(&tally, &matrix), [vec![64; 49], vec![13]].concat());
    }
    for (count, expected) in [(128, vec![1; 128]), (300, vec![4; 75])] {
        let (tally, matrix) = run(&pdp, &mutants, Compare::Response, &cases[..count]);
        assert_eq!(heights(&tally, &matrix), expected);
    }
}

/// Checks each bin of the picture, and gives the number of requests in each of its rows.
fn heights(tally: &Tally, matrix: &[Vec<bool>]) -> Vec<u64> {
    let (picture, mut rows) = (tally.picture.as_ref().unwrap(), matrix.iter());
    for (requests, bins) in picture.rows.iter().cloned() {
        let mut counted = vec![0; bins.len()];
        for row in rows.by_ref().take(requests as usize) {
            row.iter()
                .enumerate()
                .for_each(|(column, &kill)| counted[column / picture.mutants_per_column] += u64::from(kill));
        }
        assert_eq!(bins, counted);
    }
    assert!(rows.next().is_none());
    picture.rows.iter().map(|(requests, _)| *requests).collect()
}

#[test]
fn a_wrong_expectation_is_reported_with_what_the_policy_gives() {
    let policy = random::policy(0, Shape::varied(0));
    let (pdp, mut cases) = (Pdp::new(&policy), cases(&policy, 0, 9));
    let truth = cases[2].expected.clone().unwrap().outcome;
    let mut extra = truth.clone();
    extra.directives.push(crsr_xacml::response::Returned {
        kind: crsr_xacml::model::DirectiveKind::Advice,
        id: "never".into(),
        assignments: Vec::new(),
    });
    cases[2].expected = Some(Expectation::response(extra));
    let decision = &mut cases[4].expected.as_mut().unwrap().outcome.decision;
    *decision = crsr_xacml::Decision::ALL[(*decision as usize + 1) % 4];
    let (tally, _) = run(&pdp, &[], Compare::Response, &cases);
    assert_eq!(tally.failures.iter().map(|failure| &*failure.case.id).collect::<Vec<_>>(), ["r2", "r4"]);
    assert_eq!((tally.failed, tally.failures[0].actual.decision), (2, truth.decision));
}

#[test]
fn a_narrower_comparison_sees_exactly_the_ids_or_values_of_the_chosen_kinds() {
    use crsr_xacml::model::DirectiveKind::{Advice, Obligation};
    seeds(20).for_each(|seed| {
        let policy = random::policy(seed, Shape::varied(seed));
        let mutants = Mutants::generate(&policy, &sample(seed)).unwrap();
        let (pdp, requests, mut circuit) =
            (Pdp::new(&policy), random::requests(seed, 32), Circuit::default());
        let (wiring, kinds) = (
            Wiring::new(&mut circuit, &policy),
            [&[Obligation][..], &[Advice, Obligation]][seed as usize % 2],
        );
        let has_values = seed % 4 == 0;
        let mut faults =
            if has_values { Faults::of_kinds(&wiring, kinds) } else { Faults::by_id(&wiring, kinds) };
        let differences = faults.differences(&mut circuit, mutants.iter().map(Mutant::edits));
        let wires: Vec<_> = differences.unwrap().iter().map(|difference| difference.directives).collect();
        let program = Program::new(&circuit, &wires);
        let planes =
            Simulator::new(&program, pdp.environment()).planes(&requests.iter().collect::<Vec<_>>()).unwrap();
        let seen = |Outcome { mut directives, .. }| {
            directives.retain(|one| kinds.contains(&one.kind));
            directives.iter_mut().for_each(|one| one.assignments.retain(|_| has_values));
            Outcome { directives, ..Outcome::default() }
        };
        for (row, request) in requests.iter().enumerate() {
            let original = seen(naive::decide(&policy, request));
            for (mutant, plane) in mutants.iter().zip(&planes) {
                let differs =
                    Compare::Response.differ(&original, &seen(pdp.decide_edited(mutant.edits(), request)));
                assert_eq!(plane.contains(row), differs, "seed {seed}, {} on {request:?}", mutant.id());
            }
        }
    });
}

#[test]
fn goals_are_counted_but_kill_nothing() {
    let (policy, mut circuit) = (random::policy(0, Shape::varied(0)), Circuit::default());
    let (pdp, wiring) = (Pdp::new(&policy), Wiring::new(&mut circuit, &policy));
    let run = Run::new(&mut circuit, &wiring, &pdp, &[Lit::FALSE], &[Lit::TRUE, Lit::FALSE]);
    let tally = run.tally_cases(&cases(&policy, 0, 2 * BLOCK + 1)).unwrap();
    assert_eq!((tally.counts, tally.killers), (vec![0, 2049, 0], vec![None]));
    assert_eq!((tally.redundant, tally.redundant_ids.len()), (2049, 1000));
}

#[test]
fn every_failure_is_counted_and_the_first_thousand_are_kept() {
    let policy = sketch::policy(
        "deny-overrides",
        &sketch::rule_with("r Permit", &sketch::obligation("log", "Permit")),
    );
    let plain = sketch::policy("deny-overrides", &sketch::rules(&["r Permit"]));
    for (tested, recorded) in [(&policy, &plain), (&plain, &policy)] {
        let (tally, _) = run(&Pdp::new(tested), &[], Compare::Response, &cases(recorded, 0, 3300));
        assert_eq!(
            (tally.failed, tally.failures.len(), &*tally.failures[999].case.id),
            (1100, 1000, "r2999")
        );
    }
}
