//! Where the requests of `kill` come from, and their way past the mutants.

use std::io::Write;
use std::path::{Path, PathBuf};

use crsr_analyse::score::{Scorer, Stream};
use crsr_kill::{Plane, Tally, Watcher};
use crsr_report::tables;
use crsr_scenario::score::Questions;
use crsr_xacml::response::Case;
use crsr_xacml::suite::Suite;
use crsr_xacml::{Diagnostic, Pdp, Result};

use super::Args;
use crate::app::App;
use crate::console::Progress;

pub enum Requests<'s> {
    /// From files.
    Read(Suite),
    /// Made with the mutants.
    Made(Vec<Case>),
    /// What scenario suites ask.
    Asked(Questions<'s>),
}

impl Requests<'_> {
    /// Those that the arguments or the settings name, or else those made with the mutants.
    pub fn find(args: &Args, app: &App, folder: &Path, pdp: &Pdp) -> Result<Self> {
        let made = [folder.join("requests")];
        let paths = match (&args.requests[..], &app.config.requests[..]) {
            ([], []) if args.policy.is_some() => return Ok(Self::Made(crsr_mutate::requests::cases(pdp))),
            ([], []) => &made,
            ([], paths) | (paths, _) => paths,
        };
        warn_of_own_witnesses(app, folder, paths);
        app.open_suite(paths, pdp.policy()).map(Self::Read)
    }

    /// Runs them past the scorer that `prepare` makes, and writes the whole matrix to `matrix` as it goes by.
    pub fn run<'a>(
        self,
        prepare: impl FnOnce() -> Result<Scorer<'a>> + Send,
        progress: &Progress,
        matrix: Option<&mut (dyn Write + Send)>,
    ) -> Result<(Scorer<'a>, Tally)> {
        let mut onlooker = Onlooker { progress, matrix };
        let prepare = |total| prepare().inspect(|_| progress.stage("Running requests", total));
        let (tally, scorer) = match self {
            Self::Read(suite) => {
                let mut stream = Stream::new(&suite);
                let scorer = stream.read_during(|| prepare(suite.size_hint()))?;
                (scorer.run_stream(stream, &mut onlooker)?, scorer)
            }
            Self::Made(cases) => {
                let scorer = prepare(Some(cases.len() as u64))?;
                (scorer.run_cases(&cases, &mut onlooker)?, scorer)
            }
            Self::Asked(questions) => {
                let scorer = prepare(None)?;
                (questions.tally(&scorer, &mut onlooker)?, scorer)
            }
        };
        Ok((scorer, tally))
    }
}

/// A score that rests on the last run's witnesses cannot be had again, since each run replaces them.
fn warn_of_own_witnesses(app: &App, folder: &Path, paths: &[PathBuf]) {
    let Ok(witnesses) = folder.join("witnesses").canonicalize() else { return };
    let is_witness = |path: &&PathBuf| path.canonicalize().is_ok_and(|path| path.starts_with(&witnesses));
    if let Some(path) = paths.iter().find(is_witness) {
        let message = format!("this run replaces the requests in {} with its own witnesses", path.display());
        let help =
            "to keep such requests, write them into your suite with `crsr generate POLICY --extend PATH`";
        app.warn(&Diagnostic::warning("replaced-input", message).with_help(help));
    }
}

struct Onlooker<'p, W> {
    progress: &'p Progress,
    matrix: Option<W>,
}

impl<W: Write> Watcher for Onlooker<'_, W> {
    fn wants_matrix(&self) -> bool {
        self.matrix.is_some()
    }

    fn block(&mut self, ids: &[String], matrix: &[Plane]) -> Result<()> {
        self.progress.advance(ids.len() as u64);
        let Some(out) = &mut self.matrix else { return Ok(()) };
        tables::write_matrix_rows(out, ids, matrix)
            .map_err(|error| Diagnostic::io(Path::new("matrix.csv"), &error))
    }
}
