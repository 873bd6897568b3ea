//! Turns facts about atoms into a request, or into a few facts that cannot hold together.
//!
//! Facts are split into groups that share no attribute, and each group's result is remembered.
//! A result depends on nothing but its facts, so remembering changes no answer.

mod assign;
mod bags;
mod bounds;
mod linear;
mod sample;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use bounds::Bound;
use crsr_circuit::{Atom, Term};
use crsr_xacml::eval::Context;
use crsr_xacml::function::Operation;
use crsr_xacml::model::{Attribute, Expr};
use crsr_xacml::{Environment, Request};
use foldhash::HashMap;
use smallvec::SmallVec;

use crate::cone::Cone;
use crate::profile::{Bag, Need, Profile, covers, request_of};
use crate::value::{Languages, Search, fresh, subterms, term_of};

/// Something that is true or false of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subject {
    /// The attribute with this index has a value.
    Present(usize),
    /// It has more than one.
    Several(usize),
    /// The atom that is this gate.
    Atom(usize),
}

/// A subject, and whether it is true.
pub(crate) type Fact = (Subject, bool);

/// Facts for which no request was found.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub facts: Vec<Fact>,
    /// What the solver could not see through; none if it is proved that they cannot hold together.
    pub doubt: Option<Arc<str>>,
}

/// Attributes, by index, with what a request holds for them.
type Bags = Vec<(usize, Bag)>;

/// The attributes and atoms of one cone.
pub(crate) struct Scope<'a> {
    pub cone: &'a Cone,
    pub profile: &'a Profile,
    attributes: Vec<Arc<Attribute>>,
    needs: Vec<Need>,
    /// For each gate that is an atom, the attributes that it reads.
    reads: Vec<SmallVec<usize, 2>>,
    /// For each atom, the bound that it is.
    bounds: Vec<Option<Bound>>,
    /// For each attribute, those that it covers.
    covered: Vec<Vec<usize>>,
    /// For each attribute, itself and all that share values with it, in order.
    families: Vec<Vec<usize>>,
    languages: RefCell<Languages>,
    seed: u64,
}

impl<'a> Scope<'a> {
    pub fn new(cone: &'a Cone, profile: &'a Profile, seed: u64) -> Self {
        let mut attributes = profile.needs.clone();
        // Where every goal needs it missing, a request without it is as plain as can be.
        attributes.extend(cone.absent.iter().map(|absent| (absent.clone(), Need::Optional)));
        let mut index = |attribute: Arc<Attribute>| {
            let need = if attribute.is_clock() { Need::Always } else { Need::Optional };
            let entry = attributes.entry(attribute);
            (entry.index(), entry.or_insert(need)).0
        };
        let reads =
            cone.circuit.atoms().map(|(atom, _)| atom.attributes().into_iter().map(&mut index).collect());
        let reads = std::iter::once(SmallVec::new()).chain(reads).collect();
        let is_narrow = |(_, one): &(usize, &Arc<Attribute>)| one.issuer.is_some() || one.selector.is_some();
        let narrow: Vec<_> = attributes.keys().enumerate().filter(is_narrow).collect();
        let covered_by = |wide: &Arc<Attribute>| {
            narrow.iter().filter(|(_, one)| covers(wide, one)).map(|(at, _)| *at).collect()
        };
        let covered: Vec<Vec<usize>> = attributes.keys().map(covered_by).collect();
        let mut families: Vec<Vec<usize>> = (0..covered.len()).map(|at| vec![at]).collect();
        for (wide, narrow) in covered.iter().enumerate().filter(|(_, narrow)| !narrow.is_empty()) {
            let family = sorted(narrow.iter().chain([&wide]).flat_map(|&one| families[one].clone()));
            family.iter().for_each(|&member| families[member].clone_from(&family));
        }
        let (attributes, needs) = attributes.into_iter().unzip();
        Self {
            cone,
            profile,
            attributes,
            needs,
            reads,
            bounds: bounds::of_atoms((1..=cone.circuit.atoms().len()).map(|gate| cone.atom(gate))),
            covered,
            families,
            languages: RefCell::default(),
            seed,
        }
    }

    pub fn attribute(&self, index: usize) -> &Arc<Attribute> {
        &self.attributes[index]
    }

    /// Whether a plain request has the attribute wherever it matters.
    pub fn is_required(&self, index: usize) -> bool {
        self.needs[index] != Need::Optional
    }

    /// The attributes that some target says must be present.
    pub fn required_by_targets(&self) -> impl Iterator<Item = usize> {
        (0..self.needs.len()).filter(|&at| self.needs[at] == Need::Always && !self.attribute(at).is_clock())
    }

    pub fn family(&self, index: usize) -> &[usize] {
        &self.families[index]
    }

    /// The attributes that a subject is about.
    pub fn reads<'s>(&'s self, subject: &'s Subject) -> &'s [usize] {
        match subject {
            Subject::Present(attribute) | Subject::Several(attribute) => std::slice::from_ref(attribute),
            Subject::Atom(gate) => &self.reads[*gate],
        }
    }

    /// The attributes of some facts, with their families.
    pub fn involved(&self, facts: &[Fact]) -> Vec<usize> {
        let read = sorted(facts.iter().flat_map(|(subject, _)| self.reads(subject)).copied());
        sorted(read.into_iter().flat_map(|attribute| self.family(attribute)).copied())
    }

    fn request(&self, bags: &Bags) -> Option<Request> {
        request_of(bags.iter().map(|(attribute, bag)| (self.attribute(*attribute), bag)))
    }

    /// The facts that are not true of `request`, by real evaluation.
    pub fn broken(&self, facts: &[Fact], request: &Request) -> Vec<Fact> {
        let environment = Environment::default();
        let context = Context::new(request, &environment);
        let size = |attribute| context.bag(self.attribute(attribute)).map_or(0, |bag| bag.len());
        let value = |subject| match subject {
            Subject::Present(attribute) => size(attribute) > 0,
            Subject::Several(attribute) => size(attribute) > 1,
            Subject::Atom(gate) => self.cone.atom(gate).holds(&context),
        };
        facts.iter().copied().filter(|&(subject, holds)| value(subject) != holds).collect()
    }

    /// The part of these facts that is most likely what the solver cannot see through.
    pub fn blame(&self, facts: &[Fact]) -> Arc<str> {
        let atoms = facts.iter().filter_map(|(subject, _)| match subject {
            Subject::Atom(gate) => Some(self.cone.atom(*gate)),
            _ => None,
        });
        let functions = atoms.clone().flat_map(|atom| {
            let term = match atom {
                Atom::Any(_, test) | Atom::Joint(crsr_circuit::Joint { test, .. }) => term_of(test),
                _ => None,
            };
            let in_term = term.into_iter().flat_map(subterms);
            let in_term = in_term
                .filter_map(|part| if let Term::Call(function, _) = part { Some(function) } else { None });
            let whole = atom.expressions().into_iter().flat_map(Expr::parts).filter_map(Expr::function);
            in_term.chain(whole)
        });
        let mut foreign = functions.filter(|one| one.operation() == Operation::Custom || one.reads_content());
        let names =
            || self.involved(facts).into_iter().map(|at| self.attribute(at).to_string()).collect::<Vec<_>>();
        let text = match (foreign.next(), atoms.flat_map(Atom::expressions).next()) {
            (Some(function), _) => format!("the function {function}"),
            (None, Some(expr)) => expr.to_string(),
            (None, None) => format!("the tests of {}", names().join(", ")),
        };
        text.into()
    }

    /// Bags for one group of facts: with every required attribute and single values if that can be done.
    fn plainest(&self, facts: &[Fact]) -> Result<Bags, Obstacle> {
        let is_open = |(subject, _): &Fact| facts.iter().all(|(stated, _)| stated != subject);
        let involved = self.involved(facts);
        let required =
            involved.iter().filter(|&&at| self.is_required(at)).map(|&at| (Subject::Present(at), true));
        let mut wished: Vec<Fact> = facts.iter().copied().chain(required.filter(is_open)).collect();
        let with_required = wished.len();
        wished.extend(involved.iter().map(|&at| (Subject::Several(at), false)).filter(is_open));
        let mut lengths = vec![wished.len(), with_required, facts.len()];
        lengths.dedup();
        let mut result = Search::Unknown;
        for length in lengths {
            result = self.check(&wished[..length]);
            if let Search::Found(bags) = result {
                return Ok(bags);
            }
        }
        Err(self.smallest_obstacle(facts, result == Search::Empty))
    }

    fn check(&self, facts: &[Fact]) -> Search<Bags> {
        let (result, is_checked) = bags::solve(self, facts);
        match result {
            Search::Found(bags) if !is_checked => sample::repair(self, facts, bags),
            Search::Unknown => sample::repair(self, facts, Vec::new()),
            settled => settled,
        }
    }

    /// Some of the facts that conflict. Most atoms are false and have no part in that, so one is
    /// added only when the bags for the others break it.
    fn grown_conflict(&self, facts: &[Fact]) -> Option<Vec<Fact>> {
        let (mut left, mut core): (Vec<Fact>, Vec<Fact>) =
            facts.iter().partition(|fact| matches!(fact, (Subject::Atom(_), false)));
        loop {
            let request = match bags::solve(self, &core).0 {
                Search::Empty => return Some(core),
                result => self.request(&result.found()?)?,
            };
            let broken = left.iter().position(|fact| !self.broken(&[*fact], &request).is_empty())?;
            core.push(left.remove(broken));
        }
    }

    /// Drops facts, in ever smaller runs, for as long as what is left is as much of an obstacle.
    fn smallest_obstacle(&self, facts: &[Fact], mut is_proved: bool) -> Obstacle {
        let mut facts =
            is_proved.then(|| self.grown_conflict(facts)).flatten().unwrap_or_else(|| facts.to_vec());
        let mut run = facts.len();
        while run > 1 {
            run = run.div_ceil(2);
            let mut start = 0;
            while start < facts.len() {
                let rest = [&facts[..start], &facts[facts.len().min(start + run)..]].concat();
                match if is_proved { bags::solve(self, &rest).0 } else { self.check(&rest) } {
                    Search::Empty => (facts, is_proved) = (rest, true),
                    Search::Unknown if !is_proved => facts = rest,
                    _ => start += run,
                }
            }
        }
        Obstacle { doubt: (!is_proved).then(|| self.blame(&facts)), facts }
    }

    /// Splits facts into groups that share no attribute.
    fn groups(&self, facts: &[Fact]) -> Vec<Vec<Fact>> {
        let mut groups: Vec<(SmallVec<usize, 4>, Vec<Fact>)> = Vec::new();
        for fact in facts {
            let families: SmallVec<usize, 4> =
                self.reads(&fact.0).iter().map(|&at| self.family(at)[0]).collect();
            let mut joined = (families.clone(), Vec::new());
            for (others, facts) in
                groups.extract_if(.., |(others, _)| families.iter().any(|one| others.contains(one)))
            {
                joined.0.extend(others.into_iter().filter(|other| !families.contains(other)));
                joined.1 = if joined.1.is_empty() { facts } else { [joined.1, facts].concat() };
            }
            joined.1.push(*fact);
            groups.push(joined);
        }
        groups.into_iter().map(|(_, facts)| sorted(facts)).collect()
    }
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Makes requests for facts about one [`Scope`].
pub(crate) struct Theory<'a> {
    scope: &'a Scope<'a>,
    known: HashMap<Vec<Fact>, Rc<Result<Bags, Obstacle>>>,
    /// What each required attribute holds when no fact is about it.
    fillers: Bags,
}

impl<'a> Theory<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        let filler = |(at, attribute): (usize, &Arc<Attribute>)| {
            let is_filled = scope.is_required(at)
                && !scope.covered[at].iter().any(|&one| scope.needs[one] >= scope.needs[at]);
            // A selector with a ContextSelectorId needs its context even when it finds nothing.
            let values = fresh(attribute).take(is_filled.into()).collect();
            (is_filled || attribute.context_selector.is_some()).then_some((at, Bag::Values(values)))
        };
        Self {
            scope,
            known: HashMap::default(),
            fillers: scope.attributes.iter().enumerate().filter_map(filler).collect(),
        }
    }

    /// The request that has every required attribute and nothing that the policies name.
    pub fn blank(&self) -> Request {
        self.scope.request(&self.fillers).unwrap_or_default()
    }

    /// A request of which the facts should be true, or the obstacles to one.
    pub fn realise(&mut self, facts: &[Fact]) -> Result<Request, Vec<Obstacle>> {
        let scope = self.scope;
        let (mut bags, mut obstacles) = (Bags::new(), Vec::new());
        for group in scope.groups(&scope.tightest(facts)) {
            match &**self.known.entry(group).or_insert_with_key(|group| Rc::new(scope.plainest(group))) {
                Ok(found) => bags.extend_from_slice(found),
                Err(obstacle) => obstacles.push(obstacle.clone()),
            }
        }
        if !obstacles.is_empty() {
            return Err(obstacles);
        }
        self.filled(bags)
            .ok_or_else(|| vec![Obstacle { facts: facts.to_vec(), doubt: Some(scope.blame(facts)) }])
    }

    /// The request with these bags, and with whatever else the policies would fail without.
    fn filled(&self, mut bags: Bags) -> Option<Request> {
        let scope = self.scope;
        let mut spare: Vec<_> =
            self.fillers.iter().filter(|(at, _)| bags.iter().all(|(stated, _)| stated != at)).collect();
        bags.extend(spare.extract_if(.., |(at, _)| scope.needs[*at] != Need::WhereRead).cloned());
        loop {
            bags.sort_by_key(|(attribute, _)| *attribute);
            let (request, count) = (scope.request(&bags)?, bags.len());
            let missed = if spare.is_empty() { Vec::new() } else { scope.profile.read_by_failing(&request) };
            let is_missed =
                |at: usize| scope.family(at).iter().any(|&one| missed.contains(scope.attribute(one)));
            bags.extend(spare.extract_if(.., |(at, _)| is_missed(*at)).cloned());
            if bags.len() == count {
                return Some(request);
            }
        }
    }
}
