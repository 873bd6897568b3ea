//! Set cover on sparse lists: `lists[goal]` holds requests that meet the goal, by their positions.
//!
//! Each function takes time in proportion to the lists. A choice depends only on the goals near it,
//! so an edit to one part of a policy leaves the requests for the other parts as they were.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crsr_kill::Positions;

/// The goals that are still open, and how many of them each request meets.
struct Gains<'a> {
    lists: &'a [Positions],
    goals_of: Vec<Vec<u32>>,
    gains: Vec<u32>,
    is_open: Vec<bool>,
}

fn transposed(lists: &[Positions], requests: usize) -> Vec<Vec<u32>> {
    let mut goals_of = vec![Vec::new(); requests];
    for (goal, list) in (0..).zip(lists) {
        list.iter().for_each(|&request| goals_of[request as usize].push(goal));
    }
    goals_of
}

impl<'a> Gains<'a> {
    fn new(lists: &'a [Positions], requests: usize) -> Self {
        let goals_of = transposed(lists, requests);
        let gains = goals_of.iter().map(|goals| goals.len() as u32).collect();
        Self { lists, goals_of, gains, is_open: vec![true; lists.len()] }
    }

    fn take(&mut self, request: u32) {
        for &goal in &self.goals_of[request as usize] {
            if std::mem::take(&mut self.is_open[goal as usize]) {
                self.lists[goal as usize].iter().for_each(|&other| self.gains[other as usize] -= 1);
            }
        }
    }
}

/// Requests that meet every goal that has any. The goal with the least choice goes first, and takes
/// the request that meets most open goals; the earlier request wins a tie.
pub(super) fn choose(lists: &[Positions], requests: usize) -> Vec<u32> {
    let (mut gains, mut chosen) = (Gains::new(lists, requests), Vec::new());
    let mut goals: Vec<usize> = (0..lists.len()).collect();
    goals.sort_by_key(|&goal| lists[goal].len());
    for goal in goals {
        if gains.is_open[goal]
            && let Some(&best) =
                lists[goal].iter().min_by_key(|&&request| Reverse(gains.gains[request as usize]))
        {
            gains.take(best);
            chosen.push(best);
        }
    }
    chosen
}

/// Drops requests, from the last, while every goal keeps one. For each request that stays, the
/// goals that then list no other.
pub(super) fn prune(lists: &[Positions], requests: usize) -> Vec<Vec<u32>> {
    let mut goals_of = transposed(lists, requests);
    let mut left: Vec<usize> = lists.iter().map(Positions::len).collect();
    for goals in goals_of.iter_mut().rev() {
        if goals.iter().all(|&goal| left[goal as usize] > 1) {
            goals.drain(..).for_each(|goal| left[goal as usize] -= 1);
        }
    }
    goals_of.iter_mut().for_each(|goals| goals.retain(|&goal| left[goal as usize] == 1));
    goals_of
}

/// `count` requests, each of which meets most of the goals that those before it leave open.
pub(super) fn best(lists: &[Positions], requests: usize, count: usize) -> Vec<u32> {
    let (mut gains, mut chosen) = (Gains::new(lists, requests), Vec::new());
    let mut queue: BinaryHeap<_> = gains.gains.iter().copied().zip((0..).map(Reverse)).collect();
    while chosen.len() < count
        && let Some((queued, Reverse(request))) = queue.pop()
    {
        match gains.gains[request as usize] {
            gain if gain < queued => queue.push((gain, Reverse(request))),
            _ => {
                gains.take(request);
                chosen.push(request);
            }
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_goal_with_least_choice_goes_first() {
        // Request 0 meets most goals, but 1 and 2 are needed anyway and leave nothing for it.
        let lists =
            [vec![0, 1], vec![0, 1], vec![0, 2], vec![0, 2], vec![1], vec![2], vec![]].map(Positions::from);
        assert_eq!(choose(&lists, 3), [1, 2]);
        assert_eq!(best(&lists, 3, 2), [0, 1]);
        assert_eq!(prune(&lists, 3), [vec![], vec![0, 1, 4], vec![2, 3, 5]]);
    }
}
