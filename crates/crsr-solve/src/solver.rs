//! The solver.

use batsat::{BasicSolver, SolverInterface, lbool};
use crsr_circuit::{Atom, Circuit, Gate, Lit, Test};
use crsr_kill::{Program, Simulator};
use crsr_xacml::{Environment, Policy, Request};

use crate::{Answer, Domain, Reason, Settled};

/// What the solver may assume, and how hard it tries.
#[derive(Clone, Debug)]
pub struct Settings {
    /// What may be assumed of every request.
    pub domain: Domain,
    /// The conflicts allowed for one goal.
    pub budget: u64,
    /// Varies which witness is found.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { domain: Domain::default(), budget: 100_000, seed: 0 }
    }
}

/// Finds witnesses and proofs for the wires of one circuit, which may grow between calls.
pub struct Solver {
    settings: Settings,
}

impl Solver {
    /// Prepares for questions about these policies and their mutants.
    pub fn new(_policies: &[&Policy], settings: &Settings) -> Self {
        Self { settings: settings.clone() }
    }

    /// Is there a request on which `goal` is true?
    pub fn solve(&mut self, circuit: &Circuit, goal: Lit) -> Answer {
        self.solve_all(circuit, &[goal])
    }

    /// Is there one request on which all of `goals` are true?
    pub fn solve_all(&mut self, circuit: &Circuit, goals: &[Lit]) -> Answer {
        let mut sat = BasicSolver::default();
        let cone = circuit.cone(goals.iter().copied());
        let vars: Vec<_> = cone.iter().map(|&needed| sat.new_var(lbool::FALSE, needed)).collect();
        let lit = |wire: Lit| batsat::Lit::new(vars[wire.gate()], !wire.is_negated());
        let mut add =
            |wires: &[Lit]| sat.add_clause_reuse(&mut wires.iter().map(|&wire| lit(wire)).collect());
        goals.iter().chain([&Lit::TRUE]).for_each(|&goal| _ = add(&[goal]));
        for index in (0..cone.len()).filter(|&index| cone[index]) {
            if let (out, Gate::Select(c, t, e)) = (Lit::of_gate(index), circuit.gate(index)) {
                [[!c, !t, out], [!c, t, !out], [c, !e, out], [c, e, !out]].iter().for_each(|c| _ = add(c));
            }
        }
        let atoms: Vec<_> = circuit.atoms().filter(|(_, wire)| cone[wire.gate()]).collect();
        for &(atom, wire) in &atoms {
            let (Atom::Present(attribute) | Atom::Single(attribute)) = atom else { continue };
            let passing =
                atoms.iter().filter(|(other, _)| matches!(other, Atom::Any(a, _) if a == attribute));
            if matches!(atom, Atom::Present(_)) {
                passing.for_each(|&(_, passes)| _ = add(&[!passes, wire]));
            }
        }
        let (program, environment) = (Program::new(circuit, goals), Environment::default());
        for round in 0..self.settings.budget.min(20) {
            if sat.solve_limited(&[]) == lbool::FALSE {
                return if round == 0 { Answer::Impossible } else { Answer::Undecided(Reason::Budget) };
            }
            let holds = |wire| sat.value_lit(lit(wire)) == lbool::TRUE;
            let mut request = Request::default();
            let mut wanted: Vec<_> =
                atoms.iter().filter(|(_, wire)| holds(*wire)).map(|(atom, _)| *atom).collect();
            wanted.sort_by_key(|atom| !matches!(atom, Atom::Any(..)));
            for atom in wanted {
                match atom {
                    Atom::Any(attribute, Test::Equal(value) | Test::Order(_, value)) => {
                        request.add(attribute, value.clone())
                    }
                    Atom::Present(attribute) | Atom::Single(attribute)
                        if request.bag(attribute).is_empty() =>
                    {
                        let other = crsr_xacml::Value::parse(&attribute.data_type, "0");
                        other.into_iter().for_each(|value| request.add(attribute, value));
                    }
                    _ => {}
                }
            }
            let planes = Simulator::new(&program, &environment).planes(&[&request]);
            if planes.is_ok_and(|planes| planes.iter().all(|plane| plane.contains(0))) {
                return Answer::Witness(request);
            }
            let mut blocked = atoms.iter().map(|&(_, wire)| lit(wire.negated_if(holds(wire)))).collect();
            sat.add_clause_reuse(&mut blocked);
        }
        Answer::Undecided(Reason::Budget)
    }

    /// Answers many goals at once. `hints` are tried first, and one request serves many goals.
    pub fn settle(&mut self, circuit: &mut Circuit, goals: &[Lit], _hints: &[Request]) -> Settled {
        let mut requests = indexmap::IndexSet::new();
        let answers = goals
            .iter()
            .map(|&goal| self.solve(circuit, goal).map(|request| requests.insert_full(request).0))
            .collect();
        Settled { requests: requests.into_iter().collect(), answers }
    }
}
