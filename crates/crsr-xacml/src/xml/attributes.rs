//! What a start tag says: its attributes, and the namespaces in scope at it.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::errors::Error;
use quick_xml::events::attributes::Attributes;

use super::cursor::{Cursor, Element};
use crate::diagnostic::{Diagnostic, Result};

impl<'a> Cursor<'a> {
    /// The values of the attributes with these names; any others are passed over.
    #[inline]
    pub fn attributes<const N: usize>(
        &self,
        element: &Element<'a>,
        names: [&str; N],
    ) -> Result<[Option<Cow<'a, str>>; N]> {
        self.attributes_or(element, names, |_| {})
    }

    /// As [`attributes`](Self::attributes), and tells `other` the name of each that was not asked for.
    #[inline]
    pub fn attributes_or<const N: usize>(
        &self,
        element: &Element<'a>,
        names: [&str; N],
        mut other: impl FnMut(&'a str),
    ) -> Result<[Option<Cow<'a, str>>; N]> {
        let mut values = [const { None }; N];
        for attribute in self.all_attributes(element) {
            let (name, value) = attribute?;
            match names.iter().position(|wanted| *wanted == name) {
                Some(index) if values[index].is_none() => values[index] = Some(value),
                Some(_) => return Err(self.malformed(format!("{name} is given twice"), element.tag())),
                None => other(name),
            }
        }
        Ok(values)
    }

    /// The value that [`attributes`](Self::attributes) found for `name`, or an error that it is missing.
    #[inline]
    pub fn required<T>(&self, element: &Element<'_>, name: &str, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| {
            let error =
                Diagnostic::error("missing-xml-attribute", format!("<{}> has no {name}", element.name));
            self.locate(error.with_help(format!("add {name}=\"…\"")), element)
        })
    }

    /// Every attribute's name, with any prefix, and its normalised value.
    #[inline]
    pub fn all_attributes(
        &self,
        element: &Element<'a>,
    ) -> impl Iterator<Item = Result<(&'a str, Cow<'a, str>)>> + use<'a> {
        let (source, tag) = (self.source(), element.tag());
        let mut attributes = Attributes::new(element.raw_attributes, 0);
        attributes.with_checks(false);
        attributes.map(move |attribute| {
            let read = attribute.map_err(Error::from).and_then(|attribute| {
                // Without a branch, so that it is vectorised.
                let special = |seen, byte| seen | (byte == b'&') | (byte < b' ');
                let value = match attribute.value.bytes().fold(false, special) {
                    true => attribute.normalized_value(XmlVersion::Implicit1_0)?,
                    false => attribute.value,
                };
                Ok((attribute.key.0, value))
            });
            read.map_err(|error| {
                Diagnostic::error(
                    "malformed-xml",
                    format!("an attribute of this tag is not valid XML: {error}"),
                )
                .with_help("write each as name=\"value\", with straight quotes, and `&` as `&amp;`")
                .at(source, tag.clone())
            })
        })
    }

    /// The namespace that `prefix` has at the element last opened; empty if it has none.
    pub fn namespace(&self, prefix: &str) -> &str {
        self.bindings.iter().rev().find(|binding| binding.prefix == prefix).map_or("", |binding| &binding.uri)
    }

    /// The prefixes that `text` uses, sorted, each with its namespace at the element last opened.
    pub fn prefixes_in(&self, text: &str) -> Vec<(String, String)> {
        let bound = prefixes_used(text).map(|prefix| (prefix.to_owned(), self.namespace(prefix).to_owned()));
        bound.filter(|(_, uri)| !uri.is_empty()).collect()
    }

    /// Every prefix that is bound at the element last opened, with its namespace.
    pub(crate) fn prefixes(&self) -> Vec<(String, String)> {
        self.prefixes_in(&self.bindings.iter().flat_map(|binding| [binding.prefix, ": "]).collect::<String>())
    }
}

/// The names that stand before a colon in `text`, sorted, each once.
pub(crate) fn prefixes_used(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let names = text.match_indices(':').filter_map(|(at, _)| text[..at].rsplit(|c| !is_name(c)).next());
    names.filter(|name| !name.is_empty()).collect::<std::collections::BTreeSet<_>>().into_iter()
}

/// An attribute's value without the white space around it.
#[inline]
pub(crate) fn trimmed(text: Cow<'_, str>) -> Cow<'_, str> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(text.trim_ascii()),
        Cow::Owned(text) => Cow::Owned(text.trim_ascii().to_owned()),
    }
}
