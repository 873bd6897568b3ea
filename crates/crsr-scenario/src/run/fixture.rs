//! The order of a test's parts: setup, preconditions, body, postconditions, and always the cleanup.

use itertools::Itertools;

use super::record::{Check, Question};
use super::steps::{Ran, Run};
use super::{Problem, Purpose};
use crate::expr::Env;
use crate::model::{Breach, BreachKind, Clause, State};
use crate::suite::{Action, Expected, Returns, Scenario, Step};

fn during<T>(part: impl ToString, ran: Ran<T>) -> Ran<T> {
    ran.map_err(|mut problem| {
        problem.during.get_or_insert_with(|| part.to_string());
        problem
    })
}

impl<'a> Run<'a> {
    /// Runs `body` inside the fixture. It says whether it got to its end, so that the postconditions apply.
    pub fn within(&mut self, body: impl FnOnce(&mut Self) -> Ran<bool>) {
        let ran = self.up_to_cleanup(body);
        self.notes.problems.extend(ran.err().map(|problem| *problem));
        self.is_excused = self.has_breached || !self.notes.problems.is_empty();
        // One step of a cleanup that fails is no reason to leave the rest undone.
        for step in &self.fixture.cleanup {
            let ran = during("cleanup", self.step(step));
            self.notes.problems.extend(ran.err().map(|problem| *problem));
        }
    }

    fn up_to_cleanup(&mut self, body: impl FnOnce(&mut Self) -> Ran<bool>) -> Ran {
        let fixture = self.fixture;
        if std::mem::take(&mut self.world.may_be_broken) {
            let state = self.world.state.clone();
            during("start", self.check_invariants(&state, None, Vec::new(), &fixture.at))?;
        }
        during("setup", self.steps(&fixture.setup))?;
        let start = self.world.state.clone();
        during("pre", self.conditions(BreachKind::Pre, &fixture.pre, &start))?;
        let post = if body(self)? { &fixture.post[..] } else { &[] };
        during("post", self.conditions(BreachKind::Post, post, &start))
    }

    fn conditions(&self, kind: BreachKind, clauses: &[Clause], start: &State) -> Ran {
        let env = Env { before: start, ..self.world.env() };
        let Some(broken) = clauses.iter().find_map(|clause| clause.if_false(env)).transpose()? else {
            return Ok(());
        };
        let mut problem = Problem::fail(Breach::of(kind, broken).to_string(), broken.test.at());
        problem.got = broken.test.as_evaluated(env);
        problem.changes = start.changes(&self.world.state, &self.model().scope);
        Err(problem)
    }

    /// Runs a scenario, and says whether its steps broke what it claims that they do.
    pub fn scenario(&mut self, scenario: &'a Scenario) -> bool {
        let mut has_violated = false;
        self.within(|run| {
            let mut unbroken = scenario.violates.clone();
            for step in &scenario.steps {
                let ran = match scenario.steps.len() {
                    1 => run.step(step),
                    _ => during(format_args!("step {}", step.number), run.step(step)),
                };
                let Err(mut problem) = ran else { continue };
                let is_broken = |name: &str| problem.breaches.iter().any(|breach| breach.is_called(name));
                if scenario.violates.is_empty() || problem.breaches.is_empty() {
                    return Err(problem);
                }
                if !scenario.violates.iter().any(|name| is_broken(name)) {
                    problem.expected = Some(format!("a violation of {}", unbroken.join(" and ")));
                    return Err(problem);
                }
                unbroken.retain(|name| !is_broken(name));
                run.notes
                    .remarks
                    .extend(run.is_detailed().then(|| format!("as expected, {}", problem.message)));
                has_violated = unbroken.is_empty();
                if has_violated {
                    let has_more = !scenario.fixture.post.is_empty()
                        || scenario.steps.last().is_some_and(|last| last.number > step.number);
                    let unrun = |number| {
                        format!("the steps and `post` after the violation in step {number} did not run")
                    };
                    run.notes.remarks.extend(has_more.then(|| unrun(step.number)));
                    return Ok(false);
                }
            }
            Ok(true)
        });
        if matches!(self.runner.purpose, Purpose::Record) {
            self.single_out(scenario);
        }
        has_violated
    }

    /// Marks the request of a scenario in which nothing but its own expectations can see the response.
    fn single_out(&mut self, scenario: &Scenario) {
        let ([Step { action: Action::Request(_, expect), .. }], [Question::Step(request)]) =
            (&scenario.steps[..], &mut self.asked[..])
        else {
            return;
        };
        let (fixture, model) = (&scenario.fixture, &self.runner.suite.model);
        let sees_more = !fixture.post.is_empty() || !fixture.cleanup.is_empty() || !model.handlers.is_empty();
        if self.world.policy != 0 || sees_more {
            return;
        }
        let (request, env) = (std::mem::take(request), self.world.env());
        let expected = expect.decisions(env).ok().flatten().unwrap_or(Expected::ANY);
        // Where two ids have one short name, a test may pass with either.
        let are_distinct = model.policies.all()[0].has_distinct_directive_names;
        let is_plain = |returns: &Returns| are_distinct && returns.checks_only_names();
        self.asked[0] = match expected.single() {
            Some(decision) if !expect.checks_directives() => Question::Exact(request, decision),
            single => Question::Alone {
                request,
                check: Check {
                    allowed: single.is_none().then_some(expected),
                    kinds: if are_distinct { expect.kinds() } else { Vec::new() },
                },
                checks_more: !expect.returns(env).is_ok_and(|all| all.iter().all(is_plain)),
            },
        };
    }

    /// Ends the last of `count` runs of a scenario.
    pub fn conclude(&mut self, scenario: &Scenario, has_violated: bool, count: usize) {
        if !scenario.violates.is_empty() && !has_violated && self.notes.problems.is_empty() {
            let expected = format!("a violation of {}", scenario.violates.iter().join(" and "));
            self.notes.problems.push(*Problem::mismatch(expected, "none", Some(scenario.fixture.at.place())));
        }
        if count > 1 && (self.is_detailed() || !self.notes.problems.is_empty()) {
            self.notes.remarks.push(format!(
                "ran {count} orders of its parallel steps; the steps shown are the last order"
            ));
        }
    }
}
