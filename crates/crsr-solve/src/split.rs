//! Splits a goal over many rules by the value of an attribute that it allows only one of.
//!
//! That no two of a thousand rules apply together takes a SAT solver a step for each pair. But one value
//! is either below a pivot or not, and on each side half the rules fold away. What is left after
//! doing that again and again is many small goals.

use std::sync::Arc;

use crsr_circuit::{Atom, Circuit, Cofactors, Lit, Test};
use crsr_xacml::DataType;
use crsr_xacml::logic::Logic;
use crsr_xacml::model::Attribute;
use crsr_xacml::value::Key;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexMap;

/// A goal with fewer gates is not split further.
const SMALL: usize = 200;

/// How many attributes, the most tested, are tried.
const MAX_ATTRIBUTES: usize = 6;

/// How many tests of an attribute a sample keeps.
const SAMPLED: usize = 16;

/// A value or, if the flag is set, all those that start with it.
type Span = (Position, bool);

/// An owned [`Key`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    Number(i128),
    Bytes(Vec<u8>),
}

/// The attribute that an atom tests, and where a value must lie to pass.
fn span(atom: &Atom) -> Option<(&Arc<Attribute>, Span)> {
    let Atom::Any(attribute, test) = atom else { return None };
    let span = match test {
        Test::Equal(constant) => match constant.key() {
            Key::Number(number) => (Position::Number(number), false),
            Key::Bytes(bytes) => (Position::Bytes(bytes.to_vec()), false),
        },
        // For the other types the text that a pattern sees is not the key.
        _ if !matches!(attribute.data_type, DataType::String | DataType::AnyUri) => return None,
        _ => (Position::Bytes(test.clue()?.prefix), true),
    };
    Some((attribute, span))
}

fn is_wholly_below((start, is_prefix): &Span, pivot: &Position) -> bool {
    let reaches = matches!((start, pivot), (Position::Bytes(start), Position::Bytes(pivot)) if pivot.starts_with(start));
    start < pivot && !(*is_prefix && reaches)
}

/// For each attribute that has one value at most, its atoms' spans by their wires.
type Spans = Vec<HashMap<Lit, Span>>;

/// Each attribute with its atoms' spans, the most tested first.
fn tested(circuit: &Circuit, goal: &Cofactors) -> IndexMap<Arc<Attribute>, HashMap<Lit, Span>, FixedState> {
    let mut tested = IndexMap::<_, HashMap<_, _>, _>::default();
    for &(atom, wire) in goal.atoms() {
        if let Some((attribute, span)) = span(circuit.atom(atom)) {
            tested.entry(attribute.clone()).or_default().insert(wire, span);
        }
    }
    tested.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
    tested
}

fn single_valued(circuit: &mut Circuit, goal: &Cofactors) -> Spans {
    let tested = tested(circuit, goal);
    let forbids_several = |(attribute, spans): (Arc<Attribute>, _)| {
        let several =
            [circuit.input(Atom::Present(attribute.clone())), !circuit.input(Atom::Single(attribute))];
        (goal.given(circuit, several) == Lit::FALSE).then_some(spans)
    };
    tested.into_iter().take(MAX_ATTRIBUTES).filter_map(forbids_several).collect()
}

/// Two sets of atoms, of which one is false throughout.
fn sides(spans: &HashMap<Lit, Span>, goal: &Cofactors) -> [Vec<Lit>; 2] {
    let mut live: Vec<_> =
        goal.atoms().iter().filter_map(|(_, wire)| Some((spans.get(wire)?, *wire))).collect();
    live.sort();
    let Some(((pivot, _), _)) = live.get(live.len() / 2) else { return Default::default() };
    let below = live.iter().filter(|(span, _)| is_wholly_below(span, pivot));
    let above = live.iter().filter(|((start, _), _)| start >= pivot);
    [below.map(|(_, wire)| *wire).collect(), above.map(|(_, wire)| *wire).collect()]
}

/// The goal on each side of a pivot, with the atoms that are false there; none if that would gain little.
fn halves(circuit: &mut Circuit, spans: &Spans, goal: &Cofactors) -> Option<[(Cofactors, Vec<Lit>); 2]> {
    let mut choices: Vec<_> = spans.iter().map(|spans| sides(spans, goal)).collect();
    choices.retain(|sides| sides.iter().all(|side| !side.is_empty()));
    choices.sort_by_key(|[below, above]| std::cmp::Reverse(below.len().min(above.len())));
    choices.into_iter().find_map(|sides| {
        let halves = sides.map(|side| {
            let half = goal.given(circuit, side.iter().map(|&atom| !atom));
            (Cofactors::new(circuit, half), side)
        });
        // A solver's work grows as the square of a goal's size.
        let work = |goal: &Cofactors| goal.size().pow(2);
        (4 * (work(&halves[0].0) + work(&halves[1].0)) <= 3 * work(goal)).then_some(halves)
    })
}

/// Each part of `goal`: where it lies, and what the goal comes to there. None if it cannot be split.
pub(crate) fn parts(circuit: &mut Circuit, goal: Lit) -> Option<Vec<[Lit; 2]>> {
    let whole = Cofactors::new(circuit, goal);
    let spans = single_valued(circuit, &whole);
    let (mut parts, mut pending) = (Vec::new(), vec![(whole, Lit::TRUE)]);
    while let Some((part, within)) = pending.pop() {
        match (part.size() > SMALL).then(|| halves(circuit, &spans, &part)).flatten() {
            None if within == Lit::TRUE => return None,
            None => parts.extend((part.wire() != Lit::FALSE).then_some([within, part.wire()])),
            Some(halves) => pending.extend(halves.map(|(half, excluded)| {
                let excluded = circuit.any(&excluded);
                (half, circuit.and(within, !excluded))
            })),
        }
    }
    Some(parts)
}

/// A few parts of `goal`, in each of which only some neighbouring tests of one attribute can hold.
///
/// They prove nothing. But a goal that almost any two rules can meet is met in one of them.
pub(crate) fn samples(circuit: &mut Circuit, goal: Lit) -> Option<Vec<[Lit; 2]>> {
    let whole = Cofactors::new(circuit, goal);
    let mut atoms: Vec<Lit> = tested(circuit, &whole).into_values().next()?.into_keys().collect();
    atoms.sort_unstable();
    let last = atoms.len().checked_sub(SAMPLED).filter(|&last| last > SAMPLED)?;
    let sample = |start: usize| {
        let others = [&atoms[..start], &atoms[start + SAMPLED..]].concat();
        [!circuit.any(&others), whole.given(circuit, others.iter().map(|&atom| !atom))]
    };
    Some([0, last / 2, last].map(sample).into())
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

    fn rule(circuit: &mut Circuit, rng: &mut ChaCha8Rng) -> Lit {
        let test = ["equal ", "equal ", "starts-with ", "regexp-match ^", "regexp-match ", "less-than "];
        let kinds = if rng.random_bool(0.1) { 6 } else { 4 };
        let test = test[rng.random_range(0..kinds)];
        let text =
            format!("(and (any-of #string-{test}{} ?x) (string-is-in {} ?y))", word(rng), &word(rng)[..2]);
        circuit.truth(&expr(&text)).surely
    }

    #[test]
    fn the_parts_together_are_the_goal() {
        for seed in crsr_testkit::seeds(6) {
            let (mut circuit, mut rng) = (Circuit::default(), ChaCha8Rng::seed_from_u64(seed));
            let [these, those] = [(); 2].map(|()| {
                let rules: Vec<_> = (0..200).map(|_| rule(&mut circuit, &mut rng)).collect();
                circuit.any(&rules)
            });
            let (several, differ) = (circuit.has_at_least(&attribute("x"), 2), circuit.xor(these, those));
            let goal = circuit.and(differ, !several);
            let mut parts = parts(&mut circuit, goal).expect("the goal is split");
            // These add nothing, unless they hold where the goal does not.
            parts.extend(samples(&mut circuit, goal).expect("the goal is sampled"));
            let wires: Vec<_> =
                [goal].into_iter().chain(parts.iter().map(|part| circuit.all(part))).collect();
            let request = |_| {
                let held = ["x", "y", "y", "x"].into_iter().take(rng.random_range(1..=4));
                held.fold(Request::default(), |request, id| {
                    let text = word(&mut rng);
                    request.with(names::RESOURCE, id, if id == "x" { &text[..] } else { &text[..2] })
                })
            };
            let requests: Vec<_> = (0..1000).map(request).collect();
            let (program, environment) = (Program::new(&circuit, &wires), Environment::default());
            let planes =
                Simulator::new(&program, &environment).planes(&requests.iter().collect::<Vec<_>>()).unwrap();
            assert!(parts.len() > 2 && planes[0].count() > 50);
            assert_eq!(planes[1..].iter().fold(Plane::EMPTY, |any, &part| any | part), planes[0]);
        }
    }
}
