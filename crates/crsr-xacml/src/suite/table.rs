//! CSV as people save it: any usual separator, a byte order mark, UTF-16, titles and empty rows.

use std::io::BufRead;
use std::path::Path;

use csv_core::ReadRecordResult;
use smallvec::SmallVec;

use super::stream::{MAX_LINE_BYTES, Stream, not_text, too_long};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Place;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The header is looked for in this many rows at the top, and this many bytes.
const HEAD_ROWS: usize = 50;
const HEAD_BYTES: u64 = 256 << 10;

/// A row with at least one cell that is not empty.
#[derive(Clone, Debug)]
pub struct Row {
    line: usize,
    text: String,
    ends: SmallVec<u32, 12>,
}

impl Row {
    /// The line that it starts on, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The cell in a column, counted from 0, without the white space around it.
    pub fn cell(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        let written = &self.text[start as usize..end as usize];
        let cell = written.trim();
        // After a space, as in `a, "b"`, the parser takes quotes for text.
        let is_padded = written.starts_with(' ');
        cell.strip_circumfix('"', '"').filter(|_| is_padded).map_or(cell, str::trim)
    }

    /// Its cells, in order.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.cell(column))
    }

    pub(super) fn size(&self) -> usize {
        self.text.len() + self.ends.len() * size_of::<u32>()
    }

    /// The number of cells up to the last that is not empty.
    fn width(&self) -> usize {
        (0..self.ends.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }
}

/// The rows of a CSV file under its header, one at a time.
pub struct Table {
    rows: Rows<Box<dyn BufRead + Send>>,
    header: Row,
    width: usize,
    shape: Shape,
}

/// What has to be found out about a file before its rows can be read.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    separator: u8,
    /// The rows above the header.
    titles: usize,
}

impl Table {
    /// Opens a file. `is_column` knows the names that a header may have, which tell it from a title.
    pub fn open(path: &Path, is_column: impl Fn(&str) -> bool) -> Result<Self> {
        Self::of_stream(&Stream::file(path.to_owned(), ""), is_column)
    }

    pub(super) fn of_stream(stream: &Stream, is_column: impl Fn(&str) -> bool) -> Result<Self> {
        let head = stream.head(HEAD_BYTES)?;
        if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0") {
            let error =
                Diagnostic::error("unknown-format", "this is a workbook or an archive, not a CSV file");
            return Err(error.with_help("save the sheet as \"CSV UTF-8\"").at_place(stream.place(1)));
        }
        // In reverse, since the last of equals wins.
        let guesses =
            SEPARATORS.into_iter().rev().filter_map(|separator| guess(&head, separator, &is_column));
        let best = guesses.max_by_key(|(likelihood, _)| *likelihood);
        Self::with_shape(stream, best.map_or(Shape { separator: b',', titles: 0 }, |(_, shape)| shape))
    }

    pub(super) fn with_shape(stream: &Stream, shape: Shape) -> Result<Self> {
        let text: Box<dyn BufRead + Send> = Box::new(stream.text()?);
        let mut rows = Rows::new(text, shape.separator, stream.place(1));
        (0..shape.titles).try_for_each(|_| rows.read().map(drop))?;
        let header = rows.read()?.ok_or_else(|| crate::message::empty_file(&stream.path))?;
        Ok(Self { rows, width: header.width(), header, shape })
    }

    pub(super) fn shape(&self) -> Shape {
        self.shape
    }

    /// The row that names the columns.
    pub fn header(&self) -> &Row {
        &self.header
    }

    /// Where `row` starts.
    pub fn place(&self, row: &Row) -> Place {
        Place { line: row.line, ..self.rows.start.clone() }
    }

    fn read(&mut self) -> Result<Option<Row>> {
        while let Some(row) = self.rows.read()? {
            let is_comment = match row.ends.len() {
                1 => row.text.starts_with('#'),
                // A spreadsheet pads a comment with empty cells.
                cells => (cells < self.width || row.width() == 1) && row.text.starts_with("# "),
            };
            let is_header = row.text == self.header.text && row.ends == self.header.ends;
            // With one column, either could as well be a value.
            if self.width > 1 && (is_comment || is_header) {
                continue;
            }
            let help = match row.ends.len() {
                cells if cells < self.width => "give every row a cell for each column, even an empty one",
                cells if cells > self.width && row.width() > self.width => {
                    "put quotes round a cell that holds the separator, and double its own: \"[\"\"a\"\",\"\"b\"\"]\""
                }
                _ => return Ok(Some(row)),
            };
            let message =
                format!("the header has {} columns, but this row has {}", self.width, row.ends.len());
            return Err(Diagnostic::error("ragged-row", message).with_help(help).at_place(self.place(&row)));
        }
        Ok(None)
    }
}

/// Rows that fit the header. Empty rows, `#` comments and repeats of the header are passed over.
impl Iterator for Table {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// Where the header is if cells are parted by `separator`, and how many known names and cells it has.
fn guess(head: &[u8], separator: u8, is_column: &impl Fn(&str) -> bool) -> Option<([usize; 2], Shape)> {
    let mut rows = Rows::new(head, separator, Place::file(""));
    let score =
        |row: Row| [row.cells().filter(|cell| !cell.is_empty() && is_column(cell)).count(), row.width()];
    let scores: Vec<_> = std::iter::from_fn(|| rows.read().ok()?).take(HEAD_ROWS).map(score).collect();
    let [most_known, most_cells] = *scores.iter().max()?;
    // The first that could be the header, so that no row of requests is ever taken for a title.
    let titles = scores.iter().position(|&[known, cells]| match most_known {
        0 => cells * 2 > most_cells,
        _ => known >= most_known.min(2) || (known > 0 && cells >= most_cells),
    })?;
    Some((scores[titles], Shape { separator, titles }))
}

/// Parses rows. Unlike `csv::Reader`, it counts every line and notices a quote that is never closed.
struct Rows<R> {
    input: R,
    parser: csv_core::Reader,
    /// Where the row being read starts.
    start: Place,
    line: usize,
    last_byte: u8,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl<R: BufRead> Rows<R> {
    fn new(input: R, separator: u8, start: Place) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
        Self { input, parser, start, line: 1, last_byte: 0, text: vec![0; 1024], ends: vec![0; 64] }
    }

    fn read(&mut self) -> Result<Option<Row>> {
        while let Some((length, cells)) = self.parse()? {
            let (bytes, ends) = (&self.text[..length], &self.ends[..cells]);
            let is_sound =
                |text: &&str| !bytes.contains(&0) && ends.iter().all(|&end| text.is_char_boundary(end));
            let text =
                str::from_utf8(bytes).ok().filter(is_sound).ok_or_else(|| not_text(self.start.clone()))?;
            if !text.trim_start().is_empty() {
                let ends = ends.iter().map(|&end| end as u32).collect();
                return Ok(Some(Row { line: self.start.line, text: text.to_owned(), ends }));
            }
        }
        Ok(None)
    }

    /// Fills `text` and `ends` with the next record, and says how far.
    fn parse(&mut self) -> Result<Option<(usize, usize)>> {
        let (mut length, mut cells, mut has_begun) = (0, 0, false);
        loop {
            let rest = self.input.fill_buf().map_err(|error| Diagnostic::io(&self.start.path, &error))?;
            let at_end = rest.is_empty();
            // A line break at the end finishes any record but one with an open quote.
            let input = if at_end { b"\n" } else { rest };
            let (result, read, written, ended) =
                self.parser.read_record(input, &mut self.text[length..], &mut self.ends[cells..]);
            for &byte in &input[..read] {
                if byte == b'\r' || byte == b'\n' {
                    self.line += usize::from(byte == b'\r' || self.last_byte != b'\r');
                } else if !has_begun {
                    (self.start.line, has_begun) = (self.line, true);
                }
                self.last_byte = byte;
            }
            self.input.consume(if at_end { 0 } else { read });
            (length, cells) = (length + written, cells + ended);
            match result {
                ReadRecordResult::Record => return Ok(Some((length, cells))),
                _ if length + cells * size_of::<usize>() > MAX_LINE_BYTES => {
                    return Err(too_long(self.start.clone()));
                }
                ReadRecordResult::OutputFull => self.text.resize(self.text.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                _ if at_end && has_begun => {
                    return Err(Diagnostic::error("malformed-csv", "a quote in this row is never closed")
                        .with_help("close it; inside a quoted cell, write a quote twice")
                        .at_place(self.start.clone()));
                }
                _ if at_end => return Ok(None),
                _ => {}
            }
        }
    }
}
