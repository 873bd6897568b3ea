//! Rows with a wire for each class of directive, as binary trees that share what they have in common.
//!
//! Two rows that differ in a few classes cost a few branches, however many classes there are.

use crsr_xacml::logic::Logic;
use foldhash::HashMap;

use crate::gates::{Circuit, Lit};

/// A wire for each place in a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Row {
    /// The same wire in each.
    Even(Lit),
    /// The index of its two halves.
    Halved(u32),
}

impl Row {
    pub const EMPTY: Self = Self::Even(Lit::FALSE);
}

#[derive(Default)]
pub(crate) struct Rows {
    /// Each with where all its wires are true, once that has been asked.
    halves: Vec<([Row; 2], Option<Lit>)>,
    unions: HashMap<[Row; 2], Row>,
}

impl Rows {
    /// A row of `width` places. `wires` are sorted by place, and the places that they leave out have `rest`.
    pub fn sparse(&mut self, width: u32, wires: &[(u32, Lit)], rest: Lit) -> Row {
        if wires.is_empty() || width == 1 {
            return Row::Even(wires.first().map_or(rest, |&(_, wire)| wire));
        }
        let half = width.next_power_of_two() / 2;
        let parts = wires.split_at(wires.partition_point(|(place, _)| place & half == 0));
        let halves = [parts.0, parts.1].map(|wires| self.sparse(half, wires, rest));
        self.join(halves)
    }

    fn join(&mut self, halves: [Row; 2]) -> Row {
        if matches!(halves, [Row::Even(a), Row::Even(b)] if a == b) {
            return halves[0];
        }
        self.halves.push((halves, None));
        Row::Halved(self.halves.len() as u32 - 1)
    }

    fn by_halves(&mut self, rows: [Row; 2], mut each: impl FnMut(&mut Self, [Row; 2]) -> Row) -> Row {
        let [a, b] =
            rows.map(|row| if let Row::Halved(at) = row { self.halves[at as usize].0 } else { [row; 2] });
        let halves = [0, 1].map(|half| each(self, [a[half], b[half]]));
        self.join(halves)
    }

    /// The first row where `condition` holds, and else the second.
    pub fn select(&mut self, circuit: &mut Circuit, condition: Lit, rows: [Row; 2]) -> Row {
        match rows {
            [then, otherwise] if then == otherwise => then,
            [Row::Even(then), Row::Even(otherwise)] => Row::Even(circuit.select(condition, then, otherwise)),
            _ => self.by_halves(rows, |this, halves| this.select(circuit, condition, halves)),
        }
    }

    /// For each place, where either wire is true. It takes time only for the branches that it has not met before.
    pub fn union(&mut self, circuit: &mut Circuit, rows: [Row; 2]) -> Row {
        match rows {
            [Row::EMPTY, only] | [only, Row::EMPTY] => only,
            [Row::Even(a), Row::Even(b)] => Row::Even(circuit.or(a, b)),
            _ => self.unions.get(&rows).copied().unwrap_or_else(|| {
                let union = self.by_halves(rows, |this, halves| this.union(circuit, halves));
                self.unions.insert(rows, union);
                union
            }),
        }
    }

    /// Where all the wires of `row` are true.
    pub fn all(&mut self, circuit: &mut Circuit, row: Row) -> Lit {
        match row {
            Row::Even(wire) => wire,
            Row::Halved(at) => {
                let (halves, known) = self.halves[at as usize];
                known.unwrap_or_else(|| {
                    let [a, b] = halves.map(|half| self.all(circuit, half));
                    *self.halves[at as usize].1.insert(circuit.and(a, b))
                })
            }
        }
    }
}
