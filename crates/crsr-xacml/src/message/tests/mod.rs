//! Tests of the readers and writers, and the random messages that the suite's tests use too.

mod json;
pub(crate) mod random;
mod round_trip;
mod xml;

use super::read_requests;
use crate::request::Request;
use crate::source::Source;

/// A request in short: `subject.role=a|b action.id=read`.
pub(crate) fn brief(request: &Request) -> String {
    let held = request.attributes.iter().map(|held| {
        let values: Vec<_> = held.values.iter().map(|value| value.quoted().to_string()).collect();
        let issuer = held.issuer.as_ref().map_or_default(|issuer| format!("@{issuer}"));
        format!("{}{issuer}={}", held.name, values.join("|").replace('"', "'"))
    });
    held.collect::<Vec<_>>().join(" ")
}

fn briefs(text: &str) -> Vec<String> {
    read_requests(&Source::new("r", text)).unwrap().iter().map(brief).collect()
}

/// The code and line of the error that `text` gives.
fn refusal(text: &str) -> (&'static str, usize) {
    let error = read_requests(&Source::new("r", text)).unwrap_err();
    assert!(error.help().is_some(), "{error}");
    (error.code(), error.place().unwrap().line)
}
