//! Changes to one file's text, laid out as the text around them is.
//!
//! Changes never overlap in part. One that lies within another is dropped, as its text is gone.

use std::cmp::Reverse;
use std::ops::Range;

use crsr_xacml::Span;
use crsr_xacml::fragment::Writer;
use crsr_xacml::model::Dialect;
use crsr_xacml::xml::escape;

use super::tag::{self, Tag};

pub(super) struct Patch<'t> {
    pub text: &'t str,
    /// Of the node that is being changed.
    pub dialect: Dialect,
    splices: Vec<(Range<usize>, String)>,
}

/// How the children of an element are written.
pub(super) struct Layout<'t> {
    dialect: Dialect,
    prefix: &'t str,
    /// A line ending and the children's margin; nothing if they share a line.
    pub line_start: String,
    /// What each level adds to the margin.
    pub step: &'t str,
}

impl Layout<'_> {
    pub fn writer(&self) -> Writer<'_> {
        Writer::new(self.dialect, self.prefix).indented(&self.line_start, self.step)
    }

    /// The layout one level further in.
    pub fn inner(&self) -> Self {
        Self { line_start: [&self.line_start, self.step].concat(), ..*self }
    }
}

impl<'t> Patch<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, dialect: Dialect::V3, splices: Vec::new() }
    }

    pub fn tag(&self, element: Span) -> Tag<'t> {
        Tag::of(self.text, element)
    }

    /// The line ending and margin just before `offset`; nothing if other text shares its line.
    pub fn line_start(&self, offset: u32) -> &'t str {
        let before = &self.text[..offset as usize];
        let line = before.trim_end_matches([' ', '\t']);
        let earlier = line.strip_suffix("\r\n").or_else(|| line.strip_suffix(['\n', '\r']));
        earlier.map_or("", |earlier| &before[earlier.len()..])
    }

    /// The layout of `child`, for elements that replace it or stand beside it in `parent`.
    pub fn layout(&self, parent: Span, child: Span) -> Layout<'t> {
        let line_start = self.line_start(child.start);
        let margin = |line_start: &'t str| line_start.trim_start_matches(['\r', '\n']);
        let step = margin(line_start).strip_prefix(margin(self.line_start(parent.start))).unwrap_or_default();
        Layout {
            dialect: self.dialect,
            prefix: self.tag(parent).prefix(),
            line_start: line_start.to_owned(),
            step,
        }
    }

    /// The layout of `parent`'s first child, or if it has none, of a child one step in.
    pub fn layout_within(&self, parent: Span) -> Layout<'t> {
        if let Some(&first) = tag::children(self.text, parent).first() {
            return self.layout(parent, first);
        }
        let own = self.layout(parent, parent);
        let step = if own.line_start.contains('\t') { "\t" } else { "  " };
        if own.line_start.is_empty() { own } else { Layout { step, ..own }.inner() }
    }

    pub fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.splices.push((range, text.into()));
    }

    /// Replaces `element`, a child of `parent`, with what `write` gives.
    pub fn rewrite(&mut self, parent: Span, element: Span, write: impl FnOnce(Writer<'_>) -> String) {
        self.splice(element.range(), write(self.layout(parent, element).writer()));
    }

    /// Removes `element`, and its line if it has one to itself.
    pub fn delete(&mut self, element: Span) {
        let ends_line =
            self.text[element.end as usize..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
        let blank = if ends_line { self.line_start(element.start).len() } else { 0 };
        self.splice(element.start as usize - blank..element.end as usize, "");
    }

    pub fn insert_before(&mut self, element: Span, xml: &str) {
        let at = element.start as usize;
        self.splice(at..at, [xml, self.line_start(element.start)].concat());
    }

    pub fn insert_after(&mut self, element: Span, xml: &str) {
        let at = element.end as usize;
        self.splice(at..at, [self.line_start(element.start), xml].concat());
    }

    /// Adds children to `parent`, after the last one that has one of the names in `after`, or else first.
    pub fn add_children(&mut self, parent: Span, after: &[&str], added: &[String]) {
        if added.is_empty() {
            return;
        }
        let (tag, layout) = (self.tag(parent), self.layout_within(parent));
        let xml: String = added.iter().flat_map(|xml| [&*layout.line_start, xml]).collect();
        let Some(content) = &tag.content else {
            let closed = format!(">{xml}{}</{}>", self.line_start(parent.start), tag.qualified);
            return self.splice(tag.attributes.end..parent.end as usize, closed);
        };
        let earlier = tag::children(self.text, parent)
            .into_iter()
            .rfind(|&child| after.contains(&self.tag(child).name()));
        let at = earlier.map_or(content.start, |earlier| earlier.end as usize);
        self.splice(at..at, xml);
    }

    /// Sets an attribute of `element`, adding it if it is not there.
    pub fn set_attribute(&mut self, element: Span, name: &str, value: &str) {
        // The old value may be in single quotes.
        let (tag, value) = (self.tag(element), escape(value).replace('\'', "&apos;"));
        match tag.value_of(name) {
            Some(old) => self.splice(old, value),
            None => {
                let at = self.text[..tag.attributes.end].trim_ascii_end().len();
                self.splice(at..at, format!(" {name}=\"{value}\""));
            }
        }
    }

    /// The text of `element` with the changes inside it so far.
    pub fn patched(&self, element: Span) -> String {
        let Range { start, end } = element.range();
        self.render(start..end, |inner| start < inner.start && inner.start < end && inner.end <= end)
    }

    /// The whole text, if it changes.
    pub fn finish(self) -> Option<String> {
        (!self.splices.is_empty()).then(|| self.render(0..self.text.len(), |_| true))
    }

    fn render(&self, range: Range<usize>, applies: impl Fn(&Range<usize>) -> bool) -> String {
        let mut splices: Vec<_> = self.splices.iter().filter(|(replaced, _)| applies(replaced)).collect();
        splices.sort_by_key(|(replaced, _)| (replaced.start, !replaced.is_empty(), Reverse(replaced.end)));
        let growth: usize = splices.iter().map(|(_, text)| text.len()).sum();
        let (mut rendered, mut done) = (String::with_capacity(range.len() + growth), range.start);
        for (replaced, text) in splices {
            if replaced.start >= done {
                rendered.extend([&self.text[done..replaced.start], text]);
                done = replaced.end;
            }
        }
        rendered + &self.text[done..range.end]
    }
}
