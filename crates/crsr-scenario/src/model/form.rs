//! The keys of a model file.

use crate::contract::form::CONTRACT;
use crate::yaml::{Form, Key, Kind};

/// One condition, a list of them, or a mapping from names to them.
pub const CLAUSES: Kind = Kind::List(&Kind::Either(&[Kind::Text, Kind::Map(&Kind::Text)]));
/// A mapping from names to values, in which `$` starts an expression.
pub const VALUES: Kind = Kind::Map(&Kind::Any);
/// One name, or a list of them.
pub(crate) const NAMES: Kind = Kind::List(&Kind::Text);
/// A note that every form may carry.
pub const DESCRIPTION: Key = Key("description", Kind::Text, "A note for people.");

/// A model file.
pub static MODEL: Form = Form {
    name: "model",
    required: &["model"],
    keys: &[&[
        Key("model", Kind::Text, "The model's name."),
        DESCRIPTION,
        Key(
            "extends",
            Kind::Text,
            "A model to start from, or `rbac` for the built-in one. What this file names replaces what that one names.",
        ),
        Key("policy", Kind::Text, "The policy that decides guarded operations."),
        Key("now", Kind::Text, "The date and time at which the policy decides."),
        Key("actors", NAMES, "Who calls operations."),
        Key(
            "types",
            VALUES,
            "Named types: a list of values, a range such as 1..9, or a mapping of fields to types.",
        ),
        Key("state", VALUES, "The state variables, with their first values."),
        Key("define", VALUES, "Constants, and functions written `name(a, b): $expression`."),
        Key("operations", Kind::Map(&Kind::Form(&OPERATION)), "What actors can call."),
        Key("obligations", Kind::Map(&Kind::Form(&HANDLER)), "What discharging each obligation does."),
        Key("invariants", Kind::Map(&Kind::Text), "Conditions that hold in every state, by name."),
        Key("contracts", Kind::Map(&Kind::Form(&CONTRACT)), "What a running system must do."),
        Key(
            "trace",
            Kind::Map(&Kind::Text),
            "Where a trace's lines hold `event`, `actor`, `time` and other fields.",
        ),
    ]],
};

/// An entry of `operations`.
pub static OPERATION: Form = Form {
    name: "operation",
    required: &[],
    keys: &[&[
        DESCRIPTION,
        Key("actors", NAMES, "Who may call it; by default every actor."),
        Key("in", VALUES, "Its inputs, each with a type, a list of values, or an expression that gives one."),
        Key("out", VALUES, "Its outputs, each with a type."),
        Key("pre", CLAUSES, "What must hold for it to be called."),
        Key("authorize", VALUES, "The attributes of the request that the policy decides."),
        Key("returns", VALUES, "The value of each output."),
        Key("effect", VALUES, "The parts of the state that it sets on Permit, with their new values."),
        Key("modifies", NAMES, "The parts of the state that it may change; by default those in `effect`."),
        Key("post", CLAUSES, "What must hold once it is done. `before.NAME` is the earlier state."),
    ]],
};

/// An entry of `obligations`.
pub static HANDLER: Form = Form {
    name: "obligation",
    required: &[],
    keys: &[&[
        DESCRIPTION,
        Key(
            "effect",
            VALUES,
            "The parts of the state that it sets. `assignments.NAME` lists the values assigned.",
        ),
    ]],
};
