//! Types whose values are points on a line: numbers, dates, times and durations.
//!
//! A test is constant between its *marks*, so the marks and their neighbours cover every case.
//! Marks under arithmetic are found by bisection with the real functions, so they allow for
//! rounding and overflow without knowing about either.

use crsr_circuit::{Term, Test};
use crsr_xacml::function::{Function, Operation};
use crsr_xacml::model::Attribute;
use crsr_xacml::value::{Date, DateTime, DayTimeDuration, Key, Time, YearMonthDuration};
use crsr_xacml::{DataType, Value};

use super::{Demand, Search, among, constants, fresh, meets, subterms, term_of};

const SECOND: i128 = 10_i128.pow(18);
const MINUTE: i128 = 60 * SECOND;
const MINUTES_A_DAY: i128 = 1440;
const DAY: i128 = MINUTES_A_DAY * MINUTE;
/// The farthest that a time zone is from UTC, in minutes.
const MAX_ZONE: i16 = 840;
const INFINITY: i128 = f64::INFINITY.to_bits() as i128;
/// The longest period of remainders that is searched in full.
const MAX_PERIOD: i128 = 2000;

/// The values of one type, by position. Times have a line for each time zone.
#[derive(Clone, Copy)]
pub(crate) enum Line {
    Integer,
    /// By rank, without NaN.
    Double,
    /// The times that follow this midnight, in its zone.
    Time(Time),
    /// By the minute at which a date starts, since time zones let it be any.
    Date,
    /// Written in UTC, or without a zone.
    DateTime {
        is_zoned: bool,
    },
    DayTimeDuration,
    YearMonthDuration,
}

fn key(value: &Value) -> i128 {
    if let Key::Number(number) = value.key() { number } else { 0 }
}

fn stamp(instant: i128, zone: Option<i16>) -> [u8; 18] {
    let mut bytes = [u8::MAX; 18];
    bytes[..16].copy_from_slice(&instant.to_be_bytes());
    bytes[16..].copy_from_slice(&zone.map_or([u8::MAX; 2], i16::to_be_bytes));
    bytes
}

impl Line {
    pub fn of(data_type: &DataType) -> Option<Self> {
        Some(match data_type {
            DataType::Integer => Self::Integer,
            DataType::Double => Self::Double,
            DataType::Time => Self::times(None)?,
            DataType::Date => Self::Date,
            DataType::DateTime => Self::DateTime { is_zoned: true },
            DataType::DayTimeDuration => Self::DayTimeDuration,
            DataType::YearMonthDuration => Self::YearMonthDuration,
            _ => return None,
        })
    }

    fn times(zone: Option<i16>) -> Option<Self> {
        let written = |zone: i16| {
            format!("{}{:02}:{:02}", if zone < 0 { '-' } else { '+' }, zone.abs() / 60, zone.abs() % 60)
        };
        format!("00:00:00{}", zone.map(written).unwrap_or_default()).parse().ok().map(Self::Time)
    }

    /// The first and the last position.
    fn ends(self) -> (i128, i128) {
        match self {
            Self::Double => (-INFINITY, INFINITY),
            Self::Time(midnight) => (key(&Value::Time(midnight)), key(&Value::Time(midnight)) + DAY - 1),
            Self::Date => (i128::MIN / MINUTE, i128::MAX / MINUTE),
            Self::YearMonthDuration => (i64::MIN.into(), i64::MAX.into()),
            _ => (i128::MIN, i128::MAX),
        }
    }

    fn position(self, value: &Value) -> i128 {
        if matches!(self, Self::Date) { key(value).div_euclid(MINUTE) } else { key(value) }
    }

    /// The value with this [`Key`], or the nearest before it.
    pub fn with_key(self, key: i128) -> Option<Value> {
        self.at(if matches!(self, Self::Date) { key.div_euclid(MINUTE) } else { key })
    }

    /// None if the position is off the line.
    fn at(self, position: i128) -> Option<Value> {
        let (first, last) = self.ends();
        let span = |length: i128| DayTimeDuration::from_be_bytes(length.to_be_bytes());
        (first..=last).contains(&position).then_some(())?;
        Some(match self {
            Self::Integer => Value::Integer(position),
            Self::Double => {
                Value::Double(f64::from_bits(position.unsigned_abs() as u64).copysign(position as f64))
            }
            Self::Time(midnight) => {
                Value::Time(midnight.checked_add_day_time_duration(span(position - first))?)
            }
            Self::Date => {
                let zone =
                    ((MINUTES_A_DAY / 2 - position).rem_euclid(MINUTES_A_DAY) - MINUTES_A_DAY / 2) as i16;
                Value::Date(Date::from_be_bytes(stamp(position * MINUTE, (zone != 0).then_some(zone))))
            }
            Self::DateTime { is_zoned } => {
                Value::DateTime(DateTime::from_be_bytes(stamp(position, is_zoned.then_some(0))))
            }
            Self::DayTimeDuration => Value::DayTimeDuration(span(position)),
            Self::YearMonthDuration => Value::YearMonthDuration(YearMonthDuration::new(position as i64)),
        })
    }

    /// The round values next to `value`.
    pub fn around(self, value: &Value) -> Vec<Value> {
        let unit = match (self, value) {
            (_, Value::Double(number)) => {
                let whole = [number.floor(), number.floor() + 1.0, number.ceil() - 1.0];
                let near = [0.5, 0.1, 0.01].into_iter().flat_map(|step| [number - step, number + step]);
                let all = whole
                    .into_iter()
                    .chain(near)
                    .filter(|near| near.abs() < 1e15 && (near.is_normal() || *near == 0.0));
                return all.map(|near| Value::Double(near + 0.0)).collect();
            }
            (Self::Date, _) => MINUTES_A_DAY,
            (Self::Time(_) | Self::DateTime { .. } | Self::DayTimeDuration, _) => SECOND,
            _ => 1,
        };
        let whole = self.position(value).div_euclid(unit);
        [0, 1, -1]
            .into_iter()
            .filter_map(|step| self.at(whole.checked_add(step)?.checked_mul(unit)?))
            .collect()
    }
}

/// The last position from `from` towards `to` that is `alike`, which `from` is and which ends at most once.
fn last_alike(mut from: i128, mut to: i128, alike: impl Fn(i128) -> bool) -> i128 {
    if alike(to) {
        return to;
    }
    while from.abs_diff(to) > 1 {
        let middle = from.midpoint(to);
        *if alike(middle) { &mut from } else { &mut to } = middle;
    }
    from
}

/// Where the tests of one search may change their answer.
struct Marks {
    line: Line,
    positions: Vec<i128>,
    /// Between marks the tests repeat with this period.
    period: i128,
}

impl Marks {
    /// Marks a test, and says whether those marks are all that it has.
    fn add_test(&mut self, test: &Test) -> bool {
        let Some(term) = term_of(test) else {
            self.positions.extend(constants(test).map(|constant| self.line.position(constant)));
            return true;
        };
        self.add(term, Vec::new())
    }

    /// Marks where `term` starts or stops failing, or reaches or passes a position in `wanted`.
    fn add(&mut self, term: &Term, wanted: Vec<i128>) -> bool {
        use Operation as Op;
        let Term::Call(function, arguments) = term else {
            self.positions.extend(wanted);
            return true;
        };
        let operation = function.operation();
        let mut varying = arguments.iter().enumerate().filter(|(_, part)| !matches!(part, Term::Constant(_)));
        if matches!(operation, Op::And(_) | Op::Or(_) | Op::Not) {
            return varying.filter(|(_, part)| !self.add(part, Vec::new())).count() == 0;
        }
        let (Some((place, inner)), None) = (varying.next(), varying.next()) else { return false };
        let Some(line) = self.line_of(inner) else { return false };
        let others = arguments
            .iter()
            .filter_map(|part| if let Term::Constant(value) = part { Some(value) } else { None });
        let (marks, is_complete) = match (operation, &**arguments) {
            (Op::Equal | Op::Order(_), _) => (others.map(|constant| line.position(constant)).collect(), true),
            (Op::TimeInRange, _) => (others.flat_map(|end| daily(line, end)).collect(), place == 0),
            (Op::Mod, [Term::Hole(_), Term::Constant(Value::Integer(divisor))]) => {
                (vec![0], self.repeat(*divisor))
            }
            (
                Op::Add
                | Op::Subtract
                | Op::Multiply
                | Op::Divide
                | Op::Abs
                | Op::Round
                | Op::Floor
                | Op::Convert,
                _,
            ) => {
                // Adding months depends on the time zone, and can put a later hour first.
                let is_monotone = arguments.len() <= 2 && !function.name().ends_with("yearMonthDuration");
                let Some(result) = self.line_of(term) else { return false };
                (
                    crossings(line, &wanted, |value| {
                        Some(result.position(&apply(function, arguments, value)?))
                    }),
                    is_monotone,
                )
            }
            _ => (Vec::new(), false),
        };
        self.add(inner, marks) && is_complete
    }

    fn line_of(&self, term: &Term) -> Option<Line> {
        match term {
            Term::Call(function, _) => Line::of(function.signature().result.data_type()?),
            _ => Some(self.line),
        }
    }

    fn repeat(&mut self, divisor: i128) -> bool {
        let mut multiples = (1..).map(|times| times * self.period).take_while(|period| *period <= MAX_PERIOD);
        let common = multiples.find(|period| divisor == 0 || period % divisor == 0);
        common.inspect(|&period| self.period = period).is_some()
    }
}

/// `function` with `value` for the one argument that is not constant.
fn apply(function: &Function, arguments: &[Term], value: &Value) -> Option<Value> {
    let values =
        arguments.iter().map(|part| if let Term::Constant(constant) = part { constant } else { value });
    function.call(&values.collect::<Vec<_>>()).ok()
}

/// The positions, on any day near a line of times, of one end of a range.
fn daily(line: Line, end: &Value) -> impl Iterator<Item = i128> {
    let zone = Line::times(None).map_or(0, |unzoned| line.ends().0 - unzoned.ends().0);
    let is_unzoned = matches!(end, Value::Time(time) if time.timezone_offset().is_none());
    let instant = key(end) + if is_unzoned { zone } else { 0 };
    (-3..=3).map(move |days| instant + days * DAY)
}

/// The marks of a function that, on each side of zero, is monotone and fails only from some point outwards.
fn crossings(line: Line, wanted: &[i128], function: impl Fn(&Value) -> Option<i128>) -> Vec<i128> {
    let result = |position| function(&line.at(position)?);
    let (first, last) = line.ends();
    let mut marks = vec![first, -1, 0, 1, last];
    for (near, far) in
        [(-2, first + 1), (2, last - 1)].into_iter().filter(|(near, _)| result(*near).is_some())
    {
        let far = last_alike(near, far, |position| result(position).is_some());
        marks.push(far);
        for &target in wanted {
            for is_past in [i128::ge, i128::gt] {
                let side = |position| result(position).is_some_and(|result| is_past(&result, &target));
                let start = side(near);
                marks.push(last_alike(near, far, |position| side(position) == start));
            }
        }
    }
    marks.sort_unstable();
    marks.dedup();
    marks
}

/// Whether a test of a time reads the time on its own zone's clock, and whether it reads the instant.
fn reads(test: &Test) -> (bool, bool) {
    let is_range = |part: &Term| matches!(part, Term::Call(function, _) if function.operation() == Operation::TimeInRange);
    let is_unzoned = |end: &Value| matches!(end, Value::Time(time) if time.timezone_offset().is_none());
    let term = term_of(test);
    let local_time = term.is_some_and(|term| subterms(term).any(is_range)) && constants(test).any(is_unzoned);
    (local_time, !(term.is_some_and(is_range) && constants(test).all(is_unzoned)))
}

/// A time that meets the demands, in whichever zone it takes.
fn find_time(demands: &[Demand<'_>]) -> Search<Value> {
    let without = |reading: fn((bool, bool)) -> bool| -> Vec<_> {
        demands.iter().copied().filter(|(test, _)| !reading(reads(test))).collect()
    };
    let (of_instant, of_local_time) =
        (without(|(local_time, _)| local_time), without(|(_, instant)| instant));
    let offsets: Vec<i16> = match (of_local_time.len() == demands.len(), of_instant.len() == demands.len()) {
        (true, _) => Vec::new(),
        (_, true) => vec![MAX_ZONE, -MAX_ZONE],
        // Every zone is a search, so first see whether either kind of test is impossible by itself.
        _ if [of_instant, of_local_time].iter().any(|part| matches!(find_time(part), Search::Empty)) => {
            return Search::Empty;
        }
        _ => (-14..=14).map(|hours| hours * 60).chain(-MAX_ZONE..=MAX_ZONE).collect(),
    };
    let lines = std::iter::once(None).chain(offsets.into_iter().map(Some)).map(Line::times);
    Search::first_of(lines.map(|line| line.map_or(Search::Unknown, |line| find_on(line, demands))))
}

/// A value on a line that meets the demands.
pub(super) fn find(attribute: &Attribute, demands: &[Demand<'_>]) -> Search<Value> {
    let named: Vec<&Value> = demands.iter().flat_map(|(test, _)| constants(test)).collect();
    let is_unzoned = |value: &&Value| matches!(value, Value::DateTime(at) if at.timezone_offset().is_none());

    let result = match &attribute.data_type {
        DataType::Time => find_time(demands),
        DataType::DateTime => find_on(Line::DateTime { is_zoned: !named.iter().any(is_unzoned) }, demands),
        data_type => Line::of(data_type).map_or(Search::Unknown, |line| find_on(line, demands)),
    };
    let mut guesses = fresh(attribute).take(12).chain(fresh::spellings(&attribute.data_type, &named));
    match result {
        Search::Unknown => guesses.find(|value| meets(value, demands)).map_or(Search::Unknown, Search::Found),
        settled => settled,
    }
}

fn find_on(line: Line, demands: &[Demand<'_>]) -> Search<Value> {
    let mut marks = Marks { line, positions: Vec::new(), period: 1 };
    let covered: Vec<_> = demands.iter().copied().filter(|(test, _)| marks.add_test(test)).collect();
    let Marks { mut positions, period, .. } = marks;
    positions.sort_unstable_by_key(|position| (position.unsigned_abs(), *position < 0));
    positions.dedup();
    let round =
        positions.iter().filter_map(|&position| line.at(position)).flat_map(|mark| line.around(&mark));
    let round = round.filter(|value| meets(value, demands) && reads_back(value));
    if let Some(value) = round.min_by_key(|value| value.to_string().len()) {
        return Search::Found(value);
    }
    let steps = (0..=period).flat_map(|step| [step, -step]);
    let marks = positions.into_iter().chain(<[i128; 2]>::from(line.ends()));
    let near = marks.flat_map(|mark| steps.clone().filter_map(move |step| line.at(mark.checked_add(step)?)));
    let nan = matches!(line, Line::Double).then_some(Value::Double(f64::NAN));
    let possible = near.chain(nan).map(|value| among([value], demands, &covered));
    Search::first_of(possible.map(|case| {
        case.and_then(|value| if reads_back(&value) { Search::Found(value) } else { Search::Unknown })
    }))
}

/// Whether the value survives being written into a request, as the most distant dates may not.
fn reads_back(value: &Value) -> bool {
    Value::parse(&value.data_type(), &value.to_string()).is_ok_and(|read| read == *value)
}
