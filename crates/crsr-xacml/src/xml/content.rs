//! What an element holds, as a value or as XML that stands on its own.

use std::fmt::Write;
use std::sync::Arc;

use super::cursor::{Cursor, Element, Token};
use super::escape::{declarations, escape};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Source;
use crate::value::{DataType, Normalised, OtherValue, Value, XPathValue};

/// HL7's types, each with the XML attributes that its equality looks at (IHE APPC).
pub(crate) const HL7_KEYS: [(&str, [&str; 2]); 2] =
    [("urn:hl7-org:v3#CV", ["code", "codeSystem"]), ("urn:hl7-org:v3#II", ["root", "extension"])];

impl<'a> Cursor<'a> {
    /// Reads `element`, which was just opened, to its end as a value of `data_type`.
    #[inline]
    pub fn value(&mut self, element: &Element<'a>, data_type: &DataType) -> Result<Value> {
        match data_type {
            DataType::Other(uri) => {
                let xml = self.inner_xml()?;
                let value = structured_value(uri, &xml);
                value.map_err(|error| self.locate(error, element))
            }
            DataType::XPathExpression => {
                let [category] = self.attributes(element, ["XPathCategory"])?;
                let path = self.text()?;
                Ok(Value::XPath(Arc::new(self.xpath(&path, &category.unwrap_or_default()))))
            }
            _ => Value::parse(data_type, &self.text()?).map_err(|invalid| {
                Diagnostic::from(invalid).at(self.source(), element.start..self.position())
            }),
        }
    }

    /// `path` with the prefixes that it uses, as bound at the element last opened.
    pub fn xpath(&self, path: &str, category: &str) -> XPathValue {
        let (path, category) = (path.trim_ascii().to_owned(), category.trim_ascii().to_owned());
        XPathValue { namespaces: self.prefixes_in(&path), path, category }
    }

    /// Reads the element just opened to its end, and gives what it holds as written, with the
    /// namespace declarations that it needs added to its top elements.
    pub fn inner_xml(&mut self) -> Result<String> {
        let (text, depth) = (self.source().text(), self.depth);
        let (mut xml, mut copied) = (String::new(), self.position());
        // Where the present top element takes declarations, and the outer prefixes that it uses.
        let (mut insert_at, mut needed) = (0, Vec::<(String, String)>::new());
        loop {
            match self.exact_token()? {
                Token::Start(element) => {
                    if self.depth == depth + 1 {
                        let after_name = element.start + 1 + qualified_length(&element);
                        xml.push_str(&text[copied..after_name]);
                        (insert_at, copied) = (xml.len(), after_name);
                    }
                    self.note_outer_prefixes(&element, depth, &mut needed)?;
                }
                Token::End if self.depth == depth => {
                    if let Some(at) = needed.iter().position(|(prefix, _)| prefix.is_empty()) {
                        xml.insert_str(insert_at, &format!(" xmlns=\"{}\"", escape(&needed.remove(at).1)));
                    }
                    xml.insert_str(insert_at, &declarations(&std::mem::take(&mut needed)));
                }
                Token::End if self.depth < depth => break,
                _ => {}
            }
        }
        let rest = &text[copied..self.position()];
        xml.push_str(&rest[..rest.rfind("</").unwrap_or(0)]);
        Ok(xml.trim_ascii().to_owned())
    }

    /// Adds the prefixes that `element` uses and that nothing deeper than `depth` declares.
    fn note_outer_prefixes(
        &self,
        element: &Element<'a>,
        depth: usize,
        needed: &mut Vec<(String, String)>,
    ) -> Result<()> {
        let mut note = |prefix: &str| {
            let is_inner =
                self.bindings.iter().any(|binding| binding.depth > depth && binding.prefix == prefix);
            let uri = self.namespace(prefix);
            if !is_inner && (prefix.is_empty() || !uri.is_empty()) && needed.iter().all(|(p, _)| p != prefix)
            {
                needed.push((prefix.to_owned(), uri.to_owned()));
            }
        };
        note(element.prefix);
        for attribute in self.all_attributes(element) {
            attribute?.0.split_once(':').inspect(|(prefix, _)| note(prefix));
        }
        Ok(())
    }

    /// Writes `element`'s expanded name and its sorted attributes.
    fn normal_tag(&self, element: &Element<'a>, normal: &mut String) -> Result<()> {
        let mut attributes = Vec::new();
        for attribute in self.all_attributes(element) {
            let (name, value) = attribute?;
            match name.split_once(':') {
                Some(("xmlns", _)) => {}
                Some((prefix, name)) => attributes.push((self.namespace(prefix), name, value)),
                None if name == "xmlns" => {}
                None => attributes.push(("", name, value)),
            }
        }
        attributes.sort();
        let _infallible =
            write!(normal, "<{:?}{}{attributes:?}>", self.namespace(element.prefix), element.name);
        Ok(())
    }
}

fn qualified_length(element: &Element<'_>) -> usize {
    element.name.len() + if element.prefix.is_empty() { 0 } else { element.prefix.len() + 1 }
}

/// The value of a type outside the standard, from self-contained XML content: text, elements or both.
///
/// Prefixes, the order of attributes, comments and white space around text do not count for equality.
pub(crate) fn structured_value(data_type: &Arc<str>, xml: &str) -> Result<Value> {
    let source = Source::new("", ["<v>", xml, "</v>"].concat());
    let (mut cursor, _) = Cursor::open(&source)?;
    let keys = HL7_KEYS.iter().find(|(uri, _)| *uri == &**data_type).map(|(_, keys)| *keys);
    let (mut normal, mut text, mut is_xml, mut identity) = (String::new(), String::new(), false, None);
    while cursor.depth > 0 {
        let token = cursor.exact_token()?;
        if let Token::Text(more) = &token {
            text.push_str(more);
        } else if is_xml || matches!(token, Token::Start(_)) {
            normal.push_str(&escape(std::mem::take(&mut text).trim_ascii()));
        }
        match token {
            Token::Start(element) => {
                if let (Some(keys), false) = (keys, is_xml) {
                    let found = cursor.attributes(&element, keys)?;
                    identity = found[0].is_some().then(|| format!("<{found:?}>"));
                }
                is_xml = true;
                cursor.normal_tag(&element, &mut normal)?;
            }
            Token::End => normal.push_str("</>"),
            Token::Text(_) => {}
        }
    }
    cursor.finish()?;
    let content = match is_xml {
        true => Normalised { text: xml.to_owned(), normal: identity.unwrap_or(normal) },
        false => Normalised { text: text.trim_ascii().to_owned(), normal: text.trim_ascii().to_owned() },
    };
    Ok(Value::Other(Arc::new(OtherValue { data_type: data_type.clone(), content, is_xml })))
}
