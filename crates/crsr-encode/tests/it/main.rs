//! The encoder, on the paper's sample and on nested policies.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use bitvec::prelude::BitVec;
use crsr_encode::{Encoding, Part, Stats};
use crsr_testkit::random::{self, Shape};

use crsr_xacml::edit::{Change, Edit};
use crsr_xacml::model::NodeId;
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

#[test]
fn each_node_has_its_own_bits_and_only_an_unbiased_algorithm_has_no_value() {
    let encoding = Encoding::new(&univ());
    let names =
        |node| encoding.bits_of(NodeId(node)).iter().map(|bit| bit.part.name()).collect::<Vec<_>>().join(" ");
    assert_eq!(
        [0, 1, 2].map(names),
        ["combining", "effect match match match match", "effect match match match"]
    );
    assert_eq!([0, 1, 6].map(|index| encoding.value(index)), [None, Some(true), Some(false)]);
    assert_eq!(encoding.spellings_after(&[Edit::FlipAllEffects]), ["0011111111", "1011111111"]);
}

#[test]
fn flipping_a_bit_changes_that_digit_and_the_element_that_it_points_at() {
    for policy in crsr_testkit::seeds(24).map(|seed| random::policy(seed, Shape::varied(seed))) {
        let encoding = Encoding::new(&policy);
        for (index, bit) in encoding.bits().iter().enumerate() {
            let (span, node) = (bit.span(&policy), policy.node(bit.node));
            let tag = policy.source(span).unwrap().text()[span.range()].split([' ', '>']).next().unwrap();
            let is_whole_node = matches!(bit.part, Part::Combining | Part::Effect);
            assert!(tag.to_lowercase().ends_with(&if is_whole_node {
                node.element().to_lowercase()
            } else {
                bit.part.name().into()
            }));
            match bit.flip(&policy) {
                None => assert_eq!(encoding.value(index), None),
                Some(Edit::Node(_, Change::SetAlgorithm(new))) => {
                    let old = node.group().unwrap().algorithm;
                    assert_eq!(std::mem::discriminant(&new), std::mem::discriminant(&old));
                    assert_ne!(new.winner(), old.winner());
                }
                Some(edit) => {
                    let flipped = vector(&encoding.spellings_after(&[edit])[0]) ^ encoding.vector();
                    assert_eq!(flipped.iter_ones().collect::<Vec<_>>(), [index]);
                }
            }
        }
    }
}
