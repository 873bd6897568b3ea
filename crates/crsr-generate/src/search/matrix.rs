//! Which requests meet which goals, kept sparse.
//!
//! Most goals are met by a few requests and some by nearly all. A goal lists only its first few, so
//! memory follows the number of goals, not goals times requests.

use crsr_circuit::{Circuit, Lit};
use crsr_kill::{BLOCK, Plane, Program, Simulator};
use crsr_xacml::{Environment, Request, Result};
use rayon::prelude::*;

/// A circuit, ready to be run on requests.
#[derive(Clone, Copy)]
pub(crate) struct Bench<'a> {
    pub circuit: &'a Circuit,
    pub environment: &'a Environment,
}

impl Bench<'_> {
    /// For each goal, the positions of the first `cap` requests that meet it.
    pub fn meeting(self, goals: &[Lit], requests: &[&Request], cap: usize) -> Result<Vec<Vec<u32>>> {
        let mut lists = vec![Vec::new(); goals.len()];
        if goals.is_empty() || requests.is_empty() {
            return Ok(lists);
        }
        let program = Program::new(self.circuit, goals);
        let threads = rayon::current_num_threads().min(requests.len().div_ceil(BLOCK));
        let mut simulators: Vec<_> =
            (0..threads).map(|_| Simulator::new(&program, self.environment)).collect();
        let mut is_full = vec![false; goals.len()];
        for (wave, requests) in requests.chunks(threads * BLOCK).enumerate() {
            let blocks = simulators.par_iter_mut().zip(requests.par_chunks(BLOCK));
            let found: Vec<_> =
                blocks.map(|(simulator, block)| cells(simulator, block, &is_full, cap)).collect();
            for (block, cells) in (wave * threads..).zip(found) {
                for (goal, row) in cells? {
                    let list = &mut lists[goal as usize];
                    if list.len() < cap {
                        list.push((block * BLOCK) as u32 + row);
                        is_full[goal as usize] = list.len() == cap;
                    }
                }
            }
        }
        Ok(lists)
    }

    /// For each goal, whether any of the requests meets it.
    pub fn are_met(self, goals: &[Lit], requests: &[&Request]) -> Result<Vec<bool>> {
        Ok(self.meeting(goals, requests, 1)?.iter().map(|list| !list.is_empty()).collect())
    }
}

/// The goals that are not full, each with its first `cap` rows in one block.
fn cells(
    simulator: &mut Simulator<'_>,
    block: &[&Request],
    is_full: &[bool],
    cap: usize,
) -> Result<Vec<(u32, u32)>> {
    let mut cells = Vec::new();
    simulator.load(block, !Plane::EMPTY)?;
    simulator.run(
        #[inline(always)]
        |goal, plane| {
            if !plane.is_empty() && !is_full[goal] {
                cells.extend(plane.rows().take(cap).map(|row| (goal as u32, row as u32)));
            }
        },
    );
    Ok(cells)
}
