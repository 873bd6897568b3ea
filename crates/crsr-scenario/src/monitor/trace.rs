//! Reads a trace in JSON Lines, a line at a time. A line that cannot be used ends the run with its place.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crsr_xacml::suite::{MAX_LINE_BYTES, fold_name};
use crsr_xacml::{Decision, Diagnostic, Place, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use itertools::Itertools;

use super::checker::Checker;
use super::event::{Event, Layout, composed};
use super::replay::Replay;
use super::{Evaluation, Mark, Supplied};
use crate::contract::{Meter, Responsibility};
use crate::model::Model;
use crate::run::{Level, Notes, Report, Tested};

/// The most names of ignored events that are counted apart.
const MAX_IGNORED_NAMES: usize = 50;

/// How a trace is read.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// What the contracts need.
    pub supplied: Supplied<'a>,
    /// Whether more events may come later, so that a scenario that is still open is no finding.
    pub is_open_ended: bool,
    /// Whether an event that the model does not know is an error.
    pub is_strict: bool,
    /// The most findings that are kept for one clause, at least 1. All are counted.
    pub findings: u64,
}

impl Default for Reading<'_> {
    fn default() -> Self {
        Self { supplied: Supplied::default(), is_open_ended: false, is_strict: false, findings: 10 }
    }
}

/// What the events of one name concern.
#[derive(Default)]
struct Route {
    operation: Option<usize>,
    duties: Vec<(usize, usize)>,
}

struct Monitoring<'m> {
    model: &'m Model,
    /// By folded name.
    routes: foldhash::HashMap<String, Route>,
    layout: Layout,
    checker: Checker,
    replay: Replay<'m>,
    is_timed: bool,
    is_strict: bool,
    events: u64,
    ignored: BTreeMap<String, u64>,
    /// The latest time so far, and the first line whose time is before that.
    latest: i64,
    out_of_order: Option<usize>,
}

fn route_name(name: &str) -> String {
    fold_name(&composed(name))
}

fn routes(model: &Model) -> foldhash::HashMap<String, Route> {
    let mut routes = foldhash::HashMap::<String, Route>::default();
    for (index, operation) in model.modelled().iter().enumerate() {
        routes.entry(route_name(&operation.name)).or_default().operation = Some(index);
    }
    for (index, duty) in model.contracts.responsibilities() {
        routes.entry(route_name(&duty.signature.name)).or_default().duties.push(index);
    }
    routes
}

fn is_timed(model: &Model) -> bool {
    let mut scenarios = model.contracts.all.iter().flat_map(|contract| &contract.scenarios);
    let mut meters = model.contracts.responsibilities().flat_map(|(_, duty)| &duty.meters);
    scenarios.any(|scenario| scenario.within.is_some()) || meters.any(|(meter, ..)| *meter != Meter::Measure)
}

/// What to do about a line that is not one object.
fn remedy(line: &[u8]) -> &'static str {
    match line.trim_ascii() {
        [b'[', ..] => "this is a JSON array; put each event on a line of its own, as `jq -c '.[]'` does",
        [b'`', b'`', ..] => "remove the Markdown fence",
        [b'#', ..] | [b'/', b'/', ..] => "remove this comment; JSON has none",
        text if text.contains(&b'\r') => "its lines end in CR alone; save the file with LF or CRLF",
        _ => "a trace is JSON Lines: one whole object on each line, in UTF-8",
    }
}

fn parse(line: &[u8], mark: &Mark) -> Result<serde_json::Value> {
    let malformed = |cause: &str, column: usize| {
        Diagnostic::error("malformed-event", format!("this line is not a JSON object: {cause}"))
            .with_help(remedy(line))
            .at_place(Place { column, ..mark.place() })
    };
    match serde_json::from_slice(line) {
        Ok(object @ serde_json::Value::Object(_)) => Ok(object),
        Ok(_) => Err(malformed("it is another kind of value", 1)),
        Err(error) => {
            let column = String::from_utf8_lossy(&line[..error.column().min(line.len())]).chars().count();
            Err(malformed(error.to_string().split(" at line ").next().unwrap_or_default(), column.max(1)))
        }
    }
}

/// Moves an error to the trace's line, keeping any place in the model in its message.
fn at_line(error: Diagnostic, mark: &Mark) -> Diagnostic {
    let origin = error.place().map(|place| format!(" (see {place})")).unwrap_or_default();
    let moved =
        Diagnostic::error(error.code(), format!("{}{origin}", error.message())).at_place(mark.place());
    error.help().into_iter().fold(moved, Diagnostic::with_help)
}

impl Model {
    /// Checks the trace in `input`, which messages call `path`, against the contracts and the operations.
    pub fn monitor(&self, input: impl Read, path: &Path, reading: Reading<'_>) -> Result<Report> {
        let mut monitoring = Monitoring::new(self, reading)?;
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let (mut lines, mut line) = (BufReader::with_capacity(64 << 10, decoded), Vec::new());
        let mut mark = Mark { file: path.into(), line: 0, column: 1, time: 0 };
        loop {
            line.clear();
            mark.line += 1;
            let read = lines.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line);
            match read.map_err(|error| Diagnostic::io(path, &error))? {
                0 => return monitoring.report(path, reading),
                length if length > MAX_LINE_BYTES => {
                    let message = format!("this line is over {} MB long", MAX_LINE_BYTES >> 20);
                    let error = Diagnostic::error("limit", message);
                    return Err(error.with_help("put each event on its own line").at_place(mark.place()));
                }
                _ if line.trim_ascii().is_empty() => {}
                _ => {
                    let json = parse(line.trim_ascii_end(), &mark)?;
                    monitoring.take(&json, &mut mark).map_err(|error| at_line(error, &mark))?;
                }
            }
        }
    }
}

impl<'m> Monitoring<'m> {
    fn new(model: &'m Model, reading: Reading<'_>) -> Result<Self> {
        let mut checker = Checker::new(&model.contracts, reading.supplied, reading.findings.max(1))?;
        Ok(Self {
            model,
            routes: routes(model),
            layout: Layout::read(model)?,
            replay: Replay::new(model, &mut checker.ledger),
            checker,
            is_timed: is_timed(model),
            is_strict: reading.is_strict,
            events: 0,
            ignored: BTreeMap::new(),
            latest: i64::MIN,
            out_of_order: None,
        })
    }

    fn take(&mut self, json: &serde_json::Value, mark: &mut Mark) -> Result<()> {
        let event = Event { json, layout: &self.layout };
        let name = event.name()?;
        let route = self.routes.get(&route_name(name));
        // Any event shows that time has passed, even one that is otherwise ignored.
        let time = match (self.is_timed, route) {
            (false, _) => None,
            (true, Some(_)) => Some(event.require_time("`within` and timers need")?),
            (true, None) => event.time()?,
        };
        if let Some(time) = time.map(|moment| moment.timestamp_micros()) {
            self.out_of_order = self.out_of_order.or((time < self.latest).then_some(mark.line));
            (mark.time, self.latest) = (time, self.latest.max(time));
            self.checker.expire(time);
        }
        let Some(route) = route else { return self.ignore(composed(name).into_owned()) };
        self.events += 1;
        let decision = event.decision()?;
        if let Some(operation) = route.operation {
            let ledger = &mut self.checker.ledger;
            let stepped = self.replay.step(operation, event, decision, mark, ledger);
            ledger.absorb(stepped, &self.model.name, &self.model.operations[operation].at, mark)?;
        }
        let duties = if decision == Decision::Permit { &route.duties[..] } else { &[] };
        let observed = &event.observed()?;
        for &duty in duties {
            let Responsibility { signature, needs_actor, .. } =
                &self.model.contracts.all[duty.0].responsibilities[duty.1];
            let actor =
                if *needs_actor { event.require_actor()? } else { event.actor()?.unwrap_or_default() };
            let (frame, outputs) =
                (event.frame(actor, &signature.inputs)?, event.outputs(&signature.outputs)?);
            let checked = self.checker.begin(duty, frame, mark).and_then(|pending| {
                pending.map_or(Ok(()), |pending| self.checker.end(pending, outputs, observed, mark))
            });
            self.checker.ledger.absorb(
                checked,
                &self.model.contracts.all[duty.0].name,
                &signature.at,
                mark,
            )?;
        }
        Ok(())
    }

    fn known(&self) -> String {
        let names = self.model.operations.iter().map(|operation| &operation.name);
        format!("the model knows: {}", names.format(", "))
    }

    fn ignore(&mut self, name: String) -> Result<()> {
        if self.is_strict {
            return Err(
                Diagnostic::error("unknown-event", format!("unknown event `{name}`")).with_help(self.known())
            );
        }
        let is_listed = self.ignored.len() < MAX_IGNORED_NAMES || self.ignored.contains_key(&name);
        *self.ignored.entry(if is_listed { name } else { "(others)".to_owned() }).or_default() += 1;
        Ok(())
    }

    /// What may have kept the trace from being read as it was meant.
    fn remarks(&self) -> Vec<String> {
        let known = || self.model.operations.iter().map(|operation| &*operation.name);
        let near_misses = self.ignored.keys().filter_map(|name| {
            let nearest = crsr_xacml::nearest(name, known())?;
            Some(format!("events named {name:?} were ignored, though that is close to {nearest}"))
        });
        let disorder =
            |line| format!("the time goes back at line {line}; events were taken in the file's order");
        let timers = self.checker.running_timers(self.latest);
        itertools::chain!(near_misses, self.layout.remarks(), self.out_of_order.map(disorder), timers)
            .collect()
    }

    /// One test for each clause that was checked.
    fn report(mut self, path: &Path, reading: Reading<'_>) -> Result<Report> {
        if self.events == 0 {
            let error = Diagnostic::error("nothing-to-run", "the trace has no event that the model knows");
            return Err(error.with_help(self.known()).at_place(Place::file(path)));
        }
        let notes = Notes { remarks: self.remarks(), ..Notes::default() };
        let evaluation = Evaluation {
            events: self.events,
            ignored: self.ignored,
            ..self.checker.finish(reading.is_open_ended)?
        };
        let mut findings = self.checker.ledger.findings.into_iter().into_group_map();
        let tests = evaluation.clauses.iter().enumerate().filter_map(|(index, tally)| {
            let problems = findings.remove(&index).unwrap_or_default();
            let unshown = tally.failed + tally.undecided - problems.len() as u64;
            let remarks =
                Vec::from_iter((unshown > 0).then(|| format!("{unshown} more findings are not shown")));
            let (name, place) =
                (format!("{} / {}", tally.contract, tally.clause), Some(tally.place.clone().into()));
            let is_checked = tally.held > 0 || !problems.is_empty();
            let tested = Tested::new(
                Level::Scenario,
                name.into(),
                Notes { problems, remarks, snapshots: vec![] },
                vec![],
            );
            is_checked.then_some(Tested { place, complete: true, ..tested })
        });
        let root = Tested::new(Level::Suite, self.model.name.as_str().into(), notes, tests.collect());
        Ok(Report { evaluation: Some(evaluation), ..Report::new(root, &[], None) })
    }
}
