//! What a folder of output was made from, so that a later command can take it up.

use std::path::{Path, PathBuf};

use crsr_mutate::Options;
use crsr_xacml::{Diagnostic, Place, Policy, Result, Source};
use serde::{Deserialize, Serialize};

use crate::options::{PolicyArgs, WriteXml};
use crate::paths::{real, resolved};

/// The manifest of `crsr mutate`.
pub const OF_MUTATE: &str = "manifest.json";

/// The manifest of `crsr kill`, which may have run on another policy. A new `mutate` removes it.
pub const OF_KILL: &str = "results.manifest.json";

const FORMAT: u32 = 1;

/// A policy and the options with which it was mutated.
///
/// In the file, relative paths start at the output folder, so that a project can be moved or copied.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    pub policy: PathBuf,
    #[serde(flatten)]
    pub reading: PolicyArgs,
    files: Vec<HashedFile>,
    pub options: Options,
    #[serde(default)]
    pub xml: WriteXml,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct HashedFile {
    path: PathBuf,
    xxh3: String,
}

fn hashed_files(policy: &Policy) -> Vec<HashedFile> {
    let hash = |source: &Source| format!("{:032x}", xxhash_rust::xxh3::xxh3_128(source.text().as_bytes()));
    let hashed = |source: &Source| HashedFile { path: source.path().to_owned(), xxh3: hash(source) };
    policy.sources().iter().map(hashed).collect()
}

impl Manifest {
    /// Describes `policy`, which was read from `path`.
    pub fn new(path: &Path, reading: PolicyArgs, policy: &Policy, options: Options) -> Self {
        let files = hashed_files(policy);
        Self { format: FORMAT, policy: path.to_owned(), reading, files, options, xml: WriteXml::Auto }
    }

    /// Whether `policy` has the text that it had when the manifest was made.
    pub fn describes(&self, policy: &Policy) -> bool {
        self.files.iter().map(|file| &file.xxh3).eq(hashed_files(policy).iter().map(|file| &file.xxh3))
    }

    /// Its text, for the output folder `folder`, which must exist.
    pub fn to_json(&self, folder: &Path) -> Result<String> {
        let stored = self.clone().rebased(Path::new("."), folder)?;
        let unwritable = |error| {
            Diagnostic::error("json", format!("the policy's files cannot be recorded: {error}"))
                .with_help("give them and their folders UTF-8 names")
        };
        Ok(serde_json::to_string_pretty(&stored).map_err(unwritable)? + "\n")
    }

    /// Reads the first of the manifests `names` that `folder` has.
    pub fn read(folder: &Path, names: &[&str]) -> Result<Self> {
        let Some(path) = names.iter().map(|name| folder.join(name)).find(|path| path.exists()) else {
            let message = format!("no policy was named, and {} holds no earlier run", folder.display());
            let help = "name the policy, or run `crsr mutate POLICY` first";
            return Err(Diagnostic::error("no-manifest", message).with_help(help));
        };
        let unusable = |message: String, line, column| {
            let place = Place { path: path.clone(), line, column };
            Diagnostic::error("invalid-manifest", message).at_place(place)
        };
        let stored: Self = serde_json::from_str(Source::read(&path)?.text()).map_err(|error| {
            unusable(error.to_string(), error.line(), error.column())
                .with_help("delete it and run `crsr mutate POLICY` again")
        })?;
        if stored.format > FORMAT {
            return Err(unusable(format!("format {} is from a later crsr", stored.format), 0, 0)
                .with_help("upgrade crsr"));
        }
        stored.rebased(folder, Path::new("."))
    }

    /// With each relative path, which starts at `from`, starting at `to`.
    fn rebased(mut self, from: &Path, to: &Path) -> Result<Self> {
        let (from, to) = (real(from)?, real(to)?);
        let files = self.files.iter_mut().map(|file| &mut file.path);
        let paths = files.chain(&mut self.reading.refs).chain([&mut self.policy]);
        for path in paths.filter(|path| path.is_relative()) {
            let whole = resolved(&from.join(&*path));
            *path = pathdiff::diff_paths(&whole, &to).unwrap_or(whole);
            if path.is_empty() {
                path.push(".");
            }
        }
        Ok(self)
    }
}
