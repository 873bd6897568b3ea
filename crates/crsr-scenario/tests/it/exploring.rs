//! The search, against a plain one, and the suites that it writes.

use std::collections::HashMap;

use crsr_scenario::Value;
use crsr_scenario::explore::{Bounds, Cut, Exploration, Paths, Status};
use crsr_scenario::model::{Call, Model, Performed, Remembered};
use proptest::prelude::*;

use crate::support::{read_model, read_suite};

fn model(text: &str) -> Model {
    read_model(text).expect("a model")
}

fn explore(text: &str, bounds: Bounds) -> Exploration {
    model(text).explore(bounds, drop).expect("a search")
}

/// The number of states, and the least depth at which each invariant is false.
fn plain_search(model: &Model) -> (usize, Vec<Option<usize>>) {
    let (mut depths, mut queue) = (HashMap::from([(model.initial.clone(), 0)]), vec![model.initial.clone()]);
    let (mut broken, mut next) = (vec![None; model.invariants.len()], 0);
    while let Some(state) = queue.get(next).cloned() {
        next += 1;
        let depth = depths[&state];
        model
            .broken(&state, None)
            .expect("a value")
            .into_iter()
            .for_each(|at| _ = broken[at].get_or_insert(depth));
        for (operation, input) in itertools::iproduct!(0..model.operations.len(), 0..3) {
            let call = Call { operation, frame: vec![Value::Null, Value::Int(input)] };
            if let Ok(Performed::Made(made)) = model.perform(&state, &call, &mut Remembered::new(model)) {
                depths.entry(made.after.clone()).or_insert_with(|| {
                    queue.push(made.after);
                    depth + 1
                });
            }
        }
    }
    (queue.len(), broken)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: prop::test_runner::RngSeed::Fixed(7),
        ..Default::default()
    })]

    #[test]
    fn it_finds_the_states_and_depths_of_a_plain_search([a, b, c, d] in [1..7, 0..7, 0..7, 0..9]) {
        let model = model(&format!("
model: M
state: {{ n: 0, cells: {{ 0: 0, 1: 0, 2: 0 }} }}
operations:
  Turn: {{ in: {{ i: 0..2 }}, effect: {{ n: '$(n * {a} + i + {b}) % 7' }} }}
  Copy: {{ in: {{ i: 0..2 }}, pre: n != {c}, effect: {{ 'cells[i]': '$(cells[i] + n) % 4' }} }}
invariants: {{ Sum: 'cells[0] + cells[1] + cells[2] != {d}', Never: n < 7, Both: 'n != {c} || cells[1] != 3' }}"));
        let found = model.explore(Bounds::default(), drop).unwrap();
        let depths = found.properties.iter().map(|property| property.trace.as_ref().map(Vec::len)).collect();
        prop_assert_eq!((found.states, depths), plain_search(&model));
    }
}

const GRID: &str = "
model: Grid
state: { at: { x: 0, y: 0, z: 0 } }
operations:
  Move: { in: { axis: [x, y, z] }, effect: { 'at[axis]': '$at[axis] + 1' } }
invariants: { Near: at.x + at.y < 9 || at.z < 9, Positive: at.x >= 0 }";

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let (model, bounds) = (model(GRID), Bounds { states: 3000, ..Bounds::default() });
    let with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        serde_json::to_string(&pool.install(|| model.explore(bounds, drop).unwrap()))
    };
    assert_eq!(with(1).unwrap(), with(5).unwrap());
}

#[test]
fn a_search_that_meets_a_bound_calls_nothing_safe() {
    let usual = Bounds::default();
    for (bounds, cut) in [
        (Bounds { depth: Some(3), ..usual }, Cut::Depth),
        (Bounds { states: 50, ..usual }, Cut::States),
        (Bounds { bytes: 200, ..usual }, Cut::Memory),
        (Bounds { stops_at_first: true, ..usual }, Cut::FirstFinding),
    ] {
        let found = explore(GRID, bounds);
        assert_eq!((found.complete, found.properties[1].status), (false, Status::Unknown));
        assert_eq!(found.stopped_by, [cut]);
    }
    let nesting = "{ model: M, state: { x: [] }, operations: { Wrap: { effect: { x: [$x] } } } }";
    assert_eq!(explore(nesting, usual).stopped_by, [Cut::StateSize]);
}

const STAIRS: &str = "
model: Stairs
state: { n: 0, other: 0 }
operations:
  Up: { pre: n < 4, effect: { n: $n + 1 }, post: [n > before.n, low: n < 4] }
  Slip: { pre: n == 1 && other == 0, effect: { other: 1 }, modifies: n }
invariants: { One: n != 1, Three: n != 3 }";

#[test]
fn bounds_that_just_hold_every_state_leave_it_complete() {
    let found = explore(STAIRS, Bounds { depth: Some(5), states: 9, ..Bounds::default() });
    assert_eq!((found.complete, found.states, found.depth), (true, 9, 5));
}

#[test]
fn each_trace_replays_even_through_other_violations() {
    let (model, paths) = (model(STAIRS), Paths { model: "m.yaml", policy: None });
    let found = model.explore(Bounds::default(), drop).unwrap();
    let lengths = found.properties.iter().map(|found| (&*found.name, found.trace.as_ref().map(Vec::len)));
    assert_eq!(
        Vec::from_iter(lengths),
        [
            ("One", Some(1)),
            ("Three", Some(3)),
            ("Up.post1", None),
            ("Up.low", Some(4)),
            ("Slip.frame", Some(2))
        ]
    );
    let suites = found.suites(&model, paths);
    assert!(suites[2].1.contains("violates: [One, Three, low]"), "{}", suites[2].1);
    for (_, text) in suites {
        let report = read_suite(&text, &[("m.yaml", STAIRS)]).unwrap().run(&Default::default()).unwrap();
        assert!(report.root.passed(), "{text}");
    }
}

#[test]
fn what_cannot_be_searched_is_an_error_with_its_way() {
    let error = |operation: &str| {
        let text = format!("{{ model: M, state: {{ n: 2 }}, operations: {{ Go: {{ {operation} }} }} }}");
        model(&text).explore(Bounds::default(), drop).unwrap_err()
    };
    assert_eq!(error("in: { name: string }").code(), "unbounded-input");
    assert_eq!(error("modifies: n").code(), "undetermined-operation");
    let failed = error("pre: 4 / n > 0, effect: { n: $n - 1 }");
    assert_eq!(failed.help(), Some("these steps lead to it: Go(); Go(); Go()"));
}

#[test]
fn the_rbac_model_keeps_its_two_hierarchies_apart() {
    let broken = |state: &str| {
        let text = format!(
            "{{ model: M, extends: rbac, state: {{ roles: [A, B, Top], assigned: {{ U: [] }}, {state} }} }}"
        );
        let found = explore(&text, Bounds::default());
        let broken = found.properties.into_iter().filter_map(|found| Some((found.name, found.trace?.len())));
        broken.map(|(name, steps)| format!("{name} {steps}")).collect::<Vec<_>>()
    };
    assert_eq!(broken("inherits: { Top: [A, B] }, dsd: [{ roles: [A, B] }]"), ["DSD 5", "DSD_RH 3"]);
    assert_eq!(broken("activates: { Top: [A, B] }, dsd: [{ roles: [A, B] }]"), ["DSD 4", "DSD_RH 4"]);
    assert_eq!(
        broken("activates: { Top: [A] }, ssd: [{ roles: [A, B, Top], at_most: 2 }]"),
        ["SSD 3", "SSD_RH 2"]
    );
    assert_eq!(broken("ssd: [{ roles: [A, Typo] }]"), ["RolesDeclared 0"]);
}
