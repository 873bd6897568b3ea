//! References, and the versions that they accept (5.10 to 5.13).

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::model::Level;

/// A PolicyIdReference or PolicySetIdReference.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub level: Level,
    pub id: Arc<str>,
    pub version: Option<String>,
    pub earliest: Option<String>,
    pub latest: Option<String>,
}

/// Numbers of any length, in their order.
fn number(part: &str) -> (usize, &str) {
    let digits = part.trim_start_matches('0');
    (digits.len(), digits)
}

/// The order of two versions: 1.9 comes before 1.10.
pub(super) fn order(a: &str, b: &str) -> Ordering {
    a.split('.').map(number).cmp(b.split('.').map(number))
}

/// How `version` stands to `pattern`, where a wildcard stands as `wild` says to any part.
fn against(version: &str, pattern: &str, wild: impl Fn(&str) -> Ordering) -> Ordering {
    let mut parts = version.split('.');
    for wanted in pattern.split('.') {
        let order = match (parts.next(), wanted) {
            (None, _) => Ordering::Less,
            (Some(part), "+") => return wild(part),
            (Some(part), "*") => wild(part),
            (Some(part), _) => number(part).cmp(&number(wanted)),
        };
        if order.is_ne() {
            return order;
        }
    }
    parts.next().map_or(Ordering::Equal, |_| Ordering::Greater)
}

impl Reference {
    /// A bound with wildcards admits whatever some version that it matches would.
    pub fn accepts(&self, version: &str) -> bool {
        let lowest = |part: &str| number(part).cmp(&number("0"));
        self.version.as_ref().is_none_or(|pattern| against(version, pattern, |_| Ordering::Equal).is_eq())
            && self.earliest.as_ref().is_none_or(|pattern| against(version, pattern, lowest).is_ge())
            && self
                .latest
                .as_ref()
                .is_none_or(|pattern| against(version, pattern, |_| Ordering::Less).is_le())
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.level, self.id)?;
        let bounds = [("in", &self.version), ("from", &self.earliest), ("up to", &self.latest)];
        bounds.into_iter().try_for_each(|(word, bound)| {
            bound.iter().try_for_each(|bound| write!(f, " {word} version {bound}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_matched_part_by_part_as_numbers() {
        for (exact, earliest, latest, version, accepted) in [
            ("1.2.3", "", "", "1.2.3", true),
            ("1.*.3", "", "", "1.22.3", true),
            ("1.*", "", "", "1.2.3", false),
            ("1.+", "", "", "1.2.3", true),
            ("1.+", "", "", "1", false),
            ("", "1.9", "", "1.10", true),
            ("", "1.*.5", "", "1.2.0", true),
            ("", "1.*.5", "", "1.0.4", false),
            ("", "", "1.*", "1.99.3", true),
            ("", "", "1.*", "2.0", false),
            ("", "1.0", "1.5", "1.5.1", false),
        ] {
            let [version_pattern, earliest, latest] =
                [exact, earliest, latest].map(|text| (!text.is_empty()).then(|| text.to_owned()));
            let reference = Reference {
                level: Level::Policy,
                id: "p".into(),
                version: version_pattern,
                earliest,
                latest,
            };
            assert_eq!(reference.accepts(version), accepted, "{reference} against {version}");
        }
    }
}
