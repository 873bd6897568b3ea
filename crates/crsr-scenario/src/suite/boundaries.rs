//! Rows at the limits that an operation's preconditions and ranges set, and just beside them.

use chrono::NaiveDate;
use compact_str::format_compact;
use crsr_xacml::Result;
use itertools::Itertools;

use super::data::Axis;
use super::form::BOUNDARIES;
use crate::expr::{Env, Expr, Location, Scope};
use crate::model::{Breach, BreachKind, Model, Operation, Type};
use crate::value::Value;
use crate::yaml::{At, Node};

pub(super) struct Boundaries {
    operation: usize,
    /// Inputs that meet the preconditions.
    from: Vec<Expr>,
    /// For each input, and then for `valid`.
    slots: Vec<usize>,
    at: At,
}

impl Boundaries {
    pub fn read(node: &Node, model: &Model, scope: &mut Scope) -> Result<Self> {
        let fields = BOUNDARIES.read(node)?;
        let operation = model.operation(fields.require("of")?)?;
        let called = &model.operations[operation];
        let from = super::steps::read_inputs(fields, "from", called, scope)?;
        let names = called.inputs.iter().map(|input| &*input.name).chain(["valid"]);
        let slots = scope.shadow_all(names, &node.at)?;
        Ok(Self { operation, from, slots, at: node.at.clone() })
    }

    pub fn rows(&self, model: &Model, env: Env<'_>) -> Result<Axis> {
        let operation = &model.operations[self.operation];
        let base = operation.frame(operation.actors[0].clone(), &self.from, env)?;
        if let Some(clause) = operation.unmet(Env::new(env.state, &base))? {
            let error = self
                .at
                .error("boundaries", format!("for these inputs, {}", Breach::of(BreachKind::Pre, clause)));
            return Err(error.with_help("under `from`, give inputs that the operation accepts"));
        }
        let names =
            ["actor"].into_iter().chain(operation.inputs.iter().map(|input| &*input.name)).collect_vec();
        let mut axis = Axis::new(self.slots.clone());
        for (location, value) in candidates(operation, env.state) {
            let Some(frame) = varied(operation, &base, &location, &value) else { continue };
            let is_valid = operation.unmet(Env::new(env.state, &frame))?.is_none();
            axis.labels.push(format_compact!("{}={}", location.describe(&names), value.label()));
            axis.cells.extend(frame.into_iter().skip(1).chain([Value::Bool(is_valid)]));
        }
        if axis.labels.is_empty() {
            let error = self.at.error("boundaries", format!("{} has no limits to test", operation.name));
            return Err(error.with_help("its preconditions must compare an input with a number or a date"));
        }
        Ok(axis)
    }
}

/// Parts of the frame, each with a value to try there.
fn candidates(operation: &Operation, state: &[Value]) -> Vec<(Location, Value)> {
    let ranges = (1..).zip(&operation.inputs).flat_map(|(variable, input)| {
        let ends = if let Type::Range(low, high) = input.kind { vec![low, high] } else { Vec::new() };
        ends.into_iter().map(move |end| (Location { variable, keys: Default::default() }, Value::Int(end)))
    });
    let limits = operation.pre.iter().flat_map(|clause| clause.test.bounds(state)).chain(ranges);
    let near = limits.flat_map(|(location, limit)| {
        let is_real = kind_at(operation, &location) == Some(&Type::Double);
        let limit = limit.number().filter(|_| is_real).map_or(limit, Value::from);
        neighbours(&limit).into_iter().map(move |value| (location.clone(), value))
    });
    near.unique().collect()
}

fn kind_at<'a>(operation: &'a Operation, location: &Location) -> Option<&'a Type> {
    let input = operation.inputs.get(location.variable.checked_sub(1)?)?;
    location.keys.iter().try_fold(&input.kind, |kind, key| match kind {
        Type::Record(fields) => fields.iter().find(|(name, _)| name == key).map(|(_, kind)| kind),
        _ => None,
    })
}

/// A number or date, between the one before it and the one after.
fn neighbours(limit: &Value) -> Vec<Value> {
    match limit.plain() {
        Value::Int(int) => {
            [-1, 0, 1].into_iter().filter_map(|step| int.checked_add(step)).map(Value::Int).collect()
        }
        Value::Double(double) => [double.0.next_down(), double.0, double.0.next_up()].map(Value::from).into(),
        Value::Text(text) if let Ok(date) = text.parse::<NaiveDate>() => {
            [date.pred_opt(), Some(date), date.succ_opt()]
                .iter()
                .flatten()
                .map(|day| day.to_string().as_str().into())
                .collect()
        }
        _ => Vec::new(),
    }
}

/// `base` with `value` at `location`; none if the input's type has no such member.
fn varied(operation: &Operation, base: &[Value], location: &Location, value: &Value) -> Option<Vec<Value>> {
    let (input, mut frame) = (operation.inputs.get(location.variable.checked_sub(1)?)?, base.to_vec());
    *location.write(&mut frame)? = value.clone();
    frame[location.variable] = input.kind.admit(&frame[location.variable])?;
    Some(frame)
}
