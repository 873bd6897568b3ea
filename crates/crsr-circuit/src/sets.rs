//! Sets of classes of directive that depend on the request, and whether one has all that are needed.
//!
//! A set is kept as the choices and unions that made it, since to spell it out takes a wire for each class.
//! The question goes down through them, and so is answered once for the parts that mutants share.

use crsr_xacml::logic::Logic;

use crate::gates::{Circuit, Lit};
use crate::rows::{Row, Rows};

/// A deeper term is spelt out, which bounds the recursion.
const MAX_DEPTH: u16 = 256;

/// The later a term was made, the greater it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Set {
    /// Where it has each class.
    Spelt(Row),
    Term(u32),
}

impl Set {
    pub const EMPTY: Self = Self::Spelt(Row::EMPTY);
}

struct Term {
    operands: [Set; 2],
    /// It is the first operand where this holds, and else the second. A union has none.
    condition: Option<Lit>,
    depth: u16,
    spelt: Option<Row>,
    /// The last question to `completes`, with its answer.
    completes: Option<(Row, Lit)>,
}

#[derive(Default)]
pub(crate) struct Sets {
    pub rows: Rows,
    terms: Vec<Term>,
}

impl Sets {
    pub fn select(&mut self, circuit: &mut Circuit, condition: Lit, then: Set, otherwise: Set) -> Set {
        match condition {
            Lit::FALSE => otherwise,
            _ if condition == Lit::TRUE || then == otherwise => then,
            _ => self.term(circuit, Some(condition), [then, otherwise]),
        }
    }

    pub fn union(&mut self, circuit: &mut Circuit, a: Set, b: Set) -> Set {
        match [a, b] {
            [Set::EMPTY, only] | [only, Set::EMPTY] => only,
            // The second is asked and the first spelt out, so the second should be the one that an edit made.
            [Set::Term(_), _] if a > b => self.term(circuit, None, [b, a]),
            _ => self.term(circuit, None, [a, b]),
        }
    }

    fn term(&mut self, circuit: &mut Circuit, condition: Option<Lit>, operands: [Set; 2]) -> Set {
        let [a, b] =
            operands.map(|set| if let Set::Term(at) = set { self.terms[at as usize].depth } else { 0 });
        let (set, depth) = (Set::Term(self.terms.len() as u32), a.max(b) + 1);
        self.terms.push(Term { operands, condition, depth, spelt: None, completes: None });
        if depth > MAX_DEPTH { Set::Spelt(self.spell(circuit, set)) } else { set }
    }

    /// Where `set` has each class.
    pub fn spell(&mut self, circuit: &mut Circuit, set: Set) -> Row {
        let at = match set {
            Set::Spelt(row) => return row,
            Set::Term(at) => at as usize,
        };
        let Term { operands, condition, spelt, .. } = self.terms[at];
        spelt.unwrap_or_else(|| {
            let rows = operands.map(|operand| self.spell(circuit, operand));
            let row = match condition {
                Some(condition) => self.rows.select(circuit, condition, rows),
                None => self.rows.union(circuit, rows),
            };
            *self.terms[at].spelt.insert(row)
        })
    }

    /// Where `set` has each class that `others` lacks.
    pub fn completes(&mut self, circuit: &mut Circuit, others: Row, set: Set) -> Lit {
        let Set::Term(at) = set else {
            let both = self.with(circuit, others, set);
            return self.rows.all(circuit, both);
        };
        let answer = match self.terms[at as usize] {
            Term { completes: Some((asked, answer)), .. } if asked == others => answer,
            Term { operands, condition: Some(condition), .. } => {
                let [then, otherwise] = operands.map(|operand| self.completes(circuit, others, operand));
                circuit.select(condition, then, otherwise)
            }
            Term { operands: [first, second], .. } => {
                let more = self.with(circuit, others, first);
                self.completes(circuit, more, second)
            }
        };
        self.terms[at as usize].completes = Some((others, answer));
        answer
    }

    /// Where `others` or `set` has each class.
    pub fn with(&mut self, circuit: &mut Circuit, others: Row, set: Set) -> Row {
        let row = self.spell(circuit, set);
        self.rows.union(circuit, [others, row])
    }
}
