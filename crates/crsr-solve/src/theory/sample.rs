//! The last resort, for atoms that nothing else understands: change the bags at random until real
//! evaluation agrees with the facts. It can find a request, and never proves anything.

use crsr_circuit::{Atom, Joint};
use crsr_xacml::Value;
use crsr_xacml::model::Expr;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::{Bags, Fact, Scope, Subject};
use crate::profile::Bag;
use crate::value::{Line, Search, constants, fresh};

const TRIES: usize = 600;
/// How large a new bag is, each as often as it is listed.
const SIZES: [usize; 8] = [0, 1, 1, 1, 1, 2, 2, 3];

/// Bags of which the facts are true: `start` if it will do, else what changes to it lead to.
pub(super) fn repair(scope: &Scope<'_>, facts: &[Fact], start: Bags) -> Search<Bags> {
    let faults =
        |bags: &Bags| scope.request(bags).map_or(usize::MAX, |request| scope.broken(facts, &request).len());
    let mut bags = start;
    if bags.is_empty() {
        let first = |at: usize| {
            (
                at,
                Bag::Values(fresh(scope.attribute(at)).take(scope.attribute(at).is_clock().into()).collect()),
            )
        };
        bags = scope.involved(facts).into_iter().map(first).collect();
    }
    let mut fewest = faults(&bags);
    if fewest == 0 {
        return Search::Found(bags);
    }
    let (pool, mut rng) = (pool(scope, facts, &bags), ChaCha8Rng::seed_from_u64(scope.seed));
    for _ in (0..TRIES).take_while(|_| !pool.is_empty()) {
        let mut changed = bags.clone();
        for _ in 0..rng.random_range(1..=2) {
            let Some((at, bag)) = changed.choose_mut(&mut rng) else { return Search::Unknown };
            let attribute = scope.attribute(*at);
            let fitting: Vec<&Value> =
                pool.iter().filter(|value| value.data_type() == attribute.data_type).collect();
            let size = SIZES[rng.random_range(usize::from(attribute.is_clock())..SIZES.len())];
            *bag =
                Bag::Values((0..size).filter_map(|_| fitting.choose(&mut rng).copied().cloned()).collect());
        }
        match faults(&changed) {
            0 => return Search::Found(changed),
            count if count <= fewest => (bags, fewest) = (changed, count),
            _ => {}
        }
    }
    Search::Unknown
}

/// The values worth trying: the facts' constants and their neighbours, those in hand, and some new ones.
fn pool(scope: &Scope<'_>, facts: &[Fact], bags: &Bags) -> Vec<Value> {
    let mut named: Vec<&Value> = Vec::new();
    for (subject, _) in facts {
        let Subject::Atom(gate) = subject else { continue };
        match scope.cone.atom(*gate) {
            Atom::Any(_, test) | Atom::Joint(Joint { test, .. }) => named.extend(constants(test)),
            atom => named.extend(
                atom.expressions()
                    .into_iter()
                    .flat_map(|expr| expr.resolved().parts())
                    .filter_map(Expr::constant),
            ),
        }
    }
    let near = named.iter().filter_map(|value| Some(Line::of(&value.data_type())?.around(value))).flatten();
    let own = bags.iter().flat_map(|(at, bag)| {
        let held = if let Bag::Values(values) = bag { &values[..] } else { &[] };
        held.iter().cloned().chain(fresh(scope.attribute(*at)).take(2))
    });
    let all: indexmap::IndexSet<Value> = named.iter().copied().cloned().chain(near).chain(own).collect();
    all.into_iter().collect()
}
