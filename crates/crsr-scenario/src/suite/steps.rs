//! Reads steps, following which variables have a value where. A story is read anew at each reference.

use std::sync::Arc;

use crsr_xacml::{Decision, Diagnostic, Result};

use super::form::{CLAUSE, STEP_FORMS, STORY};
use super::{Action, Bound, CallStep, Expect, Step};
use crate::expr::{Expr, Scope};
use crate::model::{Effect, Model, Operation};
use crate::request::RequestForm;
use crate::run::Verdict;
use crate::yaml::{Entry, Fields, Node};

/// The most steps that references may add to a suite, and how deep they may nest.
const MAX_TOLD_STEPS: usize = 1_000_000;
const MAX_STORY_DEPTH: usize = 32;

/// What a suite, case or scenario passes down.
#[derive(Clone)]
pub(super) struct Context<'a> {
    pub scope: Scope,
    /// The `given` mappings, outermost first. Their expressions see the variables of each step.
    pub given: Vec<&'a Node>,
}

pub(super) struct Reader<'a> {
    pub model: &'a Model,
    stories: &'a [Entry],
    /// The stories that were referred to.
    told: foldhash::HashSet<Arc<str>>,
    /// Those being read now.
    telling: Vec<Arc<str>>,
    told_steps: usize,
    in_parallel: bool,
    /// Warnings of values whose `$` may be missing.
    pub doubts: Vec<Diagnostic>,
}

/// The value under `key` for each of `names`, which must all be there, and no other.
fn arguments<'n>(fields: Fields<'n>, key: &str, callee: &str, names: &[&str]) -> Result<Vec<&'n Node>> {
    for entry in fields.entries(key)? {
        entry.key.look_up("unknown-parameter", format_args!("input of {callee}"), names.iter().copied())?;
    }
    let missing = |name| {
        let error = fields.node.at.error("missing-argument", format!("{callee} needs a value for `{name}`"));
        error.with_help(format!("add it under `{key}`"))
    };
    names
        .iter()
        .map(|name| fields.get(key).and_then(|given| given.get(name)).ok_or_else(|| missing(name)))
        .collect()
}

pub(super) fn read_inputs(
    fields: Fields<'_>,
    key: &str,
    operation: &Operation,
    scope: &Scope,
) -> Result<Vec<Expr>> {
    let names: Vec<&str> = operation.inputs.iter().map(|input| &*input.name).collect();
    let inputs = arguments(fields, key, &operation.name, &names)?.into_iter().zip(&operation.inputs);
    let read = inputs.map(|(node, input)| {
        let value = Expr::template(node, scope)?;
        value.constant().map(|constant| input.admit(constant, &node.at)).transpose()?;
        Ok(value)
    });
    read.collect()
}

/// Each variable may use those above it.
pub(super) fn read_let(node: &Node, scope: &mut Scope) -> Result<Action> {
    let bindings = node.entries()?.iter().map(|entry| {
        let value = Expr::template(&entry.value, scope)?;
        Ok((scope.bind(&entry.name, &entry.key.at)?, value))
    });
    bindings.collect::<Result<_>>().map(Action::Let)
}

/// Plain conditions must all hold, so each is an assertion of its own.
fn read_assertions(node: &Node, scope: &Scope) -> Result<Vec<Action>> {
    if !node.items().is_empty() && !node.items().iter().any(Node::is_map) {
        let passes_if = |item| Ok(Action::Assert(vec![(Verdict::Pass, Expr::condition(item, scope)?)]));
        return node.items().iter().map(passes_if).collect();
    }
    let mut clauses = Vec::new();
    for item in node.items() {
        for entry in CLAUSE.read(item)?.node.entries()? {
            let verdict = Verdict::ALL.into_iter().find(|verdict| verdict.name() == &*entry.name);
            clauses.push((verdict.unwrap_or(Verdict::Fail), Expr::condition(&entry.value, scope)?));
        }
    }
    if clauses.is_empty() {
        return Err(node
            .at
            .error("wrong-shape", "this asserts nothing")
            .with_help("give it a condition, or remove the step"));
    }
    Ok(vec![Action::Assert(clauses)])
}

fn read_result(fields: Fields<'_>, scope: &Scope) -> Result<Action> {
    let mut bounds = Vec::new();
    for (key, bound) in [("equals", Bound::Equals), ("at_most", Bound::AtMost), ("at_least", Bound::AtLeast)]
    {
        bounds.extend(fields.read(key, |node| Ok((bound, Expr::template(node, scope)?)))?);
    }
    Ok(Action::Result(Expr::condition(fields.require("result")?, scope)?, bounds))
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model, stories: &'a [Entry]) -> Self {
        Self {
            model,
            stories,
            told: Default::default(),
            telling: Vec::new(),
            told_steps: 0,
            in_parallel: false,
            doubts: Vec::new(),
        }
    }

    /// The stories that nothing refers to.
    pub fn untold(&self) -> impl Iterator<Item = &'a Entry> {
        self.stories.iter().filter(|story| !self.told.contains(&story.name))
    }

    pub fn steps(&mut self, nodes: &[Node], context: &mut Context<'_>) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for (number, node) in (1..).zip(nodes) {
            let start = steps.len();
            self.step(node, context, &mut steps)?;
            steps[start..].iter_mut().for_each(|step| step.number = number);
        }
        Ok(steps)
    }

    fn step(&mut self, node: &Node, context: &mut Context<'_>, steps: &mut Vec<Step>) -> Result<()> {
        let entries =
            node.entries().map_err(|_| node.expected("a step, such as `request: {…}` or `call: NAME`"))?;
        let Some(form) = STEP_FORMS.iter().find(|form| node.get(form.required[0]).is_some()) else {
            let known = || STEP_FORMS.iter().flat_map(|form| form.all_keys()).map(|key| key.0);
            let key = entries.iter().find(|entry| known().all(|key| *key != *entry.name)).or(entries.first());
            let (at, typed) = key.map_or((&node.at, ""), |entry| (&entry.key.at, &*entry.name));
            let kinds = STEP_FORMS.iter().map(|form| form.required[0]);
            return Err(at.unknown("unknown-key", "kind of step", typed, kinds));
        };
        let (fields, kind, at) = (form.read(node)?, form.required[0], &node.at);
        let (main, scope) = (fields.require(kind)?, &mut context.scope);
        let action = match kind {
            "story" => return self.story(fields, context, steps),
            "assert" => {
                steps.extend(read_assertions(main, scope)?.into_iter().map(|action| Step::new(at, action)));
                return Ok(());
            }
            "request" => {
                Action::Request(self.attributes(main, context)?.closed()?, read_expect(fields, context)?)
            }
            "always" => {
                Action::Always(self.attributes(main, context)?, Expect::read(fields, &context.scope)?)
            }
            "call" => Action::Call(Box::new(self.call(fields, context)?)),
            "result" => read_result(fields, scope)?,
            "let" => read_let(main, scope)?,
            "set" => Action::Set(Effect::read(main, scope)?),
            "now" => Action::Now(Expr::template(main, scope)?),
            "policy" => Action::Policy(self.model.policies.find(&main.path()?).unwrap_or_default()),
            "if" => self.alternatives(fields, context)?,
            _ => self.parallel(main, context)?,
        };
        self.doubt(&action, &context.scope);
        steps.push(Step::new(at, action));
        Ok(())
    }

    fn doubt(&mut self, action: &Action, scope: &Scope) {
        let doubt = |value: &Expr| value.doubt(|name| scope.slot(name).is_some());
        match action {
            Action::Request(form, _) | Action::Always(form, _) => {
                self.doubts.extend(form.expressions().filter_map(doubt))
            }
            Action::Call(call) => self.doubts.extend(call.inputs.iter().filter_map(doubt)),
            _ => {}
        }
    }

    fn inherited(&self, own: RequestForm, context: &Context<'_>) -> Result<RequestForm> {
        let read = |node| RequestForm::read_open(node, &context.scope, &self.model.policies);
        context.given.iter().rev().try_fold(own, |form, given| Ok(form.over(read(given)?)))
    }

    fn attributes(&self, node: &Node, context: &Context<'_>) -> Result<RequestForm> {
        self.inherited(RequestForm::read_open(node, &context.scope, &self.model.policies)?, context)
    }

    fn call(&self, fields: Fields<'_>, context: &mut Context<'_>) -> Result<CallStep> {
        let operation = self.model.operation(fields.require("call")?)?;
        let called = &self.model.operations[operation];
        let given = match &called.authorize {
            Some(own) => self.inherited(RequestForm::default(), context)?.without(own).closed()?,
            None => RequestForm::default(),
        };
        let actor = self.actor(fields, called, &context.scope)?;
        let inputs = read_inputs(fields, "with", called, &context.scope)?;
        let account = fields.read("effect", |node| Effect::read(node, &context.scope))?;
        let expect = read_expect(fields, context)?;
        let refusal = expect.written()?.filter(|expected| !expected.allows(Decision::Permit));
        let needs_policy =
            refusal.is_some_and(|refusal| !refusal.allows_rejection()) || expect.checks_directives();
        if needs_policy && called.authorize.is_none() {
            let message = format!("{} does not ask the policy, so it cannot answer that", called.name);
            let help = "add `authorize` to the operation; for a false precondition, expect Rejected";
            return Err(fields.node.at.error("unguarded", message).with_help(help));
        }
        if let Some(effect) = fields.get("effect").filter(|_| refusal.is_some()) {
            let error = effect
                .at
                .error("wrong-shape", "only a permitted call has an `effect`, so this would not be checked");
            return Err(error.with_help("check what a refusal leaves with `assert` or `post`"));
        }
        let outputs = read_outputs(fields, called, &mut context.scope)?;
        Ok(CallStep { operation, actor, inputs, outputs, given, account, expect })
    }

    fn actor(&self, fields: Fields<'_>, called: &Operation, scope: &Scope) -> Result<Option<Expr>> {
        if called.actors.len() == 1 && fields.get("as").is_none() {
            return Ok(None);
        }
        let node = fields.require("as")?;
        let actor = Expr::template(node, scope)?;
        if actor.constant().is_some() {
            called.admit_actor(&self.model.actor(node)?, &node.at)?;
        }
        Ok(Some(actor))
    }

    /// Afterwards, a variable has a value only if both ways gave it one.
    fn alternatives(&mut self, fields: Fields<'_>, context: &mut Context<'_>) -> Result<Action> {
        let (condition, before) =
            (Expr::condition(fields.require("if")?, &context.scope)?, context.scope.clone());
        let then = self.steps(fields.items("then"), context)?;
        let after_then = context.scope.clone();
        context.scope.narrow_to(&before);
        let otherwise = self.steps(fields.items("else"), context)?;
        context.scope.narrow_to(&after_then);
        Ok(Action::If(condition, then, otherwise))
    }

    /// No branch may count on a variable that another sets.
    fn parallel(&mut self, node: &Node, context: &mut Context<'_>) -> Result<Action> {
        if self.in_parallel {
            let error = node.at.error("nested-parallel", "a parallel branch cannot hold parallel branches");
            return Err(error.with_help("make these branches of the outer `parallel`"));
        }
        let (before, mut ends) = (context.scope.clone(), Vec::new());
        self.in_parallel = true;
        let branches = node.items().iter().map(|branch| {
            context.scope.narrow_to(&before);
            let steps = self.steps(branch.items(), context);
            ends.push(context.scope.clone());
            steps
        });
        let branches = branches.collect::<Result<_>>();
        self.in_parallel = false;
        ends.iter().for_each(|end| context.scope.widen_to(end));
        let own =
            (0..context.scope.slots()).filter(|&slot| slot == super::DECISION || !before.is_bound(slot));
        Ok(Action::Parallel(branches?, own.collect()))
    }

    /// The story's variables stay for the steps after it, but its parameters do not.
    fn story(&mut self, fields: Fields<'_>, context: &mut Context<'_>, steps: &mut Vec<Step>) -> Result<()> {
        let reference = fields.require("story")?;
        let known = self.stories.iter().map(|story| &*story.name);
        let story = &self.stories[reference.look_up("unknown-story", "story", known)?];
        let told = STORY.read(&story.value)?;
        self.enter(story, told.items("steps").len(), reference)?;
        let names: Vec<&str> = told.items("in").iter().map(Node::text).collect::<Result<_>>()?;
        let values = arguments(fields, "with", &story.name, &names)?;
        let values: Vec<Expr> =
            values.into_iter().map(|node| Expr::template(node, &context.scope)).collect::<Result<_>>()?;
        let slots = context.scope.shadow_all(names, &story.key.at)?;
        steps.push(Step::new(&reference.at, Action::Let(slots.iter().copied().zip(values).collect())));
        self.telling.push(story.name.clone());
        let read = self.steps(told.items("steps"), context);
        self.telling.pop();
        slots.into_iter().for_each(|slot| context.scope.forget(slot));
        read.map(|read| steps.extend(read))
    }

    fn enter(&mut self, story: &Entry, steps: usize, reference: &Node) -> Result<()> {
        self.told.insert(story.name.clone());
        self.told_steps += steps;
        if self.telling.contains(&story.name) {
            let message =
                format!("a story refers to itself: {} -> {}", self.telling.join(" -> "), story.name);
            let error = reference.at.error("reference-cycle", message);
            return Err(error.with_help("remove one of these references"));
        }
        if self.told_steps > MAX_TOLD_STEPS || self.telling.len() >= MAX_STORY_DEPTH {
            let message = format!(
                "stories nest more than {MAX_STORY_DEPTH} deep, or add more than {MAX_TOLD_STEPS} steps"
            );
            let error = reference.at.error("too-large", message);
            return Err(error.with_help("repeat a scenario with `each` or `table`"));
        }
        Ok(())
    }
}

/// Reads the expectations of a step that asks, after which `decision` has a value.
fn read_expect(fields: Fields<'_>, context: &mut Context<'_>) -> Result<Expect> {
    let expect = Expect::read(fields, &context.scope)?;
    context.scope.revive(super::DECISION);
    Ok(expect)
}

fn read_outputs(fields: Fields<'_>, called: &Operation, scope: &mut Scope) -> Result<Vec<usize>> {
    let Some(into) = fields.get("into") else {
        let outputs = &called.outputs[..called.results()];
        return outputs.iter().map(|output| scope.bind(&output.name, &output.at)).collect();
    };
    if into.items().len() != called.results() {
        let message =
            format!("{} returns {} values, not {}", called.name, called.results(), into.items().len());
        let error = into.at.error("wrong-arity", message);
        return Err(error.with_help("name one variable for each entry of its `returns`"));
    }
    into.items().iter().map(|name| scope.bind(name.text()?, &name.at)).collect()
}
