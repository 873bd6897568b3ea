//! The keys of a contract.

use crate::model::form::{CLAUSES, DESCRIPTION, NAMES, VALUES};
use crate::yaml::{Form, Key, Kind};

const ABSTRACT: Key = Key("abstract", Kind::Flag, "Whether it is only there to be extended or refined.");
const IN: Key = Key("in", VALUES, "Its inputs, each with a type.");
const RESULT: Key = Key("out", Kind::Any, "The type of its value.");

/// An entry of `contracts`.
pub static CONTRACT: Form = Form {
    name: "contract",
    required: &[],
    keys: &[&[
        DESCRIPTION,
        ABSTRACT,
        Key("extends", NAMES, "Contracts whose clauses all hold here too."),
        Key("instance", Kind::Text, "The input that says which instance a call is about."),
        Key("new", Kind::Text, "The responsibility that makes an instance; by default `new`."),
        Key("finalize", Kind::Text, "The responsibility that ends an instance; by default `finalize`."),
        Key("types", VALUES, "Named types, which an heir may replace."),
        Key("parameters", VALUES, "Values that an heir, or --parameter, may replace."),
        Key("variables", VALUES, "What is kept for each instance, with first values."),
        Key("define", VALUES, "Constants, and functions written `name(a, b): $expression`."),
        Key(
            "checks",
            Kind::Map(&Kind::Form(&CHECK)),
            "Functions that the program given to --checks supplies.",
        ),
        Key("observabilities", Kind::Map(&Kind::Form(&OBSERVABILITY)), "Questions that change nothing."),
        Key("responsibilities", Kind::Map(&Kind::Form(&RESPONSIBILITY)), "What the system does."),
        Key("invariants", CLAUSES, "What holds before and after every responsibility."),
        Key("scenarios", Kind::Map(&Kind::Form(&GRAMMAR)), "The orders in which things must happen."),
        Key("structure", CLAUSES, "Conditions on an implementation's `operations` and `bindings`."),
        Key("goals", CLAUSES, "Conditions on the metrics, checked at the end."),
        Key("reports", Kind::Map(&Kind::Text), "Expressions over the metrics, shown at the end."),
    ]],
};

pub(super) static CHECK: Form =
    Form { name: "check", required: &["out"], keys: &[&[DESCRIPTION, IN, RESULT]] };

pub(super) static OBSERVABILITY: Form = Form {
    name: "observability",
    required: &[],
    keys: &[&[
        DESCRIPTION,
        ABSTRACT,
        IN,
        RESULT,
        Key("value", Kind::Any, "Its value, if it is computed here rather than asked of the implementation."),
    ]],
};

pub(super) static RESPONSIBILITY: Form = Form {
    name: "responsibility",
    required: &[],
    keys: &[&[
        DESCRIPTION,
        ABSTRACT,
        Key("extends", NAMES, "Responsibilities whose clauses all hold here too."),
        Key("is", Kind::Text, "A grammar that its name stands for in scenarios. It then has no other keys."),
        IN,
        Key("out", VALUES, "Its outputs, each with a type."),
        Key("pre", CLAUSES, "What must hold before it."),
        Key("let", VALUES, "Values to keep from before it."),
        Key("effect", VALUES, "The variables that it sets."),
        Key("post", CLAUSES, "What must hold after it. `before.NAME` is a variable's earlier value."),
        Key("fire", NAMES, "Events that scenarios observe just before it."),
        Key("start", VALUES, "Timers that it starts, each with a key."),
        Key(
            "stop",
            VALUES,
            "Timers that it stops, each with a key. The seconds go to the metric of that name.",
        ),
        Key("measure", VALUES, "Metrics that it adds a number to."),
    ]],
};

pub(super) static GRAMMAR: Form = Form {
    name: "scenario grammar",
    required: &["trigger"],
    keys: &[&[
        DESCRIPTION,
        Key("trigger", Kind::Text, "The events that start an instance of it and give its variables."),
        Key(
            "follow",
            NAMES,
            "What comes next: `A, B`, `A | B`, `A*`, `A+`, `A?`, `atomic(…)`, `observe(E)`.",
        ),
        Key("terminate", Kind::Text, "What ends it."),
        Key("never", Kind::Text, "Events that must not happen while it is open."),
        Key("within", Kind::Text, "The time that it may take, such as 24h."),
        Key("may_stay_open", Kind::Flag, "Whether it need not end."),
    ]],
};
