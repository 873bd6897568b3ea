//! The keys of a suite file.

use crate::model::form::{CLAUSES, DESCRIPTION, MODEL, NAMES, VALUES};
use crate::yaml::{Form, Key, Kind};

/// Lists the forms of a step once, for both the reader and the schema.
macro_rules! steps {
    ($($form:ident),+) => {
        pub(super) static STEP_FORMS: &[&Form] = &[$(&$form),+];
        static STEP: Kind = Kind::Either(&[$(Kind::Form(&$form)),+]);
    };
}

steps!(REQUEST, ALWAYS, CALL, ASSERT, RESULT, LET, SET, POLICY, NOW, IF, PARALLEL, REFERENCE);

static FIXTURE: [Key; 7] = [
    DESCRIPTION,
    Key("given", VALUES, "Attributes of every request from here down, unless it states its own."),
    Key("let", VALUES, "Variables, set before the setup."),
    Key("setup", Kind::List(&STEP), "Steps that run first."),
    Key("pre", CLAUSES, "What must hold after the setup."),
    Key("post", CLAUSES, "What must hold before the cleanup."),
    Key("cleanup", Kind::List(&STEP), "Steps that run last, even after a failure."),
];

static MEMBERS: [Key; 3] = [
    Key("scenarios", Kind::List(&Kind::Form(&SCENARIO)), "Its scenarios."),
    Key("order", NAMES, "The cases or scenarios that run first, by name."),
    Key(
        "in_sequence",
        Kind::Flag,
        "Whether each case or scenario starts from the state that the one before it left.",
    ),
];

const EXPECT: Key = Key(
    "expect",
    NAMES,
    "Permit, Deny, NotApplicable, Indeterminate, `not Permit`, `Deny or NotApplicable`, `any`; for a call also Rejected.",
);

static EXPECTATIONS: [Key; 3] = [
    EXPECT,
    Key(
        "obligations",
        Kind::Any,
        "All the obligations expected: each a name, or `name: {assignment: values}`.",
    ),
    Key("advice", Kind::Any, "All the advice expected, written like `obligations`."),
];

static REQUEST_KEYS: [Key; 1] = [Key("request", VALUES, "The attributes of one request.")];
static ALWAYS_KEYS: [Key; 1] = [Key(
    "always",
    VALUES,
    "Attributes with their values, or `{includes: value}`. Every request that has them is covered.",
)];
static CALL_KEYS: [Key; 5] = [
    Key("call", Kind::Text, "The operation to call."),
    Key("as", Kind::Text, "The actor who calls it."),
    Key("with", VALUES, "Its inputs."),
    Key("into", NAMES, "Variables for its outputs; by default their own names."),
    Key("effect", VALUES, "The scenario's own account of what the call changes."),
];

/// A suite file.
pub static SUITE: Form = Form {
    name: "suite",
    required: &[],
    keys: &[
        &[
            Key("suite", Kind::Text, "The suite's name; by default the file's."),
            Key("policy", Kind::Text, "The policy under test; by default the model's."),
            Key(
                "model",
                Kind::Either(&[Kind::Text, Kind::Form(&MODEL)]),
                "The model's file, or the model itself.",
            ),
            Key("now", Kind::Text, "The date and time at which the policy decides."),
            Key(
                "mocks",
                Kind::Map(&Kind::Text),
                "Variables that each record the discharges of an obligation.",
            ),
            Key("stories", Kind::Map(&Kind::Form(&STORY)), "Steps that scenarios can refer to, by name."),
            Key("cases", Kind::List(&Kind::Form(&CASE)), "Its cases."),
            Key(
                "coverage",
                NAMES,
                "Criteria that it must meet: all-actors, all-services, all-services-all-actors.",
            ),
            Key(
                "halt_on_first_error",
                Kind::Flag,
                "Whether it stops at the first scenario that does not pass.",
            ),
            Key("detailed_report", Kind::Flag, "Whether the report lists every scenario and step."),
        ],
        &FIXTURE,
        &MEMBERS,
    ],
};

pub(super) static CASE: Form = Form {
    name: "case",
    required: &["case"],
    keys: &[&[Key("case", Kind::Text, "The case's name.")], &FIXTURE, &MEMBERS],
};

/// The keys with which a scenario of one step is that step.
pub(super) static INLINE: [&[Key]; 4] = [&REQUEST_KEYS, &ALWAYS_KEYS, &CALL_KEYS, &EXPECTATIONS];

pub(super) static SCENARIO: Form = Form {
    name: "scenario",
    required: &[],
    keys: &[
        &[
            Key("scenario", Kind::Text, "The scenario's name; by default its line."),
            Key("each", VALUES, "Variables with lists of values. It runs for every combination."),
            Key(
                "table",
                Kind::Either(&[Kind::Text, Kind::List(&VALUES)]),
                "A CSV file, or rows. It runs for every row.",
            ),
            Key("columns", VALUES, "The types of the table's columns, where their look would mislead."),
            Key(
                "boundaries",
                Kind::Form(&BOUNDARIES),
                "It runs for inputs at and beside the limits in an operation's preconditions.",
            ),
            Key("steps", Kind::List(&STEP), "What it does."),
            Key(
                "violates",
                NAMES,
                "What its steps must break: a named clause, or pre, post, invariant, frame or effect.",
            ),
        ],
        &FIXTURE,
        &REQUEST_KEYS,
        &ALWAYS_KEYS,
        &CALL_KEYS,
        &EXPECTATIONS,
    ],
};

pub(super) static BOUNDARIES: Form = Form {
    name: "boundaries",
    required: &["of"],
    keys: &[&[
        Key(
            "of",
            Kind::Text,
            "The operation. Each input becomes a variable, and `valid` says whether the preconditions hold.",
        ),
        Key("from", VALUES, "Inputs that meet the preconditions. Each row changes one value."),
    ]],
};

pub(super) static STORY: Form = Form {
    name: "story",
    required: &["steps"],
    keys: &[&[
        DESCRIPTION,
        Key("in", NAMES, "Its parameters."),
        Key("steps", Kind::List(&STEP), "What it does."),
    ]],
};

pub(super) static CLAUSE: Form = Form {
    name: "assertion",
    required: &[],
    keys: &[&[
        Key("pass", Kind::Text, "When the assertion passes."),
        Key("fail", Kind::Text, "When it fails."),
        Key("inconclusive", Kind::Text, "When it is inconclusive."),
    ]],
};

/// Declares the form of a step. Its first required key tells it from the others.
macro_rules! step {
    ($form:ident, [$first:literal $(, $required:literal)*], $($keys:expr),+) => {
        pub(super) static $form: Form =
            Form { name: concat!($first, "-step"), required: &[$first $(, $required)*], keys: &[$($keys),+, &[DESCRIPTION]] };
    };
}

step!(REQUEST, ["request"], &REQUEST_KEYS, &EXPECTATIONS);
step!(ALWAYS, ["always", "expect"], &ALWAYS_KEYS, &[EXPECT]);
step!(CALL, ["call"], &CALL_KEYS, &EXPECTATIONS);
step!(
    ASSERT,
    ["assert"],
    &[Key(
        "assert",
        Kind::List(&Kind::Either(&[Kind::Text, Kind::Form(&CLAUSE)])),
        "Conditions that must hold, or clauses of which the first that is true gives the verdict.",
    )]
);
step!(
    RESULT,
    ["result"],
    &[
        Key("result", Kind::Text, "An expression. With nothing to compare it with, it passes with a remark."),
        Key("equals", Kind::Any, "What it must equal."),
        Key("at_most", Kind::Text, "What it must not exceed."),
        Key("at_least", Kind::Text, "What it must reach."),
    ]
);
step!(LET, ["let"], &[Key("let", VALUES, "Variables to set.")]);
step!(SET, ["set"], &[Key("set", VALUES, "Parts of the state to set, without asking the policy.")]);
step!(POLICY, ["policy"], &[Key("policy", Kind::Text, "The policy that decides from here on.")]);
step!(NOW, ["now"], &[Key("now", Kind::Text, "The date and time from here on.")]);
step!(
    IF,
    ["if"],
    &[
        Key("if", Kind::Text, "A condition."),
        Key("then", Kind::List(&STEP), "What happens if it holds."),
        Key("else", Kind::List(&STEP), "What happens otherwise."),
    ]
);
step!(
    PARALLEL,
    ["parallel"],
    &[Key(
        "parallel",
        Kind::List(&Kind::List(&STEP)),
        "Branches, each a list of steps. Every interleaving is run."
    )]
);
step!(
    REFERENCE,
    ["story"],
    &[Key("story", Kind::Text, "The story to run."), Key("with", VALUES, "Its parameters.")]
);
