//! Requests and responses, as XML of any XACML version and in the JSON Profile.
//!
//! Readers go by what a document holds, not by its namespace or its file name. What they do not
//! understand they refuse, since a part passed over could change a decision. What a writer writes
//! reads back with the same meaning.

mod draft;
mod json;
#[cfg(test)]
pub(crate) mod tests;
mod xml;

use draft::IsRead;
pub use draft::MAX_DECISIONS;
use itertools::Itertools;
pub(crate) use json::value::{
    from_json as value_from_json, from_text as value_from_text, to_json as value_to_json,
};
pub(crate) use xml::plain::request as read_plain_request;

use crate::diagnostic::{Diagnostic, Result, did_you_mean};
use crate::model::Dialect;
use crate::request::{Request, RequestAttribute};
use crate::response::{Decision, Outcome, Status};
use crate::source::{Place, Source};

/// The code of the error for a policy that is given as a request.
pub(crate) const POLICY_AS_REQUEST: &str = "policy-as-request";

const STATUS_OK: &str = "urn:oasis:names:tc:xacml:1.0:status:ok";

/// How a request or response is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// XML of this version, or of 3.0 if the message holds something that this version cannot say.
    Xml(Dialect),
    /// The JSON Profile, version 1.1.
    Json,
}

impl Format {
    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        if self == Self::Json { "json" } else { "xml" }
    }
}

/// Reads an XML or JSON request: one, or several under the Multiple Decision profile.
pub fn read_requests(source: &Source) -> Result<Vec<Request>> {
    read_requests_for(source, &|_| false)
}

/// As [`read_requests`], for a policy that may read the resource's scope itself.
pub(crate) fn read_requests_for(source: &Source, is_read: IsRead<'_>) -> Result<Vec<Request>> {
    match read_plain_request(source.text()) {
        Some(request) => Ok(vec![request]),
        None if is_json(source)? => json::request::read(source, is_read),
        None => xml::request::read(source, is_read),
    }
}

/// Reads an XML or JSON response, which has at least one result.
pub fn read_response(source: &Source) -> Result<Vec<Outcome>> {
    if is_json(source)? { json::response::read(source) } else { xml::response::read(source) }
}

/// A request as an indented document that ends with a line break.
pub fn write_request(request: &Request, format: Format) -> String {
    match format {
        Format::Xml(dialect) => xml::write::request(request, dialect),
        Format::Json => format!("{:#}\n", json::write::request(request)),
    }
}

/// A response as an indented document that ends with a line break.
pub fn write_response(outcomes: &[Outcome], format: Format) -> String {
    match format {
        Format::Xml(dialect) => xml::write::response(outcomes, dialect),
        Format::Json => format!("{:#}\n", json::write::response(outcomes)),
    }
}

/// A request as one line of a JSON Lines file, with its line break.
pub fn write_request_line(request: &Request) -> String {
    format!("{}\n", json::write::request(request))
}

/// A response as one line of a JSON Lines file, with its line break.
pub fn write_response_line(outcomes: &[Outcome]) -> String {
    format!("{}\n", json::write::response(outcomes))
}

impl Request {
    /// Reads a request for one decision from XML of any XACML version.
    pub fn from_xml(text: &str) -> Result<Self> {
        read_plain_request(text).map_or_else(|| only_request(text, xml::request::read), Ok)
    }

    /// Reads a request for one decision in the JSON Profile.
    ///
    /// ```
    /// use crsr_xacml::{Request, names};
    /// let json = r#"{"Request": {"Action": {"Attribute": {"AttributeId": "verb", "Value": "read"}}}}"#;
    /// assert_eq!(Request::from_json(json)?, Request::default().with(names::ACTION, "verb", "read"));
    /// # Ok::<(), crsr_xacml::Diagnostic>(())
    /// ```
    pub fn from_json(text: &str) -> Result<Self> {
        only_request(text, json::request::read)
    }
}

fn only_request(text: &str, read: fn(&Source, IsRead<'_>) -> Result<Vec<Request>>) -> Result<Request> {
    read(&Source::new("request", text), &|_| false)?.into_iter().exactly_one().map_err(|all| {
        Diagnostic::error("several-decisions", format!("the request asks for {} decisions", all.len()))
            .with_help("read it with `message::read_requests`")
    })
}

/// Whether the text is JSON rather than XML; an error if it is neither.
fn is_json(source: &Source) -> Result<bool> {
    let text = source.text();
    let body = text.trim_start_matches('\u{feff}').trim_ascii_start();
    match body.bytes().next() {
        Some(b'{' | b'[') => Ok(true),
        Some(b'<') => Ok(false),
        Some(_) => Err(Diagnostic::error("unknown-format", "this is neither XML nor JSON")
            .with_help("XML starts with `<` and JSON with `{`; a table's name ends in .csv")
            .at(source, text.len() - body.len()..text.len())),
        None => Err(empty_file(source.path())),
    }
}

pub(crate) fn empty_file(path: &std::path::Path) -> Diagnostic {
    Diagnostic::error("empty-file", "the file is empty")
        .with_help("check that it was saved, and that it is the one you meant")
        .at_place(Place { path: path.into(), line: 1, column: 1 })
}

fn response_as_request() -> Diagnostic {
    Diagnostic::error("response-as-request", "this is a response, and no request goes with it").with_help(
        "an expected response is NAME.response.xml beside NAME.xml, or …Response.xml beside …Request.xml, \
         and likewise for JSON",
    )
}

/// The error for a name that is none of `known`.
fn unexpected(code: &'static str, message: String, name: &str, known: &[&str]) -> Diagnostic {
    let guess = did_you_mean(&name[..name.floor_char_boundary(64)], known.iter().copied());
    Diagnostic::error(code, message)
        .with_help(guess.unwrap_or_else(|| format!("it may hold {}", known.join(", "))))
}

/// Reads a decision as people type it.
pub(crate) fn decision(text: &str) -> Result<Decision> {
    Decision::from_name(text).ok_or_else(|| {
        Diagnostic::error("invalid-decision", format!("{:?} is not a decision", text.trim_ascii()))
            .with_help("write Permit, Deny, NotApplicable or Indeterminate")
    })
}

/// The status that a response states. A code outside the standard counts as a processing error.
fn status(code: &str, message: Option<&str>, missing: Option<crate::model::Attribute>) -> Option<Status> {
    let message = message.unwrap_or(code).into();
    match crate::names::last_part(code.trim_ascii()) {
        "ok" => None,
        "missing-attribute" => Some(Status::MissingAttribute(missing.map(Into::into))),
        "syntax-error" => Some(Status::SyntaxError(message)),
        _ => Some(Status::ProcessingError(message)),
    }
}

/// What is written for one category.
struct Category<'a> {
    id: &'a str,
    attributes: Vec<&'a RequestAttribute>,
    content: Option<&'a str>,
}

/// The categories that have values or content, in order of first mention.
fn categories<'a>(
    attributes: &'a [RequestAttribute],
    contents: &'a [crate::request::Content],
) -> Vec<Category<'a>> {
    let mut all = indexmap::IndexMap::<_, _, foldhash::fast::RandomState>::default();
    let empty = |id: &&'a str| Category { id, attributes: Vec::new(), content: None };
    for attribute in attributes.iter().filter(|attribute| !attribute.values.is_empty()) {
        all.entry(attribute.name.category()).or_insert_with_key(empty).attributes.push(attribute);
    }
    for content in contents {
        all.entry(&content.category).or_insert_with_key(empty).content = Some(&content.xml);
    }
    all.into_values().collect()
}
