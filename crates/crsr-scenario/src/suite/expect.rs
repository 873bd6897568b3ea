//! What a step expects of the policy: decisions, obligations and advice.

use std::fmt;

use crsr_xacml::model::DirectiveKind;
use crsr_xacml::names::last_part;
use crsr_xacml::response::Returned;
use crsr_xacml::suite::read_value;
use crsr_xacml::{Decision, Outcome, Result, nearest};
use itertools::Itertools;
use smallvec::SmallVec;

use crate::expr::{Env, Expr, Scope};
use crate::policies::{Policies, names};
use crate::value::Value;
use crate::yaml::{At, Fields};

/// The key under which a step expects each kind of directive.
pub(super) const DIRECTIVE_KEYS: [(&str, DirectiveKind); 2] =
    [("obligations", DirectiveKind::Obligation), ("advice", DirectiveKind::Advice)];

/// A set of decisions, perhaps with `Rejected`: the call's precondition is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Expected(u8);

impl Expected {
    pub const ANY: Self = Self(0b1111);
    const REJECTED: u8 = 0b10000;

    pub const fn only(decision: Decision) -> Self {
        Self(1 << decision as u8)
    }

    pub fn allows(self, decision: Decision) -> bool {
        self.0 & Self::only(decision).0 != 0
    }

    pub fn allows_rejection(self) -> bool {
        self.0 & Self::REJECTED != 0
    }

    pub fn single(self) -> Option<Decision> {
        Decision::ALL.into_iter().find(|&decision| self == Self::only(decision))
    }

    fn of_text(text: &str) -> Option<u8> {
        if let Some(decision) = Decision::from_name(text) {
            return Some(Self::only(decision).0);
        }
        let text = text.trim().to_lowercase();
        let any_of = |text: &str| {
            text.split(" or ").try_fold(0, |set, word| match word.trim() {
                "any" => Some(set | Self::ANY.0),
                "rejected" => Some(set | Self::REJECTED),
                word => Some(set | Self::only(Decision::from_name(word)?).0),
            })
        };
        any_of(&text).or_else(|| Some(Self::ANY.0 & !any_of(text.strip_prefix("not ")?)?))
    }

    fn read(value: &Value, at: &At) -> Result<Self> {
        let set = value.items().iter().try_fold(0, |set, item| Some(set | Self::of_text(&item.text()?)?));
        set.filter(|&set| set != 0).map(Self).ok_or_else(|| {
            at.error("unknown-decision", format!("{value} is not a decision"))
                .with_help("write Permit, Deny, NotApplicable, Indeterminate, `not Permit`, `Deny or NotApplicable` or `any`")
        })
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(unwanted) = Self(self.0 ^ Self::ANY.0).single() {
            return write!(f, "not {unwanted}");
        }
        let decisions =
            Decision::ALL.into_iter().filter(|&decision| self.allows(decision)).map(Decision::name);
        decisions.chain(self.allows_rejection().then_some("Rejected")).format(" or ").fmt(f)
    }
}

/// A step's `expect`, `obligations` and `advice`.
pub(crate) struct Expect {
    decision: Option<Expr>,
    directives: Vec<(DirectiveKind, Expr)>,
}

impl Expect {
    pub fn read(fields: Fields<'_>, scope: &Scope) -> Result<Self> {
        let mut directives = Vec::new();
        for (key, kind) in DIRECTIVE_KEYS {
            directives.extend(fields.read(key, |node| Ok((kind, Expr::template(node, scope)?)))?);
        }
        let expect =
            Self { decision: fields.read("expect", |node| Expr::template(node, scope))?, directives };
        expect.written()?;
        Ok(expect)
    }

    /// The decisions, if they are written out and not computed.
    pub fn written(&self) -> Result<Option<Expected>> {
        let Some(decision) = &self.decision else { return Ok(None) };
        decision.constant().map(|value| Expected::read(value, decision.at())).transpose()
    }

    pub fn checks_directives(&self) -> bool {
        !self.directives.is_empty()
    }

    /// The kinds of directive that it checks.
    pub fn kinds(&self) -> Vec<DirectiveKind> {
        self.directives.iter().map(|(kind, _)| *kind).collect()
    }

    /// What it expects of each kind of directive that it checks.
    pub fn returns(&self, env: Env<'_>) -> Result<SmallVec<Returns, 2>> {
        let returns =
            |(kind, expected): &(_, Expr)| Ok(Returns { kind: *kind, expected: expected.value(env)? });
        self.directives.iter().map(returns).collect()
    }

    pub fn decisions(&self, env: Env<'_>) -> Result<Option<Expected>> {
        self.decision
            .as_ref()
            .map(|decision| Expected::read(&*decision.evaluate(env)?, decision.at()))
            .transpose()
    }
}

/// All the obligations, or all the advice, that a response must have.
pub(crate) struct Returns {
    kind: DirectiveKind,
    expected: Value,
}

/// An expectation that holds whatever the request is.
pub(crate) struct Unassignable {
    pub message: String,
    /// The assignment that it looks like a misspelling of.
    pub meant: Option<String>,
}

impl Returns {
    /// Each name with the assignments that it must have.
    fn each(&self) -> Vec<(&Value, &Value)> {
        let entries = self.expected.items().iter().flat_map(|item| match item {
            Value::Map(map) => map.entries().iter().map(|(name, assignments)| (name, assignments)).collect(),
            name => vec![(name, &Value::Null)],
        });
        entries.collect()
    }

    pub fn checks_only_names(&self) -> bool {
        self.each().iter().all(|(_, assignments)| **assignments == Value::Null)
    }

    /// Each assignment that is expected to be empty, and that none of `policies` could make.
    pub fn unassignable(&self, outcome: &Outcome, policies: &Policies) -> Vec<Unassignable> {
        let mut found = Vec::new();
        for (directive, assignments) in self.each() {
            let Value::Map(assignments) = assignments else { continue };
            let returned =
                outcome.directives.iter().filter(|returned| names(&directive.label(), &returned.id));
            let declared = returned
                .cartesian_product(policies.all())
                .filter_map(|(returned, policy)| policy.assigned.get(&returned.id))
                .flatten();
            let is_listed = |id: &str| assignments.entries().iter().any(|(name, _)| names(&name.label(), id));
            for (name, values) in assignments.entries() {
                let name = name.label();
                if values.items().is_empty() && !declared.clone().any(|id| names(&name, id)) {
                    let unlisted = declared.clone().filter(|id| !is_listed(id)).map(|id| last_part(id));
                    found.push(Unassignable {
                        message: format!("{} {} never assigns `{name}`", self.kind, directive.label()),
                        meant: nearest(last_part(&name), unlisted).map(str::to_owned),
                    });
                }
            }
        }
        found
    }

    pub fn is_met_by(&self, outcome: &Outcome) -> bool {
        let (expected, returned) =
            (self.each(), || outcome.directives.iter().filter(|returned| returned.kind == self.kind));
        let fits = |(name, assignments): &(&Value, &Value), returned: &Returned| {
            names(&name.label(), &returned.id)
                && match assignments {
                    Value::Map(map) => {
                        map.entries().iter().all(|(name, values)| assigns(returned, &name.label(), values))
                    }
                    other => **other == Value::Null,
                }
        };
        expected.iter().all(|expected| returned().any(|returned| fits(expected, returned)))
            && returned().all(|returned| expected.iter().any(|expected| fits(expected, returned)))
    }
}

/// Whether the values assigned to `name` are `values`, in any order.
fn assigns(returned: &Returned, name: &str, values: &Value) -> bool {
    let mut assigned = returned
        .assignments
        .iter()
        .filter(|assigned| names(name, &assigned.id))
        .map(|assigned| &assigned.value)
        .collect_vec();
    let is_written = |value: &crsr_xacml::Value, text: &str| {
        value.to_string() == text
            || read_value(&value.data_type(), text).is_ok_and(|read| read.key() == value.key())
    };
    let all_found = values.items().iter().all(|wanted| {
        let found = assigned.iter().position(|value| is_written(value, &wanted.label()));
        found.map(|at| assigned.swap_remove(at)).is_some()
    });
    all_found && assigned.is_empty()
}

impl fmt::Display for Returns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = self.each().into_iter().map(|(name, assignments)| match assignments {
            Value::Null => format!("{} {}", self.kind, name.label()),
            _ => format!("{} {} {assignments}", self.kind, name.label()),
        });
        match each.collect_vec() {
            none if none.is_empty() => write!(f, "no {}", self.kind),
            some => some.iter().format(", ").fmt(f),
        }
    }
}
