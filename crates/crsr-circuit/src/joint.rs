//! Tests that relate attributes to one another, as gates over [`Atom::Joint`].
//!
//! Whether such a test fails is lowered apart from what it gives, so that a mutant with another
//! comparison fails on the same wire as the original.

use std::sync::Arc;

use crsr_xacml::function::{Function, Operation, Quantifier, Type};
use crsr_xacml::logic::{Logic, Truth};
use crsr_xacml::model::{Assignment, Attribute, Dialect, Expr, ExprKind};
use crsr_xacml::{DataType, Value};
use indexmap::IndexMap;

use crate::atom::{Atom, Joint, Term, Test, equal_means_identical};
use crate::classes::DirectiveClass;
use crate::gates::{Circuit, Lit};
use crate::lower::{applied, constant, is_plain};

/// The attribute behind each hole of a term, and whether it must have exactly one value.
#[derive(Default)]
struct Holes(Vec<(Arc<Attribute>, bool)>);

/// The bag of `term`'s results, for the values in its holes that pass `filter`.
struct Operand {
    term: Term,
    filter: Option<Term>,
}

fn operation(expr: &Expr) -> Option<Operation> {
    if let ExprKind::Apply(function, _) = &expr.resolved().kind { Some(function.operation()) } else { None }
}

/// Whether `expr` stays small with its variables written out.
fn is_small(expr: &Expr) -> bool {
    !expr.is_larger_than(10_000)
}

fn is_bag(expr: &Expr) -> bool {
    matches!(expr.result_type(), Type::Bag(_))
}

/// The function called `name` for the type of `expr`'s values.
fn typed(name: &str, expr: &Expr) -> Option<Function> {
    Function::structural(name, expr.result_type().data_type()?, name)
}

fn connective(quantifier: Quantifier, terms: impl IntoIterator<Item = Term>) -> Option<Term> {
    let name = if quantifier == Quantifier::Any { "or" } else { "and" };
    Some(Term::Call(Function::by_name(name, Dialect::V3)?, terms.into_iter().collect()))
}

/// Makes a test of two terms.
type Predicate<'a> = &'a dyn Fn(Term, Term) -> Term;

fn calling(function: &Function) -> impl Fn(Term, Term) -> Term {
    |a, b| Term::Call(function.clone(), [a, b].into())
}

/// `predicate(term, c)` for any or all constants `c`.
fn against(
    predicate: Predicate<'_>,
    term: &Term,
    quantifier: Quantifier,
    constants: Vec<Value>,
) -> Option<Term> {
    connective(
        quantifier,
        constants.into_iter().map(|constant| predicate(term.clone(), Term::Constant(constant))),
    )
}

impl Holes {
    /// A single value, or each value of a bag, as a term.
    fn term(&mut self, expr: &Expr, single: bool) -> Option<Term> {
        if let Some(values) = constant(expr) {
            return <[Value; 1]>::try_from(values.ok()?).ok().map(|[only]| Term::Constant(only));
        }
        let (function, arguments) = match &expr.resolved().kind {
            ExprKind::Attribute(used) => return Some(self.hole(&used.attribute, single)),
            ExprKind::Apply(function, arguments) => (function, &**arguments),
            _ => return None,
        };
        let (function, arguments) = match (function.operation(), arguments) {
            (Operation::OneAndOnly, [bag]) => return self.term(bag, true),
            (Operation::Bag, [only]) => return self.term(only, single),
            (Operation::Map, _) => applied(arguments)?,
            _ => is_plain(function).then_some((function, arguments))?,
        };
        let terms = arguments.iter().map(|argument| self.term(argument, single)).collect::<Option<_>>()?;
        Some(Term::Call(function.clone(), terms))
    }

    fn hole(&mut self, attribute: &Arc<Attribute>, single: bool) -> Term {
        let known = self.0.iter().position(|(other, is_single)| single && *is_single && other == attribute);
        Term::Hole(known.unwrap_or_else(|| {
            self.0.push((attribute.clone(), single));
            self.0.len() - 1
        }))
    }

    fn operand(&mut self, expr: &Expr) -> Option<Operand> {
        let (Some(Operation::Intersection), [first, second]) = (operation(expr), expr.resolved().arguments())
        else {
            return Some(Operand { term: self.term(expr, false)?, filter: None });
        };
        let (bag, constants) = if constant(first).is_some() { (second, first) } else { (first, second) };
        let term = self
            .term(bag, false)
            .filter(|_| expr.result_type().data_type().is_some_and(equal_means_identical))?;
        let filter =
            against(&calling(&typed("equal", expr)?), &term, Quantifier::Any, constant(constants)?.ok()?)?;
        Some(Operand { term, filter: Some(filter) })
    }
}

impl Operand {
    /// `test`, made not to count where the filter drops the value.
    fn guard(&self, quantifier: Quantifier, test: Term) -> Option<Term> {
        let Some(filter) = self.filter.clone() else { return Some(test) };
        match quantifier {
            Quantifier::Any => connective(Quantifier::All, [filter, test]),
            Quantifier::All => {
                let dropped = Term::Call(Function::by_name("not", Dialect::V3)?, [filter].into());
                connective(Quantifier::Any, [dropped, test])
            }
        }
    }
}

impl Circuit {
    /// The value of a Boolean function whose arguments are no images of one attribute.
    pub(crate) fn related(&mut self, expr: &Expr) -> Option<Truth<Lit>> {
        if let (Some(Operation::Equal), [a, b]) = (operation(expr), expr.arguments())
            && a.result_type() == Type::BOOLEAN
        {
            let (a, b) = (self.truth(a), self.truth(b));
            let (differ, failures) = (self.xor(a.surely, b.surely), [a.fails(self), b.fails(self)]);
            let fails = self.any(&failures);
            return Some(Truth::certain(!differ).unless(self, fails));
        }
        let fails = self.fails_by_parts(expr)?;
        let holds = self.holds_unless_failing(expr).unwrap_or_else(|| self.input(Atom::Holds(expr.clone())));
        Some(Truth::certain(holds).unless(self, fails))
    }

    /// Where an application is Indeterminate, from where its arguments are.
    pub(crate) fn fails_by_parts(&mut self, expr: &Expr) -> Option<Lit> {
        use Operation as Op;
        let (ExprKind::Apply(function, arguments), true) = (&expr.resolved().kind, is_small(expr)) else {
            return None;
        };
        let total = |function: &Function, arguments: &[Expr]| {
            function.is_total(arguments.first().and_then(Expr::constant))
        };
        let (operands, own) = match function.operation() {
            Op::BagSize | Op::Bag | Op::Intersection | Op::Union => (&**arguments, Lit::FALSE),
            Op::IsIn | Op::AtLeastOneMemberOf | Op::Subset | Op::SetEquals => (&**arguments, Lit::FALSE),
            Op::Quantified(..) | Op::Map => {
                (applied(arguments).filter(|(function, operands)| total(function, operands))?.1, Lit::FALSE)
            }
            _ if !is_plain(function) => return None,
            _ if total(function, arguments) => (&**arguments, Lit::FALSE),
            _ => {
                let mut holes = Holes::default();
                let term = holes.term(expr, true)?;
                (&**arguments, self.some_values(holes, Quantifier::Any, Test::Fails(term))?)
            }
        };
        let failures: Vec<Lit> = operands.iter().map(|operand| self.fails(operand)).chain([own]).collect();
        Some(self.any(&failures))
    }

    /// A wire that agrees with a Boolean application wherever that does not fail.
    fn holds_unless_failing(&mut self, expr: &Expr) -> Option<Lit> {
        let ExprKind::Apply(function, arguments) = &expr.kind else { return None };
        match (function.operation(), &**arguments) {
            (Operation::IsIn | Operation::AtLeastOneMemberOf, [a, b]) => self.meet(a, b),
            (Operation::Subset, [a, b]) => self.within(a, b),
            (Operation::SetEquals, [a, b]) => self.same_set(a, b),
            (Operation::Quantified(first, other), _) => {
                let (predicate, [a, b]) = applied(arguments)? else { return None };
                match (first, other) {
                    (Quantifier::Any, Quantifier::All) => {
                        self.for_pairs(&|b, a| calling(predicate)(a, b), [other, first], b, a)
                    }
                    _ => self.for_pairs(&calling(predicate), [first, other], a, b),
                }
            }
            _ => self.size_test(function, arguments).or_else(|| {
                let mut holes = Holes::default();
                let term = holes.term(expr, true)?;
                self.some_values(holes, Quantifier::Any, Test::of(&term, true))
            }),
        }
    }

    fn some_values(&mut self, holes: Holes, last: Quantifier, test: Test) -> Option<Lit> {
        let attributes: Arc<[_]> = holes.0.into_iter().map(|(attribute, _)| attribute).collect();
        Some(match &*attributes {
            [] => return None,
            [only] => self.input(Atom::Any(only.clone(), test)),
            _ => self.input(Atom::Joint(Joint { attributes, last, test })),
        })
    }

    /// Whether a predicate that cannot fail holds, with a quantifier for each of two bags, the outer first.
    fn for_pairs(
        &mut self,
        predicate: Predicate<'_>,
        quantifiers: [Quantifier; 2],
        a: &Expr,
        b: &Expr,
    ) -> Option<Lit> {
        let [outer, inner] = match (is_bag(a), is_bag(b)) {
            (true, true) => quantifiers,
            (a_is_bag, _) => [quantifiers[usize::from(!a_is_bag)]; 2],
        };
        let mut holes = Holes::default();
        let first = match constant(a) {
            Some(Ok(values)) if values.len() != 1 => {
                let each =
                    values.into_iter().map(|value| self.for_pairs(predicate, quantifiers, &value.into(), b));
                let each: Vec<Lit> = each.collect::<Option<_>>()?;
                return Some(if outer == Quantifier::Any { self.any(&each) } else { self.all(&each) });
            }
            _ => holes.operand(a)?,
        };
        let (outer_holes, mut is_mixed) = (holes.0.len(), false);
        let test = match constant(b) {
            Some(values) if is_bag(b) => against(predicate, &first.term, inner, values.ok()?)?,
            _ => {
                let second = holes.operand(b)?;
                is_mixed = outer != inner;
                second.guard(inner, predicate(first.term.clone(), second.term.clone()))?
            }
        };
        // An empty inner bag would hide the outer filter.
        if is_mixed && (outer_holes == 0 || holes.0.len() != outer_holes + 1 || first.filter.is_some()) {
            return None;
        }
        let test = Test::of(&first.guard(outer, test)?, outer == Quantifier::Any);
        let last = if is_mixed { Quantifier::All } else { Quantifier::Any };
        Some(self.some_values(holes, last, test)?.negated_if(outer == Quantifier::All))
    }

    /// Whether two bags, or single values, have a value in common.
    fn meet(&mut self, a: &Expr, b: &Expr) -> Option<Lit> {
        for (whole, other) in [(a, b), (b, a)] {
            if let Some(parts) = united(whole) {
                let each: Vec<Lit> =
                    parts.iter().map(|part| self.meet(part, other)).collect::<Option<_>>()?;
                return Some(self.any(&each));
            }
        }
        self.set_test("at-least-one-member-of", [Quantifier::Any; 2], a, b)
    }

    /// Whether each value of `a` is in `b`.
    fn within(&mut self, a: &Expr, b: &Expr) -> Option<Lit> {
        let each: Option<Vec<Lit>> = match (united(a), operation(b)) {
            (Some(parts), _) => parts.iter().map(|part| self.within(part, b)).collect(),
            (_, Some(Operation::Intersection)) => {
                b.resolved().arguments().iter().map(|part| self.within(a, part)).collect()
            }
            _ if !is_bag(a) => return self.meet(a, b),
            _ => return self.set_test("subset", [Quantifier::All, Quantifier::Any], a, b),
        };
        Some(self.all(&each?))
    }

    fn same_set(&mut self, a: &Expr, b: &Expr) -> Option<Lit> {
        let (there, back) = (self.within(a, b)?, self.within(b, a)?);
        Some(self.and(there, back))
    }

    /// The set function called `name`, by the atoms of one attribute where they will do.
    fn set_test(&mut self, name: &str, quantifiers: [Quantifier; 2], a: &Expr, b: &Expr) -> Option<Lit> {
        let test = Expr::apply(typed(name, a)?, [a.clone(), b.clone()]);
        let plain = self.without_joints(&test).map(|truth| truth.surely);
        plain.or_else(|| self.for_pairs(&calling(&typed("equal", a)?), quantifiers, a, b))
    }

    /// A comparison of a bag's size with a constant.
    fn size_test(&mut self, function: &Function, arguments: &[Expr]) -> Option<Lit> {
        let (Operation::Equal | Operation::Order(_), [first, second]) = (function.operation(), arguments)
        else {
            return None;
        };
        let size_is_first = first.constant().is_none();
        let (size, bound) = if size_is_first { (first, second) } else { (second, first) };
        let (Some(Operation::BagSize), [bag], bound @ &Value::Integer(number)) =
            (operation(size), size.resolved().arguments(), bound.constant()?)
        else {
            return None;
        };
        let at = |size| {
            let size = Value::Integer(size);
            Ok(true) == if size_is_first { function.test(&size, bound) } else { function.test(bound, &size) }
        };
        let steps = [number, number.saturating_add(1)]
            .into_iter()
            .filter(|&size| size > 0 && at(size) != at(size - 1));
        steps.into_iter().try_fold(at(0).into(), |below, size| {
            let reached = self.at_least(bag, size.try_into().ok()?)?;
            Some(self.select(reached, at(size).into(), below))
        })
    }

    /// Whether a bag, or a single value, comes to at least `size` values, which is one or more.
    fn at_least(&mut self, bag: &Expr, size: usize) -> Option<Lit> {
        if let Some(values) = constant(bag) {
            return Some((values.ok()?.len() >= size).into());
        }
        match (&bag.resolved().kind, operation(bag), bag.resolved().arguments()) {
            _ if !is_bag(bag) => Some((size == 1).into()),
            (ExprKind::Attribute(used), ..) => Some(self.has_at_least(&used.attribute, size)),
            (_, Some(Operation::Bag), values) => Some((values.len() >= size).into()),
            (_, Some(Operation::Map), [_, operands @ ..]) => {
                self.at_least(operands.iter().find(|one| is_bag(one))?, size)
            }
            (_, Some(Operation::Intersection), [a, b]) if size == 1 => self.meet(a, b),
            (_, Some(Operation::Intersection), [a, b]) => {
                let (constants, other) = if constant(a).is_some() { (a, b) } else { (b, a) };
                let mut constants = constant(constants)?.ok()?;
                constants.sort_by(|a, b| a.key().cmp(&b.key()));
                constants.dedup_by(|a, b| a.key() == b.key());
                let found =
                    constants.into_iter().map(|value| self.meet(&value.into(), other).map(Truth::certain));
                let found: Vec<_> = found.collect::<Option<_>>()?;
                Some(Truth::at_least(self, size, &found, crsr_xacml::logic::OnError::Masked).surely)
            }
            _ => None,
        }
    }

    /// Whether the attribute has at least `size` values, which is one or more.
    pub fn has_at_least(&mut self, attribute: &Arc<Attribute>, size: usize) -> Lit {
        match size {
            ..=1 => self.present(attribute),
            2 => {
                let (present, single) =
                    (self.present(attribute), self.input(Atom::Single(attribute.clone())));
                self.and(present, !single)
            }
            _ => self.input(Atom::AtLeast(attribute.clone(), size)),
        }
    }

    /// Where two directives of one kind and id, each of which evaluates, return the same.
    pub(crate) fn same_directive(&mut self, a: &DirectiveClass, b: &DirectiveClass) -> Lit {
        let mut by_key = IndexMap::<_, [Vec<&Expr>; 2]>::new();
        for (side, class) in [a, b].into_iter().enumerate() {
            for Assignment { id, category, issuer, expr } in class.assignments.iter() {
                let sides = by_key
                    .entry((id, category, issuer, expr.result_type().data_type().cloned()))
                    .or_default();
                match sides[1 - side].iter().position(|other| *other == expr) {
                    Some(at) => drop(sides[1 - side].remove(at)),
                    None => sides[side].push(expr),
                }
            }
        }
        let whole = Atom::SameDirective(a.clone(), b.clone());
        let each = by_key.iter().map(|((.., data_type), [these, those])| {
            self.same_values(these, those, data_type.as_ref(), &whole)
                .unwrap_or_else(|| self.input(whole.clone()))
        });
        let each: Vec<Lit> = each.collect();
        self.all(&each)
    }

    /// Whether two lists of expressions give the same values equally often. It leaves to the atom
    /// `whole` only the requests on which that is more than a matter of sets.
    fn same_values(
        &mut self,
        these: &[&Expr],
        those: &[&Expr],
        data_type: Option<&DataType>,
        whole: &Atom,
    ) -> Option<Lit> {
        let [(any_here, several_here), (any_there, several_there)] = [self.count(these)?, self.count(those)?];
        let same_presence = !self.xor(any_here, any_there);
        if any_here == Lit::FALSE || any_there == Lit::FALSE {
            return Some(same_presence);
        }
        let same_set = match (these, those) {
            ([a], [b]) if is_small(a) && is_small(b) => self.same_set(a, b),
            _ => None,
        };
        let is_exact = same_set.is_some() && data_type.is_some_and(equal_means_identical);
        let unsettled = if is_exact { self.and(several_here, several_there) } else { any_here };
        let rest = if unsettled == Lit::FALSE { Lit::TRUE } else { self.input(whole.clone()) };
        let (same_size, rest) = (!self.xor(several_here, several_there), self.or(!unsettled, rest));
        Some(self.all(&[same_presence, same_size, same_set.unwrap_or(Lit::TRUE), rest]))
    }

    /// Whether the expressions give, all together, at least one value, and at least two.
    fn count(&mut self, exprs: &[&Expr]) -> Option<(Lit, Lit)> {
        exprs.iter().try_fold((Lit::FALSE, Lit::FALSE), |(any, several), expr| {
            let (one, two) = (self.at_least(expr, 1)?, self.at_least(expr, 2)?);
            let both = self.and(any, one);
            Some((self.or(any, one), self.any(&[several, two, both])))
        })
    }
}

/// The bags or single values that a bag is the union of, unless it is constant.
fn united(expr: &Expr) -> Option<&[Expr]> {
    let is_union =
        matches!(operation(expr), Some(Operation::Union | Operation::Bag)) && constant(expr).is_none();
    is_union.then(|| expr.resolved().arguments())
}
