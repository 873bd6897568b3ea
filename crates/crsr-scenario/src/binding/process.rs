//! A process that speaks JSON-RPC 2.0 on its standard streams, one message a line.
//!
//! One that crashes, hangs or breaks the protocol is ended with all that it started, and the next call
//! starts another, so that cleanups and later scenarios still run.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crsr_xacml::{Diagnostic, Result};
use serde_json::{Value as Json, json};

use super::description::{Carried, Offer};
use super::{LOST, excerpt, failed};
use crate::adapter::MAX_RESPONSE_BYTES;
use crate::adapter::command::{Running, start};

/// How long a process gets to end by itself once one of its streams has closed.
const GRACE: Duration = Duration::from_secs(1);
/// How much of the end of its standard error is kept.
const LAST_WORDS: usize = 300;

pub(super) struct Process {
    command: String,
    timeout: Duration,
    session: Option<Session>,
    sent: u64,
}

/// Each stream has a thread, so that no full pipe can outlast the timeout.
struct Session {
    running: Running,
    requests: Sender<String>,
    lines: Receiver<Vec<u8>>,
    last_words: Receiver<Vec<u8>>,
}

/// The `params` of a call.
pub(super) fn parameters(offer: &Offer, mut arguments: Vec<Option<Json>>) -> Json {
    if offer.inputs.iter().any(|input| input.carried == Carried::Position) {
        arguments.truncate(arguments.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        return arguments.into_iter().map(Option::unwrap_or_default).collect();
    }
    let named =
        offer.inputs.iter().zip(arguments).filter_map(|(input, value)| Some((input.name.clone(), value?)));
    Json::Object(named.collect())
}

fn read_lines(output: impl Read, lines: &mpsc::SyncSender<Vec<u8>>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let read = output.by_ref().take(MAX_RESPONSE_BYTES).read_until(b'\n', &mut line);
        if !matches!(read, Ok(1..)) || lines.send(line).is_err() {
            return;
        }
    }
}

fn read_tail(mut errors: impl Read) -> Vec<u8> {
    let (mut tail, mut block) = (Vec::new(), [0; 4096]);
    while let Ok(count @ 1..) = errors.read(&mut block) {
        tail.extend_from_slice(&block[..count]);
        tail.drain(..tail.len().saturating_sub(LAST_WORDS));
    }
    tail
}

impl Session {
    fn start(command: &str) -> Result<Self> {
        let mut running =
            start(command).map_err(|error| Diagnostic::error(LOST, format!("did not start: {error}")))?;
        let (input, output, errors) = running.streams();
        let ((requests, queued), (found, lines)) = (mpsc::channel::<String>(), mpsc::sync_channel(16));
        let (said, last_words) = mpsc::channel();
        thread::spawn(move || {
            input.map(|mut input| queued.iter().try_for_each(|line| input.write_all(line.as_bytes())))
        });
        thread::spawn(move || output.map(|output| read_lines(output, &found)));
        thread::spawn(move || said.send(errors.map(read_tail).unwrap_or_default()));
        Ok(Self { running, requests, lines, last_words })
    }

    fn ended(&mut self) -> Diagnostic {
        let status = self.running.wait(GRACE).map(|status| format!(" with {status}")).unwrap_or_default();
        let words =
            excerpt(&String::from_utf8_lossy(&self.last_words.recv_timeout(GRACE).unwrap_or_default()));
        let words = if words.is_empty() { words } else { format!(", saying {words:?}") };
        Diagnostic::error(LOST, format!("ended{status}{words}"))
    }

    /// The response to request `id`. Notifications and empty lines are passed over.
    fn response(&mut self, id: u64, timeout: Duration) -> Result<Json> {
        let start = Instant::now();
        loop {
            let left = timeout.checked_sub(start.elapsed()).ok_or(RecvTimeoutError::Timeout);
            let line = left.and_then(|left| self.lines.recv_timeout(left)).map_err(|error| match error {
                RecvTimeoutError::Disconnected => self.ended(),
                RecvTimeoutError::Timeout => {
                    Diagnostic::error(LOST, format!("did not answer within {timeout:?}"))
                        .with_help("check that it flushes each line, or raise --timeout")
                }
            })?;
            let message: Json = serde_json::from_slice(&line).unwrap_or_default();
            if message["id"] == id && (message.get("result").is_some() || message.get("error").is_some()) {
                return Ok(message);
            }
            let is_notification = message.get("method").is_some() && message.get("id").is_none();
            if !is_notification && !line.trim_ascii().is_empty() {
                let text = excerpt(&String::from_utf8_lossy(&line));
                let error =
                    Diagnostic::error(LOST, format!("wrote {text:?}, which is not the JSON-RPC response"));
                return Err(
                    error.with_help("it must write one message a line, and its log to standard error")
                );
            }
        }
    }
}

impl Process {
    /// Nothing starts before the first call.
    pub fn new(command: &str, timeout: Duration) -> Self {
        Self { command: command.to_owned(), timeout, session: None, sent: 0 }
    }

    pub fn call(&mut self, method: &str, parameters: Json) -> Result<Json> {
        let mut session = self.session.take().map_or_else(|| Session::start(&self.command), Ok)?;
        self.sent += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": parameters});
        // A process that no longer reads is judged by what it writes.
        let _ = session.requests.send(format!("{request}\n"));
        let mut response = session.response(self.sent, self.timeout)?;
        self.session = Some(session);
        match &response["error"] {
            Json::Null => Ok(response["result"].take()),
            error => Err(failed(&excerpt(&error.to_string()))),
        }
    }
}

/// Closing its input asks it to end.
impl Drop for Process {
    fn drop(&mut self) {
        if let Some(Session { mut running, requests, .. }) = self.session.take() {
            drop(requests);
            running.wait(GRACE);
        }
    }
}
