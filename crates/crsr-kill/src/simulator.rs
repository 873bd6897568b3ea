//! The kernel: a program run on one block of requests, with the widest vectors that the CPU has.

use crsr_xacml::{Environment, Request, Result};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};

use crate::inputs::Passed;
use crate::plane::{BLOCK, Plane, WORDS};
use crate::program::{Program, STAGE};

/// One thread's working space for a [`Program`].
pub struct Simulator<'a> {
    program: &'a Program,
    environment: &'a Environment,
    slots: Vec<Plane>,
    loaded: Plane,
    passed: Vec<Passed>,
}

impl<'a> Simulator<'a> {
    /// Prepares to run `program`. Give `environment` a fixed time if the policy reads the clock.
    pub fn new(program: &'a Program, environment: &'a Environment) -> Self {
        Self {
            program,
            environment,
            slots: vec![Plane::EMPTY; program.slots],
            loaded: Plane::EMPTY,
            passed: Vec::new(),
        }
    }

    /// Evaluates the atoms on up to [`BLOCK`] requests, of which `checks_directives` says whose tests
    /// look at obligations and advice. It fails only if the attribute provider does.
    pub fn load(&mut self, requests: &[&Request], checks_directives: Plane) -> Result<()> {
        assert!(requests.len() <= BLOCK, "a block holds {BLOCK} requests");
        self.loaded = Plane::first(requests.len());
        self.program.inputs.evaluate(
            requests,
            self.environment,
            checks_directives,
            &mut self.passed,
            &mut self.slots,
        )
    }

    /// Runs the gates on the block just loaded, which it uses up. `visit` gets each output's index and
    /// the requests on which it is true, in no set order; outputs that can never be true are left out.
    #[inline]
    pub fn run(&mut self, mut visit: impl FnMut(usize, Plane)) {
        self.run_counting(
            #[inline(always)]
            |output, plane, _| visit(output, *plane),
        );
    }

    /// The same, and `visit` also gets the number of those requests.
    #[inline]
    pub(crate) fn run_counting(&mut self, mut visit: impl FnMut(usize, &Plane, u64)) {
        dispatch!(Level::new(), simd => run_stages(simd, self.program, &mut self.slots, self.loaded, &mut visit));
    }

    /// For each output, the requests of one block on which it is true; every test checks everything.
    pub fn planes(&mut self, requests: &[&Request]) -> Result<Vec<Plane>> {
        self.load(requests, !Plane::EMPTY)?;
        let mut planes = vec![Plane::EMPTY; self.program.output_count()];
        self.run(|output, plane| planes[output] = plane);
        Ok(planes)
    }
}

#[inline(always)]
fn run_stages<S: Simd>(
    simd: S,
    program: &Program,
    slots: &mut [Plane],
    loaded: Plane,
    visit: &mut impl FnMut(usize, &Plane, u64),
) {
    let (mut stages, mut handed) = (program.steps.chunks(STAGE), 0);
    for &ready in &program.ready {
        for step in stages.next().unwrap_or_default() {
            let (condition, otherwise) = (slots[step.condition as usize], slots[step.otherwise as usize]);
            let then = slots[step.then.slot()].negated_if(step.then.is_negated());
            slots[step.result as usize] = otherwise ^ (condition & (then ^ otherwise));
        }
        for &(output, value) in &program.outputs[handed..ready as usize] {
            let (held, negation) =
                (&slots[value.slot()], u64x8::splat(simd, u64::from(value.is_negated()).wrapping_neg()));
            // Left to the compiler, the counting is done a word at a time.
            let (mut plane, mut counts) = (Plane::EMPTY, u64x8::splat(simd, 0));
            for words in (0..WORDS).step_by(8).map(|start| start..start + 8) {
                let [held, loaded] = [&held.0[words.clone()], &loaded.0[words.clone()]];
                let rows = (u64x8::from_slice(simd, held) ^ negation) & u64x8::from_slice(simd, loaded);
                rows.store_slice(&mut plane.0[words]);
                counts += rows.count_ones();
            }
            visit(output as usize, &plane, counts.reduce_sum());
        }
        handed = ready as usize;
    }
}
