//! Numbers all that a search looks for: first the properties, then each kind of transition.

use crsr_xacml::Decision;

use super::{Property, Status};
use crate::model::{Breach, BreachKind, Model, Operation};
use crate::yaml::At;

pub(super) struct Goals {
    /// The invariants come first, so each has its own index as its number.
    pub properties: Vec<Property>,
    /// For each operation, the number of its first postcondition. Its frame follows the last.
    clauses: Vec<usize>,
    /// For each operation, the number of its first kind of transition.
    transitions: Vec<usize>,
    pub count: usize,
}

fn property(name: String, kind: BreachKind, at: &At) -> Property {
    Property { name, kind: kind.name(), place: at.place(), status: Status::Unknown, trace: None }
}

fn clauses_of(operation: &Operation) -> impl Iterator<Item = Property> {
    let posts = (1..).zip(&operation.post).map(|(number, clause): (usize, _)| {
        let name = clause.name.as_deref().map_or_else(|| format!("post{number}"), str::to_owned);
        property(format!("{}.{name}", operation.name), BreachKind::Post, clause.test.at())
    });
    let frame = || property(format!("{}.frame", operation.name), BreachKind::Frame, &operation.at);
    posts.chain(operation.modifies.is_some().then(frame))
}

impl Goals {
    pub fn new(model: &Model) -> Self {
        let invariants = model.invariants.iter().map(|clause| {
            let name = clause.name.as_deref().unwrap_or_default().to_owned();
            property(name, BreachKind::Invariant, clause.test.at())
        });
        let (mut properties, mut clauses, mut transitions) = (Vec::from_iter(invariants), vec![], vec![]);
        for operation in model.modelled() {
            clauses.push(properties.len());
            properties.extend(clauses_of(operation));
        }
        let mut count = properties.len();
        for operation in model.modelled() {
            transitions.push(count);
            count += operation.actors.len() * Decision::ALL.len();
        }
        Self { properties, clauses, transitions, count }
    }

    pub fn transition(&self, operation: usize, actor: usize, decision: Decision) -> usize {
        self.transitions[operation] + actor * Decision::ALL.len() + decision as usize
    }

    /// The property that a step of `operation` breaks with `breach`.
    pub fn breached(&self, model: &Model, operation: usize, breach: &Breach) -> usize {
        let posts = &model.operations[operation].post;
        let post = posts.iter().position(|clause| *clause.test.at() == breach.at);
        self.clauses[operation] + post.unwrap_or(posts.len())
    }
}
