//! Turns one list of elements into another, keeping the text of those that stay.

use crsr_xacml::Span;

use super::patch::{Layout, Patch};

/// An element of a list in the model.
pub(super) trait Item: Sized {
    fn span(&self) -> Span;

    /// Whether `new` says the same, or is this very element changed.
    fn resembles(&self, new: &Self) -> bool;

    /// Its XML, to stand beside the element with the name `sibling`.
    fn write(&self, layout: &Layout<'_>, sibling: &str) -> String;

    /// Makes its text, a child of `parent`, say what `new` does.
    fn change(&self, new: &Self, parent: Span, patch: &mut Patch<'_>);

    fn remove(&self, patch: &mut Patch<'_>) {
        patch.delete(self.span());
    }
}

pub(super) enum Step<'a, T> {
    Change(&'a T, &'a T),
    Remove(&'a T),
    /// A new item, after the old one given or else first.
    Insert(Option<&'a T>, &'a T),
}

/// Pairs old items with new ones, with only as many removals or insertions as their numbers differ by.
///
/// Any pairing gives the right policy; pairing those that resemble each other gives a small change.
pub(super) fn align<'a, T: Item>(old: &'a [T], new: &'a [T]) -> impl Iterator<Item = Step<'a, T>> {
    let (mut old_at, mut new_at) = (0, 0);
    std::iter::from_fn(move || {
        let (was, now) = (old.get(old_at), new.get(new_at));
        let surplus = (old.len() - old_at).cmp(&(new.len() - new_at));
        if let Some((was, now)) = was.zip(now).filter(|(was, now)| surplus.is_eq() || was.resembles(now)) {
            (old_at, new_at) = (old_at + 1, new_at + 1);
            Some(Step::Change(was, now))
        } else if surplus.is_gt() {
            old_at += 1;
            was.map(Step::Remove)
        } else {
            let inserted = now?;
            new_at += 1;
            Some(Step::Insert(old[..old_at].last(), inserted))
        }
    })
}

impl Patch<'_> {
    /// Turns the children `old` of `parent`, of which there must be some, into `new`.
    pub fn list<T: Item>(&mut self, parent: Span, old: &[T], new: &[T]) {
        for step in align(old, new) {
            match step {
                Step::Change(was, now) => was.change(now, parent, self),
                Step::Remove(was) => was.remove(self),
                Step::Insert(after, now) => {
                    let sibling = after.unwrap_or(&old[0]).span();
                    let name = self.tag(parent).qualify(self.tag(sibling).name());
                    let xml = now.write(&self.layout(parent, sibling), &name);
                    if after.is_some() {
                        self.insert_after(sibling, &xml)
                    } else {
                        self.insert_before(sibling, &xml)
                    }
                }
            }
        }
    }
}
