//! Reads and parses one piece of a suite.

use std::cell::LazyCell;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;

use super::folder::{Entry, Folder};
use super::layout::Layout;
use super::stream::{Line, Stream, not_text};
use super::table::Row;
use crate::diagnostic::{Diagnostic, Result};
use crate::message::{POLICY_AS_REQUEST, read_plain_request, read_requests_for, read_response};
use crate::model::Policy;
use crate::request::{Request, RequestAttribute};
use crate::response::{Case, Expectation, Outcome};
use crate::source::{Place, Source};

/// A file under this size takes three system calls: open, read and close.
const BUFFER_BYTES: usize = 32 << 10;

/// A piece of a [`Suite`](super::Suite) that has not been read yet. It can be sent to another thread.
pub struct Batch {
    pub(super) policy: Policy,
    pub(super) parts: Vec<Part>,
}

/// `repeated` marks what would have the id of an earlier request.
pub(super) enum Part {
    Files {
        folder: Arc<Folder>,
        range: Range<usize>,
        repeated: Vec<usize>,
    },
    Piped {
        stream: Arc<Stream>,
        repeated: bool,
    },
    Lines {
        stream: Arc<Stream>,
        responses: Option<Arc<Stream>>,
        lines: Vec<(Line, Option<Line>)>,
        repeated: bool,
    },
    Rows {
        stream: Arc<Stream>,
        layout: Arc<Layout>,
        rows: Vec<(Row, bool)>,
    },
}

type Requests = SmallVec<Request, 1>;

impl Batch {
    /// Its cases, in order, or the first error among them.
    pub fn read(self) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        let mut buffer = Vec::new();
        let attributes = LazyCell::new(|| self.policy.attributes());
        let is_read = |id: &str| attributes.iter().any(|attribute| attribute.name.id() == id);
        let read_requests = |source: &Source| read_requests_for(source, &is_read);
        for part in self.parts {
            match part {
                Part::Files { folder, range, repeated } => {
                    buffer.resize(BUFFER_BYTES, 0);
                    cases.reserve(range.len());
                    for at in range {
                        let (entry, repeated) = (&folder.entries[at], repeated.binary_search(&at).is_ok());
                        add_file(&mut cases, &folder, entry, repeated, &mut buffer, read_requests)?;
                    }
                }
                Part::Piped { stream, repeated } => {
                    let id = distinct(stream.stem.clone(), repeated, &stream.path.display());
                    add(&mut cases, id, stream.place(1), read_requests(&stream.source()?)?.into(), None)?;
                }
                Part::Lines { stream, responses, lines, repeated } => {
                    cases.reserve(lines.len());
                    for (request, response) in lines {
                        let (id, place) =
                            (line_id(&stream, request.number, repeated), stream.place(request.number));
                        let requests = parse_line(&stream, request, read_requests)?;
                        let expected = responses.as_ref().zip(response);
                        let expected = expected.map(|(stream, line)| parse_line(stream, line, read_response));
                        add(&mut cases, id, place, requests.into(), expected.transpose()?)?;
                    }
                }
                Part::Rows { stream, layout, rows } => {
                    cases.reserve(rows.len());
                    for (row, repeated) in rows {
                        let place = stream.place(row.line());
                        let line = format_args!("{}:{}", stream.path.display(), row.line());
                        let id = match layout.stated_id(&row) {
                            Some(id) => distinct(id.into(), repeated, &line),
                            None => line_id(&stream, row.line(), repeated),
                        };
                        let (request, expected) = layout.read(&row, &stream.path)?;
                        cases.push(Case { id, request, expected, place: Some(place) });
                    }
                }
            }
        }
        for Case { request, place, .. } in &mut cases {
            self.policy
                .adapt(request)
                .map_err(|error| place.take().into_iter().fold(error, Diagnostic::at_place))?;
        }
        Ok(cases)
    }
}

/// An id that an earlier request has is told apart by where it stands.
fn distinct(id: String, repeated: bool, place: &dyn std::fmt::Display) -> String {
    if repeated { format!("{id}@{place}") } else { id }
}

fn line_id(stream: &Stream, line: usize, repeated: bool) -> String {
    distinct(format!("{}:{line}", stream.stem), repeated, &stream.path.display())
}

fn parse_line<T>(stream: &Stream, line: Line, read: impl Fn(&Source) -> Result<T>) -> Result<T> {
    let text = String::from_utf8(line.bytes).map_err(|_| not_text(stream.place(line.number)))?;
    read(&Source::new("", text)).map_err(|error| {
        let column = error.place().map_or(1, |place| place.column);
        let error = error.at_place(Place { column, ..stream.place(line.number) });
        match error.code() {
            "malformed-json" | "unknown-format" => error.with_help("each line must be one whole JSON object"),
            _ => error,
        }
    })
}

/// The bytes of a file that fits `buffer`. A short read of a regular file is its end.
fn read_small<'a>(path: &Path, buffer: &'a mut [u8]) -> Result<Option<&'a [u8]>> {
    let length = File::open(path).and_then(|mut file| file.read(buffer));
    let length = length.map_err(|error| Diagnostic::io(path, &error))?;
    Ok((length < buffer.len()).then(|| &buffer[..length]))
}

fn source(path: &Path, small: Option<&[u8]>) -> Result<Source> {
    small.map_or_else(|| Source::read(path), |bytes| Source::decode(path, bytes))
}

fn add_file(
    cases: &mut Vec<Case>,
    folder: &Folder,
    entry: &Entry,
    repeated: bool,
    buffer: &mut [u8],
    read_requests: impl Fn(&Source) -> Result<Vec<Request>>,
) -> Result<()> {
    let path = folder.path(entry);
    let small = read_small(&path, buffer)?;
    let requests = match small.and_then(|bytes| read_plain_request(str::from_utf8(bytes).ok()?)) {
        Some(request) => [request].into(),
        None => match read_requests(&source(&path, small)?) {
            Err(error)
                if error.code() == POLICY_AS_REQUEST && !folder.is_named && entry.response.is_none() =>
            {
                return Ok(());
            }
            requests => requests?.into(),
        },
    };
    let expected = entry.response.map(|pairing| {
        let path = pairing.beside(&path);
        read_response(&source(&path, read_small(&path, buffer)?)?)
    });
    let id = distinct(folder.id(entry).concat(), repeated, &path.display());
    add(cases, id, Place { path, line: 1, column: 1 }, requests, expected.transpose()?)
}

/// Adds the individual requests of one document: as `id`, or as `id#1`, `id#2` and so on.
#[inline]
fn add(
    cases: &mut Vec<Case>,
    id: String,
    place: Place,
    mut requests: Requests,
    expected: Option<Vec<Outcome>>,
) -> Result<()> {
    let expected = expected.map(|outcomes| in_order_of(&requests, outcomes, &place)).transpose()?;
    let mut expected = expected.into_iter().flatten().map(Expectation::response);
    let mut case = |id, request, place| Case { id, request, expected: expected.next(), place: Some(place) };
    if let [only] = &mut requests[..] {
        cases.push(case(id, std::mem::take(only), place));
    } else {
        let numbered = requests.into_iter().zip(1..);
        cases.extend(numbered.map(|(request, nth)| case(format!("{id}#{nth}"), request, place.clone())));
    }
    Ok(())
}

/// A PDP may give its results in any order, so the attributes that they return pair them if they can.
fn in_order_of(requests: &[Request], outcomes: Vec<Outcome>, place: &Place) -> Result<Vec<Outcome>> {
    let (asked, given) = (requests.len(), outcomes.len());
    if asked != given {
        let message = format!("decisions asked for: {asked}; results in the expected response: {given}");
        let error = Diagnostic::error("unpaired-response", message);
        return Err(error
            .with_help("give the response one result for each decision")
            .at_place(place.clone()));
    }
    if asked == 1 {
        return Ok(outcomes);
    }
    let returned: foldhash::HashSet<_> =
        outcomes.iter().flat_map(|one| &one.attributes).map(|held| &held.name).collect();
    // A hash of the values, whatever their order and their types: XACML 2.0 returns an id without one.
    let key = |attributes: &[RequestAttribute]| {
        let told = attributes.iter().filter(|held| held.include_in_result && returned.contains(&held.name));
        let values = told.flat_map(|held| held.values.iter().map(|value| (&held.name, value.to_string())));
        values.map(|pair| foldhash::quality::FixedState::default().hash_one(pair)).fold(0, u64::wrapping_add)
    };
    let wanted = requests.iter().map(|request| key(&request.attributes)).collect_vec();
    let found = outcomes.iter().map(|outcome| key(&outcome.attributes)).collect_vec();
    let known: foldhash::HashSet<_> = wanted.iter().collect();
    let mut by_key = (0..given).rev().into_group_map_by(|&at| found[at]);
    match wanted.iter().map(|key| by_key.get_mut(key)?.pop()).collect::<Option<Vec<usize>>>() {
        Some(order) => Ok(order.into_iter().map(|at| outcomes[at].clone()).collect()),
        None if found.iter().zip(&wanted).all(|(found, own)| found == own || !known.contains(found)) => {
            Ok(outcomes)
        }
        None => Err(Diagnostic::error(
            "unpaired-response",
            "the attributes that the expected results return do not pair them with the decisions",
        )
        .with_help("give the response one result for each decision")
        .at_place(place.clone())),
    }
}
