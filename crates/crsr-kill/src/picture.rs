//! The kill matrix in bins, small enough to draw however large the matrix is.

use crate::plane::{BLOCK, Plane, WORDS};

/// The most bins along either side.
const MAX_BINS: usize = 128;

/// Blocks this early in a suite are counted request by request, and later ones word by word.
const EXACT_BLOCKS: usize = 2;

/// How many cells are kills, for each run of requests against each run of mutants.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Picture {
    /// The mutants in each column; the last may have fewer.
    pub mutants_per_column: usize,
    /// Each run of requests in order: how many it has, and the kills in each column.
    pub rows: Vec<(u64, Vec<u64>)>,
    /// The most requests that a row may have.
    requests_per_row: u64,
}

impl Picture {
    pub(crate) fn new(mutants: usize) -> Self {
        Self { mutants_per_column: mutants.div_ceil(MAX_BINS).max(1), rows: Vec::new(), requests_per_row: 1 }
    }

    /// Appends a run of requests, and halves the resolution as often as it must.
    pub(crate) fn push(&mut self, requests: u64, kills: Vec<u64>) {
        while requests > self.requests_per_row || self.rows.len() > MAX_BINS {
            self.requests_per_row *= 2;
            std::mem::take(&mut self.rows)
                .into_iter()
                .for_each(|(requests, kills)| self.append(requests, kills));
        }
        self.append(requests, kills);
    }

    fn append(&mut self, requests: u64, kills: Vec<u64>) {
        match self.rows.last_mut() {
            Some((held, sums)) if *held + requests <= self.requests_per_row => {
                *held += requests;
                sums.iter_mut().zip(kills).for_each(|(sum, kills)| *sum += kills);
            }
            _ => self.rows.push((requests, kills)),
        }
    }
}

/// One block's share of a [`Picture`].
pub(crate) struct Strip {
    mutants_per_column: usize,
    columns: Vec<Counter>,
}

#[derive(Clone)]
enum Counter {
    /// A binary number for each request, a plane for each digit.
    ByRequest(Vec<Plane>),
    ByWord([u64; WORDS]),
}

impl Strip {
    pub fn new(mutants: usize, block: usize) -> Self {
        let Picture { mutants_per_column, .. } = Picture::new(mutants);
        let digits = mutants_per_column.bit_width() as usize;
        let counter = if block < EXACT_BLOCKS {
            Counter::ByRequest(vec![Plane::EMPTY; digits])
        } else {
            Counter::ByWord([0; WORDS])
        };
        Self { mutants_per_column, columns: vec![counter; mutants.div_ceil(mutants_per_column)] }
    }

    #[inline(always)]
    pub fn add(&mut self, mutant: usize, mut kills: Plane) {
        match &mut self.columns[(mutant as u32 / self.mutants_per_column as u32) as usize] {
            Counter::ByRequest(digits) => {
                for digit in digits {
                    (*digit, kills) = (*digit ^ kills, *digit & kills);
                }
            }
            Counter::ByWord(sums) => {
                sums.iter_mut().zip(kills.0).for_each(|(sum, word)| *sum += u64::from(word.count_ones()))
            }
        }
    }

    pub fn append_to(&self, picture: &mut Picture, requests: usize) {
        let height =
            if matches!(self.columns.first(), Some(Counter::ByRequest(_))) { 1 } else { BLOCK / WORDS };
        for start in (0..requests).step_by(height) {
            let kills = self.columns.iter().map(|counter| match counter {
                Counter::ByRequest(digits) => {
                    digits.iter().rev().fold(0, |sum, digit| sum * 2 + u64::from(digit.contains(start)))
                }
                Counter::ByWord(sums) => sums[start / height],
            });
            picture.push(height.min(requests - start) as u64, kills.collect());
        }
    }
}
