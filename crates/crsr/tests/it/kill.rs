//! `crsr kill`.
