//! The search for a text that some patterns match and others do not.
//!
//! It walks the product of the patterns' automata, with one character for each class of
//! characters that no pattern tells apart. Having seen every state is the proof that there is none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Search;

/// The most states that one search visits.
const MAX_STATES: usize = 20_000;
/// The most memory for the states of one pattern.
const MAX_CACHE_BYTES: usize = 16 << 20;
/// The characters that people type, the most natural first.
const PLAIN: &str =
    "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_./:@,;=+!?#$%&()*<>[]^`{|}~'\"\\ ";
const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

/// What is done to the text before a pattern sees it.
#[derive(Clone, Default)]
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

/// Some patterns, each with its view of one text.
#[derive(Default)]
pub(super) struct Languages {
    languages: Vec<Language>,
    /// The sets of characters that the patterns name, each as sorted ranges.
    sets: HashSet<Vec<(char, char)>>,
}

impl Languages {
    /// Adds a pattern in the syntax of `regex-syntax`; none if it is too large.
    pub fn add(&mut self, pattern: &str, view: View) -> Option<Formula> {
        let hir = regex_syntax::parse(pattern).ok()?;
        let config =
            thompson::Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(MAX_CACHE_BYTES));
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&hir).ok()?;
        // Clearing the cache would void the states in hand, so it is an error.
        let config = DFA::config().cache_capacity(MAX_CACHE_BYTES).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        self.note_sets(&hir)?;
        self.languages.push(Language { cache: dfa.create_cache(), dfa, view });
        Some(Formula::Matches(self.languages.len() - 1))
    }

    fn note_sets(&mut self, hir: &Hir) -> Option<()> {
        let class = match hir.kind() {
            HirKind::Literal(literal) => {
                self.sets
                    .extend(str::from_utf8(&literal.0).ok()?.chars().map(|letter| vec![(letter, letter)]));
                return Some(());
            }
            HirKind::Class(Class::Unicode(class)) => class.clone(),
            HirKind::Class(Class::Bytes(class)) => class.to_unicode_class()?,
            other => return other.subs().iter().try_for_each(|part| self.note_sets(part)),
        };
        self.sets.insert(class.iter().map(|range| (range.start(), range.end())).collect());
        Some(())
    }

    /// A short text of which all of `required` is true, in plain characters if there is one.
    pub fn shortest(&mut self, required: &[Formula]) -> Search<String> {
        let classes = Classes::new(&self.sets, self.languages.iter().any(|language| language.view.lower));
        let plain = classes.one_of_each(PLAIN.chars());
        if let Some(Some(text)) = self.walk(required, &plain) {
            return Search::Found(text);
        }
        // A capital sigma has two lower cases, and which it gets depends on its neighbours.
        let is_exact = !classes.lower || classes.of('σ') == classes.of('ς');
        match self.walk(required, &classes.one_of_each(classes.candidates())) {
            Some(Some(text)) => Search::Found(text),
            Some(None) => Search::Empty.proving_if(is_exact),
            None => Search::Unknown,
        }
    }

    /// The states nearest to meeting `required` go first. None if there are too many.
    fn walk(&mut self, required: &[Formula], alphabet: &[char]) -> Option<Option<String>> {
        let start: Vec<Progress> = self.languages.iter_mut().map(Language::start).collect::<Option<_>>()?;
        let fallback = self.accepts(required, &start)?.then(String::new);
        let mut seen = IndexMap::<_, _, FixedState>::from_iter([(start, String::new())]);
        let mut queue = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((_, at))) = queue.pop() {
            for &letter in alphabet {
                let (from, text) = seen.get_index(at)?;
                let steps =
                    self.languages.iter_mut().zip(from).map(|(language, from)| language.step(*from, letter));
                let next: Vec<Progress> = steps.collect::<Option<_>>()?;
                if at > 0 && seen.contains_key(&next) {
                    continue;
                }
                let text = format!("{text}{letter}");
                if self.accepts(required, &next)? {
                    return Some(Some(text));
                }
                if let Some(open) = still_open(required, &next).filter(|_| !seen.contains_key(&next)) {
                    queue.push(Reverse((open, seen.insert_full(next, text).0)));
                }
            }
            (seen.len() < MAX_STATES).then_some(())?;
        }
        Some(fallback)
    }

    fn accepts(&mut self, required: &[Formula], state: &[Progress]) -> Option<bool> {
        let ends =
            self.languages.iter_mut().zip(state).map(|(language, at)| language.matches_at_end(*at).map(Some));
        let ends: Vec<_> = ends.collect::<Option<_>>()?;
        Some(required.iter().all(|formula| formula.value(&ends) == Some(true)))
    }
}

/// How many of `required` are yet to be settled; none if one can no longer be true.
fn still_open(required: &[Formula], state: &[Progress]) -> Option<usize> {
    let settled = |progress: &Progress| match progress.kept {
        State::Settled(matches) => Some(matches),
        State::Open(_) => None,
    };
    let matches: Vec<_> = state.iter().map(settled).collect();
    required.iter().try_fold(0, |open, formula| match formula.value(&matches) {
        Some(holds) => holds.then_some(open),
        None => Some(open + 1),
    })
}

fn changes_when_lowered(letter: &char) -> bool {
    letter.to_lowercase().ne([*letter])
}

/// The characters, sorted into classes that no set tells apart.
struct Classes {
    /// The first code point of each run of characters that are alike, with their class.
    runs: Vec<(u32, usize)>,
    /// Whether a character's lower case matters too.
    lower: bool,
}

impl Classes {
    fn new(sets: &HashSet<Vec<(char, char)>>, lower: bool) -> Self {
        let spaces = SPACES.map(|space| vec![(space, space)]);
        let sets: Vec<_> = sets.iter().chain(&spaces).collect();
        let ends =
            sets.iter().copied().flatten().flat_map(|&(first, last)| [first.into(), u32::from(last) + 1]);
        let mut starts: Vec<u32> = ends.chain([0]).collect();
        starts.sort_unstable();
        starts.dedup();
        let mut numbers = HashMap::default();
        let class = |start: u32| {
            let holds = |set: &&Vec<(char, char)>| {
                let range = set.get(set.partition_point(|(_, last)| u32::from(*last) < start));
                range.is_some_and(|(first, _)| u32::from(*first) <= start)
            };
            let next = numbers.len();
            (start, *numbers.entry(sets.iter().map(holds).collect::<Vec<_>>()).or_insert(next))
        };
        Self { runs: starts.into_iter().map(class).collect(), lower }
    }

    fn of(&self, letter: char) -> usize {
        self.runs[self.runs.partition_point(|(start, _)| *start <= letter.into()) - 1].1
    }

    /// Characters among which is one of each kind, with those that XML cannot hold last.
    fn candidates(&self) -> impl Iterator<Item = char> {
        /// No later character has a case.
        const LAST_CASED: char = '\u{1FFFF}';
        static CASED: LazyLock<Vec<char>> =
            LazyLock::new(|| ('A'..=LAST_CASED).filter(changes_when_lowered).collect());
        let ends = self.runs.iter().skip(1).map(|(start, _)| *start).chain([u32::from(char::MAX) + 1]);
        let firsts = self.runs.iter().zip(ends).filter_map(|(&(start, _), end)| {
            (start..end)
                .filter_map(char::from_u32)
                .find(|letter| !self.lower || !changes_when_lowered(letter))
        });
        let mut firsts: Vec<char> = firsts.collect();
        firsts.sort_by_key(|letter| letter.is_control());
        let cased = self.lower.then(|| CASED.iter().copied()).into_iter().flatten();
        PLAIN.chars().chain(SPACES).chain(['é']).chain(cased).chain(firsts)
    }

    fn one_of_each(&self, letters: impl Iterator<Item = char>) -> Vec<char> {
        let mut seen = HashSet::default();
        let kind = |letter: char| -> smallvec::SmallVec<[usize; 4]> {
            std::iter::once(letter)
                .chain(letter.to_lowercase().filter(|_| self.lower))
                .map(|one| self.of(one))
                .collect()
        };
        letters.filter(|&letter| seen.insert(kind(letter))).collect()
    }
}
