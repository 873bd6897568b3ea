//! Infers bindings: by the whole name, then by its telling words, then by signature alone.
//!
//! A pair is bound only if each is the other's one candidate among all that are still free. So the
//! order of the names never decides, and one manual choice may settle several others.

use std::path::Path;

use crsr_xacml::Result;
use crsr_xacml::suite::fold_name;
use itertools::Itertools;

use super::description::Offer;
use super::fit::{Pairing, outputs_fit, pair, words};
use super::{Basis, Binding};
use crate::contract::Signature;

/// Words that one name may have and another lack.
const FILLERS: [&str; 6] = ["get", "is", "item", "element", "entry", "value"];

/// Something that must be bound.
pub(super) struct Need<'a> {
    pub signature: &'a Signature,
    pub is_question: bool,
    pub contract: &'a str,
}

type Test = fn(&Need<'_>, &Offer) -> bool;

pub(super) struct Inference<'a> {
    pub needs: &'a [Need<'a>],
    pub offers: &'a [Offer],
    pub bindings: Vec<Option<Binding>>,
}

fn has_same_name(need: &Need<'_>, offer: &Offer) -> bool {
    fold_name(&need.signature.name) == fold_name(&offer.name)
}

/// A namespace such as `list.` does not count, nor does the contract's own name.
fn has_same_words(need: &Need<'_>, offer: &Offer) -> bool {
    let own = words(need.contract);
    let telling = |name: &str| {
        let words = words(name.rsplit('.').next().unwrap_or(name)).into_iter();
        words.filter(|word| !FILLERS.contains(&word.as_str()) && !own.contains(word)).collect_vec()
    };
    let wanted = telling(&need.signature.name);
    !wanted.is_empty() && wanted == telling(&offer.name)
}

/// With no name to go by, an operation must not return what nothing asks for, nor be a query where a change is meant.
fn has_same_role(need: &Need<'_>, offer: &Offer) -> bool {
    need.signature.outputs.is_empty() == offer.output.is_none()
        && (need.is_question || offer.is_read_only != Some(true))
}

impl<'a> Inference<'a> {
    pub fn new(needs: &'a [Need<'a>], offers: &'a [Offer]) -> Self {
        Self { needs, offers, bindings: vec![None; needs.len()] }
    }

    pub fn bind(&mut self, need: usize, offer: usize, inputs: Vec<usize>, by: Basis) {
        let (name, operation) = (self.needs[need].signature.name.clone(), self.offers[offer].name.clone());
        self.bindings[need] = Some(Binding { name, operation, by, offer, inputs });
    }

    fn pairing(&self, need: usize, offer: usize) -> Pairing {
        let (Need { signature, is_question, .. }, offer) = (&self.needs[need], &self.offers[offer]);
        if (*is_question && offer.is_read_only == Some(false)) || !outputs_fit(signature, offer) {
            return Pairing::Impossible;
        }
        pair(signature, offer, vec![None; signature.inputs.len()])
    }

    /// Each free need with each free offer that passes `test` and that it could call.
    fn candidates(&self, test: Test) -> Vec<(usize, usize)> {
        let is_free = |offer: &usize| self.bindings.iter().flatten().all(|bound| bound.offer != *offer);
        let offers = (0..self.offers.len()).filter(is_free).collect_vec();
        let pairs = self.bindings.iter().positions(Option::is_none).cartesian_product(offers);
        pairs
            .filter(|&(need, offer)| test(&self.needs[need], &self.offers[offer]))
            .filter(|&(need, offer)| !matches!(self.pairing(need, offer), Pairing::Impossible))
            .collect()
    }

    fn settle(&mut self, test: Test, by: Basis) {
        let mut candidates = self.candidates(test);
        if by == Basis::Signature {
            // What has a namesake that did not fit is a mismatch to report, and no leftover to use.
            let needs = || self.bindings.iter().positions(Option::is_none).map(|need| &self.needs[need]);
            let is_claimed = |offer: &Offer| needs().any(|need| has_same_name(need, offer));
            let has_namesake = |need: &Need<'_>| self.offers.iter().any(|offer| has_same_name(need, offer));
            candidates.retain(|&(need, offer)| {
                !has_namesake(&self.needs[need]) && !is_claimed(&self.offers[offer])
            });
        }
        for &(need, offer) in &candidates {
            if candidates.iter().filter(|other| other.0 == need || other.1 == offer).count() == 1
                && let Pairing::Only(inputs) = self.pairing(need, offer)
            {
                self.bind(need, offer, inputs, by);
            }
        }
    }

    pub fn infer_by_name(&mut self) {
        self.settle(has_same_name, Basis::Name);
        self.settle(has_same_words, Basis::Name);
    }

    pub fn infer(&mut self) {
        self.infer_by_name();
        self.settle(has_same_role, Basis::Signature);
    }

    fn why_unbound(&self, need: usize) -> String {
        let of_need =
            |test: Test| self.candidates(test).into_iter().filter(|pair| pair.0 == need).collect_vec();
        let tests: [Test; 3] = [has_same_name, has_same_words, |_, _| true];
        let found = tests.into_iter().map(of_need).find(|found| !found.is_empty()).unwrap_or_default();
        let namesake = self.offers.iter().find(|offer| has_same_name(&self.needs[need], offer));
        let name = &self.needs[need].signature.name;
        match (&found[..], namesake) {
            (&[(_, offer)], _) if matches!(self.pairing(need, offer), Pairing::Several) => {
                format!("{name} could be {}, but its inputs fit in several orders", self.offers[offer].name)
            }
            (_, Some(offer)) => format!("{name} does not fit its namesake, which is {}", offer.value()),
            ([], None) => format!("nothing that is left fits {name}"),
            _ => format!(
                "{name} could be {}",
                found.iter().map(|pair| &self.offers[pair.1].name).format(" or ")
            ),
        }
    }

    /// The bindings, or an error that says of each missing one why it is.
    pub fn finish(self, implementation: &str, file: Option<&Path>) -> Result<Vec<Binding>> {
        let unbound = self.bindings.iter().positions(Option::is_none).collect_vec();
        let Some(&first) = unbound.first() else { return Ok(self.bindings.into_iter().flatten().collect()) };
        let Signature { name, at, .. } = self.needs[first].signature;
        let reasons = unbound.iter().map(|&need| self.why_unbound(need)).join("; ");
        let file =
            file.map_or("the file that --bindings makes".to_owned(), |file| file.display().to_string());
        let help = format!(
            "add `{name}: OPERATION`, or `{name}: {{ call: OPERATION, with: {{ INPUT: THEIRS }} }}`, to {file}"
        );
        Err(at.error("unbound", format!("`{implementation}` is not fully bound: {reasons}")).with_help(help))
    }
}
