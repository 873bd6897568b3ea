//! Reads a scenario's `table`, from a file or from the suite itself, into typed rows.

use std::path::PathBuf;

use compact_str::{CompactString, format_compact};
use crsr_xacml::suite::{Table, fold_name, read_value};
use crsr_xacml::{DataType, Result};
use itertools::Itertools;

use super::data::Axis;
use crate::expr::{Env, Expr, Scope};
use crate::model::{Model, Type};
use crate::value::Value;
use crate::yaml::{At, Content, Fields, Node, identifiers};

/// Reads the table at `node` of the scenario `fields`, and adds its columns to `scope`.
pub(super) fn read(node: &Node, fields: Fields<'_>, model: &Model, scope: &mut Scope) -> Result<Axis> {
    let table = match node.content {
        Content::List(_) => read_inline(node, fields, model, scope)?,
        _ => read_file(node, fields, model, scope)?,
    };
    if table.labels.is_empty() {
        let error = node.at.error("empty-table", "the table has no rows");
        return Err(error.with_help("add a row below its header"));
    }
    Ok(table)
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
            let error = at.error("duplicate-name", format!("the table has two columns called `{name}`"));
            return Err(error.with_help("rename one"));
        }
        let position = |wanted: &str| names.iter().position(|name| fold_name(name) == fold_name(wanted));
        let mut types = vec![None; names.len()];
        for entry in fields.entries("columns")? {
            let known = names.iter().map(String::as_str);
            let missing = || entry.key.at.unknown("missing-column", "column", &entry.name, known);
            types[position(&entry.name).ok_or_else(missing)?] = Some(model.types.read(&entry.value, scope)?);
        }
        let slots = names.iter().map(|name| scope.add_column(name, at)).collect::<Result<_>>()?;
        Ok(Self { axis: Axis::new(slots), id: position("id"), names, types, lines: Vec::new() })
    }

    fn push(&mut self, cells: impl Iterator<Item = Value>, line: usize) -> Result<()> {
        let start = self.axis.cells.len();
        for ((value, kind), name) in cells.zip(&self.types).zip(&self.names) {
            self.axis.cells.push(match kind {
                Some(kind) if value != Value::Null => kind.require(name, &value)?,
                _ => value,
            });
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
    let (path, words) = (node.path()?, words(fields.node));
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
fn words(scenario: &Node) -> foldhash::HashSet<String> {
    let mut words = foldhash::HashSet::from_iter(["id".to_owned()]);
    scenario.each_text(&mut |text| {
        if text.starts_with('$') || text.contains(['=', '<', '>']) {
            words.extend(identifiers(text).map(fold_name));
        }
    });
    words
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
        for entry in row.entries()? {
            entry.key.look_up("missing-column", "column", names())?;
        }
        let cells = names().map(|name| {
            Expr::template(Fields { node: row }.require(name)?, &model.scope)?.value(Env::default())
        });
        let cells: Vec<Value> = cells.collect::<Result<_>>()?;
        sheet.push(cells.into_iter(), row.at.place().line).map_err(|error| row.at.locate(error))?;
    }
    Ok(sheet.finish(node.at.place().path))
}
