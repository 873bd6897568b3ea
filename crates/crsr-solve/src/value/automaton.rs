//! The search for a text that some patterns match and others do not.
//!
//! It walks the product of the patterns' automata, with one character for each class of
//! characters that no pattern tells apart. Having seen every state is the proof that there is none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;

use super::Search;
use super::alphabet::{Classes, PLAIN, SPACES, Set, note_sets};

/// The most states that one search visits.
const MAX_STATES: usize = 20_000;
/// The most memory for the states of one pattern.
const MAX_CACHE_BYTES: usize = 16 << 20;

/// What is done to the text before a pattern sees it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct View {
    lower: bool,
    trim: bool,
    prefix: String,
    suffix: String,
}

impl View {
    pub fn is_lowered(&self) -> bool {
        self.lower
    }

    /// Whether nothing is joined to the text.
    pub fn is_bare(&self) -> bool {
        self.prefix.is_empty() && self.suffix.is_empty()
    }

    pub fn lowered(self) -> Option<Self> {
        self.is_bare().then_some(Self { lower: true, ..self })
    }

    pub fn trimmed(self) -> Option<Self> {
        self.is_bare().then_some(Self { trim: true, ..self })
    }

    pub fn between(self, prefix: &str, suffix: &str) -> Self {
        Self { prefix: [prefix, &self.prefix].concat(), suffix: [&self.suffix, suffix].concat(), ..self }
    }
}

/// A Boolean combination of patterns.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Formula {
    /// The pattern with this index matches somewhere.
    Matches(usize),
    Not(Box<Formula>),
    All(Vec<Formula>),
}

impl Formula {
    pub fn negated_if(self, negate: bool) -> Self {
        if negate { Self::Not(Box::new(self)) } else { self }
    }

    /// The same formula over places in `used`, to which its patterns are added.
    fn renumbered(&self, used: &mut IndexSet<usize, FixedState>) -> Self {
        match self {
            Self::Matches(index) => Self::Matches(used.insert_full(*index).0),
            Self::Not(inner) => inner.renumbered(used).negated_if(true),
            Self::All(parts) => Self::All(parts.iter().map(|part| part.renumbered(used)).collect()),
        }
    }

    /// None if it hangs on a pattern that is still open.
    fn value(&self, matches: &[Option<bool>]) -> Option<bool> {
        match self {
            Self::Matches(index) => matches[*index],
            Self::Not(inner) => inner.value(matches).map(|value| !value),
            Self::All(parts) if parts.iter().any(|part| part.value(matches) == Some(false)) => Some(false),
            Self::All(parts) => {
                parts.iter().try_for_each(|part| part.value(matches).map(drop)).map(|()| true)
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    /// Whatever follows, it matches or it does not.
    Settled(bool),
    Open(LazyStateID),
}

/// One pattern's place in a text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Progress {
    /// After all of the text.
    running: State,
    /// After all that counts if the text ends here, which trailing space may not.
    kept: State,
    /// Whether leading space, if it is trimmed, is over.
    has_begun: bool,
}

struct Language {
    dfa: DFA,
    cache: Cache,
    view: View,
    /// The sets of characters that the pattern names.
    sets: HashSet<Set>,
}

/// Each method gives none if the automaton has outgrown its memory.
impl Language {
    fn feed(dfa: &DFA, cache: &mut Cache, state: State, text: &str) -> Option<State> {
        text.bytes().try_fold(state, |state, byte| {
            let State::Open(id) = state else { return Some(state) };
            let next = dfa.next_state(cache, id, byte).ok()?;
            Some(if next.is_match() || next.is_dead() {
                State::Settled(next.is_match())
            } else {
                State::Open(next)
            })
        })
    }

    fn start(&mut self) -> Option<Progress> {
        let id = self.dfa.start_state(&mut self.cache, &start::Config::new()).ok()?;
        let state = Self::feed(&self.dfa, &mut self.cache, State::Open(id), &self.view.prefix)?;
        Some(Progress { running: state, kept: state, has_begun: !self.view.trim })
    }

    fn step(&mut self, from: Progress, letter: char) -> Option<Progress> {
        let is_trimmed = self.view.trim && SPACES.contains(&letter);
        if is_trimmed && !from.has_begun {
            return Some(from);
        }
        let mut feed = |state, letter: char| {
            Self::feed(&self.dfa, &mut self.cache, state, letter.encode_utf8(&mut [0; 4]))
        };
        let running = match self.view.lower {
            true => letter.to_lowercase().try_fold(from.running, feed)?,
            false => feed(from.running, letter)?,
        };
        Some(Progress { running, kept: if is_trimmed { from.kept } else { running }, has_begun: true })
    }

    fn matches_at_end(&mut self, progress: Progress) -> Option<bool> {
        match Self::feed(&self.dfa, &mut self.cache, progress.kept, &self.view.suffix)? {
            State::Settled(matches) => Some(matches),
            State::Open(id) => Some(self.dfa.next_eoi_state(&mut self.cache, id).ok()?.is_match()),
        }
    }
}

impl Language {
    /// None if the pattern is too large.
    fn new(pattern: &str, view: View) -> Option<Self> {
        let hir = regex_syntax::parse(pattern).ok()?;
        let config =
            thompson::Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(MAX_CACHE_BYTES));
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&hir).ok()?;
        // Clearing the cache would void the states in hand, so it is an error.
        let config = DFA::config().cache_capacity(MAX_CACHE_BYTES).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let mut sets = HashSet::default();
        note_sets(&hir, &mut sets)?;
        Some(Self { cache: dfa.create_cache(), dfa, view, sets })
    }
}

/// Patterns, each with its view of a text, and what has been found out about them.
#[derive(Default)]
pub(crate) struct Languages {
    numbers: HashMap<(String, View), Option<usize>>,
    languages: Vec<Language>,
    results: HashMap<Vec<Formula>, Search<String>>,
}

impl Languages {
    /// That a pattern, in the syntax of `regex-syntax`, matches; none if it is too large.
    pub(super) fn add(&mut self, pattern: &str, view: View) -> Option<Formula> {
        let number = self.numbers.entry((pattern.to_owned(), view)).or_insert_with_key(|(pattern, view)| {
            self.languages.push(Language::new(pattern, view.clone())?);
            Some(self.languages.len() - 1)
        });
        number.map(Formula::Matches)
    }

    /// A short text of which all of `required` is true, in plain characters if there is one.
    pub(super) fn shortest(&mut self, required: &[Formula]) -> Search<String> {
        if let Some(known) = self.results.get(required) {
            return known.clone();
        }
        let mut used = IndexSet::default();
        let renumbered = required.iter().map(|formula| formula.renumbered(&mut used)).collect();
        let result =
            Product { languages: &mut self.languages, used, required: renumbered, matches: Vec::new() }
                .shortest();
        self.results.insert(required.to_vec(), result.clone());
        result
    }
}

/// Some patterns that read one text together.
struct Product<'a> {
    languages: &'a mut [Language],
    used: IndexSet<usize, FixedState>,
    required: Vec<Formula>,
    /// Working space: for each pattern in use, whether it matches.
    matches: Vec<Option<bool>>,
}

impl Product<'_> {
    fn shortest(&mut self) -> Search<String> {
        let used = self.used.iter().map(|&at| &self.languages[at]);
        let classes =
            Classes::new(used.clone().flat_map(|one| &one.sets), used.clone().any(|one| one.view.lower));
        let plain = classes.one_of_each(PLAIN.chars());
        if let Some(Some(text)) = self.walk(&plain) {
            return Search::Found(text);
        }
        match self.walk(&classes.one_of_each(classes.candidates())) {
            Some(Some(text)) => Search::Found(text),
            Some(None) => Search::Empty.proving_if(classes.is_exact()),
            None => Search::Unknown,
        }
    }

    /// The states nearest to meeting the requirements go first. None if there are too many.
    fn walk(&mut self, alphabet: &[char]) -> Option<Option<String>> {
        let mut next: Vec<Progress> =
            self.used.iter().map(|&at| self.languages[at].start()).collect::<Option<_>>()?;
        let fallback = self.accepts(&next)?.then(String::new);
        // Each state, with the one before it and the character between them.
        let mut seen = IndexMap::<_, _, FixedState>::from_iter([(next.clone(), (0, ' '))]);
        let mut queue = BinaryHeap::from([Reverse((0, 0))]);
        // Most letters end a pattern that is mostly literal text, and the others are then not worth a step.
        let narrowest = self.required.iter().rev().find_map(|formula| match formula {
            Formula::Matches(place) => Some(*place),
            _ => None,
        });
        while let Some(Reverse((_, at))) = queue.pop() {
            for &letter in alphabet {
                let from = seen.get_index(at)?.0;
                if let Some(place) = narrowest
                    && self.languages[self.used[place]].step(from[place], letter)?.kept
                        == State::Settled(false)
                {
                    continue;
                }
                for (place, from) in from.iter().enumerate() {
                    next[place] = self.languages[self.used[place]].step(*from, letter)?;
                }
                let Some(open) = self.still_open(&next).filter(|_| at == 0 || !seen.contains_key(&next))
                else {
                    continue;
                };
                if self.accepts(&next)? {
                    let path =
                        std::iter::successors(Some((at, letter)), |&(at, _)| (at > 0).then(|| seen[at]));
                    return Some(Some(
                        path.map(|(_, letter)| letter).collect::<Vec<_>>().into_iter().rev().collect(),
                    ));
                }
                if !seen.contains_key(&next) {
                    queue.push(Reverse((open, seen.insert_full(next.clone(), (at, letter)).0)));
                }
            }
            (seen.len() < MAX_STATES).then_some(())?;
        }
        Some(fallback)
    }

    fn accepts(&mut self, state: &[Progress]) -> Option<bool> {
        self.matches.clear();
        for (&at, progress) in self.used.iter().zip(state) {
            self.matches.push(Some(self.languages[at].matches_at_end(*progress)?));
        }
        Some(self.required.iter().all(|formula| formula.value(&self.matches) == Some(true)))
    }

    /// How many requirements are yet to be settled; none if one can no longer be true.
    fn still_open(&mut self, state: &[Progress]) -> Option<usize> {
        self.matches.clear();
        self.matches.extend(state.iter().map(|progress| match progress.kept {
            State::Settled(matches) => Some(matches),
            State::Open(_) => None,
        }));
        self.required.iter().try_fold(0, |open, formula| match formula.value(&self.matches) {
            Some(holds) => holds.then_some(open),
            None => Some(open + 1),
        })
    }
}
