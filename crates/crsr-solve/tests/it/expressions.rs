//! Questions about one condition.

use crsr_circuit::{Circuit, Lit};
use crsr_solve::{Answer, Settings, Solver};
use crsr_xacml::model::Expr;

/// The wire on which a condition comes to `wanted`; none is Indeterminate.
pub fn outcome(circuit: &mut Circuit, condition: &Expr, wanted: Option<bool>) -> Lit {
    let truth = circuit.truth(condition);
    match wanted {
        Some(true) => truth.surely,
        Some(false) => !truth.maybe,
        None => truth.fails(circuit),
    }
}

/// Is there a request on which the condition is true?
pub fn solve(condition: &Expr) -> Answer {
    let mut circuit = Circuit::default();
    let goal = outcome(&mut circuit, condition, Some(true));
    Solver::new(&[], &Settings::default()).solve(&circuit, goal)
}
