//! A Deny that turns into a Permit when the request leaves out an attribute.
//!
//! The question is about two requests. It becomes one about a single request by copying the wire for
//! Permit with that attribute's atoms fixed at what they are when it is absent.

use std::sync::Arc;

use crsr_circuit::{Cofactors, Lit};
use crsr_solve::Settled;
use crsr_xacml::eval::Context;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Attribute, NodeId};
use crsr_xacml::request::RequestAttribute;
use crsr_xacml::{AttributeName, Decision, Request};
use foldhash::HashMap;
use itertools::Itertools;

use super::{Linter, example};
use crate::element::decide_with_path;

impl Linter<'_> {
    /// At most one finding for each attribute.
    pub(super) fn omissions(&mut self) {
        let root = self.wiring.verdict(NodeId::ROOT);
        if root.deny == Lit::FALSE || root.permit == Lit::FALSE {
            return;
        }
        let (attributes, permit) = (self.policy.attributes(), Cofactors::new(&self.circuit, root.permit));
        let mut when_absent = self.facts_when_absent(&permit);
        let optional =
            attributes.iter().filter(|one| !one.is_clock()).unique_by(|one| &one.name).collect_vec();
        let goal = |attribute: &&Arc<Attribute>| {
            let permitted =
                permit.given(&mut self.circuit, when_absent.remove(&attribute.name).unwrap_or_default());
            self.circuit.and(root.deny, permitted)
        };
        let goals = optional.iter().map(goal).collect_vec();
        let Settled { requests, answers } = self.settle(&goals, false);
        let selectors = attributes.iter().filter(|attribute| attribute.selector.is_some()).collect_vec();
        for (attribute, answer) in optional.into_iter().zip(answers) {
            answer
                .witness()
                .into_iter()
                .for_each(|found| self.omission(attribute, &selectors, &requests[found]));
        }
    }

    /// For each name, what the atoms that read it come to without it. For a whole expression that also reads
    /// other attributes that is a guess, so a finding may be missed; the PDP keeps a wrong one from being made.
    fn facts_when_absent(&self, permit: &Cofactors) -> HashMap<AttributeName, Vec<Lit>> {
        let (mut facts, empty) = (HashMap::<_, Vec<_>>::default(), Request::default());
        let context = Context::new(&empty, self.pdp.environment());
        for (atom, wire) in permit.atoms().iter().map(|&(atom, wire)| (self.circuit.atom(atom), wire)) {
            for read in atom.attributes() {
                facts.entry(read.name.clone()).or_default().push(wire.negated_if(!atom.holds(&context)));
            }
        }
        facts
    }

    /// `request` without the attributes called `name`. Its content is made anew from what `selectors` find.
    fn leaving_out(
        &self,
        name: &AttributeName,
        selectors: &[&Arc<Attribute>],
        request: &Request,
    ) -> Option<Request> {
        let context = Context::new(request, self.pdp.environment());
        let kept = selectors.iter().filter(|selector| selector.name != *name);
        let bags =
            kept.filter_map(|selector| Some((&***selector, context.bag(selector).ok()?))).collect_vec();
        let mut shorter = Request::from_bags(
            bags.iter().filter(|(_, bag)| !bag.is_empty()).map(|(one, bag)| (*one, &**bag)),
        )?;
        let is_new = |held: &&RequestAttribute| {
            held.name != *name && shorter.attributes.iter().all(|own| own.name != held.name)
        };
        let designated = request.attributes.iter().filter(is_new).cloned().collect_vec();
        shorter.attributes.extend(designated);
        Some(shorter)
    }

    fn omission(&mut self, attribute: &Attribute, selectors: &[&Arc<Attribute>], request: &Request) {
        let shorter = self.leaving_out(&attribute.name, selectors, request);
        let Some(shorter) = shorter.filter(|shorter| self.settings.domain.admits(shorter)) else { return };
        let [(denied, denying), (permitted, permitting)] =
            [request, &shorter].map(|request| decide_with_path(&self.pdp, &[], request));
        let (Decision::Deny, Decision::Permit, Some(&denier)) =
            (denied.decision, permitted.decision, denying.last())
        else {
            return;
        };
        let reading = |&id: &NodeId| {
            let mut required = None;
            self.policy.node(id).visit_attributes(&mut |used| {
                required =
                    required.or((used.attribute.name == attribute.name).then_some(used.must_be_present));
            });
            Some((id, required?))
        };
        let (id, is_required) =
            denying.iter().rev().chain(permitting.iter().rev()).find_map(reading).unwrap_or((denier, false));
        let message = format!(
            "a Deny from {} turns into a Permit when {attribute} is left out",
            self.policy.node(denier)
        );
        let help = match is_required {
            true => {
                "its absence is an error that a combining algorithm passes over; use deny-overrides, or deny when it is absent"
            }
            false => {
                "set MustBePresent=\"true\" on it, or deny when it is absent; if every request has it, say so with --domain"
            }
        };
        self.report(
            self.policy.node(id).span,
            "vanishing-deny",
            message,
            help.to_owned() + &example(request),
        );
    }
}
