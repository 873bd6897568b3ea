//! What the solver says about a goal.

use std::fmt;
use std::sync::Arc;

use crsr_xacml::Request;

/// Whether some request makes a goal true. `W` is the request, or its index in [`Settled::requests`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer<W = Request> {
    /// This request, which the domain admits, was evaluated and makes the goal true.
    Witness(W),
    /// Proved: no request that the domain admits does.
    Impossible,
    /// Neither a witness nor a proof was found.
    Undecided(Reason),
}

impl<W> Answer<W> {
    /// The witness, if there is one.
    pub fn witness(self) -> Option<W> {
        if let Self::Witness(witness) = self { Some(witness) } else { None }
    }

    /// The same answer with its witness in another form.
    pub fn map<T>(self, convert: impl FnOnce(W) -> T) -> Answer<T> {
        match self {
            Self::Witness(witness) => Answer::Witness(convert(witness)),
            Self::Impossible => Answer::Impossible,
            Self::Undecided(reason) => Answer::Undecided(reason),
        }
    }
}

/// Why a goal is undecided.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The search used up [`Settings::budget`](crate::Settings::budget).
    Budget,
    /// The answer hangs on this function, attribute or expression, which the solver cannot see through.
    Unknown(Arc<str>),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Budget => f.write_str("the solver's budget ran out"),
            Self::Unknown(what) => write!(f, "the solver cannot reason about {what}"),
        }
    }
}

/// The answers for many goals, with the requests that they share.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settled {
    /// Each is the witness of at least one goal.
    pub requests: Vec<Request>,
    /// For each goal, in the order given.
    pub answers: Vec<Answer<usize>>,
}

impl Settled {
    /// Whether some request makes at least one of the goals true.
    pub fn any(mut self) -> Answer {
        let rank = |answer: &Answer<usize>| match answer {
            Answer::Witness(_) => 0,
            Answer::Undecided(_) => 1,
            Answer::Impossible => 2,
        };
        let best = self.answers.into_iter().min_by_key(rank).unwrap_or(Answer::Impossible);
        best.map(|found| self.requests.swap_remove(found))
    }
}
