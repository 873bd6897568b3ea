//! A covering array, built a row at a time: any `strength` columns hold every combination of their values.

use crsr_xacml::{Diagnostic, Result};
use itertools::Itertools;

use crate::options::{MAX_REQUESTS, too_large};

const MAX_COMBINATIONS: usize = 20_000_000;

/// Columns, each with a value.
pub(super) type Combination = Vec<(usize, usize)>;

/// Some columns, and which combinations of their values are still wanted.
struct Group {
    columns: Vec<usize>,
    is_wanted: Vec<bool>,
    wanted: usize,
    /// None before this is wanted.
    first: usize,
}

/// The combinations that no row holds yet.
pub(super) struct Array {
    sizes: Vec<usize>,
    /// The largest first, since the others fit into the rows that it needs.
    groups: Vec<Group>,
    /// For each column, the groups that it is in.
    groups_of: Vec<Vec<usize>>,
    /// No group before this wants anything.
    first: usize,
}

impl Group {
    /// Where the combination in `row` stands, if it has a value in each of these columns.
    fn position(&self, sizes: &[usize], row: &[Option<usize>]) -> Option<usize> {
        self.columns.iter().try_fold(0, |position, &column| Some(position * sizes[column] + row[column]?))
    }

    fn tick(&mut self, position: usize) -> bool {
        let was_wanted = std::mem::take(&mut self.is_wanted[position]);
        self.wanted -= usize::from(was_wanted);
        was_wanted
    }
}

impl Array {
    /// For columns with these numbers of values.
    pub fn new(sizes: Vec<usize>, strength: usize) -> Result<Self> {
        const HELP: &str = "lower --strength, or narrow the values with --domain";
        let (mut groups, mut total) = (Vec::new(), 0);
        for columns in (0..sizes.len()).combinations(strength.min(sizes.len())) {
            let wanted = columns.iter().map(|&column| sizes[column]).fold(1, usize::saturating_mul);
            if wanted > MAX_REQUESTS {
                return Err(too_large("requests", HELP));
            }
            total += wanted.max(columns.len() * size_of::<usize>());
            if total > MAX_COMBINATIONS {
                let message = format!("these attributes have too many {strength}-way combinations of values");
                return Err(Diagnostic::error("too-large", message).with_help(HELP));
            }
            groups.push(Group { columns, is_wanted: vec![true; wanted], wanted, first: 0 });
        }
        groups.sort_by_key(|group| std::cmp::Reverse(group.wanted));
        let mut groups_of = vec![Vec::new(); sizes.len()];
        for (at, group) in groups.iter().enumerate() {
            group.columns.iter().for_each(|&column| groups_of[column].push(at));
        }
        Ok(Self { sizes, groups, groups_of, first: 0 })
    }

    /// The next combination that is wanted, which from now on is not.
    pub fn next(&mut self) -> Option<Combination> {
        self.first += self.groups[self.first..].iter().position(|group| group.wanted > 0)?;
        let group = &mut self.groups[self.first];
        group.first += group.is_wanted[group.first..].iter().position(|&is_wanted| is_wanted)?;
        group.tick(group.first);
        let mut rest = group.first;
        let value = |&column: &usize| {
            let value = rest % self.sizes[column];
            rest /= self.sizes[column];
            (column, value)
        };
        Some(group.columns.iter().rev().map(value).collect())
    }

    /// A row that holds `combination`, and in each other column the value that adds most that is
    /// wanted. `turn` varies which of equally good values that is.
    pub fn row_with(&self, combination: &Combination, turn: usize) -> Vec<Option<usize>> {
        let mut row = vec![None; self.sizes.len()];
        combination.iter().for_each(|&(column, value)| row[column] = Some(value));
        for (column, &size) in self.sizes.iter().enumerate() {
            if row[column].is_some() {
                continue;
            }
            let is_filled =
                |group: &&Group| group.columns.iter().all(|&other| other == column || row[other].is_some());
            let groups = self.groups_of[column].iter().map(|&at| &self.groups[at]);
            let groups = groups.filter(|group| group.wanted > 0).filter(is_filled).collect_vec();
            let (mut best, mut most) = (turn % size, 0);
            for value in (0..size).map(|step| (turn % size + step) % size) {
                row[column] = Some(value);
                let adds =
                    |group: &&&Group| group.position(&self.sizes, &row).is_some_and(|at| group.is_wanted[at]);
                let gain = groups.iter().filter(adds).count();
                if gain > most {
                    (best, most) = (value, gain);
                }
                if most == groups.len() {
                    break;
                }
            }
            row[column] = Some(best);
        }
        row
    }

    /// Takes note of what a row holds.
    pub fn add(&mut self, row: &[Option<usize>]) {
        for group in &mut self.groups[self.first..] {
            if let Some(position) = group.position(&self.sizes, row) {
                group.tick(position);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(sizes: &[usize], strength: usize) -> Vec<Vec<Option<usize>>> {
        let (mut array, mut rows) = (Array::new(sizes.to_vec(), strength).unwrap(), Vec::new());
        while let Some(combination) = array.next() {
            rows.push(array.row_with(&combination, rows.len()));
            array.add(&rows[rows.len() - 1]);
        }
        rows
    }

    #[test]
    fn every_combination_is_in_some_row_and_rows_are_few() {
        let cases: [(&[usize], usize, usize); 5] = [
            (&[4, 2, 3], 1, 4),
            (&[3; 4], 2, 12),
            (&[9, 2, 30, 5], 2, 280),
            (&[2; 8], 3, 20),
            (&[2, 3], 5, 6),
        ];
        for (sizes, strength, most_rows) in cases {
            let rows = rows(sizes, strength);
            assert!(rows.len() <= most_rows, "{sizes:?}: {} rows", rows.len());
            for columns in (0..sizes.len()).combinations(strength.min(sizes.len())) {
                let held =
                    rows.iter().map(|row| columns.iter().map(|&column| row[column].unwrap()).collect_vec());
                assert_eq!(
                    held.unique().count(),
                    columns.iter().map(|&column| sizes[column]).product::<usize>()
                );
            }
        }
    }

    #[test]
    fn an_array_past_the_limits_is_refused() {
        assert!(Array::new(vec![2000, 2000], 2).is_err_and(|error| error.code() == "too-large"));
        assert!(Array::new(vec![1; 500], 6).is_err_and(|error| error.code() == "too-large"));
    }
}
