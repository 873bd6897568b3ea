//! From files to a [`Policy`]: finds what is referred to, reads it and links it.

mod catalog;
mod link;
mod reference;
mod search;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use catalog::Catalog;
pub(crate) use link::too_deep;
use link::{Linked, Linker};
pub use link::{MAX_EXPANDED_NODES, MAX_POLICY_DEPTH};
pub(crate) use reference::Reference;

use crate::combine::Algorithm;
use crate::diagnostic::{Diagnostic, Result};
use crate::function::Function;
use crate::model::{NodeId, Policy};
use crate::read::{Extensions, Vocabulary};
use crate::source::Source;

/// Reads policies, with options.
///
/// ```no_run
/// let policy = crsr_xacml::Loader::new().references("shared-policies").load("root.xml")?;
/// # Ok::<(), crsr_xacml::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    references: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
    algorithm: Option<Algorithm>,
    vocabulary: Vocabulary,
    /// What earlier loads found, if that is kept.
    listings: Option<Arc<search::Listings>>,
}

impl Loader {
    /// A loader that looks for referenced policies under the policy's own folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks for referenced policies in this file or under this folder, instead of the policy's own. May be repeated.
    #[must_use]
    pub fn references(mut self, path: impl Into<PathBuf>) -> Self {
        self.references.push(path.into());
        self
    }

    /// Passes over this file or folder when it searches a folder that holds it.
    #[must_use]
    pub fn exclude(mut self, path: impl Into<PathBuf>) -> Self {
        self.excluded.push(path.into());
        self
    }

    /// Searches each folder for referenced policies only once, however many policies it loads. It then misses new files.
    #[must_use]
    pub fn searching_once(mut self) -> Self {
        self.listings = Some(Arc::default());
        self
    }

    /// Combines the independent policies of a folder, in the order of their paths, with `algorithm`.
    #[must_use]
    pub fn combine_with(mut self, algorithm: Algorithm) -> Self {
        self.algorithm = Some(algorithm);
        self
    }

    /// Says what a vendor's identifiers mean.
    #[must_use]
    pub fn extensions(mut self, extensions: &Extensions) -> Self {
        self.vocabulary.extensions = extensions.clone();
        self
    }

    /// Adds a function, such as one from [`Function::custom`].
    #[must_use]
    pub fn function(mut self, function: Function) -> Self {
        self.vocabulary.custom.push(function);
        self
    }

    /// Loads a policy file, or a folder of them, with all that it refers to.
    ///
    /// A reference to a missing or broken policy is not an error here: see [`Policy::require_whole`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Policy> {
        self.link(path.as_ref(), self.algorithm)?.into_policy()
    }

    /// Loads the first source, with the others to serve its references. It touches no file.
    ///
    /// After [`combine_with`](Self::combine_with), the sources are taken as the files of a folder.
    pub fn load_sources(&self, sources: Vec<Source>) -> Result<Policy> {
        self.vocabulary.validate()?;
        let mut sources = sources.into_iter();
        let root = sources.next().ok_or_else(no_policy)?;
        if self.algorithm.is_none() {
            return Linker::new(&self.vocabulary, Catalog::of_sources(sources)).file(root).into_policy();
        }
        let (linker, files) =
            (Linker::new(&self.vocabulary, Catalog::default()), [root].into_iter().chain(sources));
        linker.folder(Path::new("policies"), files.map(Ok), self.algorithm).into_policy()
    }

    /// Reads `policy` again from changed copies of its [sources](Policy::sources), in their order. It touches no file.
    pub fn reload(&self, policy: &Policy, sources: Vec<Source>) -> Result<Policy> {
        self.vocabulary.validate()?;
        Linker::new(&self.vocabulary, Catalog::default()).again(policy, sources).into_policy()
    }

    /// Every error, warning and lint, in order of place; and the policy, if [`load`](Self::load) would give it.
    pub fn check(&self, path: impl AsRef<Path>) -> (Option<Policy>, Vec<Diagnostic>) {
        let (mut policies, findings) = self.check_each(path);
        (policies.pop().filter(|_| policies.is_empty()), findings)
    }

    /// As [`check`](Self::check), but a folder's independent policies need no algorithm: without one, each stands alone.
    pub fn check_each(&self, path: impl AsRef<Path>) -> (Vec<Policy>, Vec<Diagnostic>) {
        let joined = self.link(path.as_ref(), self.algorithm.or(Some(Algorithm::FirstApplicable)));
        let Linked { policy, refusal, mut findings } = match joined {
            Ok(linked) => linked,
            Err(error) => return (Vec::new(), vec![error]),
        };
        let mut policies = Vec::new();
        if let Some(policy) = policy {
            match policy.node(NodeId::ROOT) {
                folder if folder.span.is_none() && self.algorithm.is_none() => {
                    policies.extend(folder.children().iter().map(|root| policy.rooted_at(root.node)));
                }
                _ => policies.push(policy.clone()),
            }
        }
        findings.extend(
            policies.iter().flat_map(|policy| policy.broken().cloned().chain(crate::lint::lint(policy))),
        );
        Diagnostic::sort_by_place(&mut findings);
        (if refusal.is_none() { policies } else { Vec::new() }, findings)
    }

    fn link(&self, path: &Path, algorithm: Option<Algorithm>) -> Result<Linked> {
        self.vocabulary.validate()?;
        for given in &self.references {
            std::fs::metadata(given).map_err(|error| Diagnostic::io(given, &error))?;
        }
        let catalog =
            |places| Catalog::under(places, &self.excluded, self.listings.clone().unwrap_or_default());
        if path.is_dir() {
            let files = search::policies_in(path, &self.excluded);
            return Ok(Linker::new(&self.vocabulary, catalog(self.references.clone()))
                .folder(path, files, algorithm));
        }
        let own_folder = || vec![path.parent().unwrap_or(path).to_owned()];
        let places = if self.references.is_empty() { own_folder() } else { self.references.clone() };
        Ok(Linker::new(&self.vocabulary, catalog(places)).file(Source::read(path)?))
    }
}

fn no_policy() -> Diagnostic {
    Diagnostic::error("no-policy", "no policy was given")
}

impl Policy {
    /// Loads a policy file, looking for what it refers to under its folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load(path)
    }

    /// Reads a policy from its text. Places in it name the file `policy.xml`.
    pub fn from_xml(xml: &str) -> Result<Self> {
        Loader::new().load_sources(vec![Source::decoded("policy.xml", xml.to_owned())])
    }
}
