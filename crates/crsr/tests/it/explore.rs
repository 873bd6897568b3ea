//! `crsr explore`.
