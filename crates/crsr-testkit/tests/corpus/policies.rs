//! The benchmark policies and the deployed ones load, or are refused with a place and a remedy.

use std::path::{Path, PathBuf};

use crsr_xacml::combine::Algorithm;
use crsr_xacml::model::Effect;
use crsr_xacml::{Diagnostic, Extensions, Loader, Policy, Result};

fn whole(loader: &Loader, path: &Path) -> Result<Policy> {
    loader.load(path).and_then(|policy| policy.require_whole().map(|()| policy))
}

/// Each policy file under a folder of the corpus, with its refusal if it has one.
fn refusals(folder: &str) -> Vec<(PathBuf, Option<Diagnostic>)> {
    let files = walkdir::WalkDir::new(crsr_testkit::corpus().join(folder))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let xml = files.filter(|path| path.extension().is_some_and(|ending| ending == "xml"));
    let loaded = xml.map(|path| (path.clone(), whole(&Loader::new(), &path).err()));
    loaded
        .filter(|(_, refusal)| refusal.as_ref().is_none_or(|refusal| refusal.code() != "not-a-policy"))
        .collect()
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn every_benchmark_policy_loads() {
    let policies = refusals("benchmarks");
    assert!(policies.len() > 20);
    policies.iter().for_each(|(_, refusal)| assert_eq!(*refusal, None));
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn three_quarters_of_deployed_policies_load_and_the_rest_are_refused_with_line_and_remedy() {
    let policies = refusals("real");
    let refused: Vec<_> = policies.iter().filter_map(|(_, refusal)| refusal.as_ref()).collect();
    println!("{} of {} load", policies.len() - refused.len(), policies.len());
    assert!(
        policies.len() == 165 && refused.len() * 4 <= policies.len(),
        "{} of {}",
        refused.len(),
        policies.len()
    );
    for refusal in refused {
        assert!(refusal.place().unwrap().line > 0 && refusal.help().is_some(), "{refusal}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn folders_of_independent_policies_load_with_an_algorithm() {
    let loader = Loader::new().combine_with(Algorithm::Overrides(Effect::Deny));
    for folder in ["altinn-studio", "fedora3-default", "fedora3-fesl", "fedora4", "swiss-epr", "unicore"] {
        assert_eq!(whole(&loader, &crsr_testkit::corpus().join("real").join(folder)).err(), None);
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn one_mapping_makes_a_vendors_policy_usable() {
    let path = crsr_testkit::corpus().join("real/onap-policy-engine/Action_TestActionPolicy.1.xml");
    let functions = [("org.onap.function.regex-match".to_owned(), "string-regexp-match".to_owned())].into();
    assert_eq!(whole(&Loader::new(), &path).unwrap_err().code(), "unknown-function");
    assert_eq!(
        whole(&Loader::new().extensions(&Extensions { functions, ..Extensions::default() }), &path).err(),
        None
    );
}
