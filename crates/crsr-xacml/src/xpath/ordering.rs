//! Finds a `<` or `>` between two texts, which XPath 1.0 compares as numbers and 2.0 as strings.

use itertools::Itertools;

/// How an operand that is a number may start.
const STARTS: &str = "- number( count( sum( position( last( string-length( floor( ceiling( round(";
const ARITHMETIC: [&str; 5] = ["+", " - ", " * ", " div ", " mod "];

/// Within its brackets `operand` has nothing but a `0`, if they held a number.
fn is_number(operand: &str) -> bool {
    let operand = operand.trim_start_matches([' ', '(']);
    operand.trim_prefix('.').starts_with(|first: char| first.is_ascii_digit())
        || STARTS.split(' ').any(|start| operand.starts_with(start))
        || ARITHMETIC.iter().any(|operator| operand.contains(operator))
}

fn compares_texts(level: &str) -> bool {
    let level = level.replace(" and ", ",").replace(" or ", ",").replace("<=", "<").replace(">=", "<");
    let mut sides = level.split([',', '=']).flat_map(|test| test.split(['<', '>']).tuple_windows());
    sides.any(|(left, right)| !is_number(left) && !is_number(right))
}

/// Whether `path` has a `<` or `>` of which neither side is plainly a number.
pub(crate) fn orders_text(path: &str) -> bool {
    let (code, mut outer, mut level) =
        (path.split(['"', '\'']).step_by(2).join("''"), Vec::new(), String::new());
    for character in code.chars() {
        match character {
            '(' | '[' => outer.push(std::mem::take(&mut level) + character.encode_utf8(&mut [0; 4])),
            ')' | ']' if compares_texts(&level) => return true,
            ')' | ']' => level = outer.pop().unwrap_or_default() + if is_number(&level) { "0)" } else { ")" },
            _ => level.push(if character.is_whitespace() { ' ' } else { character }),
        }
    }
    false
}
