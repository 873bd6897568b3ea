//! Test suites for a policy, and how much of a policy a suite covers.

pub mod coverage;
