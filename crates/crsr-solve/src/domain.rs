//! What may be assumed of every request, read from a TOML file.
//!
//! A domain is one more wire, true of the requests that it admits, so the search needs to know
//! nothing else about it.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crsr_circuit::{Atom, Circuit, Gate, Lit, Test};
use crsr_xacml::eval::Context;
use crsr_xacml::function::Operation;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::Attribute;
use crsr_xacml::suite::{Bags, Column, Vocabulary};
use crsr_xacml::{Diagnostic, Environment, Policy, Request, Result, Source, Value, nearest};
use foldhash::HashMap;
use indexmap::IndexSet;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Answer, Settings, Solver};

const KEYS: [&str; 4] = ["required", "single", "values", "exclude"];
/// In `required` and `single`, every attribute that the policy reads.
const EVERY: &str = "*";

/// What may be assumed of every request. The default assumes nothing. Cloning is cheap.
#[derive(Clone)]
pub struct Domain {
    circuit: Arc<Circuit>,
    admitted: Lit,
}

impl Default for Domain {
    fn default() -> Self {
        Self { circuit: Arc::default(), admitted: Lit::TRUE }
    }
}

impl fmt::Debug for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.circuit.atoms().map(|(atom, _)| atom)).finish()
    }
}

impl Domain {
    /// Reads a domain file, whose names are those of the attributes that `policy` reads.
    pub fn from_file(path: impl AsRef<Path>, policy: &Policy) -> Result<Self> {
        Self::from_source(&Source::read(path.as_ref())?, &[policy])
    }

    /// Reads the text of a domain file, each of whose names at least one of `policies` reads.
    ///
    /// A domain that admits no request is refused, since under it anything could be proved.
    pub fn from_source(source: &Source, policies: &[&Policy]) -> Result<Self> {
        let vocabularies = policies.iter().map(|policy| Vocabulary::new(policy)).collect();
        let mut reader =
            Reader { source, policies, vocabularies, circuit: Circuit::default(), demands: Vec::new() };
        let table = DeTable::parse(source.text()).map_err(|error| {
            reader.invalid(
                error.message(),
                "a domain file is TOML, such as required = [\"role\"]",
                error.span().unwrap_or_default(),
            )
        })?;
        table
            .get_ref()
            .iter()
            .try_for_each(|(key, value)| reader.section(key.get_ref(), key.span(), value))?;
        let admitted = reader.circuit.all(&reader.demands);
        if Solver::new(&[], &Settings::default()).solve(&reader.circuit, admitted) == Answer::Impossible {
            let help = "some required attribute has no value left that is allowed and not excluded";
            return Err(reader.invalid("the domain admits no request at all", help, 0..0));
        }
        Ok(Self { circuit: Arc::new(reader.circuit), admitted })
    }

    /// Whether it assumes nothing.
    pub fn is_empty(&self) -> bool {
        self.admitted == Lit::TRUE
    }

    /// Whether `request` keeps to it.
    pub fn admits(&self, request: &Request) -> bool {
        if self.is_empty() {
            return true;
        }
        let environment = Environment::default();
        let context = Context::new(request, &environment);
        let mut values = Vec::with_capacity(self.circuit.gate_count());
        let value = |values: &[bool], wire: Lit| values[wire.gate()] != wire.is_negated();
        for gate in 0..self.circuit.gate_count() {
            values.push(match self.circuit.gate(gate) {
                Gate::False => false,
                Gate::Input(atom) => self.circuit.atom(atom).holds(&context),
                Gate::Select(condition, then, otherwise) => {
                    value(&values, if value(&values, condition) { then } else { otherwise })
                }
            });
        }
        value(&values, self.admitted)
    }

    /// The wire that is true of the requests that it admits.
    pub(crate) fn wire(&self) -> (&Circuit, Lit) {
        (&self.circuit, self.admitted)
    }
}

type Item<'i> = Spanned<DeValue<'i>>;

struct Reader<'a> {
    source: &'a Source,
    policies: &'a [&'a Policy],
    vocabularies: Vec<Vocabulary>,
    circuit: Circuit,
    /// What must all be true.
    demands: Vec<Lit>,
}

/// A list's items, or a lone item.
fn items<'v, 'i>(value: &'v Item<'i>) -> &'v [Item<'i>] {
    if let DeValue::Array(items) = value.get_ref() { items } else { std::slice::from_ref(value) }
}

impl Reader<'_> {
    fn invalid(&self, message: &str, help: &str, span: Range<usize>) -> Diagnostic {
        Diagnostic::error("invalid-domain", message).with_help(help).at(self.source, span)
    }

    fn section(&mut self, key: &str, span: Range<usize>, value: &Item<'_>) -> Result<()> {
        match key {
            "required" | "single" => {
                let size = if key == "required" { 1 } else { 2 };
                for readings in self.listed(value)? {
                    // A value of one type, or from one issuer, says nothing of the others.
                    let each: Vec<_> =
                        readings.iter().map(|one| self.circuit.has_at_least(one, size)).collect();
                    self.demands.push(self.circuit.any(&each).negated_if(size == 2));
                }
            }
            "values" => {
                for Entry { bags, span, .. } in self.entries(value, "")? {
                    for (attribute, allowed) in bags {
                        self.refuse_other_case(&attribute, &allowed, span.clone())?;
                        self.demands
                            .push(!self.circuit.input(Atom::Any(attribute, Test::NoneOf(allowed.into()))));
                    }
                }
            }
            "exclude" => items(value).iter().try_for_each(|table| self.exclusion(table))?,
            _ => {
                let help = nearest(key, KEYS).map_or(format!("the keys are {}", KEYS.join(", ")), |meant| {
                    format!("did you mean {meant}?")
                });
                return Err(self.invalid(&format!("a domain has no key {key:?}"), &help, span));
            }
        }
        Ok(())
    }

    /// A value typed in the wrong case would quietly make the rules that name it unreachable.
    fn refuse_other_case(&self, attribute: &Attribute, allowed: &[Value], span: Range<usize>) -> Result<()> {
        let nodes = self.policies.iter().flat_map(|policy| policy.nodes());
        let matches = nodes.flat_map(|(_, node)| node.target.matches()).map(|(_, test)| test);
        let equalled = matches.filter(|test| {
            test.function.operation() == Operation::Equal && *test.attribute.attribute == *attribute
        });
        let named: IndexSet<&Value> = equalled.map(|test| &test.value).collect();
        let folded =
            |value: &Value| if let Value::String(text) = value { Some(text.to_lowercase()) } else { None };
        let unnamed = allowed.iter().filter(|value| !named.contains(value));
        let typed: HashMap<_, _> = unnamed.filter_map(|value| Some((folded(value)?, value))).collect();
        let mut alike = named.iter().filter_map(|meant| Some((*meant, typed.get(&folded(meant)?)?)));
        alike.find(|(meant, _)| !allowed.contains(meant)).map_or(Ok(()), |(meant, typed)| {
            let message =
                format!("the policy has {}, not {}, and letter case counts", meant.quoted(), typed.quoted());
            Err(self.invalid(&message, "write it as the policy does, or list both", span))
        })
    }

    /// No request has all of these values together.
    fn exclusion(&mut self, table: &Item<'_>) -> Result<()> {
        let mut together = Vec::new();
        for entry in self.entries(table, "")? {
            let mut readings = Vec::new();
            for (attribute, values) in
                entry.bags.into_iter().filter(|(_, values)| values.len() == entry.count)
            {
                let each: Vec<Lit> = values
                    .into_iter()
                    .map(|value| self.circuit.input(Atom::Any(attribute.clone(), Test::Equal(value))))
                    .collect();
                readings.push(self.circuit.all(&each));
            }
            together.push(readings.into_iter().fold(Lit::FALSE, |any, next| self.circuit.or(any, next)));
        }
        if together.is_empty() {
            return Err(self.invalid(
                "this exclusion names no attribute",
                "list values that never occur together, or remove it",
                table.span(),
            ));
        }
        self.demands.push(!self.circuit.all(&together));
        Ok(())
    }

    /// The attributes that each of a list of names means.
    fn listed(&self, names: &Item<'_>) -> Result<Vec<Vec<Arc<Attribute>>>> {
        let mut attributes = Vec::new();
        for name in items(names) {
            match name.get_ref().as_str() {
                Some(EVERY) => attributes.extend(
                    self.vocabularies.iter().flat_map(Vocabulary::attributes).map(|one| vec![one.clone()]),
                ),
                Some(text) => attributes.push(self.readings(text, name.span())?.1),
                None => {
                    return Err(self.invalid(
                        "this is not the name of an attribute",
                        "write a list such as [\"role\", \"action-id\"]",
                        name.span(),
                    ));
                }
            }
        }
        Ok(attributes)
    }

    /// A name's column, and the attributes that it speaks of: without `@issuer`, the values of any issuer.
    fn readings(&self, name: &str, span: Range<usize>) -> Result<(Column, Vec<Arc<Attribute>>)> {
        if name.trim_end().ends_with('@') {
            let help = "leave out the @ to mean every issuer, or name one after it";
            return Err(self.invalid(
                "a domain cannot speak only of the values that have no issuer",
                help,
                span,
            ));
        }
        let knowing =
            self.vocabularies.iter().find(|vocabulary| vocabulary.knows(name)).or(self.vocabularies.first());
        let vocabulary = knowing
            .ok_or_else(|| self.invalid("there is no policy to name attributes", "give one", span.clone()))?;
        let column = vocabulary.column(name).map_err(|error| error.at(self.source, span))?;
        let widest = |attribute: &Arc<Attribute>| {
            let unissued = Attribute { issuer: None, ..(**attribute).clone() };
            vocabulary
                .attributes()
                .find(|read| ***read == unissued && !name.contains('@'))
                .unwrap_or(attribute)
                .clone()
        };
        let attributes = column.attributes().iter().map(widest).collect();
        Ok((column, attributes))
    }

    /// The names and values of a table. TOML takes an unquoted `subject.role` for a table in a table.
    fn entries(&self, table: &Item<'_>, prefix: &str) -> Result<Vec<Entry>> {
        let DeValue::Table(table) = table.get_ref() else {
            return Err(self.invalid(
                "this is not a table of attributes",
                "write lines such as role = [\"Nurse\", \"Doctor\"] under the heading",
                table.span(),
            ));
        };
        let mut entries = Vec::new();
        for (key, value) in table {
            let name = [prefix, key.get_ref()].concat();
            match value.get_ref() {
                DeValue::Table(_) => entries.extend(self.entries(value, &format!("{name}."))?),
                _ if KEYS.contains(&&*name) && !self.vocabularies.iter().any(|known| known.knows(&name)) => {
                    return Err(self.invalid(
                        &format!("{name} is inside a table here"),
                        "move it above the first heading",
                        key.span(),
                    ));
                }
                _ => entries.push(self.entry(&name, key.span(), value)?),
            }
        }
        Ok(entries)
    }

    fn entry(&self, name: &str, span: Range<usize>, values: &Item<'_>) -> Result<Entry> {
        let (column, attributes) = self.readings(name, span)?;
        let mut bags: Vec<_> = attributes.into_iter().map(|attribute| (attribute, Vec::new())).collect();
        for item in items(values) {
            let text = match item.get_ref() {
                DeValue::String(text) => text,
                DeValue::Array(_) | DeValue::Table(_) => {
                    return Err(self.invalid(
                        "this is not a single value",
                        "write text, a number or a date",
                        item.span(),
                    ));
                }
                _ => &self.source.text()[item.span()],
            };
            let mut read = Bags::default();
            column.read_each([text], &mut read).map_err(|error| error.at(self.source, item.span()))?;
            let request = read.into_request().map_err(|error| error.at(self.source, item.span()))?;
            let environment = Environment::default();
            let context = Context::new(&request, &environment);
            bags.iter_mut().for_each(|(attribute, values)| {
                values.extend(context.bag(attribute).unwrap_or_default().first().cloned())
            });
        }
        if items(values).is_empty() {
            return Err(self.invalid(
                &format!("{name} has no values here"),
                "list at least one, or remove the line",
                values.span(),
            ));
        }
        Ok(Entry { bags, count: items(values).len(), span: values.span() })
    }
}

/// One name's values, under each type that the name is read as.
struct Entry {
    bags: Vec<(Arc<Attribute>, Vec<Value>)>,
    /// How many were written; a type has only those that are valid in it.
    count: usize,
    span: Range<usize>,
}
