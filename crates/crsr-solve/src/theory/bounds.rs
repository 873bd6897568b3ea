//! The atoms of a cone that bound one quantity with different constants.

use crsr_circuit::{Atom, Test};
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{Fact, Scope, Subject};
use crate::interval::{Interval, interval};

/// With fewer bounds on a quantity, the theory rules out their pairs as quickly as clauses would.
const MANY: usize = 32;

pub(crate) struct Bound {
    pub quantity: usize,
    /// Whether that is an attribute's own value.
    pub is_bare: bool,
    pub interval: Interval,
}

/// The bound of each atom, if its quantity has many. Equality of a bare value does not count towards that, as
/// clauses have a shorter way with it.
pub(super) fn of_atoms<'a>(atoms: impl Iterator<Item = &'a Atom> + Clone) -> Vec<Option<Bound>> {
    let others = atoms.clone().filter(|atom| !matches!(atom, Atom::Any(_, Test::Equal(_))));
    let mut quantities = IndexMap::<_, usize, FixedState>::default();
    others.filter_map(interval).for_each(|(quantity, _)| *quantities.entry(quantity).or_default() += 1);
    quantities.retain(|_, count| *count >= MANY);
    let bound = |atom| {
        let (quantity, interval) = (!quantities.is_empty()).then(|| interval(atom))??;
        Some(Bound { quantity: quantities.get_index_of(&quantity)?, is_bare: quantity.1.is_none(), interval })
    };
    atoms.map(bound).collect()
}

impl Scope<'_> {
    /// The bound that the atom at this gate is.
    pub fn bound(&self, gate: usize) -> Option<&Bound> {
        self.bounds[gate - 1].as_ref()
    }

    /// `facts` without the bounds that a tighter one implies.
    pub(super) fn tightest(&self, facts: &[Fact]) -> Vec<Fact> {
        let (mut kept, mut implied) = (HashMap::default(), HashSet::default());
        for &fact @ (subject, holds) in facts {
            let Subject::Atom(gate) = subject else { continue };
            let Some(Bound { quantity, interval: ends @ ([Some(cut), None] | [None, Some(cut)]), .. }) =
                self.bound(gate)
            else {
                continue;
            };
            let tightest = kept.entry((quantity, ends[0].is_some(), holds)).or_insert((cut, fact));
            let is_tighter = (cut > tightest.0) == (ends[0].is_some() == holds);
            let (_, looser) = if is_tighter { std::mem::replace(tightest, (cut, fact)) } else { (cut, fact) };
            implied.extend((looser != tightest.1).then_some(looser));
        }
        facts.iter().copied().filter(|fact| !implied.contains(fact)).collect()
    }
}
