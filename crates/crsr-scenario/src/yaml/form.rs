//! The keys that a mapping may have: the one source for both reading and the JSON Schema.

use crsr_xacml::Result;
use serde_json::{Map, Value, json};

use super::{Entry, Node};

/// A mapping with known keys.
#[derive(Debug)]
pub struct Form {
    /// What it is called in messages and in the schema.
    pub name: &'static str,
    /// Its keys, in groups so that forms can share them.
    pub keys: &'static [&'static [Key]],
    /// The keys that it must have.
    pub required: &'static [&'static str],
}

/// A key of a [`Form`]: its name, what it holds, and what an editor says of it.
#[derive(Debug)]
pub struct Key(pub &'static str, pub Kind, pub &'static str);

/// What a key holds.
#[derive(Debug)]
pub enum Kind {
    /// Anything.
    Any,
    /// A scalar.
    Text,
    /// `true` or `false`.
    Flag,
    /// A list, or its one item alone.
    List(&'static Kind),
    /// A mapping whose keys the user chooses.
    Map(&'static Kind),
    /// A mapping with known keys.
    Form(&'static Form),
    /// Any of these.
    Either(&'static [Kind]),
}

/// A mapping whose keys were checked against its [`Form`].
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    /// The mapping.
    pub node: &'a Node,
}

impl Form {
    /// All its keys.
    pub fn all_keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        self.keys.iter().copied().flatten()
    }

    /// Checks that `node` is a mapping with only this form's keys, the required ones among them.
    pub fn read<'a>(&self, node: &'a Node) -> Result<Fields<'a>> {
        let names = self.keys.iter().copied().flatten().map(|key| key.0);
        for entry in node.entries()? {
            entry.key.look_up("unknown-key", format_args!("{} key", self.name), names.clone())?;
        }
        let fields = Fields { node };
        for key in self.required {
            fields.require(key)?;
        }
        Ok(fields)
    }

    /// The JSON Schema of a document of this form.
    pub fn schema(&'static self) -> Value {
        let mut definitions = Map::new();
        let root = Kind::Form(self).schema(&mut definitions);
        json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": format!("crsr {}", self.name),
            "allOf": [root],
            "definitions": definitions,
        })
    }

    fn define(&self, definitions: &mut Map<String, Value>) {
        // The placeholder ends the recursion of a form that holds itself.
        definitions.insert(self.name.into(), Value::Null);
        let mut properties = Map::new();
        for Key(name, kind, about) in self.all_keys() {
            let mut schema = kind.schema(definitions);
            schema["description"] = (*about).into();
            properties.insert((*name).into(), schema);
        }
        definitions[self.name] = json!({
            "type": "object", "properties": properties, "required": self.required, "additionalProperties": false,
        });
    }
}

impl Kind {
    fn schema(&self, definitions: &mut Map<String, Value>) -> Value {
        match self {
            Self::Any => json!({}),
            Self::Text => json!({"type": ["string", "number", "boolean"]}),
            Self::Flag => json!({"type": "boolean"}),
            Self::List(item) => {
                let item = item.schema(definitions);
                json!({"anyOf": [{"type": ["array", "null"], "items": item}, item]})
            }
            Self::Map(value) => {
                json!({"type": ["object", "null"], "additionalProperties": value.schema(definitions)})
            }
            Self::Either(kinds) => {
                json!({"anyOf": kinds.iter().map(|kind| kind.schema(definitions)).collect::<Vec<_>>()})
            }
            Self::Form(form) => {
                if !definitions.contains_key(form.name) {
                    form.define(definitions);
                }
                json!({"$ref": format!("#/definitions/{}", form.name)})
            }
        }
    }
}

impl<'a> Fields<'a> {
    /// The value of `key`, if it is there.
    pub fn get(self, key: &str) -> Option<&'a Node> {
        self.node.get(key)
    }

    /// The value of `key`, which must be there.
    pub fn require(self, key: &str) -> Result<&'a Node> {
        let missing = || self.node.at.error("missing-key", format!("`{key}` is missing"));
        self.get(key).ok_or_else(|| missing().with_help(format!("add `{key}: …`")))
    }

    /// The items under `key`; none if it is absent.
    pub fn items(self, key: &str) -> &'a [Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// The entries under `key`; none if it is absent.
    pub fn entries(self, key: &str) -> Result<&'a [Entry]> {
        self.get(key).map_or(Ok(&[]), Node::entries)
    }

    /// The flag under `key`; false if it is absent.
    pub fn flag(self, key: &str) -> Result<bool> {
        self.get(key).map_or(Ok(false), Node::flag)
    }

    /// Reads the value of `key` with `read`, if it is there.
    pub fn read<T>(self, key: &str, read: impl FnOnce(&'a Node) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }
}
