//! Whether two sets of obligations and advice are the same.

use std::sync::Arc;

use crsr_xacml::Span;
use crsr_xacml::eval::{Context, Evaluated};
use crsr_xacml::logic::Logic;
use crsr_xacml::model::{Assignment, Directive, DirectiveKind, Effect, Expr, ExprKind};
use crsr_xacml::response::Returned;
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use itertools::Itertools;

use crate::gates::{Circuit, Lit};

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

/// A class, with the bucket of all the classes that might return the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId {
    pub bucket: u32,
    class: u32,
}

/// It sorts after every real class.
const PROBE: ClassId = ClassId { bucket: u32::MAX, class: u32::MAX };

/// Where each class is returned, sorted by class.
pub(crate) type Members = Vec<(ClassId, Lit)>;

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
}

/// Sorts directives into classes and buckets.
///
/// Two in different buckets never return the same: they differ in kind, id or a written constant.
#[derive(Default)]
pub(crate) struct Classes {
    /// The assignments whose value, in some directive of this kind and id, is not a written constant.
    computed: HashSet<(DirectiveKind, Arc<str>, Arc<str>)>,
    classes: IndexSet<DirectiveClass, FixedState>,
    buckets: HashMap<(DirectiveKind, Arc<str>, Vec<String>), u32>,
    ids: Vec<ClassId>,
    ignored: Vec<DirectiveKind>,
    ignores_values: bool,
    /// The answers of `same`, which every mutant asks for again.
    sameness: HashMap<[ClassId; 2], Lit>,
}

fn is_literal(assignment: &Assignment) -> bool {
    matches!(assignment.expr.kind, ExprKind::Value(_))
}

impl Classes {
    /// Prepares for these directives, and for what edits to variables make of them.
    pub fn new<'a>(directives: impl Iterator<Item = &'a Directive>) -> Self {
        let computed = directives.flat_map(|directive| {
            let computed = directive.assignments.iter().filter(|assignment| !is_literal(assignment));
            computed.map(|assignment| (directive.kind, directive.id.clone(), assignment.id.clone()))
        });
        Self { computed: computed.collect(), ..Self::default() }
    }

    pub fn within(self, focus: Focus<'_>) -> Self {
        let ignored = Focus::ALL.kinds.iter().filter(|kind| !focus.kinds.contains(kind));
        Self { ignored: ignored.copied().collect(), ignores_values: !focus.has_values, ..self }
    }

    pub fn counts(&self, directive: &Directive) -> bool {
        !self.ignored.contains(&directive.kind)
    }

    pub fn id(&mut self, directive: &Directive) -> ClassId {
        let mut class = DirectiveClass::of(directive);
        if self.ignores_values {
            class.assignments = Arc::default();
        }
        let (class, is_new) = self.classes.insert_full(class);
        if is_new {
            let DirectiveClass { kind, id, assignments } = &self.classes[class];
            let fixed =
                assignments.iter().filter(|a| !self.computed.contains(&(*kind, id.clone(), a.id.clone())));
            let spelt = |a: &Assignment| format!("{:?}", (&a.id, &a.category, &a.issuer, a.expr.constant()));
            let mut constants: Vec<String> = fixed.map(spelt).collect();
            constants.sort();
            let next = self.buckets.len() as u32;
            let bucket = *self.buckets.entry((*kind, id.clone(), constants)).or_insert(next);
            self.ids.push(ClassId { bucket, class: class as u32 });
        }
        self.ids[class]
    }

    /// Where two classes, each of which evaluates, return the same.
    pub fn same(&mut self, circuit: &mut Circuit, a: ClassId, b: ClassId) -> Lit {
        if a == b || a.bucket != b.bucket {
            return (a == b).into();
        }
        let pair = [a.min(b), a.max(b)];
        *self.sameness.entry(pair).or_insert_with(|| {
            let [a, b] = pair.map(|id| &self.classes[id.class as usize]);
            if !a.assignments.iter().chain(b.assignments.iter()).all(is_literal) {
                return circuit.same_directive(a, b);
            }
            let (request, environment) = Default::default();
            let context = Context::new(&request, &environment);
            (a.evaluate(&context) == b.evaluate(&context)).into()
        })
    }

    /// Where the two sets differ.
    pub fn differ(&mut self, circuit: &mut Circuit, a: &Members, b: &Members) -> Lit {
        let mut differs = Lit::FALSE;
        for (these, those, is_first) in [(a, b, true), (b, a, false)] {
            for alike in these.chunk_by(|(one, _), (next, _)| one.bucket == next.bucket) {
                let bucket = alike[0].0.bucket;
                let later = &those[those.partition_point(|(other, _)| other.bucket < bucket)..];
                let rivals = &later[..later.partition_point(|(other, _)| other.bucket == bucket)];
                if let ([(class, here)], [(other, there)]) = (alike, rivals)
                    && class == other
                {
                    // One exclusive or serves both directions.
                    if is_first {
                        let unmatched = circuit.xor(*here, *there);
                        differs = circuit.or(differs, unmatched);
                    }
                    continue;
                }
                for &(class, mut unmatched) in alike {
                    for &(other, also_returned) in rivals {
                        let same = self.same(circuit, class, other);
                        let matched = circuit.and(also_returned, same);
                        unmatched = circuit.and(unmatched, !matched);
                    }
                    differs = circuit.or(differs, unmatched);
                }
            }
        }
        differs
    }
}

/// Sorts `members`, and makes one entry of those of one class.
pub(crate) fn gather(circuit: &mut Circuit, mut members: Members) -> Members {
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

/// The directives that part of a mutant passes up with one effect, set against the unedited policy's.
///
/// A directive alone in its bucket is returned or not from one place, so all of those are summed up
/// in two wires, however many they are. Only the others are followed one by one.
#[derive(Clone, Debug)]
pub(crate) struct Returns {
    /// A lone directive of this part is returned by one policy only, if this part reaches the response.
    pub changed_if_passed: Lit,
    /// The same if it does not, which is where the unedited policy returns one.
    pub changed_if_dropped: Lit,
    pub others: Members,
}

impl Returns {
    pub const NONE: Self =
        Self { changed_if_passed: Lit::FALSE, changed_if_dropped: Lit::FALSE, others: Vec::new() };

    pub fn is_none(&self) -> bool {
        self.changed_if_passed == Lit::FALSE
            && self.changed_if_dropped == Lit::FALSE
            && self.others.is_empty()
    }

    /// If `is_there`, a directive of no class, which shows where the returns of a part would get through.
    pub fn probe(is_there: bool) -> Self {
        Self { others: Vec::from_iter(is_there.then_some((PROBE, Lit::TRUE))), ..Self::NONE }
    }

    /// Puts `own` in the place of the probe.
    pub fn replace_probe(&mut self, circuit: &mut Circuit, own: &Self) {
        let passes =
            self.others.pop_if(|(class, _)| *class == PROBE).map_or(Lit::FALSE, |(_, passes)| passes);
        *self = self.with(circuit, own, passes);
    }

    /// Joins each wire with its like in `other`.
    pub fn zip(&self, other: &Self, join: &mut impl FnMut(Lit, Lit) -> Lit) -> Self {
        let pairs = self.others.iter().merge_join_by(&other.others, |a, b| a.0.cmp(&b.0));
        let others = pairs.map(|pair| {
            let (here, there) = pair.map_any(|one| one.1, |one| one.1).or(Lit::FALSE, Lit::FALSE);
            (pair.into_left().0, join(here, there))
        });
        Self {
            others: others.collect(),
            changed_if_passed: join(self.changed_if_passed, other.changed_if_passed),
            changed_if_dropped: join(self.changed_if_dropped, other.changed_if_dropped),
        }
    }

    /// These and, where `passes`, those of `next`.
    pub fn with(&self, circuit: &mut Circuit, next: &Self, passes: Lit) -> Self {
        let changed = circuit.select(passes, next.changed_if_passed, next.changed_if_dropped);
        let passed = next.others.iter().map(|&(class, returned)| (class, circuit.and(returned, passes)));
        let others = self.others.iter().copied().chain(passed).collect();
        Self {
            changed_if_passed: circuit.or(self.changed_if_passed, changed),
            changed_if_dropped: circuit.or(self.changed_if_dropped, next.changed_if_dropped),
            others: gather(circuit, others),
        }
    }
}
