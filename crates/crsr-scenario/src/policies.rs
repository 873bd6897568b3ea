//! The policies that a suite or model names, and the attributes that they read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crsr_xacml::model::{Attribute, Directive};
use crsr_xacml::names::last_part;
use crsr_xacml::suite::Vocabulary;
use crsr_xacml::value::DateTime;
use crsr_xacml::{Environment, Pdp, Policy, Result};
use indexmap::IndexSet;
use itertools::Itertools;

use crate::lock;
use crate::yaml::Node;

/// What reading a suite or model needs from outside its files.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// Loads the policy at a path.
    pub load: &'a dyn Fn(&Path) -> Result<Policy>,
    /// The time, unless the file states one. Without either, the clock is read once.
    pub now: Option<DateTime>,
}

impl Default for Inputs<'_> {
    fn default() -> Self {
        Self { load: &|path| Policy::from_file(path), now: None }
    }
}

/// A policy, ready to decide.
pub struct Loaded {
    /// Its file.
    pub path: PathBuf,
    /// Its PDP.
    pub pdp: Pdp,
    /// The names of its attributes.
    pub vocabulary: Vocabulary,
    pub(crate) clocks: Vec<Arc<Attribute>>,
    /// Whether no name can stand for two obligations or advice with different ids.
    pub(crate) has_distinct_directive_names: bool,
    /// For the id of each obligation and advice, the ids that it assigns to.
    pub(crate) assigned: foldhash::HashMap<Arc<str>, IndexSet<Arc<str>>>,
}

/// Policies in the order in which they were named. The first decides until a step replaces it.
pub struct Policies {
    loaded: Vec<Loaded>,
    now: DateTime,
    /// Whether that time was given, and not read from the clock.
    pub(crate) is_now_stated: bool,
    /// The names of attributes in each request that has been read.
    headers: Mutex<BTreeSet<Vec<String>>>,
}

impl Policies {
    /// No policies yet, at the time that `stated` gives, or else `inputs`.
    pub fn new(stated: Option<&Node>, inputs: Inputs<'_>) -> Result<Self> {
        let stated =
            stated.map(|node| crate::request::instant(node.text()?).map_err(|error| node.at.locate(error)));
        let stated = stated.transpose()?.or(inputs.now);
        let (now, is_now_stated) = (stated.unwrap_or_else(DateTime::now), stated.is_some());
        Ok(Self { loaded: Vec::new(), now, is_now_stated, headers: Mutex::default() })
    }

    /// Loads the policy that `node` names, unless it is here already, and returns its index.
    pub fn add(&mut self, node: &Node, inputs: Inputs<'_>) -> Result<usize> {
        self.add_file(node.path()?, inputs)
    }

    /// The same for the policy at `path`.
    pub fn add_file(&mut self, path: PathBuf, inputs: Inputs<'_>) -> Result<usize> {
        if let Some(index) = self.find(&path) {
            return Ok(index);
        }
        let policy = (inputs.load)(&path)?;
        let (pdp, vocabulary) =
            (Pdp::with_environment(&policy, Environment::at(self.now)), Vocabulary::new(&policy));
        let mut assigned = foldhash::HashMap::<_, IndexSet<_>>::default();
        for Directive { id, assignments, .. } in policy.directives() {
            assigned.entry(id.clone()).or_default().extend(assignments.iter().map(|to| to.id.clone()));
        }
        let has_distinct_directive_names = assigned.keys().map(|id| last_part(id)).all_unique();
        let clocks = clocks(&policy);
        self.loaded.push(Loaded { path, pdp, vocabulary, clocks, has_distinct_directive_names, assigned });
        Ok(self.loaded.len() - 1)
    }

    /// The index of the policy at `path`, if it was added.
    pub fn find(&self, path: &Path) -> Option<usize> {
        let path = path.canonicalize().ok()?;
        self.loaded.iter().position(|loaded| loaded.path.canonicalize().is_ok_and(|held| held == path))
    }

    /// All of them.
    pub fn all(&self) -> &[Loaded] {
        &self.loaded
    }

    pub(crate) fn add_header(&self, names: Vec<String>) {
        lock(&self.headers).insert(names);
    }

    /// Each list of attribute names that a request or `given` has.
    pub fn headers(&self) -> Vec<Vec<String>> {
        lock(&self.headers).iter().cloned().collect()
    }

    /// The time at which they decide.
    pub fn now(&self) -> DateTime {
        self.now
    }

    /// Every obligation and advice that any of them may return.
    pub fn directives(&self) -> impl Iterator<Item = &Directive> {
        self.loaded.iter().flat_map(|loaded| loaded.pdp.policy().directives())
    }
}

/// Those of the current time, date and dateTime that `policy` reads.
pub(crate) fn clocks(policy: &Policy) -> Vec<Arc<Attribute>> {
    policy.attributes().into_iter().filter(|attribute| attribute.is_clock()).collect()
}

/// Whether `name` is the identifier `id` or its last part.
pub(crate) fn names(name: &str, id: &str) -> bool {
    name == id || name == last_part(id)
}
