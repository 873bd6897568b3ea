//! Where two policies are evaluated differently at all.
//!
//! Follow both evaluations in step. Until one meets an element that is altered, or that the other lacks in that
//! place, and that takes part, they are alike. So a difference implies such a *departure*. That is hard to derive
//! from the gates, and once stated it keeps every proof near the edits.

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_xacml::model::NodeId;
use foldhash::HashMap;

use super::alteration::alterations;
use super::pairing::Pair;
use crsr_xacml::logic::Logic;

/// A wire that is true wherever the responses differ. `pairs` must have the roots, and no node twice.
pub(super) fn departure(circuit: &mut Circuit, wirings: &[Wiring; 2], pairs: &[Pair]) -> Lit {
    let staying = pairs.iter().filter(|pair| !pair.moved);
    let pair_of: HashMap<(usize, NodeId), NodeId> =
        staying.clone().flat_map(|pair| [((0, pair.old), pair.old), ((1, pair.new), pair.old)]).collect();
    let mut departures = Vec::new();
    for pair in staying {
        let ids = [pair.old, pair.new];
        let nodes = [0, 1].map(|side| wirings[side].policy().node(ids[side]));
        let own = alterations(circuit, wirings, pair).map(|(_, matters)| matters);
        let is_altered = if nodes[0].dialect == nodes[1].dialect { circuit.any(&own) } else { Lit::TRUE };
        let children = |side: usize| nodes[side].children().iter().map(move |child| (side, child.node));
        let paired = |side| children(side).filter_map(|child| pair_of.get(&child));
        // A shared policy may have been paired elsewhere.
        let lines_up = paired(0).eq(paired(1));
        let strays = children(0).chain(children(1)).filter(|child| !lines_up || !pair_of.contains_key(child));
        let selves = ids.into_iter().enumerate().filter(|_| is_altered != Lit::FALSE);
        for ((side, id), differs) in
            selves.map(|one| (one, is_altered)).chain(strays.map(|one| (one, Lit::TRUE)))
        {
            let takes_part = wirings[side].takes_part(circuit, id);
            departures.push(circuit.and(differs, takes_part));
        }
    }
    circuit.any(&departures)
}
