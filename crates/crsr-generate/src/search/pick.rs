//! Picks, from the pool, the requests of a suite.

use crsr_circuit::Lit;
use crsr_kill::Positions;
use crsr_xacml::{Request, Result};
use foldhash::HashMap;
use itertools::Itertools;

use super::{Search, cover};

/// How many requests all goals together may list, and how many each may however many goals there are.
const LISTED: usize = 1 << 20;
const MIN_LISTED_EACH: usize = 16;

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

impl Search<'_> {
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
