//! Scenario suites and stateful models for XACML policies.
//!
//! A [`model::Model`] says what a system is: its actors, state and operations. The policy decides
//! each guarded operation. [`model::Model::perform`] is the one function that takes a state through
//! a call, for suites and for searches alike.
//!
//! A [`Suite`] says what should happen. [`Suite::run`] checks that on the built-in PDP or through an
//! [`adapter`], and [`score`] asks which mutants it would notice.
//!
//! A model can be [searched](explore). Its [contracts](contract) are [checked](monitor) on a recorded
//! trace, or on an implementation through its [bindings](binding).

pub mod adapter;
pub mod binding;
pub mod contract;
pub mod explore;
pub mod expr;
pub mod model;
pub mod monitor;
pub mod policies;
pub mod request;
pub mod run;
pub mod score;
pub mod suite;
pub mod value;
pub mod yaml;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use policies::Inputs;
pub use suite::Suite;
pub use value::Value;

/// Locks `mutex`, even if a thread panicked while it held it: that panic is reported where it happened.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
