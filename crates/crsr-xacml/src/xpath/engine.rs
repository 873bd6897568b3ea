//! Any XPath expression, by the `xee` engine. It has no access to files or the network.

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use xee_xpath::context::StaticContextBuilder;
use xee_xpath::query::SequenceQuery;
use xee_xpath::{Documents, Item, Queries, Query};
use xot::Node;

use super::tree::Tree;
use super::{Document, only_node, unbound_prefixes};
use crate::eval::Evaluated;
use crate::response::Status;
use crate::value::XPathValue;

/// The engine recurses on each step and operator, so these keep it within a small stack.
const MAX_PATH_PARTS: usize = 200;
const MAX_BRACKET_DEPTH: usize = 6;

/// Paths can come from requests, so the cache starts afresh when it holds this many.
const MAX_CACHED: usize = 1000;

/// A document as the engine holds it, with the node that paths start from; parsed when first needed.
#[derive(Default)]
pub(super) struct Parsed(OnceCell<Evaluated<(RefCell<Documents>, Node)>>);

/// Refuses what could run for as long as it likes: loops, ranges, functions as values, deep nesting.
fn within_limits(path: &str) -> Result<(), String> {
    let (mut code, mut quote, mut depth) = (String::new(), None, 0_usize);
    for character in path.chars() {
        match (quote, character) {
            (None, '"' | '\'') => quote = Some(character),
            (None, _) => code.push(character),
            (Some(open), _) => quote = quote.filter(|_| open != character),
        }
        depth = match (quote, character) {
            (None, '(' | '[' | '{') => depth + 1,
            (None, ')' | ']' | '}') => depth.saturating_sub(1),
            _ => depth,
        };
        if depth > MAX_BRACKET_DEPTH {
            return Err(format!("its brackets nest more than {MAX_BRACKET_DEPTH} deep"));
        }
    }
    let words = code.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count();
    if words + code.bytes().filter(u8::is_ascii_punctuation).count() > MAX_PATH_PARTS {
        return Err(format!("it has more than {MAX_PATH_PARTS} words and signs"));
    }
    let is_range = |(at, _): (usize, &str)| {
        let is_name = |c: char| c.is_alphanumeric() || "/@:_-.".contains(c);
        !code[..at].ends_with(is_name)
            && !code[at + 2..].starts_with(is_name)
            && !code[..at].trim_end().ends_with(['[', '('])
    };
    match code.contains(['$', '#']) || code.match_indices("to").any(is_range) {
        true => Err("variables, loops and ranges are not evaluated".to_owned()),
        false => Ok(()),
    }
}

/// The engine leaves some of XPath unimplemented, and panics there.
fn guarded<T, E: std::fmt::Display>(run: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(run))
        .map_err(|_| "the XPath engine does not support it".to_owned())?
        .map_err(|error| error.to_string())
}

fn compile(path: &XPathValue, tree: Option<&Tree>) -> Result<Rc<SequenceQuery>, String> {
    thread_local!(static CACHE: RefCell<HashMap<XPathValue, Result<Rc<SequenceQuery>, String>>> = RefCell::default());
    let mut bound = path.clone();
    for prefix in unbound_prefixes(path) {
        let uri = tree.and_then(|tree| tree.namespace_of(prefix)).unwrap_or("urn:unbound");
        bound.namespaces.push((prefix.to_owned(), uri.to_owned()));
    }
    CACHE.with_borrow_mut(|cache| {
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        let build = |bound: &XPathValue| {
            within_limits(&bound.path)?;
            let mut context = StaticContextBuilder::default();
            for (prefix, uri) in &bound.namespaces {
                context.add_namespace(prefix, uri);
            }
            guarded(|| {
                Queries::new(context).sequence(&bound.path).map_err(|error| error.error.message().to_owned())
            })
            .map(Rc::new)
        };
        cache.entry(bound).or_insert_with_key(build).clone()
    })
}

pub(super) fn fault(path: &XPathValue) -> Option<String> {
    compile(path, None).err()
}

fn parsed(document: &Document) -> Evaluated<&(RefCell<Documents>, Node)> {
    let parse = || {
        let mut documents = Documents::new();
        let unusable =
            |why: String| Status::SyntaxError(format!("the content is not one XML document: {why}").into());
        // The engine's parser leaves CRLF as it is in CDATA.
        let xml = document.tree.xml().replace("\r\n", "\n");
        let handle = guarded(|| documents.add_string_without_uri(&xml)).map_err(unusable)?;
        let top = documents.document_node(handle).and_then(|top| match document.starts_at_root {
            true => documents.xot().document_element(top).ok(),
            false => Some(top),
        });
        Ok((RefCell::new(documents), top.ok_or_else(|| unusable("it is empty".to_owned()))?))
    };
    document.full.0.get_or_init(parse).as_ref().map_err(Status::clone)
}

fn nodes(document: &Document, path: &XPathValue, from: Option<Node>) -> Evaluated<Vec<Node>> {
    let (documents, top) = parsed(document)?;
    let failed = |why| Status::processing(format!("the XPath {:?} cannot be evaluated: {why}", path.path));
    let query = compile(path, Some(&document.tree)).map_err(failed)?;
    let run = || {
        query
            .execute(&mut documents.borrow_mut(), from.unwrap_or(*top))
            .map_err(|error| error.error.message().to_owned())
    };
    let node = |item| match item {
        Item::Node(node) => Ok(node),
        _ => Err(Status::SyntaxError(
            format!("the XPath {:?} selects something other than nodes", path.path).into(),
        )),
    };
    guarded(run).map_err(failed)?.iter().map(node).collect()
}

/// The text of each node that `path` selects, from the one node that `context` selects.
pub(super) fn texts(
    document: &Document,
    context: Option<&XPathValue>,
    path: &XPathValue,
) -> Evaluated<Vec<String>> {
    let from = context.map(|context| only_node(nodes(document, context, None)?)).transpose()?;
    let (selected, documents) = (nodes(document, path, from)?, parsed(document)?.0.borrow());
    Ok(selected.into_iter().map(|node| documents.xot().string_value(node)).collect())
}

/// Whether `second` selects a node that `first` does, or with `or_below`, one below such a node.
pub(super) fn meet(
    document: &Document,
    first: &XPathValue,
    second: &XPathValue,
    or_below: bool,
) -> Evaluated<bool> {
    let first: HashSet<_> = nodes(document, first, None)?.into_iter().collect();
    let (second, documents) = (nodes(document, second, None)?, parsed(document)?.0.borrow());
    let upwards =
        |node| std::iter::successors(Some(node), |&node| documents.xot().parent(node).filter(|_| or_below));
    Ok(second.into_iter().flat_map(upwards).any(|node| first.contains(&node)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::xpath::plain::PlainPath;

    fn element() -> impl Strategy<Value = String> {
        let leaf = prop::sample::select(vec!["x", " ", "&amp;", "<![CDATA[<\r\n]]>", "<!--c-->", "<a/>"])
            .prop_map(String::from);
        leaf.prop_recursive(4, 24, 4, |inner| {
            let (names, attributes) =
                (vec!["a", "b", "p:a", "q:a"], vec!["", " k='1'", " p:k='2' k='3'", " xmlns='urn:p'"]);
            (
                prop::sample::select(names),
                prop::sample::select(attributes),
                prop::collection::vec(inner, 0..4),
            )
                .prop_map(|(name, attributes, children)| {
                    format!("<{name}{attributes}>{}</{name}>", children.concat())
                })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn plain_paths_select_what_the_engine_does(
            inner in prop::collection::vec(element(), 1..4),
            path in r"(/|//|\./|\.//|)((a|b|n:a|q:a|\*)(/|//)){0,2}(a|n:a|\*|text\(\)|@k|@n:k)",
        ) {
            let tree = Tree::parse(&format!("<a xmlns:p='urn:p' xmlns:q='urn:q'>{}</a>", inner.concat())).unwrap();
            let path = XPathValue { path, category: "c".into(), namespaces: vec![("n".into(), "urn:p".into())] };
            let plain = PlainPath::parse(&path.path).unwrap().follow(&tree, &path.namespaces, 0);
            let plain: Vec<_> = plain.into_iter().map(|node| tree.string_value(node).into_owned()).collect();
            let document = Document { tree, starts_at_root: false, full: Parsed::default() };
            prop_assert_eq!(Ok(plain), texts(&document, None, &path));
        }
    }

    #[test]
    fn paths_that_could_run_without_end_are_refused() {
        for path in ["(1 to 9999999999)", "for $a in //* return $a", &"(".repeat(50)] {
            assert!(within_limits(path).is_err(), "{path}");
        }
        assert_eq!(within_limits("//mail/to[@cost = '$1 to $2'][to]"), Ok(()));
    }
}
