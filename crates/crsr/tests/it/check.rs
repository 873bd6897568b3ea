//! `crsr check`.
