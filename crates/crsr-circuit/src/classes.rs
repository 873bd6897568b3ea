//! Which obligations and advice can return the same, and where they do.

use std::sync::Arc;

use crsr_xacml::Span;
use crsr_xacml::eval::{Context, Evaluated};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Assignment, Directive, DirectiveKind, Effect, Expr};
use crsr_xacml::response::Returned;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::gates::{Circuit, Lit};
use crate::opening::{Openings, literal};

/// An obligation or advice expression, apart from where it stands and the effect that it goes with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DirectiveClass {
    /// Which of the two it is.
    pub kind: DirectiveKind,
    /// Its id.
    pub id: Arc<str>,
    /// What it carries.
    pub assignments: Arc<[Assignment]>,
}

impl DirectiveClass {
    fn of(directive: &Directive) -> Self {
        Self { kind: directive.kind, id: directive.id.clone(), assignments: directive.assignments.clone() }
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.assignments.iter().map(|assignment| &assignment.expr)
    }

    /// What it returns for a request.
    pub fn evaluate(&self, context: &Context<'_>) -> Evaluated<Returned> {
        let Self { kind, id, assignments } = self.clone();
        context.directive(&Directive { kind, id, effect: Effect::Permit, assignments, span: Span::NONE })
    }
}

/// A class, with its bucket: the classes that have the same [opening](crate::opening).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId {
    pub bucket: u32,
    /// Its index among all classes, in the order in which they were met.
    pub place: u32,
}

/// Where each class is returned, sorted by class.
pub(crate) type Members = Vec<(ClassId, Lit)>;

/// Sorts `members`, and makes one entry of those with one key.
pub(crate) fn gather<K: Copy + Ord>(circuit: &mut Circuit, mut members: Vec<(K, Lit)>) -> Vec<(K, Lit)> {
    members.retain(|(_, returned)| *returned != Lit::FALSE);
    members.sort_by_key(|(class, _)| *class);
    members.dedup_by(|(class, returned), (kept, any)| {
        if class == kept {
            *any = circuit.or(*any, *returned);
        }
        class == kept
    });
    members
}

/// Where there is any of `members`.
pub(crate) fn any_of<K>(circuit: &mut Circuit, members: &[(K, Lit)]) -> Lit {
    circuit.any(&members.iter().map(|&(_, wire)| wire).collect_vec())
}

/// The wire of `key` among what [`gather`] gave.
pub(crate) fn wire_of<K: Copy + Ord>(sorted: &[(K, Lit)], key: K) -> Lit {
    sorted.binary_search_by_key(&key, |&(key, _)| key).map_or(Lit::FALSE, |at| sorted[at].1)
}

/// What is compared of obligations and advice.
#[derive(Clone, Copy)]
pub(crate) struct Focus<'a> {
    pub kinds: &'a [DirectiveKind],
    /// Whether their assignments count, or only their ids.
    pub has_values: bool,
}

impl Focus<'_> {
    pub const ALL: Self =
        Self { kinds: &[DirectiveKind::Obligation, DirectiveKind::Advice], has_values: true };
    pub const NONE: Self = Self { kinds: &[], has_values: false };
}

/// Sorts directives into classes and buckets.
///
/// Two classes are *rivals* if the opening of one starts with that of the other. No others return the same.
pub(crate) struct Classes<'a> {
    focus: Focus<'a>,
    openings: Openings,
    classes: IndexMap<DirectiveClass, u32, FixedState>,
    buckets: IndexSet<Vec<u8>, FixedState>,
    /// For each bucket, the buckets of its rivals: those whose openings are shorter, itself, and the longer.
    rivals: Vec<Vec<u32>>,
    /// The answers of `same`, which every mutant asks for again.
    sameness: HashMap<[ClassId; 2], Lit>,
}

impl<'a> Classes<'a> {
    /// Prepares for these directives, and for what edits to variables make of them.
    pub fn new<'d>(directives: impl Iterator<Item = &'d Directive> + Clone, focus: Focus<'a>) -> Self {
        let directives = directives.filter(|directive| focus.kinds.contains(&directive.kind));
        let (classes, buckets, rivals, sameness) = Default::default();
        let mut new =
            Self { focus, openings: Openings::new(directives.clone()), classes, buckets, rivals, sameness };
        directives.for_each(|directive| _ = new.id(directive));
        new.rivals.resize(new.buckets.len(), Vec::new());
        let mut shorter: Vec<(&Vec<u8>, u32)> = Vec::new();
        for (opening, bucket) in new.buckets.iter().zip(0..).sorted_unstable() {
            shorter.retain(|(start, _)| opening.starts_with(start));
            shorter.iter().for_each(|&(_, other)| new.rivals[other as usize].push(bucket));
            shorter.push((opening, bucket));
            new.rivals[bucket as usize].extend(shorter.iter().map(|&(_, other)| other));
        }
        new
    }

    /// The class of a directive; none if its kind is not compared.
    pub fn id(&mut self, directive: &Directive) -> Option<ClassId> {
        let mut class = self.focus.kinds.contains(&directive.kind).then(|| DirectiveClass::of(directive))?;
        if !self.focus.has_values {
            class.assignments = Arc::default();
        }
        let entry = self.classes.entry(class);
        let place = entry.index() as u32;
        let bucket = |class: &_| self.buckets.insert_full(self.openings.of(class)).0 as u32;
        Some(ClassId { bucket: *entry.or_insert_with_key(bucket), place })
    }

    pub fn ids(&self) -> impl Iterator<Item = ClassId> {
        self.classes.values().zip(0..).map(|(&bucket, place)| ClassId { bucket, place })
    }

    pub fn get(&self, id: ClassId) -> &DirectiveClass {
        self.classes.get_index(id.place as usize).expect("an id is of a class").0
    }

    /// Whether `id` has rivals whose openings are longer.
    pub fn has_narrower(&self, id: ClassId) -> bool {
        self.rivals[id.bucket as usize].last() != Some(&id.bucket)
    }

    /// Where two rivals, each of which evaluates, return the same.
    fn same(&mut self, circuit: &mut Circuit, a: ClassId, b: ClassId) -> Lit {
        if a == b {
            return Lit::TRUE;
        }
        let pair = [a.min(b), a.max(b)];
        if let Some(&known) = self.sameness.get(&pair) {
            return known;
        }
        let [a, b] = pair.map(|id| self.get(id));
        let same = if a.expressions().chain(b.expressions()).all(|expr| literal(expr).is_some()) {
            let (request, environment) = Default::default();
            let context = Context::new(&request, &environment);
            (a.evaluate(&context) == b.evaluate(&context)).into()
        } else {
            circuit.same_directive(a, b)
        };
        self.sameness.insert(pair, same);
        same
    }

    /// Each rival of `id` among `members`, with where it is one and returns the same as `id`.
    pub fn alike(&mut self, circuit: &mut Circuit, id: ClassId, members: &Members) -> Members {
        let within = |&bucket: &u32| {
            let later = members[members.partition_point(|(other, _)| other.bucket < bucket)..].iter();
            later.take_while(move |(other, _)| other.bucket == bucket).copied()
        };
        let mut alike: Members =
            self.rivals.get(id.bucket as usize).into_iter().flatten().flat_map(within).collect();
        for (other, wire) in &mut alike {
            let same = self.same(circuit, id, *other);
            *wire = circuit.and(*wire, same);
        }
        alike
    }

    /// Where one of `members` returns the same as `id`.
    pub fn is_among(&mut self, circuit: &mut Circuit, id: ClassId, members: &Members) -> Lit {
        let alike = self.alike(circuit, id, members);
        any_of(circuit, &alike)
    }

    /// For each class, where one set has it and the other has nothing like it.
    pub fn unmatched(&mut self, circuit: &mut Circuit, a: &Members, b: &Members) -> Members {
        let mut unmatched = Vec::new();
        for (these, those) in [(a, b), (b, a)] {
            for &(id, is_returned) in these {
                let is_matched = self.is_among(circuit, id, those);
                unmatched.push((id, circuit.and(is_returned, !is_matched)));
            }
        }
        gather(circuit, unmatched)
    }
}
