//! The few characters that stand for all of Unicode, as far as some patterns can tell.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex_syntax::hir::{Class, Hir, HirKind};

/// The characters that people type, the most natural first.
pub(super) const PLAIN: &str =
    "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_./:@,;=+!?#$%&()*<>[]^`{|}~'\"\\ ";
pub(super) const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

/// Characters, as sorted ranges.
pub(super) type Set = Vec<(char, char)>;

/// Adds the sets that a pattern names; none if it speaks of bytes.
pub(super) fn note_sets(hir: &Hir, sets: &mut HashSet<Set>) -> Option<()> {
    let class = match hir.kind() {
        HirKind::Literal(literal) => {
            sets.extend(str::from_utf8(&literal.0).ok()?.chars().map(|letter| vec![(letter, letter)]));
            return Some(());
        }
        HirKind::Class(Class::Unicode(class)) => class.clone(),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class()?,
        other => return other.subs().iter().try_for_each(|part| note_sets(part, sets)),
    };
    sets.insert(class.iter().map(|range| (range.start(), range.end())).collect());
    Some(())
}

fn changes_when_lowered(letter: &char) -> bool {
    letter.to_lowercase().ne([*letter])
}

/// The characters, sorted into classes that no set tells apart.
pub(super) struct Classes {
    /// The first code point of each run of characters that are alike, with their class.
    runs: Vec<(u32, usize)>,
    /// Whether a character's lower case matters too.
    lower: bool,
}

impl Classes {
    pub fn new<'a>(sets: impl Iterator<Item = &'a Set>, lower: bool) -> Self {
        let spaces = SPACES.map(|space| vec![(space, space)]);
        let mut all: HashSet<&Set> = spaces.iter().collect();
        sets.for_each(|set| _ = all.insert(set));
        let sets: Vec<_> = all.into_iter().collect();
        let ends =
            sets.iter().copied().flatten().flat_map(|&(first, last)| [first.into(), u32::from(last) + 1]);
        let mut starts: Vec<u32> = ends.chain([0]).collect();
        starts.sort_unstable();
        starts.dedup();
        let mut numbers = HashMap::default();
        let class = |start: u32| {
            let holds = |set: &&Set| {
                let range = set.get(set.partition_point(|(_, last)| u32::from(*last) < start));
                range.is_some_and(|(first, _)| u32::from(*first) <= start)
            };
            let next = numbers.len();
            (start, *numbers.entry(sets.iter().map(holds).collect::<Vec<_>>()).or_insert(next))
        };
        Self { runs: starts.into_iter().map(class).collect(), lower }
    }

    /// Whether lower-casing letter by letter is right. A capital sigma's depends on its neighbours.
    pub fn is_exact(&self) -> bool {
        !self.lower || self.of('σ') == self.of('ς')
    }

    fn of(&self, letter: char) -> usize {
        self.runs[self.runs.partition_point(|(start, _)| *start <= letter.into()) - 1].1
    }

    /// Characters among which is one of each kind, with those that XML cannot hold last.
    pub fn candidates(&self) -> impl Iterator<Item = char> {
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

    pub fn one_of_each(&self, letters: impl Iterator<Item = char>) -> Vec<char> {
        let mut seen = HashSet::default();
        let kind = |letter: char| -> smallvec::SmallVec<usize, 4> {
            std::iter::once(letter)
                .chain(letter.to_lowercase().filter(|_| self.lower))
                .map(|one| self.of(one))
                .collect()
        };
        letters.filter(|&letter| seen.insert(kind(letter))).collect()
    }
}
