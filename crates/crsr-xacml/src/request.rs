//! A request for one decision, the same whatever version or format it was written in.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::model::Attribute;
use crate::name::AttributeName;
use crate::value::{DataType, Value};

/// A request for one decision.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    /// Its attributes. Several may share a name; their values then form one bag.
    pub attributes: Vec<RequestAttribute>,
    /// The XML that selectors read.
    pub contents: Vec<Content>,
    /// Whether the result lists the policies that applied.
    pub return_policy_ids: bool,
}

/// Values of one type under one name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RequestAttribute {
    /// Its category and id.
    pub name: AttributeName,
    /// The type of every one of its values.
    pub data_type: DataType,
    /// Who vouches for it.
    pub issuer: Option<Box<str>>,
    /// Whether the result repeats it.
    pub include_in_result: bool,
    /// Its values.
    pub values: SmallVec<Value, 1>,
}

/// A category's `<Content>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Content {
    /// The category.
    pub category: String,
    /// What the element holds, with the namespace declarations that it needs.
    pub xml: String,
}

impl RequestAttribute {
    /// Whether it states the current time, date or both.
    pub fn is_clock(&self) -> bool {
        Attribute::designator(self.name.clone(), self.data_type.clone()).is_clock()
    }

    /// `values` where `designator` finds them.
    #[inline]
    pub(crate) fn answering(designator: &Attribute, values: SmallVec<Value, 1>) -> Self {
        let Attribute { name, data_type, issuer, .. } = designator;
        let (name, data_type, issuer) = (name.clone(), data_type.clone(), issuer.clone());
        Self { name, data_type, issuer, include_in_result: false, values }
    }

    /// Whether the designator `wanted` finds these values (7.3.4).
    #[inline]
    pub fn answers(&self, wanted: &Attribute) -> bool {
        self.name == wanted.name
            && self.data_type == wanted.data_type
            && (wanted.issuer.is_none() || self.issuer == wanted.issuer)
    }
}

impl Request {
    /// Adds a value, to the bag of its name and type if there is one.
    ///
    /// ```
    /// use crsr_xacml::{Request, names};
    /// let request = Request::default().with(names::SUBJECT, "role", "Nurse").with(names::SUBJECT, "role", "Clerk");
    /// assert_eq!(request.attributes[0].values.len(), 2);
    /// ```
    #[must_use]
    pub fn with(mut self, category: &str, id: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.add(&Attribute::designator(AttributeName::new(category, id), value.data_type()), value);
        self
    }

    /// Adds a value of the designator's type where that designator finds it.
    pub fn add(&mut self, designator: &Attribute, value: Value) {
        let is_its_bag =
            |held: &&mut RequestAttribute| held.answers(designator) && held.issuer == designator.issuer;
        match self.attributes.iter_mut().find(is_its_bag) {
            Some(held) => held.values.push(value),
            None => self.attributes.push(RequestAttribute::answering(designator, [value].into())),
        }
    }

    /// The values that a designator finds in the request itself.
    #[inline]
    pub fn bag(&self, designator: &Attribute) -> Cow<'_, [Value]> {
        let mut bag = Cow::Borrowed(&[][..]);
        for held in self.attributes.iter().filter(|held| held.answers(designator)) {
            if bag.is_empty() {
                bag = Cow::Borrowed(&held.values);
            } else {
                bag.to_mut().extend_from_slice(&held.values);
            }
        }
        bag
    }
}
