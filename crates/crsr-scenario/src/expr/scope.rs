//! The names that an expression may use.

use std::ops::{BitOr, BitOrAssign};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crsr_xacml::Result;
use crsr_xacml::suite::fold_name;

use super::Term;
use super::compile::Compiler;
use crate::yaml::{At, Entry};

/// A set of state variables. Those past the 64th share a member, so it may say too much, never too little.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VarSet(u64);

impl VarSet {
    /// The set of the variable with this index.
    pub fn of(variable: usize) -> Self {
        Self(1 << variable.min(63))
    }

    /// Whether the sets share a variable.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether it has no variable.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl BitOr for VarSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for VarSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub name: String,
    pub parameters: usize,
    pub body: Arc<Term>,
    pub reads: VarSet,
}

/// State variables, definitions, and variables with their slots.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(super) state: Arc<Vec<Arc<str>>>,
    pub(super) definitions: Arc<Vec<Definition>>,
    /// By slot: the name, and whether it has a value here.
    vars: Vec<(Arc<str>, bool)>,
    /// A table's columns: the folded name, the slot, and whether an expression reads it.
    pub(super) columns: Vec<(String, usize, Arc<AtomicBool>)>,
    pub(super) sees_before: bool,
}

impl Scope {
    /// Adds a state variable.
    pub fn add_state(&mut self, name: &str, at: &At) -> Result<()> {
        self.check_new(name, at)?;
        Arc::make_mut(&mut self.state).push(name.into());
        Ok(())
    }

    /// The state variables, by index.
    pub fn state_names(&self) -> &[Arc<str>] {
        &self.state
    }

    /// Adds `name: value` or `name(a, b): value`. It may use the state and earlier definitions.
    pub fn define(&mut self, entry: &Entry) -> Result<()> {
        let (name, parameters) =
            entry.name.strip_suffix(')').and_then(|head| head.split_once('(')).unwrap_or((&entry.name, ""));
        self.check_new(name, &entry.key.at)?;
        let scope = Self { vars: Vec::new(), sees_before: false, ..self.clone() };
        let mut compiler = Compiler::new(&scope, &entry.value.at);
        compiler.locals.extend(parameters.split_terminator(',').map(|parameter| parameter.trim().to_owned()));
        let body = Arc::new(compiler.template(&entry.value)?);
        let definition =
            Definition { name: name.into(), parameters: compiler.locals.len(), body, reads: compiler.reads };
        Arc::make_mut(&mut self.definitions).push(definition);
        Ok(())
    }

    /// Adds a function that the [observer](super::Observer) answers as the question with this index.
    pub fn add_question(&mut self, name: &str, parameters: usize, index: usize, at: &At) -> Result<()> {
        self.check_new(name, at)?;
        let body = Arc::new(Term::Question(index, (0..parameters).rev().map(Term::Local).collect()));
        let definition = Definition { name: name.into(), parameters, body, reads: VarSet::default() };
        Arc::make_mut(&mut self.definitions).push(definition);
        Ok(())
    }

    /// Lets expressions say `before.NAME`.
    #[must_use]
    pub fn with_before(mut self) -> Self {
        self.sees_before = true;
        self
    }

    fn check_new(&self, name: &str, at: &At) -> Result<()> {
        let is_defined = self.definitions.iter().any(|definition| definition.name == name);
        if is_defined || name == "before" || self.state.iter().any(|held| **held == *name) {
            let error = at.error("duplicate-name", format!("the name `{name}` is taken"));
            return Err(error.with_help("choose another; a state variable changes through `effect` or `set`"));
        }
        Ok(())
    }

    /// Gives the variable `name` a value from here on, and returns its slot: the same as before if it had one.
    pub fn bind(&mut self, name: &str, at: &At) -> Result<usize> {
        let Some(slot) = self.vars.iter().rposition(|(held, _)| **held == *name) else {
            return self.shadow(name, at);
        };
        self.vars[slot].1 = true;
        Ok(slot)
    }

    /// Adds a variable in the next slot. It hides any other of its name.
    pub fn shadow(&mut self, name: &str, at: &At) -> Result<usize> {
        self.check_new(name, at)?;
        self.vars.push((name.into(), true));
        Ok(self.vars.len() - 1)
    }

    /// The same for each of `names`, all declared at one place.
    pub(crate) fn shadow_all(
        &mut self,
        names: impl IntoIterator<Item: AsRef<str>>,
        at: &At,
    ) -> Result<Vec<usize>> {
        names.into_iter().map(|name| self.shadow(name.as_ref(), at)).collect()
    }

    /// Adds a table's column, which expressions may spell in another letter case or with other word breaks.
    pub(crate) fn add_column(&mut self, name: &str, at: &At) -> Result<usize> {
        let slot = self.shadow(name, at)?;
        self.columns.push((fold_name(name), slot, Arc::default()));
        Ok(slot)
    }

    /// Whether the table has a column with this folded name.
    pub(crate) fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|(folded, ..)| folded == name)
    }

    /// Whether it has one that no expression so far reads.
    pub(crate) fn has_unread_column(&self, name: &str) -> bool {
        self.columns.iter().any(|(folded, _, is_read)| folded == name && !is_read.load(Relaxed))
    }

    /// Adds a variable that has no value until it is [revived](Self::revive), and that any other name hides.
    pub(crate) fn reserve(&mut self, name: &str) {
        let is_taken = self.names().any(|held| held == name);
        self.vars.push((if is_taken { Arc::default() } else { name.into() }, false));
    }

    /// Gives the variable in `slot` a value from here on.
    pub(crate) fn revive(&mut self, slot: usize) {
        self.vars[slot].1 = true;
    }

    /// Ends the life of the variable in `slot`. The slot is not used again.
    pub fn forget(&mut self, slot: usize) {
        self.vars[slot] = (Arc::default(), false);
    }

    /// Leaves a value only in the variables that have one in `other`, an earlier form of this scope.
    pub fn narrow_to(&mut self, other: &Self) {
        for (slot, (_, bound)) in self.vars.iter_mut().enumerate() {
            *bound &= other.is_bound(slot);
        }
    }

    /// Gives a value to the variables that have one in `other`, an earlier form of this scope.
    pub fn widen_to(&mut self, other: &Self) {
        self.vars.iter_mut().zip(&other.vars).for_each(|(mine, theirs)| mine.1 |= theirs.1);
    }

    /// Whether the variable in `slot` has a value here.
    pub(crate) fn is_bound(&self, slot: usize) -> bool {
        self.vars.get(slot).is_some_and(|(_, bound)| *bound)
    }

    /// The slot of the variable `name`, if it has a value here.
    pub fn slot(&self, name: &str) -> Option<usize> {
        self.vars.iter().rposition(|(held, bound)| *bound && **held == *name)
    }

    /// How many slots its variables need.
    pub fn slots(&self) -> usize {
        self.vars.len()
    }

    /// Whether `name` is a variable that only some ways to here give a value.
    pub(super) fn is_unbound(&self, name: &str) -> bool {
        self.vars.iter().any(|(held, _)| **held == *name)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let vars = self.vars.iter().filter(|(_, bound)| *bound).map(|(name, _)| &**name);
        vars.chain(self.state.iter().map(|name| &**name))
            .chain(self.definitions.iter().map(|definition| &*definition.name))
    }
}
