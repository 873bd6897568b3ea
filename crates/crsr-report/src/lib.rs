//! Turns results into text, tables and reports. Users' text stays text in every format.

mod account;
pub mod bench;
pub mod diff;
pub mod exploration;
pub mod generated;
pub mod html;
pub mod junit;
pub mod mutants;
pub mod mutation_json;
pub mod mutation_junit;
pub mod repair;
pub mod sarif;
mod streamed;
pub mod summary;
pub mod tables;
pub mod verdicts;
