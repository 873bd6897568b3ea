//! The rows that a scenario runs for: every combination of its table, its `each` lists and its boundaries.

use std::path::PathBuf;
use std::sync::Arc;

use compact_str::{CompactString, format_compact};
use crsr_xacml::suite::{Table, fold_name, read_value};
use crsr_xacml::{DataType, Diagnostic, Place, Result};
use itertools::Itertools;

use super::boundaries::Boundaries;
use crate::expr::{Env, Expr, Scope};
use crate::model::{Model, Type};
use crate::value::Value;
use crate::yaml::{At, Content, Fields, Node};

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
    lines: Option<(PathBuf, Vec<usize>)>,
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
            each.push((
                entry.name.clone(),
                scope.shadow(&entry.name, &entry.key.at)?,
                Expr::template(&entry.value, &outer)?,
            ));
        }
        let boundaries = fields.read("boundaries", |node| Boundaries::read(node, model, scope))?;
        if fields.get("columns").is_some() {
            fields.require("table")?;
        }
        let table = fields.read("table", |node| match node.content {
            Content::List(_) => read_inline(node, fields, model, scope),
            _ => read_file(node, fields, model, scope),
        })?;
        if let Some(node) =
            fields.get("table").filter(|_| table.as_ref().is_some_and(|table| table.labels.is_empty()))
        {
            return Err(node
                .at
                .error("empty-table", "the table has no rows")
                .with_help("add a row below its header"));
        }
        Ok(Self { table: table.map(Arc::new), each, boundaries })
    }

    /// The rows, given the state and variables that the scenario starts from; none if it runs just once.
    pub fn rows(&self, model: &Model, env: Env<'_>, at: &At) -> Result<Option<Rows>> {
        let mut axes = Vec::from_iter(self.table.clone());
        for (name, slot, values) in &self.each {
            let cells = values.value(env)?.items().to_vec();
            if cells.is_empty() {
                return Err(values
                    .at()
                    .error("empty-table", format!("`{name}` has no values, so nothing would run")));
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

/// A table being filled.
struct Sheet {
    axis: Axis,
    names: Vec<String>,
    types: Vec<Option<Type>>,
    id: Option<usize>,
    lines: Vec<usize>,
}

impl Sheet {
    fn new(
        names: Vec<String>,
        at: &At,
        fields: Fields<'_>,
        model: &Model,
        scope: &mut Scope,
    ) -> Result<Self> {
        if let Some(name) =
            names.iter().filter(|name| !name.is_empty()).duplicates_by(|name| fold_name(name)).next()
        {
            return Err(at
                .error("duplicate-name", format!("the table has two columns called `{name}`"))
                .with_help("rename one"));
        }
        let position = |wanted: &str| names.iter().position(|name| fold_name(name) == fold_name(wanted));
        let mut types = vec![None; names.len()];
        for entry in fields.entries("columns")? {
            let missing = || {
                entry.key.at.unknown(
                    "missing-column",
                    "column",
                    &entry.name,
                    names.iter().map(String::as_str),
                )
            };
            types[position(&entry.name).ok_or_else(missing)?] = Some(model.types.read(&entry.value, scope)?);
        }
        let slots = names.iter().map(|name| scope.add_column(name, at)).collect::<Result<_>>()?;
        Ok(Self { axis: Axis::new(slots), id: position("id"), names, types, lines: Vec::new() })
    }

    fn push(&mut self, cells: impl Iterator<Item = Value>, line: usize) -> Result<()> {
        let start = self.axis.cells.len();
        for ((value, kind), name) in cells.zip(&self.types).zip(&self.names) {
            let Some(kind) = kind.as_ref().filter(|_| value != Value::Null) else {
                self.axis.cells.push(value);
                continue;
            };
            let wrong = || {
                Diagnostic::error("wrong-type", format!("`{name}` cannot be {value}"))
                    .with_help(kind.hint(&value))
            };
            self.axis.cells.push(kind.admit(&value).ok_or_else(wrong)?);
        }
        let id = self.id.and_then(|id| self.axis.cells[start + id].text());
        self.axis.labels.push(id.map_or_else(|| format_compact!("line {line}"), CompactString::from));
        self.lines.push(line);
        Ok(())
    }

    fn finish(self, path: PathBuf) -> Axis {
        Axis { lines: Some((path, self.lines)), ..self.axis }
    }
}

fn read_file(node: &Node, fields: Fields<'_>, model: &Model, scope: &mut Scope) -> Result<Axis> {
    let (path, mut words) = (node.path()?, foldhash::HashSet::from_iter(["id".to_owned()]));
    collect_words(fields.node, &mut words);
    let mut table = Table::open(&path, |name| words.contains(&fold_name(name)))?;
    let names: Vec<String> = table.header().cells().map(str::to_owned).collect();
    let (width, mut sheet) = (names.len(), Sheet::new(names, &node.at, fields, model, scope)?);
    while let Some(row) = table.next().transpose()? {
        let cells = (0..width).map(|column| cell(row.cell(column)));
        sheet.push(cells, row.line()).map_err(|error| error.at_place(table.place(&row)))?;
    }
    Ok(sheet.finish(path))
}

/// The words of a scenario's expressions, which tell its table's header from a title above that.
fn collect_words(node: &Node, words: &mut foldhash::HashSet<String>) {
    match &node.content {
        Content::Scalar { text, .. } if text.starts_with('$') || text.contains(['=', '<', '>']) => {
            words.extend(
                text.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .filter(|word| !word.is_empty())
                    .map(fold_name),
            );
        }
        Content::List(items) => items.iter().for_each(|item| collect_words(item, words)),
        Content::Map(entries) => entries.iter().for_each(|entry| collect_words(&entry.value, words)),
        _ => {}
    }
}

/// Nothing, a list written as JSON, a number as people write one, or text.
fn cell(text: &str) -> Value {
    let json = || serde_json::from_str::<serde_json::Value>(text).ok().map(|json| Value::from(&json));
    let decimal = || read_value(&DataType::Double, text).ok().map(|number| Value::from(&number).spelt(text));
    match text.as_bytes() {
        [] => Some(Value::Null),
        [b'[', ..] => json(),
        [b'0'..=b'9' | b'-', ..] if text.contains(',') => decimal(),
        _ => None,
    }
    .unwrap_or_else(|| Value::infer(text))
}

fn read_inline(node: &Node, fields: Fields<'_>, model: &Model, scope: &mut Scope) -> Result<Axis> {
    let header = node.items().first().map_or(Ok(&[][..]), Node::entries)?;
    let names = || header.iter().map(|entry| &*entry.name);
    let mut sheet = Sheet::new(names().map(str::to_owned).collect(), &node.at, fields, model, scope)?;
    for row in node.items() {
        if let Some(entry) = row.entries()?.iter().find(|entry| !names().contains(&*entry.name)) {
            return Err(entry.key.at.unknown("missing-column", "column", &entry.name, names()));
        }
        let cells = names().map(|name| {
            Expr::template(Fields { node: row }.require(name)?, &model.scope)?.value(Env::default())
        });
        let cells: Vec<Value> = cells.collect::<Result<_>>()?;
        sheet.push(cells.into_iter(), row.at.place().line).map_err(|error| row.at.locate(error))?;
    }
    Ok(sheet.finish(node.at.place().path))
}
