//! Which values each gate can have in each of several cases, found in one pass.

use std::ops::{BitAnd, BitOr, Not};

use crate::gates::{Circuit, Gate, Lit};

/// For each gate, the cases in which it can be false and those in which it can be true, as the bits of a `Set`.
///
/// It may allow a value that cannot occur, but rules out none that can.
pub struct Possible<Set>(Vec<[Set; 2]>);

impl<Set> Possible<Set>
where
    Set: Copy + Default + Eq + BitAnd<Output = Set> + BitOr<Output = Set> + Not<Output = Set>,
{
    /// Covers `gates`, which ascend and include all that they read. `of_atom` gives the two sets for an atom's index.
    pub fn new(
        circuit: &Circuit,
        gates: impl Iterator<Item = usize>,
        of_atom: impl Fn(usize) -> [Set; 2],
    ) -> Self {
        let mut possible = Self(vec![[Set::default(); 2]; circuit.gate_count()]);
        gates.for_each(|gate| {
            possible.0[gate] = match circuit.gate(gate) {
                Gate::False => [!Set::default(), Set::default()],
                Gate::Input(atom) => of_atom(atom),
                Gate::Select(condition, then, otherwise) => {
                    let (no, yes) = (possible.cases(!condition), possible.cases(condition));
                    let either =
                        |then, otherwise| yes & possible.cases(then) | no & possible.cases(otherwise);
                    [either(!then, !otherwise), either(then, otherwise)]
                }
            }
        });
        possible
    }

    /// The cases in which `wire` can be true.
    #[inline]
    pub fn cases(&self, wire: Lit) -> Set {
        self.0[wire.gate()][usize::from(!wire.is_negated())]
    }

    /// The value of `wire`, if it has but one in all of `cases`.
    #[inline]
    pub fn fixed(&self, wire: Lit, cases: Set) -> Option<bool> {
        [false, true].into_iter().find(|&value| self.cases(wire.negated_if(value)) & cases == Set::default())
    }

    /// Notes that `wire` is false in all of `cases`.
    pub fn rule_out(&mut self, wire: Lit, cases: Set) {
        self.0[wire.gate()][usize::from(!wire.is_negated())] = self.cases(wire) & !cases;
    }
}
