//! Ids are unique, fit for files, and stay as they are.

use std::collections::HashSet;

use crate::support::*;

fn ids(xml: &str, operators: &str) -> Vec<String> {
    mutants(&read(xml), operators).iter().map(|mutant| mutant.id().to_owned()).collect()
}

#[test]
fn ids_are_unique_in_any_case_among_identical_rules_and_policies() {
    let rules = ["r", "r", "R", "", "é/../ü", &"long".repeat(20)]
        .map(|id| rule(id, "Permit", &role_is("a")))
        .concat();
    let ids = ids(&set("s", &policy("p", &rules).repeat(2)), "all");
    assert_eq!(ids.iter().map(|id| id.to_lowercase()).collect::<HashSet<_>>().len(), ids.len());
    assert!(ids.iter().all(|id| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')));
}

#[test]
fn ids_survive_a_new_rule_a_new_layout_and_an_edit_to_another_rule() {
    let before = ids(HOSPITAL, "all");
    let added = rule("new", "Deny", &role_is("visitor")) + "<Rule RuleId=\"closed-account\"";
    let edited = HOSPITAL
        .replace("<Rule RuleId=\"closed-account\"", &added)
        .replace("\n ", "\n\t")
        .replace(">30<", ">28<");
    let after: HashSet<_> = ids(&edited, "all").into_iter().collect();
    let lost: Vec<_> = before.iter().filter(|id| !after.contains(*id)).collect();
    // The edited rule's own mutants change, and its neighbour's exchanges with it.
    let is_local =
        |id: &str| id.contains("long-controlled") || ["SR-", "CRO-"].iter().any(|pair| id.starts_with(pair));
    assert!(!lost.is_empty() && lost.len() < 50 && lost.iter().all(|id| is_local(id)), "{lost:?}");
}

#[test]
fn an_id_does_not_depend_on_the_other_operators_and_is_found_in_any_case() {
    let all = mutants(&read(UNIV), "all");
    let alone = ids(UNIV, "CRE");
    assert_eq!(all.find(&alone[1].to_uppercase()).unwrap().id(), alone[1]);
    // Users keep ids in their settings, so a new release must not change them.
    assert_eq!(alone, ["CRE-1-encmzw51", "CRE-2-nxh6gmq3"]);
}
