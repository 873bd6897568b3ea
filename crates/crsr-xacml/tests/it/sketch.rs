//! Short ways to write XACML 3.0 policies, and to see what they come to.

use crsr_xacml::{Decision, Diagnostic, Outcome, Pdp, Policy, Request, names};

pub const V3: &str = "urn:oasis:names:tc:xacml:3.0:core:schema:wd-17";
pub const STRING: &str = "http://www.w3.org/2001/XMLSchema#string";

pub fn function_id(name: &str) -> String {
    let dialect = crsr_xacml::model::Dialect::V3;
    crsr_xacml::function::Function::by_name(name, dialect)
        .map_or(name.to_owned(), |known| known.id(dialect).to_owned())
}

pub fn type_id(name: &str) -> String {
    crsr_xacml::DataType::standard()
        .find(|known| known.name() == name)
        .map_or(name.to_owned(), |known| known.uri().to_owned())
}

pub fn value(data_type: &str, text: &str) -> String {
    format!(r#"<AttributeValue DataType="{}">{text}</AttributeValue>"#, type_id(data_type))
}

/// A designator of a string attribute of the subject.
pub fn bag(id: &str) -> String {
    format!(
        r#"<AttributeDesignator Category="{}" AttributeId="{id}" DataType="{STRING}" MustBePresent="false"/>"#,
        names::SUBJECT
    )
}

pub fn required(xml: &str) -> String {
    xml.replace(r#"MustBePresent="false""#, r#"MustBePresent="true""#)
}

pub fn apply(function: &str, arguments: &[&str]) -> String {
    format!(r#"<Apply FunctionId="{}">{}</Apply>"#, function_id(function), arguments.concat())
}

/// A Boolean expression that is Indeterminate.
pub fn failing() -> String {
    apply("string-is-in", &[&value("string", "x"), &required(&bag("absent"))])
}

/// A Match on a string attribute of the subject.
pub fn is(id: &str, text: &str) -> String {
    format!(
        r#"<Match MatchId="{}">{}{}</Match>"#,
        function_id("string-equal"),
        value("string", text),
        bag(id)
    )
}

pub fn any_of(all_ofs: &[&str]) -> String {
    format!(
        "<AnyOf>{}</AnyOf>",
        all_ofs.iter().map(|matches| format!("<AllOf>{matches}</AllOf>")).collect::<String>()
    )
}

pub fn target(matches: &str) -> String {
    format!("<Target>{}</Target>", any_of(&[matches]))
}

pub fn condition(expr: &str) -> String {
    format!("<Condition>{expr}</Condition>")
}

pub fn variable(id: &str, expr: &str) -> String {
    format!(r#"<VariableDefinition VariableId="{id}">{expr}</VariableDefinition>"#)
}

pub fn use_of(id: &str) -> String {
    format!(r#"<VariableReference VariableId="{id}"/>"#)
}

pub fn obligation(id: &str, effect: &str, expr: &str) -> String {
    let assignment =
        format!(r#"<AttributeAssignmentExpression AttributeId="a">{expr}</AttributeAssignmentExpression>"#);
    format!(
        r#"<ObligationExpressions><ObligationExpression ObligationId="{id}" FulfillOn="{effect}">{assignment}</ObligationExpression></ObligationExpressions>"#
    )
}

pub fn rule(id: &str, effect: &str, body: &str) -> String {
    format!("\n<Rule RuleId=\"{id}\" Effect=\"{effect}\">{body}</Rule>")
}

/// `algorithm` is a name, with `1.0:` in front for a legacy one. A Target is added if `body` starts with none.
fn group(element: &str, combined: &str, id: &str, algorithm: &str, body: &str) -> String {
    let usual = if algorithm.ends_with("applicable") { "1.0" } else { "3.0" };
    let (version, name) = algorithm.split_once(':').unwrap_or((usual, algorithm));
    let algorithm =
        format!("urn:oasis:names:tc:xacml:{version}:{}-combining-algorithm:{name}", combined.to_lowercase());
    let target = if body.starts_with("<Target") { "" } else { "<Target/>" };
    format!(
        r#"<{element} xmlns="{V3}" {element}Id="{id}" Version="1.0" {combined}CombiningAlgId="{algorithm}">{target}{body}</{element}>"#
    )
}

pub fn policy(id: &str, algorithm: &str, body: &str) -> String {
    group("Policy", "Rule", id, algorithm, body)
}

pub fn set(id: &str, algorithm: &str, body: &str) -> String {
    group("PolicySet", "Policy", id, algorithm, body)
}

/// A policy of one Permit rule.
pub fn permit(body: &str) -> String {
    policy("p", "deny-overrides", &rule("r", "Permit", body))
}

/// A policy that always gives `effect`.
pub fn always(id: &str, effect: &str) -> String {
    policy(id, "deny-overrides", &rule("r", effect, ""))
}

pub fn to_policy(id: &str) -> String {
    format!("\n<PolicyIdReference>{id}</PolicyIdReference>")
}

pub fn to_set(id: &str) -> String {
    format!("\n<PolicySetIdReference>{id}</PolicySetIdReference>")
}

pub fn subject(id: &str, text: &str) -> Request {
    Request::default().with(names::SUBJECT, id, text)
}

#[track_caller]
pub fn outcome(xml: &str, request: &Request) -> Outcome {
    Pdp::new(&Policy::from_xml(xml).unwrap()).decide(request)
}

/// The decision on a request without attributes.
#[track_caller]
pub fn decision(xml: &str) -> Decision {
    outcome(xml, &Request::default()).decision
}

/// The refusal, which must have a line and a remedy.
#[track_caller]
pub fn refusal(xml: &str) -> Diagnostic {
    let error = Policy::from_xml(xml).unwrap_err();
    assert!(error.place().is_some_and(|place| place.line > 0) && error.help().is_some(), "{error:?}");
    error
}

pub fn codes(findings: &[Diagnostic]) -> Vec<&'static str> {
    findings.iter().map(Diagnostic::code).collect()
}

/// A folder with these files.
pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
