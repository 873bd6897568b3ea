//! Proves that every request with certain attributes gets an expected decision, or finds one that does not.
//!
//! The goal is "the request has those attributes, and the decision is unexpected". If no request
//! makes it true, the property is proved. A request that does is decided by the PDP before it is shown.

use std::sync::Arc;

use crsr_circuit::{Atom, Circuit, Lit, Test, Wiring};
use crsr_solve::{Answer, Settings, Solver};
use crsr_xacml::combine::Verdict;
use crsr_xacml::function::Function;
use crsr_xacml::model::{Attribute, AttributeUse, Dialect, Expr, ExprKind, NodeId};
use crsr_xacml::suite::Bags;
use crsr_xacml::{Decision, Outcome, Pdp, Request, Result};

use crate::expr::Env;
use crate::request::RequestForm;
use crate::suite::Expected;

/// A set of requests, with the decisions that they must get.
#[derive(Clone, Debug)]
pub(crate) struct Property {
    bags: Vec<Bag>,
    pub expected: Expected,
}

#[derive(Clone, Debug)]
struct Bag {
    attribute: Arc<Attribute>,
    values: Arc<[crsr_xacml::Value]>,
    /// Whether it may hold other values too.
    is_open: bool,
}

pub(super) enum Proof {
    Proved,
    Refuted(Request, Outcome),
    Undecided(String),
}

/// The wire that is true where `verdict` is not expected.
pub(crate) fn unexpected(circuit: &mut Circuit, verdict: Verdict<Lit>, expected: Expected) -> Lit {
    let unexpected = Decision::ALL.into_iter().filter(|&decision| !expected.allows(decision));
    let wires: Vec<Lit> = unexpected.map(|decision| circuit.is_decision(verdict, decision)).collect();
    circuit.any(&wires)
}

impl Property {
    pub(super) fn new(form: &RequestForm, policy: usize, env: Env<'_>, expected: Expected) -> Result<Self> {
        let mut bags = Vec::new();
        for field in form.fields() {
            let mut stated = Bags::default();
            field.add(policy, &*field.value.evaluate(env)?, &mut stated)?;
            let bag = |(attribute, values): (&Attribute, &[_])| Bag {
                attribute: Arc::new(attribute.clone()),
                values: values.into(),
                is_open: field.is_open,
            };
            bags.extend(stated.iter().map(bag));
        }
        Ok(Self { bags, expected })
    }

    /// The wire that is true of the requests that it covers.
    pub fn covers(&self, circuit: &mut Circuit) -> Lit {
        let wires: Vec<Lit> = self.bags.iter().flat_map(|bag| bag.wires(circuit)).collect();
        circuit.all(&wires)
    }

    /// Each proof has its own solver, so that no counterexample depends on the order of the threads.
    pub(super) fn prove(&self, pdp: &Pdp, settings: &Settings) -> Result<Proof> {
        pdp.policy().require_whole()?;
        let mut circuit = Circuit::default();
        let verdict = Wiring::new(&mut circuit, pdp.policy()).verdict(NodeId::ROOT);
        let (covered, unexpected) =
            (self.covers(&mut circuit), unexpected(&mut circuit, verdict, self.expected));
        let mut solver = Solver::new(&[pdp.policy()], settings);
        Ok(match solver.solve_all(&circuit, &[covered, unexpected]) {
            Answer::Impossible if solver.solve(&circuit, covered) == Answer::Impossible => {
                Proof::Undecided("no request can have these attributes, so the claim says nothing".to_owned())
            }
            Answer::Impossible => Proof::Proved,
            Answer::Undecided(reason) => Proof::Undecided(reason.to_string()),
            Answer::Witness(request) => match pdp.decide(&request) {
                outcome if self.expected.allows(outcome.decision) => {
                    Proof::Undecided("the PDP did not confirm the solver's request".to_owned())
                }
                outcome => Proof::Refuted(request, outcome),
            },
        })
    }
}

impl Bag {
    fn wires(&self, circuit: &mut Circuit) -> Vec<Lit> {
        let Self { attribute, values, is_open } = self;
        let has = |circuit: &mut Circuit, test| circuit.input(Atom::Any(attribute.clone(), test));
        let mut wires: Vec<Lit> =
            values.iter().map(|value| has(circuit, Test::Equal(value.clone()))).collect();
        // A test of known values is settled by trying it, even one that the solver cannot see through.
        wires.extend(circuit.atoms().filter_map(|(atom, wire)| match atom {
            Atom::Any(read, test) if read == attribute => {
                let passes = values.iter().any(|value| test.passes(value));
                (passes || !is_open).then(|| wire.negated_if(!passes))
            }
            Atom::AtLeast(read, size) if read == attribute && !is_open => {
                Some(wire.negated_if(values.len() < *size))
            }
            _ => None,
        }));
        match values.len() {
            _ if *is_open => return wires,
            0 => wires.push(!circuit.present(attribute)),
            1 => wires.push(circuit.input(Atom::Single(attribute.clone()))),
            _ => {
                wires.extend([
                    !has(circuit, Test::NoneOf(values.clone())),
                    !circuit.input(Atom::Single(attribute.clone())),
                ]);
                wires.extend(self.size_wire(circuit));
            }
        }
        wires
            .extend(attribute.selector.as_ref().map(|_| !circuit.input(Atom::Unreadable(attribute.clone()))));
        wires
    }

    /// That no value is repeated, if the policy could tell: only by counting them.
    fn size_wire(&self, circuit: &mut Circuit) -> Option<Lit> {
        let size = Function::by_name(&format!("{}-bag-size", self.attribute.data_type), Dialect::V3)?;
        let counts = |part: &Expr| matches!(&part.kind, ExprKind::Apply(function, _) if *function == size);
        let is_counted =
            circuit.atoms().flat_map(|(atom, _)| atom.expressions()).flat_map(Expr::parts).any(counts);
        let bag =
            ExprKind::Attribute(AttributeUse { attribute: self.attribute.clone(), must_be_present: false });
        let count = ExprKind::Value(crsr_xacml::Value::Integer(self.values.len() as i128));
        let equal = Function::by_name("integer-equal", Dialect::V3).filter(|_| is_counted)?;
        Some(circuit.truth(&Expr::apply(equal, [Expr::apply(size, [bag.into()]), count.into()])).surely)
    }
}
