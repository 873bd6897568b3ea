//! The gates, with constants folded and equal gates shared.

use std::hash::BuildHasher;
use std::ops::Not;
use std::sync::Arc;

use crsr_xacml::logic::{Logic, Truth};
use crsr_xacml::model::Variable;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use indexmap::IndexSet;

use crate::atom::Atom;

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    /// Never true.
    pub const FALSE: Self = Self(0);
    /// Always true.
    pub const TRUE: Self = Self(1);

    /// The output of the gate with this index.
    pub fn of_gate(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    /// The gate's index, which is above the index of each of its operands.
    #[inline]
    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether it is the negation of the gate's output.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Itself, negated if `negate`.
    #[inline]
    #[must_use]
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Lit {
    #[inline]
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// What a gate computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// Gate 0, and no other.
    False,
    /// The atom with this index.
    Input(usize),
    /// If the first, the second, else the third. A conjunction has [`Lit::FALSE`] as its third.
    Select(Lit, Lit, Lit),
}

/// Gates over atoms, in an order in which they can be evaluated. It only ever grows.
///
/// Folds make chains as long as a policy has rules, so walk it with a loop, not by recursion.
#[derive(Clone)]
pub struct Circuit {
    /// An input is stored as `[FALSE, atom, FALSE]`, since no real gate has a constant condition.
    gates: Vec<[Lit; 3]>,
    /// For each gate, the first gates that have it as their latest operand. That operand is usually
    /// new, and so in cache, which makes this far quicker than `crowded`, where any others are.
    users: Vec<[u32; 3]>,
    crowded: HashTable<u32>,
    atoms: IndexSet<Atom, FixedState>,
    inputs: Vec<Lit>,
    pub(crate) variables: HashMap<Arc<Variable>, Truth<Lit>>,
}

impl Default for Circuit {
    fn default() -> Self {
        Self {
            gates: vec![[Lit::FALSE; 3]],
            users: vec![[NO_USER; 3]],
            crowded: HashTable::new(),
            atoms: IndexSet::default(),
            inputs: Vec::new(),
            variables: HashMap::default(),
        }
    }
}

const NO_USER: u32 = 0;

#[inline]
fn hash([a, b, c]: [Lit; 3]) -> u64 {
    FixedState::default().hash_one(u128::from(a.0) << 64 | u128::from(b.0) << 32 | u128::from(c.0))
}

impl Circuit {
    /// The number of gates.
    pub fn gate_count(&self) -> usize {
        self.gates.len()
    }

    /// The gate with this index.
    #[inline]
    pub fn gate(&self, index: usize) -> Gate {
        match self.gates[index] {
            _ if index == 0 => Gate::False,
            [Lit::FALSE, atom, _] => Gate::Input(atom.0 as usize),
            [condition, then, otherwise] => Gate::Select(condition, then, otherwise),
        }
    }

    /// The atom with this index.
    pub fn atom(&self, index: usize) -> &Atom {
        &self.atoms[index]
    }

    /// The index of the atom that is this wire's gate, if it is one.
    #[inline]
    pub fn atom_of(&self, wire: Lit) -> Option<usize> {
        if let Gate::Input(atom) = self.gate(wire.gate()) { Some(atom) } else { None }
    }

    /// Every atom with its wire, in order of index.
    pub fn atoms(&self) -> impl ExactSizeIterator<Item = (&Atom, Lit)> {
        self.atoms.iter().zip(self.inputs.iter().copied())
    }

    /// The wire of an atom.
    pub fn input(&mut self, atom: Atom) -> Lit {
        let (index, is_new) = self.atoms.insert_full(atom);
        if is_new {
            self.inputs.push(Lit::of_gate(self.gates.len()));
            self.push([Lit::FALSE, Lit(index as u32), Lit::FALSE]);
        }
        self.inputs[index]
    }

    /// Whether any of `wires` is true. The tree is balanced, so lists that differ little share most of it.
    pub fn any(&mut self, wires: &[Lit]) -> Lit {
        match wires {
            [] => Lit::FALSE,
            [only] => *only,
            _ => {
                let (left, right) = wires.split_at(wires.len().next_power_of_two() / 2);
                let (left, right) = (self.any(left), self.any(right));
                self.or(left, right)
            }
        }
    }

    /// Whether all of `wires` are true.
    pub fn all(&mut self, wires: &[Lit]) -> Lit {
        !self.any(&wires.iter().map(|&wire| !wire).collect::<Vec<_>>())
    }

    fn push(&mut self, gate: [Lit; 3]) {
        self.gates.push(gate);
        self.users.push([NO_USER; 3]);
    }

    fn intern(&mut self, gate: [Lit; 3]) -> Lit {
        let Self { gates, users, crowded, .. } = self;
        let (is_it, next) = (|at: &u32| gates[*at as usize] == gate, gates.len() as u32);
        let latest = gate[0].max(gate[1]).max(gate[2]).gate();
        let index = match users[latest].iter_mut().find(|user| **user == NO_USER || is_it(user)) {
            Some(user) if *user != NO_USER => *user,
            Some(free) => {
                *free = next;
                next
            }
            None => *crowded.entry(hash(gate), is_it, |&at| hash(gates[at as usize])).or_insert(next).get(),
        };
        if index == next {
            self.push(gate);
        }
        Lit::of_gate(index as usize)
    }

    /// `select` for a condition that is not constant and branches that differ.
    fn choose(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let given = |branch: Lit, value: bool| match branch.gate() == condition.gate() {
            true => Lit::from((branch == condition) == value),
            false => branch,
        };
        match (given(then, true), given(otherwise, false)) {
            (then, Lit::FALSE) => self.and(condition, then),
            (then, Lit::TRUE) => !self.and(condition, !then),
            (Lit::FALSE, otherwise) => self.and(!condition, otherwise),
            (Lit::TRUE, otherwise) => !self.and(!condition, !otherwise),
            (then, otherwise) => {
                let (then, otherwise) =
                    if condition.is_negated() { (otherwise, then) } else { (then, otherwise) };
                let negate = otherwise.is_negated();
                let gate =
                    [Lit::of_gate(condition.gate()), then.negated_if(negate), otherwise.negated_if(negate)];
                self.intern(gate).negated_if(negate)
            }
        }
    }
}

impl Logic for Circuit {
    type Bit = Lit;

    #[inline]
    fn select(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match condition {
            Lit::FALSE => otherwise,
            _ if condition == Lit::TRUE || then == otherwise => then,
            _ => self.choose(condition, then, otherwise),
        }
    }

    #[inline]
    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match (a.min(b), a.max(b)) {
            (Lit::FALSE, _) => Lit::FALSE,
            (low, high) if low == Lit::TRUE || low == high => high,
            (low, high) if low == !high => Lit::FALSE,
            (low, high) => self.intern([low, high, Lit::FALSE]),
        }
    }
}
