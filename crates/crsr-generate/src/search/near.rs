//! Requests that are one step from those made with the mutants.
//!
//! Which witness the solver finds hangs on the whole policy, but each of these hangs on one or two
//! rules. A suite that takes them where they will do changes less when the policy is edited.

use crsr_xacml::Request;
use crsr_xacml::request::RequestAttribute;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use crate::name::tidied;

/// Only so many requests, the plainest, are joined in pairs.
const MAX_PAIRED: usize = 64;

fn lacking<'r>(request: &'r Request, other: &'r Request) -> impl Iterator<Item = &'r RequestAttribute> {
    other.attributes.iter().filter(|more| request.attributes.iter().all(|held| held.name != more.name))
}

/// Gives `request` the attributes of `other` that it lacks.
pub(super) fn complete(request: &mut Request, other: &Request) {
    let more = lacking(request, other).cloned().collect_vec();
    request.attributes.extend(more);
}

fn paired(requests: &[Request]) -> impl Iterator<Item = &Request> + Clone {
    requests.iter().filter(|request| request.contents.is_empty()).take(MAX_PAIRED)
}

/// Each request with the attributes that it lacks from each other.
pub(super) fn completed(requests: &[Request]) -> Vec<Request> {
    let join = |(first, second): (&Request, &Request)| {
        let mut both = lacking(first, second).next().map(|_| first.clone())?;
        complete(&mut both, second);
        Some(tidied(both))
    };
    let pairs = iproduct!(paired(requests), paired(requests)).collect_vec();
    let joined: Vec<_> = pairs.into_par_iter().filter_map(join).collect();
    IndexSet::<_, FixedState>::from_iter(joined).into_iter().collect()
}

/// Each two requests that differ in one value as one request, which has a bag there.
pub(super) fn united(requests: &[Request]) -> Vec<Request> {
    let join = |[first, second]: [&Request; 2]| {
        let pairs = iproduct!(first.attributes.iter().enumerate(), &second.attributes);
        let differing = pairs.filter(|((_, own), other)| own.name == other.name && own != other);
        let ((at, own), other) = differing.exactly_one().ok()?;
        (!other.is_clock() && other.data_type == own.data_type).then(|| {
            let mut both = first.clone();
            both.attributes[at].values.extend(other.values.iter().cloned());
            complete(&mut both, second);
            both
        })
    };
    paired(requests).array_combinations().filter_map(join).collect()
}
