//! `crsr monitor`.

use crate::sandbox::{Sandbox, run};

const MONITOR: &str = "monitor examples/emergency/emergency.model.yaml";

#[test]
fn an_emergency_access_that_nobody_else_reviews_is_found_at_its_line() {
    let sandbox = Sandbox::with(&["examples/emergency"]);
    let ran = sandbox.crsr(&format!("{MONITOR} examples/emergency/audit.jsonl")).exits(0);
    ran.prints("does not know: 1 Login").prints("Hours to a review, on average: 4.0");
    let ran =
        sandbox.crsr(&format!("{MONITOR} examples/emergency/audit.failing.jsonl --report junit")).exits(1);
    ran.prints("no Review followed within 24h (record = \"r-42\", doctor = \"doctor-2\")")
        .prints("audit.failing.jsonl:2:1")
        .prints("emergency.model.yaml:14:7");
    assert!(sandbox.read("crsr.out/monitor/junit.xml").contains("r-42"));
}

#[test]
fn a_malformed_line_is_an_error_with_its_place() {
    let sandbox = Sandbox::with(&["examples/emergency"]);
    sandbox.write("t.jsonl", sandbox.read("examples/emergency/audit.jsonl") + "\n{\"event\": Review}\n");
    sandbox
        .crsr(&format!("{MONITOR} t.jsonl"))
        .exits(2)
        .complains("t.jsonl:7:11: this line is not a JSON object");
    let input = std::fs::File::open(sandbox.path("t.jsonl")).unwrap();
    run(sandbox.command(&format!("{MONITOR} - --strict")).stdin(input))
        .exits(2)
        .complains("<stdin>:1:1: unknown event");
}

#[test]
fn a_misspelt_event_and_a_json_array_are_named_as_such() {
    let sandbox = Sandbox::with(&["examples/emergency"]);
    let audit = sandbox.read("examples/emergency/audit.jsonl");
    sandbox.write("t.jsonl", audit.replacen("EmergencyAccess", "EmergencyAcess", 1));
    sandbox.crsr(&format!("{MONITOR} t.jsonl")).exits(0).prints("close to EmergencyAccess");
    sandbox.write("t.jsonl", format!("[\n{audit}]"));
    sandbox.crsr(&format!("{MONITOR} t.jsonl")).exits(2).complains("this is a JSON array");
}

#[cfg(unix)]
#[test]
fn a_check_is_supplied_only_by_the_command_line() {
    let sandbox = Sandbox::with(&[]);
    let contract = "checks: { on_duty: { in: { who: string }, out: bool } }, responsibilities: { Read: { pre: on_duty(actor) } }";
    sandbox.write("m.yaml", format!("{{ model: M, contracts: {{ C: {{ {contract} }} }} }}"));
    sandbox
        .write("t.jsonl", "{\"call\": \"Read\", \"as\": \"day\"}\n{\"call\": \"Read\", \"as\": \"night\"}\n");
    let script = r#"id=0
while read -r line; do
  id=$((id + 1))
  case $line in
    *discover*) result='{"methods": [{"name": "onDuty", "params": [{"name": "user"}], "result": {}}]}' ;;
    *'"user":"day"'*) result=true ;;
    *) result=false ;;
  esac
  echo "{\"id\": $id, \"result\": $result}"
done"#;
    sandbox.write("rota.sh", script);
    sandbox.crsr("monitor m.yaml t.jsonl").exits(2).complains("nothing supplies the check `on_duty`");
    run(sandbox.command("monitor m.yaml t.jsonl --checks").arg("sh rota.sh"))
        .exits(1)
        .prints("t.jsonl:2:1")
        .prints("1 held, 1 failed");
}
