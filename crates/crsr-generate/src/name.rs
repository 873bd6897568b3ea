//! A request's one spelling, and its name. Both depend on the request alone, so suites do not churn.

use crsr_xacml::{Request, names};
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const MAX_SLUG: usize = 48;

/// `request` with its attributes in the order of a sentence: who, what, how, when.
pub(crate) fn tidied(mut request: Request) -> Request {
    const AFTER_SUBJECTS: [&str; 3] = [names::RESOURCE, names::ACTION, names::ENVIRONMENT];
    let rank = |category: &str| AFTER_SUBJECTS.iter().position(|other| *other == category);
    request.attributes.sort_by(|a, b| {
        let by_category = rank(a.name.category()).cmp(&rank(b.name.category()));
        by_category.then_with(|| (&a.name, &a.data_type, &a.issuer).cmp(&(&b.name, &b.data_type, &b.issuer)))
    });
    request.attributes.iter_mut().for_each(|held| held.values.sort_by(|a, b| a.key().cmp(&b.key())));
    request
}

/// A hash of what a request says, the same on every machine.
pub(crate) fn fingerprint(request: &Request, seed: u64) -> u64 {
    let mut hash = seed;
    let mut add = |text: &str| hash = xxh3_64_with_seed(text.as_bytes(), hash);
    for held in &request.attributes {
        let issuer = held.issuer.as_deref().unwrap_or_default();
        [held.name.category(), held.name.id(), held.data_type.name(), issuer].into_iter().for_each(&mut add);
        for value in &held.values {
            match value.as_text() {
                Some(text) => add(text),
                None => add(&value.to_string()),
            }
        }
    }
    request.contents.iter().flat_map(|content| [&content.category, &content.xml]).for_each(|text| add(text));
    hash
}

/// Hands out names such as `nurse-record-read-3fa2c1d0`, which differ in any letter case.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    pub fn next(&mut self, request: &Request) -> String {
        let (slug, mut seed) = (slug(request), 0);
        loop {
            let name = format!("{slug}-{:08x}", fingerprint(request, seed) as u32);
            if self.0.insert(name.clone()) {
                return name;
            }
            seed += 1;
        }
    }
}

/// The words of the request's values. Only text is likely to mean something without its attribute.
fn slug(request: &Request) -> String {
    let texts = request.attributes.iter().flat_map(|held| &held.values).filter_map(|value| value.as_text());
    let words = texts.flat_map(|text| names::last_part(text).split(|c: char| !c.is_ascii_alphanumeric()));
    let mut slug = String::new();
    for word in words.filter(|word| !word.is_empty()) {
        if slug.len() + word.len() < MAX_SLUG {
            slug.extend([if slug.is_empty() { "" } else { "-" }, word]);
        }
    }
    if slug.is_empty() { "case".to_owned() } else { slug.to_ascii_lowercase() }
}
