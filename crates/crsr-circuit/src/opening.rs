//! The *opening* of an obligation or advice: how all that it can return starts, when written out.
//!
//! Written out, it is its kind and id and then its assignments, those that are mostly constants first.
//! The opening goes as far as the first value that is computed. No edit to a variable changes it.

use std::sync::Arc;

use crsr_xacml::Value;
use crsr_xacml::function::Operation;
use crsr_xacml::model::{Assignment, Directive, DirectiveKind, Expr, ExprKind};
use crsr_xacml::value::Key;
use foldhash::HashMap;
use itertools::Itertools;

use crate::classes::DirectiveClass;

/// No text has this byte.
const END: u8 = 0xFF;

/// For the assignments of one kind, directive id and attribute id, how little is known of their values.
pub(crate) struct Openings(HashMap<(DirectiveKind, Arc<str>, Arc<str>), usize>);

pub(crate) fn literal(expr: &Expr) -> Option<&Value> {
    if let ExprKind::Value(value) = &expr.kind { Some(value) } else { None }
}

/// What a concatenation surely starts with, if it starts with constants.
fn lead(expr: &Expr) -> Option<String> {
    let first = expr
        .arguments()
        .first()
        .filter(|_| expr.function().is_some_and(|one| one.operation() == Operation::Concatenate))?;
    if literal(first).is_none() {
        return lead(first);
    }
    let joined = Value::from(&*expr.arguments().iter().map_while(|one| literal(one)?.as_text()).join(""));
    // The result is in Normalization Form C, so what comes next may change a letter or an accent before it.
    let text = joined.as_text()?.trim_end_matches(|last: char| !last.is_ascii());
    Some(
        text.strip_suffix(|last: char| last.is_alphabetic() || "<=>".contains(last))
            .unwrap_or(text)
            .to_owned(),
    )
}

impl Openings {
    pub fn new<'d>(directives: impl Iterator<Item = &'d Directive>) -> Self {
        let mut unknown = HashMap::default();
        for Directive { kind, id, assignments, .. } in directives {
            for computed in assignments.iter().filter(|one| literal(&one.expr).is_none()) {
                let weight = if lead(&computed.expr).is_some() { 1 } else { 2 };
                *unknown.entry((*kind, id.clone(), computed.id.clone())).or_default() += weight;
            }
        }
        Self(unknown)
    }

    pub fn of(&self, DirectiveClass { kind, id, assignments }: &DirectiveClass) -> Vec<u8> {
        let rank = |one: &Assignment| self.0.get(&(*kind, id.clone(), one.id.clone()));
        let sorted =
            assignments.iter().sorted_by_key(|one| (rank(one), &one.id, literal(&one.expr).map(Value::key)));
        let mut opening = [&[*kind as u8], id.as_bytes(), &[END]].concat();
        // A computed value sorts first among its namesakes, whose order it leaves unknown.
        for Assignment { id, expr, .. } in sorted {
            let mut add = |value: &[u8]| opening.extend([id.as_bytes(), &[END], value].concat());
            match literal(expr).map(Value::key) {
                Some(Key::Bytes(bytes)) => add(bytes),
                Some(Key::Number(number)) => add(&number.to_be_bytes()),
                None => {
                    let is_only = assignments.iter().filter(|other| other.id == *id).count() == 1;
                    lead(expr).filter(|_| is_only).inspect(|lead| add(lead.as_bytes()));
                    return opening;
                }
            }
            opening.push(END);
        }
        opening.push(END);
        opening
    }
}
