//! `crsr mutate`.

use crate::sandbox::Sandbox;

fn univ() -> Sandbox {
    Sandbox::with(&["policies/univ.xml"])
}

#[test]
fn it_writes_the_table_each_mutant_and_requests_that_pass() {
    let sandbox = univ();
    sandbox.crsr("mutate policies/univ.xml").exits(0).prints("CR 9  SR 8").prints("Next: `crsr kill`");
    assert!(
        sandbox
            .read("crsr.out/mutants.csv")
            .starts_with("id,family,operator,file,line,element,change,bits\n")
    );
    let rows = sandbox.table("crsr.out/mutants.csv");
    assert_eq!(rows[0]["bits"], "0011111111 1011111111");
    let files = sandbox.files("crsr.out/mutants");
    assert!(
        files.len() == rows.len() && rows.iter().all(|row| files.contains_key(&format!("{}.xml", row["id"])))
    );
    assert!(sandbox.read("crsr.out/requests/made-01.response.xml").contains("Permit"));
    sandbox.crsr("kill --no-prove").exits(0);
}

#[test]
fn the_same_seed_gives_the_same_files_on_any_number_of_threads() {
    let sandbox = univ();
    let run = |arguments: &str| {
        let out = arguments.replace(' ', "");
        sandbox
            .crsr(&format!("mutate policies/univ.xml --exhaustive --sample 20 --out ./{out} {arguments}"))
            .exits(0);
        sandbox.files(&out)
    };
    assert_eq!(run("--seed 1 --jobs 1"), run("--seed 1 --jobs 3"));
    assert_ne!(run("--seed 1")["mutants.csv"], run("--seed 2")["mutants.csv"]);
}

#[test]
fn a_new_run_clears_stale_mutants_and_results() {
    let sandbox = univ();
    sandbox.crsr("mutate policies/univ.xml").exits(0);
    sandbox.crsr("kill --no-prove").exits(0);
    let counts =
        sandbox.crsr("mutate policies/univ.xml --operators cre --xml never --format json").exits(0).json();
    assert!(counts["mutants"] == 2 && counts["operators"]["CRE"] == 2 && counts["xml"] == false);
    assert!(!sandbox.path("crsr.out/mutants").exists() && !sandbox.path("crsr.out/results.csv").exists());
}

#[test]
fn a_refusal_leaves_the_earlier_output_as_it_was() {
    let sandbox = Sandbox::with(&["policies"]);
    sandbox.crsr("mutate policies/univ.xml").exits(0);
    let before = sandbox.files("crsr.out");
    sandbox.crsr("mutate policies/hospital.xml --exhaustive").exits(2).complains("--sample");
    sandbox.crsr("mutate policies/univ.xml --operators CRX").exits(2).complains("did you mean");
    sandbox.edit("policies/univ.xml", "</Policy>", "");
    sandbox.crsr("mutate policies/univ.xml").exits(2).complains("policies/univ.xml:");
    assert_eq!(sandbox.files("crsr.out"), before);
}

#[test]
fn a_mutant_of_several_files_is_a_folder_of_those_that_change() {
    let sandbox = univ();
    sandbox.write(
        "root/set.xml",
        "<PolicySet xmlns='urn:oasis:names:tc:xacml:3.0:core:schema:wd-17' PolicySetId='set' Version='1' \
         PolicyCombiningAlgId='urn:oasis:names:tc:xacml:1.0:policy-combining-algorithm:first-applicable'>\
         <Target/><PolicyIdReference>univ</PolicyIdReference></PolicySet>",
    );
    sandbox.crsr("mutate root/set.xml --refs policies --operators PSTF,PTF").exits(0);
    let ids: Vec<_> =
        sandbox.table("crsr.out/mutants.csv").into_iter().map(|row| row["id"].clone()).collect();
    let files: Vec<_> = sandbox.files("crsr.out/mutants").into_keys().collect();
    assert_eq!(files, [format!("{}/root/set.xml", ids[0]), format!("{}/policies/univ.xml", ids[1])]);
}

#[test]
fn mutants_that_would_total_over_50_mb_are_not_written_unasked() {
    let sandbox = univ();
    sandbox.edit("policies/univ.xml", "<Target/>", &format!("<!--{}--><Target/>", " ".repeat(1_000_000)));
    sandbox.crsr("mutate policies/univ.xml").exits(0).prints("--xml always");
    assert!(!sandbox.path("crsr.out/mutants").exists());
}
