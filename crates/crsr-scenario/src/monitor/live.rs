//! An implementation under its contracts, for one run of one suite.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use crsr_xacml::Result;
use itertools::Itertools;

use super::checker::Checker;
use super::{Evaluation, Mark, Supplied};
use crate::binding::{Bound, LOST};
use crate::contract::{Contracts, Signature};
use crate::lock;
use crate::model::{Call, Model, Operation, Parameter};
use crate::run::{Problem, Tested, Verdict};
use crate::value::{Map, Value};
use crate::yaml::At;

/// Performs a suite's calls on an implementation, and checks each against the contracts.
pub struct Live {
    contracts: Arc<Contracts>,
    bound: Bound,
    started: Instant,
    progress: Mutex<Progress>,
}

struct Progress {
    checker: Checker,
    calls: u64,
    /// The findings of the static checks.
    structural: Vec<Problem>,
}

/// The values of `wanted`, picked by name from `values`, which are those of `given`.
fn pick(wanted: &[Parameter], given: &[Parameter], values: &[Value], at: &At) -> Result<Vec<Value>> {
    let value = |field: &Parameter| match given.iter().zip(values).find(|(held, _)| held.name == field.name) {
        Some((_, Value::Null)) => Ok(Value::Null),
        Some((_, value)) => field.admit(value, at),
        None => {
            let message = format!("only one of the operation and its responsibility has `{}`", field.name);
            Err(field
                .at
                .error("unknown-parameter", message)
                .with_help("give them the same inputs and outputs"))
        }
    };
    wanted.iter().map(value).collect()
}

fn take_findings(checker: &mut Checker) -> Vec<Problem> {
    checker.ledger.findings.drain(..).map(|(_, problem)| problem).collect()
}

/// The findings of one step as one problem.
fn merged(findings: Vec<Problem>) -> Option<Box<Problem>> {
    let merge = |mut all: Problem, next: Problem| {
        (all.verdict, all.message) =
            (all.verdict.max(next.verdict), format!("{}; {}", all.message, next.message));
        all.got = all.got.or(next.got);
        all.clauses.extend(next.clauses);
        all.breaches.extend(next.breaches);
        all
    };
    let mut problem = findings.into_iter().reduce(merge)?;
    // A step that could not be judged in full must not pass as the violation that its scenario claims.
    problem.breaches.retain(|_| problem.verdict == Verdict::Fail);
    Some(Box::new(problem))
}

impl Live {
    /// Runs the static checks of `model` on the implementation that is `bound` to it.
    pub fn new(model: &Model, bound: Bound, supplied: Supplied<'_>) -> Result<Self> {
        let mut checker = Checker::new(&model.contracts, supplied, u64::MAX)?;
        checker.check_structure(&bound.description())?;
        checker.peers.implementation = Some(bound.clone());
        let progress = Progress { structural: take_findings(&mut checker), checker, calls: 0 }.into();
        Ok(Self { contracts: model.contracts.clone(), bound, started: Instant::now(), progress })
    }

    /// The implementation's name.
    pub fn name(&self) -> &str {
        self.bound.name()
    }

    fn now(&self) -> i64 {
        self.started.elapsed().as_micros() as i64
    }

    /// Makes `call` if it is a responsibility, and gives the operation's outputs if it was made.
    ///
    /// A call that `is_excused` cleans up after a failure: it is made whatever the contracts say.
    pub(crate) fn call(
        &self,
        operation: &Operation,
        call: &Call,
        at: &At,
        is_excused: bool,
    ) -> (Option<Vec<Value>>, Option<Box<Problem>>) {
        let duties =
            self.contracts.responsibilities().filter(|(_, duty)| duty.signature.name == operation.name);
        let (duties, signatures): (Vec<_>, Vec<_>) =
            duties.map(|(index, duty)| (index, &duty.signature)).unzip();
        let Some(signature) = signatures.first() else { return (None, None) };
        let (mut progress, mut outputs) = (lock(&self.progress), None);
        progress.calls += 1;
        let checker = &mut progress.checker;
        checker.ledger.is_muted = false;
        checker.expire(self.now());
        // A deadline that passed is no part of the failure, and no reason to leave this call unmade.
        let mut findings = take_findings(checker);
        checker.ledger.is_muted = is_excused;
        let made = pick(&signature.inputs, &operation.inputs, &call.frame[1..], at).and_then(|inputs| {
            let frame = [&call.frame[..1], &inputs].concat();
            self.perform(checker, &duties, signature, &frame, at, &mut outputs)
        });
        let outputs =
            outputs.map(|values| pick(&operation.outputs, &signature.outputs, &values, at)).transpose();
        findings.extend(take_findings(checker));
        if let Err(error) = made.as_ref().and(outputs.as_ref()) {
            findings.push(Problem { place: Some(at.place()), ..*Box::<Problem>::from(error.clone()) });
            if error.code() == LOST {
                checker.forget();
            }
        }
        (outputs.unwrap_or_default(), merged(findings))
    }

    fn perform(
        &self,
        checker: &mut Checker,
        duties: &[(usize, usize)],
        signature: &Signature,
        frame: &[Value],
        at: &At,
        outputs: &mut Option<Vec<Value>>,
    ) -> Result<()> {
        let place = at.place();
        let mut mark =
            Mark { file: place.path.into(), line: place.line, column: place.column, time: self.now() };
        let begun = duties.iter().map(|&duty| checker.begin(duty, frame.to_vec(), &mark)).collect_vec();
        let pending: Vec<_> =
            begun.into_iter().filter(|begun| begun.is_ok() || !checker.ledger.is_muted).try_collect()?;
        if !checker.ledger.findings.is_empty() {
            return Ok(());
        }
        let outputs = outputs.insert(self.bound.call(signature, &frame[1..])?);
        mark.time = self.now();
        pending
            .into_iter()
            .flatten()
            .try_for_each(|call| checker.end(call, outputs.clone(), &Map::default(), &mark))
    }

    /// The test of what belongs to no step: the static checks, the scenarios left open, and the goals.
    pub(crate) fn finish(&self) -> (Tested, Evaluation) {
        let mut progress = lock(&self.progress);
        let Progress { checker, calls, structural } = &mut *progress;
        checker.ledger.is_muted = false;
        checker.expire(self.now());
        let evaluation = checker.finish(false);
        let mut problems = [std::mem::take(structural), take_findings(checker)].concat();
        let evaluation = evaluation.map_err(|error| problems.push(*Box::from(error))).unwrap_or_default();
        let tested = Tested::of_problems("structure, open scenarios and goals".into(), problems);
        (tested, Evaluation { events: *calls, bindings: self.bound.bindings().to_vec(), ..evaluation })
    }
}
