//! Mutant ids: the operator, a slug of the element's own id, and a hash, as in `CRE-nurses-read-7k2m9x4q`.
//!
//! The hash covers what the element says and the id of its policy, never a position in the file.
//! Only elements that are alike in all of that are told apart by their order.

use crsr_xacml::model::{Node, NodeId, Variable};
use crsr_xacml::{Policy, names};
use foldhash::{HashMap, HashSet};

use crate::fingerprint::Fingerprint;
use crate::{Mutant, Operator};

const MAX_SLUG: usize = 25;
const HASH_DIGITS: usize = 8;
/// Crockford's base 32, which has no letters that look like digits.
const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

fn digits(hash: Fingerprint) -> impl Iterator<Item = char> {
    (0..HASH_DIGITS).map(move |at| DIGITS[(hash.0 >> (5 * at)) as usize % 32].into())
}

/// The digits at the end of an id, as one number.
fn hash_in(id: &str) -> u64 {
    id.as_bytes().last_chunk().map_or(0, |digits| u64::from_le_bytes(*digits))
}

/// The letters and digits of a node's id, in lower case. A long dotted name says most at its end.
fn slug(node: &Node) -> String {
    let mut name = names::last_part(&node.id);
    while let Some((_, rest)) = name.split_once('.').filter(|_| name.len() > MAX_SLUG) {
        name = rest;
    }
    let name = if name.bytes().any(|byte| byte.is_ascii_alphanumeric()) { name } else { node.element() };
    let mut words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.next().map_or("", |first| &first[..first.len().min(MAX_SLUG)]).to_owned();
    while let Some(word) = words.next().filter(|word| slug.len() + word.len() < MAX_SLUG) {
        slug.extend(["-", word]);
    }
    slug.to_ascii_lowercase()
}

/// Tells equal fingerprints apart by how many came before.
#[derive(Default)]
pub(crate) struct Occurrences(HashMap<Fingerprint, u32>);

impl Occurrences {
    pub fn next(&mut self, print: Fingerprint) -> Fingerprint {
        print.number(*self.0.entry(print).and_modify(|seen| *seen += 1).or_default())
    }
}

struct Name {
    slug: String,
    /// What the node says, without its children and variables.
    content: Fingerprint,
    /// Stands for the policy or policy set that it is or is in, whatever that says.
    scope: Fingerprint,
    /// Stands for this node and no other.
    key: Fingerprint,
}

/// What the ids of each node's mutants are made from.
pub(crate) struct Names(Vec<Name>);

impl Names {
    pub fn new(policy: &Policy) -> Self {
        let mut names: Vec<Name> = Vec::with_capacity(policy.nodes().len());
        let mut seen = Occurrences::default();
        for (id, node) in policy.nodes() {
            let parent = policy.parent(id).and_then(|parent| names.get(parent.index()));
            let scope = match parent {
                Some(parent) if node.rule().is_some() => parent.scope,
                _ => seen.next(Fingerprint::default().text(node.element()).text(&node.id)),
            };
            let content = Fingerprint::default().node(node);
            names.push(Name { slug: slug(node), content, scope, key: seen.next(scope.number(content.0)) });
        }
        Self(names)
    }

    pub fn key(&self, node: NodeId) -> Fingerprint {
        self.0[node.index()].key
    }

    pub fn content(&self, node: NodeId) -> Fingerprint {
        self.0[node.index()].content
    }

    pub fn scope(&self, node: NodeId) -> Fingerprint {
        self.0[node.index()].scope
    }

    pub fn variable_key(&self, owner: NodeId, variable: &Variable) -> Fingerprint {
        self.scope(owner).text(&variable.id).expr(variable.expr())
    }

    /// The id of the mutant that `operator` makes at the site in `node` that `key` stands for.
    pub fn id(&self, operator: Operator, node: NodeId, key: Fingerprint) -> String {
        let mut id = String::with_capacity("CNOF--".len() + MAX_SLUG + HASH_DIGITS);
        id.extend([operator.name(), "-", &self.0[node.index()].slug, "-"]);
        id.extend(digits(key.text(operator.name())));
        id
    }
}

/// Gives a new hash to each mutant whose short hash happens to be taken. They must be sorted by operator.
pub(crate) fn make_unique(mutants: &mut [Mutant]) {
    let mut taken = HashSet::default();
    for same_operator in mutants.chunk_by_mut(|a, b| a.operator == b.operator) {
        taken.clear();
        for Mutant { id, .. } in same_operator {
            while !taken.insert(hash_in(id)) {
                let another = Fingerprint(hash_in(id)).number(taken.len() as u64);
                id.truncate(id.len() - HASH_DIGITS);
                id.extend(digits(another));
            }
        }
    }
}
