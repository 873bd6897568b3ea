//! Policies of any size, each shaped to strain one part of the toolkit.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crsr_xacml::names;

/// What there is much of in a generated policy. Each rule names a role, a resource and an action, and
/// one in four denies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Only rules.
    Targets,
    /// Each rule has a condition with a bound of its own and one of twenty regular expressions.
    Conditions,
    /// Each rule has an advice of its own, and one of eight obligations.
    Directives,
    /// The first rule that applies decides, and logs a message of its own that ends in the user's name.
    Messages,
    /// No rule has a target: its condition tests the only value of each attribute, and the first that applies decides.
    Untargeted,
    /// Resources are matched by regular expressions, one for every four rules.
    Patterns,
    /// Every fourth rule brings an attribute of its own.
    Attributes,
    /// The first rule that applies decides, and every attribute must be present.
    Strict,
    /// Ten rules share the resources among their targets.
    Wide,
    /// A binary tree of policy sets, with three algorithms in turn and five rules in each leaf.
    Deep,
    /// A policy set that refers to a file for every ten rules.
    References,
    /// Those files, each used by three roles. Each rule has an obligation that four others have too.
    Roles,
}

const NAMESPACE: &str = r#"xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" Version="1.0""#;
const FUNCTION: &str = "urn:oasis:names:tc:xacml:1.0:function";
const TYPE: &str = "http://www.w3.org/2001/XMLSchema";
const ALGORITHMS: [(&str, &str); 3] =
    [("3.0", "deny-overrides"), ("1.0", "first-applicable"), ("3.0", "permit-overrides")];

fn operands(category: &str, id: &str, data_type: &str, value: &str) -> [String; 2] {
    [
        format!(r#"<AttributeValue DataType="{TYPE}#{data_type}">{value}</AttributeValue>"#),
        format!(
            r#"<AttributeDesignator Category="{category}" AttributeId="{id}" DataType="{TYPE}#{data_type}" MustBePresent="false"/>"#
        ),
    ]
}

fn any_of(function: &str, category: &str, id: &str, values: impl IntoIterator<Item = String>) -> String {
    let all_of = |value: String| {
        let operands = operands(category, id, "string", &value).concat();
        format!("<AllOf><Match MatchId=\"{FUNCTION}:{function}\">{operands}</Match></AllOf>\n")
    };
    format!("<AnyOf>{}</AnyOf>", values.into_iter().map(all_of).collect::<String>())
}

fn one_of(category: &str, id: &str, numbers: impl IntoIterator<Item = usize>) -> String {
    any_of("string-equal", category, id, numbers.into_iter().map(|number| format!("{id}-{number}")))
}

fn apply(function: &str, arguments: String) -> String {
    format!(r#"<Apply FunctionId="{FUNCTION}:{function}">{arguments}</Apply>"#)
}

fn only_value_is((category, id, number): (&str, &str, usize)) -> String {
    let [value, bag] = operands(category, id, "string", &format!("{id}-{number}"));
    apply("string-equal", apply("string-one-and-only", bag) + &value)
}

fn condition(rule: usize) -> String {
    let [bound, amount] = operands(names::RESOURCE, "amount", "integer", &(rule * 7 % 5000).to_string());
    let [pattern, host] = operands(names::ENVIRONMENT, "host", "string", &format!("^site{}[.]", rule % 20));
    let small = apply("integer-less-than", apply("integer-one-and-only", amount) + &bound);
    let local = apply("string-regexp-match", pattern + &apply("string-one-and-only", host));
    format!("<Condition>{}</Condition>", apply("or", small + &local))
}

fn duty(number: usize, effect: &str) -> String {
    format!(
        r#"<ObligationExpressions><ObligationExpression ObligationId="duty-{number}" FulfillOn="{effect}"/></ObligationExpressions>"#
    )
}

fn reason(rule: usize, effect: &str) -> String {
    format!(
        r#"<AdviceExpressions><AdviceExpression AdviceId="reason-{rule}" AppliesTo="{effect}"/></AdviceExpressions>"#
    )
}

fn message(rule: usize, effect: &str) -> String {
    let [lead, user] = operands(names::SUBJECT, "user", "string", &format!("rule {rule}: "));
    format!(
        r#"<ObligationExpressions><ObligationExpression ObligationId="log" FulfillOn="{effect}">
<AttributeAssignmentExpression AttributeId="text"><Apply FunctionId="urn:oasis:names:tc:xacml:2.0:function:string-concatenate">
{lead}<Apply FunctionId="{FUNCTION}:string-one-and-only">{user}</Apply></Apply></AttributeAssignmentExpression>
</ObligationExpression></ObligationExpressions>"#
    )
}

fn policy(id: usize, rules: impl Iterator<Item = String>) -> String {
    let algorithm = "urn:oasis:names:tc:xacml:3.0:rule-combining-algorithm:deny-overrides";
    let rules: String = rules.collect();
    format!(
        "<Policy {NAMESPACE} PolicyId=\"policy-{id}\" RuleCombiningAlgId=\"{algorithm}\"><Target/>\n{rules}</Policy>\n"
    )
}

fn reference(id: usize) -> String {
    format!("<PolicyIdReference>policy-{id}</PolicyIdReference>\n")
}

fn policy_set(rules: &Range<usize>, depth: usize, children: &str) -> String {
    let (version, name) = ALGORITHMS[depth % ALGORITHMS.len()];
    let algorithm = format!("urn:oasis:names:tc:xacml:{version}:policy-combining-algorithm:{name}");
    format!(
        "<PolicySet {NAMESPACE} PolicySetId=\"set-{rules:?}\" PolicyCombiningAlgId=\"{algorithm}\"><Target/>\n{children}</PolicySet>\n"
    )
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 12] = [
        Self::Targets,
        Self::Conditions,
        Self::Directives,
        Self::Messages,
        Self::Untargeted,
        Self::Patterns,
        Self::Attributes,
        Self::Strict,
        Self::Wide,
        Self::Deep,
        Self::References,
        Self::Roles,
    ];

    fn rule(self, rule: usize, size: usize) -> String {
        let (effect, resource) = (if rule % 4 == 3 { "Deny" } else { "Permit" }, rule / 4);
        if self == Self::Untargeted {
            let tests = [
                (names::SUBJECT, "role", rule % 13),
                (names::RESOURCE, "resource", resource),
                (names::ACTION, "action", rule % 5),
            ];
            let all = apply("and", tests.map(only_value_is).concat());
            return format!(
                "<Rule RuleId=\"rule-{rule}\" Effect=\"{effect}\"><Condition>{all}</Condition></Rule>\n"
            );
        }
        let resources = match self {
            Self::Patterns => {
                let pattern = format!("^/files/{resource}/[a-z]+$");
                any_of("string-regexp-match", names::RESOURCE, "resource", [pattern])
            }
            Self::Attributes => one_of(names::RESOURCE, &format!("label-{resource}"), [rule % 2]),
            Self::Wide => one_of(names::RESOURCE, "resource", (rule..size).step_by(10)),
            _ => one_of(names::RESOURCE, "resource", [resource]),
        };
        let rest = match self {
            Self::Conditions => condition(rule),
            Self::Directives => duty(rule % 8, effect) + &reason(rule, effect),
            Self::Roles => duty(rule % size.div_ceil(5), effect),
            Self::Messages => message(rule, effect),
            _ => String::new(),
        };
        let (role, action) =
            (one_of(names::SUBJECT, "role", [rule % 13]), one_of(names::ACTION, "action", [rule % 5]));
        format!(
            "<Rule RuleId=\"rule-{rule}\" Effect=\"{effect}\"><Target>{role}{resources}{action}</Target>{rest}</Rule>\n"
        )
    }

    fn leaf(self, rules: Range<usize>, size: usize) -> String {
        policy(rules.start, rules.map(|rule| self.rule(rule, size)))
    }

    fn tree(self, rules: Range<usize>, depth: usize) -> String {
        if rules.len() <= 5 {
            return self.leaf(rules, 0);
        }
        let middle = rules.start + rules.len().div_ceil(10) * 5;
        let children = self.tree(rules.start..middle, depth + 1) + &self.tree(middle..rules.end, depth + 1);
        policy_set(&rules, depth, &children)
    }

    /// The policy with `size` rules, or for [`Wide`](Self::Wide) resources, without the files that it refers to.
    pub fn xml(self, size: usize) -> String {
        let in_order = || {
            self.leaf(0..size, size).replace(
                "3.0:rule-combining-algorithm:deny-overrides",
                "1.0:rule-combining-algorithm:first-applicable",
            )
        };
        match self {
            Self::Wide => self.leaf(0..10, size),
            Self::Deep => self.tree(0..size, 0),
            Self::Strict => in_order().replace(r#"Present="false""#, r#"Present="true""#),
            Self::Messages | Self::Untargeted => in_order(),
            Self::References => {
                policy_set(&(0..size), 0, &(0..size).step_by(10).map(reference).collect::<String>())
            }
            Self::Roles => {
                let files = size.div_ceil(10);
                let role = |at: usize| {
                    let used: String = (at..at + 3).map(|file| reference(file % files * 10)).collect();
                    let target = format!("<Target>{}</Target>", one_of(names::SUBJECT, "team", [at]));
                    policy_set(&(at..at + 3), 1, &used).replace("<Target/>", &target)
                };
                policy_set(&(0..size), 2, &(0..files).map(role).collect::<String>())
            }
            _ => self.leaf(0..size, size),
        }
    }

    /// Writes the policy's files in a new folder, and gives the path of its root.
    pub fn write(self, size: usize, folder: &Path) -> std::io::Result<PathBuf> {
        std::fs::create_dir_all(folder)?;
        for start in (0..size).step_by(10).filter(|_| matches!(self, Self::References | Self::Roles)) {
            std::fs::write(
                folder.join(format!("policy-{start}.xml")),
                self.leaf(start..size.min(start + 10), size),
            )?;
        }
        let root = folder.join("policy.xml");
        std::fs::write(&root, self.xml(size)).map(|()| root)
    }
}
