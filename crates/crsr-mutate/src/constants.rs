//! The constants and categories that a policy uses with each attribute: what an author could mix up.

use std::sync::Arc;

use crsr_xacml::function::Operation;
use crsr_xacml::model::{Attribute, ExprKind};
use crsr_xacml::{AttributeName, Policy, Value, names};
use foldhash::{HashMap, HashSet};

use crate::values::step;
use crate::walk::{is_equality, is_pattern_test, walk};

const RECIPIENT: &str = "urn:oasis:names:tc:xacml:1.0:subject-category:recipient-subject";
static BOOLEANS: [Value; 2] = [Value::Boolean(false), Value::Boolean(true)];

/// Constants that can stand in for one another: an attribute's values, or its patterns for one test.
type Pool<'p> = (&'p Attribute, Option<Operation>);

fn pool(attribute: &Attribute, test: Operation) -> Option<Pool<'_>> {
    match test {
        Operation::EqualIgnoreCase | Operation::Order(_) | Operation::TimeInRange => Some((attribute, None)),
        _ if is_equality(test) => Some((attribute, None)),
        _ => is_pattern_test(test).then_some((attribute, Some(test))),
    }
}

/// The constants that a policy compares with each attribute.
pub(crate) struct Constants<'p> {
    /// Each sorted, without equal values.
    pools: HashMap<Pool<'p>, Vec<&'p Value>>,
    /// For a value that its attribute also has in another letter case, that other.
    other_cases: HashMap<(&'p Attribute, &'p Value), &'p Value>,
}

impl<'p> Constants<'p> {
    pub fn new(policy: &'p Policy) -> Self {
        let mut found: HashMap<Pool<'p>, HashSet<&'p Value>> = HashMap::default();
        let mut add = |attribute: &'p Attribute, test, value: &'p Value| {
            let values = if let Value::Boolean(_) = value { &BOOLEANS } else { std::slice::from_ref(value) };
            if let Some(pool) = pool(attribute, test) {
                found.entry(pool).or_default().extend(values);
            }
        };
        for (_, node) in policy.nodes() {
            for (_, test) in node.target.matches() {
                add(&test.attribute.attribute, test.function.operation(), &test.value);
            }
            for top in node.expressions() {
                walk(top, &mut |part| {
                    if let (ExprKind::Value(value), Some((used, test))) =
                        (&part.expr.kind, part.compared_with())
                    {
                        add(&used.attribute, test, value);
                    }
                });
            }
        }
        let pools: HashMap<_, _> = found.into_iter().map(|(pool, values)| (pool, sorted(values))).collect();
        let plain = pools.iter().filter(|((_, pattern_test), _)| pattern_test.is_none());
        let other_cases = plain.flat_map(|((attribute, _), values)| other_cases(attribute, values)).collect();
        Self { pools, other_cases }
    }

    fn values<'a>(&'a self, attribute: &'a Attribute, test: Operation) -> &'a [&'a Value] {
        pool(attribute, test).and_then(|pool| self.pools.get(&pool)).map_or(&[], Vec::as_slice)
    }

    /// Whether the policy compares `attribute` with `value`.
    pub fn uses(&self, attribute: &Attribute, value: &Value) -> bool {
        self.values(attribute, Operation::Equal).binary_search_by_key(&value.key(), |used| used.key()).is_ok()
    }

    /// For an attribute of an ordered type, the values just below and just above all its constants.
    pub fn just_beyond(&self, attribute: &Attribute) -> Vec<Value> {
        let values = self.values(attribute, Operation::Equal);
        [(values.first(), -1), (values.last(), 1)]
            .into_iter()
            .filter_map(|(end, units)| step(end?, units))
            .collect()
    }

    /// The other constants that could take the place of `value` in this test, from the next in order.
    pub fn siblings<'a>(
        &'a self,
        attribute: &'a Attribute,
        test: Operation,
        value: &'a Value,
    ) -> impl Iterator<Item = &'a Value> {
        let values = self.values(attribute, test);
        let (before, after) = values.split_at(values.partition_point(|other| other.key() <= value.key()));
        after.iter().chain(before).copied().filter(|other| other.key() != value.key())
    }

    /// `value` in another letter case, if the policy has that too for this attribute.
    pub fn other_case<'a>(&'a self, attribute: &'a Attribute, value: &'a Value) -> Option<&'a Value> {
        self.other_cases.get(&(attribute, value)).copied()
    }
}

fn sorted(values: HashSet<&Value>) -> Vec<&Value> {
    let mut values: Vec<_> = values.into_iter().collect();
    // Equal values may be written differently; the text settles which stays, whatever the set's order.
    values.sort_unstable_by(|a, b| a.key().cmp(&b.key()).then_with(|| a.to_string().cmp(&b.to_string())));
    values.dedup_by(|a, b| a.key() == b.key());
    values
}

fn other_cases<'p>(
    attribute: &'p Attribute,
    values: &[&'p Value],
) -> Vec<((&'p Attribute, &'p Value), &'p Value)> {
    let (mut first_spellings, mut pairs) = (HashMap::default(), Vec::new());
    for (value, text) in values.iter().filter_map(|&value| Some((value, value.as_text()?))) {
        let first = *first_spellings.entry(text.to_lowercase()).or_insert(value);
        if first != value {
            pairs.extend([((attribute, first), value), ((attribute, value), first)]);
        }
    }
    pairs
}

/// Whether XACML 1.x and 2.0 would take `category` for a subject's.
pub(crate) fn is_subject(category: &str) -> bool {
    ![names::RESOURCE, names::ACTION, names::ENVIRONMENT].contains(&category)
}

/// A designator's attribute, looked up in a wrong category.
pub(crate) struct Misplaced {
    /// In a category where the policy reads the same id, if there is one, else in a likely one.
    pub anywhere: Arc<Attribute>,
    /// Whether the policy does read `anywhere`.
    pub is_read: bool,
    /// For a subject's attribute, as another subject's: all that a section of an older target can hold.
    pub other_subject: Option<Arc<Attribute>>,
}

/// For each designator's attribute in `policy`, where else it might be looked up.
pub(crate) fn misplaced(policy: &Policy) -> HashMap<Arc<Attribute>, Misplaced> {
    let mut designators = policy.attributes();
    designators.retain(|attribute| attribute.selector.is_none());
    let mut by_id: HashMap<_, Vec<_>> = HashMap::default();
    for attribute in &designators {
        by_id.entry((attribute.name.id(), &attribute.data_type)).or_default().push(attribute.name.category());
    }
    let places = |attribute: &Arc<Attribute>| {
        let (own, id) = (attribute.name.category(), attribute.name.id());
        let within = |category| {
            Arc::new(Attribute { name: AttributeName::new(category, id), ..(**attribute).clone() })
        };
        let read = by_id[&(id, &attribute.data_type)].iter().copied().find(|&category| category != own);
        let likely =
            if own == names::SUBJECT || own == names::ACTION { names::RESOURCE } else { names::SUBJECT };
        let other_subject = if own == names::SUBJECT { RECIPIENT } else { names::SUBJECT };
        Misplaced {
            anywhere: within(read.unwrap_or(likely)),
            is_read: read.is_some(),
            other_subject: is_subject(own).then(|| within(other_subject)),
        }
    };
    designators.iter().map(|attribute| (attribute.clone(), places(attribute))).collect()
}
