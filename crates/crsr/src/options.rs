//! The options that several commands share. Each can also stand in `crsr.toml`; the flag wins.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use crsr_mutate::{Operator, Options};
use crsr_solve::{Domain, Settings};
use crsr_xacml::combine::Algorithm;
use crsr_xacml::model::{Dialect, Level};
use crsr_xacml::response::Compare;
use crsr_xacml::value::DateTime;
use crsr_xacml::{Diagnostic, Policy, Result};

use crate::config::Config;

/// How results are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Whether `mutate` writes each mutant as a policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WriteXml {
    #[default]
    Auto,
    Always,
    Never,
}

/// The options of every command.
#[derive(Args)]
#[command(next_help_heading = "General options")]
pub struct GlobalArgs {
    /// How to print results [default: text]
    #[arg(long, global = true, ignore_case = true)]
    pub format: Option<Format>,
    /// Print no progress, warnings or summaries
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// Number of threads [default: one a core]
    #[arg(long, short, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The time for requests that state none, as in 2024-03-31T09:30:00Z [default: when the run starts]
    #[arg(long, global = true, value_name = "DATETIME")]
    pub now: Option<String>,
    /// Settings file [default: crsr.toml in this folder or the nearest above]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

/// How a policy is read.
#[derive(Args, Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[command(next_help_heading = "Policy options")]
pub struct PolicyArgs {
    /// Where referenced policies are; may be repeated [default: the policy's folder]
    #[arg(long, value_name = "PATH")]
    pub refs: Vec<PathBuf>,
    /// How to combine a folder of independent policies, such as deny-overrides
    #[arg(long, value_name = "ALGORITHM")]
    pub combine: Option<String>,
}

impl PolicyArgs {
    /// These, with the settings file's for those not given.
    pub fn or(&self, config: &Config) -> Self {
        self.over(Self { refs: config.refs.clone(), combine: config.combine.clone() })
    }

    /// `base`, with whatever the flags say instead.
    pub fn over(&self, base: Self) -> Self {
        let refs = if self.refs.is_empty() { base.refs } else { self.refs.clone() };
        Self { refs, combine: self.combine.clone().or(base.combine) }
    }
}

/// Which mutants are made.
#[derive(Args, Default)]
#[command(next_help_heading = "Mutant options")]
pub struct MutantArgs {
    /// Operators, families (crsr, classic, element) or sets (xpa, xacmut), with commas between [default: all]
    #[arg(long, value_name = "LIST")]
    pub operators: Vec<String>,
    /// Widen CR to every combination of bits, and SR, CPO and CRO to every pair
    #[arg(long)]
    pub exhaustive: bool,
    /// Keep only N mutants, drawn uniformly
    #[arg(long, value_name = "N")]
    pub sample: Option<NonZeroUsize>,
    /// Seed for every random choice [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl MutantArgs {
    /// `base`, with whatever the flags say instead.
    pub fn over(&self, base: Options) -> Result<Options> {
        let chosen = (!self.operators.is_empty()).then(|| Operator::parse_list(&self.operators.join(",")));
        Ok(Options {
            operators: chosen.transpose()?.unwrap_or(base.operators),
            exhaustive: self.exhaustive || base.exhaustive,
            sample: self.sample.map(NonZeroUsize::get).or(base.sample),
            seed: self.seed.unwrap_or(base.seed),
        })
    }

    /// Those of the settings file.
    pub fn of(config: &Config) -> Self {
        let Config { exhaustive, sample, seed, .. } = *config;
        Self { operators: config.operators.clone(), exhaustive, sample, seed }
    }

    /// The flags, then the settings file, then the defaults.
    pub fn resolve(&self, config: &Config) -> Result<Options> {
        self.over(Self::of(config).over(Options::default())?)
    }
}

/// What counts as a difference between two responses.
#[derive(Args)]
pub struct CompareArg {
    /// What counts as a different result: the whole response, the decision, or Permit or not [default: response]
    #[arg(long, value_name = "MODE", ignore_case = true, help_heading = None, value_parser = one_of(Compare::ALL, |mode| mode.name().into()))]
    compare: Option<Compare>,
}

/// Reads one of `choices`, each as `describe` names it, in any letter case.
pub fn one_of<T: Copy + Default + Send + Sync + 'static, const N: usize>(
    choices: [T; N],
    describe: fn(T) -> PossibleValue,
) -> impl TypedValueParser<Value = T> {
    let by_name =
        move |name: String| choices.into_iter().find(|&choice| describe(choice).matches(&name, true));
    PossibleValuesParser::new(choices.map(describe)).map(move |name| by_name(name).unwrap_or_default())
}

impl CompareArg {
    /// The flag, then the settings file, then the default.
    pub fn resolve(&self, config: &Config) -> Compare {
        self.compare.or(config.compare).unwrap_or_default()
    }
}

/// A threshold, as in `90` or `90%`.
pub fn percent(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("write a percentage from 0 to 100")
}

/// What the solver may assume, and how hard it tries.
#[derive(Args)]
#[command(next_help_heading = "Proof options")]
pub struct ProofArgs {
    /// What every real request is known to satisfy; proofs then cover only such requests
    #[arg(long, value_name = "FILE")]
    pub domain: Option<PathBuf>,
    /// Conflicts that the solver may spend on one question before it calls it undecided
    #[arg(long, value_name = "N")]
    pub budget: Option<u64>,
}

impl ProofArgs {
    /// The flags, then the settings file, then the defaults.
    pub fn resolve(&self, config: &Config, policy: &Policy) -> Result<Settings> {
        self.resolve_for(config, &[policy])
    }

    /// The same, with a domain that may name the attributes of any of `policies`.
    pub fn resolve_for(&self, config: &Config, policies: &[&Policy]) -> Result<Settings> {
        let mut settings = Settings::default();
        if let Some(path) = self.domain.as_ref().or(config.domain.as_ref()) {
            settings.domain = Domain::from_source(&crsr_xacml::Source::read(path)?, policies)?;
        }
        settings.budget = self.budget.or(config.budget).unwrap_or(settings.budget);
        Ok(settings)
    }
}

/// The value of `--now`.
pub fn parse_now(text: &str) -> Result<DateTime> {
    text.trim().replacen(' ', "T", 1).parse().map_err(|_| {
        Diagnostic::error("invalid-value", format!("--now {text:?} is not a date and time"))
            .with_help("write it like 2024-03-31T09:30:00Z")
    })
}

/// A policy-combining algorithm by its XACML 3.0 name, or by its identifier in any version.
pub fn algorithm_named(name: &str) -> Result<Algorithm> {
    let [current, legacy] =
        [Dialect::V3, Dialect::V2].map(|dialect| Algorithm::choices(Level::PolicySet, dialect));
    let plain = name.trim().replace("ordered-", "").replace(":1.1:", ":1.0:");
    let is_named = |known: &&Algorithm| {
        known.name().eq_ignore_ascii_case(&plain) || known.uri(Level::PolicySet) == plain
    };
    current.iter().chain(&legacy).find(is_named).copied().ok_or_else(|| {
        let names: Vec<_> = current.iter().map(|known| known.name()).collect();
        Diagnostic::error("unknown-algorithm", format!("--combine {name:?} is no policy-combining algorithm"))
            .with_help(format!("use one of {}", names.join(", ")))
    })
}
