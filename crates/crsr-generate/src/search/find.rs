//! Gives the pool the plainest request that can be found for each goal.

use crsr_circuit::{Circuit, Faults, Lit};
use crsr_kill::BLOCK;
use crsr_solve::{Answer, Settled};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::NodeId;
use crsr_xacml::response::Compare;
use crsr_xacml::{Request, Result};
use itertools::Itertools;

use super::plainness::{Oddities, Oddness};
use super::pool::Pool;
use super::{Search, near};

/// How many requests near those made with the mutants a goal may bring into the pool.
const NEAR_EACH: usize = 4;

/// A goal that has a witness, narrowed to requests that are no odder than that.
#[derive(Clone, Copy)]
struct Witnessed {
    wire: Lit,
    node: NodeId,
    oddness: Oddness,
    /// Whether it is proved that no witness is without a bag.
    needs_bag: bool,
}

impl Search<'_> {
    /// For each goal, a wire about a node, whether it has a request. The pool then holds one, as plain as could be found.
    ///
    /// A [`near`] request is preferred to the solver's, which is kept only if none will do.
    pub fn find(&mut self, goals: impl Iterator<Item = (Lit, NodeId)>) -> Result<Vec<Answer<()>>> {
        let (goals, nodes): (Vec<_>, Vec<_>) = goals.unzip();
        let (mut answers, plain) = (vec![Answer::Witness(()); goals.len()], self.plain());
        // Any plain request will do, and a goal is met sooner if the first are of every kind.
        let (known, stride) = (&self.pool()[..self.pool.plain_count()], self.pool().len() / BLOCK + 1);
        let mixed = (0..stride).flat_map(|start| known.iter().skip(start).step_by(stride));
        let lists = self.meeting(&goals, mixed, 1)?;
        let open = lists.iter().positions(|list| list.is_empty());
        let mut open = open.map(|at| (self.circuit.and(goals[at], plain), at)).collect_vec();
        if open.is_empty() {
            return Ok(answers);
        }
        // These meet most of the goals that are left, for far less than a search.
        let shortened = self.within_domain(crsr_mutate::requests::shortened(self.wiring.policy()));
        let mut kept = self.take_meeting(&mut open, &shortened, NEAR_EACH)?;

        let (mut found, mut witnessed) = (Pool::default(), Vec::new());
        let settled = self.settle(&open.iter().map(|&(_, at)| goals[at]).collect_vec(), &mut found)?;
        for ((_, at), answer) in open.into_iter().zip(settled) {
            let (wire, needs_bag) = (goals[at], self.solver.proved_to_need_bag(goals[at]));
            answers[at] =
                answer.map(|oddness| witnessed.push(Witnessed { wire, node: nodes[at], oddness, needs_bag }));
        }
        // The solver takes goals in the order made, and those of one node share most of their clauses.
        witnessed.sort_by_key(|goal| goal.node);
        let (mut faults, Oddities { fails, has_bag, .. }) =
            (Faults::new(self.wiring, Compare::Decision), self.oddities);
        self.avoid(&mut witnessed, &mut found, |circuit, goal| match goal.oddness.fails {
            true => (faults.verdict_around(circuit, goal.node).fails(circuit), true),
            false => (fails, false),
        })?;
        // A goal that is known to need a bag stays as it is.
        self.avoid(&mut witnessed, &mut found, |_, goal| match goal.needs_bag {
            true => (Lit::FALSE, false),
            false => (has_bag, goal.oddness.has_bag),
        })?;

        let witnessed = witnessed.into_iter().map(|goal| (goal.wire, goal.oddness.is_odd())).unique();
        let (mut odd, plain): (Vec<_>, Vec<_>) = witnessed.partition(|(_, is_odd)| *is_odd);
        self.take_meeting(&mut odd, &self.pool()[self.pool.plain_count()..], 1)?;
        kept.extend(self.take_meeting(&mut odd, &shortened, NEAR_EACH)?);
        let mut open = [odd, plain].concat();
        for step in [near::completed, near::united] {
            let requests = if open.is_empty() { Vec::new() } else { self.near(step) };
            kept.extend(self.take_meeting(&mut open, &requests, NEAR_EACH)?);
        }
        kept.extend(self.take_meeting(&mut open, &found.requests, 1)?);
        self.keep(kept)?;
        Ok(answers)
    }

    /// The requests of the domain that are one `step` from the pool, the shortest first.
    fn near(&self, step: fn(&[Request]) -> Vec<Request>) -> Vec<Request> {
        let mut requests = step(self.pool());
        requests.retain(|request| self.options.settings.domain.admits(request));
        requests.sort_by_key(|request| request.attributes.len());
        requests
    }

    /// Takes out the goals that `requests` meet, and gives up to `each` of those for every one.
    fn take_meeting<T>(
        &self,
        goals: &mut Vec<(Lit, T)>,
        requests: &[Request],
        each: usize,
    ) -> Result<Vec<Request>> {
        let lists = self.meeting(&goals.iter().map(|(goal, _)| *goal).collect_vec(), requests, each)?;
        let mut are_open = lists.iter().map(|list| list.is_empty());
        goals.retain(|_| are_open.next() == Some(true));
        Ok(lists
            .into_iter()
            .flatten()
            .sorted_unstable()
            .dedup()
            .map(|at| requests[at as usize].clone())
            .collect())
    }

    /// Settles goals that no plain request of the pool meets, and says what is odd about each witness.
    /// The solver's requests join `found`.
    fn settle(&mut self, goals: &[Lit], found: &mut Pool) -> Result<Vec<Answer<Oddness>>> {
        let known = [(&self.pool, self.pool.plain_count()), (&*found, 0)].map(|(pool, start)| {
            (start..pool.requests.len()).map(|at| (pool.oddness(at), &pool.requests[at]))
        });
        let known = known.into_iter().kmerge_by(|(a, _), (b, _)| a < b).collect_vec();
        let lists = self.meeting(goals, known.iter().map(|(_, request)| *request), 1)?;
        let met = lists.iter().map(|list| list.first().map(|&at| known[at as usize].0)).collect_vec();
        let open = goals.iter().zip(&met).filter_map(|(&goal, met)| met.is_none().then_some(goal));
        let Settled { requests, answers } = self.solver.settle(&mut self.circuit, &open.collect_vec(), &[]);
        let oddness = self.add(found, requests)?;
        let mut solved = answers.into_iter().map(|answer| answer.map(|at| oddness[at]));
        Ok(met.into_iter().filter_map(|met| met.map(Answer::Witness).or_else(|| solved.next())).collect())
    }

    /// Narrows each goal to where a request lacks some oddity, if it has a witness there.
    /// `oddity` gives its wire for a goal, and whether that goal's witness has it.
    fn avoid(
        &mut self,
        goals: &mut [Witnessed],
        found: &mut Pool,
        mut oddity: impl FnMut(&mut Circuit, &Witnessed) -> (Lit, bool),
    ) -> Result<()> {
        let (mut retried, mut narrowed) = (Vec::new(), Vec::new());
        for goal in goals {
            let (oddity, has_it) = oddity(&mut self.circuit, goal);
            let wire = self.circuit.and(goal.wire, !oddity);
            if has_it {
                retried.push(goal);
                narrowed.push(wire);
            } else {
                goal.wire = wire;
            }
        }
        let answers = self.settle(&narrowed, found)?;
        for ((goal, wire), answer) in retried.into_iter().zip(narrowed).zip(answers) {
            let needs_bag = goal.needs_bag || self.solver.proved_to_need_bag(wire);
            *goal = answer.witness().map_or(*goal, |oddness| Witnessed { wire, oddness, needs_bag, ..*goal });
        }
        Ok(())
    }
}
