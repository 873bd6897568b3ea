//! `crsr encode`.
