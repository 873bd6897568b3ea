//! Operators that exchange two children of a group (CPO, CRO) or their effects (SR).
//!
//! The mutants of all pairs can be counted, and any one made, without listing the others.

use crsr_encode::Bit;
use crsr_xacml::edit::{Change, Edit, Piece};
use crsr_xacml::model::{Child, Level, NodeId};
use foldhash::HashMap;

use super::children::keeping;
use super::{Seeder, Site, Sites};
use crate::fingerprint::Fingerprint;
use crate::mutant::Edits;
use crate::{Mutant, Operator};

/// The children of one group, as one of these operators sees them.
pub(crate) struct Pairs<'a, 'p> {
    sites: &'a Sites<'p>,
    operator: Operator,
    parent: NodeId,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    site: Site,
    /// Exchanging two of one class changes nothing.
    class: u64,
    /// The bits that are cleared in turn after the exchange.
    bits: &'a [Bit],
}

impl<'a, 'p> Pairs<'a, 'p> {
    /// None unless `parent` holds what `operator` exchanges.
    pub fn new(sites: &'a Sites<'p>, operator: Operator, parent: NodeId) -> Option<Self> {
        let level = if operator == Operator::Cpo { Level::PolicySet } else { Level::Policy };
        sites.policy.node(parent).group().filter(|group| group.level == level)?;
        let member = |site: Site| match sites.policy.node(site.node).rule() {
            Some(rule) if operator == Operator::Sr => {
                Member { site, class: rule.effect as u64, bits: &sites.encoding.bits_of(site.node)[1..] }
            }
            _ => Member { site, class: sites.whole(site.node).0, bits: &[] },
        };
        Some(Self { sites, operator, parent, members: sites.child_sites(parent).map(member).collect() })
    }

    /// How many mutants the children at two positions give.
    fn count(&self, first: usize, second: usize) -> usize {
        let (first, second) = (&self.members[first], &self.members[second]);
        if first.class == second.class { 0 } else { 1 + first.bits.len() + second.bits.len() }
    }

    /// For each position, how many mutants it gives with all the later ones.
    pub fn row_lengths(&self) -> Vec<u64> {
        let (mut later, mut later_bits) = (0, 0);
        let mut alike: HashMap<u64, (u64, u64)> = HashMap::default();
        let mut lengths = vec![0; self.members.len()];
        for (member, length) in self.members.iter().zip(&mut lengths).rev() {
            let (same, same_bits) = alike.entry(member.class).or_default();
            let bits = member.bits.len() as u64;
            *length = (later - *same) * (1 + bits) + later_bits - *same_bits;
            (later, later_bits, *same, *same_bits) =
                (later + 1, later_bits + bits, *same + 1, *same_bits + bits);
        }
        lengths
    }

    /// The mutants at `indexes`, which ascend, among those that `first` gives with later positions.
    pub fn row(&self, first: usize, indexes: impl Iterator<Item = u64>) -> impl Iterator<Item = Mutant> {
        let (mut second, mut passed) = (first + 1, 0);
        indexes.map(move |index| {
            while index - passed >= self.count(first, second) as u64 {
                (second, passed) = (second + 1, passed + self.count(first, second) as u64);
            }
            self.mutant(first, second, (index - passed) as usize)
        })
    }

    fn mutant(&self, first: usize, second: usize, variant: usize) -> Mutant {
        let (a, b) = (&self.members[first], &self.members[second]);
        let pair = Site { key: a.site.key.number(b.site.key.0), ..a.site };
        if self.operator != Operator::Sr {
            let (i, j, end) = (first as u32, second as u32, self.members.len() as u32);
            let change = keeping([0..i, j..j + 1, i + 1..j, i..i + 1, j + 1..end].map(Piece::Keep));
            let edits = Edits::inline([Edit::Node(self.parent, change)]);
            return self.sites.mutant(self.operator, pair, edits);
        }
        let bit = variant.checked_sub(1).and_then(|index| a.bits.iter().chain(b.bits).nth(index));
        let site = bit.map_or(pair, |bit| {
            let cleared = self.sites.bit_site(*bit);
            Site { key: pair.key.number(cleared.key.0), ..cleared }
        });
        let flips = [a, b].map(|member| Edit::Node(member.site.node, Change::FlipEffect));
        let edits = flips.into_iter().chain(bit.and_then(|bit| bit.flip(self.sites.policy)));
        self.sites.mutant(self.operator, site, edits.collect())
    }
}

impl Sites<'_> {
    /// A hash of a node with all that is in it.
    fn whole(&self, id: NodeId) -> Fingerprint {
        let Some(group) = self.policy.node(id).group() else { return self.names.content(id) };
        *self.wholes[id.index()].get_or_init(|| {
            let own = self.names.content(id).text(&group.version);
            let own = group.variables.iter().fold(own, |print, variable| print.expr(variable.expr()));
            group.children.iter().fold(own, |print, Child { node, .. }| print.number(self.whole(*node).0))
        })
    }
}

impl Seeder<'_, '_> {
    pub(super) fn exchange_neighbours(&mut self) {
        let Some(pairs) = Pairs::new(self.sites, self.operator, self.whole.node) else { return };
        for second in 1..pairs.members.len() {
            self.mutants.extend(pairs.row(second - 1, 0..pairs.count(second - 1, second) as u64));
        }
    }
}
