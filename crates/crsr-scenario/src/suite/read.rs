//! Reads a suite file, and reports the first inconsistency of each scenario.

use std::path::Path;
use std::sync::Arc;

use crsr_xacml::{Diagnostic, Result};
use itertools::Itertools;

use super::form::{CASE, INLINE, SCENARIO, SUITE};
use super::steps::{Context, Reader, read_let};
use super::{Data, Fixture, Group, Member, Mock, Scenario, Step, Suite};
use crate::expr::Scope;
use crate::model::{BreachKind, Clause, Model, with_bases};
use crate::policies::{Inputs, Policies};
use crate::run::Criterion;
use crate::yaml::{Content, Entry, Fields, Node};

impl Suite {
    /// Reads the suite at `path` with its model, policies and tables, or says all that is wrong with it.
    pub fn read(path: &Path, inputs: Inputs<'_>) -> std::result::Result<Self, Vec<Diagnostic>> {
        Self::read_for(path, None, inputs)
    }

    /// The same, with `policy`, if there is one, in place of the one that the suite starts with.
    pub fn read_for(
        path: &Path,
        policy: Option<&Path>,
        inputs: Inputs<'_>,
    ) -> std::result::Result<Self, Vec<Diagnostic>> {
        let mut errors = Vec::new();
        match read_suite(path, policy, inputs, &mut errors) {
            Ok(suite) if errors.is_empty() => Ok(suite),
            read => {
                errors.extend(read.err());
                // A fault in a story or under `given` is found at each use.
                Err(errors.into_iter().unique_by(ToString::to_string).collect())
            }
        }
    }
}

fn read_suite(
    path: &Path,
    policy: Option<&Path>,
    inputs: Inputs<'_>,
    errors: &mut Vec<Diagnostic>,
) -> Result<Suite> {
    let document = Node::read(path)?;
    let fields = SUITE.read(&document)?;
    let mut model = read_model(fields, policy, inputs)?;
    let mut context = Context { scope: model.scope.clone(), given: Vec::new() };
    context.scope.reserve("decision");
    let mocked: Vec<&str> = fields.entries("mocks")?.iter().map(|mock| mock.value.text()).try_collect()?;
    let mut mocks = Vec::new();
    for Entry { name, key, value } in fields.entries("mocks")? {
        let slot = context.scope.shadow(name, &key.at)?;
        let declared = model.declared_assignments(value, &mocked)?;
        mocks.push(Mock { slot, obligation: value.text()?.to_owned(), declared });
    }
    let stem = path.file_name().unwrap_or_default().to_string_lossy();
    let mut reader = Reader::new(&model, fields.entries("stories")?);
    let root = reader.group(fields, fields.read("suite", Node::text)?.unwrap_or(&stem), context, errors)?;
    let untold = reader.untold().map(|story| {
        let message = format!("nothing refers to the story `{}`", story.name);
        story.key.at.locate(Diagnostic::warning("unused-story", message))
    });
    let warnings = untold.chain(reader.doubts.iter().cloned().unique_by(ToString::to_string)).collect_vec();
    model.warnings.extend(warnings);
    let coverage = fields.items("coverage").iter().map(|node| Ok((Criterion::read(node)?, node.at.clone())));
    Ok(Suite {
        path: path.to_owned(),
        model,
        root,
        mocks,
        halts: fields.flag("halt_on_first_error")?,
        is_detailed: fields.flag("detailed_report")?,
        coverage: coverage.collect::<Result<_>>()?,
    })
}

/// The model, with the policy that the suite starts with and every one that a step puts in its place.
fn read_model(fields: Fields<'_>, policy: Option<&Path>, inputs: Inputs<'_>) -> Result<Model> {
    let document = match fields.get("model") {
        Some(inline) if inline.is_map() => with_bases(inline.clone())?,
        Some(file) => with_bases(Node::read(&file.path()?)?)?,
        None => Node { at: fields.node.at.clone(), content: Content::Null },
    };
    let mut policies = Policies::new(fields.get("now").or(document.get("now")), inputs)?;
    let own = || fields.get("policy").or(document.get("policy")).map(Node::path);
    let first = policy.map(|path| Ok(path.to_owned())).or_else(own).transpose()?;
    let mut later = Vec::new();
    replacements(fields.node, false, &mut later);
    // A step that puts the suite's own policy back means the one that stands in for it.
    let replaced = own().and_then(Result::ok).and_then(|path| path.canonicalize().ok());
    let later = later.into_iter().map(Node::path).filter_ok(|path| path.canonicalize().ok() != replaced);
    for path in first.map(Ok).into_iter().chain(later) {
        policies.add_file(path?, inputs)?;
    }
    Model::build(document, policies)
}

/// Collects the value of each `policy` step at or under `node`.
fn replacements<'a>(node: &'a Node, is_step: bool, found: &mut Vec<&'a Node>) {
    if let Content::List(items) = &node.content {
        return items.iter().for_each(|item| replacements(item, is_step, found));
    }
    for Entry { name, value, .. } in node.entries().unwrap_or_default() {
        match &**name {
            "policy" if is_step => found.push(value),
            "cases" | "scenarios" => replacements(value, false, found),
            "stories" => value
                .entries()
                .unwrap_or_default()
                .iter()
                .for_each(|story| replacements(&story.value, false, found)),
            "setup" | "steps" | "cleanup" | "then" | "else" | "parallel" => replacements(value, true, found),
            _ => {}
        }
    }
}

impl<'a> Reader<'a> {
    /// Reads what comes before a body. The postconditions and the cleanup follow in [`Self::close`].
    fn open(&mut self, fields: Fields<'a>, name: &str, context: &mut Context<'a>) -> Result<Fixture> {
        for entry in fields.entries("given")? {
            crate::request::columns(entry, &self.model.policies)?;
        }
        context.given.extend(fields.get("given"));
        let variables =
            fields.read("let", |node| Ok(Step::new(&node.at, read_let(node, &mut context.scope)?)))?;
        let setup = variables.into_iter().chain(self.steps(fields.items("setup"), context)?).collect();
        let pre = Clause::read_all(fields.get("pre"), &context.scope)?;
        Ok(Fixture {
            name: name.into(),
            at: fields.node.at.clone(),
            setup,
            pre,
            post: Vec::new(),
            cleanup: Vec::new(),
        })
    }

    fn close(&mut self, fields: Fields<'_>, fixture: Fixture, context: &mut Context<'_>) -> Result<Fixture> {
        let post = Clause::read_all(fields.get("post"), &context.scope.clone().with_before())?;
        Ok(Fixture { post, cleanup: self.steps(fields.items("cleanup"), context)?, ..fixture })
    }

    fn group(
        &mut self,
        fields: Fields<'a>,
        name: &str,
        mut context: Context<'a>,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Group> {
        let fixture = self.open(fields, name, &mut context)?;
        let (mut members, errors_before) = (Vec::new(), errors.len());
        for Entry { name: key, value, .. } in fields.node.entries()? {
            for node in value.items() {
                let member = match &**key {
                    "cases" => self.case(node, context.clone(), errors).map(Member::Case),
                    "scenarios" => self.scenario(node, context.clone()).map(Member::Scenario),
                    _ => break,
                };
                member.map_or_else(|error| errors.push(error), |member| members.push(member));
            }
        }
        if errors.len() == errors_before {
            arrange(&mut members, fields, name)?;
        }
        Ok(Group {
            fixture: self.close(fields, fixture, &mut context)?,
            members,
            in_sequence: fields.flag("in_sequence")?,
        })
    }

    fn case(&mut self, node: &'a Node, context: Context<'a>, errors: &mut Vec<Diagnostic>) -> Result<Group> {
        let fields = CASE.read(node)?;
        self.group(fields, fields.require("case")?.text()?, context, errors)
    }

    fn scenario(&mut self, node: &'a Node, mut context: Context<'a>) -> Result<Scenario> {
        let fields = SCENARIO.read(node)?;
        let name = fields
            .read("scenario", Node::text)?
            .map_or_else(|| format!("line {}", node.at.place().line), str::to_owned);
        let data = Data::read(fields, self.model, &mut context.scope)?;
        let fixture = self.open(fields, &name, &mut context)?;
        let steps = match inline_step(fields, context.scope.has_column("expect"))? {
            Some(step) => self.steps(&[step], &mut context)?,
            None => self.steps(fields.items("steps"), &mut context)?,
        };
        let fixture = self.close(fields, fixture, &mut context)?;
        check_expectations_read(fields, &context.scope)?;
        if steps.is_empty() && fixture.pre.is_empty() && fixture.post.is_empty() {
            let error = node.at.error("empty-scenario", format!("the scenario `{name}` checks nothing"));
            return Err(error.with_help("add `request` and `expect`, `always`, or `steps`"));
        }
        let violates =
            fields.items("violates").iter().map(|node| violated(node, self.model)).collect::<Result<_>>()?;
        Ok(Scenario { fixture, data, steps, violates })
    }
}

/// Refuses a column of expectations that nothing checks, unless the scenario has its own in its place.
fn check_expectations_read(fields: Fields<'_>, scope: &Scope) -> Result<()> {
    let columns =
        [("expect", "expect"), ("expected", "expect"), ("obligations", "obligations"), ("advice", "advice")];
    match columns
        .into_iter()
        .find(|(column, key)| scope.has_unread_column(column) && fields.get(key).is_none())
    {
        Some((column, key)) => {
            let error = fields
                .require("table")?
                .at
                .error("unused-column", format!("nothing checks the column `{column}`"));
            Err(error.with_help(format!("add `{key}: ${column}` to the step that it is for, or rename it")))
        }
        None => Ok(()),
    }
}

/// The step that a scenario's own keys make. With only an expectation, it asks what is `given`.
///
/// A request that expects nothing takes the `expect` column of its table, as in a table of requests.
fn inline_step(fields: Fields<'_>, has_expect_column: bool) -> Result<Option<Node>> {
    let is_inline = |entry: &&Entry| INLINE.iter().copied().flatten().any(|key| *key.0 == *entry.name);
    let mut entries = fields.node.entries()?.iter().filter(is_inline).cloned().collect_vec();
    let Some(first) = entries.first().cloned() else { return Ok(None) };
    if fields.get("steps").is_some() {
        let message = format!("a scenario with `steps` cannot have `{}` of its own", first.name);
        return Err(first.key.at.error("wrong-shape", message).with_help("move it into a step"));
    }
    let lacks = |keys: [&str; 3]| keys.iter().all(|key| fields.get(key).is_none());
    let implied = |name: &str, content| Entry {
        name: name.into(),
        key: first.key.clone(),
        value: Node { at: first.key.at.clone(), content },
    };
    if lacks(["request", "always", "call"]) {
        entries.push(implied("request", Content::Null));
    }
    if has_expect_column && lacks(["expect", "always", "call"]) {
        entries.push(implied("expect", Content::Scalar { text: "$expect".into(), plain: true }));
    }
    Ok(Some(Node { at: first.key.at, content: Content::Map(entries.into()) }))
}

fn violated(node: &Node, model: &Model) -> Result<Arc<str>> {
    let of_operations =
        model.operations.iter().flat_map(|operation| operation.pre.iter().chain(&operation.post));
    let named = model.invariants.iter().chain(of_operations).filter_map(|clause| clause.name.as_deref());
    let known = named
        .chain(model.contracts.clause_names())
        .chain(BreachKind::ALL.map(BreachKind::name))
        .collect_vec();
    Ok(known[node.look_up("unknown-clause", "clause", known.iter().copied())?].into())
}

/// Checks that there are members with distinct names, and puts those under `order` first.
fn arrange(members: &mut [Member], fields: Fields<'_>, name: &str) -> Result<()> {
    if members.is_empty() {
        let error = fields.node.at.error("nothing-to-run", format!("`{name}` has no scenarios"));
        return Err(error.with_help("add some under `scenarios`"));
    }
    if let Some(twice) = members.iter().map(Member::fixture).duplicates_by(|fixture| &fixture.name).next() {
        let message = format!("`{}` is the name of two cases or scenarios", twice.name);
        return Err(twice.at.error("duplicate-name", message).with_help("rename one"));
    }
    for node in fields.items("order").iter().rev() {
        let names = members.iter().map(|member| &*member.fixture().name);
        let at = node.look_up("unknown-scenario", "case or scenario", names)?;
        members[..=at].rotate_right(1);
    }
    Ok(())
}
