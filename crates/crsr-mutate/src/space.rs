//! The space of all mutants that the options allow, and drawing from it.
//!
//! The space has three parts: mutants that are simply listed; rows of pairs, which are counted; and
//! Change Rule's 2^n combinations, whose index is the combination itself. A draw is an index into
//! the whole, so it is uniform however large the space, and only what is drawn is made.

use std::collections::BTreeSet;

use bitvec::prelude::{BitVec, Lsb0};
use crsr_encode::Bit;
use crsr_xacml::{Diagnostic, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::operators::Sites;
use crate::operators::pairs::Pairs;
use crate::{Mutant, Operator, Options};

/// The most mutants that an exhaustive run makes.
pub const MAX_MUTANTS: u64 = 1_000_000;

/// The most edits, on average, that an exhaustive run's Change Rule mutants hold together.
pub const MAX_EDITS: u64 = 10_000_000;

/// Which of Change Rule's further bits are flipped.
type Combination = BitVec<u8, Lsb0>;

struct Space<'a, 'p> {
    sites: &'a Sites<'p>,
    listed: Vec<Mutant>,
    /// Each group's pairs, with the length of each of its rows.
    pairs: Vec<(Pairs<'a, 'p>, Vec<u64>)>,
    /// The bits that Change Rule combines, if it does.
    bits: Option<Vec<Bit>>,
}

/// The mutants that `options` choose, sorted by operator.
pub(crate) fn select(sites: &Sites<'_>, options: &Options) -> Result<Vec<Mutant>> {
    let space = Space::new(sites, options);
    let (counted, combinations) = (space.counted(), space.combinations());
    let size = counted.saturating_add(combinations);
    let sample = options.sample.map(|sample| sample as u64).filter(|&sample| sample < size);
    if options.exhaustive {
        space.check_limits(sample.unwrap_or(size))?;
    }
    let mut mutants = match sample {
        None if !options.exhaustive => return Ok(space.listed),
        None => space
            .make(0..counted, (0..combinations).map(|index| Combination::from_slice(&index.to_le_bytes()))),
        Some(sample) => {
            let (indexes, combinations) = space.draw(sample, options.seed);
            space.make(indexes.into_iter(), combinations.into_iter())
        }
    };
    mutants.sort_by_key(|mutant| mutant.operator);
    Ok(mutants)
}

impl<'a, 'p> Space<'a, 'p> {
    fn new(sites: &'a Sites<'p>, options: &Options) -> Self {
        let mut space = Self { sites, listed: Vec::new(), pairs: Vec::new(), bits: None };
        let mut listed = Vec::new();
        for &operator in Operator::ALL.iter().filter(|operator| options.operators.contains(operator)) {
            match operator {
                Operator::Cr if options.exhaustive => space.bits = sites.further_bits(),
                Operator::Sr | Operator::Cpo | Operator::Cro if options.exhaustive => {
                    for pairs in sites.written_nodes().filter_map(|(id, _)| Pairs::new(sites, operator, id)) {
                        let lengths = pairs.row_lengths();
                        space.pairs.push((pairs, lengths));
                    }
                }
                _ => listed.push(operator),
            }
        }
        let lists: Vec<_> =
            listed.into_par_iter().with_max_len(1).map(|operator| sites.apply(operator)).collect();
        space.listed.reserve(lists.iter().map(Vec::len).sum());
        lists.into_iter().for_each(|list| space.listed.extend(list));
        space
    }

    /// How many mutants are listed or in rows.
    fn counted(&self) -> u64 {
        self.listed.len() as u64 + self.pairs.iter().flat_map(|(_, lengths)| lengths).sum::<u64>()
    }

    fn width(&self) -> usize {
        self.bits.as_ref().map_or(0, Vec::len)
    }

    /// How many combinations there are, or `u64::MAX` if more.
    fn combinations(&self) -> u64 {
        self.bits.as_ref().map_or(0, |bits| 2_u64.saturating_pow(bits.len() as u32))
    }

    fn check_limits(&self, wanted: u64) -> Result<()> {
        let limit = MAX_MUTANTS.min(MAX_EDITS / (1 + self.width() as u64 / 2));
        if wanted <= limit {
            return Ok(());
        }
        let size = match self.counted().checked_add(self.combinations()).filter(|&size| size < u64::MAX) {
            Some(size) => size.to_string(),
            None => format!("at least 2^{}", self.width()),
        };
        let message =
            format!("--exhaustive gives {size} mutants of this policy, and at most {limit} can be made");
        Err(Diagnostic::error("too-many-mutants", message).with_help(format!(
            "draw some of them with --sample N, for N up to {limit}, or leave out --exhaustive"
        )))
    }

    /// Draws `sample` different mutants, which must be fewer than there are.
    ///
    /// Each try picks one of the two kinds and a number wide enough for either, and is kept if that
    /// kind has such a mutant. So every mutant is as likely as any other, and a quarter of tries hit.
    fn draw(&self, sample: u64, seed: u64) -> (BTreeSet<u64>, BTreeSet<Combination>) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut indexes, mut combinations) = (BTreeSet::new(), BTreeSet::new());
        let counted = self.counted();
        let width = self.width().max(counted.bit_width() as usize);
        while ((indexes.len() + combinations.len()) as u64) < sample {
            let mut number = Combination::repeat(false, width);
            random.fill(number.as_raw_mut_slice());
            let digits = number.last_one().map_or(0, |last| last + 1);
            if random.random() {
                if self.bits.is_some() && digits <= self.width() {
                    combinations.insert(number);
                }
            } else if digits <= u64::BITS as usize {
                let index: u64 = number.iter_ones().map(|digit| 1 << digit).sum();
                indexes.extend((index < counted).then_some(index));
            }
        }
        (indexes, combinations)
    }

    /// Makes the counted mutants at `indexes`, which ascend, and those of `combinations`.
    fn make(
        self,
        indexes: impl Iterator<Item = u64>,
        combinations: impl Iterator<Item = Combination>,
    ) -> Vec<Mutant> {
        let mut indexes = indexes.peekable();
        let mut start = self.listed.len() as u64;
        let listed = (0..).zip(self.listed).filter(|(index, _)| indexes.next_if_eq(index).is_some());
        let mut mutants: Vec<_> = listed.map(|(_, mutant)| mutant).collect();
        for (pairs, lengths) in &self.pairs {
            for (first, length) in lengths.iter().enumerate() {
                let in_row = std::iter::from_fn(|| indexes.next_if(|&index| index < start + length));
                mutants.extend(pairs.row(first, in_row.map(|index| index - start)));
                start += length;
            }
        }
        let bits = self.bits.unwrap_or_default();
        for combination in combinations {
            let flipped: Vec<_> = combination.iter_ones().map(|index| bits[index]).collect();
            mutants.extend(self.sites.change_rule(&flipped));
        }
        mutants
    }
}
