//! Writes a command's files all together or not at all.
//!
//! Files are written to a staging folder and then renamed into place. Only a file that crsr wrote, and
//! that nobody has edited since, is ever replaced or deleted.

mod ledger;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crsr_xacml::message::{Format, write_request, write_response};
use crsr_xacml::model::Dialect;
use crsr_xacml::{Diagnostic, Outcome, Place, Request, Result, Severity};
use ledger::{Entries, Entry, Hashing, Ledger, hash_of};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

const STAGING: &str = ".crsr-staging";

/// The staging folder to remove on Ctrl-C. It is locked while files move, so that Ctrl-C waits for that.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn at(path: &Path) -> impl Fn(io::Error) -> Diagnostic {
    move |error| Diagnostic::io(path, &error)
}

/// One command's files on their way into a folder. Dropping it leaves the folder as it was.
pub struct Output {
    folder: PathBuf,
    staging: PathBuf,
    owner: &'static str,
    /// Whether the folder was made for this run.
    is_new: bool,
    ledger: Ledger,
    written: Mutex<Entries>,
}

impl Output {
    /// Starts to write in `folder` for the command `owner`, once any other run there has ended.
    pub fn open(folder: &Path, owner: &'static str) -> Result<Self> {
        let (is_new, staging) = (!folder.exists(), folder.join(STAGING));
        let unusable = |error| at(folder)(error).with_help("give --out a folder that can be written");
        let ledger = fs::create_dir_all(folder).and_then(|()| Ledger::lock(folder)).map_err(unusable)?;
        *lock(&UNFINISHED) = Some(staging.clone());
        // Only the first call can set the handler, and one is enough.
        let _ = ctrlc::set_handler(|| {
            let unfinished = lock(&UNFINISHED);
            if let Some(staging) = &*unfinished {
                // Renamed first, so that other threads add nothing while it is being removed.
                let _ = fs::rename(staging.join("new"), staging.join("abandoned"));
                let _ = fs::remove_dir_all(staging);
            }
            std::process::exit(130);
        });
        if staging.exists() {
            fs::remove_dir_all(&staging).map_err(at(&staging))?;
        }
        fs::create_dir_all(staging.join("new")).map_err(unusable)?;
        Ok(Self { folder: folder.to_owned(), staging, owner, is_new, ledger, written: Mutex::default() })
    }

    fn create(&self, name: &str) -> io::Result<File> {
        let path = self.staging.join("new").join(name);
        File::create(&path).or_else(|_| {
            // After Ctrl-C this waits for the exit, and so does not bring the staging folder back.
            let _alive = lock(&UNFINISHED);
            fs::create_dir_all(path.parent().unwrap_or(&self.staging)).and_then(|()| File::create(&path))
        })
    }

    /// Adds a file. `name` is its path under the folder, with `/`. Any thread may call this.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.stream(name, |out| out.write_all(bytes.as_ref()))
    }

    /// Adds `STEM.xml`, and `STEM.response.xml` if there is an outcome.
    pub fn write_request(
        &self,
        stem: &str,
        request: &Request,
        outcome: Option<&Outcome>,
        dialect: Dialect,
    ) -> Result<()> {
        let format = Format::Xml(dialect);
        self.write(&format!("{stem}.xml"), write_request(request, format))?;
        let Some(outcome) = outcome else { return Ok(()) };
        self.write(&format!("{stem}.response.xml"), write_response(std::slice::from_ref(outcome), format))
    }

    /// Adds a file that `fill` writes bit by bit.
    pub fn stream<T>(
        &self,
        name: &str,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<T>,
    ) -> Result<T> {
        let write = || {
            let mut out = BufWriter::with_capacity(1 << 16, Hashing(self.create(name)?, Xxh3Default::new()));
            let result = fill(&mut out).and_then(|result| out.flush().map(|()| result))?;
            let entry = Entry { hash: out.get_ref().1.digest(), owner: self.owner.to_owned() };
            lock(&self.written).insert(name.to_owned(), vec![entry]);
            Ok(result)
        };
        write().map_err(at(&self.folder.join(name)))
    }

    /// Puts the files in place, and deletes what else the commands in `replaces` wrote earlier.
    ///
    /// It refuses to overwrite a file that someone edited. One that would only be deleted stays, with its
    /// request or response, and the result has a warning for it.
    pub fn commit(self, replaces: &[&str]) -> Result<Vec<Diagnostic>> {
        self.replace(|_, entry| replaces.contains(&&*entry.owner))
    }

    /// Deletes those of these files that the same command wrote earlier, unless they were edited.
    pub fn withdraw(self, names: &[&str]) -> Result<Vec<Diagnostic>> {
        let owner = self.owner;
        self.replace(|name, entry| entry.owner == owner && names.contains(&name))
    }

    fn replace(mut self, is_replaced: impl Fn(&str, &Entry) -> bool) -> Result<Vec<Diagnostic>> {
        let written = std::mem::take(&mut *lock(&self.written));
        let is_stale = |(name, entries): &(&String, &Vec<Entry>)| {
            entries.iter().any(|entry| is_replaced(name, entry)) && !written.contains_key(*name)
        };
        let stale = self.ledger.entries.iter().filter(is_stale);
        let names: Vec<String> = written.keys().chain(stale.map(|(name, _)| name)).cloned().collect();
        let ledger = &self.ledger.entries;
        let hash_now = |name: &String| {
            let (path, known) = (self.folder.join(name), [ledger, &written].map(|entries| entries.get(name)));
            hash_of(&path, |hash| known.iter().flatten().copied().flatten().any(|entry| entry.hash == hash))
                .map_err(at(&path))
        };
        let found: Vec<Option<u64>> = names.par_iter().map(hash_now).collect::<Result<_>>()?;

        let (mut leaving, mut arriving, mut staying) = (Vec::new(), Vec::new(), Vec::new());
        for (name, found) in names.iter().zip(found) {
            let has = |entries: &Entries| {
                entries.get(name).into_iter().flatten().any(|entry| Some(entry.hash) == found)
            };
            let is_wanted = written.contains_key(name);
            match found {
                Some(_) if has(&written) => continue,
                Some(_) if has(ledger) => leaving.push(name.as_str()),
                Some(_) if is_wanted => {
                    let help = "move or delete it, or choose another --out";
                    return Err(self.not_ours(name, "is in the way").with_help(help));
                }
                Some(_) => staying.push(name),
                None => {}
            }
            arriving.extend(is_wanted.then_some(name.as_str()));
        }
        // A request without its response would pass whatever the policy does.
        let test_of = |name: &str| name.replace(".response.", ".");
        let kept: BTreeSet<_> = staying.iter().map(|name| test_of(name)).collect();
        leaving
            .retain(|name| kept.is_empty() || written.contains_key(*name) || !kept.contains(&test_of(name)));
        let stays = |name: &&String| self.not_ours(name, "stays").with_severity(Severity::Warning);
        let warnings = staying.iter().map(stays).collect();

        let uninterrupted = lock(&UNFINISHED);
        self.ledger
            .announce(&written)
            .and_then(|()| self.exchange(&leaving, &arriving))
            .map_err(at(&self.folder))?;
        names.iter().for_each(|name| drop(self.ledger.entries.remove(name)));
        self.ledger.entries.extend(written);
        self.ledger.settle().map_err(at(&self.folder))?;
        drop(uninterrupted);
        Ok(warnings)
    }

    fn not_ours(&self, name: &str, consequence: &str) -> Diagnostic {
        let why = if self.ledger.entries.contains_key(name) {
            "was edited after crsr wrote it"
        } else {
            "was not written by crsr"
        };
        Diagnostic::error("edited-output", format!("this file {why}, and {consequence}"))
            .at_place(Place::file(self.folder.join(name)))
    }

    /// Moves old files out and new ones in; if a move fails, undoes those before it.
    fn exchange(&self, leaving: &[&str], arriving: &[&str]) -> io::Result<()> {
        let moves_out = (0..).zip(leaving).map(|(number, name): (usize, _)| {
            (self.folder.join(name), self.staging.join(number.to_string()))
        });
        let mut moves: Vec<(PathBuf, PathBuf)> = moves_out.collect();
        // A folder that is not there yet arrives whole, which saves a rename for each of its files.
        let mut whole: Option<&Path> = None;
        for name in arriving.iter().map(Path::new) {
            if whole.is_none_or(|whole| !name.starts_with(whole)) {
                let missing =
                    name.ancestors().skip(1).take_while(|folder| !self.folder.join(folder).exists()).last();
                let moved = *whole.insert(missing.unwrap_or(name));
                moves.push((self.staging.join("new").join(moved), self.folder.join(moved)));
            }
        }
        for (done, (from, to)) in moves.iter().enumerate() {
            fs::rename(from, to).inspect_err(|_| {
                moves[..done].iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)))
            })?;
        }
        let folders = leaving.iter().flat_map(|name| Path::new(name).ancestors().skip(1));
        let vacated: BTreeSet<&Path> = folders.filter(|folder| !folder.is_empty()).collect();
        // Only an empty folder can be removed, and one that is not empty should stay.
        vacated.into_iter().rev().for_each(|folder| drop(fs::remove_dir(self.folder.join(folder))));
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // Whatever cannot be tidied now, the next run removes.
        let _ = fs::remove_dir_all(&self.staging);
        *lock(&UNFINISHED) = None;
        if self.ledger.is_blank() {
            let _ = fs::remove_file(self.folder.join(ledger::FILE_NAME));
            if self.is_new {
                let _ = fs::remove_dir(&self.folder);
            }
        }
    }
}
