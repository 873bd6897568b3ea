//! A PDP that takes a POST. Redirects are not followed, so credentials go only where the user said.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use crsr_xacml::message::Format;
use crsr_xacml::{Diagnostic, Result};
use ureq::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, COOKIE};
use ureq::http::request::Builder;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Request, Uri};
use ureq::{Agent, AsSendBody};

use super::secrets::Secrets;
use super::{Limits, MAX_RESPONSE_BYTES, Reply};

/// A header whose name holds one of these carries a credential.
const SECRET_WORDS: [&str; 6] = ["auth", "key", "password", "secret", "session", "token"];

/// A URL with the headers to send there.
pub struct Http {
    agent: Agent,
    url: Uri,
    headers: HeaderMap,
    secrets: Secrets,
}

/// A client for `url` that follows no redirect, takes no status for an error, and uses no proxy for this machine.
pub fn agent(url: &Uri) -> Agent {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local =
        host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback());
    #[allow(
        deprecated,
        reason = "ring lacks only post-quantum key exchange, and builds far faster than aws-lc"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("crsr/", env!("CARGO_PKG_VERSION")))
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
        .tls_config(ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build());
    config.build().into()
}

/// It quotes nothing, since what was typed may hold a secret.
fn invalid(message: &str, help: &str) -> Diagnostic {
    Diagnostic::error("invalid-endpoint", message).with_help(help)
}

impl Http {
    /// Checks `url`. Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self> {
        let url = url.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        let url = url.ok_or_else(|| {
            invalid("the address is not a URL", "write it like https://pdp.example.com/pdp")
        })?;
        if url.authority().is_some_and(|authority| authority.as_str().contains('@')) {
            return Err(invalid(
                "the URL holds credentials",
                "take them from the environment, with --basic-env",
            ));
        }
        let mut secrets = Secrets::default();
        secrets.add_pairs(url.query().unwrap_or_default());
        Ok(Self { agent: agent(&url), url, headers: HeaderMap::new(), secrets })
    }

    /// Sends a header. One called `Content-Type` or `Accept` replaces the default.
    pub fn header(&mut self, name: &str, value: &str) -> Result<()> {
        let wrong = || {
            invalid(
                "a header has a character that HTTP does not allow",
                "write it as `Name: value`, on one line",
            )
        };
        let (name, value) = (HeaderName::try_from(name.trim()).map_err(|_| wrong())?, value.trim());
        if name == COOKIE {
            self.secrets.add_pairs(value);
        } else if SECRET_WORDS.iter().any(|word| name.as_str().contains(word)) {
            // After a scheme such as `Bearer` comes a token, or parameters.
            let is_scheme = |(first, _): &(&str, _)| !first.contains('=');
            self.secrets.add_pairs(value.split_once(' ').filter(is_scheme).map_or(value, |(_, rest)| rest));
            self.secrets.add(value.rsplit(' ').next().unwrap_or(value));
        }
        self.headers.append(name, HeaderValue::try_from(value).map_err(|_| wrong())?);
        Ok(())
    }

    /// Sends a header whose value must never be shown.
    pub fn secret_header(&mut self, name: &str, value: &str) -> Result<()> {
        self.secrets.add_pairs(value.trim());
        self.header(name, value)
    }

    /// Authenticates with a bearer token.
    pub fn bearer(&mut self, token: &str) -> Result<()> {
        self.header(AUTHORIZATION.as_str(), &format!("Bearer {}", token.trim()))
    }

    /// Authenticates with `user:password`.
    pub fn basic(&mut self, credentials: &str) -> Result<()> {
        let (_, password) = credentials
            .split_once(':')
            .ok_or_else(|| invalid("the credentials have no colon", "write them as user:password"))?;
        let encoded = base64::prelude::BASE64_STANDARD.encode(credentials);
        self.header(AUTHORIZATION.as_str(), &format!("Basic {encoded}"))?;
        self.secrets.add(password);
        Ok(())
    }

    pub(crate) fn url(&self) -> &Uri {
        &self.url
    }

    /// `text` without the secrets that were sent, in case the other side repeats them.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.secrets.redact(text)
    }

    pub(super) fn post(&self, body: &str, limits: &Limits) -> Reply {
        let standard =
            if limits.format == Format::Json { "application/xacml+json" } else { "application/xacml+xml" };
        self.exchange(Request::post(&self.url), body, standard, limits.timeout)
    }

    /// Sends JSON, or nothing, to a path and query on the same host. The URL's own query goes with it.
    pub(crate) fn send(&self, method: &str, target: &str, body: Option<&str>, timeout: Duration) -> Reply {
        let joint = if target.contains('?') { '&' } else { '?' };
        let target = self.url.query().map_or(target.to_owned(), |query| format!("{target}{joint}{query}"));
        let url = match ureq::http::uri::Builder::from(self.url.clone()).path_and_query(target).build() {
            Ok(url) => url,
            Err(error) => return Reply::Silence(error.to_string()),
        };
        let request = Request::builder().method(method).uri(url);
        match body.or((!["GET", "DELETE"].contains(&method)).then_some("")) {
            Some(body) => self.exchange(request, body, "application/json", timeout),
            None => self.exchange(request, (), "application/json", timeout),
        }
    }

    fn exchange(
        &self,
        request: Builder,
        body: impl AsSendBody,
        standard: &'static str,
        timeout: Duration,
    ) -> Reply {
        let media_type =
            self.headers.get(CONTENT_TYPE).cloned().unwrap_or(HeaderValue::from_static(standard));
        let reply = request.body(body).map_err(ureq::Error::from).and_then(|mut request| {
            request.headers_mut().extend([(CONTENT_TYPE, media_type.clone()), (ACCEPT, media_type)]);
            request.headers_mut().extend(self.headers.clone());
            let mut response = self
                .agent
                .run(self.agent.configure_request(request).timeout_global(Some(timeout)).build())?;
            let bytes = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec()?;
            Ok(match response.status() {
                status if status.is_success() => Reply::Answer(bytes),
                status => Reply::Refusal(format!("HTTP status {status}"), bytes),
            })
        });
        reply.unwrap_or_else(|error| match error {
            ureq::Error::Timeout(_) => Reply::Silence(format!("it took more than {timeout:?}")),
            other => Reply::Silence(other.to_string()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_a_credential_is_hidden_without_its_quotes_and_in_utf_16() {
        let mut http = Http::new("http://localhost/").unwrap();
        http.header("Authorization", r#"Token token="first-secret", realm="x""#).unwrap();
        http.header("Cookie", r#"sid="second-secret""#).unwrap();
        let wide: String = "first-secret".chars().flat_map(|letter| [letter, '\0']).collect();
        assert_eq!(
            http.redact(&format!("first-secret second-secret {wide} x")),
            "[secret] [secret] [secret] x"
        );
    }
}
