//! Paths without predicates or functions, such as `//md:record/md:name/text()`.

use smallvec::SmallVec;

use super::tree::{Kind, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step<'a> {
    /// Whether it follows `//`, and so may be at any depth.
    pub is_deep: bool,
    pub kind: Kind,
    pub prefix: &'a str,
    /// `*` for any element; empty for text.
    pub name: &'a str,
}

pub(super) struct PlainPath<'a> {
    /// Whether it starts at the document node, whatever the context.
    pub is_absolute: bool,
    pub steps: SmallVec<Step<'a>, 6>,
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'))
}

impl<'a> Step<'a> {
    fn parse(text: &'a str, is_deep: bool) -> Option<Self> {
        let (kind, prefix, name) = match text {
            "text()" => (Kind::Text, "", ""),
            "*" => (Kind::Element, "", text),
            _ => {
                let (kind, text) =
                    text.strip_prefix('@').map_or((Kind::Element, text), |rest| (Kind::Attribute, rest));
                let (prefix, name) =
                    text.split_once(':').filter(|(prefix, _)| is_name(prefix)).unwrap_or(("", text));
                is_name(name).then_some((kind, prefix, name))?
            }
        };
        Some(Self { is_deep, kind, prefix, name })
    }

    /// The namespace that the policy gives its prefix.
    pub fn namespace<'n>(&self, namespaces: &'n [(String, String)]) -> Option<&'n str> {
        let bound = namespaces.iter().find(|(prefix, _)| prefix == self.prefix).map(|(_, uri)| &**uri);
        if self.prefix.is_empty() { Some("") } else { bound }
    }
}

impl<'a> PlainPath<'a> {
    /// None if the path is not plain.
    pub fn parse(path: &'a str) -> Option<Self> {
        let rest = path.strip_prefix('/').or_else(|| path.strip_prefix("./")).unwrap_or(path);
        let (mut steps, mut is_deep) = (SmallVec::new(), false);
        for part in rest.split('/') {
            if part.is_empty() && !is_deep {
                is_deep = true;
            } else {
                steps.push(Step::parse(part, std::mem::take(&mut is_deep))?);
            }
        }
        (!is_deep).then_some(Self { is_absolute: path.starts_with('/'), steps })
    }

    /// The nodes that it selects from the node `context`, in document order.
    pub fn follow(&self, tree: &Tree, namespaces: &[(String, String)], context: usize) -> Vec<usize> {
        let mut selected = vec![if self.is_absolute { 0 } else { context }];
        for step in &self.steps {
            let namespace = step.namespace(namespaces).or_else(|| tree.namespace_of(step.prefix));
            let fits = |&index: &usize| {
                let node = &tree.nodes[index];
                node.kind == step.kind
                    && (step.is_deep || selected.binary_search(&node.parent).is_ok())
                    && (matches!(step.name, "*" | "")
                        || (node.name == step.name && Some(tree.namespace(node)) == namespace))
            };
            let (mut next, mut searched) = (Vec::new(), 0);
            for below in selected.iter().map(|&node| tree.below(node)) {
                next.extend((below.start.max(searched)..below.end).filter(fits));
                searched = searched.max(below.end);
            }
            selected = next;
        }
        selected
    }
}
