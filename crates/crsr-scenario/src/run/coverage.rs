//! Which actors called which operations.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crsr_xacml::Result;
use itertools::Itertools;

use crate::model::{Call, Model, Operation, with_actor};
use crate::value::Value;
use crate::yaml::Node;

/// What a suite may have to call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Criterion {
    /// Every actor calls something.
    AllActors,
    /// Every operation is called.
    AllServices,
    /// Every operation is called by each of its actors.
    AllServicesAllActors,
}

impl Criterion {
    const ALL: [Self; 3] = [Self::AllActors, Self::AllServices, Self::AllServicesAllActors];

    /// Its name in a suite.
    pub fn name(self) -> &'static str {
        ["all-actors", "all-services", "all-services-all-actors"][self as usize]
    }

    pub(crate) fn read(node: &Node) -> Result<Self> {
        Ok(Self::ALL[node.look_up("unknown-criterion", "coverage criterion", Self::ALL.map(Self::name))?])
    }
}

/// How far one criterion is met.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Coverage {
    /// The criterion.
    pub criterion: Criterion,
    /// How many things it asks for.
    pub total: usize,
    /// Those that never happened.
    pub missing: Vec<String>,
}

/// For each operation and each of its actors, whether such a call met its preconditions.
pub(super) struct Calls(Vec<Vec<AtomicBool>>);

impl Calls {
    pub fn new(model: &Model) -> Self {
        let uncalled = |operation: &Operation| operation.actors.iter().map(|_| false.into()).collect();
        Self(model.operations.iter().map(uncalled).collect())
    }

    pub fn note(&self, model: &Model, call: &Call) {
        if let Some(actor) =
            model.operations[call.operation].actors.iter().position(|actor| *actor == call.frame[0])
        {
            self.0[call.operation][actor].store(true, Relaxed);
        }
    }

    pub fn coverage(&self, model: &Model) -> Vec<Coverage> {
        let pairs = model.operations.iter().zip(&self.0).flat_map(|(operation, called)| {
            operation
                .actors
                .iter()
                .zip(called)
                .map(|(actor, called)| (&*operation.name, actor, called.load(Relaxed)))
        });
        let pairs: Vec<(&str, &Value, bool)> = pairs.collect();
        let by_actor =
            |actor: &Value| (actor.label().into_owned(), pairs.iter().any(|pair| pair.1 == actor && pair.2));
        let by_name = |name: &str| (name.to_owned(), pairs.iter().any(|pair| pair.0 == name && pair.2));
        let by_pair = |&(name, actor, called): &(&str, &Value, bool)| (with_actor(name, actor), called);
        let goals = [
            model.actors.iter().map(by_actor).collect_vec(),
            model.operations.iter().map(|operation| by_name(&operation.name)).collect(),
            pairs.iter().map(by_pair).collect(),
        ];
        let coverage = Criterion::ALL.into_iter().zip(goals).map(|(criterion, goals)| Coverage {
            criterion,
            total: goals.len(),
            missing: goals.into_iter().filter(|(_, is_met)| !is_met).map(|(goal, _)| goal).collect(),
        });
        coverage.filter(|coverage| coverage.total > 0).collect()
    }
}
