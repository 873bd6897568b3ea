//! The types of inputs, outputs and table columns.

use std::fmt;
use std::sync::Arc;

use crsr_xacml::suite::read_value;
use crsr_xacml::{DataType, Diagnostic, Result};
use itertools::Itertools;

use crate::expr::{Env, Expr, Scope};
use crate::value::{Double, Value};
use crate::yaml::{Content, Entry, Node};

/// The most values that a type lists.
const MAX_LISTED: i64 = 1_000_000;

/// From here up, a spreadsheet that writes an exponent has dropped digits.
const MAX_EXACT: f64 = 1e11;

/// A set of values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the word that a model uses")]
pub enum Type {
    Any,
    Bool,
    Int,
    Double,
    String,
    /// Text such as `2009-12-31`, which sorts as dates do.
    Date,
    Map,
    /// Both ends are included.
    Range(i64, i64),
    OneOf(Arc<[Value]>),
    List(Arc<Type>),
    Record(Arc<[(Value, Type)]>),
}

/// The types that have names.
#[derive(Clone, Debug)]
pub struct Types(Vec<(Arc<str>, Type)>);

impl Default for Types {
    fn default() -> Self {
        let built_in = [
            ("any", Type::Any),
            ("bool", Type::Bool),
            ("boolean", Type::Bool),
            ("int", Type::Int),
            ("integer", Type::Int),
            ("double", Type::Double),
            ("number", Type::Double),
            ("string", Type::String),
            ("date", Type::Date),
            ("list", Type::List(Arc::new(Type::Any))),
            ("map", Type::Map),
        ];
        Self(built_in.into_iter().map(|(name, kind)| (name.into(), kind)).collect())
    }
}

impl Types {
    /// Adds `name: type`, which may use the types added so far.
    pub fn add(&mut self, entry: &Entry, scope: &Scope) -> Result<()> {
        self.0.insert(0, (entry.name.clone(), self.read(&entry.value, scope)?));
        Ok(())
    }

    /// Reads a type's name, `list of TYPE`, `LOW..HIGH`, a list of values, or a mapping of fields to types.
    pub fn read(&self, node: &Node, scope: &Scope) -> Result<Type> {
        match &node.content {
            Content::List(_) => {
                let values = Expr::template(node, scope)?.value(Env::default())?;
                Ok(Type::OneOf(values.items().iter().unique().cloned().collect()))
            }
            Content::Map(fields) => {
                let fields = fields
                    .iter()
                    .map(|field| Ok((Value::infer(&field.name), self.read(&field.value, scope)?)));
                Ok(Type::Record(fields.collect::<Result<_>>()?))
            }
            _ => self.named(node.text().map_err(|_| node.expected("a type"))?, node),
        }
    }

    fn named(&self, text: &str, node: &Node) -> Result<Type> {
        if let Some(item) = text.strip_prefix("list of ").filter(|item| !item.starts_with("list of ")) {
            return Ok(Type::List(Arc::new(self.named(item, node)?)));
        }
        let ends = text
            .split_once("..")
            .and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()));
        if let Some((low, high)) = ends.filter(|(low, high)| low <= high) {
            return Ok(Type::Range(low, high));
        }
        let unknown =
            || node.at.unknown("unknown-type", "type", text, self.0.iter().map(|(name, _)| &**name));
        let (_, kind) =
            self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).ok_or_else(unknown)?;
        Ok(kind.clone())
    }
}

impl Type {
    /// `value` as a member of this type, reading it from its text if need be; none if it is no member.
    pub fn admit(&self, value: &Value) -> Option<Value> {
        let read = |data_type| Some(Value::from(&read_value(&data_type, &value.text()?).ok()?));
        match (self, value.plain()) {
            (Self::Any, _) => Some(value.clone()),
            (Self::Bool, held @ Value::Bool(_))
            | (Self::Int, held @ Value::Int(_))
            | (Self::Double, held @ Value::Double(_))
            | (Self::Map, held @ Value::Map(_)) => Some(held.clone()),
            (Self::Bool, _) => read(DataType::Boolean),
            (Self::Int, Value::Double(Double(whole)))
                if whole.fract() == 0.0 && whole.abs() < MAX_EXACT && value.label().contains('+') =>
            {
                Some(Value::Int(*whole as i64))
            }
            (Self::Int, _) => read(DataType::Integer).filter(|read| matches!(read, Value::Int(_))),
            (Self::Double, _) => read(DataType::Double),
            (Self::Date, _) => read(DataType::Date),
            (Self::String, _) => Some((*value.text()?).into()),
            (Self::Range(low, high), _) => Self::Int
                .admit(value)
                .filter(|int| matches!(int, Value::Int(int) if (low..=high).contains(&int))),
            (Self::OneOf(members), _) => {
                let is_meant = |member: &&Value| {
                    member.equals(value) || member.text().is_some_and(|text| Some(text) == value.text())
                };
                members
                    .iter()
                    .find(|member| *member == value)
                    .or_else(|| members.iter().find(is_meant))
                    .cloned()
            }
            (Self::List(kind), Value::List(items)) => items.iter().map(|item| kind.admit(item)).collect(),
            (Self::Record(fields), Value::Map(map)) if fields.len() == map.entries().len() => {
                let fields =
                    fields.iter().map(|(name, kind)| Some((name.clone(), kind.admit(map.get(name)?)?)));
                fields.collect::<Option<_>>().map(Value::Map)
            }
            (Self::Map | Self::List(_) | Self::Record(_), _) => None,
        }
    }

    /// The same, or the error, still without a place, that `name` cannot be `value`.
    pub(crate) fn require(&self, name: &str, value: &Value) -> Result<Value> {
        let error = || Diagnostic::error("wrong-type", format!("`{name}` cannot be {value}"));
        self.admit(value).ok_or_else(|| error().with_help(self.hint(value)))
    }

    /// What to tell someone who gave `value`, which is no member.
    pub fn hint(&self, value: &Value) -> String {
        let data_type = match self {
            Self::Int | Self::Range(..) => DataType::Integer,
            Self::Double => DataType::Double,
            Self::Date => DataType::Date,
            _ => DataType::String,
        };
        match read_value(&data_type, &value.label()) {
            Err(error) if error.code() == "ambiguous-value" => {
                format!("{}: write the one that you mean", error.message())
            }
            _ => format!("its type is {self}"),
        }
    }

    /// All its values; none if there are too many to list.
    pub fn values(&self) -> Option<Vec<Value>> {
        match self {
            Self::Bool => Some(vec![Value::Bool(false), Value::Bool(true)]),
            Self::Range(low, high) if high.saturating_sub(*low) < MAX_LISTED => {
                Some((*low..=*high).map(Value::Int).collect())
            }
            Self::OneOf(members) => Some(members.to_vec()),
            Self::Record(fields) => {
                let choices: Vec<_> = fields.iter().map(|(_, kind)| kind.values()).collect::<Option<_>>()?;
                let count =
                    choices.iter().try_fold(1i64, |count, values| count.checked_mul(values.len() as i64))?;
                let record = |values| {
                    Value::Map(fields.iter().map(|(name, _)| name.clone()).zip::<Vec<_>>(values).collect())
                };
                (count <= MAX_LISTED)
                    .then(|| choices.into_iter().multi_cartesian_product().map(record).collect())
            }
            _ => None,
        }
    }
}

/// As a model writes it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Range(low, high) => write!(f, "{low}..{high}"),
            Self::OneOf(members) => write!(f, "[{}]", members.iter().map(Value::label).format(", ")),
            Self::List(item) => write!(f, "list of {item}"),
            Self::Record(fields) => {
                let fields = fields.iter().map(|(name, kind)| format!("{}: {kind}", name.label()));
                write!(f, "{{{}}}", fields.format(", "))
            }
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
