//! Finds a request on which two policies differ in a given way, or proves that there is none.
//!
//! A question about one element is far easier than one about all, so each is split: by the altered elements
//! and then, if it is about obligations and advice, by each directive.

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_kill::BLOCK;
use crsr_mutate::requests::made_with;
use crsr_solve::{Answer, Settings, Settled, Solver};
use crsr_xacml::logic::Logic;
use crsr_xacml::{Environment, Policy, Request, Result};
use foldhash::HashSet;
use itertools::Itertools;

/// How many parts of a question are tried before all are.
const FIRST_PARTS: usize = 64;

/// Requests that meet `decisions`, and perhaps get other obligations or advice.
pub(super) struct Question {
    pub decisions: Lit,
    /// Where obligations or advice differ, if that is asked for.
    pub directives: Option<Lit>,
    /// The [departures](super::departure) that are not yet ruled out.
    pub departures: Vec<Lit>,
}

pub(super) struct Witnesses<'a> {
    pub circuit: Circuit,
    wirings: &'a [Wiring; 2],
    solver: Solver,
    /// Requests to try before a search, the plainest first.
    pub hints: Vec<Request>,
    /// One of these is true just where obligations or advice differ. Made when first needed.
    directive_changes: Option<Vec<Lit>>,
}

/// Some of `parts`, evenly spread.
fn first_parts(parts: &[Lit]) -> Vec<Lit> {
    parts.iter().copied().step_by(parts.len() / FIRST_PARTS + 1).collect()
}

/// Requests made from the policies' own rules, on which `differs` is true. Running them costs less than
/// a search, and they read well.
fn hints(circuit: &Circuit, differs: Lit, [old, new]: [&Policy; 2]) -> Result<Vec<Request>> {
    let (old, new) = rayon::join(|| made_with(old), || made_with(new));
    let requests: Vec<&Request> = new.iter().chain(&old).collect();
    // The solver states the time in those that it uses; any fixed one keeps this choice repeatable.
    let environment = Environment { now: "2025-01-01T12:00:00Z".parse().ok(), provider: None };
    let differing = crsr_kill::meeting(circuit, &[differs], &requests, BLOCK, &environment)?;
    Ok(differing[0].iter().map(|&at| requests[at as usize].clone()).collect())
}

impl<'a> Witnesses<'a> {
    pub fn new(
        circuit: Circuit,
        wirings: &'a [Wiring; 2],
        differs: Lit,
        settings: &Settings,
    ) -> Result<Self> {
        let policies = wirings.each_ref().map(Wiring::policy);
        let (solver, hints) = (Solver::new(&policies, settings), hints(&circuit, differs, policies)?);
        Ok(Self { circuit, wirings, solver, hints, directive_changes: None })
    }

    pub fn find(&mut self, question: &mut Question) -> Answer {
        let goal = self.circuit.and(question.decisions, question.directives.unwrap_or(Lit::TRUE));
        if goal == Lit::FALSE {
            return Answer::Impossible;
        }
        if let Some(request) = self.hinted(goal).or_else(|| self.near_departures(goal, question)) {
            return Answer::Witness(request);
        }
        let departs = self.circuit.any(&question.departures);
        let goal = self.circuit.and(question.decisions, departs);
        if question.directives.is_none() || goal == Lit::FALSE {
            return self.solver.solve(&self.circuit, goal);
        }
        let [old, new] = self.wirings;
        let parts = self
            .directive_changes
            .get_or_insert_with(|| old.directive_changes(&mut self.circuit, new))
            .clone();
        // Where one part has a request most have, and one request is enough.
        match self.settle(goal, &first_parts(&parts)).any() {
            answer if parts.len() < FIRST_PARTS || matches!(answer, Answer::Witness(_)) => answer,
            _ => self.settle(goal, &parts).any(),
        }
    }

    fn hinted(&self, goal: Lit) -> Option<Request> {
        self.solver.among(&self.circuit, &[goal], &self.hints).any().witness()
    }

    fn settle(&mut self, goal: Lit, parts: &[Lit]) -> Settled {
        let goals = parts.iter().map(|&part| self.circuit.and(goal, part)).collect_vec();
        self.solver.settle(&mut self.circuit, &goals, &[])
    }

    /// Seeks a hint for each of some departures, and drops those that have none.
    fn near_departures(&mut self, goal: Lit, question: &mut Question) -> Option<Request> {
        let tried = first_parts(&question.departures);
        let Settled { requests, answers } = self.settle(question.decisions, &tried);
        let closed = tried.into_iter().zip(answers).filter(|(_, answer)| *answer == Answer::Impossible);
        let closed: HashSet<Lit> = closed.map(|(departure, _)| departure).collect();
        question.departures.retain(|departure| !closed.contains(departure));
        self.hints.extend((!requests.is_empty()).then_some(requests)?);
        self.hints.sort_by_key(|hint| hint.attributes.iter().any(|attribute| attribute.values.len() > 1));
        self.hinted(goal)
    }
}
