//! Running implementations, and which of their operations each name in a contract stands for.
//!
//! Only a caller makes an [`Implementation`]; no model, suite or bindings file can start a process or
//! name an address. A name is bound only where one operation fits it; anything else is an error.

mod description;
mod file;
mod fit;
mod infer;
mod process;
mod service;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crsr_xacml::{Diagnostic, Result};
use description::Offer;
use infer::{Inference, Need};
use itertools::Itertools;
use serde_json::Value as Json;

use crate::adapter::Http;
use crate::contract::{Contracts, Signature};
use crate::lock;
use crate::model::{Model, Parameter, Type};
use crate::value::Value;

/// The code of an error after which a process, and all that it held, is gone.
pub(crate) const LOST: &str = "implementation-lost";

enum Transport {
    Process(Mutex<process::Process>),
    Service(Box<service::Service>),
}

/// A program or service that has described itself.
pub struct Implementation {
    name: String,
    transport: Transport,
    offers: Vec<Offer>,
}

/// Some of what a peer sent, for a message.
fn excerpt(text: &str) -> String {
    text.trim().chars().take(300).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// A peer's answer that cannot be used.
fn garbage(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("implementation-garbage", message)
}

/// A peer's own word that it failed.
fn failed(cause: &str) -> Diagnostic {
    Diagnostic::error("implementation-failed", format!("failed with {cause}"))
}

/// Says who failed at what.
fn blame(error: &Diagnostic, name: &str, during: &str) -> Diagnostic {
    let blamed = Diagnostic::error(error.code(), format!("`{name}` {} (on {during})", error.message()));
    error.help().into_iter().fold(blamed, Diagnostic::with_help)
}

impl Implementation {
    /// Has the shell start `command`, which speaks JSON-RPC 2.0, one message a line, and answers `rpc.discover`.
    pub fn process(name: &str, command: &str, timeout: Duration) -> Result<Self> {
        let mut process = process::Process::new(command, timeout);
        let document = process.call("rpc.discover", Json::Array(Vec::new()));
        let offers = document.and_then(|document| description::from_open_rpc(&document));
        let offers = offers.map_err(|error| blame(&error, name, "rpc.discover"))?;
        Ok(Self { name: name.to_owned(), transport: Transport::Process(process.into()), offers })
    }

    /// Reads the OpenAPI description at the URL of `http`, or at `openapi.json` under it.
    pub fn service(name: &str, http: Http, timeout: Duration) -> Result<Self> {
        let (service, offers) =
            service::Service::open(http, timeout).map_err(|error| blame(&error, name, "its description"))?;
        Ok(Self { name: name.to_owned(), transport: Transport::Service(service.into()), offers })
    }

    /// `arguments` has a place for each input of the offer.
    fn call(&self, offer: &Offer, arguments: Vec<Option<Json>>) -> Result<Json> {
        match &self.transport {
            Transport::Process(process) => {
                lock(process).call(&offer.name, process::parameters(offer, arguments))
            }
            Transport::Service(service) => service.call(offer, arguments),
        }
    }
}

/// Where a binding comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The bindings file has it.
    File,
    /// The names say the same, and the signatures fit.
    Name,
    /// Neither side has another with that signature left.
    Signature,
}

/// A name in a contract, and the operation that it stands for.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Binding {
    /// The contract's name for it.
    pub name: Arc<str>,
    /// The implementation's.
    pub operation: String,
    /// Where this comes from.
    pub by: Basis,
    #[serde(skip)]
    offer: usize,
    /// For each input of the contract, that of the offer.
    #[serde(skip)]
    inputs: Vec<usize>,
}

/// An implementation with a binding for every name that needs one.
#[derive(Clone)]
pub struct Bound {
    implementation: Arc<Implementation>,
    bindings: Vec<Binding>,
}

/// What `contracts` ask of an implementation, or with `is_supplied` of the user's checks. A name is bound once.
fn needs(contracts: &Contracts, is_supplied: bool) -> Result<Vec<Need<'_>>> {
    let mut needs = Vec::<Need<'_>>::new();
    for contract in &contracts.all {
        let questions = contract.questions.iter().filter(|question| question.is_supplied == is_supplied);
        let duties = contract.responsibilities.iter().filter(|_| !is_supplied);
        let signatures = duties.map(|duty| (&duty.signature, false));
        for (signature, is_question) in signatures.chain(questions.map(|asked| (&asked.signature, true))) {
            let shape = |signature: &Signature| {
                [&signature.inputs, &signature.outputs].map(|side| {
                    side.iter().map(|field| (field.name.clone(), field.kind.clone())).collect_vec()
                })
            };
            match needs.iter().find(|need| need.signature.name == signature.name) {
                None => needs.push(Need { signature, is_question, contract: &contract.name }),
                Some(first) if shape(first.signature) == shape(signature) => {}
                Some(first) => {
                    let message = format!("`{}` has another signature in {}", signature.name, first.contract);
                    let error = signature.at.error("duplicate-name", message);
                    return Err(error.with_help("rename one of them"));
                }
            }
        }
    }
    Ok(needs)
}

impl Bound {
    /// Binds the contracts of `model`. What `file` has is kept, and what is inferred is added to it.
    pub fn new(model: &Model, implementation: Arc<Implementation>, file: Option<&Path>) -> Result<Self> {
        let needs = needs(&model.contracts, false)?;
        if needs.is_empty() {
            let error =
                model.document.at.error("no-contracts", "there is no contract to bind an implementation to");
            return Err(error.with_help("add `contracts` to the model"));
        }
        let mut inference = Inference::new(&needs, &implementation.offers);
        let kept = file.map(|path| file::read(path, &mut inference)).transpose()?;
        inference.infer();
        file.zip(kept).map(|(path, kept)| file::add(path, &kept, &inference)).transpose()?;
        let bindings = inference.finish(&implementation.name, file)?;
        Ok(Self { implementation, bindings })
    }

    /// Binds the functions under `checks`, if there are any.
    pub(crate) fn to_checks(
        contracts: &Contracts,
        checks: Option<&Arc<Implementation>>,
    ) -> Result<Option<Self>> {
        let needs = needs(contracts, true)?;
        let Some(Need { signature, .. }) = needs.first() else { return Ok(None) };
        let implementation = checks.ok_or_else(|| {
            let error = signature
                .at
                .error("missing-checks", format!("nothing supplies the check `{}`", signature.name));
            error.with_help("name the program that does with --checks")
        })?;
        let mut inference = Inference::new(&needs, &implementation.offers);
        inference.infer_by_name();
        let bindings = inference.finish(&implementation.name, None)?;
        Ok(Some(Self { implementation: implementation.clone(), bindings }))
    }

    /// The implementation's name.
    pub fn name(&self) -> &str {
        &self.implementation.name
    }

    /// Each responsibility and observability, with what it stands for.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The values of `operations` and `bindings` in static checks.
    pub(crate) fn description(&self) -> [Value; 2] {
        let operations =
            self.implementation.offers.iter().map(|offer| (offer.name.as_str().into(), offer.value()));
        let bindings =
            self.bindings.iter().map(|bound| ((*bound.name).into(), bound.operation.as_str().into()));
        [Value::Map(operations.collect()), Value::Map(bindings.collect())]
    }

    /// Calls what `signature` is bound to, and gives its outputs.
    pub(crate) fn call(&self, signature: &Signature, inputs: &[Value]) -> Result<Vec<Value>> {
        let binding = self.bindings.iter().find(|binding| binding.name == signature.name);
        let binding = binding.ok_or_else(|| signature.at.error("unbound", "this is not bound"))?;
        let offer = &self.implementation.offers[binding.offer];
        let mut arguments = vec![None; offer.inputs.len()];
        for ((&position, input), value) in binding.inputs.iter().zip(&signature.inputs).zip(inputs) {
            let value = input.kind.admit(value).unwrap_or_else(|| value.clone());
            arguments[position] = match (&offer.inputs[position].kind, &value) {
                // A handle too large for an int goes back as the number that it came as.
                (Type::Int | Type::Double, Value::Text(text))
                    if let Ok(large) = text.parse::<u64>()
                        && large > i64::MAX as u64 =>
                {
                    Some(large.into())
                }
                _ => serde_json::to_value(value).ok(),
            };
        }
        let result = self.implementation.call(offer, arguments);
        let outputs = result.and_then(|result| {
            signature.outputs.iter().map(|field| output(signature, field, &result)).collect()
        });
        outputs
            .map_err(|error| blame(&error, self.name(), &format!("{}, for {}", offer.name, signature.name)))
    }
}

/// Null passes, for the contract to judge.
fn output(signature: &Signature, field: &Parameter, result: &Json) -> Result<Value> {
    let entries = result.as_object().map(|object| object.iter().collect_vec()).unwrap_or_default();
    let names = entries.iter().map(|(name, _)| name.as_str()).collect_vec();
    let found = fit::field_of(signature, field, &names).map(|position| entries[position].1);
    let value = found.or((signature.outputs.len() == 1).then_some(result)).map(Value::from);
    let admitted =
        value.and_then(|value| field.kind.admit(&value).or((value == Value::Null).then_some(value)));
    admitted.ok_or_else(|| {
        let (answer, Parameter { name, kind, .. }) = (excerpt(&result.to_string()), field);
        garbage(format!("answered {answer}, where `{name}` must be {kind}"))
    })
}
