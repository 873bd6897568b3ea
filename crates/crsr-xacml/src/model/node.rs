//! Policy sets, policies and rules.

use std::fmt;
use std::ops::Not;
use std::sync::Arc;

use super::{AttributeUse, Expr, Target, Variable};
use crate::combine::Algorithm;
use crate::diagnostic::Diagnostic;
use crate::logic::OnError;
use crate::source::Span;

/// Index of a node in its [`Policy`](super::Policy).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    /// The root of every policy.
    pub const ROOT: Self = Self(0);

    /// The id as an index into a table with a row for each node.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The XACML version that an element was written in, and whose meaning it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dialect {
    /// XACML 1.0 and 1.1.
    V1,
    /// XACML 2.0.
    V2,
    /// XACML 3.0.
    V3,
}

impl Dialect {
    /// How a target joins its AnyOfs.
    pub fn target_errors(self) -> OnError {
        if self == Self::V3 { OnError::Masked } else { OnError::Wins }
    }
}

/// What a rule gives when it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum Effect {
    Permit,
    Deny,
}

impl Not for Effect {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Permit { Self::Deny } else { Self::Permit }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Permit { "Permit" } else { "Deny" })
    }
}

/// Whether a group holds rules or policies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum Level {
    Policy,
    PolicySet,
}

/// A policy set, policy or rule.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its PolicySetId, PolicyId or RuleId, which need not be unique.
    pub id: Arc<str>,
    /// The version that it was written in.
    pub dialect: Dialect,
    /// The element; [`Span::NONE`] for the set that joins a folder of policies.
    pub span: Span,
    /// When it applies.
    pub target: Target,
    /// Its obligations, then its advice.
    pub directives: Vec<Directive>,
    /// What is particular to its kind.
    pub body: Body,
}

/// What is particular to a kind of node.
#[derive(Clone, Debug)]
pub enum Body {
    /// A rule.
    Rule(Rule),
    /// A policy or policy set.
    Group(Group),
    /// A reference that could not be used. It is Indeterminate if it is reached.
    Broken(Diagnostic),
}

/// What only a rule has.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its effect.
    pub effect: Effect,
    /// Its Boolean condition.
    pub condition: Option<Expr>,
    /// The `<Condition>` element. In XACML 1.x it is also the expression's own element.
    pub condition_span: Span,
}

/// What only a policy or policy set has.
#[derive(Clone, Debug)]
pub struct Group {
    /// Which of the two it is.
    pub level: Level,
    /// Its Version.
    pub version: Arc<str>,
    /// How its children are combined.
    pub algorithm: Algorithm,
    /// Its rules or policies, in order.
    pub children: Arc<[Child]>,
    /// Its variable definitions, in document order.
    pub variables: Vec<Arc<Variable>>,
}

/// One use of a node.
#[derive(Clone, Copy, Debug)]
pub struct Child {
    /// The node.
    pub node: NodeId,
    /// The element in the parent: the node's own, or the reference to it.
    pub span: Span,
}

/// Whether the enforcement point must or may act on a directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum DirectiveKind {
    Obligation,
    Advice,
}

impl fmt::Display for DirectiveKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Obligation { "obligation" } else { "advice" })
    }
}

/// An obligation or advice expression.
#[derive(Clone, Debug)]
pub struct Directive {
    /// Which of the two it is.
    pub kind: DirectiveKind,
    /// Its ObligationId or AdviceId.
    pub id: Arc<str>,
    /// The decision that it goes with.
    pub effect: Effect,
    /// What it carries.
    pub assignments: Arc<[Assignment]>,
    /// The element.
    pub span: Span,
}

/// An attribute assignment expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assignment {
    /// The AttributeId.
    pub id: Arc<str>,
    /// The Category.
    pub category: Option<Arc<str>>,
    /// The Issuer.
    pub issuer: Option<Arc<str>>,
    /// One value, or a bag that gives an assignment for each of its values.
    pub expr: Expr,
}

impl Node {
    /// Its rule part, if it is a rule.
    #[inline]
    pub fn rule(&self) -> Option<&Rule> {
        if let Body::Rule(rule) = &self.body { Some(rule) } else { None }
    }

    /// Its condition, if it is a rule that has one.
    pub fn condition(&self) -> Option<&Expr> {
        self.rule()?.condition.as_ref()
    }

    /// Its group part, if it is a policy or policy set.
    #[inline]
    pub fn group(&self) -> Option<&Group> {
        if let Body::Group(group) = &self.body { Some(group) } else { None }
    }

    /// Its children; none for a rule.
    pub fn children(&self) -> &[Child] {
        self.group().map_or(&[], |group| &group.children)
    }

    /// The name of its element.
    pub fn element(&self) -> &'static str {
        match &self.body {
            Body::Rule(_) => "Rule",
            Body::Group(Group { level: Level::Policy, .. }) => "Policy",
            Body::Group(_) => "PolicySet",
            Body::Broken(_) => "Reference",
        }
    }

    /// The expressions written in this node itself: variable definitions, condition, assignments.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let variables =
            self.group().into_iter().flat_map(|group| &group.variables).map(|variable| variable.expr());
        let assignments = self.directives.iter().flat_map(|directive| directive.assignments.iter());
        variables.chain(self.condition()).chain(assignments.map(|a| &a.expr))
    }

    /// Those expressions, and all that is written inside them.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        self.expressions().flat_map(Expr::parts)
    }

    /// Calls `visit` for each designator and selector written in this node itself.
    pub fn visit_attributes<'a>(&'a self, visit: &mut impl FnMut(&'a AttributeUse)) {
        self.target.matches().for_each(|(_, test)| visit(&test.attribute));
        self.parts().filter_map(Expr::attribute).for_each(visit);
    }
}

/// Its kind and id: `Rule nurses-read`.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.element(), self.id)
    }
}
