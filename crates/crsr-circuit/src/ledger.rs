//! What a node's own obligations and advice add to those that it passes up.

use crsr_xacml::logic::Logic;
use crsr_xacml::model::Directive;
use foldhash::{HashMap, HashSet};

use crate::directives::{ClassId, Classes, Focus, Members, Returns};
use crate::gates::{Circuit, Lit};
use crate::wiring::Wiring;

/// Which obligations and advice a world follows.
#[derive(Clone, Copy)]
pub(crate) struct Followed<'a> {
    /// Those that edits add to the policy's own.
    pub added: &'a [&'a Directive],
    pub focus: Focus<'a>,
}

/// How a world follows obligations and advice.
pub(crate) struct Ledger {
    pub classes: Classes,
    /// The buckets with one directive, in a node with one path to the root.
    lone: HashSet<u32>,
    /// Where the unedited policy returns each of the others.
    pub original: Members,
}

impl Ledger {
    pub fn new(circuit: &mut Circuit, wiring: &Wiring, Followed { added, focus }: Followed<'_>) -> Self {
        let policy = wiring.policy();
        let mut classes =
            Classes::new(wiring.directives().map(|(_, directive)| directive).chain(added.iter().copied()))
                .within(focus);
        let mut is_shared = vec![false; policy.nodes().len()];
        for &id in wiring.bottom_up.iter().rev() {
            let uses = &policy.uses()[id.index()];
            is_shared[id.index()] =
                uses.len() > 1 || uses.iter().any(|(parent, _)| is_shared[parent.index()]);
        }
        let mut is_lone = HashMap::default();
        let existing = wiring.directives().map(|(id, directive)| (directive, !is_shared[id.index()]));
        for (directive, alone) in existing.chain(added.iter().map(|&directive| (directive, false))) {
            let alone = alone && classes.counts(directive);
            is_lone.entry(classes.id(directive).bucket).and_modify(|lone| *lone = false).or_insert(alone);
        }
        let lone: HashSet<u32> =
            is_lone.into_iter().filter_map(|(bucket, lone)| lone.then_some(bucket)).collect();
        let mut original = wiring.members(circuit, &mut classes);
        original.retain(|(class, _)| !lone.contains(&class.bucket));
        Self { classes, lone, original }
    }

    /// Adds a node's own directives to `returns`. `before` is each of them in the unedited policy.
    pub fn add(
        &mut self,
        circuit: &mut Circuit,
        returns: &mut [Returns; 2],
        now: &[Directive],
        before: &[(ClassId, Lit)],
    ) {
        let mut lost: Vec<_> = before.iter().filter(|(class, _)| self.lone.contains(&class.bucket)).collect();
        for directive in now {
            if !self.classes.counts(directive) {
                continue;
            }
            let class = self.classes.id(directive);
            let own = match lost
                .iter()
                .position(|(old, _)| old.bucket == class.bucket)
                .map(|at| lost.swap_remove(at))
            {
                Some(&(old, was_returned)) => {
                    let same = self.classes.same(circuit, class, old);
                    Returns {
                        changed_if_passed: !circuit.and(was_returned, same),
                        changed_if_dropped: was_returned,
                        others: Vec::new(),
                    }
                }
                None => Returns { others: vec![(class, Lit::TRUE)], ..Returns::NONE },
            };
            returns[directive.effect as usize] =
                returns[directive.effect as usize].with(circuit, &own, Lit::TRUE);
        }
        for &(_, was_returned) in lost {
            returns[0] = returns[0].with(
                circuit,
                &Returns { changed_if_dropped: was_returned, ..Returns::NONE },
                Lit::FALSE,
            );
        }
    }
}
