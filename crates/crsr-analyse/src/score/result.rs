//! What became of each mutant, and the scores that follow.

use std::collections::{BTreeMap, HashMap};

use crsr_generate::coverage::Coverage;
use crsr_kill::{Killer, Tally};
use crsr_mutate::{Family, Mutant, Operator};
use crsr_xacml::response::Compare;
use crsr_xacml::{Outcome, Pdp, Policy, Request};

use super::{BlindSpot, SetAside};

/// The most witnesses that are written as files.
pub const MAX_WITNESS_FILES: usize = 1000;

/// What became of a mutant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The suite notices it.
    Killed {
        /// How many requests do.
        kills: u64,
        /// The first of them.
        first: Killer,
    },
    /// The suite does not notice it.
    Survived {
        /// Index in [`Score::witnesses`] of a request that would; none if proofs were skipped.
        witness: Option<usize>,
    },
    /// No request can kill it.
    Equivalent,
    /// The solver found neither a witness nor a proof.
    Undecided {
        /// Why not.
        reason: String,
    },
}

impl Fate {
    /// Its `status` in `results.csv`.
    pub fn status(&self) -> &'static str {
        match self {
            Self::Killed { .. } => "killed",
            Self::Survived { .. } => "survived",
            Self::Equivalent => "equivalent",
            Self::Undecided { .. } => "undecided",
        }
    }
}

/// A request that the PDP has confirmed to kill one or more survivors.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The request.
    pub request: Request,
    /// What the unmutated policy gives for it.
    pub outcome: Outcome,
    /// Its file's path under the output folder; none past [`MAX_WITNESS_FILES`].
    pub file: Option<String>,
}

impl Witness {
    pub(super) fn new(index: usize, request: Request, outcome: Outcome) -> Self {
        Self {
            request,
            outcome,
            file: (index < MAX_WITNESS_FILES).then(|| format!("witnesses/witness-{:04}.xml", index + 1)),
        }
    }
}

/// What `equivalent` means in a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proofs {
    /// Nothing was proved, and every unkilled mutant counts as a survivor.
    Skipped,
    /// No request at all kills it.
    AllRequests,
    /// No request that the domain file allows kills it.
    WithinDomain,
}

/// The fates of some mutants, counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[allow(missing_docs, reason = "the names of the fates")]
pub struct Counts {
    pub mutants: u64,
    pub killed: u64,
    pub survived: u64,
    pub equivalent: u64,
    pub undecided: u64,
}

impl Counts {
    /// Counts one more mutant.
    pub fn add(&mut self, fate: &Fate) {
        self.mutants += 1;
        *match fate {
            Fate::Killed { .. } => &mut self.killed,
            Fate::Survived { .. } => &mut self.survived,
            Fate::Equivalent => &mut self.equivalent,
            Fate::Undecided { .. } => &mut self.undecided,
        } += 1;
    }

    /// The percentage killed of those not proved equivalent; none if there are none.
    pub fn score(&self) -> Option<f64> {
        let counted = self.mutants - self.equivalent;
        (counted > 0).then(|| 100.0 * self.killed as f64 / counted as f64)
    }

    /// The score to `decimals` places, rounded down so that 100 means that none survived.
    pub fn score_text(&self, decimals: u32) -> Option<String> {
        let scale = 10_u64.pow(decimals);
        let scaled = (self.killed * 100 * scale).checked_div(self.mutants - self.equivalent)?;
        Some(format!("{:.*}", decimals as usize, scaled as f64 / scale as f64))
    }
}

/// The result of scoring a suite.
pub struct Score<'a> {
    /// The PDP of the unmutated policy.
    pub pdp: &'a Pdp,
    /// The mutants.
    pub mutants: &'a [Mutant],
    /// What counted as a kill.
    pub compare: Compare,
    /// What became of each mutant.
    pub fates: Vec<Fate>,
    /// Requests that kill the survivors.
    pub witnesses: Vec<Witness>,
    /// By its index, what each survivor gives for its witness.
    pub mutant_outcomes: HashMap<usize, Outcome>,
    /// How much of the policy the requests exercise.
    pub coverage: Coverage,
    /// What was proved.
    pub proofs: Proofs,
    /// Each entry of the settings that took mutants out of `mutants`, and how many.
    pub set_aside: Vec<(SetAside, usize)>,
    /// By index, the mutants that some test hides by its name for an attribute.
    pub blind_spots: BTreeMap<usize, BlindSpot>,
    /// What is known of the requests.
    pub tally: Tally,
}

impl Score<'_> {
    /// The unmutated policy.
    pub fn policy(&self) -> &Policy {
        self.pdp.policy()
    }

    /// The counts of each family that has mutants.
    pub fn by_family(&self) -> BTreeMap<Family, Counts> {
        self.counts_by(Mutant::family)
    }

    /// The counts of each operator that has mutants.
    pub fn by_operator(&self) -> BTreeMap<Operator, Counts> {
        self.counts_by(|mutant| mutant.operator)
    }

    /// The counts of the mutants that share each key.
    pub fn counts_by<K: Ord>(&self, key: impl Fn(&Mutant) -> K) -> BTreeMap<K, Counts> {
        let (mut counts, mut fates) = (BTreeMap::<K, Counts>::new(), self.fates.iter());
        for alike in self.mutants.chunk_by(|a, b| key(a) == key(b)) {
            let counts = counts.entry(key(&alike[0])).or_default();
            fates.by_ref().take(alike.len()).for_each(|fate| counts.add(fate));
        }
        counts
    }

    /// The family with the lowest score, on which a threshold is judged.
    pub fn weakest(&self) -> Option<(Family, Counts)> {
        let scored = self
            .by_family()
            .into_iter()
            .filter_map(|(family, counts)| Some((counts.score()?, family, counts)));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, family, counts)| (family, counts))
    }

    /// Whether the true score may be higher, because some of `counts` may yet be equivalent.
    pub fn is_lower_bound(&self, counts: &Counts) -> bool {
        counts.undecided > 0 || (self.proofs == Proofs::Skipped && counts.survived > 0)
    }

    /// The index of each survivor, in the order in which to show them: one from each element in turn,
    /// so that the first few point at different places, and single faults before CR's and SR's.
    pub fn survivors(&self) -> Vec<usize> {
        let mut seen = vec![0_u32; self.policy().nodes().len()];
        let survivors = (0..self.fates.len()).filter(|&at| matches!(self.fates[at], Fate::Survived { .. }));
        let (single, compound): (Vec<_>, Vec<_>) =
            survivors.partition(|&at| self.mutants[at].family() != Family::Crsr);
        let mut ranked: Vec<_> = (single.into_iter().chain(compound))
            .map(|at| {
                let Mutant { node, .. } = self.mutants[at];
                seen[node.index()] += 1;
                (self.mutants[at].family() == Family::Crsr, seen[node.index()], node, at)
            })
            .collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., at)| at).collect()
    }

    /// A survivor's witness.
    pub fn witness(&self, index: usize) -> Option<&Witness> {
        let Fate::Survived { witness } = self.fates[index] else { return None };
        self.witnesses.get(witness?)
    }

    /// For a survivor that a test's name for an attribute hides, what to write instead.
    pub fn advice(&self, index: usize) -> Option<&str> {
        let spot = self.blind_spots.get(&index)?;
        matches!(self.fates[index], Fate::Survived { .. }).then_some(&spot.advice)
    }

    /// What a survivor gives for its witness.
    pub fn mutant_outcome(&self, index: usize) -> Option<Outcome> {
        self.mutant_outcomes.get(&index).cloned()
    }
}
