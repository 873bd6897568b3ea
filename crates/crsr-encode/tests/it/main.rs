//! The encoder, on the paper's sample and on nested policies.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use bitvec::prelude::BitVec;
use crsr_encode::{Encoding, Part, Stats};
use crsr_xacml::edit::{Change, Edit};
use crsr_xacml::{Decision, Loader, Pdp, Policy, Request, Source, names};

fn univ() -> Policy {
    Policy::from_xml(include_str!("../../../../policies/univ.xml")).unwrap()
}

fn vector(digits: &str) -> BitVec {
    digits.chars().map(|digit| digit == '1').collect()
}

fn decide(digits: &str, role: &str, action: &str) -> Decision {
    let policy = univ();
    let edits = Encoding::new(&policy).decode(&policy, &vector(digits)).unwrap();
    let request = Request::default()
        .with(names::SUBJECT, "urn:oasis:names:tc:xacml:2.0:subject:role", role)
        .with(names::RESOURCE, "urn:oasis:names:tc:xacml:1.0:resource:resource-id", "Grades")
        .with(names::ACTION, "urn:oasis:names:tc:xacml:1.0:action:action-id", action);
    Pdp::new(&policy).decide_edited(&edits, &request).decision
}

#[test]
fn the_sample_is_table_3b() {
    assert_eq!(Encoding::new(&univ()).spellings(), ["0111110111", "1111110111"]);
}

#[test]
fn the_bits_stand_for_the_rows_of_table_3a() {
    let policy = univ();
    let texts: Vec<_> = Encoding::new(&policy).bits().iter().map(|bit| bit.text(&policy)).collect();
    assert_eq!(texts[..3], ["first-applicable", "Permit", "subject.role = \"Faculty\""]);
    assert_eq!(texts[5..8], ["action.action-id = \"View\"", "Deny", "subject.role = \"Student\""]);
}

#[test]
fn both_spellings_decode_to_the_policy_itself() {
    let policy = univ();
    let encoding = Encoding::new(&policy);
    for spelling in encoding.spellings() {
        assert!(encoding.decode(&policy, &vector(&spelling)).unwrap().is_empty());
    }
    assert!(encoding.decode(&policy, &vector("011")).is_none());
}

#[test]
fn clearing_the_only_subject_means_any_subject() {
    assert_eq!(decide("0111110111", "Guest", "View"), Decision::NotApplicable);
    assert_eq!(decide("0101110111", "Guest", "View"), Decision::Permit);
}

#[test]
fn clearing_one_alternative_leaves_the_other() {
    assert_eq!(decide("0111010111", "Faculty", "Write"), Decision::NotApplicable);
    assert_eq!(decide("0111010111", "Faculty", "View"), Decision::Permit);
}

#[test]
fn a_shared_policy_has_its_bits_once_and_a_flipped_algorithm_is_its_opposite() {
    let open = |kind: &str, id: &str, combined: &str, algorithm: &str| {
        format!(
            "<{kind} xmlns='urn:oasis:names:tc:xacml:3.0:core:schema:wd-17' {kind}Id='{id}' Version='1' \
             {combined}CombiningAlgId='urn:oasis:names:tc:xacml:3.0:{}-combining-algorithm:{algorithm}'><Target/>",
            combined.to_lowercase()
        )
    };
    let set = open("PolicySet", "set", "Policy", "permit-unless-deny")
        + &"<PolicyIdReference>p</PolicyIdReference>".repeat(2)
        + "</PolicySet>";
    let shared =
        open("Policy", "p", "Rule", "permit-overrides") + "<Rule RuleId='r' Effect='Deny'/></Policy>";
    let policy = Loader::new().load_sources(vec![Source::new("set", set), Source::new("p", shared)]).unwrap();
    let encoding = Encoding::new(&policy);
    assert_eq!(encoding.spellings(), ["010"]);
    assert_eq!(encoding.bits()[2].part, Part::Effect);
    let edits = encoding.decode(&policy, &vector("110")).unwrap();
    assert!(
        matches!(&edits[..], [Edit::Node(_, Change::SetAlgorithm(new))] if new.name() == "deny-unless-permit")
    );
}

#[test]
fn the_statistics_count_the_columns_of_table_4() {
    let expected = Stats {
        rules: 2,
        conditions: 0,
        subjects: 2,
        resources: 1,
        actions: 2,
        functions: 1,
        sum: 8,
        bits: 10,
    };
    assert_eq!(Stats::new(&univ()), expected);
}
