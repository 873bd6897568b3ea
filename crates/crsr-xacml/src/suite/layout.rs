//! What each column of a table of requests is for.

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashSet;

use super::cell::{self, Bags, Column};
use super::stream::Stream;
use super::table::{Row, Shape, Table};
use super::vocabulary::{Vocabulary, fold_name};
use crate::diagnostic::{Diagnostic, Result};
use crate::message::decision;
use crate::request::Request;
use crate::response::Expectation;
use crate::source::Place;

/// The column names that never stand for an attribute.
pub(super) const RESERVED: [&str; 5] = ["id", "expect", "note", "comment", "description"];

/// Other words for them, which give way to an attribute.
const SYNONYMS: [(&str, &str); 4] =
    [("expected", "expect"), ("notes", "note"), ("comments", "note"), ("remarks", "note")];

pub(super) struct Layout {
    shape: Shape,
    /// The header of each column, and what it is for.
    columns: Vec<(String, Role)>,
    id: Option<usize>,
}

enum Role {
    Expect,
    Attribute(Column),
    /// A column without a header, which must stay empty.
    Unnamed,
    /// The id, and text for people.
    Text,
}

fn reserved(name: &str, vocabulary: &Vocabulary) -> Option<&'static str> {
    let folded = fold_name(name);
    let synonym = SYNONYMS.iter().find(|(word, _)| *word == folded && !vocabulary.knows(name));
    RESERVED.into_iter().find(|word| *word == folded).or(synonym.map(|(_, word)| *word))
}

impl Layout {
    pub fn new(stream: &Stream, vocabulary: &Vocabulary, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let table =
            Table::of_stream(stream, |name| reserved(name, vocabulary).is_some() || vocabulary.knows(name))?;
        let place = table.place(table.header());
        let mut layout = Self { shape: table.shape(), columns: Vec::new(), id: None };
        let (mut words, mut attributes) = (HashSet::default(), HashSet::default());
        for name in table.header().cells().map(cell::read_label) {
            let word = reserved(&name, vocabulary);
            let (role, warning) =
                role(&name, word, vocabulary).map_err(|error| error.at_place(place.clone()))?;
            warnings.extend(warning.map(|warning| warning.at_place(place.clone())));
            let is_repeat = match (&role, word) {
                (Role::Attribute(column), _) => {
                    !column.attributes().iter().all(|one| attributes.insert(one.clone()))
                }
                (_, Some(word @ ("id" | "expect"))) => !words.insert(word),
                _ => false,
            };
            if is_repeat {
                let message = format!("the column {name:?} repeats an earlier one");
                let help = "keep one; several values go in one cell, as [\"a\",\"b\"]";
                return Err(Diagnostic::error("repeated-column", message).with_help(help).at_place(place));
            }
            layout.id = layout.id.or((word == Some("id")).then_some(layout.columns.len()));
            layout.columns.push((name.into_owned(), role));
        }
        if attributes.is_empty() && layout.id.is_none() {
            let message = "no column names an attribute that the policy reads";
            let help = "start the table with a header such as id,role,expect";
            return Err(Diagnostic::error("unknown-attribute", message).with_help(help).at_place(place));
        }
        Ok(layout)
    }

    /// The headers of the columns that give attributes.
    pub fn names(&self) -> Vec<String> {
        let named = self.columns.iter().filter(|(_, role)| matches!(role, Role::Attribute(_)));
        named.map(|(name, _)| name.clone()).collect()
    }

    pub fn open(&self, stream: &Stream) -> Result<Table> {
        Table::with_shape(stream, self.shape)
    }

    pub fn stated_id<'a>(&self, row: &'a Row) -> Option<Cow<'a, str>> {
        Some(row.cell(self.id?)).filter(|id| !id.is_empty()).map(cell::read_label)
    }

    pub fn read(&self, row: &Row, path: &Path) -> Result<(Request, Option<Expectation>)> {
        let place = || Place { path: path.into(), line: row.line(), column: 1 };
        let (mut bags, mut expected) = (Bags::with_capacity(self.columns.len()), None);
        for (at, ((name, role), text)) in self.columns.iter().zip(row.cells()).enumerate() {
            let read = match role {
                _ if text.is_empty() => Ok(()),
                Role::Attribute(column) => column.read(text, &mut bags),
                Role::Expect => {
                    decision(text).map(|decision| expected = Some(Expectation::decision(decision)))
                }
                Role::Unnamed => {
                    Err(Diagnostic::error("unknown-attribute", format!("{text:?} has no header"))
                        .with_help("name the column after an attribute, or `id` or `note`"))
                }
                Role::Text => Ok(()),
            };
            read.map_err(|error| {
                let column = if name.is_empty() { (at + 1).to_string() } else { name.clone() };
                Diagnostic::error(error.code(), format!("in column {column}, {}", error.message()))
                    .with_help(error.help().unwrap_or_default())
                    .at_place(place())
            })?;
        }
        if let Some(id) = self.id.map(|at| row.cell(at)).filter(|id| expected.is_none() && cell::is_total(id))
        {
            let message = "this row looks like a spreadsheet's sums, not a request";
            let help = format!("remove it, or write its id as [{id:?}]");
            return Err(Diagnostic::error("total-row", message).with_help(help).at_place(place()));
        }
        Ok((bags.into_request().map_err(|error| error.at_place(place()))?, expected))
    }
}

/// What a column is for, with a warning if that may surprise.
fn role(name: &str, reserved: Option<&str>, vocabulary: &Vocabulary) -> Result<(Role, Option<Diagnostic>)> {
    let unused =
        |message: String, help: String| Some(Diagnostic::warning("unused-column", message).with_help(help));
    Ok(match (reserved, vocabulary.column(name)) {
        (Some("expect"), _) => (Role::Expect, None),
        (Some(word), Ok(column)) if word != "id" => {
            let help = format!("call it {} to give the attribute", vocabulary.name(&column.attributes()[0]));
            (Role::Text, unused(format!("the column {name:?} is for people, and gives no attribute"), help))
        }
        (Some(_), _) => (Role::Text, None),
        _ if name.is_empty() => (Role::Unnamed, None),
        (None, Ok(column)) => (Role::Attribute(column), None),
        (None, Err(error)) if vocabulary.is_foreign(name) => {
            (Role::Text, unused(error.message().to_owned(), "the column has no effect".to_owned()))
        }
        (None, Err(error)) => return Err(error),
    })
}
