//! Which requests meet which goals, when both are many.
//!
//! Goals and requests both grow with the policy, so running each on each would cost its square. But
//! requests about the same few rules leave most atoms false, and with them most gates. So the requests
//! are cut into such parts, and each is run on the gates that are not constant there.

use crsr_circuit::{Atom, Circuit, Cone, Lit, Possible};
use crsr_xacml::{Environment, Request, Result};
use itertools::Itertools;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::plane::{BLOCK, Plane};
use crate::program::Program;
use crate::simulator::Simulator;

/// Positions of requests, in order.
pub type Positions = SmallVec<u32, 4>;

/// A bit for each part.
type PartSet = u64;

/// For each atom's two values, the requests that give it; none if they are too many to list.
type Facts = [Option<Positions>];

/// For each goal, the positions of the first `cap` requests that meet it. Every test checks everything.
pub fn meeting(
    circuit: &Circuit,
    goals: &[Lit],
    requests: &[&Request],
    cap: usize,
    environment: &Environment,
) -> Result<Vec<Positions>> {
    Job { circuit, goals, requests, cap, environment, least_part: BLOCK, fewest_gates: 100_000, rare: 16 }
        .meeting()
}

struct Job<'a> {
    circuit: &'a Circuit,
    goals: &'a [Lit],
    requests: &'a [&'a Request],
    cap: usize,
    environment: &'a Environment,
    /// Parts are multiples of this many requests. Cutting pays only for several, and for so many gates.
    least_part: usize,
    fewest_gates: usize,
    /// A value of an atom is rare if fewer requests than this give it, in one block.
    rare: usize,
}

impl Job<'_> {
    fn meeting(&self) -> Result<Vec<Positions>> {
        let (mut lists, all) =
            (vec![Positions::new(); self.goals.len()], (0..self.requests.len() as u32).collect_vec());
        if lists.is_empty() || all.is_empty() {
            return Ok(lists);
        }
        let cone = self.circuit.cone(self.goals.iter().copied());
        if all.len() <= 8 * self.least_part || cone.size() < self.fewest_gates {
            return self.run(&Program::given(self.circuit, &cone, self.goals, |_| None), &all, |_| self.cap);
        }
        let mut open = self.run_local(&cone, &self.facts(&cone, &all)?, &mut lists)?;
        // What can be met in many parts is mostly met early, so ever more requests meet ever fewer goals.
        let (mut rest, mut size) = (&all[..], 2 * self.least_part);
        while !open.is_empty() && !rest.is_empty() {
            let next = rest.split_off(..size.min(rest.len())).unwrap_or_default();
            let program = Program::new(self.circuit, &self.wires(&open));
            let found = self.run(&program, next, |goal| self.cap - lists[open[goal]].len())?;
            found.into_iter().zip(&open).for_each(|(found, &at)| lists[at].extend(found));
            open.retain(|&at| lists[at].len() < self.cap);
            size *= 4;
        }
        Ok(lists)
    }

    fn wires(&self, places: &[usize]) -> Vec<Lit> {
        places.iter().map(|&at| self.goals[at]).collect()
    }

    /// Fills the lists of the goals that only a few parts can meet, and gives the other goals.
    fn run_local(&self, cone: &Cone, facts: &Facts, lists: &mut [Positions]) -> Result<Vec<usize>> {
        let parts = self.parts(facts);
        let possible = self.possible(cone, facts, &parts);
        let cone_in = |wires: &[Lit], part: usize| {
            self.circuit.cone_up_to(wires.iter().copied(), |wire| possible.fixed(wire, 1 << part).is_some())
        };
        let cases = |at: usize| {
            possible.cases(self.goals[at]) & PartSet::MAX >> (PartSet::BITS as usize - parts.len())
        };
        let (mut local, mut spread): (Vec<_>, Vec<_>) =
            (0..lists.len()).partition(|&at| 3 * cases(at).count_ones() as usize <= parts.len());
        // A fold of all the rules can be met anywhere, and yet needs few gates in each part.
        if cone_in(&self.wires(&spread), 0).size() < cone.size() / parts.len() * 2 {
            local.append(&mut spread);
        }
        let local = local.into_iter().map(|at| (at, cases(at))).collect_vec();
        let found = parts.par_iter().enumerate().with_max_len(1).map(|(part, among)| {
            let live =
                local.iter().filter(|(_, cases)| cases >> part & 1 == 1).map(|&(at, _)| at).collect_vec();
            let (wires, fixed) = (self.wires(&live), |wire| possible.fixed(wire, 1 << part));
            let program = Program::given(self.circuit, &cone_in(&wires, part), &wires, fixed);
            Ok(self.run(&program, among, |_| self.cap)?.into_iter().zip(live))
        });
        for (found, at) in found.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            match &mut lists[at] {
                list if list.is_empty() => *list = found,
                list if !found.is_empty() => {
                    *list = list.iter().merge(&found).copied().take(self.cap).collect()
                }
                _ => {}
            }
        }
        Ok(spread)
    }

    fn facts(&self, cone: &Cone, all: &[u32]) -> Result<Vec<Option<Positions>>> {
        let needed = |wire: Lit| if cone.contains(wire.gate()) { [!wire, wire] } else { [Lit::FALSE; 2] };
        let wires = self.circuit.atoms().flat_map(|(_, wire)| needed(wire)).collect_vec();
        let program = Program::new(self.circuit, &wires);
        let sample = all.iter().copied().step_by(all.len().div_ceil(BLOCK)).collect_vec();
        let sampled = self.run(&program, &sample, |_| self.rare)?;
        let is_rare = |fact: usize| sampled[fact].len() < self.rare;
        // However often an attribute is missing, most gates hang on knowing where it is not.
        let is_listed = |fact: usize| match (self.circuit.atom(fact / 2), fact % 2) {
            (Atom::Present(_) | Atom::Single(_), 0) => !is_rare(fact + 1),
            _ => is_rare(fact),
        };
        let lists = self.run(&program, all, |fact| if is_listed(fact) { usize::MAX } else { 0 })?;
        Ok(lists.into_iter().enumerate().map(|(fact, list)| is_listed(fact).then_some(list)).collect())
    }

    /// Cuts the requests into parts by the rarest fact of each. Atoms are numbered as the policy first has
    /// them, so requests about neighbouring rules end up together.
    fn parts(&self, facts: &Facts) -> Vec<Vec<u32>> {
        let mut rarest = vec![usize::MAX; self.requests.len()];
        let listed = facts.iter().enumerate().filter_map(|(fact, list)| Some((fact, list.as_ref()?)));
        for (fact, list) in listed.sorted_by_key(|(_, list)| list.len()).rev() {
            list.iter().for_each(|&at| rarest[at as usize] = fact);
        }
        let mut order = rarest.into_iter().zip(0..).collect_vec();
        order.par_sort_unstable();
        let size = order.len().div_ceil(PartSet::BITS as usize).next_multiple_of(self.least_part);
        order.chunks(size).map(|part| part.iter().map(|&(_, at)| at).sorted_unstable().collect()).collect()
    }

    /// The parts in which each gate of `cone` can have each value.
    fn possible(&self, cone: &Cone, facts: &Facts, parts: &[Vec<u32>]) -> Possible<PartSet> {
        let mut part_of = vec![0; self.requests.len()];
        for (number, part) in parts.iter().enumerate() {
            part.iter().for_each(|&at| part_of[at as usize] = number as u8);
        }
        let parts_of = |list: &Positions| list.iter().fold(0, |set, &at| set | 1 << part_of[at as usize]);
        let of_atom =
            |atom: usize| [0, 1].map(|value| facts[2 * atom + value].as_ref().map_or(PartSet::MAX, parts_of));
        Possible::new(self.circuit, cone.gates(), of_atom)
    }

    /// For each output of a program, the first of the requests `among` that meet it, up to its `cap`.
    fn run(&self, program: &Program, among: &[u32], cap: impl Fn(usize) -> usize) -> Result<Vec<Positions>> {
        let mut lists = vec![Positions::new(); program.output_count()];
        let threads = rayon::current_num_threads().min(among.len().div_ceil(BLOCK));
        let mut simulators = Vec::from_fn(threads, |_| Simulator::new(program, self.environment));
        let mut wanted = Vec::from_fn(lists.len(), cap);
        for wave in among.chunks(threads.max(1) * BLOCK) {
            if wanted.iter().all(|&count| count == 0) {
                break;
            }
            let blocks = simulators.par_iter_mut().zip(wave.par_chunks(BLOCK));
            let found: Vec<_> =
                blocks.map(|(simulator, block)| self.cells(simulator, block, &wanted)).collect();
            for cells in found {
                for (goal, at) in cells?.into_iter().map(|(goal, at)| (goal as usize, at)) {
                    if wanted[goal] > 0 {
                        lists[goal].push(at);
                        wanted[goal] -= 1;
                    }
                }
            }
        }
        Ok(lists)
    }

    /// Each goal with its first requests in one block, as many as are `wanted`.
    fn cells(
        &self,
        simulator: &mut Simulator<'_>,
        block: &[u32],
        wanted: &[usize],
    ) -> Result<Vec<(u32, u32)>> {
        let mut cells = Vec::new();
        simulator.load(&block.iter().map(|&at| self.requests[at as usize]).collect_vec(), !Plane::EMPTY)?;
        simulator.run(
            #[inline(always)]
            |goal, plane| {
                if !plane.is_empty() && wanted[goal] > 0 {
                    cells.extend(plane.rows().take(wanted[goal]).map(|row| (goal as u32, block[row])));
                }
            },
        );
        Ok(cells)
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
                let (circuit, goals, requests, environment) = (&circuit, &goals, &requests, &environment);
                let job =
                    Job { circuit, goals, requests, cap, environment, least_part: 4, fewest_gates: 0, rare };
                let first = |plane: &Plane| plane.rows().take(cap).map(|row| row as u32).collect();
                let expected: Vec<Positions> = planes.iter().map(first).collect();
                assert_eq!(job.meeting().unwrap(), expected, "seed {seed}, cap {cap}");
            }
        }
    }
}
