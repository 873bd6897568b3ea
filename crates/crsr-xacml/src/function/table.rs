//! The table of standard functions: identifier, signature and operation (XACML 3.0, A.3).

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use super::Type::{Bag, One};
use super::{Definition, Function, Operation, Quantifier, Relation, Signature, Type};
use crate::logic::OnError;
use crate::model::Dialect;
use crate::value::DataType as T;

/// Which versions of the standard name a function, and so what its identifiers start with.
#[derive(Clone, Copy)]
enum Named {
    In1,
    In2,
    In3,
    /// Named in 1.0, and again in 3.0, which deprecates the first identifier.
    In1And3,
}
use Named::{In1, In1And3, In2, In3};

const PREFIX: &str = "urn:oasis:names:tc:xacml:";

struct Table {
    /// Whether it holds the meanings of XACML 1.x and 2.0.
    legacy: bool,
    functions: Vec<Function>,
    by_name: HashMap<String, usize>,
}

static CURRENT: LazyLock<Table> = LazyLock::new(|| Table::build(false));
static LEGACY: LazyLock<Table> = LazyLock::new(|| Table::build(true));

fn table(dialect: Dialect) -> &'static Table {
    if dialect == Dialect::V3 { &CURRENT } else { &LEGACY }
}

impl Function {
    /// The standard function with this identifier, current or deprecated, as `dialect` means it.
    pub fn by_id(id: &str, dialect: Dialect) -> Option<Self> {
        let (version, name) = id.strip_prefix(PREFIX)?.split_once(":function:")?;
        // The 1.0 and 3.0 XPath functions share their names but take different types.
        let dialect = match version {
            _ if !name.starts_with("xpath-") => dialect,
            "1.0" => Dialect::V1,
            _ => Dialect::V3,
        };
        let renamed =
            matches!((version, name), ("1.0", "regexp-string-match") | ("2.0", "url-string-concatenate"));
        Self::by_name(name, dialect)
            .filter(|found| renamed || found.0.id == id || found.0.legacy_id.as_deref() == Some(id))
    }

    /// The standard function whose identifier ends in `name`, such as `string-equal`.
    pub fn by_name(name: &str, dialect: Dialect) -> Option<Self> {
        let table = table(dialect);
        table.by_name.get(name).map(|&index| table.functions[index].clone())
    }

    /// Every standard function as `dialect` means it, those of later versions included.
    pub fn standard(dialect: Dialect) -> impl Iterator<Item = &'static Self> {
        table(dialect).functions.iter()
    }

    /// An equality, bag or set function, such as `equal` or `is-in`, of a type outside the standard.
    pub fn structural(id: &str, data_type: &T, name: &str) -> Option<Self> {
        let (_, operation, signature) = generic_rows(data_type).into_iter().find(|row| row.0 == name)?;
        Some(Self(Arc::new(Definition::new(id.to_owned(), operation, signature))))
    }
}

impl Table {
    fn build(legacy: bool) -> Self {
        let mut table = Self { legacy, functions: Vec::new(), by_name: HashMap::default() };
        table.logic();
        table.numbers();
        table.dates();
        table.strings();
        table.xpath();
        T::standard().filter(|data_type| *data_type != T::XPathExpression).for_each(|t| table.for_type(&t));
        table
    }

    fn row(&mut self, named: Named, name: &str, operation: Operation, signature: Signature) {
        let id = |version: &str| [PREFIX, version, ":function:", name].concat();
        let (id, legacy_id, since) = match named {
            In1 => (id("1.0"), None, Dialect::V1),
            In2 => (id("2.0"), None, Dialect::V2),
            In3 => (id("3.0"), None, Dialect::V3),
            In1And3 => (id("3.0"), Some(id("1.0")), Dialect::V1),
        };
        self.by_name.insert(name.to_owned(), self.functions.len());
        let definition = Definition { legacy_id, since, ..Definition::new(id, operation, signature) };
        self.functions.push(Function(Arc::new(definition)));
    }

    /// A function of a fixed number of single values.
    fn plain(&mut self, named: Named, name: &str, operation: Operation, parameters: &[&T], result: &T) {
        let parameters = parameters.iter().map(|&data_type| One(data_type.clone())).collect();
        self.row(named, name, operation, Signature { parameters, rest: None, result: One(result.clone()) });
    }

    fn logic(&mut self) {
        let on_error = if self.legacy { OnError::InOrder } else { OnError::Masked };
        let connective =
            |parameters| Signature { parameters, rest: Some(Type::BOOLEAN), result: Type::BOOLEAN };
        self.row(In1, "and", Operation::And(on_error), connective(vec![]));
        self.row(In1, "or", Operation::Or(on_error), connective(vec![]));
        self.row(In1, "n-of", Operation::NOf(on_error), connective(vec![One(T::Integer)]));
        self.plain(In1, "not", Operation::Not, &[&T::Boolean], &T::Boolean);

        let (any, all) = (Quantifier::Any, Quantifier::All);
        for (named, name, operation) in [
            (In1And3, "any-of", Operation::Quantified(any, any)),
            (In1And3, "all-of", Operation::Quantified(all, all)),
            (In1And3, "any-of-any", Operation::Quantified(any, any)),
            (In1, "all-of-any", Operation::Quantified(all, any)),
            (In1, "any-of-all", Operation::Quantified(any, all)),
            (In1, "all-of-all", Operation::Quantified(all, all)),
            (In1And3, "map", Operation::Map),
        ] {
            self.plain(named, name, operation, &[], &T::Boolean);
        }
    }

    fn numbers(&mut self) {
        for t in [&T::Integer, &T::Double] {
            for (name, operation) in [("add", Operation::Add), ("multiply", Operation::Multiply)] {
                self.row(In1, &format!("{t}-{name}"), operation, two_or_more(One(t.clone())));
            }
            self.plain(In1, &format!("{t}-subtract"), Operation::Subtract, &[t, t], t);
            self.plain(In1, &format!("{t}-divide"), Operation::Divide, &[t, t], t);
            self.plain(In1, &format!("{t}-abs"), Operation::Abs, &[t], t);
        }
        self.plain(In1, "integer-mod", Operation::Mod, &[&T::Integer, &T::Integer], &T::Integer);
        self.plain(In1, "round", Operation::Round, &[&T::Double], &T::Double);
        self.plain(In1, "floor", Operation::Floor, &[&T::Double], &T::Double);
        self.plain(In1, "double-to-integer", Operation::Convert, &[&T::Double], &T::Integer);
        self.plain(In1, "integer-to-double", Operation::Convert, &[&T::Integer], &T::Double);
    }

    fn dates(&mut self) {
        let (days, months) = (&T::DayTimeDuration, &T::YearMonthDuration);
        for (t, span) in [(&T::DateTime, days), (&T::DateTime, months), (&T::Date, months)] {
            self.plain(In1And3, &format!("{t}-add-{span}"), Operation::Add, &[t, span], t);
            self.plain(In1And3, &format!("{t}-subtract-{span}"), Operation::Subtract, &[t, span], t);
        }
        self.plain(In2, "time-in-range", Operation::TimeInRange, &[&T::Time; 3], &T::Boolean);
    }

    fn strings(&mut self) {
        let (string, boolean) = (&T::String, &T::Boolean);
        self.plain(In3, "string-equal-ignore-case", Operation::EqualIgnoreCase, &[string, string], boolean);
        self.plain(In1, "string-normalize-space", Operation::NormalizeSpace, &[string], string);
        self.plain(In1, "string-normalize-to-lower-case", Operation::ToLowerCase, &[string], string);
        self.row(In2, "string-concatenate", Operation::Concatenate, two_or_more(One(T::String)));
        let parameters = vec![One(T::AnyUri), One(T::String)];
        let onto_uri = Signature { parameters, rest: Some(One(T::String)), result: One(T::AnyUri) };
        self.row(In2, "uri-string-concatenate", Operation::Concatenate, onto_uri);
        // XACML 2.0 spells it both ways.
        self.by_name.insert("url-string-concatenate".to_owned(), self.functions.len() - 1);
        for t in [string, &T::AnyUri] {
            self.plain(In3, &format!("{t}-starts-with"), Operation::StartsWith, &[string, t], boolean);
            self.plain(In3, &format!("{t}-ends-with"), Operation::EndsWith, &[string, t], boolean);
            self.plain(In3, &format!("{t}-contains"), Operation::Contains, &[string, t], boolean);
            let text_and_range = [t, &T::Integer, &T::Integer];
            self.plain(In3, &format!("{t}-substring"), Operation::Substring, &text_and_range, string);
        }
        self.plain(In1, "string-regexp-match", Operation::RegexpMatch, &[string, string], boolean);
        // XACML 1.0 had the words the other way round.
        self.by_name.insert("regexp-string-match".to_owned(), self.functions.len() - 1);
        for t in [&T::AnyUri, &T::IpAddress, &T::DnsName, &T::Rfc822Name, &T::X500Name] {
            self.plain(In2, &format!("{t}-regexp-match"), Operation::RegexpMatch, &[string, t], boolean);
        }
        self.plain(In1, "x500Name-match", Operation::X500NameMatch, &[&T::X500Name, &T::X500Name], boolean);
        self.plain(In1, "rfc822Name-match", Operation::Rfc822NameMatch, &[string, &T::Rfc822Name], boolean);
    }

    fn xpath(&mut self) {
        let (named, path) = if self.legacy { (In1, &T::String) } else { (In3, &T::XPathExpression) };
        self.plain(named, "xpath-node-count", Operation::XPathNodeCount, &[path], &T::Integer);
        self.plain(named, "xpath-node-equal", Operation::XPathNodeEqual, &[path, path], &T::Boolean);
        self.plain(named, "xpath-node-match", Operation::XPathNodeMatch, &[path, path], &T::Boolean);
    }

    /// The equality, order, conversion, bag and set functions of one type.
    fn for_type(&mut self, t: &T) {
        let named = match t {
            T::DayTimeDuration | T::YearMonthDuration => In1And3,
            T::IpAddress | T::DnsName => In2,
            _ => In1,
        };
        let mut rows = generic_rows(t);
        if matches!(t, T::String | T::Integer | T::Double | T::Time | T::Date | T::DateTime) {
            let orders = [
                ("less-than", Relation::Less),
                ("less-than-or-equal", Relation::LessOrEqual),
                ("greater-than", Relation::Greater),
                ("greater-than-or-equal", Relation::GreaterOrEqual),
            ];
            let test = || Signature::predicate(t.clone(), t.clone());
            rows.extend(orders.map(|(name, relation)| (name, Operation::Order(relation), test())));
        }
        for (name, operation, signature) in rows {
            self.row(named, &[t.name(), "-", name].concat(), operation, signature);
        }
        if !matches!(t, T::String | T::HexBinary | T::Base64Binary) {
            self.plain(In3, &format!("{t}-from-string"), Operation::Convert, &[&T::String], t);
            self.plain(In3, &format!("string-from-{t}"), Operation::Convert, &[t], &T::String);
        }
    }
}

/// The equality, bag and set functions of any type, each named without the type.
fn generic_rows(t: &T) -> Vec<(&'static str, Operation, Signature)> {
    let (one, bag) = (|| One(t.clone()), || Bag(t.clone()));
    let fixed = |parameters, result| Signature { parameters, rest: None, result };
    let mut rows = vec![
        ("one-and-only", Operation::OneAndOnly, fixed(vec![bag()], one())),
        ("bag-size", Operation::BagSize, fixed(vec![bag()], One(T::Integer))),
        ("bag", Operation::Bag, Signature { parameters: vec![], rest: Some(one()), result: bag() }),
    ];
    if !matches!(t, T::IpAddress | T::DnsName) {
        let of_bags = || fixed(vec![bag(), bag()], Type::BOOLEAN);
        rows.extend([
            ("equal", Operation::Equal, Signature::predicate(t.clone(), t.clone())),
            ("is-in", Operation::IsIn, fixed(vec![one(), bag()], Type::BOOLEAN)),
            ("intersection", Operation::Intersection, fixed(vec![bag(), bag()], bag())),
            ("union", Operation::Union, two_or_more(bag())),
            ("at-least-one-member-of", Operation::AtLeastOneMemberOf, of_bags()),
            ("subset", Operation::Subset, of_bags()),
            ("set-equals", Operation::SetEquals, of_bags()),
        ]);
    }
    rows
}

fn two_or_more(of: Type) -> Signature {
    Signature { parameters: vec![of.clone(), of.clone()], rest: Some(of.clone()), result: of }
}
