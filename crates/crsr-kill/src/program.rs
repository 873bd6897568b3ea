//! The gates that some wires need, as a straight line of steps over as few planes as will do.

use crsr_circuit::{Circuit, Cone, Gate, Lit};

use crate::inputs::Inputs;

/// Outputs are handed over after this many steps, while their planes are still in the nearest cache.
pub(crate) const STAGE: usize = 128;

/// `slots[result] = if slots[condition] { ±slots[then] } else { slots[otherwise] }`, bit by bit.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub condition: u32,
    pub then: Operand,
    pub otherwise: u32,
    pub result: u32,
}

/// A slot, perhaps negated.
#[derive(Clone, Copy, Default)]
pub(crate) struct Operand(u32);

impl Operand {
    fn new(slot: u32, negated: bool) -> Self {
        Self(slot << 1 | u32::from(negated))
    }

    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

/// Some wires of a circuit, compiled. Slot 0 is always false, and the atoms' slots follow it.
pub struct Program {
    pub(crate) inputs: Inputs,
    pub(crate) steps: Vec<Step>,
    /// Each output's index and value, in the order in which they are ready.
    pub(crate) outputs: Vec<(u32, Operand)>,
    /// For each stage, and for one past the last, how many outputs are ready at its end.
    pub(crate) ready: Vec<u32>,
    pub(crate) slots: usize,
    output_count: usize,
}

/// For each gate of `cone`, the last that reads it: itself if only an output does.
fn last_uses(circuit: &Circuit, cone: &Cone, fixed: &impl Fn(Lit) -> Option<bool>) -> Vec<u32> {
    let mut last_use = cone.table(0);
    cone.gates().for_each(|index| {
        last_use[cone.place(index)] = index as u32;
        if let (Gate::Select(a, b, c), None) = (circuit.gate(index), fixed(Lit::of_gate(index))) {
            [a, b, c].into_iter().for_each(|operand| last_use[cone.place(operand.gate())] = index as u32);
        }
    });
    last_use
}

/// The stage being filled, and the slots.
#[derive(Default)]
struct Scheduler {
    /// The stage's steps, by how many of its other steps each must wait for in a row. Taken in that
    /// order neighbours are independent, and the CPU overlaps them.
    waves: Vec<Vec<Step>>,
    waiting: usize,
    /// For each slot, the first wave that may read it.
    readable_in: Vec<u8>,
    free: Vec<u32>,
    /// Free once the stage is over, since a step or output of it may yet read them.
    freed: Vec<u32>,
}

impl Scheduler {
    /// Adds a step, moving negations to the one operand that can have one and to the result.
    fn push(&mut self, [condition, then, otherwise]: [Operand; 3]) -> Operand {
        let wave = self.readable_in[condition.slot()]
            .max(self.readable_in[then.slot()])
            .max(self.readable_in[otherwise.slot()]);
        let result = self.free.pop().unwrap_or_else(|| {
            self.readable_in.push(0);
            self.readable_in.len() as u32 - 1
        });
        self.readable_in[result as usize] = wave + 1;
        let (then, otherwise) = if condition.is_negated() { (otherwise, then) } else { (then, otherwise) };
        let negated = otherwise.is_negated();
        let (condition, otherwise) = (condition.slot() as u32, otherwise.slot() as u32);
        if self.waves.len() == usize::from(wave) {
            self.waves.push(Vec::new());
        }
        self.waves[usize::from(wave)].push(Step {
            condition,
            then: then.negated_if(negated),
            otherwise,
            result,
        });
        self.waiting += 1;
        Operand::new(result, negated)
    }

    fn end_stage(&mut self, program: &mut Program) {
        for wave in self.waves.iter_mut().take_while(|wave| !wave.is_empty()) {
            wave.iter().for_each(|step| self.readable_in[step.result as usize] = 0);
            program.steps.append(wave);
        }
        program.ready.push(program.outputs.len() as u32);
        program.slots = self.readable_in.len();
        self.free.append(&mut self.freed);
        self.waiting = 0;
    }
}

impl Program {
    /// Compiles `outputs`. Only the gates and atoms that they need are evaluated.
    pub fn new(circuit: &Circuit, outputs: &[Lit]) -> Self {
        Self::given(circuit, &circuit.cone(outputs.iter().copied()), outputs, |_| None)
    }

    /// The same for requests on which some gates are `fixed`. `cone` is that of the outputs, up to those gates.
    pub(crate) fn given(
        circuit: &Circuit,
        cone: &Cone,
        outputs: &[Lit],
        fixed: impl Fn(Lit) -> Option<bool>,
    ) -> Self {
        let last_use = last_uses(circuit, cone, &fixed);
        let atoms: Vec<_> = circuit
            .atoms()
            .filter(|&(_, wire)| cone.contains(wire.gate()) && fixed(wire).is_none())
            .collect();
        let mut held = cone.table(Operand::default());
        (1..)
            .zip(&atoms)
            .for_each(|(slot, (_, wire))| held[cone.place(wire.gate())] = Operand::new(slot, false));
        let mut program = Self {
            inputs: Inputs::new((1..).zip(atoms.iter().map(|&(atom, _)| atom))),
            steps: Vec::with_capacity(cone.size()),
            outputs: Vec::with_capacity(outputs.len()),
            ready: Vec::new(),
            slots: 0,
            output_count: outputs.len(),
        };
        let mut waiting: Vec<(Lit, u32)> =
            outputs.iter().copied().zip(0..).filter(|(lit, _)| *lit != Lit::FALSE).collect();
        waiting.sort_unstable_by_key(|(lit, _)| *lit);
        let mut waiting = waiting.into_iter().peekable();
        let mut scheduler = Scheduler { readable_in: vec![0; atoms.len() + 1], ..Scheduler::default() };
        cone.gates().for_each(|index| {
            let value =
                |held: &[Operand], lit: Lit| held[cone.place(lit.gate())].negated_if(lit.is_negated());
            if let Some(value) = fixed(Lit::of_gate(index)) {
                held[cone.place(index)] = Operand::new(0, value);
            } else if let Gate::Select(a, b, c) = circuit.gate(index) {
                held[cone.place(index)] = scheduler.push([value(&held, a), value(&held, b), value(&held, c)]);
                // The two branches of an exclusive or are one gate, whose slot is freed once.
                for gate in [a.gate(), b.gate(), if c.gate() == b.gate() { 0 } else { c.gate() }, index] {
                    let slot = held[cone.place(gate)].slot() as u32;
                    if slot != 0 && last_use[cone.place(gate)] == index as u32 {
                        scheduler.freed.push(slot);
                    }
                }
            }
            while let Some((lit, output)) = waiting.next_if(|(lit, _)| lit.gate() == index) {
                program.outputs.push((output, value(&held, lit)));
            }
            if scheduler.waiting == STAGE {
                scheduler.end_stage(&mut program);
            }
        });
        scheduler.end_stage(&mut program);
        program
    }

    /// The number of wires that it was compiled for.
    pub fn output_count(&self) -> usize {
        self.output_count
    }

    /// The number of gates that a block runs through.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }
}
