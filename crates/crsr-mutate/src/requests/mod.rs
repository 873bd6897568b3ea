//! The requests that are made along with the mutants.
//!
//! Each use of a node gives a few requests that reach it, and each of those gives a few with one
//! value changed. A shared policy is explored where it is first used and only entered at its other
//! uses, so the count is linear in the policy however many paths lead through it.

mod condition;
mod draft;
mod examples;

use crsr_xacml::model::{AnyOf, Node, NodeId};
use crsr_xacml::response::{Case, Expectation};
use crsr_xacml::{Decision, Pdp, Policy, Request};
use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;

use crate::constants::Constants;
use draft::Draft;

/// How many of an ancestor's alternatives each rule is tried with. The ancestor's own requests have them all.
const MAX_INHERITED_WAYS: usize = 8;

/// How often a request is given the attributes that it turned out to lack.
const MAX_FILLINGS: usize = 16;

type Requests = IndexSet<Request, foldhash::fast::RandomState>;

/// Requests that satisfy each rule's targets and condition in each way, and each of those with one
/// value changed. There are no duplicates, and the same policy gives the same list.
pub fn made_with(policy: &Policy) -> Vec<Request> {
    made(policy, true)
}

/// The requests of [`made_with`] in which no value is changed, which are about a tenth of them.
pub fn satisfying(policy: &Policy) -> Vec<Request> {
    made(policy, false)
}

fn made(policy: &Policy, varies: bool) -> Vec<Request> {
    let (constants, pdp) = (Constants::new(policy), Pdp::new(policy));
    let blank = Draft::with_clock(&constants, &policy.attributes());
    let about = |&(id, _): &(NodeId, _)| {
        let parents = policy.uses()[id.index()].iter().map(|&(parent, _)| Some(parent));
        let mut requests = Vec::new();
        for (earlier_uses, parent) in parents.chain((id == NodeId::ROOT).then_some(None)).enumerate() {
            let path = path_through(policy, parent, policy.node(id));
            for way in 0..if earlier_uses == 0 { ways(&path) } else { 1 } {
                let mut draft = reaching(blank.clone(), &path, way);
                requests.extend(completed(&pdp, &mut draft));
                if varies {
                    requests
                        .extend(draft.variations().filter_map(|mut changed| completed(&pdp, &mut changed)));
                }
            }
        }
        requests
    };
    // Rules first, so that a request comes with the rule that it is about.
    let (rules, groups): (Vec<_>, Vec<_>) = policy.nodes().partition(|(_, node)| node.rule().is_some());
    let mut requests = Requests::default();
    // A part at a time, since many are duplicates.
    for nodes in [rules, groups].concat().chunks(1024) {
        requests.extend(nodes.par_iter().map(about).collect::<Vec<_>>().into_iter().flatten());
    }
    requests.into_iter().collect()
}

/// Each [`satisfying`] request without one of its attributes, but never without the time.
pub fn shortened(policy: &Policy) -> Vec<Request> {
    let requests = satisfying(policy);
    let shorter = |request: &Request, at: usize| {
        let mut shorter = request.clone();
        shorter.attributes.remove(at);
        shorter
    };
    let each = requests.par_iter().flat_map_iter(|request| {
        request.attributes.iter().positions(|held| !held.is_clock()).map(move |at| shorter(request, at))
    });
    each.collect::<Vec<_>>().into_iter().collect::<Requests>().into_iter().collect()
}

/// The requests of [`made_with`], numbered in order, each expecting the policy's own response.
pub fn cases(pdp: &Pdp) -> Vec<Case> {
    let requests = made_with(pdp.policy());
    let digits = requests.len().to_string().len();
    let case = |(number, request): (usize, _)| {
        let expected = Some(Expectation::response(pdp.decide(&request)));
        Case { id: format!("made-{number:0digits$}"), request, expected, place: None }
    };
    (1..).zip(requests).map(case).collect()
}

/// `node`, then the nodes above it from `parent` up, then those on the way down to its first rule.
fn path_through<'p>(policy: &'p Policy, parent: Option<NodeId>, node: &'p Node) -> Vec<&'p Node> {
    let above = std::iter::successors(parent, |&id| policy.parent(id));
    let below = std::iter::successors(Some(node), |node| Some(policy.node(node.children().first()?.node)));
    std::iter::once(node).chain(above.map(|id| policy.node(id))).chain(below.skip(1)).collect()
}

/// How many requests it takes to use each alternative on `path` once.
fn ways(path: &[&Node]) -> usize {
    let widest = |node: &Node| {
        node.target.any_ofs.iter().map(|AnyOf { all_ofs, .. }| all_ofs.len()).fold(1, usize::max)
    };
    let inherited = path.iter().map(|node| widest(node)).fold(1, usize::max).min(MAX_INHERITED_WAYS);
    let own = widest(path[0]);
    if path[0].rule().is_some() {
        own.max(inherited).max(path[0].condition().map_or(1, condition::ways))
    } else {
        own
    }
}

fn reaching<'p>(mut draft: Draft<'p>, path: &[&'p Node], way: usize) -> Draft<'p> {
    path.iter().flat_map(|node| &node.target.any_ofs).for_each(|any_of| draft.satisfy(any_of, way));
    if let Some(condition) = path.iter().find_map(|node| node.condition()) {
        condition::meet(&mut draft, condition, way);
    }
    draft
}

/// The request, once it has what the nodes that it reaches would fail without.
fn completed(pdp: &Pdp, draft: &mut Draft<'_>) -> Option<Request> {
    for _ in 0..MAX_FILLINGS {
        let (request, mut filled) = (draft.request()?, false);
        pdp.observe(&[], &request, &mut |id, decision| {
            filled |= decision == Decision::Indeterminate && draft.fill_for(pdp.policy().node(id));
        });
        if !filled {
            return Some(request);
        }
    }
    draft.request()
}
