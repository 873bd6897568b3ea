//! Structural coverage, as wires that are true on the requests that meet each goal.
//!
//! An element counts only where it is evaluated: the targets above it match, and no combining
//! algorithm has stopped before it. Goals that no request can meet stay in the totals.

pub(crate) mod mcdc;

use std::fmt;

use crsr_circuit::{Circuit, Lit, Wiring};
use crsr_xacml::logic::{Logic, Truth};
use crsr_xacml::model::NodeId;
use serde::Serialize;

/// How many elements of one kind a suite covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    /// How many it covers.
    pub covered: usize,
    /// How many there are.
    pub total: usize,
}

impl Share {
    /// The percentage covered; none if there is nothing to cover.
    pub fn percent(self) -> Option<f64> {
        (self.total > 0).then(|| 100.0 * self.covered as f64 / self.total as f64)
    }
}

/// `3 of 4`.
impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.covered, self.total)
    }
}

/// How much of a policy a suite covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// The policies and policy sets whose target matches.
    pub policy: Share,
    /// The rules that apply: the target matches and the condition is true.
    pub rule: Share,
    /// The outcomes of conditions, two for each: true and false.
    pub condition: Share,
    /// The Matches and the tests in conditions that are seen both true and false while they alone
    /// settle their target or condition (masking MC/DC).
    pub mcdc: Share,
}

/// The goals of all four criteria. Their number and their gates are linear in the policy.
pub struct Criteria {
    goals: Vec<Lit>,
    /// Where the goals for rules, conditions and MC/DC start.
    starts: [usize; 3],
}

impl Criteria {
    /// Adds the goals for the policy of `wiring` to its circuit.
    pub fn new(circuit: &mut Circuit, wiring: &Wiring) -> Self {
        let policy = wiring.policy();
        let groups = policy.nodes().filter(|(_, node)| node.group().is_some());
        let mut goals: Vec<Lit> = groups.map(|(id, _)| entered(circuit, wiring, id)).collect();
        let rules = goals.len();
        goals.extend(policy.rules().map(|(id, ..)| applies(circuit, wiring, id)));
        let conditions = goals.len();
        let conditional = policy.rules().filter(|(_, _, rule)| rule.condition.is_some());
        goals.extend(conditional.flat_map(|(id, ..)| condition_outcomes(circuit, wiring, id)));
        let leaves = goals.len();
        let evaluated = |circuit: &mut Circuit, id| evaluated(circuit, wiring, id);
        goals.extend(mcdc::leaves(circuit, wiring, evaluated).iter().flat_map(|leaf| leaf.settles));
        Self { goals, starts: [rules, conditions, leaves] }
    }

    /// The wires to count requests on.
    pub fn goals(&self) -> &[Lit] {
        &self.goals
    }

    /// The coverage of a suite, from how many of its requests meet each of the [`goals`](Self::goals).
    pub fn measure(&self, counts: &[u64]) -> Coverage {
        assert_eq!(counts.len(), self.goals.len(), "each goal has one count");
        let share = |counts: &[u64], goals_each: usize| Share {
            covered: counts.chunks(goals_each).filter(|element| !element.contains(&0)).count(),
            total: counts.len() / goals_each,
        };
        let [rules, conditions, leaves] = self.starts;
        Coverage {
            policy: share(&counts[..rules], 1),
            rule: share(&counts[rules..conditions], 1),
            condition: share(&counts[conditions..leaves], 1),
            mcdc: share(&counts[leaves..], 2),
        }
    }
}

/// Where `truth` is true and where it is false, within `context`.
pub(crate) fn outcomes(circuit: &mut Circuit, context: Lit, truth: Truth<Lit>) -> [Lit; 2] {
    [truth.surely, !truth.maybe].map(|outcome| circuit.and(context, outcome))
}

/// Where a node is evaluated and its target matches.
fn entered(circuit: &mut Circuit, wiring: &Wiring, id: NodeId) -> Lit {
    circuit.and(wiring.reached(id), wiring.target(id).surely)
}

/// Where a node's target is evaluated, and where its condition is.
pub(crate) fn evaluated(circuit: &mut Circuit, wiring: &Wiring, id: NodeId) -> [Lit; 2] {
    [wiring.reached(id), entered(circuit, wiring, id)]
}

/// Where a rule is evaluated and applies.
pub(crate) fn applies(circuit: &mut Circuit, wiring: &Wiring, id: NodeId) -> Lit {
    let entered = entered(circuit, wiring, id);
    circuit.and(entered, wiring.condition(id).surely)
}

/// Where a rule's condition is evaluated and true, and where it is evaluated and false.
pub(crate) fn condition_outcomes(circuit: &mut Circuit, wiring: &Wiring, id: NodeId) -> [Lit; 2] {
    let entered = entered(circuit, wiring, id);
    outcomes(circuit, entered, wiring.condition(id))
}
