//! What the `cel` crate does for us: parsing, and the standard, string, list, set and math functions.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::common::ast::{CallExpr, Expr, IdedExpr};
use cel::extensions;
use cel::objects::Key;

use super::equality::check_items;
use super::eval::Evaluated;
use crate::value::Value;

const MAX_DEPTH: u16 = 32;
/// Unoptimised, the generated parser needs more at that depth than a thread usually has.
const PARSER_STACK: usize = 16 << 20;
const MAX_BYTES: usize = 20_000;
const SHALLOW_BYTES: usize = 80;
const SHALLOW_BRACKETS: usize = 3;

static FUNCTIONS: LazyLock<Arc<cel::Env>> = LazyLock::new(|| {
    let mut env = cel::Env::stdlib();
    for add in [extensions::strings, extensions::lists, extensions::sets, extensions::math] {
        add(&mut env).expect("the library's extensions do not clash");
    }
    Arc::new(env)
});

/// Parses without macros, so `all` and its kind arrive as plain calls.
pub(super) fn parse(text: &str) -> Result<IdedExpr, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("it is longer than {MAX_BYTES} bytes"));
    }
    // Starting a thread costs several times what parsing does, so a shallow expression gets none.
    let parsed =
        if text.len() <= SHALLOW_BYTES && text.matches(['(', '[', '{', '?']).count() <= SHALLOW_BRACKETS {
            std::panic::catch_unwind(|| parse_here(text))
        } else {
            let thread = std::thread::Builder::new().stack_size(PARSER_STACK);
            std::thread::scope(|scope| {
                thread.spawn_scoped(scope, || parse_here(text)).map(|parsing| parsing.join())
            })
            .map_err(|error| error.to_string())?
        };
    parsed.unwrap_or_else(|_| Err("the parser gave up".to_owned()))
}

fn parse_here(text: &str) -> Result<IdedExpr, String> {
    let parser = cel::Env::default().parser().enable_optional_syntax(false).enable_ident_escape_syntax(true);
    parser.max_recursion_depth(MAX_DEPTH).parse(text).map_err(|errors| {
        let first = errors.errors.first().map_or("", |error| error.msg.trim_start_matches("Syntax error: "));
        first.split(" expecting ").next().unwrap_or(first).to_owned()
    })
}

/// A function or operator of the library.
#[derive(Clone, Debug)]
pub(super) struct Function {
    name: Cow<'static, str>,
    is_method: bool,
}

impl Function {
    pub fn operator(name: &'static str) -> Self {
        Self { name: name.into(), is_method: false }
    }

    /// `arguments` does not count a method's receiver.
    pub fn find(name: &str, is_method: bool, arguments: usize) -> Option<Self> {
        let operands = arguments + usize::from(is_method);
        let mut overloads = FUNCTIONS.function(name)?.overloads();
        let exists = overloads
            .any(|known| known.is_member_function() == is_method && known.arg_types().len() == operands);
        exists.then(|| Self { name: name.to_owned().into(), is_method })
    }

    pub fn apply(&self, operands: &[Value]) -> Evaluated<Value> {
        if let Some((first, last)) = operands.first().zip(operands.last())
            && (self.name.starts_with("sets.") || self.name == "distinct")
        {
            check_items(first.items(), last.items())?;
            check_items(last.items(), first.items())?;
        }
        let mut context = cel::Context::with_env(FUNCTIONS.clone());
        let mut args = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let name = format!("operand{position}");
            context.add_variable_from_value(&name, to_library(operand)?);
            args.push(IdedExpr { id: 0, expr: Expr::Ident(name) });
        }
        let target = self.is_method.then(|| Box::new(args.remove(0)));
        let call =
            IdedExpr { id: 0, expr: Expr::Call(CallExpr { func_name: self.name.to_string(), target, args }) };
        from_library(&context.resolve(&call).map_err(|error| error.to_string())?)
    }
}

fn to_library(value: &Value) -> Evaluated<cel::Value> {
    Ok(match value {
        Value::Null => cel::Value::Null,
        Value::Bool(boolean) => cel::Value::Bool(*boolean),
        Value::Int(int) => cel::Value::Int(*int),
        Value::Double(double) => cel::Value::Float(double.0),
        Value::Text(text) => text.as_str().into(),
        Value::Timestamp(moment) => cel::Value::Timestamp(*moment),
        Value::Duration(span) => cel::Value::Duration(*span),
        Value::Spelt(spelt) => to_library(&spelt.0)?,
        Value::List(items) => {
            cel::Value::List(Arc::new(items.iter().map(to_library).collect::<Evaluated<_>>()?))
        }
        Value::Map(map) => {
            let entries = map.entries().iter().map(|(key, value)| {
                let library_key =
                    to_library(key)?.try_into().map_err(|_| format!("{key} cannot be a key"))?;
                Ok((library_key, to_library(value)?))
            });
            cel::Value::Map(cel::objects::Map {
                map: Arc::new(entries.collect::<Evaluated<HashMap<Key, _>>>()?),
            })
        }
    })
}

fn from_library(value: &cel::Value) -> Evaluated<Value> {
    Ok(match value {
        cel::Value::Null => Value::Null,
        cel::Value::Bool(boolean) => Value::Bool(*boolean),
        cel::Value::Int(int) => Value::Int(*int),
        cel::Value::Float(double) => (*double).into(),
        cel::Value::String(text) => text.as_str().into(),
        cel::Value::Timestamp(moment) => Value::Timestamp(*moment),
        cel::Value::Duration(span) => Value::Duration(*span),
        cel::Value::List(items) => items.iter().map(from_library).collect::<Evaluated<_>>()?,
        cel::Value::Map(map) => {
            let entries =
                map.map.iter().map(|(key, value)| Ok((from_library(&key.into())?, from_library(value)?)));
            Value::Map(entries.collect::<Evaluated<_>>()?)
        }
        other => return Err(format!("a value of type {} cannot be used here", other.type_of())),
    })
}
