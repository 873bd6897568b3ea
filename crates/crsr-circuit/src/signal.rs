//! A verdict with the obligations and advice that go with it.

use crsr_xacml::combine::{Algorithm, Verdict};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::Effect;

use crate::gates::{Circuit, Lit};
use crate::ledger::{Ledger, Returns, Surroundings};
use crate::wiring::{EFFECTS, is_exhaustive};

/// What a node, or a run of siblings, passes up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Signal {
    pub verdict: Verdict<Lit>,
    /// By effect.
    pub returns: [Returns; 2],
}

impl Signal {
    pub const fn of(verdict: Verdict<Lit>) -> Self {
        Self { verdict, returns: [Returns::NONE; 2] }
    }

    pub fn empty() -> Self {
        Self::of(Verdict::not_applicable())
    }

    /// This run of siblings, followed by `next`.
    pub fn merge(
        &self,
        circuit: &mut Circuit,
        ledger: &mut Ledger<'_>,
        algorithm: Algorithm,
        next: &Self,
    ) -> Self {
        let verdict = algorithm.merge(circuit, self.verdict, next.verdict);
        let joined = |effect: Effect| {
            let [first, second] = [self, next].map(|run| run.returns[effect as usize]);
            if second == Returns::NONE {
                return first;
            }
            let is_settled = match algorithm {
                _ if is_exhaustive(algorithm, effect) => return ledger.union(circuit, first, second),
                Algorithm::OnlyOneApplicable => self.verdict.claimed,
                _ => algorithm.is_final(circuit, self.verdict),
            };
            ledger.select(circuit, is_settled, first, second)
        };
        Self { verdict, returns: EFFECTS.map(joined) }
    }

    /// Itself as an unchanged run, which many mutants share. What would go into a union is spelt out, once.
    pub fn shared(mut self, circuit: &mut Circuit, ledger: &mut Ledger<'_>, algorithm: Algorithm) -> Self {
        for effect in EFFECTS.into_iter().filter(|&effect| is_exhaustive(algorithm, effect)) {
            self.returns[effect as usize] = ledger.spelt(circuit, self.returns[effect as usize]);
        }
        self
    }
}

/// A response, set against the unedited policy's.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub verdict: Verdict<Lit>,
    /// Where it has an obligation or advice that the other lacks.
    pub gains: Lit,
    /// Where it has all that the other has.
    pub keeps: Lit,
}

impl Outcome {
    pub fn select(circuit: &mut Circuit, condition: Lit, then: Self, otherwise: Self) -> Self {
        let mut select = |then, otherwise| circuit.select(condition, then, otherwise);
        Self {
            verdict: then.verdict.zip(otherwise.verdict, &mut select),
            gains: select(then.gains, otherwise.gains),
            keeps: select(then.keeps, otherwise.keeps),
        }
    }

    /// Itself with what a part returns that has these surroundings, both by effect.
    pub fn with(
        mut self,
        circuit: &mut Circuit,
        ledger: &mut Ledger<'_>,
        around: [Surroundings; 2],
        returns: [Returns; 2],
    ) -> Self {
        for (around, returns) in around.into_iter().zip(returns) {
            let [gains, keeps] = ledger.arrive(circuit, around, returns);
            (self.gains, self.keeps) = (circuit.or(self.gains, gains), circuit.or(self.keeps, keeps));
        }
        self
    }

    /// Where its obligations and advice are not the unedited policy's.
    ///
    /// `unedited` is that policy's own outcome, folded as the mutant's is. Saying that it gains and loses nothing
    /// changes no answer, but keeps a proof near the edit.
    pub fn directives_differ(self, circuit: &mut Circuit, unedited: Option<Self>) -> Lit {
        let (gained, kept) = unedited.map_or((Lit::FALSE, Lit::TRUE), |one| (one.gains, one.keeps));
        let (gains, loses) = (circuit.and(self.gains, !gained), circuit.and(!self.keeps, kept));
        circuit.or(gains, loses)
    }
}

pub(crate) fn planes(verdict: Verdict<Lit>) -> [Lit; 4] {
    [verdict.permit, verdict.deny, verdict.fails_permit, verdict.fails_deny]
}

pub(crate) fn of_planes([permit, deny, fails_permit, fails_deny]: [Lit; 4]) -> Verdict<Lit> {
    Verdict { permit, deny, fails_permit, fails_deny, claimed: Lit::FALSE }
}
