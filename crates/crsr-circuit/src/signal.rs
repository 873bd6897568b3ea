//! A verdict with the obligations and advice that go with it.

use crsr_xacml::combine::{Algorithm, Verdict};
use crsr_xacml::model::Effect;

use crate::gates::{Circuit, Lit};
use crate::returns::Returns;
use crate::wiring::{EFFECTS, is_exhaustive};

/// What a node, or a run of siblings, passes up.
#[derive(Clone, Debug)]
pub(crate) struct Signal {
    pub verdict: Verdict<Lit>,
    /// By effect.
    pub returns: [Returns; 2],
}

impl Signal {
    pub const fn of(verdict: Verdict<Lit>) -> Self {
        Self { verdict, returns: [Returns::NONE, Returns::NONE] }
    }

    pub fn empty() -> Self {
        Self::of(Verdict::not_applicable())
    }

    /// Joins each wire with its like in `other`.
    pub fn zip(&self, other: &Self, mut join: impl FnMut(Lit, Lit) -> Lit) -> Self {
        let (here, there) = (planes(self.verdict), planes(other.verdict));
        Self {
            verdict: of_planes([0, 1, 2, 3].map(|plane| join(here[plane], there[plane]))),
            returns: [0, 1].map(|effect| self.returns[effect].zip(&other.returns[effect], &mut join)),
        }
    }

    /// This run of siblings, followed by `next`.
    pub fn merge(&self, circuit: &mut Circuit, algorithm: Algorithm, next: &Self) -> Self {
        let verdict = algorithm.merge(circuit, self.verdict, next.verdict);
        if next.returns.iter().all(Returns::is_none) {
            return Self { verdict, returns: self.returns.clone() };
        }
        let open = !algorithm.is_final(circuit, self.verdict);
        let joined = |effect: Effect| {
            let passes = if is_exhaustive(algorithm, effect) { Lit::TRUE } else { open };
            self.returns[effect as usize].with(circuit, &next.returns[effect as usize], passes)
        };
        Self { verdict, returns: EFFECTS.map(joined) }
    }
}

pub(crate) fn planes(verdict: Verdict<Lit>) -> [Lit; 4] {
    [verdict.permit, verdict.deny, verdict.fails_permit, verdict.fails_deny]
}

pub(crate) fn of_planes([permit, deny, fails_permit, fails_deny]: [Lit; 4]) -> Verdict<Lit> {
    Verdict { permit, deny, fails_permit, fails_deny, claimed: Lit::FALSE }
}
