//! `crsr eval`.

use crate::sandbox::Sandbox;

pub const REFERS_TO_UNIV: &str = r#"<PolicySet xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" PolicySetId="root" Version="1"
    PolicyCombiningAlgId="urn:oasis:names:tc:xacml:1.0:policy-combining-algorithm:first-applicable">
  <Target/><PolicyIdReference>univ</PolicyIdReference>
</PolicySet>"#;

fn univ() -> Sandbox {
    Sandbox::with(&["policies/univ.xml", "requests/univ"])
}

#[test]
fn each_request_gets_a_line_of_id_and_decision() {
    let ran = univ().crsr("eval policies/univ.xml requests/univ").exits(0);
    assert_eq!(
        ran.stdout,
        "faculty-views\tPermit\nfaculty-writes\tPermit\nstudent-views\tNotApplicable\nstudent-writes\tDeny\n"
    );
}

#[test]
fn results_keep_their_order_on_any_number_of_threads() {
    let (sandbox, cases) = (univ(), [("Faculty", "Permit"), ("Student", "Deny"), ("Guest", "NotApplicable")]);
    let numbered = || (0..20_000).zip(cases.iter().cycle());
    let rows: String = numbered().map(|(id, (role, _))| format!("{id},{role},Grades,Write\n")).collect();
    sandbox.write("many.csv", format!("id,role,resource-id,action-id\n{rows}"));
    let expected: String = numbered().map(|(id, (_, decision))| format!("{id}\t{decision}\n")).collect();
    for jobs in [1, 3] {
        assert!(
            sandbox.crsr(&format!("eval policies/univ.xml many.csv --jobs {jobs}")).exits(0).stdout
                == expected
        );
    }
    let json = sandbox.crsr("eval policies/univ.xml many.csv --format json").exits(0).json();
    assert_eq!(json["results"][19_999], serde_json::json!({ "id": "19999", "decision": "Deny" }));
}

#[test]
fn explain_names_the_deciding_rule_and_the_near_miss() {
    let sandbox = univ();
    sandbox
        .crsr("eval policies/univ.xml requests/univ/student-writes.xml --explain")
        .exits(0)
        .prints("* Rule 2: Deny");
    sandbox.edit("requests/univ/faculty-views.xml", ">Faculty<", ">faculty<");
    let command = "eval policies/univ.xml requests/univ/faculty-views.xml --explain";
    sandbox
        .crsr(command)
        .exits(0)
        .prints("line 9: subject.role = \"Faculty\" is false")
        .prints("only in letter case");
    let json = sandbox.crsr(&format!("{command} --format json")).json();
    assert_eq!(json["results"][0]["explanation"]["children"][0]["causes"][0]["line"], 9);
}

#[test]
fn a_multiple_decision_request_gets_one_response_with_a_result_for_each() {
    let sandbox = univ();
    let category = |id: &str, value: &str| {
        format!(
            r#"{{"Attribute": [{{"AttributeId": "urn:oasis:names:tc:xacml:{id}", "Value": "{value}"}}]}}"#
        )
    };
    let subjects = ["Faculty", "Student"].map(|role| category("2.0:subject:role", role)).join(",");
    let (resource, action) =
        (category("1.0:resource:resource-id", "Grades"), category("1.0:action:action-id", "Write"));
    sandbox.write("two.json", format!(r#"{{"Request": {{"AccessSubject": [{subjects}], "Resource": [{resource}], "Action": [{action}]}}}}"#));
    let json = sandbox.crsr("eval policies/univ.xml two.json --response json").exits(0).json();
    assert_eq!(
        (&json["Response"][0]["Decision"], &json["Response"][1]["Decision"]),
        (&"Permit".into(), &"Deny".into())
    );
    let xml = sandbox.crsr("eval policies/univ.xml two.json --response xml").exits(0).stdout;
    assert_eq!((xml.matches("<Response").count(), xml.matches("<Result>").count()), (1, 2));
}

#[test]
fn a_missing_referenced_policy_is_a_warning_and_indeterminate() {
    let sandbox = univ();
    sandbox.write("top/root.xml", REFERS_TO_UNIV);
    sandbox
        .crsr("eval top/root.xml requests/univ")
        .exits(0)
        .complains("warning: top/root.xml:3:12")
        .prints("faculty-views\tIndeterminate");
    sandbox.crsr("eval top/root.xml requests/univ --refs policies").exits(0).prints("faculty-views\tPermit");
}

#[test]
fn an_unreadable_request_ends_the_run_with_its_place_and_whole_json() {
    let sandbox = univ();
    sandbox.write("requests/univ/z.xml", "<Request>\n<Attributes");
    sandbox.crsr("eval policies/univ.xml requests/univ").exits(2).complains("z.xml:2:1");
    assert_eq!(
        sandbox.crsr("eval policies/univ.xml requests/univ --format json").exits(2).json()["error"]["line"],
        2
    );
    sandbox.write("none.csv", "role\n");
    sandbox.crsr("eval policies/univ.xml none.csv").exits(2).complains("no requests");
}

#[test]
fn an_id_with_a_tab_or_line_break_still_gives_one_line_of_two_fields() {
    let sandbox = univ();
    sandbox.write("odd.csv", "id,role\n\"a\tPermit\nb\",Guest\n");
    assert_eq!(sandbox.crsr("eval policies/univ.xml odd.csv").exits(0).stdout, "a Permit b\tNotApplicable\n");
}
