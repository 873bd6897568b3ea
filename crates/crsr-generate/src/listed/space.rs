//! The values that each attribute may take in a listed request.

use std::sync::Arc;

use crsr_circuit::{Atom, Lit, Test};
use crsr_xacml::eval::Context;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::Attribute;
use crsr_xacml::{Environment, Request, Result, Value};
use itertools::Itertools;
use rand::prelude::*;

use crate::name::tidied;
use crate::search::{self, Search};

/// For each attribute of a [`Space`], the positions of the values that a request has.
pub(super) type Bags = Vec<Vec<usize>>;

/// Each attribute with values that make each of its tests true and false, and one that the policy does not use.
pub(super) struct Space(Vec<(Arc<Attribute>, Vec<Value>)>);

fn values_in(request: &Request, attribute: &Attribute) -> Vec<Value> {
    Context::new(request, &Environment::default()).bag(attribute).map(Vec::from).unwrap_or_default()
}

impl Space {
    /// Takes the values from requests that the domain admits.
    pub fn new(search: &mut Search<'_>) -> Result<Self> {
        let (tests, mut goals) = (search::tests(&search.circuit), Vec::new());
        for (attribute, tests) in &tests {
            let (present, listed) =
                (search.circuit.present(attribute), search.circuit.any(&tests.equalities));
            let outcomes = tests.others.iter().flat_map(|&wire| [wire, !wire]).chain([!listed]);
            goals.extend(outcomes.map(|outcome| search.circuit.and(present, outcome)));
            goals.extend(&tests.equalities);
        }
        search.include(&goals)?;
        let attributes = tests.into_keys().collect_vec();
        let values =
            crsr_kill::values_in(&attributes, &search.pool().iter().collect_vec(), &Environment::default())?;
        let with_values = |(attribute, values): (Arc<Attribute>, Vec<Value>)| {
            let values = values
                .into_iter()
                .sorted_by(|a, b| a.key().cmp(&b.key()))
                .dedup_by(|a, b| a.key() == b.key())
                .collect_vec();
            (attribute.can_be_written() && !values.is_empty()).then_some((attribute, values))
        };
        Ok(Self(attributes.into_iter().zip(values).filter_map(with_values).collect()))
    }

    /// How many values each attribute has.
    pub fn sizes(&self) -> Vec<usize> {
        self.0.iter().map(|(_, values)| values.len()).collect()
    }

    /// The values of this space that `request` has.
    pub fn bags(&self, request: &Request) -> Bags {
        let bag = |(attribute, values): &(Arc<Attribute>, Vec<Value>)| {
            let position =
                |value: &Value| values.binary_search_by(|other| other.key().cmp(&value.key())).ok();
            values_in(request, attribute).iter().filter_map(position).collect()
        };
        self.0.iter().map(bag).collect()
    }

    /// The request with these values, if there can be one.
    pub fn request(&self, bags: &Bags) -> Option<Request> {
        let held = self.0.iter().zip(bags);
        let held = held.map(|((attribute, values), bag)| {
            (attribute, bag.iter().map(|&at| values[at].clone()).collect_vec())
        });
        Request::from_bags(held.collect_vec().iter().map(|(attribute, values)| (&***attribute, &values[..])))
            .map(tidied)
    }

    /// Where an attribute has this value and no other.
    pub fn has_only(&self, search: &mut Search<'_>, attribute: usize, value: usize) -> Lit {
        let (attribute, values) = &self.0[attribute];
        let has = search.circuit.input(Atom::Any(attribute.clone(), Test::Equal(values[value].clone())));
        let single = search.circuit.input(Atom::Single(attribute.clone()));
        search.circuit.and(has, single)
    }

    /// One value for each attribute.
    pub fn draw(&self, random: &mut impl Rng) -> Bags {
        self.0.iter().map(|(_, values)| vec![random.random_range(0..values.len())]).collect()
    }

    /// Changes one attribute: it gets another value, a further one, or none. The clock always has one.
    pub fn vary(&self, bags: &mut Bags, random: &mut impl Rng) {
        let Some(((attribute, values), bag)) = self.0.iter().zip(bags).choose(random) else { return };
        let value = random.random_range(0..values.len());
        match random.random_range(0..3) {
            0 if !attribute.is_clock() => bag.clear(),
            1 if !attribute.is_clock() && !bag.contains(&value) => bag.push(value),
            _ => *bag = vec![value],
        }
    }
}
