//! A policy's files as one list of rows to show.
//!
//! A row is a line. A very long line is a row for each tag, so that marks still point at one element
//! in a policy that was saved without line breaks.

use std::borrow::Cow;
use std::ops::Range;

use crsr_xacml::{Policy, Source, Span};
use serde::Serialize;

use super::texts::{Text, Texts};

/// The bytes past which a line is divided.
const LONG_LINE: usize = 1000;

#[derive(Default, Serialize)]
pub(super) struct Listing<'a> {
    texts: Texts<'a>,
    /// Each file's name and first row.
    files: Vec<(Cow<'a, str>, usize)>,
    /// Each row's text.
    rows: Vec<Text>,
    /// The rows that go on with the line of the row before.
    continued: Vec<usize>,
    /// For each file, where its rows start.
    #[serde(skip)]
    starts: Vec<Vec<u32>>,
}

impl<'a> Listing<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let mut listing = Self::default();
        policy.sources().iter().for_each(|source| listing.add(source));
        listing
    }

    fn add(&mut self, source: &'a Source) {
        self.files.push((source.path().to_string_lossy(), self.rows.len()));
        let (text, mut starts) = (source.text(), Vec::new());
        for line in lines(source) {
            let divided = if line.len() > LONG_LINE { &text[line.clone()] } else { "" };
            let tags = divided.match_indices('<').map(|(at, _)| line.start + at);
            let breaks = tags.filter(|&at| at > line.start && !text[at..].starts_with("</"));
            let mut start = line.start;
            for end in breaks.chain([line.end]) {
                self.continued.extend((start > line.start).then_some(self.rows.len()));
                self.rows.push(self.texts.add(&text[start..end]));
                starts.push(start as u32);
                start = end;
            }
        }
        self.starts.push(starts);
    }

    /// The first row of `span` and how many it has; no rows for an element that no file holds.
    pub fn rows_of(&self, span: Span) -> (usize, usize) {
        let file = span.source.0 as usize;
        let Some(starts) = self.starts.get(file) else { return (0, 0) };
        let first = starts.partition_point(|&start| start <= span.start).saturating_sub(1);
        // A row has a byte at least, which bounds the search.
        let after = &starts[first..starts.len().min(first + span.range().len() + 1)];
        (self.files[file].1 + first, after.partition_point(|&start| start < span.end))
    }
}

fn lines(source: &Source) -> impl Iterator<Item = Range<usize>> {
    let text = source.text();
    std::iter::successors(Some(source.line_range(0)), move |line| {
        let next = line.end + if text[line.end..].starts_with("\r\n") { 2 } else { 1 };
        (next < text.len()).then(|| source.line_range(next))
    })
}

#[cfg(test)]
mod tests {
    use crsr_xacml::SourceId;
    use serde_json::json;

    use super::*;

    #[test]
    fn rows_are_lines_of_any_ending_or_the_tags_of_a_long_line() {
        let long = format!("<b>{}</b>", "é".repeat(LONG_LINE));
        let sources = [Source::new("1", "<a>\r\n\r<a>\n"), Source::new("2", format!("<a>{long}<c/></a>"))];
        let mut listing = Listing::default();
        sources.iter().for_each(|source| listing.add(source));
        assert_eq!(
            json!(listing),
            json!({
                "texts": ["<a>", "", long, "<c/></a>"],
                "files": [["1", 0], ["2", 3]],
                "rows": [0, 1, 0, 0, 2, 3],
                "continued": [4, 5],
            })
        );
        let span = |file, start, end| Span { source: SourceId(file), start, end };
        assert_eq!(listing.rows_of(span(0, 0, 9)), (0, 3));
        assert_eq!(listing.rows_of(span(1, 3, 3 + long.len() as u32)), (4, 1));
        assert_eq!(listing.rows_of(Span::NONE), (0, 0));
    }
}
