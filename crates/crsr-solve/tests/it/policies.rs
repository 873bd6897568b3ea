//! The mutants of random policies, against every request of a small space.

use crsr_circuit::{Circuit, Faults, Lit, Wiring};
use crsr_kill::{BLOCK, Program, Simulator};
use crsr_mutate::{Mutants, Options};
use crsr_solve::{Answer, Domain, Settings, Settled, Solver};
use crsr_testkit::random::{self, Shape};
use crsr_xacml::response::Compare;
use crsr_xacml::suite::Vocabulary;
use crsr_xacml::{Environment, Pdp, Policy, Request, Source, Value, names};

const COMPARES: [Compare; 3] = [Compare::Response, Compare::Decision, Compare::Permit];

const FIELDS: [(&str, &str, &[&str]); 4] = [
    (names::SUBJECT, "role", &["a", "b", "ab", "B"]),
    (names::RESOURCE, "owner", &["a", "b", "z"]),
    (names::ACTION, "verb", &["read", "write", "z"]),
    (names::ENVIRONMENT, "level", &["0", "1", "2", "3"]),
];

/// Every request in which each field is absent or has one of its values; a role may be issued.
fn small_space() -> Vec<Request> {
    FIELDS.into_iter().fold(vec![Request::default()], |requests, (category, id, texts)| {
        let mut all = requests.clone();
        for (request, text) in
            requests.iter().flat_map(|request| texts.iter().map(move |text| (request, *text)))
        {
            let mut next =
                request.clone().with(category, id, text.parse().map_or(text.into(), Value::Integer));
            all.push(next.clone());
            if id == "role" {
                next.attributes[0].issuer = Some("hr".into());
                all.push(next);
            }
        }
        all
    })
}

/// A domain that, as far as `policy` can tell, admits nothing outside the small space.
fn small_domain(policy: &Policy, seed: u64) -> Domain {
    let vocabulary = Vocabulary::new(policy);
    let known: Vec<_> = FIELDS.iter().filter(|(_, id, _)| vocabulary.knows(id)).collect();
    let mut text = "single = [\"*\"]\n".to_owned();
    if let Some((_, id, _)) = known.get(seed as usize % 5) {
        text += &format!("required = [{id:?}]\n");
    }
    text += "[values]\n";
    known.iter().for_each(|(_, id, texts)| text += &format!("{id} = {texts:?}\n"));
    if let [first, second, ..] = known[..] {
        text += &format!("[[exclude]]\n{} = {:?}\n{} = {:?}\n", first.1, first.2[0], second.1, second.2[1]);
    }
    Domain::from_source(&Source::new("domain.toml", text), &[policy]).unwrap()
}

/// For each goal, whether one of `requests` meets it.
fn met(circuit: &Circuit, goals: &[Lit], requests: &[Request]) -> Vec<bool> {
    let (program, environment) = (Program::new(circuit, goals), Environment::default());
    let mut met = vec![false; goals.len()];
    for block in requests.chunks(BLOCK) {
        let planes =
            Simulator::new(&program, &environment).planes(&block.iter().collect::<Vec<_>>()).unwrap();
        met.iter_mut().zip(planes).for_each(|(met, plane)| *met |= !plane.is_empty());
    }
    met
}

fn mutant_goals(policy: &Policy, compare: Compare) -> (Mutants, Circuit, Vec<Lit>) {
    let (mutants, mut circuit) =
        (Mutants::generate(policy, &Options::default()).unwrap(), Circuit::default());
    let wiring = Wiring::new(&mut circuit, policy);
    let differences =
        Faults::new(&wiring, compare).differences(&mut circuit, mutants.iter().map(|mutant| mutant.edits()));
    let goals = differences.unwrap().into_iter().map(|difference| difference.any(&mut circuit)).collect();
    (mutants, circuit, goals)
}

/// Checks every mutant's answer against `space` and the PDP. Gives how many are killable, equivalent and undecided.
fn check(policy: &Policy, seed: u64, domain: Domain, space: &[Request]) -> [usize; 3] {
    let (compare, pdp) = (COMPARES[(seed / 3 % 3) as usize], Pdp::new(policy));
    let (mutants, mut circuit, goals) = mutant_goals(policy, compare);
    let settings = Settings { domain, seed: seed % 2, ..Settings::default() };
    let Settled { requests, answers } = Solver::new(&[policy], &settings).settle(&mut circuit, &goals, &[]);
    let admitted: Vec<Request> =
        space.iter().filter(|request| settings.domain.admits(request)).cloned().collect();
    let mut counts = [0; 3];
    for ((mutant, answer), is_killable) in mutants.iter().zip(answers).zip(met(&circuit, &goals, &admitted)) {
        let name = format!("seed {seed}, {}: {answer:?}", mutant.id());
        if let Answer::Witness(found) = answer {
            let request = &requests[found];
            assert!(
                compare.differ(&pdp.decide(request), &pdp.decide_edited(mutant.edits(), request)),
                "{name}"
            );
            assert!(settings.domain.admits(request), "{name}");
            counts[0] += 1;
        } else {
            assert!(!is_killable, "{name}, but a request kills it");
            counts[if answer == Answer::Impossible { 1 } else { 2 }] += 1;
        }
    }
    counts
}

fn assert_nearly_all_decided(counts: impl Iterator<Item = [usize; 3]>) {
    let [killable, equivalent, undecided] =
        counts.fold([0; 3], |sum, next| [0, 1, 2].map(|at| sum[at] + next[at]));
    println!("{killable} killable, {equivalent} equivalent, {undecided} undecided");
    assert!(killable > 100 && equivalent > 100 && undecided * 50 < killable + equivalent);
}

#[test]
fn under_a_small_domain_the_answers_are_those_of_enumeration() {
    let space = small_space();
    assert_nearly_all_decided(crsr_testkit::seeds(18).map(|seed| {
        let policy = random::policy(seed, Shape::varied(seed));
        check(&policy, seed, small_domain(&policy, seed), &space)
    }));
}

#[test]
fn without_a_domain_no_request_with_bags_kills_an_equivalent_mutant_and_the_others_get_witnesses() {
    let space = [small_space(), random::requests(0, 2000)].concat();
    let counts = |seed| check(&random::policy(seed, Shape::varied(seed)), seed, Domain::default(), &space);
    assert_nearly_all_decided(crsr_testkit::seeds(18).map(counts));
}

#[test]
fn two_policies_are_called_equal_only_if_no_request_tells_them_apart() {
    let (space, mut equal) = (random::requests(1, 1000), 0);
    for seed in crsr_testkit::seeds(9) {
        let (files, compare) = (random::files(seed, Shape::varied(seed)), COMPARES[seed as usize / 3 % 3]);
        let old = random::load(files);
        for mutant in Mutants::generate(&old, &Options::default()).unwrap().iter().step_by(23) {
            let new = crsr_testkit::reloaded(&old, crsr_mutate::xml::apply(&old, mutant.edits()));
            let mut circuit = Circuit::default();
            let (before, after) = (Wiring::new(&mut circuit, &old), Wiring::new(&mut circuit, &new));
            let goal = before.difference(&mut circuit, &after, compare).any(&mut circuit);
            let answer = Solver::new(&[&old, &new], &Settings::default()).solve(&circuit, goal);
            equal += usize::from(answer == Answer::Impossible);
            match answer.witness() {
                Some(request) => assert!(
                    compare.differ(&Pdp::new(&old).decide(&request), &Pdp::new(&new).decide(&request))
                ),
                None => assert_eq!(met(&circuit, &[goal], &space), [false], "seed {seed}, {}", mutant.id()),
            }
        }
    }
    assert!(equal > 5);
}

#[test]
fn the_answers_do_not_depend_on_the_number_of_threads() {
    let policy = random::policy(
        5,
        Shape { depth: 0, width: 150, conditions: false, directives: false, ..Shape::default() },
    );
    let (_, mut circuit, goals) = mutant_goals(&policy, Compare::Response);
    let hints = random::requests(2, 3);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Solver::new(&[&policy], &Settings::default()).settle(&mut circuit, &goals, &hints))
    });
    assert!(goals.len() > 1024, "{} goals are not several batches", goals.len());
    assert_eq!(one, three);
}

#[test]
fn a_goal_gets_the_earliest_hint_that_meets_it_and_that_the_domain_admits() {
    let policy = random::policy(0, Shape::varied(0));
    let (_, mut circuit, goals) = mutant_goals(&policy, Compare::Response);
    let (hints, settings) =
        (random::requests(3, 3000), Settings { domain: small_domain(&policy, 4), ..Settings::default() });
    let settled = Solver::new(&[&policy], &settings).settle(&mut circuit, &goals, &hints);
    let admitted: Vec<&Request> = hints.iter().filter(|hint| settings.domain.admits(hint)).collect();
    let planes =
        Simulator::new(&Program::new(&circuit, &goals), &Environment::default()).planes(&admitted).unwrap();
    let earliest =
        planes.iter().zip(settled.answers).filter_map(|(plane, answer)| Some((plane.first_row()?, answer)));
    let checked = earliest.inspect(|(row, answer)| {
        assert_eq!(answer.clone().map(|at| &settled.requests[at]), Answer::Witness(admitted[*row]))
    });
    assert!(checked.count() > 10);
}

#[test]
fn an_exhausted_budget_is_never_a_proof() {
    let policy = random::policy(1, Shape::varied(1));
    let (_, mut circuit, goals) = mutant_goals(&policy, Compare::Response);
    let mut answers = |budget| {
        Solver::new(&[&policy], &Settings { budget, ..Settings::default() })
            .settle(&mut circuit, &goals, &[])
            .answers
    };
    let full = answers(Settings::default().budget);
    for budget in [0, 1, 3] {
        let short = answers(budget);
        assert!(short.contains(&Answer::Undecided(crsr_solve::Reason::Budget)));
        assert!(
            short
                .iter()
                .zip(&full)
                .all(|(short, full)| *short != Answer::Impossible || *full == Answer::Impossible)
        );
    }
}
