//! Builds a request in which given designators and selectors find given values.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::plain::{PlainPath, Step};
use super::tree::Kind;
use super::{Documents, context_designator};
use crate::model::Attribute;
use crate::names;
use crate::request::{Content, Request};
use crate::value::{Value, XPathValue};
use crate::xml::{can_hold, declarations, escape};

/// Where in a category's content a selector's values go.
#[derive(Clone)]
struct Route<'a> {
    category: &'a str,
    /// The root element, if the path names it.
    root: Option<Step<'a>>,
    /// The steps below the root.
    steps: Vec<Step<'a>>,
}

impl<'a> Route<'a> {
    fn of(attribute: &'a Attribute) -> Option<Self> {
        let selector = attribute.selector.as_ref()?;
        let path = PlainPath::parse(&selector.path)?;
        let (mut steps, mut category) = (&path.steps[..], &*selector.category);
        if category.is_empty() {
            // Before XACML 3.0 a path leads through the request to the resource's content.
            let inside = steps.iter().position(|step| step.name == "ResourceContent").map(|at| at + 1);
            let is_outside = |step: &Step<'_>| {
                step.namespace(&selector.namespaces).is_some_and(|uri| uri.contains(":context"))
            };
            steps = &steps[inside.or((steps[0].is_deep && !is_outside(&steps[0])).then_some(0))?..];
            category = names::RESOURCE;
        }
        let (first, last) = (steps.first()?, steps.len() - 1);
        let names_root = !first.is_deep && (path.is_absolute || attribute.context_selector.is_none());
        let is_possible = steps[..last].iter().all(|step| step.kind == Kind::Element)
            && (!names_root || first.kind == Kind::Element);
        is_possible.then(|| Self {
            category,
            root: names_root.then_some(*first),
            steps: steps[usize::from(names_root)..].to_vec(),
        })
    }

    /// Whether it may be at any depth, and at the top is where `other` leads, as `//name` is for `/record/name`.
    fn shadows(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|route| route.steps.iter().map(|step| Step { is_deep: false, ..*step }));
        self.root.is_none()
            && self.steps[0].is_deep
            && other.root.is_some()
            && self.category == other.category
            && own.eq(others)
    }
}

#[derive(Default)]
struct Element {
    name: String,
    /// As XML.
    attributes: String,
    text: String,
    children: Vec<Element>,
}

fn qualified(step: &Step<'_>) -> String {
    match (step.prefix, step.name) {
        (_, "*") => "item".to_owned(),
        ("", name) => name.to_owned(),
        (prefix, name) => format!("{prefix}:{name}"),
    }
}

impl Element {
    /// The element that holds a value is always new; those above it are shared.
    fn add(&mut self, steps: &[Step<'_>], text: &str) {
        match steps {
            [step] if step.kind == Kind::Attribute => {
                self.attributes += &format!(" {}=\"{}\"", qualified(step), escape(text))
            }
            [step, rest @ ..] if step.kind == Kind::Element => {
                let (name, is_holder) = (qualified(step), rest.iter().all(|step| step.kind != Kind::Element));
                let shared = self
                    .children
                    .iter()
                    .position(|child| !is_holder && child.name == name && !child.children.is_empty());
                let at = shared.unwrap_or_else(|| {
                    self.children.push(Self { name, ..Self::default() });
                    self.children.len() - 1
                });
                self.children[at].add(rest, text);
            }
            _ => self.text += &escape(text),
        }
    }

    fn xml(&self, declared: &str) -> String {
        let Self { name, attributes, text, children } = self;
        let children: String = children.iter().map(|child| child.xml("")).collect();
        format!("<{name}{declared}{attributes}>{text}{children}</{name}>")
    }
}

/// One category's content as it is built.
#[derive(Default)]
struct Draft {
    root: Element,
    namespaces: BTreeMap<String, String>,
}

impl Draft {
    fn add(&mut self, route: &Route<'_>, selector: &XPathValue, value: &Value) {
        for step in route.root.iter().chain(&route.steps).filter(|step| !matches!(step.prefix, "" | "xml")) {
            let uri = step
                .namespace(&selector.namespaces)
                .map_or_else(|| format!("urn:example:{}", step.prefix), String::from);
            self.namespaces.entry(step.prefix.to_owned()).or_insert(uri);
        }
        self.root.add(&route.steps, &value.to_string());
    }

    fn content(&self, category: &str) -> Content {
        let declared =
            format!(" xmlns=\"\"{}", declarations(&self.namespaces.clone().into_iter().collect::<Vec<_>>()));
        Content { category: category.to_owned(), xml: self.root.xml(&declared) }
    }
}

/// The values of `wanted` that `found` lacks, each as often as it is lacking.
fn lacking<'a>(wanted: &'a [Value], found: &[Value]) -> Vec<&'a Value> {
    let mut spare: Vec<_> = found.iter().collect();
    let mut take = |value| spare.iter().position(|found| *found == value).map(|at| spare.swap_remove(at));
    wanted.iter().filter(|&value| take(value).is_none()).collect()
}

impl Attribute {
    /// Whether [`Request::from_bags`] can give it values: it is a designator, or a selector with a plain path.
    pub fn can_be_written(&self) -> bool {
        self.selector.is_none() || Route::of(self).is_some()
    }
}

impl Request {
    /// A request in which each designator, and each selector with a plain path, finds the given values.
    ///
    /// One that covers another finds the other's values too: a designator without an Issuer, or
    /// `//name` beside `//patient/name`. There is no such request if a value cannot be written in XML,
    /// if an attribute with values [cannot be written](Attribute::can_be_written), or if paths conflict.
    pub fn from_bags<'a>(bags: impl IntoIterator<Item = (&'a Attribute, &'a [Value])>) -> Option<Self> {
        let (selectors, mut designators): (Vec<_>, Vec<_>) =
            bags.into_iter().partition(|(attribute, _)| attribute.selector.is_some());
        let mut values = selectors.iter().chain(&designators).flat_map(|(_, values)| *values);
        if !values.all(|value| value.as_text().is_none_or(can_hold)) {
            return None;
        }
        let mut request = Self::default();
        designators.sort_by_key(|(attribute, _)| attribute.issuer.is_none());
        for (attribute, values) in designators {
            let added = lacking(values, &request.bag(attribute));
            added.into_iter().for_each(|value| request.add(attribute, value.clone()));
        }
        request.add_contents(&selectors).map(|()| request)
    }

    fn add_contents(&mut self, selectors: &[(&Attribute, &[Value])]) -> Option<()> {
        let (mut drafts, mut routes) = (BTreeMap::<&str, Draft>::new(), Vec::new());
        let mut selectors: Vec<_> =
            selectors.iter().map(|&(attribute, values)| (attribute, values, Route::of(attribute))).collect();
        // The longest paths first, since a shorter one may find their values.
        selectors.sort_by_key(|(.., route)| {
            std::cmp::Reverse(route.as_ref().map(|route| (route.steps.len(), route.root.is_some())))
        });
        for &(attribute, values, ref route) in selectors.iter().filter(|(_, values, _)| !values.is_empty()) {
            let mut route = route.clone()?;
            if selectors.iter().flat_map(|(.., other)| other).any(|other| route.shadows(other)) {
                route
                    .steps
                    .insert(0, Step { is_deep: false, kind: Kind::Element, prefix: "", name: "nested" });
            }
            let root = &mut drafts.entry(route.category).or_default().root;
            match route.root.filter(|step| step.name != "*") {
                Some(step) => root.name = qualified(&step),
                None if root.name.is_empty() => root.name = "content".to_owned(),
                None => {}
            }
            routes.push((attribute, attribute.selector.as_ref()?, values, route));
        }
        for (attribute, ..) in &selectors {
            self.add_context(attribute, |category| drafts.contains_key(category));
        }
        for (attribute, selector, values, route) in &routes {
            let found = Documents::default().select(self, attribute, selector).unwrap_or_default();
            let draft = drafts.get_mut(route.category)?;
            lacking(values, &found).into_iter().for_each(|value| draft.add(route, selector, value));
            self.contents = drafts.iter().map(|(category, draft)| draft.content(category)).collect();
        }
        let documents = Documents::default();
        let mut found = routes
            .iter()
            .map(|(attribute, selector, values, _)| (values, documents.select(self, attribute, selector)));
        found.all(|(values, found)| found.is_ok_and(|found| lacking(values, &found).is_empty())).then_some(())
    }

    /// Points a selector's ContextSelectorId at the root element of its content, if it will have any.
    fn add_context(&mut self, attribute: &Attribute, has_content: impl Fn(&str) -> bool) {
        let (Some(selector), Some(id)) = (&attribute.selector, &attribute.context_selector) else { return };
        let designator = context_designator(selector, id);
        if has_content(&selector.category) && self.bag(&designator).is_empty() {
            self.add(&designator, Value::XPath(Arc::new(XPathValue::new("/*", &selector.category))));
        }
    }
}
