//! A request as written, and the individual requests that it stands for (Multiple Decision profile).

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Context, Environment};
use crate::function::Function;
use crate::model::{Dialect, Expr};
use crate::name::{AttributeName, names};
use crate::request::{Content, Request, RequestAttribute};
use crate::value::{Value, XPathValue};

/// The most decisions that one request may ask for.
pub const MAX_DECISIONS: usize = 10_000;

/// The most memory that the individual requests may take together, since each copies what they share.
const MAX_EXPANDED_BYTES: usize = 128 << 20;

pub(super) const RESOURCE_ID: &str = "urn:oasis:names:tc:xacml:1.0:resource:resource-id";
const CONTENT_SELECTOR: &str = "urn:oasis:names:tc:xacml:3.0:content-selector";
const MULTIPLE_SELECTORS: [&str; 2] = [
    "urn:oasis:names:tc:xacml:3.0:multiple:content-selector",
    "urn:oasis:names:tc:xacml:3.0:profile:multiple:content-selector",
];
const SCOPES: [&str; 2] =
    ["urn:oasis:names:tc:xacml:1.0:resource:scope", "urn:oasis:names:tc:xacml:2.0:resource:scope"];

/// Whether an attribute with this id may turn one request into several.
#[inline]
pub(super) fn may_multiply(id: &str) -> bool {
    MULTIPLE_SELECTORS.contains(&id) || SCOPES.contains(&id)
}

/// What an `<Attribute>` says besides its values.
pub(super) struct Heading<'a> {
    pub category: &'a str,
    pub id: &'a str,
    pub issuer: Option<&'a str>,
    pub include_in_result: bool,
    /// How many attributes come before it.
    pub position: usize,
}

impl Heading<'_> {
    /// Adds one of its values. A new type starts a new bag.
    #[inline]
    pub fn add(&self, attributes: &mut Vec<RequestAttribute>, value: Value) {
        let Self { category, id, issuer, include_in_result, position } = *self;
        let data_type = value.data_type();
        match attributes[position..].last_mut() {
            Some(last) if last.data_type == data_type => last.values.push(value),
            _ => attributes.push(RequestAttribute {
                name: AttributeName::new(category, id),
                data_type,
                issuer: issuer.map(Box::from),
                include_in_result,
                values: [value].into(),
            }),
        }
    }
}

/// One `<Attributes>` element or its like.
#[derive(Clone, Default)]
pub(super) struct Section<'a> {
    pub category: Cow<'a, str>,
    /// What MultiRequests calls it.
    pub id: Option<Cow<'a, str>>,
    /// Whether it adds to others of its category, as a `<Subject>` does, rather than standing in for them.
    pub adds: bool,
    pub attributes: Vec<RequestAttribute>,
    pub content: Option<String>,
}

#[derive(Default)]
pub(super) struct Draft<'a> {
    pub sections: Vec<Section<'a>>,
    /// The section ids of each RequestReference.
    pub references: Vec<Vec<Cow<'a, str>>>,
    pub return_policy_ids: bool,
    pub combined_decision: bool,
}

/// Whether the policy reads an attribute with this id.
pub(crate) type IsRead<'a> = &'a dyn Fn(&str) -> bool;

/// The individual requests of one document so far, held to the limits.
pub(super) struct Individuals<'a> {
    pub requests: Vec<Request>,
    bytes: usize,
    is_read: IsRead<'a>,
}

fn too_many() -> Diagnostic {
    let megabytes = MAX_EXPANDED_BYTES >> 20;
    let message =
        format!("the file asks for over {MAX_DECISIONS} decisions, or for over {megabytes} MB of them");
    Diagnostic::error("limit", message).with_help(
        "repeated categories multiply: give each category once, split the file, or write one request a line in a .jsonl file",
    )
}

fn unsupported(message: String, help: &str) -> Diagnostic {
    Diagnostic::error("unsupported-request", message).with_help(help)
}

fn joined<'a>(sections: impl Iterator<Item = Section<'a>>, return_policy_ids: bool) -> Request {
    let mut request = Request { return_policy_ids, ..Request::default() };
    for Section { category, attributes, content, .. } in sections {
        request.attributes.extend(attributes);
        request.contents.extend(content.map(|xml| Content { category: category.into(), xml }));
    }
    request
}

impl Draft<'_> {
    /// Adds the individual requests. An error has no place yet.
    pub fn expand(mut self, into: &mut Individuals<'_>) -> Result<()> {
        let before = into.requests.len();
        if self.references.is_empty() && self.is_plainly_single() {
            into.add(joined(self.sections.drain(..), self.return_policy_ids))?;
        } else if self.references.is_empty() {
            self.add_product(self.sections.iter(), into)?;
        } else {
            self.add_referenced(into)?;
        }
        if self.combined_decision && into.requests.len() > before + 1 {
            let message = "CombinedDecision is not supported for several decisions".to_owned();
            return Err(unsupported(message, "set it to false to get a result for each"));
        }
        Ok(())
    }

    fn is_plainly_single(&self) -> bool {
        let sections = &self.sections;
        let is_first = |at: usize| sections[..at].iter().all(|other| other.category != sections[at].category);
        sections.len() <= 8 && (0..sections.len()).all(is_first)
    }

    fn add_referenced(&self, into: &mut Individuals<'_>) -> Result<()> {
        let invalid = |message| {
            Diagnostic::error("invalid-reference", message)
                .with_help("give each category that MultiRequests names an id of its own")
        };
        let mut by_id = HashMap::default();
        for (id, section) in self.sections.iter().filter_map(|one| Some((one.id.as_deref()?, one))) {
            if by_id.insert(id, section).is_some() {
                return Err(invalid(format!("two categories have the id {id:?}")));
            }
        }
        self.references.iter().try_for_each(|ids| {
            let find = |id: &Cow<'_, str>| {
                let found = by_id.get(id.trim_ascii()).copied();
                found.ok_or_else(|| invalid(format!("MultiRequests names {id:?}, which no category has")))
            };
            self.add_product(ids.iter().map(find).collect::<Result<Vec<_>>>()?.into_iter(), into)
        })
    }

    /// Adds a request for each way to pick one section of each category; the last varies fastest.
    fn add_product<'s>(
        &self,
        sections: impl Iterator<Item = &'s Section<'s>>,
        into: &mut Individuals<'_>,
    ) -> Result<()> {
        let mut choices = IndexMap::<_, Vec<_>>::new();
        for (at, section) in sections.enumerate() {
            choices.entry((&section.category, section.adds.then_some(at))).or_default().push(section);
        }
        let count = choices.values().try_fold(1, |count: usize, choice| count.checked_mul(choice.len()));
        count.filter(|&count| count <= MAX_DECISIONS).ok_or_else(too_many)?;
        choices.into_values().multi_cartesian_product().try_for_each(|picked| {
            into.bytes += picked.len() * size_of::<Section<'_>>();
            into.add(joined(picked.into_iter().cloned(), self.return_policy_ids))
        })
    }

    /// Has each result name its resource if there are several, as XACML 2.0 does.
    pub fn return_resource_ids(&mut self) {
        let is_resource = |section: &Section<'_>| section.category == names::RESOURCE;
        if self.sections.iter().filter(|section| is_resource(section)).count() > 1 {
            let resources = self.sections.iter_mut().filter(|section| is_resource(section));
            for attribute in resources.flat_map(|section| &mut section.attributes) {
                attribute.include_in_result |= attribute.name.id() == RESOURCE_ID;
            }
        }
    }
}

impl<'a> Individuals<'a> {
    pub fn new(is_read: IsRead<'a>) -> Self {
        Self { requests: Vec::new(), bytes: 0, is_read }
    }

    /// Adds a request without repeated categories: one, or one for each node that its selectors find.
    fn add(&mut self, request: Request) -> Result<()> {
        request.attributes.iter().try_for_each(|held| refuse_hierarchy(held, self.is_read))?;
        let mut pending = vec![request];
        while let Some(request) = pending.pop() {
            self.count(&request, pending.len())?;
            let selector =
                request.attributes.iter().position(|held| MULTIPLE_SELECTORS.contains(&held.name.id()));
            let Some(at) = selector else {
                self.requests.push(request);
                continue;
            };
            for node in selected_nodes(&request, &request.attributes[at])?.into_iter().rev() {
                self.count(&request, pending.len())?;
                let mut individual = request.clone();
                let selector = &mut individual.attributes[at];
                selector.name = AttributeName::new(selector.name.category(), CONTENT_SELECTOR);
                selector.values = [node].into();
                pending.push(individual);
            }
        }
        Ok(())
    }

    /// Holds one more copy of `request` against the limits. A lone request copies nothing, and is free.
    fn count(&mut self, request: &Request, pending: usize) -> Result<()> {
        if self.requests.len() + pending == 0 {
            return Ok(());
        }
        let value = |value: &Value| size_of::<Value>() + value.as_text().map_or(0, str::len);
        let attribute = |held: &RequestAttribute| {
            let texts = [held.name.category(), held.name.id(), held.issuer.as_deref().unwrap_or_default()];
            size_of::<RequestAttribute>()
                + texts.map(str::len).iter().sum::<usize>()
                + held.values.iter().map(value).sum::<usize>()
        };
        self.bytes += request.attributes.iter().map(attribute).sum::<usize>();
        self.bytes += request.contents.iter().map(|held| held.category.len() + held.xml.len()).sum::<usize>();
        let fits = self.requests.len() + pending < MAX_DECISIONS && self.bytes <= MAX_EXPANDED_BYTES;
        if fits { Ok(()) } else { Err(too_many()) }
    }
}

/// A scope beyond the resource itself needs a hierarchy that only the deployed PDP knows. To a policy that
/// reads the scope itself, it is an attribute like any other.
fn refuse_hierarchy(attribute: &RequestAttribute, is_read: IsRead<'_>) -> Result<()> {
    let scopes = attribute.values.iter().filter(|_| SCOPES.contains(&attribute.name.id()));
    let wider = ["Children", "Descendants", "EntireHierarchy", "XPath-expression"];
    let scope = scopes.filter_map(Value::as_text).find(|scope| wider.contains(scope));
    scope.filter(|_| !is_read(attribute.name.id())).map_or(Ok(()), |scope| {
        let message = format!("the scope {scope} asks about resources that the request does not list");
        Err(unsupported(message, "repeat the resource category for each of them"))
    })
}

/// An expression for each node that a `multiple:content-selector` finds.
fn selected_nodes(request: &Request, selector: &RequestAttribute) -> Result<Vec<Value>> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(
            "invalid-selector",
            format!("the multiple:content-selector cannot be used: {cause}"),
        )
        .with_help("give it one xpathExpression that finds nodes in its category's Content")
    };
    let ([Value::XPath(xpath)], Some(node_count)) =
        (&*selector.values, Function::by_name("xpath-node-count", Dialect::V3))
    else {
        return Err(invalid(&"it is not one xpathExpression"));
    };
    let with_path = |path: String| Value::XPath(Arc::new(XPathValue { path, ..XPathValue::clone(xpath) }));
    let environment = Environment::default();
    let context = Context::new(request, &environment);
    let count = |path: String| {
        let expr = Expr::apply(node_count.clone(), [with_path(path).into()]);
        match context.evaluate(&expr).as_deref() {
            Ok([Value::Integer(count @ 1..)]) => Ok(*count),
            Ok(_) => Err(invalid(&"it finds no node")),
            Err(status) => Err(invalid(status)),
        }
    };
    let path = &xpath.path;
    let nodes = count(path.clone())?;
    if nodes > MAX_DECISIONS as i128 {
        return Err(too_many());
    }
    // `path[n]` counts within each parent, so it serves only where the nodes are siblings.
    let are_siblings = !path.contains(['|', ' ']) && count(format!("{path}[1]")) == Ok(1);
    let all = if are_siblings { path.clone() } else { format!("({path})") };
    Ok((1..=nodes).map(|nth| with_path(format!("{all}[{nth}]"))).collect())
}
