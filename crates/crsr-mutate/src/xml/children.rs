//! Changes to the list of a group's rules or policies.
//!
//! The children that stay are dealt, in their new order, into the places that they held between them,
//! so whatever else the group holds, such as variables and comments, does not move.

use crsr_xacml::edit::Piece;
use crsr_xacml::model::Node;

use super::patch::Patch;

impl Patch<'_> {
    /// Gives `group` the children that `pieces` list. If it had none, gives the elements to add.
    pub fn children(&mut self, group: &Node, pieces: &[Piece]) -> Vec<String> {
        let old = group.children();
        let mut stays = vec![false; old.len()];
        for piece in pieces {
            if let Piece::Keep(range) = piece {
                stays[range.start as usize..range.end as usize].fill(true);
            }
        }
        let mut places = (0..old.len()).filter(|&at| stays[at]);
        let (mut waiting, mut moves) = (Vec::new(), Vec::new());
        for piece in pieces {
            match piece {
                Piece::New(rule) => waiting.push(self.layout_within(group.span).writer().rule(rule)),
                Piece::Keep(range) => {
                    for from in range.start as usize..range.end as usize {
                        let Some(to) = places.next() else {
                            waiting.push(self.patched(old[from].span));
                            continue;
                        };
                        waiting.drain(..).for_each(|xml| self.insert_before(old[to].span, &xml));
                        moves.extend((from != to).then(|| (old[to].span, self.patched(old[from].span))));
                    }
                }
            }
        }
        moves.into_iter().for_each(|(place, xml)| self.splice(place.range(), xml));
        old.iter().zip(&stays).filter(|(_, stays)| !**stays).for_each(|(child, _)| self.delete(child.span));
        let Some(last) = old.last() else { return waiting };
        waiting.iter().for_each(|xml| self.insert_after(last.span, xml));
        Vec::new()
    }
}
