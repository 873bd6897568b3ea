//! Requests written as `name: value`, whose values may be expressions.

use std::sync::Arc;

use crsr_xacml::eval::Context;
use crsr_xacml::model::Attribute;
use crsr_xacml::suite::{Bags, Column, read_value};
use crsr_xacml::value::DateTime;
use crsr_xacml::{DataType, Diagnostic, Environment, Request, Result};
use smallvec::SmallVec;

use crate::expr::{Env, Expr, Scope};
use crate::policies::Policies;
use crate::value::Value;
use crate::yaml::{Entry, Node};

/// Attributes, each with the expression that gives its bag.
#[derive(Clone, Debug, Default)]
pub struct RequestForm {
    fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// What the name means to each policy; none for one that does not read it.
    columns: Arc<[Option<Column>]>,
    pub value: Expr,
    /// Whether the bag may hold other values too.
    pub is_open: bool,
}

/// The instant that `text` spells.
pub(crate) fn instant(text: &str) -> Result<DateTime> {
    match read_value(&DataType::DateTime, text)? {
        crsr_xacml::Value::DateTime(instant) => Ok(instant),
        other => Err(Diagnostic::error("invalid-value", format!("{other} is not a date and time"))),
    }
}

/// Gives each of `clocks` that `request` lacks its value at `now`.
pub(crate) fn state_time(request: &mut Request, clocks: &[Arc<Attribute>], now: DateTime) {
    for clock in clocks {
        if request.bag(clock).is_empty() {
            let (empty, environment) = (Request::default(), Environment::at(now));
            let values = Context::new(&empty, &environment).bag(clock).unwrap_or_default();
            values.iter().for_each(|value| request.add(clock, value.clone()));
        }
    }
}

/// What the key of `entry` means to each policy. At least one must read it.
pub(crate) fn columns(entry: &Entry, policies: &Policies) -> Result<Arc<[Option<Column>]>> {
    let found: Vec<_> = policies.all().iter().map(|loaded| loaded.vocabulary.column(&entry.name)).collect();
    let is_ambiguous = |error: &&Diagnostic| error.code() == "ambiguous-attribute";
    let mut errors = found.iter().filter_map(|column| column.as_ref().err());
    let error = if found.iter().any(Result::is_ok) { errors.find(is_ambiguous) } else { errors.next() };
    match error {
        Some(error) => Err(entry.key.at.locate(error.clone())),
        None => Ok(found.into_iter().map(Result::ok).collect()),
    }
}

impl Field {
    fn read(entry: &Entry, scope: &Scope, policies: &Policies) -> Result<Self> {
        let included = match entry.value.entries() {
            Ok([only]) if &*only.name == "includes" => Some(&only.value),
            Ok([first, ..]) => {
                return Err(first.key.at.unknown("unknown-key", "key", &first.name, ["includes"]));
            }
            _ => None,
        };
        let value = Expr::template(included.unwrap_or(&entry.value), scope)?;
        let field = Self { columns: columns(entry, policies)?, value, is_open: included.is_some() };
        if let Some(constant) = field.value.constant() {
            (0..field.columns.len())
                .try_for_each(|policy| field.add(policy, constant, &mut Bags::default()))?;
        }
        Ok(field)
    }

    fn attributes(&self) -> impl Iterator<Item = &Arc<Attribute>> {
        self.columns.iter().flatten().flat_map(Column::attributes)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.attributes().any(|mine| other.attributes().any(|theirs| mine == theirs))
    }

    /// Adds `value`, which is one value, a list of them or null, as the policy with this index reads it.
    pub fn add<'a>(&'a self, policy: usize, value: &Value, bags: &mut Bags<'a>) -> Result<()> {
        let (Some(column), at) = (&self.columns[policy], self.value.at()) else { return Ok(()) };
        let texts: Option<SmallVec<_, 4>> = value.items().iter().map(Value::text).collect();
        let added = match (value, texts) {
            // Read as a cell, which refuses the `TRUE` that a spreadsheet makes of the string `true`.
            (Value::Spelt(spelt), _) => column.read(&spelt.1, bags),
            (_, Some(texts)) => column.read_each(texts.iter().map(|text| &**text), bags),
            // Values with parts, such as XPath expressions, are written as in the JSON Profile.
            (Value::List(items), None) if items.iter().all(|item| matches!(item, Value::Map(_))) => {
                column.read(&serde_json::json!(value).to_string(), bags)
            }
            _ => Err(Diagnostic::error("wrong-type", format!("an attribute cannot be {value}"))
                .with_help("give a value or a list of values")),
        };
        added.map_err(|error| at.locate(error))
    }
}

impl RequestForm {
    /// Reads a mapping of attributes to values.
    pub fn read(node: &Node, scope: &Scope, policies: &Policies) -> Result<Self> {
        Self::read_open(node, scope, policies)?.closed()
    }

    /// The same, but a value may say `includes`.
    pub(crate) fn read_open(node: &Node, scope: &Scope, policies: &Policies) -> Result<Self> {
        if policies.all().is_empty() {
            let error = node.at.error("no-policy", "there is no policy to ask");
            return Err(error.with_help("add `policy: FILE` at the top"));
        }
        let mut fields = Vec::<Field>::new();
        for entry in node.entries()? {
            let field = Field::read(entry, scope, policies)?;
            if fields.iter().any(|held| held.overlaps(&field)) {
                let message = format!("`{}` is a second name for an attribute above", entry.name);
                let error = entry.key.at.error("duplicate-key", message);
                return Err(error.with_help("give all its values in one list"));
            }
            fields.push(field);
        }
        policies.add_header(node.entries()?.iter().map(|entry| entry.name.to_string()).collect());
        Ok(Self { fields })
    }

    /// Refuses `includes`, which one request cannot mean.
    pub(crate) fn closed(self) -> Result<Self> {
        let Some(open) = self.fields.iter().find(|field| field.is_open) else { return Ok(self) };
        Err(open
            .value
            .at()
            .error("wrong-shape", "`includes` is only for `always`")
            .with_help("list the values"))
    }

    /// These attributes, and then those of `inherited` that are not among them.
    pub(crate) fn over(mut self, inherited: Self) -> Self {
        let inherited = inherited.without(&self);
        self.fields.extend(inherited.fields);
        self
    }

    /// These attributes but those of `other`.
    pub(crate) fn without(mut self, other: &Self) -> Self {
        self.fields.retain(|field| !other.fields.iter().any(|theirs| theirs.overlaps(field)));
        self
    }

    pub(crate) fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.fields.iter().map(|field| &field.value)
    }

    /// The value of each attribute.
    #[inline]
    pub fn values(&self, env: Env<'_>) -> Result<SmallVec<Value, 6>> {
        self.fields.iter().map(|field| field.value.value(env)).collect()
    }

    pub(crate) fn add<'a>(&'a self, policy: usize, values: &[Value], bags: &mut Bags<'a>) -> Result<()> {
        self.fields.iter().zip(values).try_for_each(|(field, value)| field.add(policy, value, bags))
    }

    /// The request with these [values](Self::values), for the policy with this index.
    pub fn request(&self, policy: usize, values: &[Value]) -> Result<Request> {
        let mut bags = Bags::default();
        self.add(policy, values, &mut bags)?;
        bags.into_request()
    }
}
