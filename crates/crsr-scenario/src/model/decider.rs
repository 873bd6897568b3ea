//! Who answers when an operation asks the policy.

use std::sync::Arc;

use crsr_xacml::{Outcome, Pdp, Result};

use crate::request::RequestForm;
use crate::value::Value;

/// Decides the requests of guarded calls.
pub trait Decider {
    /// The result of the request that `form` makes of `values`, one for each of its attributes.
    fn decide(&mut self, form: &RequestForm, values: &[Value]) -> Result<Arc<Outcome>>;
}

impl<F: FnMut(&RequestForm, &[Value]) -> Result<Arc<Outcome>>> Decider for F {
    fn decide(&mut self, form: &RequestForm, values: &[Value]) -> Result<Arc<Outcome>> {
        self(form, values)
    }
}

/// The built-in PDP, asked once for each distinct request. Give each thread its own.
pub struct Remembered<'a> {
    pdp: Option<&'a Pdp>,
    answers: foldhash::HashMap<usize, foldhash::HashMap<Box<[Value]>, Arc<Outcome>>>,
}

/// Answers kept for one operation; past this they are all forgotten.
const MAX_REMEMBERED: usize = 1 << 16;

impl<'a> Remembered<'a> {
    /// Decides the calls of `model` by its own policy.
    pub fn new(model: &'a super::Model) -> Self {
        Self { pdp: model.policies.all().first().map(|loaded| &loaded.pdp), answers: Default::default() }
    }
}

impl Decider for Remembered<'_> {
    fn decide(&mut self, form: &RequestForm, values: &[Value]) -> Result<Arc<Outcome>> {
        // The model is borrowed for as long as this lives, so a form's address names it.
        let answers = self.answers.entry(std::ptr::from_ref(form).addr()).or_default();
        if let Some(answer) = answers.get(values) {
            return Ok(answer.clone());
        }
        if answers.len() == MAX_REMEMBERED {
            answers.clear();
        }
        let request = form.request(0, values)?;
        let answer = Arc::new(self.pdp.map(|pdp| pdp.decide(&request)).unwrap_or_default());
        answers.insert(values.into(), answer.clone());
        Ok(answer)
    }
}
