//! Small changes to a policy, which stand in for a changed copy of it.
//!
//! Every position in a list of edits refers to the unedited policy, and no two edits of a list
//! change the same part. An edit to a shared element applies at every use.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;

use crate::combine::Algorithm;
use crate::model::{
    AnyOf, Body, Directive, Expr, ExprKind, Match, MatchAt, Node, NodeId, Policy, Target, Variable,
};

/// One change to a policy.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Every rule of the policy gets the other effect. A [`Change::FlipEffect`] flips one back.
    FlipAllEffects,
    /// One node changes.
    Node(NodeId, Change),
}

/// One change to a node.
#[derive(Clone, Debug)]
pub enum Change {
    /// The rule gets the other effect.
    FlipEffect,
    /// The group combines its children in another way.
    SetAlgorithm(Algorithm),
    /// The group gets these children, in this order.
    SetChildren(Box<[Piece]>),
    /// The whole target is replaced.
    SetTarget(Box<Target>),
    /// A Match goes, then its AllOf if that is empty, then its AnyOf if that is.
    RemoveMatch(MatchAt),
    /// A Match is replaced.
    ReplaceMatch(MatchAt, Box<Match>),
    /// The rule's whole condition is replaced, added or removed.
    SetCondition(Option<Box<Expr>>),
    /// Part of an expression is replaced by one of the same type.
    ReplaceExpr(ExprAt, Box<Expr>),
    /// An argument is dropped from a function that takes any number.
    RemoveOperand(ExprAt),
    /// The obligation or advice with this index goes.
    RemoveDirective(u32),
    /// The obligation or advice with this index goes with the other effect.
    FlipDirective(u32),
    /// This obligation or advice, which has no span, is added after the others of its kind.
    AddDirective(Box<Directive>),
}

/// Part of a new list of children.
#[derive(Clone, Debug)]
pub enum Piece {
    /// The children that were at these positions.
    Keep(Range<u32>),
    /// A new rule, taken as it is: no other edit touches it, and it refers to no edited variable.
    New(Box<Node>),
}

/// The position of an expression in its node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExprAt {
    /// Index of the policy's variable whose definition holds it; none for the rule's condition.
    pub variable: Option<u32>,
    /// The argument to take at each application, from the top.
    pub path: SmallVec<u32, 4>,
}

impl ExprAt {
    /// The expression at this position in `node`.
    pub fn find<'a>(&self, node: &'a Node) -> Option<&'a Expr> {
        let top = match self.variable {
            Some(index) => node.group()?.variables.get(index as usize)?.expr(),
            None => node.condition()?,
        };
        self.path.iter().try_fold(top, |expr, &index| expr.arguments().get(index as usize))
    }
}

/// The changes that `edits` make to one node.
pub fn changes_to(edits: &[Edit], id: NodeId) -> impl Iterator<Item = &Change> + Clone {
    edits.iter().filter_map(move |edit| match edit {
        Edit::Node(changed, change) if *changed == id => Some(change),
        _ => None,
    })
}

/// Whether `edits` flip every effect.
pub fn flips_all(edits: &[Edit]) -> bool {
    edits.iter().any(|edit| matches!(edit, Edit::FlipAllEffects))
}

/// The new list of children of a group, if `edits` give it one.
pub fn children_of(edits: &[Edit], id: NodeId) -> Option<&[Piece]> {
    changes_to(edits, id)
        .find_map(|change| if let Change::SetChildren(pieces) = change { Some(&**pieces) } else { None })
}

/// The nodes that `edits` change, as they are afterwards, in order of id.
///
/// An edited variable changes every node that refers to it. [`Edit::FlipAllEffects`] and
/// [`Change::SetChildren`] are left to the caller, so that the cost does not grow with the policy.
pub fn edited_nodes(policy: &Policy, edits: &[Edit]) -> Vec<(NodeId, Node)> {
    edited_nodes_keeping(policy, edits, |_| None)
}

/// For each AnyOf of a target, the positions of some of its alternatives, in order.
pub(crate) type Alternatives = Vec<Vec<u32>>;

/// The same, but if `possible` gives alternatives for a node, its other ones are false and may be left out.
pub(crate) fn edited_nodes_keeping(
    policy: &Policy,
    edits: &[Edit],
    possible: impl Fn(NodeId) -> Option<Alternatives>,
) -> Vec<(NodeId, Node)> {
    let mut edited = std::collections::BTreeMap::new();
    let changes = edits
        .iter()
        .filter_map(|edit| if let Edit::Node(id, change) = edit { Some((*id, change)) } else { None });
    let changes = changes.sorted_by_key(|(id, _)| *id).collect_vec();
    let by_node =
        changes.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|&(_, change)| change)));
    for (id, changes) in by_node.clone() {
        let node = policy.node(id);
        let sets_target = changes.clone().any(|change| matches!(change, Change::SetTarget(_)));
        let mut kept = if sets_target { None } else { possible(id) };
        let copy = kept.as_mut().map_or_else(|| node.clone(), |kept| thinned(node, changes.clone(), kept));
        edited.insert(id, with_changes(copy, changes, kept.as_ref()));
    }
    for (id, changes) in by_node {
        let owner = policy.node(id);
        let Some(mut variables) = Redefinition::of(owner, changes) else { continue };
        for user in owner.children().iter().map(|child| child.node).chain([id]) {
            if let Some(node) = variables.node(edited.get(&user).unwrap_or(policy.node(user))) {
                edited.insert(user, node);
            }
        }
    }
    edited.into_iter().collect()
}

/// A copy of `node` with only the alternatives in `kept`, which gains those that `changes` need.
fn thinned<'a>(
    node: &Node,
    changes: impl Iterator<Item = &'a Change> + Clone,
    kept: &mut Alternatives,
) -> Node {
    let any_of = |(index, (AnyOf { all_ofs, span }, kept)): (u32, (&AnyOf, &mut Vec<u32>))| {
        let edited = changes.clone().filter_map(|change| match change {
            Change::RemoveMatch(at) | Change::ReplaceMatch(at, _) if at.any_of == index => Some(at.all_of),
            _ => None,
        });
        // One unedited alternative stays, or the AnyOf might go and so be true.
        let unedited = (0..all_ofs.len() as u32).find(|&at| edited.clone().all(|one| one != at));
        kept.extend(edited.chain(unedited));
        kept.sort();
        kept.dedup();
        AnyOf { all_ofs: kept.iter().map(|&at| all_ofs[at as usize].clone()).collect(), span: *span }
    };
    let any_ofs = (0..).zip(node.target.any_ofs.iter().zip(kept)).map(any_of).collect();
    let target = Target { any_ofs, span: node.target.span };
    Node {
        id: node.id.clone(),
        target,
        directives: node.directives.clone(),
        body: node.body.clone(),
        ..*node
    }
}

/// If `node` is [`thinned`], `kept` are the alternatives that it has.
fn with_changes<'a>(
    mut node: Node,
    changes: impl Iterator<Item = &'a Change> + Clone,
    kept: Option<&Alternatives>,
) -> Node {
    let placed = |at: &MatchAt| {
        let place =
            |kept: &Alternatives| kept[at.any_of as usize].partition_point(|&one| one < at.all_of) as u32;
        MatchAt { all_of: kept.map_or(at.all_of, place), ..*at }
    };
    let (mut matches_gone, mut directives_gone) = (Vec::new(), Vec::new());
    for change in changes.clone() {
        match (change, &mut node.body) {
            (Change::FlipEffect, Body::Rule(rule)) => rule.effect = !rule.effect,
            (Change::SetCondition(condition), Body::Rule(rule)) => {
                rule.condition = condition.as_deref().cloned()
            }
            (Change::SetAlgorithm(algorithm), Body::Group(group)) => group.algorithm = *algorithm,
            (Change::SetTarget(target), _) => node.target = (**target).clone(),
            (Change::RemoveMatch(at), _) => matches_gone.push(placed(at)),
            (Change::ReplaceMatch(at, test), _) => {
                let at = placed(at);
                node.target.any_ofs[at.any_of as usize].all_ofs[at.all_of as usize].matches
                    [at.index as usize] = (**test).clone();
            }
            (Change::RemoveDirective(index), _) => directives_gone.push(*index as usize),
            (Change::FlipDirective(index), _) => {
                let directive = &mut node.directives[*index as usize];
                directive.effect = !directive.effect;
            }
            _ => {}
        }
    }
    // Last first, so that the positions still to come stay valid.
    matches_gone.sort();
    for at in matches_gone.into_iter().rev() {
        node.target.any_ofs[at.any_of as usize].all_ofs[at.all_of as usize].matches.remove(at.index as usize);
    }
    node.target.any_ofs.retain_mut(|any_of| {
        any_of.all_ofs.retain(|all_of| !all_of.matches.is_empty());
        !any_of.all_ofs.is_empty()
    });
    directives_gone.sort();
    directives_gone.into_iter().rev().for_each(|index| drop(node.directives.remove(index)));
    for change in changes.clone() {
        if let Change::AddDirective(added) = change {
            let at = node.directives.partition_point(|directive| directive.kind <= added.kind);
            node.directives.insert(at, (**added).clone());
        }
    }
    if let Body::Rule(rule) = &mut node.body {
        rule.condition =
            rule.condition.take().map(|condition| edited_expr(&condition, None, changes).into_owned());
    }
    node
}

/// The condition, or the definition of the variable with this index, after `changes`.
pub fn edited_expr<'a, 'c>(
    top: &'a Expr,
    variable: Option<u32>,
    changes: impl Iterator<Item = &'c Change>,
) -> Cow<'a, Expr> {
    let parts: SmallVec<_, 2> = changes
        .filter_map(|change| match change {
            Change::ReplaceExpr(at, with) if at.variable == variable => Some((&at.path[..], Some(&**with))),
            Change::RemoveOperand(at) if at.variable == variable => Some((&at.path[..], None)),
            _ => None,
        })
        .collect();
    if parts.is_empty() {
        Cow::Borrowed(top)
    } else {
        replaced(top, &parts).map_or(Cow::Borrowed(top), Cow::Owned)
    }
}

/// `expr` with the part at each path replaced or dropped; none if `expr` itself is dropped.
pub fn replaced(expr: &Expr, parts: &[(&[u32], Option<&Expr>)]) -> Option<Expr> {
    if let Some((_, with)) = parts.iter().find(|(path, _)| path.is_empty()) {
        return with.cloned();
    }
    let (ExprKind::Apply(function, arguments), false) = (&expr.kind, parts.is_empty()) else {
        return Some(expr.clone());
    };
    let arguments = (0..).zip(arguments.iter()).filter_map(|(index, argument)| {
        let below = parts.iter().filter(|(path, _)| path[0] == index).map(|(path, with)| (&path[1..], *with));
        replaced(argument, &below.collect::<SmallVec<_, 2>>())
    });
    Some(Expr::apply(function.clone(), arguments))
}

/// Rewrites expressions so that they refer to a policy's variables as edited.
struct Redefinition {
    /// The edited definitions, not yet rewritten themselves.
    edited: Vec<(*const Variable, Expr)>,
    /// For each variable met so far, its new self if it changes.
    done: foldhash::HashMap<*const Variable, Option<Arc<Variable>>>,
}

impl Redefinition {
    fn of<'a>(owner: &Node, changes: impl Iterator<Item = &'a Change> + Clone) -> Option<Self> {
        let edited: Vec<_> = (0..)
            .zip(&owner.group()?.variables)
            .filter_map(|(index, variable)| {
                match edited_expr(variable.expr(), Some(index), changes.clone()) {
                    Cow::Owned(expr) => Some((Arc::as_ptr(variable), expr)),
                    Cow::Borrowed(_) => None,
                }
            })
            .collect();
        (!edited.is_empty()).then(|| Self { edited, done: foldhash::HashMap::default() })
    }

    fn node(&mut self, node: &Node) -> Option<Node> {
        node.expressions().find(|expr| self.expr(expr).is_some())?;
        let mut node = node.clone();
        let mut rewrite = |expr: &mut Expr| *expr = self.expr(expr).unwrap_or_else(|| expr.clone());
        if let Body::Rule(rule) = &mut node.body {
            rule.condition.iter_mut().for_each(&mut rewrite);
        }
        for directive in &mut node.directives {
            Arc::make_mut(&mut directive.assignments).iter_mut().for_each(|a| rewrite(&mut a.expr));
        }
        Some(node)
    }

    /// The new expression, if it changes.
    fn expr(&mut self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            ExprKind::Variable(variable) => Some(ExprKind::Variable(self.variable(variable)?).into()),
            ExprKind::Apply(function, arguments) => {
                let changed: Vec<_> = arguments.iter().map(|argument| self.expr(argument)).collect();
                changed.iter().any(Option::is_some).then(|| {
                    let both = changed.into_iter().zip(arguments.iter());
                    Expr::apply(function.clone(), both.map(|(new, old)| new.unwrap_or_else(|| old.clone())))
                })
            }
            _ => None,
        }
    }

    fn variable(&mut self, variable: &Arc<Variable>) -> Option<Arc<Variable>> {
        let address = Arc::as_ptr(variable);
        if let Some(done) = self.done.get(&address) {
            return done.clone();
        }
        let edited = self.edited.iter().find(|(known, _)| *known == address).map(|(_, expr)| expr.clone());
        let expr = self.expr(edited.as_ref().unwrap_or(variable.expr())).or(edited);
        let new = expr.map(|expr| Variable::new(variable.id.clone(), expr, variable.span));
        self.done.insert(address, new.clone());
        new
    }
}
