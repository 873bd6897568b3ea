//! The names by which tables and suites call a policy's attributes.
//!
//! A name is `role`, `subject.role`, the whole AttributeId, `subject.` before that, or the category's
//! identifier and the AttributeId with a space between. `^type` and `@issuer` after it narrow it.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::cell::{Bags, Column};
use super::layout::RESERVED;
use crate::diagnostic::{Diagnostic, Result, did_you_mean};
use crate::function::Function;
use crate::model::{Attribute, Expr, Policy};
use crate::name::{AttributeName, names};
use crate::request::Request;
use crate::value::{DataType, Value};

/// Longer text is no name, and is not searched for one.
const MAX_NAME_BYTES: usize = 2048;

/// The attributes that a policy reads, by name.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// For each category and id, the ways in which the policy reads it.
    readings: Vec<Vec<Arc<Attribute>>>,
    /// Indexes of `readings`.
    by_spelling: HashMap<String, Vec<usize>>,
    by_folded_spelling: HashMap<String, Vec<usize>>,
    /// The policy's strings that a spreadsheet would take for Booleans.
    boolean_strings: Arc<[String]>,
    /// Whether it looks at Content other than through selectors.
    pub(super) reads_nodes: bool,
}

/// A name without its letter case and its word breaks.
pub fn fold_name(name: &str) -> String {
    let lower = match name.is_ascii() {
        true => name.to_ascii_lowercase(),
        false => name.chars().flat_map(char::to_lowercase).collect(),
    };
    lower.replace(|c: char| c.is_whitespace() || c == '-' || c == '_', "")
}

/// From the shortest to the one that is never ambiguous.
fn spellings(attribute: &Attribute) -> [String; 5] {
    let (category, id) = (attribute.name.category(), attribute.name.id());
    let last = match attribute.selector {
        Some(_) => names::last_part(id.trim_end_matches("/text()")).trim_start_matches('@'),
        None => names::last_part(id),
    };
    let short = names::short_category(category);
    [last.into(), format!("{short}.{last}"), id.into(), format!("{short}.{id}"), format!("{category} {id}")]
}

/// The ways to read `name` as a spelling and what follows it, the longest spelling first.
fn bases(name: &str) -> impl Iterator<Item = (&str, &str)> {
    let name = name.trim();
    let ends = [name.len()].into_iter().chain(name.rmatch_indices(['^', '@']).map(|(at, _)| at));
    ends.take_while(|_| name.len() <= MAX_NAME_BYTES).map(|end| name.split_at(end))
}

/// What follows a name.
#[derive(Clone, Copy, Default)]
struct Qualifiers<'a> {
    data_type: Option<&'a str>,
    /// Empty for none at all.
    issuer: Option<&'a str>,
}

impl<'a> Qualifiers<'a> {
    fn parse(text: &'a str) -> Self {
        let (data_type, issuer) =
            text.split_once('@').map_or((text, None), |(before, after)| (before, Some(after)));
        Self { data_type: data_type.strip_prefix('^'), issuer }
    }

    fn apply_issuer(self, attribute: &Attribute) -> Arc<Attribute> {
        let issuer = self.issuer.filter(|issuer| !issuer.is_empty()).map(Box::from);
        Arc::new(Attribute { issuer, ..attribute.clone() })
    }
}

fn unknown(message: String, help: String) -> Diagnostic {
    Diagnostic::error("unknown-attribute", message).with_help(help)
}

fn ambiguous(name: &str, mut choices: impl Iterator<Item = String>) -> Diagnostic {
    Diagnostic::error("ambiguous-attribute", format!("{name:?} could be more than one attribute"))
        .with_help(format!("write {}", choices.join(" or ")))
}

impl Vocabulary {
    /// Names what `policy` reads.
    pub fn new(policy: &Policy) -> Self {
        let parts = || policy.nodes().flat_map(|(_, node)| node.parts());
        let matches = || policy.nodes().flat_map(|(_, node)| node.target.matches()).map(|(_, test)| test);
        let constants = matches().map(|test| &test.value).chain(parts().filter_map(Expr::constant));
        let is_boolean =
            |text: &&str| text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
        let booleans = constants.filter_map(Value::as_text).filter(is_boolean).sorted().dedup();
        let mut functions = matches().map(|test| &test.function).chain(parts().filter_map(Expr::function));
        Self {
            boolean_strings: booleans.map(str::to_owned).collect(),
            reads_nodes: functions.any(Function::reads_content),
            ..Self::of(policy.attributes())
        }
    }

    /// Names these attributes, of which no two may be equal.
    pub fn of(attributes: impl IntoIterator<Item = Arc<Attribute>>) -> Self {
        let (mut vocabulary, mut positions) = (Self::default(), HashMap::default());
        for attribute in attributes {
            let at = *positions.entry(attribute.name.clone()).or_insert(vocabulary.readings.len());
            if at == vocabulary.readings.len() {
                vocabulary.readings.push(Vec::new());
                for spelling in spellings(&attribute) {
                    let folded = vocabulary.by_folded_spelling.entry(fold_name(&spelling)).or_default();
                    for found in [folded, vocabulary.by_spelling.entry(spelling).or_default()] {
                        found.extend((found.last() != Some(&at)).then_some(at));
                    }
                }
            }
            vocabulary.readings[at].push(attribute);
        }
        vocabulary
    }

    /// Every attribute that the policy reads, those of one name together.
    pub fn attributes(&self) -> impl Iterator<Item = &Arc<Attribute>> {
        self.readings.iter().flatten()
    }

    /// The readings that `name` may mean, and what narrows them.
    fn find<'n>(&self, name: &'n str) -> Option<(&[usize], Qualifiers<'n>)> {
        bases(name).find_map(|(base, rest)| {
            let found =
                self.by_spelling.get(base).or_else(|| self.by_folded_spelling.get(&fold_name(base)))?;
            Some((&found[..], Qualifiers::parse(rest)))
        })
    }

    /// The attributes that `name` means, and those that it could mean if there were no others.
    pub fn candidates(&self, name: &str) -> impl Iterator<Item = &Arc<Attribute>> {
        let found = bases(name).filter_map(|(base, _)| self.by_folded_spelling.get(&fold_name(base)));
        found.flatten().flat_map(|&at| &self.readings[at])
    }

    /// Whether `name` is a name of some attribute that the policy reads, even an ambiguous one.
    pub fn knows(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Whether `name` is a whole AttributeId that is not even near one that the policy reads.
    pub(super) fn is_foreign(&self, name: &str) -> bool {
        let is_near = |attribute: &Arc<Attribute>| {
            let id = attribute.name.id();
            names::last_part(id).eq_ignore_ascii_case(names::last_part(name))
                || strsim::osa_distance(id, name) <= 2
        };
        let is_uri = name.starts_with("urn:") || name.contains("://");
        is_uri && name.len() <= MAX_NAME_BYTES && !self.knows(name) && !self.attributes().any(is_near)
    }

    /// What a column or key called `name` gives values to. An error has no place yet.
    ///
    /// A name that the policy reads under several types or issuers reaches each of them.
    pub fn column(&self, name: &str) -> Result<Column> {
        let attributes = match (self.find(name), self_described(name)) {
            (Some((found, qualifiers)), described) => self
                .narrow(name, self.only(name, found)?, qualifiers)
                .or_else(|error| described.ok_or(error))?,
            (None, Some(described)) => described,
            (None, None) => return Err(self.misspelt(name)),
        };
        Ok(Column { attributes, boolean_strings: self.boolean_strings.clone() })
    }

    fn misspelt(&self, name: &str) -> Diagnostic {
        let name = &name[..name.floor_char_boundary(200)];
        let shortest: Vec<_> = self.readings.iter().map(|all| self.base_name(&all[0])).collect();
        let whole = self.readings.iter().map(|all| all[0].name.id());
        let help = match did_you_mean(name, shortest.iter().map(String::as_str).chain(whole)) {
            Some(guess) => guess,
            None if shortest.is_empty() => "it reads none".to_owned(),
            None if shortest.len() > 12 => format!("it reads {} and others", shortest[..12].join(", ")),
            None => format!("it reads {}", shortest.join(", ")),
        };
        unknown(format!("the policy reads no attribute called {name:?}"), help)
    }

    fn only(&self, name: &str, found: &[usize]) -> Result<&[Arc<Attribute>]> {
        let only = match found {
            [only] => Some(only),
            // Where `role` is both a whole id and the end of another, no category tells them apart.
            _ => found.iter().find(|&&at| {
                let own = &self.readings[at][0];
                spellings(own)[2..].iter().any(|whole| whole == name.split(['^', '@']).next().unwrap_or(name))
                    && found
                        .iter()
                        .all(|&other| self.readings[other][0].name.category() == own.name.category())
            }),
        };
        let choices = || found.iter().take(12).map(|&at| self.base_name(&self.readings[at][0]));
        only.map(|&at| &self.readings[at][..]).ok_or_else(|| ambiguous(name, choices()))
    }

    /// The attributes to give a value so that each of `readings` that `qualifiers` leave finds it once.
    fn narrow(
        &self,
        name: &str,
        readings: &[Arc<Attribute>],
        qualifiers: Qualifiers<'_>,
    ) -> Result<Vec<Arc<Attribute>>> {
        let is_wanted = |data_type: &DataType| {
            qualifiers.data_type.is_none_or(|wanted| wanted == data_type.name() || wanted == data_type.uri())
        };
        let types = readings.iter().map(|one| &one.data_type).filter(|one| is_wanted(one)).sorted().dedup();
        let mut attributes = Vec::new();
        for data_type in types {
            let of_type = readings.iter().filter(|one| one.data_type == *data_type);
            let (issued, unissued): (Vec<_>, Vec<_>) = of_type.partition(|one| one.issuer.is_some());
            let first = issued.iter().chain(&unissued).take(1);
            // A designator without an issuer finds the values of every issuer.
            match (qualifiers.issuer, issued.len(), unissued.len()) {
                (Some(_), ..) => attributes.extend(first.map(|one| qualifiers.apply_issuer(one))),
                (None, 0, _) => attributes.extend(unissued.into_iter().cloned()),
                (None, 1, _) | (None, _, 0) => attributes.extend(issued.into_iter().cloned()),
                (None, ..) => {
                    let issuers =
                        issued.iter().chain(&unissued).map(|one| one.issuer.as_deref().unwrap_or_default());
                    return Err(ambiguous(name, issuers.map(|issuer| format!("{name}@{issuer}"))));
                }
            }
        }
        if attributes.is_empty() {
            let help = format!("it is read as {}", readings.iter().map(|one| &one.data_type).join(", "));
            return Err(unknown(format!("the policy never reads {name:?}"), help));
        }
        Ok(attributes)
    }

    /// The shortest spelling that means this category and id alone.
    fn base_name(&self, attribute: &Attribute) -> String {
        let [shorter @ .., whole] = spellings(attribute);
        self.first_own(attribute, shorter).unwrap_or(whole)
    }

    fn first_own(
        &self,
        attribute: &Attribute,
        spellings: impl IntoIterator<Item = String>,
    ) -> Option<String> {
        let is_its_own = |spelling: &String| {
            let found = self.by_spelling.get(spelling).map_or_default(Vec::as_slice);
            matches!(found, [only] if self.readings[*only][0].name == attribute.name)
                && !RESERVED.contains(&&*fold_name(spelling))
                && !spelling.is_empty()
        };
        spellings.into_iter().find(is_its_own)
    }

    /// The shortest name whose [`column`](Self::column) is this attribute alone.
    pub fn name(&self, attribute: &Attribute) -> String {
        self.qualified(attribute, self.base_name(attribute))
    }

    /// The shortest such name that states the category. One that does not would follow the attribute
    /// into a wrong category of an edited policy, and hide that fault.
    pub fn name_with_category(&self, attribute: &Attribute) -> String {
        let [_, last, _, id, whole] = spellings(attribute);
        self.qualified(attribute, self.first_own(attribute, [last, id]).unwrap_or(whole))
    }

    fn qualified(&self, attribute: &Attribute, base: String) -> String {
        let data_type = &attribute.data_type;
        let issuer = attribute.issuer.as_deref().unwrap_or_default();
        let qualified = [
            base.clone(),
            format!("{base}^{data_type}"),
            format!("{base}@{issuer}"),
            format!("{base}^{data_type}@{issuer}"),
        ];
        let means_it = |name: &String| {
            let narrowed = self
                .find(name)
                .map(|(found, qualifiers)| self.narrow(name, self.only(name, found)?, qualifiers));
            matches!(narrowed, Some(Ok(all)) if matches!(&all[..], [only] if **only == *attribute))
        };
        let [.., whole] = spellings(attribute);
        qualified
            .into_iter()
            .find(means_it)
            .unwrap_or_else(|| format!("{whole}^{}@{issuer}", data_type.uri()))
    }

    /// The request that has these cells under these names. An error has no place yet.
    pub fn request<'a>(&self, cells: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Request> {
        let columns: Vec<_> =
            cells.into_iter().map(|(name, cell)| Ok((self.column(name)?, cell))).collect::<Result<_>>()?;
        let mut bags = Bags::default();
        columns.iter().try_for_each(|(column, cell)| column.read(cell, &mut bags))?;
        bags.into_request()
    }
}

/// The attribute of a name that spells out its category, id and type, and so needs no policy.
fn self_described(name: &str) -> Option<Vec<Arc<Attribute>>> {
    let (whole, rest) = name.split_at(name.find('^')?);
    let ((category, id), qualifiers) = (whole.split_once(' ')?, Qualifiers::parse(rest));
    let data_type = DataType::from_uri(qualifiers.data_type.filter(|uri| uri.contains(':'))?);
    Some(vec![qualifiers.apply_issuer(&Attribute::designator(AttributeName::new(category, id), data_type))])
}
