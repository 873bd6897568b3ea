//! Cuts a suite into batches. Callers hold a lock meanwhile, so nothing is parsed here.

use std::ops::Range;
use std::sync::Arc;

use super::batch::{Batch, Part};
use super::folder::Folder;
use super::layout::Layout;
use super::stream::{Line, Lines, Stream};
use super::table::Table;
use super::{Input, Suite, no_requests};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Policy;

/// A batch takes no more lines or rows once it holds this much text.
const BATCH_BYTES: usize = 8 << 20;

pub(super) struct Queue<'a> {
    policy: &'a Policy,
    inputs: std::slice::Iter<'a, Input>,
    size: usize,
    current: Option<Current<'a>>,
    /// Whether the current input has given anything.
    has_begun: bool,
    seen: Seen,
}

enum Current<'a> {
    Files(&'a Arc<Folder>, Range<usize>),
    Piped(Option<&'a Arc<Stream>>),
    Lines { requests: Lines, responses: Option<Lines>, repeated: bool },
    Table { stream: &'a Arc<Stream>, layout: &'a Arc<Layout>, table: Box<Table>, repeated: bool },
}

/// Hashes of the ids so far. A collision only makes an id longer than it need be.
#[derive(Default)]
struct Seen(foldhash::HashSet<u64>);

impl Seen {
    fn repeats(&mut self, id: &str) -> bool {
        !self.0.insert(xxhash_rust::xxh3::xxh3_64(id.as_bytes()))
    }
}

/// What a batch has room for.
struct Room {
    items: usize,
    bytes: usize,
}

impl Room {
    fn is_left(&self) -> bool {
        self.items > 0 && self.bytes > 0
    }

    fn take(&mut self, items: usize, bytes: usize) {
        (self.items, self.bytes) = (self.items - items, self.bytes.saturating_sub(bytes));
    }
}

impl<'a> Queue<'a> {
    pub fn new(suite: &'a Suite, size: usize) -> Self {
        let (policy, inputs) = (&suite.policy, suite.inputs.iter());
        Self { policy, inputs, size, current: None, has_begun: false, seen: Seen::default() }
    }

    fn open(&mut self, input: &'a Input) -> Result<Current<'a>> {
        let mut repeats = |stream: &Stream| self.seen.repeats(&format!("{}:", stream.stem));
        Ok(match input {
            Input::Files(folder, range) => Current::Files(folder, range.clone()),
            Input::Piped(stream) => Current::Piped(Some(stream)),
            Input::Lines(stream, responses) => Current::Lines {
                requests: Lines::open(stream)?,
                responses: responses.as_ref().map(Lines::open).transpose()?,
                repeated: repeats(stream),
            },
            Input::Table(stream, layout) => Current::Table {
                stream,
                layout,
                table: Box::new(layout.open(stream)?),
                repeated: repeats(stream),
            },
        })
    }

    fn fill(&mut self) -> Result<Vec<Part>> {
        let (mut parts, mut room) = (Vec::new(), Room { items: self.size, bytes: BATCH_BYTES });
        while room.is_left() {
            let Some(current) = &mut self.current else {
                let Some(input) = self.inputs.next() else { break };
                (self.current, self.has_begun) = (Some(self.open(input)?), false);
                continue;
            };
            match (current.cut(&mut room, &mut self.seen)?, &*current) {
                (Some(part), _) => {
                    parts.push(part);
                    self.has_begun = true;
                }
                (
                    None,
                    Current::Lines { requests: Lines { stream, .. }, .. } | &Current::Table { stream, .. },
                ) if !self.has_begun => {
                    return Err(no_requests(None)
                        .with_help("add some, or remove the file")
                        .at_place(stream.place(1)));
                }
                (None, _) => self.current = None,
            }
        }
        Ok(parts)
    }
}

impl Iterator for Queue<'_> {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.fill() {
            Ok(parts) => (!parts.is_empty()).then(|| Ok(Batch { policy: self.policy.clone(), parts })),
            Err(error) => {
                (self.inputs, self.current) = ([].iter(), None);
                Some(Err(error))
            }
        }
    }
}

impl Current<'_> {
    /// As much as there is room for; none at the end.
    fn cut(&mut self, room: &mut Room, seen: &mut Seen) -> Result<Option<Part>> {
        Ok(match self {
            Self::Files(folder, left) => {
                let range = left.start..left.start + left.len().min(room.items);
                left.start = range.end;
                room.take(range.len(), 0);
                let mut id = String::new();
                let repeats = |&at: &usize| {
                    id.clear();
                    id.extend(folder.id(&folder.entries[at]));
                    seen.repeats(&id)
                };
                let repeated = range.clone().filter(repeats).collect();
                (!range.is_empty()).then(|| Part::Files { folder: folder.clone(), range, repeated })
            }
            Self::Piped(stream) => stream.take().map(|stream| {
                room.take(1, 0);
                Part::Piped { stream: stream.clone(), repeated: seen.repeats(&stream.stem) }
            }),
            Self::Lines { requests, responses, repeated } => {
                let mut lines = Vec::new();
                while room.is_left()
                    && let Some((request, response)) = read_pair(requests, responses.as_mut())?
                {
                    room.take(1, request.bytes.len() + response.as_ref().map_or(0, |line| line.bytes.len()));
                    lines.push((request, response));
                }
                let (stream, repeated) = (requests.stream.clone(), *repeated);
                let responses = responses.as_ref().map(|lines| lines.stream.clone());
                (!lines.is_empty()).then_some(Part::Lines { stream, responses, lines, repeated })
            }
            Self::Table { stream, layout, table, repeated } => {
                let mut rows = Vec::new();
                while room.is_left()
                    && let Some(row) = table.next().transpose()?
                {
                    room.take(1, row.size());
                    let repeats = layout.stated_id(&row).map_or(*repeated, |id| seen.repeats(&id));
                    rows.push((row, repeats));
                }
                (!rows.is_empty()).then(|| Part::Rows {
                    stream: stream.clone(),
                    layout: layout.clone(),
                    rows,
                })
            }
        })
    }
}

fn read_pair(requests: &mut Lines, responses: Option<&mut Lines>) -> Result<Option<(Line, Option<Line>)>> {
    let Some(responses) = responses else { return Ok(requests.read()?.map(|request| (request, None))) };
    let (message, place, other) = match (requests.read()?, responses.read()?) {
        (Some(request), Some(response)) => return Ok(Some((request, Some(response)))),
        (None, None) => return Ok(None),
        (Some(line), None) => ("this request has no response", requests.stream.place(line.number), responses),
        (None, Some(line)) => ("this response has no request", responses.stream.place(line.number), requests),
    };
    Err(Diagnostic::error("unpaired-response", format!("{message} in {}", other.stream.path.display()))
        .with_help("the two files must have as many lines as each other")
        .at_place(place))
}
