//! Experiments: suites from several strategies, each scored on every family of mutants.
//!
//! In one trial all families face the same requests. Each suite has a random one of its size beside
//! it, since any suite kills more as it grows.

mod summary;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crsr_circuit::{Circuit, Faults, Lit, Wiring};
use crsr_generate::coverage::{Coverage, Criteria};
use crsr_generate::{Options, Strategy, generate};
use crsr_kill::{Run, Tally};
use crsr_mutate::{Family, Mutant, Mutants};
use crsr_solve::{Answer, Settings, Solver};
use crsr_xacml::response::Case;
use crsr_xacml::{Diagnostic, Pdp, Policy, Result};
pub use summary::{Group, Spread, summarise};

use crate::score::{Counts, Fate};

/// The largest combinatorial suite that is scored unless a count is given.
pub const MAX_COMBINATORIAL: usize = 20_000;

/// What to run on a policy.
pub struct Plan {
    /// The strategies. With several families, `adequate` also gives a suite for each alone.
    pub strategies: Vec<Strategy>,
    /// Which mutants. A sample is drawn from each family; the seed is the trial's.
    pub mutants: crsr_mutate::Options,
    /// How suites are made and scored, but for the strategy and the seed.
    pub suites: Options,
}

/// One suite against one family of one policy's mutants.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The policy's name.
    pub policy: String,
    /// A strategy's name, or `adequate-FAMILY` for the suite that is made to kill one family.
    pub strategy: String,
    /// The seed of the suite and of any sample.
    pub seed: u64,
    /// The mutants' family.
    pub family: Family,
    /// The size of the suite.
    pub requests: u64,
    /// What became of the mutants.
    pub counts: Counts,
    /// What the suite covers.
    pub coverage: Coverage,
    /// The size of the random suite, which is smaller only if the policy's values allow no more.
    pub random_requests: u64,
    /// What became of the mutants under the random suite.
    pub random_counts: Counts,
    /// The time to make the suite.
    pub generating: Duration,
    /// The time to run it against the mutants of all families.
    pub killing: Duration,
}

/// The results of one policy and one seed.
#[derive(Default)]
pub struct Trial {
    /// By strategy, then by family.
    pub observations: Vec<Observation>,
    /// A warning for each strategy whose suite was too large to make.
    pub skipped: Vec<Diagnostic>,
}

/// A suite that has been run.
struct Measured {
    strategy: String,
    tally: Tally,
    random: Tally,
    generating: Duration,
    killing: Duration,
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

impl Plan {
    /// Runs every strategy once.
    pub fn trial(&self, name: &str, policy: &Policy, seed: u64) -> Result<Trial> {
        let (mutants, mut circuit) = (self.mutants(policy, seed)?, Circuit::default());
        let wiring = Wiring::new(&mut circuit, policy);
        let differences = Faults::new(&wiring, self.suites.compare)
            .differences(&mut circuit, mutants.iter().map(Mutant::edits))?;
        let wires: Vec<Lit> = differences.iter().map(|difference| difference.any(&mut circuit)).collect();
        let criteria = Criteria::new(&mut circuit, &wiring);
        let pdp = Pdp::with_environment(policy, self.suites.environment.clone());
        let run = Run::new(&mut circuit, &wiring, &pdp, &wires, criteria.goals());

        let (mut trial, mut measured) = (Trial::default(), Vec::new());
        for (label, strategy, aimed_at) in self.suites(&mutants) {
            match self.measure(&label, policy, aimed_at, &run, &self.options(strategy, seed)) {
                Err(error) if error.code() == "too-large" => {
                    let message = format!("{name} has no {label} results: {}", error.message());
                    trial.skipped.push(
                        Diagnostic::warning("skipped", message).with_help(error.help().unwrap_or_default()),
                    );
                }
                result => measured.push(result?),
            }
        }
        let unkilled = fates_if_unkilled(&mut circuit, policy, &wires, &measured, &self.suites.settings);
        for Measured { strategy, tally, random, generating, killing } in &measured {
            let (coverage, random_counts) =
                (criteria.measure(&tally.counts[mutants.len()..]), by_family(&mutants, random, &unkilled));
            trial.observations.extend(by_family(&mutants, tally, &unkilled).into_iter().map(
                |(family, counts)| Observation {
                    policy: name.to_owned(),
                    strategy: strategy.clone(),
                    seed,
                    family,
                    requests: tally.requests,
                    counts,
                    coverage,
                    random_requests: random.requests,
                    random_counts: random_counts[&family],
                    generating: *generating,
                    killing: *killing,
                },
            ));
        }
        Ok(trial)
    }

    /// The mutants, each family's together.
    fn mutants(&self, policy: &Policy, seed: u64) -> Result<Vec<Mutant>> {
        let mut all = Vec::new();
        for family in Family::ALL {
            let mut options = crsr_mutate::Options { seed, ..self.mutants.clone() };
            options.operators.retain(|operator| operator.family() == family);
            all.extend_from_slice(&Mutants::generate(policy, &options)?);
        }
        Ok(all)
    }

    /// Each suite's name, its strategy, and the mutants that it is made for.
    fn suites<'m>(&self, mutants: &'m [Mutant]) -> Vec<(String, Strategy, &'m [Mutant])> {
        let (families, mut suites) = (mutants.chunk_by(|a, b| a.family() == b.family()), Vec::new());
        for &strategy in &self.strategies {
            suites.push((strategy.to_string(), strategy, mutants));
            if strategy == Strategy::Adequate && families.clone().count() > 1 {
                suites.extend(
                    families
                        .clone()
                        .map(|family| (format!("{strategy}-{}", family[0].family()), strategy, family)),
                );
            }
        }
        suites
    }

    fn options(&self, strategy: Strategy, seed: u64) -> Options {
        Options {
            strategy,
            settings: Settings { seed, ..self.suites.settings.clone() },
            ..self.suites.clone()
        }
    }

    fn measure(
        &self,
        label: &str,
        policy: &Policy,
        mutants: &[Mutant],
        run: &Run<'_>,
        options: &Options,
    ) -> Result<Measured> {
        let limit = (options.strategy == Strategy::Combinatorial && options.count.is_none())
            .then_some(MAX_COMBINATORIAL + 1);
        let (suite, generating) =
            timed(|| cases(policy, mutants, &Options { count: limit.or(options.count), ..options.clone() }))?;
        if Some(suite.len()) == limit {
            let message = format!("the suite has more than {MAX_COMBINATORIAL} requests");
            return Err(
                Diagnostic::error("too-large", message).with_help("give --count, or lower --strength")
            );
        }
        let (tally, killing) = timed(|| run.tally_cases(&suite))?;
        // Another seed, or the random strategy would be its own baseline.
        let baseline =
            Options { count: Some(suite.len()), ..self.options(Strategy::Random, !options.settings.seed) };
        let random = run.tally_cases(&cases(policy, &[], &baseline)?)?;
        Ok(Measured { strategy: label.to_owned(), tally, random, generating, killing })
    }
}

fn cases(policy: &Policy, mutants: &[Mutant], options: &Options) -> Result<Vec<Case>> {
    let tests = generate(policy, mutants, &[], options)?.tests.into_iter();
    Ok(tests.map(|test| Case { id: test.name, request: test.request, expected: None, place: None }).collect())
}

/// For each mutant, its fate under a suite that does not kill it. Only those that no suite killed need a proof.
fn fates_if_unkilled(
    circuit: &mut Circuit,
    policy: &Policy,
    wires: &[Lit],
    measured: &[Measured],
    settings: &Settings,
) -> Vec<Fate> {
    let is_killed =
        |at: usize| measured.iter().any(|suite| suite.tally.counts[at] + suite.random.counts[at] > 0);
    let (open, goals): (Vec<usize>, Vec<Lit>) =
        wires.iter().copied().enumerate().filter(|&(at, _)| !is_killed(at)).unzip();
    let mut fates = vec![Fate::Survived { witness: None }; wires.len()];
    for (at, answer) in
        open.into_iter().zip(Solver::new(&[policy], settings).settle(circuit, &goals, &[]).answers)
    {
        match answer {
            Answer::Witness(_) => {}
            Answer::Impossible => fates[at] = Fate::Equivalent,
            Answer::Undecided(reason) => fates[at] = Fate::Undecided { reason: reason.to_string() },
        }
    }
    fates
}

fn by_family(mutants: &[Mutant], tally: &Tally, unkilled: &[Fate]) -> BTreeMap<Family, Counts> {
    let mut counts = BTreeMap::<Family, Counts>::new();
    for (at, mutant) in mutants.iter().enumerate() {
        let killed = tally.killers[at].clone().map(|first| Fate::Killed { kills: tally.counts[at], first });
        counts.entry(mutant.family()).or_default().add(killed.as_ref().unwrap_or(&unkilled[at]));
    }
    counts
}
