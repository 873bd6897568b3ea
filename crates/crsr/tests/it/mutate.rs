//! `crsr mutate`.
