//! Finds the pieces of an element that the model has no spans for. The text is known to be well formed.

use std::ops::Range;

use crsr_xacml::Span;
use quick_xml::Reader;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;

/// The tags of one element.
pub(super) struct Tag<'t> {
    text: &'t str,
    /// Its name, with any prefix.
    pub qualified: &'t str,
    /// From after the name to before the `>` or `/>`.
    pub attributes: Range<usize>,
    /// What is between its tags; none if it is written `<a/>`.
    pub content: Option<Range<usize>>,
}

impl<'t> Tag<'t> {
    pub fn of(text: &'t str, element: Span) -> Self {
        let whole = &text[element.range()];
        let (name, length, has_content) = match Reader::from_str(whole).read_event() {
            Ok(Event::Start(tag)) => (tag.name().0.len(), tag.len(), true),
            Ok(Event::Empty(tag)) => (tag.name().0.len(), tag.len(), false),
            _ => (0, 0, false),
        };
        let (start, from) = (element.start as usize, element.start as usize + 1);
        let content =
            whole.rfind('<').filter(|_| has_content).map(|end_tag| from + length + 1..start + end_tag);
        Self { text, qualified: &text[from..from + name], attributes: from + name..from + length, content }
    }

    pub fn name(&self) -> &'t str {
        self.qualified.split_once(':').map_or(self.qualified, |(_, name)| name)
    }

    pub fn prefix(&self) -> &'t str {
        self.qualified.split_once(':').map_or("", |(prefix, _)| prefix)
    }

    /// `name` with this element's prefix, which is in scope for its children.
    pub fn qualify(&self, name: &str) -> String {
        [&self.qualified[..self.qualified.len() - self.name().len()], name].concat()
    }

    pub fn declares_namespaces(&self) -> bool {
        self.text[self.attributes.clone()].contains("xmlns")
    }

    /// Where the value of an attribute is, between its quotes.
    pub fn value_of(&self, name: &str) -> Option<Range<usize>> {
        let mut attributes = Attributes::new(&self.text[self.attributes.clone()], 0);
        let value = attributes.with_checks(false).flatten().find(|attribute| attribute.key.0 == name)?.value;
        self.text.substr_range(&value).map(Range::from)
    }
}

/// The elements directly inside `parent`.
pub(super) fn children(text: &str, parent: Span) -> Vec<Span> {
    let mut reader = Reader::from_str(&text[parent.range()]);
    let offset = |reader: &Reader<_>| parent.start + reader.buffer_position() as u32;
    let (mut children, _own_tag) = (Vec::new(), reader.read_event());
    loop {
        let start = offset(&reader);
        match reader.read_event() {
            Ok(Event::Start(tag)) => drop(reader.read_to_end(tag.name())),
            Ok(Event::Empty(_)) => {}
            Ok(Event::Eof) | Err(_) => return children,
            Ok(_) => continue,
        }
        children.push(Span { start, end: offset(&reader), ..parent });
    }
}
