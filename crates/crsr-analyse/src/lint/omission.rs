//! A Deny that turns into a Permit when the request leaves out an attribute.
//!
//! The question is about two requests. It becomes one about a single request by copying the wire for
//! Permit with that attribute's atoms fixed at what they are when it is absent.

use std::sync::Arc;

use crsr_circuit::{Atom, Gate, Lit};
use crsr_xacml::eval::Context;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Attribute, NodeId};
use crsr_xacml::{AttributeName, Decision, Request};
use foldhash::HashSet;

use super::{Linter, example};
use crate::element::decide_with_path;

impl Linter<'_> {
    /// At most one finding for each attribute.
    pub(super) fn omissions(&mut self) {
        let root = self.wiring.verdict(NodeId::ROOT);
        if root.deny == Lit::FALSE || root.permit == Lit::FALSE {
            return;
        }
        let (attributes, cone) = (self.policy.attributes(), self.circuit.cone([root.permit]));
        let mut seen = HashSet::default();
        for attribute in
            attributes.iter().filter(|attribute| !attribute.is_clock() && seen.insert(&attribute.name))
        {
            let permitted = self.when_absent(root.permit, &cone, &attribute.name);
            if let Some(request) = self.solve(&[root.deny, permitted]).witness() {
                self.omission(attribute, &attributes, &request);
            }
        }
    }

    /// `wire`, whose gates `cone` marks, for the request without the attributes called `name`.
    fn when_absent(&mut self, wire: Lit, cone: &[bool], name: &AttributeName) -> Lit {
        let mut copies: Vec<Lit> = (0..cone.len()).map(Lit::of_gate).collect();
        let copy = |copies: &[Lit], wire: Lit| copies[wire.gate()].negated_if(wire.is_negated());
        for index in (0..cone.len()).filter(|&index| cone[index]) {
            copies[index] = match self.circuit.gate(index) {
                Gate::False => Lit::FALSE,
                Gate::Input(atom) => {
                    self.value_when_absent(self.circuit.atom(atom), name).map_or(copies[index], Lit::from)
                }
                Gate::Select(a, b, c) => {
                    self.circuit.select(copy(&copies, a), copy(&copies, b), copy(&copies, c))
                }
            };
        }
        copy(&copies, wire)
    }

    /// None if the atom does not read `name`. For a whole expression that also reads other attributes
    /// it is a guess, so a finding may be missed; the PDP keeps a wrong one from being made.
    fn value_when_absent(&self, atom: &Atom, name: &AttributeName) -> Option<bool> {
        let reads = atom.attributes().iter().any(|read| read.name == *name);
        reads.then(|| atom.holds(&Context::new(&Request::default(), self.pdp.environment())))
    }

    /// `request` with only the attributes that the policy reads, but for those called `name`.
    fn leaving_out(
        &self,
        name: &AttributeName,
        attributes: &[Arc<Attribute>],
        request: &Request,
    ) -> Option<Request> {
        let context = Context::new(request, self.pdp.environment());
        let kept = attributes.iter().filter(|attribute| attribute.name != *name);
        let bags: Vec<_> =
            kept.filter_map(|attribute| Some((attribute, context.bag(attribute).ok()?))).collect();
        Request::from_bags(
            bags.iter().filter(|(_, bag)| !bag.is_empty()).map(|(attribute, bag)| (&***attribute, &**bag)),
        )
    }

    fn omission(&mut self, attribute: &Attribute, attributes: &[Arc<Attribute>], request: &Request) {
        let shorter = self.leaving_out(&attribute.name, attributes, request);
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
