//! What one bit stands for, and what flipping it does.

use crsr_xacml::combine::Algorithm;
use crsr_xacml::edit::{Change, Edit};
use crsr_xacml::model::{MatchAt, NodeId};
use crsr_xacml::{Policy, Span};

/// The element that a bit stands for. Bits sort in the order of the vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bit {
    /// The policy set, policy or rule that holds it.
    pub node: NodeId,
    /// Which part of that it is.
    pub part: Part,
}

/// A part of a node that has a bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The combining algorithm: 1 where Permit wins, 0 where Deny does, else either.
    Combining,
    /// The effect: 1 for Permit.
    Effect,
    /// A Match of the target: 1 while it is there.
    Match(MatchAt),
    /// The condition: 1 while it is there.
    Condition,
}

impl Part {
    /// Its kind, in one word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Combining => "combining",
            Self::Effect => "effect",
            Self::Match(_) => "match",
            Self::Condition => "condition",
        }
    }
}

impl Bit {
    /// The edit that flipping it stands for; none for a bit that may be spelt either way.
    pub fn flip(self, policy: &Policy) -> Option<Edit> {
        let change = match self.part {
            Part::Combining => Change::SetAlgorithm(opposite(policy.node(self.node).group()?.algorithm)?),
            Part::Effect => Change::FlipEffect,
            Part::Match(at) => Change::RemoveMatch(at),
            Part::Condition => Change::SetCondition(None),
        };
        Some(Edit::Node(self.node, change))
    }

    /// Its element in the source.
    pub fn span(self, policy: &Policy) -> Span {
        let node = policy.node(self.node);
        match (self.part, node.rule()) {
            (Part::Match(at), _) => node.target.at(at).span,
            (Part::Condition, Some(rule)) => rule.condition_span,
            _ => node.span,
        }
    }

    /// What the policy says there: `first-applicable`, `Permit`, `subject.role = "Faculty"`.
    pub fn text(self, policy: &Policy) -> String {
        let node = policy.node(self.node);
        let text = match self.part {
            Part::Combining => node.group().map(|group| group.algorithm.to_string()),
            Part::Effect => node.rule().map(|rule| rule.effect.to_string()),
            Part::Match(at) => Some(node.target.at(at).to_string()),
            Part::Condition => node.condition().map(ToString::to_string),
        };
        text.unwrap_or_default()
    }
}

/// The algorithm of the same kind under which the other effect wins.
fn opposite(algorithm: Algorithm) -> Option<Algorithm> {
    match algorithm {
        Algorithm::Overrides(effect) => Some(Algorithm::Overrides(!effect)),
        Algorithm::LegacyRuleOverrides(effect) => Some(Algorithm::LegacyRuleOverrides(!effect)),
        Algorithm::LegacyPolicyOverrides(effect) => Some(Algorithm::LegacyPolicyOverrides(!effect)),
        Algorithm::Unless(effect) => Some(Algorithm::Unless(!effect)),
        Algorithm::FirstApplicable | Algorithm::OnlyOneApplicable => None,
    }
}
