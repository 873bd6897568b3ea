//! The values that a request does not carry: the clock's, and a provider's.

use std::sync::Arc;

use super::{Context, Evaluated};
use crate::model::Attribute;
use crate::name::names;
use crate::request::Request;
use crate::response::Status;
use crate::value::{DataType, DateTime, Value};

/// Supplies the attributes that a request does not carry.
pub trait AttributeProvider: Send + Sync {
    /// The values of `attribute`, of its data type; none if the provider does not know it.
    fn provide(&self, attribute: &Attribute, request: &Request) -> Evaluated<Vec<Value>>;
}

/// What a decision may depend on besides the request.
#[derive(Clone, Default)]
pub struct Environment {
    /// The current time, for requests that do not state it. Without it, the clock is read once a decision.
    pub now: Option<DateTime>,
    /// Asked for any designator that finds nothing in the request.
    pub provider: Option<Arc<dyn AttributeProvider>>,
}

impl Environment {
    /// An environment in which it is always `now`.
    pub fn at(now: DateTime) -> Self {
        Self { now: Some(now), provider: None }
    }
}

impl Attribute {
    /// Whether it is the current time, date or dateTime, which the PDP supplies if the request does not.
    pub fn is_clock(&self) -> bool {
        let id = match self.data_type {
            DataType::Time => names::CURRENT_TIME,
            DataType::Date => names::CURRENT_DATE,
            DataType::DateTime => names::CURRENT_DATE_TIME,
            _ => return false,
        };
        self.issuer.is_none()
            && self.selector.is_none()
            && self.name.id() == id
            && self.name.category() == names::ENVIRONMENT
    }
}

impl Context<'_> {
    pub(super) fn supply(&self, attribute: &Attribute) -> Evaluated<Vec<Value>> {
        if attribute.is_clock() {
            let now = *self.clock.get_or_init(|| self.environment.now.unwrap_or_else(DateTime::now));
            return Ok(vec![match attribute.data_type {
                DataType::Time => Value::Time(now.into()),
                DataType::Date => {
                    Value::Date(now.try_into().map_err(|_| Status::processing("the date is out of range"))?)
                }
                _ => Value::DateTime(now),
            }]);
        }
        let Some(provider) = &self.environment.provider else { return Ok(Vec::new()) };
        let values = provider.provide(attribute, self.request)?;
        match values.iter().find(|value| value.data_type() != attribute.data_type) {
            Some(other) => {
                Err(Status::processing(format!("the provider gave {attribute} a {}", other.data_type())))
            }
            None => Ok(values),
        }
    }
}
