//! What the reports for CI say about a mutant that was not killed.

use crsr_analyse::score::{Fate, Proofs, Score};
use crsr_solve::in_words;

/// Words for the mutants of one score.
pub(crate) struct Accounts<'a> {
    score: &'a Score<'a>,
    /// Each witness in words, made once since it serves many survivors.
    requests: Vec<String>,
}

impl<'a> Accounts<'a> {
    pub fn new(score: &'a Score<'a>) -> Self {
        Self { score, requests: score.witnesses.iter().map(|witness| in_words(&witness.request)).collect() }
    }

    /// Why the mutant at `index` was not killed, and what would kill it; none if it was killed.
    pub fn reason(&self, index: usize) -> Option<String> {
        let reason = match &self.score.fates[index] {
            Fate::Killed { .. } => return None,
            Fate::Survived { witness: None } => "No request notices it.".to_owned(),
            &Fate::Survived { witness: Some(number) } => {
                let (witness, mutated) = (&self.score.witnesses[number], self.score.mutant_outcome(index)?);
                let file = witness.file.as_ref().map(|file| format!(" ({file})")).unwrap_or_default();
                let (request, original) = (&self.requests[number], &witness.outcome);
                format!(
                    "No request notices it. This one would{file}: {request}\n\
                     The policy gives {original}, the mutant {mutated}."
                )
            }
            Fate::Equivalent if self.score.proofs == Proofs::WithinDomain => {
                "Equivalent: no request that the domain file allows can kill it.".to_owned()
            }
            Fate::Equivalent => "Equivalent: no request can kill it.".to_owned(),
            Fate::Undecided { reason } => format!("Undecided, and counted as not killed: {reason}."),
        };
        Some(self.score.advice(index).into_iter().fold(reason, |reason, advice| reason + "\n" + advice))
    }

    /// The element and its change on one line, and then the [`reason`](Self::reason).
    pub fn in_full(&self, index: usize) -> String {
        let (policy, mutant) = (self.score.policy(), &self.score.mutants[index]);
        let reason = self.reason(index).unwrap_or_default();
        format!("{}: {}\n{reason}", policy.node(mutant.node), mutant.change(policy))
    }
}
