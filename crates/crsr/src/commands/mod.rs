//! The commands. Each has its arguments, and a `run` that calls the libraries and prints.

mod bench;
mod check;
mod completions;
mod diff;
mod encode;
mod eval;
mod explore;
mod generate;
mod kill;
mod man;
mod monitor;
mod mutate;
mod repair;
mod show;
mod test;

use crsr_xacml::Result;

use crate::app::App;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Status 0.
    Done,
    /// Status 1: an expectation fails, a score is too low, policies differ, an invariant breaks.
    Finding,
    /// Status 2: the input or the arguments cannot be used.
    Unusable,
}

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one for the whole run")]
pub enum Command {
    /// Validate policies, and find the mistakes that authors make
    Check(check::Args),
    /// Decide requests
    Eval(eval::Args),
    /// Show a policy as a bit vector
    Encode(encode::Args),
    /// Write a policy's mutants, and requests made with them
    Mutate(mutate::Args),
    /// Run requests against every mutant, and show the faults that they miss
    Kill(kill::Args),
    /// Show one mutant as a diff, or as a whole policy
    Show(show::Args),
    /// Write a suite that kills every killable mutant
    Generate(generate::Args),
    /// Prove two policies equal, or show requests on which they differ
    Diff(diff::Args),
    /// Find the element behind failing requests, and propose a patch
    Repair(repair::Args),
    /// Check scenario suites or expected results, on the built-in PDP or a deployed one
    Test(test::Args),
    /// Search a model's reachable states for a broken invariant
    Explore(explore::Args),
    /// Check a recorded trace against a model's contracts
    Monitor(monitor::Args),
    /// Compare mutant families and request strategies
    Bench(bench::Args),
    /// Print shell completions
    Completions(completions::Args),
    /// Print the manual page
    Man(man::Args),
}

impl Command {
    pub fn run(self, app: &App) -> Result<Exit> {
        match self {
            Self::Check(args) => check::run(&args, app),
            Self::Eval(args) => eval::run(&args, app),
            Self::Encode(args) => encode::run(&args, app),
            Self::Mutate(args) => mutate::run(&args, app),
            Self::Kill(args) => kill::run(&args, app),
            Self::Show(args) => show::run(&args, app),
            Self::Generate(args) => generate::run(&args, app),
            Self::Diff(args) => diff::run(&args, app),
            Self::Repair(args) => repair::run(&args, app),
            Self::Test(args) => test::run(&args, app),
            Self::Explore(args) => explore::run(&args, app),
            Self::Monitor(args) => monitor::run(&args, app),
            Self::Bench(args) => bench::run(&args, app),
            Self::Completions(args) => completions::run(&args, app),
            Self::Man(args) => man::run(&args, app),
        }
    }
}
