//! Conditions as gates, against evaluating them.

use std::sync::{Arc, LazyLock};

use crsr_circuit::{Atom, Circuit};
use crsr_testkit::notation::{attribute, expr, value};
use crsr_xacml::eval::{AttributeProvider, Context, Evaluated};
use crsr_xacml::function::{Function, Operation, Type};
use crsr_xacml::model::{Attribute, AttributeUse, Dialect, Expr, ExprKind, Match};
use crsr_xacml::response::Status;
use crsr_xacml::value::XPathValue;
use crsr_xacml::{DataType, Environment, Request, Value, names};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::simulate;

/// Each type with its values. There are two attributes of each, `x` and `y`.
const TYPES: [(&str, &[&str]); 4] = [
    ("string", &["a", "b", "ab", "B", "1", "a["]),
    ("integer", &["0", "1", "2", "-1", "170141183460469231731687303715884105727"]),
    ("double", &["0", "-0", "1.5", "NaN"]),
    ("boolean", &["true", "false"]),
];

/// The selector finds text, which is an integer only in some requests.
const SELECTOR: &str = "//n/text():integer";

fn values(data_type: &DataType) -> Option<&'static [&'static str]> {
    TYPES.iter().find(|(name, _)| *name == data_type.name()).map(|(_, texts)| *texts)
}

static REQUESTS: LazyLock<Vec<Request>> = LazyLock::new(|| {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let request = |_| {
        let mut bags = Vec::new();
        for (name, (data_type, texts)) in ["x", "y"].into_iter().flat_map(|name| TYPES.map(|one| (name, one)))
        {
            let size = [0, 1, 1, 1, 1, 2, 2, 3][rng.random_range(0..8)];
            let bag = (0..size).map(|_| value(&format!("{}:{data_type}", texts.choose(&mut rng).unwrap())));
            bags.push((attribute(&format!("{name}:{data_type}")), bag.collect::<Vec<_>>()));
        }
        let texts = [&[][..], &["1"], &["2"], &["1", "2"], &["a"]][rng.random_range(0..5)];
        bags.push((attribute("//n/text()"), texts.iter().map(|&text| text.into()).collect()));
        Request::from_bags(bags.iter().map(|(attribute, bag)| (&**attribute, &bag[..]))).unwrap()
    };
    (0..120).map(request).collect()
});

static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let is_known = |part: &Type| part.data_type().and_then(values).is_some();
    let fits = |function: &&Function| {
        let signature = function.signature();
        !function.reads_content() && signature.parameters.iter().chain(&signature.rest).all(is_known)
    };
    Function::standard(Dialect::V3).filter(fits).cloned().collect()
});

struct Writer(ChaCha8Rng);

impl Writer {
    fn leaf(&mut self, wanted: &Type) -> Expr {
        let data_type = wanted.data_type().unwrap();
        let (name, kind) = (["x", "y"].choose(&mut self.0).unwrap(), self.0.random_range(0..10));
        let mut constant =
            || format!("{}:{data_type}", values(data_type).unwrap().choose(&mut self.0).unwrap());
        let name = if kind == 0 && *data_type == DataType::Integer {
            SELECTOR.to_owned()
        } else {
            format!("{name}:{data_type}")
        };
        let bag =
            ExprKind::Attribute(AttributeUse { attribute: attribute(&name), must_be_present: kind == 1 });
        match (wanted, kind) {
            (Type::Bag(_), ..6) => bag.into(),
            (Type::Bag(_), _) => expr(&format!(
                "({data_type}-bag {})",
                (6..kind).map(|_| constant() + " ").collect::<String>()
            )),
            (_, ..5) => Expr::apply(
                Function::by_name(&format!("{data_type}-one-and-only"), Dialect::V3).unwrap(),
                [bag.into()],
            ),
            _ => value(&constant()).into(),
        }
    }

    /// Arguments for a higher-order function: a function, and for each of its parameters a value or a bag.
    fn higher_order(&mut self, depth: usize) -> Option<Vec<Expr>> {
        let inner = FUNCTIONS.choose(&mut self.0)?;
        let operand = |parameter: &Type| {
            let data_type = parameter.data_type()?.clone();
            let wanted = if self.0.random_bool(0.7) { Type::Bag(data_type) } else { Type::One(data_type) };
            Some(self.expr(&wanted, depth))
        };
        let operands = inner.signature().parameters.iter().map(operand);
        [Some(ExprKind::Function(inner.clone()).into())].into_iter().chain(operands).collect()
    }

    fn application(&mut self, wanted: &Type, depth: usize) -> Option<Expr> {
        let function = FUNCTIONS.choose(&mut self.0)?;
        let signature = function.signature();
        let arguments = match function.operation() {
            Operation::Map if matches!(wanted, Type::Bag(_)) => self.higher_order(depth)?,
            _ if signature.result != *wanted => return None,
            Operation::Quantified(..) => {
                (0..8).find_map(|_| self.higher_order(depth).filter(|all| function.check(all).is_ok()))?
            }
            _ => {
                let rest = signature.rest.iter().cycle().take(self.0.random_range(0..3));
                signature.parameters.iter().chain(rest).map(|part| self.expr(part, depth)).collect()
            }
        };
        function.check(&arguments).ok()?;
        Some(Expr::apply(function.clone(), arguments)).filter(|applied| applied.result_type() == *wanted)
    }

    fn expr(&mut self, wanted: &Type, depth: usize) -> Expr {
        let applied = (depth > 0 && self.0.random_bool(0.45)).then(|| self.applied(wanted, depth - 1));
        applied.unwrap_or_else(|| self.leaf(wanted))
    }

    fn applied(&mut self, wanted: &Type, depth: usize) -> Expr {
        std::iter::repeat_with(|| self.application(wanted, depth)).flatten().next().unwrap()
    }
}

/// Checks where each condition is true and where it fails, and gives the circuit of them all.
fn check(conditions: &[Expr]) -> Circuit {
    let (mut circuit, environment) = (Circuit::default(), Environment::default());
    let wires = conditions.iter().flat_map(|condition| {
        let truth = circuit.truth(condition);
        [truth.surely, truth.maybe, circuit.fails(condition)]
    });
    let wires: Vec<_> = wires.collect();
    let planes = simulate(&circuit, &wires, &REQUESTS);
    for (row, request) in REQUESTS.iter().enumerate() {
        let context = Context::new(request, &environment);
        for (condition, planes) in conditions.iter().zip(planes.chunks(3)) {
            let result = context.holds(condition).ok();
            let expected = [result == Some(true), result != Some(false), result.is_none()];
            assert_eq!([0, 1, 2].map(|at| planes[at].contains(row)), expected, "{condition} on {request:?}");
        }
    }
    circuit
}

#[test]
fn a_random_condition_has_the_value_that_evaluation_gives() {
    for seed in crsr_testkit::seeds(4) {
        let mut writer = Writer(ChaCha8Rng::seed_from_u64(seed));
        check(&(0..150).map(|_| writer.applied(&Type::BOOLEAN, 1 + seed as usize % 2)).collect::<Vec<_>>());
    }
}

#[test]
fn the_kernel_gives_each_atom_the_value_that_it_has_alone() {
    let mut writer = Writer(ChaCha8Rng::seed_from_u64(99));
    let mut circuit = check(&(0..150).map(|_| writer.applied(&Type::BOOLEAN, 1)).collect::<Vec<_>>());
    circuit.input(Atom::ChecksDirectives);
    let (atoms, wires): (Vec<_>, Vec<_>) = circuit.atoms().unzip();
    let (planes, environment) = (simulate(&circuit, &wires, &REQUESTS), Environment::default());
    for (row, request) in REQUESTS.iter().enumerate() {
        let context = Context::new(request, &environment);
        for (atom, plane) in atoms.iter().zip(&planes) {
            assert_eq!(plane.contains(row), atom.holds(&context), "{atom:?} on {request:?}");
        }
    }
}

/// The kinds of atom that a condition comes to, besides those that say whether a bag has none, one or several.
fn kinds(text: &str) -> String {
    let kind = |(atom, _): (&Atom, _)| match atom {
        Atom::Any(_, test) => format!("{test:?}").split('(').next().map(str::to_lowercase),
        Atom::AtLeast(..) => Some("size".to_owned()),
        Atom::Joint(_) => Some("joint".to_owned()),
        Atom::Holds(_) | Atom::Fails(_) => Some("whole".to_owned()),
        _ => None,
    };
    let kinds: std::collections::BTreeSet<_> = check(&[expr(text)]).atoms().filter_map(kind).collect();
    kinds.into_iter().collect::<Vec<_>>().join(" ")
}

/// The solver cannot see into a whole expression, and the kernel looks up or sweeps only the plain tests.
#[test]
fn common_conditions_come_to_the_plainest_atoms_that_can_say_them() {
    for (expected, text) in [
        ("", "(integer-equal (integer-add 1:integer 1:integer) 2:integer)"),
        ("", "(integer-equal (integer-divide 1:integer 0:integer) 2:integer)"),
        ("equal", "!x:boolean"),
        ("equal", "(or (string-equal a !x) (not (and (string-equal !y b) (string-is-in a ?y))))"),
        ("equal", "(n-of 2:integer (string-is-in a ?x) (string-is-in b ?x) (string-equal !y a))"),
        ("equal", "(string-at-least-one-member-of (string-bag !x) (string-bag a b))"),
        ("equal", "(string-subset (string-bag a b) ?x)"),
        ("equal", "(string-subset (string-bag !x) (string-bag a b))"),
        ("equal", "(string-is-in a (string-union ?x ?y))"),
        ("equal", "(any-of-any #string-equal ?x (string-bag a b))"),
        ("equal", "(all-of-any #string-equal (string-bag a b) ?x)"),
        ("equal", "(all-of-any #string-equal (string-bag !x) (string-bag a b))"),
        ("equal", "(boolean-equal (string-is-in a ?x) (string-equal !y b))"),
        ("equal noneof", "(string-set-equals ?x (string-bag a b))"),
        ("noneof", "(all-of #string-equal a ?x)"),
        (
            "order",
            "(and (integer-less-than !x:integer 2:integer) (any-of #double-greater-than 1:double ?x:double))",
        ),
        ("gives", "(string-regexp-match ^a !x)"),
        ("gives", "(string-is-in b (map #string-normalize-to-lower-case ?x))"),
        ("gives", "(double-less-than (double-add !x:double 1:double) 2:double)"),
        ("gives", "(string-equal (string-from-integer !x:integer) 1)"),
        ("gives", "(double-equal (integer-to-double !x:integer) 0:double)"),
        ("gives", "(all-of-any #string-less-than ?x (string-bag a b))"),
        ("fails gives", "(integer-less-than (integer-add !x:integer 1:integer) 2:integer)"),
        ("fails gives", "(integer-equal (integer-from-string !x) 1:integer)"),
        ("fails gives", "(string-regexp-match a[ !x)"),
        ("fails gives", "(integer-equal (integer-add !x:integer !x:integer) 2:integer)"),
        ("joint", "(string-equal !x !y)"),
        ("joint", "(string-is-in !x ?y)"),
        ("joint", "(string-set-equals ?x ?y)"),
        ("joint", "(string-subset (string-bag !x !y) ?y)"),
        ("joint", "(string-subset ?x (string-intersection ?x ?y))"),
        ("joint", "(string-at-least-one-member-of (string-bag !x) (map #string-normalize-space ?y))"),
        ("joint", "(string-at-least-one-member-of (string-intersection ?x (string-bag a b)) ?y)"),
        ("joint", "(any-of-all #string-less-than (string-intersection ?y (string-bag a b)) ?x)"),
        ("joint", "(all-of-any #integer-less-than ?x:integer ?y:integer)"),
        ("joint", "(all-of #string-less-than !x ?y)"),
        ("joint", "(any-of-all #string-less-than (map #string-concatenate !x ?y) (string-bag a b))"),
        ("joint", "(integer-greater-than (string-bag-size (string-intersection ?x ?y)) 0:integer)"),
        ("size", "(integer-equal (string-bag-size ?x) 2:integer)"),
        ("", "(integer-less-than-or-equal (string-bag-size ?x) 0:integer)"),
        ("", "(integer-greater-than (string-bag-size ?x) -1:integer)"),
        ("gives", "(any-of-all #string-less-than (string-bag a b) ?x)"),
        ("order", "(any-of-all #string-less-than ?x (string-bag a b))"),
        ("order", "(all-of-any #string-less-than (string-bag a b) ?x)"),
        ("order", "(any-of-any #string-less-than ?x (string-bag a b))"),
        ("order", "(all-of-any #string-less-than (string-bag !x) (string-bag a b))"),
        ("joint", "(any-of-all #string-less-than ?y (string-bag !x))"),
        (
            "whole",
            "(any-of-all #string-less-than (map #string-concatenate !x ?y) (map #string-concatenate !y ?x))",
        ),
        (
            "whole",
            "(any-of-any #time-in-range ?x:time (time-bag 01:00:00:time 02:00:00:time) (time-bag 03:00:00:time 04:00:00:time))",
        ),
        ("", "(integer-less-than 1:integer (string-bag-size (map #string-normalize-space ?x)))"),
        ("", "(integer-equal (string-bag-size (string-bag !x !y)) 2:integer)"),
        ("equal", "(integer-equal (string-bag-size (string-intersection ?x (string-bag b a b))) 2:integer)"),
        ("whole", "(integer-equal (string-bag-size ?x) (string-bag-size ?y))"),
        ("whole", "(any-of-any #string-regexp-match ?x ?y)"),
        ("whole", "(all-of-any #string-less-than (string-intersection ?x (string-bag a b)) ?y)"),
        (
            "whole",
            "(double-at-least-one-member-of (double-intersection ?x:double (double-bag 0:double)) ?y:double)",
        ),
    ] {
        assert_eq!(kinds(text), expected, "{text}");
    }
}

#[test]
fn the_values_of_many_attributes_are_those_that_each_finds() {
    let attributes = ["x", "y:integer", "z", SELECTOR].map(attribute);
    let (environment, requests) =
        (Environment::default(), REQUESTS.iter().cycle().take(crsr_kill::BLOCK + 50));
    let found =
        crsr_kill::values_in(&attributes, &requests.clone().collect::<Vec<_>>(), &environment).unwrap();
    let expected = attributes.map(|attribute| -> Vec<Value> {
        let bag = |request| Context::new(request, &environment).bag(&attribute).unwrap_or_default().to_vec();
        requests.clone().flat_map(bag).collect()
    });
    assert_eq!(found, expected);
}

#[test]
fn a_function_of_the_content_is_evaluated_on_each_request() {
    let path =
        XPathValue { path: "//n".to_owned(), category: names::RESOURCE.to_owned(), namespaces: Vec::new() };
    let (path, named) = (Value::XPath(Arc::new(path)), |name| Function::by_name(name, Dialect::V3).unwrap());
    let count = Expr::apply(named("xpath-node-count"), [path.clone().into()]);
    let two = Expr::apply(named("integer-equal"), [count.clone(), Value::Integer(2).into()]);
    let listed = Expr::apply(named("integer-is-in"), [count, expr("?x:integer")]);
    assert!(check(&[two, listed]).atoms().any(|(atom, _)| atom.reads_content()));

    let used = AttributeUse { attribute: attribute("p:xpathExpression"), must_be_present: false };
    let requests: Vec<_> =
        REQUESTS.iter().map(|request| request.clone().with(names::RESOURCE, "p", path.clone())).collect();
    let mut circuit = Circuit::default();
    let matches = circuit.match_truth(&Match::new(named("xpath-node-equal"), path, used)).surely;
    let with_content = requests.iter().enumerate().filter(|(_, request)| !request.contents.is_empty());
    assert!(simulate(&circuit, &[matches], &requests)[0].rows().eq(with_content.map(|(row, _)| row)));
}

#[test]
fn a_provider_fills_in_what_a_request_lacks_and_its_failure_is_an_error() {
    struct OnlyY;
    impl AttributeProvider for OnlyY {
        fn provide(&self, attribute: &Attribute, _: &Request) -> Evaluated<Vec<Value>> {
            if attribute.name.id() == "y" { Ok(vec!["b".into()]) } else { Err(Status::processing("down")) }
        }
    }
    let environment = Environment { now: None, provider: Some(Arc::new(OnlyY)) };
    let requests = [&Request::default().with(names::RESOURCE, "y", "a"), &Request::default()];
    let values = |name| crsr_kill::values_in(&[attribute(name)], &requests, &environment);
    assert_eq!(values("y").unwrap(), [["a".into(), "b".into()]]);
    assert_eq!(values("z").unwrap_err().code(), "provider");
}
