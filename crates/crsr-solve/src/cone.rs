//! The gates that some goals need, copied out of their circuit, and run on 64 requests at a time.
//!
//! Gates keep their order, so a higher index is still a gate made later. The atoms come first.

use crsr_circuit::{Atom, Circuit, Gate, Lit};
use crsr_kill::{Plane, Program, Simulator};
use crsr_xacml::Request;
use crsr_xacml::logic::Logic;

/// The requests that one pass runs.
pub(crate) const LANES: usize = u64::BITS as usize;

pub(crate) struct Cone {
    /// Only atoms: the one with index `i` is gate `i + 1`, here as there.
    atoms: Circuit,
    /// The operands of each gate; those of an atom mean nothing.
    gates: Vec<[Lit; 3]>,
    /// How many gates and atoms each gate would have if none were shared, at most 255.
    sizes: Vec<u8>,
    /// For each goal, where it is true and the domain admits the request.
    pub goals: Vec<Lit>,
}

/// Some gates of a circuit, numbered in order.
struct Selection {
    /// A bit for each gate.
    words: Vec<u64>,
    /// For each word, how many gates are in the words before it.
    before: Vec<u32>,
}

impl Selection {
    fn needed(circuit: &Circuit, outputs: &[Lit]) -> Self {
        let mut words = vec![0_u64; outputs.iter().map(|output| output.gate() / 64 + 1).max().unwrap_or(1)];
        let select = |words: &mut [u64], wire: Lit| words[wire.gate() / 64] |= 1 << (wire.gate() % 64);
        outputs.iter().chain([&Lit::FALSE]).for_each(|&output| select(&mut words, output));
        for word in (0..words.len()).rev() {
            let mut left = u64::MAX;
            while let Some(bit) = (words[word] & left).checked_ilog2() {
                left = (1 << bit) - 1;
                if let Gate::Select(a, b, c) = circuit.gate(word * 64 + bit as usize) {
                    [a, b, c].into_iter().for_each(|operand| select(&mut words, operand));
                }
            }
        }
        let before =
            words.iter().scan(0, |count, word| Some(std::mem::replace(count, *count + word.count_ones())));
        Self { before: before.collect(), words }
    }

    fn gates(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(at, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| at * 64 + rest.trailing_zeros() as usize)
        })
    }

    fn number(&self, gate: usize) -> usize {
        (self.before[gate / 64] + (self.words[gate / 64] & ((1 << (gate % 64)) - 1)).count_ones()) as usize
    }
}

impl Cone {
    /// Each goal is a conjunction of wires of `circuit`. `domain` is true of the requests that count.
    pub fn new<'g>(
        circuit: &Circuit,
        goals: impl Iterator<Item = &'g [Lit]> + Clone,
        domain: (&Circuit, Lit),
    ) -> Self {
        let wires: Vec<Lit> = goals.clone().flatten().copied().collect();
        let sources = [
            (domain.0, Selection::needed(domain.0, &[domain.1])),
            (circuit, Selection::needed(circuit, &wires)),
        ];
        let mut atoms = Circuit::default();
        let mut copies = sources.each_ref().map(|(circuit, selection)| {
            let copy = |gate| match circuit.gate(gate) {
                Gate::Input(atom) if *circuit.atom(atom) == Atom::ChecksDirectives => Lit::TRUE,
                Gate::Input(atom) => atoms.input(circuit.atom(atom).clone()),
                _ => Lit::FALSE,
            };
            selection.gates().map(copy).collect::<Vec<_>>()
        });
        let count = atoms.gate_count();
        let mut cone =
            Self { atoms, gates: vec![[Lit::FALSE; 3]; count], sizes: vec![1; count], goals: Vec::new() };
        cone.sizes[0] = 0;
        let copy = |copies: &[Lit], selection: &Selection, wire: Lit| {
            copies[selection.number(wire.gate())].negated_if(wire.is_negated())
        };
        for ((circuit, selection), copies) in sources.iter().zip(&mut copies) {
            for (number, gate) in selection.gates().enumerate() {
                if let Gate::Select(a, b, c) = circuit.gate(gate) {
                    copies[number] = cone.push([a, b, c].map(|operand| copy(copies, selection, operand)));
                }
            }
        }
        let admitted = copy(&copies[0], &sources[0].1, domain.1);
        for goal in goals {
            let all =
                goal.iter().map(|&wire| copy(&copies[1], &sources[1].1, wire)).fold(admitted, |all, next| {
                    if all == Lit::TRUE { next } else { cone.push([all, next, Lit::FALSE]) }
                });
            cone.goals.push(all);
        }
        cone
    }

    fn push(&mut self, operands: [Lit; 3]) -> Lit {
        self.sizes.push(
            operands.iter().fold(1, |size: u8, operand| size.saturating_add(self.sizes[operand.gate()])),
        );
        self.gates.push(operands);
        Lit::of_gate(self.gates.len() - 1)
    }

    /// The operands of a gate that selects; none for an atom or the constant.
    #[inline]
    pub fn operands(&self, gate: usize) -> Option<[Lit; 3]> {
        (gate >= self.atoms.gate_count()).then(|| self.gates[gate])
    }

    /// The atom that is this gate.
    pub fn atom(&self, gate: usize) -> &Atom {
        self.atoms.atom(gate - 1)
    }

    /// Every atom, in order of gate.
    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.atoms.atoms().map(|(atom, _)| atom)
    }

    pub fn gate_count(&self) -> usize {
        self.gates.len()
    }

    pub fn size(&self, gate: usize) -> u8 {
        self.sizes[gate]
    }

    /// A new circuit of the needed gates, with a wire for each, in which the wires that `is_false` are folded away.
    pub fn copy(&self, is_needed: &[bool], is_false: impl Fn(Lit) -> bool) -> (Circuit, Vec<Lit>) {
        let (mut circuit, mut copies) = (Circuit::default(), vec![Lit::FALSE; is_needed.len()]);
        for gate in (1..is_needed.len()).filter(|&gate| is_needed[gate]) {
            let copy = |wire: Lit| copies[wire.gate()].negated_if(wire.is_negated());
            copies[gate] = match self.operands(gate) {
                _ if is_false(Lit::of_gate(gate)) => Lit::FALSE,
                _ if is_false(!Lit::of_gate(gate)) => Lit::TRUE,
                Some([condition, then, otherwise]) => {
                    circuit.select(copy(condition), copy(then), copy(otherwise))
                }
                None => circuit.input(self.atom(gate).clone()),
            };
        }
        (circuit, copies)
    }

    /// The same for one wire and what it needs.
    pub fn copy_of(&self, wire: Lit, is_false: impl Fn(Lit) -> bool) -> (Circuit, Lit) {
        let mut is_needed = vec![false; wire.gate() + 1];
        is_needed[wire.gate()] = true;
        for gate in (0..=wire.gate()).rev() {
            let operands = self.operands(gate).filter(|_| is_needed[gate]);
            operands.into_iter().flatten().for_each(|operand| is_needed[operand.gate()] = true);
        }
        let (circuit, copies) = self.copy(&is_needed, is_false);
        (circuit, copies[wire.gate()].negated_if(wire.is_negated()))
    }

    /// The program that evaluates the atoms, for [`run`](Self::run).
    pub fn atom_program(&self) -> Program {
        Program::new(&self.atoms, &self.atoms.atoms().map(|(_, wire)| wire).collect::<Vec<_>>())
    }

    /// Evaluates every gate on up to [`LANES`] requests, with the real functions.
    pub fn run(&self, atoms: &mut Simulator<'_>, requests: &[&Request], values: &mut Values) {
        let values = &mut values.0;
        values.resize(self.gates.len(), 0);
        // Only an attribute provider can make loading fail, and there is none.
        if atoms.load(requests, Plane::EMPTY).is_ok() {
            atoms.run(|atom, plane| values[atom + 1] = plane.0[0]);
        }
        for (gate, &[a, b, c]) in self.gates.iter().enumerate().skip(self.atoms.gate_count()) {
            let (condition, then, otherwise) = (lanes(values, a), lanes(values, b), lanes(values, c));
            values[gate] = otherwise ^ (condition & (then ^ otherwise));
        }
    }
}

#[inline]
fn lanes(values: &[u64], wire: Lit) -> u64 {
    values[wire.gate()] ^ u64::from(wire.is_negated()).wrapping_neg()
}

/// The value of each gate of a cone, with a bit for each request of one pass.
#[derive(Default)]
pub(crate) struct Values(Vec<u64>);

impl Values {
    #[inline]
    pub fn lanes(&self, wire: Lit) -> u64 {
        lanes(&self.0, wire)
    }

    #[inline]
    pub fn holds(&self, wire: Lit, lane: usize) -> bool {
        self.lanes(wire) >> lane & 1 == 1
    }
}
