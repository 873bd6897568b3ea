//! The requests that a suite is chosen from.

use crsr_xacml::Request;
use itertools::Itertools;
use rayon::prelude::*;

use super::plainness::Oddness;
use crate::name::fingerprint;

/// Requests without duplicates, the plainest first. Their order hangs on the requests alone.
#[derive(Default)]
pub(super) struct Pool {
    pub requests: Vec<Request>,
    /// For each: what is odd about it, how many attributes it has, and its fingerprint.
    ranks: Vec<(Oddness, usize, u64)>,
}

impl Pool {
    /// Adds `requests`, which are as odd as `oddness` says.
    pub fn add(&mut self, requests: Vec<Request>, oddness: &[Oddness], seed: u64) {
        let ranked = |(request, &oddness): (Request, &Oddness)| {
            ((oddness, request.attributes.len(), fingerprint(&request, seed)), request)
        };
        let mut new: Vec<_> = requests.into_par_iter().zip(oddness).map(ranked).collect();
        new.par_sort_by_key(|(rank, _)| *rank);
        let old = std::mem::take(self);
        let all = old.ranks.into_iter().zip(old.requests).merge_by(new, |(a, _), (b, _)| a <= b);
        (self.ranks, self.requests) = all.dedup().unzip();
    }

    pub fn oddness(&self, at: usize) -> Oddness {
        self.ranks[at].0
    }

    /// How many requests, the first, get no error and have no attribute with several values.
    pub fn plain_count(&self) -> usize {
        self.ranks.partition_point(|(oddness, ..)| !oddness.is_odd())
    }

    /// The runs of requests that are equally odd.
    pub fn tiers(&self) -> impl Iterator<Item = &[Request]> {
        let mut rest = &self.requests[..];
        self.ranks.chunk_by(|a, b| a.0 == b.0).filter_map(move |alike| rest.split_off(..alike.len()))
    }
}
