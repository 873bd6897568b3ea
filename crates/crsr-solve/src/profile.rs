//! What the solver knows of the attributes, and the making of a request from their bags.

use std::sync::{Arc, OnceLock};

use crsr_xacml::function::Operation;
use crsr_xacml::model::{Attribute, Expr, ExprKind, Node, NodeId};
use crsr_xacml::{DataType, Decision, Pdp, Policy, Request, Value};
use foldhash::fast::FixedState;
use indexmap::IndexMap;

/// When a witness has an attribute that its goal does not ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// Never: the policies do without it.
    Optional,
    /// If a condition, obligation or advice would otherwise fail on that request.
    WhereRead,
    /// Always: it is the clock, or a target says that it must be present.
    Always,
}

/// Attributes with their needs.
pub(crate) type Needs = IndexMap<Arc<Attribute>, Need, FixedState>;

/// What the policies expect of a request.
pub(crate) struct Profile {
    /// In document order.
    pub needs: Needs,
    /// Whether there is any obligation or advice.
    pub has_directives: bool,
    policies: Vec<Policy>,
    pdps: OnceLock<Vec<Pdp>>,
}

impl Profile {
    pub fn new(policies: &[&Policy]) -> Self {
        let mut needs = Needs::default();
        let mut note = |attribute: &Arc<Attribute>, need| {
            let need = if attribute.can_be_written() { need } else { Need::Optional };
            let known = needs.entry(attribute.clone()).or_insert(Need::Optional);
            *known = if attribute.is_clock() { Need::Always } else { need.max(*known) };
        };
        for (_, node) in policies.iter().flat_map(|policy| policy.nodes()) {
            for used in node.target.matches().map(|(_, test)| &test.attribute) {
                note(&used.attribute, if used.must_be_present { Need::Always } else { Need::Optional });
            }
            for part in node.expressions().flat_map(Expr::parts) {
                match &part.kind {
                    ExprKind::Attribute(used) if used.must_be_present => {
                        note(&used.attribute, Need::WhereRead)
                    }
                    ExprKind::Attribute(used) => note(&used.attribute, Need::Optional),
                    ExprKind::Apply(function, _) if function.operation() == Operation::OneAndOnly => {
                        part.attributes().iter().for_each(|attribute| note(attribute, Need::WhereRead));
                    }
                    _ => {}
                }
            }
        }
        let has_directives = policies.iter().any(|policy| policy.directives().next().is_some());
        Self {
            needs,
            has_directives,
            policies: policies.iter().map(|&policy| policy.clone()).collect(),
            pdps: OnceLock::new(),
        }
    }

    /// The attributes in the conditions, obligations and advice of the elements that fail on `request`.
    pub fn read_by_failing(&self, request: &Request) -> Vec<Arc<Attribute>> {
        let mut read = Vec::new();
        for pdp in self.pdps.get_or_init(|| self.policies.iter().map(Pdp::new).collect()) {
            pdp.observe(&[], request, &mut |id: NodeId, decision| {
                if decision == Decision::Indeterminate {
                    read.extend(evaluated(pdp.policy().node(id)).flat_map(Expr::attributes));
                }
            });
        }
        read
    }
}

/// A node's expressions, but for variables that only others use.
fn evaluated(node: &Node) -> impl Iterator<Item = &Expr> {
    node.expressions().skip(node.group().map_or(0, |group| group.variables.len()))
}

/// Whether some request makes reading it fail. Any text is a string or a URI, and content is well formed.
pub(crate) fn can_be_unreadable(attribute: &Attribute) -> bool {
    let takes_any_text = matches!(attribute.data_type, DataType::String | DataType::AnyUri);
    attribute.selector.is_some()
        && !(takes_any_text && attribute.context_selector.is_none() && attribute.can_be_written())
}

/// Whether `wide`, another attribute, finds every value that `narrow` does, in every request.
pub(crate) fn covers(wide: &Attribute, narrow: &Attribute) -> bool {
    match (&wide.selector, &narrow.selector) {
        _ if wide.data_type != narrow.data_type => false,
        (None, None) => wide.name == narrow.name && wide.issuer.is_none() && narrow.issuer.is_some(),
        (Some(short), Some(long)) => {
            let is_used = |(prefix, _): &&(String, String)| short.path.contains(&format!("{prefix}:"));
            short.path.starts_with("//")
                && long.path.len() > short.path.len()
                && long.path.ends_with(&short.path[1..])
                && !short.category.is_empty()
                && short.category == long.category
                && short.namespaces.iter().all(|binding| long.namespaces.contains(binding))
                && long.namespaces.iter().filter(is_used).all(|binding| short.namespaces.contains(binding))
                && !can_be_unreadable(wide)
                && !can_be_unreadable(narrow)
        }
        _ => false,
    }
}

/// What a request holds for one attribute.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Bag {
    Values(Vec<Value>),
    /// Content that the selector finds but cannot convert.
    Unreadable,
}

/// The request in which each attribute finds its bag, as far as that can be written.
pub(crate) fn request_of<'a>(
    bags: impl Iterator<Item = (&'a Arc<Attribute>, &'a Bag)> + Clone,
) -> Option<Request> {
    let unreadable = bags.clone().filter(|(_, bag)| **bag == Bag::Unreadable);
    let as_text: Vec<_> =
        unreadable.map(|(one, _)| Attribute { data_type: DataType::String, ..(**one).clone() }).collect();
    let garbage = [Value::from("not valid")];
    let values = bags.filter_map(|(attribute, bag)| match bag {
        Bag::Values(values) => Some((&**attribute, &values[..])),
        Bag::Unreadable => None,
    });
    Request::from_bags(values.chain(as_text.iter().map(|attribute| (attribute, &garbage[..]))))
}
