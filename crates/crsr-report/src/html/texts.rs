//! A page's texts, each kept once. Policies repeat most of their lines, and mutants their changes.

use std::borrow::Cow;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::Serialize;

/// The position of a text in its [`Texts`].
pub(super) type Text = usize;

/// Distinct texts, in the order in which they came.
#[derive(Default, Serialize)]
pub(super) struct Texts<'a>(IndexSet<Cow<'a, str>, RandomState>);

impl<'a> Texts<'a> {
    pub fn add(&mut self, text: impl Into<Cow<'a, str>>) -> Text {
        self.0.insert_full(text.into()).0
    }
}
