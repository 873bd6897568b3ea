//! Suites: cases, scenarios and steps, checked against the model and the policy as they are read.
//!
//! A [`Suite`] that exists is consistent: every name in it is known, and every variable has a value
//! wherever it is used. Reading one starts no process and opens no connection.

mod boundaries;
mod data;
mod expect;
pub mod form;
mod read;
mod steps;
mod table;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use data::{Data, Rows};
pub(crate) use expect::{Expect, Expected, Returns, Unassignable};
pub use write::write_suite;

use crate::expr::Expr;
use crate::model::{Clause, Effect, Model};
use crate::request::RequestForm;
use crate::run::Criterion;
use crate::value::Map;
use crate::yaml::At;

/// The slot of the variable `decision`, which holds the latest one.
pub(crate) const DECISION: usize = 0;

/// A suite, ready to run.
pub struct Suite {
    /// Its file.
    pub path: PathBuf,
    /// Its model, which is empty if it names none. It holds the policies and the warnings.
    pub model: Model,
    pub(crate) root: Group,
    pub(crate) mocks: Vec<Mock>,
    pub(crate) halts: bool,
    pub(crate) is_detailed: bool,
    /// The criteria that it must meet, and where it says so.
    pub(crate) coverage: Vec<(Criterion, At)>,
}

/// A variable that lists the assignments of each discharge of an obligation.
pub(crate) struct Mock {
    pub slot: usize,
    pub obligation: String,
    pub declared: Map,
}

/// What a suite, a case and a scenario all have around their body.
pub(crate) struct Fixture {
    pub name: Arc<str>,
    pub at: At,
    pub setup: Vec<Step>,
    pub pre: Vec<Clause>,
    pub post: Vec<Clause>,
    pub cleanup: Vec<Step>,
}

/// The suite, or a case.
pub(crate) struct Group {
    pub fixture: Fixture,
    /// In the order in which they run.
    pub members: Vec<Member>,
    /// Whether each member starts where the one before it ended.
    pub in_sequence: bool,
}

pub(crate) enum Member {
    Case(Group),
    Scenario(Scenario),
}

impl Member {
    pub fn fixture(&self) -> &Fixture {
        match self {
            Self::Case(case) => &case.fixture,
            Self::Scenario(scenario) => &scenario.fixture,
        }
    }
}

pub(crate) struct Scenario {
    pub fixture: Fixture,
    pub data: Data,
    pub steps: Vec<Step>,
    /// The clauses, or kinds of clause, that its steps must break.
    pub violates: Vec<Arc<str>>,
}

impl Scenario {
    /// Whether any of its steps is parallel.
    pub fn has_branches(&self) -> bool {
        fn any(steps: &[Step]) -> bool {
            steps.iter().any(|step| match &step.action {
                Action::If(_, then, otherwise) => any(then) || any(otherwise),
                action => matches!(action, Action::Parallel(..)),
            })
        }
        any(&self.fixture.setup) || any(&self.steps) || any(&self.fixture.cleanup)
    }
}

pub(crate) struct Step {
    pub at: At,
    /// Its place in the list that has it, from 1. A story's steps share that of the reference.
    pub number: usize,
    pub action: Action,
}

impl Step {
    pub fn new(at: &At, action: Action) -> Self {
        Self { at: at.clone(), number: 1, action }
    }
}

pub(crate) enum Action {
    Request(RequestForm, Expect),
    Always(RequestForm, Expect),
    Call(Box<CallStep>),
    /// Clauses in order; the first that is true gives its verdict.
    Assert(Vec<(crate::run::Verdict, Expr)>),
    /// An expression, with what it must equal or lie within.
    Result(Expr, Vec<(Bound, Expr)>),
    Let(Vec<(usize, Expr)>),
    Set(Effect),
    Policy(usize),
    Now(Expr),
    If(Expr, Vec<Step>, Vec<Step>),
    /// The branches, and the slots of which each has its own copy.
    Parallel(Vec<Vec<Step>>, Vec<usize>),
}

pub(crate) struct CallStep {
    pub operation: usize,
    /// None if only one actor can call it.
    pub actor: Option<Expr>,
    pub inputs: Vec<Expr>,
    /// The slot of each output.
    pub outputs: Vec<usize>,
    /// Inherited attributes that the operation does not state.
    pub given: RequestForm,
    pub account: Option<Effect>,
    pub expect: Expect,
}

#[derive(Clone, Copy)]
pub(crate) enum Bound {
    Equals,
    AtMost,
    AtLeast,
}
