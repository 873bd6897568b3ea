//! What is refused before anything runs.

use crate::support::read_suite;

const MODEL: &str = "
model: m
extends: bank.model.yaml
actors: [Admin, Clerk, Guest]
operations:
  Count: {actors: Admin, in: {n: int}, out: {total: int}, returns: {total: $n}}
";

#[test]
fn each_inconsistency_has_its_code_and_line() {
    let assign = "call: Assign, with: {user: Bob, role: Teller}";
    let scenarios = [
        ("table: [{expect: Deny}], steps: [{request: {}}]", "unused-column"),
        ("request: {}, expcet: Permit", "unknown-key"),
        ("steps: [{asert: true}]", "unknown-key"),
        ("steps: {assert: []}", "wrong-shape"),
        ("steps: {assert: {}}", "wrong-shape"),
        ("request: {rol: Admin}", "unknown-attribute"),
        ("given: {rol: Admin}, post: true", "unknown-attribute"),
        ("request: {role: Admin, subject.role: Clerk}", "duplicate-key"),
        ("request: {role: {includes: Admin}}", "wrong-shape"),
        ("request: {}, steps: [{assert: true}]", "wrong-shape"),
        ("request: {}, expect: Permitted", "unknown-decision"),
        ("always: {role: Admin}", "missing-key"),
        ("request: {role: $who}", "unknown-variable"),
        ("post: true || typo", "unknown-variable"),
        ("pre: decision == 'Permit'", "unbound-variable"),
        ("steps: [{if: true, then: {let: {x: 1}}}, {assert: x == 1}]", "unbound-variable"),
        ("steps: {parallel: [{let: {x: 1}}, {assert: x == 1}]}", "unbound-variable"),
        ("call: Asign", "unknown-operation"),
        (&format!("{assign}, as: Boss"), "unknown-actor"),
        (&format!("{assign}, as: Guest"), "wrong-actor"),
        (assign, "missing-key"),
        ("call: Count", "missing-argument"),
        ("call: Count, with: {n: 1, m: 2}", "unknown-parameter"),
        ("call: Count, with: {n: many}", "wrong-type"),
        ("call: Count, with: {n: 1}, into: [a, b]", "wrong-arity"),
        ("call: Count, with: {n: 1}, expect: Deny", "unguarded"),
        ("table: t.csv, request: {role: $whom}", "missing-column"),
        ("table: header.csv, request: {role: $who}", "empty-table"),
        ("table: gone.csv, request: {}", "missing-file"),
        ("each: {alerts: [1]}, request: {}", "duplicate-name"),
        ("steps: {story: nowhere}", "unknown-story"),
        ("steps: {parallel: [{parallel: []}]}", "nested-parallel"),
        ("request: {}, violates: SSD_R", "unknown-clause"),
        ("steps: {set: {alerts: \"alerts + ['x']\"}}", "missing-dollar"),
        ("request: {held-role: 'assigned[\"Bob\"]'}", "missing-dollar"),
        (&format!("{assign}, as: Clerk, expect: not Permit, effect: {{alerts: []}}"), "wrong-shape"),
        ("scenario: nothing", "empty-scenario"),
    ];
    let lines: String = scenarios.iter().map(|(scenario, _)| format!("- {{{scenario}}}\n")).collect();
    let files = [("m.yaml", MODEL), ("t.csv", "who\nAdmin\n"), ("header.csv", "who\n")];
    let errors = read_suite(&format!("model: m.yaml\nscenarios:\n{lines}"), &files).err().unwrap();
    let found: Vec<_> = errors.iter().map(|error| (error.place().unwrap().line, error.code())).collect();
    assert_eq!(found, (3..).zip(scenarios.iter().map(|(_, code)| *code)).collect::<Vec<_>>());
}

#[test]
fn a_suite_s_own_faults_are_found_too() {
    let one = "scenarios: {scenario: a, request: {}}";
    for (text, code) in [
        ("scenarios: []", "nothing-to-run"),
        ("cases: {case: a}", "nothing-to-run"),
        (&format!("{one}\norder: b"), "unknown-scenario"),
        (&format!("{one}\ncoverage: everything"), "unknown-criterion"),
        (&format!("{one}\nnow: soon"), "invalid-value"),
        (&format!("{one}\npdp: http://localhost"), "unknown-key"),
        ("scenarios: [{scenario: a, request: {}}, {scenario: a, request: {}}]", "duplicate-name"),
        (
            "stories: {a: {steps: {story: b}}, b: {steps: {story: a}}}\nscenarios: {steps: {story: a}}",
            "reference-cycle",
        ),
    ] {
        let errors = read_suite(&format!("policy: univ.xml\n{text}"), &[]).err().expect(text);
        assert_eq!(errors[0].code(), code, "{text}");
    }
}

#[test]
fn what_a_web_page_adds_to_yaml_is_named() {
    for (text, cause) in
        [("```yaml\nsuite: a\n```", "Markdown fence"), ("suite:\u{a0}a\npolicy: univ.xml", "no-break space")]
    {
        assert!(read_suite(text, &[]).err().unwrap()[0].help().unwrap().contains(cause));
    }
}

#[test]
fn a_misspelt_obligation_is_refused_since_checks_of_it_would_see_nothing() {
    for head in [
        "mocks: {m: alret}",
        "mocks: {m: Alert}",
        "mocks: {m: 'urn:wrong:alert'}",
        "model: {model: M, obligations: {alret: {}}}",
    ] {
        let text = format!("policy: bank.xml\n{head}\nscenarios: {{request: {{}}}}");
        let error = read_suite(&text, &[]).err().expect(head).remove(0);
        assert_eq!((error.code(), error.place().unwrap().line), ("unknown-obligation", 2), "{head}");
        assert!(error.help().unwrap().starts_with("did you mean `alert`?"), "{error}");
    }
}

#[test]
fn an_obligation_that_the_policy_lacks_and_an_unused_story_get_warnings() {
    for (head, code) in [
        ("mocks: {m: notify}", "unknown-obligation"),
        ("mocks: {m: alerted, n: alert}", "unknown-obligation"),
        ("model: {model: M, obligations: {alerted: {}, alert: {}}}", "unknown-obligation"),
        ("stories: {a: {steps: []}}", "unused-story"),
    ] {
        let text = format!("policy: bank.xml\n{head}\nscenarios: {{request: {{}}}}");
        let warnings = read_suite(&text, &[]).unwrap().model.warnings;
        assert_eq!(Vec::from_iter(warnings.iter().map(|warning| warning.code())), [code], "{head}");
    }
}

#[test]
fn text_that_names_a_variable_gets_a_warning() {
    let text =
        "model: {model: M, policy: univ.xml, operations: {Go: {in: {who: [A]}, authorize: {role: who}}}}
scenarios: {each: {verb: [Write]}, request: {action-id: verb, role: $'verb', resource-id: $verb}}";
    let warnings = read_suite(text, &[]).unwrap().model.warnings;
    let found: Vec<_> =
        warnings.iter().map(|warning| (warning.place().unwrap().line, warning.code())).collect();
    assert_eq!(found, [(1, "missing-dollar"), (2, "missing-dollar")]);
}
