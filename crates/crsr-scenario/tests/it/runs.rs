//! The verdicts that suites get.

use crsr_scenario::run::{Options, Report};

use crate::support::{read_model, read_suite};

const COUNTER: &str = "
model:
  model: Counter
  actors: [A, B]
  state: {n: 0, log: []}
  operations:
    Add:
      in: {k: int}
      pre: {small: k > 0 && k <= 9}
      effect: {n: $n + k}
    Raise:
      modifies: n
      post: {grew: n > before.n}
  invariants: {Low: n < 20}
";

fn run_with(text: &str, files: &[(&str, &str)], options: &Options<'_>) -> Report {
    let suite = read_suite(text, files).unwrap_or_else(|errors| panic!("{}", errors[0]));
    suite.run(options).expect("something runs")
}

fn report(text: &str) -> Report {
    run_with(text, &[], &Options::default())
}

/// Each test as `name: verdict`, and then its problems.
fn lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    report.root.walk(&mut |line| {
        let tested = line[line.len() - 1];
        let Some(verdict) = tested.own_verdict() else { return };
        let problems = tested.notes().problems.iter().map(|problem| format!(": {}", problem.message));
        let verdict = verdict.map_or("not run", |verdict| verdict.name());
        lines.push(format!("{}: {verdict}{}", tested.name, problems.collect::<String>()));
    });
    lines
}

fn run(text: &str) -> Vec<String> {
    lines(&report(text))
}

/// Checks scenarios of one line each against how their results start.
#[track_caller]
fn check(head: &str, scenarios: &[(&str, &str)]) {
    let text: String = scenarios
        .iter()
        .enumerate()
        .map(|(n, (keys, _))| format!("- {{scenario: s{n}, {keys}}}\n"))
        .collect();
    let results = run(&format!("{head}\nscenarios:\n{text}"));
    assert_eq!(results.len(), scenarios.len(), "{results:?}");
    for (result, (keys, expected)) in results.iter().zip(scenarios) {
        assert!(
            result.split_once(": ").is_some_and(|(_, rest)| rest.starts_with(expected)),
            "{keys}\n{result}"
        );
    }
}

#[test]
fn the_first_true_clause_of_an_assertion_gives_its_verdict() {
    check(
        "",
        &[
            ("steps: {assert: [{inconclusive: true}, {pass: true}]}", "inconclusive"),
            ("steps: {assert: [{fail: false}, {pass: true}, {fail: true}]}", "pass"),
            ("steps: {assert: [{pass: false}, {fail: false}]}", "inconclusive"),
            ("steps: {assert: {pass: false}}", "fail"),
            ("steps: {assert: {fail: false}}", "pass"),
            ("steps: {assert: [true, 1 > 2]}", "fail: this is false: 1 > 2"),
            ("steps: {assert: 1 / 0 > 2}", "error"),
            ("steps: {result: 1 + 2, at_least: 3, at_most: 3, equals: 3}", "pass"),
            ("steps: {result: 1 + 2, at_most: 2}", "fail: expected at most 2, got 3"),
            ("steps: {result: 1 + 2, at_least: 4}", "fail: expected at least 4, got 3"),
        ],
    );
}

#[test]
fn a_result_that_nothing_checks_passes_with_a_remark() {
    let report = report("policy: univ.xml\nscenarios: {steps: [{result: 1 + 2}, {request: {}}]}");
    assert!(report.root.passed());
    assert_eq!(report.root.children[0].notes().remarks.len(), 2);
}

#[test]
fn expectations_cover_sets_of_decisions_and_whole_sets_of_obligations() {
    let head =
        "policy: bank.xml\ngiven: {role: Admin, action-id: assign, held-role: Accountant, new-role: Cashier}";
    check(
        head,
        &[
            ("expect: deny, obligations: alert", "pass"),
            ("expect: not Permit, obligations: {alert: {wanted: [Cashier]}}", "pass"),
            ("expect: [Permit, Not Applicable]", "fail: expected Permit or NotApplicable, got Deny"),
            ("expect: not Deny or Permit", "fail"),
            ("expect: Deny, obligations: []", "fail: expected Deny with no obligation"),
            ("expect: Deny, obligations: {alert: {wanted: Teller}}", "fail"),
            ("expect: Deny, advice: alert", "fail"),
            ("request: {held-role: null}, expect: Permit, post: decision == 'Permit'", "pass"),
            ("request: {held-role: [Teller, Accountant]}, expect: Deny", "pass"),
        ],
    );
}

#[test]
fn always_fixes_the_bags_that_it_names_and_no_others() {
    check(
        "policy: univ.xml\ngiven: {resource-id: Grades}",
        &[
            ("always: {role: Student, action-id: Write}, expect: Deny", "pass"),
            ("always: {role: [Student, Guest]}, expect: not Permit", "pass"),
            ("always: {role: []}, expect: NotApplicable", "pass"),
            ("always: {role: {includes: Faculty}, action-id: View}, expect: Permit", "pass"),
            ("always: {role: {includes: Student}, action-id: Write}, expect: Deny", "fail"),
            ("always: {role: Faculty}, expect: Permit", "fail: expected always Permit, got NotApplicable"),
        ],
    );
}

#[test]
fn snapshots_are_checked_against_every_kind_of_clause() {
    let add = |k| format!("{{call: Add, as: A, with: {{k: {k}}}}}");
    let overflow = format!("steps: [{0}, {0}, {0}]", add(9));
    check(
        COUNTER,
        &[
            ("call: Add, as: A, with: {k: 2}, effect: {n: $n + 2}", "pass"),
            (
                "call: Add, as: A, with: {k: 2}, effect: {n: 3}",
                "fail: the model's effect is not the scenario's: n is 2, not 3",
            ),
            ("call: Add, as: A, with: {k: 0}", "fail: precondition small is false"),
            ("call: Add, as: A, with: {k: 0}, expect: Rejected", "pass"),
            ("call: Add, as: A, with: {k: 1}, expect: Rejected", "fail: expected Rejected, got Permit"),
            ("call: Raise, as: A, effect: {n: 5}, post: n == 5", "pass"),
            ("call: Raise, as: A, effect: {n: 0}", "fail: postcondition grew is false"),
            (
                "call: Raise, as: A, effect: {n: 5, log: [x]}",
                "fail: a change is outside the operation's frame: log",
            ),
            ("call: Raise, as: A, effect: {n: 5, log: [x]}, violates: frame", "pass"),
            (&overflow, "fail: invariant Low is false"),
            (&format!("{overflow}, violates: Low"), "pass"),
            (&format!("{overflow}, violates: small"), "fail: invariant Low"),
            (&format!("steps: {}, violates: Low", add(1)), "fail: expected a violation of Low, got none"),
            ("setup: {set: {n: 20}}, steps: {assert: true}, violates: Low", "fail: invariant Low"),
        ],
    );
}

#[test]
fn a_failure_shows_the_step_the_clause_and_the_difference() {
    let text = format!(
        "{COUNTER}scenarios:\n- steps:\n  - set: {{n: 15}}\n  - {{call: Add, as: B, with: {{k: 5}}}}"
    );
    let report = report(&text);
    let notes = report.root.children[0].notes();
    let problem = &notes.problems[0];
    assert_eq!(
        (problem.during.as_deref(), problem.call.as_deref()),
        (Some("step 2"), Some("Add(k: 5) as B"))
    );
    assert_eq!((problem.place.as_ref().unwrap().line, problem.clauses[0].line), (18, 14));
    assert_eq!(problem.changes[0].to_string(), "n: 15 -> 20");
    let states: Vec<_> = notes.snapshots.iter().map(|snapshot| snapshot.state.to_string()).collect();
    assert_eq!(states, [0, 15, 20].map(|n| format!(r#"{{"log": [], "n": {n}}}"#)));
}

#[test]
fn scenarios_start_afresh_unless_in_sequence_and_cleanup_follows_a_failure() {
    let text = "
setup: {set: {n: 1}}
cases:
- case: apart
  scenarios: [{scenario: a, steps: {set: {n: 5}}}, {scenario: b, pre: n == 1}]
- case: together
  in_sequence: true
  order: first
  scenarios:
  - {scenario: second, pre: n == 7}
  - {scenario: first, steps: [{assert: false}, {set: {n: 9}}], cleanup: [{assert: 1 > 2}, {set: {n: 7}}]}
- case: blocked
  pre: n == 0
  scenarios: {scenario: never, pre: true}
";
    let report = report(&format!("{COUNTER}{text}"));
    let expected = [
        "a: pass",
        "b: pass",
        "first: fail: this is false: false: this is false: 1 > 2",
        "second: pass",
        "blocked: fail: precondition is false: n == 0",
        "never: not run",
    ];
    assert_eq!(lines(&report), expected);
    assert_eq!(
        report.root.children.iter().map(|case| case.complete).collect::<Vec<_>>(),
        [true, false, false]
    );
}

#[test]
fn no_scenario_passes_on_a_state_that_is_already_broken() {
    let head = format!("{COUNTER}in_sequence: true");
    check(&head, &[("steps: {set: {n: 20}}, violates: Low", "pass"), ("pre: true", "fail: invariant Low")]);
    let report = run(&format!("{}scenarios: {{scenario: a, pre: true}}", COUNTER.replace("n: 0", "n: 20")));
    assert_eq!(report, ["s.yaml: fail: invariant Low is false: n < 20", "a: not run"]);
}

#[test]
fn a_halt_leaves_the_rest_not_run() {
    let text = "halt_on_first_error: true\nscenarios:\n- {each: {x: [1, 2, 3]}, steps: {assert: x != 2}}\n- {scenario: z, pre: true}";
    assert_eq!(run(text), ["x=1: pass", "x=2: fail: this is false: x != 2", "x=3: not run", "z: not run"]);
}

#[test]
fn a_filter_also_runs_what_the_chosen_scenario_builds_on() {
    let scenarios = "scenarios: [{scenario: a, steps: {set: {n: 2}}}, {scenario: Bee, pre: n == 2}, {scenario: c, pre: false}]";
    let options = Options { filters: &["two / bee".to_owned()], ..Options::default() };
    let text = format!(
        "{COUNTER}cases:\n- {{case: one, {scenarios}}}\n- {{case: two, in_sequence: true, {scenarios}}}"
    );
    assert_eq!(lines(&run_with(&text, &[], &options)), ["a: pass", "Bee: pass"]);
    let options = Options { filters: &["nothing".to_owned()], ..Options::default() };
    assert!(read_suite(&text, &[]).unwrap().run(&options).is_none());
}

#[test]
fn every_interleaving_of_parallel_branches_is_run() {
    let race =
        "steps: {parallel: [[{let: {a: $n}}, {set: {n: $a + 1}}], [{let: {b: $n}}, {set: {n: $b + 1}}]]}";
    let guarded = "{if: n == 0, then: {set: {n: $n + 10}}}";
    check(
        COUNTER,
        &[
            (&format!("{race}, post: n >= 1"), "pass"),
            (&format!("{race}, post: n == 2"), "fail"),
            (&format!("steps: {{parallel: [{guarded}, {guarded}]}}, violates: Low"), "pass"),
            (&format!("steps: {{parallel: [{}]}}", ["{assert: true}"; 8].join(", ")), "inconclusive"),
        ],
    );
    let report = report(&format!("{COUNTER}detailed_report: true\nscenarios: {{{race}}}"));
    assert!(report.root.children[0].notes().remarks[0].starts_with("ran 6 orders"));
}

#[test]
fn a_story_s_parameters_hide_the_caller_s_variables_only_inside_it() {
    let head = "stories: {double: {in: x, steps: {let: {y: $x * 2}}}}";
    check(
        head,
        &[("let: {x: 1}, steps: {story: double, with: {x: $x + 4}}, post: x == 1 && y == 10", "pass")],
    );
}

#[test]
fn boundary_rows_lie_on_and_beside_each_limit() {
    let text =
        format!("{COUNTER}scenarios: {{boundaries: {{of: Add, from: {{k: 5}}}}, steps: {{assert: valid}}}}");
    let rows = run(&text).iter().map(|line| line.replace(": this is false: valid", "")).collect::<Vec<_>>();
    assert_eq!(rows, ["k=-1: fail", "k=0: fail", "k=1: pass", "k=8: pass", "k=9: pass", "k=10: fail"]);
}

#[test]
fn coverage_names_what_was_never_called_and_can_be_required() {
    let text = format!(
        "{COUNTER}coverage: all-services\nscenarios: {{each: {{who: [A, B]}}, call: Add, as: $who, with: {{k: 1}}}}"
    );
    let report = report(&text);
    let missing: Vec<_> = report.coverage.iter().map(|coverage| coverage.missing.join(", ")).collect();
    assert_eq!(missing, ["", "Raise", "Raise as A, Raise as B"]);
    assert_eq!(lines(&report)[0], "s.yaml: fail: all-services is not met; missing: Raise");
}

#[test]
fn a_table_means_the_same_however_it_was_saved() {
    let text = "scenarios: {table: t.csv, columns: {day: date, n: int}, steps: {assert: \"unit_price * n == 3 && day == '2009-02-17'\"}}";
    for table in [
        "id,unit_price,n,day\nr,1.5,2,2009-02-17\n",
        "\u{feff}ID;Unit Price;N;Day\r\nr;1,50;2;17.02.2009\r\n;;;\r\n",
        "id,unit_price,n,day\nr,1.5E+00,2E+00,2009-02-17\n",
        "Prices\n\nid\tunit-price\tn\tday\nr\t1.50\t2\t17 Feb 2009",
    ] {
        assert_eq!(lines(&run_with(text, &[("t.csv", table)], &Options::default())), ["r: pass"], "{table}");
    }
    let error =
        read_suite(text, &[("t.csv", "id,unit_price,n,day\nr,1.5,2,01/02/2009\n")]).err().unwrap().remove(0);
    assert!(error.to_string().contains("t.csv:2:1") && error.to_string().contains("could be"), "{error}");
}

#[test]
fn text_that_looks_like_something_else_reaches_the_policy_as_written() {
    let values = ["NO", "007", "1.10", "1e3", "$$5"];
    let text = format!(
        "policy: univ.xml\nscenarios: {{each: {{x: [{}]}}, request: {{role: $x}}, expect: Permit}}",
        values.join(", ")
    );
    let report = report(&text);
    for (row, value) in report.root.children[0].children.iter().zip(values) {
        assert_eq!(
            row.notes().problems[0].request,
            Some(format!("subject.role = {:?}", value.replace("$$", "$")))
        );
    }
}

#[test]
fn an_accent_is_the_same_however_it_was_typed() {
    check("", &[("let: {name: Zoe\u{308}}, pre: name == 'Zo\u{eb}'", "pass")]);
}

#[test]
fn any_text_survives_being_written_as_yaml() {
    for text in [
        "plain words",
        "",
        " a",
        "$x",
        "007",
        "1.10",
        "true",
        "null",
        "a: b # c",
        "[\"\\\n\u{85}\u{2028}é😀",
        "<<",
    ] {
        let value = crsr_scenario::Value::from(text);
        let model = format!("{{model: m, state: {{x: {}}}}}", crsr_scenario::yaml::quote(&value));
        assert_eq!(read_model(&model).unwrap().initial[0], value);
    }
}

#[test]
fn a_request_takes_the_expect_column_of_its_table() {
    let text =
        "policy: univ.xml\nscenarios: {table: [{id: a, who: Guest, Expect: Permit}], request: {role: $who}}";
    assert_eq!(run(text), ["a: fail: expected Permit, got NotApplicable"]);
}

#[test]
fn a_column_of_expectations_is_never_passed_over() {
    let model = "model: {model: m, operations: {Echo: {in: {n: int}, out: {m: int}, returns: {m: $n}}}}";
    let text = |rest: &str| format!("{model}\nscenarios: {{call: Echo, with: {{n: 1}}, {rest}}}");
    let setup = "setup: {call: Echo, with: {n: 2}, expect: Permit}";
    for column in ["Expect", "expected", "obligations"] {
        let errors = read_suite(&text(&format!("table: [{{{column}: Deny}}], {setup}")), &[]).err();
        assert_eq!(errors.unwrap()[0].code(), "unused-column");
    }
    assert_eq!(
        run(&text("table: [{id: a, Expect: Deny}], expect: $expect")),
        ["a: fail: expected Deny, got Permit"]
    );
    assert_eq!(run(&text("table: [{id: a, expect: 1}], post: m == expect")), ["a: pass"]);
    assert_eq!(run(&text("table: [{id: a, expect: Deny}], expect: Permit")), ["a: pass"]);
}

#[test]
fn a_branch_keeps_its_decision_and_its_new_variables_to_itself() {
    let asks = |role, decision| {
        format!(
            "[{{request: {{role: {role}, action-id: Write, resource-id: Grades}}, expect: any}}, {{assert: decision == '{decision}'}}]"
        )
    };
    let counts =
        |n| format!("[{{let: {{x: {n}, y{n}: {n}}}}}, {{assert: x == {n}}}, {{let: {{sum: $sum + x}}}}]");
    check(
        "policy: univ.xml",
        &[
            (
                &format!("steps: {{parallel: [{}, {}]}}", asks("Faculty", "Permit"), asks("Student", "Deny")),
                "pass",
            ),
            (
                &format!(
                    "steps: {{parallel: [{}, {{assert: true}}]}}, post: decision == 'Deny'",
                    asks("Student", "Deny")
                ),
                "pass",
            ),
            (
                &format!(
                    "let: {{sum: 0}}, steps: {{parallel: [{}, {}]}}, post: sum == y1 + y2 && x > 0",
                    counts(1),
                    counts(2)
                ),
                "pass",
            ),
        ],
    );
}

#[test]
fn boundaries_are_found_inside_definitions() {
    let model = "{model: m, define: {'under(n, most)': $n < most, 'ok(p)': '$under(p.a, 20) && p.a != 10'}, \
                 operations: {Pay: {in: {x: {a: int}, y: int}, pre: ['ok(x)', 'under(y, 50)']}}}";
    let rows = run(&format!(
        "model: {model}\nscenarios: {{boundaries: {{of: Pay, from: {{x: {{a: 1}}, y: 1}}}}, steps: {{assert: true}}}}"
    ));
    let labels = rows.iter().map(|row| row.replace(": pass", "")).collect::<Vec<_>>();
    assert_eq!(labels.join(" "), "x.a=19 x.a=20 x.a=21 x.a=9 x.a=10 x.a=11 y=49 y=50 y=51");
}

#[test]
fn a_brief_run_keeps_the_snapshots_of_what_does_not_pass() {
    let users: String = (0..200).map(|user| format!("u{user}: 0, ")).collect();
    let text = format!(
        "model: {{model: m, state: {{seen: {{{users}}}}}}}\nscenarios:
- {{scenario: good, steps: [{{set: {{seen.u7: 1}}}}]}}
- {{scenario: bad, steps: [{{set: {{seen.u9: 2}}}}, {{assert: seen.u7 == 1}}]}}"
    );
    for (is_brief, expected) in
        [(false, ["seen.u7: 0 -> 1", "seen.u9: 0 -> 2"]), (true, ["", "seen.u9: 0 -> 2"])]
    {
        let report = run_with(&text, &[], &Options { is_brief, ..Options::default() });
        let changes = report.root.children.iter().map(|tested| {
            tested
                .notes()
                .snapshots
                .iter()
                .flat_map(|one| &one.changes)
                .map(ToString::to_string)
                .collect::<String>()
        });
        assert_eq!(changes.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn text_that_only_mentions_a_variable_is_text() {
    check(
        COUNTER,
        &[("steps: [{set: {log: [n, log/n, log.n, n is low]}}, {assert: \"log[3] == 'n is low'\"}]", "pass")],
    );
}

#[test]
fn a_bad_scenario_says_that_its_later_steps_did_not_run() {
    let text =
        format!("{COUNTER}scenarios: {{violates: Low, steps: [{{set: {{n: 20}}}}, {{assert: false}}]}}");
    let report = report(&text);
    assert!(report.root.children[0].notes().remarks[0].ends_with("in step 1 did not run"));
}

#[test]
fn always_fixes_the_size_of_a_bag_that_the_policy_counts() {
    let (function, schema) = ("urn:oasis:names:tc:xacml:1.0:function", "http://www.w3.org/2001/XMLSchema");
    let policy = format!(
        r#"<Policy xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" PolicyId="p" Version="1"
          RuleCombiningAlgId="urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable"><Target/>
        <Rule RuleId="three" Effect="Permit"><Condition><Apply FunctionId="{function}:integer-equal">
          <Apply FunctionId="{function}:string-bag-size">
            <AttributeDesignator Category="urn:example:c" AttributeId="r" DataType="{schema}#string" MustBePresent="false"/>
          </Apply>
          <AttributeValue DataType="{schema}#integer">3</AttributeValue>
        </Apply></Condition></Rule></Policy>"#
    );
    let text = "policy: p.xml
scenarios:
- {scenario: two, always: {r: [a, b]}, expect: not Permit}
- {scenario: three, always: {r: [a, a, b]}, expect: Permit}
- {scenario: open, always: {r: {includes: [a, b]}}, expect: not Permit}";
    let found = lines(&run_with(text, &[("p.xml", &policy)], &Options::default()));
    assert!(found[..2] == ["two: pass", "three: pass"] && found[2].starts_with("open: fail"), "{found:?}");
}

#[test]
fn coverage_of_nothing_is_not_met() {
    let without_actors = "model: {model: M, operations: {Go: {}}}\nscenarios: {call: Go}";
    for (text, criterion, lacking) in [
        ("scenarios: {pre: true}", "all-services", "operations"),
        ("model: {model: M, actors: [A]}\nscenarios: {pre: true}", "all-services-all-actors", "operations"),
        (without_actors, "all-actors", "actors"),
    ] {
        let expected =
            format!("s.yaml: fail: {criterion} is not met; no model gives it `{lacking}` to cover");
        assert_eq!(run(&format!("{text}\ncoverage: {criterion}"))[0], expected);
    }
    assert!(report(&format!("{without_actors}\ncoverage: all-services-all-actors")).root.passed());
}

#[test]
fn a_misspelt_assignment_does_not_pass_as_empty() {
    let head =
        "policy: bank.xml\ngiven: {role: Admin, action-id: assign, held-role: Accountant, new-role: Cashier}";
    let misspelt =
        "fail: obligation alert never assigns `wantd`, so this checks nothing; did you mean `wanted`?";
    check(
        head,
        &[
            ("obligations: {alert: {wantd: []}}", misspelt),
            ("obligations: {alert: {wantd: null}}", misspelt),
            ("each: {key: [wantd]}, obligations: {alert: {$key: []}}", misspelt),
            ("obligations: {alert: {'urn:wrong:wanted': []}}", "fail: obligation alert never assigns"),
            ("obligations: {alert: {wanted: []}}", "fail: expected Deny with"),
            ("obligations: {alert: {wantd: [], wanted: Cashier}}", "pass"),
        ],
    );
    let report = report(&format!("{head}\nscenarios: {{obligations: {{alert: {{pin: []}}}}}}"));
    assert!(report.root.passed());
    assert_eq!(report.root.children[0].notes().remarks, ["obligation alert never assigns `pin`"]);
}
