//! Facts about bags, as claims about a few of their values.
//!
//! Each fact that some value exists gets an *element*, and each fact about all values is applied to
//! every element. That is all implied by the facts, so if the elements can have no values, no request
//! has the facts. Elements may turn out to be one value; where a bag is too small for them, they must.

use std::borrow::Cow;
use std::sync::LazyLock;

use crsr_circuit::{Atom, Joint, Term, Test};
use crsr_xacml::Value;
use crsr_xacml::function::{Operation, Quantifier};
use crsr_xacml::model::Attribute;
use smallvec::SmallVec;

use super::assign::{Claim, assign};
use super::{Bags, Fact, Scope, Subject};
use crate::profile::Bag;
use crate::value::{Search, respects_equality};

/// The largest bag that a witness has.
const MAX_BAG: usize = 1000;
/// The most tuples of elements that one fact is applied to.
const MAX_TUPLES: usize = 400;
/// The most ways of fitting elements into their bags that are tried.
const MAX_FITS: usize = 200;

/// One attribute's bag.
#[derive(Clone)]
struct Holder {
    attribute: usize,
    least: usize,
    most: usize,
    is_unreadable: bool,
    elements: Vec<usize>,
}

#[derive(Clone)]
struct Problem<'a> {
    scope: &'a Scope<'a>,
    holders: Vec<Holder>,
    /// For each element, the attribute that it was made for.
    origins: Vec<&'a Attribute>,
    /// For each element, one that it is the same value as: itself or an earlier one.
    same_as: Vec<usize>,
    claims: Vec<Claim<'a>>,
    /// Tests that some elements pass with every element of one more holder.
    open: Vec<(&'a Test, SmallVec<usize, 2>, usize)>,
    /// Pairs of holders of which the second has every value of the first.
    inclusions: Vec<(usize, usize)>,
    /// Whether some values that need only be equal are treated as identical.
    equates: bool,
}

/// Bags for the facts, and whether such bags are sure to have them without being evaluated.
pub(super) fn solve<'a>(scope: &'a Scope<'a>, facts: &[Fact]) -> (Search<Bags>, bool) {
    let mut problem = Problem::new(scope, facts);
    let atoms = facts.iter().filter_map(|&(subject, holds)| match subject {
        Subject::Atom(gate) => {
            Some((scope.cone.atom(gate), holders_of(&problem.holders, &scope.reads[gate]), holds))
        }
        _ => None,
    });
    let atoms: Vec<_> = atoms.collect();
    for (atom, holders, holds) in &atoms {
        problem.add_existing(atom, holders, *holds);
    }
    problem.fill();
    for (atom, holders, holds) in &atoms {
        problem.add_needed(atom, holders, *holds);
    }
    for (atom, holders, holds) in &atoms {
        problem.add_universal(atom, holders, *holds);
    }
    let is_sure = problem
        .holders
        .iter()
        .all(|holder| scope.attribute(holder.attribute).can_be_written() && !holder.is_unreadable)
        && atoms
            .iter()
            .all(|(atom, ..)| matches!(atom, Atom::Any(..) | Atom::AtLeast(..) | Atom::Unreadable(_)));
    (problem.solve(), is_sure)
}

fn holders_of(holders: &[Holder], attributes: &[usize]) -> SmallVec<usize, 2> {
    attributes
        .iter()
        .map(|attribute| holders.partition_point(|holder| holder.attribute < *attribute))
        .collect()
}

/// Whether the term is the equality of two values as they are.
fn is_equality(term: &Term) -> bool {
    matches!(term, Term::Call(function, arguments)
        if function.operation() == Operation::Equal && matches!(**arguments, [Term::Hole(_), Term::Hole(_)]))
}

/// Whether the atom says that one attribute has a value that another lacks.
fn is_not_subset(joint: &Joint) -> bool {
    joint.last == Quantifier::All && matches!(&joint.test, Test::Gives(term, false) if is_equality(term))
}

impl<'a> Problem<'a> {
    fn new(scope: &'a Scope<'a>, facts: &[Fact]) -> Self {
        let holder = |attribute| {
            let least = scope.attribute(attribute).is_clock().into();
            Holder { attribute, least, most: usize::MAX, is_unreadable: false, elements: Vec::new() }
        };
        let mut holders: Vec<Holder> = scope.involved(facts).into_iter().map(holder).collect();
        for (subject, holds) in facts {
            let Some(&at) = holders_of(&holders, scope.reads(subject)).first() else { continue };
            let holder = &mut holders[at];
            let (size, reaches) = match *subject {
                Subject::Present(_) => (1, *holds),
                Subject::Several(_) => (2, *holds),
                Subject::Atom(gate) => match scope.cone.atom(gate) {
                    Atom::AtLeast(_, size) => (*size, *holds),
                    Atom::Unreadable(_) if *holds => {
                        holder.is_unreadable = true;
                        (1, false)
                    }
                    _ => continue,
                },
            };
            if reaches {
                holder.least = holder.least.max(size)
            } else {
                holder.most = holder.most.min(size - 1)
            }
        }
        let narrow = |holder: &Holder| holders_of(&holders, &scope.covered[holder.attribute]);
        let pairs = holders
            .iter()
            .enumerate()
            .flat_map(|(wide, holder)| narrow(holder).into_iter().map(move |one| (one, wide)));
        let inclusions = pairs.collect();
        Self {
            scope,
            holders,
            origins: Vec::new(),
            same_as: Vec::new(),
            claims: Vec::new(),
            open: Vec::new(),
            inclusions,
            equates: false,
        }
    }

    fn element(&mut self, holder: usize) -> usize {
        let element = self.same_as.len();
        self.same_as.push(element);
        self.origins.push(self.scope.attribute(self.holders[holder].attribute));
        self.holders[holder].elements.push(element);
        element
    }

    /// Notes that some elements pass or fail a test, in as small claims as it comes apart into.
    fn claim(&mut self, test: Cow<'a, Test>, passes: bool, on: &[usize]) {
        if let Test::Gives(term @ Term::Call(function, arguments), wanted) = &*test
            && matches!(
                function.operation(),
                Operation::And(_) | Operation::Or(_) | Operation::Not | Operation::Equal
            )
            && (passes || !term.can_fail())
        {
            let value = *wanted == passes;
            match (function.operation(), value, &**arguments) {
                (Operation::And(_), true, _) | (Operation::Or(_), false, _) | (Operation::Not, ..) => {
                    let value = value != (function.operation() == Operation::Not);
                    return arguments
                        .iter()
                        .for_each(|part| self.claim(Cow::Owned(Test::Gives(part.clone(), value)), true, on));
                }
                (Operation::Equal, true, [Term::Hole(a), Term::Hole(b)]) => {
                    self.equates = true;
                    return self.merge(on[*a], on[*b]);
                }
                _ => {}
            }
        }
        self.claims.push(Claim { test, passes, on: on.into() });
    }

    /// Adds the elements that an atom says there are.
    fn add_existing(&mut self, atom: &'a Atom, holders: &[usize], holds: bool) {
        match (atom, holds) {
            (Atom::Any(_, test) | Atom::Joint(Joint { test, last: Quantifier::Any, .. }), true) => {
                let on: SmallVec<usize, 2> = holders.iter().map(|&holder| self.element(holder)).collect();
                self.claim(Cow::Borrowed(test), true, &on);
            }
            (Atom::Joint(joint), false) if is_not_subset(joint) => {
                self.equates = true;
                self.inclusions.push((holders[0], holders[1]));
            }
            // The last attribute's elements are not all known yet, so `solve` completes it.
            (Atom::Joint(Joint { test, .. }), true) => {
                let on = holders[..holders.len() - 1].iter().map(|&holder| self.element(holder)).collect();

                self.open.push((test, on, holders[holders.len() - 1]));
            }
            _ => {}
        }
    }

    /// Puts each element in every bag that includes its own, and one in each that cannot be empty.
    fn fill(&mut self) {
        let mut order: Vec<usize> = (0..self.holders.len()).collect();
        order.sort_by_key(|holder| self.inclusions.iter().filter(|(_, wide)| wide == holder).count());
        for holder in order {
            self.include();
            if self.holders[holder].least > 0 && self.holders[holder].elements.is_empty() {
                self.element(holder);
            }
        }
        self.include();
    }

    fn include(&mut self) {
        let lacking = |holders: &[Holder], &(narrow, wide): &(usize, usize)| {
            holders[narrow]
                .elements
                .iter()
                .find(|element| !holders[wide].elements.contains(element))
                .map(|&one| (wide, one))
        };
        while let Some((wide, element)) = self.inclusions.iter().find_map(|pair| lacking(&self.holders, pair))
        {
            self.holders[wide].elements.push(element);
        }
    }

    /// Adds the elements that "for each value there is one" calls for, once.
    fn add_needed(&mut self, atom: &'a Atom, holders: &[usize], holds: bool) {
        if let (Atom::Joint(joint @ Joint { last: Quantifier::All, .. }), false, [others @ .., last]) =
            (atom, holds, holders)
            && !is_not_subset(joint)
        {
            for mut on in self.tuples(others).into_iter().take(8) {
                on.push(self.element(*last));
                self.claim(Cow::Borrowed(&joint.test), false, &on);
            }
            self.include();
        }
    }

    /// Applies what an atom says of all values to the elements.
    fn add_universal(&mut self, atom: &'a Atom, holders: &[usize], holds: bool) {
        if let (Atom::Any(_, test) | Atom::Joint(Joint { test, last: Quantifier::Any, .. }), false) =
            (atom, holds)
        {
            self.tuples(holders).into_iter().for_each(|on| self.claim(Cow::Borrowed(test), false, &on));
        }
    }

    fn tuples(&self, holders: &[usize]) -> Vec<SmallVec<usize, 2>> {
        let limit = if holders.len() > 1 { MAX_TUPLES } else { usize::MAX };
        holders.iter().fold(vec![SmallVec::new()], |tuples, &holder| {
            let elements = &self.holders[holder].elements;
            let longer = tuples
                .iter()
                .flat_map(|tuple| elements.iter().map(|&next| tuple.iter().copied().chain([next]).collect()));
            longer.take(limit).collect()
        })
    }

    fn root(&self, mut element: usize) -> usize {
        while self.same_as[element] != element {
            element = self.same_as[element];
        }
        element
    }

    fn merge(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.same_as[a.max(b)] = a.min(b);
    }

    fn roots(&self, holder: &Holder) -> Vec<usize> {
        super::sorted(holder.elements.iter().map(|&element| self.root(element)))
    }

    fn solve(mut self) -> Search<Bags> {
        static NOT_EMPTY: LazyLock<Test> = LazyLock::new(|| Test::Equal("".into()));
        for (test, start, last) in std::mem::take(&mut self.open) {
            for element in self.holders[last].elements.clone() {
                self.claim(Cow::Borrowed(test), true, &[&start[..], &[element]].concat());
            }
        }
        for (element, origin) in self.origins.iter().enumerate() {
            let is_text_node =
                origin.selector.as_ref().is_some_and(|selector| selector.path.ends_with("/text()"));
            if is_text_node && origin.data_type == crsr_xacml::DataType::String && origin.can_be_written() {
                self.claims.push(Claim {
                    test: Cow::Borrowed(&NOT_EMPTY),
                    passes: false,
                    on: [element].into(),
                });
            }
        }
        if self.holders.iter().any(|holder| self.least(holder) > holder.most) {
            return Search::Empty;
        }
        let is_alike = |claim: &Claim<'_>| {
            claim.on.iter().all(|&one| respects_equality(&claim.test, &self.origins[one].data_type))
        };
        let is_sound = !self.equates || self.claims.iter().all(is_alike);
        self.fit(&mut { MAX_FITS }).proving_if(is_sound)
    }

    /// The fewest values that a bag can have. Those of different issuers are never one and the same.
    fn least(&self, holder: &Holder) -> usize {
        let own = |holder: &Holder| holder.least.max((!holder.elements.is_empty()).into());
        let narrow = holders_of(&self.holders, &self.scope.covered[holder.attribute]);
        let narrow = narrow.into_iter().map(|at| own(&self.holders[at]));
        let is_designator = self.scope.attribute(holder.attribute).selector.is_none();
        own(holder).max(if is_designator {
            narrow.fold(0, usize::saturating_add)
        } else {
            narrow.max().unwrap_or(0)
        })
    }

    /// Tries each way of making elements the same until every bag can hold its own.
    fn fit(mut self, tries: &mut usize) -> Search<Bags> {
        for at in 0..self.holders.len() {
            if let (1, [first, others @ ..]) = (self.holders[at].most, &self.roots(&self.holders[at])[..]) {
                others.iter().for_each(|other| self.merge(*first, *other));
            }
        }
        let roots = Vec::from_fn(self.same_as.len(), |element| self.root(element));
        let values = assign(&self.origins, &roots, &self.claims, &self.scope.languages);
        let crowded = self
            .holders
            .iter()
            .map(|holder| (holder.most, self.roots(holder)))
            .find(|(most, roots)| roots.len() > *most);
        match (values.and_then(|values| self.bags(&values)), crowded) {
            (Search::Unknown, Some((most, roots))) if *tries > 0 => {
                *tries -= 1;
                let pairs = (0..=most).flat_map(|second| (0..second).map(move |first| (first, second)));
                Search::first_of(pairs.map(|(first, second)| {
                    let mut merged = self.clone();
                    merged.merge(roots[first], roots[second]);
                    merged.fit(tries)
                }))
            }
            (result, _) => result,
        }
    }

    /// The bags that these values of the elements make. A bag that is too small repeats a value.
    fn bags(&self, values: &[Value]) -> Search<Bags> {
        let mut order: Vec<usize> = (0..self.holders.len()).collect();
        order.sort_by_key(|&at| self.scope.covered[self.holders[at].attribute].len());
        let mut bags = vec![Vec::new(); self.holders.len()];
        for at in order {
            let holder = &self.holders[at];
            let narrow = holders_of(&self.holders, &self.scope.covered[holder.attribute]);
            let mut bag: Vec<Value> = narrow.into_iter().flat_map(|one| bags[one].clone()).collect();
            for value in holder.elements.iter().map(|&element| &values[element]) {
                if !bag.contains(value) {
                    bag.push(value.clone());
                }
            }
            if bag.len() > holder.most || holder.least > MAX_BAG {
                return Search::Unknown;
            }
            if let Some(last) = bag.last().cloned() {
                bag.resize(bag.len().max(holder.least), last);
            }
            bags[at] = bag;
        }
        let bag = |(holder, values): (&Holder, _)| {
            (holder.attribute, if holder.is_unreadable { Bag::Unreadable } else { Bag::Values(values) })
        };
        Search::Found(self.holders.iter().zip(bags).map(bag).collect())
    }
}
