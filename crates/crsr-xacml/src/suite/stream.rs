//! Files and pipes that are read a piece at a time, as often as asked.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::SpooledTempFile;

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Place, Source};

/// The longest row of a table, or line of a JSON Lines file.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// What a pipe gives beyond this goes to a temporary file.
const PIPE_MEMORY: usize = 8 << 20;

/// How a file holds its requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Document,
    Lines,
    Table,
}

/// A file's name as its stem, and its extension with the dot.
pub(super) fn split_extension(name: &str) -> (&str, &str) {
    name.split_at(name.bytes().rposition(|byte| byte == b'.').unwrap_or(name.len()))
}

impl Form {
    pub fn of_name(name: &str) -> Option<Self> {
        let forms = [
            (".xml", Self::Document),
            (".json", Self::Document),
            (".xacml", Self::Document),
            (".jsonl", Self::Lines),
            (".ndjson", Self::Lines),
            (".csv", Self::Table),
            (".tsv", Self::Table),
        ];
        let (_, extension) = split_extension(name);
        forms.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(extension)).map(|(_, form)| form)
    }
}

pub(super) struct Stream {
    pub path: PathBuf,
    /// What its requests' ids start with.
    pub stem: String,
    /// All that a pipe gave.
    spool: Option<Arc<Mutex<SpooledTempFile>>>,
}

struct SpoolReader {
    spool: Arc<Mutex<SpooledTempFile>>,
    position: u64,
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut spool = self.spool.lock().unwrap_or_else(PoisonError::into_inner);
        spool.seek(SeekFrom::Start(self.position))?;
        spool.read(buffer).inspect(|&length| self.position += length as u64)
    }
}

impl Stream {
    /// `prefix` is the way to it from the folder that was given.
    pub fn file(path: PathBuf, prefix: &str) -> Self {
        let stem = [prefix, &path.file_stem().unwrap_or_default().to_string_lossy()].concat();
        Self { path, stem, spool: None }
    }

    pub fn piped(path: &Path, mut pipe: impl Read) -> Result<Self> {
        let mut spool = SpooledTempFile::new(PIPE_MEMORY);
        io::copy(&mut pipe, &mut spool).map_err(|error| Diagnostic::io(path, &error))?;
        Ok(Self { spool: Some(Arc::new(Mutex::new(spool))), ..Self::file(path.to_owned(), "") })
    }

    pub fn is_piped(&self) -> bool {
        self.spool.is_some()
    }

    pub fn place(&self, line: usize) -> Place {
        Place { path: self.path.clone(), line, column: 1 }
    }

    fn bytes(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match &self.spool {
            Some(spool) => Box::new(SpoolReader { spool: spool.clone(), position: 0 }),
            None => Box::new(File::open(&self.path).map_err(|error| Diagnostic::io(&self.path, &error))?),
        })
    }

    /// Its text as UTF-8 that is still to be checked, decoded by its byte order mark.
    pub fn text(&self) -> Result<impl BufRead + Send + use<>> {
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.bytes()?);
        Ok(BufReader::with_capacity(64 << 10, decoder))
    }

    /// The first `limit` bytes of its [text](Self::text).
    pub fn head(&self, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.text()?.take(limit).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| Diagnostic::io(&self.path, &error))
    }

    /// All of it, as one document.
    pub fn source(&self) -> Result<Source> {
        Source::read_from(&self.path, 0, self.bytes()?)
    }

    /// Its form, by its first lines.
    pub fn sniff(&self) -> Result<Form> {
        let head = self.head(1 << 20)?;
        let (first, rest) = head.trim_ascii().split_at(memchr::memchr(b'\n', head.trim_ascii()).unwrap_or(0));
        let is_whole = || serde_json::from_slice::<serde::de::IgnoredAny>(first).is_ok();
        Ok(match head.trim_ascii().first() {
            Some(b'{') if !rest.is_empty() && is_whole() => Form::Lines,
            Some(b'{' | b'[' | b'<') | None => Form::Document,
            Some(_) => Form::Table,
        })
    }
}

pub(super) fn too_long(place: Place) -> Diagnostic {
    Diagnostic::error("limit", format!("this line is over {} MB long", MAX_LINE_BYTES >> 20))
        .with_help("check for a quote that is not closed, or put the request in a file of its own")
        .at_place(place)
}

pub(super) fn not_text(place: Place) -> Diagnostic {
    Diagnostic::error("encoding", "this line is not UTF-8 text")
        .with_help("save the file as UTF-8; a spreadsheet calls that \"CSV UTF-8\"")
        .at_place(place)
}

/// A line that is not blank.
pub(super) struct Line {
    pub number: usize,
    pub bytes: Vec<u8>,
}

pub(super) struct Lines {
    pub stream: Arc<Stream>,
    text: Box<dyn BufRead + Send>,
    number: usize,
}

impl Lines {
    pub fn open(stream: &Arc<Stream>) -> Result<Self> {
        Ok(Self { stream: stream.clone(), text: Box::new(stream.text()?), number: 0 })
    }

    pub fn read(&mut self) -> Result<Option<Line>> {
        let mut bytes = Vec::new();
        while bytes.trim_ascii().is_empty() {
            bytes.clear();
            self.number += 1;
            match self.text.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes) {
                Ok(0) => return Ok(None),
                Ok(length) if length > MAX_LINE_BYTES => {
                    return Err(too_long(self.stream.place(self.number)));
                }
                Ok(_) => {}
                Err(error) => return Err(Diagnostic::io(&self.stream.path, &error)),
            }
        }
        Ok(Some(Line { number: self.number, bytes }))
    }
}
