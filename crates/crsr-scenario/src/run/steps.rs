//! Runs steps on a world. A step that does not pass stops the steps after it.

use compact_str::CompactString;
use crsr_xacml::Decision;
use crsr_xacml::value::DateTime;

use super::record::{Question, Record};
use super::schedule::Schedule;
use super::{Level, Notes, Problem, Purpose, Runner, Snapshot, Tested, Verdict};
use crate::expr::{Env, Expr, VarSet};
use crate::model::{Breach, Model, State};
use crate::suite::{Action, Bound, Fixture, Rows, Step, Suite};
use crate::value::Value;
use crate::yaml::At;

/// A result whose error is why a test stops.
pub(super) type Ran<T = ()> = Result<T, Box<Problem>>;

/// All that steps can change.
#[derive(Clone, Debug)]
pub(super) struct World {
    pub state: State,
    pub vars: smallvec::SmallVec<Value, 8>,
    /// The index of the policy that decides.
    pub policy: usize,
    pub now: DateTime,
    /// Whether the next test must first check the invariants. Otherwise they are known to hold.
    pub may_be_broken: bool,
    /// Whether any answer of a policy has gone into it.
    pub has_asked: bool,
}

impl World {
    pub fn new(suite: &Suite) -> Self {
        let mut world = Self {
            state: suite.model.initial.clone(),
            vars: Default::default(),
            policy: 0,
            may_be_broken: true,
            has_asked: false,
            now: suite.model.policies.now(),
        };
        suite.mocks.iter().for_each(|mock| world.set(mock.slot, Value::List([].into())));
        world
    }

    pub fn env(&self) -> Env<'_> {
        Env::new(&self.state, &self.vars)
    }

    pub fn take_row(&mut self, rows: &Rows, index: usize) {
        rows.values(index).for_each(|(slot, value)| self.set(slot, value.clone()));
    }

    pub fn set(&mut self, slot: usize, value: Value) {
        self.replace(slot, value);
    }

    fn replace(&mut self, slot: usize, value: Value) -> Value {
        if slot >= self.vars.len() {
            self.vars.resize(slot + 1, Value::Null);
        }
        std::mem::replace(&mut self.vars[slot], value)
    }
}

/// A step whose [`Snapshot`] is still to be worked out.
struct Move {
    step: String,
    at: At,
    decision: Option<Decision>,
    before: State,
    after: State,
}

/// One test's own steps under way.
pub(super) struct Run<'a> {
    pub runner: &'a Runner<'a>,
    pub world: &'a mut World,
    pub schedule: &'a mut Schedule,
    pub fixture: &'a Fixture,
    pub notes: Notes,
    pub asked: Vec<Question>,
    /// Comparing their states waits until someone is to see the result.
    moves: Vec<Move>,
    /// Whether the implementation has broken a contract, even as a bad scenario said that it would.
    pub has_breached: bool,
    /// Whether it is cleaning up after something went wrong, so that contracts are not held against it.
    pub is_excused: bool,
}

impl<'a> Run<'a> {
    pub fn new(
        runner: &'a Runner<'a>,
        world: &'a mut World,
        schedule: &'a mut Schedule,
        fixture: &'a Fixture,
    ) -> Self {
        Self {
            runner,
            world,
            schedule,
            fixture,
            notes: Notes::default(),
            asked: Vec::new(),
            moves: Vec::new(),
            has_breached: false,
            is_excused: false,
        }
    }

    pub fn model(&self) -> &'a Model {
        &self.runner.suite.model
    }

    pub fn is_detailed(&self) -> bool {
        self.runner.suite.is_detailed || self.runner.options.is_detailed
    }

    pub fn into_tested(mut self, level: Level, name: CompactString, children: Vec<Tested>) -> Tested {
        if !self.runner.options.is_brief || self.is_detailed() || !self.notes.problems.is_empty() {
            let scope = &self.model().scope;
            self.notes.snapshots.extend(self.moves.drain(..).map(
                |Move { step, at, decision, before, after }| {
                    let (changes, state) = (before.changes(&after, scope), after.named(scope));
                    Snapshot { step, place: at.place(), decision, changes, state }
                },
            ));
        }
        Tested {
            record: Record { position: 0, asked: self.asked },
            ..Tested::new(level, name, self.notes, children)
        }
    }

    pub fn steps(&mut self, steps: &'a [Step]) -> Ran {
        steps.iter().try_for_each(|step| self.step(step))
    }

    pub fn step(&mut self, step: &'a Step) -> Ran {
        let at = &step.at;
        match &step.action {
            Action::Request(form, expect) => self.request(form, expect, at),
            Action::Always(form, expect) => self.always(form, expect, at),
            Action::Call(call) => self.call(call, at),
            Action::Assert(clauses) => self.assert(clauses, at),
            Action::Result(result, bounds) => self.result(result, bounds),
            Action::Let(bindings) => bindings.iter().try_for_each(|(slot, value)| {
                self.world.set(*slot, value.value(self.world.env())?);
                Ok(())
            }),
            Action::Set(effect) => {
                let after = effect.apply(&self.world.state, &self.world.vars)?;
                let before = self.move_to(after, None, at, || "set".to_owned());
                self.check_invariants(&before, Some(effect.written()), Vec::new(), at)
            }
            Action::Policy(policy) => self.replace_policy(*policy, at),
            Action::Now(now) => {
                let instant = crate::request::instant(&now.evaluate(self.world.env())?.label());
                self.world.now = instant.map_err(|error| now.at().locate(error))?;
                Ok(())
            }
            Action::If(condition, then, otherwise) => {
                self.steps(if condition.holds(self.world.env())? { then } else { otherwise })
            }
            Action::Parallel(branches, own) => self.parallel(branches, own),
        }
    }

    /// Interleaves whole steps. The test of an `if` is a step, so another branch can get in after it.
    ///
    /// Each branch sees only its own values in the slots `own`. Between steps they hold the latest of any branch.
    fn parallel(&mut self, branches: &'a [Vec<Step>], own: &[usize]) -> Ran {
        let start: Vec<_> =
            own.iter().map(|&slot| self.world.vars.get(slot).cloned().unwrap_or_default()).collect();
        let mut waiting: Vec<(Vec<&Step>, _)> =
            branches.iter().map(|branch| (branch.iter().rev().collect(), start.clone())).collect();
        loop {
            waiting.retain(|(steps, _)| !steps.is_empty());
            if waiting.is_empty() {
                return Ok(());
            }
            let branch = self.schedule.choose(waiting.len());
            let (steps, values) = &mut waiting[branch];
            let latest: Vec<_> = own
                .iter()
                .zip(&*values)
                .map(|(&slot, value)| self.world.replace(slot, value.clone()))
                .collect();
            match steps.pop() {
                Some(Step { action: Action::If(condition, then, otherwise), .. }) => {
                    steps.extend(
                        if condition.holds(self.world.env())? { then } else { otherwise }.iter().rev(),
                    );
                }
                step => step.map_or(Ok(()), |step| self.step(step))?,
            }
            for (&slot, value, latest) in itertools::izip!(own, values, latest) {
                let held = &mut self.world.vars[slot];
                if held == value { *held = latest } else { value.clone_from(held) }
            }
        }
    }

    fn replace_policy(&mut self, policy: usize, at: &At) -> Ran {
        if self.runner.options.adapter.is_some() && policy != self.world.policy {
            let error = at.error("live-policy", "the policy of a deployed PDP cannot be replaced");
            return Err(error.with_help("leave this scenario out with --filter").into());
        }
        self.world.policy = policy;
        let path = &self.model().policies.all()[policy].path;
        self.move_to(self.world.state.clone(), None, at, || format!("policy {}", path.display()));
        Ok(())
    }

    /// Makes `after` the state, takes its snapshot, and returns the state before.
    pub fn move_to(
        &mut self,
        after: State,
        decision: Option<Decision>,
        at: &At,
        step: impl FnOnce() -> String,
    ) -> State {
        let before = std::mem::replace(&mut self.world.state, after);
        if (!before.is_empty() || self.is_detailed()) && matches!(self.runner.purpose, Purpose::Test) {
            let to = |after: &State, step, at: &At, decision| Move {
                step,
                at: at.clone(),
                decision,
                before: before.clone(),
                after: after.clone(),
            };
            if self.moves.is_empty() && !before.is_empty() {
                self.moves.push(to(&before, "start".to_owned(), &self.fixture.at, None));
            }
            self.moves.push(to(&self.world.state, step(), at, decision));
        }
        before
    }

    /// Fails with `breaches`, and with each invariant that has become false since `before`.
    pub fn check_invariants(
        &mut self,
        before: &State,
        written: Option<VarSet>,
        mut breaches: Vec<Breach>,
        at: &At,
    ) -> Ran {
        let model = self.model();
        let broken = model.newly_broken(before, &self.world.state, written)?;
        self.world.may_be_broken |= !broken.is_empty();
        breaches.extend(broken);
        if breaches.is_empty() {
            return Ok(());
        }
        let mut problem = Problem::breaching(breaches, Some(at.place()));
        problem.changes = before.changes(&self.world.state, &model.scope);
        Err(problem)
    }

    /// If no clause is true, the verdict is the one of pass and fail that none offers, or else inconclusive.
    fn assert(&self, clauses: &[(Verdict, Expr)], at: &At) -> Ran {
        let env = self.world.env();
        let stop = |verdict, truth: bool, condition: &Expr| {
            let message = format!("this is {truth}: {}", condition.text());
            let mut problem = Problem::new(verdict, message, Some(condition.at().place()));
            problem.got = condition.as_evaluated(env);
            Err(problem)
        };
        for (verdict, condition) in clauses {
            if condition.holds(env)? {
                return if *verdict == Verdict::Pass { Ok(()) } else { stop(*verdict, true, condition) };
            }
        }
        let offered = |wanted| clauses.iter().find(|(verdict, _)| *verdict == wanted);
        match (offered(Verdict::Pass), offered(Verdict::Fail)) {
            (None, _) => Ok(()),
            (Some((_, condition)), None) => stop(Verdict::Fail, false, condition),
            _ => Err(Problem::inconclusive("no clause of the assertion is true", at)),
        }
    }

    fn result(&mut self, result: &Expr, bounds: &[(Bound, Expr)]) -> Ran {
        let value = result.value(self.world.env())?;
        if bounds.is_empty() {
            self.notes.remarks.push(format!("nothing is expected of {}, which is {value}", result.text()));
        }
        for (bound, limit) in bounds {
            let limit = limit.value(self.world.env())?;
            let order = || {
                value.compare(&limit).ok_or_else(|| {
                    result.at().error("expression", format!("{value} and {limit} have no order"))
                })
            };
            let (is_met, words) = match bound {
                Bound::Equals => (value.equals(&limit), ""),
                Bound::AtMost => (order()?.is_le(), "at most "),
                Bound::AtLeast => (order()?.is_ge(), "at least "),
            };
            if !is_met {
                return Err(Problem::mismatch(format!("{words}{limit}"), &value, Some(result.at().place())));
            }
        }
        Ok(())
    }
}
