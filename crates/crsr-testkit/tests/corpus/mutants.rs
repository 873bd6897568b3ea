//! Mutants of the benchmark and deployed policies.

#[path = "../../../crsr-mutate/tests/it/round_trip.rs"]
mod round_trip;

use std::path::{Path, PathBuf};
use std::process::Command;

use crsr_encode::Stats;
use crsr_mutate::{Mutant, Mutants, Operator, Options, requests, xml};
use crsr_testkit::corpus;
use crsr_xacml::eval::Context;
use crsr_xacml::model::NodeId;
use crsr_xacml::{Environment, Policy};
use round_trip::{outline, written_and_read};

/// Larger benchmarks only repeat the rules of smaller ones.
const MAX_BYTES: u64 = 700_000;

/// Every policy that loads whole, with its path.
fn policies() -> Vec<(PathBuf, Policy)> {
    let walk = |folder| walkdir::WalkDir::new(corpus().join(folder)).sort_by_file_name();
    let files = ["benchmarks", "real"].into_iter().flat_map(walk).map(Result::unwrap);
    let small = files.filter(|file| file.file_type().is_file() && file.metadata().unwrap().len() < MAX_BYTES);
    // Margrave's `PPS_` files are read through the sets that refer to them.
    let roots = small.filter(|file| !file.file_name().to_string_lossy().starts_with("PPS_"));
    let loaded =
        roots.filter_map(|file| Some((file.path().to_owned(), Policy::from_file(file.path()).ok()?)));
    loaded.filter(|(_, policy)| policy.require_whole().is_ok()).collect()
}

/// The middle mutant of each operator.
fn one_of_each(mutants: &[Mutant]) -> impl Iterator<Item = &Mutant> {
    mutants.chunk_by(|a, b| a.operator == b.operator).map(|same| &same[same.len() / 2])
}

/// The files that xmllint does not find valid under the schema of `policy`'s version.
fn invalid(policy: &Policy, files: &[PathBuf]) -> Vec<String> {
    let schema = [
        "cs-xacml-schema-policy-01.xsd",
        "access_control-xacml-2.0-policy-schema-os.xsd",
        "xacml-core-v3-schema-wd-17.xsd",
    ];
    let schemas = corpus().join("schemas");
    let mut xmllint = Command::new("xmllint");
    xmllint.args(["--noout", "--nonet", "--path"]).arg(&schemas);
    xmllint.arg("--schema").arg(schemas.join(schema[policy.node(NodeId::ROOT).dialect as usize]));
    let report =
        String::from_utf8(xmllint.args(files).output().expect("xmllint is installed").stderr).unwrap();
    let is_valid = |file: &Path| report.contains(&format!("{} validates", file.display()));
    files.iter().filter(|file| !is_valid(file)).map(|file| format!("{}\n{report}", file.display())).collect()
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn written_mutants_read_back_as_themselves_and_are_as_valid_as_their_source() {
    let (policies, mut validated) = (policies(), 0);
    for (path, policy) in &policies {
        let (mutants, original) =
            (Mutants::generate(policy, &Options::default()).unwrap(), outline(policy, &[]));
        let (folder, mut written) = (tempfile::tempdir().unwrap(), Vec::new());
        for mutant in one_of_each(&mutants) {
            let name = format!("{} of {}", mutant.id(), path.display());
            let read = written_and_read(policy, mutant.edits(), &name);
            assert!(outline(&read, &[]) != original, "{name} is the original");
            written.push(folder.path().join(mutant.id()));
            std::fs::write(&written[written.len() - 1], read.sources()[0].text()).unwrap();
        }
        if invalid(policy, std::slice::from_ref(path)).is_empty() {
            assert_eq!(invalid(policy, &written).first(), None, "{}", path.display());
            validated += 1;
        }
    }
    assert!(policies.len() > 150 && validated > 100, "{validated} of {}", policies.len());
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn the_xpa_set_makes_about_as_many_mutants_as_xpa() {
    let options = Options { operators: Operator::parse_list("xpa").unwrap(), ..Options::default() };
    for (name, theirs) in
        [("kmarket-blue", 28), ("conference3", 92), ("pluto3", 783), ("itrust3", 454), ("itrust3-5", 2246)]
    {
        let policy = Policy::from_file(corpus().join(format!("benchmarks/{name}.xml"))).unwrap();
        let ours = Mutants::generate(&policy, &options).unwrap().len();
        assert!(ours.abs_diff(theirs) <= 2, "{name}: {ours}, not {theirs}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn the_requests_made_with_the_mutants_satisfy_nearly_every_rule() {
    let (mut rules, mut unsatisfied, environment) = (0, Vec::new(), Environment::default());
    for (path, policy) in policies() {
        let requests = requests::made_with(&policy);
        let contexts: Vec<_> = requests.iter().map(|request| Context::new(request, &environment)).collect();
        for (_, node, rule) in policy.rules() {
            let satisfies = |context: &Context<'_>| {
                context.target(&node.target, node.dialect) == Ok(true)
                    && rule.condition.iter().all(|condition| context.holds(condition) == Ok(true))
            };
            rules += 1;
            unsatisfied
                .extend((!contexts.iter().any(satisfies)).then(|| format!("{node} of {}", path.display())));
        }
    }
    assert!(unsatisfied.len() * 200 < rules, "of {rules} rules: {unsatisfied:#?}");
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn the_fedora_demos_have_the_columns_of_the_papers_table_4() {
    let columns = |name: &str| {
        let stats = Stats::new(&Policy::from_file(corpus().join("benchmarks").join(name)).unwrap());
        [stats.rules, stats.conditions, stats.subjects, stats.resources, stats.actions, stats.functions]
    };
    assert_eq!(columns("demo-5.xml"), [3, 2, 2, 3, 2, 4]);
    assert_eq!(columns("demo-11.xml"), [3, 2, 2, 3, 1, 5]);
    // The paper has a fourth function, which this copy of the policy does not use.
    assert_eq!(columns("demo-26.xml"), [2, 1, 1, 3, 1, 3]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "set CRSR_CORPUS")]
fn every_mutant_of_the_samples_is_valid() {
    for sample in [
        "../../policies/univ.xml",
        "../../policies/hospital.xml",
        "../crsr-mutate/tests/data/library-1.0.xml",
    ] {
        let policy = Policy::from_file(Path::new(env!("CARGO_MANIFEST_DIR")).join(sample)).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let write = |mutant: &Mutant| {
            let path = folder.path().join(mutant.id());
            std::fs::write(&path, &xml::apply(&policy, mutant.edits())[0].1).map(|()| path).unwrap()
        };
        let written: Vec<_> =
            Mutants::generate(&policy, &Options::default()).unwrap().iter().map(write).collect();
        assert_eq!(invalid(&policy, &written).first(), None);
    }
}
