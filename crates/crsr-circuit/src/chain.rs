//! Prefix and suffix folds, with which changing one item of a fold costs two merges.

/// The folds of every prefix and suffix of a list, under an associative merge.
pub(crate) struct Chain<T> {
    /// `prefixes[i]` is the fold of the items before `i`.
    pub prefixes: Vec<T>,
    /// `suffixes[i]` is the fold of the items from `i` on.
    pub suffixes: Vec<T>,
}

impl<T: Clone> Chain<T> {
    pub fn new(items: &[T], identity: T, mut merge: impl FnMut(&T, &T) -> T) -> Self {
        let (mut prefixes, mut suffixes) =
            (vec![identity.clone(); items.len() + 1], vec![identity; items.len() + 1]);
        for (index, item) in items.iter().enumerate() {
            prefixes[index + 1] = merge(&prefixes[index], item);
        }
        // The whole is the same wires from either end.
        suffixes[0] = prefixes[items.len()].clone();
        for (index, item) in items.iter().enumerate().skip(1).rev() {
            suffixes[index] = merge(item, &suffixes[index + 1]);
        }
        Self { prefixes, suffixes }
    }
}
