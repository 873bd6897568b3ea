//! The functions from single values to a single value.

use oxsdatatypes::TimezoneOffset;

use super::{Function, Operation, pattern};
use crate::logic::Truth;
use crate::response::Status;
use crate::value::{DataType, Key, Time, Value, composed, x500_ends_with};

/// The longest string that concatenation may give: variables can double one at each step.
pub const MAX_JOINED_BYTES: usize = 16 << 20;

pub(super) fn apply(function: &Function, arguments: &[&Value]) -> Result<Value, Status> {
    use Operation as Op;
    use Value::{Boolean, Double, Integer};
    let text = |value| Value::as_text(value).ok_or_else(|| function.misapplied());
    let out_of_range = || Status::processing(format!("{function} has no result for these arguments"));
    let is_true = |value: &&Value| matches!(value, Boolean(true));
    Ok(match (function.operation(), arguments) {
        (Op::Equal, [a, b]) => Boolean(a.key() == b.key()),
        (Op::EqualIgnoreCase, [a, b]) => Boolean(text(a)?.to_lowercase() == text(b)?.to_lowercase()),
        (Op::Order(relation), [a, b]) => Boolean(a.compare(b).is_some_and(|order| relation.holds(order))),
        (Op::TimeInRange, [Value::Time(time), Value::Time(from), Value::Time(to)]) => {
            Boolean(time_in_range(*time, *from, *to))
        }
        (Op::And(_), _) => Boolean(arguments.iter().all(is_true)),
        (Op::Or(_), _) => Boolean(arguments.iter().any(is_true)),
        (Op::Not, [Boolean(value)]) => Boolean(!value),
        (Op::NOf(on_error), [Integer(needed), operands @ ..]) => {
            let operands: Vec<_> = operands.iter().map(|value| Truth::constant(is_true(value))).collect();
            let needed = usize::try_from(*needed).map_err(|_| out_of_range())?;
            let truth = Truth::at_least(&mut crate::logic::Scalar, needed, &operands, on_error);
            (truth != Truth::error()).then_some(Boolean(truth.surely)).ok_or_else(out_of_range)?
        }
        (operation @ (Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Mod), [first, rest @ ..]) => {
            let result =
                rest.iter().try_fold((*first).clone(), |total, next| arithmetic(operation, &total, next));
            result.ok_or_else(out_of_range)?
        }
        (Op::Abs, [Integer(value)]) => Integer(value.checked_abs().ok_or_else(out_of_range)?),
        (Op::Abs, [Double(value)]) => Double(value.abs()),
        // Section 7.5 sets IEEE 754's rounding to half-even.
        (Op::Round, [Double(value)]) => Double(value.round_ties_even()),
        (Op::Floor, [Double(value)]) => Double(value.floor()),
        (Op::Convert, [value]) => match (value, function.signature().result.data_type()) {
            (Double(value), Some(DataType::Integer)) => (value.abs() < i128::MAX as f64)
                .then_some(Integer(*value as i128))
                .ok_or_else(out_of_range)?,
            (Integer(value), Some(DataType::Double)) => Double(*value as f64),
            (Value::String(text), Some(data_type)) => Value::parse(data_type, text)
                .map_err(|invalid| Status::SyntaxError(invalid.to_string().into()))?,
            _ => canonical_text(value).as_str().into(),
        },
        (Op::NormalizeSpace, [value]) => text(value)?.trim_matches([' ', '\t', '\r', '\n']).into(),
        (Op::ToLowerCase, [value]) => text(value)?.to_lowercase().as_str().into(),
        (Op::Concatenate, [first, ..]) => {
            let length: usize = arguments.iter().filter_map(|value| value.as_text()).map(str::len).sum();
            if length > MAX_JOINED_BYTES {
                let message = format!("{function} would give over {} MB", MAX_JOINED_BYTES >> 20);
                return Err(Status::processing(message));
            }
            let joined = composed(&arguments.iter().map(|value| text(value)).collect::<Result<String, _>>()?);
            if matches!(first, Value::AnyUri(_)) { Value::AnyUri(joined) } else { Value::String(joined) }
        }
        (Op::Substring, [value, Integer(from), Integer(to)]) => {
            substring(text(value)?, *from, *to).ok_or_else(out_of_range)?.into()
        }
        (Op::StartsWith, [part, whole]) => Boolean(text(whole)?.starts_with(text(part)?)),
        (Op::EndsWith, [part, whole]) => Boolean(text(whole)?.ends_with(text(part)?)),
        (Op::Contains, [part, whole]) => Boolean(text(whole)?.contains(text(part)?)),
        (Op::RegexpMatch, [expression, value]) => {
            Boolean(pattern::is_match(text(expression)?, text(value)?)?)
        }
        (Op::X500NameMatch, [Value::X500Name(suffix), Value::X500Name(name)]) => {
            Boolean(x500_ends_with(&name.normal, &suffix.normal))
        }
        (Op::Rfc822NameMatch, [wanted, Value::Rfc822Name(name)]) => {
            Boolean(mailbox_matches(text(wanted)?, &name.normal))
        }
        _ => return Err(function.misapplied()),
    })
}

/// None on overflow or division by zero.
fn arithmetic(operation: Operation, a: &Value, b: &Value) -> Option<Value> {
    use Operation::{Add, Divide, Mod, Multiply, Subtract};
    use Value::{Date, DateTime, DayTimeDuration, Double, Integer, YearMonthDuration};
    Some(match (operation, a, b) {
        (Add, Integer(a), Integer(b)) => Integer(a.checked_add(*b)?),
        (Subtract, Integer(a), Integer(b)) => Integer(a.checked_sub(*b)?),
        (Multiply, Integer(a), Integer(b)) => Integer(a.checked_mul(*b)?),
        (Divide, Integer(a), Integer(b)) => Integer(a.checked_div(*b)?),
        (Mod, Integer(a), Integer(b)) => Integer(a.checked_rem(*b)?),
        (Add, Double(a), Double(b)) => Double(a + b),
        (Subtract, Double(a), Double(b)) => Double(a - b),
        (Multiply, Double(a), Double(b)) => Double(a * b),
        (Divide, Double(a), Double(b)) if *b != 0.0 => Double(a / b),
        (Add, DateTime(a), DayTimeDuration(b)) => DateTime(a.checked_add_day_time_duration(*b)?),
        (Subtract, DateTime(a), DayTimeDuration(b)) => DateTime(a.checked_sub_day_time_duration(*b)?),
        (Add, DateTime(a), YearMonthDuration(b)) => DateTime(a.checked_add_year_month_duration(*b)?),
        (Subtract, DateTime(a), YearMonthDuration(b)) => DateTime(a.checked_sub_year_month_duration(*b)?),
        (Add, Date(a), YearMonthDuration(b)) => Date(a.checked_add_year_month_duration(*b)?),
        (Subtract, Date(a), YearMonthDuration(b)) => Date(a.checked_sub_year_month_duration(*b)?),
        _ => return None,
    })
}

/// XML Schema 1.0's canonical form, which the `string-from-…` functions give.
fn canonical_text(value: &Value) -> String {
    let utc = Some(TimezoneOffset::UTC);
    match value {
        Value::Double(double) if double.is_finite() => {
            let text = format!("{double:E}");
            if text.contains('.') { text } else { text.replace('E', ".0E") }
        }
        Value::Time(time) if time.timezone_offset().is_some() => {
            time.adjust(utc).unwrap_or(*time).to_string()
        }
        Value::DateTime(at) if at.timezone_offset().is_some() => at.adjust(utc).unwrap_or(*at).to_string(),
        _ => value.to_string(),
    }
}

/// The range runs forwards from `from`, past midnight if it must. Unzoned ends take `time`'s zone.
fn time_in_range(time: Time, from: Time, to: Time) -> bool {
    const DAY_IN_ATTOSECONDS: i128 = 86_400 * 10_i128.pow(18);
    let instant = |point: Time| {
        let zoned =
            point.timezone_offset().map_or_else(|| point.adjust(time.timezone_offset()), |_| Some(point));
        if let Key::Number(instant) = Value::Time(zoned.unwrap_or(point)).key() { instant } else { 0 }
    };
    let since_start = |point| (instant(point) - instant(from)).rem_euclid(DAY_IN_ATTOSECONDS);
    since_start(time) <= since_start(to)
}

/// Positions count characters from 0, and -1 is the end.
fn substring(text: &str, from: i128, to: i128) -> Option<&str> {
    let offset = |position| {
        text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(usize::try_from(position).ok()?)
    };
    text.get(offset(from)?..if to == -1 { text.len() } else { offset(to)? })
}

/// `wanted` is a whole address, a domain, or `.domain` for it and any below it (A.3.14).
fn mailbox_matches(wanted: &str, normal: &str) -> bool {
    let (local, domain) = normal.rsplit_once('@').unwrap_or_default();
    match wanted.rsplit_once('@') {
        Some((wanted_local, wanted_domain)) => {
            wanted_local == local && wanted_domain.eq_ignore_ascii_case(domain)
        }
        None if wanted.starts_with('.') => format!(".{domain}").ends_with(&wanted.to_ascii_lowercase()),
        None => wanted.eq_ignore_ascii_case(domain),
    }
}
