//! Which file holds which policy, for one load. Folders are searched only once a reference needs it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::search::{Header, Listing, Listings, header};
use crate::diagnostic::Result;
use crate::model::Level;
use crate::source::{Place, Source};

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
    /// Given files whose root could not be read.
    unreadable: Vec<Place>,
    places: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
    listings: Arc<Listings>,
    listing: Option<Arc<Listing>>,
    /// The ids whose files on disk are among the entries.
    searched: HashSet<Arc<str>>,
}

impl Catalog {
    pub fn under(places: Vec<PathBuf>, excluded: &[PathBuf], listings: Arc<Listings>) -> Self {
        Self { places, excluded: excluded.to_vec(), listings, ..Self::default() }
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

    /// Adds the files under its places that have this id. A file counts once by however many paths it is reached.
    pub fn search(&mut self, id: &Arc<str>) {
        if self.places.is_empty() || !self.searched.insert(id.clone()) {
            return;
        }
        let list = || Listing::of(&self.places, &self.excluded, &self.listings);
        let listing = self.listing.get_or_insert_with(list).clone();
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut seen: HashSet<_> =
            self.entries.get(id).into_iter().flatten().map(|entry| real(&entry.path)).collect();
        for (path, header) in
            listing.by_id.get(id).into_iter().flatten().filter(|(path, _)| seen.insert(real(path)))
        {
            self.add(path.clone(), Some(Ok(header.clone())), State::OnDisk);
        }
    }

    /// The ids that it knows of, some perhaps twice.
    pub fn ids(&self) -> impl Iterator<Item = &Arc<str>> {
        self.entries.keys().chain(self.listing.iter().flat_map(|listing| listing.by_id.keys()))
    }

    /// A file whose root could not be read, and which might have been the one wanted.
    pub fn unreadable(&self) -> Option<&Place> {
        self.unreadable.first().or_else(|| self.listing.as_ref()?.unreadable.first())
    }
}
