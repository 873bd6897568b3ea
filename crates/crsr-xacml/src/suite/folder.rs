//! Walks folders in name order, and pairs each request with its response from the listing alone.
//!
//! Names share one string, so that a million of them take a few tens of megabytes.

use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stream::{Form, Stream, split_extension};
use super::{Input, Opener};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Place;

/// How a request's stem ends, and how its response's stem ends instead.
const PAIRINGS: [(&str, &str); 4] =
    [("", ".response"), ("", ".Response"), ("Request", "Response"), ("request", "response")];

/// Files that are plainly something else. Dot files are too.
const OTHER_EXTENSIONS: [&str; 19] = [
    ".md",
    ".markdown",
    ".rst",
    ".adoc",
    ".html",
    ".pdf",
    ".png",
    ".jpg",
    ".svg",
    ".toml",
    ".yaml",
    ".yml",
    ".xsd",
    ".alfa",
    ".sarif",
    ".sh",
    ".py",
    ".db",
    ".ini",
];
const OTHER_STEMS: [&str; 5] = ["README", "LICENSE", "LICENCE", "Makefile", "__MACOSX"];
pub(crate) const BACKUP_ENDINGS: [&str; 5] = ["~", ".bak", ".orig", ".old", ".tmp"];

/// One of the [`PAIRINGS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pairing(u8);

impl Pairing {
    fn all() -> impl Iterator<Item = Self> {
        (0..PAIRINGS.len() as u8).map(Self)
    }

    fn response_name(self, request: &str) -> Option<String> {
        let (ending, response_ending) = PAIRINGS[usize::from(self.0)];
        with_ending(request, ending, response_ending)
    }

    fn request_name(self, response: &str) -> Option<String> {
        let (ending, response_ending) = PAIRINGS[usize::from(self.0)];
        with_ending(response, response_ending, ending)
    }

    /// The response that this pairing found for `request`.
    pub fn beside(self, request: &Path) -> PathBuf {
        let name = request.file_name().unwrap_or_default().to_string_lossy();
        request.with_file_name(self.response_name(&name).unwrap_or_default())
    }
}

fn with_ending(name: &str, old: &str, new: &str) -> Option<String> {
    let (stem, extension) = split_extension(name);
    Some([stem.strip_suffix(old)?, new, extension].concat())
}

/// How to find the response beside a file that was named on its own, if it has one.
pub(super) fn response_beside(request: &Path) -> Option<Pairing> {
    let name = request.file_name()?.to_str().filter(|name| Form::of_name(name) != Some(Form::Table))?;
    let exists = |name: String| request.with_file_name(name).symlink_metadata().is_ok();
    Pairing::all()
        .find(|pairing| pairing.response_name(name).is_some_and(exists))
        .filter(|_| request.is_file())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Requests(Form),
    /// The response of another entry.
    Response,
    Folder,
    Unread(Reason),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    Backup,
    Output,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    start: usize,
    length: u32,
    kind: Kind,
    pub response: Option<Pairing>,
}

/// The files of one folder, without those of its folders.
#[derive(Default)]
pub(super) struct Folder {
    path: PathBuf,
    /// The way here from the folder that was given, ending in `/` unless it is empty.
    prefix: String,
    names: String,
    /// In name order, without responses.
    pub entries: Vec<Entry>,
    /// Whether it stands for one file that was named on its own, which must then be a request.
    pub is_named: bool,
}

fn unicode_name<'a>(name: &'a std::ffi::OsStr, folder: &Path) -> Result<&'a str> {
    name.to_str().ok_or_else(|| {
        let error = Diagnostic::error("encoding", "this file's name is not UTF-8").with_help("rename it");
        error.at_place(Place::file(folder.join(name)))
    })
}

fn is_other_file(name: &str) -> bool {
    let (stem, extension) = split_extension(name);
    let is_among = |part: &str, known: &[&str]| known.iter().any(|known| known.eq_ignore_ascii_case(part));
    is_among(extension, &OTHER_EXTENSIONS) || is_among(stem, &OTHER_STEMS)
}

/// What a folder's entry is; none if it is plainly no request.
fn classify(name: &str, file_type: FileType, folder: &Path) -> Result<Option<Kind>> {
    // `~$` starts the lock file of an open spreadsheet.
    if name.starts_with('.') || name.starts_with("~$") {
        return Ok(None);
    }
    let form = Form::of_name(name);
    if form.is_none() && is_other_file(name) && (!file_type.is_dir() || name == "__MACOSX") {
        return Ok(None);
    }
    let file_type = if file_type.is_symlink() {
        let path = folder.join(name);
        path.metadata().map_err(|error| Diagnostic::io(&path, &error).with_help("mend the link"))?.file_type()
    } else {
        file_type
    };
    Ok(Some(match form {
        _ if file_type.is_dir() && name == "crsr.out" => Kind::Unread(Reason::Output),
        _ if file_type.is_dir() => Kind::Folder,
        _ if !file_type.is_file() => Kind::Unread(Reason::Unknown),
        Some(form) => Kind::Requests(form),
        None if BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending)) => Kind::Unread(Reason::Backup),
        // Any text looks like a table, so only XML and JSON are known by their content.
        None => match Stream::file(folder.join(name), "").sniff()? {
            Form::Table => Kind::Unread(Reason::Unknown),
            form => Kind::Requests(form),
        },
    }))
}

impl Folder {
    pub fn of_file(path: &Path, response: Option<Pairing>) -> Result<Self> {
        let parent = path.parent().unwrap_or(Path::new(""));
        let mut folder = Self { path: parent.into(), is_named: true, ..Self::default() };
        folder.push(
            unicode_name(path.file_name().unwrap_or_default(), parent)?,
            Kind::Requests(Form::Document),
        );
        folder.entries[0].response = response;
        Ok(folder)
    }

    fn list(path: &Path, prefix: &str) -> Result<Self> {
        let io = |error| Diagnostic::io(path, &error);
        let mut folder = Self { path: path.into(), prefix: prefix.into(), ..Self::default() };
        for entry in path.read_dir().map_err(io)? {
            let entry = entry.map_err(io)?;
            let name = entry.file_name();
            if let Some(kind) = classify(&name.to_string_lossy(), entry.file_type().map_err(io)?, path)? {
                folder.push(unicode_name(&name, path)?, kind);
            }
        }
        let mut entries = std::mem::take(&mut folder.entries);
        entries.sort_unstable_by(|a, b| folder.bytes(a).cmp(folder.bytes(b)));
        folder.pair(&mut entries)?;
        entries.retain(|entry| entry.kind != Kind::Response);
        entries.shrink_to_fit();
        Ok(Self { entries, ..folder })
    }

    fn push(&mut self, name: &str, kind: Kind) {
        self.entries.push(Entry { start: self.names.len(), length: name.len() as u32, kind, response: None });
        self.names.push_str(name);
    }

    /// A file that is named like a response but has no request stays a request, to be judged when it is read.
    fn pair(&self, entries: &mut [Entry]) -> Result<()> {
        for at in 0..entries.len() {
            let (name, kind) = (self.name(&entries[at]), entries[at].kind);
            if !matches!(kind, Kind::Requests(Form::Document | Form::Lines))
                || !split_extension(name).0.ends_with("esponse")
            {
                continue;
            }
            let request = Pairing::all().find_map(|pairing| {
                let wanted = pairing.request_name(name)?;
                let found =
                    entries.binary_search_by(|entry| self.bytes(entry).cmp(wanted.as_bytes())).ok()?;
                (entries[found].kind == kind).then_some((found, pairing))
            });
            let Some((request, pairing)) = request else { continue };
            if entries[request].response.replace(pairing).is_some() {
                let message = format!("{} has a second expected response", self.name(&entries[request]));
                let error = Diagnostic::error("two-responses", message).with_help("keep one of the two");
                return Err(error.at_place(Place::file(self.path.join(name))));
            }
            entries[at].kind = Kind::Response;
        }
        Ok(())
    }

    #[inline]
    fn bytes(&self, entry: &Entry) -> &[u8] {
        &self.names.as_bytes()[entry.start..][..entry.length as usize]
    }

    fn name(&self, entry: &Entry) -> &str {
        &self.names[entry.start..][..entry.length as usize]
    }

    /// The id of the request in `entry`, in two parts.
    pub fn id(&self, entry: &Entry) -> [&str; 2] {
        [&self.prefix, split_extension(self.name(entry)).0]
    }

    pub fn path(&self, entry: &Entry) -> PathBuf {
        let mut path = PathBuf::with_capacity(self.path.as_os_str().len() + 1 + entry.length as usize);
        path.extend([&self.path, Path::new(self.name(entry))]);
        path
    }
}

impl Opener {
    /// `inside` holds the real paths of the folders that the walk is in.
    pub(super) fn add_folder(&mut self, path: &Path, prefix: &str, inside: &mut Vec<PathBuf>) -> Result<()> {
        let real = path.canonicalize().map_err(|error| Diagnostic::io(path, &error))?;
        if inside.contains(&real) {
            let error = Diagnostic::error("link-cycle", "this link leads back to a folder that holds it");
            return Err(error.with_help("remove the link").at_place(Place::file(path)));
        }
        inside.push(real);
        let folder = Arc::new(Folder::list(path, prefix)?);
        let mut start = 0;
        let is_document = |entry: &Entry| entry.kind == Kind::Requests(Form::Document);
        for run in folder.entries.chunk_by(|a, b| is_document(a) && is_document(b)) {
            let (entry, path) = (&run[0], folder.path(&run[0]));
            match entry.kind {
                Kind::Requests(Form::Document) => {
                    self.suite.inputs.push(Input::Files(folder.clone(), start..start + run.len()));
                }
                Kind::Requests(form) => self.add_stream(Stream::file(path, prefix), form, entry.response)?,
                Kind::Folder => {
                    self.add_folder(&path, &[prefix, folder.name(entry), "/"].concat(), inside)?
                }
                Kind::Unread(reason) => self.suite.warnings.push(unread(reason, path)),
                Kind::Response => {}
            }
            start += run.len();
        }
        inside.pop();
        Ok(())
    }
}

fn unread(reason: Reason, path: PathBuf) -> Diagnostic {
    let (what, help) = match reason {
        Reason::Backup => ("a backup copy", "delete it, or rename it if its requests count"),
        Reason::Output => ("crsr's output", "name its folders of requests if they count"),
        Reason::Unknown => {
            ("of no known form", "if it holds requests, save it as .xml, .json, .jsonl or .csv")
        }
    };
    Diagnostic::warning("not-read", format!("this is {what}, and was not read"))
        .with_help(help)
        .at_place(Place::file(path))
}
