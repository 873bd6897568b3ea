//! The functions that take or give bags. Here a single value is a bag of one.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{Function, Operation};
use crate::eval::Values;
use crate::response::Status;
use crate::value::{Key, Value};

/// Up to this size a scan is quicker than hashing.
const SMALL_BAG: usize = 16;

/// A test for membership of `bag`, for `queries` values, in time linear in the two.
fn membership(bag: &[Value], queries: usize) -> impl Fn(&Value) -> bool {
    let keys: Option<HashSet<Key<'_>>> =
        (bag.len().min(queries) > SMALL_BAG).then(|| bag.iter().map(Value::key).collect());
    move |value| match &keys {
        Some(keys) => keys.contains(&value.key()),
        None => bag.iter().any(|member| member.key() == value.key()),
    }
}

fn distinct<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    let mut seen = HashSet::default();
    values.filter(|value| seen.insert(value.key())).cloned().collect()
}

pub(crate) fn apply<'a>(function: &Function, arguments: &mut [Values<'a>]) -> Result<Values<'a>, Status> {
    let subset = |a: &[Value], b: &[Value]| a.iter().all(membership(b, a.len()));
    let boolean = |value| Values::One(Value::Boolean(value));
    let bag = |values| Values::Many(Cow::Owned(values));
    Ok(match (function.operation(), arguments) {
        (Operation::OneAndOnly, [only]) if only.len() == 1 => std::mem::replace(only, bag(Vec::new())),
        (Operation::OneAndOnly, [other]) => {
            return Err(Status::processing(format!("{function} was given {} values", other.len())));
        }
        (Operation::BagSize, [values]) => Values::One(Value::Integer(values.len() as i128)),
        (Operation::IsIn | Operation::AtLeastOneMemberOf, [a, b]) => {
            boolean(a.iter().any(membership(b, a.len())))
        }
        (Operation::Subset, [a, b]) => boolean(subset(a, b)),
        (Operation::SetEquals, [a, b]) => boolean(subset(a, b) && subset(b, a)),
        (Operation::Bag, all) => bag(all.iter().flat_map(|one| one.iter().cloned()).collect()),
        (Operation::Union, all) => bag(distinct(all.iter().flat_map(|values| values.iter()))),
        (Operation::Intersection, [a, b]) => {
            let in_b = membership(b, a.len());
            bag(distinct(a.iter().filter(|value| in_b(value))))
        }
        (Operation::Custom, all) => {
            bag(function.call_custom(&all.iter().map(|values| &**values).collect::<Vec<_>>())?)
        }
        (_, all) => {
            let singles: Option<smallvec::SmallVec<&Value, 4>> =
                all.iter().map(|values| values.first()).collect();
            Values::One(function.call(&singles.ok_or_else(|| function.misapplied())?)?)
        }
    })
}
