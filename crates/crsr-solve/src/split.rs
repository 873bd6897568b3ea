//! Splits a goal over many rules by the value of an attribute that it allows only one of.
//!
//! That no two of a thousand rules apply together takes a SAT solver a step for each pair. But one value
//! is either below a pivot or not, and on each side half the rules fold away. What is left after
//! doing that again and again is many small goals.

use std::cmp::Reverse;

use crsr_circuit::{Atom, Circuit, Cone, Gate, Lit};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::Attribute;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::interval::{Cut, interval};

/// A goal with fewer gates is not split further.
pub(crate) const SMALL: usize = 200;

/// How many attributes, the most tested, are tried.
const MAX_ATTRIBUTES: usize = 6;

/// Into how many terms a conjunction is taken apart.
const MAX_TERMS: usize = 8;

/// How many tests of an attribute a sample keeps.
const SAMPLED: usize = 16;

/// Atoms, by their indexes in the whole, each with its value.
type Fixed = HashMap<usize, bool>;

fn all_false(atoms: impl IntoIterator<Item = usize>) -> Fixed {
    atoms.into_iter().map(|atom| (atom, false)).collect()
}

/// The atoms about one attribute, by their indexes in the whole.
#[derive(Default)]
struct Tests {
    /// Where a value must lie to pass.
    spans: HashMap<usize, [Cut; 2]>,
    present: Option<usize>,
    single: Option<usize>,
}

/// A goal, or what it comes to where some atoms are fixed, in a circuit of its own.
struct Part {
    circuit: Circuit,
    wire: Lit,
    cone: Cone,
    /// For each atom, its index in the whole.
    origins: Vec<usize>,
}

impl Part {
    /// Where all of `wires` are true.
    fn whole(other: &Circuit, wires: &[Lit]) -> Self {
        let mut circuit = Circuit::default();
        let wires = circuit.import(other, &other.cone(wires.iter().copied()), wires, |_| None);
        let (wire, origins) = (circuit.all(&wires), (0..circuit.atoms().len()).collect());
        Self { cone: circuit.cone([wire]), circuit, wire, origins }
    }

    /// Itself where some atoms are `fixed`.
    fn given(&self, fixed: &Fixed) -> Self {
        let (mut circuit, mut origins) = (Circuit::default(), Vec::new());
        let wire = circuit.import(&self.circuit, &self.cone, &[self.wire], |wire| {
            let origin = self.origins[self.circuit.atom_of(wire)?];
            origins.extend((!fixed.contains_key(&origin)).then_some(origin));
            fixed.get(&origin).copied()
        })[0];
        Self { cone: circuit.cone([wire]), circuit, wire, origins }
    }

    /// The atoms that it depends on, each with its index in the whole.
    fn atoms(&self) -> impl Iterator<Item = (&Atom, usize)> {
        let atoms = self.circuit.atoms().zip(&self.origins);
        atoms.filter_map(|((atom, wire), &origin)| self.cone.contains(wire.gate()).then_some((atom, origin)))
    }

    /// The tests of each attribute, the most tested first.
    fn tested(&self) -> impl Iterator<Item = Tests> + use<> {
        let mut tested = IndexMap::<&Attribute, Tests, FixedState>::default();
        for (atom, origin) in self.atoms() {
            match (atom, interval(atom)) {
                (Atom::Present(one), _) => tested.entry(one).or_default().present = Some(origin),
                (Atom::Single(one), _) => tested.entry(one).or_default().single = Some(origin),
                (Atom::Any(one, _), Some(((_, None), [Some(start), Some(end)]))) => {
                    _ = tested.entry(one).or_default().spans.insert(origin, [start, end])
                }
                _ => {}
            }
        }
        tested.into_values().sorted_by_key(|tests| Reverse(tests.spans.len()))
    }

    /// Whether it is false wherever the attribute has several values.
    fn forbids_several(&self, tests: &Tests) -> bool {
        let mut several = all_false(tests.single);
        several.extend(tests.present.map(|atom| (atom, true)));
        tests.single.is_some() && self.given(&several).wire == Lit::FALSE
    }

    /// Itself where the attribute has exactly one value and where it has not, if most of its tests count only in
    /// the first case, as they do under `one-and-only`.
    fn by_size(&self, tests: &Tests) -> Option<[(Self, Fixed); 2]> {
        let live = |part: &Self| part.atoms().filter(|(_, atom)| tests.spans.contains_key(atom)).count();
        let case = |single, holds| {
            let fixed = Fixed::from_iter([(single, holds)]);
            (self.given(&fixed), fixed)
        };
        let single = tests.single.filter(|_| live(self) > 1)?;
        let otherwise = Some(case(single, false)).filter(|(part, _)| 2 * live(part) <= live(self))?;
        Some([case(single, true), otherwise])
    }

    /// Two sets of atoms, of which one is false throughout.
    fn sides(&self, tests: &Tests) -> Option<[Fixed; 2]> {
        let live =
            self.atoms().filter_map(|(_, atom)| Some((tests.spans.get(&atom)?, atom))).sorted().collect_vec();
        let ([pivot, _], _) = live.get(live.len() / 2)?;
        let below = live.iter().filter(|([_, end], _)| end <= pivot).map(|(_, atom)| *atom);
        let above = live.iter().filter(|([start, _], _)| start >= pivot).map(|(_, atom)| *atom);
        Some([all_false(below), all_false(above)]).filter(|[below, _]| !below.is_empty())
    }

    /// Itself on each side, unless that gains little.
    fn halves(&self, sides: [Fixed; 2]) -> Option<Vec<(Self, Fixed)>> {
        let halves = sides.map(|side| (self.given(&side), side));
        let [a, b, whole] = [&halves[0].0, &halves[1].0, self].map(|part| part.cone.size());
        // A solver's work grows as the square of a goal's size. Sides that share little may be uneven, as the
        // larger is then cut again.
        (4 * (a * a + b * b) <= 3 * whole * whole || 16 * (a + b) <= 17 * whole).then(|| halves.into())
    }

    /// Itself in cases that leave out no request, each with what is fixed there.
    fn cut(&self, attributes: &[&Tests]) -> Option<Vec<(Self, Fixed)>> {
        let choices = attributes.iter().filter_map(|&tests| Some((tests, self.sides(tests)?)));
        let mut choices = choices.sorted_by_key(|(_, [below, above])| Reverse(below.len().min(above.len())));
        choices.find_map(|(tests, sides)| {
            // Without an attribute that targets require every rule may fail, so that is a case of its own.
            self.halves(sides.clone()).or_else(|| {
                let present =
                    tests.present.filter(|&present| self.atoms().any(|(_, atom)| atom == present))?;
                let with_it = |side: Fixed| side.into_iter().chain([(present, true)]).collect();
                let mut cases = self.halves(sides.map(with_it))?;
                let absent = all_false(tests.spans.keys().copied().chain([present]).chain(tests.single));
                cases.push((self.given(&absent), absent));
                Some(cases)
            })
        })
    }
}

/// Parts of a goal in one circuit: for each, where it lies and what the goal comes to there.
pub(crate) struct Parts {
    pub circuit: Circuit,
    pub wires: Vec<[Lit; 2]>,
    /// The wire of each atom of the whole.
    atoms: Vec<Lit>,
}

impl Parts {
    fn of(whole: &Part) -> Self {
        let mut circuit = Circuit::default();
        let atoms = whole.circuit.atoms().map(|(atom, _)| circuit.input(atom.clone())).collect();
        Self { circuit, wires: Vec::new(), atoms }
    }

    /// Where `within` is true and the atoms are as `fixed`.
    fn narrowed(&mut self, within: Lit, fixed: &Fixed) -> Lit {
        let wires = fixed.iter().sorted().map(|(&atom, &value)| self.atoms[atom].negated_if(!value));
        let all = self.circuit.all(&wires.collect_vec());
        self.circuit.and(within, all)
    }

    fn add(&mut self, within: Lit, part: &Part) {
        let wire = self.circuit.import(&part.circuit, &part.cone, &[part.wire], |_| None)[0];
        self.wires.extend((wire != Lit::FALSE).then_some([within, wire]));
    }
}

/// The parts of the goal that all of `wires` are true. None if it cannot be split.
pub(crate) fn parts(circuit: &Circuit, wires: &[Lit]) -> Option<Parts> {
    let whole = Part::whole(circuit, wires);
    let attributes = whole.tested().take(MAX_ATTRIBUTES).collect_vec();
    let single = attributes.iter().filter(|tests| whole.forbids_several(tests)).collect_vec();
    // Each part comes with the attributes that have at most one value in it.
    let (mut parts, mut pending) = (Parts::of(&whole), vec![(whole, Lit::TRUE, single)]);
    while let Some((part, within, single)) = pending.pop() {
        let is_large = part.cone.size() > SMALL;
        let mut others =
            attributes.iter().filter(|tests| is_large && single.iter().all(|one| one.single != tests.single));
        let mut add = |(case, fixed), single| pending.push((case, parts.narrowed(within, &fixed), single));
        if is_large && let Some(cases) = part.cut(&single) {
            cases.into_iter().for_each(|case| add(case, single.clone()));
        } else if let Some((tests, [one, otherwise])) =
            others.find_map(|tests| Some((tests, part.by_size(tests)?)))
        {
            add(one, [&single[..], &[tests]].concat());
            add(otherwise, single);
        } else if within == Lit::TRUE {
            return None;
        } else {
            parts.add(within, &part);
        }
    }
    Some(parts)
}

/// A few parts of that goal, in each of which only some neighbouring tests can hold.
///
/// They prove nothing. But a goal that almost any two rules can meet is met in one of them.
pub(crate) fn samples(circuit: &Circuit, wires: &[Lit]) -> Option<Parts> {
    let whole = Part::whole(circuit, wires);
    let tested = whole.tested().map(|tests| tests.spans.into_keys().collect_vec()).collect_vec();
    // Where no attribute has many tests, the rules differ by their attributes.
    let varied =
        if tested.first()?.len() > 2 * SAMPLED { &tested[..1] } else { tested.get(MAX_ATTRIBUTES..)? };
    let atoms = varied.concat().into_iter().sorted().collect_vec();
    let (last, mut parts) =
        (atoms.len().checked_sub(SAMPLED).filter(|&last| last > SAMPLED)?, Parts::of(&whole));
    for start in [0, last / 2, last] {
        let others = all_false([&atoms[..start], &atoms[start + SAMPLED..]].concat());
        let within = parts.narrowed(Lit::TRUE, &others);
        parts.add(within, &whole.given(&others));
    }
    Some(parts)
}

/// The wires whose conjunction is `goal`, but for those far larger than the smallest that has `size` gates.
/// None if that leaves out none.
///
/// A mutant must change its own policy and then the whole, and mostly the first is what cannot be done.
pub(crate) fn local_terms(circuit: &Circuit, goal: Lit, mut size: usize) -> Option<Vec<Lit>> {
    let (mut terms, mut pending) = (Vec::new(), vec![goal]);
    while let Some(wire) = pending.pop() {
        match circuit.gate(wire.gate()) {
            Gate::Select(a, b, Lit::FALSE)
                if !wire.is_negated() && terms.len() + pending.len() < MAX_TERMS =>
            {
                pending.extend([a, b])
            }
            _ => terms.push(wire),
        }
    }
    let is_small = |size: usize| move |&term: &Lit| !circuit.depends_on_more(term, size);
    let (mut local, mut large): (Vec<_>, Vec<_>) = terms.into_iter().partition(is_small(size));
    let small = local.len();
    while local.len() == small && large.len() > 1 {
        size *= 2;
        let is_small = is_small(size);
        local.extend(large.extract_if(.., |term| is_small(term)));
    }
    (local.len() > small && !large.is_empty()).then_some(local)
}

#[cfg(test)]
mod tests {
    use crsr_kill::{Plane, Program, Simulator};
    use crsr_testkit::notation::{attribute, expr};
    use crsr_xacml::{Environment, Request, names};
    use rand::prelude::*;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn word(rng: &mut ChaCha8Rng) -> String {
        (0..rng.random_range(2..6)).map(|_| ['a', 'b', 'c'][rng.random_range(0..3)]).collect()
    }

    /// Where it applies or, if it `is_strict`, fails for want of `x`.
    fn rule(circuit: &mut Circuit, rng: &mut ChaCha8Rng, is_strict: bool, is_single: bool) -> Lit {
        let test = ["equal ", "equal ", "starts-with ", "regexp-match ^", "regexp-match ", "less-than "];
        let kinds = if rng.random_bool(0.1) { 6 } else { 4 };
        let test = test[rng.random_range(0..kinds)];
        let test = match is_single {
            true => format!("(string-{test}{} (string-one-and-only ?x))", word(rng)),
            false => format!("(any-of #string-{test}{} ?x)", word(rng)),
        };
        let text = format!("(and {test} (string-is-in {} ?y))", &word(rng)[..2]);
        let truth = circuit.truth(&expr(&text));
        let absent = !circuit.present(&attribute("x"));
        let fails = circuit.truth(&expr(&format!("(string-is-in {} ?y)", word(rng)))).surely;
        let fails = circuit.and(fails, absent);
        if is_strict { circuit.or(truth.surely, fails) } else { truth.surely }
    }

    #[test]
    fn the_parts_together_are_the_goal() {
        for seed in crsr_testkit::seeds(6) {
            let (mut circuit, mut rng) = (Circuit::default(), ChaCha8Rng::seed_from_u64(seed));
            let [these, those] = [(); 2].map(|()| {
                let rules: Vec<_> =
                    (0..200).map(|_| rule(&mut circuit, &mut rng, seed % 2 == 1, seed % 3 == 2)).collect();
                circuit.any(&rules)
            });
            let (several, differ) = (circuit.has_at_least(&attribute("x"), 2), circuit.xor(these, those));
            let goal = if seed % 3 == 2 { differ } else { circuit.and(differ, !several) };
            let mut wires = vec![goal];
            // Samples add nothing, unless they hold where the goal does not.
            for cut in [parts, samples] {
                let Parts { circuit: own, wires: parts, .. } =
                    cut(&circuit, &[goal]).expect("the goal is cut");
                let copies = circuit.import(&own, &own.cone(parts.concat()), &parts.concat(), |_| None);
                wires.extend(copies.chunks(2).map(|part| circuit.all(part)));
            }
            let request = |_| {
                let held = ["x", "y", "y", "x"]
                    .into_iter()
                    .take(rng.random_range(1..=4))
                    .skip(rng.random_bool(0.2).into());
                held.fold(Request::default(), |request, id| {
                    let text = word(&mut rng);
                    request.with(
                        names::RESOURCE,
                        id,
                        if id == "x" || rng.random() { &text[..] } else { &text[..2] },
                    )
                })
            };
            let requests: Vec<_> = (0..1000).map(request).collect();
            let (program, environment) = (Program::new(&circuit, &wires), Environment::default());
            let planes =
                Simulator::new(&program, &environment).planes(&requests.iter().collect::<Vec<_>>()).unwrap();
            assert!(wires.len() > 5 && planes[0].count() > 50);
            assert_eq!(planes[1..].iter().fold(Plane::EMPTY, |any, &part| any | part), planes[0]);
        }
    }
}
