//! The list of what crsr wrote in a folder, by which it tells its own files from other people's.
//!
//! Each line is `HASH OWNER PATH`. The file is also the lock that keeps two runs apart.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Component, Path};

use xxhash_rust::xxh3::Xxh3Default;

pub const FILE_NAME: &str = ".crsr-files";

/// One file as crsr wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub hash: u64,
    /// The command that wrote it.
    pub owner: String,
}

/// By path, with `/` between folders. A run that was killed may leave a path with two entries.
pub type Entries = BTreeMap<String, Vec<Entry>>;

/// The ledger, locked until it is dropped.
pub struct Ledger {
    file: File,
    pub entries: Entries,
}

/// A writer that hashes what passes through it.
pub struct Hashing<W>(pub W, pub Xxh3Default);

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&written| self.1.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The hash of a file's bytes; none if there is no such file. Unless that `is_known`, it is of the file with
/// CRLF as LF, since git may have changed the ends of its lines.
pub fn hash_of(path: &Path, is_known: impl Fn(u64) -> bool) -> io::Result<Option<u64>> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    let mut sink = Hashing(io::sink(), Xxh3Default::new());
    io::copy(&mut file, &mut sink)?;
    if !is_known(sink.1.digest()) {
        file.rewind()?;
        sink.1.reset();
        let (mut reader, mut line) = (BufReader::new(file), Vec::new());
        while reader.read_until(b'\n', &mut line)? > 0 {
            if line.ends_with(b"\r\n") {
                line.remove(line.len() - 2);
            }
            sink.1.update(&line);
            line.clear();
        }
    }
    Ok(Some(sink.1.digest()))
}

fn parse_line(line: &str) -> Option<(&str, Entry)> {
    let (hash, rest) = line.split_once(' ')?;
    let (owner, path) = rest.split_once(' ')?;
    // A ledger may come with a repository, and must not lead to a file outside its folder.
    let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    is_inside.then_some((path, Entry { hash: u64::from_str_radix(hash, 16).ok()?, owner: owner.to_owned() }))
}

fn lines(entries: &Entries) -> String {
    let line = |path: &String, entry: &Entry| format!("{:016x} {} {path}\n", entry.hash, entry.owner);
    entries.iter().flat_map(|(path, entries)| entries.iter().map(move |entry| line(path, entry))).collect()
}

impl Ledger {
    /// Waits for any other run in `folder` to end, and reads the ledger.
    pub fn lock(folder: &Path) -> io::Result<Self> {
        let path = folder.join(FILE_NAME);
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        file.lock()?;
        // A run that wrote nothing removes the ledger, and the lock would then be on a file that is gone.
        if !path.exists() {
            return std::fs::create_dir_all(folder).and_then(|()| Self::lock(folder));
        }
        let (mut text, mut entries) = (String::new(), Entries::new());
        file.read_to_string(&mut text)?;
        for (path, entry) in text.lines().filter_map(parse_line) {
            entries.entry(path.to_owned()).or_default().push(entry);
        }
        Ok(Self { file, entries })
    }

    /// Whether the file lists nothing.
    pub fn is_blank(&self) -> bool {
        self.file.metadata().is_ok_and(|metadata| metadata.len() == 0)
    }

    /// Adds entries before their files are in place, so that a run killed half way disowns nothing.
    pub fn announce(&mut self, entries: &Entries) -> io::Result<()> {
        let length = self.file.seek(io::SeekFrom::End(0))?;
        self.file.write_all(lines(entries).as_bytes()).inspect_err(|_| drop(self.file.set_len(length)))
    }

    /// Writes `self.entries` over the file. After [`announce`](Self::announce) that needs no more room.
    pub fn settle(&mut self) -> io::Result<()> {
        let text = lines(&self.entries);
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)
    }
}
