//! Where in the order of values an atom needs a *quantity* to lie: an attribute's value, or a term over values.

use std::sync::Arc;

use crsr_circuit::{Atom, Joint, Term, Test};
use crsr_xacml::function::{Operation, Quantifier, Relation};
use crsr_xacml::model::Attribute;
use crsr_xacml::value::Key;
use crsr_xacml::{DataType, Value};

/// The attributes, with the term over their values; none for a value as it is.
pub(crate) type Quantity<'a> = (&'a [Arc<Attribute>], Option<&'a Term>);

/// An owned [`Key`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Position {
    Number(i128),
    Bytes(Vec<u8>),
}

/// The place just before a position or, if the flag is set, just after it.
pub(crate) type Cut = (Position, bool);

/// Some value lies above the first cut and below the second. An atom with only one of them says no more than that.
pub(crate) type Interval = [Option<Cut>; 2];

/// The values that stand in `relation` to `constant`, or that equal it.
fn beside(relation: Option<Relation>, constant: &Value) -> Option<Interval> {
    let position = match constant.key() {
        _ if constant.is_nan() => return None,
        Key::Number(number) => Position::Number(number),
        Key::Bytes(bytes) => Position::Bytes(bytes.to_vec()),
    };
    Some(match relation {
        None => [Some((position.clone(), false)), Some((position, true))],
        Some(Relation::Less) => [None, Some((position, false))],
        Some(Relation::LessOrEqual) => [None, Some((position, true))],
        Some(Relation::Greater) => [Some((position, true)), None],
        Some(Relation::GreaterOrEqual) => [Some((position, false)), None],
    })
}

pub(crate) fn interval(atom: &Atom) -> Option<(Quantity<'_>, Interval)> {
    let (attributes, test) = match atom {
        Atom::Any(attribute, test) => (std::slice::from_ref(attribute), test),
        Atom::Joint(Joint { attributes, last: Quantifier::Any, test }) => (&**attributes, test),
        _ => return None,
    };
    let (function, arguments) = match test {
        Test::Equal(constant) => return Some(((attributes, None), beside(None, constant)?)),
        Test::Order(relation, constant) => {
            return Some(((attributes, None), beside(Some(*relation), constant)?));
        }
        Test::Gives(Term::Call(function, arguments), true) => (function, &**arguments),
        _ => return None,
    };
    let relation = match (function.operation(), attributes) {
        (Operation::Equal, _) => None,
        (Operation::Order(relation), _) => Some(relation),
        // For the other types the text that a pattern sees is not the key.
        (_, [only]) if matches!(only.data_type, DataType::String | DataType::AnyUri) => {
            // No text has the last byte.
            let prefix = test.clue()?.prefix;
            let ends = [prefix.clone(), [&prefix[..], &[u8::MAX]].concat()];
            return Some(((attributes, None), ends.map(|end| Some((Position::Bytes(end), false)))));
        }
        _ => return None,
    };
    match arguments {
        [term, Term::Constant(constant)] => Some(((attributes, Some(term)), beside(relation, constant)?)),
        [Term::Constant(constant), term] => {
            Some(((attributes, Some(term)), beside(relation.map(Relation::mirrored), constant)?))
        }
        _ => None,
    }
}
