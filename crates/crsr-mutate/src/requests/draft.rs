//! A request under construction: values for attributes, with the Matches that they are there to satisfy.

use std::sync::Arc;

use crsr_xacml::function::Operation;
use crsr_xacml::model::{AllOf, AnyOf, Attribute, Expr, Match, Node};
use crsr_xacml::{Request, Value};

use super::examples;
use crate::constants::Constants;

/// How many alternatives are searched for one that agrees with the values chosen so far.
const MAX_SEARCHED: usize = 256;

#[derive(Clone)]
pub(super) struct Draft<'p> {
    constants: &'p Constants<'p>,
    bags: Vec<Bag<'p>>,
}

#[derive(Clone)]
struct Bag<'p> {
    attribute: Arc<Attribute>,
    values: Vec<Value>,
    tests: Vec<&'p Match>,
    /// Whether a target or condition asked for it, so that changing it is worth a request.
    matters: bool,
}

fn passes(test: &Match, values: &[Value]) -> bool {
    values.iter().any(|value| test.function.test(&test.value, value) == Ok(true))
}

fn examples_for(test: &Match) -> Vec<Value> {
    examples::satisfying(test.function.operation(), &test.value, &test.attribute.attribute.data_type)
}

impl<'p> Draft<'p> {
    /// A draft that states those of `attributes` that are the clock, so that its result never changes.
    pub fn with_clock(constants: &'p Constants<'p>, attributes: &[Arc<Attribute>]) -> Self {
        let mut draft = Self { constants, bags: Vec::new() };
        for clock in attributes.iter().filter(|attribute| attribute.is_clock()) {
            draft.fill(clock);
        }
        draft
    }

    fn bag(&self, attribute: &Attribute) -> Option<&Bag<'p>> {
        self.bags.iter().find(|bag| *bag.attribute == *attribute)
    }

    pub fn values(&self, attribute: &Attribute) -> &[Value] {
        self.bag(attribute).map_or(&[], |bag| &bag.values)
    }

    fn bag_mut(&mut self, attribute: &Arc<Attribute>) -> &mut Bag<'p> {
        let at = self.bags.iter().position(|bag| bag.attribute == *attribute).unwrap_or_else(|| {
            let attribute = attribute.clone();
            self.bags.push(Bag { attribute, values: Vec::new(), tests: Vec::new(), matters: false });
            self.bags.len() - 1
        });
        &mut self.bags[at]
    }

    /// Gives `attribute` these values, on purpose.
    pub fn set(&mut self, attribute: &Arc<Attribute>, values: Vec<Value>) {
        let bag = self.bag_mut(attribute);
        (bag.values, bag.matters) = (values, true);
    }

    /// Whether `attribute` could have `values` and still satisfy the Matches that it does.
    pub fn allows(&self, attribute: &Attribute, values: &[Value]) -> bool {
        self.bag(attribute).is_none_or(|bag| bag.tests.iter().all(|test| passes(test, values)))
    }

    /// A value of `attribute` that the policy does not use, nor the draft.
    pub fn unused(&self, attribute: &Attribute) -> Option<Value> {
        let is_free =
            |value: &Value| !self.constants.uses(attribute, value) && !self.values(attribute).contains(value);
        examples::arbitrary(attribute).find(is_free)
    }

    /// Gives `attribute` a value if it has none, and says whether it did.
    pub fn fill(&mut self, attribute: &Arc<Attribute>) -> bool {
        if !self.values(attribute).is_empty() {
            return false;
        }
        let value = self.unused(attribute).or_else(|| examples::arbitrary(attribute).next());
        value.map(|value| self.bag_mut(attribute).values.push(value)).is_some()
    }

    /// Fills what `node` might fail without, and says whether any was missing.
    pub fn fill_for(&mut self, node: &Node) -> bool {
        let required =
            node.target.matches().map(|(_, test)| &test.attribute).filter(|used| used.must_be_present);
        let assigned =
            node.directives.iter().flat_map(|directive| directive.assignments.iter().map(|a| &a.expr));
        let read = node.condition().into_iter().chain(assigned).flat_map(Expr::attributes);
        let wanted = required.map(|used| used.attribute.clone()).chain(read);
        wanted.filter(|attribute| self.fill(attribute)).count() > 0
    }

    /// Values that satisfy `test` too, without a further value if that can be done.
    fn agreeing(&self, test: &Match) -> Option<Vec<Value>> {
        let attribute = &test.attribute.attribute;
        let held = self.values(attribute);
        if passes(test, held) {
            return Some(held.to_vec());
        }
        let mut single = examples_for(test).into_iter().map(|value| vec![value]);
        single.find(|values| passes(test, values) && self.allows(attribute, values))
    }

    /// Satisfies one alternative: number `way`, or the next that needs no attribute to have two values.
    pub fn satisfy(&mut self, AnyOf { all_ofs, .. }: &'p AnyOf, way: usize) {
        let (before, from) = all_ofs.split_at(way % all_ofs.len());
        let agrees = |all_of: &&AllOf| all_of.matches.iter().all(|test| self.agreeing(test).is_some());
        for test in &from.iter().chain(before).take(MAX_SEARCHED).find(agrees).unwrap_or(&from[0]).matches {
            let attribute = &test.attribute.attribute;
            let values = self.agreeing(test).unwrap_or_else(|| {
                let further =
                    examples_for(test).into_iter().find(|value| passes(test, std::slice::from_ref(value)));
                self.values(attribute).iter().cloned().chain(further).collect()
            });
            self.set(attribute, values);
            if passes(test, self.values(attribute)) {
                self.bag_mut(attribute).tests.push(test);
            }
        }
    }

    /// The draft with one value changed: to another that the policy uses, and to one that it does not.
    pub fn variations(&self) -> impl Iterator<Item = Self> {
        let chosen = self.bags.iter().enumerate().filter(|(_, bag)| bag.matters);
        chosen.flat_map(move |(at, bag)| {
            self.other_values(bag).into_iter().map(move |value| {
                let mut changed = self.clone();
                changed.bags[at].values.pop();
                changed.bags[at].values.push(value);
                changed
            })
        })
    }

    fn other_values(&self, bag: &Bag<'p>) -> Vec<Value> {
        let attribute = &*bag.attribute;
        let Some(held) = bag.values.last() else { return Vec::new() };
        let (test, constant) =
            bag.tests.last().map_or((Operation::Equal, held), |t| (t.function.operation(), &t.value));
        let sibling = self.constants.siblings(attribute, test, constant).next();
        let used = sibling
            .and_then(|sibling| examples::satisfying(test, sibling, &attribute.data_type).into_iter().next());
        let beyond = self.constants.just_beyond(attribute);
        let unused = if beyond.is_empty() { self.unused(attribute) } else { None };
        used.into_iter().chain(beyond).chain(unused).filter(|value| !bag.values.contains(value)).collect()
    }

    /// The request, with its attributes in a fixed order so that duplicates are equal.
    pub fn request(&self) -> Option<Request> {
        let mut bags: Vec<_> = self.bags.iter().map(|bag| (&*bag.attribute, &bag.values[..])).collect();
        bags.retain(|(attribute, _)| attribute.can_be_written());
        bags.sort_by_key(|&(attribute, _)| (&attribute.name, &attribute.data_type, &attribute.issuer));
        Request::from_bags(bags)
    }
}
