//! Decisions and the combining algorithms, written once over any Boolean algebra.
//!
//! An algorithm is a fold: [`lift`](Algorithm::lift) each child, [`merge`](Algorithm::merge) from
//! [`Verdict::not_applicable`], and [`finish`](Algorithm::finish). `merge` is associative, so a
//! circuit may fold in any grouping.

use std::fmt;
use std::ops::Not;

use crate::logic::{Logic, Truth};
use crate::model::{Dialect, Effect, Level};
use crate::response::Decision;

/// A decision with extended Indeterminate, or the state of a fold.
///
/// In a decision `permit`, `deny` and the pair of `fails_…` exclude one another; none of them is NotApplicable.
/// A fold leaves that to its end, and only notes what its children had: plain disjunctions are easy to reason about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Verdict<B> {
    /// Permit.
    pub permit: B,
    /// Deny.
    pub deny: B,
    /// Indeterminate{P} or {DP}.
    pub fails_permit: B,
    /// Indeterminate{D} or {DP}.
    pub fails_deny: B,
    /// Inside an only-one-applicable fold: a child's target has not failed to match. Else false.
    pub claimed: B,
}

impl<B: Copy + Not<Output = B> + From<bool>> Verdict<B> {
    /// NotApplicable, which is also where every fold starts.
    pub fn not_applicable() -> Self {
        Self::indeterminate(false.into())
    }

    /// Indeterminate{DP} where `fails`, else NotApplicable.
    pub fn indeterminate(fails: B) -> Self {
        let no = false.into();
        Self { permit: no, deny: no, fails_permit: fails, fails_deny: fails, claimed: no }
    }

    /// Exchanges the two effects if `effect` is Deny, so that code written for Permit serves both.
    #[inline]
    fn seen_as(self, effect: Effect) -> Self {
        let Self { permit, deny, fails_permit, fails_deny, claimed } = self;
        match effect {
            Effect::Permit => self,
            Effect::Deny => Self {
                permit: deny,
                deny: permit,
                fails_permit: fails_deny,
                fails_deny: fails_permit,
                claimed,
            },
        }
    }

    /// Where the decision is `effect`.
    pub fn gives(self, effect: Effect) -> B {
        self.seen_as(effect).permit
    }

    /// Where the decision is any Indeterminate.
    #[inline]
    pub fn fails<L: Logic<Bit = B>>(self, logic: &mut L) -> B {
        logic.or(self.fails_permit, self.fails_deny)
    }

    /// Where the decision is anything but NotApplicable.
    #[inline]
    pub fn applies<L: Logic<Bit = B>>(self, logic: &mut L) -> B {
        let (decides, fails) = (logic.or(self.permit, self.deny), self.fails(logic));
        logic.or(decides, fails)
    }

    /// Applies `f` plane by plane.
    #[inline]
    pub fn zip(self, other: Self, mut f: impl FnMut(B, B) -> B) -> Self {
        Self {
            permit: f(self.permit, other.permit),
            deny: f(self.deny, other.deny),
            fails_permit: f(self.fails_permit, other.fails_permit),
            fails_deny: f(self.fails_deny, other.fails_deny),
            claimed: f(self.claimed, other.claimed),
        }
    }

    /// Indeterminate{DP} where `fails`, else itself.
    #[inline]
    fn unless<L: Logic<Bit = B>>(self, logic: &mut L, fails: B) -> Self {
        let failed = Self { claimed: self.claimed, ..Self::indeterminate(true.into()) };
        failed.zip(self, |failed, own| logic.select(fails, failed, own))
    }

    /// Forgets which kind of Indeterminate it is (XACML 3.0, C.1).
    #[inline]
    fn untracked<L: Logic<Bit = B>>(self, logic: &mut L) -> Self {
        Self { permit: self.permit, deny: self.deny, ..Self::indeterminate(self.fails(logic)) }
    }

    /// The decision of children that had these results, where `winner` overrides (C.2, C.4).
    #[inline]
    fn overridden_by<L: Logic<Bit = B>>(self, logic: &mut L, winner: Effect) -> Self {
        let any = self.seen_as(winner);
        let fails_permit = logic.and(any.fails_permit, !any.permit);
        let may_win = logic.or(any.permit, any.fails_permit);
        let doubted = logic.and(any.deny, fails_permit);
        let unopposed = logic.and(any.fails_deny, !any.permit);
        let fails_deny = logic.select(any.deny, doubted, unopposed);
        Self { deny: logic.and(any.deny, !may_win), fails_permit, fails_deny, ..any }.seen_as(winner)
    }

    /// A rule's value (7.11). A target that fails hides the condition.
    #[inline]
    pub fn of_rule<L: Logic<Bit = B>>(
        logic: &mut L,
        effect: Effect,
        target: Truth<B>,
        condition: Truth<B>,
    ) -> Self {
        let applies = target.and(logic, condition, crate::logic::OnError::InOrder);
        Self { permit: applies.surely, fails_permit: applies.fails(logic), ..Self::not_applicable() }
            .seen_as(effect)
    }

    /// A policy's value from its combined children and its target (7.12 to 7.14).
    #[inline]
    pub fn under_target<L: Logic<Bit = B>>(self, logic: &mut L, target: Truth<B>, dialect: Dialect) -> Self {
        let target_fails = target.fails(logic);
        let matched = self.zip(self, |plane, _| logic.and(plane, target.surely));
        if dialect < Dialect::V3 {
            return matched.unless(logic, target_fails);
        }
        let mut doubt = |decides, fails| {
            let could = logic.or(decides, fails);
            let could = logic.and(could, target_fails);
            logic.select(target.surely, fails, could)
        };
        let (fails_permit, fails_deny) =
            (doubt(self.permit, self.fails_permit), doubt(self.deny, self.fails_deny));
        Self { fails_permit, fails_deny, ..matched }
    }

    /// The value once an obligation or advice for `effect` has failed where `fails` (7.18).
    #[inline]
    pub fn with_failed_directive<L: Logic<Bit = B>>(self, logic: &mut L, effect: Effect, fails: B) -> Self {
        let own = self.seen_as(effect);
        let spoilt = logic.and(own.permit, fails);
        let (permit, fails_permit) = (logic.and(own.permit, !fails), logic.or(own.fails_permit, spoilt));
        Self { permit, fails_permit, ..own }.seen_as(effect)
    }
}

impl Verdict<bool> {
    /// The decision that a response shows.
    #[inline]
    pub fn decision(self) -> Decision {
        match self {
            Self { permit: true, .. } => Decision::Permit,
            Self { deny: true, .. } => Decision::Deny,
            Self { fails_permit: false, fails_deny: false, .. } => Decision::NotApplicable,
            _ => Decision::Indeterminate,
        }
    }
}

/// A combining algorithm. The ordered forms are the same here, as children are always taken in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Algorithm {
    /// The XACML 3.0 deny-overrides or permit-overrides.
    Overrides(Effect),
    /// The 1.0 rule-combining deny-overrides or permit-overrides.
    LegacyRuleOverrides(Effect),
    /// The 1.0 policy-combining deny-overrides or permit-overrides.
    LegacyPolicyOverrides(Effect),
    /// deny-unless-permit (`Unless(Permit)`) or permit-unless-deny.
    Unless(Effect),
    /// first-applicable.
    FirstApplicable,
    /// only-one-applicable.
    OnlyOneApplicable,
}

impl Algorithm {
    /// The effect that wins over the other, if one does.
    pub fn winner(self) -> Option<Effect> {
        match self {
            Self::Overrides(effect)
            | Self::LegacyRuleOverrides(effect)
            | Self::LegacyPolicyOverrides(effect)
            | Self::Unless(effect) => Some(effect),
            Self::FirstApplicable | Self::OnlyOneApplicable => None,
        }
    }

    /// The state of a fold over one child.
    #[inline]
    pub fn lift<L: Logic>(
        self,
        logic: &mut L,
        child: Verdict<L::Bit>,
        target: Truth<L::Bit>,
    ) -> Verdict<L::Bit> {
        let none = Verdict::not_applicable();
        match self {
            Self::Overrides(_) | Self::LegacyRuleOverrides(_) => child,
            Self::LegacyPolicyOverrides(Effect::Deny) => {
                let fails = child.fails(logic);
                Verdict { permit: child.permit, deny: logic.or(child.deny, fails), ..none }
            }
            // An error that could only have denied is one that any decision overrides.
            Self::LegacyPolicyOverrides(Effect::Permit) => {
                Verdict { permit: child.permit, deny: child.deny, fails_deny: child.fails(logic), ..none }
            }
            Self::Unless(effect) => Verdict { permit: child.gives(effect), ..none }.seen_as(effect),
            Self::FirstApplicable => child.untracked(logic),
            Self::OnlyOneApplicable => {
                let target_fails = target.fails(logic);
                Verdict { claimed: target.maybe, ..child.untracked(logic).unless(logic, target_fails) }
            }
        }
    }

    /// The state of a fold over the children of `a` and then those of `b`.
    #[inline]
    pub fn merge<L: Logic>(self, logic: &mut L, a: Verdict<L::Bit>, b: Verdict<L::Bit>) -> Verdict<L::Bit> {
        match self {
            Self::FirstApplicable => {
                let (settled, fails) = (a.applies(logic), logic.or(a.fails_permit, b.fails_permit));
                let (permit, deny) =
                    (logic.select(settled, a.permit, b.permit), logic.select(settled, a.deny, b.deny));
                Verdict { permit, deny, ..Verdict::indeterminate(fails) }
            }
            Self::OnlyOneApplicable => {
                let conflict = logic.and(a.claimed, b.claimed);
                a.zip(b, |first, second| logic.select(a.claimed, first, second)).unless(logic, conflict)
            }
            _ => a.zip(b, |a, b| logic.or(a, b)),
        }
    }

    /// Where no later child is evaluated, so that none adds obligations or advice.
    #[inline]
    pub fn is_final<L: Logic>(self, logic: &mut L, state: Verdict<L::Bit>) -> L::Bit {
        match (self, self.winner()) {
            (_, Some(winner)) => state.gives(winner),
            (Self::FirstApplicable, _) => state.applies(logic),
            _ => state.fails_permit,
        }
    }

    /// The combined decision.
    #[inline]
    pub fn finish<L: Logic>(self, logic: &mut L, state: Verdict<L::Bit>) -> Verdict<L::Bit> {
        match (self, self.winner()) {
            (Self::Overrides(effect), _) => state.overridden_by(logic, effect),
            (Self::Unless(effect), _) => {
                let wins = state.gives(effect);
                Verdict { permit: wins, deny: !wins, ..Verdict::not_applicable() }.seen_as(effect)
            }
            (_, Some(effect)) => state.overridden_by(logic, effect).untracked(logic),
            (Self::FirstApplicable, _) => {
                let decides = logic.or(state.permit, state.deny);
                let fails = logic.and(state.fails_permit, !decides);
                Verdict { permit: state.permit, deny: state.deny, ..Verdict::indeterminate(fails) }
            }
            (_, None) => state.untracked(logic),
        }
    }

    /// The last part of its identifier.
    pub fn name(self) -> &'static str {
        match (self, self.winner()) {
            (Self::Unless(Effect::Permit), _) => "deny-unless-permit",
            (Self::Unless(Effect::Deny), _) => "permit-unless-deny",
            (_, Some(Effect::Permit)) => "permit-overrides",
            (_, Some(Effect::Deny)) => "deny-overrides",
            (Self::FirstApplicable, _) => "first-applicable",
            _ => "only-one-applicable",
        }
    }

    /// Its identifier in an element of `level`.
    pub fn uri(self, level: Level) -> String {
        let version = if matches!(self, Self::Overrides(_) | Self::Unless(_)) { "3.0" } else { "1.0" };
        let combined = if level == Level::Policy { "rule" } else { "policy" };
        format!("urn:oasis:names:tc:xacml:{version}:{combined}-combining-algorithm:{}", self.name())
    }

    /// The algorithms that an element of `level` would use in `dialect`, each name once.
    pub fn choices(level: Level, dialect: Dialect) -> Vec<Self> {
        let overrides = match (dialect, level) {
            (Dialect::V3, _) => Self::Overrides,
            (_, Level::Policy) => Self::LegacyRuleOverrides,
            (_, Level::PolicySet) => Self::LegacyPolicyOverrides,
        };
        let mut choices = vec![overrides(Effect::Deny), overrides(Effect::Permit), Self::FirstApplicable];
        if level == Level::PolicySet {
            choices.push(Self::OnlyOneApplicable);
        }
        if dialect == Dialect::V3 {
            choices.extend([Self::Unless(Effect::Permit), Self::Unless(Effect::Deny)]);
        }
        choices
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
