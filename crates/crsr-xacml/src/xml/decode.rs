//! From bytes to a [`Source`], whose text is a valid document when written out as UTF-8, and back.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Place, Source};

/// The largest file that is read whole.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// Where the XML declaration names its encoding, without the quotes.
fn declared_label(bytes: &[u8]) -> Option<Range<usize>> {
    let declaration = &bytes[..bytes.starts_with(b"<?xml").then(|| memchr::memchr(b'>', bytes))??];
    let quote_from = |at: usize| memchr::memchr2(b'"', b'\'', &declaration[at..]).map(|found| at + found);
    let start = quote_from(declaration.windows(8).position(|word| word == b"encoding")?)? + 1;
    Some(start..quote_from(start)?)
}

/// How a file differs from its decoded text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Saved {
    /// None for text that was never bytes.
    encoding: Option<&'static Encoding>,
    has_byte_order_mark: bool,
    /// The text up to the end of the declaration's label, as decoded and as saved; empty if they are alike.
    heads: [String; 2],
}

impl Source {
    /// Reads and [decodes](Self::decode) a file of at most [`MAX_FILE_BYTES`].
    pub fn read(path: &Path) -> Result<Self> {
        let io = |error| Diagnostic::io(path, &error);
        let file = File::open(path).map_err(io)?;
        Self::read_from(path, file.metadata().map_err(io)?.len(), file)
    }

    /// The same from a reader that claims to hold `size` bytes.
    pub(crate) fn read_from(path: &Path, mut size: u64, file: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        if size <= MAX_FILE_BYTES {
            // A pipe claims no size, so the limit holds while reading too.
            bytes.reserve(size as usize + 1);
            size = file
                .take(MAX_FILE_BYTES + 1)
                .read_to_end(&mut bytes)
                .map_err(|error| Diagnostic::io(path, &error))? as u64;
        }
        if size > MAX_FILE_BYTES {
            return Err(Diagnostic::error("limit", format!("the file is over {} MB", MAX_FILE_BYTES >> 20))
                .with_help("split it into several files")
                .at_place(Place::file(path)));
        }
        Self::decode(path, &bytes)
    }

    /// Decodes text by its byte order mark, else by its XML declaration, else as UTF-8.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Result<Self> {
        let encoding = match declared_label(bytes) {
            // A declaration that reads as ASCII is not in UTF-16, whatever it says.
            Some(label) => Encoding::for_label(&bytes[label]).map(Encoding::output_encoding),
            None => quick_xml::encoding::detect_encoding(bytes).map(|detected| detected.encoding()),
        };
        let (text, encoding, malformed) = encoding.unwrap_or(UTF_8).decode(bytes);
        let mut source = Self::decoded(path, text.into_owned());
        source.saved.encoding = Some(encoding);
        source.saved.has_byte_order_mark = Encoding::for_bom(bytes).is_some();
        if !malformed {
            return Ok(source);
        }
        let at = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Err(Diagnostic::error("encoding", format!("these bytes are not {} text", encoding.name()))
            .with_help("save the file as UTF-8")
            .at(&source, at..at + 1))
    }

    /// Wraps a decoded document, dropping its byte order mark and making its declaration say UTF-8.
    pub fn decoded(path: impl Into<PathBuf>, mut text: String) -> Self {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let (label, mut saved) = (declared_label(text.as_bytes()), Saved::default());
        if let Some(label) = label.filter(|label| !text[label.clone()].eq_ignore_ascii_case("UTF-8")) {
            // Padded, so that columns stay as they are in the file.
            let (quote, padding) = (&text[label.end..=label.end], label.len().saturating_sub("UTF-8".len()));
            let head = format!("{}UTF-8{quote}{:padding$}", &text[..label.start], "");
            saved.heads = [head, text[..=label.end].to_owned()];
            text.replace_range(..=label.end, &saved.heads[0]);
        }
        let mut source = Self::new(path, text);
        source.saved = saved;
        source
    }

    /// `text`, which is this source's or an edited copy, with the file's own byte order mark and declaration.
    pub fn as_saved<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let Saved { has_byte_order_mark, heads: [decoded, saved], .. } = &self.saved;
        let mark = if *has_byte_order_mark { "\u{feff}" } else { "" };
        match text.strip_prefix(decoded) {
            Some(rest) if mark.len() + saved.len() > 0 => [mark, saved, rest].concat().into(),
            _ => text.into(),
        }
    }

    /// The bytes of [`as_saved`](Self::as_saved) in the file's own encoding.
    pub fn encode<'t>(&self, text: &'t str) -> Cow<'t, [u8]> {
        match (self.saved.encoding.unwrap_or(UTF_8), self.as_saved(text)) {
            (encoding, Cow::Borrowed(text)) if encoding == UTF_8 => text.as_bytes().into(),
            (encoding, text) if encoding == UTF_8 => text.into_owned().into_bytes().into(),
            (encoding, text) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            (encoding, text) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            (encoding, text) => encoding.encode(&self.with_references(&text)).0.into_owned().into(),
        }
    }

    /// `text` with a reference for each character beyond ASCII that is new to the file. A label such as
    /// US-ASCII stands for a wider encoding here than it does in other parsers.
    fn with_references(&self, text: &str) -> String {
        let is_wide = |character: &char| !character.is_ascii();
        let held: foldhash::HashSet<char> = self.text().chars().filter(is_wide).collect();
        let new = text.chars().filter(|character| is_wide(character) && !held.contains(character));
        new.fold(text.to_owned(), |text, new| text.replace(new, &format!("&#{};", u32::from(new))))
    }
}

/// A document without its XML declaration, so that it can stand inside an element.
pub(crate) fn without_declaration(xml: &str) -> &str {
    xml.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>")).map_or(xml, |(_, body)| body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_that_is_new_to_a_narrow_encoding_is_written_as_a_reference() {
        let source = Source::decode("p.xml", b"<?xml version='1.0' encoding='latin1'?><a>\xe9</a>").unwrap();
        let edited = source.text().replace('é', "é€€");
        assert_eq!(
            *source.encode(&edited),
            *b"<?xml version='1.0' encoding='latin1'?><a>\xe9&#8364;&#8364;</a>"
        );
    }
}
