//! Requests that are one step from those made with the mutants.
//!
//! Which witness the solver finds hangs on the whole policy, but each of these hangs on one or two
//! rules. A suite that takes them where they will do changes less when the policy is edited.

use crsr_xacml::Request;
use crsr_xacml::model::Attribute;
use crsr_xacml::request::RequestAttribute;
use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::{Itertools, iproduct};
use smallvec::SmallVec;

/// Only so many requests, the plainest, are joined in pairs.
const MAX_PAIRED: usize = 64;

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

/// A request with a number for each attribute's name, and one for the whole of it.
/// Pairs are compared by these, since most make a request that another has made.
struct Numbered<'a> {
    request: &'a Request,
    attributes: Vec<(usize, usize)>,
}

impl Numbered<'_> {
    /// The numbers of the attributes that [`complete`] would add from `other`.
    fn lacks(&self, other: &Self) -> SmallVec<[usize; 8]> {
        let is_lacking = |(name, _): &&(usize, usize)| self.attributes.iter().all(|(own, _)| own != name);
        other.attributes.iter().filter(is_lacking).map(|&(_, whole)| whole).collect()
    }
}

fn numbered(requests: &[Request]) -> Vec<Numbered<'_>> {
    let (mut names, mut wholes) =
        (IndexSet::<_, RandomState>::default(), IndexSet::<_, RandomState>::default());
    let plain = requests.iter().filter(|request| request.contents.is_empty()).take(MAX_PAIRED);
    let numbered = plain.map(|request| {
        let numbers = request
            .attributes
            .iter()
            .map(|held| (names.insert_full(&held.name).0, wholes.insert_full(held).0));
        Numbered { request, attributes: numbers.collect() }
    });
    numbered.collect()
}

/// Each request with the attributes that it lacks from each other.
fn completed(requests: &[Request]) -> Vec<Request> {
    let numbered = numbered(requests);
    let joined = |(first, second): &(&Numbered<'_>, &Numbered<'_>)| {
        let mut all = first.lacks(second);
        all.extend(first.attributes.iter().map(|&(_, whole)| whole));
        all.sort_unstable();
        all
    };
    let join = |(first, second): (&Numbered<'_>, &Numbered<'_>)| {
        let mut both = first.request.clone();
        complete(&mut both, second.request).then_some(both)
    };
    let mut seen = HashSet::default();
    iproduct!(&numbered, &numbered).filter(|pair| seen.insert(joined(pair))).filter_map(join).collect()
}

/// Each two requests that differ in one value as one request, which has a bag there.
fn united(requests: &[Request]) -> Vec<Request> {
    let numbered = numbered(requests);
    let join = |(first, second): (&Numbered<'_>, &Numbered<'_>)| {
        let pairs = iproduct!(first.attributes.iter().enumerate(), second.attributes.iter().enumerate());
        let differing = pairs.filter(|((_, own), (_, other))| own.0 == other.0 && own.1 != other.1);
        let ((at, _), (other, _)) = differing.exactly_one().ok()?;
        let other = &second.request.attributes[other];
        (!is_clock(other) && other.data_type == first.request.attributes[at].data_type).then(|| {
            let mut both = first.request.clone();
            both.attributes[at].values.extend(other.values.iter().cloned());
            complete(&mut both, second.request);
            both
        })
    };
    numbered.iter().array_combinations().filter_map(|[first, second]| join((first, second))).collect()
}
