//! What a node's own obligations and advice add to those that it passes up, and whether the root's differ.
//!
//! A response differs if it gains a directive or loses one. A gain shows against the unedited policy alone.
//! A loss does too for a *lone* directive, which no other can make up for. The other classes are *followed*
//! up to the root, a wire each. They include one of every two rivals, so a directive whose rivals are
//! all followed is lone wherever none of them comes to the same.

use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Directive, ExprKind};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::classes::{ClassId, Classes, Focus, Members, any_of, gather, wire_of};
use crate::gates::{Circuit, Lit};
use crate::returns::{Returns, SetId};
use crate::wiring::Wiring;

/// Which obligations and advice a world follows.
#[derive(Clone, Copy)]
pub(crate) struct Followed<'a> {
    /// Those that edits add to the policy's own.
    pub added: &'a [&'a Directive],
    pub focus: Focus<'a>,
}

/// How a world follows obligations and advice.
pub(crate) struct Ledger<'a> {
    classes: Classes<'a>,
    /// Where the unedited policy returns each class.
    original: Members,
    /// The classes that are followed, each with a true wire.
    followed: Members,
    /// For each of those, where the unedited policy returns it, or the same from a directive that is otherwise lone.
    needed: Members,
    /// Where the unedited policy returns each directive that is not followed, and it is lone.
    lone: HashMap<ClassId, Lit>,
    /// What each class comes to where it is in the mutant, which every mutant asks for again.
    own: HashMap<ClassId, Returns>,
    /// For each set, where it has something, and where it has the same as each class that is followed.
    sets: Vec<(Lit, Members)>,
}

/// The classes to follow: those returned from several places, and of two rivals the one that says less.
fn to_follow(wiring: &Wiring, added: &[&Directive], classes: &mut Classes<'_>) -> Members {
    let mut is_shared = vec![false; wiring.policy().nodes().len()];
    for &id in wiring.bottom_up.iter().rev() {
        let uses = &wiring.policy().uses()[id.index()];
        is_shared[id.index()] = uses.len() > 1 || uses.iter().any(|(parent, _)| is_shared[parent.index()]);
    }
    let existing = wiring.directives().map(|(id, directive)| (directive, is_shared[id.index()]));
    let (mut seen, mut followed) = (HashSet::default(), HashSet::default());
    for (directive, is_shared) in existing.chain(added.iter().map(|&directive| (directive, true))) {
        let Some(id) = classes.id(directive) else { continue };
        if !seen.insert(id.bucket) || is_shared || !classes.narrower(id).is_empty() {
            followed.insert(id.bucket);
        }
        // An edit to a variable makes a class that is not followed, and that could make up for its rivals.
        let mut parts = classes.get(id).expressions().flat_map(|expr| expr.parts());
        if parts.any(|part| matches!(part.kind, ExprKind::Variable(_))) {
            followed.extend(classes.narrower(id));
        }
    }
    classes.ids().filter(|id| followed.contains(&id.bucket)).sorted().map(|id| (id, Lit::TRUE)).collect()
}

impl<'a> Ledger<'a> {
    pub fn new(circuit: &mut Circuit, wiring: &Wiring, Followed { added, focus }: Followed<'a>) -> Self {
        let directives = wiring.directives().map(|(_, directive)| directive).chain(added.iter().copied());
        let mut classes = Classes::new(directives, focus);
        let followed = to_follow(wiring, added, &mut classes);
        let original = wiring.members(circuit, &mut classes);
        let (mut needed, others): (Members, Members) =
            original.iter().partition(|(id, _)| followed.binary_search(&(*id, Lit::TRUE)).is_ok());
        let evaluating =
            followed.iter().map(|&(id, _)| (id, !circuit.any_fails(&classes.get(id).assignments))).collect();
        let mut lone = HashMap::default();
        for (id, is_returned) in others {
            let mut is_lone = is_returned;
            for (rival, is_alike) in classes.alike(circuit, id, &evaluating) {
                needed.push((rival, circuit.and(is_returned, is_alike)));
                is_lone = circuit.and(is_lone, !is_alike);
            }
            lone.insert(id, is_lone);
        }
        Self {
            classes,
            original,
            followed,
            needed: gather(circuit, needed),
            lone,
            own: HashMap::default(),
            sets: Vec::new(),
        }
    }

    /// Adds a node's own directives to `returns`. In the unedited policy it has those `before`.
    pub fn add(
        &mut self,
        circuit: &mut Circuit,
        returns: &mut [Returns; 2],
        now: &[Directive],
        before: &[Directive],
    ) {
        let lone = |old: ClassId| Some((old, *self.lone.get(&old)?));
        let mut lost = before.iter().filter_map(|old| self.classes.id(old).and_then(lone)).collect_vec();
        for directive in now {
            let Some(id) = self.classes.id(directive) else { continue };
            let mut own = self.own(circuit, id);
            if let Some(at) = lost.iter().position(|(old, _)| old.bucket == id.bucket) {
                let (old, was_lone) = lost.swap_remove(at);
                let same = self.classes.same(circuit, id, old);
                let is_lost = circuit.and(was_lone, !same);
                own.changed_if_passed = circuit.or(own.changed_if_passed, is_lost);
                own.changed_if_dropped = was_lone;
            }
            let returns = &mut returns[directive.effect as usize];
            *returns = returns.with(circuit, &own, Lit::TRUE);
        }
        for (_, was_lone) in lost {
            returns[0] = returns[0].with(
                circuit,
                &Returns { changed_if_dropped: was_lone, ..Returns::NONE },
                Lit::FALSE,
            );
        }
    }

    fn own(&mut self, circuit: &mut Circuit, id: ClassId) -> Returns {
        if !self.own.contains_key(&id) {
            let alike = self.classes.alike(circuit, id, &self.followed);
            let members = gather(circuit, alike.clone());
            let others =
                Vec::from_iter((!members.is_empty()).then(|| self.add_set(circuit, members, &alike)));
            let changed_if_passed = !self.classes.is_among(circuit, id, &self.original);
            self.own.insert(id, Returns { changed_if_passed, others, ..Returns::NONE });
        }
        self.own[&id].clone()
    }

    /// Makes one set of many, for `returns` that many mutants share. It then costs them one wire on the way up.
    pub fn unite(&mut self, circuit: &mut Circuit, returns: &mut Returns) {
        if returns.others.len() > 1 {
            let members = self.members(circuit, returns);
            returns.others = vec![self.add_set(circuit, members, &returns.others)];
        }
    }

    /// Adds a set that has something wherever one of `parts` is true, and gives it with that wire.
    fn add_set<K>(&mut self, circuit: &mut Circuit, members: Members, parts: &[(K, Lit)]) -> (SetId, Lit) {
        let any = any_of(circuit, parts);
        self.sets.push((any, members));
        (self.sets.len() as SetId - 1, any)
    }

    fn members(&self, circuit: &mut Circuit, returns: &Returns) -> Members {
        let mut all = Members::new();
        for &(set, passes) in &returns.others {
            let (any, members) = &self.sets[set as usize];
            let passes = if passes == *any { Lit::TRUE } else { passes };
            all.extend(members.iter().map(|&(id, is_member)| (id, circuit.and(is_member, passes))));
        }
        gather(circuit, all)
    }

    /// Where the root's directives, which are `now`, are not the unedited policy's.
    ///
    /// That never differs from itself, but to say so of `unedited`, folded as the mutant is, keeps a proof near the edit.
    pub fn differ(&self, circuit: &mut Circuit, now: &[Returns; 2], unedited: Option<&[Returns; 2]>) -> Lit {
        let mut both = |[permit, deny]: &[Returns; 2]| permit.with(circuit, deny, Lit::TRUE);
        let (now, before) = (both(now), unedited.map(both));
        let members = self.members(circuit, &now);
        let lacks = |&(id, is_needed): &_| circuit.and(is_needed, !wire_of(&members, id));
        let lacking = self.needed.iter().map(lacks).collect_vec();
        let (mut is_changed, mut is_lost) = (now.changed_if_passed, circuit.any(&lacking));
        if let Some(before) = before {
            let dropped = |&(set, was_passed): &_| circuit.and(was_passed, !wire_of(&now.others, set));
            let dropped = before.others.iter().map(dropped).collect_vec();
            let is_dropped = circuit.any(&dropped);
            is_changed = circuit.and(is_changed, !before.changed_if_passed);
            is_lost = circuit.and(is_lost, is_dropped);
        }
        circuit.or(is_changed, is_lost)
    }
}
