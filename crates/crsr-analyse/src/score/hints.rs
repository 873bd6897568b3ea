//! Requests that kill most mutants for far less than the solver's search.

use crsr_mutate::requests::{made_with, shortened};
use crsr_xacml::eval::Context;
use crsr_xacml::{Decision, Pdp, Request};
use itertools::Itertools;
use rayon::prelude::*;

/// Requests that reach the rules, or nearly, and are as plain as the solver's. Making them pays only if
/// the `open` mutants outnumber the parts of the policy.
pub(super) fn hints(pdp: &Pdp, open: usize) -> Vec<Request> {
    let policy = pdp.policy();
    let uses = || policy.nodes().flat_map(|(_, node)| node.target.matches()).map(|(_, test)| &test.attribute);
    if open <= policy.nodes().len() + uses().count() {
        return Vec::new();
    }
    let required =
        uses().filter(|used| used.must_be_present).map(|used| &used.attribute).unique().collect_vec();
    let is_plain = |request: &Request| {
        let context = Context::new(request, pdp.environment());
        request.attributes.iter().all(|held| held.values.len() == 1)
            && required.iter().all(|attribute| context.bag(attribute).is_ok_and(|bag| !bag.is_empty()))
            && pdp.decide(request).decision != Decision::Indeterminate
    };
    made_with(policy).into_par_iter().chain(shortened(policy)).filter(is_plain).collect()
}
