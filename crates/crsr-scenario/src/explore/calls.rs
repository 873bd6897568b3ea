//! Every call that could be tried in a state, in the order of the model's file.

use crsr_xacml::{Diagnostic, Result};

use crate::expr::Env;
use crate::model::{Call, Model, Operation, Parameter, State};
use crate::value::Value;

/// The most combinations of listed inputs that one operation may have.
const MAX_COMBINATIONS: usize = 10_000_000;

pub(super) struct Calls<'m> {
    model: &'m Model,
    /// For each input of each operation, its values; none if they depend on the state.
    listed: Vec<Vec<Option<Vec<Value>>>>,
}

fn unlisted(input: &Parameter) -> Diagnostic {
    let message =
        format!("a search cannot try every value of `{}`, whose type is {}", input.name, input.kind);
    input
        .at
        .error("unbounded-input", message)
        .with_help("give it a list of values, a range such as 1..9, or an expression that gives a list")
}

/// An operation that is only constrained has no one next state.
fn require_determined(operation: &Operation) -> Result<()> {
    let uses_outputs = operation.effect.is_some() || !operation.post.is_empty();
    let missing = match (&operation.effect, &operation.modifies) {
        (None, Some(parts)) if !parts.is_empty() => "effect",
        _ if uses_outputs && operation.returns.len() < operation.outputs.len() => "returns",
        _ => return Ok(()),
    };
    let message = format!("a search cannot tell what {} does without its `{missing}`", operation.name);
    Err(operation.at.error("undetermined-operation", message).with_help(format!("add `{missing}`")))
}

fn list_inputs(operation: &Operation) -> Result<Vec<Option<Vec<Value>>>> {
    require_determined(operation)?;
    let list = |input: &Parameter| match input.among {
        Some(_) => Ok(None),
        None => input.kind.values().map(Some).ok_or_else(|| unlisted(input)),
    };
    let listed: Vec<_> = operation.inputs.iter().map(list).collect::<Result<_>>()?;
    if listed.iter().flatten().map(Vec::len).fold(1, usize::saturating_mul) > MAX_COMBINATIONS {
        let message = format!("{} has more than {MAX_COMBINATIONS} combinations of inputs", operation.name);
        return Err(operation.at.error("too-large", message).with_help("give its inputs fewer values"));
    }
    Ok(listed)
}

impl<'m> Calls<'m> {
    pub fn new(model: &'m Model) -> Result<Self> {
        if model.modelled().is_empty() {
            let error = model.document.at.error("nothing-to-run", "the model has no operations to search");
            return Err(error.with_help("add `operations`; contracts are checked by `crsr monitor`"));
        }
        Ok(Self { model, listed: model.modelled().iter().map(list_inputs).collect::<Result<_>>()? })
    }

    /// Shows `visit` each call, with the index of its actor among the operation's.
    pub fn each(&self, state: &State, visit: &mut impl FnMut(usize, &Call) -> Result<()>) -> Result<()> {
        let mut call = Call { operation: 0, frame: Vec::new() };
        for (index, operation) in self.model.modelled().iter().enumerate() {
            for (position, actor) in operation.actors.iter().enumerate() {
                call.operation = index;
                call.frame.push(actor.clone());
                self.complete(state, &mut call, &mut |call| visit(position, call))?;
                call.frame.pop();
            }
        }
        Ok(())
    }

    fn complete(
        &self,
        state: &State,
        call: &mut Call,
        visit: &mut impl FnMut(&Call) -> Result<()>,
    ) -> Result<()> {
        let position = call.frame.len() - 1;
        let Some(listed) = self.listed[call.operation].get(position) else { return visit(call) };
        let computed = match listed {
            Some(_) => None,
            None => {
                self.model.operations[call.operation].inputs[position].values(Env::new(state, &call.frame))?
            }
        };
        for value in listed.as_deref().or(computed.as_deref()).unwrap_or_default() {
            call.frame.push(value.clone());
            self.complete(state, call, visit)?;
            call.frame.pop();
        }
        Ok(())
    }
}
