//! Orders the elements by how likely each is to be at fault.
//!
//! The spectrum says which elements the failing tests use and the passing ones do not. It cannot see a
//! rule that should have applied and did not, so the kill matrix comes first: the element with an edit
//! that turns the failing tests, and no others, is the likeliest.

use crsr_xacml::Result;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::NodeId;
use serde::Serialize;

use super::candidate::Candidate;
use super::trial::Trial;
use crate::Element;

/// An element that has to do with the failing tests.
#[derive(Clone, Debug, Serialize)]
pub struct Suspect {
    /// The element.
    pub element: Element,
    /// Ochiai's score for its best single edit, of the tests that it fixes against those that it breaks:
    /// 1 if it fixes all and breaks none.
    pub mutation: f64,
    /// Ochiai's score for the tests on which it is evaluated and applies.
    pub ochiai: f64,
    /// Naish's second score for the same tests.
    pub naish2: f64,
    /// The number of those that fail.
    pub failing: usize,
    /// The number of those that pass.
    pub passing: usize,
}

fn ochiai(failing: usize, passing: usize, all_failing: usize) -> f64 {
    if failing == 0 { 0.0 } else { failing as f64 / ((all_failing * (failing + passing)) as f64).sqrt() }
}

/// The suspects. `candidates` has the best first, and of two elements with one score, the one whose
/// edit is better goes first.
pub(super) fn rank(trial: &mut Trial<'_>, candidates: &[Candidate]) -> Result<Vec<Suspect>> {
    let (policy, wiring) = (trial.policy(), trial.wiring);
    let used = |(id, _)| {
        let applies = wiring.verdict(id).applies(&mut trial.circuit);
        trial.circuit.and(wiring.reached(id), applies)
    };
    let wires: Vec<_> = policy.nodes().map(used).collect();
    let all_failing = trial.failing.count_ones(..);
    let all_passing = trial.failing.len() - all_failing;

    let mut best = vec![(0.0, usize::MAX); wires.len()];
    for (position, candidate) in candidates.iter().enumerate() {
        let (fixed, broken) = (
            trial.failing.difference_count(&candidate.failing),
            candidate.failing.difference_count(&trial.failing),
        );
        let score = ochiai(fixed, broken, all_failing);
        if score > best[candidate.node.index()].0 {
            best[candidate.node.index()] = (score, position);
        }
    }
    let suspect = |(index, rows): (u32, crate::rows::Rows)| {
        let (failing, passing) =
            (rows.intersection_count(&trial.failing), rows.difference_count(&trial.failing));
        let mutation = best[index as usize].0;
        (mutation > 0.0 || failing > 0).then(|| Suspect {
            element: Element::of(policy, NodeId(index)),
            mutation,
            ochiai: ochiai(failing, passing, all_failing),
            naish2: failing as f64 - passing as f64 / (all_passing + 1) as f64,
            failing,
            passing,
        })
    };
    let mut suspects: Vec<Suspect> = (0..).zip(trial.on_tests(&wires)?).filter_map(suspect).collect();
    let position = |suspect: &Suspect| best[suspect.element.node.index()].1;
    suspects.sort_by(|a, b| {
        let by_edit = b.mutation.total_cmp(&a.mutation).then(position(a).cmp(&position(b)));
        by_edit
            .then(b.ochiai.total_cmp(&a.ochiai))
            .then(b.naish2.total_cmp(&a.naish2))
            .then(b.element.node.cmp(&a.element.node))
    });
    Ok(suspects)
}
