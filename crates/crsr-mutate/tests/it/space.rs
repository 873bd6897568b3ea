//! The exhaustive space, and samples of it.

use std::collections::{HashMap, HashSet};

use crsr_encode::Encoding;
use crsr_mutate::{Mutants, Options};
use crsr_xacml::{Policy, Result};

use crate::support::*;

fn exhaustive(policy: &Policy, operators: &str, sample: Option<usize>, seed: u64) -> Result<Mutants> {
    Mutants::generate(policy, &Options { exhaustive: true, sample, seed, ..options(operators) })
}

fn ids(mutants: &Mutants) -> HashSet<String> {
    mutants.iter().map(|mutant| mutant.id().to_owned()).collect()
}

#[test]
fn exhaustive_change_rule_is_every_combination_and_never_the_original() {
    let univ = read(UNIV);
    let encoding = Encoding::new(&univ);
    let all = exhaustive(&univ, "CR", None, 0).unwrap();
    let spelt: HashSet<_> = all.iter().map(|mutant| mutant.bits(&encoding).unwrap()).collect();
    assert_eq!((all.len(), spelt.len()), (256, 256));
    assert!(spelt.iter().all(|bits| bits.starts_with("00")));
}

#[test]
fn exhaustive_exchanges_are_every_pair_and_include_the_usual_ones_under_their_ids() {
    let policy = policy_of_effects(&["Permit", "Permit", "Deny", "Permit", "Deny"]);
    assert_eq!(exhaustive(&policy, "CRO", None, 0).unwrap().len(), 10);
    assert_eq!(exhaustive(&policy, "SR", None, 0).unwrap().len(), 3 * 2 * 3);
    assert!(ids(&exhaustive(&policy, "all", None, 0).unwrap()).is_superset(&ids(&mutants(&policy, "all"))));
}

#[test]
fn every_mutant_of_every_part_of_the_space_is_as_likely_to_be_drawn() {
    let policy = policy_of_effects(&["Permit", "Deny", "Deny"]);
    let all = ids(&exhaustive(&policy, "crsr,CRO,CRE", None, 0).unwrap());
    assert_eq!(all.len(), 32 + 6 + 3 + 3);
    let mut drawn = HashMap::<_, u32>::new();
    for seed in 0..800 {
        let sample = ids(&exhaustive(&policy, "crsr,CRO,CRE", Some(11), seed).unwrap());
        assert!(sample.len() == 11 && sample.is_subset(&all));
        sample.into_iter().for_each(|id| *drawn.entry(id).or_default() += 1);
    }
    // 200 are expected, with a standard deviation of 12.
    assert!(drawn.len() == all.len() && drawn.values().all(|times| (150..250).contains(times)), "{drawn:?}");
}

#[test]
fn a_vast_space_is_refused_unless_it_is_sampled() {
    let policy = policy_of_effects(&["Permit"; 150]);
    let refusal = exhaustive(&policy, "CR", None, 0).unwrap_err();
    assert!(refusal.message().contains("2^299") && refusal.help().unwrap().contains("--sample"), "{refusal}");
    let draw = |seed| exhaustive(&policy, "CR", Some(100), seed).unwrap();
    let flipped: usize = draw(1).iter().map(|mutant| mutant.edits().len() - 1).sum();
    assert!((14_500..15_400).contains(&flipped), "half of 100 times 299 bits, not {flipped}");
    assert_eq!(ids(&draw(1)), ids(&draw(1)));
    assert!(ids(&draw(1)).is_disjoint(&ids(&draw(2))));
}

#[test]
fn a_sample_keeps_the_order_and_a_large_one_is_everything() {
    let univ = read(UNIV);
    let sample =
        |size| Mutants::generate(&univ, &Options { sample: Some(size), ..Options::default() }).unwrap();
    let all = mutants(&univ, "all");
    assert_eq!((sample(10).len(), sample(1000).len()), (10, all.len()));
    assert!(
        sample(10).is_sorted_by_key(|drawn| all.iter().position(|mutant| mutant.id() == drawn.id()).unwrap())
    );
}
