//! From a policy and a strategy to tests, each with its name, its expected result and its reason.

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_kill::{Run, Tally};
use crsr_mutate::{Family, Mutant};
use crsr_solve::Answer;
use crsr_xacml::model::NodeId;
use crsr_xacml::response::{Case, Compare, Expectation};
use crsr_xacml::{Decision, Diagnostic, Outcome, Pdp, Policy, Request, Result};
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use crate::goals::{self, Aim, Goal};
use crate::name::Names;
use crate::options::too_large;
use crate::search::{Pick, Search};
use crate::{MAX_REQUESTS, Options, Strategy, listed, pairs};

/// The code of the error for an existing test that the policy does not pass.
pub const EXPECTATION_FAILED: &str = "expectation-failed";

/// One request of a generated suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    /// Fit for a file, and made from the request alone.
    pub name: String,
    /// The request.
    pub request: Request,
    /// What the policy gives today, which is not always what it should.
    pub expected: Outcome,
    /// Why it is in the suite, as a sentence.
    pub reason: String,
}

impl Test {
    /// It as a case that expects the whole response.
    pub fn case(&self) -> Case {
        let expected = Some(Expectation::response(self.expected.clone()));
        Case { id: self.name.clone(), request: self.request.clone(), expected, place: None }
    }
}

/// A goal with neither a request nor a proof that it has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Undecided {
    /// What the request would do: `kills CRE-… (…)`.
    pub goal: String,
    /// Why none was found.
    pub reason: String,
}

/// What became of a strategy's goals. Those of `adequate` are the mutants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Account {
    /// All of them; the other fields add up to this.
    pub total: usize,
    /// Met by the existing tests.
    pub met_before: usize,
    /// Met by the new tests, and not before.
    pub met: usize,
    /// Proved to have no request in the domain: for a mutant, equivalent.
    pub impossible: usize,
    /// They have a request, which [`Options::count`] left no room for.
    pub left_out: usize,
    /// The rest.
    pub undecided: Vec<Undecided>,
}

/// A generated suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generated {
    /// How its requests were chosen.
    pub strategy: Strategy,
    /// Its tests, none of which is among the existing ones.
    pub tests: Vec<Test>,
    /// None for the strategies without goals: `crsr`, `random` and `combinatorial`.
    pub goals: Option<Account>,
}

/// Makes the tests that `existing` lacks. Only [`Strategy::Adequate`] looks at `mutants`.
///
/// An existing test that fails is an error, with the code [`EXPECTATION_FAILED`].
pub fn generate(
    policy: &Policy,
    mutants: &[Mutant],
    existing: &[Case],
    options: &Options,
) -> Result<Generated> {
    extend(policy, mutants, Existing { cases: existing, hidden: &[], sighted: &[] }, options)
}

/// Tests that are there already, of which some cannot notice some mutants.
#[derive(Clone, Copy)]
pub struct Existing<'a> {
    /// All of them.
    pub cases: &'a [Case],
    /// The indexes of those mutants.
    pub hidden: &'a [usize],
    /// The cases that can notice them.
    pub sighted: &'a [Case],
}

/// As [`generate`], for such tests.
pub fn extend(
    policy: &Policy,
    mutants: &[Mutant],
    existing: Existing<'_>,
    options: &Options,
) -> Result<Generated> {
    policy.require_whole()?;
    if options.count.is_some_and(|count| count > MAX_REQUESTS) {
        return Err(too_large("requests", "lower --count"));
    }
    let mut circuit = Circuit::default();
    let wiring = Wiring::new(&mut circuit, policy);
    let pdp = Pdp::with_environment(policy, options.environment.clone());
    let mut job =
        Job { search: Search::new(circuit, &wiring, options)?, wiring: &wiring, pdp, existing, options };
    let (mut chosen, goals) = match job.goals(mutants)? {
        Some(goals) => job.meet(&goals).map(|(chosen, account)| (chosen, Some(account)))?,
        None => (job.list()?, None),
    };
    if chosen.is_empty() && existing.cases.is_empty() {
        chosen = job.any_one()?;
    }
    let mut names = Names::default();
    let test = |(request, reason)| Test {
        name: names.next(&request),
        expected: job.pdp.decide(&request),
        request,
        reason,
    };
    Ok(Generated { strategy: options.strategy, tests: chosen.into_iter().map(test).collect(), goals })
}

/// Requests, each with its reason.
type Chosen = Vec<(Request, String)>;

struct Job<'a> {
    search: Search<'a>,
    wiring: &'a Wiring,
    pdp: Pdp,
    existing: Existing<'a>,
    options: &'a Options,
}

impl<'a> Job<'a> {
    fn goals(&mut self, mutants: &'a [Mutant]) -> Result<Option<Vec<Goal<'a>>>> {
        let (search, wiring, compare) = (&mut self.search, self.wiring, self.options.compare);
        Ok(Some(match self.options.strategy {
            Strategy::Adequate => goals::kills(&mut search.circuit, wiring, mutants, compare)?,
            Strategy::Rule => goals::rules(&mut search.circuit, wiring),
            Strategy::Decision => goals::decisions(&mut search.circuit, wiring),
            Strategy::Mcdc => goals::leaves(search, wiring, compare)?,
            Strategy::RulePair => goals::rules(&mut search.circuit, wiring)
                .into_iter()
                .chain(pairs::goals(search, wiring)?)
                .collect(),
            Strategy::Crsr | Strategy::Random | Strategy::Combinatorial => return Ok(None),
        }))
    }

    /// For each wire, how many of `cases` make it true. They must all pass.
    fn run(&mut self, wires: &[Lit], cases: &[Case]) -> Result<Vec<u64>> {
        if cases.is_empty() {
            return Ok(vec![0; wires.len()]);
        }
        let run = Run::new(&mut self.search.circuit, self.wiring, &self.pdp, &[], wires);
        let tally = run.tally_cases(cases)?;
        first_failure(&tally).map_or(Ok(tally.counts), Err)
    }

    fn list(&mut self) -> Result<Chosen> {
        self.run(&[], self.existing.cases)?;
        let requests = listed::requests(&mut self.search, self.existing.cases, self.options)?;
        let with_reason = |request| {
            let applies = deciding_rule(&self.pdp, &request).map(|id| self.pdp.policy().node(id).to_string());
            let reason = format!(
                "From the {} strategy. {} decides it.",
                self.options.strategy,
                applies.as_deref().unwrap_or("No rule")
            );
            (request, reason)
        };
        Ok(requests.into_par_iter().map(with_reason).collect())
    }

    /// One request of the domain, since a suite without requests is an error to whatever runs it.
    fn any_one(&mut self) -> Result<Chosen> {
        let options = Options { strategy: Strategy::Random, count: Some(1), ..self.options.clone() };
        let reason = "No request was found that meets a goal. This one keeps the suite from being empty.";
        let requests = listed::requests(&mut self.search, &[], &options)?;
        Ok(requests.into_iter().map(|request| (request, reason.to_owned())).collect())
    }

    fn meet(&mut self, goals: &[Goal<'_>]) -> Result<(Chosen, Account)> {
        let Existing { cases, hidden, sighted } = self.existing;
        let mut counts = self.run(&goals.iter().map(|goal| goal.noticed).collect_vec(), cases)?;
        let hidden = hidden
            .iter()
            .filter_map(|&at| Some((at, goals.get(at)?)))
            .filter(|(_, goal)| matches!(goal.aim, Aim::Kill(_)));
        let (hidden, wires): (Vec<_>, Vec<_>) = hidden.map(|(at, goal)| (at, goal.noticed)).unzip();
        hidden.into_iter().zip(self.run(&wires, sighted)?).for_each(|(at, count)| counts[at] = count);
        let open =
            goals.iter().zip(counts).filter_map(|(goal, count)| (count == 0).then_some(goal)).collect_vec();
        let answers = self.search.find(open.iter().map(|goal| (goal.wire, goal.node)))?;
        let possible = open.iter().zip(&answers).filter(|(_, answer)| **answer != Answer::Impossible);
        let (wires, possible): (Vec<Lit>, Vec<_>) =
            possible.map(|(goal, answer)| (goal.wire, (goal, answer))).unzip();
        let mut picks = self.search.cover(&wires)?;
        let limit = self.options.count.filter(|&count| count < picks.len());
        if let Some(count) = limit {
            picks = self.search.best(picks, &wires, count)?;
        }
        let mut account = Account {
            total: goals.len(),
            met_before: goals.len() - open.len(),
            impossible: open.len() - possible.len(),
            ..Account::default()
        };
        // A goal that the solver gave up on may yet be met by another's request.
        let doubtful = possible
            .iter()
            .filter(|(_, answer)| limit.is_some() || **answer != Answer::Witness(()))
            .collect_vec();
        let are_met =
            self.search.are_met(&doubtful.iter().map(|(goal, _)| goal.wire).collect_vec(), &picks)?;
        for ((goal, answer), _) in doubtful.into_iter().zip(are_met).filter(|(_, is_met)| !is_met) {
            match answer {
                Answer::Undecided(reason) => {
                    account.undecided.push(Undecided {
                        goal: goal.in_words(self.pdp.policy()),
                        reason: reason.to_string(),
                    });
                }
                _ => account.left_out += 1,
            }
        }
        account.met = possible.len() - account.left_out - account.undecided.len();
        Ok((explained(picks, &open, &self.pdp, self.options.compare)?, account))
    }
}

fn first_failure(tally: &Tally) -> Option<Diagnostic> {
    let failure = tally.failures.first()?;
    let (id, expected, actual) =
        (&failure.case.id, &failure.case.expected.as_ref()?.outcome, &failure.actual);
    let others =
        if tally.failed > 1 { format!(", and {} more fail", tally.failed - 1) } else { String::new() };
    let message = format!("the test {id} expects {expected} but the policy gives {actual}{others}");
    let error = Diagnostic::error(EXPECTATION_FAILED, message)
        .with_help("correct the policy or the test first, since new tests record what the policy does; `crsr test` lists every failure");
    Some(failure.case.place.iter().cloned().fold(error, Diagnostic::at_place))
}

/// The first rule that comes to the policy's own decision.
fn deciding_rule(pdp: &Pdp, request: &Request) -> Option<NodeId> {
    let mut decided = Vec::new();
    let outcome = pdp.observe(&[], request, &mut |id, decision| {
        if decision != Decision::NotApplicable && pdp.policy().node(id).rule().is_some() {
            decided.push((id, decision));
        }
    });
    decided.into_iter().find_map(|(id, decision)| (decision == outcome.decision).then_some(id))
}

/// Gives each request a goal that it alone meets as its reason, and sorts them as the policy has those.
fn explained(picks: Vec<Pick>, goals: &[&Goal<'_>], pdp: &Pdp, compare: Compare) -> Result<Chosen> {
    // A Change Rule mutant has every effect wrong, and says little of what the request is for.
    let rank =
        |at: usize| (matches!(goals[at].aim, Aim::Kill(mutant) if mutant.family() == Family::Crsr), at);
    let by_rank = (0..goals.len()).sorted_by_key(|&at| rank(at)).rev();
    let by_wire: HashMap<Lit, usize> = by_rank.map(|at| (goals[at].wire, at)).collect();
    let explain = |Pick { request, alone_meets }| {
        let at = alone_meets.iter().map(|wire| by_wire[wire]).min_by_key(|&at| rank(at)).unwrap_or_default();
        let subject = match goals[at].aim {
            Aim::Kill(mutant) => confirm(mutant, &request, pdp, compare).map(|()| "Only this request")?,
            _ => "It",
        };
        let reason = format!("{subject} {}.", goals[at].in_words(pdp.policy()));
        Ok(((goals[at].node, at), (request, reason)))
    };
    let mut explained: Vec<_> = picks.into_par_iter().map(explain).collect::<Result<_>>()?;
    explained.sort_by_key(|(place, _)| *place);
    Ok(explained.into_iter().map(|(_, chosen)| chosen).collect())
}

/// The circuit found the kill; a person is told of it only if the PDP agrees.
fn confirm(mutant: &Mutant, request: &Request, pdp: &Pdp, compare: Compare) -> Result<()> {
    if compare.differ(&pdp.decide(request), &pdp.decide_edited(mutant.edits(), request)) {
        return Ok(());
    }
    let message =
        format!("the PDP does not confirm that {} kills {}", crsr_solve::in_words(request), mutant.id());
    Err(Diagnostic::error("internal", message)
        .with_help("this is a fault in crsr; please report it with the policy"))
}
