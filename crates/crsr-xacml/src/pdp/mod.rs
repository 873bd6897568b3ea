//! The policy decision point.

mod index;
mod keys;
mod needs;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use index::{Candidates, Index, Positions};
use itertools::Itertools;

use crate::combine::{Algorithm, Verdict};
use crate::edit::{self, Edit, Piece};
use crate::eval::{self, Context, Environment, Evaluated};

use crate::logic::{Scalar, Truth};
use crate::model::{Attribute, Body, Dialect, Group, Node, NodeId, Policy};
use crate::request::Request;
use crate::response::{Decision, Outcome, PolicyIdentifier, Returned, Status};
use crate::value::DataType;

/// An AnyOf with this many alternatives is quicker to look up than to go through.
const WIDE: usize = 16;

/// Hears of each node that a decision evaluates, children before their parent.
///
/// A node that the index shows to be NotApplicable is not evaluated.
pub trait Observer {
    /// `node` came to `decision`.
    fn evaluated(&mut self, node: NodeId, decision: Decision);
}

impl<F: FnMut(NodeId, Decision)> Observer for F {
    #[inline]
    fn evaluated(&mut self, node: NodeId, decision: Decision) {
        self(node, decision);
    }
}

/// Decides requests against one policy. It is `Send + Sync`, and decisions do not wait for one another,
/// but for the first on which a great many targets or conditions fail by one attribute.
pub struct Pdp {
    policy: Policy,
    environment: Environment,
    /// For each node, the index of its children.
    indexes: Vec<Option<Box<Index>>>,
    /// For each node with a wide target, the index of each AnyOf.
    alternatives: Vec<Box<[Index]>>,
}

impl Pdp {
    /// Indexes `policy`, to decide with the real clock and no attribute provider.
    pub fn new(policy: &Policy) -> Self {
        Self::with_environment(policy, Environment::default())
    }

    /// Indexes `policy`, to decide in `environment`.
    pub fn with_environment(policy: &Policy, environment: Environment) -> Self {
        let has_provider = environment.provider.is_some();
        let index = |group: &Group| Box::new(index_children(policy, group, &environment, &[]));
        let indexes = policy.nodes().map(|(_, node)| node.group().map(index)).collect();
        let of_wide = |(_, Node { target, .. }): (_, &Node)| {
            let is_wide = target.any_ofs.iter().any(|any_of| any_of.all_ofs.len() >= WIDE);
            let any_ofs = if is_wide { keys::of_alternatives(target) } else { Vec::new() };
            any_ofs.iter().map(|tests| Index::new(tests, has_provider)).collect()
        };
        Self {
            policy: policy.clone(),
            environment,
            indexes,
            alternatives: policy.nodes().map(of_wide).collect(),
        }
    }

    /// The policy.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The clock and attribute provider.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Decides one request.
    pub fn decide(&self, request: &Request) -> Outcome {
        self.decide_edited(&[], request)
    }

    /// Decides one request as the policy would after `edits`, without copying the policy.
    pub fn decide_edited(&self, edits: &[Edit], request: &Request) -> Outcome {
        self.observe(edits, request, &mut |_, _| {})
    }

    /// The index of a group's children that suits `request`.
    #[inline]
    fn index(&self, id: NodeId, request: &Request) -> Option<&Index> {
        let (index, group) = (self.indexes[id.index()].as_deref()?, self.policy.node(id).group()?);
        Some(
            index.for_request(request, |avoided| {
                index_children(&self.policy, group, &self.environment, avoided)
            }),
        )
    }

    /// If a node's target is wide, the alternatives that a request might match.
    fn possible(&self, id: NodeId, context: &Context<'_>) -> Option<edit::Alternatives> {
        let indexes = &self.alternatives[id.index()];
        let possible = |index: &Index| index.candidates(context, &mut Positions::new()).collect();
        (!indexes.is_empty()).then(|| indexes.iter().map(possible).collect())
    }

    /// Decides one request after `edits`, and tells `observer` how.
    pub fn observe(&self, edits: &[Edit], request: &Request, observer: &mut impl Observer) -> Outcome {
        let context = Context::new(request, &self.environment);
        let edited = match edits {
            [] => Vec::new(),
            _ => edit::edited_nodes_keeping(&self.policy, edits, |id| self.possible(id, &context)),
        };
        let mut walk = Walk {
            pdp: self,
            context,
            edits,
            edited: &edited,
            flip_all: edit::flips_all(edits),
            observer,
            directives: Vec::new(),
            policy_ids: request.return_policy_ids.then(Vec::new),
            cause: None,
        };
        let Evaluation { verdict, .. } = walk.existing(NodeId::ROOT);
        // Both are nearly always empty, and `collect` costs a call even then.
        let (mut directives, mut attributes) = (Vec::new(), Vec::new());
        walk.directives.into_iter().for_each(|(_, returned)| directives.push(returned));
        request
            .attributes
            .iter()
            .filter(|held| held.include_in_result)
            .for_each(|held| attributes.push(held.clone()));
        Outcome {
            decision: verdict.decision(),
            status: walk.cause.map(|status| likeliest_cause(status, request)),
            directives,
            attributes,
            // A policy that is used several times is listed once.
            policy_ids: walk.policy_ids.map(|ids| ids.into_iter().unique().collect()),
        }
    }
}

fn index_children(
    policy: &Policy,
    group: &Group,
    environment: &Environment,
    avoided: &[Arc<Attribute>],
) -> Index {
    Index::new(&keys::of_children(policy, group, avoided), environment.provider.is_some())
}

/// A request with a misspelt XML Schema type has a syntax error, and that is reported before a missing attribute.
#[cold]
fn likeliest_cause(status: Status, request: &Request) -> Status {
    const OTHER_SCHEMA_TYPES: &str = "anyType anySimpleType anyAtomicType byte dateTimeStamp decimal duration ENTITIES \
        ENTITY float gDay gMonth gMonthDay gYear gYearMonth ID IDREF IDREFS int language long Name NCName \
        negativeInteger NMTOKEN NMTOKENS nonNegativeInteger nonPositiveInteger normalizedString NOTATION \
        positiveInteger QName short token unsignedByte unsignedInt unsignedLong unsignedShort";
    let misspelt = request.attributes.iter().find_map(|held| {
        let DataType::Other(uri) = &held.data_type else { return None };
        let name = uri.strip_prefix("http://www.w3.org/2001/XMLSchema#")?;
        let is_known = OTHER_SCHEMA_TYPES.split(' ').any(|known| known == name);
        (!is_known)
            .then(|| format!("{} has the type {name:?}, which XML Schema lacks, and {status}", held.name))
    });
    match (&status, misspelt) {
        (Status::MissingAttribute(_), Some(message)) => Status::SyntaxError(message.into()),
        _ => status,
    }
}

/// What a node tells its parent. It fits a register, so the status travels apart, as [`Walk::cause`].
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Evaluation {
    verdict: Verdict<bool>,
    target: Truth<bool>,
}

/// One decision under way.
struct Walk<'a, O> {
    pdp: &'a Pdp,
    context: Context<'a>,
    edits: &'a [Edit],
    edited: &'a [(NodeId, Node)],
    flip_all: bool,
    observer: &'a mut O,
    /// A stack of what may be returned, each with the decision that it came with.
    directives: Vec<(Decision, Returned)>,
    policy_ids: Option<Vec<PolicyIdentifier>>,
    /// The first error met in the node whose body was last evaluated, if it could be the cause of an Indeterminate.
    cause: Option<Status>,
}

#[inline]
fn truth_of(result: Evaluated<bool>, status: &mut Option<Status>) -> Truth<bool> {
    result.map_or_else(
        |error| {
            status.get_or_insert(error);
            Truth::error()
        },
        Truth::constant,
    )
}

impl<O: Observer> Walk<'_, O> {
    #[inline]
    fn existing(&mut self, id: NodeId) -> Evaluation {
        let (node, indexes) = match self.edited.binary_search_by_key(&id, |(id, _)| *id) {
            Ok(at) => (&self.edited[at].1, &[][..]),
            Err(_) => (self.pdp.policy.node(id), &*self.pdp.alternatives[id.index()]),
        };
        let evaluation = self.node(node, Some(id), indexes);
        self.observer.evaluated(id, evaluation.verdict.decision());
        evaluation
    }

    /// `id` is none for a rule that an edit added. `indexes` are those of a wide target.
    #[inline]
    fn node(&mut self, node: &Node, id: Option<NodeId>, indexes: &[Index]) -> Evaluation {
        let target = match indexes {
            [] => self.context.target(&node.target, node.dialect),
            _ => self.wide_target(node, indexes),
        };
        match target {
            Ok(false) => Evaluation { verdict: Verdict::not_applicable(), target: Truth::constant(false) },
            target => self.body(node, id, target),
        }
    }

    #[inline(never)]
    fn wide_target(&self, node: &Node, indexes: &[Index]) -> Evaluated<bool> {
        let any_ofs = node.target.any_ofs.iter().zip(indexes).map(|(any_of, index)| {
            let scratch = &mut Positions::new();
            self.context
                .any_of(index.candidates(&self.context, scratch).map(|at| &any_of.all_ofs[at as usize]))
        });
        eval::all(node.dialect.target_errors(), any_ofs)
    }

    /// A node whose target matches or fails.
    fn body(&mut self, node: &Node, id: Option<NodeId>, target: Evaluated<bool>) -> Evaluation {
        let mut status = None;
        let target = truth_of(target, &mut status);
        let held = self.directives.len();
        let verdict = match (&node.body, id) {
            (Body::Rule(rule), _) => {
                let condition = rule.condition.as_ref().filter(|_| target.surely);
                let condition =
                    truth_of(condition.map_or(Ok(true), |expr| self.context.holds(expr)), &mut status);
                let effect = if self.flip_all && id.is_some() { !rule.effect } else { rule.effect };
                Verdict::of_rule(&mut Scalar, effect, target, condition)
            }
            (Body::Group(group), Some(id)) if target.surely || node.dialect == Dialect::V3 => {
                self.combine(id, group, &mut status).under_target(&mut Scalar, target, node.dialect)
            }
            (Body::Group(_), _) => Verdict::indeterminate(true),
            (Body::Broken(cause), _) => {
                self.cause = Some(Status::processing(cause.to_string()));
                return Evaluation { verdict: Verdict::indeterminate(true), target: Truth::error() };
            }
        };
        let verdict = self.gather_directives(node, verdict, held, &mut status);
        if let (Some(ids), Some(group), true) =
            (&mut self.policy_ids, node.group(), target.surely && verdict.applies(&mut Scalar))
        {
            let applied =
                PolicyIdentifier { level: group.level, id: node.id.clone(), version: group.version.clone() };
            if !node.span.is_none() {
                ids.push(applied);
            }
        }
        let target_counts = target.fails(&mut Scalar) && id != Some(NodeId::ROOT);
        self.cause = status.filter(|_| target_counts || verdict.fails(&mut Scalar));
        Evaluation { verdict, target }
    }

    /// Adds the node's own directives, and keeps those above `held` that agree with its decision (7.18).
    #[inline]
    fn gather_directives(
        &mut self,
        node: &Node,
        mut verdict: Verdict<bool>,
        held: usize,
        status: &mut Option<Status>,
    ) -> Verdict<bool> {
        for directive in &node.directives {
            if verdict.gives(directive.effect) {
                match self.context.directive(directive) {
                    Ok(returned) => self.directives.push((directive.effect.into(), returned)),
                    Err(error) => {
                        *status = Some(error);
                        verdict = verdict.with_failed_directive(&mut Scalar, directive.effect, true);
                    }
                }
            }
        }
        if self.directives.len() > held {
            self.directives
                .extract_if(held.., |(decision, _)| *decision != verdict.decision())
                .for_each(drop);
        }
        verdict
    }

    fn combine(&mut self, id: NodeId, group: &Group, status: &mut Option<Status>) -> Verdict<bool> {
        let mut fold = Fold { algorithm: group.algorithm, state: Verdict::not_applicable(), status };
        let mut scratch = Positions::new();
        let index = self.pdp.index(id, self.context.request());
        let mut candidates =
            index.map(|index| index.candidates(&self.context, &mut scratch)).unwrap_or_default();
        if self.edits.is_empty() {
            candidates.any(|position| self.ends_fold(&mut fold, group.children[position as usize].node));
        } else {
            self.combine_edited(id, group, candidates, &mut fold);
        }
        group.algorithm.finish(&mut Scalar, fold.state)
    }

    #[inline]
    fn ends_fold(&mut self, fold: &mut Fold<'_>, child: NodeId) -> bool {
        fold.ends_with(self.existing(child), &mut self.cause)
    }

    /// The index knows the unedited policy, so a child with an edit in it is a candidate whatever it says.
    fn combine_edited(&mut self, id: NodeId, group: &Group, candidates: Candidates<'_>, fold: &mut Fold<'_>) {
        let mut candidates: Vec<_> = candidates.collect();
        let uses = |id: NodeId| &self.pdp.policy.uses()[id.index()];
        let ways_up = self
            .edited
            .iter()
            .flat_map(|(edited, _)| uses(*edited))
            .flat_map(|used| std::iter::successors(Some(used), |(parent, _)| uses(*parent).first()));
        candidates.extend(ways_up.filter(|(parent, _)| *parent == id).map(|(_, position)| position));
        let unedited = self.pdp.policy.node(id).group();
        if !keys::ignores_targets(group.algorithm)
            && unedited.is_some_and(|old| old.algorithm != group.algorithm)
        {
            candidates.extend(0..group.children.len() as u32);
        }
        candidates.sort();
        candidates.dedup();
        let unchanged = [Piece::Keep(0..group.children.len() as u32)];
        edit::children_of(self.edits, id).unwrap_or(&unchanged).iter().any(|piece| match piece {
            Piece::New(rule) => fold.ends_with(self.node(rule, None, &[]), &mut self.cause),
            Piece::Keep(range) => candidates
                .iter()
                .filter(|position| range.contains(position))
                .any(|&position| self.ends_fold(fold, group.children[position as usize].node)),
        });
    }
}

struct Fold<'a> {
    algorithm: Algorithm,
    state: Verdict<bool>,
    status: &'a mut Option<Status>,
}

impl Fold<'_> {
    /// Takes in the next child, and says whether it is the last that counts.
    #[inline(always)]
    fn ends_with(&mut self, child: Evaluation, cause: &mut Option<Status>) -> bool {
        if !child.target.maybe {
            return false;
        }
        let lifted = self.algorithm.lift(&mut Scalar, child.verdict, child.target);
        let conflict = self.state.claimed && lifted.claimed;
        self.state = self.algorithm.merge(&mut Scalar, self.state, lifted);
        if self.status.is_none() && (lifted.fails(&mut Scalar) || conflict) {
            *self.status = cause.take().or_else(|| Some(Status::processing("more than one policy applies")));
        }
        self.algorithm.is_final(&mut Scalar, self.state)
    }
}
