//! `crsr eval`.
