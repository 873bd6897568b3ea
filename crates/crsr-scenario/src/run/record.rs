//! What a run asked of the policy under test, kept so that mutants can be put the same questions.

use crsr_xacml::model::DirectiveKind;
use crsr_xacml::{Decision, Request};

use super::deferred::Deferred;
use super::prove::Property;
use crate::suite::Expected;

/// The questions of one test's own steps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Its position among its parent's members or rows.
    pub position: usize,
    pub asked: Vec<Question>,
}

/// What a test requires of a response. Requests with the same check are put to mutants together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Check {
    /// The decisions that pass it; none if only the one that the policy gives does.
    pub allowed: Option<Expected>,
    /// The kinds of directive of which any other set of ids fails it.
    pub kinds: Vec<DirectiveKind>,
}

impl Check {
    pub const NOTHING: Self = Self { allowed: Some(Expected::ANY), kinds: Vec::new() };
}

#[derive(Clone, Debug)]
pub(crate) enum Question {
    /// A request that is the whole of its test, which passes on this decision.
    Exact(Request, Decision),
    /// Any other request that is the whole of its test.
    Alone {
        request: Request,
        check: Check,
        /// Whether it can fail in other ways, as on the value of an assignment.
        checks_more: bool,
    },
    /// A request whose response may matter to later steps.
    Step(Request),
    /// Rows that were not run.
    Rows(Box<Deferred>),
    Always(Box<Property>),
}
