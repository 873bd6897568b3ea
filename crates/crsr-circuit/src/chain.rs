//! Prefix and suffix folds, with which changing one item of a fold costs two merges.
//!
//! The folds share the runs of a binary tree, which splits each run before its heaviest item. With
//! weights that are hashes of the items the tree is shallow, so the solver can reach any item in a
//! few steps, and two lists that differ in one item share all but a few runs.

/// The folds of every prefix and suffix of a list, under an associative merge.
pub(crate) struct Chain<T> {
    /// `prefixes[i]` is the fold of the items before `i`.
    pub prefixes: Vec<T>,
    /// `suffixes[i]` is the fold of the items from `i` on.
    pub suffixes: Vec<T>,
}

/// For each place between items, the longest runs of the tree that meet there.
pub(crate) struct Runs<T> {
    /// The start and the fold of the run that ends at each place.
    ending: Vec<(usize, T)>,
    /// The end and the fold of the run that starts at each place.
    starting: Vec<(usize, T)>,
}

impl<T: Clone> Runs<T> {
    /// Equal weights fold from the left, one item at a time.
    pub fn new(
        items: &[T],
        identity: T,
        weight: impl Fn(usize) -> u64,
        merge: &mut impl FnMut(&T, &T) -> T,
    ) -> Self {
        let count = items.len();
        let mut runs =
            Self { ending: vec![(0, identity.clone())], starting: vec![(count, identity); count + 1] };
        for (end, item) in (1..).zip(items) {
            let (mut start, mut run) = (end - 1, item.clone());
            while start > 0 && (end == count || weight(start) <= weight(end)) {
                let (earlier, before) = &runs.ending[start];
                let merged = merge(before, &run);
                runs.starting[start] = (end, run);
                (start, run) = (*earlier, merged);
            }
            runs.ending.push((start, run));
        }
        runs.starting[0].1 = runs.whole().clone();
        runs
    }

    /// The fold of all the items.
    pub fn whole(&self) -> &T {
        &self.ending[self.ending.len() - 1].1
    }

    pub fn prefixes(&self, merge: &mut impl FnMut(&T, &T) -> T) -> Vec<T> {
        let mut prefixes = Vec::with_capacity(self.ending.len());
        for (start, run) in &self.ending {
            prefixes.push(if *start == 0 { run.clone() } else { merge(&prefixes[*start], run) });
        }
        prefixes
    }

    fn suffixes(self, merge: &mut impl FnMut(&T, &T) -> T) -> Vec<T> {
        let (ends, mut suffixes): (Vec<usize>, Vec<T>) = self.starting.into_iter().unzip();
        for (start, &end) in ends.iter().enumerate().rev().filter(|(_, end)| **end < ends.len() - 1) {
            suffixes[start] = merge(&suffixes[start], &suffixes[end]);
        }
        suffixes
    }
}

impl<T: Clone> Chain<T> {
    pub fn new(
        items: &[T],
        identity: T,
        weight: impl Fn(usize) -> u64,
        mut merge: impl FnMut(&T, &T) -> T,
    ) -> Self {
        let runs = Runs::new(items, identity, weight, &mut merge);
        Self { prefixes: runs.prefixes(&mut merge), suffixes: runs.suffixes(&mut merge) }
    }
}
