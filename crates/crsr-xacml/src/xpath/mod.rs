//! AttributeSelector and the XPath functions.
//!
//! A request's content is parsed at most once a decision. Plain paths, which name only children,
//! descendants, attributes and text, are followed here; any other goes to a full XPath engine.
//! A prefix that the policy does not bind means what it means in the request.

#[cfg(feature = "xpath")]
mod engine;
#[cfg(not(feature = "xpath"))]
#[path = "no_engine.rs"]
mod engine;
mod ordering;
mod plain;
mod tree;
mod write;

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
pub(crate) use ordering::orders_text;
use plain::PlainPath;
use tree::Tree;

use crate::eval::Evaluated;
use crate::function::{Function, Operation};
use crate::message::{Format, write_request};
use crate::model::{Attribute, Dialect};
use crate::name::AttributeName;
use crate::request::Request;
use crate::response::Status;
use crate::value::{DataType, Value, XPathValue};

/// Why `path` is no usable XPath expression, if it is not.
pub(crate) fn fault(path: &XPathValue) -> Option<String> {
    PlainPath::parse(&path.path).map_or_else(|| engine::fault(path), |_| None)
}

/// The prefixes that `path` uses and that the policy does not bind.
pub(crate) fn unbound_prefixes(path: &XPathValue) -> impl Iterator<Item = &str> {
    let is_bound = |prefix| {
        matches!(prefix, "xml" | "xs" | "fn") || path.namespaces.iter().any(|(known, _)| known == prefix)
    };
    let outside_literals = path.path.split(['"', '\'']).step_by(2);
    let names = outside_literals
        .flat_map(|code| code.split(['/', '[', '(', '|', ' ']))
        .map(|step| step.rsplit("::").next().unwrap_or(step));
    names.flat_map(crate::xml::prefixes_used).filter(move |prefix| !is_bound(prefix))
}

/// The version that `path` is written for. In XACML 3.0 it is applied to its category's content, from the
/// document node; before that, to the whole request as that version writes it, from its `<Request>`.
fn dialect_of(path: &XPathValue) -> Dialect {
    let mut texts = path.namespaces.iter().map(|(_, uri)| uri).chain([&path.path]);
    match &*path.category {
        "" if texts.any(|text| text.contains("xacml:1.0:context")) => Dialect::V1,
        "" => Dialect::V2,
        _ => Dialect::V3,
    }
}

/// One piece of XML, in each form that has been needed.
struct Document {
    tree: Tree,
    /// Whether a relative path starts at the root element instead of the document node.
    starts_at_root: bool,
    full: engine::Parsed,
}

/// The version and category of the paths that a document serves.
type Origin = (Dialect, String);

/// The documents of one request.
#[derive(Default)]
pub(crate) struct Documents(RefCell<Vec<(Origin, Evaluated<Rc<Document>>)>>);

impl Documents {
    /// None if the request has no such content.
    fn get(&self, request: &Request, path: &XPathValue) -> Evaluated<Option<Rc<Document>>> {
        let dialect = dialect_of(path);
        let serves = |origin: &Origin| origin.0 == dialect && origin.1 == path.category;
        if let Some((_, known)) = self.0.borrow().iter().find(|(origin, _)| serves(origin)) {
            return known.clone().map(Some);
        }
        let starts_at_root = dialect < Dialect::V3;
        let xml = match request.contents.iter().find(|content| content.category == path.category) {
            _ if starts_at_root => Cow::Owned(as_written_before_v3(request, dialect)),
            Some(content) => Cow::Borrowed(content.xml.as_str()),
            None => return Ok(None),
        };
        let document = Tree::parse(&xml)
            .map(|tree| Rc::new(Document { tree, starts_at_root, full: engine::Parsed::default() }))
            .map_err(|error| {
                Status::SyntaxError(format!("the content is not XML: {}", error.message()).into())
            });
        self.0.borrow_mut().push(((dialect, path.category.clone()), document.clone()));
        document.map(Some)
    }

    /// The values of a selector (7.3.7).
    pub fn select(
        &self,
        request: &Request,
        attribute: &Attribute,
        path: &XPathValue,
    ) -> Evaluated<Vec<Value>> {
        let Some(document) = self.get(request, path)? else { return Ok(Vec::new()) };
        let convert = |text: &str| {
            Value::parse(&attribute.data_type, text)
                .map_err(|invalid| Status::processing(invalid.to_string()))
        };
        let context =
            attribute.context_selector.as_deref().map(|id| context_path(request, path, id)).transpose()?;
        let (tree, top) = (&document.tree, usize::from(document.starts_at_root));
        let follow = |path: &XPathValue, from| {
            Some(PlainPath::parse(&path.path)?.follow(tree, &path.namespaces, from))
        };
        let start = context.as_deref().map_or(Some(Ok(top)), |context| follow(context, top).map(only_node));
        match start.transpose()?.and_then(|start| follow(path, start)) {
            Some(nodes) => nodes.into_iter().map(|node| convert(&tree.string_value(node))).collect(),
            None => {
                engine::texts(&document, context.as_deref(), path)?.iter().map(|text| convert(text)).collect()
            }
        }
    }

    /// How many nodes `path` selects.
    pub fn count(&self, request: &Request, path: &XPathValue) -> Evaluated<usize> {
        let Some(document) = self.get(request, path)? else { return Ok(0) };
        match PlainPath::parse(&path.path) {
            Some(plain) => {
                Ok(plain.follow(&document.tree, &path.namespaces, document.starts_at_root.into()).len())
            }
            None => engine::texts(&document, None, path).map(|texts| texts.len()),
        }
    }

    /// Applies one of the XPath functions (A.3.15).
    pub fn call(&self, request: &Request, function: &Function, arguments: &[&Value]) -> Evaluated<Value> {
        let path = |value: &&Value| match value {
            Value::XPath(path) => (**path).clone(),
            text => XPathValue {
                namespaces: function.namespaces().to_vec(),
                ..XPathValue::new(&text.to_string(), "")
            },
        };
        match &arguments.iter().map(path).collect::<Vec<_>>()[..] {
            [path] => Ok(Value::Integer(self.count(request, path)? as i128)),
            [first, second] if first.category != second.category => Ok(Value::Boolean(false)),
            [first, second] => {
                // Only one of two paths into the request may show which version they expect.
                let telling = if dialect_of(second) == Dialect::V1 { second } else { first };
                let Some(document) = self.get(request, telling)? else { return Ok(Value::Boolean(false)) };
                engine::meet(&document, first, second, function.operation() == Operation::XPathNodeMatch)
                    .map(Value::Boolean)
            }
            _ => Err(function.misapplied()),
        }
    }
}

/// The request without what only XACML 3.0 can say.
fn as_written_before_v3(request: &Request, dialect: Dialect) -> String {
    let mut plain = Request { return_policy_ids: false, ..request.clone() };
    plain.attributes.iter_mut().for_each(|held| held.include_in_result = false);
    plain.contents.retain(|content| content.category == crate::names::RESOURCE);
    write_request(&plain, Format::Xml(dialect))
}

fn context_designator(path: &XPathValue, id: &str) -> Attribute {
    Attribute::designator(AttributeName::new(&path.category, id), DataType::XPathExpression)
}

/// The path in the request's attribute `id`, which picks the node that `path` starts from.
fn context_path(request: &Request, path: &XPathValue, id: &str) -> Evaluated<std::sync::Arc<XPathValue>> {
    match &*request.bag(&context_designator(path, id)) {
        [Value::XPath(context)] => Ok(context.clone()),
        _ => Err(Status::SyntaxError(format!("the request must give one xpathExpression as {id}").into())),
    }
}

fn only_node<T>(nodes: Vec<T>) -> Evaluated<T> {
    nodes.into_iter().exactly_one().map_err(|all| {
        Status::SyntaxError(format!("the context selector selects {} nodes, not one", all.len()).into())
    })
}
