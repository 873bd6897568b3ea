//! Targets. The sections and alternatives of XACML 1.x and 2.0 are AnyOfs and AllOfs here.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::AttributeUse;
use crate::function::Function;
use crate::source::Span;
use crate::value::Value;

/// A conjunction of [`AnyOf`]s; with none it matches every request.
#[derive(Clone, Debug)]
pub struct Target {
    /// What must all match.
    pub any_ofs: Vec<AnyOf>,
    /// The `<Target>` element, or [`Span::NONE`] if it was left out.
    pub span: Span,
}

/// A disjunction of one or more [`AllOf`]s.
#[derive(Clone, Debug)]
pub struct AnyOf {
    /// The alternatives.
    pub all_ofs: Vec<AllOf>,
    /// The element.
    pub span: Span,
}

/// A conjunction of one or more [`Match`]es.
#[derive(Clone, Debug)]
pub struct AllOf {
    /// What must all match.
    pub matches: Vec<Match>,
    /// The element.
    pub span: Span,
}

/// Whether `function(value, v)` holds for some value `v` of an attribute.
#[derive(Clone, Debug)]
pub struct Match {
    /// The MatchId.
    pub function: Function,
    /// The first argument.
    pub value: Value,
    /// Where the second argument comes from.
    pub attribute: AttributeUse,
    /// The element.
    pub span: Span,
    /// Its `<AttributeValue>` element.
    pub value_span: Span,
    /// Its designator or selector element.
    pub attribute_span: Span,
}

/// The position of a [`Match`] in its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MatchAt {
    /// Index of the AnyOf.
    pub any_of: u32,
    /// Index of the AllOf in it.
    pub all_of: u32,
    /// Index of the Match in that.
    pub index: u32,
}

impl Target {
    /// The target that matches every request.
    pub const ANY: Self = Self { any_ofs: Vec::new(), span: Span::NONE };

    /// A target that needs one of the inner lists of each outer list to match in full.
    pub fn new(any_ofs: impl IntoIterator<Item = Vec<Vec<Match>>>) -> Self {
        let span = Span::NONE;
        let any_of = |all_ofs: Vec<Vec<Match>>| AnyOf {
            all_ofs: all_ofs.into_iter().map(|matches| AllOf { matches, span }).collect(),
            span,
        };
        Self { any_ofs: any_ofs.into_iter().map(any_of).collect(), span }
    }

    /// Every Match, in document order.
    pub fn matches(&self) -> impl Iterator<Item = (MatchAt, &Match)> {
        (0..).zip(&self.any_ofs).flat_map(|(any_of, AnyOf { all_ofs, .. })| {
            (0..).zip(all_ofs).flat_map(move |(all_of, AllOf { matches, .. })| {
                (0..).zip(matches).map(move |(index, test)| (MatchAt { any_of, all_of, index }, test))
            })
        })
    }

    /// The Match at a position.
    pub fn at(&self, at: MatchAt) -> &Match {
        &self.any_ofs[at.any_of as usize].all_ofs[at.all_of as usize].matches[at.index as usize]
    }
}

impl Match {
    /// A Match that no file holds.
    pub fn new(function: Function, value: Value, attribute: AttributeUse) -> Self {
        Self {
            function,
            value,
            attribute,
            span: Span::NONE,
            value_span: Span::NONE,
            attribute_span: Span::NONE,
        }
    }
}

impl PartialEq for Match {
    fn eq(&self, other: &Self) -> bool {
        (&self.function, &self.value, &self.attribute) == (&other.function, &other.value, &other.attribute)
    }
}

impl Eq for Match {}

impl Hash for Match {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.function, &self.value, &self.attribute).hash(state);
    }
}

/// For people: `subject.role = "Nurse"`, or the function applied if it is not equality.
impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (attribute, value) = (&self.attribute.attribute, self.value.quoted());
        match self.function.operation() {
            crate::function::Operation::Equal => write!(f, "{attribute} = {value}"),
            _ => write!(f, "{}({value}, {attribute})", self.function),
        }
    }
}
