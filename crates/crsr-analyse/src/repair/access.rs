//! An estimate of how much access a patch gives, to choose among patches of one size.
//!
//! Requests cannot be counted, so a fixed sample stands for them: the tests' own requests, each with
//! an attribute or two changed to other known values. What the chosen patch does is then proved by `diff`.

use crsr_xacml::eval::Context;
use crsr_xacml::{Decision, Pdp, Request};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::pool::Values;
use crate::rows::{Rows, rows_where};

const SIZE: usize = 2048;

pub(super) struct Sample {
    pub requests: Vec<Request>,
    /// Those that the unpatched policy permits.
    permitted: Rows,
}

impl Sample {
    /// Half of it is near the `failing` requests, where patches differ most.
    pub fn new(pdp: &Pdp, values: &Values, all: &[&Request], failing: &[&Request]) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut neighbour = |index: usize| {
            let context = Context::new([all, failing][index % 2].choose(&mut rng)?, pdp.environment());
            let mut bags: Vec<_> =
                values.keys().map(|attribute| context.bag(attribute).unwrap_or_default()).collect();
            for _ in 0..rng.random_range(1..=2).min(bags.len()) {
                let at = rng.random_range(0..bags.len());
                let known = &values[at];
                bags[at] = known.get_index(rng.random_range(0..=known.len())).cloned().into_iter().collect();
            }
            let held = values
                .keys()
                .zip(&bags)
                .filter(|(attribute, bag)| !bag.is_empty() && attribute.can_be_written());
            Request::from_bags(held.map(|(attribute, bag)| (&**attribute, &**bag)))
        };
        let requests: Vec<Request> = (0..SIZE).filter_map(&mut neighbour).collect();
        let permitted =
            rows_where(requests.len(), |row| pdp.decide(&requests[row]).decision == Decision::Permit);
        Self { requests, permitted }
    }

    /// How many requests a patch newly permits, if it permits these.
    pub fn gained(&self, permitted: &Rows) -> usize {
        permitted.difference_count(&self.permitted)
    }
}
