//! What a text must hold to pass a test, by which thousands of tests are tried at once.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;
use regex_syntax::hir::{Hir, HirKind, Look};

use super::{Function, Operation, pattern};
use crate::value::Value;

/// Literal text that every value which passes some test holds. Either part may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clue {
    /// What it starts with.
    pub prefix: Vec<u8>,
    /// The longest that it has anywhere.
    pub longest: Vec<u8>,
}

impl Clue {
    pub(super) fn of_pattern(tree: &Hir) -> Self {
        let parts =
            if let HirKind::Concat(parts) = tree.kind() { &parts[..] } else { std::slice::from_ref(tree) };
        let literal =
            |part: &Hir| if let HirKind::Literal(text) = part.kind() { text.0.to_vec() } else { Vec::new() };
        let prefix = match parts {
            [start, first, ..] if *start.kind() == HirKind::Look(Look::Start) => literal(first),
            _ => Vec::new(),
        };
        Self { prefix, longest: parts.iter().map(literal).max_by_key(Vec::len).unwrap_or_default() }
    }
}

impl Function {
    /// What a value holds if this test of `constant` and it is not plainly false; none if nothing is known.
    pub fn clue(&self, constant: &Value) -> Option<Clue> {
        let text = constant.as_text()?;
        let clue = match self.operation() {
            Operation::StartsWith => Clue { prefix: text.into(), longest: text.into() },
            Operation::EndsWith | Operation::Contains => Clue { prefix: Vec::new(), longest: text.into() },
            Operation::RegexpMatch => pattern::usable(text).ok()?,
            _ => return None,
        };
        Some(clue).filter(|clue| !clue.longest.is_empty())
    }
}

/// Finds the items whose [`Clue`] a value holds, in one pass over the value.
#[derive(Debug)]
pub struct Sieve<T> {
    /// None if there is nothing to look for, or too much; then every item passes.
    searcher: Option<AhoCorasick>,
    /// For each text that is looked for.
    items: Vec<Vec<T>>,
}

impl<T> Default for Sieve<T> {
    fn default() -> Self {
        Self { searcher: None, items: Vec::new() }
    }
}

impl<T> Sieve<T> {
    /// Items with one clue keep their order.
    pub fn new<'a>(clued: impl IntoIterator<Item = (&'a Clue, T)>) -> Self {
        let mut by_text: HashMap<&[u8], Vec<T>> = HashMap::default();
        clued.into_iter().for_each(|(clue, item)| by_text.entry(&clue.longest).or_default().push(item));
        let (texts, items): (Vec<_>, Vec<_>) = by_text.into_iter().unzip();
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(texts).ok();
        Self { searcher: (!items.is_empty()).then(build).flatten(), items }
    }

    /// Gives `visit` each list of items whose clue `value` holds, once and in no set order.
    #[inline]
    pub fn sift<'a>(&'a self, value: &Value, mut visit: impl FnMut(&'a [T])) {
        match self.searcher.as_ref().and_then(|searcher| Some(held(searcher, value.as_text()?))) {
            Some(held) => held.into_iter().for_each(|at| visit(&self.items[at])),
            None => self.items.iter().for_each(|items| visit(items)),
        }
    }
}

fn held(searcher: &AhoCorasick, text: &str) -> smallvec::SmallVec<usize, 4> {
    let mut held: smallvec::SmallVec<_, _> =
        searcher.find_overlapping_iter(text).map(|found| found.pattern().as_usize()).collect();
    held.sort_unstable();
    held.dedup();
    held
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Dialect;

    fn function(name: &str) -> Function {
        Function::by_name(&format!("string-{name}"), Dialect::V3).unwrap()
    }

    #[test]
    fn a_pattern_gives_its_anchored_start_and_its_longest_literal() {
        let clue = |pattern: &str| function("regexp-match").clue(&pattern.into());
        assert_eq!(clue(r"^/a/.*\.html$"), Some(Clue { prefix: b"/a/".into(), longest: b".html".into() }));
        assert_eq!(clue("abc"), Some(Clue { prefix: Vec::new(), longest: b"abc".into() }));
        assert_eq!([clue("a|b"), clue("a("), clue("x((a{1000}){1000}){1000}")], [None, None, None]);
    }

    #[test]
    fn no_test_that_passes_is_sifted_out() {
        let parts = ["", "ab", "b?", "(a|bb)", "(?i)A", "(?m)^", "[ab]*", "^", "$", "|", "(ba){0}", "."];
        let constants = parts
            .iter()
            .flat_map(|a| parts.iter().flat_map(move |b| parts.map(|c| Value::from(&*[*a, *b, c].concat()))));
        let functions = ["regexp-match", "starts-with", "ends-with", "contains"].map(function);
        let tests =
            constants.flat_map(|constant| functions.clone().map(|function| (function, constant.clone())));
        let clued: Vec<_> = tests.filter_map(|test| Some((test.0.clue(&test.1)?, test))).collect();
        let sieve = Sieve::new(clued.iter().map(|(clue, _)| clue).zip(0..));
        for text in ["", "a", "b", "ab", "Ab", "abb", "bab", "b\nab", "abab", "bbab", "ab.^"] {
            let mut kept = vec![false; clued.len()];
            sieve.sift(&text.into(), |tests: &[usize]| tests.iter().for_each(|&at| kept[at] = true));
            assert!(kept.contains(&false));
            for ((clue, (function, constant)), kept) in clued.iter().zip(kept) {
                let is_possible = kept && text.as_bytes().starts_with(&clue.prefix);
                assert!(
                    is_possible || function.test(constant, &text.into()) == Ok(false),
                    "{function} {constant} {text}"
                );
            }
        }
    }
}
