//! Evaluates a contract's clauses at one moment, and answers the questions in them.

use std::cell::RefCell;

use crsr_xacml::{Diagnostic, Result};
use itertools::Itertools;

use super::ledger::Ledger;
use crate::binding::Bound;
use crate::contract::{Contract, Question, Rule};
use crate::expr::{Env, Observer};
use crate::model::Breach;
use crate::run::{Problem, Verdict};
use crate::value::{Map, Value};

/// Who can be asked.
#[derive(Default)]
pub(super) struct Peers {
    pub implementation: Option<Bound>,
    pub checks: Option<Bound>,
}

pub(super) struct Asking<'a> {
    contract: &'a Contract,
    peers: &'a Peers,
    /// The instance, with what a trace records of it; none where there is no instance to ask.
    subject: Option<(&'a Value, &'a Map)>,
    /// Questions change nothing, so each is put only once.
    answers: RefCell<foldhash::HashMap<(usize, Vec<Value>), Value>>,
    unrecorded: RefCell<Option<String>>,
    /// Kept apart, since `||` may pass over an error, and a peer's failure must not be.
    failure: RefCell<Option<Diagnostic>>,
}

impl Observer for Asking<'_> {
    fn observe(&self, question: usize, arguments: &[Value]) -> std::result::Result<Value, String> {
        let key = (question, arguments.to_vec());
        if let Some(answer) = self.answers.borrow().get(&key) {
            return Ok(answer.clone());
        }
        let answer = self.answer(&self.contract.questions[question], arguments)?;
        self.answers.borrow_mut().insert(key, answer.clone());
        Ok(answer)
    }
}

impl<'a> Asking<'a> {
    pub fn new(contract: &'a Contract, peers: &'a Peers, subject: Option<(&'a Value, &'a Map)>) -> Self {
        let (answers, unrecorded, failure) = Default::default();
        Self { contract, peers, subject, answers, unrecorded, failure }
    }

    pub fn env<'e>(&'e self, state: &'e [Value], vars: &'e [Value]) -> Env<'e> {
        Env { observer: Some(self), ..Env::new(state, vars) }
    }

    fn answer(&self, question: &Question, arguments: &[Value]) -> std::result::Result<Value, String> {
        let Question { signature, is_supplied } = question;
        if let Some(failure) = &*self.failure.borrow() {
            return Err(failure.message().to_owned());
        }
        let (peer, instance) = match (is_supplied, self.subject, &self.peers.implementation) {
            (true, ..) => (self.peers.checks.as_ref(), None),
            (false, None, _) => {
                return Err(format!("there is no instance here to ask {} of", signature.name));
            }
            (false, Some((_, recorded)), None) => return self.recorded(&signature.name, arguments, recorded),
            (false, Some((instance, _)), peer) => {
                (peer.as_ref(), self.contract.has_instances.then_some(instance))
            }
        };
        let inputs = instance.into_iter().chain(arguments).cloned().collect_vec();
        let outputs = peer.ok_or("nothing supplies this check")?.call(signature, &inputs);
        outputs
            .map(|outputs| outputs.into_iter().next().unwrap_or_default())
            .map_err(|error| self.failure.borrow_mut().insert(error).message().to_owned())
    }

    fn recorded(
        &self,
        name: &str,
        arguments: &[Value],
        recorded: &Map,
    ) -> std::result::Result<Value, String> {
        let key = match arguments {
            [] => name.to_owned(),
            _ => format!("{name}({})", arguments.iter().map(Value::label).format(", ")),
        };
        let missing =
            || self.unrecorded.borrow_mut().insert(format!("the trace does not record {key}")).clone();
        recorded.get(&key.as_str().into()).cloned().ok_or_else(missing)
    }

    /// `result`, unless a peer failed on the way to it.
    pub fn sound<T>(&self, result: Result<T>) -> Result<T> {
        self.failure.take().map_or(result, Err)
    }

    /// Checks `rules`. `describe` adds to a finding where and on what it was made.
    pub fn check(
        &self,
        rules: &[Rule],
        env: Env<'_>,
        ledger: &mut Ledger,
        describe: &dyn Fn(&mut Problem),
    ) -> Result<()> {
        let rules = if ledger.is_muted { &[] } else { rules };
        for Rule { kind, clause, tally } in rules {
            let untold = |cause: &str| {
                let mut problem =
                    Problem::new(Verdict::Error, format!("`{}`: {cause}", clause.test.text()), None);
                describe(&mut problem);
                problem
            };
            match (self.sound(Ok(clause.test.holds(env)))?, self.unrecorded.take()) {
                (Ok(true), _) => ledger.hold(*tally),
                (Ok(false), _) => ledger.miss(*tally, Verdict::Fail, || {
                    let mut problem = Problem::breaching(vec![Breach::of(*kind, clause)], None);
                    describe(&mut problem);
                    problem.got = clause.test.as_evaluated(env);
                    problem
                }),
                (Err(_), Some(cause)) => ledger.miss(*tally, Verdict::Inconclusive, || untold(&cause)),
                (Err(error), None) => ledger.miss(*tally, Verdict::Error, || untold(error.message())),
            }
        }
        Ok(())
    }
}
