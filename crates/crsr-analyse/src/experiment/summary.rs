//! Means and spreads of observations.

use crsr_mutate::Family;
use indexmap::IndexMap;
use serde::Serialize;

use super::Observation;
use crate::score::Counts;

/// The mean and the spread of some numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// Their mean.
    pub mean: f64,
    /// Their sample standard deviation; none for one number.
    pub sd: Option<f64>,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

impl Spread {
    /// None if there are no numbers.
    pub fn of(numbers: impl IntoIterator<Item = f64>) -> Option<Self> {
        let numbers: Vec<f64> = numbers.into_iter().collect();
        let (min, max) =
            (numbers.iter().copied().reduce(f64::min)?, numbers.iter().copied().reduce(f64::max)?);
        let count = numbers.len() as f64;
        let mean = numbers.iter().sum::<f64>() / count;
        let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
        Some(Self { mean, sd: (numbers.len() > 1).then(|| (squares / (count - 1.0)).sqrt()), min, max })
    }
}

impl Counts {
    /// The percentage killed of all the mutants, equivalent ones too, as the CRSR paper counts.
    pub fn kill_rate(&self) -> Option<f64> {
        (self.mutants > 0).then(|| 100.0 * self.killed as f64 / self.mutants as f64)
    }
}

/// The observations of one strategy and family: over the seeds of one policy, or over all policies too.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// The policy; none for all.
    pub policy: Option<String>,
    /// The strategy.
    pub strategy: String,
    /// The family.
    pub family: Family,
    /// The number of observations.
    pub runs: usize,
    /// In how many of them no mutant survived or stayed undecided.
    pub complete_runs: usize,
    /// The mean size of the suites.
    pub requests: f64,
    /// The mean number of mutants.
    pub mutants: f64,
    /// The mean number that are proved equivalent.
    pub equivalent: f64,
    /// Of [`Counts::score`].
    pub score: Option<Spread>,
    /// Of [`Counts::kill_rate`].
    pub kill_rate: Option<Spread>,
    /// The score of the random suites.
    pub random_score: Option<Spread>,
    /// The kill rate of the random suites.
    pub random_kill_rate: Option<Spread>,
}

/// Groups observations by strategy and family, and by policy if `by_policy`, in order of first mention.
pub fn summarise(observations: &[Observation], by_policy: bool) -> Vec<Group> {
    let mut groups = IndexMap::<_, Vec<&Observation>>::new();
    for seen in observations {
        groups
            .entry((by_policy.then_some(&seen.policy), &seen.strategy, seen.family))
            .or_default()
            .push(seen);
    }
    let group =
        |((policy, strategy, family), runs): ((Option<&String>, &String, Family), Vec<&Observation>)| {
            let spread = |measure: fn(&Observation) -> Option<f64>| {
                Spread::of(runs.iter().copied().filter_map(measure))
            };
            let mean = |count: fn(&Observation) -> u64| {
                runs.iter().copied().map(count).sum::<u64>() as f64 / runs.len() as f64
            };
            Group {
                policy: policy.cloned(),
                strategy: strategy.clone(),
                family,
                runs: runs.len(),
                complete_runs: runs
                    .iter()
                    .filter(|run| run.counts.survived + run.counts.undecided == 0)
                    .count(),
                requests: mean(|run| run.requests),
                mutants: mean(|run| run.counts.mutants),
                equivalent: mean(|run| run.counts.equivalent),
                score: spread(|run| run.counts.score()),
                kill_rate: spread(|run| run.counts.kill_rate()),
                random_score: spread(|run| run.random_counts.score()),
                random_kill_rate: spread(|run| run.random_counts.kill_rate()),
            }
        };
    groups.into_iter().map(group).collect()
}

#[cfg(test)]
mod tests {
    use super::Spread;

    #[test]
    fn the_spread_is_that_of_a_sample() {
        assert_eq!(
            Spread::of([2.0, 6.0, 4.0]),
            Some(Spread { mean: 4.0, sd: Some(2.0), min: 2.0, max: 6.0 })
        );
        assert_eq!(Spread::of([3.0]).map(|spread| spread.sd), Some(None));
        assert_eq!(Spread::of([]), None);
    }
}
