//! Contracts, on recorded traces.

use std::path::Path;

use crsr_scenario::model::Model;
use crsr_scenario::monitor::Reading;
use crsr_scenario::run::Report;
use crsr_testkit::sketch::group;
use crsr_xacml::Result;
use crsr_xacml::names::{CURRENT_DATE, ENVIRONMENT};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{bank, folder, read_model};

fn read(contracts: &str) -> Result<Model> {
    read_model(&format!("model: M\ncontracts:\n  {contracts}"))
}

fn monitor(model: &Model, trace: impl AsRef<[u8]>) -> Result<Report> {
    model.monitor(trace.as_ref(), Path::new("t"), Reading { findings: 100, ..Reading::default() })
}

/// The verdict, line and message of each finding.
fn findings(model: &Model, trace: impl AsRef<[u8]>) -> Vec<String> {
    let report = monitor(model, trace).expect("a report");
    let problems = report.root.children.iter().flat_map(|tested| &tested.notes().problems);
    let line = |place: &Option<crsr_xacml::Place>| place.as_ref().map_or(0, |place| place.line);
    problems
        .map(|found| format!("{} {} {}", found.verdict.name(), line(&found.place), found.message))
        .collect()
}

/// `A1 B2` is A with x = 1 at second 1, then B with x = 2 at second 2.
fn trace(events: &str) -> String {
    let line = |(time, event): (u32, &str)| {
        format!("{{\"event\": \"{}\", \"x\": {}, \"time\": {time}}}\n", &event[..1], &event[1..])
    };
    (1..).zip(events.split(' ')).map(line).collect()
}

fn with_scenario(scenario: &str) -> Result<Model> {
    let duties = ["A", "B", "C", "D"].map(|name| format!("{name}: {{ in: {{ x: int }} }}")).join(", ");
    read(&format!("K: {{ responsibilities: {{ {duties} }}, scenarios: {{ S: {{ {scenario} }} }} }}"))
}

#[test]
fn grammars_accept_and_refuse_as_they_say() {
    for (scenario, events, expected) in [
        ("follow: 'B(x)+, C(x)?', terminate: D(x)", "A1 A2 B1 B2 B1 C2 D2 D1", ""),
        ("follow: 'B(x)+', terminate: D(x)", "A1 D2 D1", "fail 3 scenario S: expected B, got D"),
        ("follow: 'B(x), C(x) | B(x), D(x)'", "A1 B1 D1", ""),
        ("follow: 'atomic(B(x), C(x))'", "A1 D1 B1 C1", ""),
        ("follow: 'atomic(B(x), C(x))'", "A1 B1 D1 C1", "fail 3 scenario S: D came into an atomic block"),
        ("follow: 'atomic(B(x)*)', terminate: C(x)", "A1 B1 D1 C1", ""),
        ("follow: 'atomic(B(x)*)', terminate: C(x)", "A1 B1 D1 B1", "fail 4 scenario S: expected C, got B"),
        ("follow: 'atomic(B(x), C(x))'", "A1 A2 B2 C2 A3 B1 C1 B3 C3", ""),
        (
            "follow: 'atomic(B(x), C(x), D(x))'",
            "A1 B1 C1 C2",
            "fail 4 scenario S: C came into an atomic block",
        ),
        ("terminate: 'B(x = x)'", "A1 A2 B1", "fail 2 scenario S: no B followed (x = 2)"),
        ("terminate: B(x), within: 2s", "A1 C1 B1", ""),
        ("terminate: B(x), within: 2s", "A1 C1 C1 B1", "fail 1 scenario S: no B followed within 2s"),
        ("terminate: B(x), within: 1m 30s", "A1 C1", "inconclusive 1"),
        ("never: C(x), terminate: B(x), may_stay_open: true", "A1 C2 B1 C1 A3", ""),
        ("never: C(x), within: 2s", "A1 A2 D1 C2 C1", "fail 4 scenario S: C must not happen"),
    ] {
        let found = findings(&with_scenario(&format!("trigger: A(x), {scenario}")).unwrap(), trace(events));
        assert_eq!(found.len(), usize::from(!expected.is_empty()), "{scenario} on {events}: {found:?}");
        assert!(found.concat().starts_with(expected), "{scenario} on {events}: {found:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, rng_seed: prop::test_runner::RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn indexed_monitors_agree_with_a_scan(events in prop::collection::vec((0..3usize, 0..4u8), 300)) {
        let model = with_scenario("trigger: A(x), follow: B(x)*, terminate: C(x), within: 9s").unwrap();
        let text = events.iter().map(|(name, x)| format!("{}{x}", ["A", "B", "C"][*name])).collect::<Vec<_>>();
        let is_met = |at: usize| events[at..].iter().take(10).any(|later| *later == (2, events[at].1));
        let unmet = (0..events.len()).filter(|&at| events[at].0 == 0 && !is_met(at)).map(|at| (at + 1).to_string());
        let found = findings(&model, trace(&text.join(" ")));
        prop_assert_eq!(found.iter().filter_map(|found| found.split(' ').nth(1)).collect::<Vec<_>>(), Vec::from_iter(unmet));
    }
}

#[test]
fn an_heir_keeps_every_clause_once_and_instances_are_apart() {
    let model = read(
        "Base: { abstract: true, instance: x, parameters: { most: 9 }, variables: { n: 0 }, invariants: { Few: n <= most },
           responsibilities: { A: { effect: { n: $n + 1 } } } }
  Left: { abstract: true, extends: Base, parameters: { most: 2 } }
  Right: { abstract: true, extends: Base, new: B, finalize: C, responsibilities: { B: { in: { x: any } }, C: {} } }
  Both: { extends: [Left, Right] }",
    );
    let found = findings(&model.unwrap(), trace("B1 B2 A1 A2 A1 A1 C2 A2"));
    assert_eq!(found[1], "fail 6 invariant Few is false: n <= most");
    assert!(found.len() == 2 && found[0].starts_with("fail 8 there is no such instance"), "{found:?}");
}

#[test]
fn timers_and_measures_feed_goals() {
    let model = read(
        "K:
    responsibilities:
      A: { in: { x: int }, start: { wait: $x }, measure: { load: $x } }
      B: { in: { x: int }, stop: { wait: $x } }
    goals: { light: load.sum == 3 && load.min == 1, quick: wait.max < wait.mean }",
    );
    let report = monitor(&model.unwrap(), trace("A1 A2 B2 B7 B1")).unwrap();
    let verdicts: Vec<_> = report.root.children.iter().map(|tested| tested.passed()).collect();
    assert_eq!(verdicts, [true, false]);
    assert_eq!(report.root.children[1].notes().problems[0].got.as_deref(), Some("4.0 < 2.5"));
}

#[test]
fn what_a_trace_does_not_record_is_inconclusive() {
    let model = read(
        "K: { observabilities: { At: { in: { i: int } } }, responsibilities: { A: { post: At(0) == 5 } } }",
    );
    let events = r#"{"call": "A", "observed": {"At(0)": 5}}
{"call": "A"}"#;
    assert_eq!(
        findings(&model.unwrap(), events),
        ["inconclusive 2 `At(0) == 5`: the trace does not record At(0)"]
    );
}

#[test]
fn a_trace_means_the_same_however_it_was_saved() {
    let model = with_scenario("trigger: A(x), terminate: B(x), within: 1h").unwrap();
    let text = "\u{feff}{\"Event\": \"a\", \"X\": \"1\", \"timestamp\": \"2024-03-01 09:00:00\"}\r\n\r\n\
        {\"call\": \"B\", \"with\": {\"x\": 1}, \"ts\": \"2024-03-01T11:00:01+01:00\"}";
    let expected = ["fail 1 scenario S: no B followed within 1h (x = 1)"];
    assert_eq!(findings(&model, text), expected);
    assert_eq!(
        findings(&model, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        expected
    );

    let mapped = read(
        "K: { responsibilities: { A: { in: { x: int }, pre: x > 1 } } }\ntrace: { event: what, x: data.id }",
    );
    assert_eq!(
        findings(&mapped.unwrap(), r#"{"what": "A", "data": {"id": 1}}"#),
        ["fail 1 precondition is false: x > 1"]
    );
}

#[test]
fn an_event_that_cannot_be_used_is_an_error_at_its_line() {
    let model = with_scenario("trigger: A(x), terminate: B(x), within: 1h").unwrap();
    for (line, code) in [
        ("[1]", "malformed-event"),
        (r#"{"event": "A", "x": 1"#, "malformed-event"),
        (r#"{"x": 1}"#, "missing-field"),
        (r#"{"event": "A", "x": 1}"#, "missing-field"),
        (r#"{"event": "A", "x": "one", "time": 2}"#, "wrong-type"),
        (r#"{"event": "A", "x": 1, "time": 1709283600000}"#, "wrong-type"),
    ] {
        let error = monitor(&model, trace("A1") + line).unwrap_err();
        assert_eq!((error.code(), error.place().unwrap().line), (code, 2), "{line}");
    }
    assert_eq!(monitor(&model, "").unwrap_err().code(), "nothing-to-run");
}

#[test]
fn recorded_calls_are_checked_against_the_policy_and_the_invariants() {
    let model = bank();
    let assign = |(actor, role, decision)| {
        format!(
            "{{\"call\": \"Assign\", \"as\": \"{actor}\", \"user\": \"Bob\", \"role\": \"{role}\", \"decision\": \"{decision}\"}}\n"
        )
    };
    let calls = [
        ("Clerk", "Teller", "Deny"),
        ("Clerk", "Accountant", "Permit"),
        ("Admin", "SeniorCashier", "Permit"),
    ];
    let found = findings(&model, calls.map(assign).concat());
    assert!(found[0].starts_with("fail 3 invariant SSD_RH"), "{found:?}");
    assert_eq!(found[1..], ["fail 2 the trace has Permit, but the policy gives NotApplicable"]);
}

#[test]
fn a_contract_that_cannot_mean_what_it_says_is_refused() {
    for (scenario, code) in [
        ("trigger: E, terminate: B", "unknown-responsibility"),
        ("trigger: A(y), terminate: B", "unknown-parameter"),
        ("trigger: A, terminate: B(x)", "unknown-variable"),
        ("trigger: A(x) | B, terminate: C", "unbound-variable"),
        ("trigger: A+, terminate: B", "wrong-shape"),
        ("trigger: A, follow: B*", "empty-scenario"),
        ("trigger: A, follow: (B", "grammar-syntax"),
        ("trigger: A, terminate: B, within: 24", "wrong-shape"),
    ] {
        assert_eq!(with_scenario(scenario).err().map(|error| error.code()), Some(code), "{scenario}");
    }
    for (contract, code) in [
        ("extends: K", "reference-cycle"),
        ("observabilities: { Q: { abstract: true } }", "abstract"),
        ("responsibilities: { A: { start: { t: 1 } } }", "unpaired-timer"),
        ("variables: { n: 0 }, goals: n == 0", "unbound-variable"),
        ("responsibilities: { A: { is: A } }, scenarios: { S: { trigger: A } }", "too-large"),
    ] {
        let error = read(&format!("K: {{ {contract} }}")).err().expect(contract);
        assert_eq!(error.code(), code, "{contract}");
    }
}

#[test]
fn an_event_must_name_its_actor_wherever_a_contract_reads_that() {
    for (duty, scenario) in [
        ("pre: actor != 'root'", "trigger: B, never: B"),
        ("effect: { 'seen[actor]': 1 }", "trigger: B, never: B"),
        ("", "trigger: A(actor), never: B"),
        ("", "trigger: B, terminate: \"A[actor != 'root']\""),
    ] {
        let model = read(&format!(
            "K: {{ variables: {{ seen: {{}} }}, responsibilities: {{ A: {{ {duty} }}, B: {{}} }}, scenarios: {{ S: {{ {scenario} }} }} }}"
        ));
        let error = monitor(&model.unwrap(), trace("B1 A1")).unwrap_err();
        assert_eq!((error.code(), error.place().unwrap().line), ("missing-field", 2), "{duty} {scenario}");
    }
}

#[test]
fn times_that_cannot_show_a_deadline_was_met_do_not_pass() {
    let model = with_scenario("trigger: A(x), terminate: B(x), within: 1h").unwrap();
    let at = |a: u32, b: u32| {
        format!(
            "{{\"event\": \"A\", \"x\": 1, \"time\": {a}}}\n{{\"event\": \"B\", \"x\": 1, \"time\": {b}}}"
        )
    };
    assert!(findings(&model, at(9, 8))[0].starts_with("inconclusive 2"));
    assert!(findings(&model, at(9, 9)).is_empty());
    assert_eq!(monitor(&model, at(20_240_301, 20_240_309)).unwrap_err().code(), "wrong-type");
}

#[test]
fn accents_in_a_trace_s_names_and_values_may_be_typed_either_way() {
    let model = read("K: { responsibilities: { Créer: { in: { clé: string, x: string }, pre: x != 'é' } } }");
    let event = r#"{"event": "Cre\u0301er", "cle\u0301": "", "x": "e\u0301"}"#;
    assert_eq!(findings(&model.unwrap(), event), ["fail 1 precondition is false: x != 'é'"]);
}

#[test]
fn a_model_that_lists_no_actors_sees_the_one_in_the_trace() {
    let model = read("{}\noperations: { Wipe: { pre: actor != 'guest' } }").unwrap();
    let events = "{\"call\": \"Wipe\", \"actor\": \"root\"}\n{\"call\": \"Wipe\", \"actor\": \"guest\"}";
    assert_eq!(findings(&model, events), ["fail 2 precondition is false: actor != 'guest'"]);
}

#[test]
fn a_call_by_nobody_fails_where_a_clause_takes_its_actor_for_granted() {
    let scenario = "trigger: A(actor = first), terminate: 'B[actor != first]'";
    let model = with_scenario(scenario).unwrap();
    let events = |actor| {
        format!("{{\"call\": \"A\", \"x\": 1, \"actor\": \"a\"}}\n{{\"call\": \"B\", \"x\": 1, {actor}}}")
    };
    for nobody in ["null", "\" \"", "\"-\"", "false", "[]", r#"{"id": null}"#] {
        let found = findings(&model, events(format!("\"actor\": {nobody}")));
        assert!(found[0].starts_with("fail 1 scenario S: no B followed"), "{nobody}: {found:?}");
        assert!(found[1].starts_with("fail 2 this call has no actor"), "{nobody}: {found:?}");
    }
    assert!(findings(&model, events(r#""actor": null, "as": "b""#.into())).is_empty());

    for (text, fails) in [
        ("contracts: {K: {responsibilities: {A: {pre: actor != 'b'}}}}", true),
        ("contracts: {K: {responsibilities: {A: {pre: actor == null || actor == 'b'}}}}", false),
        ("contracts: {K: {instance: x, responsibilities: {A: {}}}}", true),
        ("operations: {A: {pre: actor != 'b'}}", true),
        ("operations: {A: {}}, actors: [Admin]", true),
        ("operations: {A: {}}, actors: [Admin, Clerk]", true),
        ("operations: {A: {}}", false),
    ] {
        let model = read_model(&format!("{{model: M, {text}}}")).unwrap();
        let found = findings(&model, r#"{"call": "A", "actor": null, "x": null}"#);
        assert_eq!(found.concat().starts_with("fail 1 this call has no"), fails, "{text}: {found:?}");
        assert_eq!(found.len(), usize::from(fails), "{text}: {found:?}");
    }
}

#[test]
fn an_id_is_the_same_as_a_number_and_as_text() {
    let model = read(
        "K: { instance: x, responsibilities: { A: {}, B: {} }, scenarios: { S: { trigger: A(actor), never: B(actor) } } }",
    );
    let events = r#"{"call": "A", "actor": 7, "x": "1"}
{"call": "B", "actor": "07", "x": 1}
{"call": "B", "actor": "7", "x": 1.0}"#;
    let found = findings(&model.unwrap(), events);
    assert!(found.len() == 1 && found[0].starts_with("fail 3 scenario S: B must not happen"), "{found:?}");
}

#[test]
fn an_expression_without_a_value_is_a_finding_and_the_trace_goes_on() {
    let model = with_scenario("trigger: A(x), terminate: \"B[!(x in ['1'])]\"").unwrap();
    let found = findings(&model, trace("A1 B1 C1"));
    assert!(found[0].starts_with("fail 1 scenario S: no B followed"), "{found:?}");
    assert!(found[1].starts_with("error 2 cannot evaluate this: 1 is a number"), "{found:?}");
}

#[test]
fn a_path_of_the_decision_that_no_event_has_gets_a_remark() {
    let model = read("K: { responsibilities: { A: {} } }\ntrace: { decision: outcme }").unwrap();
    let report = monitor(&model, r#"{"call": "A", "outcome": "Deny"}"#).unwrap();
    assert_eq!(report.root.notes().remarks, ["no event gave a `decision` under `outcme`"]);
}

#[test]
fn a_forbidden_event_counts_though_it_is_logged_after_a_later_one() {
    let model = with_scenario("trigger: A(x), never: B(x), within: 10s").unwrap();
    let line =
        |event: &str, x: u32, time: u32| format!("{}\n", json!({"event": event, "x": x, "time": time}));
    let late = |others: u32, x, time| {
        let others: String = (0..others).map(|other| line("A", 100 + other, 11)).collect();
        let found =
            findings(&model, [line("A", 1, 10), others, line("Tick", 0, 30), line("B", x, time)].concat());
        found.iter().map(|found| found.split(' ').next().unwrap()).collect::<String>()
    };
    assert_eq!([late(0, 1, 20), late(0, 1, 21), late(0, 1, 9), late(0, 2, 20)], ["fail", "", "", ""]);
    assert_eq!([late(1000, 1, 20), late(1100, 1, 20), late(1100, 1, 22)], ["fail", "inconclusive", ""]);
}

#[test]
fn long_numbers_stay_apart_or_are_refused() {
    let model = read(
        "K: { responsibilities: { A: { in: { x: any } }, B: { in: { x: string } } },
      scenarios: { S: { trigger: A(x), terminate: B(x) } } }",
    )
    .unwrap();
    assert_eq!(findings(&model, trace("A12345678901234567890 B12345678901234567890")), [""; 0]);
    assert_eq!(findings(&model, trace("A12345678901234567890 B12345678901234567891")).len(), 1);
    for events in ["A123456789012345678901", "A1 B-9223372036854775809", "A[123456789012345678901]"] {
        assert!(monitor(&model, trace(events)).is_err_and(|error| error.message().contains("too long")));
    }
}

#[test]
fn an_actor_with_parts_does_not_slip_past_a_plain_name() {
    let model = with_scenario("trigger: A(x = who), never: B(actor = who)").unwrap();
    for (actor, expected) in [("7", "fail 2"), ("[7]", "error 2"), (r#"{"id": 7}"#, "error 2")] {
        let found = findings(&model, trace("A7") + &format!(r#"{{"event": "B", "x": 0, "actor": {actor}}}"#));
        assert!(found.concat().starts_with(expected), "{found:?}");
    }
}

#[test]
fn the_policy_decides_each_event_at_its_own_time() {
    let clock = format!(
        "<Target><AnyOf><AllOf><Match MatchId='urn:oasis:names:tc:xacml:1.0:function:date-less-than'>
         <AttributeValue {DATE}>2024-12-31+02:00</AttributeValue>
         <AttributeDesignator Category='{ENVIRONMENT}' AttributeId='{CURRENT_DATE}' {DATE} MustBePresent='true'/>
         </Match></AllOf></AnyOf></Target>"
    );
    const DATE: &str = "DataType='http://www.w3.org/2001/XMLSchema#date'";
    let policy =
        group("Policy p deny-unless-permit", &format!("<Rule RuleId='r' Effect='Permit'>{clock}</Rule>"));
    let run = |now: &str, asked: &str, time: &str| {
        let model =
            format!("model: M\npolicy: p.xml\n{now}\noperations: {{Read: {{authorize: {{{asked}}}}}}}");
        let folder = folder(&[("p.xml", &policy), ("m.yaml", &model)]);
        let model = Model::read(&folder.path().join("m.yaml"), Default::default()).unwrap();
        let report = monitor(&model, format!(r#"{{"event": "Read"{time}}}"#));
        report.map_or_else(|error| error.code().to_owned(), |report| report.root.passed().to_string())
    };
    let (before, after) =
        (r#", "time": "2024-12-31T23:30:00+02:00""#, r#", "time": "2025-01-01T00:30:00+02:00""#);
    let [early, late] = ["now: 2020-01-01T00:00:00Z", "now: 2030-01-01T00:00:00Z"];
    assert_eq!(
        [run("", "", before), run("", "", after), run("", "", "")],
        ["false", "true", "missing-field"]
    );
    assert_eq!([run(late, "", before), run(late, "", ""), run(early, "", "")], ["false", "true", "false"]);
    assert_eq!(run(&format!("{late}\ntrace: {{time: at}}"), "", before), "missing-field");
    assert_eq!([before, ""].map(|time| run("", "current-date: 2025-06-01", time)), ["true"; 2]);
}

#[test]
fn a_timer_that_never_stops_gets_a_remark() {
    let duties = "A: { in: { x: int }, start: { wait: $x } }, B: { in: { x: int }, stop: { wait: $x } }";
    let model = read(&format!("K: {{ responsibilities: {{ {duties} }} }}")).unwrap();
    let remarks = |events| monitor(&model, trace(events)).unwrap().root.notes().remarks.concat();
    assert!(remarks("A1 A2 A3 B1").ends_with("still running: 2, for up to 2 s"));
    assert_eq!(remarks("A1 B1"), "");
}
