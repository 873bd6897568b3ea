//! Reads a model file, and checks every name in it.

use std::path::{Path, PathBuf};

use crsr_xacml::{Result, Severity, Source, names::last_part, nearest};

use super::form::{HANDLER, MODEL, OPERATION};
use super::{Clause, Effect, Handler, Model, Operation, Parameter, Type, Types};
use crate::contract::Contracts;
use crate::expr::{Env, Expr, Scope, Target};
use crate::policies::{Inputs, Policies, names};
use crate::request::RequestForm;
use crate::value::Value;
use crate::yaml::{Content, Entry, Fields, Node, check_replacements};

/// How deep `extends` merges: the model, a section such as `operations`, and one operation.
const MERGED_LEVELS: usize = 3;

/// A model's YAML, with what it extends merged in.
pub(crate) fn with_bases(node: Node) -> Result<Node> {
    extended(node, &mut Vec::new())
}

fn extended(node: Node, bases: &mut Vec<PathBuf>) -> Result<Node> {
    let Some(extends) = MODEL.read(&node)?.get("extends") else { return Ok(node) };
    let base = if extends.text()?.eq_ignore_ascii_case("rbac") {
        Node::parse(Source::new("<rbac>", include_str!("rbac.model.yaml")))?
    } else {
        let path = extends.path()?;
        let identity = path.canonicalize().unwrap_or_default();
        if bases.contains(&identity) {
            let error = extends.at.error("reference-cycle", "this model extends itself");
            return Err(error.with_help("remove one `extends`"));
        }
        bases.push(identity);
        extended(Node::read(&path)?, bases)?
    };
    check_replacements(&[&base, &node], &["state", "define"])?;
    Ok(merge(&base, &node, MERGED_LEVELS))
}

/// `over` on top of `base`, whose order of keys is kept.
fn merge(base: &Node, over: &Node, levels: usize) -> Node {
    let (Content::Map(kept), Content::Map(added), 1..) = (&base.content, &over.content, levels) else {
        return over.clone();
    };
    let mut entries = kept.to_vec();
    for entry in added.iter() {
        // Elsewhere than under `operations`, an entry of a section is one value.
        let levels = if levels == MERGED_LEVELS && &*entry.name != "operations" { 1 } else { levels - 1 };
        match entries.iter_mut().find(|held| held.name == entry.name) {
            Some(held) => *held = Entry { value: merge(&held.value, &entry.value, levels), ..entry.clone() },
            None => entries.push(entry.clone()),
        }
    }
    Node { at: over.at.clone(), content: Content::Map(entries.into()) }
}

/// Warns of values that are text, but name an input or the actor.
fn doubts(operation: &Operation) -> impl Iterator<Item = crsr_xacml::Diagnostic> {
    let asked = operation.authorize.iter().flat_map(RequestForm::expressions);
    let values = asked.chain(&operation.returns).chain(operation.effect.iter().flat_map(Effect::expressions));
    values.filter_map(|value| {
        value.doubt(|name| name == "actor" || operation.inputs.iter().any(|input| *input.name == *name))
    })
}

impl Model {
    /// Reads the model at `path`, with its policy.
    pub fn read(path: &Path, inputs: Inputs<'_>) -> Result<Self> {
        Self::read_for(path, None, inputs)
    }

    /// The same, with `policy`, if there is one, in place of its own.
    pub fn read_for(path: &Path, policy: Option<&Path>, inputs: Inputs<'_>) -> Result<Self> {
        let document = with_bases(Node::read(path)?)?;
        let mut policies = Policies::new(document.get("now"), inputs)?;
        if let Some(policy) = policy {
            policies.add_file(policy.to_owned(), inputs)?;
        } else if let Some(policy) = document.get("policy") {
            policies.add(policy, inputs)?;
        }
        Self::build(document, policies)
    }

    pub(crate) fn build(document: Node, policies: Policies) -> Result<Self> {
        let fields = Fields { node: &document };
        let actors = fields.items("actors").iter().map(|actor| actor.text().map(Value::from));
        let mut model = Self {
            name: fields.read("model", Node::text)?.unwrap_or_default().to_owned(),
            document: document.clone(),
            policies,
            actors: actors.collect::<Result<_>>()?,
            types: Types::default(),
            scope: Scope::default(),
            initial: Default::default(),
            operations: Vec::new(),
            handlers: Vec::new(),
            invariants: Vec::new(),
            contracts: Default::default(),
            warnings: Vec::new(),
        };
        model.read_state(fields)?;
        for entry in fields.entries("types")? {
            model.types.add(entry, &model.scope)?;
        }
        for entry in fields.entries("operations")? {
            let operation = model.read_operation(entry)?;
            model.warnings.extend(doubts(&operation));
            model.operations.push(operation);
        }
        let handlers = fields.entries("obligations")?;
        let handled: Vec<&str> = handlers.iter().map(|entry| &*entry.name).collect();
        for entry in handlers {
            model.read_handler(entry, &handled)?;
        }
        for entry in fields.entries("invariants")? {
            let test = Expr::condition(&entry.value, &model.scope)?;
            model.invariants.push(Clause { name: Some(entry.name.clone()), test });
        }
        model.read_contracts()?;
        Ok(model)
    }

    /// A responsibility that is no operation of the model becomes one, so that suites can call it.
    fn read_contracts(&mut self) -> Result<()> {
        self.contracts = Contracts::read(self)?.into();
        for (_, duty) in self.contracts.responsibilities() {
            if self.operations.iter().all(|operation| operation.name != duty.signature.name) {
                self.operations.push(duty.signature.operation());
            }
        }
        Ok(())
    }

    /// A first value may use the definitions and the variables above it.
    fn read_state(&mut self, fields: Fields<'_>) -> Result<()> {
        for entry in fields.entries("state")? {
            self.scope.add_state(&entry.name, &entry.key.at)?;
        }
        for entry in fields.entries("define")? {
            self.scope.define(entry)?;
        }
        let mut values = Vec::new();
        for entry in fields.entries("state")? {
            values.push(match Expr::template(&entry.value, &self.scope)?.value(Env::new(&values, &[]))? {
                Value::Map(map) => Value::Map(map.ready_to_change()),
                other => other,
            });
        }
        self.initial = values.into_iter().collect();
        Ok(())
    }

    /// The actor that `node` names.
    pub fn actor(&self, node: &Node) -> Result<Value> {
        let (name, known) = (node.text()?, self.document.get("actors").map_or_default(Node::items));
        let unknown = || node.at.unknown("unknown-actor", "actor", name, known.iter().flat_map(Node::text));
        Some(Value::from(name)).filter(|actor| self.actors.contains(actor)).ok_or_else(unknown)
    }

    fn read_operation(&self, entry: &Entry) -> Result<Operation> {
        let fields = OPERATION.read(&entry.value)?;
        let mut actors: Vec<Value> =
            fields.items("actors").iter().map(|actor| self.actor(actor)).collect::<Result<_>>()?;
        if actors.is_empty() {
            actors = if self.actors.is_empty() { vec![Value::Null] } else { self.actors.clone() };
        }
        let mut scope = self.scope.clone();
        scope.shadow("actor", &entry.key.at)?;
        let inputs = fields
            .entries("in")?
            .iter()
            .map(|input| self.read_parameter(input, &mut scope))
            .collect::<Result<_>>()?;
        let pre = Clause::read_all(fields.get("pre"), &scope)?;
        let authorize = fields.read("authorize", |node| RequestForm::read(node, &scope, &self.policies))?;
        let (outputs, returns) = self.read_outputs(fields, &mut scope)?;
        let modifies = |node: &Node| node.items().iter().map(|part| Target::compile(part, &scope)).collect();
        Ok(Operation {
            name: entry.name.clone(),
            at: entry.key.at.clone(),
            actors,
            inputs,
            outputs,
            returns,
            pre,
            authorize,
            effect: fields.read("effect", |node| Effect::read(node, &scope))?,
            modifies: fields.read("modifies", modifies)?,
            post: Clause::read_all(fields.get("post"), &scope.with_before())?,
            needs_implementation: false,
        })
    }

    fn read_parameter(&self, Entry { name, key, value }: &Entry, scope: &mut Scope) -> Result<Parameter> {
        let computed = value.text().ok().and_then(|text| text.strip_prefix('$'));
        let values = computed.map(|_| Expr::template(value, scope)).transpose()?;
        let kind = if computed.is_some() { Type::Any } else { self.types.read(value, scope)? };
        scope.shadow(name, &key.at)?;
        let test = computed
            .map(|values| Expr::compile(&format!("{name} in ({values})"), &value.at, scope))
            .transpose()?;
        let among = values.zip(test.map(|test| Clause { name: None, test }));
        Ok(Parameter { name: name.clone(), kind, among, at: key.at.clone() })
    }

    /// Each value under `returns` may use the outputs above its own.
    fn read_outputs(&self, fields: Fields<'_>, scope: &mut Scope) -> Result<(Vec<Parameter>, Vec<Expr>)> {
        let declared = fields.entries("out")?;
        for entry in fields.entries("returns")? {
            entry.key.look_up("unknown-parameter", "output", declared.iter().map(|output| &*output.name))?;
        }
        let (mut outputs, mut returns) = (Vec::new(), Vec::new());
        for Entry { name, key, value } in declared {
            if let Some(node) = fields.get("returns") {
                returns.push(Expr::template(Fields { node }.require(name)?, scope)?);
            }
            outputs.push(Parameter::new(name, self.types.read(value, scope)?, &key.at));
            scope.shadow(name, &key.at)?;
        }
        Ok((outputs, returns))
    }

    fn read_handler(&mut self, entry: &Entry, handled: &[&str]) -> Result<()> {
        let mut scope = self.scope.clone();
        scope.shadow_all(["assignments", "decision", "actor"], &entry.key.at)?;
        let fields = HANDLER.read(&entry.value)?;
        let effect = fields.read("effect", |node| Effect::read(node, &scope))?.unwrap_or_default();
        let declared = self.declared_assignments(&entry.key, handled)?;
        self.handlers.push(Handler { name: entry.name.clone(), effect, declared });
        Ok(())
    }

    /// The assignments of the obligation that `node` names, each an empty list.
    ///
    /// One that no policy returns gets only a warning, since the policy may be what is wrong. But beside a
    /// likeness that none of `listed` names, it is a misspelling, under which "never discharged" would pass.
    pub(crate) fn declared_assignments(&mut self, node: &Node, listed: &[&str]) -> Result<crate::value::Map> {
        let name = node.text()?;
        let directives = || self.policies.directives().filter(|directive| names(name, &directive.id));
        if directives().next().is_none() {
            let ids = || self.policies.directives().map(|directive| &*directive.id);
            let unknown = node.at.unknown("unknown-obligation", "obligation", name, ids().map(last_part));
            let unlisted = ids().filter(|id| !listed.iter().any(|name| names(name, id)));
            if let Some(meant) = nearest(last_part(name), unlisted.map(last_part)) {
                return Err(
                    unknown.with_help(format!("did you mean `{meant}`? If not, add an entry for that too"))
                );
            }
            self.warnings.push(unknown.with_severity(Severity::Warning));
        }
        let assignments = directives().flat_map(|directive| directive.assignments.iter());
        Ok(assignments.map(|assignment| (last_part(&assignment.id).into(), Value::List([].into()))).collect())
    }
}
