//! What the bounds on one quantity imply of one another.
//!
//! Left to the theory, each pair of bounds would take a round of its own. Tied to its neighbours, a bound
//! settles all the others by propagation.

use crsr_xacml::DataType;

use super::{Clauses, Literal};
use crate::interval::Cut;
use crate::theory::Bound;

impl<'a> Clauses<'a> {
    /// Ties the literal of an atom that reads these attributes to its bound.
    pub(super) fn tie(&mut self, literal: Literal, bound: &'a Bound, read: &[usize]) {
        for (end, cut) in bound.interval.iter().enumerate() {
            let Some(cut) = cut else { continue };
            let inside = self.sides(bound, cut, read)[1 - end];
            self.add(&[!literal, inside]);
            if bound.interval[1 - end].is_none() {
                self.add(&[!inside, literal]);
            }
        }
    }

    /// The literals that say that the quantity has a value below `cut`, and one above it.
    fn sides(&mut self, bound: &Bound, cut: &'a Cut, read: &[usize]) -> [Literal; 2] {
        let place = (bound.quantity, cut);
        if let Some(&known) = self.cuts.get(&place) {
            return known;
        }
        let own @ [below, above] = [self.variable(false), self.variable(false)];
        let mut apart = vec![!below, !above];
        apart.extend(read.iter().map(|&attribute| self.column(attribute).several));
        self.add(&apart);
        // Otherwise a value may be on neither side, since a term can fail and a double be NaN.
        if bound.is_bare && self.scope.attribute(read[0]).data_type != DataType::Double {
            let present = self.column(read[0]).present;
            self.add(&[!present, below, above]);
        }
        let neighbours = [self.cuts.range(..place).next_back(), self.cuts.range(place..).next()];
        let [lower, higher] = neighbours.map(|one| one.filter(|(at, _)| at.0 == place.0).map(|one| *one.1));
        for (low, high) in [lower.zip(Some(own)), Some(own).zip(higher)].into_iter().flatten() {
            self.add(&[!low[0], high[0]]);
            self.add(&[!high[1], low[1]]);
            self.add(&[!high[0], low[0], low[1]]);
            self.add(&[!low[1], high[0], high[1]]);
        }
        self.cuts.insert(place, own);
        own
    }
}
