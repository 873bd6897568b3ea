//! What each operator makes.

use crsr_encode::Encoding;
use crsr_mutate::{Family, Mutants, Operator, Options};
use crsr_xacml::combine::Algorithm;
use crsr_xacml::{Decision, Loader, Pdp, Request, Source, names};

use crate::round_trip::written_and_read;
use crate::support::*;

fn spellings(operators: &str) -> Vec<String> {
    let univ = read(UNIV);
    let encoding = Encoding::new(&univ);
    mutants(&univ, operators).iter().map(|mutant| mutant.bits(&encoding).unwrap()).collect()
}

#[test]
fn change_rule_gives_tables_3d_and_3f() {
    let tails = [
        "011111111",
        "001111111",
        "010111111",
        "011011111",
        "011101111",
        "011110111",
        "011111011",
        "011111101",
        "011111110",
    ];
    assert_eq!(spellings("CR"), tails.map(|tail| format!("0{tail} 1{tail}")));
}

#[test]
fn swap_rule_gives_table_3g_and_clears_each_bit_of_the_two_rules() {
    let swapped = spellings("SR");
    assert_eq!(swapped[0], "0011111111 1011111111");
    assert_eq!(swapped.len(), 8);
    assert_eq!(spellings("CB")[0], "0101110111 1101110111");
}

#[test]
fn the_sample_has_these_classic_mutants() {
    let univ = read(UNIV);
    let found: Vec<_> = mutants(&univ, "classic").iter().map(|mutant| mutant.operator.name()).collect();
    assert_eq!(found.join(" "), "PTF RTT RTT RTF RTF CRC CRC CRC CRC CRO CRE CRE");
    assert_eq!(Family::Classic.operators().count(), 13);
}

#[test]
fn lists_name_operators_families_and_other_tools_sets_in_any_case() {
    assert_eq!(Operator::parse_list("cre, Crsr,CR").unwrap(), [Operator::Cr, Operator::Sr, Operator::Cre]);
    assert_eq!(Operator::parse_list("ALL").unwrap(), Operator::ALL);
    assert_eq!(Operator::parse_list("rif,rpte").unwrap(), [Operator::Rtf, Operator::Cb, Operator::Ral]);
    assert_eq!(Operator::parse_list("xacmut").unwrap().len(), 23);
    assert!(Operator::parse_list("clasic").unwrap_err().help().unwrap().contains("did you mean classic?"));
    assert!(Operator::parse_list(" , ").is_err());
}

#[test]
fn the_manual_has_a_row_for_every_operator() {
    let manual = std::fs::read_to_string(in_workspace("docs/mutants.md")).unwrap();
    let first_cells = manual.lines().filter_map(|line| line.split('|').nth(1));
    let named: Vec<_> = first_cells.flat_map(str::split_whitespace).collect();
    assert_eq!(Operator::ALL.iter().find(|operator| !named.contains(&operator.name())), None);
}

#[test]
fn a_false_target_never_matches_and_never_fails() {
    let univ = read(UNIV);
    let (pdp, never) = (Pdp::new(&univ), mutants(&univ, "PTF"));
    let empty_role = Request::default().with(names::SUBJECT, "urn:oasis:names:tc:xacml:2.0:subject:role", "");
    for request in crsr_mutate::requests::made_with(&univ).iter().chain([&Request::default(), &empty_role]) {
        assert_eq!(pdp.decide_edited(never[0].edits(), request).decision, Decision::NotApplicable);
    }
}

#[test]
fn earlier_versions_get_only_their_own_algorithms_and_subject_categories() {
    let library = read(LIBRARY);
    assert_eq!(
        changes(&library, "CRC"),
        ["first-applicable becomes deny-overrides", "first-applicable becomes permit-overrides"]
    );
    assert_eq!(
        changes(&library, "CAT"),
        [
            "subject.role is looked up in the category recipient-subject",
            "subject.loans is looked up in the category resource"
        ]
    );
}

#[test]
fn changes_to_targets_are_told_in_the_authors_words() {
    let univ = read(UNIV);
    assert_eq!(
        changes(&univ, "CB")[1..3],
        [
            "the target no longer requires resource.resource-id = \"Grades\"",
            "the target no longer accepts action.action-id = \"Write\"",
        ]
    );
    assert_eq!(changes(&univ, "RPT")[0], "\"Faculty\" becomes \"Student\" in subject.role = \"Faculty\"");
    assert_eq!(changes(&univ, "CLC")[0], "\"Faculty\" becomes \"faculty\" in subject.role = \"Faculty\"");
    assert_eq!(
        changes(&univ, "OTA"),
        ["alternatives are all required: action.action-id = \"Write\" and action.action-id = \"View\""]
    );
    assert_eq!(
        changes(&univ, "FPR,FDR,CRO"),
        ["Rule 1 and Rule 2 change places", "Rule 2 moves before Rule 1"]
    );
}

#[test]
fn a_comparison_gets_its_boundary_direction_bound_and_uniqueness_changed() {
    let policy = permit_if(&apply("integer-less-than", &[&only("integer", "age"), &value("integer", "18")]));
    let test = "integer-less-than(integer-one-and-only(subject.age), 18)";
    assert_eq!(
        changes(&policy, "CCF,OBO,RUF,MBP"),
        [
            format!("`integer-less-than` becomes `integer-less-than-or-equal` in {test}"),
            format!("`integer-less-than` becomes `integer-greater-than` in {test}"),
            format!("18 becomes 17 in {test}"),
            format!("18 becomes 19 in {test}"),
            format!("any of several values will do in {test}"),
        ]
    );
}

#[test]
fn uniqueness_mutants_differ_only_where_there_is_not_exactly_one_value() {
    let ages = |ages: &[i128]| {
        ages.iter().fold(Request::default(), |request, &age| {
            request.with(names::SUBJECT, "age", crsr_xacml::Value::Integer(age))
        })
    };
    let eighteen = value("integer", "18");
    for (operator, condition) in [
        ("RUF", apply("integer-less-than", &[&only("integer", "age"), &eighteen])),
        ("AUF", apply("integer-is-in", &[&eighteen, &bag("integer", "age")])),
    ] {
        let policy = permit_if(&condition);
        let (pdp, mutant) = (Pdp::new(&policy), &mutants(&policy, operator)[0]);
        let differs =
            |request| pdp.decide(&request).decision != pdp.decide_edited(mutant.edits(), &request).decision;
        assert_eq!([&[17][..], &[18], &[19], &[17, 18]].map(ages).map(differs), [false, false, false, true]);
    }
}

#[test]
fn n_of_keeps_a_count_that_its_operands_can_reach() {
    let (yes, no) = (value("boolean", "true"), value("boolean", "false"));
    let n_of = |count| permit_if(&apply("n-of", &[&value("integer", count), &yes, &no]));
    assert_eq!(changes(&n_of("2"), "CNOF,ROP"), ["2 becomes 1 in n-of(2, true, false)"]);
    assert_eq!(mutants(&n_of("1"), "CNOF").len(), 2);
    assert_eq!(changes(&n_of("1"), "ROP"), ["`n-of` loses true", "`n-of` loses false"]);
}

#[test]
fn a_value_is_not_replaced_by_one_of_its_own_alternatives() {
    let replaced = changes(&read(UNIV), "RPT");
    assert_eq!(replaced.len(), 3);
    assert_eq!(replaced[2], "\"Write\" becomes \"View\" in action.action-id = \"Write\"");
}

#[test]
fn a_variable_is_mutated_once_however_often_it_is_used() {
    let found = changes(&read(HOSPITAL), "OBO");
    assert_eq!(found.iter().filter(|change| change.ends_with(", in $is-of-age")).count(), 2);
}

#[test]
fn a_shared_policy_is_mutated_once_and_each_reference_to_it_is_removed() {
    let sources = [
        set("s", &"<PolicyIdReference>p</PolicyIdReference>".repeat(2)),
        policy("p", &rule("r", "Deny", "")),
    ];
    let shared = Loader::new().load_sources(sources.map(|text| Source::new("file", text)).into()).unwrap();
    assert_eq!(["CRE", "REP", "CPO"].map(|operator| mutants(&shared, operator).len()), [1, 2, 0]);
}

#[test]
fn identical_rules_are_not_exchanged() {
    let twice = read(&policy("p", &rule("r", "Permit", &role_is("a")).repeat(2)));
    assert!(mutants(&twice, "CRO,SR").is_empty());
    assert!(mutants(&read(&policy("p", "")), "crsr").is_empty());
}

#[test]
fn the_set_that_joins_a_folder_has_no_mutants() {
    let sources = ["a", "b"].map(|id| Source::new(id, policy(id, &rule("r", "Permit", &role_is(id)))));
    let folder = Loader::new().combine_with(Algorithm::FirstApplicable).load_sources(sources.into()).unwrap();
    let all = Mutants::generate(&folder, &Options::default()).unwrap();
    assert!(all.iter().all(|mutant| !mutant.span.is_none() && !folder.node(mutant.node).span.is_none()));
    assert!(mutants(&folder, "PSTF,CPC,CPO,REP").is_empty());
    for mutant in &all {
        written_and_read(&folder, mutant.edits(), mutant.id());
    }
}

#[test]
fn a_broken_reference_is_refused() {
    let half = read(&set("s", "<PolicyIdReference>missing</PolicyIdReference>"));
    assert!(Mutants::generate(&half, &Options::default()).is_err());
}

#[test]
fn a_wide_target_gives_mutants_and_descriptions_in_proportion() {
    let wide = |width: usize| {
        let tests: Vec<_> =
            (0..width).map(|at| test("string-equal", "string", &format!("v{at}"), "role")).collect();
        read(&policy("p", &rule("r", "Permit", &target(&tests))))
    };
    let size = |width| mutants(&wide(width), "all").iter().map(|mutant| mutant.edits().len()).sum::<usize>();
    assert!(size(500) <= 10 * size(50));
    assert!(changes(&wide(500), "all").iter().all(|change| change.len() < 200));
}
