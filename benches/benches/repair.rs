//! How often seeded faults are repaired and located, and how long a repair takes.
//!
//! The arguments, if any, choose the policies by name; `random` stands for the random ones.

#[path = "../../crates/crsr-analyse/tests/it/seeded.rs"]
mod seeded;

use std::collections::BTreeMap;

use crsr_testkit::random::{self, Shape};
use crsr_xacml::Policy;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seeded::{Attempt, Subject, percent};

/// Faulty policies made from each of the corpus's, with one fault and again with two.
const FAULTS: usize = 30;
const RANDOM_POLICIES: u64 = 60;
const FAULTS_IN_RANDOM: usize = 4;

/// These only repeat itrust3-5's rules, and are run when named.
const LARGE: [&str; 3] = ["itrust3-10", "itrust3-20", "itrust3-40"];

fn attempts(policy: Policy, each: usize, seed: u64) -> Vec<Attempt> {
    let (subject, mut rng) = (Subject::new(policy), ChaCha8Rng::seed_from_u64(seed));
    [1, 2].repeat(each).into_iter().filter_map(|count| subject.attempt(count, &mut rng)).collect()
}

fn print_rows(name: &str, attempts: &[Attempt]) {
    for count in [1, 2] {
        let of_count = || attempts.iter().filter(|attempt| attempt.operators.len() == count);
        let mut seconds: Vec<f64> = of_count().map(|attempt| attempt.time.as_secs_f64()).collect();
        seconds.sort_by(f64::total_cmp);
        let Some(longest) = seconds.last() else { continue };
        let first = percent(of_count().filter_map(|attempt| attempt.is_first));
        println!(
            "{name:<20} {count:>6} {:>6} {:>8.1}% {:>10.1}% {:>10} {:>8.3} {longest:>8.3}",
            seconds.len(),
            percent(of_count().map(|attempt| attempt.is_repaired)),
            percent(of_count().filter(|attempt| attempt.is_repaired).map(|attempt| attempt.is_equivalent)),
            if first.is_nan() { "-".to_owned() } else { format!("{first:.1}%") },
            seconds[seconds.len() / 2],
        );
    }
}

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_chosen =
        |name: &str| named.iter().any(|own| own == name) || named.is_empty() && !LARGE.contains(&name);
    let folder = crsr_testkit::corpus().join("benchmarks").read_dir().expect("the corpus lists");
    let files = folder.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
    let files: BTreeMap<_, _> =
        files.filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path))).collect();

    println!("policy               faults  tried  repaired  equivalent rule first median s  worst s");
    let mut all = Vec::new();
    for (name, path) in files.into_iter().filter(|(name, _)| is_chosen(name)) {
        let attempts = attempts(Policy::from_file(path).expect("the policy loads"), FAULTS, 0);
        print_rows(&name, &attempts);
        all.extend(attempts);
    }
    print_rows("all of these", &all);
    let seeds = (0..RANDOM_POLICIES).filter(|_| is_chosen("random"));
    let random =
        seeds.flat_map(|seed| attempts(random::policy(seed, Shape::varied(seed)), FAULTS_IN_RANDOM, seed));
    print_rows("random", &random.collect::<Vec<_>>());
}
