//! The rows that a scenario runs for: every combination of its table, its `each` lists and its boundaries.

use std::path::PathBuf;
use std::sync::Arc;

use compact_str::{CompactString, format_compact};
use crsr_xacml::{Place, Result};
use itertools::Itertools;

use super::boundaries::Boundaries;
use super::table;
use crate::expr::{Env, Expr, Scope};
use crate::model::Model;
use crate::value::Value;
use crate::yaml::{At, Fields};

/// The most runs of one scenario.
const MAX_RUNS: usize = 10_000_000;

/// Rows of values for some variables.
#[derive(Debug, Default)]
pub(super) struct Axis {
    pub slots: Vec<usize>,
    /// Row after row.
    pub cells: Vec<Value>,
    pub labels: Vec<CompactString>,
    /// For a table, its file and the line of each row.
    pub lines: Option<(PathBuf, Vec<usize>)>,
}

impl Axis {
    pub fn new(slots: Vec<usize>) -> Self {
        Self { slots, ..Self::default() }
    }
}

/// Where a scenario's rows come from.
pub(crate) struct Data {
    table: Option<Arc<Axis>>,
    each: Vec<(Arc<str>, usize, Expr)>,
    boundaries: Option<Boundaries>,
}

/// The rows of one scenario.
#[derive(Clone, Debug)]
pub(crate) struct Rows(Vec<Arc<Axis>>);

impl Data {
    pub fn read(fields: Fields<'_>, model: &Model, scope: &mut Scope) -> Result<Self> {
        let outer = scope.clone();
        let mut each = Vec::new();
        for entry in fields.entries("each")? {
            let slot = scope.shadow(&entry.name, &entry.key.at)?;
            each.push((entry.name.clone(), slot, Expr::template(&entry.value, &outer)?));
        }
        let boundaries = fields.read("boundaries", |node| Boundaries::read(node, model, scope))?;
        if fields.get("columns").is_some() {
            fields.require("table")?;
        }
        let table = fields.read("table", |node| table::read(node, fields, model, scope))?;
        Ok(Self { table: table.map(Arc::new), each, boundaries })
    }

    /// The rows, given the state and variables that the scenario starts from; none if it runs just once.
    pub fn rows(&self, model: &Model, env: Env<'_>, at: &At) -> Result<Option<Rows>> {
        let mut axes = Vec::from_iter(self.table.clone());
        for (name, slot, values) in &self.each {
            let cells = values.value(env)?.items().to_vec();
            if cells.is_empty() {
                let message = format!("`{name}` has no values, so nothing would run");
                return Err(values.at().error("empty-table", message));
            }
            let labels = cells.iter().map(|value| format_compact!("{name}={}", value.label())).collect();
            axes.push(Arc::new(Axis { slots: vec![*slot], cells, labels, lines: None }));
        }
        if let Some(boundaries) = &self.boundaries {
            axes.push(Arc::new(boundaries.rows(model, env)?));
        }
        let rows = Rows(axes);
        if rows.count() > MAX_RUNS {
            let error = at.error("too-large", format!("this scenario would run more than {MAX_RUNS} times"));
            return Err(error.with_help("use `always` to cover every combination"));
        }
        Ok((!rows.0.is_empty()).then_some(rows))
    }
}

impl Rows {
    pub fn count(&self) -> usize {
        self.0.iter().fold(1, |count, axis| count.saturating_mul(axis.labels.len()))
    }

    /// Each axis with its row in the run `index`. The last axis changes fastest.
    fn positions(&self, index: usize) -> impl Iterator<Item = (&Axis, usize)> {
        self.0.iter().scan(self.count(), move |stride, axis| {
            *stride /= axis.labels.len();
            Some((&**axis, index / *stride % axis.labels.len()))
        })
    }

    /// The slots and values of a run.
    pub fn values(&self, index: usize) -> impl Iterator<Item = (usize, &Value)> {
        self.positions(index)
            .flat_map(|(axis, row)| axis.slots.iter().copied().zip(&axis.cells[row * axis.slots.len()..]))
    }

    pub fn label(&self, index: usize) -> CompactString {
        match &self.0[..] {
            [only] => only.labels[index].clone(),
            _ => {
                format_compact!("{}", self.positions(index).map(|(axis, row)| &axis.labels[row]).format(", "))
            }
        }
    }

    /// Where a run's row of the table is.
    pub fn place(&self, index: usize) -> Option<Place> {
        let (table, row) = self.positions(index).next()?;
        table.lines.as_ref().map(|(path, lines)| Place { path: path.clone(), line: lines[row], column: 1 })
    }
}
