//! Finds one value that passes some tests and fails others, or proves that there is none.
//!
//! A value is only ever accepted by running the real tests on it. Each kind of type supplies
//! candidates, and says for which tests its candidates cover every case: only those can prove.

mod alphabet;
mod automaton;
mod fresh;
mod line;
mod text;

pub(crate) use automaton::Languages;
use crsr_circuit::{Term, Test, equal_means_identical};
use crsr_xacml::function::Operation;
use crsr_xacml::model::Attribute;
use crsr_xacml::{DataType, Value};
pub(crate) use fresh::fresh;
pub(crate) use line::Line;

/// The end of a search.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Search<T> {
    Found(T),
    /// Proved: there is none.
    Empty,
    Unknown,
}

impl<T> Search<T> {
    pub fn found(self) -> Option<T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Search<U>) -> Search<U> {
        match self {
            Self::Found(found) => next(found),
            Self::Empty => Search::Empty,
            Self::Unknown => Search::Unknown,
        }
    }

    /// The first find in any of `cases`; empty only if each of them is.
    pub fn first_of(cases: impl IntoIterator<Item = Self>) -> Self {
        let mut result = Self::Empty;
        for case in cases {
            match case {
                Self::Found(_) => return case,
                Self::Empty => {}
                Self::Unknown => result = Self::Unknown,
            }
        }
        result
    }

    /// Itself, but no longer a proof unless `is_sound`.
    pub fn proving_if(self, is_sound: bool) -> Self {
        if matches!(self, Self::Empty) && !is_sound { Self::Unknown } else { self }
    }
}

/// A test, and whether the value must pass or fail it.
pub(crate) type Demand<'a> = (&'a Test, bool);

fn meets(value: &Value, demands: &[Demand<'_>]) -> bool {
    demands.iter().all(|(test, passes)| test.passes(value) == *passes)
}

/// The test's term, if it has one.
pub(crate) fn term_of(test: &Test) -> Option<&Term> {
    if let Test::Gives(term, _) | Test::Fails(term) = test { Some(term) } else { None }
}

/// A term and all the terms in it.
pub(crate) fn subterms(term: &Term) -> impl Iterator<Item = &Term> {
    let mut pending = vec![term];
    std::iter::from_fn(move || {
        pending.pop().inspect(|part| {
            if let Term::Call(_, arguments) = part {
                pending.extend(arguments.iter().rev());
            }
        })
    })
}

/// The constants that a test names.
pub(crate) fn constants(test: &Test) -> impl Iterator<Item = &Value> {
    let plain = match test {
        Test::Equal(constant) | Test::Order(_, constant) => std::slice::from_ref(constant),
        Test::NoneOf(constants) => constants,
        _ => &[],
    };
    let parts = term_of(test).into_iter().flat_map(subterms);
    plain
        .iter()
        .chain(parts.filter_map(|part| if let Term::Constant(value) = part { Some(value) } else { None }))
}

/// Whether a test treats equal values of `data_type` alike, whatever their time zone or spelling.
pub(crate) fn respects_equality(test: &Test, data_type: &DataType) -> bool {
    use Operation as Op;
    let tells_apart = |part: &Term| match part {
        Term::Call(function, _) => match function.operation() {
            Op::Add | Op::Subtract => function.name().ends_with("yearMonthDuration"),
            operation => matches!(operation, Op::TimeInRange | Op::Convert | Op::RegexpMatch | Op::Custom),
        },
        _ => false,
    };
    equal_means_identical(data_type) || !term_of(test).is_some_and(|term| subterms(term).any(tells_apart))
}

/// A value for `attribute` that meets every demand: one of `preferred` if any does, else a plain one.
pub(crate) fn find(
    attribute: &Attribute,
    demands: &[Demand<'_>],
    preferred: &[Value],
    languages: &mut Languages,
) -> Search<Value> {
    let data_type = &attribute.data_type;
    let is_alike = |(test, _): &&Demand<'_>| respects_equality(test, data_type);
    if let Some(constant) = demands.iter().find_map(pinned) {
        if meets(constant, demands) {
            return Search::Found(constant.clone());
        }
        if demands.iter().filter(is_alike).any(|demand| !meets(constant, &[*demand])) {
            return Search::Empty;
        }
    }
    let wanted = demands.iter().filter(|demand| wants_a_match(demand));
    let named = wanted.flat_map(|(test, _)| constants(test)).filter(|value| is_usable(value, data_type));
    let plain = preferred.iter().chain(named).cloned().chain(fresh(attribute).take(1));
    if let Some(value) = plain.into_iter().find(|value| meets(value, demands)) {
        return Search::Found(value);
    }
    match data_type {
        DataType::Boolean => among([true, false].map(Value::Boolean), demands, demands),
        _ if Line::of(data_type).is_some() => line::find(attribute, demands),
        _ if demands.iter().all(|(test, _)| is_about_names(test)) => among_names(attribute, demands),
        _ => match text::find(data_type, demands, languages) {
            Search::Unknown => among_names(attribute, demands),
            settled => settled,
        },
    }
}

/// The constant that the value must equal.
pub(crate) fn pinned<'a>(demand: &Demand<'a>) -> Option<&'a Value> {
    if let (Test::Equal(constant), true) = demand { Some(constant) } else { None }
}

/// Whether the demand is that the value be like its constants, not unlike them.
fn wants_a_match((test, passes): &Demand<'_>) -> bool {
    *passes != matches!(test, Test::NoneOf(_) | Test::Gives(_, false))
}

/// Whether a constant is of this type, and reads as a value rather than as a pattern.
fn is_usable(value: &Value, data_type: &DataType) -> bool {
    let is_pattern = |text: &str| text.is_empty() || text.contains(['^', '$', '*', '\\', '|', '[']);
    value.data_type() == *data_type && !matches!(value, Value::String(text) if is_pattern(text))
}

/// The first candidate that meets `demands`. The candidates must hold a value for each way of
/// passing and failing the tests in `covered`, which are some of the demands.
fn among(
    candidates: impl IntoIterator<Item = Value>,
    demands: &[Demand<'_>],
    covered: &[Demand<'_>],
) -> Search<Value> {
    let possible = candidates.into_iter().filter(|value| meets(value, covered));
    Search::first_of(
        possible.map(|value| if meets(&value, demands) { Search::Found(value) } else { Search::Unknown }),
    )
}

/// Searches the constants and enough other values, which covers equality and `x500Name-match`.
fn among_names(attribute: &Attribute, demands: &[Demand<'_>]) -> Search<Value> {
    let data_type = &attribute.data_type;
    let covered: Vec<_> = demands.iter().filter(|(test, _)| is_about_names(test)).copied().collect();
    let named: Vec<&Value> = demands.iter().flat_map(|(test, _)| constants(test)).collect();
    let others = fresh(attribute).take(named.len() + 1);
    let below = others.clone().flat_map(|other| {
        let parents = named.iter().filter(|_| *data_type == DataType::X500Name);
        parents.filter_map(move |parent| Value::parse(data_type, &format!("{other},{parent}")).ok())
    });
    let own = named.iter().filter(|value| value.data_type() == *data_type).map(|value| (*value).clone());
    among(others.chain(own).chain(below).chain(fresh::spellings(data_type, &named)), demands, &covered)
}

fn is_about_names(test: &Test) -> bool {
    !matches!(test, Test::Order(..)) && term_of(test).is_none_or(compares_names)
}

/// Whether a term only tests if its value equals, or is an x500Name below, some constants.
fn compares_names(term: &Term) -> bool {
    use Term::{Constant, Hole};
    let Term::Call(function, arguments) = term else { return false };
    match (function.operation(), &**arguments) {
        (Operation::And(_) | Operation::Or(_) | Operation::Not, _) => arguments.iter().all(compares_names),
        (Operation::Equal, [Hole(_), Constant(_)]) => true,
        (Operation::Equal | Operation::X500NameMatch, [Constant(_), Hole(_)]) => true,
        _ => false,
    }
}
