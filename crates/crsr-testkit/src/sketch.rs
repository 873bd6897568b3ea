//! Small policies and requests from a line of text each.

use crsr_xacml::{Policy, Request, names};

const STRING: &str = "DataType='http://www.w3.org/2001/XMLSchema#string'";

fn category(attribute: &str) -> &'static str {
    if attribute == "verb" { names::ACTION } else { names::SUBJECT }
}

fn tests(line: &str) -> impl Iterator<Item = (&str, &str)> {
    line.split_whitespace().map(|test| test.split_once('=').expect("a test is NAME=VALUES"))
}

/// `role=a,b verb!=read` needs a role of `a` or `b`, and the verb `read`, which must be present.
fn target(line: &str) -> String {
    let any_of = |(attribute, values): (&str, &str)| {
        let (id, required) = (attribute.trim_end_matches('!'), attribute.ends_with('!'));
        let all_of = |value| {
            format!(
                "<AllOf><Match MatchId='urn:oasis:names:tc:xacml:1.0:function:string-equal'>\n\
                 <AttributeValue {STRING}>{value}</AttributeValue>\n\
                 <AttributeDesignator Category='{}' AttributeId='{id}' {STRING} MustBePresent='{required}'/>\n\
                 </Match></AllOf>\n",
                category(id)
            )
        };
        format!("<AnyOf>\n{}</AnyOf>\n", values.split(',').map(all_of).collect::<String>())
    };
    format!("<Target>\n{}</Target>\n", tests(line).map(any_of).collect::<String>())
}

/// A rule from its id, its effect and its target, with `more` after the target.
pub fn rule_with(line: &str, more: &str) -> String {
    let mut words = line.splitn(3, ' ');
    let [id, effect, tests] = [(); 3].map(|()| words.next().unwrap_or_default());
    format!("<Rule RuleId='{id}' Effect='{effect}'>\n{}{more}</Rule>\n", target(tests))
}

/// A rule for each line, as [`rule_with`] reads it.
pub fn rules(lines: &[&str]) -> String {
    lines.iter().map(|line| rule_with(line, "")).collect()
}

/// `?x` is a bag and `!x` its only value, `$v` a variable, `a+b` a concatenation, and anything else a string.
pub fn expression(word: &str) -> String {
    let apply = |function: &str, operands: String| {
        format!("<Apply FunctionId='urn:oasis:names:tc:xacml:{function}'>{operands}</Apply>")
    };
    match word.split_at(word.ceil_char_boundary(1)) {
        _ if word.contains('+') => {
            apply("2.0:function:string-concatenate", word.split('+').map(expression).collect())
        }
        ("?", id) => format!(
            "<AttributeDesignator Category='{}' AttributeId='{id}' {STRING} MustBePresent='false'/>",
            category(id)
        ),
        ("!", id) => apply("1.0:function:string-one-and-only", expression(&format!("?{id}"))),
        ("$", id) => format!("<VariableReference VariableId='{id}'/>"),
        _ => format!("<AttributeValue {STRING}>{word}</AttributeValue>"),
    }
}

/// An obligation from its id and any assignments, each an [`expression`]: `log why=late who=!user`.
pub fn obligation(line: &str, effect: &str) -> String {
    let (id, assignments) = line.split_once(' ').unwrap_or((line, ""));
    let assignment = |(id, word)| {
        format!(
            "<AttributeAssignmentExpression AttributeId='{id}'>{}</AttributeAssignmentExpression>",
            expression(word)
        )
    };
    format!(
        "<ObligationExpressions><ObligationExpression ObligationId='{id}' FulfillOn='{effect}'>{}\
         </ObligationExpression></ObligationExpressions>",
        tests(assignments).map(assignment).collect::<String>()
    )
}

/// A `Policy` or `PolicySet` from its element, its id, its algorithm and its target.
pub fn group(line: &str, content: &str) -> String {
    let mut words = line.splitn(4, ' ');
    let [element, id, algorithm, tests] = [(); 4].map(|()| words.next().unwrap_or_default());
    let combined = if element == "Policy" { "Rule" } else { "Policy" };
    let version = if algorithm.ends_with("applicable") { "1.0" } else { "3.0" };
    format!(
        "<{element} xmlns='urn:oasis:names:tc:xacml:3.0:core:schema:wd-17' {element}Id='{id}' Version='1' \
         {combined}CombiningAlgId='urn:oasis:names:tc:xacml:{version}:{}-combining-algorithm:{algorithm}'>\n\
         {}{content}</{element}>\n",
        combined.to_lowercase(),
        target(tests)
    )
}

/// A policy with no target.
pub fn policy(algorithm: &str, content: &str) -> Policy {
    Policy::from_xml(&group(&format!("Policy p {algorithm}"), content)).expect("the policy loads")
}

/// A request from words such as `role=a role=b verb=read`.
pub fn request(line: &str) -> Request {
    tests(line).fold(Request::default(), |request, (id, value)| request.with(category(id), id, value))
}
