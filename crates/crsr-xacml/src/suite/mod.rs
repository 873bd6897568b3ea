//! Test suites: files, folders and tables of requests with their expected results.
//!
//! A suite streams. [`Suite::open`] only lists names and reads headers, [`Suite::batches`] only cuts
//! the work up, and [`Batch::read`] does the reading and parsing on whichever thread calls it.

mod batch;
mod cell;
mod folder;
mod layout;
mod queue;
mod spelling;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod vocabulary;
mod write;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use batch::Batch;
pub use cell::{Bags, Column, write_cell};
pub(crate) use folder::BACKUP_ENDINGS;
use folder::Folder;
use layout::Layout;
pub use spelling::read_value;
pub use stream::MAX_LINE_BYTES;
use stream::{Form, Stream};
pub use table::{Row, Table};
pub use vocabulary::{Vocabulary, fold_name};
pub use write::write_table;

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Policy;
use crate::response::Case;
use crate::source::Place;

/// Requests from files, folders and standard input, in a fixed order and with distinct ids.
pub struct Suite {
    policy: Policy,
    inputs: Vec<Input>,
    warnings: Vec<Diagnostic>,
}

enum Input {
    /// Files of one request each.
    Files(Arc<Folder>, Range<usize>),
    /// One request from a pipe.
    Piped(Arc<Stream>),
    /// JSON Lines, and their responses.
    Lines(Arc<Stream>, Option<Arc<Stream>>),
    Table(Arc<Stream>, Arc<Layout>),
}

/// A suite being listed.
struct Opener {
    /// Made only if there is a table.
    vocabulary: Option<Vocabulary>,
    suite: Suite,
}

impl Suite {
    /// Lists the requests at `paths`: each a file, a folder or `-`. Tables are read in `policy`'s terms.
    pub fn open(paths: &[PathBuf], policy: &Policy) -> Result<Self> {
        let mut opener = Opener {
            vocabulary: None,
            suite: Self { policy: policy.clone(), inputs: vec![], warnings: vec![] },
        };
        let responses: Vec<_> = paths.iter().map(|path| folder::response_beside(path)).collect();
        // A shell's `*.xml` names the responses too, and a path given twice counts once.
        let mut taken: foldhash::HashSet<PathBuf> = paths
            .iter()
            .zip(&responses)
            .filter_map(|(path, response)| Some(response.as_ref()?.beside(path)))
            .collect();
        for (path, response) in paths.iter().zip(responses).filter(|(path, _)| taken.insert((*path).clone()))
        {
            let before = opener.suite.inputs.len();
            opener.add_path(path, response)?;
            if opener.suite.inputs.len() == before {
                return Err(no_requests(opener.suite.warnings.last()).at_place(Place::file(path)));
            }
        }
        Ok(opener.suite)
    }

    /// What the user should be told: files that were not read, and columns that have no effect.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Each table's path, and the names that its header gives attributes.
    pub fn tables(&self) -> impl Iterator<Item = (&Path, Vec<String>)> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Table(stream, layout) => Some((&*stream.path, layout.names())),
            _ => None,
        })
    }

    /// About how many requests there are, if that is known without reading them.
    pub fn size_hint(&self) -> Option<u64> {
        let size = |input: &Input| match input {
            Input::Files(_, range) => Some(range.len() as u64),
            Input::Piped(_) => Some(1),
            Input::Lines(..) | Input::Table(..) => None,
        };
        self.inputs.iter().map(size).sum()
    }

    /// The suite in order, in pieces of up to `size` files, lines and rows. It ends at its first error.
    ///
    /// A batch may give more cases than that (Multiple Decision) or fewer (policies in a folder).
    pub fn batches(&self, size: usize) -> impl Iterator<Item = Result<Batch>> + Send {
        queue::Queue::new(self, size.max(1))
    }

    /// Every case, in memory. It is an error if there is none.
    pub fn read_all(&self) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for batch in self.batches(1024) {
            cases.append(&mut batch?.read()?);
        }
        if cases.is_empty() { Err(no_requests(self.warnings.last())) } else { Ok(cases) }
    }
}

/// The error for a suite without a request. `skipped` is a warning that may say why.
pub fn no_requests(skipped: Option<&Diagnostic>) -> Diagnostic {
    let help = "requests are .xml, .json, .jsonl and .csv files";
    Diagnostic::error("no-requests", "there are no requests")
        .with_help(skipped.map_or_else(|| help.to_owned(), |warning| format!("{help}; {warning}")))
}

impl Opener {
    fn add_path(&mut self, path: &Path, response: Option<folder::Pairing>) -> Result<()> {
        let stream = if path == Path::new("-") {
            Stream::piped(Path::new("stdin"), std::io::stdin().lock())?
        } else {
            let io =
                |error| Diagnostic::io(path, &error).with_help("give a request file, or a folder of them");
            match path.metadata().map_err(io)? {
                found if found.is_dir() => return self.add_folder(path, "", &mut Vec::new()),
                found if found.is_file() => Stream::file(path.to_owned(), ""),
                _ => Stream::piped(path, std::fs::File::open(path).map_err(io)?)?,
            }
        };
        match Form::of_name(&path.to_string_lossy()).map_or_else(|| stream.sniff(), Ok)? {
            Form::Document if !stream.is_piped() => {
                self.suite.inputs.push(Input::Files(Arc::new(Folder::of_file(path, response)?), 0..1));
                Ok(())
            }
            form => self.add_stream(stream, form, response),
        }
    }

    fn add_stream(&mut self, stream: Stream, form: Form, response: Option<folder::Pairing>) -> Result<()> {
        let stream = Arc::new(stream);
        self.suite.inputs.push(match form {
            Form::Document => Input::Piped(stream),
            Form::Lines => {
                let responses = response.map(|pairing| Stream::file(pairing.beside(&stream.path), ""));
                Input::Lines(stream, responses.map(Arc::new))
            }
            Form::Table => {
                let vocabulary = self.vocabulary.get_or_insert_with(|| Vocabulary::new(&self.suite.policy));
                let layout = Layout::new(&stream, vocabulary, &mut self.suite.warnings)?;
                Input::Table(stream, Arc::new(layout))
            }
        });
        Ok(())
    }
}
