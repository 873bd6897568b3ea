//! A few requests that meet every goal which can be met.
//!
//! The aims, in order: each goal has a request or a proof that none exists; a request is odd only
//! if some goal needs that; no request can be dropped, and there are few.

mod cover;
mod matrix;
mod near;
mod plainness;

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_solve::{Answer, Settled, Solver};
use crsr_xacml::logic::Logic;
use crsr_xacml::{Request, Result};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use matrix::Bench;
pub(crate) use plainness::tests;
use plainness::{Oddities, Oddness};
use rayon::prelude::*;

use crate::Options;
use crate::name::{fingerprint, tidied};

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

/// What is known of a goal's witness.
#[derive(Clone, Copy)]
struct Found {
    oddness: Oddness,
    /// Whether it is one of the requests made with the mutants.
    is_made: bool,
}

/// The requests of one oddness, and the goals that no plainer request meets.
struct Tier<'a> {
    requests: Vec<&'a Request>,
    goals: Vec<Lit>,
    lists: Vec<Vec<u32>>,
    cap: usize,
}

/// One policy's circuit, with the solver and the requests found so far.
pub(crate) struct Search<'a> {
    pub circuit: Circuit,
    pub solver: Solver,
    options: &'a Options,
    oddities: Oddities,
    /// Without duplicates, the plainest first, and within the domain. Its order hangs on the requests alone.
    pool: Vec<Request>,
    /// For each request of the pool.
    oddness: Vec<Oddness>,
    /// The pool as it was before the solver added to it.
    made: Vec<Request>,
}

impl<'a> Search<'a> {
    /// Starts from the requests that are made with the mutants. `circuit` holds `wiring` and no more.
    pub fn new(mut circuit: Circuit, wiring: &Wiring, options: &'a Options) -> Result<Self> {
        let oddities = Oddities::new(&mut circuit, wiring);
        let solver = Solver::new(&[wiring.policy()], &options.settings);
        let mut search = Self {
            circuit,
            solver,
            options,
            oddities,
            pool: Vec::new(),
            oddness: Vec::new(),
            made: Vec::new(),
        };
        let requests = search.within_domain(crsr_mutate::requests::made_with(wiring.policy()));
        search.add(requests)?;
        search.made = search.pool.clone();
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
            domain.admits(request) || (near::complete(request, &least) && domain.admits(request))
        });
        requests
    }

    fn bench(&self) -> Bench<'_> {
        Bench { circuit: &self.circuit, environment: &self.options.environment }
    }

    /// The requests found so far.
    pub fn pool(&self) -> &[Request] {
        &self.pool
    }

    /// Where a request gets no error and has no attribute with several values.
    pub fn plain(&mut self) -> Lit {
        self.circuit.and(!self.oddities.fails, !self.oddities.has_bag)
    }

    /// Where a request has no attribute with several values.
    pub fn single_valued(&self) -> Lit {
        !self.oddities.has_bag
    }

    /// Adds requests to the pool, and says what is odd about each.
    fn add(&mut self, requests: Vec<Request>) -> Result<Vec<Oddness>> {
        let requests: Vec<Request> = requests.into_par_iter().map(tidied).collect();
        let added = self.oddities.of(self.bench(), &requests.iter().collect_vec())?;
        let old = self.oddness.drain(..).zip(self.pool.drain(..));
        let mut all = old.chain(added.iter().copied().zip(requests)).collect_vec();
        let seed = self.options.settings.seed;
        all.par_sort_by_cached_key(|(oddness, request)| {
            (*oddness, request.attributes.len(), fingerprint(request, seed))
        });
        all.dedup();
        (self.oddness, self.pool) = all.into_iter().unzip();
        Ok(added)
    }

    /// Settles each goal, and keeps the witnesses in the pool.
    fn settle(&mut self, goals: &[Lit]) -> Result<Vec<Answer<Found>>> {
        if goals.is_empty() {
            return Ok(Vec::new());
        }
        let Settled { requests, answers } = self.solver.settle(&mut self.circuit, goals, &self.pool);
        let made: HashSet<&Request> = self.made.iter().collect();
        let is_made = requests.iter().map(|request| made.contains(request)).collect_vec();
        let oddness = self.add(requests)?;
        let found = |at: usize| Found { oddness: oddness[at], is_made: is_made[at] };
        Ok(answers.into_iter().map(|answer| answer.map(found)).collect())
    }

    /// For each goal, whether it has a request, which the pool then holds.
    pub fn can_meet(&mut self, goals: &[Lit]) -> Result<Vec<bool>> {
        Ok(self.settle(goals)?.into_iter().map(|answer| answer.witness().is_some()).collect())
    }

    /// Settles each goal, and where the witness is odd looks for one that is less so.
    pub fn find(&mut self, goals: &[Lit]) -> Result<Vec<Answer<()>>> {
        let answers = self.settle(goals)?;
        let witnessed =
            goals.iter().zip(&answers).filter_map(|(&goal, answer)| Some((goal, answer.clone().witness()?)));
        // Most goals have a plain witness among the requests made with the mutants, and need no more.
        let mut narrowed = witnessed
            .filter(|(_, found)| !found.is_made || found.oddness.fails || found.oddness.has_bag)
            .map(|(goal, found)| (goal, found.oddness))
            .collect_vec();
        self.avoid(&mut narrowed, self.oddities.fails, |oddness| oddness.fails)?;
        self.avoid(&mut narrowed, self.oddities.has_bag, |oddness| oddness.has_bag)?;
        self.steady(narrowed.into_iter().map(|(goal, _)| goal).unique().collect())?;
        Ok(answers.into_iter().map(|answer| answer.map(drop)).collect())
    }

    /// Keeps the solver's witnesses in the pool only for the goals that no [`near`] request meets.
    fn steady(&mut self, mut goals: Vec<Lit>) -> Result<()> {
        if self.pool.len() == self.made.len() {
            return Ok(());
        }
        let mut kept = self.made.clone();
        self.take_meeting(&mut goals, &self.made, 1).map(drop)?;
        for step in near::STEPS {
            let mut requests = if goals.is_empty() { Vec::new() } else { step(&self.made) };
            requests.retain(|request| self.options.settings.domain.admits(request));
            requests.sort_by_key(|request| request.attributes.len());
            kept.extend(self.take_meeting(&mut goals, &requests, NEAR_EACH)?.cloned());
        }
        kept.extend(self.take_meeting(&mut goals, &self.pool, 1)?.cloned());
        (self.pool, self.oddness) = (Vec::new(), Vec::new());
        self.add(kept).map(drop)
    }

    /// Takes out the goals that `requests` meet, and gives up to `each` of those for every one.
    fn take_meeting<'r>(
        &self,
        goals: &mut Vec<Lit>,
        requests: &'r [Request],
        each: usize,
    ) -> Result<impl Iterator<Item = &'r Request> + use<'r>> {
        let lists = self.bench().meeting(goals, &requests.iter().collect_vec(), each)?;
        *goals =
            goals.iter().zip(&lists).filter_map(|(&goal, list)| list.is_empty().then_some(goal)).collect();
        Ok(lists.into_iter().flatten().unique().map(|at| &requests[at as usize]))
    }

    /// Narrows each goal to where `oddity` is false, if it has a witness there.
    fn avoid(
        &mut self,
        goals: &mut [(Lit, Oddness)],
        oddity: Lit,
        has_it: fn(Oddness) -> bool,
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
        let answers = self.settle(&narrowed)?;
        for ((goal, narrow), answer) in retried.into_iter().zip(narrowed).zip(answers) {
            *goal = answer.witness().map_or(*goal, |found| (narrow, found.oddness));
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
        for (_, alike) in &self.pool.iter().zip(&self.oddness).chunk_by(|(_, oddness)| **oddness) {
            let (requests, cap) = (alike.map(|(request, _)| request).collect_vec(), listed_each(goals.len()));
            let lists = self.bench().meeting(&goals, &requests, cap)?;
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
            let requests = chosen.iter().map(|&at| tier.requests[at as usize]).collect_vec();
            let positions: HashMap<u32, u32> = chosen.iter().copied().zip(0..).collect();
            let among_chosen =
                |list: &Vec<u32>| list.iter().filter_map(|at| positions.get(at).copied()).collect();
            let mut lists: Vec<Vec<u32>> = tier.lists.iter().map(among_chosen).collect();
            let again = self.bench().meeting(&crowded, &requests, tier.cap)?;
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
        let lists = self.bench().meeting(goals, &requests_of(&picks), listed_each(goals.len()))?;
        let mut is_kept = vec![false; picks.len()];
        cover::best(&lists, picks.len(), count).into_iter().for_each(|at| is_kept[at as usize] = true);
        Ok(picks.into_iter().zip(is_kept).filter_map(|(pick, is_kept)| is_kept.then_some(pick)).collect())
    }

    /// For each goal, whether any of `picks` meets it.
    pub fn are_met(&self, goals: &[Lit], picks: &[Pick]) -> Result<Vec<bool>> {
        self.bench().are_met(goals, &requests_of(picks))
    }
}

fn requests_of(picks: &[Pick]) -> Vec<&Request> {
    picks.iter().map(|pick| &pick.request).collect()
}
