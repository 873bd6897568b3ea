//! Source texts, and places in them.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::xml::Saved;

/// Index of a file in [`Policy::sources`](crate::Policy::sources).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub u32);

/// The bytes of a [`Source`] that hold one whole element, from its `<` to its last `>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file.
    pub source: SourceId,
    /// Offset of the first byte.
    pub start: u32,
    /// Offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span of an element that no file holds.
    pub const NONE: Self = Self { source: SourceId(u32::MAX), start: 0, end: 0 };

    /// Whether no file holds the element.
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    /// The offsets, for slicing [`Source::text`].
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

const STRIDE: usize = 256;

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

/// A file's decoded text.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    pub(crate) saved: Saved,
    index: OnceLock<Index>,
}

/// Finds a place without searching, since a report asks for many and a whole policy may be on one line.
#[derive(Debug)]
struct Index {
    line_starts: Vec<usize>,
    /// How many lines start before each [`STRIDE`]th byte.
    lines: Vec<usize>,
    /// How many characters come before each such byte; empty if the text is ASCII.
    characters: Vec<usize>,
}

impl Index {
    fn new(bytes: &[u8]) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        let line_starts: Vec<_> = std::iter::once(0).chain(ends.map(|at| at + 1)).collect();
        let mut lines = vec![0];
        for (earlier, start) in line_starts.iter().chain([&(bytes.len() + STRIDE)]).enumerate() {
            lines.resize(start / STRIDE + 1, earlier);
        }
        let counts =
            if bytes.is_ascii() { None } else { Some(bytes.chunks(STRIDE).map(count_characters).chain([0])) };
        let before = |total: &mut usize, count| Some(std::mem::replace(total, *total + count));
        let characters = counts.into_iter().flatten().scan(0, before).collect();
        Self { line_starts, lines, characters }
    }
}

impl Source {
    /// Wraps text that was read from `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into(), saved: Saved::default(), index: OnceLock::new() }
    }

    /// The path, as the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.text.as_bytes()))
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        let (Index { line_starts, lines, .. }, block) = (self.index(), offset.min(self.text.len()) / STRIDE);
        lines[block] + line_starts[lines[block]..lines[block + 1]].partition_point(|&start| start <= offset)
    }

    /// The offsets of the line that holds `offset`, without its line ending.
    pub fn line_range(&self, offset: usize) -> Range<usize> {
        let (starts, line) = (&self.index().line_starts, self.line(offset));
        let whole = &self.text[starts[line - 1]..starts.get(line).copied().unwrap_or(self.text.len())];
        starts[line - 1]..starts[line - 1] + whole.trim_end_matches(['\r', '\n']).len()
    }

    fn characters_before(&self, offset: usize) -> usize {
        let Some(marked) = self.index().characters.get(offset / STRIDE) else { return offset };
        marked + count_characters(&self.text.as_bytes()[offset - offset % STRIDE..offset])
    }

    /// The line and column of `offset`, each counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line(offset);
        let start = self.index().line_starts[line - 1];
        (line, self.characters_before(offset) - self.characters_before(start) + 1)
    }

    /// The place of `offset`.
    pub fn place(&self, offset: usize) -> Place {
        let (line, column) = self.position(offset);
        Place { path: self.path.clone(), line, column }
    }
}

/// A place in a file, shown as `FILE:LINE:COLUMN`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Place {
    /// The file.
    #[serde(rename = "file", serialize_with = "as_shown")]
    pub path: PathBuf,
    /// Counted from 1; 0 stands for the file as a whole.
    pub line: usize,
    /// Characters, counted from 1.
    pub column: usize,
}

/// Serde itself refuses a path that is not UTF-8.
fn as_shown<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

impl Place {
    /// A file as a whole.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), line: 0, column: 0 }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.path.display()),
            line => write!(f, "{}:{line}:{}", self.path.display(), self.column),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_count_characters_and_every_line_ending() {
        let source = Source::new("p.xml", "a\r\nb\rc\né<");
        assert_eq!(source.place(3).to_string(), "p.xml:2:1");
        assert_eq!(source.place(5).to_string(), "p.xml:3:1");
        assert_eq!(source.place(9).to_string(), "p.xml:4:2");
        assert_eq!(source.line_range(0), 0..1);
    }

    #[test]
    fn every_offset_is_on_the_line_that_counting_gives() {
        let text: String = [0, 254, 0, 255, 700, 3, 62].map(|length| "a".repeat(length) + "\n").concat();
        let source = Source::new("p.xml", &*text);
        for offset in 0..=text.len() {
            let column = offset + 1 - text[..offset].rfind('\n').map_or(0, |end| end + 1);
            assert_eq!(source.position(offset), (text[..offset].matches('\n').count() + 1, column));
        }
    }

    #[test]
    fn columns_on_a_very_long_line_count_characters() {
        let source = Source::new("p.xml", format!("é\n{}", "a€".repeat(2000)));
        for (column, (offset, _)) in (1..).zip(source.text().char_indices().skip(2)) {
            assert_eq!(source.position(offset), (2, column));
        }
    }
}
