//! The obligations and advice that part of a mutant passes up, set against the unedited policy's.

use crsr_xacml::logic::Logic;
use itertools::Itertools;

use crate::classes::gather;
use crate::gates::{Circuit, Lit};

/// The index of a set of directives in a ledger.
pub(crate) type SetId = u32;

/// It sorts after every real set.
const PROBE: SetId = SetId::MAX;

/// What is passed up with one effect.
///
/// Most directives are returned or not from one place, so all of those are summed up in two wires, however
/// many they are. The [`Ledger`](crate::ledger::Ledger) follows the others one by one.
#[derive(Clone, Debug)]
pub(crate) struct Returns {
    /// If this part reaches the response, it brings what the unedited policy lacks, or lacks a lone directive
    /// that it had there.
    pub changed_if_passed: Lit,
    /// If it does not, the response lacks a lone directive that the unedited policy returns.
    pub changed_if_dropped: Lit,
    /// Sets of directives that are followed, in order, each with where it is passed up and not empty.
    pub others: Vec<(SetId, Lit)>,
}

impl Returns {
    pub const NONE: Self =
        Self { changed_if_passed: Lit::FALSE, changed_if_dropped: Lit::FALSE, others: Vec::new() };

    pub fn is_none(&self) -> bool {
        self.changed_if_passed == Lit::FALSE
            && self.changed_if_dropped == Lit::FALSE
            && self.others.is_empty()
    }

    /// If `is_there`, a directive of no class, which shows where the returns of a part would get through.
    pub fn probe(is_there: bool) -> Self {
        Self { others: Vec::from_iter(is_there.then_some((PROBE, Lit::TRUE))), ..Self::NONE }
    }

    /// Puts `own` in the place of the probe.
    pub fn replace_probe(&mut self, circuit: &mut Circuit, own: &Self) {
        let passes =
            self.others.pop_if(|(class, _)| *class == PROBE).map_or(Lit::FALSE, |(_, passes)| passes);
        *self = self.with(circuit, own, passes);
    }

    /// Joins each wire with its like in `other`.
    pub fn zip(&self, other: &Self, join: &mut impl FnMut(Lit, Lit) -> Lit) -> Self {
        let pairs = self.others.iter().merge_join_by(&other.others, |a, b| a.0.cmp(&b.0));
        let others = pairs.map(|pair| {
            let (here, there) = pair.map_any(|one| one.1, |one| one.1).or(Lit::FALSE, Lit::FALSE);
            (pair.into_left().0, join(here, there))
        });
        Self {
            others: others.collect(),
            changed_if_passed: join(self.changed_if_passed, other.changed_if_passed),
            changed_if_dropped: join(self.changed_if_dropped, other.changed_if_dropped),
        }
    }

    /// These and, where `passes`, those of `next`.
    pub fn with(&self, circuit: &mut Circuit, next: &Self, passes: Lit) -> Self {
        let changed = circuit.select(passes, next.changed_if_passed, next.changed_if_dropped);
        let passed = next.others.iter().map(|&(class, returned)| (class, circuit.and(returned, passes)));
        let others = self.others.iter().copied().chain(passed).collect();
        Self {
            changed_if_passed: circuit.or(self.changed_if_passed, changed),
            changed_if_dropped: circuit.or(self.changed_if_dropped, next.changed_if_dropped),
            others: gather(circuit, others),
        }
    }
}
