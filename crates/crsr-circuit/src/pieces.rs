//! What an edit to a group's children keeps, adds and drops.

use std::ops::Range;

use crsr_xacml::edit::Piece;
use crsr_xacml::model::Node;

/// The runs of children that stay, in their new order.
pub(crate) fn kept(pieces: &[Piece]) -> impl Iterator<Item = Range<u32>> {
    pieces.iter().filter_map(|piece| if let Piece::Keep(range) = piece { Some(range.clone()) } else { None })
}

/// The new rules.
pub(crate) fn added(pieces: &[Piece]) -> impl Iterator<Item = &Node> {
    pieces.iter().filter_map(|piece| if let Piece::New(rule) = piece { Some(&**rule) } else { None })
}

/// All `count` children in their own order, cut wherever `pieces` cut them.
pub(crate) fn in_order(pieces: &[Piece], count: u32) -> Vec<Piece> {
    let mut cuts: Vec<u32> = kept(pieces).flat_map(|run| [run.start, run.end]).chain([0, count]).collect();
    cuts.sort();
    cuts.dedup();
    cuts.windows(2).map(|pair| Piece::Keep(pair[0]..pair[1])).collect()
}

/// The runs of children that `pieces` leave out.
pub(crate) fn gaps(pieces: &[Piece], count: u32) -> Vec<Range<u32>> {
    let mut kept: Vec<_> = kept(pieces).filter(|run| !run.is_empty()).chain([0..0, count..count]).collect();
    kept.sort_by_key(|run| (run.start, run.end));
    kept.windows(2).map(|pair| pair[0].end..pair[1].start).filter(|gap| !gap.is_empty()).collect()
}
