//! The operators and functions that run directly on values. What they do not cover goes to the library.

use std::cmp::Ordering;

use cel::common::ast::operators as op;
use smallvec::SmallVec;

use super::equality::{check_items, entry, equal, position};
use super::eval::{Evaluated, members};
use super::library::Function;
use crate::value::Value;

/// Items in a list, or bytes in a text, that `+` may make.
const MAX_LENGTH: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) enum Unary {
    Negate,
    Size,
    Set,
    Sum,
}

impl Unary {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            op::NEGATE => Self::Negate,
            "size" => Self::Size,
            "set" => Self::Set,
            "sum" => Self::Sum,
            _ => return None,
        })
    }

    pub fn apply(self, operand: &Value) -> Evaluated<Value> {
        Ok(match (self, operand) {
            (Self::Negate, _) => Function::operator(op::NEGATE).apply(std::slice::from_ref(operand))?,
            (Self::Size, Value::Text(text)) => Value::Int(text.chars().count() as i64),
            (Self::Size, Value::Map(map)) => Value::Int(map.size() as i64),
            (Self::Size, _) => Value::Int(members(operand)?.count() as i64),
            (Self::Set, _) => set(members(operand)?.collect())?,
            (Self::Sum, _) => {
                members(operand)?.try_fold(Value::Int(0), |sum, item| Binary::Add.apply(&sum, item))?
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Reachable,
    Without,
}

const BINARY: [(Binary, &str); 14] = [
    (Binary::Equal, op::EQUALS),
    (Binary::NotEqual, op::NOT_EQUALS),
    (Binary::Less, op::LESS),
    (Binary::AtMost, op::LESS_EQUALS),
    (Binary::Greater, op::GREATER),
    (Binary::AtLeast, op::GREATER_EQUALS),
    (Binary::In, op::IN),
    (Binary::Add, op::ADD),
    (Binary::Subtract, op::SUBSTRACT),
    (Binary::Multiply, op::MULTIPLY),
    (Binary::Divide, op::DIVIDE),
    (Binary::Remainder, op::MODULO),
    (Binary::Reachable, "reachable"),
    (Binary::Without, "without"),
];

impl Binary {
    pub fn named(name: &str) -> Option<Self> {
        BINARY.iter().find(|(_, known)| *known == name).map(|(binary, _)| *binary)
    }

    pub fn symbol(self) -> &'static str {
        BINARY[self as usize].1.trim_matches(['_', '@'])
    }

    pub fn compares(self) -> bool {
        self as usize <= Self::AtLeast as usize
    }

    pub fn apply(self, a: &Value, b: &Value) -> Evaluated<Value> {
        let ordered = |accepts: fn(Ordering) -> bool| match a.compare(b) {
            Some(order) => Ok(accepts(order)),
            None => Err(format!("{a} and {b} have no order")),
        };
        Ok(Value::Bool(match self {
            Self::Equal => equal(a, b)?,
            Self::NotEqual => !equal(a, b)?,
            Self::Less => ordered(Ordering::is_lt)?,
            Self::AtMost => ordered(Ordering::is_le)?,
            Self::Greater => ordered(Ordering::is_gt)?,
            Self::AtLeast => ordered(Ordering::is_ge)?,
            Self::In if let Value::Map(map) = b => entry(map, a)?.is_some(),
            Self::In => position(members(b)?, a)?.is_some(),
            Self::Reachable => return reachable(a, b),
            Self::Without => return without(a, b),
            _ => return self.arithmetic(a.plain(), b.plain()),
        }))
    }

    fn arithmetic(self, a: &Value, b: &Value) -> Evaluated<Value> {
        let exact = match (self, a, b) {
            (Self::Add, Value::List(a), Value::List(b)) => {
                return within_limit(a.len() + b.len()).map(|()| a.iter().chain(&**b).cloned().collect());
            }
            (Self::Add, Value::Text(a), Value::Text(b)) => {
                return within_limit(a.len() + b.len()).map(|()| Value::Text(a.clone() + b));
            }
            (Self::Add, Value::Int(a), Value::Int(b)) => a.checked_add(*b),
            (Self::Subtract, Value::Int(a), Value::Int(b)) => a.checked_sub(*b),
            (Self::Multiply, Value::Int(a), Value::Int(b)) => a.checked_mul(*b),
            (Self::Divide, Value::Int(a), Value::Int(b)) => a.checked_div(*b),
            (Self::Remainder, Value::Int(a), Value::Int(b)) => a.checked_rem(*b),
            // A table cannot say which type of number it means, so an int beside a double is one too.
            (_, Value::Double(_), Value::Int(b)) => return self.arithmetic(a, &(*b as f64).into()),
            (_, Value::Int(a), Value::Double(_)) => return self.arithmetic(&(*a as f64).into(), b),
            _ => None,
        };
        exact.map_or_else(
            || Function::operator(BINARY[self as usize].1).apply(&[a.clone(), b.clone()]),
            |int| Ok(Value::Int(int)),
        )
    }
}

fn within_limit(length: usize) -> Evaluated<()> {
    if length > MAX_LENGTH { Err(format!("the result is longer than {MAX_LENGTH}")) } else { Ok(()) }
}

fn set(mut items: SmallVec<&Value, 16>) -> Evaluated<Value> {
    items.sort_unstable();
    items.dedup();
    let set: Value = items.into_iter().cloned().collect();
    match set.items() {
        [Value::Text(_), .., Value::Text(_)] | [] | [_] => Ok(set),
        items => check_items(items, items).map(|()| set.clone()),
    }
}

/// The reflexive, transitive closure of `relation` from `starts`, as a set.
fn reachable(relation: &Value, starts: &Value) -> Evaluated<Value> {
    let Value::Map(relation) = relation else { return Err(format!("the relation {relation} is not a map")) };
    let mut reached: SmallVec<&Value, 16> = SmallVec::new();
    let mut waiting: SmallVec<&Value, 16> = starts.items().iter().collect();
    while let Some(next) = waiting.pop() {
        if let Err(at) = reached.binary_search(&next) {
            reached.insert(at, next);
            waiting.extend(entry(relation, next)?.map_or_default(Value::items));
        }
    }
    Ok(reached.into_iter().cloned().collect())
}

/// A list without an item, or a map without a key.
fn without(container: &Value, unwanted: &Value) -> Evaluated<Value> {
    let is_kept = |member: &Value| equal(member, unwanted).map(|is_equal| !is_equal);
    match container {
        Value::Map(map)
            if matches!(unwanted, Value::Text(_) | Value::Int(_)) && map.has_only_keys_like(unwanted) =>
        {
            Ok(Value::Map(map.without(unwanted)))
        }
        Value::Map(map) => filter(map.entries(), |(key, _)| is_kept(key)).map(Value::Map),
        Value::List(items) => filter(items, is_kept),
        _ => Err(format!("{container} is not a list or a map")),
    }
}

fn filter<T: Clone, C: FromIterator<T>>(all: &[T], is_kept: impl Fn(&T) -> Evaluated<bool>) -> Evaluated<C> {
    all.iter().filter_map(|one| is_kept(one).map(|keep| keep.then(|| one.clone())).transpose()).collect()
}
