//! Whether an element is an XACML policy, and of which version.

use super::Reader;
use crate::diagnostic::Result;
use crate::model::{Dialect, Level};
use crate::xml::{Cursor, Element};

impl Dialect {
    /// The namespace of its policies.
    pub(crate) fn policy_namespace(self) -> &'static str {
        match self {
            Self::V1 => "urn:oasis:names:tc:xacml:1.0:policy",
            Self::V2 => "urn:oasis:names:tc:xacml:2.0:policy:schema:os",
            Self::V3 => "urn:oasis:names:tc:xacml:3.0:core:schema:wd-17",
        }
    }
}

/// The kind of the element just opened, if it is an XACML policy or policy set.
pub(crate) fn policy_level(cursor: &Cursor<'_>, element: &Element<'_>) -> Option<Level> {
    let namespace = cursor.namespace(element.prefix);
    match element.name {
        _ if !namespace.is_empty() && !namespace.contains("xacml") => None,
        "Policy" => Some(Level::Policy),
        "PolicySet" => Some(Level::PolicySet),
        _ => None,
    }
}

/// Whether it is a `<Condition>` in the form of XACML 1.x, which itself applies a function.
pub(super) fn is_applying_condition(element: &Element<'_>) -> bool {
    element.name == "Condition" && element.raw_attributes.contains("FunctionId")
}

/// The version that the elements inside the present one betray.
fn by_content(mut cursor: Cursor<'_>) -> Result<Dialect> {
    let mut dialect = Dialect::V3;
    while let Some(element) = cursor.next_element()? {
        match element.name {
            "AnyOf" | "AttributeDesignator" | "ObligationExpressions" | "AdviceExpressions" => {
                return Ok(Dialect::V3);
            }
            "AnySubject" | "AnyResource" | "AnyAction" => return Ok(Dialect::V1),
            _ if is_applying_condition(&element) => return Ok(Dialect::V1),
            name if name == "Obligations" || name.ends_with("AttributeDesignator") => dialect = Dialect::V2,
            _ => {}
        }
    }
    Ok(dialect)
}

impl Reader<'_> {
    /// The version of the policy or policy set just opened.
    pub(super) fn dialect_of(&mut self, element: &Element<'_>) -> Result<Dialect> {
        let (namespace, is_top) = (self.cursor.namespace(element.prefix), self.cursor.depth() == 1);
        // A draft's namespace starts as its version's does.
        let dialect = match namespace.strip_prefix("urn:oasis:names:tc:xacml:").and_then(|rest| rest.get(..2))
        {
            Some("1.") => Dialect::V1,
            Some("2.") => Dialect::V2,
            Some("3.") => Dialect::V3,
            _ if is_top => by_content(self.cursor.clone())?,
            _ => self.dialect,
        };
        let standard = dialect.policy_namespace();
        if is_top && namespace != standard {
            let has = if namespace.is_empty() {
                "no namespace".to_owned()
            } else {
                format!("the namespace {namespace}")
            };
            let version = ["1.0", "2.0", "3.0"][dialect as usize];
            let message = format!("the policy has {has}, and is read as XACML {version}");
            self.warn(element, "namespace", message, format!("write xmlns=\"{standard}\""));
        }
        Ok(dialect)
    }
}
