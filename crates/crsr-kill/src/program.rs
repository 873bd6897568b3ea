//! The gates that some wires need, as a straight line of steps over as few planes as will do.

use crsr_circuit::{Circuit, Gate, Lit};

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

impl Program {
    /// Compiles `outputs`. Only the gates and atoms that they need are evaluated.
    pub fn new(circuit: &Circuit, outputs: &[Lit]) -> Self {
        const UNUSED: u32 = 0;
        // For each gate that is needed, the last gate that reads it: itself if only an output does.
        let mut last_use = vec![UNUSED; circuit.gate_count()];
        outputs.iter().for_each(|output| last_use[output.gate()] = output.gate() as u32);
        let mut atoms = Vec::new();
        for index in (1..circuit.gate_count()).rev() {
            match circuit.gate(index) {
                _ if last_use[index] == UNUSED => {}
                Gate::Select(a, b, c) => [a, b, c]
                    .into_iter()
                    .for_each(|lit| last_use[lit.gate()] = last_use[lit.gate()].max(index as u32)),
                Gate::Input(atom) => atoms.push((index, atom)),
                Gate::False => {}
            }
        }
        atoms.reverse();
        let mut held = vec![Operand::default(); circuit.gate_count()];
        (1..).zip(&atoms).for_each(|(slot, &(gate, _))| held[gate] = Operand::new(slot, false));
        let inputs = Inputs::new((1..).zip(atoms.iter().map(|&(_, atom)| circuit.atom(atom))));

        let mut waiting: Vec<(Lit, u32)> =
            outputs.iter().copied().zip(0..).filter(|(lit, _)| *lit != Lit::FALSE).collect();
        waiting.sort_unstable();
        let mut waiting = waiting.into_iter().peekable();
        let mut program = Self {
            inputs,
            steps: Vec::new(),
            outputs: Vec::new(),
            ready: Vec::new(),
            slots: atoms.len() + 1,
            output_count: outputs.len(),
        };
        // A slot is free only once its stage is over, as an output of that stage may yet read it.
        let (mut free, mut freed) = (Vec::new(), Vec::new());
        for (index, &last) in last_use.iter().enumerate() {
            if let (true, Gate::Select(a, b, c)) = (last != UNUSED, circuit.gate(index)) {
                let result = free.pop().unwrap_or_else(|| {
                    program.slots += 1;
                    program.slots as u32 - 1
                });
                held[index] =
                    program.push([a, b, c].map(|lit| held[lit.gate()].negated_if(lit.is_negated())), result);
                // The two branches of an exclusive or are one gate, whose slot is freed once.
                let dying = [a.gate(), b.gate(), if c.gate() == b.gate() { 0 } else { c.gate() }, index];
                let dying = dying.into_iter().filter(|&gate| gate != 0 && last_use[gate] == index as u32);
                freed.extend(dying.map(|gate| held[gate].slot() as u32));
            }
            while let Some((lit, output)) = waiting.next_if(|(lit, _)| lit.gate() == index) {
                program.outputs.push((output, held[index].negated_if(lit.is_negated())));
            }
            if program.steps.len() == (program.ready.len() + 1) * STAGE {
                program.ready.push(program.outputs.len() as u32);
                free.append(&mut freed);
            }
        }
        program.ready.push(program.outputs.len() as u32);
        program
    }

    /// Adds a step, moving negations to the one operand that can have one and to the result.
    fn push(&mut self, [condition, then, otherwise]: [Operand; 3], result: u32) -> Operand {
        let (then, otherwise) = if condition.is_negated() { (otherwise, then) } else { (then, otherwise) };
        let negated = otherwise.is_negated();
        let (condition, otherwise) = (condition.slot() as u32, otherwise.slot() as u32);
        self.steps.push(Step { condition, then: then.negated_if(negated), otherwise, result });
        Operand::new(result, negated)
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
