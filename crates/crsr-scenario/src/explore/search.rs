//! The search: threads expand a batch of states, and their successors are then added in order.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;

use crsr_xacml::Result;
use rayon::prelude::*;

use super::calls::Calls;
use super::codec::Codec;
use super::goals::Goals;
use super::store::{Origin, Store};
use super::{Bounds, Cut};
use crate::lock;
use crate::model::{Call, Model, Performed, Remembered};

/// The most states, and roughly the most of their bytes, in one batch.
const BATCH: usize = 1 << 13;
const BATCH_BYTES: usize = 1 << 20;
/// The states that a thread takes at a time.
const SHARE: usize = 64;

/// Where a goal was first met: in a state, or by a call from it.
pub(super) type Witness = (usize, Option<Call>);

pub(super) struct Search<'m> {
    pub model: &'m Model,
    pub calls: Calls<'m>,
    pub codec: Codec,
    pub goals: Goals,
    pub store: Store,
    /// The states before this one have been checked and expanded.
    pub checked: usize,
    /// For each goal, how often it was met, and where first.
    pub counts: Vec<u64>,
    pub witnesses: Vec<Option<Witness>>,
    pub cuts: BTreeSet<Cut>,
    bounds: Bounds,
    /// One for each thread.
    deciders: Vec<Mutex<Remembered<'m>>>,
}

/// What came of one share.
#[derive(Default)]
struct Found {
    fresh: Store,
    counts: Vec<u64>,
    witnesses: Vec<(usize, Witness)>,
    cuts: BTreeSet<Cut>,
}

impl Found {
    #[inline]
    fn meet(&mut self, goal: usize, state: usize, call: Option<&Call>) {
        self.counts[goal] += 1;
        if self.counts[goal] == 1 {
            self.witnesses.push((goal, (state, call.cloned())));
        }
    }
}

impl<'m> Search<'m> {
    pub fn new(model: &'m Model, bounds: Bounds) -> Result<Self> {
        let (codec, goals) = (Codec::new(&model.initial, &model.document), Goals::new(model));
        let mut store = Store::default();
        store.push(&codec.first(), Origin { parent: 0, depth: 0 });
        Ok(Self {
            model,
            calls: Calls::new(model)?,
            codec,
            store,
            checked: 0,
            counts: vec![0; goals.count],
            witnesses: vec![None; goals.count],
            goals,
            cuts: BTreeSet::new(),
            bounds,
            deciders: (0..rayon::current_num_threads()).map(|_| Remembered::new(model).into()).collect(),
        })
    }

    pub fn run(&mut self, mut progress: impl FnMut(usize)) -> Result<()> {
        while self.checked < self.store.len() {
            let properties = &self.witnesses[..self.goals.properties.len()];
            if self.bounds.stops_at_first && properties.iter().any(Option::is_some) {
                self.cuts.insert(Cut::FirstFinding);
                break;
            }
            let batch = self.next_batch();
            let shares = batch.clone().into_par_iter().step_by(SHARE);
            let shares: Vec<_> =
                shares.map(|start| self.share(start..batch.end.min(start + SHARE))).collect();
            for found in shares {
                self.absorb(found?);
            }
            self.checked = batch.end;
            progress(batch.len());
        }
        Ok(())
    }

    fn next_batch(&self) -> Range<usize> {
        let (mut end, mut bytes) = (self.checked, 0);
        while end < self.store.len().min(self.checked + BATCH) && bytes < BATCH_BYTES {
            bytes += self.store.get(end).len();
            end += 1;
        }
        self.checked..end
    }

    fn share(&self, states: Range<usize>) -> Result<Found> {
        let mut decider = lock(&self.deciders[rayon::current_thread_index().unwrap_or(0)]);
        let mut found = Found { counts: vec![0; self.goals.count], ..Found::default() };
        for state in states {
            let mut failed = None;
            self.expand(state, &mut decider, &mut found, &mut failed)
                .map_err(|error| self.with_way(error, state, failed.as_ref()))?;
        }
        Ok(found)
    }

    /// Checks a state and takes every step from it. `failed` gets the call that an error comes from.
    fn expand(
        &self,
        number: usize,
        decider: &mut Remembered<'_>,
        found: &mut Found,
        failed: &mut Option<Call>,
    ) -> Result<()> {
        let (from, mut packed) = (self.codec.unpack(self.store.get(number)), Vec::new());
        let origin = Origin { parent: number as u32, depth: self.store.origin(number).depth + 1 };
        for invariant in self.model.broken(&from.state, None)? {
            found.meet(invariant, number, None);
        }
        self.calls.each(&from.state, &mut |actor, call| {
            let performed = self.model.perform(&from.state, call, decider);
            let Performed::Made(made) = performed.inspect_err(|_| *failed = Some(call.clone()))? else {
                return Ok(());
            };
            found.meet(self.goals.transition(call.operation, actor, made.decision()), number, Some(call));
            for breach in &made.breaches {
                found.meet(self.goals.breached(self.model, call.operation, breach), number, Some(call));
            }
            if made.written.is_empty() {
                return Ok(());
            }
            if self.codec.pack(&from, &made.after, made.written, &mut packed).is_none() {
                found.cuts.insert(Cut::StateSize);
            } else if !found.fresh.contains(&packed) && !self.store.contains(&packed) {
                found.fresh.push(&packed, origin);
            }
            Ok(())
        })
    }

    fn absorb(&mut self, mut found: Found) {
        self.counts.iter_mut().zip(found.counts).for_each(|(total, count)| *total += count);
        for (goal, witness) in found.witnesses {
            self.witnesses[goal].get_or_insert(witness);
        }
        self.cuts.append(&mut found.cuts);
        for state in 0..found.fresh.len() {
            let (packed, origin) = (found.fresh.get(state), found.fresh.origin(state));
            if !self.store.contains(packed) {
                match self.bound_at(origin.depth) {
                    Some(cut) => _ = self.cuts.insert(cut),
                    None => self.store.push(packed, origin),
                }
            }
        }
    }

    /// The bound that keeps out a new state at `depth`.
    fn bound_at(&self, depth: u32) -> Option<Cut> {
        if self.bounds.depth.is_some_and(|most| depth > most) {
            Some(Cut::Depth)
        } else if self.store.len() >= self.bounds.states as usize {
            Some(Cut::States)
        } else {
            (self.store.size() >= self.bounds.bytes).then_some(Cut::Memory)
        }
    }
}
