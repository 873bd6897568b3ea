//! Regular expressions in the XPath dialect, run by an engine that takes linear time.
//!
//! Rust's dialect differs silently on `.`, `\w`, `\s`, `&&`, `[:` and class subtraction, so each pattern
//! is translated. Back-references and look-around would need backtracking, and are refused.

use std::cell::RefCell;
use std::fmt::Write;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use memchr::memmem::Finder;
use regex_automata::meta::Regex;
use regex_syntax::hir::Hir;

use super::Clue;
use crate::diagnostic::{Diagnostic, Result};
use crate::response::Status;

/// The most memory that one compiled pattern may take.
pub const MAX_COMPILED_BYTES: usize = 16 << 20;

/// Patterns can come from requests, so the caches start afresh when they hold this many.
const MAX_CACHED: usize = 50_000;

const NAME_START: &str = r":A-Z_a-z\xC0-\xD6\xD8-\xF6\xF8-\u02FF\u0370-\u037D\u037F-\u1FFF\u200C-\u200D\u2070-\u218F\u2C00-\u2FEF\u3001-\uD7FF\uF900-\uFDCF\uFDF0-\uFFFD\U00010000-\U000EFFFF";
const NAME_REST: &str = r"\-.0-9\xB7\u0300-\u036F\u203F-\u2040";

/// The Unicode blocks that `\p{Is…}` can name.
const BLOCKS: [(&str, &str); 12] = [
    ("BasicLatin", r"\x00-\x7F"),
    ("Latin-1Supplement", r"\x80-\xFF"),
    ("LatinExtended-A", r"\u0100-\u017F"),
    ("LatinExtended-B", r"\u0180-\u024F"),
    ("Greek", r"\u0370-\u03FF"),
    ("Cyrillic", r"\u0400-\u04FF"),
    ("Hebrew", r"\u0590-\u05FF"),
    ("Arabic", r"\u0600-\u06FF"),
    ("Thai", r"\u0E00-\u0E7F"),
    ("Hiragana", r"\u3040-\u309F"),
    ("Katakana", r"\u30A0-\u30FF"),
    ("CJKUnifiedIdeographs", r"\u4E00-\u9FFF"),
];

/// A result whose error is a reason in words.
type OrWhy<T> = std::result::Result<T, String>;

/// The pattern in the syntax of `regex-syntax`, or why it has none.
pub fn translate(pattern: &str) -> OrWhy<String> {
    let (mut out, mut rest) = (String::new(), pattern);
    // XPath negates a class and then subtracts; Rust would subtract first. So each gets two brackets.
    let mut open_classes = 0_usize;
    let mut just_subtracted = false;
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        match next {
            '\\' => rest = translate_escape(rest, &mut out)?,
            '[' if open_classes == 0 => {
                open_classes = 1;
                out.push_str("[[");
            }
            '-' if open_classes > 0 && rest.starts_with('[') => {
                (open_classes, rest) = (open_classes + 1, &rest[1..]);
                out.push_str("]--[[");
            }
            ']' if open_classes > 0 => {
                open_classes -= 1;
                out.push_str(if just_subtracted { "]" } else { "]]" });
            }
            '[' => return Err("a `[` inside a character class must be written `\\[`".to_owned()),
            '&' | '~' | ':' if open_classes > 0 => out.extend(['\\', next]),
            '-' if open_classes > 0 && (out.ends_with('-') || rest.starts_with(']')) => out.push_str(r"\-"),
            // Any character but CR and LF, unless a flag says otherwise.
            '.' if open_classes == 0 => out.push_str("(?R:.)"),
            other => out.push(other),
        }
        just_subtracted = next == ']' && open_classes > 0;
    }
    Ok(out)
}

/// Translates what follows a backslash, and returns the rest.
fn translate_escape<'a>(text: &'a str, out: &mut String) -> OrWhy<&'a str> {
    let letter = text.chars().next().ok_or("it ends in a backslash")?;
    let mut rest = &text[letter.len_utf8()..];
    let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
    let _infallible = match letter {
        's' | 'S' => write!(out, r"[{negation} \t\n\r]"),
        'd' | 'D' => write!(out, r"[{negation}\p{{Nd}}]"),
        'w' | 'W' => write!(out, r"[{negation}\p{{L}}\p{{M}}\p{{N}}\p{{S}}]"),
        'i' | 'I' => write!(out, "[{negation}{NAME_START}]"),
        'c' | 'C' => write!(out, "[{negation}{NAME_START}{NAME_REST}]"),
        'p' | 'P' if rest.starts_with("{Is") => {
            let (name, after) = rest[3..].split_once('}').ok_or("a `\\p{` is not closed")?;
            let known = BLOCKS.iter().find(|(known, _)| *known == name);
            let (_, range) =
                known.ok_or_else(|| format!("the block Is{name} is not known; write its range instead"))?;
            rest = after;
            write!(out, "[{negation}{range}]")
        }
        'p' | 'P' | 'n' | 'r' | 't' => write!(out, "\\{letter}"),
        '1'..='9' => return Err("back-references cannot be matched in bounded time".to_owned()),
        _ if letter.is_ascii_alphanumeric() => return Err(format!("XPath has no escape `\\{letter}`")),
        _ => write!(out, r"\x{{{:X}}}", u32::from(letter)),
    };
    Ok(rest)
}

/// A pattern, ready to run.
#[derive(Clone)]
struct Compiled {
    regex: Regex,
    /// The longest text that every match holds. A policy may list hundreds of paths that start
    /// alike, and looking for this turns most away without touching their automata.
    literal: Finder<'static>,
}

fn parse(pattern: &str) -> OrWhy<Hir> {
    regex_syntax::parse(&translate(pattern)?).map_err(|syntax| {
        syntax.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })
}

fn compile(pattern: &str) -> OrWhy<Compiled> {
    let tree = parse(pattern)?;
    let config = Regex::config().nfa_size_limit(Some(MAX_COMPILED_BYTES)).dfa(false).onepass(false);
    let regex = Regex::builder().configure(config).build_from_hir(&tree);
    let regex = regex.map_err(|_| format!("it would take more than {} MB", MAX_COMPILED_BYTES >> 20))?;
    Ok(Compiled { regex, literal: Finder::new(&Clue::of_pattern(&tree).longest).into_owned() })
}

type Cache<T> = HashMap<Arc<str>, OrWhy<T>>;
type Shared<T> = LazyLock<Mutex<Cache<T>>>;

fn remember<'a, T>(cache: &'a mut Cache<T>, pattern: &str, made: OrWhy<T>) -> &'a OrWhy<T> {
    if cache.len() >= MAX_CACHED {
        cache.clear();
    }
    cache.entry(pattern.into()).or_insert(made)
}

/// What `make` gives for a pattern, which is kept for all threads. They do not wait while it runs.
fn shared<T: Clone>(cache: &Shared<T>, pattern: &str, make: fn(&str) -> OrWhy<T>) -> OrWhy<T> {
    let lock = || cache.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = lock().get(pattern) {
        return known.clone();
    }
    let made = make(pattern);
    remember(&mut lock(), pattern, made).clone()
}

/// Each thread has its own handle on a compiled pattern, with its own scratch space.
fn with_compiled<T>(pattern: &str, run: impl Fn(&Compiled) -> T) -> OrWhy<T> {
    static COMPILED: Shared<Compiled> = LazyLock::new(Mutex::default);
    thread_local!(static OWN: RefCell<Cache<Compiled>> = RefCell::default());
    let finish = |compiled: &OrWhy<Compiled>| compiled.as_ref().map(&run).map_err(Clone::clone);
    OWN.with_borrow_mut(|own| match own.get(pattern) {
        Some(compiled) => finish(compiled),
        None => finish(remember(own, pattern, shared(&COMPILED, pattern, compile))),
    })
}

fn refusal(pattern: &str, why: &str) -> String {
    format!("{pattern:?} is not a usable regular expression: {why}")
}

/// The clue of a pattern that is valid and within the limits.
pub(super) fn usable(pattern: &str) -> OrWhy<Clue> {
    static CLUES: Shared<Clue> = LazyLock::new(Mutex::default);
    shared(&CLUES, pattern, |pattern| {
        // A short pattern without counted repetition cannot reach the limit, so compiling it can wait.
        if pattern.len() >= 256 || pattern.contains('{') {
            with_compiled(pattern, |_| ())?;
        }
        Ok(Clue::of_pattern(&parse(pattern)?))
    })
}

/// Refuses a pattern that is invalid or past the limits.
pub fn check(pattern: &str) -> Result<()> {
    usable(pattern).map(drop).map_err(|why| {
        Diagnostic::error("invalid-pattern", refusal(pattern, &why))
            .with_help("XACML uses the regular expressions of XPath 2.0")
    })
}

/// Whether the pattern matches anywhere in `text` (A.3.13).
pub fn is_match(pattern: &str, text: &str) -> std::result::Result<bool, Status> {
    let matches = |Compiled { regex, literal }: &Compiled| {
        literal.find(text.as_bytes()).is_some() && regex.is_match(text)
    };
    with_compiled(pattern, matches).map_err(|why| Status::processing(refusal(pattern, &why)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_xpath_says() {
        for (pattern, text, matches) in [
            ("read|write", "overwrite-all", true),
            ("^read$", "read\n", false),
            ("^.$", "\r", false),
            ("^.$", "\n", false),
            ("(?s)^a.b$", "a\nb", true),
            ("^[:digit:]$", "7", false),
            ("^[:digit:]$", ":", true),
            (r"^\w$", "_", false),
            (r"^\w$", "$", true),
            (r"^\s$", "\u{a0}", false),
            ("^[a-z-[aeiou]]+$", "xyz", true),
            ("^[a-z-[aeiou]]+$", "xaz", false),
            ("^[^a-c-[x]]$", "x", false),
            ("^[^a-c-[x]]$", "y", true),
            ("^[a&&b]$", "&", true),
            (r"^[\w.-]+$", "a.b-c", true),
            (r"^\p{IsBasicLatin}+$", "é", false),
            (r"^\/a\<$", "/a<", true),
        ] {
            assert_eq!(is_match(pattern, text), Ok(matches), "{pattern} on {text:?}");
        }
    }

    #[test]
    fn looking_for_a_literal_first_changes_no_answer() {
        let parts = ["", "ab", "b?", "(a|bb)", "(?i)A", "[ab]*", "^", "$", "|", "(ba){0}", "."];
        let texts = ["", "a", "b", "ab", "Ab", "abb", "bab", "abab", "bbab"];
        for (first, second, third) in
            parts.iter().flat_map(|a| parts.iter().flat_map(move |b| parts.map(|c| (a, b, c))))
        {
            let pattern = [*first, *second, third].concat();
            let plain = Regex::new(&translate(&pattern).unwrap()).unwrap();
            for text in texts {
                assert_eq!(is_match(&pattern, text), Ok(plain.is_match(text)), "{pattern} on {text:?}");
            }
        }
    }

    #[test]
    fn patterns_that_could_hang_are_refused() {
        for pattern in [r"(a)\1", "(?=a)b", "((a{1000}){1000}){1000}", "(", "[a"] {
            assert!(check(pattern).is_err(), "{pattern}");
        }
    }
}
