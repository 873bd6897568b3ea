//! Goals that need a request to lack an attribute, as mutants of MustBePresent do.
//!
//! Without it most of a policy folds away, so such goals get a far smaller cone of their own.

use std::sync::Arc;

use crsr_circuit::{Atom, Circuit, Gate, Lit};
use crsr_xacml::model::Attribute;
use indexmap::IndexMap;
use itertools::Itertools;

/// How far below a goal its conditions are looked for.
const LEVELS: u32 = 5;
/// The most attributes that get cones of their own, since making one takes a pass over the policy.
const MAX_GROUPS: usize = 32;

/// The attribute that is absent, if one is known to be.
pub(crate) type Absent<'c> = Option<&'c Arc<Attribute>>;

/// The `places` of goals by the attribute that they need a request to lack, where enough do for a cone of their own.
pub(crate) fn by_absence<'c>(
    circuit: &'c Circuit,
    goals: &[Lit],
    places: Vec<usize>,
) -> IndexMap<Absent<'c>, Vec<usize>> {
    let absent = places.iter().map(|&at| absent_in(circuit, goals[at], LEVELS)).collect_vec();
    let (counts, mut groups) = (absent.iter().counts(), IndexMap::<_, Vec<_>>::new());
    for (absent, &at) in absent.iter().zip(&places) {
        groups.entry(absent.filter(|_| MAX_GROUPS * counts[absent] >= places.len())).or_default().push(at);
    }
    groups
}

/// An attribute that is absent wherever `wire` is true, if its top `levels` show that.
fn absent_in(circuit: &Circuit, wire: Lit, levels: u32) -> Absent<'_> {
    let below = |operand: Lit| absent_in(circuit, operand, levels.checked_sub(1)?);
    match (circuit.gate(wire.gate()), wire.is_negated()) {
        (Gate::Input(atom), true) if let Atom::Present(attribute) = circuit.atom(atom) => Some(attribute),
        (Gate::Select(a, b, Lit::FALSE), false) => below(a).or_else(|| below(b)),
        (Gate::Select(a, b, Lit::FALSE), true) => below(!a).filter(|&one| below(!b) == Some(one)),
        _ => None,
    }
}

/// The attribute without which an atom is false.
pub(crate) fn needed_by(atom: &Atom) -> Option<&Arc<Attribute>> {
    match atom {
        Atom::Present(one) | Atom::Single(one) | Atom::AtLeast(one, _) | Atom::Any(one, _) => Some(one),
        Atom::Joint(joint) => joint.attributes.first(),
        _ => None,
    }
}
