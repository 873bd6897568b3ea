//! Rules, policies, obligations and advice that make no difference to any response.

use crsr_circuit::{Faults, Lit};
use crsr_solve::Answer;
use crsr_xacml::edit::{Change, Edit};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Effect, NodeId};
use crsr_xacml::response::Compare;
use crsr_xacml::{Decision, Request, Value};

use super::{Linter, example, is_catch_all};
use crate::Element;
use crate::element::decide_with_path;

/// The most elements named as deciding in a rule's place.
const MAX_NAMED: usize = 3;

/// Saying why a rule is idle takes time in proportion to the policy, so it is said for no more rules
/// than this number divided by that of the elements.
const MAX_EXPLAINED: usize = 100_000;

/// A rule whose effect changes no response.
struct Suspect {
    id: NodeId,
    effect: Effect,
    /// Where the response changes without it. That may be somewhere, as it can also fail.
    missed: Lit,
}

/// An element that decides a request to which a rule applies.
struct Usurper {
    id: NodeId,
    decision: Decision,
    request: Request,
}

/// The edit after which a rule never applies, and never fails in its condition.
fn without(rule: NodeId) -> [Edit; 2] {
    let never = Change::SetCondition(Some(Box::new(Value::Boolean(false).into())));
    [Edit::Node(rule, Change::SetTarget(Box::new(crsr_xacml::model::Target::ANY))), Edit::Node(rule, never)]
}

impl Linter<'_> {
    pub(super) fn idle_elements(&mut self) {
        self.idle_groups();
        // A last Deny is a safety net, and is meant to catch nothing.
        let is_net = |node, effect| effect == Effect::Deny && is_catch_all(node);
        let rules = self
            .policy
            .rules()
            .filter(|(id, node, rule)| !self.is_idle[id.index()] && !is_net(node, rule.effect));
        let mut open: Vec<_> = rules
            .map(|(id, _, rule)| (Suspect { id, effect: rule.effect, missed: Lit::FALSE }, Lit::FALSE))
            .collect();
        // Most rules are seen to matter by the decision alone, which takes far fewer gates.
        let response = self.policy.directives().next().map(|_| Compare::Response);
        for compare in std::iter::once(Compare::Decision).chain(response) {
            let mut faults = Faults::new(self.wiring, compare);
            for (Suspect { id, effect, missed }, matters) in &mut open {
                *missed = faults.difference(&mut self.circuit, &without(*id)).any(&mut self.circuit);
                *matters = self.circuit.and(self.wiring.decides(*id, *effect), *missed);
            }
            let goals: Vec<Lit> = open.iter().map(|&(_, goal)| goal).collect();
            let mut hinted = self.solver.among(&self.circuit, &goals, &self.hints).answers.into_iter();
            open.retain(|_| !matches!(hinted.next(), Some(Answer::Witness(_))));
        }
        let (mut questions, mut needed) = (Vec::new(), foldhash::HashSet::default());
        for question in open {
            match self.preempted(&question.0) {
                Some(earlier) => _ = needed.insert(earlier),
                None => questions.push(question),
            }
        }
        // Of two rules that repeat each other only the later is reported, since one must stay.
        questions.retain(|(suspect, _)| !needed.contains(&suspect.id));
        let suspects = self.impossible_among(questions);
        let (explained, others) =
            suspects.split_at(suspects.len().min(MAX_EXPLAINED / self.policy.nodes().len() + 1));
        explained.iter().for_each(|suspect| self.idle_rule(suspect));
        for Suspect { id, effect, .. } in others {
            let node = self.policy.node(*id);
            self.is_idle[id.index()] = true;
            let message = format!("{node} has no effect: no response depends on its {effect}");
            self.report(
                node.span,
                "idle-rule",
                message,
                "correct the findings before it, and check again to learn why",
            );
        }
    }

    /// Reports the outermost policies and sets that no request enters, and nothing inside them.
    fn idle_groups(&mut self) {
        let groups = self.policy.nodes().filter(|(_, node)| node.group().is_some());
        let entered =
            |(id, _)| (id, self.circuit.and(self.scopes[NodeId::index(id)], self.wiring.target(id).surely));
        let questions = groups.map(entered).collect();
        let closed = self.impossible_among(questions);
        closed.iter().for_each(|id| self.is_idle[id.index()] = true);
        let policy = self.policy;
        let is_inside = |is_idle: &[bool], id: NodeId| {
            id != NodeId::ROOT && policy.uses()[id.index()].iter().all(|(parent, _)| is_idle[parent.index()])
        };
        for id in closed {
            if !is_inside(&self.is_idle, id) {
                self.out_of_reach(id, self.wiring.target(id).surely);
            }
        }
        for (id, ..) in policy.rules() {
            self.is_idle[id.index()] = is_inside(&self.is_idle, id);
        }
    }

    /// Reports a node that `applies` to no request that the targets above it let through.
    fn out_of_reach(&mut self, id: NodeId, applies: Lit) {
        let node = self.policy.node(id);
        if !self.is_impossible(&[applies]) {
            let message =
                format!("{node} is unreachable: no request matches both it and the targets around it");
            return self.report(
                node.span,
                "unreachable",
                message,
                "move it, or correct whichever target is wrong",
            );
        }
        let cause = match node.condition() {
            Some(_) if self.is_impossible(&[self.wiring.condition(id).surely]) => {
                "its condition is never true"
            }
            Some(_) if !self.is_impossible(&[self.wiring.target(id).surely]) => {
                "its target and its condition exclude each other"
            }
            _ => "no request matches its target",
        };
        let fails = [
            self.wiring.verdict(id).fails(&mut self.circuit),
            self.wiring.target(id).fails(&mut self.circuit),
        ];
        let fails = self.circuit.any(&fails);
        let help = format!(
            "look for `and` where `or` was meant, or a bound the wrong way round; {}",
            self.removal(fails)
        );
        self.report(node.span, "never-applies", format!("{node} can never apply: {cause}"), help);
    }

    /// The advice to remove an idle element, which may still matter where it `fails`.
    fn removal(&mut self, fails: Lit) -> &'static str {
        match self.is_impossible(&[fails]) {
            true => "else remove it",
            false => "its errors may still keep requests out, so run `crsr diff` if you remove it",
        }
    }

    /// Reports a rule if one earlier sibling, which it gives, ends the evaluation wherever it applies or
    /// fails. That is the usual way to be idle, and its proof is about two rules, however large the policy is.
    fn preempted(&mut self, suspect: &Suspect) -> Option<NodeId> {
        let (policy, own) = (self.policy, self.wiring.verdict(suspect.id));
        let &[(parent, position)] = &policy.uses()[suspect.id.index()][..] else { return None };
        let in_scope = self.circuit.and(self.scopes[suspect.id.index()], own.gives(suspect.effect));
        let request = self.solver.solve(&self.circuit, in_scope).witness()?;
        let (outcome, path) = decide_with_path(&self.pdp, &[], &request);
        let is_earlier = |id: &NodeId| {
            policy.uses()[id.index()].iter().any(|&(above, at)| above == parent && at < position)
        };
        let (id, algorithm) =
            (path.last().copied().filter(is_earlier)?, policy.node(parent).group()?.algorithm);
        let state = algorithm.lift(&mut self.circuit, self.wiring.verdict(id), self.wiring.target(id));
        let escapes = [own.applies(&mut self.circuit), !algorithm.is_final(&mut self.circuit, state)];
        let usurper = Usurper { id, decision: outcome.decision, request };
        (self.solver.solve_all(&self.circuit, &escapes) == Answer::Impossible).then(|| {
            self.usurped(&Suspect { missed: Lit::FALSE, ..*suspect }, &[usurper], true, true);
            id
        })
    }

    fn idle_rule(&mut self, suspect: &Suspect) {
        let Suspect { id, effect, .. } = *suspect;
        let applies = self.circuit.and(self.wiring.target(id).surely, self.wiring.condition(id).surely);
        let in_scope = self.circuit.and(self.scopes[id.index()], applies);
        if self.is_impossible(&[in_scope]) {
            self.is_idle[id.index()] = true;
            return self.out_of_reach(id, applies);
        }
        let (usurpers, are_all) = self.usurpers(id, in_scope);
        let never_decides = self.is_impossible(&[self.wiring.decides(id, effect)]);
        self.usurped(suspect, &usurpers, are_all, never_decides);
    }

    /// Reports a rule that applies, but whose work `usurpers` do.
    fn usurped(
        &mut self,
        &Suspect { id, effect, missed }: &Suspect,
        usurpers: &[Usurper],
        are_all: bool,
        never_decides: bool,
    ) {
        let node = self.policy.node(id);
        let mut names: Vec<_> =
            usurpers.iter().map(|other| Element::of(self.policy, other.id).to_string()).collect();
        names.extend((!are_all).then(|| "another element".to_owned()));
        let names = names.join(" or ");
        let opponent = usurpers.iter().find(|other| other.decision != effect.into());
        let shown = opponent.or(usurpers.first()).map(|other| example(&other.request)).unwrap_or_default();
        let (code, message, help) = match opponent {
            Some(_) if never_decides => (
                "shadowed-rule",
                format!("{node} is shadowed: whenever it applies, {names} decides instead"),
                format!(
                    "move it up, narrow what shadows it, or change the combining algorithm; {}",
                    self.removal(missed)
                ),
            ),
            _ if self.is_impossible(&[missed]) => (
                "redundant-rule",
                format!("{node} is redundant: without it, {names} gives the same response"),
                "remove it, unless it was meant to say something else".to_owned(),
            ),
            _ if never_decides => (
                "shadowed-rule",
                format!("{node} is shadowed: whenever it applies, {names} has already decided"),
                format!("move it up; {}", self.removal(missed)),
            ),
            _ => return,
        };
        self.is_idle[id.index()] = never_decides;
        self.report(node.span, code, message, help + &shown);
    }

    /// What decides the requests `covered` when `rule` is gone, and whether those are all of it.
    ///
    /// Requests that end in an error are left aside, unless there are no others.
    fn usurpers(&mut self, rule: NodeId, covered: Lit) -> (Vec<Usurper>, bool) {
        let fails = self.wiring.verdict(NodeId::ROOT).fails(&mut self.circuit);
        let mut goals = vec![covered];
        goals.extend((!self.is_impossible(&[covered, !fails])).then_some(!fails));
        let (base, mut found) = (goals.clone(), Vec::<Usurper>::new());
        while let Some(request) = self.solve(&goals).witness() {
            let (outcome, path) = decide_with_path(&self.pdp, &without(rule), &request);
            let is_new = |id: &&NodeId| found.len() < MAX_NAMED && found.iter().all(|other| other.id != **id);
            let Some(&id) = path.last().filter(is_new) else { return (found, false) };
            let gives = self.circuit.is_decision(self.wiring.verdict(id), outcome.decision);
            let gives = self.circuit.and(self.scopes[id.index()], gives);
            let usurper = Usurper { id, decision: outcome.decision, request };
            if self.is_impossible(&[&base[..], &[!gives]].concat()) {
                return (vec![usurper], true);
            }
            goals.push(!gives);
            found.push(usurper);
        }
        let are_all = !found.is_empty() && self.is_impossible(&goals);
        (found, are_all)
    }

    pub(super) fn idle_directives(&mut self) {
        let live = self.policy.nodes().filter(|(id, _)| !self.is_idle[id.index()]);
        let directives =
            live.flat_map(|(id, node)| node.directives.iter().map(move |directive| (id, node, directive)));
        let questions =
            directives.map(|(id, node, own)| ((node, own), self.wiring.decides(id, own.effect))).collect();
        for (node, directive) in self.impossible_among(questions) {
            let (kind, id, effect) = (directive.kind, &directive.id, directive.effect);
            let message = format!(
                "the {kind} {id} can never be returned: {node} never passes {effect} up to the response"
            );
            let help =
                format!("give it the effect {}, or move it to an element that can decide {effect}", !effect);
            self.report(directive.span, "never-returned", message, help);
        }
    }
}
