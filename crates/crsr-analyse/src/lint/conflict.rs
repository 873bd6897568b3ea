//! Elements that apply to the same request, where nothing says that this was meant.
//!
//! Most overlaps are how policies are written: an algorithm that names the winning effect, an exception
//! before its general rule, a Deny placed first, a default at the end. Two kinds are left. Both are
//! looked for among requests with one value an attribute, since with several almost everything overlaps.

use crsr_circuit::{Atom, Lit};
use crsr_solve::Settled;
use crsr_xacml::combine::Algorithm;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Effect, Group, NodeId};
use crsr_xacml::{Decision, Request};
use itertools::Itertools;

use super::{Linter, example, is_catch_all};
use crate::Element;
use crate::element::decide_with_path;

/// How many exceptions to one Deny rule are passed over in search of a conflict.
const MAX_EXCEPTIONS: usize = 8;

impl Linter<'_> {
    pub(super) fn conflicts(&mut self) {
        let plain = self.single_valued();
        let mut overtaken = Vec::new();
        for (id, group) in self.policy.nodes().filter_map(|(id, node)| Some((id, node.group()?))) {
            match group.algorithm {
                Algorithm::FirstApplicable => overtaken.extend(self.overtaken_denials(id, group, plain)),
                Algorithm::OnlyOneApplicable => self.overlapping_targets(id, group, plain),
                _ => {}
            }
        }
        // A question about the whole policy takes a pass over it, so all the rules' are asked together.
        for _ in 0..MAX_EXCEPTIONS {
            let goals = overtaken.iter().map(|&(_, goal)| goal).collect_vec();
            let Settled { requests, answers } = self.settle(&goals, true);
            let rest = overtaken.into_iter().zip(answers).filter_map(|((rule, goal), answer)| {
                let exception = self.conflict(rule, &requests[answer.witness()?])?;
                Some((rule, self.circuit.and(goal, !exception)))
            });
            overtaken = rest.collect();
            if overtaken.is_empty() {
                break;
            }
        }
    }

    fn single_valued(&mut self) -> Lit {
        let mut wires = Vec::new();
        for attribute in self.policy.attributes() {
            let (present, single) =
                (self.circuit.present(&attribute), self.circuit.input(Atom::Single(attribute)));
            wires.push(self.circuit.or(!present, single));
        }
        self.circuit.all(&wires)
    }

    /// For each Deny rule of a first-applicable policy: where it applies, yet an earlier Permit decides.
    fn overtaken_denials(&mut self, id: NodeId, group: &Group, plain: Lit) -> Vec<(NodeId, Lit)> {
        let is_denial = |child: &NodeId| {
            let node = self.policy.node(*child);
            node.rule().is_some_and(|rule| rule.effect == Effect::Deny)
                && !is_catch_all(node)
                && !self.is_idle[child.index()]
        };
        let denials: Vec<NodeId> = group.children.iter().map(|child| child.node).filter(is_denial).collect();
        let question = |rule| {
            let goal = self.circuit.all(&[
                plain,
                self.wiring.decides(id, Effect::Permit),
                self.wiring.verdict(rule).deny,
            ]);
            (rule, goal)
        };
        denials.into_iter().map(question).collect()
    }

    /// Reports the Permit that overtakes `denial` on `request`. If it is only an exception to that, gives where it applies.
    fn conflict(&mut self, denial: NodeId, request: &Request) -> Option<Lit> {
        let (node, own) = (self.policy.node(denial), self.wiring.verdict(denial));
        let permission = self.permitting_sibling(denial, request)?;
        let permits = self.wiring.verdict(permission).permit;
        if self.solve(&[self.scopes[denial.index()], permits, !own.deny, !own.fails_deny]).witness().is_none()
        {
            return Some(permits);
        }
        let winner = Element::of(self.policy, permission);
        let message = format!(
            "{node} conflicts with {winner}, which permits part of what it denies only by coming first"
        );
        let help =
            "put the Deny first or use deny-overrides; if the Permit should win, narrow the Deny to say so";
        self.report(node.span, "conflict", message, help.to_owned() + &example(request));
        None
    }

    fn permitting_sibling(&self, rule: NodeId, request: &Request) -> Option<NodeId> {
        let (outcome, path) = decide_with_path(&self.pdp, &[], request);
        let is_sibling = |&other: &NodeId| self.policy.parent(other) == self.policy.parent(rule);
        path.last().copied().filter(|last| outcome.decision == Decision::Permit && is_sibling(last))
    }

    /// Under only-one-applicable, two targets that match one request make it Indeterminate.
    fn overlapping_targets(&mut self, id: NodeId, group: &Group, plain: Lit) {
        let two = self.wiring.several(&mut self.circuit, id, |_, child| self.wiring.target(child).surely);
        let entered = [plain, self.wiring.reached(id), self.wiring.target(id).surely, two];
        let Some(request) = self.solve(&entered).witness() else { return };
        let context = crsr_xacml::eval::Context::new(&request, self.pdp.environment());
        let mut matching = group.children.iter().filter(|child| {
            let node = self.policy.node(child.node);
            context.target(&node.target, node.dialect) == Ok(true)
        });
        let Some((first, second)) = matching.next().zip(matching.next()) else { return };
        let (own, other) = (self.policy.node(second.node), Element::of(self.policy, first.node));
        let message = format!(
            "{own} conflicts with {other}: both targets match, which only-one-applicable makes Indeterminate"
        );
        let help = "make the targets exclude each other, or choose another combining algorithm".to_owned();
        self.report(second.span, "conflict", message, help + &example(&request));
    }
}
