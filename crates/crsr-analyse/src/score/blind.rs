//! Mutants that a test hides from itself by the names that it gives attributes.
//!
//! A table or scenario suite is read by the policy that it runs on. So under a mutant that moves or
//! removes the last use of an attribute, a name may come to mean another attribute, and the test then
//! asks other requests than it did of the original. Its kills of such a mutant do not count. A name
//! that the mutant makes unknown or ambiguous hides nothing, since the test then cannot run at all.

use std::collections::BTreeMap;
use std::sync::Arc;

use crsr_mutate::Mutant;
use crsr_xacml::Policy;
use crsr_xacml::edit::{Change, Edit, Piece, changes_to, children_of};
use crsr_xacml::model::{Attribute, AttributeUse, Expr, Node, NodeId, Target};
use crsr_xacml::response::Case;
use crsr_xacml::suite::{Suite, Vocabulary};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

/// The names that mean another attribute under some mutant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlindSpot {
    /// The names, as tests have them.
    pub names: Vec<String>,
    /// A sentence that says why one of them hides the mutant, and what to write instead.
    pub advice: String,
}

/// Whether a case of `suite` is from a file without the names of `spots`; false if there are none.
pub fn sees<'s>(suite: &'s Suite, spots: &BTreeMap<usize, BlindSpot>) -> impl Fn(&Case) -> bool + use<'s> {
    let hiding: HashSet<_> = spots.values().flat_map(|spot| &spot.names).collect();
    let tables = suite.tables().filter(|(_, names)| names.iter().any(|name| hiding.contains(name)));
    let blind: HashSet<_> = tables.map(|(path, _)| path.as_os_str()).collect();
    move |case| {
        !blind.is_empty() && case.place.as_ref().is_some_and(|place| !blind.contains(place.path.as_os_str()))
    }
}

/// By index, the mutants that are hidden from tests with these `headers`: lists of names that stand together.
pub fn blind_spots(
    policy: &Policy,
    mutants: &[Mutant],
    headers: &[Vec<String>],
) -> BTreeMap<usize, BlindSpot> {
    if headers.is_empty() {
        return BTreeMap::new();
    }
    let uses = Uses::new(policy);
    let gains: Vec<_> = mutants.iter().map(|mutant| uses.gained(mutant.edits())).collect();
    let own = Vocabulary::of(policy.attributes());
    let all = Vocabulary::of(own.attributes().chain(gains.iter().flatten().copied().unique()).cloned());

    // Under `None` are the names that any mutant may change, by removing what they mean.
    let mut by_gain = HashMap::<_, Vec<_>>::default();
    for name in headers.iter().flatten().unique() {
        let Ok(column) = own.column(name) else { continue };
        let meant = &column.attributes()[0];
        let rivals = all.candidates(name).filter(|rival| rival.name != meant.name);
        for gain in rivals.map(|rival| (!uses.nodes.contains_key(rival)).then_some(rival)).unique() {
            by_gain.entry(gain).or_default().push((name, all.candidates(name).collect_vec(), meant.clone()));
        }
    }

    let (mut spots, mut known) = (BTreeMap::new(), HashMap::default());
    for (index, (mutant, gained)) in mutants.iter().zip(&gains).enumerate() {
        let suspects = gained.iter().copied().map(Some).chain([None]).filter_map(|gain| by_gain.get(&gain));
        let meanings = suspects.flatten().map(|(name, candidates, meant)| {
            let read =
                candidates.iter().copied().filter(|one| uses.remain(mutant.edits(), one)).collect_vec();
            let meaning = known.entry((name, read));
            meaning.or_insert_with_key(|(_, read)| Meaning::among(read, name, meant, &own, headers)).clone()
        });
        let mut meanings = meanings.sorted().rev();
        if let Some(Meaning::Other(mut spot)) = meanings.next() {
            spot.names.extend(
                meanings.flat_map(
                    |other| if let Meaning::Other(other) = other { other.names } else { Vec::new() },
                ),
            );
            spots.insert(index, spot);
        }
    }
    spots
}

/// What becomes of a name under a mutant. Of several names, the one that is greatest here decides.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Meaning {
    /// It means what it did, or nothing.
    Harmless,
    Other(BlindSpot),
    /// It means the same as a name beside it, so the test cannot run.
    Repeated,
}

impl Meaning {
    /// That of `name`, which is `meant` in the `own` vocabulary, under a mutant that reads `read`.
    fn among(
        read: &[&Arc<Attribute>],
        name: &String,
        meant: &Attribute,
        own: &Vocabulary,
        headers: &[Vec<String>],
    ) -> Self {
        let Ok(column) = Vocabulary::of(read.iter().copied().cloned()).column(name) else {
            return Self::Harmless;
        };
        let other = &column.attributes()[0];
        let means_other =
            |name: &String| own.column(name).is_ok_and(|known| known.attributes().contains(other));
        let (what, remedy) = match own.name_with_category(other) {
            _ if other.name == meant.name => return Self::Harmless,
            _ if other.name.id() == meant.name.id() => {
                ("follows its attribute".to_owned(), format!("write `{}`", own.name_with_category(meant)))
            }
            _ if headers.iter().any(|names| names.contains(name) && names.iter().any(means_other)) => {
                return Self::Repeated;
            }
            rival => (format!("comes to mean `{rival}`"), "name that too, even without a value".to_owned()),
        };
        let advice = format!("The name `{name}` {what} in this mutant, which can hide the fault: {remedy}.");
        Self::Other(BlindSpot { names: vec![name.clone()], advice })
    }
}

/// Where a policy reads each attribute.
struct Uses<'p> {
    policy: &'p Policy,
    /// Each node that reads it, and how many times.
    nodes: HashMap<&'p Arc<Attribute>, Vec<(NodeId, usize)>>,
}

impl<'p> Uses<'p> {
    fn new(policy: &'p Policy) -> Self {
        let mut nodes = HashMap::<_, Vec<_>>::default();
        for (id, node) in policy.nodes() {
            node.visit_attributes(&mut |used| {
                let users = nodes.entry(&used.attribute).or_default();
                match users.last_mut() {
                    Some((last, times)) if *last == id => *times += 1,
                    _ => users.push((id, 1)),
                }
            });
        }
        Self { policy, nodes }
    }

    /// The attributes that the policy reads only after `edits`.
    fn gained<'e>(&self, edits: &'e [Edit]) -> Vec<&'e Arc<Attribute>> {
        let mut gained = Vec::new();
        visit_added(edits, &mut |used| {
            gained.extend(Some(&used.attribute).filter(|added| !self.nodes.contains_key(added)))
        });
        gained
    }

    /// Whether the policy reads `attribute` after `edits`.
    fn remain(&self, edits: &[Edit], attribute: &Arc<Attribute>) -> bool {
        let mut is_added = false;
        visit_added(edits, &mut |used| is_added |= used.attribute == *attribute);
        let keeps_one = |&(id, times): &(NodeId, usize)| {
            let mut removed = 0;
            for change in changes_to(edits, id) {
                let count = &mut |used: &AttributeUse| removed += usize::from(used.attribute == *attribute);
                visit_removed(self.policy.node(id), change, count);
            }
            removed < times && self.is_kept(edits, id)
        };
        is_added || self.nodes.get(attribute).is_some_and(|users| users.iter().any(keeps_one))
    }

    /// Whether the root still leads to the node after `edits`.
    fn is_kept(&self, edits: &[Edit], id: NodeId) -> bool {
        let leads_here = |&(parent, at): &(NodeId, u32)| {
            let holds = |piece: &Piece| matches!(piece, Piece::Keep(range) if range.contains(&at));
            children_of(edits, parent).is_none_or(|pieces| pieces.iter().any(holds))
                && self.is_kept(edits, parent)
        };
        id == NodeId::ROOT || self.policy.uses()[id.index()].iter().any(leads_here)
    }
}

/// Visits the designators and selectors that `edits` write. No operator adds an obligation.
fn visit_added<'e>(edits: &'e [Edit], visit: &mut impl FnMut(&'e AttributeUse)) {
    for edit in edits {
        match edit {
            Edit::Node(_, Change::ReplaceMatch(_, test)) => visit(&test.attribute),
            Edit::Node(_, Change::SetTarget(target)) => visit_target(target, visit),
            Edit::Node(_, Change::ReplaceExpr(_, expr) | Change::SetCondition(Some(expr))) => {
                visit_exprs([&**expr], visit)
            }
            // An added rule is a copy of one that stays.
            _ => {}
        }
    }
}

/// Visits the designators and selectors that `change` takes out of `node` itself.
fn visit_removed<'n>(node: &'n Node, change: &Change, visit: &mut impl FnMut(&'n AttributeUse)) {
    match change {
        Change::RemoveMatch(at) | Change::ReplaceMatch(at, _) => visit(&node.target.at(*at).attribute),
        Change::SetTarget(_) => visit_target(&node.target, visit),
        Change::SetCondition(_) => visit_exprs(node.condition(), visit),
        Change::ReplaceExpr(at, _) | Change::RemoveOperand(at) => visit_exprs(at.find(node), visit),
        Change::RemoveDirective(index) => {
            visit_exprs(node.directives[*index as usize].assignments.iter().map(|one| &one.expr), visit)
        }
        _ => {}
    }
}

fn visit_target<'a>(target: &'a Target, visit: &mut impl FnMut(&'a AttributeUse)) {
    target.matches().for_each(|(_, test)| visit(&test.attribute));
}

fn visit_exprs<'a>(exprs: impl IntoIterator<Item = &'a Expr>, visit: &mut impl FnMut(&'a AttributeUse)) {
    exprs.into_iter().flat_map(Expr::parts).filter_map(Expr::attribute).for_each(visit);
}
