//! Writes cases as a table that reads back with the same meaning for the policy.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Column;
use super::cell::{Bags, write_cell, write_label};
use super::vocabulary::Vocabulary;
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Context, Environment};
use crate::model::Attribute;
use crate::request::Request;
use crate::response::Case;
use crate::value::Value;

/// The cases as CSV: `id`, a column for each attribute that one of them has, and `expect` if one has that.
///
/// Of an expected response only the decision is kept. It is an error if a request has Content that
/// matters to the policy and that cells cannot give.
pub fn write_table(vocabulary: &Vocabulary, cases: &[Case]) -> Result<String> {
    let mut columns = Columns::new(vocabulary);
    let rows = cases.iter().map(|case| columns.cells(&case.request).ok_or_else(|| needs_xml(case)));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let expects = cases.iter().any(|case| case.expected.is_some());
    let mut writer = csv::Writer::from_writer(Vec::new());
    let names = columns.used.values().map(|(name, _)| write_label(name));
    let header = ["id".to_owned()].into_iter().chain(names).chain(expects.then(|| "expect".to_owned()));
    let records = cases.iter().zip(rows).map(|(case, mut cells)| {
        let expected = case.expected.as_ref().map_or("", |expected| expected.outcome.decision.name());
        let cells = columns.used.keys().map(|rank| cells.remove(rank).unwrap_or_default());
        [write_label(&case.id)].into_iter().chain(cells).chain(expects.then(|| expected.to_owned())).collect()
    });
    let failed = |cause: &dyn std::error::Error| Diagnostic::error("io", cause.to_string());
    for record in [header.collect::<Vec<_>>()].into_iter().chain(records) {
        writer.write_record(record).map_err(|error| failed(&error))?;
    }
    String::from_utf8(writer.into_inner().map_err(|error| failed(&error))?).map_err(|error| failed(&error))
}

fn needs_xml(case: &Case) -> Diagnostic {
    Diagnostic::error("needs-content", format!("the request {} cannot be written as a row", case.id))
        .with_help("write the suite as XML or JSON, which can hold any Content")
}

/// The columns so far, ranked in the order in which the policy reads them.
struct Columns<'a> {
    vocabulary: &'a Vocabulary,
    selectors: Vec<&'a Attribute>,
    ranks: HashMap<Attribute, usize>,
    used: BTreeMap<usize, (String, Column)>,
}

impl<'a> Columns<'a> {
    fn new(vocabulary: &'a Vocabulary) -> Self {
        let attributes = || vocabulary.attributes().map(|attribute| &**attribute);
        let selectors = attributes().filter(|attribute| attribute.selector.is_some()).collect();
        Self { vocabulary, selectors, ranks: attributes().cloned().zip(0..).collect(), used: BTreeMap::new() }
    }

    fn rank(&mut self, attribute: &Attribute) -> Option<usize> {
        let next = self.ranks.len();
        let rank = *self.ranks.entry(attribute.clone()).or_insert(next);
        if !self.used.contains_key(&rank) {
            let name = self.vocabulary.name_with_category(attribute);
            let column = self.vocabulary.column(&name).ok()?;
            self.used.insert(rank, (name, column));
        }
        Some(rank)
    }

    /// The cells of a request by rank; none if they would not give the policy what the request does.
    fn cells(&mut self, request: &Request) -> Option<BTreeMap<usize, String>> {
        let mut bags = BTreeMap::<usize, Vec<Value>>::new();
        for held in request.attributes.iter().filter(|held| !held.values.is_empty()) {
            let designator = Attribute::designator(held.name.clone(), held.data_type.clone());
            let rank = self.rank(&Attribute { issuer: held.issuer.clone(), ..designator })?;
            bags.entry(rank).or_default().extend_from_slice(&held.values);
        }
        let selected = self.selected(request);
        for (at, values) in selected.iter().enumerate().filter(|_| !request.contents.is_empty()) {
            if let Some(values) = values.as_ref().filter(|values| !values.is_empty()) {
                bags.insert(self.rank(self.selectors[at])?, values.clone());
            }
        }
        let cells: BTreeMap<_, _> = bags.iter().map(|(&rank, bag)| (rank, write_cell(bag))).collect();
        if request.contents.is_empty() {
            return Some(cells);
        }
        let mut bags = Bags::default();
        cells.iter().try_for_each(|(rank, cell)| self.used[rank].1.read(cell, &mut bags)).ok()?;
        let read = bags.into_request().ok()?;
        let is_faithful = read.contents == request.contents
            || (!self.vocabulary.reads_nodes && self.selected(&read) == selected);
        is_faithful.then_some(cells)
    }

    /// What each selector finds; none where it fails.
    fn selected(&self, request: &Request) -> Vec<Option<Vec<Value>>> {
        let environment = Environment::default();
        let context = Context::new(request, &environment);
        self.selectors.iter().map(|selector| Some(context.bag(selector).ok()?.into_owned())).collect()
    }
}
