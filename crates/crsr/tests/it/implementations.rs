//! `crsr test --implementation`, on the example containers.
#![cfg(unix)]

#[path = "../../examples/container/queue.rs"]
mod queue;
#[path = "../../examples/container/stack.rs"]
mod stack;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, run};

/// Set, to its fault, in the copy of the test program that is the stack.
const FAULT: &str = "CRSR_TEST_STACK";
const MODEL: &str = "examples/container/container.model.yaml";

/// The test harness has standard output, so the stack answers on standard error and the shell swaps them.
fn stack(fault: &str) -> String {
    let program = std::env::current_exe().expect("the test program has a path");
    format!("{FAULT}={fault} '{}' two_correct_implementations --nocapture 2>&1 >/dev/null", program.display())
}

fn test(sandbox: &Sandbox, options: &str, implementations: &[(&str, &str)]) -> Ran {
    let mut command = sandbox.command(&format!("test examples/container {options}"));
    run(command
        .args(implementations.iter().map(|(name, target)| format!("--implementation={name}={target}"))))
}

/// Also the stack's entry point.
#[test]
fn two_correct_implementations_pass_with_every_binding_inferred() {
    if let Ok(fault) = std::env::var(FAULT) {
        return stack::serve(&fault, std::io::stderr()).unwrap();
    }
    let (sandbox, url) = (Sandbox::with(&["examples/container"]), queue::start().unwrap());
    let ran = test(&sandbox, "--out report", &[("stack", &stack("none")), ("queue", &url)]).exits(0);
    ran.prints("bindings: 4 by name, 6 by signature, 0 from the file")
        .prints("Items added to all containers: 5")
        .prints("stack  queue\npass   pass   Container / items go in and come out\n");
    assert!(sandbox.read("report/report.html").contains("Container / Insert.in_place"));
}

#[test]
fn each_faulty_implementation_fails_at_its_clause_and_step() {
    let sandbox = Sandbox::with(&["examples/container"]);
    for (fault, during, clause) in [
        ("dirty", "setup", "starts_empty"),
        ("forgetful", "step 2", "SizeCheck"),
        ("small", "step 3", "has_room"),
        ("appends", "step 3", "in_place"),
        ("wrong-item", "step 4", "removed"),
        ("made-up", "cleanup", "AddAndRemove"),
    ] {
        let json =
            test(&sandbox, "--format json --filter items", &[("faulty", &stack(fault))]).exits(1).json();
        let problem = &json["suites"][0]["children"][0]["problems"][0];
        let line =
            sandbox.read(MODEL).lines().position(|line| line.contains(&format!("{clause}:"))).unwrap() + 1;
        assert_eq!(
            (&problem["during"], &problem["clauses"][0]["line"]),
            (&during.into(), &line.into()),
            "{problem}"
        );
        assert!(problem["message"].as_str().unwrap().contains(clause), "{problem}");
    }
}

#[test]
fn a_static_check_runs_unless_its_parameter_turns_it_off() {
    let (sandbox, unmarked) = (Sandbox::with(&["examples/container"]), stack("unmarked"));
    test(&sandbox, "", &[("stack", &unmarked)]).exits(1).prints("check queries_are_read_only is false");
    test(&sandbox, "--parameter check_queries=false", &[("stack", &unmarked)]).exits(0);
    test(&sandbox, "--parameter check=false", &[("stack", &unmarked)]).exits(2).complains("check_queries");
}

#[test]
fn ambiguity_is_reported_and_a_manual_choice_survives() {
    let (sandbox, twin) = (Sandbox::with(&["examples/container"]), stack("twin"));
    let (bind, file) = (|| test(&sandbox, "--bindings b", &[("stack", &twin)]), "b/stack.bindings.yaml");
    bind().exits(2).complains("Add could be stack.push or stack.shove").complains(file);
    assert!(!sandbox.read(file).contains("Add:"));
    sandbox.write(file, "# mine\nAdd: stack.shove");
    bind().exits(0).prints("4 by name, 5 by signature, 1 from the file");
    let saved = sandbox.read(file);
    assert!(saved.starts_with("# mine\nAdd: stack.shove\n") && saved.contains("index: position"), "{saved}");
    bind().exits(0).prints("10 from the file");
    assert_eq!(sandbox.read(file), saved);
    sandbox.edit(file, "stack.shove", "stack.shovel");
    bind().exits(2).complains("stack.bindings.yaml:2:6").complains("did you mean `stack.shove`?");
}

#[test]
fn a_crash_or_a_hang_is_an_error_at_its_step_and_cleanup_still_runs() {
    for (fault, cause) in [("crashes", "ended with exit status: 3"), ("hangs", "did not answer within 3s")] {
        let sandbox = Sandbox::with(&["examples/container"]);
        let logged = format!("exec 3<&0; (tee -a calls.log <&3 &) 2>/dev/null | {}", stack(fault));
        let json = test(&sandbox, "--format json --timeout 3", &[("stack", &logged)]).exits(2).json();
        let (scenarios, calls) = (&json["suites"][0]["children"], sandbox.read("calls.log"));
        let problem = &scenarios[0]["problems"][0];
        assert_eq!((&problem["during"], &problem["place"]["line"]), (&"step 3".into(), &10.into()));
        assert!(problem["message"].as_str().unwrap().contains(cause), "{problem}");
        assert!(
            calls.lines().skip_while(|call| !call.contains("insert")).nth(1).unwrap().contains("destroy")
        );
        assert_eq!([&scenarios[1]["verdict"], &scenarios[2]["verdict"]], [&Value::from("pass"); 2]);
    }
}

#[test]
fn an_implementation_must_return_what_the_model_computes() {
    let sandbox = Sandbox::with(&[]);
    let model = "
model: Last in, first out
state: { items: [] }
operations:
  Push: { in: { box: int, item: string }, effect: { items: '$[item] + items' } }
  Pop: { in: { box: int }, out: { item: string }, returns: { item: '$items[0]' } }
contracts:
  Stack: { instance: box, new: Create, responsibilities: { Create: {}, Push: {}, Pop: {} } }";
    sandbox.write("examples/container/m.yaml", model);
    let steps =
        "{ call: Create }, { call: Push, with: { box: $box, item: a } }, { call: Pop, with: { box: $box } }";
    sandbox.write(
        "examples/container/s.suite.yaml",
        format!("{{ model: m.yaml, scenarios: [{{ steps: [{steps}] }}] }}"),
    );
    test(&sandbox, "", &[("stack", &stack("none"))]).exits(0);
    test(&sandbox, "", &[("stack", &stack("made-up"))]).exits(1).prints(r#"expected "a", got "banana""#);
}

#[test]
fn what_is_no_implementation_is_refused() {
    let sandbox = Sandbox::with(&["examples/container"]);
    test(&sandbox, "", &[]).exits(2).prints("only an implementation can perform new");
    test(&sandbox, "", &[("x", "echo hello")]).exits(2).complains("`x` wrote \"hello\"");
    test(&sandbox, "", &[("x", "echo oops >&2; exit 4")]).exits(2).complains("status: 4, saying \"oops\"");
    let elsewhere = queue::start().unwrap().replace("openapi.yaml", "nothing");
    test(&sandbox, "", &[("x", &elsewhere)]).exits(2).complains("404");
}
