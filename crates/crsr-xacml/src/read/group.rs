//! Policy sets, policies, rules and references.

use std::sync::Arc;

use super::{Reader, policy_level};
use crate::combine::Algorithm;
use crate::diagnostic::{Diagnostic, Result};
use crate::load::{MAX_POLICY_DEPTH, Reference, too_deep};
use crate::model::{Body, Child, Dialect, Group, Level, NodeId, Rule};
use crate::source::Span;
use crate::xml::Element;

const IN_SET: [&str; 8] = [
    "Description",
    "Target",
    "Policy",
    "PolicySet",
    "PolicyIdReference",
    "PolicySetIdReference",
    "ObligationExpressions",
    "AdviceExpressions",
];
const IN_POLICY: [&str; 6] =
    ["Description", "Target", "Rule", "VariableDefinition", "ObligationExpressions", "AdviceExpressions"];
const IN_RULE: [&str; 5] =
    ["Description", "Target", "Condition", "ObligationExpressions", "AdviceExpressions"];

/// What no standard algorithm or decision depends on.
const PASSED_OVER: [&str; 5] = [
    "Description",
    "CombinerParameters",
    "RuleCombinerParameters",
    "PolicyCombinerParameters",
    "PolicySetCombinerParameters",
];

impl<'a> Reader<'a> {
    pub(super) fn document(&mut self, top: &Element<'a>) -> Result<NodeId> {
        let Some(level) = policy_level(&self.cursor, top) else {
            let (message, help) = match (top.name, self.cursor.namespace(top.prefix)) {
                ("Request" | "Response", _) => (
                    format!("this is a <{}>, not a policy", top.name),
                    "name the policy first, then the requests",
                ),
                (name @ ("Policy" | "PolicySet"), other) => (
                    format!("this <{name}> is not XACML: its namespace is {other}"),
                    "give a file whose xmlns is XACML's",
                ),
                (name, _) => (
                    format!("this is not an XACML policy: its root is <{name}>"),
                    "give a file whose root is <Policy> or <PolicySet>",
                ),
            };
            return Err(self.error(top, "not-a-policy", message, help));
        };
        let root = self.group(top, level)?;
        self.cursor.finish().map(|()| root)
    }

    fn group(&mut self, element: &Element<'a>, level: Level) -> Result<NodeId> {
        if self.cursor.depth() > MAX_POLICY_DEPTH {
            return Err(self.cursor.locate(too_deep(), element));
        }
        let outer = (self.dialect, self.declares_xpath_2);
        self.dialect = self.dialect_of(element)?;
        let id = self.open_group(element, level)?;
        self.scope.open(self.cursor.depth(), level);
        let mut children = Vec::new();
        while let Some(child) = self.cursor.child()? {
            let node = self.attempt(|reader| reader.member(&child, id, level))?.flatten();
            children.extend(node.map(|node| Child { node, span: self.span(&child) }));
        }
        self.close_group(element, id, children);
        (self.dialect, self.declares_xpath_2) = outer;
        Ok(id)
    }

    /// Adds the node before its children are read, so that nodes are in document order.
    fn open_group(&mut self, element: &Element<'a>, level: Level) -> Result<NodeId> {
        let [id_name, own, other] = match level {
            Level::Policy => ["PolicyId", "RuleCombiningAlgId", "PolicyCombiningAlgId"],
            Level::PolicySet => ["PolicySetId", "PolicyCombiningAlgId", "RuleCombiningAlgId"],
        };
        let [id, version, algorithm, misplaced, _] =
            self.attributes(element, [id_name, "Version", own, other, "MaxDelegationDepth"])?;
        let id = self.id(element, id_name, id);
        if version.is_none() && self.dialect == Dialect::V3 {
            let message = format!("{} {id} has no Version", element.name);
            self.warn(element, "missing-version", message, "add Version=\"1.0\"");
        }
        if misplaced.is_some() {
            let fate = if algorithm.is_some() { "ignored".to_owned() } else { format!("read as {own}") };
            let message = format!("{other} does not belong on a <{}>, and is {fate}", element.name);
            self.warn(element, "algorithm-id", message, format!("give only {own}"));
        }
        let algorithm = match self.cursor.required(element, own, algorithm.or(misplaced)) {
            Ok(algorithm) => self.algorithm(element, &algorithm, level),
            Err(missing) => {
                self.report(missing, element);
                Algorithm::FirstApplicable
            }
        };
        let version = version.filter(|version| !version.is_empty()).as_deref().unwrap_or("1.0").into();
        let group = Group { level, version, algorithm, children: Arc::default(), variables: Vec::new() };
        Ok(self.arena.add(id, self.dialect, Span::NONE, Body::Group(group)))
    }

    fn close_group(&mut self, element: &Element<'a>, id: NodeId, children: Vec<Child>) {
        let (span, variables) = (self.span(element), self.scope.close());
        let node = &mut self.arena.nodes[id.index()];
        node.span = span;
        if let Body::Group(group) = &mut node.body {
            (group.children, group.variables) = (children.into(), variables);
        }
        if node.target.span.is_none() {
            let message = format!("{node} has no Target, so it applies to every request");
            self.warn(element, "missing-target", message, "other engines may refuse it; add <Target/>");
        }
    }

    /// Reads an element of a policy or policy set, and gives its node if it is a child to combine.
    fn member(&mut self, element: &Element<'a>, parent: NodeId, level: Level) -> Result<Option<NodeId>> {
        match (element.name, level) {
            ("Rule", Level::Policy) => self.rule(element).map(Some),
            ("Policy", Level::PolicySet) => self.group(element, Level::Policy).map(Some),
            ("PolicySet", Level::PolicySet) => self.group(element, Level::PolicySet).map(Some),
            ("PolicyIdReference", Level::PolicySet) => self.reference(element, Level::Policy).map(Some),
            ("PolicySetIdReference", Level::PolicySet) => self.reference(element, Level::PolicySet).map(Some),
            ("VariableDefinition", Level::Policy) => self.definition(element).map(|()| None),
            (_, Level::Policy) => self.part(element, parent, "Policy", &IN_POLICY).map(|()| None),
            (_, Level::PolicySet) => self.part(element, parent, "PolicySet", &IN_SET).map(|()| None),
        }
    }

    /// Reads what rules, policies and policy sets can all hold.
    fn part(&mut self, element: &Element<'a>, owner: NodeId, name: &str, allowed: &[&str]) -> Result<()> {
        match element.name {
            "Target" if self.arena.nodes[owner.index()].target.span.is_none() => {
                // Set first, so that a Target with an error is not also reported as missing.
                self.arena.nodes[owner.index()].target.span = self.span(element);
                self.arena.nodes[owner.index()].target = self.target(element)?;
            }
            "Obligations" | "ObligationExpressions" | "AdviceExpressions" => {
                let more = self.directives(element)?;
                let directives = &mut self.arena.nodes[owner.index()].directives;
                directives.extend(more);
                directives.sort_by_key(|directive| directive.kind);
            }
            "Condition" if name != "Rule" => {
                let message = format!("only a <Rule> can have a <Condition>, not a <{name}>");
                return Err(self.error(element, "policy-condition", message, "move it into each rule"));
            }
            "PolicyIssuer" => {
                let message =
                    "the policy is taken as trusted: its issuer's authority is not checked".to_owned();
                let help = "an engine with the delegation profile may discard it";
                self.warn(element, "policy-issuer", message, help);
                self.cursor.skip()?;
            }
            "PolicyDefaults" | "PolicySetDefaults" => {
                self.cursor.skip()?;
                self.declares_xpath_2 =
                    self.cursor.source().text()[element.tag_end..self.cursor.position()].contains("xpath20");
            }
            other if PASSED_OVER.contains(&other) => self.cursor.skip()?,
            _ => return Err(self.unexpected(element, name, allowed)),
        }
        Ok(())
    }

    /// A rule with an error in it becomes a broken node, so that no lint judges what is left of it.
    fn rule(&mut self, element: &Element<'a>) -> Result<NodeId> {
        let errors = self.findings.errors;
        let [id, effect] = self.attributes(element, ["RuleId", "Effect"])?;
        let (id, effect) = (self.id(element, "RuleId", id), self.effect(element, "Effect", effect)?);
        let mut rule = Rule { effect, condition: None, condition_span: Span::NONE };
        let id = self.arena.add(id, self.dialect, Span::NONE, Body::Rule(rule.clone()));
        while let Some(child) = self.cursor.child()? {
            if child.name == "Condition" && rule.condition_span.is_none() {
                rule.condition = self.attempt(|reader| reader.condition(&child))?.flatten();
                rule.condition_span = self.span(&child);
            } else {
                self.attempt(|reader| reader.part(&child, id, "Rule", &IN_RULE))?;
            }
        }
        let cause = self.findings.list.last().filter(|_| self.findings.errors > errors);
        let (span, body) =
            (self.span(element), cause.map_or(Body::Rule(rule), |cause| Body::Broken(cause.clone())));
        let node = &mut self.arena.nodes[id.index()];
        (node.span, node.body) = (span, body);
        Ok(id)
    }

    fn reference(&mut self, element: &Element<'a>, level: Level) -> Result<NodeId> {
        let constraints = self.attributes(element, ["Version", "EarliestVersion", "LatestVersion"])?;
        let [version, earliest, latest] = constraints.map(|pattern| pattern.map(String::from));
        let id: Arc<str> = self.cursor.text()?.trim_ascii().into();
        let unlinked = Body::Broken(Diagnostic::error("unresolved-reference", String::new()));
        let node = self.arena.add(id.clone(), self.dialect, self.span(element), unlinked);
        self.arena.references.insert(node, Reference { level, id, version, earliest, latest });
        Ok(node)
    }
}
