//! Change Rule: every effect flipped, and then further bits of that vector.

use crsr_encode::{Bit, Part};
use crsr_xacml::edit::Edit;

use super::{Site, Sites};
use crate::fingerprint::Fingerprint;
use crate::mutant::Edits;
use crate::{Mutant, Operator};

impl Sites<'_> {
    /// The bits that Change Rule goes on to flip; none at all if there is no effect to begin with.
    ///
    /// The first rule's effect is not among them, so that no combination is the original again.
    pub fn further_bits(&self) -> Option<Vec<Bit>> {
        let mut bits = self.encoding.bits().to_vec();
        bits.remove(bits.iter().position(|bit| bit.part == Part::Effect)?);
        bits.retain(|bit| bit.part != Part::Combining);
        Some(bits)
    }

    pub(super) fn change_rules(&self) -> Vec<Mutant> {
        let Some(bits) = self.further_bits() else { return Vec::new() };
        std::iter::once(&[][..]).chain(bits.chunks(1)).filter_map(|bits| self.change_rule(bits)).collect()
    }

    /// The mutant with every effect flipped, and then `bits`.
    pub fn change_rule(&self, bits: &[Bit]) -> Option<Mutant> {
        let site = match bits {
            [bit] => self.bit_site(*bit),
            _ => {
                let sum = bits.iter().fold(0, |sum: u64, bit| sum.wrapping_add(self.bit_site(*bit).key.0));
                Site { key: Fingerprint(sum), ..self.site(self.written_nodes().next()?.0) }
            }
        };
        let mut edits = Edits::with_capacity(bits.len() + 1);
        edits.push(Edit::FlipAllEffects);
        edits.extend(bits.iter().filter_map(|bit| bit.flip(self.policy)));
        Some(self.mutant(Operator::Cr, site, edits))
    }

    pub(super) fn bit_site(&self, bit: Bit) -> Site {
        let (node, span) = (self.site(bit.node), bit.span(self.policy));
        match bit.part {
            Part::Match(at) => node.of_match(at, span),
            part => Site { span, ..node }.variant(part.name()),
        }
    }
}
