//! The bindings file. It is only ever added to, so edits and comments survive.

use std::io::Write;
use std::path::Path;

use crsr_xacml::{Diagnostic, Result, Source};
use itertools::Itertools;

use super::Basis;
use super::fit::{Pairing, pair};
use super::infer::Inference;
use crate::model::form::VALUES;
use crate::yaml::{Entry, Fields, Form, Key, Kind, Node, quote_text};

const HEADER: &str = "# What each name in the contracts stands for. crsr adds what it infers, and changes no line that is here.\n";

static CHOICE: Form = Form {
    name: "binding",
    required: &["call"],
    keys: &[&[
        Key("call", Kind::Text, "The implementation's operation."),
        Key("with", VALUES, "For inputs of the contract, the operation's names for them."),
    ]],
};

fn position<'a>(node: &Node, what: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<usize> {
    node.look_up("unknown-binding", what, known)
}

fn read_entry(Entry { name, key, value }: &Entry, inference: &mut Inference<'_>) -> Result<()> {
    let needs = inference.needs.iter().map(|need| &*need.signature.name);
    let need = position(key, "responsibility or observability", needs)?;
    let call = if value.is_map() { CHOICE.read(value)?.require("call")? } else { value };
    let offer = position(call, "operation", inference.offers.iter().map(|offer| &*offer.name))?;
    let (signature, offered) = (inference.needs[need].signature, &inference.offers[offer]);
    let mut chosen = vec![None; signature.inputs.len()];
    for input in (Fields { node: value }).entries("with")? {
        let own = position(&input.key, "input", signature.inputs.iter().map(|input| &*input.name))?;
        let theirs = Some(position(&input.value, "input", offered.inputs.iter().map(|input| &*input.name))?);
        if chosen.contains(&theirs) {
            return Err(input.value.at.error("duplicate-name", "two inputs are bound to this one"));
        }
        chosen[own] = theirs;
    }
    let Pairing::Only(inputs) = pair(signature, offered, chosen) else {
        let message = format!("the inputs of {name} do not fit those of {} in just one way", offered.name);
        let help = format!("pair them under `with`; it is {}", offered.value());
        return Err(call.at.error("unbound", message).with_help(help));
    };
    inference.bind(need, offer, inputs, Basis::File);
    Ok(())
}

/// Binds what the file says, and returns its text: the header alone if there is no file.
pub(super) fn read(path: &Path, inference: &mut Inference<'_>) -> Result<String> {
    if !path.exists() {
        return Ok(HEADER.to_owned());
    }
    let source = Source::read(path)?;
    let text = source.text().to_owned();
    match Node::parse(source) {
        Ok(document) => document.entries()?.iter().try_for_each(|entry| read_entry(entry, inference))?,
        Err(error) if error.code() == "empty-file" => {}
        Err(error) => return Err(error),
    }
    Ok(text)
}

/// Writes `kept` with a line for each inferred binding, all at once.
pub(super) fn add(path: &Path, kept: &str, inference: &Inference<'_>) -> Result<()> {
    let bound = inference.needs.iter().zip(&inference.bindings);
    let bound = bound.filter_map(|(need, bound)| Some((need, bound.as_ref()?)));
    let lines = bound.filter(|(_, bound)| bound.by != Basis::File).map(|(need, bound)| {
        let theirs = bound.inputs.iter().map(|&at| &inference.offers[bound.offer].inputs[at].name);
        let renamed = need.signature.inputs.iter().zip(theirs).filter(|(own, theirs)| *own.name != ***theirs);
        let with = renamed
            .map(|(own, theirs)| format!("{}: {}", quote_text(&own.name), quote_text(theirs)))
            .join(", ");
        let call = quote_text(&bound.operation);
        let choice = if with.is_empty() { call } else { format!("{{ call: {call}, with: {{ {with} }} }}") };
        let basis = if bound.by == Basis::Name { "name" } else { "signature" };
        format!("{}: {choice}  # by {basis}\n", quote_text(&bound.name))
    });
    let lines: String = lines.collect();
    if lines.is_empty() && path.exists() {
        return Ok(());
    }
    let text = format!("{}\n{lines}", kept.trim_end());
    if !lines.is_empty() {
        Node::parse(Source::new(path, &*text))
            .map_err(|error| error.with_help("write one unindented `NAME: …` a line"))?;
    }
    let replace = || {
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        let draft = path.with_added_extension(format!("{}.new", std::process::id()));
        std::fs::File::create_new(&draft)?.write_all(text.as_bytes())?;
        std::fs::rename(draft, path)
    };
    replace().map_err(|error| Diagnostic::io(path, &error))
}
