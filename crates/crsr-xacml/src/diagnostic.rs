//! The one type for errors and findings: a cause, a place and a remedy.

use std::fmt;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use crate::source::{Place, Source, Span};

/// A result whose error says what is wrong, where, and what to do.
pub type Result<T> = std::result::Result<T, Diagnostic>;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input can be used, but probably does not say what its author meant.
    Warning,
}

/// The source line that a [`Diagnostic`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The line, cut short if it is very long.
    pub text: String,
    /// The bytes of `text` at fault.
    pub mark: Range<usize>,
}

/// An error or a finding.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
struct Details {
    severity: Severity,
    code: &'static str,
    message: String,
    help: Option<String>,
    #[serde(flatten)]
    place: Option<Place>,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
}

/// Bytes kept on each side of a fault, since a whole policy may be on one line.
const EXCERPT_REACH: usize = 240;

impl Diagnostic {
    /// An error. `code` names its kind in kebab case, such as `unknown-function`.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Self(Box::new(Details { severity, code, message, help: None, place: None, excerpt: None }))
    }

    /// A warning.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::error(code, message).with_severity(Severity::Warning)
    }

    /// An error from the file system.
    pub fn io(path: &Path, error: &std::io::Error) -> Self {
        let found = Self::error("io", error.to_string()).at_place(Place::file(path));
        match error.kind() {
            ErrorKind::NotFound => found.with_help("check the path"),
            ErrorKind::PermissionDenied => found.with_help("check its permissions, and those of its folders"),
            ErrorKind::StorageFull => found.with_help("free some space"),
            _ => found,
        }
    }

    /// Changes the severity.
    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Adds the remedy.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds a place whose text is not at hand.
    #[must_use]
    pub fn at_place(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    /// Adds the place and excerpt of some bytes of `source`.
    #[must_use]
    pub fn at(mut self, source: &Source, bytes: Range<usize>) -> Self {
        let text = source.text();
        let line = source.line_range(bytes.start.min(text.len()));
        let start = text.floor_char_boundary(bytes.start.min(line.end));
        let from = text.floor_char_boundary(start.saturating_sub(EXCERPT_REACH).max(line.start));
        let to = text.floor_char_boundary((start + EXCERPT_REACH).min(line.end));
        let end = text.floor_char_boundary(bytes.end.clamp(start, to));
        self.0.excerpt = Some(Excerpt { text: text[from..to].to_owned(), mark: start - from..end - from });
        self.at_place(source.place(start))
    }

    /// Adds the place and excerpt of `span`, if one of `sources` holds it.
    pub(crate) fn at_span(self, sources: &[Source], span: Span) -> Self {
        let Some(source) = sources.get(span.source.0 as usize) else { return self };
        self.at(source, span.range())
    }

    /// Puts findings in order of place, and drops repeats.
    pub fn sort_by_place(findings: &mut Vec<Self>) {
        findings.sort_by(|a, b| {
            (a.place(), a.severity(), a.message()).cmp(&(b.place(), b.severity(), b.message()))
        });
        findings.dedup();
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Its kind, stable across releases.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The remedy.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Where it is.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The line at fault.
    pub fn excerpt(&self) -> Option<&Excerpt> {
        self.0.excerpt.as_ref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        f.write_str(self.message())?;
        self.help().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that `typed` most looks like, if any is near enough to suggest.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness =
        |candidate: &str| strsim::normalized_damerau_levenshtein(&typed, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.filter(|(score, _)| *score >= 0.5).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, best)| best)
}

/// The remedy that names the [`nearest`] candidate.
pub(crate) fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(typed, candidates).map(|meant| format!("did you mean {meant}?"))
}
