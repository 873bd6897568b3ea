//! An HTTP service with an OpenAPI description.
//!
//! Every request goes to the host that the user named. Of the description's `servers`, only the path counts.

use std::time::Duration;

use crsr_xacml::{Diagnostic, Result, Source};
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;
use ureq::http::Uri;

use super::description::{Carried, Offer, from_open_api};
use super::{excerpt, failed, garbage};
use crate::adapter::{Http, Reply};
use crate::value::Value;
use crate::yaml::{Content, Node};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(super) struct Service {
    http: Http,
    timeout: Duration,
    /// What comes before each operation's path.
    base: String,
}

fn json_of(node: &Node) -> Json {
    match &node.content {
        Content::Null => Json::Null,
        Content::Scalar { text, plain: true } if let Ok(flag) = text.parse() => Json::Bool(flag),
        Content::Scalar { text, .. } => (**text).into(),
        Content::List(items) => items.iter().map(json_of).collect(),
        Content::Map(entries) => entries.iter().map(|entry| (&*entry.name, json_of(&entry.value))).collect(),
    }
}

fn encoded(value: &Value) -> String {
    utf8_percent_encode(&value.label(), RESERVED).to_string()
}

impl Service {
    pub fn open(http: Http, timeout: Duration) -> Result<(Self, Vec<Offer>)> {
        let given = http.url().path().trim_end_matches('/');
        let is_document = [".json", ".yaml", ".yml", "/api-docs"].iter().any(|end| given.ends_with(end));
        let path = if is_document { given.to_owned() } else { format!("{given}/openapi.json") };
        let mut service =
            Self { base: path.rsplit_once('/').unwrap_or_default().0.to_owned(), http, timeout };
        let document = service.send("GET", &path, None)?;
        let document = match path.ends_with("ml") {
            true => json_of(&Node::parse(Source::decode(&path, &document)?)?),
            false => service.json(&document)?,
        };
        let server = document["servers"][0]["url"].as_str().and_then(|url| url.parse::<Uri>().ok());
        if let Some(server) = server.filter(|server| server.path().starts_with('/')) {
            service.base = server.path().trim_end_matches('/').to_owned();
        }
        Ok((service, from_open_api(&document)?))
    }

    fn quoted(&self, bytes: &[u8]) -> String {
        format!("{:?}", excerpt(&self.http.redact(&String::from_utf8_lossy(bytes))))
    }

    fn json(&self, body: &[u8]) -> Result<Json> {
        serde_json::from_slice(body)
            .map_err(|_| garbage(format!("answered {}, which is not JSON", self.quoted(body))))
    }

    fn send(&self, method: &str, target: &str, body: Option<String>) -> Result<Vec<u8>> {
        match self.http.send(method, target, body.as_deref(), self.timeout) {
            Reply::Answer(body) => Ok(body),
            Reply::Refusal(status, body) => Err(failed(&format!("{status}: {}", self.quoted(&body)))),
            Reply::Silence(cause) => {
                let message = format!("did not answer: {}", self.http.redact(&cause));
                let error = Diagnostic::error("implementation-silent", message);
                Err(error.with_help("check that it is running, or raise --timeout"))
            }
        }
    }

    pub fn call(&self, offer: &Offer, arguments: Vec<Option<Json>>) -> Result<Json> {
        let ((method, path), mut query, mut body) = (&offer.route, Vec::new(), None::<Json>);
        let mut target = format!("{}{path}", self.base);
        for (input, argument) in offer.inputs.iter().zip(arguments) {
            let Some(argument) = argument else { continue };
            let (name, value) = (input.name.as_str(), Value::from(&argument));
            match input.carried {
                Carried::Path if ["", ".", ".."].contains(&&*value.label()) => {
                    let message = format!("cannot be sent {value} as a part of a path");
                    return Err(Diagnostic::error("wrong-type", message));
                }
                Carried::Path => target = target.replace(&format!("{{{name}}}"), &encoded(&value)),
                Carried::Query => {
                    query.extend(value.items().iter().map(|item| (encoded(&name.into()), encoded(item))))
                }
                Carried::Body => body = Some(argument),
                Carried::Field | Carried::Position => body.get_or_insert_default()[name] = argument,
            }
        }
        if !query.is_empty() {
            target +=
                &format!("?{}", query.iter().map(|(name, value)| format!("{name}={value}")).format("&"));
        }
        let answer = self.send(method, &target, body.map(|body| body.to_string()))?;
        if answer.trim_ascii().is_empty() || offer.output.is_none() {
            return Ok(serde_json::from_slice(&answer).unwrap_or_default());
        }
        self.json(&answer)
    }
}
