//! Targets, in the form of XACML 3.0 and in the sections of earlier versions.

use super::Reader;
use crate::diagnostic::Result;
use crate::model::{AllOf, AnyOf, Dialect, Match, Target};
use crate::names;
use crate::xml::Element;

/// What the elements of one part of a target are called.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub any_of: &'static str,
    pub all_of: &'static str,
    pub test: &'static str,
    pub designator: &'static str,
    /// XACML 1.x's element for matching everything.
    pub anything: &'static str,
    pub category: &'static str,
}

macro_rules! section {
    ($name:literal, $category:expr) => {
        Section {
            any_of: concat!($name, "s"),
            all_of: $name,
            test: concat!($name, "Match"),
            designator: concat!($name, "AttributeDesignator"),
            anything: concat!("Any", $name),
            category: $category,
        }
    };
}

/// The sections of XACML 1.x and 2.0, in the schema's order.
pub(crate) static SECTIONS: [Section; 4] = [
    section!("Subject", names::SUBJECT),
    section!("Resource", names::RESOURCE),
    section!("Action", names::ACTION),
    section!("Environment", names::ENVIRONMENT),
];

impl Section {
    /// XACML 3.0's one kind of section.
    pub const CURRENT: &'static Self = &Self {
        any_of: "AnyOf",
        all_of: "AllOf",
        test: "Match",
        designator: "AttributeDesignator",
        anything: "",
        category: names::RESOURCE,
    };
}

impl<'a> Reader<'a> {
    pub(super) fn target(&mut self, element: &Element<'a>) -> Result<Target> {
        let mut any_ofs = Vec::new();
        while let Some(child) = self.cursor.child()? {
            let any_of = self.attempt(|reader| reader.any_of(&child))?.flatten();
            push_sparingly(&mut any_ofs, any_of);
        }
        Ok(Target { any_ofs, span: self.span(element) })
    }

    /// None if it matches every request.
    fn any_of(&mut self, element: &Element<'a>) -> Result<Option<AnyOf>> {
        let Some(section) =
            [Section::CURRENT].into_iter().chain(&SECTIONS).find(|known| known.any_of == element.name)
        else {
            let earlier = SECTIONS.each_ref().map(|section| section.any_of);
            let allowed = if self.dialect == Dialect::V3 { &["AnyOf"][..] } else { &earlier };
            return Err(self.unexpected(element, "Target", allowed));
        };
        let is_v3 = section.anything.is_empty();
        let instead =
            if is_v3 { "<Subjects>, <Resources> and <Actions>" } else { "<AnyOf>, <AllOf> and <Match>" };
        self.expect_version(element, is_v3, instead);
        let (errors, mut all_ofs, mut anything) = (self.findings.errors, Vec::new(), None);
        while let Some(child) = self.cursor.child()? {
            if child.name == section.all_of {
                match self.all_of(&child, section)? {
                    all_of if all_of.matches.is_empty() => anything = Some(child),
                    all_of => push_sparingly(&mut all_ofs, Some(all_of)),
                }
            } else if child.name == section.anything {
                anything = self.close(&child).map(|()| Some(child))?;
            } else {
                return Err(self.unexpected(&child, section.any_of, &[section.all_of]));
            }
        }
        if all_ofs.is_empty() || anything.is_some() {
            if self.findings.errors == errors {
                self.untested(element, anything, section, !all_ofs.is_empty())?;
            }
            return Ok(None);
        }
        Ok(Some(AnyOf { all_ofs, span: self.span(element) }))
    }

    /// Judges a section with no alternative, or with one, `anything`, that tests nothing.
    fn untested(
        &mut self,
        element: &Element<'_>,
        anything: Option<Element<'_>>,
        section: &Section,
        has_others: bool,
    ) -> Result<()> {
        let name = section.any_of;
        match anything {
            Some(anything) if has_others => {
                let message =
                    format!("this <{}> tests nothing, so its alternatives would never matter", anything.name);
                let help = format!("remove it, or the whole <{name}>");
                return Err(self.error(&anything, "empty-target-part", message, help));
            }
            None if section.anything.is_empty() => {
                let message =
                    "this <AnyOf> has no alternative; it could mean every request or none".to_owned();
                return Err(self.error(
                    element,
                    "empty-target-part",
                    message,
                    "add an <AllOf>, or remove it",
                ));
            }
            Some(anything) if anything.name == section.anything && self.dialect == Dialect::V1 => {}
            Some(anything) if anything.name == section.anything => {
                let message = format!("<{}> belongs to XACML 1.x only", anything.name);
                self.warn(&anything, "wrong-version", message, format!("leave out the whole <{name}>"));
            }
            _ => {
                let message = format!("this <{name}> tests nothing, so every request matches it");
                let help = format!("add a <{}>, or remove it", section.test);
                self.warn(element, "empty-target-part", message, help);
            }
        }
        Ok(())
    }

    fn all_of(&mut self, element: &Element<'a>, section: &Section) -> Result<AllOf> {
        let mut matches = Vec::new();
        while let Some(child) = self.cursor.child()? {
            let test = self.attempt(|reader| reader.test(&child, section))?;
            push_sparingly(&mut matches, test);
        }
        Ok(AllOf { matches, span: self.span(element) })
    }

    fn test(&mut self, element: &Element<'a>, section: &Section) -> Result<Match> {
        if element.name != section.test {
            return Err(self.unexpected(element, section.all_of, &[section.test]));
        }
        let function = self.function(element, "MatchId")?;
        let (mut value, mut attribute) = (None, None);
        while let Some(child) = self.cursor.child()? {
            if child.name == "AttributeValue" && value.is_none() {
                if attribute.is_some() {
                    let message = "the value is the function's first argument, although it is written second"
                        .to_owned();
                    self.warn(&child, "element-order", message, "put <AttributeValue> first in the match");
                }
                value = Some((self.value(&child)?, self.span(&child)));
            } else if attribute.is_none()
                && let Some(used) = self.attribute(&child, section.category)?
            {
                attribute = Some((used, self.span(&child)));
            } else {
                let allowed = ["AttributeValue", section.designator, "AttributeSelector"];
                return Err(self.unexpected(&child, section.test, &allowed));
            }
        }
        let (Some((mut value, value_span)), Some((attribute, attribute_span))) = (value, attribute) else {
            let help = format!("it takes an <AttributeValue>, then an <{}>", section.designator);
            let message = format!("this <{}> is not complete", section.test);
            return Err(self.error(element, "missing-element", message, help));
        };
        self.retype_pattern(element, &function, &mut value);
        function
            .check_match(&value, &attribute.attribute.data_type)
            .map_err(|error| self.cursor.locate(error, element))?;
        Ok(Match { function, value, attribute, span: self.span(element), value_span, attribute_span })
    }
}

/// Most of these lists hold one item, and a vector's first growth would make room for four.
#[inline]
fn push_sparingly<T>(list: &mut Vec<T>, item: Option<T>) {
    if let Some(item) = item {
        list.reserve_exact(usize::from(list.is_empty()));
        list.push(item);
    }
}
