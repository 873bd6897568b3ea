//! Suites, models and traces of any size, with the commands to time on each.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crsr_benches::shape::Shape;
use crsr_benches::workload::reaching_requests;
use crsr_xacml::model::DirectiveKind;
use crsr_xacml::response::{Case, Expectation, Returned};
use crsr_xacml::suite::{Vocabulary, write_table};
use crsr_xacml::{Outcome, Pdp, Policy, names};

use crate::Result;

/// Fills a folder with an input of some size.
type Writer = fn(usize, &Path) -> Result<()>;
type Commands = &'static [(&'static str, &'static str)];

const TEST: (&str, &str) = ("test", "test suite.yaml");
const SCORE: (&str, &str) = ("kill --suite", "kill --suite suite.yaml --no-prove --report none --out out");
const KILL: (&str, &str) =
    ("kill", "kill policy.xml --requests requests.csv --no-prove --report none --out out");
const EXPLORE: Commands = &[("explore", "explore model.yaml")];
const MONITOR: Commands = &[("monitor", "monitor model.yaml trace.jsonl")];

/// The size is the number of scenarios, rows, steps, states or events.
pub const WORKLOADS: [(&str, Writer, Commands); 12] = [
    ("scenarios", scenarios, &[TEST, SCORE]),
    ("expressions", expressions, &[TEST]),
    ("steps", steps, &[TEST, SCORE]),
    ("rows", |size, folder| table(size, folder, None), &[TEST, SCORE, KILL]),
    ("rows with names", |size, folder| table(size, folder, Some(name)), &[TEST, SCORE]),
    ("rows with assignments", |size, folder| table(size, folder, Some(assignment)), &[TEST, SCORE]),
    ("states", states, EXPLORE),
    ("chain", chain, EXPLORE),
    ("events", |size, folder| reviews(size, size.min(2_000) / 2, folder), MONITOR),
    ("open scenarios", |size, folder| reviews(size, size / 2, folder), MONITOR),
    ("instances", instances, MONITOR),
    ("growing state", growing_state, MONITOR),
];

const BANK: &str = include_str!("../../../../examples/bank/bank.xml");
const EMERGENCY: &str = include_str!("../../../../examples/emergency/emergency.model.yaml");

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// Writes a policy whose obligations assign the role, and gives requests for it with their responses.
/// It has 2,500 rules, or 25 for under a thousand requests.
fn decided(count: usize, folder: &Path) -> Result<(Policy, Vec<Case>)> {
    let assigns = format!(
        r#"><AttributeAssignmentExpression AttributeId="who"><AttributeDesignator Category="{}" AttributeId="role"
DataType="http://www.w3.org/2001/XMLSchema#string" MustBePresent="false"/></AttributeAssignmentExpression>
</ObligationExpression></ObligationExpressions>"#,
        names::SUBJECT
    );
    let xml = Shape::Directives.xml(if count < 1_000 { 25 } else { 2_500 });
    fs::write(folder.join("policy.xml"), xml.replace("/></ObligationExpressions>", &assigns))?;
    let pdp = Pdp::new(&Policy::from_file(folder.join("policy.xml"))?);
    let case = |(row, request)| {
        let expected = Expectation { outcome: pdp.decide(&request), checks: Default::default() };
        Case { id: format!("r{row}"), request, expected: Some(expected), place: None }
    };
    Ok((pdp.policy().clone(), reaching_requests(pdp.policy(), 0).take(count).enumerate().map(case).collect()))
}

/// One request a scenario, as `generate --as suite` writes them.
fn scenarios(size: usize, folder: &Path) -> Result<()> {
    let (policy, cases) = decided(size, folder)?;
    let suite = crsr_scenario::suite::write_suite("Many", "policy.xml", &policy, &cases)?;
    Ok(fs::write(folder.join("suite.yaml"), suite)?)
}

/// Each scenario has expressions of its own.
fn expressions(size: usize, folder: &Path) -> Result<()> {
    let scenarios = repeat(size, |n| format!("- {{let: {{x: $base + {n}}}, post: x - {n} == base}}"));
    Ok(fs::write(folder.join("suite.yaml"), format!("let: {{base: 7}}\nscenarios:\n{scenarios}"))?)
}

/// One scenario of guarded calls.
fn steps(size: usize, folder: &Path) -> Result<()> {
    let head = "model:
  model: Desk
  policy: bank.xml
  state: { n: 0 }
  operations:
    Assign:
      authorize: { role: Admin, action-id: assign, new-role: Teller }
      effect: { n: $n + 1 }
  invariants: { Counted: n >= 0 }
scenarios:
- steps:
";
    fs::write(folder.join("bank.xml"), BANK)?;
    Ok(fs::write(folder.join("suite.yaml"), head.to_owned() + &repeat(size, |_| "  - call: Assign".into()))?)
}

fn name(obligation: &Returned) -> String {
    format!("{:?}", obligation.id)
}

fn assignment(obligation: &Returned) -> String {
    format!(r#"{{{:?}: {{"who": "{}"}}}}"#, obligation.id, obligation.assignments[0].value)
}

/// `requests.csv` for `kill`, and a suite whose table has the same rows, with their obligations as `check` writes them.
fn table(size: usize, folder: &Path, check: Option<fn(&Returned) -> String>) -> Result<()> {
    let (policy, mut cases) = decided(size, folder)?;
    let decision_only = |expected: &mut Expectation| {
        std::mem::replace(expected, Expectation::decision(expected.outcome.decision)).outcome
    };
    let outcomes: Vec<Outcome> =
        cases.iter_mut().flat_map(|case| &mut case.expected).map(decision_only).collect();
    let requests = write_table(&Vocabulary::new(&policy), &cases)?;
    let attributes = policy.attributes();
    let mut rows = "id,role,resource,action,expect,duties\n".to_owned();
    for (Case { id, request, .. }, Outcome { decision, directives, .. }) in cases.iter().zip(outcomes) {
        let values: Vec<_> = attributes.iter().map(|read| request.bag(read)[0].to_string()).collect();
        let obligations = directives.iter().filter(|returned| returned.kind == DirectiveKind::Obligation);
        let duties: Vec<_> = obligations.filter_map(|obligation| Some(check?(obligation))).collect();
        writeln!(
            rows,
            "{id},{},{decision},\"[{}]\"",
            values.join(","),
            duties.join(",").replace('"', "\"\"")
        )?;
    }
    let suite = "policy: policy.xml\nscenarios:\n  table: rows.csv\n  request: { role: $role, resource: $resource, action: $action }\n";
    fs::write(
        folder.join("suite.yaml"),
        suite.to_owned() + check.map_or("", |_| "  obligations: $duties\n"),
    )?;
    fs::write(folder.join("requests.csv"), requests)?;
    Ok(fs::write(folder.join("rows.csv"), rows)?)
}

/// Each user has one of the ten sets of up to two roles that the bank allows, so the size is rounded down to a power of ten.
fn states(size: usize, folder: &Path) -> Result<()> {
    let model = "model: Branch
policy: bank.xml
actors: [Admin]
operations:
  Assign:
    in: { user: $assigned, role: [Accountant, Cashier, Teller, Greeter] }
    pre: size(assigned[user]) < 2 && !(role in assigned[user])
    authorize: { role: $actor, action-id: assign, new-role: $role, held-role: '$assigned[user]' }
    effect:
      assigned[user]: $set(assigned[user] + [role])
    post: role in assigned[user]
invariants:
  SSD: assigned.all(u, !('Accountant' in assigned[u] && 'Cashier' in assigned[u]))
state:
  assigned:
";
    let users = repeat(size.max(10).ilog10() as usize, |user| format!("    u{user}: []"));
    fs::write(folder.join("bank.xml"), BANK)?;
    Ok(fs::write(folder.join("model.yaml"), model.to_owned() + &users)?)
}

/// A counter that grows until it reaches `limit`, where its invariant breaks.
fn chain(limit: usize, folder: &Path) -> Result<()> {
    let model = format!(
        "model: Counter
state: {{ n: 0 }}
operations:
  Add: {{ pre: n < {limit}, effect: {{ n: $n + 1 }} }}
invariants: {{ Low: n < {limit} }}"
    );
    Ok(fs::write(folder.join("model.yaml"), model)?)
}

fn trace(model: &str, events: String, folder: &Path) -> Result<()> {
    fs::write(folder.join("model.yaml"), model)?;
    Ok(fs::write(folder.join("trace.jsonl"), events)?)
}

/// Emergency accesses and their reviews, of which `open` are awaited at a time.
fn reviews(size: usize, open: usize, folder: &Path) -> Result<()> {
    let mut events = String::new();
    for step in 0..size / 2 + open {
        let second = step / 100 % 86_400;
        let time = format!("2024-03-01T{:02}:{:02}:{:02}Z", second / 3600, second / 60 % 60, second % 60);
        if step < size / 2 {
            let fields =
                format!(r#""actor": "doctor-{}", "record": "r-{step}", "reason": "unconscious""#, step % 50);
            writeln!(events, r#"{{"time": "{time}", "event": "EmergencyAccess", {fields}}}"#)?;
        }
        if let Some(record) = step.checked_sub(open) {
            writeln!(
                events,
                r#"{{"time": "{time}", "event": "Review", "actor": "officer", "record": "r-{record}"}}"#
            )?;
        }
    }
    trace(EMERGENCY, events, folder)
}

/// Each event is a login of one of `size / 2` sessions.
fn logins(size: usize) -> String {
    repeat(size, |n| format!(r#"{{"event": "Login", "session": "s{}"}}"#, n * 7919 % (size / 2).max(1)))
}

fn instances(size: usize, folder: &Path) -> Result<()> {
    let model = "model: Sessions
contracts:
  Session:
    instance: session
    variables: { logins: 0 }
    responsibilities: { Login: { effect: { logins: $logins + 1 } } }
    invariants: logins < 9";
    trace(model, logins(size), folder)
}

/// The same events on a model that keeps every session in one map.
fn growing_state(size: usize, folder: &Path) -> Result<()> {
    let model = "model: Sessions
state: { logins: {} }
operations:
  Login:
    in: { session: string }
    effect:
      logins[session]: '$session in logins ? logins[session] + 1 : 1'
    post: logins[session] < 9";
    trace(model, logins(size), folder)
}
