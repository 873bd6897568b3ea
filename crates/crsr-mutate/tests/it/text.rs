//! Mutants and other edits as XML.

use crsr_mutate::xml;
use crsr_testkit::random::{self, Shape};
use crsr_xacml::Policy;
use crsr_xacml::edit::{Change, Edit, Piece};
use crsr_xacml::model::NodeId;

use crate::round_trip::{outline, written_and_read};
use crate::support::*;

fn text(policy: &Policy, edits: &[Edit]) -> String {
    xml::apply(policy, edits).remove(0).1
}

fn check_every_mutant(policy: &Policy, step: usize) {
    let original = outline(policy, &[]);
    for mutant in mutants(policy, "all").iter().step_by(step) {
        let read = written_and_read(policy, mutant.edits(), mutant.id());
        assert_ne!(outline(&read, &[]), original, "{}", mutant.id());
        assert!(read.warnings().len() <= policy.warnings().len(), "{}: {:?}", mutant.id(), read.warnings());
    }
}

#[test]
fn every_mutant_of_the_samples_reads_back_as_itself_and_is_not_the_original() {
    [UNIV, HOSPITAL, LIBRARY].into_iter().for_each(|xml| check_every_mutant(&read(xml), 1));
}

#[test]
fn mutants_of_random_policies_in_several_files_read_back_as_themselves() {
    (0..12).for_each(|seed| check_every_mutant(&random::policy(seed, Shape::varied(seed)), 11));
}

#[test]
fn a_nested_policy_that_is_also_referred_to_is_not_removed_from_under_its_reference() {
    let inner = set("inner", &policy("p", &rule("r", "Permit", "")));
    let nested = read(&set("s", &(inner + "<PolicyIdReference>p</PolicyIdReference>")));
    assert_eq!(changes(&nested, "REP"), ["Policy p is removed from PolicySet s"]);
    check_every_mutant(&nested, 1);
}

/// Whether the positions in `second` would still be there after `first`, as the PDP applies them.
fn can_follow(first: &[Edit], second: &[Edit]) -> bool {
    let replaces_whole = |edits: &[Edit], others: &[Edit]| {
        edits.iter().any(|edit| match edit {
            Edit::Node(id, Change::SetTarget(_) | Change::SetCondition(_)) => {
                others.iter().any(|other| matches!(other, Edit::Node(same, _) if same == id))
            }
            _ => false,
        })
    };
    let removes =
        |edits: &[Edit]| edits.iter().any(|edit| matches!(edit, Edit::Node(_, Change::RemoveMatch(_))));
    !(replaces_whole(first, second) || replaces_whole(second, first) || removes(first) && removes(second))
}

#[test]
fn two_mutants_together_read_back_as_both() {
    let library = read(LIBRARY);
    let all = mutants(&library, "classic,element");
    let pairs = all
        .iter()
        .enumerate()
        .flat_map(|(at, first)| all[at + 1..].iter().map(move |second| (first, second)));
    let valid = pairs.filter(|(a, b)| a.operator != b.operator && can_follow(a.edits(), b.edits()));
    for (first, second) in valid {
        written_and_read(
            &library,
            &[first.edits(), second.edits()].concat(),
            &[first.id(), second.id()].join("+"),
        );
    }
}

#[test]
fn what_a_mutant_took_away_can_be_put_back_from_another_file() {
    for original in [UNIV, LIBRARY].map(read) {
        for mutant in &mutants(&original, "RTT,RTF,PTT,RCT,RCF,CB,RER,OTA,ATO,ANF,RNF,RUF") {
            let (faulty, node) = (read(&text(&original, mutant.edits())), original.node(mutant.node));
            let repair = if mutant.operator.name() == "RER" {
                let at = mutant.node.0 - 1;
                let pieces = [Piece::Keep(0..at), Piece::New(Box::new(node.clone())), Piece::Keep(at..1)];
                vec![Edit::Node(NodeId::ROOT, Change::SetChildren(pieces.into()))]
            } else {
                let condition =
                    node.rule().map(|rule| Change::SetCondition(rule.condition.clone().map(Box::new)));
                let changes = condition.into_iter().chain([Change::SetTarget(Box::new(node.target.clone()))]);
                changes.map(|change| Edit::Node(mutant.node, change)).collect()
            };
            let repaired = written_and_read(&faulty, &repair, mutant.id());
            assert_eq!(outline(&repaired, &[]), outline(&original, &[]), "{}", mutant.id());
            assert_eq!(repaired.warnings(), [], "{}", mutant.id());
        }
    }
}

#[test]
fn an_empty_rule_is_opened_for_a_target_and_a_condition() {
    let library = read(LIBRARY);
    let borrow = library.node(NodeId(1));
    let condition = borrow.rule().unwrap().condition.clone().map(Box::new);
    let changes = [
        Change::SetCondition(condition),
        Change::SetTarget(Box::new(borrow.target.clone())),
        Change::FlipEffect,
    ];
    let read = written_and_read(&library, &changes.map(|change| Edit::Node(NodeId(2), change)), "refuse");
    assert!(
        read.sources()[0]
            .text()
            .contains("RuleId=\"refuse\" Effect=\"Permit\">\n\t\t<x:Target>\n\t\t\t<x:Subjects>")
    );
}

#[test]
fn only_the_fault_is_written() {
    let library = read(LIBRARY);
    let first = |operator| text(&library, mutants(&library, operator)[0].edits());
    assert_eq!(first("CRE"), LIBRARY.replace("Effect = 'Permit'", "Effect = 'Deny'"));
    assert_eq!(first("OBO"), LIBRARY.replace(">11<", ">10<"));
    assert_eq!(first("CLC"), LIBRARY.replace(">books &amp;", ">Books &amp;"));
    assert_eq!(first("MOA"), LIBRARY.replace("FulfillOn=\"Permit\"", "FulfillOn=\"Deny\""));
    assert_eq!(
        first("ROA"),
        LIBRARY[..LIBRARY.find("\t<x:Obligations>").unwrap()].to_owned() + "</x:Policy>\n"
    );
    assert!(first("PTT").contains("<!-- What can be lent. -->\n\t\t\t<x:AnyResource/>\n\t\t</x:Resources>"));
    assert!(["ANF", "RNF", "RUF", "CRO"].map(first).iter().all(|text| text.contains("<!-- The limit. -->")));
    assert!(xml::apply(&library, &[]).is_empty());
}

#[test]
fn new_lines_end_as_the_others_do() {
    let windows = read(&UNIV.replace('\n', "\r\n"));
    for mutant in &mutants(&windows, "all") {
        let text = text(&windows, mutant.edits());
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count(), "{}", mutant.id());
        assert_eq!(text.matches('\r').count(), text.matches("\r\n").count(), "{}", mutant.id());
    }
}
