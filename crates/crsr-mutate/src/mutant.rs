//! A mutant, the list of a policy's mutants, and the options that choose them.

use std::ops::Deref;

use crsr_encode::Encoding;
use crsr_xacml::edit::Edit;
use crsr_xacml::model::NodeId;
use crsr_xacml::{Policy, Result, Span};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::operators::Sites;
use crate::{Family, Operator, describe, id, space};

/// The longest vector that [`Mutant::bits`] spells.
pub const MAX_SPELT_BITS: usize = 256;

/// Which mutants to make. By default, all that every operator makes without `exhaustive`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The operators to apply.
    pub operators: Vec<Operator>,
    /// Widens CR to every combination of bits, and SR, CPO and CRO to every pair.
    pub exhaustive: bool,
    /// Keeps at most this many mutants, drawn uniformly.
    pub sample: Option<usize>,
    /// The seed for `sample`.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { operators: Operator::ALL.to_vec(), exhaustive: false, sample: None, seed: 0 }
    }
}

pub(crate) type Edits = SmallVec<Edit, 1>;

/// A policy with a seeded fault.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// The kind of fault.
    pub operator: Operator,
    /// The element that the fault is about. For a rule that is moved or removed this is the rule,
    /// though the edit is to its policy.
    pub node: NodeId,
    /// Where the fault is in the source.
    pub span: Span,
    pub(crate) id: String,
    pub(crate) edits: Edits,
}

impl Mutant {
    /// Its name: unique in any letter case, fit for a file, and unchanged by edits to other elements.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its operator's family.
    pub fn family(&self) -> Family {
        self.operator.family()
    }

    /// What turns the policy into it.
    #[inline]
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The fault, in one line for the policy's author.
    pub fn change(&self, policy: &Policy) -> String {
        describe::change(policy, self)
    }

    /// Its spellings with a space between, for CR, SR and CB on up to [`MAX_SPELT_BITS`] bits.
    pub fn bits(&self, encoding: &Encoding) -> Option<String> {
        let is_vector = matches!(self.operator, Operator::Cr | Operator::Sr | Operator::Cb);
        (is_vector && encoding.bits().len() <= MAX_SPELT_BITS)
            .then(|| encoding.spellings_after(&self.edits).join(" "))
    }
}

/// The mutants of a policy, by operator and then in document order.
#[derive(Clone, Debug, Default)]
pub struct Mutants(Vec<Mutant>);

impl Mutants {
    /// Makes the mutants of `policy`. The same options give the same list.
    ///
    /// Refuses a policy with a broken reference, and an exhaustive list past the limits.
    pub fn generate(policy: &Policy, options: &Options) -> Result<Self> {
        policy.require_whole()?;
        let mut mutants = space::select(&Sites::new(policy), options)?;
        id::make_unique(&mut mutants);
        Ok(Self(mutants))
    }

    /// The mutant with this id, in any letter case.
    pub fn find(&self, id: &str) -> Option<&Mutant> {
        self.iter().find(|mutant| mutant.id().eq_ignore_ascii_case(id))
    }

    /// Keeps the mutants that `keep` accepts.
    pub fn retain(&mut self, keep: impl FnMut(&Mutant) -> bool) {
        self.0.retain(keep);
    }
}

impl Deref for Mutants {
    type Target = [Mutant];

    fn deref(&self) -> &[Mutant] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Mutants {
    type Item = &'a Mutant;
    type IntoIter = std::slice::Iter<'a, Mutant>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
