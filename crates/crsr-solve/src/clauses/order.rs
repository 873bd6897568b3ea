//! What the bounds on one attribute imply of one another.
//!
//! Left to the theory, each pair of bounds would take a round of its own. Tied to its neighbours, a bound
//! settles all the others by propagation.

use crsr_xacml::DataType;

use super::{Clauses, Column, Literal};
use crate::value::Cut;

impl<'a> Clauses<'a> {
    /// The literals that say that an attribute has a value below `cut`, and one above it.
    pub(super) fn sides(&mut self, attribute: usize, cut: Cut<'a>) -> [Literal; 2] {
        if let Some(&known) = self.cuts.get(&(attribute, cut)) {
            return known;
        }
        let (Column { present, several, .. }, place) = (self.column(attribute), (attribute, cut));
        let own @ [below, above] = [self.variable(false), self.variable(false)];
        own.into_iter().for_each(|side| self.add(&[!side, present]));
        self.add(&[!below, !above, several]);
        // NaN is on neither side.
        if self.scope.attribute(attribute).data_type != DataType::Double {
            self.add(&[!present, below, above]);
        }
        let neighbours = [self.cuts.range(..place).next_back(), self.cuts.range(place..).next()];
        let [lower, higher] = neighbours.map(|one| one.filter(|(at, _)| at.0 == attribute).map(|one| *one.1));
        for (low, high) in [lower.zip(Some(own)), Some(own).zip(higher)].into_iter().flatten() {
            self.add(&[!low[0], high[0]]);
            self.add(&[!high[1], low[1]]);
        }
        self.cuts.insert(place, own);
        own
    }
}
