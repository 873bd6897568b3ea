//! Which file holds which policy.
//!
//! Folders are searched only once a reference needs it, and then only the start of each file is read.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Level;
use crate::read::policy_level;
use crate::source::{Place, Source};
use crate::xml::Cursor;

/// The list of what crsr wrote in a folder, as lines of `HASH OWNER PATH`. Mutants and patched policies
/// claim their originals' ids, so they are passed over. A person's policies beside them are not.
const LEDGER: &str = ".crsr-files";

/// Enough for the root's start tag in nearly every file.
const HEAD_BYTES: usize = 1024;

/// Fewer files than this are not worth starting threads for.
const MANY_FILES: usize = 1000;

/// What a policy's root element says of it.
struct Header {
    level: Level,
    id: Arc<str>,
    version: Arc<str>,
}

/// None for XML that is not a policy.
fn header(source: &Source) -> Result<Option<Header>> {
    let (cursor, root) = Cursor::open(source)?;
    let Some(level) = policy_level(&cursor, &root) else { return Ok(None) };
    let [id, version] = cursor
        .attributes(&root, [if level == Level::Policy { "PolicyId" } else { "PolicySetId" }, "Version"])?;
    let version = version.as_deref().map(str::trim_ascii).filter(|version| !version.is_empty());
    Ok(Some(Header {
        level,
        id: id.unwrap_or_default().trim_ascii().into(),
        version: version.unwrap_or("1.0").into(),
    }))
}

fn header_of_file(path: &Path) -> Result<Option<Header>> {
    let mut head = [0; HEAD_BYTES];
    let length = File::open(path)
        .and_then(|mut file| file.read(&mut head))
        .map_err(|error| Diagnostic::io(path, &error))?;
    match Source::decode(path, &head[..length]).and_then(|source| header(&source)) {
        Err(_) if !has_xml_extension(path) && !head[..length.min(8)].contains(&b'<') => Ok(None),
        Err(_) => header(&Source::read(path)?),
        found => found,
    }
}

fn has_xml_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("xml") || ending.eq_ignore_ascii_case("xacml"))
}

/// Stores name a policy's file after its id, with no extension. A backup such as `.xml.bak` is not taken.
fn may_be_policy(entry: &DirEntry) -> bool {
    let is_named_by_id =
        entry.path().extension().is_none() || entry.file_name().as_encoded_bytes().starts_with(b"urn");
    entry.file_type().is_file() && (entry.depth() == 0 || has_xml_extension(entry.path()) || is_named_by_id)
}

/// Whether the folder is crsr's alone. An edited mutant drops out of the list, and is still no policy.
fn is_output(folder: &Path) -> bool {
    (folder.ends_with("crsr.out") && folder.join(LEDGER).exists())
        || (folder.ends_with("mutants") && folder.with_file_name(LEDGER).exists())
}

/// The files that crsr wrote in `folder`.
fn written_in(folder: &Path) -> Vec<PathBuf> {
    let ledger = std::fs::read_to_string(folder.join(LEDGER)).unwrap_or_default();
    ledger.lines().filter_map(|line| line.splitn(3, ' ').nth(2)).map(|name| folder.join(name)).collect()
}

/// The policy files in or under `top`, in order of path, and the XML files that cannot be told apart from one.
fn search(top: &Path, excluded: &[PathBuf]) -> Vec<(PathBuf, Result<Header>)> {
    let start = if top.is_empty() { Path::new(".") } else { top };
    let excluded: Vec<_> = excluded.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_excluded = |entry: &DirEntry| {
        let is_it = |path: &PathBuf| {
            (entry.path_is_symlink() || path.file_name() == Some(entry.file_name()))
                && entry.path().canonicalize().is_ok_and(|real| real == *path)
        };
        entry.file_name().as_encoded_bytes().starts_with(b".")
            || excluded.iter().any(is_it)
            || (entry.file_type().is_dir() && is_output(entry.path()))
    };
    let walk = WalkDir::new(start).follow_links(true).into_iter();
    let (mut files, mut found, mut written) = (Vec::new(), Vec::new(), HashSet::default());
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_excluded(entry)) {
        match entry {
            // What crsr wrote in `top` itself was asked for, as a patched policy is.
            Ok(entry) if entry.file_type().is_dir() && entry.depth() > 0 => {
                written.extend(written_in(entry.path()));
            }
            Ok(entry) if may_be_policy(&entry) && !written.contains(entry.path()) => {
                let relative = entry.path().strip_prefix(start).ok().filter(|_| start != top);
                files.push(relative.unwrap_or(entry.path()).to_owned());
            }
            Err(ref error) if let Some((path, cause)) = error.path().zip(error.io_error()) => {
                found.push((path.to_owned(), Err(Diagnostic::io(path, cause))));
            }
            _ => {}
        }
    }
    // Any of them may hold a later version of a policy, so none can be left unopened.
    let read = |path: PathBuf| header_of_file(&path).transpose().map(|header| (path, header));
    match files.len() < MANY_FILES {
        true => found.extend(files.into_iter().filter_map(read)),
        false => found.par_extend(files.into_par_iter().filter_map(read)),
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

/// Reads every policy under `folder`.
pub(super) fn policies_in(
    folder: &Path,
    excluded: &[PathBuf],
) -> impl Iterator<Item = Result<Source>> + use<> {
    search(folder, excluded).into_iter().map(|(path, header)| header.and_then(|_| Source::read(&path)))
}

/// A file whose root can be referred to.
pub(super) struct Entry {
    pub level: Level,
    pub version: Arc<str>,
    pub path: PathBuf,
    pub state: State,
}

/// How far an [`Entry`] has been read.
pub(super) enum State {
    OnDisk,
    InMemory(Source),
    /// The linker's document with this index.
    Document(usize),
}

/// The files that serve references, by the id of their root.
#[derive(Default)]
pub(super) struct Catalog {
    pub entries: HashMap<Arc<str>, Vec<Entry>>,
    /// XML files whose root could not be read, any of which might have been the one wanted.
    pub unreadable: Vec<Place>,
    /// Where it looks.
    pub places: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
    is_searched: bool,
}

impl Catalog {
    pub fn under(places: Vec<PathBuf>, excluded: &[PathBuf]) -> Self {
        Self { places, excluded: excluded.to_vec(), ..Self::default() }
    }

    pub fn of_sources(sources: impl IntoIterator<Item = Source>) -> Self {
        let mut catalog = Self::default();
        for source in sources {
            catalog.add(source.path().to_owned(), header(&source).transpose(), State::InMemory(source));
        }
        catalog
    }

    /// Lists a file that the linker has read already.
    pub fn add_document(&mut self, source: &Source, document: usize) {
        self.add(source.path().to_owned(), header(source).transpose(), State::Document(document));
    }

    fn add(&mut self, path: PathBuf, header: Option<Result<Header>>, state: State) {
        match header {
            Some(Ok(Header { level, id, version })) => {
                self.entries.entry(id).or_default().push(Entry { level, version, path, state })
            }
            Some(Err(error)) => self.unreadable.extend(error.place().cloned()),
            None => {}
        }
    }

    /// Searches its places, once. A file counts once by however many paths it is reached.
    pub fn search(&mut self) {
        if std::mem::replace(&mut self.is_searched, true) || self.places.is_empty() {
            return;
        }
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut seen: HashSet<_> = self.entries.values().flatten().map(|entry| real(&entry.path)).collect();
        let found: Vec<_> = self.places.iter().flat_map(|place| search(place, &self.excluded)).collect();
        for (path, header) in found.into_iter().filter(|(path, _)| seen.insert(real(path))) {
            self.add(path, Some(header), State::OnDisk);
        }
    }
}
