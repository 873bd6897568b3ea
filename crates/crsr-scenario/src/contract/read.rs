//! Reads a model's contracts, and checks every name in them.

use std::sync::Arc;

use crsr_xacml::Result;
use itertools::Itertools;

use super::form::{CHECK, CONTRACT, OBSERVABILITY, RESPONSIBILITY};
use super::layers::{Layers, Member};
use super::{Contract, Contracts, Meter, Question, Responsibility, Rule, Scenario, Signature, Tally};
use crate::expr::{Expr, Scope, VarSet};
use crate::model::{BreachKind, Clause, Effect, Model, Parameter, Type, Types};
use crate::yaml::{At, Entry, Node};

struct Reader<'a> {
    model: &'a Model,
    layers: Layers<'a>,
    types: Types,
    /// The input that names an instance.
    instance: Option<Parameter>,
    contract: Contract,
    tallies: &'a mut Vec<Tally>,
}

impl Contracts {
    pub(crate) fn read(model: &Model) -> Result<Self> {
        let (members, mut contracts) = (Layers::of(&model.document).members("contracts")?, Self::default());
        for member in &members {
            let layers = member.inherited(&members, &CONTRACT)?;
            if !member.is_abstract()? {
                let contract = Reader::new(model, member.entry, layers, &mut contracts.tallies)?.read()?;
                contracts.all.push(contract);
            }
        }
        Ok(contracts)
    }
}

impl<'a> Reader<'a> {
    fn new(model: &'a Model, entry: &Entry, layers: Layers<'a>, tallies: &'a mut Vec<Tally>) -> Result<Self> {
        let handle = |node: &Node| node.text().map(|name| Parameter::new(name, Type::Any, &node.at));
        let instance = layers.last("instance").map(handle).transpose()?;
        let contract =
            Contract { name: entry.name.clone(), has_instances: instance.is_some(), ..Contract::default() };
        Ok(Self { model, layers, types: model.types.clone(), instance, contract, tallies })
    }

    fn read(mut self) -> Result<Contract> {
        self.layers.check_replacements(&["parameters", "variables", "define", "types"])?;
        self.read_state()?;
        for member in self.layers.members("types")? {
            self.types.add(member.entry, &Scope::default())?;
        }
        self.read_functions()?;
        let shorthands = self.read_responsibilities()?;
        self.contract.invariants = self.own_rules("invariants", BreachKind::Invariant, &[])?;
        for Member { entry, .. } in self.layers.members("scenarios")? {
            let tally = self.tally(entry.name.to_string(), &entry.key.at);
            self.contract.scenarios.push(Scenario::read(entry, &self.contract, &shorthands, tally)?);
        }
        for index in 0..self.contract.responsibilities.len() {
            self.contract.responsibilities[index].needs_actor = self.contract.needs_actor(index);
        }
        self.read_summaries()?;
        Ok(self.contract)
    }

    fn tally(&mut self, clause: String, at: &At) -> usize {
        self.tallies.push(Tally::new(&self.contract.name, clause, at));
        self.tallies.len() - 1
    }

    fn read_state(&mut self) -> Result<()> {
        let parameters = self.layers.members("parameters")?;
        self.contract.parameters = parameters.len();
        for Member { entry, .. } in parameters.into_iter().chain(self.layers.members("variables")?) {
            self.contract.initial.push(Expr::template(&entry.value, &self.contract.scope)?);
            self.contract.scope.add_state(&entry.name, &entry.key.at)?;
        }
        Ok(())
    }

    fn parameters(&self, node: Option<&Node>) -> Result<Vec<Parameter>> {
        let read = |entry: &Entry| {
            Ok(Parameter::new(&entry.name, self.types.read(&entry.value, &Scope::default())?, &entry.key.at))
        };
        node.map_or(Ok(&[][..]), Node::entries)?.iter().map(read).collect()
    }

    /// What is asked comes first, then `define`, then the observabilities that have a value.
    fn read_functions(&mut self) -> Result<()> {
        for member in self.layers.members("checks")? {
            member.layers.check(&CHECK)?;
            self.read_question(&member, true)?;
        }
        let mut derived = Vec::new();
        for member in self.layers.members("observabilities")? {
            member.layers.check(&OBSERVABILITY)?;
            let Entry { name, key, .. } = member.entry;
            if member.is_abstract()? {
                let error =
                    key.at.error("abstract", format!("{} leaves `{name}` abstract", self.contract.name));
                return Err(error.with_help("name it again there, with a `value` or to be bound"));
            }
            let Some(value) = member.layers.last("value") else {
                self.read_question(&member, false)?;
                continue;
            };
            let inputs = self.parameters(member.layers.last("in"))?;
            let name = format!("{name}({})", inputs.iter().map(|input| &input.name).join(",")).into();
            derived.push(Entry { name, key: key.clone(), value: value.clone() });
        }
        let defined = self.layers.members("define")?;
        let mut functions = defined.iter().map(|member| member.entry).chain(&derived);
        functions.try_for_each(|entry| self.contract.scope.define(entry))
    }

    fn read_question(&mut self, Member { entry, layers }: &Member<'_>, is_supplied: bool) -> Result<()> {
        let (mut inputs, at) = (self.parameters(layers.last("in"))?, &entry.key.at);
        let kind =
            layers.last("out").map_or(Ok(Type::Any), |node| self.types.read(node, &Scope::default()))?;
        self.contract.scope.add_question(&entry.name, inputs.len(), self.contract.questions.len(), at)?;
        let instance = self.instance.as_ref().filter(|_| !is_supplied);
        inputs.splice(..0, instance.cloned());
        let signature = Signature {
            name: entry.name.clone(),
            at: at.clone(),
            inputs,
            outputs: vec![Parameter::new(&entry.name, kind, at)],
            instance: instance.map(|instance| instance.name.clone()),
        };
        self.contract.questions.push(Question { signature, is_supplied });
        Ok(())
    }

    /// Returns the names that stand for grammars, each with its grammar.
    fn read_responsibilities(&mut self) -> Result<Vec<(Arc<str>, Node)>> {
        let (members, mut shorthands, mut concrete) =
            (self.layers.members("responsibilities")?, vec![], vec![]);
        for member in &members {
            let (entry, layers) = (member.entry, member.inherited(&members, &RESPONSIBILITY)?);
            let is_apart = |key: &&Entry| !["is", "description"].contains(&&*key.name);
            match (entry.value.get("is"), entry.value.entries()?.iter().find(is_apart)) {
                (Some(_), Some(other)) => {
                    let error =
                        other.key.at.error("wrong-shape", format!("`is` cannot go with `{}`", other.name));
                    return Err(error.with_help("put its clauses on the responsibilities that it stands for"));
                }
                (Some(grammar), None) => shorthands.push((entry.name.clone(), grammar.clone())),
                (None, _) if member.is_abstract()? => {}
                (None, _) => concrete.push(Member { entry, layers }),
            }
        }
        self.contract.new = self.special("new", &concrete)?;
        self.contract.finalize = self.special("finalize", &concrete)?;
        if let Some(new) = self.contract.new {
            self.contract.lifetime = self.tally("lifetime".to_owned(), &concrete[new].entry.key.at);
        }
        for (index, member) in concrete.iter().enumerate() {
            let signature = self.signature(member, self.contract.new == Some(index))?;
            let responsibility = self.responsibility(signature, &member.layers, concrete.len())?;
            self.contract.responsibilities.push(responsibility);
        }
        self.check_timers().map(|()| shorthands)
    }

    /// The responsibility that `key` names, or else the one that is called `key`.
    fn special(&self, key: &'static str, members: &[Member<'_>]) -> Result<Option<usize>> {
        let mut names = members.iter().map(|member| &*member.entry.name);
        match self.layers.last(key) {
            Some(node) => node.look_up("unknown-responsibility", "responsibility", names).map(Some),
            None => Ok(names.position(|name| name == key)),
        }
    }

    /// Without `in` or `out`, it has those of the model's operation of its name.
    fn signature(&self, Member { entry, layers }: &Member<'_>, is_new: bool) -> Result<Signature> {
        let operation = self.model.operations.iter().find(|operation| operation.name == entry.name);
        let read = |key, modelled: Option<&Vec<Parameter>>| match (layers.last(key), modelled) {
            (None, Some(modelled)) => Ok(modelled.clone()),
            (node, _) => self.parameters(node),
        };
        let mut inputs = read("in", operation.map(|operation| &operation.inputs))?;
        let mut outputs = read("out", operation.map(|operation| &operation.outputs))?;
        if let Some(instance) = &self.instance {
            let is_instance = |held: &Parameter| held.name == instance.name;
            let side = if is_new && !inputs.iter().any(is_instance) { &mut outputs } else { &mut inputs };
            side.splice(..0, (!side.iter().any(is_instance)).then(|| instance.clone()));
        }
        let instance = self.instance.as_ref().map(|instance| instance.name.clone());
        Ok(Signature { name: entry.name.clone(), at: entry.key.at.clone(), inputs, outputs, instance })
    }

    fn responsibility(
        &mut self,
        signature: Signature,
        layers: &Layers<'_>,
        count: usize,
    ) -> Result<Responsibility> {
        let (mut scope, prefix) = (self.contract.scope.clone(), format!("{}.", signature.name));
        scope.shadow("actor", &signature.at)?;
        signature.inputs.iter().try_for_each(|input| scope.shadow(&input.name, &input.at).map(drop))?;
        let pre = self.rules(layers, "pre", BreachKind::Pre, &scope, &prefix)?;
        let mut lets = Vec::new();
        for Member { entry, .. } in layers.members("let")? {
            lets.push(Expr::template(&entry.value, &scope)?);
            scope.shadow(&entry.name, &entry.key.at)?;
        }
        signature.outputs.iter().try_for_each(|output| scope.shadow(&output.name, &output.at).map(drop))?;
        let effects = layers.each("effect").map(|node| self.effect(node, &scope)).try_collect()?;
        let post = self.rules(layers, "post", BreachKind::Post, &scope.clone().with_before(), &prefix)?;
        let fired = layers.each("fire").flat_map(Node::items);
        let fires = fired
            .map(|node| Ok(count + self.contract.fired.insert_full(node.text()?.into()).0))
            .collect::<Result<_>>()?;
        let mut meters = Vec::new();
        for (meter, key) in [(Meter::Stop, "stop"), (Meter::Start, "start"), (Meter::Measure, "measure")] {
            for Member { entry, .. } in layers.members(key)? {
                let (metric, _) = self.contract.metrics.insert_full(entry.name.clone());
                meters.push((meter, metric, Expr::template(&entry.value, &scope)?));
            }
        }
        Ok(Responsibility { signature, scope, pre, lets, effects, post, fires, meters, needs_actor: false })
    }

    fn effect(&self, node: &Node, scope: &Scope) -> Result<Effect> {
        let effect = Effect::read(node, scope)?;
        if let Some(target) = effect.targets().find(|target| target.variable() < self.contract.parameters) {
            let error = target.at().error("not-state", "a parameter cannot be set");
            return Err(error.with_help("move it under `variables`"));
        }
        Ok(effect)
    }

    /// A timer that is only started, or only stopped, would measure nothing and meet every goal.
    fn check_timers(&self) -> Result<()> {
        let meters = || self.contract.responsibilities.iter().flat_map(|duty| &duty.meters);
        for (meter, metric, key) in meters().filter(|(meter, ..)| *meter != Meter::Measure) {
            let (other, verb) =
                if *meter == Meter::Start { (Meter::Stop, "stop") } else { (Meter::Start, "start") };
            if !meters().any(|held| (held.0, held.1) == (other, *metric)) {
                let message = format!("nothing {verb}s the timer `{}`", self.contract.metrics[*metric]);
                let help = format!("name it under a `{verb}`");
                return Err(key.at().error("unpaired-timer", message).with_help(help));
            }
        }
        Ok(())
    }

    fn rules(
        &mut self,
        layers: &Layers<'_>,
        key: &'static str,
        kind: BreachKind,
        scope: &Scope,
        prefix: &str,
    ) -> Result<Vec<Rule>> {
        let clauses: Vec<Clause> =
            layers.each(key).map(|node| Clause::read_all(Some(node), scope)).flatten_ok().try_collect()?;
        let rules = (1..).zip(clauses).map(|(number, clause): (usize, _)| {
            let name = clause.name.as_deref().map_or_else(|| format!("{key}{number}"), str::to_owned);
            Rule { kind, tally: self.tally(format!("{prefix}{name}"), clause.test.at()), clause }
        });
        Ok(rules.collect())
    }

    /// The contract's scope with more variables.
    fn scope_with(&self, names: &[Arc<str>], at: &At) -> Result<Scope> {
        let mut scope = self.contract.scope.clone();
        scope.shadow_all(names, at).map(|_| scope)
    }

    /// The conditions under one of the contract's own keys, which see `names` too.
    fn own_rules(&mut self, key: &'static str, kind: BreachKind, names: &[Arc<str>]) -> Result<Vec<Rule>> {
        let Some(node) = self.layers.last(key) else { return Ok(Vec::new()) };
        self.rules(&self.layers.clone(), key, kind, &self.scope_with(names, &node.at)?, "")
    }

    /// Reads what is about all instances at once, and so cannot read the variables of one.
    fn read_summaries(&mut self) -> Result<()> {
        let metrics = self.contract.metrics.iter().cloned().collect_vec();
        self.contract.structure =
            self.own_rules("structure", BreachKind::Check, &["operations".into(), "bindings".into()])?;
        self.contract.goals = self.own_rules("goals", BreachKind::Check, &metrics)?;
        for Member { entry, .. } in self.layers.members("reports")? {
            let value = Expr::condition(&entry.value, &self.scope_with(&metrics, &entry.key.at)?)?;
            self.contract.reports.push((entry.name.clone(), value));
        }
        let Contract { structure, goals, reports, parameters, initial, .. } = &self.contract;
        let variables =
            (*parameters..initial.len()).fold(VarSet::default(), |set, index| set | VarSet::of(index));
        let tests = structure.iter().chain(goals).map(|rule| &rule.clause.test);
        let mut tests = tests.chain(reports.iter().map(|(_, value)| value));
        let Some(test) = tests.find(|test| test.reads().meets(variables)) else { return Ok(()) };
        let error =
            test.at().error("unbound-variable", "this reads a variable, but is about no one instance");
        Err(error.with_help("add the variable to a metric with `measure`"))
    }
}
