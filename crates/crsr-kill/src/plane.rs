//! One bit for each request of a block.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

/// The number of requests in a block: enough to hide the cost of fetching a gate, and few enough
/// for the planes in use to stay in cache.
pub const BLOCK: usize = 1024;

pub(crate) const WORDS: usize = BLOCK / 64;

/// One bit for each request of a block. Its loops over words compile to vector instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(align(64))]
pub struct Plane(pub [u64; WORDS]);

impl Plane {
    /// No request.
    pub const EMPTY: Self = Self([0; WORDS]);

    /// The first `count` requests.
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|word| !u64::MAX.unbounded_shl(count.saturating_sub(word * 64) as u32)))
    }

    /// Adds a request.
    #[inline]
    pub fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }

    /// Whether it has a request.
    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    /// Whether it has no request.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// How many requests it has.
    #[inline(always)]
    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// Its first request.
    pub fn first_row(&self) -> Option<usize> {
        self.0.iter().enumerate().find_map(|(index, word)| Some(index * 64 + word.lowest_one()? as usize))
    }

    /// Its requests, in order.
    pub fn rows(&self) -> impl Iterator<Item = usize> + use<> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            rest.map_while(move |word| Some(index * 64 + word.lowest_one()? as usize))
        })
    }

    /// Itself, with every bit flipped if `negate`.
    #[inline(always)]
    pub(crate) fn negated_if(self, negate: bool) -> Self {
        self ^ Self([u64::from(negate).wrapping_neg(); WORDS])
    }
}

macro_rules! word_by_word {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Plane {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..WORDS {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    )*};
}
word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl BitOrAssign for Plane {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Plane {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.negated_if(true)
    }
}
