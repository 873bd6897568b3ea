//! `crsr generate`.
