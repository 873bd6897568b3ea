//! `crsr output`.
