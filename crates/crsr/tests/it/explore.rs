//! `crsr explore`.

use crate::sandbox::Sandbox;

#[test]
fn the_bank_breaks_in_two_steps_and_is_safe_once_corrected() {
    let (sandbox, explore) = (Sandbox::with(&["examples/bank"]), "explore examples/bank/bank.model.yaml");
    let ran = sandbox.crsr(&format!("{explore} --out traces")).exits(1);
    ran.prints("BROKEN   SSD_RH in 2 steps").prints("safe     SSD\n").prints("The search is complete");
    assert!(sandbox.read("traces/SSD_RH.suite.yaml").contains("violates: SSD_RH"));
    sandbox.crsr("test traces").exits(0);

    let fixed = "--policy examples/bank/bank.fixed.xml";
    sandbox.crsr(&format!("test traces {fixed}")).exits(1).prints("expected Permit, got Deny");
    sandbox.crsr(&format!("{explore} {fixed} --out traces")).exits(0).prints("safe     SSD_RH");
    assert!(!sandbox.path("traces/SSD_RH.suite.yaml").exists());
}

#[test]
fn sessions_break_dynamic_separation_and_are_safe_once_corrected() {
    let sandbox = Sandbox::with(&["examples/sessions"]);
    let explore = "explore examples/sessions/sessions.model.yaml";
    sandbox.crsr("test examples/sessions").exits(0);
    sandbox.crsr(explore).exits(1).prints("BROKEN   DSD_RH in 3 steps").prints("safe     DSD\n");
    let fixed = format!("{explore} --policy examples/sessions/sessions.fixed.xml --out traces --cover");
    sandbox.crsr(&fixed).exits(0).prints("Operations permitted: 7 of 7");
    sandbox.crsr("test traces").exits(0).prints("8 passed");
}

#[test]
fn an_unbounded_model_stops_at_its_bound_and_says_so() {
    let sandbox = Sandbox::with(&[]);
    let counter = "{ model: M, state: { n: 0 }, operations: { Up: { effect: { n: $n + 1 } } }, invariants: { I: n >= 0 } }";
    sandbox.write("m.yaml", "model: M");
    sandbox.crsr("explore m.yaml").exits(2).complains("no operations");
    sandbox.write("m.yaml", counter);
    sandbox
        .crsr("explore m.yaml --depth 5")
        .exits(1)
        .prints("unknown  I")
        .prints("incomplete")
        .prints("--depth");
    let json = sandbox.crsr("explore m.yaml --max-states 100 --format json").exits(1).json();
    assert_eq!((&json["status"], &json["complete"]), (&"unknown".into(), &false.into()));
    assert_eq!((&json["states"], &json["stopped_by"][0]), (&100.into(), &"states".into()));
}
