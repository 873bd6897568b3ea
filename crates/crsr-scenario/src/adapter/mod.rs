//! Deployed PDPs: one behind a URL, or one that a command runs.
//!
//! Only a caller makes an [`Adapter`]; no suite file can. Anything but one well-formed result in time
//! is an error, never a decision. No secret reaches the log or a message.

pub(crate) mod command;
mod http;
mod secrets;

use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crsr_xacml::message::{self, Format};
use crsr_xacml::model::Dialect;
use crsr_xacml::{Diagnostic, Outcome, Request, Result, Source};
pub use http::{Http, agent};
use itertools::Itertools;

use crate::lock;

/// The longest response that is read.
pub(crate) const MAX_RESPONSE_BYTES: u64 = 16 << 20;
/// After this many requests in a row without an answer, no more are sent.
const MAX_SILENCES: usize = 20;
/// How much of a response that is not XACML a message shows.
const EXCERPT_CHARS: usize = 200;

/// Where requests go.
pub enum Endpoint {
    /// Each is the body of a POST.
    Http(Box<Http>),
    /// The shell runs this command for each, with the request on its standard input.
    Command(String),
}

/// How an adapter behaves, whatever its endpoint.
pub struct Limits {
    /// How requests are written. A response may be in any format.
    pub format: Format,
    /// The time for one exchange.
    pub timeout: Duration,
    /// The most exchanges under way at once.
    pub concurrency: usize,
}

/// What came of sending a request.
pub(crate) enum Reply {
    Answer(Vec<u8>),
    /// The PDP says that it failed, with this text.
    Refusal(String, Vec<u8>),
    Silence(String),
}

/// A deployed PDP.
pub struct Adapter {
    endpoint: Endpoint,
    limits: Limits,
    /// A thread waits for one exchange at a time, so their number bounds the concurrency.
    pool: rayon::ThreadPool,
    log: Option<(PathBuf, Mutex<File>)>,
    silences: AtomicUsize,
}

impl Adapter {
    /// Prepares to ask `endpoint`, and to write each exchange to `log` as a line of JSON.
    pub fn new(endpoint: Endpoint, limits: Limits, log: Option<&Path>) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(limits.concurrency.max(1)).build();
        let pool = pool.map_err(|error| {
            Diagnostic::error("threads", error.to_string()).with_help("lower the concurrency")
        })?;
        let open = |path: &Path| {
            let file = File::options().create(true).append(true).open(path);
            file.map(|file| (path.to_owned(), Mutex::new(file))).map_err(|error| Diagnostic::io(path, &error))
        };
        Ok(Self { endpoint, limits, pool, log: log.map(open).transpose()?, silences: 0.into() })
    }

    /// Runs `work` within the concurrency of `adapter`, if there is one.
    pub(crate) fn bound<T: Send>(adapter: Option<&Self>, work: impl FnOnce() -> T + Send) -> T {
        match adapter {
            Some(adapter) => adapter.pool.install(work),
            None => work(),
        }
    }

    /// Asks for one decision.
    pub fn decide(&self, request: &Request) -> Result<Outcome> {
        if self.silences.load(Relaxed) >= MAX_SILENCES {
            let message = format!("not sent: the PDP left {MAX_SILENCES} requests in a row unanswered");
            return Err(Diagnostic::error("pdp-silent", message));
        }
        let mut request = Cow::Borrowed(request);
        // Asking for attributes back would make it 3.0, and nothing looks at them.
        if matches!(self.limits.format, Format::Xml(Dialect::V1 | Dialect::V2)) {
            request.to_mut().attributes.iter_mut().for_each(|held| held.include_in_result = false);
        }
        let (body, start) = (message::write_request(&request, self.limits.format), Instant::now());
        let reply = match &self.endpoint {
            Endpoint::Http(http) => http.post(&body, &self.limits),
            Endpoint::Command(command) => command::run(command, &body, self.limits.timeout),
        };
        let result = self.read(&reply);
        self.write_log(&body, &reply, &result, start.elapsed())?;
        result
    }

    fn read(&self, reply: &Reply) -> Result<Outcome> {
        let excerpt = |bytes: &[u8]| {
            let text = self.redact(&String::from_utf8_lossy(bytes));
            format!("{:?}", text.trim().chars().take(EXCERPT_CHARS).collect::<String>())
        };
        let body = match reply {
            Reply::Silence(cause) => {
                self.silences.fetch_add(1, Relaxed);
                let message = format!("the PDP did not answer: {}", self.redact(cause));
                let error = Diagnostic::error("pdp-silent", message);
                return Err(error.with_help("check that it is running, or allow it more time"));
            }
            Reply::Refusal(cause, text) => Err(Diagnostic::error(
                "pdp-failed",
                format!("the PDP failed with {cause}: {}", excerpt(text)),
            )),
            Reply::Answer(body) => Ok(body),
        };
        self.silences.store(0, Relaxed);
        let body = body?;
        let garbage = |cause: &str| {
            let message = format!(
                "the PDP's answer is not one XACML result ({}): {}",
                self.redact(cause),
                excerpt(body)
            );
            Diagnostic::error("pdp-garbage", message)
                .with_help("it must answer with an XACML response, in XML or JSON")
        };
        let outcomes = Source::decode("response", body).and_then(|source| message::read_response(&source));
        let outcomes = outcomes.map_err(|error| garbage(error.message()))?;
        outcomes.into_iter().exactly_one().map_err(|several| garbage(&format!("it has {}", several.len())))
    }

    /// `text` without the secrets that were sent, in case the PDP repeats them.
    pub(crate) fn redact(&self, text: &str) -> String {
        let Endpoint::Http(http) = &self.endpoint else { return text.to_owned() };
        http.redact(text)
    }

    fn write_log(
        &self,
        request: &str,
        reply: &Reply,
        result: &Result<Outcome>,
        took: Duration,
    ) -> Result<()> {
        let Some((path, file)) = &self.log else { return Ok(()) };
        let response = match reply {
            Reply::Answer(bytes) | Reply::Refusal(_, bytes) => {
                Some(self.redact(&String::from_utf8_lossy(bytes)))
            }
            Reply::Silence(_) => None,
        };
        let line = serde_json::json!({
            "request": request,
            "response": response,
            "decision": result.as_ref().ok().map(|outcome| outcome.decision),
            "error": result.as_ref().err().map(Diagnostic::message),
            "milliseconds": took.as_millis() as u64,
        });
        lock(file).write_all(format!("{line}\n").as_bytes()).map_err(|error| Diagnostic::io(path, &error))
    }
}
