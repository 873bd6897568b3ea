//! Conditions over each kind of value: edge cases by name, and random ones against sampling.

use crsr_circuit::Circuit;
use crsr_solve::{Answer, Reason, Settings, Solver};
use crsr_testkit::notation::{attribute, expr, value};
use crsr_xacml::eval::Context;
use crsr_xacml::function::{Function, Signature};
use crsr_xacml::model::Expr;
use crsr_xacml::{DataType, Environment, Request, Value};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::expressions::{outcome, solve};

fn evaluate(condition: &Expr, request: &Request) -> Option<bool> {
    Context::new(request, &Environment::default()).holds(condition).ok()
}

#[test]
fn what_only_an_odd_request_meets_gets_that_request() {
    for text in [
        "(string-is-in a ?x) (string-is-in b ?x)",
        "(integer-equal (string-bag-size ?x) 4:integer) (string-subset ?x (string-bag a))",
        "(string-equal !x@hr a) (string-is-in b ?x)",
        "(not (double-less-than !x:double 1:double)) (not (double-greater-than-or-equal !x:double 1:double))",
        "(not (double-less-than !x:double !y:double)) (not (double-greater-than-or-equal !x:double !y:double))",
        "(double-greater-than !x:double 1:double) (double-less-than !x:double 1.0000000000000004:double)",
        "(time-less-than !x:time 00:00:00Z:time)",
        "(time-equal !x:time 12:00:00Z:time) (time-in-range !x:time 03:00:00:time 03:10:00:time)",
        "(date-greater-than !x:date 2020-01-01:date) (date-less-than !x:date 2020-01-02:date)",
        "(string-starts-with i (string-normalize-to-lower-case !x)) (string-greater-than !x z)",
        "(string-equal (string-normalize-space !x) a) (not (string-starts-with a !x))",
        "(string-regexp-match ^\\d+$ !x) (not (string-regexp-match [0-9] !x))",
        "(integer-equal (integer-mod !x:integer 7:integer) 3:integer) (integer-greater-than !x:integer 1000:integer)",
        "(integer-equal (integer-subtract !x:integer !y:integer) 500:integer) (integer-equal (integer-add !x:integer !y:integer) 2000:integer)",
        "(dateTime-less-than !x:dateTime (dateTime-subtract-dayTimeDuration !y:dateTime P900D:dayTimeDuration))",
        "(x500Name-match o=Acme:x500Name !x:x500Name) (not (x500Name-equal !x:x500Name O=acme:x500Name))",
        "(rfc822Name-match .acme.org !x:rfc822Name) (rfc822Name-regexp-match ^root !x:rfc822Name)",
        "(ipAddress-regexp-match ^10\\.7\\. !x:ipAddress)",
        "(string-equal !//a/b/$ v) (string-is-in w ?//b/$)",
        "(integer-greater-than (integer-from-string !x) 41:integer)",
    ] {
        let condition = expr(&format!("(and {text})"));
        let answer = solve(&condition);
        assert_eq!(
            answer.clone().map(|request| evaluate(&condition, &request)),
            Answer::Witness(Some(true)),
            "{text}"
        );
    }
}

#[test]
fn what_no_request_meets_is_proved_impossible() {
    for text in [
        "(string-equal !x a) (string-is-in b ?x)",
        "(string-equal !x a) (string-is-in b ?x@hr)",
        "(string-equal !x a) (string-is-in a ?x@hr) (string-is-in a ?x@it)",
        "(string-is-in a ?x) (string-is-in b ?x) (string-is-in c ?x) (integer-less-than (string-bag-size ?x) 3:integer)",
        "(integer-greater-than !x:integer 1:integer) (integer-less-than !x:integer 2:integer)",
        "(integer-equal (integer-multiply !x:integer 2:integer) 7:integer)",
        "(double-greater-than !x:double 1:double) (double-less-than !x:double 1.0000000000000002:double)",
        "(double-equal !x:double 0:double) (not (double-equal !x:double -0:double))",
        "(time-in-range !x:time 22:00:00:time 02:00:00:time) (time-in-range !x:time 09:00:00:time 17:00:00:time)",
        "(string-less-than !x '')",
        "(string-starts-with ab !x) (not (string-regexp-match ^a !x))",
        "(string-equal-ignore-case !x ab) (string-contains c !x)",
        "(x500Name-match ou=a,o=b:x500Name !x:x500Name) (not (x500Name-match O=B:x500Name !x:x500Name))",
        "(rfc822Name-match a.b.org !x:rfc822Name) (not (rfc822Name-match .B.org !x:rfc822Name))",
        "(string-equal !x !y) (string-equal !y !z) (not (string-is-in !x ?z))",
        "(string-subset ?x ?y) (string-subset ?y ?z) (not (string-subset ?x ?z))",
        "(integer-less-than !x:integer !y:integer) (integer-less-than !y:integer (integer-add !x:integer 1:integer))",
        "(any-of-all #date-less-than ?x:date ?y:date) (date-less-than !y:date !x:date)",
        "(string-equal !//a/b/$ v) (not (string-is-in v ?//b/$))",
    ] {
        assert_eq!(solve(&expr(&format!("(and {text})"))), Answer::Impossible, "{text}");
    }
}

#[test]
fn an_accent_that_composes_with_joined_text_is_not_overlooked() {
    let condition = expr("(not (string-starts-with a (string-concatenate a !x)))");
    let request = Request::default().with(crsr_xacml::names::RESOURCE, "x", "\u{301}");
    assert_eq!(evaluate(&condition, &request), Some(true));
    assert_ne!(solve(&condition), Answer::Impossible);
}

#[test]
fn an_unknown_function_is_undecided_unless_a_request_is_found() {
    let test = |secret: &'static str| {
        let signature = Signature::predicate(DataType::String, DataType::String);
        let body = move |bags: &[&[Value]]| Ok(vec![Value::Boolean(bags[1] == [secret.into()])]);
        solve(&Expr::apply(
            Function::custom("urn:example:is-secret", signature, body),
            [expr("hint"), expr("!x")],
        ))
    };
    assert_eq!(test("sesame"), Answer::Undecided(Reason::Unknown("the function is-secret".into())));
    std::assert_matches!(test("hint"), Answer::Witness(_));
}

/// Conditions in which `T` is the type, `C` a constant and `A` an attribute, each drawn anew.
struct Theory {
    data_type: &'static str,
    /// Those before the bar are constants; requests have all.
    values: &'static str,
    forms: &'static [&'static [&'static str]],
}

const SETS: &[&str] = &[
    "(T-equal !A C)",
    "(T-is-in C ?A)",
    "(T-equal !A !A)",
    "(T-is-in !A ?A)",
    "(T-subset ?A ?A)",
    "(T-subset ?A (T-bag C C))",
    "(T-set-equals ?A ?A)",
    "(T-at-least-one-member-of ?A (T-union ?A (T-bag C)))",
    "(any-of-all #T-equal ?A ?A)",
    "(all-of-any #T-equal ?A (T-bag C C))",
    "(integer-equal (T-bag-size ?A) 2:integer)",
    "(integer-greater-than (T-bag-size (T-intersection ?A ?A)) 0:integer)",
];
const ORDER: &[&str] = &[
    "(T-less-than !A C)",
    "(T-less-than-or-equal C !A)",
    "(all-of #T-greater-than C ?A)",
    "(T-less-than !A !A)",
    "(T-greater-than-or-equal !A !A)",
    "(any-of-any #T-less-than ?A ?A)",
    "(all-of-any #T-less-than-or-equal ?A ?A)",
    "(any-of-all #T-greater-than ?A ?A)",
];
const ARITHMETIC: &[&str] = &[
    "(T-equal (T-add !A C) C)",
    "(T-less-than (T-multiply !A C) C)",
    "(T-greater-than (T-divide C !A) C)",
    "(T-equal (T-divide !A C) C)",
    "(T-less-than (T-abs (T-subtract C !A)) C)",
    "(T-less-than (T-subtract !A !A) C)",
    "(T-greater-than (T-add !A !A) C)",
];
const TEXT: &[&str] = &[
    "(T-starts-with a !A)",
    "(T-ends-with b !A)",
    "(T-contains B !A)",
    "(T-regexp-match ^a*b?$ !A)",
    "(any-of #T-regexp-match b.|^$ ?A)",
    "(T-regexp-match \\s !A)",
];
const STRINGS: &[&str] = &[
    "(T-equal-ignore-case !A C)",
    "(T-equal-ignore-case !A !A)",
    "(T-equal (T-normalize-space !A) C)",
    "(T-less-than (T-normalize-to-lower-case !A) C)",
    "(T-ends-with C (T-normalize-space (T-normalize-to-lower-case !A)))",
    "(T-equal (T-concatenate a !A) C)",
    "(T-contains !A C)",
    "(T-starts-with !A !A)",
];

const THEORIES: [Theory; 11] = [
    Theory { data_type: "string", values: "a b ab B | '' _a aB A b_ ba z aab", forms: &[SETS, ORDER] },
    Theory {
        data_type: "string",
        values: "a b ab B | '' _a aB A b_ ba z aab",
        forms: &[TEXT, STRINGS, ORDER],
    },
    Theory { data_type: "anyURI", values: "a b ab | '' a_b B aab ba", forms: &[TEXT, SETS] },
    Theory { data_type: "boolean", values: "true false |", forms: &[SETS] },
    Theory {
        data_type: "integer",
        values: "-2 0 1 3 | -7 -3 -1 2 4 9 170141183460469231731687303715884105727",
        forms: &[SETS, ORDER, ARITHMETIC, &["(T-equal (T-mod !A C) C)"]],
    },
    Theory {
        data_type: "double",
        values: "-2 0 0.5 3 | -0 NaN INF -INF 1 2.5 -1 1e308 0.25",
        forms: &[SETS, ORDER, ARITHMETIC, &["(T-equal (round !A) C)", "(T-equal (floor !A) C)"]],
    },
    Theory {
        data_type: "time",
        values: "09:00:00 17:00:00Z 23:00:00-05:00 02:00:00 | 10:00:00+01:00 00:30:00+14:00 12:00:00 18:00:00 23:59:59-12:00 05:00:00Z",
        forms: &[SETS, ORDER, &["(time-in-range !A C C)"], &["(time-in-range !A C C)"]],
    },
    Theory {
        data_type: "date",
        values: "2020-01-31 2020-02-01 2020-02-29+02:00 | 2020-02-01+05:00 2020-01-30 2020-02-29 2020-03-01Z 2020-01-31Z",
        forms: &[SETS, ORDER, &["(T-less-than (T-add-yearMonthDuration !A P1M:yearMonthDuration) C)"]],
    },
    Theory {
        data_type: "dateTime",
        values: "2020-01-01T12:00:00Z 2020-01-02T12:00:00 | 2020-01-01T13:00:00+01:00 2020-01-01T12:00:00.5Z 2019-01-01T00:00:00Z 2020-01-03T12:00:00Z",
        forms: &[
            SETS,
            ORDER,
            &[
                "(T-less-than (T-add-dayTimeDuration !A P1D:dayTimeDuration) C)",
                "(T-less-than !A (T-subtract-dayTimeDuration !A P1D:dayTimeDuration))",
            ],
        ],
    },
    Theory {
        data_type: "rfc822Name",
        values: "a@b.org A@B.org a@x.b.org | a@B.ORG c@b.org c@y.B.org c@d.org",
        forms: &[
            SETS,
            &["(T-match b.org !A)", "(T-match .b.org !A)", "(T-match a@B.org !A)", "(T-regexp-match @b !A)"],
        ],
    },
    Theory {
        data_type: "x500Name",
        values: "o=b ou=a,o=b O=B cn=c | cn=c,_ou=a,o=b cn=d,o=B o=z",
        forms: &[SETS, &["(T-match C !A)", "(T-match C !A)", "(T-regexp-match ^o !A)"]],
    },
];

impl Theory {
    fn words(&self, constants_only: bool) -> Vec<String> {
        let words = self.values.split_whitespace().take_while(|word| !constants_only || *word != "|");
        words.filter(|word| *word != "|").map(|word| format!("{word}:{}", self.data_type)).collect()
    }

    fn condition(&self, rng: &mut ChaCha8Rng) -> String {
        let form = self
            .forms
            .choose(rng)
            .unwrap()
            .choose(rng)
            .unwrap()
            .replace("T-", &format!("{}-", self.data_type));
        let mut text = form.replace(" C", " %");
        while text.contains('%') {
            text = text.replacen('%', self.words(true).choose(rng).unwrap(), 1);
        }
        for sign in ["!", "?"] {
            while text.contains(&format!("{sign}A")) {
                let name = ["x", "x", "x", "y", "y", "x@hr"].choose(rng).unwrap();
                text = text.replacen(&format!("{sign}A"), &format!("{sign}{name}:{}", self.data_type), 1);
            }
        }
        text
    }

    fn requests(&self, rng: &mut ChaCha8Rng) -> Vec<Request> {
        let values: Vec<Value> = self.words(false).iter().map(|word| value(word)).collect();
        let attributes = [("x", [0, 1, 1, 1, 2, 3]), ("y", [0, 1, 1, 1, 1, 2]), ("x@hr", [0, 0, 0, 0, 1, 2])]
            .map(|(name, sizes)| (attribute(&format!("{name}:{}", self.data_type)), sizes));
        let request = |_| {
            let mut request = Request::default();
            for (attribute, sizes) in &attributes {
                (0..*sizes.choose(rng).unwrap())
                    .for_each(|_| request.add(attribute, values.choose(rng).unwrap().clone()));
            }
            request
        };
        (0..600).map(request).collect()
    }
}

#[test]
fn random_conditions_are_never_called_impossible_when_a_sample_meets_them() {
    for theory in &THEORIES {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let (requests, mut counts) = (theory.requests(&mut rng), [0; 3]);
        for _ in crsr_testkit::seeds(60) {
            let outcomes = [Some(true), Some(true), Some(true), Some(false), Some(false), Some(false), None];
            let texts: Vec<_> = (0..rng.random_range(2..=4))
                .map(|_| (theory.condition(&mut rng), *outcomes.choose(&mut rng).unwrap()))
                .collect();
            let (parts, mut circuit): (Vec<_>, _) =
                (texts.iter().map(|(text, wanted)| (expr(text), *wanted)).collect(), Circuit::default());
            let goals: Vec<_> =
                parts.iter().map(|(condition, wanted)| outcome(&mut circuit, condition, *wanted)).collect();
            let meets = |request: &Request| {
                parts.iter().all(|(condition, wanted)| evaluate(condition, request) == *wanted)
            };
            match Solver::new(&[], &Settings::default()).solve_all(&circuit, &goals) {
                Answer::Witness(request) => {
                    assert!(meets(&request), "{texts:?} on {request:?}");
                    counts[0] += 1;
                }
                Answer::Impossible => {
                    assert_eq!(requests.iter().find(|request| meets(request)), None, "{texts:?}");
                    counts[1] += 1;
                }
                Answer::Undecided(_) => {
                    println!(
                        "undecided, {} met: {texts:?}",
                        requests.iter().filter(|request| meets(request)).count()
                    );
                    counts[2] += 1;
                }
            }
        }
        println!("{}: {counts:?}", theory.data_type);
        assert!(
            counts[0] > 5 && counts[1] > 5 && counts[2] * 8 < counts[0] + counts[1],
            "{}: {counts:?}",
            theory.data_type
        );
    }
}
