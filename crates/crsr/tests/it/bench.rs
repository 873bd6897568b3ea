//! `crsr bench`.
