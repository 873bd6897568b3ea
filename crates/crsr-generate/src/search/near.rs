//! Requests that are one step from those made with the mutants.
//!
//! Which witness the solver finds hangs on the whole policy, but each of these hangs on one or two
//! rules. A suite that takes them where they will do changes less when the policy is edited.

use crsr_xacml::Request;
use crsr_xacml::model::Attribute;
use crsr_xacml::request::RequestAttribute;
use itertools::iproduct;

/// Only so many requests, the plainest, are joined in pairs.
const MAX_PAIRED: usize = 200;

type Step = fn(&[Request]) -> Vec<Request>;

/// The ways to take that step, the plainest first.
pub(super) const STEPS: [Step; 3] = [shortened, completed, united];

fn is_clock(held: &RequestAttribute) -> bool {
    Attribute::designator(held.name.clone(), held.data_type.clone()).is_clock()
}

/// Each request without one of its attributes.
fn shortened(requests: &[Request]) -> Vec<Request> {
    let mut all = Vec::new();
    for request in requests {
        for (at, _) in request.attributes.iter().enumerate().filter(|(_, held)| !is_clock(held)) {
            let mut shorter = request.clone();
            shorter.attributes.remove(at);
            all.push(shorter);
        }
    }
    all
}

fn pairs(requests: &[Request]) -> impl Iterator<Item = (&Request, &Request)> {
    let plain = requests.iter().filter(|request| request.contents.is_empty()).take(MAX_PAIRED);
    iproduct!(plain.clone(), plain)
}

/// Gives `request` the attributes of `other` that it lacks, and says whether there were any.
pub(super) fn complete(request: &mut Request, other: &Request) -> bool {
    let own = request.attributes.len();
    for more in &other.attributes {
        if request.attributes[..own].iter().all(|held| held.name != more.name) {
            request.attributes.push(more.clone());
        }
    }
    request.attributes.len() > own
}

/// Each request with the attributes that it lacks from each other.
fn completed(requests: &[Request]) -> Vec<Request> {
    let join = |(first, second): (&Request, &Request)| {
        let mut both = first.clone();
        complete(&mut both, second).then_some(both)
    };
    pairs(requests).filter_map(join).collect()
}

/// Each two requests that differ in one value as one request, which has a bag there.
fn united(requests: &[Request]) -> Vec<Request> {
    let join = |(first, second): (&Request, &Request)| {
        let mut differing = iproduct!(first.attributes.iter().enumerate(), &second.attributes).filter(
            |((_, held), other)| {
                (&held.name, &held.data_type) == (&other.name, &other.data_type) && held != other
            },
        );
        let ((at, _), other) = differing.next().filter(|(_, other)| !is_clock(other))?;
        differing.next().is_none().then(|| {
            let mut both = first.clone();
            both.attributes[at].values.extend(other.values.iter().cloned());
            complete(&mut both, second);
            both
        })
    };
    pairs(requests).filter_map(join).collect()
}
