//! Tests of the public interface.

mod expressions;
mod models;
mod support;
