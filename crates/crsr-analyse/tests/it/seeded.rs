//! Seeds faults in a policy and sees what `repair` makes of them. The benchmark uses this file too.

use std::time::{Duration, Instant};

use crsr_analyse::diff::{self, Found};
use crsr_analyse::repair::repair;
use crsr_mutate::{Family, Mutant, Mutants, Operator, Options};
use crsr_xacml::edit::{self, Edit, Piece};
use crsr_xacml::model::{Node, NodeId};
use crsr_xacml::response::Case;
use crsr_xacml::{Loader, Pdp, Policy};
use rand::prelude::*;

/// `policy` with `edits` written into its text.
pub fn edited(policy: &Policy, edits: &[Edit]) -> Policy {
    crsr_testkit::reloaded(policy, crsr_mutate::xml::apply(policy, edits))
}

/// The mutants that are one fault each: those of the `crsr` family are several.
pub fn single_faults(policy: &Policy) -> Mutants {
    let operators = Family::Classic.operators().chain(Family::Element.operators()).collect();
    Mutants::generate(policy, &Options { operators, ..Options::default() }).expect("it mutates")
}

/// A correct policy with the suite generated from it.
pub struct Subject {
    policy: Policy,
    cases: Vec<Case>,
}

/// What became of one faulty policy.
pub struct Attempt {
    pub operators: Vec<Operator>,
    pub is_repaired: bool,
    /// Whether the patched policy was proved equal to the original.
    pub is_equivalent: bool,
    /// For one fault in a rule that is still there, whether that rule is the first suspect.
    pub is_first: Option<bool>,
    #[allow(dead_code, reason = "only the benchmark reads it")]
    pub time: Duration,
}

impl Subject {
    pub fn new(policy: Policy) -> Self {
        let mutants = Mutants::generate(&policy, &Options::default()).expect("it mutates");
        let suite =
            crsr_generate::generate(&policy, &mutants, &[], &Default::default()).expect("it gets a suite");
        Self { cases: suite.tests.iter().map(crsr_generate::Test::case).collect(), policy }
    }

    /// A mutant of `policy`, drawn uniformly from those that fail a test that `policy` passes.
    fn fault(&self, policy: &Policy, rng: &mut impl Rng) -> Option<Mutant> {
        let (pdp, mut mutants) = (Pdp::new(policy), single_faults(policy).to_vec());
        let passes = |case: &Case, edits| {
            case.expected.iter().all(|it| it.is_met_by(&pdp.decide_edited(edits, &case.request)))
        };
        let passing: Vec<&Case> = self.cases.iter().filter(|case| passes(case, &[])).collect();
        mutants.shuffle(rng);
        mutants.iter().find(|mutant| passing.iter().any(|case| !passes(case, mutant.edits()))).cloned()
    }

    /// Seeds `count` faults, one after the other, and repairs them. None if no fault fails a test.
    pub fn attempt(&self, count: usize, rng: &mut impl Rng) -> Option<Attempt> {
        let (mut faulty, mut faults) = (self.policy.clone(), Vec::new());
        for _ in 0..count {
            faults.push(self.fault(&faulty, rng)?);
            faulty = edited(&faulty, faults.last()?.edits());
        }
        let start = Instant::now();
        let repair =
            repair(&Loader::new(), &Pdp::new(&faulty), &self.cases).expect("the suite has expectations");
        let time = start.elapsed();
        let patched = repair.patch.as_ref().map(|patch| Pdp::new(&patch.policy));
        let passes =
            |pdp: &Pdp, case: &Case| case.expected.iter().all(|it| it.is_met_by(&pdp.decide(&case.request)));
        assert!(
            patched.iter().all(|pdp| self.cases.iter().all(|case| passes(pdp, case))),
            "a patch fails a test"
        );
        let differs = |pdp: &Pdp| {
            diff::diff(&self.policy, pdp.policy(), &diff::Options { limit: 1, ..Default::default() })
        };
        let first = repair.suspects.first().map(|suspect| suspect.element.node);
        let attempt = Attempt {
            operators: faults.iter().map(|fault| fault.operator).collect(),
            is_repaired: patched.is_some(),
            is_equivalent: patched
                .iter()
                .any(|pdp| differs(pdp).is_ok_and(|diff| diff.differs() == Found::No)),
            is_first: faults
                .first()
                .filter(|_| count == 1)
                .and_then(|fault| self.is_faulty_rule(fault, &faulty, first)),
            time,
        };
        Some(attempt)
    }

    /// Whether `suspect`, a node of `faulty`, is the rule that `fault` changed, added or moved.
    fn is_faulty_rule(&self, fault: &Mutant, faulty: &Policy, suspect: Option<NodeId>) -> Option<bool> {
        self.policy.node(fault.node).rule().filter(|_| fault.operator != Operator::Rer)?;
        let (parent, _) = self.policy.uses()[fault.node.index()][0];
        let Some(pieces) = edit::children_of(fault.edits(), parent) else {
            return Some(suspect == Some(fault.node));
        };
        let mut positions = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Keep(range) => positions.extend(range.clone().map(Some)),
                Piece::New(_) => positions.push(None),
            }
        }
        let children = Node::children(faulty.node(parent));
        let is_exchanged = |at: usize| fault.operator == Operator::Cro && positions[at] != Some(at as u32);
        let is_brought_forward = |at: usize| positions[at].is_none_or(|was| was as usize > at);
        Some(
            (0..children.len())
                .any(|at| suspect == Some(children[at].node) && (is_exchanged(at) || is_brought_forward(at))),
        )
    }
}

/// The percentage of `flags` that are true.
pub fn percent(flags: impl Iterator<Item = bool>) -> f64 {
    let (hits, all) = flags.fold((0, 0), |(hits, all), flag| (hits + u32::from(flag), all + 1));
    100.0 * f64::from(hits) / f64::from(all)
}
