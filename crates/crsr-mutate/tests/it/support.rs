//! Sample policies, and short ways to write others.

use std::path::PathBuf;

use crsr_mutate::{Mutants, Operator, Options};
use crsr_xacml::Policy;

pub const UNIV: &str = include_str!("../../../../policies/univ.xml");
pub const HOSPITAL: &str = include_str!("../../../../policies/hospital.xml");
/// XACML 1.x, with a prefix, tabs, and comments in awkward places.
pub const LIBRARY: &str = include_str!("../data/library-1.0.xml");

pub fn in_workspace(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../..", path].iter().collect()
}

pub fn read(xml: &str) -> Policy {
    Policy::from_xml(xml).unwrap_or_else(|error| panic!("{error}"))
}

pub fn options(operators: &str) -> Options {
    Options { operators: Operator::parse_list(operators).unwrap(), ..Options::default() }
}

pub fn mutants(policy: &Policy, operators: &str) -> Mutants {
    Mutants::generate(policy, &options(operators)).unwrap()
}

pub fn changes(policy: &Policy, operators: &str) -> Vec<String> {
    mutants(policy, operators).iter().map(|mutant| mutant.change(policy)).collect()
}

const NAMESPACE: &str = "urn:oasis:names:tc:xacml:3.0:core:schema:wd-17";

pub fn policy(id: &str, content: &str) -> String {
    format!(
        "<Policy xmlns='{NAMESPACE}' PolicyId='{id}' Version='1' \
         RuleCombiningAlgId='urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable'>\
         <Target/>{content}</Policy>"
    )
}

pub fn set(id: &str, content: &str) -> String {
    format!(
        "<PolicySet xmlns='{NAMESPACE}' PolicySetId='{id}' Version='1' \
         PolicyCombiningAlgId='urn:oasis:names:tc:xacml:3.0:policy-combining-algorithm:deny-overrides'>\
         <Target/>{content}</PolicySet>"
    )
}

pub fn rule(id: &str, effect: &str, content: &str) -> String {
    format!("<Rule RuleId='{id}' Effect='{effect}'>{content}</Rule>")
}

/// A policy of one Permit rule with this condition.
pub fn permit_if(expr: &str) -> Policy {
    read(&policy("p", &rule("r", "Permit", &format!("<Condition>{expr}</Condition>"))))
}

pub fn function_id(name: &str) -> String {
    use crsr_xacml::{function::Function, model::Dialect::V3};
    Function::by_name(name, V3).unwrap().id(V3).to_owned()
}

pub fn apply(function: &str, arguments: &[&str]) -> String {
    format!("<Apply FunctionId='{}'>{}</Apply>", function_id(function), arguments.concat())
}

pub fn value(data_type: &str, text: &str) -> String {
    format!("<AttributeValue DataType='http://www.w3.org/2001/XMLSchema#{data_type}'>{text}</AttributeValue>")
}

/// A designator of one of the subject's attributes.
pub fn bag(data_type: &str, id: &str) -> String {
    format!(
        "<AttributeDesignator Category='{}' AttributeId='{id}' MustBePresent='false' \
         DataType='http://www.w3.org/2001/XMLSchema#{data_type}'/>",
        crsr_xacml::names::SUBJECT
    )
}

pub fn only(data_type: &str, id: &str) -> String {
    apply(&format!("{data_type}-one-and-only"), &[&bag(data_type, id)])
}

pub fn test(function: &str, data_type: &str, constant: &str, id: &str) -> String {
    format!(
        "<Match MatchId='{}'>{}{}</Match>",
        function_id(function),
        value(data_type, constant),
        bag(data_type, id)
    )
}

/// A target with one AnyOf, of AllOfs that hold these Matches.
pub fn target(alternatives: &[String]) -> String {
    let all_ofs: String = alternatives.iter().map(|tests| format!("<AllOf>{tests}</AllOf>")).collect();
    format!("<Target><AnyOf>{all_ofs}</AnyOf></Target>")
}

pub fn role_is(role: &str) -> String {
    target(&[test("string-equal", "string", role, "role")])
}

/// A policy of rules with these effects, each for a role of its own.
pub fn policy_of_effects(effects: &[&str]) -> Policy {
    let rules = effects
        .iter()
        .enumerate()
        .map(|(at, effect)| rule(&format!("r{at}"), effect, &role_is(&format!("role{at}"))));
    read(&policy("p", &rules.collect::<String>()))
}
