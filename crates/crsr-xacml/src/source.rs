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

const STRIDE: usize = 1024;

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

/// A file's decoded text.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    pub(crate) saved: Saved,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters come before each [`STRIDE`]th byte, since a whole policy may be on one line.
    characters: OnceLock<Vec<usize>>,
}

impl Source {
    /// Wraps text that was read from `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
            saved: Saved::default(),
            line_starts: OnceLock::new(),
            characters: OnceLock::new(),
        }
    }

    /// The path, as the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
        })
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The offsets of the line that holds `offset`, without its line ending.
    pub fn line_range(&self, offset: usize) -> Range<usize> {
        let (starts, line) = (self.line_starts(), self.line(offset));
        let whole = &self.text[starts[line - 1]..starts.get(line).copied().unwrap_or(self.text.len())];
        starts[line - 1]..starts[line - 1] + whole.trim_end_matches(['\r', '\n']).len()
    }

    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let marks = self.characters.get_or_init(|| {
            let mut total = 0;
            let after_each = bytes.chunks(STRIDE).map(|chunk| {
                total += count_characters(chunk);
                total
            });
            std::iter::once(0).chain(after_each).collect()
        });
        marks[offset / STRIDE] + count_characters(&bytes[offset - offset % STRIDE..offset])
    }

    /// The line and column of `offset`, each counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line(offset);
        let before = match self.line_starts()[line - 1] {
            start if offset - start <= STRIDE => self.text[start..offset].chars().count(),
            start => self.characters_before(offset) - self.characters_before(start),
        };
        (line, before + 1)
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
    fn columns_on_a_very_long_line_count_characters() {
        let source = Source::new("p.xml", format!("é\n{}", "a€".repeat(2000)));
        for (column, (offset, _)) in (1..).zip(source.text().char_indices().skip(2)) {
            assert_eq!(source.position(offset), (2, column));
        }
    }
}
