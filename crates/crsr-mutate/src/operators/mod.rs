//! The operators. Each makes a small, fixed number of mutants at each of its sites.

mod children;
mod expression;
mod functions;
mod node;
pub(crate) mod pairs;
mod target;
mod vector;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use crsr_encode::Encoding;
use crsr_xacml::edit::{Change, Edit};
use crsr_xacml::model::{Attribute, Match, Node, NodeId};
use crsr_xacml::{Policy, Span};
use foldhash::HashMap;

use crate::constants::{self, Constants, Misplaced};
use crate::fingerprint::Fingerprint;
use crate::id::Names;
use crate::mutant::Edits;
use crate::{Mutant, Operator};

/// A policy with what the operators need to know of it. What few of them need is found on first use.
pub(crate) struct Sites<'p> {
    pub policy: &'p Policy,
    encoding: Encoding,
    names: Names,
    constants: OnceLock<Constants<'p>>,
    misplaced: OnceLock<HashMap<Arc<Attribute>, Misplaced>>,
    never: OnceLock<Option<Match>>,
    /// The elements that are used more than once.
    shared: OnceLock<BTreeSet<Span>>,
    /// For each policy and policy set, a hash of all that is in it.
    wholes: Vec<OnceLock<Fingerprint>>,
}

/// Where a fault is, and what tells it from the operator's other faults.
#[derive(Clone, Copy)]
struct Site {
    node: NodeId,
    span: Span,
    key: Fingerprint,
}

impl Site {
    /// The site of a part of this one, which `position` picks out.
    fn within(self, span: Span, position: &[u32]) -> Self {
        let span = if span.is_none() { self.span } else { span };
        Self { span, key: self.key.numbers(position), ..self }
    }

    /// The same place, for one of several faults there.
    fn variant(self, name: &str) -> Self {
        Self { key: self.key.text(name), ..self }
    }
}

/// One operator at work on one node.
struct Seeder<'a, 'p> {
    sites: &'a Sites<'p>,
    operator: Operator,
    node: &'p Node,
    /// The node as a whole.
    whole: Site,
    mutants: &'a mut Vec<Mutant>,
}

impl<'p> Sites<'p> {
    pub fn new(policy: &'p Policy) -> Self {
        Self {
            policy,
            encoding: Encoding::new(policy),
            names: Names::new(policy),
            constants: OnceLock::new(),
            misplaced: OnceLock::new(),
            never: OnceLock::new(),
            shared: OnceLock::new(),
            wholes: vec![OnceLock::new(); policy.nodes().len()],
        }
    }

    /// The nodes that a file holds, which leaves out the set that joins a folder.
    pub fn written_nodes(&self) -> impl Iterator<Item = (NodeId, &'p Node)> {
        self.policy.nodes().filter(|(_, node)| !node.span.is_none())
    }

    fn constants(&self) -> &Constants<'p> {
        self.constants.get_or_init(|| Constants::new(self.policy))
    }

    fn misplaced(&self, attribute: &Attribute) -> Option<&Misplaced> {
        self.misplaced.get_or_init(|| constants::misplaced(self.policy)).get(attribute)
    }

    fn site(&self, node: NodeId) -> Site {
        Site { node, span: self.policy.node(node).span, key: self.names.key(node) }
    }

    #[inline]
    fn mutant(&self, operator: Operator, Site { node, span, key }: Site, edits: Edits) -> Mutant {
        Mutant { operator, node, span, id: self.names.id(operator, node, key), edits }
    }

    /// The mutants that `operator` makes when it is not exhaustive.
    pub fn apply(&self, operator: Operator) -> Vec<Mutant> {
        if operator == Operator::Cr {
            return self.change_rules();
        }
        let mut mutants = Vec::new();
        for (id, node) in self.written_nodes() {
            Seeder { sites: self, operator, node, whole: self.site(id), mutants: &mut mutants }.seed();
        }
        mutants
    }
}

impl Seeder<'_, '_> {
    fn seed(&mut self) {
        use Operator as Op;
        match (self.operator, self.node.element()) {
            (Op::Pstt, "PolicySet") | (Op::Ptt, "Policy") | (Op::Rtt, "Rule") => self.make_target_true(),
            (Op::Pstf, "PolicySet") | (Op::Ptf, "Policy") | (Op::Rtf, "Rule") => self.make_target_false(),
            (Op::Rct, _) => self.make_condition_true(),
            (Op::Rcf, _) => self.make_condition_false(),
            (Op::Cpc, "PolicySet") | (Op::Crc, "Policy") => self.change_algorithm(),
            (Op::Sr | Op::Cpo | Op::Cro, _) => self.exchange_neighbours(),
            (Op::Cre, "Rule") => self.push(self.whole, Change::FlipEffect),
            (Op::Cb, _) => self.remove_matches(),
            (Op::Ral, _) => self.remove_alternatives(),
            (Op::Rep, "PolicySet") | (Op::Rer, "Policy") => self.remove_children(),
            (Op::Anr, "Policy") => self.add_rules(),
            (Op::Fpr | Op::Fdr, "Policy") => self.move_rule_forward(),
            (Op::Ota, _) => self.require_all_alternatives(),
            (Op::Ato, _) => self.accept_any_requirement(),
            (Op::Roa | Op::Moa, _) => self.change_directives(),
            (Op::Ccf | Op::Obo | Op::Rpt | Op::Clc | Op::Cat | Op::Mbp, _) => {
                self.change_matches();
                self.change_expressions();
            }
            (Op::Anf | Op::Rnf | Op::Clf | Op::Rop | Op::Csf | Op::Cnof | Op::Ruf | Op::Auf, _) => {
                self.change_expressions();
            }
            _ => {}
        }
    }

    /// Adds the mutant that makes one change to the node.
    fn push(&mut self, site: Site, change: Change) {
        self.push_all(site, std::iter::once(change));
    }

    /// Adds the mutant that makes several changes to the node.
    fn push_all(&mut self, site: Site, changes: impl Iterator<Item = Change>) {
        let edits = changes.map(|change| Edit::Node(self.whole.node, change)).collect();
        self.mutants.push(self.sites.mutant(self.operator, site, edits));
    }
}
