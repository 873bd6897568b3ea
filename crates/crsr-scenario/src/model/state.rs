//! States, the effects that change them, and the differences between them.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crsr_xacml::Result;
use itertools::{EitherOrBoth, Itertools};

use crate::expr::{Env, Expr, Location, Scope, Target, VarSet};
use crate::value::Value;
use crate::yaml::{Entry, Node};

/// The value of each state variable. Cloning is one reference count, and a changed state shares
/// with the old one all that did not change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State(Arc<[Value]>);

impl Deref for State {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl FromIterator<Value> for State {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

/// One part of the state that differs between two snapshots.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Change {
    /// The part.
    #[serde(skip)]
    pub location: Location,
    /// The part, as an expression names it.
    pub path: String,
    /// Its earlier value; none if it was absent.
    pub before: Option<Value>,
    /// Its later value; none if it is absent.
    pub after: Option<Value>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |value: &Option<Value>| value.as_ref().map_or("(absent)".to_owned(), Value::to_string);
        write!(f, "{}: {} -> {}", self.path, show(&self.before), show(&self.after))
    }
}

impl State {
    /// The smallest parts in which `after` differs. `scope` names the variables.
    pub fn changes(&self, after: &Self, scope: &Scope) -> Vec<Change> {
        let mut changes = Vec::new();
        for (variable, (before, after)) in self.iter().zip(after.iter()).enumerate() {
            let mut location = Location { variable, keys: Default::default() };
            differences(&mut location, Some(before), Some(after), &mut |location, before, after| {
                let path = location.describe(scope.state_names());
                changes.push(Change {
                    location: location.clone(),
                    path,
                    before: before.cloned(),
                    after: after.cloned(),
                });
            });
        }
        changes
    }

    /// The state as a map from the names in `scope`.
    pub fn named(&self, scope: &Scope) -> Value {
        Value::Map(scope.state_names().iter().map(|name| (**name).into()).zip(self.iter().cloned()).collect())
    }
}

fn differences(
    location: &mut Location,
    before: Option<&Value>,
    after: Option<&Value>,
    found: &mut impl FnMut(&Location, Option<&Value>, Option<&Value>),
) {
    let mut within = |key: Value, pair: EitherOrBoth<&Value>| {
        let (before, after) = pair.left_and_right();
        location.keys.push(key);
        differences(location, before, after, found);
        location.keys.pop();
    };
    match (before, after) {
        (Some(before), Some(after)) if before == after || before.equals(after) => {}
        (Some(Value::Map(before)), Some(Value::Map(after))) => {
            for pair in before.entries().iter().merge_join_by(after.entries(), |a, b| a.0.cmp(&b.0)) {
                within(pair.into_left().0.clone(), pair.map_any(|entry| &entry.1, |entry| &entry.1));
            }
        }
        (Some(Value::List(before)), Some(Value::List(after))) if before.len() == after.len() => {
            for (at, (before, after)) in (0..).zip(before.iter().zip(after.iter())) {
                within(Value::Int(at), EitherOrBoth::Both(before, after));
            }
        }
        _ => found(location, before, after),
    }
}

/// New values for parts of the state, all computed from the state before any is set.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    writes: Vec<(Target, Expr)>,
}

impl Effect {
    /// Reads a mapping from parts of the state to values.
    pub fn read(node: &Node, scope: &Scope) -> Result<Self> {
        let write =
            |entry: &Entry| Ok((Target::compile(&entry.key, scope)?, Expr::template(&entry.value, scope)?));
        Ok(Self { writes: node.entries()?.iter().map(write).collect::<Result<_>>()? })
    }

    /// The parts that it sets.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.writes.iter().map(|(target, _)| target)
    }

    /// All that it evaluates.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.writes.iter().flat_map(|(target, value)| target.keys().iter().chain([value]))
    }

    /// The variables that it sets.
    pub fn written(&self) -> VarSet {
        self.targets().fold(VarSet::default(), |set, target| set | VarSet::of(target.variable()))
    }

    /// The state after it.
    pub fn apply(&self, state: &State, vars: &[Value]) -> Result<State> {
        self.apply_in(state, Env::new(state, vars))
    }

    /// The same, given the whole environment.
    #[inline]
    pub(crate) fn apply_in(&self, state: &State, env: Env<'_>) -> Result<State> {
        let mut after = state.clone();
        for (target, value) in &self.writes {
            let (location, value) = (target.locate(env)?, value.value(env)?);
            let Some(part) = location.write(Arc::make_mut(&mut after.0)) else {
                let keys = location.keys.iter().format(", ");
                return Err(target
                    .at()
                    .error("expression", format!("cannot set this: the state has no place for {keys}")));
            };
            *part = value;
        }
        Ok(after)
    }
}
