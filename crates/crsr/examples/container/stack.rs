//! Containers as stacks, over JSON-RPC, with faults that can be switched on.

use std::collections::HashMap;
use std::io::{self, Write};

use serde_json::{Value, json};

const CAPACITY: usize = 8;

/// Name, parameters after the handle, result, and whether it changes nothing.
type Method = (&'static str, &'static [(&'static str, &'static str)], &'static str, bool);

const METHODS: [Method; 10] = [
    ("stack.create", &[], "integer", false),
    ("stack.destroy", &[], "null", false),
    ("stack.push", &[("value", "string")], "null", false),
    ("stack.insert", &[("value", "string"), ("position", "integer")], "null", false),
    ("stack.pop", &[], "string", false),
    ("stack.remove_value", &[("value", "string")], "null", false),
    ("stack.is_full", &[], "boolean", true),
    ("stack.is_empty", &[], "boolean", true),
    ("stack.peek", &[("position", "integer")], "string", true),
    ("stack.len", &[], "integer", true),
];

fn description(fault: &str) -> Value {
    let twin = (fault == "twin").then_some(("stack.shove", METHODS[2].1, "null", false));
    let methods = METHODS.into_iter().chain(twin).map(|(name, parameters, result, is_read_only)| {
        let parameters =
            (name != "stack.create").then_some(&("handle", "integer")).into_iter().chain(parameters);
        let parameters =
            parameters.map(|(name, kind)| json!({"name": name, "required": true, "schema": {"type": kind}}));
        json!({
            "name": name,
            "params": Vec::from_iter(parameters),
            "result": {"name": "result", "schema": {"type": result}},
            "x-read-only": (fault != "unmarked" || name != "stack.len").then_some(is_read_only),
        })
    });
    json!({"openrpc": "1.3.2", "info": {"title": "Stacks", "version": "1"}, "methods": Vec::from_iter(methods)})
}

#[derive(Default)]
struct Stacks {
    stacks: HashMap<u64, Vec<String>>,
    made: u64,
}

impl Stacks {
    fn answer(&mut self, method: &str, parameters: &Value, fault: &str) -> Option<Value> {
        let Some(handle) = parameters["handle"].as_u64() else {
            self.made += 1;
            self.stacks.insert(self.made, Vec::from_iter((fault == "dirty").then(|| "crumb".to_owned())));
            return (method == "stack.create").then(|| self.made.into());
        };
        if method == "stack.destroy" {
            self.stacks.remove(&handle);
            return Some(Value::Null);
        }
        let (stack, value) =
            (self.stacks.get_mut(&handle)?, parameters["value"].as_str().unwrap_or_default().to_owned());
        let position = parameters["position"].as_u64().unwrap_or_default() as usize;
        match (method.strip_prefix("stack.")?, fault) {
            ("push", "forgetful") if !stack.is_empty() => stack[0] = value,
            ("push" | "shove", _) | ("insert", "appends") => stack.push(value),
            ("insert", "crashes") => std::process::exit(3),
            ("insert", "hangs") => std::thread::sleep(std::time::Duration::from_secs(600)),
            ("insert", _) => stack.insert(position.min(stack.len()), value),
            ("remove_value", "wrong-item") => drop(stack.pop()),
            ("remove_value", _) => stack.retain(|held| *held != value),
            ("pop", "made-up") => return stack.pop().map(|_| "banana".into()),
            ("pop", _) => return stack.pop().map(Value::from),
            ("is_full", _) => {
                return Some((stack.len() >= if fault == "small" { 2 } else { CAPACITY }).into());
            }
            ("is_empty", _) => return Some(stack.is_empty().into()),
            ("peek", _) => return stack.get(position).map(|item| item.as_str().into()),
            ("len", _) => return Some(stack.len().into()),
            _ => return None,
        }
        Some(Value::Null)
    }
}

/// Answers each line of standard input.
pub fn serve(fault: &str, mut output: impl Write) -> io::Result<()> {
    let mut stacks = Stacks::default();
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let result = match request["method"].as_str().unwrap_or_default() {
            "rpc.discover" => Some(description(fault)),
            method => stacks.answer(method, &request["params"], fault),
        };
        let response = match result {
            Some(result) => json!({"jsonrpc": "2.0", "id": request["id"], "result": result}),
            None => {
                json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32602, "message": "cannot do that"}})
            }
        };
        output.write_all(format!("{response}\n").as_bytes())?;
    }
    Ok(())
}
