//! `crsr test`.
