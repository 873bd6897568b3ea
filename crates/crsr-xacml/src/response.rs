//! What a PDP answers.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;

use crate::model::{Attribute, DirectiveKind, Effect, Level};
use crate::request::RequestAttribute;
use crate::value::Value;

/// An authorization decision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[allow(missing_docs, reason = "the standard's own names")]
pub enum Decision {
    Permit,
    Deny,
    #[default]
    NotApplicable,
    Indeterminate,
}

impl Decision {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Permit, Self::Deny, Self::NotApplicable, Self::Indeterminate];

    /// The standard's spelling.
    pub fn name(self) -> &'static str {
        ["Permit", "Deny", "NotApplicable", "Indeterminate"][self as usize]
    }

    /// Reads a decision as people type it: in any letter case, and `not applicable` too.
    pub fn from_name(text: &str) -> Option<Self> {
        let letters =
            || text.bytes().filter(|byte| !b" \t\r\n-_".contains(byte)).map(|byte| byte.to_ascii_lowercase());
        Self::ALL
            .into_iter()
            .find(|known| letters().eq(known.name().bytes().map(|byte| byte.to_ascii_lowercase())))
    }
}

impl From<Effect> for Decision {
    fn from(effect: Effect) -> Self {
        if effect == Effect::Permit { Self::Permit } else { Self::Deny }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why something is Indeterminate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// An attribute that must be present is not. A response that was read may not say which.
    MissingAttribute(Option<Arc<Attribute>>),
    /// A value is not written as its type requires.
    SyntaxError(Arc<str>),
    /// Anything else.
    ProcessingError(Arc<str>),
}

impl Status {
    /// A processing error.
    pub fn processing(message: impl Into<Arc<str>>) -> Self {
        Self::ProcessingError(message.into())
    }

    /// The standard's status code.
    pub fn code(&self) -> &'static str {
        match self {
            Self::MissingAttribute(_) => "urn:oasis:names:tc:xacml:1.0:status:missing-attribute",
            Self::SyntaxError(_) => "urn:oasis:names:tc:xacml:1.0:status:syntax-error",
            Self::ProcessingError(_) => "urn:oasis:names:tc:xacml:1.0:status:processing-error",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingAttribute(Some(attribute)) => write!(f, "{attribute} must be present"),
            Self::MissingAttribute(None) => f.write_str("an attribute is missing"),
            Self::SyntaxError(message) | Self::ProcessingError(message) => f.write_str(message),
        }
    }
}

/// One value that an obligation or advice carries.
///
/// Equality ignores the prefixes in scope at an XPath, which a response need not repeat.
#[derive(Clone, Debug, Eq)]
pub struct Assigned {
    /// The AttributeId.
    pub id: Arc<str>,
    /// The Category.
    pub category: Option<Arc<str>>,
    /// The Issuer.
    pub issuer: Option<Arc<str>>,
    /// The value.
    pub value: Value,
}

impl PartialEq for Assigned {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.category, &self.issuer) == (&other.id, &other.category, &other.issuer)
            && match (&self.value, &other.value) {
                (Value::XPath(a), Value::XPath(b)) => (&a.path, &a.category) == (&b.path, &b.category),
                (a, b) => a == b,
            }
    }
}

impl Hash for Assigned {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.id, &self.value).hash(state);
    }
}

/// An obligation or advice as returned. Equality ignores the order of its assignments.
#[derive(Clone, Debug, Eq)]
pub struct Returned {
    /// Which of the two it is.
    pub kind: DirectiveKind,
    /// Its ObligationId or AdviceId.
    pub id: Arc<str>,
    /// What it carries.
    pub assignments: Vec<Assigned>,
}

impl PartialEq for Returned {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.id, self.assignments.len()) == (other.kind, &other.id, other.assignments.len())
            && (self.assignments == other.assignments
                || self.assignments.iter().counts() == other.assignments.iter().counts())
    }
}

/// For people: `obligation log(level = "high")`.
impl fmt::Display for Returned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.id)?;
        let assignments = self.assignments.iter().format_with(", ", |Assigned { id, value, .. }, write| {
            write(&format_args!("{} = {}", crate::names::last_part(id), value.quoted()))
        });
        if self.assignments.is_empty() { Ok(()) } else { write!(f, "({assignments})") }
    }
}

/// A policy or policy set that applied.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PolicyIdentifier {
    /// Which of the two it is.
    pub level: Level,
    /// Its id.
    pub id: Arc<str>,
    /// Its version.
    pub version: Arc<str>,
}

/// One `<Result>` of a response.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The decision.
    pub decision: Decision,
    /// Why it is Indeterminate.
    pub status: Option<Status>,
    /// Obligations and advice, in the order of evaluation.
    pub directives: Vec<Returned>,
    /// The request's attributes that asked to be repeated.
    pub attributes: Vec<RequestAttribute>,
    /// The policies that applied, if the request asked for them.
    pub policy_ids: Option<Vec<PolicyIdentifier>>,
}

/// For people: the decision, then each obligation and advice.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let with = if self.directives.is_empty() { "" } else { " with " };
        write!(f, "{}{with}{}", self.decision, self.directives.iter().format(", "))
    }
}

/// What counts when two outcomes are compared, from the least to the most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Compare {
    /// Permit or not.
    Permit,
    /// The decision.
    Decision,
    /// The decision, and the set of obligations and advice with their values.
    #[default]
    Response,
}

impl Compare {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Response, Self::Decision, Self::Permit];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["permit", "decision", "response"][self as usize]
    }

    /// Whether the two outcomes differ in what counts.
    pub fn differ(self, a: &Outcome, b: &Outcome) -> bool {
        let within = |a: &[Returned], b: &[Returned]| a.iter().all(|returned| b.contains(returned));
        match self {
            Self::Permit => (a.decision == Decision::Permit) != (b.decision == Decision::Permit),
            Self::Decision => a.decision != b.decision,
            Self::Response => {
                a.decision != b.decision
                    || !within(&a.directives, &b.directives)
                    || !within(&b.directives, &a.directives)
            }
        }
    }
}

/// The result that a test expects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectation {
    /// The result.
    pub outcome: Outcome,
    /// How much of it the test would notice: a table's `expect` column gives only the decision.
    pub checks: Compare,
}

impl Expectation {
    /// Expects a decision, and says nothing of obligations or advice.
    pub fn decision(decision: Decision) -> Self {
        Self { outcome: Outcome { decision, ..Outcome::default() }, checks: Compare::Decision }
    }

    /// Expects a whole response.
    pub fn response(outcome: Outcome) -> Self {
        Self { outcome, checks: Compare::Response }
    }

    /// Whether `actual` is as expected.
    pub fn is_met_by(&self, actual: &Outcome) -> bool {
        !self.checks.differ(&self.outcome, actual)
    }
}

/// A request in a suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// Its name in the suite.
    pub id: String,
    /// The request.
    pub request: crate::Request,
    /// Its expected result.
    pub expected: Option<Expectation>,
    /// Where it was read from.
    pub place: Option<crate::Place>,
}
