//! Gives elements values of which some claims are true.
//!
//! Elements get their values one by one. With the others' values filled in, a claim about several
//! becomes a test of the next, so whatever can be searched for one value can be for many.

use std::borrow::Cow;
use std::cell::RefCell;

use crsr_circuit::{Term, Test};
use crsr_xacml::Value;
use crsr_xacml::model::Attribute;
use smallvec::SmallVec;

use super::linear::System;
use crate::value::{
    Demand, Languages, Search, constants, find, pinned, respects_equality, subterms, term_of,
};

/// The values tried for one element before the search backs up.
const WIDTH: usize = 6;
/// The values tried for all elements together.
const MAX_TRIES: usize = 150;

/// Some elements, one for each hole, pass or fail a test.
#[derive(Clone)]
pub(super) struct Claim<'a> {
    pub test: Cow<'a, Test>,
    pub passes: bool,
    pub on: SmallVec<usize, 2>,
}

/// `term` with something else in each hole, and whatever is then constant worked out.
pub(super) fn substitute(term: &Term, fill: &impl Fn(usize) -> Term) -> Term {
    match term {
        Term::Hole(index) => fill(*index),
        Term::Constant(_) => term.clone(),
        Term::Call(function, arguments) => {
            let call =
                Term::Call(function.clone(), arguments.iter().map(|part| substitute(part, fill)).collect());
            let value = holes(&call).next().is_none().then(|| call.evaluate(&[]).ok().map(Cow::into_owned));
            value.flatten().map_or(call, Term::Constant)
        }
    }
}

fn holes(term: &Term) -> impl Iterator<Item = usize> {
    subterms(term).filter_map(|part| if let Term::Hole(index) = part { Some(*index) } else { None })
}

impl Claim<'_> {
    /// The elements that its test looks at.
    fn elements(&self) -> impl Iterator<Item = usize> {
        let term = term_of(&self.test);
        term.into_iter().flat_map(holes).chain(term.is_none().then_some(0)).map(|hole| self.on[hole])
    }

    /// The test of one element, given the values of the others.
    fn test_of_one(&self, values: &[Option<Value>]) -> Cow<'_, Test> {
        let fill = |hole: usize| values[self.on[hole]].clone().map_or(Term::Hole(0), Term::Constant);
        match &*self.test {
            Test::Gives(term, wanted) if self.on.len() > 1 => {
                Cow::Owned(Test::of(&substitute(term, &fill), *wanted))
            }
            Test::Fails(term) if self.on.len() > 1 => Cow::Owned(Test::Fails(substitute(term, &fill))),
            test => Cow::Borrowed(test),
        }
    }
}

/// A value for each element. `roots` gives, for each, the first that it is the same value as.
pub(super) fn assign(
    origins: &[&Attribute],
    roots: &[usize],
    claims: &[Claim<'_>],
    languages: &RefCell<Languages>,
) -> Search<Vec<Value>> {
    let claims = claims.iter().map(|claim| {
        let on = claim.on.iter().map(|&element| roots[element]).collect();
        Claim { test: Cow::Borrowed(&*claim.test), passes: claim.passes, on }
    });
    let mut search = Assignment {
        languages,
        origins,
        claims: claims.collect(),
        values: vec![None; roots.len()],
        tries: MAX_TRIES,
    };
    let mut order: Vec<usize> = (0..roots.len()).filter(|&element| roots[element] == element).collect();
    let is_pinned = |element: &usize| {
        search
            .claims
            .iter()
            .any(|claim| claim.on[0] == *element && pinned(&(&claim.test, claim.passes)).is_some())
    };
    order.sort_by_cached_key(|element| !is_pinned(element));
    let is_joint = |claim: &Claim<'_>| claim.on.len() > 1 || claim.elements().nth(1).is_some();
    let result =
        if search.claims.iter().any(is_joint) { search.together(order) } else { search.apart(&order) };
    result.and_then(|()| {
        let values = roots.iter().map(|&root| search.values[root].clone());
        values.collect::<Option<_>>().map_or(Search::Unknown, Search::Found)
    })
}

struct Assignment<'a> {
    languages: &'a RefCell<Languages>,
    origins: &'a [&'a Attribute],
    claims: Vec<Claim<'a>>,
    values: Vec<Option<Value>>,
    tries: usize,
}

impl Assignment<'_> {
    /// A value for `element` that keeps every claim whose other elements have theirs, and passes `more`.
    fn next_value(&self, element: usize, more: &[Test], preferred: &[Value]) -> Search<Value> {
        let is_ready = |claim: &&Claim<'_>| {
            claim.on.contains(&element)
                && claim.elements().all(|one| one == element || self.values[one].is_some())
        };
        let tests: Vec<_> = self
            .claims
            .iter()
            .filter(is_ready)
            .map(|claim| (claim.test_of_one(&self.values), claim.passes))
            .collect();
        let demands =
            tests.iter().map(|(test, passes)| (&**test, *passes)).chain(more.iter().map(|test| (test, true)));
        find(
            self.origins[element],
            &demands.collect::<Vec<Demand<'_>>>(),
            preferred,
            &mut self.languages.borrow_mut(),
        )
    }

    /// The values that elements of the same attribute have: reusing one keeps the bag small.
    fn siblings(&self, element: usize) -> Vec<Value> {
        let is_sibling = |(_, origin): &(_, &&Attribute)| std::ptr::eq(**origin, self.origins[element]);
        self.values
            .iter()
            .zip(self.origins)
            .filter(is_sibling)
            .filter_map(|(value, _)| value.clone())
            .collect()
    }

    /// Assigns elements that no claim relates.
    fn apart(&mut self, order: &[usize]) -> Search<()> {
        let mut result = Search::Found(());
        for &element in order {
            match self.next_value(element, &[], &self.siblings(element)) {
                Search::Found(value) => self.values[element] = Some(value),
                Search::Empty => return Search::Empty,
                Search::Unknown => result = Search::Unknown,
            }
        }
        result
    }

    fn together(&mut self, mut order: Vec<usize>) -> Search<()> {
        let system = System::new(self.origins, &self.claims);
        if order.iter().any(|&element| self.next_value(element, &[], &[]) == Search::Empty)
            || system.is_refuted()
        {
            return Search::Empty;
        }
        for _ in 0..order.len() {
            match self.extend(&order, &system) {
                Search::Unknown => order.rotate_left(1),
                settled => return settled,
            }
        }
        Search::Unknown
    }

    /// Assigns `order`, backing up where it must. Running out of values at every step is a proof.
    fn extend(&mut self, order: &[usize], system: &System) -> Search<()> {
        let Some((&element, later)) = order.split_first() else { return Search::Found(()) };
        let data_type = &self.origins[element].data_type;
        let mut preferred = self.siblings(element);
        let bounds = system.bounds(element, data_type, &self.values);
        if !bounds.is_empty() {
            preferred = self.next_value(element, &bounds, &preferred).found().into_iter().collect();
        }
        let (mut tried, mut is_proof) = (Vec::<Value>::new(), true);
        while tried.len() < WIDTH && self.tries > 0 {
            self.tries -= 1;
            let value = match self.next_value(element, &[Test::NoneOf(tried[..].into())], &preferred) {
                Search::Found(value) => value,
                Search::Empty => return Search::Empty.proving_if(is_proof),
                Search::Unknown => break,
            };
            self.values[element] = Some(value.clone());
            match self.extend(later, system) {
                Search::Found(()) => return Search::Found(()),
                result => is_proof &= result == Search::Empty,
            }
            self.values[element] = None;
            is_proof &= self.claims.iter().all(|claim| respects_equality(&claim.test, data_type));
            tried.push(value);
            // A value that suits only this element has failed, so the others' constants are next.
            let named = self.claims.iter().flat_map(|claim| constants(&claim.test));
            preferred = named.filter(|constant| constant.data_type() == *data_type).cloned().collect();
        }
        Search::Unknown
    }
}
