//! How readily a person recognises a request, as wires, so that it can be both measured and asked for.

use std::sync::Arc;

use crsr_circuit::{Atom, Circuit, Lit, Test, Wiring};
use crsr_kill::Positions;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Attribute, NodeId};
use crsr_xacml::{DataType, Decision};
use foldhash::fast::FixedState;
use indexmap::IndexMap;

/// What is odd about a request, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Oddness {
    pub fails: bool,
    pub has_bag: bool,
    /// It has single values, and one is not among those that the policy lists for its attribute.
    invents: bool,
}

impl Oddness {
    /// That of the request `at`, given those on which each of [`Oddities::wires`] is true.
    pub fn of(lists: &[Positions], at: u32) -> Self {
        let [fails, has_bag, invents] = [0, 1, 2].map(|way| lists[way].binary_search(&at).is_ok());
        Self { fails, has_bag, invents }
    }

    /// Whether the request is not plain.
    pub fn is_odd(self) -> bool {
        self.fails || self.has_bag
    }
}

/// The tests that a policy makes of one attribute.
#[derive(Default)]
pub(crate) struct Tests {
    /// The wires of its comparisons for equality with a constant.
    pub equalities: Vec<Lit>,
    /// The wires of every other atom that looks at its values.
    pub others: Vec<Lit>,
}

/// The tests of each attribute that the atoms of `circuit` read.
pub(crate) fn tests(circuit: &Circuit) -> IndexMap<Arc<Attribute>, Tests, FixedState> {
    let mut all = IndexMap::<_, Tests, _>::default();
    for (atom, wire) in circuit.atoms() {
        match atom {
            Atom::Any(attribute, Test::Equal(_)) => {
                all.entry(attribute.clone()).or_default().equalities.push(wire)
            }
            Atom::Any(attribute, _) => all.entry(attribute.clone()).or_default().others.push(wire),
            Atom::Present(attribute) | Atom::Single(attribute) => {
                _ = all.entry(attribute.clone()).or_default()
            }
            _ => {
                let read = atom.expressions().into_iter().flat_map(|expr| expr.attributes());
                read.for_each(|attribute| all.entry(attribute).or_default().others.push(wire));
            }
        }
    }
    all
}

/// Where a request is odd in each way.
#[derive(Clone, Copy)]
pub(super) struct Oddities {
    pub fails: Lit,
    pub has_bag: Lit,
    invents: Lit,
}

impl Oddities {
    /// `circuit` must hold the policy alone, or the values that mutants bring would count as its own.
    pub fn new(circuit: &mut Circuit, wiring: &Wiring) -> Self {
        let (mut bags, mut inventions) = (Vec::new(), Vec::new());
        for (attribute, Tests { equalities, others }) in tests(circuit) {
            let (present, listed) = (circuit.present(&attribute), circuit.any(&equalities));
            if others.is_empty() && !equalities.is_empty() && attribute.data_type != DataType::Boolean {
                inventions.push(circuit.and(present, !listed));
            }
            let single = circuit.input(Atom::Single(attribute));
            bags.push(circuit.and(present, !single));
        }
        let (has_bag, invents) = (circuit.any(&bags), circuit.any(&inventions));
        let fails = circuit.is_decision(wiring.verdict(NodeId::ROOT), Decision::Indeterminate);
        Self { fails, has_bag, invents: circuit.and(invents, !has_bag) }
    }

    pub fn wires(self) -> [Lit; 3] {
        [self.fails, self.has_bag, self.invents]
    }
}
