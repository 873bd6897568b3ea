//! The strategies, and what steers them.

use std::fmt;

use crsr_solve::Settings;
use crsr_xacml::response::Compare;
use crsr_xacml::{Diagnostic, Environment};

/// The most requests that a strategy makes, and the most pairs of rules that `rule-pair` tries.
pub const MAX_REQUESTS: usize = 1_000_000;

pub(crate) fn too_large(what: &str, help: &str) -> Diagnostic {
    Diagnostic::error("too-large", format!("this suite needs more than {MAX_REQUESTS} {what}"))
        .with_help(help)
}

/// How the requests of a suite are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "`description` says what each does")]
pub enum Strategy {
    #[default]
    Adequate,
    Crsr,
    Random,
    Combinatorial,
    Rule,
    Decision,
    Mcdc,
    RulePair,
}

impl Strategy {
    /// All eight.
    pub const ALL: [Self; 8] = [
        Self::Adequate,
        Self::Crsr,
        Self::Random,
        Self::Combinatorial,
        Self::Rule,
        Self::Decision,
        Self::Mcdc,
        Self::RulePair,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["adequate", "crsr", "random", "combinatorial", "rule", "decision", "mcdc", "rule-pair"]
            [self as usize]
    }

    /// What its suites do.
    pub fn description(self) -> &'static str {
        match self {
            Self::Adequate => "kills every mutant that can be killed",
            Self::Crsr => "satisfies each rule, and then changes one value at a time",
            Self::Random => "draws values at random",
            Self::Combinatorial => "holds every t-way combination of values",
            Self::Rule => "makes each rule apply",
            Self::Decision => "makes each target and condition true and false",
            Self::Mcdc => "makes each Match and test settle its target or condition both ways",
            Self::RulePair => "makes each rule apply, and each two rules of a policy that overlap",
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Which suite to make. The same options give the same suite.
#[derive(Clone)]
pub struct Options {
    /// How requests are chosen.
    pub strategy: Strategy,
    /// The number of requests for `random` (100 without it) and `crsr`; the most for the others.
    pub count: Option<usize>,
    /// How many attributes `combinatorial` combines.
    pub strength: usize,
    /// What counts as a kill.
    pub compare: Compare,
    /// The domain that every request keeps to, the solver's budget, and the seed of every choice.
    pub settings: Settings,
    /// The time for existing requests that state none. New ones state it.
    pub environment: Environment,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            count: None,
            strength: 2,
            compare: Compare::default(),
            settings: Settings::default(),
            environment: Environment::default(),
        }
    }
}
