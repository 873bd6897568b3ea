//! Booleans, numbers, dates and times as people and spreadsheets spell them.
//!
//! The standard's spelling always keeps its meaning. Another is taken only if it has just one.

use crate::diagnostic::{Diagnostic, Result};
use crate::message::value_from_text;
use crate::value::{DataType, Value};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The standard's spelling of some text; none if it has no meaning, and an error if it has two.
type Respelt = Result<Option<String>>;

/// Reads a value as the standard spells it or, where that has one meaning, as people do.
pub fn read_value(data_type: &DataType, text: &str) -> Result<Value> {
    value_from_text(data_type, text).or_else(|invalid| {
        let text = text.trim();
        let standard = match data_type {
            DataType::Boolean => boolean(text),
            DataType::Integer => number(text, true)?,
            DataType::Double => number(text, false)?,
            DataType::Time => time(text),
            DataType::Date => {
                date_time(text)?.and_then(|moment| Some(moment.strip_suffix("T00:00:00")?.to_owned()))
            }
            DataType::DateTime => date_time(text)?,
            _ => None,
        };
        standard.and_then(|text| Value::parse(data_type, &text).ok()).ok_or(invalid)
    })
}

fn ambiguous(text: &str, a: &str, b: &str) -> Diagnostic {
    Diagnostic::error("ambiguous-value", format!("{text:?} could be {a} or {b}"))
        .with_help("write the one that you mean")
}

fn boolean(text: &str) -> Option<String> {
    match &*text.to_lowercase() {
        "true" | "yes" | "y" => Some("true".into()),
        "false" | "no" | "n" => Some("false".into()),
        _ => None,
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits of a whole number, which one mark may group by thousands.
fn ungrouped(text: &str) -> Option<String> {
    let Some(mark) = text.chars().find(|c| !c.is_ascii_digit()) else {
        return is_digits(text).then(|| text.into());
    };
    let (first, rest) = text.split_once(mark)?;
    let is_grouped = (mark.is_whitespace() || ".,'’".contains(mark))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.split(mark).all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| text.replace(mark, ""))
}

fn number(text: &str, is_integer: bool) -> Respelt {
    let (sign, digits) =
        text.strip_prefix(['-', '−']).map_or(("", text.trim_start_matches('+')), |rest| ("-", rest));
    let with_fraction = digits.rfind(['.', ',']).and_then(|at| {
        let (whole, mark, fraction) = (&digits[..at], &digits[at..=at], &digits[at + 1..]);
        // An integer's exponent is refused, since a spreadsheet that writes one has dropped digits.
        let is_fraction = is_digits(fraction) || (!is_integer && fraction.contains(['e', 'E']));
        Some((ungrouped(whole).filter(|_| is_fraction && !whole.contains(mark))?, fraction))
    });
    Ok(match (ungrouped(digits), with_fraction) {
        (Some(grouped), Some((whole, fraction))) => {
            let decimal = format!("{sign}{whole}.{}", fraction.trim_end_matches('0'));
            return Err(ambiguous(text, &format!("{sign}{grouped}"), decimal.trim_end_matches('.')));
        }
        (Some(whole), None) => Some(format!("{sign}{whole}")),
        (None, Some((whole, fraction))) if !is_integer => Some(format!("{sign}{whole}.{fraction}")),
        (None, Some((whole, fraction))) => {
            fraction.bytes().all(|b| b == b'0').then(|| format!("{sign}{whole}"))
        }
        (None, None) => None,
    })
}

fn date(text: &str) -> Respelt {
    let parts: Vec<_> = text.split([' ', '-', '/', '.', ',']).filter(|part| !part.is_empty()).collect();
    let month = |word: &str| {
        let word = word.to_lowercase();
        Some(MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(&word))? as u8 + 1)
    };
    let small = |part: &str| part.parse::<u8>().ok().filter(|_| part.len() <= 2 && is_digits(part));
    let is_year = |part: &str| part.len() == 4 && is_digits(part);
    let standard =
        |year, month: Option<u8>, day: Option<u8>| Some(format!("{year}-{:02}-{:02}", month?, day?));
    Ok(match parts[..] {
        [year, m, d] if is_year(year) => standard(year, small(m).or(month(m)), small(d)),
        [a, b, year] if is_year(year) => match (small(a), small(b)) {
            (None, day) => standard(year, month(a), day),
            (day, None) => standard(year, month(b), day),
            // Nobody who writes dots puts the month first.
            (a, b) if text.contains('.') || a > Some(12) || a == b => standard(year, b, a),
            (a, b) if b > Some(12) => standard(year, a, b),
            (a, b) => {
                let [first, second] =
                    [standard(year, a, b), standard(year, b, a)].map(Option::unwrap_or_default);
                return Err(ambiguous(text, &first, &second));
            }
        },
        _ => None,
    })
}

/// `9:30`, `9:30:15.5 PM`, `09:30 +0100`.
fn time(text: &str) -> Option<String> {
    let text = text.to_ascii_uppercase();
    let (clock, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len()));
    let (hours, clock) = clock.split_once(':')?;
    let (minutes, seconds) = clock.split_once(':').unwrap_or((clock, "00"));
    let (hours, zone) = match (hours.parse::<u8>().ok()?, rest.trim().split_at_checked(2)) {
        (hours @ 1..=12, Some(("AM", zone))) => (hours % 12, zone.trim()),
        (hours @ 1..=12, Some(("PM", zone))) => (hours % 12 + 12, zone.trim()),
        (hours, _) => (hours, rest.trim()),
    };
    let zone = match zone.split_at_checked(3) {
        Some(("UTC" | "GMT", "")) => "Z".to_owned(),
        Some((hours, minutes)) if is_digits(minutes) => format!("{hours}:{minutes}"),
        _ => zone.to_owned(),
    };
    Some(format!("{hours:02}:{minutes}:{}{zone}", seconds.replace(',', ".")))
}

/// A date alone is its midnight, which spreadsheets leave out.
fn date_time(text: &str) -> Respelt {
    let Some(colon) = text.find(':') else { return Ok(date(text)?.map(|day| day + "T00:00:00")) };
    let day = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let (clock, day) = (time(&text[day.len()..]), date(day.trim_end_matches('T'))?);
    Ok(day.zip(clock).map(|(day, clock)| format!("{day}T{clock}")))
}
