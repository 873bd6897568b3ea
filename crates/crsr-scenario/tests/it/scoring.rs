//! A suite's kills, against the plain way: write each mutant out, and run the whole suite on it.

use std::collections::HashSet;
use std::path::Path;

use crsr_analyse::score::Scorer;
use crsr_mutate::{Mutants, Options};
use crsr_scenario::score::Questions;
use crsr_scenario::{Inputs, Suite};
use crsr_xacml::Policy;
use crsr_xacml::response::Compare;

use crate::support::{example, folder};

/// Returns each mutant's count of kills, with the number of tests that fail under it.
fn kills_what_the_plain_way_kills(path: &Path) -> Vec<(u64, u64)> {
    let suite = Suite::read(path, Inputs::default()).expect("a consistent suite");
    let loaded = &suite.model.policies.all()[0];
    let options = Options { sample: Some(60), ..Options::default() };
    let mutants = Mutants::generate(loaded.pdp.policy(), &options).expect("mutants");
    let questions = Questions::record(std::slice::from_ref(&suite), &Default::default()).expect("it passes");
    let scorer = Scorer::new(&loaded.pdp, &mutants, Compare::Response).expect("a circuit");
    let tally = questions.tally(&scorer, &mut ()).expect("a tally");

    let attributes = |policy: &Policy| policy.attributes().into_iter().collect::<HashSet<_>>();
    let (mut compared, mut counts) = ([0; 2], Vec::new());
    for ((mutant, killer), &kills) in mutants.iter().zip(&tally.killers).zip(&tally.counts) {
        let (_, xml) = crsr_mutate::xml::apply(loaded.pdp.policy(), mutant.edits()).remove(0);
        let load =
            |path: &Path| if path == loaded.path { Policy::from_xml(&xml) } else { Policy::from_file(path) };
        // Beside a mutant that reads other attributes, the suite's names would make other requests.
        if attributes(&load(&loaded.path).expect("a mutant")) != attributes(loaded.pdp.policy()) {
            continue;
        }
        let mutated = Suite::read(path, Inputs { load: &load, now: None }).expect("a consistent suite");
        let report = mutated.run(&Default::default()).expect("a report");
        let is_killed = !report.root.passed();
        counts.push((kills, report.counts.fail as u64));
        assert_eq!(killer.is_some(), is_killed, "{}: {}", path.display(), mutant.id());
        compared[usize::from(is_killed)] += 1;
    }
    assert!(compared[0] > 0 && compared[1] > 0, "{}: {compared:?}", path.display());
    counts
}

#[test]
fn the_examples_kill_exactly_the_mutants_under_which_they_fail() {
    for name in ["univ/univ", "bank/bank", "news/news"] {
        kills_what_the_plain_way_kills(&example(&format!("{name}.suite.yaml")));
    }
}

#[test]
fn a_changed_response_kills_only_if_the_scenario_notices() {
    let deny = "request: {held-role: Accountant, new-role: Cashier}";
    for scenarios in [
        format!("scenarios: {{{deny}, expect: not Permit}}"),
        format!("scenarios: {{{deny}, expect: Deny or Permit}}"),
        format!("scenarios: {{{deny}, expect: any, obligations: alert}}"),
        format!("setup: {{{deny}}}\nscenarios: {{each: {{n: [1]}}, post: size(seen) == n}}"),
        format!("in_sequence: true\nscenarios:\n- {{{deny}}}\n- {{pre: size(seen) == 1}}"),
        "scenarios: {always: {held-role: Teller}, expect: not Deny}".to_owned(),
    ] {
        let text = format!(
            "policy: bank.xml\nmocks: {{seen: alert}}\ngiven: {{role: Admin, action-id: assign}}\n{scenarios}"
        );
        kills_what_the_plain_way_kills(&folder(&[("s.yaml", &text)]).path().join("s.yaml"));
    }
}

#[test]
fn every_question_that_kills_a_mutant_is_counted() {
    let text = "policy: bank.xml
mocks: {seen: alert}
given: {role: Admin, action-id: assign, held-role: Accountant, new-role: Cashier}
scenarios:
- expect: Deny
- expect: not Permit
- {expect: not Permit, obligations: alert}
- {expect: Deny, obligations: {alert: {wanted: Cashier}}}
- {request: {}, post: size(seen) == 1}
- {always: {}, expect: Deny}";
    let counts = kills_what_the_plain_way_kills(&folder(&[("s.yaml", text)]).path().join("s.yaml"));
    assert!(counts.contains(&(6, 6)) && counts.iter().all(|(kills, failed)| kills == failed), "{counts:?}");
}

#[test]
fn checks_of_names_count_the_kills_that_running_them_would() {
    let text = "policy: bank.xml
given: {role: Admin, action-id: assign, new-role: Cashier}
scenarios:
- {request: {held-role: Accountant}, expect: any, obligations: alert}
- {request: {held-role: Accountant}, expect: Deny, obligations: [alert], advice: []}
- {request: {held-role: Teller}, expect: any, obligations: []}
- {request: {held-role: Accountant}, expect: not Permit, advice: []}";
    let counts = kills_what_the_plain_way_kills(&folder(&[("s.yaml", text)]).path().join("s.yaml"));
    assert!(counts.iter().all(|(kills, failed)| kills == failed), "{counts:?}");
}

#[test]
fn a_mutant_that_changes_only_an_assigned_value_is_killed() {
    let (function, string) =
        ("urn:oasis:names:tc:xacml:1.0:function", "http://www.w3.org/2001/XMLSchema#string");
    let text = |text: &str| format!(r#"<AttributeValue DataType="{string}">{text}</AttributeValue>"#);
    let role = format!(
        r#"<AttributeDesignator Category="c" AttributeId="role" DataType="{string}" MustBePresent="false"/>"#
    );
    let rule = |name: &str, value: &str| {
        format!(
            r#"<Rule RuleId="{name}" Effect="Permit"><Target><AnyOf><AllOf>
              <Match MatchId="{function}:string-equal">{}{role}</Match></AllOf></AnyOf></Target>
            <ObligationExpressions><ObligationExpression ObligationId="log" FulfillOn="Permit">
              <AttributeAssignmentExpression AttributeId="note">{value}</AttributeAssignmentExpression>
            </ObligationExpression></ObligationExpressions></Rule>"#,
            text(name)
        )
    };
    let variable = r#"<VariableReference VariableId="v"/>"#;
    for [first, second] in [[variable.to_owned(), variable.to_owned()], [text("true"), text("other")]] {
        let policy = format!(
            r#"<Policy xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" PolicyId="p" Version="1"
              RuleCombiningAlgId="urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable"><Target/>
            <VariableDefinition VariableId="v"><Apply FunctionId="{function}:string-is-in">{}{role}</Apply></VariableDefinition>
            {}{}</Policy>"#,
            text("a"),
            rule("a", &first),
            rule("b", &second)
        );
        let suite = "policy: p.xml\nscenarios: {request: {role: [a, b]}, expect: Permit, obligations: {log: {note: true}}}";
        kills_what_the_plain_way_kills(
            &folder(&[("p.xml", &policy), ("s.yaml", suite)]).path().join("s.yaml"),
        );
    }
}
