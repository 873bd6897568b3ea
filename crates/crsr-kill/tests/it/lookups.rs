//! Conditions that are looked up by their constants, in the PDP's index and as long lists in the circuit.

use std::sync::Arc;

use crsr_circuit::Circuit;
use crsr_testkit::naive;
use crsr_testkit::notation::expr;
use crsr_testkit::sketch::{obligation, policy, rule_with};
use crsr_xacml::edit::{Change, Edit, ExprAt, replaced};
use crsr_xacml::eval::{AttributeProvider, Evaluated};
use crsr_xacml::fragment::Writer;
use crsr_xacml::model::{Attribute, Dialect, ExprKind, Node, NodeId, Variable};
use crsr_xacml::response::Compare;
use crsr_xacml::{Decision, Environment, Pdp, Policy, Request, Span, Value, names};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::edits::{check, every_mutant};

/// `@` is an attribute and `%` a constant. The last three are not in XACML 2.0, or have no key.
const TESTS: [&str; 11] = [
    "(string-equal !@ %)",
    "(string-equal % !@)",
    "(string-is-in % ?@)",
    "(string-is-in !@ (string-bag % %))",
    "(string-is-in !@ (string-bag))",
    "(string-at-least-one-member-of ?@ (string-bag % %))",
    "(string-regexp-match ^%$ !@)",
    "(string-regexp-match !@ %)",
    "(any-of #string-starts-with % ?@)",
    "(all-of #string-equal % ?@)",
    "(not (string-is-in % ?@))",
];

fn condition(rng: &mut ChaCha8Rng, tests: &[&str], depth: u32) -> String {
    if depth > 0 && rng.random_bool(0.7) {
        let operands: Vec<_> =
            (0..rng.random_range(0..4)).map(|_| condition(rng, tests, depth - 1)).collect();
        return format!("({} {})", ["and", "and", "or"].choose(rng).unwrap(), operands.join(" "));
    }
    let test = tests.choose(rng).unwrap().replace('@', ["x", "y"].choose(rng).unwrap());
    test.split('%')
        .map(str::to_owned)
        .reduce(|text, rest| format!("{text}v{}{rest}", rng.random_range(0..4)))
        .unwrap()
}

/// Each rule that applies shows in the response. Some have their condition in a variable.
fn conditional(rng: &mut ChaCha8Rng, count: usize, tests: &[&str]) -> Policy {
    let writer = Writer::new(Dialect::V3, "");
    let rule = |at| {
        let (test, duty) =
            (writer.expr(&expr(&condition(rng, tests, 2))), obligation(&format!("o{at}"), "Permit"));
        let line = format!("r{at} Permit {}", ["", "", "role=v0", "role!=v1"].choose(rng).unwrap());
        match rng.random_bool(0.3) {
            false => rule_with(&line, &format!("<Condition>{test}</Condition>{duty}")),
            true => {
                format!("<VariableDefinition VariableId='v{at}'>{test}</VariableDefinition>")
                    + &rule_with(
                        &line,
                        &format!("<Condition><VariableReference VariableId='v{at}'/></Condition>{duty}"),
                    )
            }
        }
    };
    policy("deny-overrides", &(0..count).map(rule).collect::<String>())
}

/// In XACML 2.0 an error in `and` counts unless a false operand comes before it.
fn older(rng: &mut ChaCha8Rng) -> Policy {
    let rule = |at| {
        let test = Writer::new(Dialect::V2, "").condition(&expr(&condition(rng, &TESTS[..8], 2)));
        format!("<Rule RuleId='r{at}' Effect='Deny'>{test}</Rule>")
    };
    let start = "<Policy xmlns='urn:oasis:names:tc:xacml:2.0:policy:schema:os' PolicyId='p' \
        RuleCombiningAlgId='urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable'><Target/>";
    Policy::from_xml(&format!("{start}{}</Policy>", (0..4).map(rule).collect::<String>())).unwrap()
}

/// Each of `role`, `x` and `y` has no value, one or two.
fn requests(rng: &mut ChaCha8Rng, values: usize) -> Vec<Request> {
    let request = |_| {
        let names = [(names::SUBJECT, "role"), (names::RESOURCE, "x"), (names::RESOURCE, "y")];
        names.into_iter().fold(Request::default(), |request, (category, id)| {
            let count = *[0, 1, 1, 1, 2].choose(rng).unwrap();
            (0..count)
                .fold(request, |all, _| all.with(category, id, &*format!("v{}", rng.random_range(0..values))))
        })
    };
    (0..60).map(request).collect()
}

/// Supplies what one request has.
struct Supplying(Request);

impl AttributeProvider for Supplying {
    fn provide(&self, attribute: &Attribute, _: &Request) -> Evaluated<Vec<Value>> {
        Ok(self.0.bag(attribute).to_vec())
    }
}

#[test]
fn a_rule_that_the_index_passes_over_for_its_condition_does_not_apply() {
    let skipped = crsr_testkit::seeds(90).into_par_iter().map(|seed| {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let policy = match seed % 30 {
            // Enough for another index where an attribute has not exactly one value.
            0 => conditional(rng, 300, &TESTS[..3]),
            1..15 => conditional(rng, 4, &TESTS),
            _ => older(rng),
        };
        let (pdp, mut skipped) = (Pdp::new(&policy), 0);
        for (row, request) in requests(rng, 5).into_iter().enumerate() {
            let mut seen = Vec::new();
            let outcome = pdp.observe(&[], &request, &mut |id, _| seen.push(id));
            assert!(
                !Compare::Response.differ(&outcome, &naive::decide(&policy, &request)),
                "seed {seed}: {request:?}"
            );
            let is_skipped = |(id, node, _): &(NodeId, &Node, _)| {
                node.target.any_ofs.is_empty() && node.dialect == Dialect::V3 && !seen.contains(id)
            };
            skipped += policy.rules().filter(is_skipped).count();
            if row % 10 == 0 {
                let provider = Some(Arc::new(Supplying(request.clone())) as _);
                let supplied = Pdp::with_environment(&policy, Environment { now: None, provider })
                    .decide(&Request::default());
                assert!(!Compare::Response.differ(&outcome, &supplied), "seed {seed}: {request:?}");
            }
        }
        skipped
    });
    assert!(skipped.sum::<usize>() > 5000);
}

#[test]
fn a_match_that_fails_on_any_value_beats_a_false_condition() {
    let needs_two = format!(
        "<Target><AnyOf><AllOf><Match MatchId='urn:oasis:names:tc:xacml:1.0:function:n-of'>{}</Match></AllOf></AnyOf></Target>",
        ["2:integer", "?q:boolean"].map(|operand| Writer::new(Dialect::V3, "").expr(&expr(operand))).concat()
    );
    let rule = |at| {
        let test = Writer::new(Dialect::V3, "").condition(&expr(&format!("(string-is-in v{at} ?x)")));
        format!("<Rule RuleId='r{at}' Effect='Deny'>{needs_two}{test}</Rule>")
    };
    let policy = policy("deny-overrides", &(0..4).map(rule).collect::<String>());
    let request = Request::default().with(names::RESOURCE, "q", Value::Boolean(true));
    assert_eq!(Pdp::new(&policy).decide(&request).decision, Decision::Indeterminate);
}

#[test]
fn a_long_list_has_the_same_atoms_in_a_variable() {
    let list = expr(&format!("(string-bag {})", (0..40).map(|at| format!("v{at} ")).collect::<String>()));
    let variable = ExprKind::Variable(Variable::new("v".into(), list.clone(), Span::NONE)).into();
    for test in ["(string-is-in !x ?y)", "(string-is-in (string-concatenate !x !y) ?y)"].map(expr) {
        let mut circuit = Circuit::default();
        let counts = [&variable, &list].map(|list| {
            circuit.truth(&replaced(&test, &[(&[1], Some(list))]).unwrap());
            circuit.atoms().len()
        });
        assert_eq!(counts[0], counts[1], "{test}");
    }
}

#[test]
fn each_member_of_a_long_list_can_be_changed() {
    let list = format!("(string-bag {})", (0..34).map(|at| format!("v{} ", at % 33)).collect::<String>());
    let tests = [
        "(string-is-in !x %)",
        "(not (string-at-least-one-member-of % ?x))",
        "(and (string-is-in v1 ?y) (any-of-any #string-regexp-match % ?x))",
        "(string-subset ?x %)",
    ];
    for (seed, test) in (0..).zip(tests) {
        let condition = Writer::new(Dialect::V3, "").condition(&expr(&test.replace('%', &list)));
        let policy = policy("first-applicable", &rule_with("r Permit", &condition));
        let mut lists = every_mutant(&policy);
        // A member that can fail makes the whole list fail, even where another matches.
        let failing = Change::ReplaceExpr(ExprAt { variable: None, path: [1, 5].into() }, expr("!y").into());
        lists.extend((seed == 0).then(|| vec![Edit::Node(NodeId(1), failing)]));
        check(&policy, &lists, &requests(&mut ChaCha8Rng::seed_from_u64(seed), 36));
    }
}
