//! Test suites for a policy, and how much of a policy a suite covers.
//!
//! Most strategies are a list of goals, each a wire of the policy's circuit: this mutant is killed,
//! this rule applies. One search meets them all, with a request for each goal that can have one and
//! a proof for each that cannot. The other strategies list requests without looking at their effect.
//!
//! ```no_run
//! use crsr_mutate::Mutants;
//! use crsr_xacml::Policy;
//!
//! let policy = Policy::from_file("policy.xml")?;
//! let mutants = Mutants::generate(&policy, &Default::default())?;
//! for test in crsr_generate::generate(&policy, &mutants, &[], &Default::default())?.tests {
//!     println!("{}: {}", test.name, test.expected);
//! }
//! # Ok::<(), crsr_xacml::Diagnostic>(())
//! ```

pub mod coverage;
mod files;
mod goals;
mod listed;
mod name;
mod options;
mod pairs;
mod review;
mod search;
mod suite;

pub use files::{Destination, Form, place};
pub use options::{MAX_REQUESTS, Options, Strategy};
pub use suite::{Account, EXPECTATION_FAILED, Existing, Generated, Test, Undecided, extend, generate};
