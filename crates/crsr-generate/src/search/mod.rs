//! A few requests that meet every goal which can be met.
//!
//! The aims, in order: each goal has a request or a proof that none exists; a request is odd only
//! if some goal needs that; no request can be dropped, and there are few.

mod cover;

mod near;
mod plainness;
mod pool;

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_kill::Positions;
use crsr_solve::{Answer, Settled, Solver};
use crsr_xacml::logic::Logic;
use crsr_xacml::{Request, Result};
use foldhash::HashMap;
use itertools::Itertools;

pub(crate) use plainness::tests;
use plainness::{Oddities, Oddness};
use pool::Pool;
use rayon::prelude::*;

use crate::Options;
use crate::name::tidied;

/// How many requests all goals together may list, and how many each may however many goals there are.
const LISTED: usize = 1 << 20;
const MIN_LISTED_EACH: usize = 16;

/// How many requests near those made with the mutants a goal may bring into the pool.
const NEAR_EACH: usize = 4;

fn listed_each(goals: usize) -> usize {
    (LISTED / goals.max(1)).max(MIN_LISTED_EACH)
}

/// A request of a suite.
pub(crate) struct Pick {
    pub request: Request,
    /// Some goals that no other request of the suite meets; at least one.
    pub alone_meets: Vec<Lit>,
}

/// The requests of one oddness, and the goals that no plainer request meets.
struct Tier<'a> {
    requests: &'a [Request],
    goals: Vec<Lit>,
    lists: Vec<Positions>,
    cap: usize,
}

/// One policy's circuit, with the solver and the requests found so far.
pub(crate) struct Search<'a> {
    pub circuit: Circuit,
    pub solver: Solver,
    options: &'a Options,
    oddities: Oddities,
    /// All within the domain.
    pool: Pool,
}

impl<'a> Search<'a> {
    /// Starts from the requests that are made with the mutants. `circuit` holds `wiring` and no more.
    pub fn new(mut circuit: Circuit, wiring: &Wiring, options: &'a Options) -> Result<Self> {
        let oddities = Oddities::new(&mut circuit, wiring);
        let solver = Solver::new(&[wiring.policy()], &options.settings);
        let mut search = Self { circuit, solver, options, oddities, pool: Pool::default() };
        let requests = search.within_domain(crsr_mutate::requests::made_with(wiring.policy()));
        search.keep(requests)?;
        Ok(search)
    }

    /// The requests that the domain admits once they have the attributes that it requires.
    fn within_domain(&mut self, mut requests: Vec<Request>) -> Vec<Request> {
        let domain = &self.options.settings.domain;
        if domain.is_empty() {
            return requests;
        }
        let least = self.solver.solve(&self.circuit, Lit::TRUE).witness().unwrap_or_default();
        requests.retain_mut(|request| {
            domain.admits(request) || {
                near::complete(request, &least);
                domain.admits(request)
            }
        });
        requests
    }

    /// For each goal, the positions of the first `cap` of `requests` that meet it.
    fn meeting<'r>(
        &self,
        goals: &[Lit],
        requests: impl IntoIterator<Item = &'r Request>,
        cap: usize,
    ) -> Result<Vec<Positions>> {
        let requests = requests.into_iter().collect_vec();
        crsr_kill::meeting(&self.circuit, goals, &requests, cap, &self.options.environment)
    }

    /// The requests found so far.
    pub fn pool(&self) -> &[Request] {
        &self.pool.requests
    }

    /// Where a request gets no error and has no attribute with several values.
    pub fn plain(&mut self) -> Lit {
        self.circuit.and(!self.oddities.fails, !self.oddities.has_bag)
    }

    /// Where a request has no attribute with several values.
    pub fn single_valued(&self) -> Lit {
        !self.oddities.has_bag
    }

    /// Adds requests to `pool`, and says what is odd about each.
    fn add(&self, pool: &mut Pool, requests: Vec<Request>) -> Result<Vec<Oddness>> {
        let requests: Vec<Request> = requests.into_par_iter().map(tidied).collect();
        let lists = self.meeting(&self.oddities.wires(), &requests, usize::MAX)?;
        let oddness = (0..requests.len() as u32).map(|at| Oddness::of(&lists, at)).collect_vec();
        pool.add(requests, &oddness, self.options.settings.seed);
        Ok(oddness)
    }

    fn keep(&mut self, requests: Vec<Request>) -> Result<()> {
        let mut pool = std::mem::take(&mut self.pool);
        self.add(&mut pool, requests)?;
        self.pool = pool;
        Ok(())
    }

    /// Gives the pool a request, plain or not, for each goal that can have one.
    pub fn include(&mut self, goals: &[Lit]) -> Result<()> {
        let settled = self.solver.settle(&mut self.circuit, goals, &self.pool.requests);
        self.keep(settled.requests)
    }

    /// For each goal, whether it has a request. The pool then holds one, as plain as could be found.
    ///
    /// A [`near`] request is preferred to the solver's, which is kept only if none will do.
    pub fn find(&mut self, goals: &[Lit]) -> Result<Vec<Answer<()>>> {
        let (mut answers, plain) = (vec![Answer::Witness(()); goals.len()], self.plain());
        let lists = self.meeting(goals, &self.pool()[..self.pool.plain_count()], 1)?;
        let open = lists.iter().positions(|list| list.is_empty());
        let mut open = open.map(|at| (self.circuit.and(goals[at], plain), at)).collect_vec();
        if open.is_empty() {
            return Ok(answers);
        }
        // These meet most of the goals that are left, for far less than a search.
        let shortened = self.near(near::shortened);
        let mut kept = self.take_meeting(&mut open, &shortened, NEAR_EACH)?;

        let (mut found, mut witnessed) = (Pool::default(), Vec::new());
        let settled = self.settle(&open.iter().map(|&(_, at)| goals[at]).collect_vec(), &mut found)?;
        for ((_, at), answer) in open.into_iter().zip(settled) {
            answers[at] = answer.map(|oddness| witnessed.push((goals[at], oddness)));
        }
        self.avoid(&mut witnessed, self.oddities.fails, |oddness| oddness.fails, &mut found)?;
        self.avoid(&mut witnessed, self.oddities.has_bag, |oddness| oddness.has_bag, &mut found)?;

        let mut open = witnessed.into_iter().unique_by(|(goal, _)| *goal).collect_vec();
        let (mut odd, plain): (Vec<_>, Vec<_>) = open.into_iter().partition(|(_, oddness)| oddness.is_odd());
        self.take_meeting(&mut odd, &self.pool()[self.pool.plain_count()..], 1)?;
        kept.extend(self.take_meeting(&mut odd, &shortened, NEAR_EACH)?);
        open = [odd, plain].concat();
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

    /// Narrows each goal to where `oddity` is false, if it has a witness there.
    fn avoid(
        &mut self,
        goals: &mut [(Lit, Oddness)],
        oddity: Lit,
        has_it: fn(Oddness) -> bool,
        found: &mut Pool,
    ) -> Result<()> {
        let (mut retried, mut narrowed) = (Vec::new(), Vec::new());
        for goal in goals {
            let narrow = self.circuit.and(goal.0, !oddity);
            if has_it(goal.1) {
                retried.push(goal);
                narrowed.push(narrow);
            } else {
                goal.0 = narrow;
            }
        }
        let answers = self.settle(&narrowed, found)?;
        for ((goal, narrow), answer) in retried.into_iter().zip(narrowed).zip(answers) {
            *goal = answer.witness().map_or(*goal, |oddness| (narrow, oddness));
        }
        Ok(())
    }

    /// Requests of the pool that meet every goal which any of them meets.
    ///
    /// The oddest go first, since they are needed anyway. Each is kept for a goal that no plainer
    /// request meets, so no later one can make it redundant.
    pub fn cover(&self, goals: &[Lit]) -> Result<Vec<Pick>> {
        let mut picks: Vec<Pick> = Vec::new();
        for mut tier in self.tiers(goals)?.into_iter().rev() {
            let are_met = self.are_met(&tier.goals, &picks)?;
            let open = tier.goals.into_iter().zip(tier.lists).zip(are_met).filter(|(_, is_met)| !is_met);
            (tier.goals, tier.lists) = open.map(|(goal, _)| goal).unzip();
            picks.extend(self.cover_tier(&tier)?);
        }
        Ok(picks)
    }

    fn tiers(&self, goals: &[Lit]) -> Result<Vec<Tier<'_>>> {
        let (mut tiers, mut goals) = (Vec::new(), goals.iter().copied().unique().collect_vec());
        for requests in self.pool.tiers() {
            let cap = listed_each(goals.len());
            let lists = self.meeting(&goals, requests, cap)?;
            let mut tier = Tier { requests, goals: Vec::new(), lists: Vec::new(), cap };
            for (goal, list) in std::mem::take(&mut goals).into_iter().zip(lists) {
                if list.is_empty() {
                    goals.push(goal);
                } else {
                    tier.goals.push(goal);
                    tier.lists.push(list);
                }
            }
            tiers.push(tier);
        }
        Ok(tiers)
    }

    fn cover_tier(&self, tier: &Tier<'_>) -> Result<Vec<Pick>> {
        let mut chosen = cover::choose(&tier.lists, tier.requests.len());
        // A list that was cut short may keep a request that is not needed, so such goals are run again
        // on what is left, until nothing more goes.
        let cut_short = tier.lists.iter().positions(|list| list.len() == tier.cap).collect_vec();
        let crowded = cut_short.iter().map(|&goal| tier.goals[goal]).collect_vec();
        loop {
            let requests = chosen.iter().map(|&at| &tier.requests[at as usize]).collect_vec();
            let positions: HashMap<u32, u32> = chosen.iter().copied().zip(0..).collect();
            let among_chosen =
                |list: &Positions| list.iter().filter_map(|at| positions.get(at).copied()).collect();
            let mut lists: Vec<Positions> = tier.lists.iter().map(among_chosen).collect();
            let again = self.meeting(&crowded, requests.iter().copied(), tier.cap)?;
            cut_short.iter().zip(again).for_each(|(&goal, list)| lists[goal] = list);
            let alone = cover::prune(&lists, chosen.len());
            if alone.iter().all(|goals| !goals.is_empty()) {
                let pick = |(request, goals): (&Request, Vec<u32>)| Pick {
                    request: request.clone(),
                    alone_meets: goals.iter().map(|&goal| tier.goals[goal as usize]).collect(),
                };
                return Ok(requests.into_iter().zip(alone).map(pick).collect());
            }
            chosen = chosen
                .into_iter()
                .zip(alone)
                .filter(|(_, goals)| !goals.is_empty())
                .map(|(at, _)| at)
                .collect();
        }
    }

    /// The `count` of `picks` that together meet most goals.
    pub fn best(&self, picks: Vec<Pick>, goals: &[Lit], count: usize) -> Result<Vec<Pick>> {
        let lists = self.meeting(goals, picks.iter().map(|pick| &pick.request), listed_each(goals.len()))?;
        let mut is_kept = vec![false; picks.len()];
        cover::best(&lists, picks.len(), count).into_iter().for_each(|at| is_kept[at as usize] = true);
        Ok(picks.into_iter().zip(is_kept).filter_map(|(pick, is_kept)| is_kept.then_some(pick)).collect())
    }

    /// For each goal, whether any of `picks` meets it.
    pub fn are_met(&self, goals: &[Lit], picks: &[Pick]) -> Result<Vec<bool>> {
        let lists = self.meeting(goals, picks.iter().map(|pick| &pick.request), 1)?;
        Ok(lists.iter().map(|list| !list.is_empty()).collect())
    }
}
