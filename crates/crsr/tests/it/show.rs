//! `crsr show`.
