//! Which requests meet which goals, when both are many.
//!
//! Goals and requests both grow with the policy, so running each on each would cost its square. But
//! requests about the same few rules leave most atoms false, and without those atoms the other rules
//! fold away. So the requests are cut into such parts, and each is run on its own smaller circuit.

use crsr_circuit::{Atom, Circuit, Cone, Lit};
use crsr_xacml::{Environment, Request, Result};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use itertools::{Itertools, izip};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::plane::{BLOCK, Plane};
use crate::program::Program;
use crate::simulator::Simulator;

/// Positions of requests, in order.
pub type Positions = SmallVec<[u32; 4]>;

/// Into how many parts requests are cut at a time.
const PARTS: usize = 8;

/// For each goal, the positions of the first `cap` requests that meet it. Every test checks everything.
pub fn meeting(
    circuit: &Circuit,
    goals: &[Lit],
    requests: &[&Request],
    cap: usize,
    environment: &Environment,
) -> Result<Vec<Positions>> {
    Job {
        requests,
        environment,
        most_uncut: 8 * BLOCK,
        fewest_gates: 250_000,
        fewest_cells: 1 << 34,
        most_kept: 0.5,
        rare: 512,
    }
    .meeting(circuit, goals, cap)
}

struct Job<'a> {
    requests: &'a [&'a Request],
    environment: &'a Environment,
    /// Cutting pays only for more requests than this, at least so many gates, and so many of the two multiplied.
    most_uncut: usize,
    fewest_gates: usize,
    fewest_cells: u64,
    /// Nor does it unless a part keeps at most this share of the gates.
    most_kept: f64,
    /// A value of an atom is rare if fewer requests than this give it.
    rare: usize,
}

/// The requests in an order that keeps those with the same rare value of an atom together.
struct Arrangement<'a> {
    order: Vec<u32>,
    /// For each atom and value that is rare, the places in that order where it has it.
    places: HashMap<(&'a Atom, bool), Positions>,
}

impl Job<'_> {
    fn meeting(&self, circuit: &Circuit, goals: &[Lit], cap: usize) -> Result<Vec<Positions>> {
        let all = (0..self.requests.len() as u32).collect_vec();
        if self.cone_to_cut(circuit, goals, all.len()).is_none() {
            return self.run(circuit, goals, &all, cap);
        }
        // A goal that many requests meet is soon done with, and would be met in every part.
        let (first, rest) = all.split_at(self.most_uncut / 4);
        let mut lists = self.run(circuit, goals, first, cap)?;
        let open = lists.iter().positions(|list| list.len() < cap).collect_vec();
        let goals = open.iter().map(|&at| goals[at]).collect_vec();
        let later = match self.cone_to_cut(circuit, &goals, rest.len()) {
            Some(cone) => {
                let arrangement = self.arrange(circuit, &cone, rest)?;
                self.run_in_parts(circuit, &goals, Some(cone), &arrangement, 0..rest.len(), cap)?
            }
            None => self.run(circuit, &goals, rest, cap)?,
        };
        open.into_iter().zip(later).for_each(|(at, later)| merge(&mut lists[at], &later, cap));
        Ok(lists)
    }

    /// The gates that `goals` need, if cutting so many requests pays.
    fn cone_to_cut(&self, circuit: &Circuit, goals: &[Lit], requests: usize) -> Option<Cone> {
        let pays = |gates: usize| {
            let cells = gates as u64 * requests as u64;
            requests > self.most_uncut && gates >= self.fewest_gates && cells >= self.fewest_cells
        };
        pays(circuit.gate_count())
            .then(|| circuit.cone(goals.iter().copied()))
            .filter(|cone| pays(cone.size()))
    }

    /// Atoms are numbered as the policy first has them, so requests about neighbouring rules end up close.
    fn arrange<'c>(&self, circuit: &'c Circuit, cone: &Cone, among: &[u32]) -> Result<Arrangement<'c>> {
        let (atoms, wires): (Vec<_>, Vec<_>) =
            circuit.atoms().filter(|(_, wire)| cone.contains(wire.gate())).unzip();
        // The value that one request gives an atom is seldom its rare one.
        let others = self.run(circuit, &wires, &among[..1], 1)?.into_iter().map(|list| list.is_empty());
        let (facts, wires): (Vec<_>, Vec<_>) = izip!(atoms, wires, others)
            .map(|(atom, wire, value)| ((atom, value), wire.negated_if(!value)))
            .unzip();
        let mut rare = facts.into_iter().zip(self.run(circuit, &wires, among, self.rare)?).collect_vec();
        rare.retain(|(_, list)| list.len() < self.rare);
        let mut rarest = vec![(usize::MAX, usize::MAX); self.requests.len()];
        for (atom, (_, list)) in rare.iter().enumerate() {
            list.iter().for_each(|&at| rarest[at as usize] = rarest[at as usize].min((list.len(), atom)));
        }
        let (mut order, mut place_of) = (among.to_vec(), vec![0; self.requests.len()]);
        order.sort_by_cached_key(|&at| rarest[at as usize].1);
        (0..).zip(&order).for_each(|(place, &at)| place_of[at as usize] = place);
        let places = |list: Positions| list.into_iter().map(|at| place_of[at as usize]).collect();
        Ok(Arrangement { places: rare.into_iter().map(|(fact, list)| (fact, places(list))).collect(), order })
    }

    /// Runs the requests at some `places` of the arrangement: whole, unless there is a `cone` to cut.
    fn run_in_parts(
        &self,
        circuit: &Circuit,
        goals: &[Lit],
        cone: Option<Cone>,
        arrangement: &Arrangement<'_>,
        places: std::ops::Range<usize>,
        cap: usize,
    ) -> Result<Vec<Positions>> {
        let uncut = || {
            let among = arrangement.order[places.clone()].iter().copied().sorted_unstable().collect_vec();
            self.run(circuit, goals, &among, cap)
        };
        let Some(cone) = cone else { return uncut() };
        let part = |number: usize| {
            let [start, end] = [number, number + 1].map(|cut| places.start + places.len() * cut / PARTS);
            let is_elsewhere =
                |held: &Positions| held.iter().all(|&at| !(start..end).contains(&(at as usize)));
            let fixed = |wire| {
                let atom = circuit.atom(circuit.atom_of(wire)?);
                [false, true]
                    .into_iter()
                    .find(|&value| arrangement.places.get(&(atom, !value)).is_some_and(is_elsewhere))
            };
            let mut part = Circuit::default();
            let wires = part.import(circuit, &cone, goals, fixed);
            (part, wires, start..end)
        };
        let first = part(0);
        if first.0.gate_count() as f64 > self.most_kept * cone.size() as f64 {
            return uncut();
        }
        let parts = rayon::iter::once(first).chain((1..PARTS).into_par_iter().map(part));
        let found = parts.with_max_len(1).map(|(circuit, wires, places)| {
            let mut distinct = IndexSet::<Lit, FixedState>::default();
            let live = wires.into_iter().enumerate().filter(|(_, wire)| *wire != Lit::FALSE);
            let goals =
                live.map(|(goal, wire)| (goal as u32, distinct.insert_full(wire).0 as u32)).collect_vec();
            let wires = distinct.into_iter().collect_vec();
            let cone = self.cone_to_cut(&circuit, &wires, places.len());
            Ok((goals, self.run_in_parts(&circuit, &wires, cone, arrangement, places, cap)?))
        });
        let mut lists = vec![Positions::new(); goals.len()];
        for (goals, found) in found.collect::<Result<Vec<_>>>()? {
            for (goal, wire) in goals {
                merge(&mut lists[goal as usize], &found[wire as usize], cap);
            }
        }
        Ok(lists)
    }

    /// Runs every goal on the requests `among`, a block to a thread.
    fn run(&self, circuit: &Circuit, goals: &[Lit], among: &[u32], cap: usize) -> Result<Vec<Positions>> {
        let mut lists = vec![Positions::new(); goals.len()];
        if goals.is_empty() || among.is_empty() {
            return Ok(lists);
        }
        let program = Program::new(circuit, goals);
        let threads = rayon::current_num_threads().min(among.len().div_ceil(BLOCK));
        let mut simulators = (0..threads).map(|_| Simulator::new(&program, self.environment)).collect_vec();
        let mut is_full = vec![false; goals.len()];
        for wave in among.chunks(threads * BLOCK) {
            let blocks = simulators.par_iter_mut().zip(wave.par_chunks(BLOCK));
            let found: Vec<_> =
                blocks.map(|(simulator, block)| self.cells(simulator, block, &is_full, cap)).collect();
            for cells in found {
                for (goal, at) in cells?.into_iter().map(|(goal, at)| (goal as usize, at)) {
                    if !is_full[goal] {
                        lists[goal].push(at);
                        is_full[goal] = lists[goal].len() == cap;
                    }
                }
            }
            if !is_full.contains(&false) {
                break;
            }
        }
        Ok(lists)
    }

    /// The goals that are not full, each with its first `cap` requests in one block.
    fn cells(
        &self,
        simulator: &mut Simulator<'_>,
        block: &[u32],
        is_full: &[bool],
        cap: usize,
    ) -> Result<Vec<(u32, u32)>> {
        let mut cells = Vec::new();
        simulator.load(&block.iter().map(|&at| self.requests[at as usize]).collect_vec(), !Plane::EMPTY)?;
        simulator.run(
            #[inline(always)]
            |goal, plane| {
                if !plane.is_empty() && !is_full[goal] {
                    cells.extend(plane.rows().take(cap).map(|row| (goal as u32, block[row])));
                }
            },
        );
        Ok(cells)
    }
}

/// Keeps the first `cap` of both lists.
fn merge(list: &mut Positions, more: &[u32], cap: usize) {
    if !more.is_empty() {
        *list = list.iter().merge(more).copied().take(cap).collect();
    }
}

#[cfg(test)]
mod tests {
    use crsr_circuit::{Faults, Wiring};
    use crsr_mutate::requests::made_with;
    use crsr_mutate::{Mutant, Mutants};
    use crsr_testkit::random::{self, Shape};
    use crsr_xacml::response::Compare;

    use super::*;

    #[test]
    fn cutting_the_requests_into_parts_changes_no_list() {
        let environment = Environment::default();
        for seed in crsr_testkit::seeds(12) {
            let (policy, mut circuit) = (random::policy(seed, Shape::varied(seed)), Circuit::default());
            let (wiring, mutants) = (
                Wiring::new(&mut circuit, &policy),
                Mutants::generate(&policy, &Default::default()).unwrap(),
            );
            let mut faults = Faults::new(&wiring, Compare::Response);
            let differences = faults.differences(&mut circuit, mutants.iter().map(Mutant::edits)).unwrap();
            let goals = differences.iter().map(|difference| difference.any(&mut circuit)).collect_vec();
            let held = [random::requests(seed, 60), made_with(&policy)].concat();
            let requests = held.iter().take(200).collect_vec();
            let planes =
                Simulator::new(&Program::new(&circuit, &goals), &environment).planes(&requests).unwrap();
            for (cap, rare) in [(1, 8), (3, 200), (usize::MAX, 40)] {
                let job = Job {
                    requests: &requests,
                    environment: &environment,
                    most_uncut: 16,
                    fewest_gates: 0,
                    fewest_cells: 0,
                    most_kept: 1.0,
                    rare,
                };
                let first = |plane: &Plane| plane.rows().take(cap).map(|row| row as u32).collect();
                let expected: Vec<Positions> = planes.iter().map(first).collect();
                assert_eq!(job.meeting(&circuit, &goals, cap).unwrap(), expected, "seed {seed}, cap {cap}");
            }
        }
    }
}
