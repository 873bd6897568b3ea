//! A short way to write conditions: `(integer-less-than !a:integer 5:integer)`.
//!
//! `?a` is an attribute's bag and `!a` its only value, `?a@hr` has an issuer, and a name that starts
//! with `/` is a selector. `#f` names a function. Anything else is a constant, in which `_` is a
//! space. The type follows the last colon, and is string if there is none.

use std::sync::Arc;

use crsr_xacml::function::Function;
use crsr_xacml::model::{Attribute, AttributeUse, Dialect, Expr, ExprKind};
use crsr_xacml::value::XPathValue;
use crsr_xacml::{AttributeName, DataType, Value, names};

fn typed(word: &str) -> (&str, DataType) {
    let named = |(text, name)| Some((text, DataType::standard().find(|known| known.name() == name)?));
    word.rsplit_once(':').and_then(named).unwrap_or((word, DataType::String))
}

fn function(name: &str) -> Function {
    Function::by_name(name, Dialect::V3).unwrap_or_else(|| panic!("no function {name}"))
}

/// A constant.
pub fn value(word: &str) -> Value {
    let (text, data_type) = typed(word);
    Value::parse(&data_type, &text.replace('_', " ").replace("''", "")).expect("a valid value")
}

/// An attribute of the resource.
pub fn attribute(word: &str) -> Arc<Attribute> {
    let (name, data_type) = typed(word);
    let (id, issuer) = name.split_once('@').map_or((name, None), |(id, issuer)| (id, Some(issuer.into())));
    let path =
        XPathValue { path: id.to_owned(), category: names::RESOURCE.to_owned(), namespaces: Vec::new() };
    let designator = Attribute::designator(AttributeName::new(names::RESOURCE, id), data_type);
    Arc::new(Attribute { issuer, selector: id.starts_with('/').then_some(path), ..designator })
}

fn read<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Expr> {
    let bag = |name: &str| {
        let used =
            AttributeUse { attribute: attribute(&name.replace('$', "text()")), must_be_present: false };
        Expr::from(ExprKind::Attribute(used))
    };
    let word = words.next()?;
    Some(match word.split_at(word.ceil_char_boundary(1)) {
        (")", _) => return None,
        ("(", _) => {
            Expr::apply(function(words.next()?), std::iter::from_fn(|| read(words)).collect::<Vec<_>>())
        }
        ("?", name) => bag(name),
        ("!", name) => Expr::apply(function(&format!("{}-one-and-only", typed(name).1)), [bag(name)]),
        ("#", name) => ExprKind::Function(function(name)).into(),
        _ => value(word).into(),
    })
}

/// In a selector, `$` stands for `text()`.
pub fn expr(text: &str) -> Expr {
    read(&mut text.replace('(', " ( ").replace(')', " ) ").split_whitespace()).expect("an expression")
}
