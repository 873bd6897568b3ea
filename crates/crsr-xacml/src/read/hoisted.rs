//! A `<Condition>` written on a `<Policy>`, as the ALFA language allows and XACML does not.
//!
//! It plainly limits every rule, and to pass over it would widen access. So the text is rewritten
//! to say that in XACML, line for line: the condition becomes a variable that each rule tests.

use std::ops::Range;

use super::dialect::is_applying_condition;
use crate::diagnostic::Result;
use crate::model::Node;
use crate::source::Source;
use crate::xml::{Cursor, Element};

/// The id of the variable that stands for a policy's condition.
pub(super) const VARIABLE: &str = "condition-of-the-policy";

type Splices = Vec<(Range<usize>, String)>;

/// `source`, which reads as `nodes`, with each policy's condition moved into its rules; none if none can be.
pub(crate) fn lowered(source: &Source, nodes: &[Node]) -> Option<Source> {
    let (mut cursor, top) = Cursor::open(source).ok()?;
    let mut ahead = cursor.clone();
    // What was put inside such a condition would be an argument of its function.
    if std::iter::from_fn(|| ahead.next_element().ok()?).any(|element| is_applying_condition(&element)) {
        return None;
    }
    // An `-unless-` algorithm decides even when no rule applies, so there the meaning is not plain.
    let always_decides =
        |node: &&Node| node.group().is_some_and(|group| group.algorithm.name().contains("-unless-"));
    let unclear: foldhash::HashSet<_> =
        nodes.iter().filter(always_decides).map(|node| node.span.range().start).collect();
    let (mut splices, mut next) = (Splices::new(), Some(top));
    while let Some(element) = next {
        if element.name == "Policy" && !unclear.contains(&element.start) {
            splices.extend(policy(&mut cursor).ok()?);
        }
        next = cursor.next_element().ok()?;
    }
    splices.sort_by_key(|(range, _)| range.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (range, with) in &splices {
        text.extend([&source.text()[copied..range.start], with]);
        copied = range.end;
    }
    let mut lowered = Source::new(source.path(), text + &source.text()[copied..]);
    lowered.saved = source.saved.clone();
    (copied > 0).then_some(lowered)
}

fn prefix(element: &Element<'_>) -> String {
    if element.prefix.is_empty() { String::new() } else { format!("{}:", element.prefix) }
}

/// Reads `element` to its end, and gives its end tag, unless it has none.
fn end_tag(cursor: &mut Cursor<'_>, element: &Element<'_>, depth: usize) -> Result<Option<Range<usize>>> {
    cursor.leave(depth)?;
    let inside = &cursor.source().text()[element.tag_end..cursor.position()];
    Ok(inside.rfind("</").map(|at| element.tag_end + at..cursor.position()))
}

fn policy(cursor: &mut Cursor<'_>) -> Result<Splices> {
    let (mut splices, mut conditions) = (Splices::new(), 0);
    while let Some(child) = cursor.child()? {
        if child.name == "Rule" {
            rule(cursor, &child, &mut splices)?;
        } else if let ("Condition", Some(end)) = (child.name, end_tag(cursor, &child, cursor.depth())?) {
            let name = format!("{}VariableDefinition", prefix(&child));
            splices
                .push((child.tag(), format!("<{name} VariableId=\"{VARIABLE}\"{}>", child.raw_attributes)));
            splices.push((end, format!("</{name}>")));
            conditions += 1;
        }
    }
    Ok(if conditions == 1 { splices } else { Splices::new() })
}

fn rule(cursor: &mut Cursor<'_>, element: &Element<'_>, splices: &mut Splices) -> Result<()> {
    let (x, depth) = (prefix(element), cursor.depth());
    let reference = format!("<{x}VariableReference VariableId=\"{VARIABLE}\"/>");
    let whole = format!("<{x}Condition>{reference}</{x}Condition>");
    while let Some(child) = cursor.child()? {
        match (child.name, end_tag(cursor, &child, depth + 1)?) {
            ("Description" | "Target", _) => continue,
            ("Condition", Some(end)) => {
                let and =
                    format!("<{x}Apply FunctionId=\"urn:oasis:names:tc:xacml:1.0:function:and\">{reference}");
                splices.extend([
                    (child.tag_end..child.tag_end, and),
                    (end.start..end.start, format!("</{x}Apply>")),
                ]);
            }
            ("Condition", None) => splices.push((child.tag(), whole)),
            _ => splices.push((child.start..child.start, whole)),
        }
        return cursor.leave(depth);
    }
    splices.push(match end_tag(cursor, element, depth)? {
        Some(end) => (end.start..end.start, whole),
        None => (element.tag_end - "/>".len()..element.tag_end, format!(">{whole}</{x}Rule>")),
    });
    Ok(())
}
