//! Where files really are, through links and `..`.

use std::path::{Component, Path, PathBuf};

use crsr_xacml::{Diagnostic, Result, Source};

/// The real path of something that must exist.
pub fn real(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|error| Diagnostic::io(path, &error))
}

/// The real path of something that exists, and otherwise `path` itself.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The path of each of `sources` under the deepest folder that holds them all, with `/` between folders.
pub fn names_in_folder(sources: &[Source]) -> Vec<String> {
    let parts = |source: &Source| {
        let path = resolved(source.path());
        let named = path.components().filter(|part| matches!(part, Component::Normal(_)));
        named.map(|part| part.as_os_str().to_string_lossy().into_owned()).collect::<Vec<_>>()
    };
    let paths: Vec<_> = sources.iter().map(parts).collect();
    let is_shared =
        |&depth: &usize| paths.iter().all(|path| depth + 1 < path.len() && path[depth] == paths[0][depth]);
    let shared = (0..paths.first().map_or(0, Vec::len)).take_while(is_shared).count();
    paths.iter().map(|path| path[shared..].join("/")).collect()
}

/// `path` as a file in `folder` names it, with `/` between folders. Both must exist.
pub fn seen_from(folder: &Path, path: &Path) -> Result<String> {
    let path = real(path)?;
    let relative = pathdiff::diff_paths(&path, real(folder)?).unwrap_or(path);
    Ok(relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Whether a file is named as a suite is.
pub fn is_suite(path: &Path) -> bool {
    let name = format!(".{}", path.file_name().unwrap_or_default().to_string_lossy().to_lowercase());
    name.ends_with(".suite.yaml") || name.ends_with(".suite.yml")
}
