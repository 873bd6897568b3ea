//! Searches folders for policy files, reading only the start of each.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Level;
use crate::read::policy_level;
use crate::source::{Place, Source};
use crate::suite::BACKUP_ENDINGS;
use crate::xml::Cursor;

/// The list of what crsr wrote in a folder, as lines of `HASH OWNER PATH`. Mutants and patched policies
/// claim their originals' ids, so they are passed over. A person's policies beside them are not.
const LEDGER: &str = ".crsr-files";

/// Enough for the root's start tag in nearly every file.
const HEAD_BYTES: usize = 1024;

/// Fewer files than this are not worth starting threads for.
const MANY_FILES: usize = 1000;

/// What a policy's root element says of it.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub level: Level,
    pub id: Arc<str>,
    pub version: Arc<str>,
}

/// None for XML that is not a policy.
pub(super) fn header(source: &Source) -> Result<Option<Header>> {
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

/// Stores name a policy's file after its id, with no extension.
fn is_named_as_policy(path: &Path) -> bool {
    let is_urn = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"urn"));
    has_xml_extension(path) || path.extension().is_none() || is_urn
}

/// Whether it is a backup, or one of many requests in JSON.
fn is_passed_over(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !is_named_as_policy(path) && BACKUP_ENDINGS.iter().chain(&[".json"]).any(|ending| name.ends_with(ending))
}

/// A file with another extension counts if its name is its id, such as `com.example.deny`, and not if it is a copy
/// that is switched off, such as `p.xml.disabled`. Of any other policy it is unclear whether it is in use.
fn header_of_other(path: &Path) -> Result<Option<Header>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match header_of_file(path).unwrap_or_default() {
        Some(header) if *name == *header.id => Ok(Some(header)),
        Some(_) if [".xml", ".xacml"].iter().all(|part| !name.to_lowercase().contains(part)) => {
            Err(Diagnostic::error("unclear-file", "this is a policy, but it is not named as one")
                .with_help("end its name in .xml to use it, or in .bak to leave it out")
                .at_place(Place::file(path)))
        }
        _ => Ok(None),
    }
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
            Ok(entry)
                if entry.file_type().is_file()
                    && (entry.depth() == 0 || !is_passed_over(entry.path()))
                    && !written.contains(entry.path()) =>
            {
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
    let read = |path: PathBuf| {
        let header = if is_named_as_policy(&path) || path == top { header_of_file } else { header_of_other };
        header(&path).transpose().map(|header| (path, header))
    };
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

/// The policy files under some places.
#[derive(Debug, Default)]
pub(super) struct Listing {
    pub by_id: HashMap<Arc<str>, Vec<(PathBuf, Header)>>,
    /// Files whose root could not be read, any of which might have been the one wanted.
    pub unreadable: Vec<Place>,
}

/// The listings made so far, by their places and what they exclude.
pub(super) type Listings = Mutex<HashMap<[Vec<PathBuf>; 2], Arc<Listing>>>;

impl Listing {
    pub fn of(places: &[PathBuf], excluded: &[PathBuf], known: &Listings) -> Arc<Self> {
        let key = [places.to_vec(), excluded.to_vec()];
        // The lock is not held during a search, whose threads may take up another load.
        if let Some(listing) = known.lock().ok().and_then(|known| known.get(&key).cloned()) {
            return listing;
        }
        let mut listing = Self::default();
        for (path, header) in places.iter().flat_map(|place| search(place, excluded)) {
            match header {
                Ok(header) => listing.by_id.entry(header.id.clone()).or_default().push((path, header)),
                Err(error) => listing.unreadable.extend(error.place().cloned()),
            }
        }
        let listing = Arc::new(listing);
        known.lock().into_iter().for_each(|mut known| _ = known.insert(key.clone(), listing.clone()));
        listing
    }
}
