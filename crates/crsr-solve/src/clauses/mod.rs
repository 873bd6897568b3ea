//! Part of a cone as clauses in a SAT solver.
//!
//! A gate is *opened* when its own clauses are added. Until then it is a free variable, as is each
//! atom but for what is known of all requests. So if the clauses have no model, there is no request.

mod justify;
mod order;

use std::cell::Cell;
use std::collections::BTreeMap;

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};
use crsr_circuit::{Atom, Joint, Lit, Test};
use crsr_xacml::function::Quantifier;
use crsr_xacml::value::Key;
use foldhash::HashMap;
pub(crate) use justify::Justification;

use crate::Settings;
use crate::cases::Cases;
use crate::cone::Values;
use crate::interval::Cut;
use crate::profile::can_be_unreadable;
use crate::theory::{Fact, Scope, Subject};

/// A literal of the SAT solver.
pub(crate) type Literal = batsat::Lit;

/// Gates up to this size are opened as soon as they are met.
const SMALL: u8 = 24;

/// Counts conflicts, and stops a search at a limit.
#[derive(Default)]
struct Meter {
    conflicts: u64,
    limit: u64,
}

impl Callbacks for Meter {
    fn on_new_clause(&mut self, _: &[Literal], kind: ClauseKind) {
        self.conflicts += u64::from(kind == ClauseKind::Learnt);
    }

    fn stop(&self) -> bool {
        self.conflicts > self.limit
    }
}

#[derive(Clone, Copy)]
struct Node {
    literal: Literal,
    is_open: bool,
    /// The last justification that reached it.
    visit: u32,
}

#[derive(Clone, Copy)]
struct Column {
    present: Literal,
    several: Literal,
    /// Some value equals one of the constants met so far.
    matched: Literal,
}

/// How far a search goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// Until there is a witness or a proof, or the budget is spent.
    Settle,
    /// The same, for a part of a goal that has been split, and is not split again.
    SettlePart,
}

/// What the searches in one cone share.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub scope: &'a Scope<'a>,
    /// Each gate's value on the blank request, which is the value that the solver tries first.
    pub blank: &'a Values,
    pub cases: &'a Cases<'a>,
    pub settings: &'a Settings,
    pub aim: Aim,
    /// How many goals turned out to have no parts.
    pub failed_splits: &'a Cell<u32>,
}

pub(crate) struct Clauses<'a> {
    scope: &'a Scope<'a>,
    blank: &'a Values,
    cases: &'a Cases<'a>,
    /// For each case, a literal that is true of the requests in it.
    in_case: Vec<Literal>,
    sat: batsat::Solver<Meter>,
    never: Literal,
    nodes: HashMap<usize, Node>,
    columns: HashMap<usize, Column>,
    /// One variable for all the constants of an attribute that are equal.
    equalities: HashMap<(usize, Key<'a>), Literal>,
    /// For each cut of a quantity, whether it has a value below and whether it has one above.
    cuts: BTreeMap<(usize, &'a Cut), [Literal; 2]>,
    /// Every gate that has been closed, some of which are open by now.
    closed: Vec<usize>,
    /// Those that are new since the last search.
    fresh: Vec<usize>,
    /// What is true of a plain request: no bags and nothing unreadable, then nothing required missing.
    pub plain: [Vec<Literal>; 2],
    /// How many gates are open.
    pub opened: usize,
    visits: u32,
    buffer: Vec<Literal>,
}

impl<'a> Clauses<'a> {
    pub fn new(Ground { scope, blank, cases, settings: &Settings { seed, .. }, .. }: Ground<'a>) -> Self {
        let random_seed = (seed % (1 << 30) + 1) as f64;
        let options = SolverOpts {
            random_seed,
            rnd_init_act: seed != 0,
            min_learnts_lim: 1000,
            ..SolverOpts::default()
        };
        let mut sat = batsat::Solver::new(options, Meter::default());
        let never = Literal::new(sat.new_var_default(), true);
        sat.add_clause_reuse(&mut vec![!never]);
        let mut clauses = Self {
            scope,
            blank,
            cases,
            in_case: Vec::new(),
            fresh: Vec::new(),
            sat,
            never,
            nodes: HashMap::from_iter([(0, Node { literal: never, is_open: true, visit: 0 })]),
            columns: HashMap::default(),
            equalities: HashMap::default(),
            cuts: BTreeMap::new(),
            closed: Vec::new(),
            plain: Default::default(),
            opened: 0,
            visits: 0,
            buffer: Vec::new(),
        };
        let mut in_case: Vec<Literal> =
            cases.attributes.iter().map(|&attribute| !clauses.column(attribute).present).collect();
        if !in_case.is_empty() {
            in_case.push(clauses.variable(true));
            clauses.add(&in_case);
        }
        in_case.extend(cases.singles.iter().map(|&gate| !clauses.wire(Lit::of_gate(gate))));
        Self { in_case, ..clauses }
    }

    /// Notes that a wire is false in a case.
    pub fn rule_out(&mut self, wire: Lit, case: usize) {
        let clause = [!self.in_case[case], !self.wire(wire)];
        self.add(&clause);
    }

    /// A new variable, which is tried with the value `usual` first.
    pub fn variable(&mut self, usual: bool) -> Literal {
        Literal::new(self.sat.new_var(lbool::new(usual), true), true)
    }

    pub fn add(&mut self, clause: &[Literal]) {
        self.buffer.clear();
        self.buffer.extend_from_slice(clause);
        self.sat.add_clause_reuse(&mut self.buffer);
    }

    /// The literal of a wire, made if it is new.
    pub fn wire(&mut self, wire: Lit) -> Literal {
        let gate = wire.gate();
        let literal = self.nodes.get(&gate).map(|node| node.literal).unwrap_or_else(|| self.add_node(gate));
        literal.apply_sign(!wire.is_negated())
    }

    fn add_node(&mut self, gate: usize) -> Literal {
        let (is_atom, is_small) =
            (self.scope.cone.operands(gate).is_none(), self.scope.cone.size(gate) <= SMALL);
        let usual = lbool::new(self.blank.holds(Lit::of_gate(gate), 0));
        // A small gate is opened at once and so follows from its atoms: the solver need never choose its value.
        let literal =
            if is_atom { self.atom(gate) } else { Literal::new(self.sat.new_var(usual, !is_small), true) };
        self.nodes.insert(gate, Node { literal, is_open: is_atom, visit: 0 });
        if is_small {
            self.open(gate);
        } else {
            self.fresh.push(gate);
        }
        literal
    }

    pub fn is_closed(&self, gate: usize) -> bool {
        self.nodes.get(&gate).is_some_and(|node| !node.is_open)
    }

    /// Adds the clauses of a gate that has a literal, unless it has them.
    pub fn open(&mut self, gate: usize) {
        let node = self.nodes.get_mut(&gate).filter(|node| !node.is_open);
        let (Some(node), Some(operands)) = (node, self.scope.cone.operands(gate)) else { return };
        node.is_open = true;
        self.opened += 1;
        let (out, [condition, then, otherwise]) = (node.literal, operands.map(|operand| self.wire(operand)));
        self.add(&[!condition, !then, out]);
        if otherwise == self.never {
            self.add(&[!out, condition]);
            self.add(&[!out, then]);
            return;
        }
        self.add(&[!condition, then, !out]);
        self.add(&[condition, !otherwise, out]);
        self.add(&[condition, otherwise, !out]);
        // These follow from the others, but spare the solver a decision on the condition.
        self.add(&[!then, !otherwise, out]);
        self.add(&[then, otherwise, !out]);
    }

    fn column(&mut self, attribute: usize) -> Column {
        if !self.columns.contains_key(&attribute) {
            for &member in self.scope.family(attribute) {
                let is_required = self.scope.is_required(member);
                let present = if self.scope.attribute(member).is_clock() {
                    !self.never
                } else {
                    self.variable(is_required)
                };
                let several = self.variable(false);
                self.add(&[!several, present]);
                self.plain[0].push(!several);
                self.plain[1].extend(is_required.then_some(present));
                self.columns.insert(member, Column { present, several, matched: self.never });
            }
        }
        self.columns[&attribute]
    }

    /// The literal of an atom, with the clauses that tie it to its attributes' sizes.
    fn atom(&mut self, gate: usize) -> Literal {
        let (scope, subject) = (self.scope, Subject::Atom(gate));
        let (atom, read) = (scope.cone.atom(gate), scope.reads(&subject));
        let columns: smallvec::SmallVec<Column, 2> =
            read.iter().map(|&attribute| self.column(attribute)).collect();
        let usual = self.blank.holds(Lit::of_gate(gate), 0);
        let literal = match atom {
            Atom::Present(_) => return columns[0].present,
            Atom::Unreadable(attribute) if !can_be_unreadable(attribute) => return self.never,
            Atom::Any(_, Test::Equal(constant)) => self.equality(read[0], constant.key()),
            _ => self.variable(usual),
        };
        if let Some(bound) = scope.bound(gate) {
            self.tie(literal, bound, read);
        }
        match atom {
            Atom::Any(_, Test::Equal(_)) => {}
            Atom::Single(_) => {
                let Column { present, several, .. } = columns[0];
                self.add(&[!literal, present]);
                self.add(&[!literal, !several]);
                self.add(&[literal, !present, several]);
            }
            Atom::AtLeast(..) => self.add(&[!literal, columns[0].several]),
            Atom::Unreadable(_) => {
                self.add(&[!literal, !columns[0].present]);
                self.plain[0].push(!literal);
            }
            Atom::Any(..) | Atom::Joint(_) => {
                let may_be_empty = matches!(atom, Atom::Joint(Joint { last: Quantifier::All, .. }));
                columns[..columns.len() - usize::from(may_be_empty)]
                    .iter()
                    .for_each(|one| self.add(&[!literal, one.present]));
            }
            _ => {}
        }
        literal
    }

    /// A bag that has two different constants has several values.
    fn equality(&mut self, attribute: usize, constant: Key<'a>) -> Literal {
        if let Some(&known) = self.equalities.get(&(attribute, constant)) {
            return known;
        }
        let (column, literal, matched) = (self.column(attribute), self.variable(false), self.variable(false));
        self.add(&[!literal, column.present]);
        self.add(&[!literal, !column.matched, column.several]);
        self.add(&[!literal, matched]);
        self.add(&[!column.matched, matched]);
        self.columns.insert(attribute, Column { matched, ..column });
        self.equalities.insert((attribute, constant), literal);
        literal
    }

    /// The literal that is true where a fact is.
    pub fn fact(&mut self, (subject, holds): Fact) -> Literal {
        let literal = match subject {
            Subject::Present(attribute) => self.column(attribute).present,
            Subject::Several(attribute) => self.column(attribute).several,
            Subject::Atom(gate) => self.wire(Lit::of_gate(gate)),
        };
        literal.apply_sign(holds)
    }

    /// The gates that have a literal but are not open, the earliest first. New ones get what the cases know.
    pub fn closed_gates(&mut self) -> Vec<usize> {
        while let Some(gate) = self.fresh.pop() {
            if self.is_closed(gate) {
                self.closed.push(gate);
                let claims = self
                    .cases
                    .all()
                    .flat_map(|case| [(Lit::of_gate(gate), case), (!Lit::of_gate(gate), case)]);
                let cases = self.cases;
                claims
                    .filter(|&(wire, case)| cases.rule_out(wire, case))
                    .for_each(|(wire, case)| self.rule_out(wire, case));
            }
        }
        self.closed.retain(|gate| !self.nodes[gate].is_open);
        self.closed.sort_unstable();
        self.closed.clone()
    }

    /// Opens each closed gate that reads, nearly directly, a large gate that has a literal, or that reads
    /// little else than gates with literals.
    ///
    /// Left free, it could contradict those, as when two folds of the same rules are compared. Each makes others
    /// overlap, so it stops after about `count`.
    pub fn open_overlapping(&mut self, count: usize) {
        let (cone, limit) = (self.scope.cone, self.opened + count);
        let operands = |gate: usize| cone.operands(gate).into_iter().flatten().map(Lit::gate);
        let large = |gate: usize| operands(gate).filter(|&one| cone.size(one) > SMALL);
        let overlaps = |nodes: &HashMap<usize, Node>, gate: usize| {
            large(gate).any(|operand| {
                nodes.contains_key(&operand) || large(operand).any(|below| nodes.contains_key(&below))
            })
        };
        let adds_little = |nodes: &HashMap<usize, Node>, gate: usize| {
            let mut pending = smallvec::SmallVec::<usize, 64>::from([gate]);
            let mut visit = || {
                pending.pop().map(|one| pending.extend(operands(one).filter(|one| !nodes.contains_key(one))))
            };
            (0..=SMALL).any(|_| visit().is_none())
        };
        let mut pending = self.closed_gates();
        while let Some(gate) = pending.pop().filter(|_| self.opened < limit) {
            if self.is_closed(gate) && (overlaps(&self.nodes, gate) || adds_little(&self.nodes, gate)) {
                self.open(gate);
                pending.extend(large(gate));
            }
        }
    }

    /// For each closed gate, that it is as on the blank request.
    pub fn undisturbed(&mut self) -> Vec<Literal> {
        let closed = self.closed_gates().into_iter();
        closed
            .map(|gate| self.nodes[&gate].literal.apply_sign(self.blank.holds(Lit::of_gate(gate), 0)))
            .collect()
    }

    /// Whether the clauses have a model with these assumptions; none if `budget` conflicts do not tell.
    pub fn solve(&mut self, assumptions: &[Literal], budget: &mut u64) -> Option<bool> {
        *self.sat.cb_mut() = Meter { conflicts: 0, limit: *budget };
        let result = self.sat.solve_limited(assumptions);
        *budget = budget.saturating_sub(self.sat.cb().conflicts);
        (result != lbool::UNDEF).then(|| result == lbool::TRUE)
    }

    /// The first of `wishes` that the last search, which found no model, leant on. But an attribute that
    /// may not have exactly one value is left out, which is plainer than a bag.
    pub fn to_waive(&self, wishes: &[Literal]) -> Option<Literal> {
        let mut leant_on = wishes.iter().copied().filter(|&wish| self.leant_on(wish));
        let first = leant_on.next()?;
        let column = self.kept_single_by(first);
        Some(leant_on.find(|&wish| column.is_some_and(|column| column.present == wish)).unwrap_or(first))
    }

    /// Whether those of `wishes` that the last search leant on all say that an attribute is no bag.
    pub fn leant_on_single_values(&self, wishes: &[Literal]) -> bool {
        wishes.iter().all(|&wish| !self.leant_on(wish) || self.kept_single_by(wish).is_some())
    }

    /// The attribute, if any, that `wish` says is no bag.
    fn kept_single_by(&self, wish: Literal) -> Option<&Column> {
        self.columns.values().find(|column| !column.several == wish)
    }

    /// Whether the last search, which found no model, leant on this assumption.
    pub fn leant_on(&self, assumption: Literal) -> bool {
        self.sat.unsat_core_contains_lit(!assumption)
    }
}
