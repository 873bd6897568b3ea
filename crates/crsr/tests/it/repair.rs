//! `crsr repair`.
