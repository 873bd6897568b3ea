//! Checks what a system does against its contracts: in a recorded trace, or [`Live`] under a suite.
//!
//! Both feed one checker a call at a time. It keeps each instance that exists, each scenario that is
//! open and a bounded number of findings, and nothing else of the calls that have passed.

mod asking;
mod checker;
mod event;
mod instance;
mod lapsed;
mod ledger;
mod live;
mod metric;
mod replay;
mod trace;
mod watch;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crsr_xacml::Place;
pub use live::Live;
pub use metric::Metric;
use serde::Serialize;
pub use trace::Reading;

use crate::binding::{Binding, Implementation};
use crate::contract::Tally;
use crate::value::Value;

/// What contracts need from outside their file.
#[derive(Clone, Copy, Default)]
pub struct Supplied<'a> {
    /// Values in place of those under `parameters`.
    pub parameters: &'a [(String, Value)],
    /// What answers the functions under `checks`.
    pub checks: Option<&'a Arc<Implementation>>,
}

/// How each clause fared, and what was measured.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Evaluation {
    /// The calls or events that were checked.
    pub events: u64,
    /// How many events had each name that the model does not know.
    pub ignored: BTreeMap<String, u64>,
    /// The instances of scenarios that were open at the end.
    pub open: usize,
    /// Every clause.
    pub clauses: Vec<Tally>,
    /// Every metric.
    pub metrics: Vec<Metric>,
    /// Each entry of `reports`, with its value.
    pub reports: Vec<(Arc<str>, Value)>,
    /// What each name was bound to, if an implementation ran.
    pub bindings: Vec<Binding>,
}

/// Where and when a call is: a line of a trace, or a step of a suite.
#[derive(Clone)]
struct Mark {
    file: Arc<Path>,
    line: usize,
    column: usize,
    /// In microseconds; 0 if no contract needs it.
    time: i64,
}

impl Mark {
    fn place(&self) -> Place {
        Place { path: self.file.to_path_buf(), line: self.line, column: self.column }
    }
}
