//! One line of a trace, and where in it each field is.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use chrono::{DateTime, FixedOffset};
use crsr_xacml::suite::fold_name;
use crsr_xacml::{Decision, Diagnostic, Result};
use itertools::Itertools;
use serde_json::Value as Json;

use crate::model::{Model, Parameter, Type};
use crate::value::{Map, Value};

/// The fields that every event may have, with the keys tried for each unless the model names one.
const USUAL: [(&str, &[&str]); 7] = [
    ("event", &["event", "call", "operation", "action"]),
    ("actor", &["actor", "as"]),
    ("time", &["time", "timestamp", "@timestamp", "ts"]),
    ("decision", &["decision"]),
    ("with", &["with"]),
    ("result", &["result"]),
    ("observed", &["observed"]),
];

/// As seconds, this is in the year 5138, so it must be in a smaller unit.
const MAX_SECONDS: f64 = 1e11;

/// The sizes of the ids, of up to 128 bits, that are read as doubles and so lose digits.
const LONG_IDS: RangeInclusive<f64> = i64::MAX as f64..=u128::MAX as f64;

/// The model's `trace`.
pub(super) struct Layout {
    /// Each field with its path, and whether any event had something there.
    paths: Vec<(Arc<str>, String, Cell<bool>)>,
    /// The outputs of operations, which are checked only if they are recorded.
    outputs: Vec<Arc<str>>,
    /// The microseconds in one unit of a time that is a number, if that is stated.
    unit: Option<f64>,
}

impl Layout {
    pub fn read(model: &Model) -> Result<Self> {
        let signatures = model.contracts.responsibilities().map(|(_, duty)| &duty.signature);
        let of_duties = signatures.flat_map(|duty| duty.inputs.iter().chain(&duty.outputs));
        let of_operations =
            model.operations.iter().flat_map(|called| called.inputs.iter().chain(&called.outputs));
        let fields = of_duties.chain(of_operations).map(|field| &*field.name);
        let known =
            USUAL.iter().map(|(name, _)| *name).chain(["time_unit"]).chain(fields).unique().collect_vec();
        let outputs =
            model.modelled().iter().flat_map(|called| &called.outputs).map(|output| output.name.clone());
        let mut layout = Self { paths: Vec::new(), outputs: outputs.collect(), unit: None };
        for entry in model.document.get("trace").map_or(Ok(&[][..]), |node| node.entries())? {
            match (&*entry.name, entry.value.text()?) {
                ("time_unit", unit) => {
                    let units = [("s", 1e6), ("ms", 1e3), ("us", 1.0), ("ns", 1e-3)];
                    let found = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit));
                    layout.unit = Some(found.ok_or_else(|| entry.value.expected("s, ms, us or ns"))?.1);
                }
                (name, path) if known.contains(&name) => {
                    layout.paths.push((entry.name.clone(), path.to_owned(), false.into()))
                }
                (name, _) => return Err(entry.key.at.unknown("unknown-key", "field", name, known)),
            }
        }
        Ok(layout)
    }

    /// Whether the model says where `field` is.
    pub fn places(&self, field: &str) -> bool {
        self.paths.iter().any(|(name, ..)| **name == *field)
    }

    /// A misspelt path of a field that may be left out, such as `decision`, would go unnoticed.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let is_optional =
            |field: &str| field == "decision" || self.outputs.iter().any(|name| **name == *field);
        let unseen =
            self.paths.iter().filter(move |(field, _, is_seen)| !is_seen.get() && is_optional(field));
        unseen.map(|(field, path, _)| format!("no event gave a `{field}` under `{path}`"))
    }
}

/// Errors from its methods have no place yet.
#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub json: &'a Json,
    pub layout: &'a Layout,
}

/// A name with its accents composed, as every value's are.
pub(super) fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { Value::from(name).label().into_owned().into() }
}

/// Whether two names differ at most in letter case and word breaks. Unlike [`fold_name`], it allocates nothing for ASCII.
fn is_alike(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b" -_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b)) || (!b.is_ascii() && letters(&composed(a)).eq(letters(&composed(b))))
}

/// A scan is quicker than hashing, since events have few keys.
fn member<'a>(object: &'a Json, name: &str) -> Option<&'a Json> {
    let entries = object.as_object()?;
    let exact = entries.iter().find(|(key, _)| *key == name);
    exact.or_else(|| entries.iter().find(|(key, _)| is_alike(key, name))).map(|(_, value)| value)
}

/// Whether it is one of the ways in which logs say that they do not know.
fn is_blank(json: &Json) -> bool {
    match json {
        Json::Null | Json::Bool(_) => true,
        Json::Number(_) => false,
        Json::String(text) => matches!(text.trim(), "" | "-" | "null"),
        Json::Array(items) => items.iter().all(is_blank),
        Json::Object(entries) => entries.values().all(is_blank),
    }
}

/// Whether it reads as `20240331`. As seconds, every such date is in August 1970.
fn is_compact_date(text: &str) -> bool {
    text.len() == 8 && text.starts_with("20") && chrono::NaiveDate::parse_from_str(text, "%Y%m%d").is_ok()
}

fn missing(what: &str, field: &str) -> Diagnostic {
    Diagnostic::error("missing-field", format!("this event has no {what}")).with_help(format!(
        "if the trace calls it something else, add `trace: {{ {field}: KEY }}` to the model"
    ))
}

fn missing_field(field: &Parameter) -> Diagnostic {
    missing(&format!("`{}`", field.name), &field.name)
}

fn wrong(message: String, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("wrong-type", message).with_help(help)
}

fn is_rounded(json: &Json) -> bool {
    match json {
        Json::Number(number) => {
            number.is_f64() && number.as_f64().is_some_and(|one| LONG_IDS.contains(&one.abs()))
        }
        Json::Array(items) => items.iter().any(is_rounded),
        Json::Object(entries) => entries.values().any(is_rounded),
        _ => false,
    }
}

/// The value of `json`, unless it could be an id that has lost digits, and so would pass for another.
fn exact(name: &str, json: &Json) -> Result<Value> {
    if is_rounded(json) {
        let help = "log it as a string or, if it is a quantity, give it the type `double`";
        return Err(wrong(format!("`{name}` has a number that is too long to be read exactly"), help));
    }
    Ok(json.into())
}

fn admit(field: &Parameter, json: &Json) -> Result<Value> {
    let may_be_id = field.kind != Type::Double;
    field.kind.require(&field.name, &if may_be_id { exact(&field.name, json)? } else { json.into() })
}

impl<'a> Event<'a> {
    /// What is where the model says that `field` is, or else what `usual` finds.
    fn find(self, field: &str, usual: impl FnOnce() -> Option<&'a Json>) -> Option<&'a Json> {
        match self.layout.paths.iter().find(|(name, ..)| **name == *field) {
            Some((_, path, is_seen)) => {
                let found = member(self.json, path).or_else(|| path.split('.').try_fold(self.json, member));
                found.inspect(|_| is_seen.set(true))
            }
            None => usual(),
        }
    }

    fn usual(self, field: &str) -> Option<&'a Json> {
        let (_, keys) = USUAL.iter().find(|(name, _)| *name == field)?;
        let found = || keys.iter().filter_map(|key| member(self.json, key));
        self.find(field, || found().find_or_first(|json| !json.is_null()))
    }

    pub fn name(self) -> Result<&'a str> {
        self.usual("event")
            .and_then(Json::as_str)
            .ok_or_else(|| missing("name under `event` or `call`", "event"))
    }

    /// None if it has no such field, and null if the field names nobody.
    pub fn actor(self) -> Result<Option<Value>> {
        self.usual("actor")
            .map(|json| if is_blank(json) { Ok(Value::Null) } else { exact("actor", json) })
            .transpose()
    }

    pub fn require_actor(self) -> Result<Value> {
        self.actor()?.ok_or_else(|| missing("`actor`", "actor"))
    }

    /// A time without a zone is in UTC.
    pub fn time(self) -> Result<Option<DateTime<FixedOffset>>> {
        let Some(json) = self.usual("time") else { return Ok(None) };
        if let Some(moment) = json.as_str().and_then(|text| DateTime::parse_from_rfc3339(text).ok()) {
            return Ok(Some(moment));
        }
        let text = Value::from(json).label().into_owned();
        let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
        match number.map(|number| number * self.layout.unit.unwrap_or(1e6)) {
            Some(_) if self.layout.unit.is_none() && is_compact_date(&text) => Err(wrong(
                format!("the time {text} could be a date or a number of seconds"),
                "write it like 2024-03-31T09:30:00Z, or add `trace: { time_unit: s }` to the model",
            )),
            Some(micros) if micros.abs() < MAX_SECONDS * 1e6 => {
                Ok(DateTime::from_timestamp_micros(micros.round() as i64).map(Into::into))
            }
            Some(_) => Err(wrong(
                format!("the time {text} is too far off"),
                "state its unit, as in `trace: { time_unit: ms }`",
            )),
            None => {
                let standard = crate::request::instant(&text)?.to_string();
                let zoned = [format!("{standard}Z"), standard]
                    .into_iter()
                    .find_map(|text| DateTime::parse_from_rfc3339(&text).ok());
                let unread = || wrong(format!("{text} is not a time"), "write it like 2024-03-31T09:30:00Z");
                zoned.map(Some).ok_or_else(unread)
            }
        }
    }

    /// `need` says what it is for.
    pub fn require_time(self, need: &str) -> Result<DateTime<FixedOffset>> {
        self.time()?.ok_or_else(|| missing(&format!("`time`, which {need}"), "time"))
    }

    /// What the system decided; Permit if it does not say.
    pub fn decision(self) -> Result<Decision> {
        let Some(json) = self.usual("decision").filter(|json| !json.is_null()) else {
            return Ok(Decision::Permit);
        };
        let text = fold_name(&Value::from(json).label());
        match text.as_str() {
            "true" | "allow" | "allowed" | "permitted" => Ok(Decision::Permit),
            "false" | "denied" | "rejected" => Ok(Decision::Deny),
            _ => Decision::from_name(&text).ok_or_else(|| {
                wrong(
                    format!("{json} is not a decision"),
                    "write Permit, Deny, NotApplicable or Indeterminate",
                )
            }),
        }
    }

    /// `actor`, and then the value of each input.
    pub fn frame(self, actor: Value, inputs: &[Parameter]) -> Result<Vec<Value>> {
        let mut frame = Vec::with_capacity(inputs.len() + 1);
        frame.push(actor);
        for input in inputs {
            let usual = || member(self.json, &input.name);
            let found = self.find(&input.name, || {
                self.usual("with").and_then(|with| member(with, &input.name)).or_else(usual)
            });
            let found = found.ok_or_else(|| missing_field(input))?;
            frame.push(admit(input, found)?);
        }
        Ok(frame)
    }

    /// The value of `output`, if it is recorded. The only output may be `result` itself.
    pub fn output(self, output: &Parameter, is_only: bool) -> Result<Option<Value>> {
        let found = self.find(&output.name, || {
            let result = self.usual("result");
            let named = result.and_then(|result| member(result, &output.name));
            named.or_else(|| member(self.json, &output.name)).or(result.filter(|_| is_only))
        });
        found.map(|json| if json.is_null() { Ok(Value::Null) } else { admit(output, json) }).transpose()
    }

    pub fn outputs(self, outputs: &[Parameter]) -> Result<Vec<Value>> {
        let required = |output: &Parameter| {
            self.output(output, outputs.len() == 1)?.ok_or_else(|| missing_field(output))
        };
        outputs.iter().map(required).collect()
    }

    /// The observabilities that it records.
    pub fn observed(self) -> Result<Map> {
        match self.usual("observed").map(Value::from) {
            None | Some(Value::Null) => Ok(Map::default()),
            Some(Value::Map(map)) => Ok(map),
            Some(other) => {
                Err(wrong(format!("`observed` cannot be {other}"), r#"write it like {"Size": 2}"#))
            }
        }
    }
}
