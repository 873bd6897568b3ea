//! Policies and requests of any size.

use std::fmt::Write;
use std::path::Path;

use crsr_xacml::message::{Format, write_request};
use crsr_xacml::model::Dialect;
use crsr_xacml::{Policy, Request, names};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// What each rule of a [`generated_policy`] has besides three matches.
#[derive(Clone, Copy, Debug)]
pub enum Extra {
    /// Nothing.
    None,
    /// A condition with a bound of its own and a regular expression.
    Condition,
    /// An advice of its own, and one of eight obligations.
    Directives,
}

const FUNCTION: &str = "urn:oasis:names:tc:xacml:1.0:function";
const TYPE: &str = "http://www.w3.org/2001/XMLSchema";

fn operands(category: &str, id: &str, data_type: &str, value: &str) -> [String; 2] {
    [
        format!(r#"<AttributeValue DataType="{TYPE}#{data_type}">{value}</AttributeValue>"#),
        format!(
            r#"<AttributeDesignator Category="{category}" AttributeId="{id}" DataType="{TYPE}#{data_type}" MustBePresent="false"/>"#
        ),
    ]
}

fn extra_xml(extra: Extra, rule: usize, effect: &str) -> String {
    let apply = |function: &str, arguments: &str| {
        format!(r#"<Apply FunctionId="{FUNCTION}:{function}">{arguments}</Apply>"#)
    };
    match extra {
        Extra::None => String::new(),
        Extra::Condition => {
            let [bound, amount] =
                operands(names::RESOURCE, "amount", "integer", &(rule * 7 % 5000).to_string());
            let [pattern, host] =
                operands(names::ENVIRONMENT, "host", "string", &format!("^site{}[.]", rule % 20));
            let small = apply("integer-less-than", &(apply("integer-one-and-only", &amount) + &bound));
            let local = apply("string-regexp-match", &(pattern + &apply("string-one-and-only", &host)));
            format!("<Condition>{}</Condition>", apply("or", &(small + &local)))
        }
        Extra::Directives => format!(
            r#"<ObligationExpressions><ObligationExpression ObligationId="duty-{}" FulfillOn="{effect}"/></ObligationExpressions>
<AdviceExpressions><AdviceExpression AdviceId="reason-{rule}" AppliesTo="{effect}"/></AdviceExpressions>"#,
            rule % 8
        ),
    }
}

/// A deny-overrides policy in which each rule names a role, a resource and an action; one in four denies.
pub fn generated_policy(rules: usize, extra: Extra) -> String {
    let mut xml =
        r#"<Policy xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" PolicyId="generated" Version="1.0"
RuleCombiningAlgId="urn:oasis:names:tc:xacml:3.0:rule-combining-algorithm:deny-overrides"><Target/>"#
            .to_owned();
    for rule in 0..rules {
        let parts = [
            (names::SUBJECT, "role", rule % 13),
            (names::RESOURCE, "resource", rule / 4),
            (names::ACTION, "action", rule % 5),
        ];
        let any_ofs = parts.map(|(category, id, number)| {
            let operands = operands(category, id, "string", &format!("{id}-{number}")).concat();
            format!(
                r#"<AnyOf><AllOf><Match MatchId="{FUNCTION}:string-equal">{operands}</Match></AllOf></AnyOf>"#
            )
        });
        let effect = if rule % 4 == 3 { "Deny" } else { "Permit" };
        let (target, extra) = (any_ofs.join("\n"), extra_xml(extra, rule, effect));
        let _infallible = write!(
            xml,
            "\n<Rule RuleId=\"rule-{rule}\" Effect=\"{effect}\"><Target>\n{target}</Target>{extra}</Rule>"
        );
    }
    xml + "\n</Policy>\n"
}

/// Requests that each satisfy the target of a rule drawn at random.
pub fn reaching_requests(policy: &Policy, seed: u64) -> impl Iterator<Item = Request> {
    let rules: Vec<_> = policy.rules().map(|(_, node, _)| node).collect();
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    std::iter::from_fn(move || {
        let mut request = Request::default();
        for any_of in &rules.choose(&mut rng)?.target.any_ofs {
            for test in &any_of.all_ofs.choose(&mut rng)?.matches {
                request.add(&test.attribute.attribute, test.value.clone());
            }
        }
        Some(request)
    })
}

/// Writes `count` of the [`reaching_requests`] as XML files in a new folder.
pub fn write_request_files(policy: &Policy, count: usize, folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    reaching_requests(policy, 0).take(count).enumerate().try_for_each(|(index, request)| {
        std::fs::write(
            folder.join(format!("request-{index:07}.xml")),
            write_request(&request, Format::Xml(Dialect::V3)),
        )
    })
}
