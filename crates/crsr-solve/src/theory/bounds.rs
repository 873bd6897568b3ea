//! Atoms that compare one *quantity*, an attribute's value or a term over values, with different constants.

use std::cmp::Ordering;
use std::sync::Arc;

use crsr_circuit::{Atom, Joint, Term, Test};
use crsr_xacml::Value;
use crsr_xacml::function::{Operation, Quantifier, Relation};
use crsr_xacml::model::Attribute;
use crsr_xacml::value::Key;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{Fact, Scope, Subject};

/// The attributes, with the term over their values; none for a value as it is.
type Quantity<'a> = (&'a [Arc<Attribute>], Option<&'a Term>);

/// The place in the order just before a constant or, if the flag is set, just after it.
pub(crate) type Cut<'a> = (Key<'a>, bool);

/// What an atom says of some value of a quantity.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'a> {
    pub quantity: usize,
    /// Whether it is an attribute's own value.
    pub is_bare: bool,
    /// For a value that equals the constant, the cut before that.
    pub cut: Cut<'a>,
    pub side: Ordering,
}

/// The quantity, its relation to the constant or none for equality, and the constant.
fn comparison(atom: &Atom) -> Option<(Quantity<'_>, Option<Relation>, &Value)> {
    let (attributes, test) = match atom {
        Atom::Any(attribute, test) => (std::slice::from_ref(attribute), test),
        Atom::Joint(Joint { attributes, last: Quantifier::Any, test }) => (&**attributes, test),
        _ => return None,
    };
    let (function, arguments) = match test {
        Test::Equal(constant) => return Some(((attributes, None), None, constant)),
        Test::Order(relation, constant) => return Some(((attributes, None), Some(*relation), constant)),
        Test::Gives(Term::Call(function, arguments), true) => (function, &**arguments),
        _ => return None,
    };
    let relation = match function.operation() {
        Operation::Equal => None,
        Operation::Order(relation) => Some(relation),
        _ => return None,
    };
    match arguments {
        [term, Term::Constant(constant)] => Some(((attributes, Some(term)), relation, constant)),
        [Term::Constant(constant), term] => {
            Some(((attributes, Some(term)), relation.map(Relation::mirrored), constant))
        }
        _ => None,
    }
}

/// The bound of each atom. Equality of a bare value is one only if that is ordered too: clauses have a shorter way.
pub(super) fn of_atoms<'a>(atoms: impl Iterator<Item = &'a Atom>) -> Vec<Option<Bound<'a>>> {
    let comparisons: Vec<_> =
        atoms.map(|atom| comparison(atom).filter(|(.., constant)| !constant.is_nan())).collect();
    let counts =
        comparisons.iter().flatten().filter(|((_, term), relation, _)| term.is_some() || relation.is_some());
    let quantities: IndexSet<_> = counts.map(|&(quantity, ..)| quantity).collect();
    let bound = |(quantity, relation, constant): (Quantity<'a>, Option<Relation>, &'a Value)| {
        let (is_after, side) = match relation {
            None => (false, Ordering::Equal),
            Some(Relation::Less) => (false, Ordering::Less),
            Some(Relation::LessOrEqual) => (true, Ordering::Less),
            Some(Relation::Greater) => (true, Ordering::Greater),
            Some(Relation::GreaterOrEqual) => (false, Ordering::Greater),
        };
        let (cut, is_bare) = ((constant.key(), is_after), quantity.1.is_none());
        Some(Bound { quantity: quantities.get_index_of(&quantity)?, is_bare, cut, side })
    };
    comparisons.into_iter().map(|comparison| bound(comparison?)).collect()
}

impl<'a> Scope<'a> {
    /// The bound that the atom at this gate is.
    pub fn bound(&self, gate: usize) -> Option<Bound<'a>> {
        self.bounds[gate - 1]
    }

    /// `facts` without the bounds that a tighter one implies.
    pub(super) fn tightest(&self, facts: &[Fact]) -> Vec<Fact> {
        let (mut kept, mut implied) = (HashMap::default(), HashSet::default());
        for &fact @ (subject, holds) in facts {
            let Subject::Atom(gate) = subject else { continue };
            let Some(Bound { quantity, cut, side, .. }) = self.bound(gate).filter(|one| one.side.is_ne())
            else {
                continue;
            };
            let tightest = kept.entry((quantity, side, holds)).or_insert((cut, fact));
            let is_tighter = (cut > tightest.0) == (side.is_gt() == holds);
            let (_, looser) = if is_tighter { std::mem::replace(tightest, (cut, fact)) } else { (cut, fact) };
            implied.extend((looser != tightest.1).then_some(looser));
        }
        facts.iter().copied().filter(|fact| !implied.contains(fact)).collect()
    }
}
