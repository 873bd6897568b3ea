//! The gates that some goals need, copied out of their circuit, and run on 64 requests at a time.
//!
//! Gates keep their order, so a higher index is still a gate made later. The atoms come first.

use std::sync::Arc;

use crsr_circuit::{Atom, Circuit, Gate, Lit};
use crsr_kill::{Plane, Program, Simulator};
use crsr_xacml::Request;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::Attribute;

use crate::absence::{Absent, needed_by};

/// The requests that one pass runs.
pub(crate) const LANES: usize = u64::BITS as usize;

pub(crate) struct Cone {
    /// The atom with index `i` is gate `i + 1`.
    pub circuit: Circuit,
    /// How many gates and atoms each gate would have if none were shared, at most 255.
    sizes: Vec<u8>,
    /// For each goal, where it is true and the domain admits the request.
    pub goals: Vec<Lit>,
    /// An attribute that every goal needs a request to lack. The gates are folded for that.
    pub absent: Option<Arc<Attribute>>,
}

impl Cone {
    /// Each goal is a conjunction of wires of `circuit`. `domain` is true of the requests that count.
    pub fn new<'g>(
        circuit: &Circuit,
        goals: impl Iterator<Item = &'g [Lit]> + Clone,
        domain: (&Circuit, Lit),
        absent: Absent<'_>,
    ) -> Self {
        let wires: Vec<Lit> = goals.clone().flatten().copied().collect();
        let sources = [(domain.0, std::slice::from_ref(&domain.1)), (circuit, &wires)]
            .map(|(circuit, wires)| (circuit, circuit.cone(wires.iter().copied()), wires));
        let given = |atom: &Atom| match atom {
            Atom::ChecksDirectives => Some(true),
            _ => (needed_by(atom)? == absent?).then_some(false),
        };
        let mut own = Circuit::default();
        let is_absent = absent.map_or(Lit::TRUE, |attribute| !own.present(attribute));
        for (circuit, cone, _) in &sources {
            let needed =
                circuit.atoms().filter(|(atom, wire)| cone.contains(wire.gate()) && given(atom).is_none());
            needed.for_each(|(atom, _)| _ = own.input(atom.clone()));
        }
        let [admitted, copies] = sources.map(|(circuit, cone, wires)| {
            own.import(circuit, &cone, wires, |wire| given(circuit.atom(circuit.atom_of(wire)?)))
        });
        let (mut copies, admitted) = (copies.into_iter(), own.and(admitted[0], is_absent));
        let mut goal =
            |parts: &[Lit]| copies.by_ref().take(parts.len()).fold(admitted, |all, next| own.and(all, next));
        let goals = goals.map(&mut goal).collect();
        let mut cone =
            Self { sizes: vec![0; own.gate_count()], circuit: own, goals, absent: absent.cloned() };
        for gate in 1..cone.gate_count() {
            let operands = cone.operands(gate).into_iter().flatten();
            cone.sizes[gate] = operands.fold(1, |size: u8, one| size.saturating_add(cone.sizes[one.gate()]));
        }
        cone
    }

    /// The operands of a gate that selects; none for an atom or the constant.
    #[inline]
    pub fn operands(&self, gate: usize) -> Option<[Lit; 3]> {
        if let Gate::Select(a, b, c) = self.circuit.gate(gate) { Some([a, b, c]) } else { None }
    }

    /// The atom that is this gate.
    pub fn atom(&self, gate: usize) -> &Atom {
        self.circuit.atom(gate - 1)
    }

    pub fn gate_count(&self) -> usize {
        self.circuit.gate_count()
    }

    pub fn size(&self, gate: usize) -> u8 {
        self.sizes[gate]
    }

    /// The program that evaluates the atoms, for [`run`](Self::run).
    pub fn atom_program(&self) -> Program {
        Program::new(&self.circuit, &self.circuit.atoms().map(|(_, wire)| wire).collect::<Vec<_>>())
    }

    /// Evaluates every gate on up to [`LANES`] requests, with the real functions.
    pub fn run(&self, atoms: &mut Simulator<'_>, requests: &[&Request], values: &mut Values) {
        let values = &mut values.0;
        values.resize(self.gate_count(), 0);
        // Only an attribute provider can make loading fail, and there is none.
        if atoms.load(requests, Plane::EMPTY).is_ok() {
            atoms.run(|atom, plane| values[atom + 1] = plane.0[0]);
        }
        for gate in 1..self.gate_count() {
            let Some([a, b, c]) = self.operands(gate) else { continue };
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
