//! What nodes pass up of obligations and advice, and whether the root's are the unedited policy's.
//!
//! A response differs if it gains a directive or loses one. A gain shows against the unedited policy alone,
//! so one wire sums up all of them. Any other directive may make up for a loss, so that takes a [`Set`].

use crsr_xacml::logic::Logic;
use crsr_xacml::model::Directive;
use foldhash::HashMap;
use itertools::Itertools;

use crate::classes::{ClassId, Classes, Focus, Members, gather};
use crate::gates::{Circuit, Lit};
use crate::rows::Row;
use crate::sets::{Set, Sets};
use crate::wiring::Wiring;

/// The obligations and advice that part of a mutant passes up with one effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Returns {
    /// Where one of them is not in the unedited policy's response.
    gains: Lit,
    /// The classes that they come to the same as.
    set: Set,
    /// Those of a [probe](Self::PROBE) within the part.
    probe: Surroundings,
}

impl Returns {
    pub const NONE: Self = Self { gains: Lit::FALSE, set: Set::EMPTY, probe: Surroundings::NOWHERE };
    /// Nothing, but it shows what would become of anything in its place.
    pub const PROBE: Self =
        Self { probe: Surroundings { passes: Lit::TRUE, others: Row::EMPTY }, ..Self::NONE };
}

/// How a part stands to a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Surroundings {
    /// Where the whole has what the part has.
    passes: Lit,
    /// Which classes the part need not have there.
    others: Row,
}

impl Surroundings {
    const NOWHERE: Self = Self { passes: Lit::FALSE, others: Row::EMPTY };

    pub fn only_where(self, circuit: &mut Circuit, condition: Lit) -> Self {
        Self { passes: circuit.and(self.passes, condition), ..self }
    }
}

pub(crate) struct Ledger<'a> {
    classes: Classes<'a>,
    sets: Sets,
    /// Where the unedited policy returns each class.
    original: Members,
    /// The classes that have a place in a set, each with a true wire: all but those that an edit to a variable makes.
    placed: Members,
    /// Those of them that answer for their rivals, which then need not be compared with one another.
    broad: Members,
    /// Where a response can do without each class.
    spared: Row,
    /// What each class comes to, which every mutant asks for again.
    own: HashMap<ClassId, Returns>,
}

impl<'a> Ledger<'a> {
    /// Prepares for the policy's own directives, and for those that edits have `added`.
    pub fn new(circuit: &mut Circuit, wiring: &Wiring, added: &[&Directive], focus: Focus<'a>) -> Self {
        let directives = wiring.directives().map(|(_, directive)| directive).chain(added.iter().copied());
        let mut classes = Classes::new(directives, focus);
        let placed: Members = classes.ids().sorted().map(|id| (id, Lit::TRUE)).collect();
        let buckets = placed.chunk_by(|a, b| a.0.bucket == b.0.bucket);
        let broad = buckets.filter(|same| same.len() > 1 || classes.has_narrower(same[0].0));
        let broad: Members = broad.flatten().copied().collect();
        let evaluating =
            broad.iter().map(|&(id, _)| (id, !circuit.any_fails(&classes.get(id).assignments))).collect();
        let (original, mut needed) = (wiring.members(circuit, &mut classes), Vec::new());
        for &(id, mut is_needed) in &original {
            if broad.binary_search(&(id, Lit::TRUE)).is_err() {
                for (rival, is_alike) in classes.alike(circuit, id, &evaluating) {
                    needed.push((rival.place, circuit.and(is_needed, is_alike)));
                    is_needed = circuit.and(is_needed, !is_alike);
                }
            }
            needed.push((id.place, is_needed));
        }
        let spared = gather(circuit, needed).into_iter().map(|(place, is_needed)| (place, !is_needed));
        let mut sets = Sets::default();
        let spared = sets.rows.sparse(placed.len() as u32, &spared.collect_vec(), Lit::TRUE);
        Self { classes, sets, original, placed, broad, spared, own: HashMap::default() }
    }

    /// Whether there is nothing to compare.
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty()
    }

    /// What one directive comes to where it is returned.
    pub fn own(&mut self, circuit: &mut Circuit, directive: &Directive) -> Returns {
        let Some(id) = self.classes.id(directive) else { return Returns::NONE };
        *self.own.entry(id).or_insert_with(|| {
            let width = self.placed.len() as u32;
            let has_place = id.place < width;
            let alike = self.classes.alike(circuit, id, if has_place { &self.broad } else { &self.placed });
            let places = alike.into_iter().chain(has_place.then_some((id, Lit::TRUE)));
            let places = gather(circuit, places.map(|(id, is_alike)| (id.place, is_alike)).collect());
            let set = Set::Spelt(self.sets.rows.sparse(width, &places, Lit::FALSE));
            Returns { gains: !self.classes.is_among(circuit, id, &self.original), set, ..Returns::NONE }
        })
    }

    pub fn select(&mut self, circuit: &mut Circuit, condition: Lit, a: Returns, b: Returns) -> Returns {
        let others = match [a.probe, b.probe] {
            [Surroundings { passes: Lit::FALSE, .. }, only]
            | [only, Surroundings { passes: Lit::FALSE, .. }] => only.others,
            both => self.sets.rows.select(circuit, condition, both.map(|probe| probe.others)),
        };
        Returns {
            gains: circuit.select(condition, a.gains, b.gains),
            set: self.sets.select(circuit, condition, a.set, b.set),
            probe: Surroundings { passes: circuit.select(condition, a.probe.passes, b.probe.passes), others },
        }
    }

    pub fn union(&mut self, circuit: &mut Circuit, a: Returns, b: Returns) -> Returns {
        let set = self.sets.union(circuit, a.set, b.set);
        let others = match [a.probe.passes, b.probe.passes] {
            [Lit::FALSE, Lit::FALSE] => Row::EMPTY,
            [Lit::FALSE, _] => self.sets.with(circuit, b.probe.others, a.set),
            [_, Lit::FALSE] => self.sets.with(circuit, a.probe.others, b.set),
            _ => self.sets.spell(circuit, set),
        };
        let probe = Surroundings { passes: circuit.or(a.probe.passes, b.probe.passes), others };
        Returns { gains: circuit.or(a.gains, b.gains), set, probe }
    }

    /// The same, with a wire for each class. What it was made of is then never looked at again.
    pub fn spelt(&mut self, circuit: &mut Circuit, returns: Returns) -> Returns {
        Returns { set: Set::Spelt(self.sets.spell(circuit, returns.set)), ..returns }
    }

    /// The surroundings of the root.
    pub fn top(&self) -> Surroundings {
        Surroundings { passes: Lit::TRUE, others: self.spared }
    }

    /// The surroundings of the probe in `returns`, whose own are `around`.
    pub fn around_probe(
        &mut self,
        circuit: &mut Circuit,
        around: Surroundings,
        returns: Returns,
    ) -> Surroundings {
        let others = self.sets.rows.union(circuit, [around.others, returns.probe.others]);
        Surroundings { others, ..around.only_where(circuit, returns.probe.passes) }
    }

    /// Where a response that is `around` these gains a directive by them, and where it loses none.
    pub fn arrive(&mut self, circuit: &mut Circuit, around: Surroundings, returns: Returns) -> [Lit; 2] {
        let keeps = self.sets.completes(circuit, around.others, returns.set);
        [returns.gains, keeps].map(|wire| circuit.and(around.passes, wire))
    }
}
