//! A policy's variables, which may be used before they are defined.
//!
//! At the first such use, a copy of the cursor looks ahead and marks each later definition. A marked
//! definition is read when it is first needed, and passed over when the main cursor comes to it.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::expr::Extent;
use super::{MAX_SUGGESTIONS, Reader};
use crate::diagnostic::{Diagnostic, Result, did_you_mean};
use crate::model::{ExprKind, Level, Variable};
use crate::xml::{Cursor, Element};

enum State<'a> {
    /// Marked by the look-ahead, with a cursor just inside it.
    Ahead(Box<(Cursor<'a>, Element<'a>)>),
    Reading,
    Read {
        variable: Arc<Variable>,
        height: usize,
        size: usize,
    },
    Failed,
}

/// The variables of the policy being read.
#[derive(Default)]
pub(super) struct Scope<'a> {
    /// The depth of the policy's element, until the look-ahead has been made.
    unexplored: Option<usize>,
    /// By id: where its definition starts, and how far it has got.
    variables: HashMap<Arc<str>, (usize, State<'a>)>,
}

impl Scope<'_> {
    pub fn open(&mut self, depth: usize, level: Level) {
        *self = Self { unexplored: (level == Level::Policy).then_some(depth), ..Self::default() };
    }

    /// Gives the definitions in document order.
    pub fn close(&mut self) -> Vec<Arc<Variable>> {
        let read = |(_, state)| if let State::Read { variable, .. } = state { Some(variable) } else { None };
        let variables = std::mem::take(self).variables.into_values().filter_map(read);
        variables.sorted_by_key(|variable| variable.span.start).collect()
    }
}

impl<'a> Reader<'a> {
    fn variable_id(&mut self, element: &Element<'a>) -> Result<Arc<str>> {
        let [id] = self.attributes(element, ["VariableId"])?;
        Ok(self.cursor.required(element, "VariableId", id)?.into())
    }

    /// Reads a `<VariableDefinition>` where it stands.
    pub(super) fn definition(&mut self, element: &Element<'a>) -> Result<()> {
        let id = self.variable_id(element)?;
        if *id == *super::hoisted::VARIABLE {
            let message =
                "XACML gives a <Policy> no <Condition>; this one is read as part of each rule's".to_owned();
            let help = "other engines refuse or ignore it; move it into each rule";
            self.warn(element, "policy-condition", message, help);
        }
        match self.scope.variables.get(&id) {
            Some(&(first, _)) if first != element.start => {
                let message = format!(
                    "the variable {id} is already defined on line {}",
                    self.cursor.source().line(first)
                );
                Err(self.error(element, "duplicate-variable", message, "rename or remove one of the two"))
            }
            None | Some((_, State::Ahead(_))) => {
                self.extent = Extent::default();
                self.define(id, element)
            }
            Some(_) => self.cursor.skip(),
        }
    }

    /// Reads a definition, and leaves the extent as it was.
    fn define(&mut self, id: Arc<str>, element: &Element<'a>) -> Result<()> {
        self.scope.variables.insert(id.clone(), (element.start, State::Reading));
        let outer = self.extent;
        self.extent = Extent { deepest: outer.depth, size: 0, ..outer };
        let expr = self.attempt(|reader| reader.sole_expression(element))?.flatten();
        let Extent { deepest, size, .. } = std::mem::replace(&mut self.extent, outer);
        let state = expr.map_or(State::Failed, |expr| State::Read {
            variable: Variable::new(id.clone(), expr, self.span(element)),
            height: deepest - outer.depth,
            size,
        });
        self.scope.variables.insert(id, (element.start, state));
        Ok(())
    }

    pub(super) fn variable_reference(&mut self, element: &Element<'a>) -> Result<Option<ExprKind>> {
        let id = self.variable_id(element)?;
        self.close(element)?;
        if !self.scope.variables.contains_key(&id) {
            self.look_ahead()?;
        }
        if let Some((_, State::Ahead(mark))) = self.scope.variables.get_mut(&id) {
            let (mut cursor, definition) = (Box::new(mark.0.clone()), mark.1);
            std::mem::swap(&mut self.cursor, &mut cursor);
            self.define(id.clone(), &definition)?;
            std::mem::swap(&mut self.cursor, &mut cursor);
        }
        match self.scope.variables.get(&id) {
            Some(&(_, State::Read { ref variable, height, size })) => {
                let kind = ExprKind::Variable(variable.clone());
                self.grow(element, height, size).map(|()| Some(kind))
            }
            Some((_, State::Failed)) => Ok(None),
            state => Err(self.unusable(element, &id, state.is_some())),
        }
    }

    fn unusable(&self, element: &Element<'_>, id: &str, is_defined: bool) -> Diagnostic {
        if is_defined {
            let message = format!("the variable {id} is defined in terms of itself");
            return self.error(element, "variable-cycle", message, "remove one reference of the cycle");
        }
        let candidates = self.scope.variables.keys().take_while(|_| self.findings.errors < MAX_SUGGESTIONS);
        let defined = candidates.map(|known| &**known).sorted();
        let help =
            did_you_mean(id, defined).unwrap_or("add a <VariableDefinition> to the same <Policy>".to_owned());
        let message = format!("the variable {id} is not defined in this policy");
        self.error(element, "unknown-variable", message, help)
    }

    fn look_ahead(&mut self) -> Result<()> {
        let Some(depth) = self.scope.unexplored.take() else { return Ok(()) };
        let mut cursor = self.cursor.clone();
        cursor.leave(depth + 1)?;
        while let Some(element) = cursor.child()? {
            if let ("VariableDefinition", [Some(id)]) =
                (element.name, cursor.attributes(&element, ["VariableId"])?)
            {
                let mark = || (element.start, State::Ahead(Box::new((cursor.clone(), element))));
                self.scope.variables.entry(id.trim_ascii().into()).or_insert_with(mark);
            }
            cursor.skip()?;
        }
        Ok(())
    }
}
