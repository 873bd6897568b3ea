//! Sets of requests, and the ones on which wires are true.

use crsr_circuit::{Circuit, Lit};
use crsr_kill::{BLOCK, Plane, Program, Simulator};
use crsr_xacml::{Environment, Request, Result};

/// Some of a list of requests, by position.
pub(crate) type Rows = fixedbitset::FixedBitSet;

/// The positions below `count` that pass `test`.
pub(crate) fn rows_where(count: usize, mut test: impl FnMut(usize) -> bool) -> Rows {
    let mut rows = Rows::with_capacity(count);
    rows.extend((0..count).filter(|&row| test(row)));
    rows
}

pub(crate) fn complement(rows: &Rows) -> Rows {
    let mut others = rows.clone();
    others.toggle_range(..);
    others
}

/// For each wire, the requests on which it is true.
pub(crate) fn simulate(
    circuit: &Circuit,
    wires: &[Lit],
    requests: &[&Request],
    environment: &Environment,
) -> Result<Vec<Rows>> {
    const BITS: usize = usize::BITS as usize;
    let program = Program::new(circuit, wires);
    let mut simulator = Simulator::new(&program, environment);
    let mut rows = vec![Rows::with_capacity(requests.len()); wires.len()];
    for (number, block) in requests.chunks(BLOCK).enumerate() {
        simulator.load(block, !Plane::EMPTY)?;
        simulator.run(|wire, plane| {
            let words = rows[wire].as_mut_slice()[number * BLOCK / BITS..].iter_mut().take(BLOCK / BITS);
            words
                .zip((0..).step_by(BITS))
                .for_each(|(word, bit)| *word = (plane.0[bit / 64] >> (bit % 64)) as usize);
        });
    }
    Ok(rows)
}
