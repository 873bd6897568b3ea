//! Turns results into text, tables and reports. Users' text stays text in every format.

pub mod bench;
pub mod generated;
pub mod junit;
pub mod mutants;
pub mod summary;
pub mod tables;
