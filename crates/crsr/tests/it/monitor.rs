//! `crsr monitor`.
