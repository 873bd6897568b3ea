//! Expressions, against the `cel` crate's own interpreter where it has the same functions.

use crsr_scenario::Value;
use crsr_scenario::expr::{Env, Expr, Scope};
use crsr_scenario::yaml::Node;
use crsr_xacml::{Result, Source};
use proptest::prelude::*;

fn evaluate(text: &str) -> Result<Value> {
    let at = Node::parse(Source::new("e.yaml", "e"))?.at;
    Expr::compile(text, &at, &Scope::default())?.value(Env::default())
}

fn ints() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        6 => (-2..4i64).prop_map(|int| format!("({int})")),
        1 => Just("9223372036854775807".to_owned()),
        1 => prop::sample::select(&["{'a': 1}.a", "{'a': 1}.b", "size('ab' + 'c')", "[1, 2][1]", "[1][3]"][..]).prop_map(String::from),
    ];
    leaf.prop_recursive(2, 4, 2, |int| {
        (int.clone(), prop::sample::select(&["+", "-", "*", "/", "%"][..]), int)
            .prop_map(|(a, op, b)| format!("({a} {op} {b})"))
    })
}

fn conditions() -> impl Strategy<Value = String> {
    let list = || prop::collection::vec(-1..3i64, 0..4).prop_map(|items| format!("{items:?}"));
    let relation = prop::sample::select(&["==", "!=", "<", "<=", ">", ">="][..]);
    let quantifier = prop::sample::select(&["all", "exists", "exists_one"][..]);
    let leaf = prop_oneof![
        (ints(), relation, ints()).prop_map(|(a, op, b)| format!("{a} {op} {b}")),
        (ints(), list()).prop_map(|(a, list)| format!("{a} in {list}.map(x, x + 1)")),
        (list(), quantifier, list())
            .prop_map(|(a, q, b)| format!("{a}.{q}(x, 2 / x > 0 && {b}.exists(y, y > x))")),
        (list(), list()).prop_map(|(a, b)| format!("({a} + {b}).filter(x, x > 0) == {b}.map(x, x > 0, x)")),
    ];
    leaf.prop_recursive(2, 4, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|a| format!("!({a})")),
            (inner.clone(), prop::sample::select(&["&&", "||"][..]), inner.clone())
                .prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            (inner.clone(), inner.clone(), inner).prop_map(|(a, b, c)| format!("({a} ? {b} : {c})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: proptest::test_runner::RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn conditions_and_their_errors_are_those_of_the_library(text in conditions()) {
        let reference = cel::Program::compile(&text).unwrap().execute(&cel::Context::default());
        let reference = reference.ok().map(|value| Value::Bool(value == cel::Value::Bool(true)));
        prop_assert_eq!(evaluate(&text).ok(), reference);
    }
}

#[test]
fn our_functions_and_the_library_s_work_together() {
    for text in [
        "reachable({'a': ['b'], 'b': ['c', 'a']}, ['a']) == ['a', 'b', 'c']",
        "reachable({}, 'x') == ['x']",
        "set([3, 1, 3]) == [1, 3] && sum([1, 2.5]) == 3.5 && 5 * 27.0 == 135",
        "without([1, 2, 1], 1) == [2] && {'a': 1, 'b': 2}.without('a') == {'b': 2}",
        "{'b': 1, 'a': 2, 'c': 0}.map(k, k) == ['a', 'b', 'c']",
        "has({'a': 1}.a) && !has({'a': 1}.b)",
        "'Grades'.startsWith('Gr') && 'a,b'.split(',') == ['a', 'b'] && 'abc'.matches('b.')",
        "sets.contains([1, 2], [2]) && [2, 1].sort() == [1, 2] && string(4) == '4'",
        "timestamp('2024-01-01T00:00:00Z') + duration('24h') > timestamp('2024-01-01T12:00:00Z')",
    ] {
        assert_eq!(evaluate(text), Ok(Value::Bool(true)), "{text}");
    }
}

#[test]
fn mistakes_are_errors_even_where_they_are_never_reached() {
    let deep = format!("{}1{}", "(".repeat(500), ")".repeat(500));
    for (text, code) in [
        ("true || typo", "unknown-variable"),
        ("true || sise([])", "unknown-function"),
        ("1 +", "expression-syntax"),
        (&deep, "expression-syntax"),
        ("1234 != '1,234'", "expression"),
    ] {
        assert_eq!(evaluate(text).unwrap_err().code(), code, "{text}");
    }
}

#[test]
fn a_mistake_of_types_never_passes_as_a_difference() {
    for text in [
        "7 in ['7']",
        "'7' in [8, 'a']",
        "7 in {'7': 1}",
        "'7' in {7: 1, 'a': 2}",
        "[7] != ['7']",
        "{'a': [7]} != {'a': ['7']}",
        "{7: 1} != {'7': 1}",
        "without(['7'], 7)",
        "without({'7': 1}, 7)",
        "reachable({'7': ['a']}, 7)",
        "set([7, '7'])",
        "[7, '7'].distinct()",
        "sets.intersects([7], ['a', '7'])",
        "sets.contains(['a', '7'], [7])",
        "true != 'True'",
        "timestamp('2024-01-01T00:00:00Z') != '2024-01-01'",
    ] {
        assert!(evaluate(text).is_err_and(|error| error.message().contains("is text")), "{text}");
    }
    for text in
        ["7 in ['7', 7]", "!(7 in ['a', 8])", "!('a' in {7: 1})", "1.0 in {1: 2}", "[7] != ['7', '8']"]
    {
        assert_eq!(evaluate(text), Ok(Value::Bool(true)), "{text}");
    }
}

#[test]
fn a_list_or_map_is_not_called_different_from_the_value_that_it_holds() {
    for text in [
        "['a'] != 'a'",
        "2 != [1, 2]",
        "{'id': 'al'} != 'al'",
        "'7' != [7]",
        "[[['a']]] != ['a']",
        "'a' in [['a']]",
        "sets.intersects(['b', 'a'], [['x'], ['a']])",
    ] {
        assert!(evaluate(text).is_err_and(|error| error.message().contains("holds")), "{text}");
    }
    for text in ["['b'] != 'a'", "[] != ''", "{'a': 'al'} != 'a'", "[null] != null", "[[1]] != []"] {
        assert_eq!(evaluate(text), Ok(Value::Bool(true)), "{text}");
    }
}

#[test]
fn the_deepest_short_expressions_parse_on_an_ordinary_stack() {
    for text in [
        "1+".repeat(36),
        "!".repeat(72),
        "-".repeat(72),
        "1.".to_owned() + &"a.".repeat(35),
        "1||".repeat(24),
    ] {
        let code = evaluate(&format!("[[[{text}1]]]")).err().map(|error| error.code());
        std::assert_matches!(code, None | Some("expression" | "expression-syntax"), "{text}: {code:?}");
    }
}
