//! Tests of text as regular languages.
//!
//! Only the tests that a candidate has violated go into the automaton, so it stays small.

use crsr_circuit::{Term, Test};
use crsr_xacml::function::{Operation, Relation, pattern};
use crsr_xacml::{DataType, Value};
use regex_syntax::escape;

use super::automaton::{Formula, Languages, View};
use super::{Demand, Search, meets};

/// The longest constant that is ordered against, or searched in: its pattern grows with the square.
const MAX_SPELT_OUT: usize = 256;

/// A pattern that only valid values of the type match, and whether all of them do.
fn shape(data_type: &DataType) -> Option<(&'static str, bool)> {
    Some(match data_type {
        DataType::String => ("", true),
        DataType::AnyUri => (r"^([^\t\n\f\r ]((?s:.*)[^\t\n\f\r ])?)?$", true),
        DataType::Rfc822Name => (r"^[^\t\n\f\r ](?s:.*)@[^@]*[^@\t\n\f\r ]$", true),
        DataType::X500Name => {
            (r"^[A-Za-z]+=[A-Za-z0-9 .@-]*[A-Za-z0-9](, ?[A-Za-z]+=[A-Za-z0-9 .@-]*[A-Za-z0-9])*$", false)
        }
        DataType::IpAddress => (
            r"^((25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])\.){3}(25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])(:[1-9][0-9]{0,3})?$",
            false,
        ),
        DataType::DnsName => (r"^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*(:[1-9][0-9]{0,3})?$", false),
        _ => return None,
    })
}

/// A value of a type that is text, which meets the demands.
pub(super) fn find(data_type: &DataType, demands: &[Demand<'_>], languages: &mut Languages) -> Search<Value> {
    let Some((pattern, is_exact)) = shape(data_type) else { return Search::Unknown };
    if let Some(settled) = find_ignoring_case(demands) {
        return settled;
    }
    match find_shaped(data_type, pattern, demands, languages) {
        Search::Empty if !is_exact => find_shaped(data_type, "", demands, languages),
        result => result,
    }
}

/// A shortcut for the commonest conflict: the value is a constant but for its case, and a test
/// that ignores case says otherwise.
fn find_ignoring_case(demands: &[Demand<'_>]) -> Option<Search<Value>> {
    let caseless = demands.iter().filter_map(|demand| match demand.0 {
        Test::Gives(Term::Call(function, arguments), wanted)
            if function.operation() == Operation::EqualIgnoreCase =>
        {
            let ([Term::Hole(_), Term::Constant(constant)] | [Term::Constant(constant), Term::Hole(_)]) =
                &**arguments
            else {
                return None;
            };
            Some((*demand, (*wanted == demand.1).then_some(constant)))
        }
        _ => None,
    });
    let constant = caseless.clone().find_map(|(_, equalled)| equalled)?;
    caseless.into_iter().any(|(demand, _)| !meets(constant, &[demand])).then_some(Search::Empty)
}

fn find_shaped(
    data_type: &DataType,
    shape: &str,
    demands: &[Demand<'_>],
    languages: &mut Languages,
) -> Search<Value> {
    let mut translator = Translator { languages, data_type, may_compose: false, sees_case: false };
    let Some(shape) = translator.languages.add(shape, View::default()) else { return Search::Unknown };
    let (mut required, mut left) = (vec![shape], demands.to_vec());
    loop {
        let text = match translator.languages.shortest(&required) {
            Search::Found(text) => text,
            Search::Empty => {
                return Search::Empty.proving_if(!(translator.may_compose && translator.sees_case));
            }
            Search::Unknown => return Search::Unknown,
        };
        let value = Value::parse(data_type, &text).ok();
        if let Some(value) = value.clone().filter(|value| meets(value, demands)) {
            return Search::Found(value);
        }
        let violated =
            left.extract_if(.., |demand| value.as_ref().is_none_or(|value| !meets(value, &[*demand])));
        let next =
            violated.into_iter().find_map(|(test, passes)| Some(translator.test(test)?.negated_if(!passes)));
        let Some(next) = next else { return Search::Unknown };
        required.push(next);
    }
}

struct Translator<'a> {
    languages: &'a mut Languages,
    data_type: &'a DataType,
    /// Whether a test sees text that was lower-cased or joined. Accents may then compose with the
    /// letters before them, which the automata do not follow.
    may_compose: bool,
    /// Whether a test sees anything but the lower case. If none does, the composed text is a value too.
    sees_case: bool,
}

/// A domain name in any case.
fn any_case(domain: &str) -> String {
    let letter = |letter: char| match letter.is_ascii_alphabetic() {
        true => format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase()),
        false => escape(&letter.to_string()),
    };
    domain.chars().map(letter).collect()
}

/// The pattern of `rfc822Name-match`.
fn mailbox(wanted: &str) -> String {
    match wanted.rsplit_once('@') {
        Some((local, domain)) => format!("^{}@{}$", escape(local), any_case(domain)),
        None if wanted.starts_with('.') => format!("[@.]{}$", any_case(&wanted[1..])),
        None => format!("@{}$", any_case(wanted)),
    }
}

/// The pattern of the texts that sort before `bound`.
fn before(bound: &str) -> String {
    let branch = |(at, letter): (usize, char)| {
        format!(r"{}($|[^\x{{{:X}}}-\x{{10FFFF}}])", escape(&bound[..at]), u32::from(letter))
    };
    format!(
        "^({})",
        bound.char_indices().map(branch).chain([r"[a&&b]".to_owned()]).collect::<Vec<_>>().join("|")
    )
}

/// The pattern of the parts of `whole`: those at its start, at its end, or anywhere.
fn parts_of(whole: &str, operation: Operation) -> String {
    let places: Vec<usize> = whole.char_indices().map(|(at, _)| at).chain([whole.len()]).collect();
    let starts = if operation == Operation::StartsWith { &places[..1] } else { &places };
    let ends = if operation == Operation::EndsWith { &places[places.len() - 1..] } else { &places };
    let parts = starts.iter().flat_map(|&start| ends.iter().filter_map(move |&end| whole.get(start..end)));
    format!("^({})$", parts.map(escape).collect::<Vec<_>>().join("|"))
}

impl Translator<'_> {
    /// None if the test is not known to be regular.
    fn test(&mut self, test: &Test) -> Option<Formula> {
        self.sees_case |= !matches!(test, Test::Gives(..));
        match test {
            Test::Equal(constant) => self.equal(View::default(), constant),
            Test::NoneOf(constants) => {
                let each = constants
                    .iter()
                    .map(|constant| Some(self.equal(View::default(), constant)?.negated_if(true)));
                each.collect::<Option<_>>().map(Formula::All)
            }
            Test::Order(relation, constant) => self.order(View::default(), *relation, constant.as_text()?),
            Test::Gives(term, wanted) => Some(self.term(term)?.negated_if(!wanted)),
            Test::Fails(_) => None,
        }
    }

    fn equal(&mut self, view: View, constant: &Value) -> Option<Formula> {
        match constant {
            Value::Rfc822Name(name) => self.languages.add(&mailbox(&name.text), view),
            Value::X500Name(_) => None,
            _ => self.languages.add(&format!("^{}$", escape(constant.as_text()?)), view),
        }
    }

    fn order(&mut self, view: View, relation: Relation, bound: &str) -> Option<Formula> {
        // The least text after `bound` is it with the least character added.
        let counts_equal = matches!(relation, Relation::LessOrEqual | Relation::Greater);
        let bound = Some([bound, if counts_equal { "\0" } else { "" }].concat())
            .filter(|bound| bound.len() <= MAX_SPELT_OUT)?;
        let less = self.languages.add(&before(&bound), view)?;
        Some(less.negated_if(matches!(relation, Relation::Greater | Relation::GreaterOrEqual)))
    }

    fn term(&mut self, term: &Term) -> Option<Formula> {
        use Operation as Op;
        let Term::Call(function, arguments) = term else { return None };
        let operation = function.operation();
        if let Op::And(_) | Op::Or(_) | Op::Not = operation {
            let is_or = matches!(operation, Op::Or(_));
            let each = arguments.iter().map(|part| Some(self.term(part)?.negated_if(is_or)));
            return Some(
                Formula::All(each.collect::<Option<_>>()?).negated_if(!matches!(operation, Op::And(_))),
            );
        }
        let (constant, view, constant_is_first) = match &**arguments {
            [Term::Constant(constant), varying] => (constant, self.view(varying)?, true),
            [varying, Term::Constant(constant)] => (constant, self.view(varying)?, false),
            _ => return None,
        };
        let text = constant.as_text()?;
        let is_lowered = view.is_lowered();
        self.sees_case |= !view.is_bare() || !is_lowered;
        // Text with an accent equals no ASCII constant, composed or not.
        let is_safe = matches!(operation, Op::Equal | Op::EqualIgnoreCase) && text.is_ascii();
        self.may_compose |= (is_lowered || !view.is_bare()) && !is_safe;
        let pattern = match (operation, constant_is_first) {
            (Op::Equal, _) => return self.equal(view, constant),
            (Op::EqualIgnoreCase, _) => {
                return self.equal(view.lowered()?, &Value::String(text.to_lowercase().into()));
            }
            (Op::Order(relation), true) => return self.order(view, relation.mirrored(), text),
            (Op::Order(relation), false) => return self.order(view, relation, text),
            (Op::StartsWith, true) => format!("^{}", escape(text)),
            (Op::EndsWith, true) => format!("{}$", escape(text)),
            (Op::Contains, true) => escape(text),
            (Op::RegexpMatch, true) => pattern::check(text).ok().and(pattern::translate(text).ok())?,
            (Op::Rfc822NameMatch, true) => mailbox(text),
            (Op::StartsWith | Op::EndsWith, false) if text.len() <= MAX_SPELT_OUT => {
                parts_of(text, operation)
            }
            (Op::Contains, false) if text.len() <= MAX_SPELT_OUT / 4 => parts_of(text, operation),
            _ => return None,
        };
        self.languages.add(&pattern, view)
    }

    /// How a term whose result is text sees the value.
    fn view(&self, term: &Term) -> Option<View> {
        let Term::Call(function, arguments) = term else {
            return matches!(term, Term::Hole(_)).then(View::default);
        };
        match (function.operation(), &**arguments) {
            (Operation::ToLowerCase, [inner]) => self.view(inner)?.lowered(),
            (Operation::NormalizeSpace, [inner]) => self.view(inner)?.trimmed(),
            (Operation::Convert, [Term::Hole(_)]) if *self.data_type != DataType::String => {
                Some(View::default())
            }
            (Operation::Concatenate, _) => {
                let text = |part: &Term| {
                    if let Term::Constant(value) = part { value.as_text().map(str::to_owned) } else { None }
                };
                let at = arguments.iter().position(|part| text(part).is_none())?;
                let joined = |parts: &[Term]| parts.iter().map(text).collect::<Option<String>>();
                Some(
                    self.view(&arguments[at])?
                        .between(&joined(&arguments[..at])?, &joined(&arguments[at + 1..])?),
                )
            }
            _ => None,
        }
    }
}
