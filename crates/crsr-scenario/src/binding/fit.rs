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

/// Whether a result's only field may be taken for the only output, though its name is another.
fn may_wrap(signature: &Signature, output: &Parameter, field: &str) -> bool {
    let is_like = |word: &String| {
        ["value", "result", "data", "ok", "success"].contains(&&**word)
            || word != "is" && [&signature.name, &output.name].iter().any(|own| words(own).contains(word))
    };
    match outline(&output.kind) {
        Type::Map => false,
        // `denied` has the type of `allowed`.
        Type::Bool => words(field).iter().any(is_like),
        _ => !["error", "errors"].contains(&&*fold_name(field)),
    }
}

/// The field of a result that holds an output. A plain value may come wrapped in an object of one field.
pub(super) fn field_of(signature: &Signature, output: &Parameter, names: &[&str]) -> Option<usize> {
    let is_wrapped =
        signature.outputs.len() == 1 && matches!(names, [only] if may_wrap(signature, output, only));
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
        let is_unsent = || offer.unsent.iter().any(|name| fold_name(name) == fold_name(&input.name));
        if chosen[own].is_none() && found.map_or_else(is_unsent, |theirs| !fits(own, theirs)) {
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

#[cfg(test)]
mod tests {
    use crsr_xacml::Source;
    use serde_json::json;

    use super::*;
    use crate::binding::description::from_open_api;
    use crate::model::Model;
    use crate::policies::Policies;
    use crate::yaml::Node;

    fn model(responsibility: &str) -> Model {
        let text = format!("{{model: m, contracts: {{C: {{responsibilities: {{{responsibility}}}}}}}}}");
        let document = Node::parse(Source::new("m.yaml", text.as_str())).unwrap();
        Model::build(document, Policies::new(None, Default::default()).unwrap()).unwrap()
    }

    #[test]
    fn a_lone_field_is_not_taken_for_its_opposite_nor_an_error_for_an_answer() {
        let fits = |responsibility, field| {
            let model = model(responsibility);
            let signature = &model.contracts.all[0].responsibilities[0].signature;
            field_of(signature, &signature.outputs[0], &[field]).is_some()
        };
        let fields = ["is_denied", "mayRead", "result"];
        assert_eq!(fields.map(|field| fits("IsReadAllowed: {out: {yes: bool}}", field)), [false, true, true]);
        assert_eq!(["Error", "name"].map(|field| fits("Get: {out: {role: string}}", field)), [false, true]);
    }

    #[test]
    fn an_input_that_belongs_in_a_header_is_not_sent_as_another_parameter() {
        let parameters = json!([{"name": "Tenant", "in": "header"}, {"name": "sort", "in": "query"}]);
        let offers =
            from_open_api(&json!({"openapi": "3", "paths": {"/": {"get": {"parameters": parameters}}}}))
                .unwrap();
        let is_paired = |input: &str| {
            let model = model(&format!("Read: {{in: {{{input}: string}}}}"));
            let signature = &model.contracts.all[0].responsibilities[0].signature;
            matches!(pair(signature, &offers[0], vec![None]), Pairing::Only(_))
        };
        assert_eq!(["tenant", "order"].map(is_paired), [false, true]);
    }
}
