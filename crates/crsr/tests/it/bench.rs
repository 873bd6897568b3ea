//! `crsr bench`.

use std::collections::BTreeMap;

use crate::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    Sandbox::with(&["policies", "results/published.csv"])
}

fn without_times(mut rows: Vec<BTreeMap<String, String>>) -> Vec<BTreeMap<String, String>> {
    rows.iter_mut().for_each(|row| row.retain(|column, _| !column.ends_with("_seconds")));
    rows
}

#[test]
fn every_strategy_meets_every_family_under_every_seed() {
    let sandbox = sandbox();
    sandbox
        .crsr("bench policies/univ.xml --out a --seeds 2 --seed 7 --jobs 1")
        .exits(0)
        .prints("adequate-classic");
    let rows = without_times(sandbox.table("a/bench.csv"));
    assert_eq!(rows.len(), (8 + 3) * 3 * 2);
    for row in &rows {
        assert!(["7", "8"].contains(&&*row["seed"]));
        assert_eq!(row["requests"], row["random_requests"]);
        if ["adequate".to_owned(), format!("adequate-{}", row["family"])].contains(&row["strategy"]) {
            assert_eq!(row["score"], "100.00");
        }
    }
    sandbox.crsr("bench policies/univ.xml --out b --seeds 2 --seed 7 --jobs 3").exits(0);
    assert_eq!(rows, without_times(sandbox.table("b/bench.csv")));
    assert_eq!(sandbox.read("a/by-policy.svg"), sandbox.read("b/by-policy.svg"));
}

#[test]
fn a_row_is_what_generate_and_kill_give() {
    let sandbox = sandbox();
    sandbox.crsr("bench policies/hospital.xml --out b --strategy decision --seeds 1 --seed 3").exits(0);
    sandbox.crsr("generate policies/hospital.xml --out t --strategy decision --seed 3").exits(0);
    sandbox.crsr("kill policies/hospital.xml --requests t --out k").exits(0);
    let counts = |row: &BTreeMap<String, String>| {
        ["family", "mutants", "killed", "equivalent"].map(|column| row[column].clone())
    };
    let totals: Vec<_> =
        sandbox.table("k/summary.csv").iter().filter(|row| row["operator"] == "all").map(counts).collect();
    assert_eq!(sandbox.table("b/bench.csv").iter().map(counts).collect::<Vec<_>>(), totals);
}

#[test]
fn the_papers_protocol_samples_a_hundred_mutants_and_requests() {
    let sandbox = sandbox();
    let ran = sandbox
        .crsr("bench policies/tas3-lookalikes/university-admin-2.xml --out b --protocol paper --seeds 3");
    ran.exits(0).prints("Kill rate");
    let rows = sandbox.table("b/bench.csv");
    assert_eq!(rows.iter().map(|row| &*row["family"]).collect::<Vec<_>>(), ["crsr", "classic"].repeat(3));
    assert!(
        rows.iter()
            .all(|row| row["requests"] == "100" && (row["mutants"] == "100") == (row["family"] == "crsr"))
    );
    let rates = rows
        .iter()
        .filter(|row| row["family"] == "classic")
        .map(|row| row["kill_rate"].parse::<f64>().unwrap());
    let mean: f64 = sandbox.table("b/summary.csv")[1]["kill_rate_mean"].parse().unwrap();
    assert!((mean - rates.sum::<f64>() / 3.0).abs() < 0.011);
}

#[test]
fn the_look_alikes_have_the_published_counts() {
    let sandbox = sandbox();
    let mut published = sandbox.table("results/published.csv");
    published.retain(|row| !row["policy"].starts_with("demo-"));
    let paths: Vec<_> =
        published.iter().map(|row| format!("policies/tas3-lookalikes/{}.xml", row["policy"])).collect();
    sandbox
        .crsr(&format!("bench {} --out b --strategy rule --operators CRE --seeds 1", paths.join(" ")))
        .exits(0);
    let ours = sandbox.table("b/policies.csv");
    assert_eq!(ours.len(), 8);
    for (ours, published) in ours.iter().zip(&published) {
        for column in ["policy", "rules", "conditions", "subjects", "resources", "actions", "functions"] {
            assert_eq!(ours[column], published[column], "{column} of {}", ours["policy"]);
        }
        assert_eq!(ours["sum"], published["bits"]);
    }
}

#[test]
fn a_policys_name_stays_text_and_tells_it_from_others() {
    let sandbox = sandbox();
    for name in ["=a&b.xml", "x/p.xml", "y/p.xml"] {
        sandbox.write(name, sandbox.read("policies/univ.xml"));
    }
    sandbox.crsr("bench =a&b.xml x/p.xml y/p.xml --out b --strategy rule --seeds 1").exits(0);
    let names: Vec<_> = sandbox.table("b/policies.csv").iter().map(|row| row["policy"].clone()).collect();
    assert_eq!(names, ["'=a&b", "x/p.xml", "y/p.xml"]);
    assert!(sandbox.read("b/by-policy.svg").contains(">=a&amp;b<"));
}

#[test]
fn nothing_to_measure_is_an_error_that_writes_nothing() {
    let sandbox = sandbox();
    sandbox.crsr("bench policies/univ.xml --out b --operators RCT").exits(2).complains("no mutant");
    sandbox.crsr("bench policies/univ.xml missing.xml --out b").exits(2).complains("missing.xml");
    assert!(!sandbox.path("b").exists());
}
