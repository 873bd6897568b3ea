//! Lints about how attributes and values are written.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Lints;
use crate::function::{Function, Operation};
use crate::model::{Attribute, Expr, ExprKind, Match, Node};
use crate::names::short_category;
use crate::source::Span;
use crate::value::{Value, XPathValue};

/// A constant that an attribute must equal exactly.
struct Comparison<'a> {
    attribute: &'a Arc<Attribute>,
    text: &'a str,
    span: Span,
}

/// The constants and attributes that an application compares, through `-bag` and `-one-and-only`.
fn compared_in<'a>(function: &Function, arguments: &'a [Expr]) -> Vec<Comparison<'a>> {
    use Operation::{AtLeastOneMemberOf, Bag, Equal, IsIn, OneAndOnly, SetEquals, Subset};
    let applied = match arguments.first().map(|first| &first.kind) {
        Some(ExprKind::Function(applied)) => applied,
        _ => function,
    };
    if !matches!(applied.operation(), Equal | IsIn | AtLeastOneMemberOf | Subset | SetEquals) {
        return Vec::new();
    }
    let operands = arguments.iter().map(Expr::resolved).flat_map(|argument| match &argument.kind {
        ExprKind::Apply(wrapper, inner) if matches!(wrapper.operation(), Bag | OneAndOnly) => inner,
        _ => std::slice::from_ref(argument),
    });
    let attribute = operands.clone().find_map(Expr::attribute).map(|used| &used.attribute);
    let comparison = |operand: &'a Expr| {
        Some(Comparison { attribute: attribute?, text: plain_text(operand.constant()?)?, span: operand.span })
    };
    operands.filter_map(comparison).collect()
}

fn plain_text(value: &Value) -> Option<&str> {
    value.as_text().filter(|_| matches!(value, Value::String(_) | Value::AnyUri(_)))
}

fn comparisons(node: &Node) -> impl Iterator<Item = Comparison<'_>> {
    let equalities = node.target.matches().filter(|(_, test)| test.function.operation() == Operation::Equal);
    let in_target = equalities.filter_map(|(_, Match { attribute, value, value_span, .. })| {
        Some(Comparison { attribute: &attribute.attribute, text: plain_text(value)?, span: *value_span })
    });
    in_target.chain(node.parts().flat_map(|part| match &part.kind {
        ExprKind::Apply(function, arguments) => compared_in(function, arguments),
        _ => Vec::new(),
    }))
}

fn looks_like_pattern(text: &str) -> bool {
    [".*", ".+", "[0-9]", "[a-z]", "\\d+", "\\w+"].iter().any(|sign| text.contains(sign))
        || text.ends_with("/*")
        || (text.starts_with('^') && text.ends_with('$'))
}

fn is_placeholder(text: &str) -> bool {
    let is_bracketed_capitals = text.strip_circumfix('[', ']');
    [("${", "}"), ("{{", "}}")]
        .iter()
        .any(|(open, close)| text.split_once(open).is_some_and(|(_, rest)| rest.contains(close)))
        || is_bracketed_capitals.is_some_and(|name| {
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        })
}

impl Lints<'_> {
    /// Each distinct attribute is judged once, where it is first used.
    pub(super) fn attribute_spellings(&mut self) {
        let (mut seen, mut first_with_id, mut prefixes) =
            (HashSet::default(), HashMap::default(), HashSet::default());
        for (_, node) in self.policy.nodes() {
            let in_target =
                node.target.matches().map(|(_, test)| (&test.attribute.attribute, test.attribute_span));
            let elsewhere = node.parts().filter_map(|part| Some((&part.attribute()?.attribute, part.span)));
            for (attribute, span) in
                in_target.chain(elsewhere).filter(|(attribute, _)| seen.insert(*attribute))
            {
                if let Some(path) = &attribute.selector {
                    self.path(path, span, &mut prefixes);
                } else {
                    let (first, first_span) =
                        *first_with_id.entry(attribute.name.id().to_lowercase()).or_insert((attribute, span));
                    self.inconsistent_attribute((attribute, span), (first, first_span));
                }
            }
            for part in node.parts() {
                if let ExprKind::Value(Value::XPath(path)) = &part.kind {
                    self.path(path, part.span, &mut prefixes);
                }
            }
        }
    }

    fn inconsistent_attribute(
        &mut self,
        (this, span): (&Attribute, Span),
        (first, first_span): (&Attribute, Span),
    ) {
        let (id, category, first_category) = (this.name.id(), this.name.category(), first.name.category());
        // The standard has several kinds of subject, which are meant to share their ids.
        let are_subjects = [category, first_category]
            .iter()
            .all(|name| name.starts_with("urn:oasis:names:tc:xacml:1.0:subject-category:"));
        let (code, here, there) = if id != first.name.id() {
            ("letter-case", format!("spelt {id:?}"), format!("{:?}", first.name.id()))
        } else if category != first_category && !are_subjects {
            let names = [category, first_category];
            let [here, there] = if short_category(category) == short_category(first_category) {
                names
            } else {
                names.map(short_category)
            };
            ("mixed-categories", format!("in the category {here}"), format!("in {there}"))
        } else if this.data_type != first.data_type {
            ("mixed-types", format!("of type {}", this.data_type), format!("of type {}", first.data_type))
        } else {
            return;
        };
        let message =
            format!("the attribute {id} is {here} here, but {there} {}", self.whereabouts(first_span, span));
        let help = "they are two attributes, and a request that gives one lacks the other; write them alike";
        self.warn(span, code, message, help);
    }

    /// `reported` holds the unbound prefixes met so far.
    fn path(&mut self, path: &XPathValue, span: Span, reported: &mut HashSet<String>) {
        if let Some(fault) = crate::xpath::fault(path) {
            let message = format!("the XPath {:?} cannot be evaluated: {fault}", path.path);
            let help = "it is Indeterminate whenever there is content; correct the path";
            return self.warn(span, "invalid-xpath", message, help);
        }
        for prefix in
            crate::xpath::unbound_prefixes(path).filter(|prefix| reported.insert((*prefix).to_owned()))
        {
            let message =
                format!("the prefix {prefix} is not declared, so it means whatever it does in each request");
            let help = format!("other engines may refuse it; add xmlns:{prefix}=\"…\" to the policy");
            self.warn(span, "unbound-prefix", message, help);
        }
    }

    /// Each distinct value of an attribute is judged once, where it is first used.
    pub(super) fn value_spellings(&mut self) {
        let (mut seen, mut first_alike) = (HashSet::default(), HashMap::default());
        for Comparison { attribute, text, span } in
            self.policy.nodes().flat_map(|(_, node)| comparisons(node))
        {
            if !seen.insert((Arc::as_ptr(attribute), text)) {
                continue;
            }
            let (first, first_span) =
                *first_alike.entry((&attribute.name, text.to_lowercase())).or_insert((text, span));
            if first != text {
                let message = format!(
                    "{attribute} is compared with {text:?} here, but with {first:?} {}",
                    self.whereabouts(first_span, span)
                );
                let help = "letter case counts; write them alike, or use string-equal-ignore-case";
                self.warn(span, "letter-case", message, help);
            }
            if is_placeholder(text) {
                let message = format!("{text:?} looks like a template's placeholder");
                self.warn(span, "placeholder", message, "fill it in before the policy is used");
            } else if looks_like_pattern(text) {
                let message =
                    format!("{text:?} looks like a pattern, but {attribute} must equal it letter for letter");
                let help = format!("to match a pattern, use {}-regexp-match", attribute.data_type);
                self.warn(span, "pattern-under-equal", message, help);
            } else if text.trim_ascii() != text {
                let message =
                    format!("the white space around {text:?} counts when it is compared with {attribute}");
                self.warn(span, "padded-value", message, "write the value directly between its tags");
            }
        }
    }
}
