//! What a run asked of the policy under test, kept so that mutants can be put the same questions.

use crsr_xacml::Request;
use crsr_xacml::model::DirectiveKind;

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

#[derive(Clone, Debug)]
pub(crate) enum Question {
    /// A request that is the whole of its test, with the decisions that pass it.
    Alone {
        request: Request,
        expected: Expected,
        /// The kinds of directive of which any other set of ids fails it.
        named_kinds: Vec<DirectiveKind>,
        /// Whether it can fail in other ways, as on the value of an assignment.
        checks_more: bool,
    },
    /// A request whose response may matter to later steps.
    Step(Request),
    /// Rows that were not run.
    Rows(Box<Deferred>),
    Always(Box<Property>),
}
