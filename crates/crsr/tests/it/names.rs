//! `crsr kill` against `crsr test` on each written mutant, where a mutant changes what a name means.

use crate::sandbox::Sandbox;

const XACML: &str = "urn:oasis:names:tc:xacml";
const STRING: &str = "DataType='http://www.w3.org/2001/XMLSchema#string'";

/// The value `a`, and a designator of the subject's attribute `id`.
fn operands(id: &str) -> String {
    format!(
        "<AttributeValue {STRING}>a</AttributeValue><AttributeDesignator AttributeId='{id}' {STRING}
         Category='{XACML}:1.0:subject-category:access-subject' MustBePresent='false'/>"
    )
}

fn target(id: &str) -> String {
    let test = format!("<Match MatchId='{XACML}:1.0:function:string-equal'>{}</Match>", operands(id));
    format!("<Target><AnyOf><AllOf>{test}</AllOf></AnyOf></Target>")
}

fn condition(id: &str) -> String {
    let test = format!("<Apply FunctionId='{XACML}:1.0:function:string-is-in'>{}</Apply>", operands(id));
    format!("<Condition>{test}</Condition>")
}

/// A policy with a Permit rule for each of `rules`.
fn sandbox(rules: &[String]) -> Sandbox {
    let rule = |(at, rule)| format!("<Rule RuleId='r{at}' Effect='Permit'>{rule}</Rule>");
    let policy = format!(
        "<Policy xmlns='{XACML}:3.0:core:schema:wd-17' PolicyId='p' Version='1'
         RuleCombiningAlgId='{XACML}:1.0:rule-combining-algorithm:first-applicable'><Target/>{}</Policy>",
        rules.iter().enumerate().map(rule).collect::<String>()
    );
    let sandbox = Sandbox::with(&[]);
    sandbox.write("p.xml", policy);
    sandbox.crsr("mutate p.xml --operators CAT,RER,RTT,RTF,RCT,RCF,CB,RUF,AUF,ANF").exits(0);
    sandbox
}

/// Holds `kill` to `test`, whose arguments end with a policy. Gives the operators of the survivors with advice.
fn advised(sandbox: &Sandbox, kill: &str, test: &str) -> Vec<String> {
    let summary = sandbox.crsr(&format!("kill {kill} --format json")).exits(0).json();
    let survivors = summary["survivors"].as_array().unwrap();
    let advised: Vec<_> = survivors.iter().filter(|one| one["advice"].is_string()).collect();
    for row in sandbox.table("crsr.out/results.csv") {
        let (id, is_killed) = (&row["id"], row["status"] == "killed");
        let status = sandbox.crsr(&format!("test {test} crsr.out/mutants/{id}.xml")).status;
        match advised.iter().any(|one| one["id"] == **id) {
            // An attribute that is only moved is exactly hidden. Two that become one may be noticed by luck.
            true => assert!(!is_killed && (status == 0 || row["operator"] != "CAT"), "{kill}: {id}"),
            false => assert!(status == 2 || is_killed == (status == 1), "{kill}: {id}"),
        }
    }
    advised.iter().map(|one| one["operator"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_mutant_is_killed_only_if_the_tests_do_not_pass_on_it() {
    let (once, twice) = ([target("urn:x:role")], [target("role"), condition("role")]);
    let (cases, endings) = ([target("Role"), target("role")], [condition("role"), target("urn:x:role")]);
    let trials: [(&[String], &[&str], &[&str]); 9] = [
        (&once, &["role"], &["CAT"]),
        (&once, &["urn:x:role"], &["CAT"]),
        (&once, &["subject.role"], &[]),
        (&[condition("role")], &["Role^string"], &["CAT"]),
        (&twice, &["role"], &[]),
        (&cases, &["Role"], &["RER", "CAT"]),
        (&cases, &["subject.Role", "subject.role"], &[]),
        (&endings, &["role"], &["RER"]),
        (&endings, &["role", "subject.urn:x:role"], &[]),
    ];
    for (rules, names, hidden) in trials {
        let (sandbox, gaps) = (sandbox(rules), ",".repeat(names.len()));
        sandbox.write("t.csv", format!("{},expect\na{gaps}Permit\nb{gaps}NotApplicable\n", names.join(",")));
        let by_table = advised(&sandbox, "--requests t.csv", "--requests t.csv --");
        assert!(hidden.iter().all(|operator| by_table.contains(&(*operator).to_owned())), "{names:?}");
        assert_eq!(by_table.is_empty(), hidden.is_empty(), "{names:?}");

        let rest: String = names[1..].iter().map(|name| format!(", '{name}': []")).collect();
        let request = |value| format!("{{'{}': {value}{rest}}}", names[0]);
        let (a, b) = (request("a"), request("b"));
        let scenarios = format!(
            "- {{request: {a}, expect: Permit}}\n- {{request: {a}, expect: Permit or Deny}}\n\
             - {{always: {a}, expect: Permit}}\n- {{request: {b}, expect: NotApplicable}}"
        );
        sandbox.write("s.yaml", format!("policy: p.xml\nscenarios:\n{scenarios}"));
        let kill = "--suite s.yaml --operators CAT,RER,RTT,RTF,RCT,RCF,CB,RUF,AUF,ANF";
        assert_eq!(advised(&sandbox, kill, "s.yaml --policy"), by_table, "{names:?}");
    }
}

#[test]
fn a_hidden_mutant_says_what_to_write_and_other_files_can_kill_it() {
    let sandbox = sandbox(&[target("urn:x:role")]);
    sandbox.write("t.csv", "role,expect\na,Permit\n");
    let kill = "kill p.xml --operators CAT --fail-under 100 --requests t.csv";
    sandbox.crsr(&format!("{kill} --report html,json,junit,sarif")).exits(1).prints("write `subject.role`");
    for report in ["report.html", "report.json", "junit.xml", "report.sarif"] {
        assert!(sandbox.read(&format!("crsr.out/{report}")).contains("write `subject.role`"), "{report}");
    }
    assert!(!sandbox.read("crsr.out/witnesses/witness-0001.xml").contains("urn:crsr"));
    sandbox.crsr(&format!("{kill} crsr.out/witnesses --out again")).exits(0);
    sandbox.write("long.csv", "urn:x:role,expect\na,Permit\n");
    sandbox.crsr(&format!("{kill} long.csv")).exits(1);
    sandbox.write("full.csv", "subject.role,expect\na,Permit\n");
    sandbox.crsr(&format!("{kill} full.csv")).exits(0);
    assert_eq!(sandbox.table("crsr.out/results.csv")[0]["killed_by"], "full:2");
    sandbox
        .crsr("generate p.xml --operators CAT --extend t.csv --out more")
        .exits(0)
        .prints("Wrote 1 request");
    sandbox.crsr(&format!("{kill} more")).exits(0);
    let again = "generate p.xml --operators CAT --extend t.csv more --out more --format json";
    assert_eq!(sandbox.crsr(again).exits(0).json()["goals"]["met"], 0);
}
