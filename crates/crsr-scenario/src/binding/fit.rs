//! Whether an operation's signature fits a contract's, and which input is which.

use crsr_xacml::suite::fold_name;
use heck::ToSnakeCase;
use itertools::Itertools;

use super::description::{Input, Offer};
use crate::contract::Signature;
use crate::model::{Parameter, Type};
use crate::value::Value;

/// With more inputs than this left to pair by type, no pairing is tried.
const MAX_UNNAMED: usize = 7;

/// How a contract's inputs go with an operation's.
pub(super) enum Pairing {
    Impossible,
    /// For each input of the contract, that of the operation.
    Only(Vec<usize>),
    Several,
}

/// `isFull`, `is_full` and `IsFull` all give `is` and `full`.
pub(super) fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split('_').map(str::to_owned).collect()
}

/// The type as a schema can state it.
fn outline(kind: &Type) -> Type {
    match kind {
        Type::Range(..) => Type::Int,
        Type::Date => Type::String,
        Type::Record(_) => Type::Map,
        Type::List(_) => Type::List(Type::Any.into()),
        Type::OneOf(members) if members.iter().all(|member| matches!(member, Value::Text(_))) => Type::String,
        Type::OneOf(members) if members.iter().all(|member| matches!(member, Value::Int(_))) => Type::Int,
        Type::OneOf(_) => Type::Any,
        _ => kind.clone(),
    }
}

fn types_fit(a: &Type, b: &Type) -> bool {
    match (outline(a), outline(b)) {
        (Type::Any, _) | (_, Type::Any) | (Type::Int, Type::Double) | (Type::Double, Type::Int) => true,
        (a, b) => a == b,
    }
}

/// Which of `names` is `field`: the one of its name, or for the instance the only one that names a handle.
fn named(signature: &Signature, field: &Parameter, names: &[&str]) -> Option<usize> {
    let is_handle =
        |name: &&str| words(name).last().is_some_and(|word| ["id", "handle", "instance"].contains(&&**word));
    let handle = || names.iter().positions(is_handle).exactly_one().ok();
    let is_instance = signature.instance.as_ref() == Some(&field.name);
    names
        .iter()
        .position(|name| fold_name(name) == fold_name(&field.name))
        .or_else(|| handle().filter(|_| is_instance))
}

/// The field of a result that holds an output. A plain value may come wrapped in an object of one field.
pub(super) fn field_of(signature: &Signature, output: &Parameter, names: &[&str]) -> Option<usize> {
    let is_wrapped = names.len() == 1 && signature.outputs.len() == 1 && outline(&output.kind) != Type::Map;
    named(signature, output, names).or(is_wrapped.then_some(0))
}

pub(super) fn outputs_fit(signature: &Signature, offer: &Offer) -> bool {
    let fields = if let Some(Type::Record(fields)) = &offer.output { &fields[..] } else { &[] };
    let names = fields.iter().map(|(name, _)| name.label()).collect_vec();
    let names = names.iter().map(|name| &**name).collect_vec();
    signature.outputs.iter().all(|output| match (field_of(signature, output, &names), &offer.output) {
        (Some(field), _) => types_fit(&output.kind, &fields[field].1),
        (None, Some(whole)) if signature.outputs.len() == 1 => types_fit(&output.kind, whole),
        (None, whole) => matches!(whole, Some(Type::Any | Type::Map)),
    })
}

/// Completes `chosen`, by name and then by type. Every required input must get a value.
pub(super) fn pair(signature: &Signature, offer: &Offer, mut chosen: Vec<Option<usize>>) -> Pairing {
    let names = offer.inputs.iter().map(|input| input.name.as_str()).collect_vec();
    let fits = |own: usize, theirs: usize| types_fit(&signature.inputs[own].kind, &offer.inputs[theirs].kind);
    for (own, input) in signature.inputs.iter().enumerate() {
        let found = named(signature, input, &names).filter(|&theirs| !chosen.contains(&Some(theirs)));
        if chosen[own].is_none() && found.is_some_and(|theirs| !fits(own, theirs)) {
            return Pairing::Impossible;
        }
        chosen[own] = chosen[own].or(found);
    }
    let unpaired = chosen.iter().positions(Option::is_none).collect_vec();
    let free = (0..names.len()).filter(|&theirs| !chosen.contains(&Some(theirs))).collect_vec();
    let is_required = |theirs: &&usize| matches!(offer.inputs[**theirs], Input { is_required: true, .. });
    let required = free.iter().filter(is_required).count();
    if !(required..=free.len()).contains(&unpaired.len()) {
        return Pairing::Impossible;
    }
    let free =
        free.iter().filter(|theirs| required < unpaired.len() || is_required(theirs)).copied().collect_vec();
    if free.len() > MAX_UNNAMED {
        return Pairing::Several;
    }
    let orders = free.into_iter().permutations(unpaired.len()).filter(|order| {
        order.iter().filter(is_required).count() == required
            && unpaired.iter().zip(order).all(|(&own, &theirs)| fits(own, theirs))
    });
    match orders.at_most_one() {
        Ok(Some(order)) => {
            unpaired.iter().zip(order).for_each(|(&own, theirs)| chosen[own] = Some(theirs));
            Pairing::Only(chosen.into_iter().flatten().collect())
        }
        Ok(None) => Pairing::Impossible,
        Err(_) => Pairing::Several,
    }
}
