//! Tests of the public interface.

mod consistency;
mod contracts;
mod exploring;
mod expressions;
mod generated;
mod models;
mod runs;
mod schemas;
mod scoring;
mod support;
