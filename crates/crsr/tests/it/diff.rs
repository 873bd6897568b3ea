//! `crsr diff`.
