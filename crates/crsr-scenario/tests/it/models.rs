//! Reading models, and performing calls on their states.

use crsr_scenario::Value;
use crsr_scenario::model::{Call, Model, Performed, Remembered, State, Transition};
use crsr_xacml::Decision;

use crate::support::{bank, read_model};

fn call(model: &Model, state: &State, frame: &[&str]) -> Option<Transition> {
    let call = Call { operation: 0, frame: frame.iter().copied().map(Value::from).collect() };
    match model.perform(state, &call, &mut Remembered::new(model)).expect("a call") {
        Performed::Rejected(_) => None,
        Performed::Made(transition) => Some(transition),
    }
}

fn changes(model: &Model, before: &State, after: &State) -> Vec<String> {
    before.changes(after, &model.scope).iter().map(ToString::to_string).collect()
}

#[test]
fn the_effect_needs_a_permit_but_obligations_do_not() {
    let model = bank();
    let state = call(&model, &model.initial, &["Admin", "Bob", "Accountant"]).unwrap().after;
    assert_eq!(changes(&model, &model.initial, &state), [r#"assigned.Bob: [] -> ["Accountant"]"#]);
    assert!(call(&model, &state, &["Admin", "Bob", "Accountant"]).is_none());

    let denied = call(&model, &state, &["Admin", "Bob", "Cashier"]).unwrap();
    assert_eq!(denied.decision(), Decision::Deny);
    assert_eq!(changes(&model, &state, &denied.after), [r#"alerts: [] -> ["Cashier"]"#]);

    let senior = call(&model, &state, &["Admin", "Bob", "SeniorCashier"]).unwrap();
    assert_eq!(model.broken(&senior.after, Some(senior.written)).unwrap(), [1]);
}

#[test]
fn an_effect_s_values_all_see_the_earlier_state() {
    let model =
        read_model("model: m\nstate: {a: 1, b: 2}\noperations: {Swap: {effect: {a: $b, b: $a}}}").unwrap();
    let after = call(&model, &model.initial, &[""]).unwrap().after;
    assert_eq!(changes(&model, &model.initial, &after), ["a: 1 -> 2", "b: 2 -> 1"]);
}

#[test]
fn an_extension_replaces_only_what_it_names() {
    let text = "model: m\nextends: bank.model.yaml\nstate: {assigned: {Bob: []}}\noperations:\n  Assign: {modifies: alerts}";
    let model = read_model(text).unwrap();
    assert_eq!(model.initial[0].to_string(), r#"{"Bob": []}"#);
    let breaches = call(&model, &model.initial, &["Admin", "Bob", "Teller"]).unwrap().breaches;
    assert_eq!(
        breaches[0].to_string(),
        r#"a change is outside the operation's frame: assigned.Bob: [] -> ["Teller"]"#
    );
}

#[test]
fn an_extension_may_add_a_name_like_an_inherited_one_that_it_uses_or_replaces() {
    for rest in [
        "state: {sdd: 0}\ninvariants: {Low: sdd < 1}",
        "state: {sdd: 0, ssd: [], dsd: []}",
        "state: {count: 0}",
    ] {
        assert_eq!(read_model(&format!("model: m\nextends: rbac\n{rest}")).err(), None);
    }
}

#[test]
fn each_mistake_in_a_model_has_its_code_and_line() {
    for (line, code) in [
        ("stat: {}", "unknown-key"),
        ("extends: m.yaml", "reference-cycle"),
        ("state: {a: 1, a: 2}", "duplicate-key"),
        ("operations: {A: {actors: [Nobody]}}", "unknown-actor"),
        ("operations: {A: {in: {n: itn}}}", "unknown-type"),
        ("operations: {A: {in: {n: int}, effect: {n: 1}}}", "not-state"),
        ("operations: {A: {pre: before.x}}", "unknown-variable"),
        ("operations: {A: {authorize: {rol: x}}}", "unknown-attribute"),
        ("operations: {A: {out: {a: int}, returns: {b: 1}}}", "unknown-parameter"),
        ("define: {f(a): $a, g: '$f(1, 2)'}", "wrong-arity"),
        ("state: {sdd: []}\nextends: rbac", "unknown-key"),
        ("state: {SSD: []}\nextends: rbac", "unknown-key"),
        ("state: {activate: {}}\nextends: rbac", "unknown-key"),
        ("contracts: {A: {parameters: {limit: 9}}, B: {extends: A, parameters: {limt: 1}}}", "unknown-key"),
        ("define: {session_name: [a]}\nextends: rbac", "unknown-key"),
        ("invariants: {I: !x in y}", "yaml"),
    ] {
        let error = read_model(&format!("model: m\npolicy: bank.xml\n{line}\n")).err().expect(line);
        assert_eq!((error.code(), error.place().unwrap().line), (code, 3), "{error}");
    }
}

#[test]
fn aliases_cannot_blow_a_small_file_up() {
    let levels = (1..30).map(|n| format!("  a{n}: &a{n} [*a{m}, *a{m}, *a{m}]\n", m = n - 1));
    let text = format!("model: m\nstate:\n  a0: &a0 [x]\n{}", levels.collect::<String>());
    assert_eq!(read_model(&text).err().unwrap().code(), "too-large");
}
