//! What an implementation says of itself, in OpenRPC or OpenAPI 3. Only references within the document are followed.

use std::sync::Arc;

use crsr_xacml::Result;
use serde_json::Value as Json;

use super::garbage;
use crate::model::Type;
use crate::value::Value;

/// The longest chain of references that is followed.
const MAX_REFERENCES: usize = 16;

/// One operation of an implementation.
pub(super) struct Offer {
    pub name: String,
    pub inputs: Vec<Input>,
    /// The names of its headers and cookies, which cannot be inputs.
    pub unsent: Vec<String>,
    /// None if it returns nothing.
    pub output: Option<Type>,
    /// Whether it changes nothing, if that is said.
    pub is_read_only: Option<bool>,
    /// For a service, the method and the path.
    pub route: (String, String),
}

pub(super) struct Input {
    pub name: String,
    pub kind: Type,
    pub is_required: bool,
    pub carried: Carried,
}

/// Where in a message an input goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Carried {
    Position,
    /// In the object of parameters, or in the object that is the body.
    Field,
    Path,
    Query,
    Body,
}

impl Offer {
    /// As static checks see it.
    pub fn value(&self) -> Value {
        let text = |kind: &Type| Value::from(kind.to_string().as_str());
        let inputs = self.inputs.iter().map(|input| (input.name.as_str().into(), text(&input.kind)));
        let fields = [
            ("in", Value::Map(inputs.collect())),
            ("out", self.output.as_ref().map(text).unwrap_or_default()),
            ("read_only", Value::Bool(self.is_read_only == Some(true))),
        ];
        Value::Map(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

#[derive(Clone, Copy)]
struct Document<'a>(&'a Json);

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn entries(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

impl<'a> Document<'a> {
    fn resolve(self, node: &'a Json) -> &'a Json {
        let target = |node: &&'a Json| self.0.pointer(node["$ref"].as_str()?.strip_prefix('#')?);
        std::iter::successors(Some(node), target).take(MAX_REFERENCES).last().unwrap_or(node)
    }

    /// The type without its fields or items. None for a schema that allows only null.
    fn outline(self, schema: &'a Json) -> Option<Type> {
        let schema = self.resolve(schema);
        let mut names = items(&schema["type"]).iter().chain([&schema["type"]]).filter_map(Json::as_str);
        Some(match names.find(|name| *name != "null") {
            Some("boolean") => Type::Bool,
            Some("integer") => Type::Int,
            Some("number") => Type::Double,
            Some("string") => Type::String,
            Some("array") => Type::List(Arc::new(Type::Any)),
            Some("object") => Type::Map,
            None if schema["type"] == "null" => return None,
            _ => Type::Any,
        })
    }

    fn result(self, schema: &'a Json) -> Option<Type> {
        let fields = entries(&self.resolve(schema)["properties"]);
        let fields =
            fields.map(|(name, field)| (name.as_str().into(), self.outline(field).unwrap_or(Type::Any)));
        let fields: Arc<[_]> = fields.collect();
        if fields.is_empty() { self.outline(schema) } else { Some(Type::Record(fields)) }
    }

    fn input(self, name: &str, schema: &'a Json, is_required: bool, carried: Carried) -> Input {
        Input { name: name.to_owned(), kind: self.outline(schema).unwrap_or(Type::Any), is_required, carried }
    }

    fn parameter(self, node: &'a Json, carried: Carried) -> Input {
        let is_required = node["required"] == true || carried == Carried::Path;
        self.input(node["name"].as_str().unwrap_or_default(), &node["schema"], is_required, carried)
    }

    /// The schema of a request's or response's JSON.
    fn content(self, message: &'a Json) -> Option<&'a Json> {
        let json =
            entries(&self.resolve(message)["content"]).find(|(media_type, _)| media_type.contains("json"));
        json.map(|(_, media)| self.resolve(&media["schema"]))
    }

    fn body(self, schema: &'a Json) -> Vec<Input> {
        let is_required = |name: &str| items(&schema["required"]).iter().any(|listed| listed == name);
        let fields = entries(&schema["properties"]);
        let fields = fields.map(|(name, field)| self.input(name, field, is_required(name), Carried::Field));
        let fields: Vec<_> = fields.collect();
        if fields.is_empty() { vec![self.input("body", schema, true, Carried::Body)] } else { fields }
    }

    fn method(self, node: &'a Json) -> Option<Offer> {
        let carried =
            if node["paramStructure"] == "by-position" { Carried::Position } else { Carried::Field };
        Some(Offer {
            name: node["name"].as_str()?.to_owned(),
            inputs: items(&node["params"])
                .iter()
                .map(|node| self.parameter(self.resolve(node), carried))
                .collect(),
            output: node.get("result").and_then(|result| self.result(&self.resolve(result)["schema"])),
            is_read_only: node["x-read-only"].as_bool(),
            unsent: Vec::new(),
            route: Default::default(),
        })
    }

    fn operation(self, path: &str, item: &'a Json, method: &str) -> Option<Offer> {
        let (node, method) = (item.get(method)?, method.to_uppercase());
        let (mut inputs, mut unsent) = (Vec::<Input>::new(), Vec::new());
        for parameter in items(&item["parameters"]).iter().chain(items(&node["parameters"])) {
            let parameter = self.resolve(parameter);
            let input = match parameter["in"].as_str() {
                Some("path") => self.parameter(parameter, Carried::Path),
                Some("query") => self.parameter(parameter, Carried::Query),
                _ => {
                    unsent.extend(parameter["name"].as_str().map(str::to_owned));
                    continue;
                }
            };
            inputs.retain(|held| (&held.name, held.carried) != (&input.name, input.carried));
            inputs.push(input);
        }
        inputs.extend(self.content(&node["requestBody"]).into_iter().flat_map(|schema| self.body(schema)));
        let success = entries(&node["responses"]).find(|(status, _)| status.starts_with('2'));
        Some(Offer {
            name: node["operationId"].as_str().map_or_else(|| format!("{method} {path}"), str::to_owned),
            inputs,
            unsent,
            output: success.and_then(|(_, response)| self.result(self.content(response)?)),
            is_read_only: node["x-read-only"].as_bool().or(Some(method == "GET")),
            route: (method, path.to_owned()),
        })
    }
}

fn some(offers: Vec<Offer>, standard: &str) -> Result<Vec<Offer>> {
    if offers.is_empty() {
        let help = format!("it must answer with an {standard} document");
        return Err(garbage("describes no operations").with_help(help));
    }
    Ok(offers)
}

pub(super) fn from_open_rpc(json: &Json) -> Result<Vec<Offer>> {
    let document = Document(json);
    let methods =
        items(&json["methods"]).iter().filter_map(|method| document.method(document.resolve(method)));
    some(methods.filter(|offer| !offer.name.starts_with("rpc.")).collect(), "OpenRPC")
}

pub(super) fn from_open_api(json: &Json) -> Result<Vec<Offer>> {
    let document = Document(json);
    let paths =
        entries(&json["paths"]).filter(|(path, _)| path.starts_with('/') && json.get("openapi").is_some());
    let offers = paths.flat_map(|(path, item)| {
        ["get", "put", "post", "delete", "patch"]
            .map(|method| document.operation(path, document.resolve(item), method))
    });
    some(offers.flatten().collect(), "OpenAPI 3")
}
