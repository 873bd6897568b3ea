//! Values near a given one.

use crsr_xacml::Value;
use crsr_xacml::value::{DayTimeDuration, YearMonthDuration};

/// The value `units` away: in ones, seconds, days for a date, or months. None for an unordered type.
pub(crate) fn step(value: &Value, units: i32) -> Option<Value> {
    let seconds = DayTimeDuration::new(units);
    let stepped = match value {
        Value::Integer(integer) => Value::Integer(integer.checked_add(units.into())?),
        Value::Double(double) => Value::Double(double + f64::from(units)),
        Value::Time(time) => Value::Time(time.checked_add_day_time_duration(seconds)?),
        Value::Date(date) => {
            Value::Date(date.checked_add_day_time_duration(DayTimeDuration::new(i64::from(units) * 86_400))?)
        }
        Value::DateTime(moment) => Value::DateTime(moment.checked_add_day_time_duration(seconds)?),
        Value::DayTimeDuration(span) => Value::DayTimeDuration(span.checked_add(seconds)?),
        Value::YearMonthDuration(span) => {
            Value::YearMonthDuration(span.checked_add(YearMonthDuration::new(units))?)
        }
        _ => return None,
    };
    // A large double absorbs the step.
    (stepped.key() != value.key()).then_some(stepped)
}

/// A string or URI with the case of its last part's first letter flipped: `write` for `Write`.
pub(crate) fn other_case(value: &Value) -> Option<Value> {
    let (Value::String(text) | Value::AnyUri(text)) = value else { return None };
    let last_part = text.rfind([':', '/', '#']).unwrap_or(0);
    let cased_from = |from: usize| {
        let found =
            text[from..].char_indices().find(|(_, letter)| letter.is_lowercase() || letter.is_uppercase());
        found.map(|(at, letter)| (from + at, letter))
    };
    let (at, letter) = cased_from(last_part).or_else(|| cased_from(0))?;
    let flipped = if letter.is_lowercase() {
        letter.to_uppercase().to_string()
    } else {
        letter.to_lowercase().to_string()
    };
    let mut changed = text.clone();
    changed.replace_range(at..at + letter.len_utf8(), &flipped);
    let same_type = if let Value::String(_) = value { Value::String } else { Value::AnyUri };
    (changed != *text).then(|| same_type(changed))
}
