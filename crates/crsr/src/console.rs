//! The terminal: results on standard output, diagnostics and progress on standard error.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use crsr_xacml::{Diagnostic, Result, Severity};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::commands::Exit;
use crate::options::Format;

/// Prints a result, and says whether anyone still reads.
///
/// A closed pipe is no error, so the exit status of `crsr … | head` is still the command's own.
pub fn print(text: &str) -> Result<bool> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Diagnostic::io(Path::new("standard output"), &error)),
    }
}

/// Prints one JSON document.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let json =
        serde_json::to_string_pretty(value).map_err(|error| Diagnostic::error("json", error.to_string()))?;
    print(&(json + "\n")).map(drop)
}

/// A diagnostic with its place, source line and remedy, and any `code`. Its colours show only on a terminal.
pub fn render(diagnostic: &Diagnostic, code: Option<&str>) -> String {
    let level = if diagnostic.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
    let place = diagnostic.place();
    let title = place.map_or_default(|place| format!("{place}: ")) + diagnostic.message();
    let title = code.into_iter().fold(level.primary_title(title), annotate_snippets::Title::id);
    let mut group = annotate_snippets::Group::with_title(title);
    if let Some((excerpt, place)) =
        diagnostic.excerpt().zip(place).filter(|(excerpt, _)| !excerpt.text.is_empty())
    {
        let mark = AnnotationKind::Primary.span(excerpt.mark.clone());
        group = group.element(Snippet::source(&excerpt.text).line_start(place.line).annotation(mark));
    }
    let group = group.elements(diagnostic.help().map(|help| Level::HELP.message(help)));
    Renderer::styled().render(&[group]) + "\n"
}

/// Prints a diagnostic on standard error.
pub fn diagnose(diagnostic: &Diagnostic) {
    // If standard error is closed there is nowhere left to say so.
    let _ = anstream::stderr().write_all(render(diagnostic, None).as_bytes());
}

/// Reports the error that ended a command; under `--format json`, on standard output too.
pub fn fail(error: &Diagnostic, format: Format) -> Exit {
    diagnose(error);
    if format == Format::Json {
        let _ = print_json(&serde_json::json!({ "error": error }));
    }
    Exit::Unusable
}

/// A progress bar that shows only on a terminal, only once the run has lasted, and goes when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// Shorter runs than this show no bar.
    const DELAY: Duration = Duration::from_millis(300);

    pub fn new(quiet: bool) -> Self {
        let bar = ProgressBar::hidden().with_finish(ProgressFinish::AndClear);
        if !quiet && std::io::IsTerminal::is_terminal(&std::io::stderr()) {
            let later = bar.downgrade();
            std::thread::spawn(move || {
                std::thread::sleep(Self::DELAY);
                if let Some(bar) = later.upgrade() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        Self(bar)
    }

    /// Starts a stage, of `total` steps if that is known.
    pub fn stage(&self, label: &'static str, total: Option<u64>) {
        let template = if total.is_some() {
            "{msg} {wide_bar} {human_pos}/{human_len}"
        } else {
            "{spinner} {msg} {elapsed}"
        };
        self.0.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()),
        );
        self.0.set_message(label);
        self.0.set_length(total.unwrap_or_default());
        self.0.set_position(0);
    }

    /// Counts steps as done.
    pub fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }
}
