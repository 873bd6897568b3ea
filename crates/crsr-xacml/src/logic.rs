//! Three-valued logic, written once over any Boolean algebra.
//!
//! The PDP runs it on `bool` ([`Scalar`]). A circuit builder runs it on wires, and so gets the same
//! meaning for a block of requests and for a formula.

use std::fmt::Debug;
use std::ops::Not;

/// A Boolean algebra.
pub trait Logic {
    /// One truth value, or something that stands for one.
    type Bit: Copy + Eq + Debug + Not<Output = Self::Bit> + From<bool>;

    /// `then` where `condition` holds, else `otherwise`.
    fn select(&mut self, condition: Self::Bit, then: Self::Bit, otherwise: Self::Bit) -> Self::Bit;

    /// Conjunction.
    #[inline]
    fn and(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit {
        self.select(a, b, false.into())
    }

    /// Disjunction.
    #[inline]
    fn or(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit {
        !self.and(!a, !b)
    }

    /// Whether the two differ.
    #[inline]
    fn xor(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit {
        self.select(a, !b, b)
    }
}

/// The algebra of one request.
#[derive(Clone, Copy, Debug)]
pub struct Scalar;

impl Logic for Scalar {
    type Bit = bool;

    #[inline]
    fn select(&mut self, condition: bool, then: bool, otherwise: bool) -> bool {
        (condition & then) | (!condition & otherwise)
    }
}

/// True, false or Indeterminate, as bounds: `surely` implies `maybe`, and between them is an error.
///
/// In this form `and` and `or` are one gate a plane, and the planes are the same wire where
/// nothing can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Truth<B> {
    /// It is true.
    pub surely: B,
    /// It is true or Indeterminate.
    pub maybe: B,
}

/// What a connective does with an operand that is Indeterminate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OnError {
    /// Another operand that settles the result hides it: XACML 3.0, and AllOf and AnyOf always.
    Masked,
    /// It wins unless an earlier operand settled the result: `and`, `or` and `n-of` before 3.0.
    InOrder,
    /// It always wins: the sections of a target before 3.0.
    Wins,
}

impl<B: Copy + Not<Output = B> + From<bool>> Truth<B> {
    /// A value that cannot be Indeterminate.
    pub fn certain(bit: B) -> Self {
        Self { surely: bit, maybe: bit }
    }

    /// True or false.
    pub fn constant(value: bool) -> Self {
        Self::certain(value.into())
    }

    /// Indeterminate.
    pub fn error() -> Self {
        Self { surely: false.into(), maybe: true.into() }
    }

    /// Where it is Indeterminate.
    #[inline]
    pub fn fails<L: Logic<Bit = B>>(self, logic: &mut L) -> B {
        logic.and(self.maybe, !self.surely)
    }

    /// Indeterminate where `fails`, else itself.
    pub fn unless<L: Logic<Bit = B>>(self, logic: &mut L, fails: B) -> Self {
        Self { surely: logic.and(self.surely, !fails), maybe: logic.or(self.maybe, fails) }
    }

    /// Conjunction. It is associative under each rule, with true as its identity.
    #[inline]
    pub fn and<L: Logic<Bit = B>>(self, logic: &mut L, next: Self, on_error: OnError) -> Self {
        let surely = logic.and(self.surely, next.surely);
        let maybe = match on_error {
            OnError::Masked => logic.and(self.maybe, next.maybe),
            OnError::InOrder => logic.select(self.surely, next.maybe, self.maybe),
            OnError::Wins => {
                let (first, second) = (self.fails(logic), next.fails(logic));
                let fails = logic.or(first, second);
                logic.or(surely, fails)
            }
        };
        Self { surely, maybe }
    }

    /// Disjunction.
    #[inline]
    pub fn or<L: Logic<Bit = B>>(self, logic: &mut L, next: Self, on_error: OnError) -> Self {
        !(!self).and(logic, !next, on_error)
    }

    /// `n-of`: whether at least `needed` operands are true. Needing more than there are is an error.
    pub fn at_least<L: Logic<Bit = B>>(
        logic: &mut L,
        needed: usize,
        operands: &[Self],
        on_error: OnError,
    ) -> Self {
        if needed > operands.len() {
            return Self::error();
        }
        // `wanting[k]` is the result if k more are needed from the operands already passed, which are the last ones.
        let mut wanting: Vec<Self> = (0..=needed).map(|k| Self::constant(k == 0)).collect();
        for (passed, operand) in operands.iter().rev().enumerate() {
            for k in (1..=needed.min(passed + 1)).rev() {
                let (counted, skipped) = (wanting[k - 1], wanting[k]);
                let bounds = Self {
                    surely: logic.select(operand.surely, counted.surely, skipped.surely),
                    maybe: logic.select(operand.maybe, counted.maybe, skipped.maybe),
                };
                let fails = if on_error == OnError::Masked { false.into() } else { operand.fails(logic) };
                wanting[k] = bounds.unless(logic, fails);
            }
        }
        wanting[needed]
    }
}

impl<B: Not<Output = B>> Not for Truth<B> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self { surely: !self.maybe, maybe: !self.surely }
    }
}
