//! The options that name a deployed PDP. They come only from the command line, never from a file.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use crsr_scenario::adapter::{Adapter, Endpoint, Http, Limits};
use crsr_xacml::message::Format;
use crsr_xacml::model::Dialect;
use crsr_xacml::{Diagnostic, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Deployed PDP options", group = clap::ArgGroup::new("endpoint"))]
#[command(group = clap::ArgGroup::new("remote").args(["pdp", "implementation"]))]
#[group(skip)]
pub struct Args {
    /// POST each request to this URL
    #[arg(long, value_name = "URL", group = "endpoint")]
    pdp: Option<String>,
    /// Run this shell command for each request: the request on its input, the response on its output
    #[arg(long, value_name = "CMD", group = "endpoint")]
    pdp_command: Option<String>,
    /// How requests are written
    #[arg(long, value_name = "FORM", value_enum, default_value_t, ignore_case = true, requires = "endpoint")]
    pdp_format: Body,
    /// The media type to send and accept [default: application/xacml+xml or application/xacml+json]
    #[arg(long, value_name = "TYPE", requires = "remote")]
    content_type: Option<String>,
    /// A header to send; may be repeated
    #[arg(long, value_name = "NAME: VALUE", requires = "remote")]
    header: Vec<String>,
    /// A header whose value is in an environment variable; may be repeated
    #[arg(long, value_name = "NAME: VARIABLE", requires = "remote")]
    header_env: Vec<String>,
    /// The environment variable that holds a bearer token
    #[arg(long, value_name = "VARIABLE", requires = "remote", conflicts_with = "basic_env")]
    bearer_env: Option<String>,
    /// The environment variable that holds user:password
    #[arg(long, value_name = "VARIABLE", requires = "remote")]
    basic_env: Option<String>,
    /// The time for one answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, requires = "endpoint")]
    pub timeout: Duration,
    /// The most requests under way at once
    #[arg(long, value_name = "N", default_value = "4", requires = "endpoint")]
    concurrency: NonZeroU16,
    /// Add each exchange to this file, as a line of JSON without secrets
    #[arg(long, value_name = "FILE", requires = "endpoint")]
    log: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Body {
    /// XACML 3.0
    #[default]
    Xml,
    /// The JSON Profile
    Json,
    /// XACML 2.0
    Xml2,
    /// XACML 1.0
    Xml1,
}

pub fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds =
        text.trim_end_matches('s').parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "write seconds from 0.001 to 86400".to_owned())
}

/// The error leaves the name out, in case someone gave the secret itself.
fn secret(option: &str, variable: &str) -> Result<String> {
    std::env::var(variable.trim()).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
        Diagnostic::error("missing-secret", format!("the environment variable given to {option} is not set"))
            .with_help("give the variable's name, not its value")
    })
}

fn split(header: &str) -> Result<(&str, &str)> {
    header.split_once(':').ok_or_else(|| {
        Diagnostic::error("invalid-endpoint", "a header has no colon").with_help("write it as `Name: value`")
    })
}

impl Args {
    /// The PDP that was asked for, if any.
    pub fn adapter(&self) -> Result<Option<Adapter>> {
        let endpoint = match (&self.pdp, &self.pdp_command) {
            (Some(url), _) => Endpoint::Http(Box::new(self.http(url)?)),
            (None, Some(command)) => Endpoint::Command(command.clone()),
            (None, None) => return Ok(None),
        };
        let format = match self.pdp_format {
            Body::Xml => Format::Xml(Dialect::V3),
            Body::Json => Format::Json,
            Body::Xml2 => Format::Xml(Dialect::V2),
            Body::Xml1 => Format::Xml(Dialect::V1),
        };
        let limits = Limits { format, timeout: self.timeout, concurrency: self.concurrency.get().into() };
        Adapter::new(endpoint, limits, self.log.as_deref()).map(Some)
    }

    /// `url` with the headers and credentials that were asked for.
    pub fn http(&self, url: &str) -> Result<Http> {
        let mut http = Http::new(url)?;
        self.content_type.iter().try_for_each(|media_type| http.header("Content-Type", media_type))?;
        for header in &self.header {
            split(header).and_then(|(name, value)| http.header(name, value))?;
        }
        for header in &self.header_env {
            split(header)
                .and_then(|(name, variable)| http.secret_header(name, &secret("--header-env", variable)?))?;
        }
        self.bearer_env.iter().try_for_each(|variable| http.bearer(&secret("--bearer-env", variable)?))?;
        self.basic_env.iter().try_for_each(|variable| http.basic(&secret("--basic-env", variable)?))?;
        Ok(http)
    }
}
