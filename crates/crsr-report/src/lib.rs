//! Turns results into text, tables and reports. Users' text stays text in every format.

pub mod summary;
pub mod tables;
