//! Hashes of what an element says, the same on every machine and in every run.
//!
//! Ids are made of them, so they depend on nothing outside the element: not on its position, its
//! layout, or the definitions of the variables that it names.

use crsr_xacml::Value;
use crsr_xacml::model::{AttributeUse, Body, Expr, ExprKind, Node};
use crsr_xacml::value::Key;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A hash that more can be added to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint(pub u64);

impl Fingerprint {
    fn bytes(self, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, self.0))
    }

    pub fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes())
    }

    #[inline]
    pub fn number(self, number: impl Into<u64>) -> Self {
        Self(xxh3_64_with_seed(&number.into().to_le_bytes(), self.0))
    }

    pub fn numbers(self, numbers: &[u32]) -> Self {
        numbers.iter().fold(self, |print, &number| print.number(number))
    }

    fn value(self, value: &Value) -> Self {
        match value.key() {
            Key::Bytes(bytes) => self.bytes(bytes),
            Key::Number(number) => self.bytes(&number.to_le_bytes()),
        }
    }

    fn attribute(self, used: &AttributeUse) -> Self {
        let attribute = &used.attribute;
        let named = self.text(attribute.name.category()).text(attribute.name.id());
        attribute.issuer.as_deref().map_or(named, |issuer| named.text(issuer)).number(used.must_be_present)
    }

    pub fn expr(self, expr: &Expr) -> Self {
        expr.parts().fold(self, |print, part| match &part.kind {
            ExprKind::Value(value) => print.value(value),
            ExprKind::Attribute(used) => print.attribute(used),
            ExprKind::Variable(variable) => print.text("$").text(&variable.id),
            ExprKind::Function(function) => print.text(function.name()),
            ExprKind::Apply(function, arguments) => {
                print.text(function.name()).number(arguments.len() as u64)
            }
        })
    }

    /// Adds all of `node` but its children and variable definitions.
    pub fn node(self, node: &Node) -> Self {
        let mut print = self.text(&node.id);
        for (at, test) in node.target.matches() {
            print = print.number(u64::from(at.any_of) << 32 | u64::from(at.all_of));
            print = print.text(test.function.name()).value(&test.value).attribute(&test.attribute);
        }
        for directive in &node.directives {
            print = print.text(&directive.id).numbers(&[directive.kind as u32, directive.effect as u32]);
            print = directive.assignments.iter().fold(print, |print, a| print.text(&a.id).expr(&a.expr));
        }
        match &node.body {
            Body::Rule(rule) => rule.condition.iter().fold(print.number(rule.effect as u32), Self::expr),
            Body::Group(group) => print.text(group.algorithm.name()),
            Body::Broken(_) => print,
        }
    }
}
