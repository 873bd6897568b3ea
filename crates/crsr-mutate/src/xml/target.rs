//! Changes to targets.
//!
//! Before XACML 3.0 an AnyOf is a section such as `<Subjects>`, which holds one category, has a fixed
//! place, and in 1.x cannot be left out.

use crsr_xacml::Span;
use crsr_xacml::fragment::Writer;
use crsr_xacml::model::{AllOf, AnyOf, Dialect, Match, Node, Target};

use super::list::{Item, Step, align};
use super::patch::{Layout, Patch};

impl Patch<'_> {
    /// Changes the target of `node`. If it has no `<Target>` and needs one, gives the element to add.
    pub fn target(&mut self, node: &Node, new: &Target) -> Option<String> {
        let old = &node.target;
        if old.any_ofs.len() == new.any_ofs.len()
            && old.any_ofs.iter().zip(&new.any_ofs).all(|(a, b)| same_any_of(a, b))
        {
            return None;
        }
        if old.span.is_none() {
            return Some(self.layout_within(node.span).writer().target(new));
        }
        if !old.any_ofs.is_empty() && align(&old.any_ofs, &new.any_ofs).all(|step| self.keeps_sections(&step))
        {
            self.list(old.span, &old.any_ofs, &new.any_ofs);
        } else {
            self.rewrite(node.span, old.span, |writer| writer.target(new));
        }
        None
    }

    /// Whether `step` leaves every section where it is, with what it can hold.
    fn keeps_sections(&self, step: &Step<'_, AnyOf>) -> bool {
        match step {
            Step::Change(old, new) => {
                same_any_of(old, new)
                    || Writer::new(self.dialect, "").name_of(new) == self.tag(old.span).name()
            }
            Step::Remove(_) => true,
            Step::Insert(..) => self.dialect == Dialect::V3,
        }
    }
}

fn same_any_of(a: &AnyOf, b: &AnyOf) -> bool {
    a.all_ofs.iter().map(|all_of| &all_of.matches).eq(b.all_ofs.iter().map(|all_of| &all_of.matches))
}

impl Item for AnyOf {
    fn span(&self) -> Span {
        self.span
    }

    fn resembles(&self, new: &Self) -> bool {
        self.span == new.span || same_any_of(self, new)
    }

    fn write(&self, layout: &Layout<'_>, _: &str) -> String {
        layout.writer().any_of(self)
    }

    fn change(&self, new: &Self, _: Span, patch: &mut Patch<'_>) {
        patch.list(self.span, &self.all_ofs, &new.all_ofs);
    }

    fn remove(&self, patch: &mut Patch<'_>) {
        let section = patch.tag(self.span);
        match (patch.dialect, section.name().strip_suffix('s'), self.all_ofs.split_first()) {
            (Dialect::V1, Some(kind @ ("Subject" | "Resource" | "Action")), Some((first, others))) => {
                patch.splice(first.span.range(), format!("<{}{kind}/>", section.qualify("Any")));
                others.iter().for_each(|other| patch.delete(other.span));
            }
            _ => patch.delete(self.span),
        }
    }
}

impl Item for AllOf {
    fn span(&self) -> Span {
        self.span
    }

    fn resembles(&self, new: &Self) -> bool {
        self.span == new.span || self.matches == new.matches
    }

    fn write(&self, layout: &Layout<'_>, sibling: &str) -> String {
        let inner = layout.inner();
        let tests: String =
            self.matches.iter().map(|test| inner.line_start.clone() + &inner.writer().test(test)).collect();
        format!("<{sibling}>{tests}{}</{sibling}>", layout.line_start)
    }

    fn change(&self, new: &Self, _: Span, patch: &mut Patch<'_>) {
        patch.list(self.span, &self.matches, &new.matches);
    }
}

impl Item for Match {
    fn span(&self) -> Span {
        self.span
    }

    fn resembles(&self, new: &Self) -> bool {
        self == new
    }

    fn write(&self, layout: &Layout<'_>, _: &str) -> String {
        layout.writer().test(self)
    }

    fn change(&self, new: &Self, _: Span, patch: &mut Patch<'_>) {
        patch.function(self.span, "MatchId", &self.function, &new.function);
        patch.value(self.span, self.value_span, &self.value, &new.value);
        patch.attribute(self.span, self.attribute_span, &self.attribute, &new.attribute);
    }
}
