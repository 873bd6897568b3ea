//! A mutant's fault in one line, in the words of the policy's author. Made only when asked for.

use std::fmt::{self, Display, Write};

use crsr_xacml::Policy;
use crsr_xacml::edit::{Change, Edit, ExprAt, Piece};
use crsr_xacml::model::{AnyOf, AttributeUse, Expr, ExprKind, Match, MatchAt, Node, NodeId, Target};
use crsr_xacml::names::{last_part, short_category};
use itertools::Itertools;

use crate::walk::application;
use crate::{Mutant, Operator};

/// The most characters shown of one expression, value or list.
const MAX_SHOWN: usize = 120;

/// The start of what `item` displays, on one line. The rest is never formatted, so a wide list costs little.
fn brief(item: impl Display) -> String {
    struct Start(String);
    impl Write for Start {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            // A character takes four bytes at most, so this is room for more than are shown.
            let kept = text.ceil_char_boundary((4 * MAX_SHOWN + 1).saturating_sub(self.0.len()));
            self.0.push_str(&text[..kept]);
            if kept < text.len() { Err(fmt::Error) } else { Ok(()) }
        }
    }
    let mut start = Start(String::with_capacity(MAX_SHOWN));
    let _cut_short = write!(start, "{item}");
    let Start(mut line) = start;
    if let Some((end, _)) = line.char_indices().take_while(|_| line.len() > MAX_SHOWN).nth(MAX_SHOWN) {
        line.replace_range(end.., "…");
    }
    let is_printable = line.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte));
    if is_printable { line } else { line.replace(char::is_control, " ") }
}

/// `Rule nurses-read`, with the last part of a long identifier.
fn named(node: &Node) -> String {
    brief(format_args!("{} {}", node.element(), last_part(&node.id)))
}

pub(crate) fn change(policy: &Policy, mutant: &Mutant) -> String {
    let one = |edit: &Edit| match edit {
        Edit::FlipAllEffects => "every effect is flipped".to_owned(),
        Edit::Node(id, change) => of_node(policy, mutant, *id, change),
    };
    match (mutant.operator, mutant.edits()) {
        (Operator::Cr, [all]) => one(all),
        (Operator::Cr, [all, Edit::Node(id, Change::FlipEffect)]) => {
            format!("{} but that of {}", one(all), named(policy.node(*id)))
        }
        (Operator::Cr, [all, further]) => format!("{}, and {}", one(all), one(further)),
        (Operator::Cr, [all, further @ ..]) => format!("{}, and then {} more bits", one(all), further.len()),
        (Operator::Sr, [Edit::Node(a, _), Edit::Node(b, _), further @ ..]) => {
            let further = further.first().map(|edit| format!(", and {}", one(edit))).unwrap_or_default();
            format!("{} and {} exchange effects{further}", named(policy.node(*a)), named(policy.node(*b)))
        }
        (_, edits) => edits.first().map(one).unwrap_or_default(),
    }
}

fn of_node(policy: &Policy, mutant: &Mutant, id: NodeId, change: &Change) -> String {
    let node = policy.node(id);
    let described = match change {
        Change::FlipEffect => {
            node.rule().map(|rule| format!("the effect {} becomes {}", rule.effect, !rule.effect))
        }
        Change::SetAlgorithm(new) => node.group().map(|group| format!("{} becomes {new}", group.algorithm)),
        Change::SetChildren(pieces) => of_children(policy, mutant, node, pieces),
        Change::SetTarget(new) => of_target(mutant, &node.target, new),
        Change::RemoveMatch(at) => Some(of_removal(mutant.operator, &node.target, *at)),
        Change::ReplaceMatch(at, new) => Some(of_match(node.target.at(*at), new)),
        Change::SetCondition(None) => Some("the condition is always true".to_owned()),
        Change::SetCondition(Some(_)) => Some("the condition is never true".to_owned()),
        Change::ReplaceExpr(at, new) => {
            of_expr(mutant.operator, node, at, new).map(|change| change + &in_variable(node, at))
        }
        Change::RemoveOperand(at) => {
            at.find(node).zip(above(node, at).and_then(application)).map(|(operand, (function, _))| {
                format!("`{function}` loses {}{}", brief(operand), in_variable(node, at))
            })
        }
        Change::AddDirective(added) => Some(format!("the {} {} is added", added.kind, brief(&added.id))),
        Change::RemoveDirective(index) | Change::FlipDirective(index) => {
            let directive = &node.directives[*index as usize];
            let (kind, name, effect) = (directive.kind, brief(last_part(&directive.id)), directive.effect);
            Some(match change {
                Change::RemoveDirective(_) => format!("the {kind} {name} is removed"),
                _ => format!("the {kind} {name} goes with {} instead of {effect}", !effect),
            })
        }
    };
    described.unwrap_or_else(|| mutant.operator.description().to_owned())
}

fn of_children(policy: &Policy, mutant: &Mutant, parent: &Node, pieces: &[Piece]) -> Option<String> {
    let own = policy.node(mutant.node);
    let child = |at: u32| named(policy.node(parent.children()[at as usize].node));
    // The first child that is out of place, and the one whose place it has.
    let moved = || {
        let mut expected = 0;
        pieces.iter().find_map(|piece| match piece {
            Piece::Keep(range) if range.start != expected => Some((child(range.start), child(expected))),
            Piece::Keep(range) => {
                expected = range.end;
                None
            }
            Piece::New(_) => None,
        })
    };
    match mutant.operator {
        Operator::Rer => Some("the rule is removed".to_owned()),
        Operator::Rep => Some(format!("{} is removed from {}", named(own), named(parent))),
        Operator::Cpo | Operator::Cro => {
            moved().map(|(later, first)| format!("{first} and {later} change places"))
        }
        Operator::Fpr | Operator::Fdr => {
            moved().map(|(later, first)| format!("{later} moves before {first}"))
        }
        _ => {
            let copy = pieces
                .iter()
                .find_map(|piece| if let Piece::New(rule) = piece { Some(rule) } else { None })?;
            let mut tests = own.target.matches().zip(copy.target.matches());
            Some(match tests.find(|((_, old), (_, new))| old != new) {
                Some((_, (_, new))) => format!("a copy of the rule is added for {}", brief(new)),
                None => {
                    format!("a copy of the rule with the effect {} is added before it", copy.rule()?.effect)
                }
            })
        }
    }
}

fn of_target(mutant: &Mutant, old: &Target, new: &Target) -> Option<String> {
    let regrouped = |separator| {
        let AnyOf { all_ofs, .. } = new.any_ofs.iter().find(|any_of| any_of.span == mutant.span)?;
        Some(brief(all_ofs.iter().flat_map(|all_of| &all_of.matches).format(separator)))
    };
    Some(match mutant.operator {
        Operator::Ota => format!("alternatives are all required: {}", regrouped(" and ")?),
        Operator::Ato if new.any_ofs.len() < old.any_ofs.len() => {
            format!("two AnyOfs become one, so either is enough: {}", regrouped(", ")?)
        }
        Operator::Ato => format!("any one Match is enough: {}", regrouped(" or ")?),
        _ if new.any_ofs.is_empty() => "the target matches every request".to_owned(),
        _ => "the target matches no request".to_owned(),
    })
}

fn of_removal(operator: Operator, target: &Target, at: MatchAt) -> String {
    let all_ofs = &target.any_ofs[at.any_of as usize].all_ofs;
    let tests = &all_ofs[at.all_of as usize].matches;
    if all_ofs.len() > 1 && (tests.len() == 1 || operator == Operator::Ral) {
        format!("the target no longer accepts {}", brief(tests.iter().format(" and ")))
    } else {
        format!("the target no longer requires {}", brief(target.at(at)))
    }
}

fn of_match(old: &Match, new: &Match) -> String {
    if old.attribute != new.attribute {
        of_attribute(&old.attribute, &new.attribute)
    } else if old.function != new.function {
        format!("{} becomes {} in {}", old.function, new.function, brief(old))
    } else {
        format!("{} becomes {} in {}", brief(old.value.quoted()), brief(new.value.quoted()), brief(old))
    }
}

fn of_attribute(old: &AttributeUse, new: &AttributeUse) -> String {
    let name = brief(&old.attribute);
    match new.must_be_present {
        _ if old.attribute != new.attribute => {
            format!("{name} is looked up in the category {}", short_category(new.attribute.name.category()))
        }
        true => format!("a missing {name} becomes an error (MustBePresent)"),
        false => format!("a missing {name} is no longer an error (MustBePresent)"),
    }
}

fn above<'p>(node: &'p Node, at: &ExprAt) -> Option<&'p Expr> {
    ExprAt { variable: at.variable, path: at.path.split_last()?.1.into() }.find(node)
}

fn in_variable(node: &Node, at: &ExprAt) -> String {
    let variable = at.variable.and_then(|index| node.group()?.variables.get(index as usize));
    variable.map(|variable| format!(", in ${}", brief(&variable.id))).unwrap_or_default()
}

fn of_expr(operator: Operator, node: &Node, at: &ExprAt, new: &Expr) -> Option<String> {
    let old = at.find(node)?;
    Some(match (operator, &old.kind, &new.kind) {
        (Operator::Anf, ..) => format!("`not` is added to {}", brief(old)),
        (Operator::Rnf, ..) => format!("`not` is removed from {}", brief(new)),
        (Operator::Ruf, ..) => format!("any of several values will do in {}", brief(old)),
        (Operator::Auf, ..) => format!("there must be exactly one value in {}", brief(old)),
        (_, ExprKind::Attribute(old), ExprKind::Attribute(new)) => of_attribute(old, new),
        (_, ExprKind::Apply(was, _), ExprKind::Apply(now, _)) => {
            format!("`{was}` becomes `{now}` in {}", brief(old))
        }
        _ => format!("{} becomes {} in {}", brief(old), brief(new), brief(above(node, at)?)),
    })
}
