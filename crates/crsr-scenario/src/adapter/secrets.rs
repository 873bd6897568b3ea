//! Credentials that were sent, to be taken out of whatever comes back.
//!
//! A server that repeats one may escape it for JSON, XML or a URL, so each of those spellings is found too.

use itertools::Itertools;
use regex_automata::meta::Regex;

/// A shorter value in a query or cookie, such as the 2 of `version=2`, is left alone.
const MIN_PART_BYTES: usize = 6;

#[derive(Default)]
pub(super) struct Secrets(Vec<(String, Option<Regex>)>);

/// The pattern of `c`, as it is or escaped.
fn spellings(c: char) -> String {
    const ESCAPED: &str = r"(?:%[[:xdigit:]]{2})+|(?:\\+u[[:xdigit:]]{4})+|&#?[[:alnum:]]+;|\+";
    if c.is_ascii_alphanumeric() { c.into() } else { format!(r"(?:{ESCAPED}|\\*\x{{{:x}}})", u32::from(c)) }
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if !secret.is_empty() {
            self.0.push((secret.to_owned(), Regex::new(&secret.chars().map(spellings).join("")).ok()));
        }
    }

    /// Adds a query, a list of cookies or the parameters of a credential, and each value in it.
    pub fn add_pairs(&mut self, pairs: &str) {
        self.add(pairs);
        let values = pairs
            .split(['&', ';', ','])
            .filter_map(|pair| Some(pair.split_once('=')?.1.trim_matches([' ', '"'])));
        for value in values.filter(|value| value.len() >= MIN_PART_BYTES) {
            self.add(&percent_encoding::percent_decode_str(value).decode_utf8_lossy());
        }
    }

    /// All are looked for before any is replaced, since one may hold or overlap another.
    pub fn redact(&self, text: &str) -> String {
        // UTF-16 that was read as bytes has a NUL beside each letter.
        let text = &text.replace('\0', "");
        let found = self.0.iter().flat_map(|(secret, pattern)| {
            let exact = text.match_indices(secret).map(|(start, _)| (start, start + secret.len()));
            let escaped = pattern.iter().flat_map(|pattern| pattern.find_iter(text));
            exact.chain(escaped.map(|found| (found.start(), found.end())))
        });
        let (mut redacted, mut done) = (String::new(), 0);
        for (start, end) in found.sorted_unstable() {
            redacted.extend(text.get(done..start).into_iter().flat_map(|kept| [kept, "[secret]"]));
            done = done.max(end);
        }
        redacted + &text[done..]
    }
}
