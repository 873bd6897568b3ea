//! Equality and order between values, as linear inequalities over whole numbers.
//!
//! A number, date or time stands for its key. Text has an order too, so its constants are spread
//! far apart on the line. Any other term is a variable. The inequalities are implied by the claims,
//! and one that would overflow is left out, so a contradiction among them is a proof.

use std::collections::BTreeMap;

use crsr_circuit::{Term, Test};
use crsr_xacml::function::{Operation, Relation};
use crsr_xacml::model::Attribute;
use crsr_xacml::value::Key;
use crsr_xacml::{DataType, Value};
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::assign::{Claim, substitute};
use crate::value::{Line, constants, term_of};

/// The most inequalities that an elimination keeps.
const MAX_ROWS: usize = 400;
/// The room between two constants that are text, which is more than there can be variables.
const TEXT_GAP: i128 = 1 << 32;

/// A constant plus multiples of variables. As a row, it says that this sum is at most zero.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Sum {
    factors: BTreeMap<usize, i128>,
    constant: i128,
}

impl Sum {
    fn of(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    fn variable(index: usize) -> Self {
        Self { factors: [(index, 1)].into(), constant: 0 }
    }

    /// Itself plus `times` the other; none on overflow.
    fn plus(mut self, times: i128, other: &Self) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(times)?)?;
        for (&variable, factor) in &other.factors {
            let own = self.factors.entry(variable).or_default();
            *own = own.checked_add(factor.checked_mul(times)?)?;
        }
        self.factors.retain(|_, factor| *factor != 0);
        Some(self)
    }

    /// The row that says it stands in `relation` to zero.
    fn row(&self, relation: Relation) -> Option<Self> {
        let is_strict = matches!(relation, Relation::Less | Relation::Greater);
        Self::of(is_strict.into())
            .plus(if matches!(relation, Relation::Less | Relation::LessOrEqual) { 1 } else { -1 }, self)
    }
}

/// The rows that follow from `rows` and name no variable but `kept` (Fourier and Motzkin).
fn eliminate(mut rows: Vec<Sum>, kept: Option<usize>) -> Vec<Sum> {
    while let Some(&variable) = rows.iter().flat_map(|row| row.factors.keys()).find(|one| Some(**one) != kept)
    {
        let (with, mut without): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.factors.contains_key(&variable));
        let (upper, lower): (Vec<_>, Vec<_>) = with.iter().partition(|row| row.factors[&variable] > 0);
        let pairs = upper.iter().flat_map(|upper| lower.iter().map(move |lower| (upper, lower)));
        without.extend(pairs.filter_map(|(upper, lower)| {
            Sum::default()
                .plus(lower.factors[&variable].checked_neg()?, upper)?
                .plus(upper.factors[&variable], lower)
        }));
        // Of rows that differ only in their constant, the largest says most.
        without.sort_by(|a, b| b.cmp(a));
        without.dedup_by(|a, b| a.factors == b.factors);
        without.drain(..without.len().saturating_sub(MAX_ROWS));
        rows = without;
    }
    rows
}

fn is_contradictory(rows: Vec<Sum>) -> bool {
    eliminate(rows, None).iter().any(|row| row.constant > 0)
}

fn opposite(relation: Relation) -> Relation {
    match relation {
        Relation::Less => Relation::GreaterOrEqual,
        Relation::LessOrEqual => Relation::Greater,
        Relation::Greater => Relation::LessOrEqual,
        Relation::GreaterOrEqual => Relation::Less,
    }
}

/// What some claims imply.
pub(super) struct System {
    rows: Vec<Sum>,
    /// Sums that are not zero.
    unequal: Vec<Sum>,
    /// Each term that is a variable, and whether its case is ignored. The elements come first.
    variables: IndexSet<(Term, bool), FixedState>,
    /// The constants that are text, in order.
    texts: Vec<Vec<u8>>,
}

/// A comparison of two terms, over elements, that comes to `value` without failing.
struct Comparison {
    operation: Operation,
    sides: [Term; 2],
    value: bool,
    of_doubles: bool,
}

/// The comparisons that a claim amounts to. `sound` holds terms that are known not to fail.
fn comparisons(claim: &Claim<'_>, origins: &[&Attribute], sound: &[Term]) -> Vec<Comparison> {
    let plain = |operation, constant: &Value, value| {
        let of_doubles = origins[claim.on[0]].data_type == DataType::Double;
        Comparison {
            operation,
            sides: [Term::Hole(claim.on[0]), Term::Constant(constant.clone())],
            value,
            of_doubles,
        }
    };
    let (term, value) = match &*claim.test {
        Test::Equal(constant) => return vec![plain(Operation::Equal, constant, claim.passes)],
        Test::Order(relation, constant) => {
            return vec![plain(Operation::Order(*relation), constant, claim.passes)];
        }
        Test::NoneOf(all) if claim.passes => {
            return all.iter().map(|one| plain(Operation::Equal, one, false)).collect();
        }
        Test::Gives(term, wanted) => {
            (substitute(term, &|hole| Term::Hole(claim.on[hole])), *wanted == claim.passes)
        }
        _ => return Vec::new(),
    };
    let Term::Call(function, arguments) = &term else { return Vec::new() };
    let is_sound = |term: &Term| !term.can_fail() || sound.contains(term);
    let operation = function.operation();
    match (operation, &**arguments) {
        (Operation::Equal | Operation::EqualIgnoreCase | Operation::Order(_), [a, b])
            if claim.passes || is_sound(a) && is_sound(b) =>
        {
            let of_doubles = function.signature().parameters[0].data_type() == Some(&DataType::Double);
            vec![Comparison { operation, sides: [a.clone(), b.clone()], value, of_doubles }]
        }
        _ if claim.passes || is_sound(&term) => {
            let sides = [term.clone(), Term::Constant(Value::Boolean(value))];
            vec![Comparison { operation: Operation::Equal, sides, value: true, of_doubles: false }]
        }
        _ => Vec::new(),
    }
}

impl System {
    pub fn new(origins: &[&Attribute], claims: &[Claim<'_>]) -> Self {
        let bytes =
            |value: &Value| if let Key::Bytes(bytes) = value.key() { Some(bytes.to_vec()) } else { None };
        let texts = super::sorted(claims.iter().flat_map(|claim| constants(&claim.test)).filter_map(bytes));
        let variables = (0..origins.len()).map(|element| (Term::Hole(element), false)).collect();
        let mut system = Self { rows: Vec::new(), unequal: Vec::new(), variables, texts };
        let succeeding = claims.iter().filter(|claim| matches!(*claim.test, Test::Fails(_)) && !claim.passes);
        let sound = succeeding
            .filter_map(|claim| Some(substitute(term_of(&claim.test)?, &|hole| Term::Hole(claim.on[hole]))));
        let sound: Vec<Term> = sound.collect();
        let all: Vec<_> = claims.iter().flat_map(|claim| comparisons(claim, origins, &sound)).collect();
        // NaN is in no order, so only of other doubles does "not less" mean "at least".
        let ordered = all.iter().filter(|one| one.value && matches!(one.operation, Operation::Order(_)));
        let numbers: Vec<&Term> = ordered.flat_map(|one| &one.sides).collect();
        let is_number =
            |side: &Term| matches!(side, Term::Constant(value) if !value.is_nan()) || numbers.contains(&side);
        for comparison in &all {
            let is_doubtful = comparison.of_doubles && matches!(comparison.operation, Operation::Order(_));
            if !is_doubtful || comparison.sides.iter().all(is_number) {
                system.add(comparison);
            }
        }
        system
    }

    fn add(&mut self, Comparison { operation, sides, value, .. }: &Comparison) -> Option<()> {
        let [a, b] = sides.each_ref().map(|side| match operation {
            Operation::EqualIgnoreCase => Some(self.variable(side, true)),
            _ => self.sum(side),
        });
        let difference = a?.plus(-1, &b?)?;
        match (operation, value) {
            (Operation::Order(relation), _) => {
                self.rows.push(difference.row(if *value { *relation } else { opposite(*relation) })?)
            }
            (_, true) => self
                .rows
                .extend([difference.row(Relation::LessOrEqual)?, difference.row(Relation::GreaterOrEqual)?]),
            (_, false) => self.unequal.push(difference),
        }
        Some(())
    }

    fn variable(&mut self, term: &Term, ignores_case: bool) -> Sum {
        Sum::variable(self.variables.insert_full((term.clone(), ignores_case)).0)
    }

    fn sum(&mut self, term: &Term) -> Option<Sum> {
        let (function, arguments) = match term {
            Term::Hole(element) => return Some(Sum::variable(*element)),
            Term::Constant(constant) => return self.position(constant).map(Sum::of),
            Term::Call(function, arguments) => (function, &**arguments),
        };
        let is_exact =
            function.name().starts_with("integer-") || function.name().ends_with("-dayTimeDuration");
        match (function.operation(), arguments) {
            (Operation::Add, _) if is_exact => {
                arguments.iter().try_fold(Sum::default(), |sum, next| sum.plus(1, &self.sum(next)?))
            }
            (Operation::Subtract, [a, b]) if is_exact => self.sum(a)?.plus(-1, &self.sum(b)?),
            (
                Operation::Multiply,
                [Term::Constant(Value::Integer(times)), other]
                | [other, Term::Constant(Value::Integer(times))],
            ) => Sum::default().plus(*times, &self.sum(other)?),

            _ => Some(self.variable(term, false)),
        }
    }

    fn position(&self, value: &Value) -> Option<i128> {
        match value.key() {
            Key::Number(number) => Some(number),
            Key::Bytes(bytes) => {
                self.texts.binary_search_by(|text| text[..].cmp(bytes)).ok().map(|at| at as i128 * TEXT_GAP)
            }
        }
    }

    /// Whether the claims are proved not to hold together.
    pub fn is_refuted(&self) -> bool {
        let refutes = |more: Option<Sum>| is_contradictory(self.rows.iter().cloned().chain(more).collect());
        let is_zero = |sum: &Sum| refutes(sum.row(Relation::Less)) && refutes(sum.row(Relation::Greater));
        refutes(None) || self.unequal.iter().any(is_zero)
    }

    /// Tests that a value of `element` should pass to leave room for those that have none yet.
    pub fn bounds(&self, element: usize, data_type: &DataType, values: &[Option<Value>]) -> Vec<Test> {
        let Some(line) = Line::of(data_type) else { return Vec::new() };
        let assigned = values.iter().enumerate().filter_map(|(other, value)| {
            let Key::Number(number) = value.as_ref()?.key() else { return None };
            Sum::variable(other).plus(-1, &Sum::of(number))
        });
        let fixed = assigned
            .flat_map(|sum| [sum.row(Relation::LessOrEqual), sum.row(Relation::GreaterOrEqual)])
            .flatten();
        let bound = |row: Sum| {
            let factor = *row.factors.get(&element)?;
            let limit = row.constant.checked_neg()?.checked_div_euclid(factor)?;
            Some(Test::Order(
                if factor > 0 { Relation::LessOrEqual } else { Relation::GreaterOrEqual },
                line.with_key(limit)?,
            ))
        };
        eliminate(self.rows.iter().cloned().chain(fixed).collect(), Some(element))
            .into_iter()
            .filter_map(bound)
            .collect()
    }
}
